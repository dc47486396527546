package analyzer

import (
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Use is what a job's maps, or its reducers, used on average while they ran.
type Use struct {
	Cores   float64 `json:"cores"`
	Memory  int64   `json:"memory_bytes"`
	Sampled bool    `json:"sampled"` // measured by the collector, not estimated from Hadoop's counters
	// What each task reserved; 0 when unknown.
	ReservedCores  float64 `json:"reserved_cores,omitempty"`
	ReservedMemory int64   `json:"reserved_memory_bytes,omitempty"`
}

// TaskTime is how long this kind of task held containers in all, failed attempts included.
func (j *Job) TaskTime(kind TaskKind) time.Duration {
	if millis, ok := j.Counters[kind.Counter("MILLIS")]; ok {
		return time.Duration(millis) * time.Millisecond
	}
	p := j.Phase(kind)
	return time.Duration(p.Times.Mean*int64(p.Times.Count))*time.Millisecond + p.Overlap + p.Redone
}

// PhaseCounter returns one of the maps' or the reducers' counters. In a job with no reducers, the total is the maps'.
func (j *Job) PhaseCounter(kind TaskKind, name string) (int64, bool) {
	value, ok := j.Phase(kind).Counters[name]
	if !ok && kind == Map && j.Reduces.Counted && j.Reduces.Total == 0 {
		value, ok = j.Counters[name]
	}
	return value, ok
}

// Use returns the collector's averages. Without them it estimates from Hadoop's
// counters: CPU time over task time, and each task's last reading of its memory.
func (j *Job) Use(kind TaskKind) (Use, bool) {
	var use Use
	if container, ok := j.Container(kind); ok {
		use.ReservedMemory = container << 20
		use.ReservedCores = j.Settings.Number(kind.CoresKey(), 1)
	}
	prefix := "HJOB_" + strings.ToUpper(kind.String())
	if samples := j.Counters[prefix+"_SAMPLES"]; samples > 0 {
		use.Cores = float64(j.Counters[prefix+"_CPU_MILLICORES"]) / float64(samples) / 1000
		use.Memory, use.Sampled = j.Counters[prefix+"_MEMORY_KIB"]/samples<<10, true
		return use, true
	}
	cpu, _ := j.PhaseCounter(kind, "CPU_MILLISECONDS")
	memory, _ := j.PhaseCounter(kind, "PHYSICAL_MEMORY_BYTES")
	tasks, held := int64(j.Phase(kind).Total), j.TaskTime(kind).Milliseconds()
	if j.State.Live() || j.State == Failed || j.State == Killed || cpu <= 0 || memory <= 0 || tasks == 0 || held <= 0 {
		return use, false
	}
	use.Cores, use.Memory = float64(cpu)/float64(held), memory/tasks
	return use, true
}

// Describe writes the input as "4.7 GB" or "58 records".
func (in Input) Describe() string {
	if in.Unit == InputRecords {
		return units.Plural(in.Amount, "record")
	}
	return units.Bytes(in.Amount)
}
