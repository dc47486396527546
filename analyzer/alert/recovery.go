package alert

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// recovery returns the note that a successful run has ended a streak of failures which someone heard of.
func (d *Decider) recovery(o Observation, ledger Ledger, now time.Time) (Candidate, bool) {
	topic := scriptTopic(o.Job, Failed)
	latest, _ := ledger.LatestAlert(topic)
	if latest.Streak == nil || latest.Streak.Recovered || len(latest.Streak.Heads) == 0 {
		return Candidate{}, false
	}
	s := latest.Streak.next()
	// A script's first jobs go on succeeding while a later one fails.
	isMended := func(f FailedStep) bool { return isMendedBy(f, o, latest) }
	stillFails := func(f FailedStep) bool { return !isMended(f) && !d.hasSucceededSince(f, o, o.Job.Finish) }
	if !slices.ContainsFunc(s.Failing, isMended) || slices.ContainsFunc(s.Failing, stillFails) {
		return Candidate{}, false
	}

	news := fmt.Sprintf("has recovered: %s succeeded", o.Job.DisplayID())
	wasLongDown := s.Runs >= fewestForBroken && s.Last.Sub(s.Since) >= units.Day
	switch {
	case s.isFlapping() && !wasLongDown:
		successes := 1 + successesSince(o.History, s.Last)
		if successes < steadySuccesses || o.Job.Finish.Sub(s.Last) < sameTroubleWindow {
			return Candidate{}, false
		}
		news = fmt.Sprintf("has recovered: it has succeeded %d times in a row", successes)
	case s.Failures > 1:
		news += ", after it had failed " + s.count()
	}

	s.Recovered = true
	c := newCandidate(Failed, o.Job, now, news)
	c.Key = recoveredKey(o.Job)
	c.Follows = s.Heads[0]
	c.To = s.Told
	c.Streak = &s
	d.applySettingsAndMutes(&c.Alert, o.Job)
	c.Topic = topic // withheld or not, it ends the streak
	return c, true
}

// isMendedBy reports whether a successful run is of the step that failed, or of one that has taken its place:
// mending a query or a script often changes what its step is known by.
func isMendedBy(f FailedStep, o Observation, failure Alert) bool {
	job := o.Job
	if f.Name != job.Series.Name || !job.Finish.After(f.At) {
		return false
	}
	if f.is(job.Series.Name, job.Labels.Step) {
		return true
	}
	isNewStep := !slices.ContainsFunc(o.History, func(run analyzer.Run) bool { return run.Step == job.Labels.Step })
	isSameRun := job.Labels.RunID != "" && job.Labels.RunID == failure.RunID
	return isNewStep && !isSameRun && job.Start.After(f.At)
}

func (a Alert) isRecovery() bool { return a.Streak != nil && a.Streak.Recovered && a.Fault == "" }
