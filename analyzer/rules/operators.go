package rules

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// What the rules on a query's plan share.

const (
	broadcastKey         = "spark.sql.autoBroadcastJoinThreshold"
	adaptiveBroadcastKey = "spark.sql.adaptive.autoBroadcastJoinThreshold"

	usualThreshold = 10 * mib // Spark's default for both

	// fullFile is a good size for a file.
	fullFile = 128 * mib
)

// bestOperator makes a rule's run from a check of one operator in the stage that ran it. A job that has a fault in
// one query often has it in many, so only the advice that gains most is given.
func bestOperator(
	kind analyzer.OperatorKind,
	check func(in input, operator analyzer.Operator, stage analyzer.Stage) []advice,
) func(input) []advice {
	return func(in input) []advice {
		var best []advice
		for _, operator := range in.Job.Operators {
			if operator.Kind != kind {
				continue
			}
			stage, known := in.longestOf(operator.Stages...)
			if !known {
				continue
			}
			found := check(in, operator, stage)
			if len(found) > 0 && (best == nil || found[0].gain.wall > best[0].gain.wall) {
				best = found
			}
		}
		return best
	}
}

// longestOf returns the one of some stages that had most work, if the job has any of them.
func (in input) longestOf(ids ...string) (analyzer.Stage, bool) {
	var longest analyzer.Stage
	found := false
	for _, stage := range in.Job.Graph {
		if !slices.Contains(ids, stage.ID) || stage.Total == 0 {
			continue
		}
		if !found || in.work(stage) > in.work(longest) {
			longest = stage
			found = true
		}
	}
	return longest, found
}

// inStage writes where something happened: "in stage 3 (select a from t)".
func inStage(stage analyzer.Stage) string { return "in " + stageTitle(stage) }

// shortenedBy is the gain from taking so much time out of a stage's tasks, each in proportion.
func (in input) shortenedBy(stage analyzer.Stage, taskTime time.Duration, doubt float64) gain {
	if in.work(stage) <= 0 {
		return gain{}
	}
	return in.retimed(stage, in.timesLess(stage, taskTime, 1), doubt)
}

// withDriver adds time that the driver would save, of which the replay knows nothing. It may overlap other work.
func (g gain) withDriver(saved time.Duration) gain {
	g.wall += saved
	g.high += saved
	return g
}

// isNoticeable reports whether a gain is more than two runs of a job differ by anyway.
func (in input) isNoticeable(saved gain) bool {
	const leastShare = 0.02
	duration, _ := in.Job.Duration(in.Now)
	return saved.wall >= max(time.Second, scale(duration, leastShare))
}

// driverHeap is in bytes.
func (in input) driverHeap() float64 {
	const usualHeap = 1024 * mib
	if heap, known := in.Job.SettingAmount(in.Job.Profile().Master.Heap); known {
		return heap
	}
	return usualHeap
}

// smallestHeap is the driver's or an executor's, in bytes. A broadcast table has to fit in both.
func (in input) smallestHeap() float64 {
	if heap, known := in.Job.Heap(analyzer.Map); known {
		return min(float64(heap)*mib, in.driverHeap())
	}
	return in.driverHeap()
}

func (in input) hasKey(key string) bool {
	name, has := in.Job.Profile().KeyIn(in.Job.Version, key)
	return has && name == key
}

// sizeSetting rounds up to whole MiB, and writes plain bytes: Spark before 2.3 takes no unit for these settings.
func sizeSetting(size float64) string { return whole(roundUp(size, mib)) }

func rowCount(rows int64) string { return units.Count(rows) + " rows" }
