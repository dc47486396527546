package rules

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/stack"
	"github.com/hjob-project/hjob/analyzer/units"
)

// driverHold is explainHold for a job whose driver tells which stages are active, as Spark's does.
func (in input) driverHold() *analyzer.Hold {
	stage, isActive := in.activeStage()
	if !isActive {
		return nil
	}
	hold := in.stageHold(stage)
	if hold != nil {
		addRetries(hold, stage)
	}
	return hold
}

func (in input) stageHold(stage analyzer.Stage) *analyzer.Hold {
	stalled := in.isStalled()
	moving := in.isKnownToMove()
	// In a full queue, a job that moves can be caught between two tasks.
	lacksRoom := (in.queueIsFull() && !moving) || in.noHealthyNode() || in.hasNoExecutor()
	mayBeStuck := (in.hasLateTask(stage) && !moving) || in.mayBeStuckUnwatched(stage)
	// An attempt that failed long before a task hung is not what holds the job up.
	isLongRunning := in.oldestTaskOutlastsLimit(stage)
	switch {
	case stage.Running == 0 && (stalled || lacksRoom):
		return in.roomHold("waiting for executors")
	case in.isHeldByFailures(stage) && !isLongRunning:
		return in.failingHold()
	case stalled && in.Progress.Redoing && !isLongRunning:
		return redoingHold()
	case hasRunningTask(stage) && (stalled || mayBeStuck):
		return in.threadHold(stage)
	case stalled:
		return &analyzer.Hold{
			Kind:    analyzer.HoldOneTask,
			Summary: fmt.Sprintf("stage %s (%s) is making no progress", stage.ID, stage.Name),
			Action:  "Look at that stage's running tasks in Spark's UI",
		}
	}
	return nil
}

// addRetries says that the stage has been run before. When that keeps happening it matters more than any one task.
func addRetries(hold *analyzer.Hold, stage analyzer.Stage) {
	id, retries := stage.Retry()
	switch {
	case retries == 1:
		hold.Summary += fmt.Sprintf("; stage %s has been retried once", id)
	case retries > 1:
		hold.Summary += fmt.Sprintf("; stage %s has been retried %d times", id, retries)
	}
	hasOwnRemedy := hold.Kind == analyzer.HoldFailing || hold.Kind.Crowded()
	if retries > 1 && !hasOwnRemedy {
		hold.Action = "See in Spark's UI why that stage's earlier attempts failed: " +
			"most often, shuffle output was lost with an executor"
	}
}

// isKnownToMove reports whether a driver's samples show new work just now. A first sample shows nothing.
func (in input) isKnownToMove() bool {
	clock := in.Progress
	wasCompared := clock.Tally.BusyFor > 0
	isFresh := in.Now.Sub(clock.Sampled) <= alwaysFresh
	return wasCompared && isFresh && !clock.Paused && !clock.Redoing && clock.Quiet() < longestQuiet
}

func (in input) hasLateTask(stage analyzer.Stage) bool {
	return hasRunningTask(stage) && in.oldestTaskIsLate(stage)
}

// lateTaskThatMoves describes the task that a job which is not held up has long been waiting for, if there is one.
func (in input) lateTaskThatMoves() (string, bool) {
	stage, isActive := in.activeStage()
	if !isActive || !in.isKnownToMove() || !in.hasLateTask(stage) {
		return "", false
	}
	return fmt.Sprintf("%s has run for %s, where most took %s", in.slowestByNumber(stage),
		units.Duration(in.oldestTaskAge(stage)), units.Duration(millis(stage.Times.Median))), true
}

// activeStage is the first that has a running task, or else the first that has one waiting.
func (in input) activeStage() (analyzer.Stage, bool) {
	graph := in.Job.Graph
	place := slices.IndexFunc(graph, func(stage analyzer.Stage) bool { return stage.Running > 0 })
	if place < 0 {
		place = slices.IndexFunc(graph, func(stage analyzer.Stage) bool { return stage.Pending > 0 })
	}
	if place < 0 {
		return analyzer.Stage{}, false
	}
	return graph[place], true
}

// hasNoExecutor goes by YARN's count of containers, of which one is the master's.
func (in input) hasNoExecutor() bool { return in.Job.Live.Containers == 1 }

func (in input) oldestTaskOutlastsLimit(stage analyzer.Stage) bool {
	return hasRunningTask(stage) && in.oldestTaskAge(stage) >= in.stallLimit()
}

// mayBeStuckUnwatched is for a job without samples, of which a long task is the only sign.
func (in input) mayBeStuckUnwatched(stage analyzer.Stage) bool {
	return in.Progress.Sampled.IsZero() && in.oldestTaskOutlastsLimit(stage)
}

// threadHold names the oldest running task, and says what its thread is doing.
func (in input) threadHold(stage analyzer.Stage) *analyzer.Hold {
	hold := &analyzer.Hold{Kind: analyzer.HoldOneTask, Action: "Look at its executor's log and thread dump in Spark's UI"}
	in.nameTask(hold, stage)

	task := fmt.Sprintf("%s (%s)", hold.Task, stage.Name)
	if hold.Host != "" {
		task += " on " + hold.Host
	}
	hold.Summary = task + " has run for " + units.Duration(in.oldestTaskAge(stage))
	if stage.Running > 1 {
		hold.Summary = fmt.Sprintf("the oldest of %d running tasks, %s, has run for %s",
			stage.Running, task, units.Duration(in.oldestTaskAge(stage)))
	}
	if words, known := stack.Kind(in.Job.Live.Thread).Words(); known {
		hold.Thread = words.Doing
		hold.Summary += " and is " + words.Doing
		hold.Action = words.Action
	}
	return hold
}
