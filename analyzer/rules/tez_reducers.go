package rules

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// The number of tasks of a Tez vertex that reads a shuffle.
//
// Hive gives each such vertex its estimate of the data over the bytes for a reducer, up to a maximum, unless the plan
// or mapreduce.job.reduces fixes the number. The estimate is not recorded, and can be far from the truth.

const autoParallelismKey = "hive.tez.auto.reducer.parallelism"

// reducerPlan is a way to change the number of a vertex's tasks.
type reducerPlan struct {
	settings settings
	count    func(analyzer.Stage) int // what each vertex would then have
	how      string                   // a sentence
}

func checkHeavyReducerVertex(in input, vertex analyzer.Stage) (advice, bool) {
	if vertex.Kind != analyzer.Reduce || !in.isHeavy(vertex) {
		return advice{}, false
	}
	target := max(in.moreTezTasks(vertex), in.fewestReducers(2*float64(vertex.Counters[shuffleReadCounter])))
	if !worthGrowing(vertex.Total, target) {
		return advice{}, false
	}
	a := in.moreVertexReducers(vertex, target)
	return a, in.worthTelling(a.gain)
}

// moreVertexReducers advises a higher count, or a change to the query where no count can help.
func (in input) moreVertexReducers(vertex analyzer.Stage, target int) advice {
	a := advice{summary: heavySummary(vertex), evidence: in.loadOf(vertex), topic: countTopic(vertex)}
	keys := int(vertex.Counters["REDUCE_INPUT_GROUPS"])
	keysKnown := keys > 0 && in.countersAreFinal()
	switch {
	case vertex.Fixed:
		a.action = "Change the program, whose plan fixes the number of tasks of " + vertex.Name
		if in.Job.Tool == analyzer.Hive {
			a.action = "Change the query: give " + vertex.Name + " fewer rows, as with a LIMIT, " +
				"or use DISTRIBUTE BY with SORT BY in place of ORDER BY"
			a.say("Hive fixes its number of tasks, as for ORDER BY, a total over all rows or buckets, whatever is set.")
		}
	case keysKnown && keys <= vertex.Total:
		a.action = "Change the query to spread the rows of " + vertex.Name + " over more keys"
		a.say(fmt.Sprintf("It has only %s, so more tasks would sit idle.", units.Plural(keys, "key")))
	default:
		if keysKnown {
			target = min(target, keys)
		}
		in.adviseReducers(&a, vertex, target)
		return a
	}
	// The work can be spread only by another query, whose time is a guess.
	a.gain = in.spreading(vertex, target)
	a.gain.low = 0
	return a
}

func checkSmallReducerVertex(in input, vertex analyzer.Stage) (advice, bool) {
	_, hasShuffle := vertex.Counters[shuffleReadCounter]
	if !isAdjustable(vertex) || !hasShuffle || !in.tasksAreSmall(vertex, dataOf(vertex)) {
		return advice{}, false
	}
	target := in.fewerTezTasks(vertex)
	if !worthShrinking(vertex.Total, target) {
		return advice{}, false
	}
	a := advice{summary: smallSummary(vertex), evidence: in.loadOf(vertex), topic: countTopic(vertex)}
	in.adviseReducers(&a, vertex, target)
	return a, in.worthTelling(a.gain)
}

func isAdjustable(vertex analyzer.Stage) bool {
	return vertex.Kind == analyzer.Reduce && !vertex.Fixed && vertex.Total > 0
}

// adviseReducers fills in the action, the settings and the gain of giving a vertex about target tasks.
func (in input) adviseReducers(a *advice, vertex analyzer.Stage, target int) {
	a.action = fmt.Sprintf("Give %s %s", vertex.Name, taskCount(target))
	a.gain = in.recounted(onlyFor(vertex, target))
	switch in.Job.Tool {
	case analyzer.Hive:
	case analyzer.Pig:
		a.action += ", on the statement that it runs"
		a.lines = []string{"PARALLEL " + whole(target)}
		return
	default:
		a.action += ", where the program creates that vertex"
		return
	}

	for _, plan := range in.hivePlans(vertex, target) {
		saved := in.recounted(plan.count)
		if in.suitsOthers(plan, vertex) && keepsMostOf(saved, a.gain) {
			a.action = fmt.Sprintf("Give %s about %s", vertex.Name, taskCount(plan.count(vertex)))
			a.settings = plan.settings
			a.gain = saved
			a.say(plan.how)
			a.say(in.sideEffect(vertex, plan.count))
			return
		}
	}
	a.action += ": gather statistics for its tables and their columns, or run that step as a query of its own"
	a.say("A setting would apply to the other vertices too, and cost them more than it gains.")
	a.onlyInfo = true
}

func onlyFor(vertex analyzer.Stage, tasks int) func(analyzer.Stage) int {
	return func(other analyzer.Stage) int {
		if other.ID == vertex.ID {
			return tasks
		}
		return other.Total
	}
}

// keepsMostOf compares the gain from a setting with that from changing one vertex alone.
func keepsMostOf(saved, alone gain) bool { return saved.wall >= alone.wall-alone.wall.Abs()/2 }

// suitsOthers is false if a plan would leave another vertex with fewer tasks than its data needs.
func (in input) suitsOthers(plan reducerPlan, vertex analyzer.Stage) bool {
	return !slices.ContainsFunc(in.Job.Graph, func(other analyzer.Stage) bool {
		if other.ID == vertex.ID || !isAdjustable(other) {
			return false
		}
		needed := min(other.Total, ceilDiv(dataOf(other), reducerBytes))
		return plan.count(other) < needed
	})
}

// sideEffect is a sentence on the other vertex whose number of tasks would change most, or nothing.
func (in input) sideEffect(vertex analyzer.Stage, count func(analyzer.Stage) int) string {
	sentence := ""
	most := 0
	for _, other := range in.Job.Graph {
		if other.ID == vertex.ID || other.Total == 0 {
			continue
		}
		then := max(count(other), 1)
		if change := max(then-other.Total, other.Total-then); change > most {
			most = change
			sentence = fmt.Sprintf("%s would go from %s to about %s, which the gain allows for.",
				other.Name, taskCount(other.Total), units.Count(then))
		}
	}
	return sentence
}
