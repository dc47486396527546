package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

var slowRun = Rule{
	ID: "slow-run",
	Doc: "The run is far outside what its recent runs predict for this much input: " +
		"over 1.85 times the prediction, 5 minutes more, and 2.5 times its own spread. " +
		"A job's own habits, and a return to normal after a fast spell, do not count. " +
		"It works from 10 runs, and is provisional below 100. Slow alerts use the same test.",
	engines: everyEngine,
	always:  true,
	refines: []string{slowerThanHistory.ID},
	run:     checkSlowRun,
}

func checkSlowRun(in input) []advice {
	// A job that ended early read only part of its input, which would predict too short a run.
	if in.Job.State == analyzer.Failed || in.Job.State == analyzer.Killed {
		return nil
	}
	duration, hasDuration := in.Job.Duration(in.Now)
	expected, hasExpectation := in.expected()
	if !hasDuration || !hasExpectation || duration <= expected.Limit {
		return nil
	}
	// No earlier run says how long far more input should take.
	if change, changed := baseline.InputChanged(in.History, in.Job.Input); changed && change.Grew {
		return nil
	}
	evidence := fmt.Sprintf("%s, where %s predict %s",
		units.Duration(duration), units.Plural(expected.Runs, "run"), units.Duration(expected.Predicted))
	if expected.Sized {
		evidence += " for this much input"
	}
	if expected.Provisional() {
		evidence += " (provisional)"
	}
	ratio := float64(duration) / float64(expected.Predicted)
	summary := fmt.Sprintf("it has taken %s as long as expected", units.Times(ratio))
	// A reply shows the usual time too, by which the ratio would be another.
	if (expected.Predicted - expected.Usual).Abs() > expected.Usual/5 {
		summary += " for this much input"
	}
	return []advice{{
		summary:  summary,
		action:   "See why: hjob compare " + in.Job.DisplayID(),
		evidence: evidence + ".",
		severity: analyzer.Warning,
	}}
}

func (in input) expected() (baseline.Expectation, bool) {
	if in.Job.Series.NoBaseline != "" {
		return baseline.Expectation{}, false
	}
	return baseline.ExpectOf(in.Job, in.History)
}
