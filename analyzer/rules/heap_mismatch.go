package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

var heapMismatch = Rule{
	ID: "heap-mismatch",
	Doc: "The heap size (-Xmx) does not fit the container size. " +
		"A heap that is too large lets the JVM outgrow the container and be killed. " +
		"A heap that is too small leaves most of the container unusable.",
	Limits: []Limit{
		{Name: "high", Value: 0.9, Doc: "a heap above this share of its container leaves the JVM no overhead"},
		{Name: "low", Value: 0.4, Doc: "a heap below this share of its container wastes a container of 2 GiB or more"},
	},
	engines: everyEngine,
	run:     eachStage(checkHeapMismatch),
}

func checkHeapMismatch(in input, stage analyzer.Stage) []advice {
	const largeMiB = 2048
	const (
		nearlyFull = 0.85
		halfEmpty  = 0.5
	)
	if in.onExecutors() {
		return nil // an executor's container is worked out from its heap
	}
	container, hasContainer := in.Job.Container(stage.Kind)
	heap, hasHeap := in.Job.Heap(stage.Kind)
	if !hasContainer || !hasHeap || stage.Total == 0 || in.Job.Uber {
		return nil
	}
	target := sizing.HeapFor(container)
	a := advice{
		action:   fmt.Sprintf("Give %s a heap of %s", in.holders(stage), memory(target)),
		evidence: fmt.Sprintf("The heap is %s, in a container of %s.", memory(heap), memory(container)),
		settings: sizing.Settings(in.Job, stage.Kind, container, target),
		severity: analyzer.Info,
		topic:    in.memoryTopic(stage),
	}

	buffer, _ := in.Job.SettingAmount(in.Job.Profile().SortBuffer)
	if in.onTez() && target < heap && buffer > sortShareOfHeap*float64(target) {
		// Tez fails a task whose sort buffer is as large as its heap.
		a.settings[in.Job.Profile().SortBuffer] = whole(sortShareOfHeap * float64(target))
	}

	share := float64(heap) / float64(container)
	peak, _ := in.sharedPeak(stage)
	// A streaming program, or memory off the heap, has a use for the rest of the container.
	restIsUsed := in.Job.Tool == analyzer.Streaming || peak >= halfEmpty*float64(container)
	switch {
	case share > in.limit("high"):
		a.summary = "its " + in.holders(stage) + "' heap can outgrow their container"
		if peak >= nearlyFull*float64(sizing.Granted(in.Job, float64(container))) {
			a.severity = analyzer.Warning
		}
	case share < in.limit("low") && container >= largeMiB && !restIsUsed:
		a.summary = "its " + in.holders(stage) + "' heap leaves most of their container unusable"
	default:
		return nil
	}
	return []advice{a}
}
