package rules

import (
	"fmt"
	"math"

	"github.com/hjob-project/hjob/analyzer"
)

// The number of tasks of a Tez vertex that reads input.
//
// Tez groups splits into enough tasks for so many waves of the queue's free containers, but keeps a group between a
// least and a most size. The query fails if the least is over the most, so advice always sets both.

const (
	leastGroupKey = "tez.grouping.min-size"
	mostGroupKey  = "tez.grouping.max-size"
	groupCountKey = "tez.grouping.split-count"

	usualLeastGroup = 50 * mib
	usualMostGroup  = 1024 * mib
)

// grouping is the bounds, in bytes, of a task's input.
type grouping struct {
	least, most float64
}

func (in input) currentGrouping() grouping {
	return grouping{
		least: in.Job.Settings.Number(leastGroupKey, usualLeastGroup),
		most:  in.Job.Settings.Number(mostGroupKey, usualMostGroup),
	}
}

// cappedAt keeps every group within a size.
func (in input) cappedAt(size float64) grouping {
	size = toTwoDigits(size, math.Ceil)
	return grouping{least: max(min(in.currentGrouping().least, size), 1), most: size}
}

// count is how many tasks a vertex would have.
func (g grouping) count(vertex analyzer.Stage) int {
	data := dataOf(vertex)
	if vertex.Kind != analyzer.Map || vertex.Fixed || data == 0 {
		return vertex.Total
	}
	switch each := data / float64(vertex.Total); {
	case each > g.most:
		return ceilDiv(data, g.most)
	case each < g.least:
		return min(ceilDiv(data, g.least), vertex.Total)
	}
	return vertex.Total
}

func (in input) groupingSettings(g grouping) settings {
	advised := settings{leastGroupKey: whole(g.least), mostGroupKey: whole(g.most)}
	if in.Job.Tool == analyzer.Pig {
		// Pig combines splits itself, up to one size.
		size := g.most
		if g.least > in.currentGrouping().least {
			size = g.least
		}
		advised = settings{pigSplitKey: whole(size), maxSplitKey: whole(size)}
	} else if in.Job.Settings.Number(groupCountKey, 0) > 0 {
		advised[groupCountKey] = "0" // it overrules both sizes
	}
	// Grouping only joins splits. Hive cuts files down to the least group, unless this is set.
	if in.Job.Settings.Number(minSplitKey, 0) > g.most {
		advised[minSplitKey] = "1"
	}
	return advised
}

// adviseGrouping fills in the action, the settings and the gain of giving a vertex about target tasks.
func (in input) adviseGrouping(a *advice, vertex analyzer.Stage, target int, g grouping) {
	alone := in.recounted(onlyFor(vertex, target))
	a.gain = in.recounted(g.count)
	if !keepsMostOf(a.gain, alone) {
		a.action = fmt.Sprintf("Read the input of %s in a query of its own, with about %s", vertex.Name, taskCount(target))
		a.say("A split size would apply to the other vertices too, and cost them more than it gains.")
		a.gain = alone
		a.onlyInfo = true
		return
	}
	a.action = fmt.Sprintf("Give %s about %s", vertex.Name, taskCount(g.count(vertex)))
	a.settings = in.groupingSettings(g)
	a.say(in.sideEffect(vertex, g.count))
}

func checkLargeSplitVertex(in input, vertex analyzer.Stage) (advice, bool) {
	// A task with next to no input is waiting for something else.
	const leastSplit = 1 << 10
	if vertex.Kind != analyzer.Map || vertex.Fixed || !in.isHeavy(vertex) {
		return advice{}, false
	}
	data := dataOf(vertex)
	target := min(in.moreTezTasks(vertex), int(data/leastSplit))
	if records := vertex.Counters["MAP_INPUT_RECORDS"]; records > 0 {
		target = int(min(int64(target), records))
	}
	if !worthGrowing(vertex.Total, target) {
		return advice{}, false
	}
	a := advice{summary: heavySummary(vertex), evidence: in.loadOf(vertex), topic: countTopic(vertex)}
	in.adviseGrouping(&a, vertex, target, in.cappedAt(data/float64(target)))
	if splits := vertex.Counters["RAW_INPUT_SPLITS"]; splits < int64(target) {
		a.say("A gzip file, an ORC stripe or a Parquet row group cannot be split: with too few, write more files.")
		a.gain.low = min(a.gain.low, 0)
	}
	return a, in.worthTelling(a.gain)
}

func checkSmallSplitVertex(in input, vertex analyzer.Stage) (advice, bool) {
	data := dataOf(vertex)
	if vertex.Kind != analyzer.Map || vertex.Fixed || data == 0 || !in.tasksAreSmall(vertex, data) {
		return advice{}, false
	}
	target := in.fewerTezTasks(vertex)
	if !worthShrinking(vertex.Total, target) {
		return advice{}, false
	}
	// Tez makes one group more than fit.
	size := toTwoDigits(math.Nextafter(data/float64(target), math.Inf(1)), math.Ceil)
	a := advice{summary: smallSummary(vertex), evidence: in.loadOf(vertex), topic: countTopic(vertex)}
	larger := grouping{least: size, most: in.currentGrouping().most}
	if larger.most < size {
		larger.most = max(size, usualMostGroup) // a low one would cut the session's later queries small too
	}
	in.adviseGrouping(&a, vertex, target, larger)
	if a.settings != nil && size <= in.currentGrouping().least && in.Job.Settings.Number(groupCountKey, 0) <= 0 {
		a.say("This helps if the query had lowered the session's split sizes; " +
			"if not, its splits are in too many buckets or formats to be grouped.")
		a.gain.mayBeNothing = true
	}
	return a, in.worthTelling(a.gain)
}
