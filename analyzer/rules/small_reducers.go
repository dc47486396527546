package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

var smallReducers = Rule{
	ID:  "small-reducers",
	Doc: "Many reducers each do so little that starting them is much of their cost, and each leaves a small file.",
	Limits: []Limit{
		{Name: "tasks", Value: 10.0, Doc: "minimum number of reducers"},
		{Name: "time", Value: units.Span(time.Minute), Doc: "maximum duration of the average reducer"},
		{Name: "bytes", Value: units.Size(256e6), Doc: "maximum shuffle per reducer"},
	},
	engines: mapReduceAndTez,
	run:     orOnTez(checkSmallReducers, bestVertex(checkSmallReducerVertex)),
}

func checkSmallReducers(in input) []advice {
	reducers := in.reducers()
	shuffle, known := in.counter("REDUCE_SHUFFLE_BYTES")
	if !known || !in.tasksAreSmall(reducers, shuffle) {
		return nil
	}
	target := max(in.fewerTasks(reducers, shuffle, reducerBytes), in.fewestReducers(shuffle))
	if !worthShrinking(reducers.Total, target) {
		return nil
	}
	each, _ := in.shuffleEach()
	a := advice{
		summary:  fmt.Sprintf("its %s are too small to be worth starting", plural(reducers.Total, reducers)),
		evidence: fmt.Sprintf("The average one read %s in %s.", bytes(each), units.Duration(in.mean(reducers))),
		topic:    countTopic(reducers),
	}
	count := in.setReducers(&a, target)
	a.gain = in.merging(reducers, shuffle, count)
	return []advice{a}
}
