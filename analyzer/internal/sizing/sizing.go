// Package sizing works out containers and heaps that YARN will grant, and writes them in a job's own settings.
// Tuning rules and the fixes for failures share it. Memory is in MiB.
package sizing

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// HeapShare is the part of a container that its heap can safely take.
	HeapShare = 0.8
	// UsualContainer stands in for a size that is not known.
	UsualContainer = 1024
	// rounding is the most by which Hadoop rounds up a heap that it derives from a container.
	rounding = 1
)

// HeapFor is the largest heap that is safe in a container.
func HeapFor(container int64) int64 { return int64(HeapShare * float64(container)) }

// Granted rounds a container up to what YARN hands out.
func Granted(job *analyzer.Job, mebibytes float64) int64 {
	const usualStep = 512
	const smallestStep = 128
	step := max(job.Settings.Number("yarn.scheduler.minimum-allocation-mb", usualStep), smallestStep)
	return int64(math.Ceil(mebibytes/step) * step)
}

// ForHeap returns the container that a heap needs, never smaller than the one that the job has.
func ForHeap(job *analyzer.Job, kind analyzer.TaskKind, heap int64) int64 {
	container, _ := job.Container(kind)
	fits := heap <= HeapFor(container)+rounding
	if fits {
		return container
	}
	return Granted(job, float64(heap)/HeapShare)
}

// DoubledHeap returns twice the heap, or all that the container has room for if that is more.
// It reports false when YARN would not grant a larger one.
func DoubledHeap(job *analyzer.Job, kind analyzer.TaskKind) (container, heap int64, ok bool) {
	container, known := job.Container(kind)
	if !known {
		container = UsualContainer
	}
	current, known := job.Heap(kind)
	if !known {
		current = max(HeapFor(container), job.HeapSeen())
	}
	heap = max(2*current, HeapFor(container))
	container = min(ForHeap(job, kind, heap), Largest(job))
	heap = min(heap, HeapFor(container)+rounding)
	return container, heap, heap > current+rounding
}

// Settings sets a container and its heap together, since each Hadoop version derives a missing one differently.
// It returns nil for an engine without those keys.
func Settings(job *analyzer.Job, kind analyzer.TaskKind, container, heap int64) map[string]string {
	keys := job.Process(kind)
	if keys.Container == "" {
		return nil
	}
	return map[string]string{
		keys.Container: strconv.FormatInt(container, 10),
		keys.Options:   WithHeap(job, job.OptionsSource(kind), heap),
	}
}

// WithHeap returns JVM options like those in a setting, with another heap.
func WithHeap(job *analyzer.Job, key string, heap int64) string {
	var options []string
	for option := range strings.FieldsSeq(job.Settings[key]) {
		// -Xms and -Xmn could be larger than the new heap, and then the JVM would not start.
		if strings.HasPrefix(option, "-XX:") {
			options = append(options, option)
		}
	}
	options = append(options, fmt.Sprintf("-Xmx%dm", heap))
	return strings.Join(options, " ")
}

// Lines writes settings the way that the job's engine and tool take them.
// The tool's own options come last, since Hadoop reads no -D after the first of those.
func Lines(job *analyzer.Job, advised map[string]string) []string {
	engine := job.Profile()
	syntax := syntaxOf(job)
	var lines, options []string
	for _, key := range slices.Sorted(maps.Keys(advised)) {
		if engine.HasOption(syntax, key) {
			options = append(options, engine.Line(syntax, key, advised[key]))
			continue
		}
		name := key
		if job.Hadoop == 1 {
			name = analyzer.Hadoop1Name(key)
		}
		lines = append(lines, engine.Line(syntax, name, advised[key]))
	}
	return append(lines, options...)
}
