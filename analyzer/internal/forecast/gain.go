package forecast

import (
	"maps"
	"slices"
	"time"
)

// rerunNoise is what two runs of even a tiny job differ by.
const rerunNoise = 3 * time.Second

var taskDoubts = []doubt{
	{views: []assumptions{{room: -1}, {room: 1}}},
	{views: []assumptions{{waits: 1}}},
}

// Gain is how much sooner the run would end. It is negative for a change that slows the run.
// It is zero, with no range, for a change to nothing that the replay knows.
func (r *Replay) Gain(change Change) Range {
	changed := r.changedStages(change)
	resizes := change.Executors > 0 && r.supply.most > 0 && len(r.blocks) > 0
	if len(changed) == 0 && !resizes {
		return Range{}
	}
	changesOneStage := !resizes && len(changed) == 1
	if changesOneStage && r.dag == nil && changed[0].isOneOfACrowd() {
		return r.bounded(r.gainInACrowd(changed[0], change))
	}
	doubts := executorDoubts
	saves := func(view assumptions) time.Duration { return -r.growth(change, view) }
	if r.dag != nil {
		doubts = vertexDoubts
		saves = func(view assumptions) time.Duration { return r.dag.saves(change, view) }
	} else if !resizes {
		doubts = taskDoubts
		saves = r.savings(blocksOf(changed), change)
	}
	likely := saves(assumptions{})

	var all margins
	all.addViews(doubts, likely, saves)
	for _, share := range []float64{change.Doubt, replayDoubt(changed)} {
		margin := scale(likely.Abs(), max(share, 0))
		all.add("", margin, margin)
	}
	all.add("", 0, scale(max(likely, 0), r.unseenWaves(changed)))
	return r.bounded(all.around(likely))
}

// isOneOfACrowd reports whether a stage is a small part of a very large block, and did not end it. A server's queries
// can overlap for days, and a rule may ask about each of their stages, so those are not replayed one by one.
func (s *stage) isOneOfACrowd() bool {
	const manyStages = 100
	const manyTasks = 10_000
	b := s.block
	crowd := len(b.stages) > manyStages && b.tasks > manyTasks
	return crowd && len(s.times)*manyStages < b.tasks && s.finished < b.end
}

// gainInACrowd takes it that other stages use the slots that are set free.
func (r *Replay) gainInACrowd(s *stage, change Change) Range {
	times, changed := change.Tasks[s.ID]
	if !changed {
		return Range{}
	}
	shared := (sum(s.times) - sum(times)) / time.Duration(max(r.supply.slots(), s.Width, 1))
	alone := slices.Max(s.times) - load{times: times, stretch: 1}.longest()
	return Range{Likely: shared, Low: min(2*shared, alone, 0), High: max(2*shared, alone, 0)}
}

// Outside is the gain from cutting so much time that no task spent, such as a wait for the queue, or from a change
// to tasks whose times are not known.
func Outside(saved time.Duration, doubt float64) Range {
	margin := scale(saved.Abs(), doubt)
	return Range{Likely: saved, Low: saved - margin - rerunNoise, High: saved + margin + rerunNoise}
}

// bounded allows for chance, and keeps a gain within the run.
func (r *Replay) bounded(gain Range) Range {
	gain.Low -= rerunNoise
	gain.High += rerunNoise
	if r.job.State.Ended() && r.hasDuration() {
		// No change to tasks shortens the time before the first stage.
		most := max(r.duration()-r.job.Pool.Startup, 0)
		gain.High = min(gain.High, most)
		gain.Likely = min(gain.Likely, most)
		gain.Low = min(gain.Low, most)
	}
	return gain
}

func (r *Replay) changedStages(change Change) []*stage {
	ids := slices.AppendSeq(slices.Collect(maps.Keys(change.Tasks)), maps.Keys(change.Room))
	slices.Sort(ids)
	var changed []*stage
	for _, id := range slices.Compact(ids) {
		if s, known := r.stages[id]; known {
			changed = append(changed, s)
		}
	}
	return changed
}

// blocksOf returns the blocks to replay for a change to some stages.
func blocksOf(changed []*stage) []*block {
	var blocks []*block
	taken := map[*block]bool{}
	for _, s := range changed {
		if !taken[s.block] {
			taken[s.block] = true
			blocks = append(blocks, s.block)
		}
	}
	return blocks
}

// savings returns a function that works out the time saved in some blocks, on the executors that they had.
func (r *Replay) savings(blocks []*block, change Change) func(assumptions) time.Duration {
	// On shared slots, the views differ only in how they correct one replay.
	shared := map[*block]time.Duration{}
	return func(view assumptions) time.Duration {
		var saved time.Duration
		for _, b := range blocks {
			r.calibrate(b)
			loads := r.loads(b, change, view)
			after, known := shared[b]
			if !known || r.supply.most == 0 {
				after = b.replay(loads, r.slotsAsRun(b, loads))
				shared[b] = after
			}
			saved += b.observed() - b.corrected(b.replayed, after, loads, view)
		}
		return saved
	}
}

// replayDoubt is the share by which a gain can be off even if the new times are right on average.
func replayDoubt(changed []*stage) float64 {
	const (
		listed  = 0.2 // each task's time is known
		summed  = 0.3 // the tasks are made up from a summary
		untimed = 0.5 // not even the stage's start and finish are known
	)
	doubt := listed
	for _, s := range changed {
		switch {
		case !s.timed:
			return untimed
		case !s.listed():
			doubt = summed
		}
	}
	return doubt
}

// unseenWaves is how many further waves of tasks a gain may be repeated in. Pasted counters do not show how many
// tasks ran at once, and the replay takes it that all did.
func (r *Replay) unseenWaves(changed []*stage) float64 {
	var waves float64
	for _, s := range changed {
		if s.timed {
			continue
		}
		const usualMost = 4.0
		most := usualMost
		if r.hasDuration() {
			most = ratio(r.duration(), s.block.observed())
		}
		waves = max(waves, min(most, float64(len(s.times)))-1)
	}
	return waves
}
