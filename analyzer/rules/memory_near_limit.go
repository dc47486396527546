package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

var memoryNearLimit = Rule{
	ID: "memory-near-limit",
	Doc: "A task or an executor nearly filled its container. " +
		"YARN kills a container that goes over its limit, so a little more input would fail the job.",
	Limits: []Limit{
		{Name: "share", Value: 0.95, Doc: "minimum peak memory, as a share of the container"},
	},
	engines: everyEngine,
	run:     eachContainer(checkMemoryNearLimit, checkExecutorsNearLimit),
}

func checkMemoryNearLimit(in input, stage analyzer.Stage) []advice {
	const headroom = 1.25
	const farOver = 1.1 // times its container, which YARN would not have let a task reach
	asked, known := in.Job.Container(stage.Kind)
	container := sizing.Granted(in.Job, float64(asked))
	peak, _ := in.peak(stage)
	if in.onTez() && countsOnlyHeap(stage) {
		return nil
	}
	if !known || in.Job.Uber || peak < in.limit("share")*float64(container) {
		return nil
	}
	a := advice{
		summary: fmt.Sprintf("its %ss are close to being killed for memory", stage.Noun),
		action: "Hold less in memory: according to the job's configuration, the containers are already as large as " +
			"YARN allows",
		evidence: fmt.Sprintf("The peak was %s, of %s.", memory(peak), memory(container)),
		topic:    in.memoryTopic(stage),
	}
	weighNearLimit(&a, peak > farOver*float64(container))
	if target := min(sizing.Granted(in.Job, headroom*peak), sizing.Largest(in.Job)); target > container {
		// The heap stays, or it would grow into the new room.
		heap, known := in.Job.Heap(stage.Kind)
		if !known {
			heap = sizing.HeapFor(container)
		}
		a.action = fmt.Sprintf("Give %s containers of %s", in.holders(stage), memory(target))
		a.settings = sizing.Settings(in.Job, stage.Kind, target, min(heap, sizing.HeapFor(target)))
	}
	return []advice{a}
}

func weighNearLimit(a *advice, survivedGoingOver bool) {
	a.severity = analyzer.Warning
	if survivedGoingOver {
		a.severity = analyzer.Info
		a.evidence += " It was not killed for that, so this cluster may not enforce the limit."
	}
}
