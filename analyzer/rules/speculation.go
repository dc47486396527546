package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var speculation = Rule{
	ID: "speculation",
	Doc: "Many attempts were started and then killed. Most often they are speculative copies of tasks, which gained " +
		"nothing.",
	Limits: []Limit{
		{Name: "attempts", Value: 10.0, Doc: "minimum number of killed attempts"},
		{Name: "share", Value: 0.1, Doc: "minimum ratio of killed attempts to tasks"},
	},
	engines: mapReduceOnly,
	run:     eachStage(checkSpeculation),
}

func checkSpeculation(in input, stage analyzer.Stage) []advice {
	counted := in.Job.KindCounters(stage)[stage.Kind.Counter("NUM_KILLED")]
	killed := max(stage.KilledAttempts, int(counted))
	if float64(killed) < in.limit("attempts") || float64(killed) < in.limit("share")*float64(stage.Total) {
		return nil
	}
	key := in.Job.Process(stage.Kind).Speculation
	a := advice{
		summary:  fmt.Sprintf("many of its %s attempts are killed", stage.Name),
		evidence: fmt.Sprintf("%s were killed, for %s.", units.Plural(killed, "attempt"), plural(stage.Total, stage)),
		gain:     gain{containers: in.lostToKills(stage, killed)},
		topic:    key,
	}
	// A tool that ignores the key has turned speculation off.
	if in.Job.Settings.Is(key, false) || !in.tool().Allows(key, "false") {
		a.action = "Run it in a queue where its containers are not preempted"
	} else {
		a.action = "Turn speculation off for " + stage.Noun + "s"
		a.settings = settings{key: "false"}
	}
	return []advice{a}
}

// lostToKills is the container time of a stage's killed attempts.
func (in input) lostToKills(stage analyzer.Stage, killed int) time.Duration {
	// With a task list and no failures, it is all the time that no successful task accounts for.
	if stage.Times.Count > 0 && stage.FailedAttempts == 0 {
		unaccounted := in.Job.StageTaskTime(stage) - in.work(stage) - stage.Overlap
		return max(stage.Redone, unaccounted)
	}
	// On average, a copy is killed half way through.
	return scale(in.mean(stage), float64(killed)/2)
}
