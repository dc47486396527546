package alert

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// Review decides what needs no diagnosis, and is no part of any incident: that a run has passed a subscriber's own
// limit, that it has ended a streak of failures, and that its job has crept. It saves and returns those decisions.
// A live job needs no history.
func (d *Decider) Review(o Observation, ledger Ledger, now time.Time) []Alert {
	found := d.overLimits(o.Job, ledger, now)
	if o.Job.State == analyzer.Succeeded && hasBaseline(o.Job) {
		if note, ok := d.recovery(o, ledger, now); ok {
			found = append(found, note)
		}
		if creep, ok := d.creepAlert(o, ledger, now); ok {
			found = append(found, creep)
		}
	}
	var decided []Alert
	for _, c := range found {
		if !isDecided(ledger, c.Key) {
			ledger.SaveAlert(c.Alert)
			decided = append(decided, c.Alert)
		}
	}
	return decided
}

// applySettingsAndMutes withholds an addressed alert if alerts are off for its job, or it is muted.
func (d *Decider) applySettingsAndMutes(a *Alert, job *analyzer.Job) {
	if reason := d.Settings.whyOff(job); reason != "" {
		a.withhold(reason)
		return
	}
	d.applyMutes(a, job, a.At)
}

// IsStillNeeded reports whether an alert must be kept although it is from before the store's retention.
// Latest is the newest alert on its topic.
func (a Alert) IsStillNeeded(latest Alert, before time.Time) bool {
	if a.Kind == Creep {
		// It marks the growth that has been told of, for as long as that can be seen.
		return a.Key == latest.Key && before.Sub(a.At) < baseline.CreepLookback
	}
	return latest.Streak != nil && !latest.At.Before(before) && slices.Contains(latest.Streak.Heads, a.Key)
}
