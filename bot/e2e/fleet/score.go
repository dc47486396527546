package fleet

import (
	"iter"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// Rule says whether a run is slow, given the runs before it, newest first.
type Rule func(job *analyzer.Job, history []analyzer.Run) bool

// SizeAware is hjob's rule.
func SizeAware(job *analyzer.Job, history []analyzer.Run) bool {
	expected, ok := baseline.ExpectOf(job, history)
	return ok && job.Run().Duration > expected.Limit
}

// Eagle is Eagle's history rule, which needs 100 runs.
func Eagle(job *analyzer.Job, history []analyzer.Run) bool {
	band := baseline.Eagle(history)
	return band.Runs >= 100 && job.Run().Duration > band.Limit
}

// MeanPlusHalf flags a run that takes half as long again as the mean of the last seven.
func MeanPlusHalf(job *analyzer.Job, history []analyzer.Run) bool {
	var sum time.Duration
	for _, run := range history[:7] {
		sum += run.Duration
	}
	return job.Run().Duration > sum/7*3/2
}

// FarOut is Tukey's fence: it flags a run that is over the upper quartile of the last hundred by three times their
// interquartile range.
func FarOut(job *analyzer.Job, history []analyzer.Run) bool {
	var durations []time.Duration
	for _, run := range history {
		if run.State == analyzer.Succeeded && len(durations) < 100 {
			durations = append(durations, run.Duration)
		}
	}
	if len(durations) == 0 {
		return false
	}
	slices.Sort(durations)
	lower := durations[len(durations)/4]
	upper := durations[len(durations)*3/4]
	return job.Run().Duration > upper+3*(upper-lower)
}

// Histories yields each scored run with the runs before it, newest first.
func Histories(fleet [][]Run) iter.Seq2[Run, []analyzer.Run] {
	return func(yield func(Run, []analyzer.Run) bool) {
		for _, runs := range fleet {
			history := make([]analyzer.Run, len(runs))
			for i, run := range runs {
				history[len(runs)-1-i] = run.Job.Run()
			}
			for i, run := range runs {
				if run.Scored && !yield(run, history[len(runs)-i:]) {
					return
				}
			}
		}
	}
}

// Score returns the share of slowed runs that a rule catches, and its false alerts in 1,000 healthy runs.
func Score(fleet [][]Run, rule Rule) (caught, falseAlerts float64) {
	var slowed, healthy Rate
	for run, history := range Histories(fleet) {
		if run.Slowed {
			slowed.Add(rule(run.Job, history))
		} else {
			healthy.Add(rule(run.Job, history))
		}
	}
	return slowed.Share(), 1000 * healthy.Share()
}

// CatchAt returns the share of healthy runs that a rule would catch if that run alone took so many times as long.
func CatchAt(fleet [][]Run, rule Rule, times float64) float64 {
	var caught Rate
	for run, history := range Histories(fleet) {
		if !run.Slowed {
			caught.Add(rule(slowed(run.Job, times), history))
		}
	}
	return caught.Share()
}

// Rate counts the runs that were flagged, among some.
type Rate struct{ Flagged, Of int }

// Add counts one run.
func (r *Rate) Add(flagged bool) {
	r.Of++
	if flagged {
		r.Flagged++
	}
}

// Share is NaN for no runs.
func (r Rate) Share() float64 { return float64(r.Flagged) / float64(r.Of) }
