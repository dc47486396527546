package failure

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/profile"
)

// The fixes for processes that are sized as a heap and an overhead, as Spark's are. Memory is in MiB.

const (
	leastOverhead = 384
	mebibyte      = 1 << 20
)

// size is a process's memory as it was set. Both parts are 0 if the job's settings are not known.
type size struct{ heap, overhead int64 }

func (a advice) amount(key string) int64 {
	const absurd = 1 << 50
	bytes, _ := a.job.SettingAmount(key)
	return int64(min(max(bytes, 0), absurd) / mebibyte)
}

func (a advice) sizeOf(keys profile.Process) size {
	heap := a.amount(keys.Heap)
	if heap == 0 {
		return size{}
	}
	return size{heap: heap, overhead: a.overheadFor(keys, heap)}
}

func (a advice) overheadFor(keys profile.Process, heap int64) int64 {
	const usualShare = 0.1
	share, _ := a.job.SettingAmount(keys.OverheadShare)
	derived := max(int64(cmp.Or(share, usualShare)*float64(heap)), cmp.Or(a.amount(keys.LeastOverhead), leastOverhead))
	return cmp.Or(a.amount(keys.Overhead), derived)
}

// masterKeys size what runs in the master's container. In client mode that is not the driver.
func (a advice) masterKeys() profile.Process {
	keys := a.job.Profile().Master
	if keys.ClientModeOverhead != "" && a.isClientMode() {
		return profile.Process{Noun: "application master", Heap: "spark.yarn.am.memory", Overhead: keys.ClientModeOverhead}
	}
	return keys
}

func (a advice) isClientMode() bool { return a.job.Setting("spark.submit.deployMode") == "client" }

// growHeap raises a heap to wanted, or as far as YARN allows. It reports the new heap, or 0 if there is no room.
func (a advice) growHeap(keys profile.Process, wanted int64) int64 {
	const leastGrowth = 1.1
	old := a.sizeOf(keys).heap
	isOutsideYARN := a.job.InOneProcess() || (keys == a.job.Profile().Master && a.isClientMode())
	heap := wanted
	if !isOutsideYARN {
		heap = min(wanted, sizing.Largest(a.job)-a.overheadFor(keys, wanted))
	}
	if float64(heap) < leastGrowth*float64(old) {
		return 0
	}
	a.set(keys.Heap, whole(heap)+"m")
	return heap
}

// doubleHeap leaves the record's words as they are if the heap's size is not known.
func (a advice) doubleHeap(keys profile.Process, who, otherwise string) {
	old := a.sizeOf(keys).heap
	if old == 0 {
		return
	}
	heap := a.growHeap(keys, 2*old)
	if heap == 0 {
		a.Action = "YARN allows no larger container, so " + otherwise
		return
	}
	a.Action = fmt.Sprintf("Give %s a heap of %s instead of %s, or %s", who, memory(heap), memory(old), otherwise)
}

func (a advice) fixExecutorHeap() {
	if a.job.InOneProcess() {
		a.doubleHeap(a.taskKeys(), "the driver", "use more partitions")
		return
	}
	otherwise := "use more partitions"
	if a.job.TasksAtOnce() > 1 {
		otherwise += " or fewer cores in each"
	}
	a.doubleHeap(a.taskKeys(), "executors", otherwise)
}

func (a advice) fixDriverHeap() {
	a.doubleHeap(a.job.Profile().Master, "the driver", "collect and broadcast less")
	if len(a.Settings) > 0 {
		a.Action += ". Set that when you submit the job: setting it in the code is too late"
	}
}

// growOverhead gives a process that YARN killed more room beside its heap.
func (a advice) growOverhead(keys profile.Process, who string) {
	const (
		fewest           = 1024
		shareOfContainer = 0.25
		// It was still growing when it was killed, and its heap may not have been full yet.
		timesTheExcess = 2
	)
	used, limit := a.usage(physicalUse)
	old := a.sizeOf(keys)
	// YARN rounds a container up, and the process had that room too.
	had := max(float64(old.overhead), limit-float64(old.heap))
	needed := max(2*had, had+timesTheExcess*(used-limit), shareOfContainer*limit, fewest)
	overhead := min(sizing.Granted(a.job, needed), sizing.Largest(a.job)-old.heap)
	if float64(overhead) <= had {
		a.Action = "YARN allows no larger container, so lower " + keys.Heap + " and raise " + keys.Overhead + " by as much"
		return
	}
	a.Action = fmt.Sprintf("Give %s %s of memory overhead, instead of %s", who, memory(overhead), memory(old.overhead))
	a.set(keys.Overhead, whole(overhead))
}

// fixResultSize allows for the tasks that had not finished when the limit was passed.
func (a advice) fixResultSize() {
	const (
		limitKey = "spark.driver.maxResultSize"
		// The driver holds the results as they arrived, and then as rows.
		heapPerResult = 3
	)
	found := resultSize.FindStringSubmatch(a.figures)
	driver := a.job.Profile().Master
	heap := a.sizeOf(driver).heap
	if found == nil || heap == 0 {
		return
	}
	finished := max(number(found[1]), 1)
	tasks := finished
	for _, stage := range slices.Backward(a.job.Graph) {
		if stage.State == analyzer.Failed {
			tasks = max(float64(stage.Total), finished)
			break
		}
	}
	result := mebibytes(found[2], found[3]) * tasks / finished
	limit := max(int64(math.Ceil(headroom*result)), 2*a.amount(limitKey))
	a.set(limitKey, whole(limit)+"m")
	wanted := sizing.Granted(a.job, heapPerResult*result)
	if heapPerResult*result > float64(heap) && a.growHeap(driver, max(wanted, 2*heap)) < wanted {
		a.Settings = nil
		a.Action = "Write the result out instead of collecting or broadcasting it: no driver that YARN allows can hold it"
	}
}
