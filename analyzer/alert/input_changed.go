package alert

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// inputChange reports input that is far outside all that the job has read before.
func inputChange(e *evidence) (baseline.InputChange, bool) {
	change, changed := baseline.InputChanged(e.History, e.Job.Input)
	mayOnlyHaveBegun := !change.Grew && e.Job.State.Live()
	if !changed || mayOnlyHaveBegun {
		return baseline.InputChange{}, false
	}
	return change, true
}

// inputChangedAlert says that a job has read far more than in any recent run, or next to nothing.
func inputChangedAlert(e *evidence, change baseline.InputChange) Candidate {
	news := "read next to no input"
	extreme := "least"
	action := "Check that the upstream job wrote its output."
	if change.Grew {
		news = "has read far more input than usual"
		extreme = "most"
		action = "Check its input path and filters, and what wrote that input."
	}
	usual := analyzer.Input{Amount: change.Usual, Unit: change.Unit}
	record := analyzer.Input{Amount: change.Extreme, Unit: change.Unit}

	c := newCandidate(InputChanged, e.Job, e.now, news)
	c.Details = []string{fmt.Sprintf("It read %s. It usually reads %s, and the %s in its recent runs was %s.",
		e.Job.Input.Describe(), usual.Describe(), extreme, record.Describe())}
	c.Action = action
	return c
}
