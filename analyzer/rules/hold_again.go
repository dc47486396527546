package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// This file is about a stall that someone has already tried to end with a kill: of the attempt, or of the whole job.
// Killing it once more is not advised.

const waitForRetry = "Wait a few minutes, to see whether the retry gets past the place where the last attempt stopped"

const findWhereItHangs = "Take a thread dump of the stuck task, and read the end of its log: " +
	"look for a bad record, an endless loop or a call with no timeout"

// afterKill corrects a hold, which may be nil, for what has been tried.
func (in input) afterKill(hold *analyzer.Hold) *analyzer.Hold {
	if hold == nil || hold.Kind.Crowded() || hold.Kind == analyzer.HoldCommit {
		return hold
	}
	// Errors tell more than the place does, unless they are of a kill or of some earlier mishap.
	if hold.Kind == analyzer.HoldFailing && in.taskFailedTwice() {
		return hold
	}
	stage := in.stuckStage()
	clock := in.Progress
	sinceKill, wasKilled := in.unsampledKill(stage)
	switch {
	case clock.IsStuckAgain(in.stallLimit()) && !clock.IsAtSetback():
		return in.stuckAgainHold(stage, in.retryOf(stage)+" has stopped too")
	case clock.IsStuckAgain(in.stallLimit()), wasKilled && sinceKill >= in.stallLimit()/5:
		return in.stuckAgainHold(stage, in.retryOf(stage)+" has stopped at the same place as the attempt before it")
	case wasKilled, clock.IsRetrying(in.stallLimit()) && hold.Kind != analyzer.HoldFailing:
		return retryingHold()
	case in.repeatsKilledRun():
		return in.stuckAgainHold(stage, fmt.Sprintf("its last run (%s) was killed at the same place, with %d of %s done",
			in.Previous.DisplayID(), stage.Completed, plural(stage.Total, stage)))
	}
	return hold
}

// stuckStage is the one that a job which is held up is waiting for.
func (in input) stuckStage() analyzer.Stage {
	if stage, isActive := in.activeStage(); isActive {
		return stage
	}
	return in.currentStage()
}

// retryOf names the task only if no other could be meant.
func (in input) retryOf(stage analyzer.Stage) string {
	_, isRetry := killedAttempt(stage)
	if hasRunningTask(stage) && (isRetry || stage.Running == 1) {
		return "the retry of " + in.slowestByNumber(stage)
	}
	return "the retry of its stalled task"
}

// killedAttempt returns the attempt that the oldest running task had before its present one, if that was killed.
func killedAttempt(stage analyzer.Stage) (analyzer.Attempt, bool) {
	if !hasRunningTask(stage) || stage.Slowest.Running() == nil {
		return analyzer.Attempt{}, false
	}
	running := stage.Slowest.Running()
	for _, attempt := range slices.Backward(stage.Slowest.Attempts) {
		if attempt.Number < running.Number {
			return attempt, attempt.State == analyzer.Killed && attempt.Finish > 0
		}
	}
	return analyzer.Attempt{}, false
}

// unsampledKill finds, in the task's attempts, a kill that the samples missed. It reports how long ago an attempt
// was killed, if that was well into this stall.
func (in input) unsampledKill(stage analyzer.Stage) (time.Duration, bool) {
	killed, isRetry := killedAttempt(stage)
	if !isRetry || !in.isStalled() || in.Progress.IsRetrying(in.stallLimit()) || in.isCatchingUp() {
		return 0, false
	}
	sinceKill := in.Now.Sub(killed.Finish.Time())
	hungBeforeKill := in.Progress.Quiet()-sinceKill >= in.stallLimit()*2/3
	return sinceKill, hungBeforeKill
}

// isCatchingUp reports whether a job is known to be working its way back to its high.
func (in input) isCatchingUp() bool {
	clock := in.Progress
	return clock.Redoing && clock.Work > 0 && clock.Work < clock.High && clock.Still < longestQuiet
}

// repeatsKilledRun reports whether a stalled job has got exactly as far as the run before it, which was killed.
func (in input) repeatsKilledRun() bool {
	// A later run has other input, and may stop at the same count by chance.
	const longestBetween = units.Day
	before := in.Previous
	if before == nil || before.State != analyzer.Killed || !in.isStalled() {
		return false
	}
	couldHaveStalled := before.Run().Duration >= in.stallLimit()
	isRerun := in.Job.Start.Sub(before.Finish).Abs() < longestBetween
	stuck := in.stuckStage()
	stoppedThere := func(stage analyzer.Stage) bool {
		sameStage := stage.Name == stuck.Name && stage.Total == stuck.Total
		return sameStage && stage.Completed == stuck.Completed && stage.Completed < stage.Total
	}
	return couldHaveStalled && isRerun && slices.ContainsFunc(before.Stages(), stoppedThere)
}

func (in input) stuckAgainHold(stage analyzer.Stage, summary string) *analyzer.Hold {
	hold := &analyzer.Hold{Kind: analyzer.HoldStuckAgain, Summary: summary, Action: findWhereItHangs}
	if !hasRunningTask(stage) {
		return hold
	}
	in.nameTask(hold, stage)
	if thread := in.threadHold(stage); thread.Thread != "" {
		hold.Thread = thread.Thread
		hold.Summary += "; the task is " + thread.Thread
		hold.Action = thread.Action
	}
	return hold
}

func retryingHold() *analyzer.Hold {
	hold := redoingHold()
	hold.Action = waitForRetry
	return hold
}

// stuckAgainOutlook never repeats the kill that has been tried.
func (in input) stuckAgainOutlook() analyzer.Outlook {
	if in.repeatsKilledRun() {
		return analyzer.Outlook{
			Advice: "Fix the cause before you run it a third time: another run would most likely stop there too.",
		}
	}
	return analyzer.Outlook{
		Kill: true,
		Advice: "Another attempt would most likely hang too. " +
			"Once you have the thread dump, kill the whole job, and fix the cause before you run it again.",
		Lines: []string{killJobCommand(in.Job)},
	}
}
