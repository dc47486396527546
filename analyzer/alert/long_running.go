package alert

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// A job often runs long when so many of its latest runs have, or else half of them.
// They reach back far enough to hold three ends of a month.
const (
	latestRunsForLength = 100
	oftenLongRuns       = 3
)

// longRunningAlert says that a job has passed indicators.long_running.
func (d *Decider) longRunningAlert(e *evidence, finding analyzer.Finding) Candidate {
	limit := d.Rules.Indicators().LongRunning
	c := newCandidate(LongRunning, e.Job, e.now, "has run for over "+limit.String())
	c.Details = []string{finding.Evidence}
	c.Action = finding.Action + "."
	// Jobs that only share a tool's default name are not each other's repeats.
	if !hasBaseline(e.Job) {
		return c
	}

	c.allowStretch(e.History)
	if oftenRunsOver(limit.D(), e.History) {
		c.window = forEver
		c.Details = append(c.Details, "It often takes that long, so hjob says this only once.")
	}
	return c
}

// oftenRunsOver reports whether passing a limit is a habit of the job's.
func oftenRunsOver(limit time.Duration, history []analyzer.Run) bool {
	var long, judged int
	for _, run := range history[:min(len(history), latestRunsForLength)] {
		// A run that hung until it was killed is trouble, however often that happens.
		if run.State != analyzer.Succeeded {
			continue
		}
		judged++
		if run.Duration > limit {
			long++
		}
	}
	return long >= oftenLongRuns || (long > 0 && 2*long >= judged)
}

// IsStanding reports whether an alert, as the latest on its topic, keeps later ones from being sent however old it is.
// A ledger should keep it for as long as it knows the job.
func (a Alert) IsStanding() bool { return a.Kind == LongRunning }
