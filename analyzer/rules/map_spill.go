package rules

import (
	"fmt"
	"maps"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// respillMiBPerSecond is the rate at which a merge reads records and writes them again.
const respillMiBPerSecond = 80

var mapSpill = Rule{
	ID:  "map-spill",
	Doc: "Maps spilled their output to disk more than once because it did not fit the sort buffer.",
	Limits: []Limit{
		{Name: "ratio", Value: 1.5, Doc: "minimum number of records spilled per map output record"},
	},
	engines: mapReduceAndTez,
	run:     orOnTez(checkMapSpill, bestVertex(checkVertexSpill)),
}

func checkMapSpill(in input) []advice {
	const bufferBytesPerRecord = 16 // which the sort buffer holds beside each record
	maps := in.maps()
	records, _ := in.counter("MAP_OUTPUT_RECORDS")
	if records == 0 || maps.Total == 0 {
		return nil
	}
	ratio := float64(in.spilledByMaps()) / records
	if ratio < in.limit("ratio") {
		return nil
	}
	output, _ := in.counter("MAP_OUTPUT_BYTES")
	outputEach := (output + bufferBytesPerRecord*records) / float64(maps.Total)

	evidence := fmt.Sprintf("Maps wrote each record to disk %s times. The average one emits %s",
		units.Decimal(ratio), units.Memory(int64(outputEach)))
	if _, set := in.Job.Settings[sortMBKey]; set {
		evidence += ", and its buffer holds " + memory(in.sortBuffer())
	}
	a := advice{
		summary:  "its maps write their output to disk again and again",
		evidence: evidence + ".",
		gain:     in.respillSaving(maps, ratio, output),
	}
	in.addRoomToSort(&a, in.sortBufferFor(outputEach))
	return []advice{a}
}

func (in input) spilledByMaps() int64 {
	if spilled, known := in.Job.StageCounter(in.maps(), "SPILLED_RECORDS"); known {
		return spilled
	}
	// Only the total is known. Reducers seldom spill a record more than once.
	return in.Job.Counters["SPILLED_RECORDS"] - in.Job.Counters["REDUCE_INPUT_RECORDS"]
}

// respillSaving is the gain from writing so many bytes to disk once, where they were written ratio times.
func (in input) respillSaving(stage analyzer.Stage, ratio, bytes float64) gain {
	const mostShare = 0.5
	return in.saving(stage, atRate((ratio-1)*bytes, respillMiBPerSecond), mostShare)
}

// sortBuffer is the job's own, in MiB.
func (in input) sortBuffer() int64 { return int64(in.Job.Settings.Number(sortMBKey, defaultSortMB)) }

// sortBufferFor returns a buffer, in MiB, in which the largest map's output should fit.
func (in input) sortBufferFor(outputEach float64) int64 {
	const (
		margin        = 1.1
		stepMiB       = 16
		mostTimesMean = 2
	)
	largest := outputEach
	if read := in.Job.Maps.Bytes; read.Mean > 0 {
		largest *= min(float64(read.Max)/float64(read.Mean), mostTimesMean)
	}
	spillsAt := in.Job.Settings.Number("mapreduce.map.sort.spill.percent", 0.8)
	buffer := int64(roundUp(margin*largest/mib/spillsAt, stepMiB))
	if buffer <= in.sortBuffer() {
		return 2 * in.sortBuffer() // some maps emit far more than the average
	}
	return buffer
}

// heapForSortBuffer returns the heap that a buffer needs. The task's own code keeps what it had beside the
// buffer, within the range that most code needs.
func (in input) heapForSortBuffer(buffer int64) int64 {
	const (
		leastForCode = 200
		mostForCode  = 1024
	)
	heap, _ := in.Job.Heap(analyzer.Map)
	forCode := min(max(heap-in.sortBuffer(), leastForCode), mostForCode)
	return buffer + max(buffer/2, forCode)
}

// addRoomToSort advises a buffer and the heap for it or, where those cannot be had, less output from each map.
func (in input) addRoomToSort(a *advice, buffer int64) {
	const largestBuffer = 2047 // Hadoop refuses more
	needed := in.heapForSortBuffer(buffer)
	container := sizing.ForHeap(in.Job, analyzer.Map, needed)
	if buffer > largestBuffer || container > sizing.Largest(in.Job) {
		in.addLessOutput(a, buffer)
		return
	}
	a.topic = in.memoryTopic(in.maps())
	a.action = "Give maps a sort buffer of " + memory(buffer)
	a.settings = settings{sortMBKey: whole(buffer)}
	if heap, known := in.Job.Heap(analyzer.Map); !known || heap < needed {
		a.action += ", and the heap to hold it"
		maps.Copy(a.settings, sizing.Settings(in.Job, analyzer.Map, container, needed))
	}
}

// addLessOutput shrinks the splits by as much as the job's buffer falls short of the one that is needed.
func (in input) addLessOutput(a *advice, neededBuffer int64) {
	const leastSplit = 32 * mib
	a.topic = countTopic(in.maps())
	if in.inputBytes() <= 0 {
		a.action = "Emit less from each map, with smaller splits or a combiner"
		return
	}
	inputEach := in.inputBytes() / float64(in.Job.Maps.Total)
	split := inputEach * float64(in.sortBuffer()) / float64(neededBuffer)
	a.action = "Use smaller splits, so that a map's output fits its buffer"
	a.settings = in.smallerSplits(max(split, leastSplit))
}
