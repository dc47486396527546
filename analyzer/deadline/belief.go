package deadline

import (
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// belief is how long a run may take: a mixture of normal distributions of log seconds.
type belief []normal

type normal struct{ weight, mean, spread float64 }

// Most runs fall within their job's own spread. Some fall wider, and a few meet trouble that multiplies their time.
// It is those few that make a run which is well past its usual time unlikely to end soon.
const (
	wideShare  = 0.10
	wideSpread = 2 // times the job's own

	troubledShare  = 0.03
	troubledTimes  = 2.2
	troubledSpread = 0.6
)

func beliefFrom(e baseline.Expectation) belief {
	mean := logSeconds(e.Predicted)
	return belief{
		{weight: 1 - wideShare - troubledShare, mean: mean, spread: e.Spread},
		{weight: wideShare, mean: mean, spread: wideSpread * e.Spread},
		{weight: troubledShare, mean: mean + math.Log(troubledTimes), spread: math.Hypot(troubledSpread, e.Spread)},
	}
}

// given returns the belief after a measurement of log seconds, which is off by about its error.
func (b belief) given(measured, measuredError float64) belief {
	after := make(belief, len(b))
	for i, n := range b {
		apart := math.Hypot(n.spread, measuredError)
		surprise := (measured - n.mean) / apart
		trust := n.spread * n.spread / (apart * apart)
		after[i] = normal{
			weight: n.weight * math.Exp(-surprise*surprise/2) / apart,
			mean:   n.mean + trust*(measured-n.mean),
			spread: n.spread * measuredError / apart,
		}
	}
	return after
}

// weightAbove is in proportion to the chance that the run takes longer than so many log seconds.
func (b belief) weightAbove(logTime float64) (weight float64) {
	for _, n := range b {
		weight += n.weight * math.Erfc((logTime-n.mean)/(n.spread*math.Sqrt2))
	}
	return weight
}

// outlasts returns the duration that a run will pass with some chance, given that it has lasted so long already.
func (b belief) outlasts(chance float64, soFar time.Duration) time.Duration {
	const (
		longest  = 1e8 // seconds
		halvings = 20  // leave an error of a second in 15 hours
	)
	low := logSeconds(soFar)
	high := math.Log(longest)
	wanted := chance * b.weightAbove(low)
	for range halvings {
		if middle := (low + high) / 2; b.weightAbove(middle) > wanted {
			low = middle
		} else {
			high = middle
		}
	}
	return max(time.Duration(math.Exp(low)*float64(time.Second)), soFar)
}

func logSeconds(d time.Duration) float64 { return math.Log(max(d, time.Second).Seconds()) }

// expectation returns what the step's earlier runs predict for some input. It reports false if it has had none.
func (s *step) expectation(input analyzer.Input) (baseline.Expectation, bool) {
	if len(s.history) == 0 {
		return baseline.Expectation{}, false
	}
	e, known := s.expectations[input]
	if known {
		return e, true
	}
	e, known = baseline.Expect(s.history, input)
	if !known {
		e = roughExpectation(s.history)
	}
	if s.expectations == nil {
		s.expectations = map[analyzer.Input]baseline.Expectation{}
	}
	s.expectations[input] = e
	return e, true
}

// roughExpectation is for runs that are too few to fit. Until they say otherwise, their spread is a common one.
func roughExpectation(history []analyzer.Run) baseline.Expectation {
	const commonSpread = 0.2
	usual, runs := baseline.Usual(history)
	squares := commonSpread * commonSpread
	for _, run := range history {
		miss := min(math.Abs(logSeconds(run.Duration)-logSeconds(usual)), 2*commonSpread)
		squares += miss * miss
	}
	return baseline.Expectation{Runs: runs, Usual: usual, Predicted: usual, Spread: math.Sqrt(squares / float64(runs))}
}
