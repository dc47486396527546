package failure

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/profile"
	"github.com/hjob-project/hjob/analyzer/units"
)

// The fixes for memory, which is in MiB.

const (
	// YARN kills a task as it crosses the line, so what it had then is only a floor.
	headroom = 1.25
	// cautiousHeapShare leaves more beside the heap than usual, in a container that was too small once.
	cautiousHeapShare = 0.75
)

func memory(mebibytes int64) string { return units.Memory(mebibytes << 20) }

// taskKeys is for an engine that sizes all its tasks alike, and for asking how an engine sizes them.
func (a advice) taskKeys() profile.Process { return a.job.Process(analyzer.Map) }

// grantable rounds a container up to what YARN hands out, and down to the most that it does.
func (a advice) grantable(mebibytes float64) int64 {
	_, had := a.usage(physicalUse)
	return min(sizing.Granted(a.job, mebibytes), sizing.LargestAfter(a.job, int64(had)))
}

// failingKinds is the kind of task that failed, or every kind that the job has when the text does not say.
func (a advice) failingKinds() []analyzer.TaskKind {
	if a.job.Process(analyzer.Map) == a.job.Process(analyzer.Reduce) {
		return []analyzer.TaskKind{analyzer.Map} // one set of keys serves all tasks
	}
	if task, ok := analyzer.FindTask(a.Attempt + " " + a.figures); ok {
		return []analyzer.TaskKind{task.Kind}
	}
	hasNoReducers := (a.job.Reduces.Counted && a.job.Reduces.Total == 0) || sizing.ToolOf(a.job).MapOnly
	switch named := kindNamed.FindString(a.figures); {
	case named == "REDUCE capability", named == "failedMaps:0":
		return []analyzer.TaskKind{analyzer.Reduce}
	case named != "", hasNoReducers:
		return []analyzer.TaskKind{analyzer.Map}
	}
	return []analyzer.TaskKind{analyzer.Map, analyzer.Reduce}
}

// resize sets the failing tasks' containers, and says so.
func (a advice) resize(size func(kind analyzer.TaskKind) (container, heap int64)) {
	var parts []string
	for _, kind := range a.failingKinds() {
		container, heap := size(kind)
		for key, value := range sizing.Settings(a.job, kind, container, heap) {
			a.set(key, value)
		}
		noun := a.job.Process(kind).Noun
		parts = append(parts, fmt.Sprintf("%ss containers of %s with a heap of %s", noun, memory(container), memory(heap)))
	}
	a.Action = "Give " + strings.Join(parts, ", and ")
}

func (a advice) fixContainerMemory() {
	holder := a.sayHolder()
	used, limit := a.usage(physicalUse)
	keys := a.taskKeys()
	if a.sizeOf(keys).heap > 0 {
		a.growOverhead(keys, keys.Noun+"s")
		return
	}
	if keys.Overhead != "" {
		const (
			fewest           = 1024
			shareOfContainer = 0.25
		)
		overhead := sizing.Granted(a.job, max(fewest, shareOfContainer*limit))
		a.Action = fmt.Sprintf("Give %ss %s of memory overhead, or more if they have that already",
			keys.Noun, memory(overhead))
		a.set(keys.Overhead, whole(overhead))
		return
	}
	if keys.Container == "" {
		return
	}
	canGrow := true
	a.resize(func(kind analyzer.TaskKind) (container, heap int64) {
		configured, _ := a.job.Container(kind)
		old := cmp.Or(limit, float64(configured), sizing.UsualContainer)
		container = a.grantable(max(2*old, headroom*used))
		canGrow = float64(container) > old
		mostHeap := int64(cautiousHeapShare * float64(container))
		if holder != "" && holder != theJVM {
			mostHeap = int64(cautiousHeapShare * old) // the new room is for the other process
		}
		heap, _ = a.job.Heap(kind)
		return container, min(cmp.Or(heap, mostHeap), mostHeap)
	})
	if !canGrow {
		a.Action += ". According to the job's configuration, YARN allows no larger containers, so also hold less in memory"
	}
}

const orStopCheckingVirtualMemory = ", or ask the admins to turn yarn.nodemanager.vmem-check-enabled off"

// forVirtualMemory returns the container that was too small, and one that would do: the virtual limit is a fixed
// multiple of the container.
func (a advice) forVirtualMemory() (old, container int64) {
	const (
		leastGrowth = 1.5
		usualRatio  = 2.1
	)
	used, limit := a.usage(virtualUse)
	_, physical := a.usage(physicalUse)
	physical = cmp.Or(physical, limit/usualRatio, sizing.UsualContainer)
	growth := max(headroom*used/cmp.Or(limit, 1), leastGrowth)
	return int64(physical), a.grantable(physical * growth)
}

