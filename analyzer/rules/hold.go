package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// explainHold says what a live job is waiting for, or returns nil when nothing stands out.
// The cases run from causes to symptoms: a job that has no room, or keeps failing, also looks like one slow task.
func explainHold(in input) *analyzer.Hold {
	if in.Job.State == analyzer.Waiting {
		return in.roomHold("waiting to start")
	}
	if in.Job.State != analyzer.Running || !in.Job.Readable() {
		return nil
	}
	if in.Job.ID.DAG > 0 {
		return in.queryHold()
	}
	if in.Job.Live.Activity.Known {
		return in.driverHold()
	}
	stage := in.currentStage()
	stalled := in.isStalled()
	noTaskCanStart := stage.Running == 0 && stage.Pending > 0
	noRoom := in.queueIsFull() || in.noHealthyNode()
	tasksAreKnown := in.Job.Stages()[0].Total > 0
	allTasksDone := tasksAreKnown && stage.Completed >= stage.Total
	switch {
	case noTaskCanStart && (stalled || noRoom):
		return in.roomHold("waiting for containers")
	case in.failure != nil && (stalled || in.keepsFailing()):
		return in.failingHold()
	case stalled && in.Progress.Redoing:
		return redoingHold()
	case stalled && allTasksDone:
		return commitHold()
	case stalled && in.Progress.Computing:
		return in.computingHold(stage)
	case hasRunningTask(stage) && (stalled || in.oldestTaskIsLate(stage)):
		return in.oneTaskHold(stage)
	}
	return nil
}

func commitHold() *analyzer.Hold {
	return &analyzer.Hold{
		Kind:    analyzer.HoldCommit,
		Summary: "its tasks are done and it is committing their output",
		Action:  "Wait: renaming many files is slow, especially on an object store",
	}
}

func redoingHold() *analyzer.Hold {
	return &analyzer.Hold{
		Kind:    analyzer.HoldRedoing,
		Summary: "it is redoing lost work",
		Action:  "Look at why its earlier attempts were lost",
	}
}

// currentStage is the first stage that has tasks left, or else the last.
func (in input) currentStage() analyzer.Stage {
	stages := in.Job.Stages()
	for _, stage := range stages {
		if stage.Completed < stage.Total {
			return stage
		}
	}
	return stages[len(stages)-1]
}

// keepsFailing tells a pattern from the odd failure that any large job has.
func (in input) keepsFailing() bool {
	done := 0
	for _, stage := range in.Job.Stages() {
		done += stage.Completed
	}
	return in.taskFailedTwice() || in.failedAttempts() > done
}

func (in input) taskFailedTwice() bool { return in.mostFailuresOfOneTask() >= 2 }

// isHeldByFailures is keepsFailing for a stage of Spark's or Tez's.
func (in input) isHeldByFailures(stage analyzer.Stage) bool {
	manyFailed := stage.FailedAttempts > 0 && (in.Progress.Redoing || stage.FailedAttempts > stage.Completed)
	failsAgain := in.isStalled() || in.taskFailedTwice()
	return in.failure != nil && manyFailed && failsAgain
}

func (in input) failingHold() *analyzer.Hold {
	summary := "its attempts keep failing: "
	if in.Progress.Redoing {
		summary = "it is redoing lost work: "
	}
	return &analyzer.Hold{
		Kind:    analyzer.HoldFailing,
		Summary: summary + in.failure.Summary,
		Action:  in.failure.Action,
		Host:    in.failure.Host,
	}
}

// hasRunningTask reports whether the stage's Slowest is its oldest running task.
func hasRunningTask(stage analyzer.Stage) bool {
	return stage.Slowest != nil && stage.Slowest.State == analyzer.Running
}

func (in input) oldestTaskAge(stage analyzer.Stage) time.Duration {
	return in.Now.Sub(ownStart(stage, stage.Slowest.Start.Time()))
}

// oldestTaskIsLate reports whether the stage is down to its last few tasks, and one has run far longer than usual.
func (in input) oldestTaskIsLate(stage analyzer.Stage) bool {
	const timesTheMedian = 3
	patience := timesTheMedian*millis(stage.Times.Median) + time.Minute
	return stage.Times.Count > 0 && stage.FewTasksLeft() && in.oldestTaskAge(stage) > patience
}

func (in input) computingHold(stage analyzer.Stage) *analyzer.Hold {
	hold := &analyzer.Hold{
		Kind:    analyzer.HoldComputing,
		Summary: "it is computing without reading or writing",
		Action:  "Take a thread dump of a running task: look for a loop, a costly regular expression or garbage collection",
	}
	if !hasRunningTask(stage) {
		return hold
	}
	in.nameTask(hold, stage)
	if stage.Running == 1 {
		hold.Summary = in.slowestByNumber(stage) + " is computing without reading or writing"
	}
	return hold
}

func (in input) oneTaskHold(stage analyzer.Stage) *analyzer.Hold {
	task := in.slowestByNumber(stage)
	age := units.Duration(in.oldestTaskAge(stage))
	summary := fmt.Sprintf("it is waiting for %s, which has run for %s", task, age)
	if stage.Running > 1 {
		running := plural(stage.Running, stage)
		summary = fmt.Sprintf("it is waiting for %s; the oldest, %s, has run for %s", running, task, age)
	}
	hold := &analyzer.Hold{Kind: analyzer.HoldOneTask, Summary: summary, Action: "Look at that task's log"}
	in.nameTask(hold, stage)
	return hold
}
