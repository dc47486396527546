package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// The ways in which Hive's settings can give a vertex another number of reducers.

// hivePlans lists the ways to give a vertex about target tasks, the one that binds later queries least first.
func (in input) hivePlans(vertex analyzer.Stage, target int) []reducerPlan {
	if target > vertex.Total {
		most := target
		for _, other := range in.Job.Graph {
			if isAdjustable(other) {
				most = max(most, other.Total)
			}
		}
		return []reducerPlan{in.cappedPlan(vertex, target, most)}
	}
	var plans []reducerPlan
	if in.followsBytes(vertex) {
		plans = append(plans, in.scaledPlan(vertex, target))
	}
	plans = append(plans, in.cappedPlan(vertex, target, target))
	if !in.mayBeForced(vertex) {
		plans = append(plans, in.measuredPlan(vertex, target))
	}
	return plans
}

func (in input) isForced() bool { return in.Job.Settings.Number(reducesKey, 0) > 0 }

// mayBeForced is true too if all vertices have the same count, as they would after a SET that Tez did not record.
func (in input) mayBeForced(vertex analyzer.Stage) bool {
	differs := func(other analyzer.Stage) bool { return isAdjustable(other) && other.Total != vertex.Total }
	return in.isForced() || !slices.ContainsFunc(in.Job.Graph, differs)
}

// estimateOf is about what Hive took a vertex's data for, if its count came from the recorded settings.
func (in input) estimateOf(vertex analyzer.Stage) (float64, bool) {
	each, known := in.Job.SettingAmount(hiveBytesKey)
	most, _ := in.Job.SettingAmount(hiveMostKey)
	const fewestTelling = 3 // Hive gives one task to any small estimate, and may double that
	telling := vertex.Total >= fewestTelling && float64(vertex.Total) < most
	return each * float64(vertex.Total), known && each > 0 && telling && !in.isForced()
}

// followsBytes reports whether the recorded bytes for a reducer are small, and explain a vertex's count.
func (in input) followsBytes(vertex analyzer.Stage) bool {
	const mostOverestimate = 100
	estimate, known := in.estimateOf(vertex)
	each := estimate / float64(vertex.Total)
	return known && each < tezTaskBytes/2 && estimate <= mostOverestimate*dataOf(vertex)
}

// scaledPlan raises the bytes for a reducer, which divides every vertex's count alike.
func (in input) scaledPlan(vertex analyzer.Stage, target int) reducerPlan {
	estimate, _ := in.estimateOf(vertex)
	was := estimate / float64(vertex.Total)
	each := toTwoDigits(estimate/float64(target), math.Ceil)
	return reducerPlan{
		settings: settings{hiveBytesKey: whole(each)},
		count: func(other analyzer.Stage) int {
			if !isAdjustable(other) {
				return other.Total
			}
			return ceilDiv(was*float64(other.Total), each)
		},
		how: "Hive divides its estimate of the data by the bytes for a reducer, which were " + bytes(was) + ".",
	}
}

// cappedPlan sets the bytes for a reducer low enough to reach the target, and a maximum that stops the count there.
// It works however far Hive overestimates, and whatever the query had set.
func (in input) cappedPlan(vertex analyzer.Stage, target, most int) reducerPlan {
	// An estimate that gave one or two tasks may be any amount too low. Where the maximum decides, aiming low is free.
	const underestimate = 4
	least := dataOf(vertex)
	if estimate, known := in.estimateOf(vertex); known {
		least = min(least, estimate)
	} else if most == target {
		least /= underestimate
	}
	each := toTwoDigits(least/float64(target), math.Floor)

	plan := reducerPlan{
		settings: settings{hiveBytesKey: whole(each), hiveMostKey: whole(most)},
		how:      "Hive divides its estimate of the data, not the real size, so the maximum keeps the count in bounds.",
	}
	if least == 0 {
		plan.settings = settings{reducesKey: whole(target)}
		plan.how = "hjob does not have the size of its input, so it can only force the count."
	} else if in.mayBeForced(vertex) {
		plan.settings[reducesKey] = "-1"
		plan.how += " The value -1 cancels any forced number of reducers."
	}
	plan.count = func(other analyzer.Stage) int {
		switch {
		case !isAdjustable(other):
			return other.Total
		case least == 0:
			return target
		}
		estimate, known := in.estimateOf(other)
		if !known {
			estimate = dataOf(other)
		}
		count := max(ceilDiv(estimate, each), 1)
		if other.ID == vertex.ID {
			count = max(count, target)
		}
		return min(count, most)
	}
	return plan
}

// measuredPlan has Tez merge each vertex's tasks by the data that really comes, which spares a large one.
func (in input) measuredPlan(vertex analyzer.Stage, target int) reducerPlan {
	// Hive leaves a vertex alone if this share of its tasks is under one.
	share := roundUp(1000*float64(target)/float64(vertex.Total), 1) / 1000
	each, known := in.Job.SettingAmount(hiveBytesKey)
	if !known || each <= 0 {
		each = tezTaskBytes
	}
	return reducerPlan{
		settings: settings{
			autoParallelismKey:              "true",
			"hive.tez.min.partition.factor": fmt.Sprint(share),
			"hive.tez.max.partition.factor": "1",
		},
		count: func(other analyzer.Stage) int {
			fewest := int(share * float64(other.Total))
			if !isAdjustable(other) || fewest < 1 {
				return other.Total
			}
			return min(max(ceilDiv(dataOf(other), each), fewest), other.Total)
		},
		how: "A lower maximum would leave a larger vertex too few tasks, so this setting has Tez size each vertex by the " +
			"data that it really gets.",
	}
}
