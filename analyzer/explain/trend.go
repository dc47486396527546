package explain

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// Slowing compares a job's runs since a time with those before it. It reports
// a rise of a quarter and two minutes in the usual duration, from at least three runs on each side.
// A spell that is over does not count.
func Slowing(history []analyzer.Run, since time.Time) (before, after time.Duration, slower bool) {
	const fewestRuns = 3
	split := 0
	for split < len(history) && !history[split].Finish.Before(since) {
		split++
	}
	after, runsAfter := baseline.Usual(history[:split])
	before, runsBefore := baseline.Usual(history[split:])
	enoughRuns := runsAfter >= fewestRuns && runsBefore >= fewestRuns
	leastRise := max(before/4, 2*time.Minute)
	isSlower := enoughRuns && after >= before+leastRise
	return before, after, isSlower && !isBackTo(before+leastRise/2, history)
}

// isBackTo reports whether the latest two successes each took less than some time.
func isBackTo(normal time.Duration, history []analyzer.Run) bool {
	const enough = 2
	back := 0
	for _, run := range history {
		if run.State != analyzer.Succeeded {
			continue
		}
		if run.Duration >= normal {
			return false
		}
		back++
		if back == enough {
			return true
		}
	}
	return false
}
