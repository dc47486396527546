package baseline

import (
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// A spike is a run of at least spikeRatio times what was expected on its day.
	spikeRatio = 1.5
	// An hour or a day is heavy when most of its latest turns were spikes. It takes two to tell.
	latestTurnsOfCycle = 5
	fewestTurnsOfCycle = 2
	// Spikes at no set time are common when one run in ten has one, and there have been three.
	commonSpikePercentile = 90
	fewestCommonSpikes    = 3
)

// cycle is a stretch of the clock or the calendar after which a job's load may repeat.
type cycle struct {
	length time.Duration // at its shortest
	// place, if set, says where in a cycle of uneven length a time lies.
	place func(time.Time) time.Duration
}

// cycles are those that schedulers are set to.
var cycles = []cycle{
	{length: time.Hour},
	{length: 2 * time.Hour},
	{length: 3 * time.Hour},
	{length: 4 * time.Hour},
	{length: 6 * time.Hour},
	{length: 8 * time.Hour},
	{length: 12 * time.Hour},
	{length: day},
	{length: week},
	{length: 4 * week, place: sinceMonthBegan},
	{length: 4 * week, place: untilMonthEnds},
}

func sinceMonthBegan(t time.Time) time.Duration { return t.Sub(startOfMonth(t)) }

func untilMonthEnds(t time.Time) time.Duration { return startOfMonth(t).AddDate(0, 1, 0).Sub(t) }

func startOfMonth(t time.Time) time.Time {
	year, month, _ := t.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// matches reports whether two times lie at the same place in different turns of the cycle, give or take slack.
func (c cycle) matches(a, b time.Time, slack time.Duration) bool {
	apart := a.Sub(b).Abs()
	if apart < c.length/2 {
		return false
	}
	if c.place != nil {
		return (c.place(a) - c.place(b)).Abs() < slack
	}
	return (apart - apart.Round(c.length)).Abs() < slack
}

// pastRun is when an earlier run was submitted, and how it went.
type pastRun struct {
	submit time.Time
	surprise
}

// habits are the ways in which a job is slower than its level, and always has been.
type habits struct {
	runs   []pastRun // newest first
	spikes []pastRun
	gap    time.Duration // from one run to the next, as a rule
}

// habitsOf takes runs newest first, and their surprises oldest first.
func habitsOf(runs []*analyzer.Run, surprises []surprise) habits {
	h := habits{runs: make([]pastRun, len(runs))}
	for i, run := range runs {
		h.runs[i] = pastRun{submit: run.Submit, surprise: surprises[len(runs)-1-i]}
		if isSpike(h.runs[i].miss) {
			h.spikes = append(h.spikes, h.runs[i])
		}
	}
	gaps := make([]float64, min(len(runs)-1, recentRuns))
	for i := range gaps {
		gaps[i] = float64(runs[i].Submit.Sub(runs[i+1].Submit).Abs())
	}
	h.gap = time.Duration(median(gaps))
	return h
}

var leastSpikeMiss = math.Log(spikeRatio)

func isSpike(miss float64) bool { return miss >= leastSpikeMiss }

// extraAt returns the logarithm of how many times longer the job takes when it is submitted at such a time.
// That is 0 unless the time is a heavy one.
func (h habits) extraAt(submit time.Time) float64 {
	if submit.IsZero() || len(h.spikes) < fewestTurnsOfCycle {
		return 0
	}
	extra := 0.0
	for _, c := range cycles {
		// In a cycle that holds a single run, every run has the same place.
		holdsSeveralRuns := c.length > h.gap*3/2
		if holdsSeveralRuns {
			extra = max(extra, h.extraIn(c, submit))
		}
	}
	return extra
}

func (h habits) extraIn(c cycle, submit time.Time) float64 {
	const placesInCycle = 12 // at the least, however seldom the job runs
	slack := min(h.gap/2, c.length/placesInCycle)
	isAlike := func(run pastRun) bool { return c.matches(run.submit, submit, slack) }
	if !slices.ContainsFunc(h.spikes, isAlike) {
		return 0
	}
	var misses []float64
	for _, run := range h.runs {
		if len(misses) < latestTurnsOfCycle && isAlike(run) {
			misses = append(misses, run.miss)
		}
	}
	if len(misses) < fewestTurnsOfCycle {
		return 0
	}
	reachedByMost := percentile(misses, 50)
	if !isSpike(reachedByMost) {
		return 0
	}
	return reachedByMost
}

// commonSpike returns the logarithm of how many times longer the job often takes, at no set time.
// Spikes at heavy times are left out, so that a heavy Sunday is no excuse for a slow Tuesday.
func (h habits) commonSpike() float64 {
	misses := make([]float64, len(h.runs))
	for i, run := range h.runs {
		isExplained := run.shifted || (isSpike(run.miss) && h.extraAt(run.submit) > 0)
		if !isExplained {
			misses[i] = run.miss
		}
	}
	byShare := percentile(misses, commonSpikePercentile)
	return min(byShare, misses[len(misses)-fewestCommonSpikes])
}
