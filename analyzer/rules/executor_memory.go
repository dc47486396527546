package rules

import (
	"cmp"
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// The rules on containers' memory, for executors. Memory is in MiB.

// executorMemoryTopic is the same for all stages, since they share the executors.
func (in input) executorMemoryTopic() string { return in.memoryTopic(analyzer.Stage{}) }

// adviseHeap fills in the advice to give executors, or a driver that runs the tasks itself, another heap.
func (in input) adviseHeap(a *advice, heap int64) {
	keys := in.Job.Process(analyzer.Map)
	holder := keys.Noun + "s"
	if in.Job.InOneProcess() {
		holder = "the " + keys.Noun
	}
	a.action = fmt.Sprintf("Give %s a heap of %s", holder, memory(heap))
	a.settings = settings{keys.Heap: sizing.Size(float64(heap) * mib)}
}

func checkOversizedExecutors(in input) []advice {
	pool := in.Job.Pool
	container, known := in.Job.Container(analyzer.Map)
	// What one session of a shell or a server needed says little about the next.
	if !known || pool.PeakHeap == 0 || in.showsMemoryPressure() || in.idleByNature() {
		return nil
	}
	current, _ := in.Job.Heap(analyzer.Map)
	heap := in.heapForPeak()
	a := advice{
		summary: "its executors reserve memory that they never use",
		evidence: fmt.Sprintf("The highest heap use seen in an executor is %s, garbage included, of %s.",
			memory(pool.PeakHeap/mib), memory(current)),
		topic: in.executorMemoryTopic(),
	}
	in.adviseHeap(&a, heap)
	target, _ := sizing.WithExecutorHeap(in.Job, heap)

	// The overhead would shrink with the heap, and Python's workers live in it.
	keys := in.Job.Process(analyzer.Map)
	if shrinks := (container - current) - (target - heap); shrinks > 0 && !in.Job.CountsAllCPU() {
		a.settings[keys.Overhead] = whole(in.overhead())
		target += shrinks
	}
	share := float64(sizing.Granted(in.Job, float64(target))) / float64(sizing.Granted(in.Job, float64(container)))
	a.gain.containers = scale(pool.Held, 1-share)
	if share > in.limit("share") || a.gain.containers < in.leastSaving() {
		return nil
	}
	return []advice{a}
}

// showsMemoryPressure reports whether anything speaks against a smaller heap.
func (in input) showsMemoryPressure() bool {
	const mostGC = 0.1
	counters := in.Job.Counters
	collectsMuch := float64(counters[gcCounter]) > mostGC*float64(counters[analyzer.CounterRunMillis])
	return collectsMuch || counters[analyzer.CounterSpilledToDisk] > 0 || in.Job.Pool.Lost > 0
}

// heapForPeak holds the peak that was sampled, and the largest task on every core at once, which it may have missed.
func (in input) heapForPeak() int64 {
	const smallest, leastForEachTask = 512, 128
	var largestTask int64
	for _, stage := range in.Job.Graph {
		largestTask = max(largestTask, stage.PeakMemory)
	}
	fraction := cmp.Or(in.amount(memoryFractionKey), 1)
	forTasks := float64(largestTask) / mib * float64(in.Job.TasksAtOnce()) / fraction
	forPeak := float64(in.Job.Pool.PeakHeap) / mib
	forCores := float64(leastForEachTask * in.Job.TasksAtOnce())
	needed := max(in.limit("headroom")*max(forTasks, forPeak), forCores) + reservedHeap
	return int64(max(roundMemory(needed), smallest))
}

// roundMemory rounds MiB up to a figure that a person would choose.
func roundMemory(mebibytes float64) float64 {
	const smallStep, largeStep, large = 256, 1024, 4096
	if mebibytes > large {
		return roundUp(mebibytes, largeStep)
	}
	return roundUp(mebibytes, smallStep)
}

// checkExecutorsNearLimit goes by resident memory. A full heap is no danger, since that figure includes garbage.
func checkExecutorsNearLimit(in input) []advice {
	const headroom = 1.25
	asked, known := in.Job.Container(analyzer.Map)
	container := sizing.Granted(in.Job, float64(asked))
	peak := float64(in.Job.Pool.PeakMemory) / mib
	if !known || peak < in.limit("share")*float64(container) {
		return nil
	}
	a := advice{
		summary:  "its executors are close to being killed for memory",
		action:   "Hold less in memory: the containers are as large as YARN allows",
		evidence: fmt.Sprintf("The peak was %s, of %s.", memory(peak), memory(container)),
		topic:    in.executorMemoryTopic(),
	}
	weighNearLimit(&a, peak > float64(container))
	if target := min(sizing.Granted(in.Job, headroom*peak), sizing.Largest(in.Job)); target > container {
		overhead := in.overhead() + target - asked
		if rounded := int64(roundMemory(float64(overhead))); target+rounded-overhead <= sizing.Largest(in.Job) {
			overhead = rounded
		}
		a.action = fmt.Sprintf("Give executors %s of memory overhead", memory(overhead))
		a.settings = settings{in.Job.Process(analyzer.Map).Overhead: whole(overhead)}
	}
	return []advice{a}
}

// overhead is the part of an executor's container that no other setting accounts for.
func (in input) overhead() int64 {
	keys := in.Job.Process(analyzer.Map)
	if set := in.amount(keys.Overhead); set > 0 {
		return int64(set / mib)
	}
	heap, _ := in.Job.Heap(analyzer.Map)
	return int64(max(in.amount(keys.OverheadShare)*float64(heap), in.amount(keys.LeastOverhead)/mib))
}
