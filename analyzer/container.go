package analyzer

import (
	"math"
	"strings"
)

// MemoryKey returns the setting that sizes this kind of task's container.
func (k TaskKind) MemoryKey() string { return "mapreduce." + k.String() + ".memory.mb" }

// CoresKey returns the setting that holds this kind of task's virtual cores.
func (k TaskKind) CoresKey() string { return "mapreduce." + k.String() + ".cpu.vcores" }

// OptionsKey returns the setting that holds this kind of task's JVM options.
func (k TaskKind) OptionsKey() string { return "mapreduce." + k.String() + ".java.opts" }

// Counter returns the name of a job counter for this kind of task, such as MILLIS_MAPS for "MILLIS".
func (k TaskKind) Counter(prefix string) string {
	return prefix + "_" + strings.ToUpper(k.String()) + "S"
}

// OptionsSource returns the setting that a task's JVM options really come from.
func (j *Job) OptionsSource(kind TaskKind) string {
	if _, set := j.Settings[kind.OptionsKey()]; set {
		return kind.OptionsKey()
	}
	return "mapred.child.java.opts"
}

// Container returns the size of a task's container in MiB.
func (j *Job) Container(kind TaskKind) (int64, bool) {
	if asked := j.Settings.Number(kind.MemoryKey(), 0); asked > 0 {
		return int64(asked), true
	}
	if millis := j.Counters[kind.Counter("MILLIS")]; millis > 0 && j.Counters[kind.Counter("MB_MILLIS")] >= millis {
		return j.Counters[kind.Counter("MB_MILLIS")] / millis, true
	}
	if _, derived := j.Settings[kind.MemoryKey()]; !derived {
		return 0, false
	}
	// Hadoop 3 sizes a container of -1 from the heap.
	if heap, ok := j.Settings.Heap(j.OptionsSource(kind)); ok {
		return int64(math.Ceil(float64(heap) / j.heapRatio())), true
	}
	return 1024, true
}

// Heap returns the most heap that a task may use, in MiB.
func (j *Job) Heap(kind TaskKind) (int64, bool) {
	if heap, ok := j.Settings.Heap(j.OptionsSource(kind)); ok {
		return heap, true
	}
	// Hadoop 3 sizes a missing heap from the container.
	if container, ok := j.Container(kind); ok && j.Hadoop >= 3 && len(j.Settings) > 0 {
		return int64(math.Ceil(float64(container) * j.heapRatio())), true
	}
	return 0, false
}

func (j *Job) heapRatio() float64 {
	if ratio := j.Settings.Number("mapreduce.job.heap.memory-mb.ratio", 0); ratio > 0 && ratio <= 1 {
		return ratio
	}
	return 0.8
}
