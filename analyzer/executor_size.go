package analyzer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/profile"
)

// The settings in force, and the size of a container that is given as a heap and an overhead, as Spark's are.

// Setting returns the value that was in force: the job's own, or else its version's default. It is empty if there is
// neither, or if the job's settings were not read.
func (j *Job) Setting(key string) string {
	if len(j.Settings) == 0 {
		return ""
	}
	return cmp.Or(j.Settings[key], j.Profile().DefaultIn(j.Version, key))
}

// SettingAmount is Setting as a figure: bytes for a size, and seconds for a length of time.
func (j *Job) SettingAmount(key string) (float64, bool) {
	return j.Profile().Kept[key].Amount(j.Setting(key))
}

// SettingIsOn reports whether Setting is true.
func (j *Job) SettingIsOn(key string) bool { return strings.EqualFold(j.Setting(key), "true") }

// InOneProcess reports whether the driver ran the tasks itself, as in Spark's local mode.
func (j *Job) InOneProcess() bool {
	manager := j.Settings[j.Profile().Manager]
	return manager == "local" || strings.HasPrefix(manager, "local[")
}

// TasksAtOnce is how many tasks share one container.
func (j *Job) TasksAtOnce() int {
	keys := j.Profile().InputTasks
	if keys.TaskCores == "" {
		return 1
	}
	if j.Pool.Cores > 0 {
		return j.Pool.Cores
	}
	return max(int(j.Settings.Number(keys.Cores, 1))/j.CoresATask(), 1)
}

// CoresATask is how many of an executor's cores one task takes.
func (j *Job) CoresATask() int {
	return max(int(j.Settings.Number(j.Profile().InputTasks.TaskCores, 1)), 1)
}

func (j *Job) sizedByHeap(kind TaskKind) bool { return j.Process(kind).Heap != "" }

func (j *Job) mebibytes(key string) (int64, bool) {
	const absurd = 1 << 60
	bytes, known := j.SettingAmount(key)
	if !known || bytes <= 0 || bytes > absurd {
		return 0, false
	}
	return int64(bytes) >> 20, true
}

// containerFromHeap is what the engine asks for. YARN may round it up.
func (j *Job) containerFromHeap(keys profile.Process) (int64, bool) {
	heap, known := j.mebibytes(keys.Heap)
	if !known || j.InOneProcess() {
		return 0, false
	}
	overhead, set := j.mebibytes(keys.Overhead)
	if !set {
		share, _ := j.SettingAmount(keys.OverheadShare)
		least, _ := j.mebibytes(keys.LeastOverhead)
		overhead = max(int64(share*float64(heap)), least)
	}
	container := heap + overhead
	if j.SettingIsOn(keys.OffHeapOn) {
		offHeap, _ := j.mebibytes(keys.OffHeap)
		container += offHeap
	}
	if j.SettingIsOn(keys.PythonOn) {
		python, _ := j.mebibytes(keys.Python)
		container += python
	}
	return container, true
}

// CountsAllCPU reports whether the job's CPU time is about all that its tasks used. Spark counts only the JVM's.
// Tasks that kept the JVM busy cannot have spent long in Python.
func (j *Job) CountsAllCPU() bool {
	keptJVMBusy := 2*j.Counters["CPU_MILLISECONDS"] > j.Counters[CounterRunMillis]
	return !j.RunsPython() || keptJVMBusy
}

// RunsPython reports whether the job is a PySpark program. Only on YARN does a setting say so.
func (j *Job) RunsPython() bool {
	key := j.Profile().InputTasks.PythonOn
	calledFromPython := func(stage Stage) bool { return strings.Contains(stage.Name, ".py:") }
	return key != "" && (j.SettingIsOn(key) || slices.ContainsFunc(j.Graph, calledFromPython))
}
