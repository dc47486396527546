package rules

import (
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var tooFewExecutors = Rule{
	ID: "too-few-executors",
	Doc: "A Spark job's tasks wait for cores, and twice the executors would end it much sooner at little more cost. " +
		"hjob does not know whether its queue has room, so the finding is never more than info.",
	Limits: []Limit{
		{Name: "share", Value: 0.25, Doc: "minimum saving, as a share of the run"},
		{Name: "cost", Value: 1.3, Doc: "maximum executor time afterwards, as a multiple of the current figure"},
		{Name: "time", Value: units.Span(15 * time.Second), Doc: "minimum saving in wall time"},
	},
	engines: sparkOnly,
	run:     checkTooFewExecutors,
}

func checkTooFewExecutors(in input) []advice {
	duration, known := in.Job.Duration(in.Now)
	if !known || !in.hasExecutors() || in.idleByNature() {
		return nil
	}
	pool := in.Job.Pool
	more := 2 * pool.Most
	saved := in.replayed(forecast.Change{Executors: more})
	least := max(in.timeLimit("time"), scale(duration, in.limit("share")))
	costThen := scale(pool.Held/time.Duration(pool.Most)-saved.wall, float64(more))
	if saved.wall < least || costThen > scale(pool.Held, in.limit("cost")) {
		return nil
	}
	a := advice{
		summary:  "its tasks wait for too few executors",
		action:   "Use " + units.Plural(more, "executor") + ", if its queue has room",
		evidence: in.howBusy() + ".",
		settings: in.executorLimit(more),
		gain:     saved,
		onlyInfo: true,
		excludes: []string{driverTime.ID}, // which would give executors back
	}
	if !in.gotAllItAskedFor() {
		a.action = "Run it where there is room for " + units.Plural(more, "executor")
		a.evidence += " Its settings allow more, so the queue or the cluster had no room."
		a.settings = nil
	}
	return []advice{a}
}

// gotAllItAskedFor reports whether it was a setting, and not the cluster, that limited the job's executors.
func (in input) gotAllItAskedFor() bool {
	const yarnsDefault = 2
	asked := in.amount(executorCountKey)
	if in.allocatesDynamically() {
		asked = in.amount(mostExecutorsKey)
	} else if asked == 0 && in.Job.Setting(in.Job.Profile().Manager) == "yarn" {
		asked = yarnsDefault
	}
	return asked > 0 && float64(in.Job.Pool.Most) >= asked
}
