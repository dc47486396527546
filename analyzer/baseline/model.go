package baseline

import (
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// FewestRuns is how many successful runs a prediction needs.
	FewestRuns = 10
	// settledRuns is how many it takes for a prediction not to be provisional. No more than these are fitted.
	settledRuns = 100
	// recentRuns is about how many runs say what is usual at present.
	recentRuns = 25
	// lastingRuns is how many it takes to tell a fast spell from what is usual: a spell is under half of them.
	lastingRuns = 2 * recentRuns

	// A slow run is over all of: leastRatio times its prediction, LeastExcess
	// more than it, leastSpreads times the job's own spread, and habitRatio times what else is
	// normal for the job: its common spikes, and its level before a fast spell.
	leastRatio   = 1.85
	LeastExcess  = 5 * time.Minute
	leastSpreads = 2.5
	habitRatio   = 1.4

	// longest keeps a prediction within what a duration can hold.
	longest = 1e9 * time.Second
)

// Expectation is what a job's earlier runs predict for this one.
type Expectation struct {
	Runs      int
	Usual     time.Duration // at its usual input
	Predicted time.Duration // at this run's input
	Limit     time.Duration // a longer run is slow
	Sized     bool          // the prediction took input into account
	Spread    float64       // of log durations about the prediction
}

// Provisional reports whether the history is still short.
func (e Expectation) Provisional() bool { return e.Runs < settledRuns }

// Expect predicts a run's duration. It fits log duration to log input, and takes
// the level from recent runs. Without a figure for input it uses durations alone.
// It reports false with fewer than FewestRuns.
func Expect(history []analyzer.Run, input analyzer.Input) (Expectation, bool) {
	return expect(history, input, time.Time{})
}

// ExpectOf is Expect for a job that has been submitted, and may still be running. It projects the job's input, and
// allows for an hour or a day at which the job always takes longer. A run is slow when it is over this Limit.
func ExpectOf(job *analyzer.Job, history []analyzer.Run) (Expectation, bool) {
	return expect(history, Projected(job, history), job.Run().Submit)
}

// expect takes the zero time for a run whose hour is not known.
func expect(history []analyzer.Run, input analyzer.Input, submit time.Time) (Expectation, bool) {
	runs := successes(history, Window)
	e := Expectation{Runs: len(runs)}
	if len(runs) < FewestRuns {
		return e, false
	}
	runs = runs[:min(len(runs), settledRuns)]
	sized := withInput(runs, input.Unit)
	if input.Amount > 0 && len(sized) >= FewestRuns {
		runs = sized
		e.Sized = true
	}
	logInputs, logTimes := logarithms(runs, e.Sized)
	m := fit(logInputs, logTimes)
	own := habitsOf(runs, m.surprises)

	usualInput := median(logInputs[max(len(runs)-recentRuns, 0):])
	logInput := usualInput
	if e.Sized {
		logInput = math.Log(float64(input.Amount))
	}
	predicted := m.level + own.extraAt(submit)
	alsoNormal := max(m.lastingLevel, m.level+own.commonSpike())
	limit := max(
		predicted+math.Log(leastRatio),
		predicted+leastSpreads*m.spread,
		alsoNormal+math.Log(habitRatio),
	)
	e.Usual = m.duration(m.level, usualInput)
	e.Predicted = m.duration(predicted, logInput)
	e.Limit = max(m.duration(limit, logInput), e.Predicted+LeastExcess)
	e.Spread = m.spread
	return e, true
}

func withInput(runs []*analyzer.Run, unit analyzer.InputUnit) []*analyzer.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run *analyzer.Run) bool {
		return run.Input.Unit != unit || run.Input.Amount <= 0
	})
}

// logarithms returns those of the runs' inputs and seconds, oldest first. Unless sized, the inputs are all 0.
func logarithms(runs []*analyzer.Run, sized bool) (logInputs, logTimes []float64) {
	logInputs = make([]float64, len(runs))
	logTimes = make([]float64, len(runs))
	for i, run := range runs {
		place := len(runs) - 1 - i
		logTimes[place] = math.Log(run.Duration.Seconds())
		if sized {
			logInputs[place] = math.Log(float64(run.Input.Amount))
		}
	}
	return logInputs, logTimes
}

// model says that log seconds = level + slope × log input, give or take spread.
type model struct {
	level, slope, spread float64
	// lastingLevel is the median of the lastingRuns, which stays where it was through a fast spell.
	lastingLevel float64
	surprises    []surprise // oldest first
}

func fit(logInputs, logTimes []float64) model {
	slope, roughSpread := fitSlope(logInputs, logTimes)
	levels := make([]float64, len(logTimes))
	for i := range levels {
		levels[i] = logTimes[i] - slope*logInputs[i]
	}
	m := model{slope: slope}
	m.level, m.spread, m.surprises = followLevel(levels, roughSpread)
	m.lastingLevel = median(levels[max(len(levels)-lastingRuns, 0):])
	return m
}

func (m model) duration(level, logInput float64) time.Duration {
	seconds := min(math.Exp(level+m.slope*logInput), longest.Seconds())
	return time.Duration(seconds * float64(time.Second))
}
