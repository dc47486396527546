package alert

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/internal/failure"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// Deadline is a time of day by which some jobs should have succeeded, and the subscriptions that ask for it.
// Only those hear of it: anyone may set a deadline, and it is no promise of the jobs' owners.
type Deadline struct {
	Selector      Selector
	By            deadline.TimeOfDay
	Subscriptions []Subscription
}

// Deadlines returns each deadline once, in order of selector and time.
func (a Audience) Deadlines() []Deadline {
	var all []Deadline
	places := map[string]int{}
	for _, s := range a.Subscriptions {
		if s.Deadline == "" {
			continue
		}
		by, err := deadline.ParseTime(s.Deadline)
		if err != nil {
			continue
		}
		id := by.String() + s.Selector.folded()
		if _, seen := places[id]; !seen {
			places[id] = len(all)
			all = append(all, Deadline{Selector: s.Selector, By: by})
		}
		shared := &all[places[id]]
		shared.Subscriptions = append(shared.Subscriptions, s)
	}
	slices.SortFunc(all, func(a, b Deadline) int {
		return cmp.Or(cmp.Compare(a.Selector.folded(), b.Selector.folded()), cmp.Compare(a.By, b.By))
	})
	return all
}

func (s Selector) folded() string { return strings.ToLower(string(s)) }

// Turn is one day's deadline on one cluster.
type Turn struct {
	Deadline
	Cluster string
	Due     time.Time // in the site's time zone
}

// WasWarned reports whether people were told that the turn is late, and have yet to be told that it has ended.
func (t Turn) WasWarned(ledger Ledger) bool {
	warning, found := lookUp(ledger, lateKey(t))
	return found && warning.isSent() && !isDecided(ledger, EndedKey(warning.Key))
}

// Late returns what a turn's outlook calls for, and the ledger lacks: its one alert, or a note in that one's thread.
// It saves nothing.
func (d *Decider) Late(turn Turn, o deadline.Outlook, ledger Ledger, now time.Time) (Alert, bool) {
	if o.State == deadline.NotDue || (o.State == deadline.OnTime && !hasStoppedEarly(o)) {
		return Alert{}, false
	}
	warning, wasDecided := lookUp(ledger, lateKey(turn))
	if wasDecided {
		return d.lateNote(turn, o, warning, ledger, now)
	}
	if o.State == deadline.Met || o.State == deadline.OnTime {
		return Alert{}, false
	}

	job := d.jobOf(o.Holder)
	words := lateWords{Outlook: o, selector: turn.Selector, hold: d.behind(d.holdOf(o.Holder, now), job, now)}
	if o.Holder.Reason == deadline.Failed {
		words.cause = d.knownCause(job, now)
	}
	a := lateAlert(turn, o, job, now)
	a.Key = lateKey(turn)
	a.Fault = lateEndingOf(o)
	a.Headline = words.headline()
	a.Details = words.details()
	a.Action = words.action()
	d.applySettingsAndMutes(&a, job)
	return a, true
}

// lateAlert returns what a turn's alert and its notes share.
func lateAlert(turn Turn, o deadline.Outlook, job *analyzer.Job, now time.Time) Alert {
	a := Alert{Kind: Late, At: now, Cluster: turn.Cluster, Name: job.Series.Name, User: job.User, Queue: job.Queue}
	if run := o.Holder.Run; run != nil {
		a.Job = job.ID
		a.JobID = job.DisplayID()
		a.Live = run.State.Live()
	}
	for _, s := range turn.Subscriptions {
		a.To = addOnce(a.To, s.To)
	}
	return a
}

// jobOf returns a step's run in this turn, or else an earlier one.
func (d *Decider) jobOf(h deadline.Holder) *analyzer.Job {
	switch {
	case h.Live != nil:
		return h.Live.Job
	case h.Run == nil:
		return h.Latest
	}
	if stored := d.Load(*h.Run); stored != nil {
		return stored
	}
	// It has ended, and waits to be recorded.
	unrecorded := *h.Latest
	unrecorded.ID = h.Run.ID
	return &unrecorded
}

// holdOf returns what the rules say holds a live step up, or nil.
func (d *Decider) holdOf(h deadline.Holder, now time.Time) *analyzer.Hold {
	switch {
	case h.Live == nil:
		return nil
	case h.Live.Hold != nil:
		return h.Live.Hold
	}
	return d.Rules.Diagnose(rules.Facts{Job: h.Live.Job, Progress: h.Live.Progress, Now: now}).Hold
}

// knownCause returns why a job failed, or nothing if the rules cannot tell.
func (d *Decider) knownCause(job *analyzer.Job, now time.Time) string {
	diagnosis := d.Rules.Diagnose(rules.Facts{Job: job, Now: now})
	finding, isFound := failureFinding(diagnosis)
	if !isFound || diagnosis.Failure.Cause == failure.Unknown {
		return ""
	}
	return finding.Summary
}

// hasStoppedEarly reports whether a step has failed or was killed, with the deadline still to come.
func hasStoppedEarly(o deadline.Outlook) bool {
	return o.Holder.Reason == deadline.Failed && (o.State == deadline.OnTime || o.State == deadline.AtRisk)
}

// lateStopped names the note that a step has stopped early. It is said once, and is no ending.
const lateStopped = "stopped"

// The ways in which a turn can be over without having succeeded. Each is said once.
const (
	lateFailed = "failed"
	lateAbsent = "absent"
	lateEnded  = "ended" // it has succeeded, in time or not
)

// lateEndingOf returns how a turn has ended, or nothing while a run may yet end it. Stores hold these words.
func lateEndingOf(o deadline.Outlook) string {
	switch {
	case o.State == deadline.Met, o.State == deadline.EndedLate:
		return lateEnded
	case o.State == deadline.Passed && o.Holder.Reason == deadline.Failed:
		return lateFailed
	case o.State == deadline.Passed && o.Holder.Reason == deadline.NotStarted && !o.Holder.IsNext:
		return lateAbsent
	}
	return ""
}

// lateNote says in a warning's thread that a step has since stopped, and how the turn has ended. A rerun after a
// failure ends it once more.
func (d *Decider) lateNote(turn Turn, o deadline.Outlook, warning Alert, ledger Ledger, now time.Time) (Alert, bool) {
	fault := lateEndingOf(o)
	if hasStoppedEarly(o) && (warning.Live || warning.Job != o.Holder.Run.ID) {
		fault = lateStopped
	}
	isOver := warning.Fault == lateEnded || isDecided(ledger, EndedKey(warning.Key))
	if fault == "" || fault == warning.Fault || isOver || !warning.isSent() {
		return Alert{}, false
	}
	key := lateNoteKey(warning.Key, fault)
	if isDecided(ledger, key) {
		return Alert{}, false
	}
	job := d.jobOf(o.Holder)
	note := lateAlert(turn, o, job, now)
	note.Key = key
	note.Follows = warning.Key
	words := lateWords{Outlook: o, selector: turn.Selector}
	note.Headline = words.headline()
	if fault == lateStopped {
		note.Headline = words.stoppage()
	}
	note.To = slices.DeleteFunc(note.To, func(to Recipient) bool { return !slices.Contains(warning.To, to) })
	d.applyMutes(&note, job, now)
	return note, true
}
