package rules

import (
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
)

// remedySkewOnTez is for a vertex whose slowest task got far more data than the others.
func (in input) remedySkewOnTez(a *advice, vertex analyzer.Stage) {
	hot := vertex.Slowest.Work
	typical := vertex.Typical.Work
	switch {
	case vertex.Kind == analyzer.Map:
		in.remedyInputSkew(a, vertex)
	case gotMoreKeys(hot, typical):
		a.action = "Change what the rows of " + vertex.Name + " are distributed by: most keys go to one task"
	default:
		a.action = in.hotKeyAction(vertex)
		a.say("One key is hot, so more tasks would not help.")
		if in.Job.Tool == analyzer.Hive {
			in.remedyHotKeyInHive(a, vertex)
		}
	}
	a.say(in.placeOnPath(vertex))
}

func (in input) remedyInputSkew(a *advice, vertex analyzer.Stage) {
	const mostPieces = 8
	hot := float64(vertex.Slowest.Work.Bytes)
	typical := float64(vertex.Typical.Work.Bytes)
	read, _ := vertex.Counters.Distributed("BYTES_READ")
	if vertex.Fixed || read == 0 || hot < 2*max(typical, smallestSplit) {
		a.action = "Even out the files or buckets that " + vertex.Name + " reads: some hold far more rows than others"
		return
	}
	// A scan of some columns reads less than its splits hold.
	size := max(typical, hot/mostPieces, smallestSplit) * dataOf(vertex) / float64(read)
	capped := in.cappedAt(size)
	costToOthers := -in.recounted(func(other analyzer.Stage) int {
		if other.ID == vertex.ID {
			return other.Total
		}
		return capped.count(other)
	}).wall
	if costToOthers > a.gain.wall/2 {
		a.action = "Write the largest files that " + vertex.Name + " reads in smaller pieces"
		a.say("Smaller splits would apply to the other vertices too, and cost them more than they gain.")
		return
	}
	a.action = "Cap the size of a split; if the large files are gzip, write them smaller"
	a.settings = in.groupingSettings(capped)
}

// remedyHotKeyInHive adds a setting where one is known to help. hive.optimize.skewjoin does nothing on Tez.
func (in input) remedyHotKeyInHive(a *advice, vertex analyzer.Stage) {
	const skewKey = "hive.groupby.skewindata"
	parents := in.parentsOf(vertex)
	if len(parents) == 2 && !in.queryHas("union") {
		in.adviseMapJoin(a, vertex, parents)
		return
	}
	if len(parents) != 1 {
		return
	}
	a.action = "Change the query: filter out or salt the hot key (often NULL) that " + vertex.Name +
		" is grouped, partitioned or distributed by"
	// With one of these the vertex may be something else, and with DISTINCT the setting can fail the query.
	others := []string{" over", "distinct", "distribute by", "cluster by", "rollup", "cube", "grouping sets", "…"}
	if !in.queryHas("group by") || slices.ContainsFunc(others, in.queryHas) || in.Job.SettingIsOn(skewKey) {
		return
	}
	if in.Job.Settings.Is("hive.map.aggr", false) {
		a.action = "Aggregate in the maps, so that " + vertex.Name + " gets few rows for the hot key"
		a.settings = settings{"hive.map.aggr": "true"}
		return
	}
	a.action = "Have Hive spread the hot key of " + vertex.Name + " over all tasks first, at the cost of a further vertex"
	a.settings = settings{skewKey: "true"}
	a.gain.low = min(a.gain.low, 0)
}

// adviseMapJoin is for a join whose smaller side would fit a task's heap.
func (in input) adviseMapJoin(a *advice, join analyzer.Stage, sides []analyzer.Stage) {
	const (
		sizeKey = "hive.auto.convert.join.noconditionaltask.size"
		// A hash table, and Hive's estimate of one, is several times the size of its rows.
		inMemory    = 10
		shareOfHeap = 1.0 / 3
	)
	small := sides[0]
	large := sides[1]
	if large.Counters[vertexOutputCounter] < small.Counters[vertexOutputCounter] {
		small, large = large, small
	}
	rows := float64(small.Counters[vertexOutputCounter])
	heap, known := in.Job.Heap(analyzer.Map)
	allowed, _ := in.Job.SettingAmount(sizeKey)
	needed := toTwoDigits(inMemory*rows, math.Ceil)
	fits := known && rows > 0 && needed <= shareOfHeap*float64(heap)*mib
	if !fits || in.queryHas("full ") {
		return
	}
	// The join's work would move into the tasks of its large side, which may be too few for it.
	joining := forecast.TaskTimes(in.Job, large)
	for i := range joining {
		joining[i] += in.work(join) / time.Duration(len(joining))
	}
	saved := in.replayed(forecast.Change{
		Tasks: map[string][]time.Duration{large.ID: joining, join.ID: {0}},
		Doubt: evenedDoubt,
	})
	if !keepsMostOf(saved, a.gain) {
		a.action = "Change the query: filter out or salt the hot key (often NULL) that " + join.Name + " joins on"
		a.say("A map join would leave all that work to " + large.Name + ", which has " + taskCount(large.Total) + ".")
		return
	}
	a.gain = saved
	a.action = "Make it a map join, which broadcasts the " + bytes(rows) + " of " + small.Name
	a.settings = settings{"hive.auto.convert.join": "true", sizeKey: whole(max(needed, allowed))}
	a.say("Hive goes by its estimate of that side, and cannot broadcast the preserved side of an outer join.")
	a.gain.low = min(a.gain.low, 0)
}
