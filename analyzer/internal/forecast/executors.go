package forecast

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Estimate is how long a run would take.
type Estimate struct {
	Range
	// Why is the main reason for a wide range, as a clause. It is empty for a narrow one.
	Why string
}

// widestUnexplained is the most that a range's top may be of its bottom without a reason given.
const widestUnexplained = 1.4

var executorDoubts = []doubt{
	{
		reason: "some stages may be cut into other tasks on another number of cores",
		views:  []assumptions{{otherCut: true}},
	},
	{
		reason: "the run does not show how much its tasks slow each other on shared cores and disks",
		views:  []assumptions{{contention: -1}, {contention: 1}},
	},
	{
		reason: "much of its tasks' time may be JVM warm-up, which each new executor repeats",
		views:  []assumptions{{warmUp: -1}, {warmUp: 1}},
	},
	{
		reason: "much depends on how soon the extra executors are granted",
		views:  []assumptions{{arrival: -1}, {arrival: 1}},
	},
	{
		reason: "cores were idle while tasks waited, and the run does not show why",
		views:  []assumptions{{waits: -1}, {waits: 1}},
	},
	{
		reason: "only its longest stages were kept",
		views:  []assumptions{{leftOut: -1}, {leftOut: 1}},
	},
}

// WithExecutors says how long the run would take with so many executors of the same size. Under dynamic allocation
// that is their limit. The error says, as a clause, why it cannot be known.
func (r *Replay) WithExecutors(executors int) (Estimate, error) {
	if err := r.whyUnknown(executors); err != nil {
		return Estimate{}, err
	}
	duration := r.job.Finish.Sub(r.job.Start)
	change := Change{Executors: executors}
	takes := func(view assumptions) time.Duration { return duration + r.growth(change, view) }
	likely := takes(assumptions{})
	if likely <= 0 {
		return Estimate{}, errors.New("the times in its record contradict each other")
	}

	var doubts margins
	doubts.addViews(executorDoubts, likely, takes)
	addShare := func(reason string, share float64) {
		doubts.add(reason, likely-scale(likely, math.Exp(-share)), scale(likely, math.Exp(share))-likely)
	}
	// Two runs of one job on one cluster differ by a share of their time, and by a few seconds at the start.
	const rerunShare, rerunTime = 0.09, 2500 * time.Millisecond
	addShare("", rerunShare)
	addShare("the run is short, so a few seconds of random variation matter", min(ratio(rerunTime, likely), 1))
	const startShare = 0.3
	start := scale(r.waitForExecutors(), startShare)
	doubts.add("much of the run is the wait for its executors, which varies", start, start)
	// What the replay knows nothing of, such as data that no longer fits a cache, grows with the distance.
	const sharePerDoubling, mostDoublings = 0.05, 6
	doublings := min(math.Abs(math.Log2(ratio(executors, r.supply.most))), mostDoublings)
	addShare("that is far from the number of executors that it had", sharePerDoubling*doublings)
	const madeUpShare = 0.08
	addShare("its tasks' times are known only in summary", madeUpShare*r.madeUp()*min(doublings, 2))

	estimate := Estimate{Range: doubts.around(likely)}
	estimate.Low = max(estimate.Low, likely/10)
	if ratio(estimate.High, estimate.Low) > widestUnexplained {
		estimate.Why = doubts.reason
	}
	return estimate, nil
}

func (r *Replay) whyUnknown(executors int) error {
	job := r.job
	switch {
	case executors < 1:
		return errors.New("a run needs at least one executor")
	case job.Engine != analyzer.Spark:
		return errors.New("only Spark has executors, and this is not a Spark application")
	case job.InOneProcess() || strings.HasPrefix(job.OwnID, "local-"):
		return errors.New("it ran in local mode, where the driver runs every task")
	case job.State == analyzer.Failed || job.State == analyzer.Killed:
		return errors.New("it did not succeed, so some of its work may never have run")
	case job.State != analyzer.Succeeded || job.Start.IsZero() || !job.Finish.After(job.Start):
		return errors.New("it has not finished, or its end was not recorded")
	case job.Stream:
		return errors.New("it is a stream, which runs until it is stopped")
	case len(r.blocks) == 0:
		return errors.New("it ran no tasks, or their times were not read")
	case r.supply.most == 0:
		return errors.New("its executors were not recorded")
	}
	return nil
}

