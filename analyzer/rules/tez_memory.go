package rules

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A Tez task's buffers and container.

const (
	vertexOutputCounter = "MAP_OUTPUT_BYTES"
	// sortShareOfHeap is the most that a sort buffer gets for certain. Tez keeps 30% of the heap back, and scales the
	// buffers of a task's inputs and outputs down to fit the rest.
	sortShareOfHeap = 0.4
)

// sortsOutput tells a vertex that has a sort buffer from one that only partitions or broadcasts its output.
func (in input) sortsOutput(vertex analyzer.Stage) bool {
	return slices.ContainsFunc(in.Job.Graph, func(child analyzer.Stage) bool {
		return slices.Contains(child.Parents, vertex.ID) && child.Counters["REDUCE_INPUT_GROUPS"] > 0
	})
}

func checkVertexSpill(in input, vertex analyzer.Stage) (advice, bool) {
	const bufferBytesPerRecord = 16
	counters := vertex.Counters
	records := float64(counters["MAP_OUTPUT_RECORDS"])
	if records == 0 || !in.sortsOutput(vertex) {
		return advice{}, false
	}
	spilled := counters["SPILLED_RECORDS"]
	if vertex.Kind == analyzer.Reduce {
		if counters["ADDITIONAL_SPILL_COUNT"] == 0 {
			return advice{}, false
		}
		spilled -= counters["REDUCE_INPUT_RECORDS"] // its input may have gone to disk too
	}
	ratio := float64(spilled) / records
	if ratio < in.limit("ratio") {
		return advice{}, false
	}
	output := float64(counters[vertexOutputCounter])
	outputEach := (output + bufferBytesPerRecord*records) / float64(vertex.Total)
	a := advice{
		summary: vertex.Name + " writes its output to disk again and again",
		evidence: fmt.Sprintf("It wrote each record to disk %s times. The average task emits %s.",
			units.Decimal(ratio), units.Memory(int64(outputEach))),
		gain: in.respillSaving(vertex, ratio, output),
	}
	matters := a.gain.containers >= time.Second
	in.addRoomToSortOnTez(&a, vertex, outputEach)
	return a, matters
}

func (in input) addRoomToSortOnTez(a *advice, vertex analyzer.Stage, outputEach float64) {
	const (
		margin, stepMiB, mostTimesMean = 1.35, 16, 2
		largestBuffer                  = 1800 // Tez's older sorter takes no more
	)
	key := in.Job.Profile().SortBuffer
	largest := outputEach
	if read := vertex.Bytes; read.Mean > 0 {
		largest *= min(float64(read.Max)/float64(read.Mean), mostTimesMean)
	}
	current, _ := in.Job.SettingAmount(key)
	buffer := int64(max(roundUp(margin*largest/mib, stepMiB), current))
	heap, heapKnown := in.Job.Heap(analyzer.Map)
	if defaultSortMB <= sortShareOfHeap*float64(heap) {
		buffer = max(buffer, defaultSortMB) // nothing is gained by staying under Tez's default
	}
	needed := int64(float64(buffer) / sortShareOfHeap)
	container := sizing.ForHeap(in.Job, analyzer.Map, needed)
	hasRoom := heapKnown && heap >= needed
	canGrow := in.canSize(analyzer.Map) && container <= sizing.Largest(in.Job)

	if buffer > largestBuffer || (!hasRoom && !canGrow) {
		a.topic = countTopic(vertex)
		a.action = "Give " + vertex.Name + " more tasks, so that the output of each fits its sort buffer"
		if data := dataOf(vertex); vertex.Kind == analyzer.Map && !vertex.Fixed && data > 0 && current > 0 {
			size := max(data/float64(vertex.Total)*current/float64(buffer), safeSplit)
			a.settings = in.groupingSettings(in.cappedAt(size))
		}
		return
	}
	a.topic = in.memoryTopic(vertex)
	a.action = "Give Tez tasks a sort buffer of " + memory(buffer)
	a.settings = settings{key: whole(buffer)}
	switch {
	case hasRoom && buffer == int64(current):
		a.say("Its session already began with that size, so either the query set a smaller one, or Tez shared the buffer " +
			"among several outputs.")
		a.gain.mayBeNothing = true
	case !heapKnown:
		a.action += ", with a heap of at least " + memory(needed)
	case !hasRoom:
		a.action += ", and the heap to hold it"
		maps.Copy(a.settings, sizing.Settings(in.Job, analyzer.Map, container, needed))
		if had, _ := in.Job.Container(analyzer.Map); container > had {
			in.allowForLargerContainers(a)
		}
	}
}

