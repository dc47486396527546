package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var queueWait = Rule{
	ID: "queue-wait",
	Doc: "The job lost time waiting in its queue, before its start or for its first containers. " +
		"Tuning the job would not help; another hour or queue may. " +
		"A wait before the start is not part of the job's duration, and is reported beside it.",
	Limits: []Limit{
		{Name: "time", Value: units.Span(time.Minute), Doc: "minimum time spent waiting"},
	},
	engines: everyEngine,
	run:     orOnTez(checkQueueWait, checkWaitOnTez),
}

func checkQueueWait(in input) []advice {
	const unavoidable = 10 * time.Second // starting the application master and the first containers
	const doubt = 0.5                    // another hour or queue may have a wait of its own
	toStart, _ := in.Job.Wait(in.Now)
	wait := toStart
	for _, stage := range in.Job.CriticalPath() {
		if !stage.Ready.IsZero() && stage.Start.After(stage.Ready) && !in.waitedForOwnTasks(stage) {
			wait += stage.Start.Sub(stage.Ready)
		}
	}
	if wait < in.timeLimit("time") {
		return nil
	}
	queue := cmp.Or(in.Job.Queue, "its queue")
	a := advice{
		summary:  "it waits for room in its queue",
		action:   in.elsewhere(),
		evidence: fmt.Sprintf("It waited %s for containers in %s.", units.Duration(wait), queue),
		gain:     outside(wait-unavoidable, doubt),
	}
	a.gain.wait = max(toStart-unavoidable, 0)
	switch afterStart := wait - toStart; {
	case toStart <= unavoidable:
	case afterStart <= unavoidable:
		a.summary = "it waited " + units.Duration(toStart) + " for room in its queue"
		a.say("That was before its start, so its duration does not include it.")
	default:
		a.say("Of that, " + units.Duration(toStart) + " was before its start, and is not part of its duration.")
	}
	return []advice{a}
}

// waitedForOwnTasks reports whether a stage's wait may be the job's own doing, as when other stages had its executors.
func (in input) waitedForOwnTasks(stage analyzer.Stage) bool {
	if !in.onExecutors() {
		return false
	}
	// The driver takes a moment to send out each stage's tasks, and there can be thousands of stages.
	const sending = 5 * time.Second
	if stage.Start.Sub(stage.Ready) < sending {
		return true
	}
	ranMeanwhile := func(other analyzer.Stage) bool {
		return !other.Start.IsZero() && other.Start.Before(stage.Start) && other.Finish.After(stage.Ready)
	}
	return in.Job.InOneProcess() || in.Job.StagesLeftOut > 0 || slices.ContainsFunc(in.Job.Stages(), ranMeanwhile)
}
