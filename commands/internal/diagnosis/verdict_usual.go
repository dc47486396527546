package diagnosis

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
)

// The line under a verdict has the run's duration and the usual one, however few the earlier runs are. This file
// keeps the verdict from ignoring what anyone can see there.

// overrun is how far a run is over its usual time.
type overrun struct {
	excess time.Duration
	ratio  float64
	runs   int // from which the usual time comes
}

// overrun reports false unless the run is plainly longer than usual.
func (c *Case) overrun() (overrun, bool) {
	usual, runs := baseline.Usual(c.History)
	duration, known := c.Job.Duration(c.Now)
	if runs == 0 || !known {
		return overrun{}, false
	}
	over := overrun{excess: duration - usual, ratio: float64(duration) / float64(usual), runs: runs}
	// Starting containers makes a short run differ by some seconds. A long run is noticed at a smaller ratio.
	halfAgain := over.ratio >= 1.5 && over.excess >= 30*time.Second
	muchLater := over.ratio >= 1.25 && over.excess >= 30*time.Minute
	return over, halfAgain || muchLater
}

// isFasterThanUsual keeps a run from being called slow above a duration that is well under the usual one.
func (c *Case) isFasterThanUsual() bool {
	usual, hasUsual := c.usual()
	duration, known := c.Job.Duration(c.Now)
	twoThirdsOfUsual := usual * 2 / 3
	return hasUsual && known && c.Job.State.Ended() && duration < twoThirdsOfUsual
}

// tookLonger words an overrun: "took 3x as long as usual".
func (c *Case) tookLonger(over overrun) string {
	if c.Job.State.Live() {
		return "has already run " + units.Times(over.ratio) + " as long as usual"
	}
	return "took " + units.Times(over.ratio) + " as long as usual"
}

// ofUsual is the verdict on a run that no rule warns of, and that is unlike its earlier runs.
func (c *Case) ofUsual() string {
	change, inputChanged := baseline.InputChanged(c.History, c.Job.Input)
	over, isLonger := c.overrun()
	switch {
	case isLonger:
		return c.tookLonger(over) + c.allowance(over)
	case inputChanged && change.Grew:
		return "has read far more input than usual: " + c.inputBeside(change)
	case inputChanged && c.Job.State == analyzer.Succeeded:
		return "read next to no input: " + c.inputBeside(change)
	}
	return ""
}

func (c *Case) inputBeside(change baseline.InputChange) string {
	usual := analyzer.Input{Amount: change.Usual, Unit: change.Unit}
	return fmt.Sprintf("%s, where %s is usual", c.Job.Input.Describe(), usual.Describe())
}

// allowance says why an overrun is no warning, if that is known. It continues the sentence.
func (c *Case) allowance(over overrun) string {
	const clearlyMore = 1.25
	if growth := c.inputGrowth(); growth >= clearlyMore {
		return ", with " + units.Times(growth) + " as much input"
	}
	if over.runs < baseline.FewestRuns {
		return ", going by only " + units.Plural(over.runs, "earlier run")
	}
	return ""
}

// inputGrowth is the run's input over that of its usual run, or 0 if they cannot be compared.
func (c *Case) inputGrowth() float64 {
	usual, found := explain.UsualRun(c.History)
	if !found || usual.Input.Unit != c.Job.Input.Unit || usual.Input.Amount <= 0 {
		return 0
	}
	return float64(c.Job.Input.Amount) / float64(usual.Input.Amount)
}