// waitForExecutors is the time at the run's start until its first executor came.
func (r *Replay) waitForExecutors() time.Duration {
	const longest = 2 * time.Minute // any more is the driver's own work, or its user's
	wait := r.blocks[0].start
	if len(r.supply.arrivals) > 0 {
		wait = r.supply.arrivals[0]
	}
	return min(max(wait, 0), longest)
}

// madeUp is the share of the task time that is in stages without a task list.
func (r *Replay) madeUp() float64 {
	var all, unlisted time.Duration
	for _, s := range r.stages {
		work := sum(s.times)
		all += work
		if !s.listed() && len(s.Tasks) < fewestSampled {
			unlisted += work
		}
	}
	return ratio(unlisted, all)
}

// Slowdown is how much longer the run would most likely take with so many executors. It is quicker to work out than
// a range, for a search.
func (r *Replay) Slowdown(executors int) time.Duration {
	if executors < 1 || r.supply.most == 0 || len(r.blocks) == 0 {
		return 0
	}
	return r.growth(Change{Executors: executors}, assumptions{})
}

// growth is how much longer the run would take with another number of executors, and any other change.
func (r *Replay) growth(change Change, view assumptions) time.Duration {
	if change.Executors == r.supply.most && len(change.Tasks) == 0 {
		return 0
	}
	if !r.learned {
		r.learned = true
		r.learnWarmUp()
		r.learnHosts()
	}
	shift := r.supply.startShift(r.blocks[0].start, change.Executors, view)
	for _, b := range r.blocks {
		r.calibrate(b)
		loads := r.resized(b, change, view)
		after := b.replay(loads, r.supply.slotsFor(b, loads, change.Executors, shift, view))
		shift += b.corrected(r.replayedWarm(b, view), after, loads, view) - b.observed()
	}
	return shift + r.leftOutGrowth(change.Executors, view)
}

// replayedWarm is the block's time in a replay with no change, but with warm-up told apart from work.
func (r *Replay) replayedWarm(b *block, view assumptions) time.Duration {
	if known, ok := b.replayedWarm[view.warmUp]; ok {
		return known
	}
	loads := r.resized(b, Change{Executors: r.supply.most}, assumptions{warmUp: view.warmUp})
	b.replayedWarm[view.warmUp] = b.replay(loads, r.slotsAsRun(b, loads))
	return b.replayedWarm[view.warmUp]
}

// resized returns a block's loads on another number of executors.
func (r *Replay) resized(b *block, change Change, view assumptions) []load {
	slots := r.supply.slotsIn(b, r.supply.most)
	slotsThen := r.supply.slotsIn(b, change.Executors)
	loads := make([]load, len(b.stages))
	for i, s := range b.stages {
		times, given := change.Tasks[s.ID]
		loads[i] = load{times: times, stretch: 1}
		if !given {
			loads[i] = s.withWarmUp(slots, view)
		}
		if slotsThen == slots {
			continue
		}
		atOnce := min(parallelWork(loads[i]), float64(slots))
		firsts := min(len(loads[i].times), slots)
		if !given {
			cut := r.cutFor(s, change.Executors*r.supply.cores)
			count := cut.likely
			if view.otherCut {
				count = cut.other
			}
			loads[i].times = s.recut(loads[i].times, count)
		}
		atOnceThen := min(parallelWork(loads[i]), float64(slotsThen))
		loads[i].stretch = r.hosts.stretch(s, atOnce, atOnceThen, view)
		firstsThen := min(len(loads[i].times), slotsThen)
		loads[i].warmUp = scale(loads[i].warmUp, r.hosts.warmUpStretch(ratio(firstsThen, firsts), view))
	}
	return loads
}

// leftOutGrowth is for the stages that a stored job no longer has. Their time and their work are known in all.
// Being the light ones, they rarely fill the slots that they have.
func (r *Replay) leftOutGrowth(executors int, view assumptions) time.Duration {
	if r.job.StagesLeftOut == 0 {
		return 0
	}
	pool := r.job.Pool
	wall := r.job.Finish.Sub(r.job.Start) - pool.Startup - pool.Alone
	work := pool.Busy
	for _, b := range r.blocks {
		wall -= b.observed()
		for _, s := range b.stages {
			work -= r.job.StageTaskTime(s.Stage)
		}
	}
	spread := max(work, 0) / time.Duration(r.supply.slots())
	if executors > r.supply.most {
		spread = min(spread, max(wall, 0))
	}
	// The fuller the slots were, the more of that work was waiting for one.
	full := min(ratio(spread, wall), 1)
	follows := between(view.leftOut, full*full/2, full, 1)
	return scale(spread, follows*(ratio(r.supply.most, executors)-1))
}