// allowForLargerContainers is for advice that makes the containers of all vertices larger, for the sake of one.
func (in input) allowForLargerContainers(a *advice) {
	a.gain.containers = 0
	if in.replay().Containers().AtLimit {
		a.say("Its tasks waited for room, and fewer of the larger containers may fit, which can cost all of the gain.")
		a.gain.low = min(a.gain.low, 0)
	}
}

func checkVertexMerge(in input, vertex analyzer.Stage) (advice, bool) {
	const factorKey, usual, widest = "tez.runtime.io.sort.factor", 100, 500
	counters := vertex.Counters
	records := float64(counters["REDUCE_INPUT_RECORDS"])
	shuffle := float64(counters[shuffleReadCounter])
	// The spills of a task's output are in the same counter.
	if records == 0 || shuffle < in.limit("bytes") || counters["ADDITIONAL_SPILL_COUNT"] > 0 {
		return advice{}, false
	}
	ratio := float64(counters["SPILLED_RECORDS"]-counters["MAP_OUTPUT_RECORDS"]) / records
	if ratio < in.limit("ratio") {
		return advice{}, false
	}
	a := advice{
		summary:  vertex.Name + " merges its input on disk again and again",
		action:   "Give " + vertex.Name + " more tasks, or Tez tasks more heap",
		evidence: fmt.Sprintf("It wrote each record to disk %s times.", units.Decimal(ratio)),
		gain:     in.respillSaving(vertex, ratio, shuffle),
	}
	if current := in.Job.Settings.Number(factorKey, usual); current < widest {
		factor := min(max(usual, 3*current), widest)
		a.action = fmt.Sprintf("Merge %.0f runs at a time", factor)
		a.settings = settings{factorKey: whole(factor)}
	}
	return a, in.worthTelling(a.gain)
}

// checkOversizedTezContainers goes by the heap that the JVMs had taken, which is all that Tez counts by default.
func checkOversizedTezContainers(in input) []advice {
	const smallestHeap, tableShareOfHeap = 512, 1.0 / 3
	container, known := in.Job.Container(analyzer.Map)
	if !known || len(in.Job.Graph) == 0 || in.Job.StagesLeftOut > 0 {
		return nil
	}
	peak := in.Job.HeapSeen()
	var held time.Duration
	for _, vertex := range in.Job.Graph {
		peak = max(peak, vertex.PeakMemory/mib)
		held += in.Job.StageTaskTime(vertex)
		if vertex.Completed > 0 && vertex.PeakMemory == 0 {
			return nil // the task that needs most may be among those that were not read
		}
	}
	buffer, _ := in.Job.SettingAmount(in.Job.Profile().SortBuffer)
	table := in.Job.Settings.Number("hive.auto.convert.join.noconditionaltask.size", 0) / mib
	needed := max(float64(peak)*in.limit("headroom"), buffer/sortShareOfHeap, table/tableShareOfHeap, smallestHeap)
	target := sizing.Granted(in.Job, needed/sizing.HeapShare)
	share := float64(target) / float64(container)
	freed := scale(held, 1-share)
	if peak == 0 || share > in.limit("share") || freed < in.leastSaving() {
		return nil
	}
	saved := in.packing(in.Job.Graph, share)
	saved.containers = freed
	heap, _ := in.Job.Heap(analyzer.Map)
	return []advice{{
		summary: "its Tez tasks reserve memory that they never use",
		action:  "Give Tez tasks containers of " + memory(target),
		evidence: fmt.Sprintf("The highest memory use seen is %s, of %s. The new size has room for its buffers.",
			memory(peak), memory(container)),
		settings: sizing.Settings(in.Job, analyzer.Map, target, min(sizing.HeapFor(target), heap)),
		gain:     saved,
		topic:    in.memoryTopic(in.Job.Graph[0]),
	}}
}

// countsOnlyHeap reports whether Tez gave the heap's size for a task's memory, as it does unless told to read /proc.
// That says nothing of how near the container's limit the task came.
func countsOnlyHeap(vertex analyzer.Stage) bool {
	const mostDrift = 0.02 // the two are read one after the other
	heap := float64(vertex.Counters["COMMITTED_HEAP_BYTES"])
	return heap > 0 && float64(vertex.Counters["PHYSICAL_MEMORY_BYTES"]) <= heap*(1+mostDrift)
}
