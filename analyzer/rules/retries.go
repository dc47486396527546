package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/failure"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var retries = Rule{
	ID: "retries",
	Doc: "The job succeeded, but only after attempts failed or executors were lost. The finding names their cause. " +
		"Four failures of one task end a job, so three are a warning.",
	Limits: []Limit{
		{Name: "attempts", Value: 1.0, Doc: "minimum number of failed attempts, lost executors and repeated stages"},
	},
	engines: everyEngine,
	always:  true,
	run:     checkRetries,
}

// unexplainedLoss is the cause that says no more than that an executor died.
const unexplainedLoss = "executor-lost"

func checkRetries(in input) []advice {
	failed := in.failedAttempts()
	lost := in.Job.Pool.Lost
	cause := in.failure
	wasStopped := in.Job.State == analyzer.Killed && cause != nil && cause.Cause == failure.Killed
	if wasStopped && lost > 0 {
		// That someone stopped it says nothing of its lost executors, which may be why.
		unstopped := *in.Job
		unstopped.State = analyzer.Succeeded
		unstopped.Diagnostics = ""
		cause = in.catalogue.Explain(&unstopped)
	} else if !in.tunable() {
		return nil
	}
	repeated := in.repeatedStages()
	if float64(failed+lost+len(repeated)) < in.limit("attempts") {
		return nil
	}
	a := advice{
		summary:  "some of its attempts fail and are run again",
		action:   "Look at the failed attempts' logs",
		evidence: setbacks(failed, lost, len(repeated)),
	}
	fails := "some of its attempts fail"
	if lost > 0 {
		fails = "it loses executors"
		a.summary = fails + ", and their work is done again"
		a.action = "Look at the lost executors' logs"
	}
	redone := in.redoneWork(repeated)
	a.gain = in.withoutRetries(repeated)
	a.gain.containers = in.containerTime(redone)
	if redone >= time.Second {
		a.evidence += ", losing at least " + units.Duration(redone) + " of work"
	}
	if warning, near := in.nearlyFatal(); near {
		a.severity = analyzer.Warning
		a.evidence += "; " + warning
	}
	a.evidence += "." + in.stageGivenUp()
	if in.onTez() && len(in.Job.Graph) > 1 && failed > 0 {
		byFailures := func(a, b analyzer.Stage) int { return a.FailedAttempts - b.FailedAttempts }
		a.say(slices.MaxFunc(in.Job.Graph, byFailures).Name + " had the most.")
	}

	if cause != nil && cause.Cause != failure.Unknown {
		if cause.Cause != unexplainedLoss {
			a.summary = fails + ": " + cause.Summary
		}
		a.action = cause.Action
		a.settings = cause.Settings
		a.quote = cause.Detail
		a.admin = cause.Admin
	}
	return []advice{a}
}

func setbacks(attempts, executors, stages int) string {
	var parts []string
	if executors > 0 {
		parts = append(parts, units.Plural(executors, "executor")+" died")
	}
	if attempts > 0 {
		parts = append(parts, units.Plural(attempts, "attempt")+" failed")
	}
	if stages > 0 {
		parts = append(parts, units.Plural(stages, "stage")+" ran again")
	}
	return inWords(parts)
}

// nearlyFatal reports whether one more failure of some task would have ended the job.
func (in input) nearlyFatal() (warning string, near bool) {
	const usualLimit = 4
	key := maxFailuresKey
	if in.onTez() {
		key = "tez.am.task.max.failed.attempts"
	}
	limit, known := in.Job.SettingAmount(key)
	if !known {
		limit = usualLimit
	}
	most := in.mostFailuresOfOneTask()
	switch {
	case float64(most) < max(limit-1, usualLimit-1), in.stageGivenUp() != "":
		return "", false
	case limit <= usualLimit:
		return "one task failed three times, and a fourth ends the job", true
	}
	return fmt.Sprintf("one task failed %d times, and one more ends the job", most), true
}

// stageGivenUp is a sentence on a stage that failed and was not run again, with a space before it, or nothing.
func (in input) stageGivenUp() string {
	if !in.tunable() {
		return "" // the run may have ended there
	}
	for _, stage := range in.Job.Graph {
		first, _, _ := strings.Cut(stage.ID, ".")
		isRetry := func(other analyzer.Stage) bool {
			return strings.HasPrefix(other.ID, first+".") && other.State == analyzer.Succeeded
		}
		if stage.State == analyzer.Failed && stage.FailedAttempts > 0 && !slices.ContainsFunc(in.Job.Graph, isRetry) {
			return " The program went on after " + stageTitle(stage) + " failed."
		}
	}
	return ""
}

// repeatedStages returns the later attempts at stages, which make lost output again.
func (in input) repeatedStages() []analyzer.Stage {
	var repeated []analyzer.Stage
	for _, stage := range in.Job.Stages() {
		if in.onExecutors() && isRepeat(stage) {
			repeated = append(repeated, stage)
		}
	}
	return repeated
}

// isRepeat goes by the id, which is "3.1" for the second attempt at stage 3.
func isRepeat(stage analyzer.Stage) bool { return strings.Contains(stage.ID, ".") }

// remakesOutput tells an attempt that redoes finished work from one that takes up what a failed attempt left.
func (in input) remakesOutput(repeat analyzer.Stage) bool {
	first, _, _ := strings.Cut(repeat.ID, ".")
	return !slices.ContainsFunc(in.Job.Stages(), func(stage analyzer.Stage) bool {
		return stage.ID == first && stage.State == analyzer.Failed
	})
}

func (in input) redoneWork(repeated []analyzer.Stage) time.Duration {
	var redone time.Duration
	for _, stage := range in.Job.Stages() {
		redone += stage.Redone
	}
	for _, stage := range repeated {
		if in.remakesOutput(stage) {
			redone += in.work(stage)
		}
	}
	return redone
}

// withoutRetries counts wall time only where a stage's slowest task was retried, or output was made again.
func (in input) withoutRetries(repeated []analyzer.Stage) gain {
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: 0.3}
	for _, stage := range in.Job.Stages() {
		if stage.Slowest == nil || lostToRetries(stage.Slowest) == 0 {
			continue
		}
		times := forecast.TaskTimes(in.Job, stage)
		if len(times) > 0 {
			slowest := slices.Index(times, slices.Max(times))
			times[slowest] = max(times[slowest]-lostToRetries(stage.Slowest), 0)
			change.Tasks[stage.ID] = times
		}
	}
	for _, stage := range repeated {
		if in.remakesOutput(stage) {
			change.Tasks[stage.ID] = []time.Duration{0}
		}
	}
	if len(change.Tasks) == 0 {
		return gain{}
	}
	return in.replayed(change)
}

func (in input) failedAttempts() int {
	inStages := 0
	for _, stage := range in.Job.Stages() {
		inStages += stage.FailedAttempts
	}
	counted := in.Job.Counters["NUM_FAILED_MAPS"] + in.Job.Counters["NUM_FAILED_REDUCES"]
	return max(inStages, int(counted))
}

func (in input) mostFailuresOfOneTask() int {
	failuresByTask := map[string]int{}
	most := 0
	for _, attempt := range in.Job.Failures {
		task := attempt.Task
		if ref, ok := analyzer.FindTask(attempt.ID); ok {
			task = in.Job.ID.Task(ref.Kind, ref.Index)
		}
		if task != "" {
			failuresByTask[task]++
			most = max(most, failuresByTask[task])
		}
	}
	return most
}