func (a advice) fixVirtualMemory() {
	old, container := a.forVirtualMemory()
	switch keys := a.taskKeys(); {
	case keys.Overhead != "":
		const usualOverhead = 512
		a.Action = "Give " + keys.Noun + "s more memory outside the heap"
		had := max(a.sizeOf(keys).overhead, usualOverhead)
		a.set(keys.Overhead, whole(max(container-old, usualOverhead)+had))
	case keys.Container != "":
		a.resize(func(kind analyzer.TaskKind) (int64, int64) {
			heap, _ := a.job.Heap(kind)
			return container, cmp.Or(heap, sizing.HeapFor(old)) // a larger heap would map more again
		})
	}
	a.Action += orStopCheckingVirtualMemory
}

func (a advice) fixMasterVirtualMemory() {
	old, container := a.forVirtualMemory()
	switch keys := a.masterKeys(); {
	case keys.Overhead != "":
		const usualOverhead = 512
		overhead := whole(container - old + max(a.sizeOf(keys).overhead, usualOverhead))
		a.Action = "Give the " + keys.Noun + " more memory outside the heap"
		a.set(keys.Overhead, overhead)
		if len(a.job.Settings) == 0 {
			a.set(keys.ClientModeOverhead, overhead)
		}
	case keys.Container != "":
		a.Action = "Give the application master a container of " + memory(container)
		a.set(keys.Container, whole(container))
	}
	a.Action += orStopCheckingVirtualMemory
}

func (a advice) fixHeap() {
	if a.taskKeys().Heap != "" && a.Attempt != "" {
		a.fixExecutorHeap()
	}
	if a.taskKeys().Container == "" {
		return
	}
	canGrow := true
	a.resize(func(kind analyzer.TaskKind) (container, heap int64) {
		container, heap, canGrow = sizing.DoubledHeap(a.job, kind)
		// The sort buffer is one array, and has to fit with room to spare.
		forBuffer := 2 * int64(a.job.Settings.Number(a.job.Profile().SortBuffer, 0))
		withBuffer := sizing.ForHeap(a.job, kind, forBuffer)
		if kind == analyzer.Map && heap < forBuffer && withBuffer <= sizing.Largest(a.job) {
			return withBuffer, forBuffer
		}
		return container, heap
	})
	_, sizeIsKnown := a.job.Container(analyzer.Map)
	switch {
	case !canGrow:
		a.Action = "Hold less in memory: according to the job's configuration, the containers are already as large as " +
			"YARN allows"
		a.Settings = nil
	case a.job.Profile().ReusesContainers && sizeIsKnown:
		// Tez records only the settings that the session began with.
		a.Action += ", or twice what the query set if that is more"
	case !sizeIsKnown && (len(a.job.Counters) == 0 || a.job.Profile().ReusesContainers):
		a.Action += ", or twice what they have if that is more"
	}
}

func (a advice) fixMasterMemory() {
	const usualMaster = 1536
	a.sayHolder()
	keys := a.masterKeys()
	used, limit := a.usage(physicalUse)
	set := a.sizeOf(keys)
	if set.heap > 0 && limit > 0 {
		a.growOverhead(keys, "the "+keys.Noun)
		return
	}
	stated, _ := a.job.SettingAmount(keys.Container)
	configured := cmp.Or(stated, float64(set.heap+set.overhead))
	old := cmp.Or(limit, configured, usualMaster)
	container := a.grantable(max(2*old, headroom*used, sizing.UsualContainer))
	heap := int64(cautiousHeapShare * float64(container))
	switch {
	case keys.Overhead != "":
		a.Action = fmt.Sprintf("Give the %s %s in all", keys.Noun, memory(container))
		heap = max(min(heap, container-set.overhead), set.heap)
		a.set(keys.Heap, whole(heap)+"m")
		a.set(keys.Overhead, whole(container-heap))
	case keys.Container != "":
		a.Action = fmt.Sprintf("Give the %s a container of %s with a heap of %s", keys.Noun, memory(container), memory(heap))
		a.set(keys.Container, whole(container))
		a.set(keys.Options, sizing.WithHeap(a.job, keys.Options, heap))
	default:
		return
	}
	if limit == 0 && configured == 0 {
		a.Action += ", or twice what it has if that is more"
	}
}
