package sizing

import (
	"maps"
	"math"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
)

// Containers that are sized by a heap and an overhead, as Spark's executors are.

// Size writes so many bytes as Spark takes them, rounded up to a whole number of a unit that loses little.
func Size(bytes float64) string {
	const (
		kib = 1 << 10
		mib = 1 << 20
		gib = 1 << 30
		// Rounding fewer MiB than this up to a whole one would add too much.
		fewestWhole = 16
	)
	if bytes < fewestWhole*mib && math.Mod(bytes, mib) != 0 {
		return inUnit(max(bytes, 1), kib, "k")
	}
	if math.Mod(bytes, gib) == 0 {
		return inUnit(bytes, gib, "g")
	}
	return inUnit(bytes, mib, "m")
}

func inUnit(bytes, unit float64, symbol string) string {
	return strconv.FormatFloat(math.Ceil(bytes/unit), 'f', 0, 64) + symbol
}

// WithExecutorHeap returns the container that an executor would ask for with another heap.
func WithExecutorHeap(job *analyzer.Job, heap int64) (container int64, known bool) {
	changed := *job
	changed.Settings = analyzer.Settings{}
	maps.Copy(changed.Settings, job.Settings)
	changed.Settings[job.Process(analyzer.Map).Heap] = Size(float64(heap << 20))
	return changed.Container(analyzer.Map)
}

// largestCompactHeap is in MiB. In a larger one every reference takes twice the space, so that little more fits.
const largestCompactHeap = 31 << 10

// GrownExecutorHeap returns so many times the heap, or as much of that as YARN would grant. It reports false if the
// heap is not known, or could not grow by a quarter.
func GrownExecutorHeap(job *analyzer.Job, times float64) (heap int64, ok bool) {
	const leastGrowth = 1.25
	const step = 128 // the heap is a multiple of this
	current, known := job.Heap(analyzer.Map)
	if !known {
		return 0, false
	}
	heap = int64(math.Ceil(times*float64(current)/step)) * step
	if current <= largestCompactHeap {
		heap = min(heap, largestCompactHeap)
	}
	now, _ := job.Container(analyzer.Map)
	then, _ := WithExecutorHeap(job, heap)
	// A limit that the job is over already is the client's default, and not the cluster's.
	if largest := Largest(job); then > largest && now <= largest {
		room := float64(largest-now) / float64(then-now)
		heap = (current + int64(room*float64(heap-current))) / step * step
	}
	return heap, float64(heap) >= leastGrowth*float64(current)
}
