package rules

import (
	"fmt"
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

var spill = Rule{
	ID: "spill",
	Doc: "A Spark stage's tasks have more data than memory, so they write it to disk and read it again. " +
		"If only the largest tasks spill, data-skew reports that instead.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(50e6), Doc: "minimum size of a stage's spill to disk"},
		{Name: "share", Value: 0.02, Doc: "minimum estimated cost of the spill, as a share of the job's task time"},
	},
	engines: sparkOnly,
	refines: []string{shufflePerReducer.ID},
	run:     checkSpill,
}

// spillDoubt is large since Spark does not time its spills.
const spillDoubt = 0.7

func checkSpill(in input) []advice {
	var found []advice
	for _, stages := range in.alikeStages(in.lostToSpill, in.countSource) {
		var lost time.Duration
		for _, stage := range stages {
			lost += in.lostToSpill(stage)
		}
		if lost < scale(in.Job.Pool.Busy, in.limit("share")) {
			continue
		}
		worst := stages[0]
		a := advice{
			summary: fmt.Sprintf("the tasks of stage %s spill to disk", worst.ID),
			evidence: fmt.Sprintf("In %s, %s spilled %s, which took %s in memory.%s",
				stageTitle(worst), units.Plural(worst.Total, "task"),
				units.Bytes(worst.Counters[analyzer.CounterSpilledToDisk]),
				units.Bytes(worst.Counters[analyzer.CounterSpilledInMemory]), alsoIn(stages)),
			topics: countTopics(stages),
		}
		in.remedySpill(&a, stages)
		a.gain.containers = in.containerTime(lost)
		found = append(found, a)
	}
	return found
}

// remedySpill prefers smaller tasks, which cost nothing, to more memory.
func (in input) remedySpill(a *advice, stages []analyzer.Stage) {
	const mostHeapGrowth = 4
	plan := in.morePartitions(stages, func(stage analyzer.Stage) int {
		return int(roundUp(float64(stage.Total)*in.memoryShortfall(stage), float64(in.slots())))
	})
	heap, canGrow := sizing.GrownExecutorHeap(in.Job, in.memoryShortfall(stages[0]))
	heapWouldDo := canGrow && in.memoryShortfall(stages[0]) <= mostHeapGrowth
	change := forecast.Change{Tasks: map[string][]time.Duration{}}
	const usualFraction = 0.6
	fraction := in.amount(memoryFractionKey)
	switch {
	case fraction > 0 && fraction*in.memoryShortfall(stages[0]) <= usualFraction:
		a.action = "Let tasks use the usual " + units.Percent(usualFraction) + " of the heap, not " + units.Percent(fraction)
		a.settings = settings{memoryFractionKey: units.Decimal(usualFraction)}
		a.topic = in.executorMemoryTopic()
	case len(plan.settings) == 0 && heapWouldDo:
		in.adviseHeap(a, heap)
	default:
		a.action = plan.action
		a.settings = plan.settings
		change = in.split(plan)
	}
	// Most of the gain is sure if the new tasks put idle cores to work.
	fillsCores := len(change.Tasks) > 0 && worthGrowing(stages[0].Total, in.slots())
	if fillsCores {
		a.excludes = []string{idleExecutors.ID}
	} else {
		change.Doubt = spillDoubt
	}
	for _, stage := range stages {
		times, recut := change.Tasks[stage.ID]
		if !recut {
			times = forecast.TaskTimes(in.Job, stage)
		}
		share := float64(in.lostToSpill(stage)) / float64(in.work(stage))
		change.Tasks[stage.ID] = scaleEach(times, 1-share)
	}
	a.gain = in.replayed(change)
}

// lostToSpill estimates the task time that a stage's spill took, or is 0 if the spill is small or comes from skew.
func (in input) lostToSpill(stage analyzer.Stage) time.Duration {
	// Each byte is packed, written, read and unpacked.
	const (
		diskMiBPerSecond    = 50
		packingMiBPerSecond = 400
	)
	const mostShare = 0.4
	onDisk := float64(stage.Counters[analyzer.CounterSpilledToDisk])
	inMemory := float64(stage.Counters[analyzer.CounterSpilledInMemory])
	if stage.Total == 0 || onDisk < in.limit("bytes") || spillsFromSkew(stage) {
		return 0
	}
	cost := atRate(onDisk, diskMiBPerSecond) + atRate(inMemory, packingMiBPerSecond)
	return min(cost, scale(in.work(stage), mostShare))
}

// spillsFromSkew reports whether a few large tasks can account for a stage's spill.
func spillsFromSkew(stage analyzer.Stage) bool {
	const largeRatio = 3
	largest := float64(stage.Bytes.Max)
	if largest == 0 || largest < largeRatio*float64(stage.Bytes.Median) {
		return false
	}
	total := float64(stage.Bytes.Mean) * float64(stage.Total)
	mostDataStayed := float64(stage.Counters[analyzer.CounterSpilledToDisk]) < total/2
	return mostDataStayed || largest >= total/4
}

// memoryShortfall is how many times its memory the average task needs, with room to spare. It is at least 2.
func (in input) memoryShortfall(stage analyzer.Stage) float64 {
	const headroom = 1.5
	const (
		least = 2
		most  = 64
	)
	room := in.taskMemory()
	if room <= 0 {
		return least
	}
	// What was still in memory at the end was not spilled. On average that is half of the room.
	needed := float64(stage.Counters[analyzer.CounterSpilledInMemory])/float64(stage.Total) + room/2
	return min(max(math.Ceil(headroom*needed/room), least), most)
}

// reservedHeap is the part of an executor's heap, in MiB, that Spark keeps for itself.
const reservedHeap = 300

// taskMemory is the bytes in which each task can sort and aggregate, while all cores are busy. It is 0 if unknown.
func (in input) taskMemory() float64 {
	heap, _ := in.Job.Heap(analyzer.Map)
	shared := float64(max(heap-reservedHeap, 0)) * mib * in.amount(memoryFractionKey)
	if keys := in.Job.Profile().InputTasks; in.Job.SettingIsOn(keys.OffHeapOn) {
		shared = in.amount(keys.OffHeap)
	}
	return shared / float64(in.Job.TasksAtOnce())
}
