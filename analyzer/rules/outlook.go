package rules

import (
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// outlook says how long a live job has left, and whether to wait for it.
func outlook(in input) *analyzer.Outlook {
	if !in.Job.State.Live() {
		return nil
	}
	o := in.waitOrKill()
	if in.Job.ID.DAG > 0 {
		o = cancelQuery(in.Job, o)
	}
	o.Left, o.Basis = in.timeLeft()
	return &o
}

func (in input) waitOrKill() analyzer.Outlook {
	if o, holdDecides := in.outlookOfHold(); holdDecides {
		return o
	}
	advice, kill := in.adviceByProgress()
	return analyzer.Outlook{Kill: kill, Advice: advice, Lines: []string{killJobCommand(in.Job)}}
}

func (in input) holdKind() analyzer.HoldKind {
	if in.hold == nil {
		return ""
	}
	return in.hold.Kind
}

// outlookOfHold reports false unless what holds the job up says whether to kill it, and how.
func (in input) outlookOfHold() (analyzer.Outlook, bool) {
	held := in.holdKind()
	killJob := killJobCommand(in.Job)
	killAttempt, canKillAttempt := in.killAttemptCommand()
	switch {
	case held.Crowded() && in.hold.Blocker != "":
		return analyzer.Outlook{
			Advice: "Do not kill this job: it would only lose its place in the queue, and the job ahead would still be there.",
		}, true
	case held.Crowded():
		return in.waitRatherThanKill("would only lose its place in the queue"), true
	case held == analyzer.HoldStuckAgain:
		return in.stuckAgainOutlook(), true
	case held == analyzer.HoldRedoing && (in.isCatchingUp() || in.hold.Action == waitForRetry):
		return in.waitRatherThanKill("now would throw away a retry that may yet succeed"), true
	case held == analyzer.HoldCommit:
		return in.waitRatherThanKill("now would leave its output half moved"), true
	case held == analyzer.HoldFailing:
		return analyzer.Outlook{
			Kill:   true,
			Advice: "Kill it, and run it again with the fix: more attempts will most likely fail the same way.",
			Lines:  []string{killJob},
		}, true
	case held == analyzer.HoldOneTask && in.isStalled() && canKillAttempt:
		return analyzer.Outlook{
			Kill:   true,
			Advice: "Kill that attempt, and Hadoop will run the task again. If the retry hangs too, kill the job.",
			Lines:  []string{killAttempt, killJob},
		}, true
	}
	return analyzer.Outlook{}, false
}

// killIfUnwanted leads to the kill command under advice to wait.
const killIfUnwanted = "Kill it only if you no longer need it."

// adviceByProgress is for a job that can only be waited for or killed whole.
func (in input) adviceByProgress() (advice string, kill bool) {
	activity := in.Job.Live.Activity
	waitsForOneTask := in.holdKind() == analyzer.HoldOneTask
	switch {
	case activity.Idle() && in.Job.Engine == analyzer.Tez:
		return "No query is running: the session is waiting for one. If nobody needs it, kill it.", false
	case activity.Idle():
		return "No stage is active, so its executors are idle: it is waiting for work, or only its driver is busy. " +
			"If nobody needs it, kill it.", false
	case in.isStalled() && activity.Known && in.Job.ID.DAG == 0:
		return "Kill the application, unless a task is meant to go this long without reading or writing. " +
			"In a notebook or server, kill only the stage, in Spark's UI.", true
	case in.isStalled() && in.Job.ID.DAG > 0:
		return "Kill the query, unless it is meant to go this long without reading or writing.", true
	case in.isStalled():
		return "Kill the job, unless it is meant to go this long without reading or writing.", true
	case waitsForOneTask && activity.Known && in.Progress.Sampled.IsZero():
		return "Only hjob serve, which samples jobs over time, can tell whether that task is making progress. " +
			"If the task should have finished by now, kill the job.", false
	case waitsForOneTask:
		return "Wait, as long as that task makes progress. Kill the job only if you no longer need it.", false
	case in.isHalfStalled():
		return "Look at the logs of its running tasks: after " + units.Duration(in.stallLimit()) +
			" without progress it counts as stalled. " + killIfUnwanted, false
	}
	if late, found := in.lateTaskThatMoves(); found {
		return "Wait for it to finish: it is making progress, though " + late + ". " + killIfUnwanted, false
	}
	return "Wait for it to finish: there is no sign that it is stuck. " + killIfUnwanted, false
}

// waitRatherThanKill takes the harm of killing a job that is held up. The hold's action may say to wait already.
func (in input) waitRatherThanKill(harm string) analyzer.Outlook {
	if strings.HasPrefix(in.hold.Action, "Wait") {
		return analyzer.Outlook{Advice: "Killing it " + harm + "."}
	}
	return analyzer.Outlook{Advice: "Wait: killing it " + harm + "."}
}

// killJobCommand prefers the engine's own command, which needs a running master.
func killJobCommand(job *analyzer.Job) string {
	if own := job.Profile().KillJob; own != "" && job.State == analyzer.Running {
		return own + " " + job.DisplayID()
	}
	return "yarn application -kill " + job.ID.Application()
}

// killAttemptCommand is for the oldest running task, if its attempt was read and the engine can kill one.
func (in input) killAttemptCommand() (string, bool) {
	command := in.Job.Profile().KillAttempt
	stage := in.currentStage()
	if command == "" || !hasRunningTask(stage) {
		return "", false
	}
	attempt := stage.Slowest.Last()
	if attempt == nil {
		return "", false
	}
	return command + " " + in.Job.AttemptID(stage, int(stage.Slowest.Index), attempt.Number), true
}

// timeLeft returns an estimate and where it comes from, or 0 and why there is none.
func (in input) timeLeft() (time.Duration, string) {
	elapsed, started := in.Job.Duration(in.Now)
	switch {
	case in.Job.State == analyzer.Waiting:
		return 0, "the job has not started"
	case !started:
		return 0, "hjob does not know when the job started"
	case in.holdKind().Crowded():
		return 0, "that depends on when the job gets containers"
	case in.isHalfStalled():
		return 0, "the job is making no progress"
	case in.holdKind() == analyzer.HoldFailing:
		return 0, "its task attempts keep failing"
	case in.hold != nil:
		return 0, "that depends on its slowest task"
	}
	predicted, runs := in.predicted()
	byHistory := predicted - elapsed
	byProgress, isPaced := in.leftByProgress(elapsed)
	if byHistory >= time.Second && (!isPaced || !in.mapsRuleOut(byHistory, elapsed)) {
		return byHistory, "from " + units.Plural(runs, "earlier run")
	}
	if isPaced {
		return byProgress, "a rough guess from " + units.Percent(in.Job.Live.Progress) + " done"
	}
	if predicted > 0 {
		return 0, "the job has already run longer than usual"
	}
	return 0, "the job has no earlier runs, and its progress figure is too rough to go by"
}

// predicted is how long the run should take, and from how many runs. With too few for a model, it is their median.
func (in input) predicted() (time.Duration, int) {
	if in.Job.Series.NoBaseline != "" {
		return 0, 0
	}
	if expected, ok := in.expected(); ok {
		return expected.Predicted, expected.Runs
	}
	return baseline.Usual(in.History)
}

// mapsRuleOut reports whether the job's maps alone, at their pace so far, need far more than some time left.
// Progress gives maps at least half, however long they take, so they are not taken to be further behind than they are.
func (in input) mapsRuleOut(left, elapsed time.Duration) bool {
	meaning := in.Job.Profile().Progress
	done := (in.Job.Live.Progress - meaning.SetUp) / meaning.Tasks
	if isMapOnly := in.Job.Reduces.Counted && in.Job.Reduces.Total == 0; !isMapOnly {
		done *= 2
	}
	return done < 1 && scale(elapsed, (1-done)/done) > max(2*left, left+baseline.LeastExcess)
}

// leftByProgress supposes that the job goes on at the pace that it has kept since it was set up.
func (in input) leftByProgress(elapsed time.Duration) (time.Duration, bool) {
	const (
		earliest = 0.15
		latest   = 0.95
	)
	meaning := in.Job.Profile().Progress
	done := in.Job.Live.Progress
	midway := done >= earliest && done < latest
	moving := in.Progress.Quiet() < longestQuiet
	if !meaning.FollowsWork || !midway || !moving {
		return 0, false
	}
	left := scale(elapsed, (1-done)/(done-meaning.SetUp))
	return max(left, time.Second), true
}
