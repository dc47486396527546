package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A subscriber's own limit takes the place of hjob's judgement of what is slow, for that subscriber and those jobs.
// Nobody else hears that it was passed, and nobody else hears less.

// ownLimitRule is the Rule of a slow alert that a subscriber's own limit brought.
const ownLimitRule = "slower-than"

// limitsOn returns each subscriber's own limit on a job: the lowest, if several of their subscriptions fit it.
func (a Audience) limitsOn(job *analyzer.Job) map[Recipient]time.Duration {
	var limits map[Recipient]time.Duration
	for _, s := range a.Subscriptions {
		if s.SlowerThan <= 0 || !s.Selector.Matches(job) {
			continue
		}
		if limits == nil {
			limits = map[Recipient]time.Duration{}
		}
		if other, has := limits[s.To]; !has || s.SlowerThan < other {
			limits[s.To] = s.SlowerThan
		}
	}
	return limits
}

// overLimits returns an alert for each subscriber whose limit the run has passed, and who has not had one.
func (d *Decider) overLimits(job *analyzer.Job, ledger Ledger, now time.Time) []Candidate {
	limits := d.Audience.limitsOn(job)
	duration, started := job.Duration(now)
	if len(limits) == 0 || !started || isMeantToStayUp(job) {
		return nil
	}
	var found []Candidate
	for _, subscriber := range slices.Sorted(maps.Keys(limits)) {
		key := overLimitOf(subscriber, jobKey(job, Slow))
		if duration <= limits[subscriber] || isDecided(ledger, key) {
			continue
		}
		c := newCandidate(Slow, job, now, overLimitNews(job, duration, limits[subscriber]))
		c.Key = key
		c.Rule = ownLimitRule
		c.To = []Recipient{subscriber}
		c.Details = []string{"That limit was set with subscribe --slower-than."}
		d.applySettingsAndMutes(&c.Alert, job)
		if c.Topic != "" {
			c.Topic = overLimitOf(subscriber, c.Topic)
			if earlier, told := ledger.LatestAlert(c.Topic); told && c.apartFrom(earlier) < runWindow {
				c.withhold(fmt.Sprintf("it repeats the alert about %s, of the same run", earlier.JobID))
			}
		}
		found = append(found, c)
	}
	return found
}

// isMeantToStayUp reports whether a job's length says nothing of its work. A session's queries are judged instead.
func isMeantToStayUp(job *analyzer.Job) bool {
	holdsQueries := job.IsSession() && (len(job.Queries) > 0 || job.Live.Activity.Known)
	return holdsQueries || job.Series.LongLived()
}

func overLimitNews(job *analyzer.Job, duration, limit time.Duration) string {
	over := "over the limit of " + units.Duration(limit)
	if units.Duration(duration) == units.Duration(limit) {
		over = "just " + over
	}
	switch job.State {
	case analyzer.Running:
		return "is slow: " + units.Duration(duration) + " so far, " + over
	case analyzer.Succeeded:
		return "was slow: " + units.Duration(duration) + ", " + over
	}
	return "went " + over + ", and " + howItEnded(job)
}

// leaveOutOwnLimits keeps hjob's own slow alert from those who have said what slow means to them.
func (d *Decider) leaveOutOwnLimits(c *Candidate) {
	if c.Kind != Slow || !c.isSent() {
		return
	}
	withLimits := slices.Sorted(maps.Keys(d.Audience.limitsOn(c.job)))
	c.Muted = addOnce(c.Muted, withLimits...) // an owner may also be on it by address
	c.To = without(c.To, withLimits)
	if len(c.To) == 0 {
		c.withhold("everyone who would hear it has a limit of their own (--slower-than)")
	}
}
