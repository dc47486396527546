package rules

import (
	"fmt"
	"sort"
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var idleExecutors = Rule{
	ID: "idle-executors",
	Doc: "A Spark job holds executors that have nothing to do, and would take hardly longer with fewer. " +
		"Shells, notebooks, servers and streams are idle by nature, and are not checked.",
	Limits: []Limit{
		{Name: "share", Value: 0.5, Doc: "maximum share of executor time that tasks use while a stage runs"},
		{Name: "slowdown", Value: 0.05, Doc: "maximum slowdown from fewer executors, as a share of the run"},
		{Name: "time", Value: units.Span(time.Minute), Doc: "minimum saving in executor time"},
	},
	engines: sparkOnly,
	run:     checkIdleExecutors,
}

func checkIdleExecutors(in input) []advice {
	duration, known := in.Job.Duration(in.Now)
	if !known || !in.hasExecutors() || in.idleByNature() {
		return nil
	}
	// Executors that are idle only while the driver works are needed all the same: that is for driver-time.
	if in.busyShareInStages(duration) > in.limit("share") {
		return nil
	}
	pool := in.Job.Pool
	enough := in.fewestExecutors(scale(duration, in.limit("slowdown")))
	if !worthGrowing(enough, pool.Most) {
		return nil
	}
	slowdown := max(in.replay().Slowdown(enough), 0)
	freed := pool.Held - in.heldWith(enough, -slowdown)
	if freed < in.leastSaving() {
		return nil
	}
	cost := "about as long"
	if slowdown >= time.Second {
		cost = units.About(slowdown) + " longer"
	}
	action := "Use " + units.Plural(enough, "executor")
	if in.allocatesDynamically() {
		action = "Allow at most " + units.Plural(enough, "executor")
	}
	return []advice{{
		summary:  "its executors are idle most of the time",
		action:   action,
		evidence: fmt.Sprintf("%s. With %d it should take %s.", in.howBusy(), enough, cost),
		settings: in.executorLimit(enough),
		gain:     gain{containers: freed},
		// These would put the idle cores to work.
		excludes: []string{tooFewPartitions.ID, dataSkew.ID, driverTime.ID},
	}}
}

// fewestExecutors returns the fewest with which the run should take at most so much longer.
func (in input) fewestExecutors(allowed time.Duration) int {
	const atWorst = 3 // times what is allowed, at the far end of the range
	most := in.Job.Pool.Most
	fewest := 1 + sort.Search(most-1, func(i int) bool { return in.replay().Slowdown(i+1) <= allowed })
	for fewest < most && -in.replayed(forecast.Change{Executors: fewest}).low > atWorst*allowed {
		fewest += ceilDiv(fewest, 2)
	}
	return min(fewest, most)
}
