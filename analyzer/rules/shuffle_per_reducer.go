package rules

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var shufflePerReducer = Rule{
	ID: "shuffle-per-reducer",
	Doc: "The average reducer fetches over 10 GB (indicators.shuffle_per_reducer), far more than it can sort in " +
		"memory. For Spark and Tez, the stage with the largest shuffle per task is checked.",
	engines:  slices.Concat(mapReduceAndTez, sparkOnly),
	indicate: indicateShufflePerReducer,
	run:      orOnTez(adviseShufflePerReducer, adviseShufflePerVertexTask),
}

func indicateShufflePerReducer(in input) analyzer.Indicator {
	if in.onExecutors() || in.onTez() {
		return indicateShufflePerTask(in)
	}
	reducers := int64(in.Job.Reduces.Total)
	shuffle, known := in.Job.Counters["REDUCE_SHUFFLE_BYTES"]
	switch {
	case !in.Job.Reduces.Counted:
		return in.missing("the number of reducers")
	case reducers == 0:
		return skipped("it has no reducers")
	case !known:
		return in.missing("the size of its shuffle")
	}
	limit := int64(in.settings.Indicators.ShufflePerReducer)
	each := shuffle / reducers
	overByAFraction := each == limit && shuffle%reducers > 0
	return measured(each > limit || overByAFraction, each, limit, units.Bytes(each)+" a reducer")
}

func adviseShufflePerReducer(in input) []advice {
	if in.onExecutors() {
		return adviseShufflePerTask(in)
	}
	return []advice{in.moreReducers()}
}

func indicateShufflePerTask(in input) analyzer.Indicator {
	stage, found := in.largestFetcher()
	switch {
	case len(in.Job.Graph) == 0, !found && in.onTez() && !in.hasCounter(shuffleReadCounter):
		return in.missing("the size of its shuffles")
	case !found && in.Job.State.Live():
		return skipped("no task has read a shuffle yet")
	case !found:
		return skipped("none of its stages read a shuffle")
	}
	limit := int64(in.settings.Indicators.ShufflePerReducer)
	each := fetchedByEach(stage)
	return measured(each > limit, each, limit, units.Bytes(each)+" a task in "+stage.Label())
}

func fetchedByEach(stage analyzer.Stage) int64 {
	if stage.Completed == 0 {
		return 0
	}
	// The counters of a stage that is under way may cover its running tasks too.
	return stage.Counters[shuffleReadCounter] / int64(stage.Completed+stage.Running)
}

func (in input) largestFetcher() (largest analyzer.Stage, found bool) {
	var most int64
	for _, stage := range in.Job.Graph {
		onlyBroadcast := in.onTez() && stage.Kind == analyzer.Map
		if each := fetchedByEach(stage); each > most && !onlyBroadcast {
			most = each
			largest = stage
		}
	}
	return largest, most > 0
}

func adviseShufflePerTask(in input) []advice {
	stage, _ := in.largestFetcher()
	fetched := float64(fetchedByEach(stage)) * float64(stage.Total)
	plan := in.morePartitions([]analyzer.Stage{stage}, func(analyzer.Stage) int {
		return ceilDiv(fetched, reducerBytes)
	})
	return []advice{{
		summary: "each task of stage " + stage.ID + " fetches too much",
		action:  plan.action,
		evidence: fmt.Sprintf("In %s, %s fetched %s each.",
			stageTitle(stage), units.Plural(stage.Total, "task"), units.Bytes(fetchedByEach(stage))),
		settings: plan.settings,
		topic:    countTopic(stage),
	}}
}
