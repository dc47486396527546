package rules

import (
	"fmt"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// How rules write figures, tasks and settings.

// whole writes a setting's value.
func whole[N int | int64 | float64](n N) string { return strconv.FormatInt(int64(n), 10) }

func memory[N int64 | float64](mebibytes N) string {
	return units.Memory(int64(float64(mebibytes) * mib))
}

func bytes(n float64) string { return units.Bytes(int64(n)) }

// plural writes "3 maps" or "1 reducer".
func plural(n int, stage analyzer.Stage) string { return units.Plural(n, stage.Noun) }

// holders names what a stage's memory settings apply to: "reducers", "executors".
func (in input) holders(stage analyzer.Stage) string { return in.Job.Process(stage.Kind).Noun + "s" }

// slowestTask names a stage's slowest task, which must be known, and its host if that is.
func (in input) slowestTask(stage analyzer.Stage) string {
	return onItsHost(in.Job.TaskID(stage, int(stage.Slowest.Index)), stage.Slowest)
}

// slowestByNumber is slowestTask for a headline, which a task's id would fill: "map 39 on node17".
func (in input) slowestByNumber(stage analyzer.Stage) string {
	switch {
	case in.onExecutors():
		return in.slowestTask(stage) // Spark's tasks have only numbers
	case in.onTez():
		return onItsHost(fmt.Sprintf("task %d of %s", stage.Slowest.Index, stage.Name), stage.Slowest)
	}
	return onItsHost(fmt.Sprintf("%s %d", stage.Noun, stage.Slowest.Index), stage.Slowest)
}

func onItsHost(name string, task *analyzer.Task) string {
	if host := task.Host(); host != "" {
		return name + " on " + host
	}
	return name
}

// inputEach writes the average map's input. The job must have maps.
func (in input) inputEach() string {
	each := in.Job.Input
	each.Amount /= int64(in.Job.Maps.Total)
	return each.Describe()
}
