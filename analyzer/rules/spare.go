package rules

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Spare is the memory or the cores that one kind of container reserved and did not use. Unlike a finding it names no
// value to set and promises no gain, so it can be given where no rule is sure enough to speak.
type Spare struct {
	Summary string `json:"summary"`          // the figures, as a sentence without its full stop
	Action  string `json:"action,omitempty"` // what to try; empty if little can be freed
	// One of these is set.
	GiBHours  float64 `json:"-"`
	CoreHours float64 `json:"-"`
}

const (
	// plainlySpare is the share of a reservation in use, up to which a smaller one is worth trying.
	plainlySpare = 0.6
	littleToFree = ", which leaves little to free"
	atSmallest   = ", but they cannot be made smaller"
)

// Spare returns what a finished job left unused: memory and cores apart, for each kind of container.
func (e *Engine) Spare(job *analyzer.Job) []Spare {
	in := input{Facts: Facts{Job: job, Now: job.Finish}, Engine: e, limits: e.limits[oversizedContainers.ID]}
	var all []Spare
	if job.Pool.Held > 0 {
		all = []Spare{in.spareExecutorMemory(), in.spareExecutorCores()}
	} else {
		all = in.spareInTasks()
	}
	return slices.DeleteFunc(all, func(s Spare) bool { return s.GiBHours <= 0 && s.CoreHours <= 0 })
}

// leastSaving is a rule's minimum saving in container time, shared among the runs that advice would hold for.
func (in input) leastSaving() time.Duration {
	return in.timeLimit("time") / time.Duration(max(in.Repeats, 1))
}

// containerUse is what the measured tasks of stages that are sized alike held and used. Memory is in MiB.
type containerUse struct {
	holders                 string
	stage                   analyzer.Stage // any of them
	hours                   float64
	memory, cores           float64 // reserved by each task
	peak                    float64
	usedMiBHours, coreHours float64
}

func (in input) spareInTasks() []Spare {
	var all []Spare
	seen := map[string]bool{}
	for _, stage := range in.Job.Stages() {
		if seen[stage.ID] {
			continue
		}
		sum := containerUse{holders: in.holders(stage), stage: stage}
		for _, alike := range in.sizedAlike(stage) {
			seen[alike.ID] = true
			in.addUse(&sum, alike)
		}
		if sum.hours > 0 {
			all = append(all, in.spareTaskMemory(sum), spareTaskCores(sum))
		}
	}
	return all
}

func (in input) addUse(sum *containerUse, stage analyzer.Stage) {
	use, measured := in.Job.StageUse(stage)
	if !measured || use.ReservedMemory == 0 {
		return
	}
	hours := in.Job.StageTaskTime(stage).Hours()
	peak, _ := in.peak(stage)
	sum.hours += hours
	sum.memory = float64(use.ReservedMemory) / mib
	sum.cores = use.ReservedCores
	sum.peak = max(sum.peak, peak)
	sum.usedMiBHours += hours * float64(use.Memory) / mib
	sum.coreHours += hours * use.Cores
}

func (in input) spareTaskMemory(sum containerUse) Spare {
	average := sum.usedMiBHours / sum.hours
	spare := Spare{
		Summary:  seenToUse(sum.holders, sum.memory, sum.peak),
		GiBHours: gibHours(sum.memory-average, sum.hours),
	}
	switch {
	case sum.peak > plainlySpare*sum.memory && average <= plainlySpare*sum.memory:
		spare.Summary = fmt.Sprintf("Its %s use %s of %s on average, but the largest needs %s",
			sum.holders, memory(average), memory(sum.memory), memory(sum.peak))
	case sum.peak > plainlySpare*sum.memory:
		spare.Summary += littleToFree
	case !in.canShrink(sum.memory):
		spare.Summary += atSmallest
	case float64(in.containerForPeak(sum.stage, sum.peak)) >= sum.memory:
		spare.Summary += ", but their sort buffer or YARN's steps of size allow no less"
	case in.canSize(sum.stage.Kind):
		spare.Action = "Try smaller containers, a step at a time"
	}
	return spare
}

