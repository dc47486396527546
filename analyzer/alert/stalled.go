package alert

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// stalledAlert says that a live job has stopped, or cannot start. Each of a job's stalls is an event of its own.
// So is a retry that hangs without having ended the stall.
func (d *Decider) stalledAlert(e *evidence, finding analyzer.Finding) Candidate {
	c := newCandidate(Stalled, e.Job, e.now, stallNews(e.diagnosis.Hold, finding.Summary))
	c.Key = stallKey(e.Job, stallPointOf(e.Progress))
	// The key goes by the clock alone, so that a sample and a full reading give the same one.
	isSameStall := e.Progress.High <= e.Progress.Setback.At
	if isSameStall && e.Progress.IsStuckAgain(d.Rules.Indicators().Stalled.D()) {
		c.Key += stuckAgainSuffix
	}
	c.Details = []string{finding.Evidence}
	c.Action = finding.Action + "."
	c.hold = e.diagnosis.Hold
	c.needsAdmin = finding.Admin
	if outlook := e.diagnosis.Outlook; outlook != nil && (outlook.Kill || isStuckAgain(c.hold)) {
		c.Action += " " + outlook.Advice
		c.Lines = outlook.Lines
	}
	return c
}

func stallNews(hold *analyzer.Hold, summary string) string {
	if isStuckAgain(hold) {
		return "is stuck again: " + summary
	}
	return "is stalled: " + summary
}

func isStuckAgain(hold *analyzer.Hold) bool {
	return hold != nil && hold.Kind == analyzer.HoldStuckAgain
}

// stallThreads returns the alerts on a job's stalls that were sent, and that head a thread.
func stallThreads(job *analyzer.Job, ledger Ledger) []Alert {
	var heads []Alert
	for _, a := range ledger.Alerts(jobKey(job, Stalled)) {
		if a.isSent() && a.Follows == "" {
			heads = append(heads, a)
		}
	}
	return heads
}

// firstStall returns, for a candidate that is a further stall, the alert on its job's first.
func firstStall(c *Candidate, ledger Ledger) (Alert, bool) {
	if c.Kind != Stalled {
		return Alert{}, false
	}
	heads := stallThreads(c.job, ledger)
	if len(heads) == 0 {
		return Alert{}, false
	}
	return heads[0], true
}

// stallExplainsSlowness reports whether people were told of a stall that added to the job's duration.
// A wait to start adds nothing to it.
func stallExplainsSlowness(job *analyzer.Job, ledger Ledger) bool {
	return slices.ContainsFunc(stallThreads(job, ledger), func(a Alert) bool {
		point, ok := parseStallKey(job, a.Key)
		return ok && !point.isWaitToStart()
	})
}

// isMovingAgain reports whether an alert is about a stall that its job has got past.
func isMovingAgain(a Alert, o Observation) bool {
	point, isStall := parseStallKey(o.Job, a.Key)
	isSecondOnItsStall := strings.HasSuffix(a.Key, stuckAgainSuffix) // the first one gets the note
	if !isStall || isSecondOnItsStall || o.Job.State != analyzer.Running {
		return false
	}
	return point.isWaitToStart() || point != stallPointOf(o.Progress)
}
