package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

var oversizedContainers = Rule{
	ID: "oversized-containers",
	Doc: "Tasks or executors reserve far more memory than they use, which keeps other tasks waiting. " +
		"The gain is the share of container time that would be freed, " +
		"and the time saved if tasks that ran in waves could then run together.",
	Limits: []Limit{
		{Name: "headroom", Value: 1.3, Doc: "the advised size, as a multiple of peak memory"},
		{Name: "share", Value: 0.6, Doc: "maximum advised size, as a share of the current size"},
		{Name: "time", Value: units.Span(time.Minute), Doc: "minimum saving in container time"},
	},
	engines: everyEngine,
	run:     orOnTez(eachContainer(checkOversizedContainers, checkOversizedExecutors), checkOversizedTezContainers),
}

func checkOversizedContainers(in input, stage analyzer.Stage) []advice {
	container, known := in.Job.Container(stage.Kind)
	peak, exact := in.sharedPeak(stage)
	if !known || peak == 0 {
		return nil
	}
	target := in.containerForPeak(stage, peak)
	share := float64(target) / float64(container)
	var held time.Duration
	for _, alike := range in.sizedAlike(stage) {
		held += in.Job.StageTaskTime(alike)
	}
	freed := scale(held, 1-share)
	if share > in.limit("share") || freed < in.leastSaving() {
		return nil
	}

	saved := in.packing(in.sizedAlike(stage), share)
	saved.containers = freed
	heap := sizing.HeapFor(target)
	if current, ok := in.Job.Heap(stage.Kind); ok {
		heap = min(heap, current)
	}
	most := "The highest memory use seen"
	if exact {
		most = "The peak memory use"
	}
	return []advice{{
		summary:  fmt.Sprintf("its %s reserve memory that they never use", in.holders(stage)),
		action:   fmt.Sprintf("Give %s containers of %s", in.holders(stage), memory(target)),
		evidence: fmt.Sprintf("%s is %s, of %s.", most, memory(peak), memory(container)),
		settings: sizing.Settings(in.Job, stage.Kind, target, heap),
		gain:     saved,
		topic:    in.memoryTopic(stage),
	}}
}

// containerForPeak is the smallest container that leaves headroom, and holds the sort buffer of a map that has one.
func (in input) containerForPeak(stage analyzer.Stage, peak float64) int64 {
	const smallestMiB = 512
	const heapPerBuffer = 1.5
	needed := max(peak*in.limit("headroom"), smallestMiB)
	sorts := stage.Kind == analyzer.Map && in.Job.Reduces.Total > 0
	if sorts {
		heap := in.Job.Settings.Number(sortMBKey, defaultSortMB) * heapPerBuffer
		needed = max(needed, heap/sizing.HeapShare)
	}
	return sizing.Granted(in.Job, needed)
}
