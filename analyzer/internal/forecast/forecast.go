// Package forecast says how long a run would have taken if something about it were different. It replays the
// run's tasks on slots, along the graph of its stages.
//
// The replay is calibrated against the run: with no change it gives exactly the run's duration. Every answer has a
// range, and the same job always gets the same answer. docs/predictions.md has the method and its limits.
package forecast

import (
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Change is what would be different in another run.
type Change struct {
	// Executors is the most executors at once, or 0 for as many as there were.
	Executors int
	// Tasks maps a stage's id to its tasks' new times, in the order of launch. Their number may change too.
	// Start from TaskTimes.
	Tasks map[string][]time.Duration
	// Doubt is how unsure those times are, as a share of the difference that they make: at 0.3, the gain may be
	// about 30% more or less on that account.
	Doubt float64
	// Room maps a stage's id to how many times as many of its containers would fit in the same memory. It is for
	// engines with a container for each task.
	Room map[string]float64
	// ReuseContainers has a container go straight on to its next task. It is for an engine that can do so.
	ReuseContainers bool
}

// Range is an estimate, with the bounds that the truth should lie within four times in five.
type Range struct {
	Likely, Low, High time.Duration
}

// Replay is a run that is ready to be replayed. It is not for concurrent use.
type Replay struct {
	job     *analyzer.Job
	origin  time.Time // moments in the replay count from here
	stages  map[string]*stage
	blocks  []*block // in the order that they ran
	supply  supply
	learned bool // the stages' warm-up and the hosts' load have been worked out
	hosts   hosts
	dag     *dag // takes the place of blocks, for an engine whose stages share containers
}

// New prepares a digested job.
func New(job *analyzer.Job) *Replay {
	r := &Replay{job: job, origin: originOf(job), stages: map[string]*stage{}}
	r.supply = r.readSupply()
	r.blocks = r.readBlocks()
	if job.Profile().ReusesContainers {
		r.dag = r.readDAG()
	}
	return r
}

// hasDuration reports whether the run's start and finish are known, and in order.
func (r *Replay) hasDuration() bool { return !r.job.Start.IsZero() && r.job.Finish.After(r.job.Start) }

func (r *Replay) duration() time.Duration { return r.job.Finish.Sub(r.job.Start) }

// assumptions are the things that a run does not show, and that a replay has to take a view on.
// The zero value is the likeliest view. Each field but the last leans down at -1, and up at 1.
type assumptions struct {
	warmUp     float64 // how much of a first task's time is paid once for each slot
	contention float64 // how much tasks slow each other
	arrival    float64 // how slowly further executors come
	waits      float64 // how the time that the replay does not explain follows the work
	leftOut    float64 // how much the stages that were not kept depend on the slots
	room       float64 // how many more containers a queue would give
	otherCut   bool    // stages that may be cut by the number of cores are, or are not, after all
}

// doubt is one reason why a replay could be wrong, with the views that bound it.
type doubt struct {
	reason string
	views  []assumptions
}

// margins adds up independent doubts about a figure, as errors add: by their squares.
type margins struct {
	below, above float64 // the sums of squares
	widest       time.Duration
	reason       string // of the widest
}

func (m *margins) add(reason string, below, above time.Duration) {
	m.below += float64(below) * float64(below)
	m.above += float64(above) * float64(above)
	if reason != "" && below+above > m.widest {
		m.widest = below + above
		m.reason = reason
	}
}

// addViews measures each doubt by working the figure out under its views.
func (m *margins) addViews(doubts []doubt, likely time.Duration, figure func(assumptions) time.Duration) {
	for _, doubt := range doubts {
		var below, above time.Duration
		for _, view := range doubt.views {
			other := figure(view)
			below = max(below, likely-other)
			above = max(above, other-likely)
		}
		m.add(doubt.reason, below, above)
	}
}

func (m *margins) around(likely time.Duration) Range {
	return Range{
		Likely: likely,
		Low:    likely - scale(time.Nanosecond, math.Sqrt(m.below)),
		High:   likely + scale(time.Nanosecond, math.Sqrt(m.above)),
	}
}

// between returns low, likely or high for a lean of -1, 0 or 1.
func between(lean, low, likely, high float64) float64 {
	switch {
	case lean < 0:
		return low
	case lean > 0:
		return high
	}
	return likely
}

// scale multiplies a duration, and stops short of overflow.
func scale(d time.Duration, factor float64) time.Duration {
	const longest = 1e18
	return time.Duration(max(min(float64(d)*factor, longest), -longest))
}

// ratio divides two amounts. It is 1 if there is nothing to divide by.
func ratio[N int | int64 | time.Duration](a, b N) float64 {
	if b <= 0 {
		return 1
	}
	return float64(a) / float64(b)
}