// canShrink reports whether YARN would grant a smaller container that a JVM can run in.
func (in input) canShrink(container float64) bool {
	const smallestMiB = 512
	return float64(sizing.Granted(in.Job, smallestMiB)) < container
}

func spareTaskCores(sum containerUse) Spare {
	busy := sum.coreHours / sum.hours / sum.cores
	spare := Spare{CoreHours: sum.cores*sum.hours - sum.coreHours}
	if sum.cores <= 1 {
		spare.Summary = fmt.Sprintf("Its %s keep their one core %s busy, and cannot reserve less",
			sum.holders, units.Percent(busy))
		return spare
	}
	spare.Summary = fmt.Sprintf("Its %s keep their %.0f cores %s busy", sum.holders, sum.cores, units.Percent(busy))
	if enough := math.Ceil(busy * sum.cores / plainlySpare); enough < sum.cores {
		spare.Action = "Try " + units.Plural(max(int(enough), 1), "core") + " for each"
	} else {
		spare.Summary += littleToFree
	}
	return spare
}

func (in input) spareExecutorMemory() Spare {
	pool := in.Job.Pool
	container, known := in.Job.Container(analyzer.Map)
	reserved := float64(container)
	peak := float64(max(pool.PeakMemory, pool.PeakHeap)) / mib
	if !known || peak == 0 {
		return Spare{}
	}
	spare := Spare{
		Summary:  seenToUse("executors", reserved, peak),
		GiBHours: gibHours(reserved-peak, pool.Held.Hours()),
	}
	if in.Job.InOneProcess() {
		spare.Summary = fmt.Sprintf("Its driver reserves %s, and was seen to use %s", memory(reserved), memory(peak))
	}
	heap, _ := in.Job.Heap(analyzer.Map)
	fillsHeap := float64(pool.PeakHeap)/mib > plainlySpare*float64(heap)
	switch {
	case peak > plainlySpare*reserved:
		spare.Summary += littleToFree
	case !in.canShrink(reserved):
		spare.Summary += atSmallest
	case in.showsMemoryPressure():
		spare.Summary += ", but spills, garbage collection or lost executors suggest that they need it"
	case fillsHeap && pool.PeakMemory == 0:
		spare.Summary += " of heap; its use of the overhead is not known"
	case fillsHeap:
		spare.Action = "Try less memory overhead, a step at a time"
	case in.heapForPeak() >= heap:
		spare.Summary += ", but the largest task on every core at once could need the whole heap"
	default:
		spare.Action = "Try a smaller heap, a step at a time"
	}
	return spare
}

func (in input) spareExecutorCores() Spare {
	pool := in.Job.Pool
	slotHours := pool.Held.Hours() * float64(pool.Cores)
	if slotHours == 0 {
		return Spare{}
	}
	busy := pool.Busy.Hours() / slotHours
	spare := Spare{
		Summary:   fmt.Sprintf("Its cores ran tasks %s of the time", units.Percent(busy)),
		CoreHours: (slotHours - pool.Busy.Hours()) * float64(in.Job.CoresATask()),
	}
	switch {
	case busy > plainlySpare:
		spare.Summary += littleToFree
	case pool.Most > 1 && in.allocatesDynamically():
		spare.Action = "Try fewer executors, or release idle ones sooner"
	case pool.Most > 1:
		spare.Action = "Try fewer executors, or dynamic allocation"
	case pool.Cores > 1:
		spare.Action = "Try fewer cores"
	default:
		spare.Summary += ", and it cannot run fewer tasks at once"
	}
	return spare
}

func seenToUse(holders string, reserved, peak float64) string {
	return fmt.Sprintf("Its %s reserve %s each, and were seen to use %s", holders, memory(reserved), memory(peak))
}

func gibHours(mebibytes, hours float64) float64 {
	const mibInGiB = 1024
	return mebibytes / mibInGiB * hours
}
