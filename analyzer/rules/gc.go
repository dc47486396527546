package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

var gc = Rule{
	ID:  "gc",
	Doc: "Tasks spend much of their time in garbage collection (GC). A larger heap makes that less frequent.",
	Limits: []Limit{
		{Name: "share", Value: 0.1, Doc: "minimum garbage collection time, as a share of CPU time (for Spark and Tez, of " +
			"task time)"},
		{
			Name:  "time",
			Value: units.Span(5 * time.Second),
			Doc:   "minimum garbage collection time in the average task (for Spark and Tez, in the average JVM)",
		},
	},
	engines: everyEngine,
	run:     checkGC,
}

const (
	gcCounter = "GC_TIME_MILLIS"
	// gcSaved is the share of collections that twice the heap should save.
	gcSaved = 0.5
)

func checkGC(in input) []advice {
	const doubt = 0.6
	sameHeap := func(analyzer.Stage) string { return oneHeap }
	var found []advice
	for _, stages := range in.alikeStages(in.heavyGC, sameHeap) {
		worst := stages[0]
		a := advice{
			summary:  fmt.Sprintf("its %ss spend their time collecting garbage", in.taskNoun(worst)),
			evidence: in.gcEvidence(worst) + in.alsoCollecting(stages),
			gain:     in.replayedEach(stages, doubt, in.withLessGC),
			topic:    in.memoryTopic(worst),
		}
		if !in.gcMatters(stages, a.gain) {
			continue
		}
		if in.onExecutors() {
			in.remedyExecutorGC(&a)
		} else {
			in.remedyGC(&a, worst)
			a.say(in.placeOnPath(worst))
		}
		found = append(found, a)
	}
	return found
}

// alsoCollecting is a sentence on a group's stages after the first, with a space before it, or nothing.
func (in input) alsoCollecting(stages []analyzer.Stage) string {
	if !in.onTez() || len(stages) == 1 {
		return alsoIn(stages)
	}
	if len(stages) == 2 {
		return " " + stages[1].Name + " is alike."
	}
	return fmt.Sprintf(" %s and %d more are alike.", stages[1].Name, len(stages)-2)
}

func (in input) gcMatters(stages []analyzer.Stage, saved gain) bool {
	var inEachJVM time.Duration
	for _, stage := range stages {
		inEachJVM += in.gcInEachJVM(stage)
	}
	longPauses := inEachJVM >= in.timeLimit("time")
	if in.onTez() {
		return longPauses && in.worthTelling(saved)
	}
	if !in.onExecutors() {
		return longPauses
	}
	// A short job's pauses are short too, and count if they pervade it. But a JVM also collects as it warms up,
	// however empty its heap is.
	const fewestExecutors = 4 // whose pauses would have been long enough
	collecting := millis(in.Job.Counters[gcCounter])
	pervasive := collecting >= scale(millis(in.Job.Counters[analyzer.CounterRunMillis]), in.limit("share")) &&
		collecting >= fewestExecutors*in.timeLimit("time")
	return (longPauses && in.isNoticeable(saved)) || (pervasive && !in.heapIsMostlyEmpty())
}

func (in input) heapIsMostlyEmpty() bool {
	heap, known := in.Job.Heap(analyzer.Map)
	peak := in.Job.Pool.PeakHeap / mib
	return known && peak > 0 && peak < heap/3
}

// heavyGC is a stage's time in garbage collection, or 0 if its share is under the limit.
func (in input) heavyGC(stage analyzer.Stage) time.Duration {
	if stage.Total == 0 || in.gcShare(stage) < in.limit("share") {
		return 0
	}
	return millis(in.stageCounter(stage, gcCounter))
}

func (in input) gcShare(stage analyzer.Stage) float64 {
	whole := in.stageCounter(stage, "CPU_MILLISECONDS")
	if in.onExecutors() {
		// One pause stops all of an executor's tasks. Each of them counts it, and none as CPU time.
		whole = stage.Counters[analyzer.CounterRunMillis]
	}
	if in.onTez() {
		// On a busy host a pause can be far longer than the CPU time of a short task.
		whole = max(whole, in.work(stage).Milliseconds())
	}
	if whole <= 0 {
		return 0
	}
	return float64(in.stageCounter(stage, gcCounter)) / float64(whole)
}

// gcInEachJVM is how long the average task, or executor, collected garbage for a stage.
func (in input) gcInEachJVM(stage analyzer.Stage) time.Duration {
	sharers := stage.Total
	if in.sharesContainers() {
		sharers = max(min(stage.Width, in.slots()), 1)
	}
	return in.heavyGC(stage) / time.Duration(sharers)
}

func (in input) gcEvidence(stage analyzer.Stage) string {
	collecting := units.Duration(in.heavyGC(stage))
	share := units.Percent(in.gcShare(stage))
	if in.onExecutors() {
		return fmt.Sprintf("In %s, garbage collection took %s of the tasks' time, %s in all.",
			stageTitle(stage), share, collecting)
	}
	if in.onTez() && in.work(stage) > millis(stage.Counters["CPU_MILLISECONDS"]) {
		return fmt.Sprintf("Garbage collection took %s, which is %s of their time.", collecting, share)
	}
	return fmt.Sprintf("Garbage collection took %s, which is %s of their CPU time.", collecting, share)
}

func (in input) withLessGC(stage analyzer.Stage) []time.Duration {
	const mostShare = 0.7
	return in.timesLess(stage, scale(in.heavyGC(stage), gcSaved), mostShare)
}

const createFewerObjects = "Create fewer objects for each record, or hold fewer"

func (in input) remedyGC(a *advice, stage analyzer.Stage) {
	const mostShare = 0.7
	a.gain.containers = min(scale(in.heavyGC(stage), gcSaved), scale(in.work(stage), mostShare))
	container, heap, canGrow := sizing.DoubledHeap(in.Job, stage.Kind)
	if had, _ := in.Job.Container(stage.Kind); in.onTez() && canGrow && container > had {
		in.allowForLargerContainers(a)
	}
	switch {
	case !canGrow:
		a.action = createFewerObjects
	case in.canSize(stage.Kind):
		a.action = fmt.Sprintf("Give %s a heap of %s", in.holders(stage), memory(heap))
		a.settings = sizing.Settings(in.Job, stage.Kind, container, heap)
	default:
		a.action = fmt.Sprintf("Give %s twice the heap", in.holders(stage))
	}
}

// remedyExecutorGC claims no container time: the executors would be larger.
func (in input) remedyExecutorGC(a *advice) {
	const largeHeap = 24 << 10 // MiB
	const bySerializing = ", as by caching data in serialized form"
	current, known := in.Job.Heap(analyzer.Map)
	heap, canGrow := sizing.GrownExecutorHeap(in.Job, 2)
	a.action = createFewerObjects
	switch {
	case in.heapIsMostlyEmpty():
		a.evidence += fmt.Sprintf(" A larger heap would not help: at most %s of %s was in use.",
			memory(in.Job.Pool.PeakHeap/mib), memory(current))
	case current >= largeHeap:
		a.action += bySerializing
		a.evidence += " Its heap of " + memory(current) + " is large already, and a larger one pauses for longer."
	case canGrow:
		in.adviseHeap(a, heap)
	case known:
		a.action += bySerializing
		a.evidence += " YARN would not grant a heap much over its " + memory(current) + "."
	default:
		a.action = "Give executors twice the heap"
	}
}
