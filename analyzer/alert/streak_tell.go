package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// A streak is one thread. Its owners, queue channel and plain subscribers get the first failure, each new way of
// failing, the count ever more seldom, a new thread each week, and the recovery. Whoever named the kind gets every
// failure, in the same thread.

// longestBetweenCounts is under a day, so that each failure of a nightly job is counted in its thread.
const longestBetweenCounts = 20 * time.Hour

// settleFailure decides who hears of a failure that has been routed, and in which thread.
func (r *round) settleFailure(c *Candidate) {
	topic := c.Topic
	earlier, _ := r.ledger.LatestAlert(topic)
	s := r.streakAfter(c, earlier)
	c.Streak = &s
	if reason := r.Settings.whyOff(c.job); reason != "" {
		c.withhold(reason)
	} else {
		r.tellFailure(c, earlier)
	}
	c.Topic = topic // withheld or not, it holds the streak
	r.save(c.Alert)
}

func (r *round) tellFailure(c *Candidate, earlier Alert) {
	s := c.Streak
	listening := without(c.To, r.silenceOf(c.job, r.now).muted)
	needsThread := r.needsThread(s, listening)
	notForOwners := r.whyNotForOwners(c, needsThread, listening)
	if notForOwners != "" {
		c.To = r.Audience.askingForFailures(c.job)
		c.QueueChannel = "" // it is not to be told of owners who could not be found
		s.NotForOwners = notForOwners
	}
	if first, wasDecided := lookUp(r.ledger, jobKey(c.job, Failed)); wasDecided {
		c.To = without(c.To, first.To)
	}
	if notForOwners != "" && len(c.To) == 0 {
		c.withhold(notForOwners)
		return
	}
	r.applyMutes(&c.Alert, c.job, r.now)
	// A backtest shows what lacks only someone to go to, so that is threaded like the rest.
	if !c.isHeardOrUnaddressed() {
		return
	}

	isReminder := needsThread && len(s.Heads) > 0 && r.isWeekOld(s)
	hasNewcomers := len(without(c.To, s.Told)) > 0
	failsOtherwise := c.Fault != "" && c.Fault != earlier.Fault && !earlier.isRecovery()
	isNewToOwners := notForOwners == "" && s.isNewFault(c.Fault)
	r.addStanding(c)
	switch {
	case needsThread:
		s.beginThread(c.Key, c.At)
		if isReminder {
			wordAsReminder(c)
		}
	case hasNewcomers:
		c.Follows = s.Heads[0]
		s.Heads = append(s.Heads, c.Key)
	case failsOtherwise || isNewToOwners || !hasBaseline(c.job):
		c.Follows = s.Heads[0]
	default:
		c.Follows = s.Heads[0]
		wordAsCount(c)
	}
	s.Told = addOnce(s.Told, c.To...)
	if notForOwners == "" {
		s.noteOwnersHeard(c.Alert)
	}
}

// needsThread reports whether a failure must be a message of its own.
func (r *round) needsThread(s *Streak, listening []Recipient) bool {
	if len(s.Heads) == 0 || r.isWeekOld(s) {
		return true
	}
	nobodyHeard := len(s.Told) == 0 && len(listening) > 0
	return nobodyHeard || !isDecided(r.ledger, s.Heads[0])
}

func (r *round) isWeekOld(s *Streak) bool { return r.now.Sub(s.ThreadAt).Abs() >= reminderWindow }

// whyNotForOwners returns why a failure goes only to those who asked for each, or nothing if it goes to everyone.
func (r *round) whyNotForOwners(c *Candidate, needsThread bool, listening []Recipient) string {
	if incident, ok := r.sharedFailureFor(c); ok {
		c.Incident = incident.Key
		return partOf(incident)
	}
	s := c.Streak
	if !s.ForOwners {
		return c.record.whyQuiet()
	}
	// A new subscriber to every failure is no reason to tell the others again.
	plainListeners := without(listening, r.Audience.askingForFailures(c.job))
	hasNewcomers := len(without(plainListeners, s.Told)) > 0
	if needsThread || hasNewcomers || s.HeardAt.IsZero() || s.isNewFault(c.Fault) {
		return ""
	}
	// The wait is as long as the thread was old, so that it doubles.
	wait := min(max(s.HeardAt.Sub(s.ThreadAt), sameTroubleWindow), longestBetweenCounts)
	if c.RunID != "" && c.RunID == s.HeardRun {
		wait = runWindow
	}
	apart := c.At.Sub(s.HeardAt).Abs()
	if apart >= wait {
		return ""
	}
	return repeatOf(s.HeardJob, apart)
}

// addStanding says how long the job has been failing, or that it no longer is.
func (r *round) addStanding(c *Candidate) {
	s := c.Streak
	if s.Failures > 1 && hasBaseline(c.job) {
		c.Details = slices.Insert(c.Details, 0, "It has failed "+s.count()+".")
	}
	// After an outage of hjob's, the run that succeeded may have been judged first.
	isOver := !slices.ContainsFunc(s.Failing, func(f FailedStep) bool {
		return !r.hasSucceededSince(f, Observation{Job: c.job}, r.now)
	})
	if isOver {
		s.Recovered = true
		c.Details = slices.Insert(c.Details, 0, laterSuccess)
	}
}

const laterSuccess = "A later run has succeeded."

// count words the failures in a row: "7 times in a row, in 3 runs over 2d".
func (s *Streak) count() string {
	count := units.Plural(s.Failures, "time") + " in a row"
	if s.Runs < s.Failures {
		count += ", in " + units.Plural(s.Runs, "run")
	}
	if span := s.Last.Sub(s.Since); span >= time.Minute {
		count += " over " + units.Duration(span.Round(time.Minute))
	}
	return count
}

func wordAsReminder(c *Candidate) {
	news := " is still failing"
	if c.Streak.Failures == 1 {
		news = " keeps failing on and off"
	}
	if hasBaseline(c.job) && !c.Streak.Recovered {
		c.Headline = c.subject() + news + strings.TrimPrefix(c.Headline, c.subject()+" failed")
	}
}

// wordAsCount makes a note of a failure whose cause and fix are already in the thread.
func wordAsCount(c *Candidate) {
	s := c.Streak
	c.Headline = fmt.Sprintf("%s failed again (%s).", c.subject(), c.JobID)
	switch {
	case s.Recovered:
		c.Headline += " " + laterSuccess
	case s.Failures > 1:
		c.Headline += " It has now failed " + s.count() + "."
	case c.record.recent > 0:
		c.Headline += " " + c.record.share() + " before this one."
	}
	c.Details = nil
	c.Action = ""
	c.Lines = nil
	c.QueueChannel = "" // it has been told of owners who could not be found
}
