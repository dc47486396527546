package rules

import (
	"cmp"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// What decides the number of a Spark stage's tasks.

// The sources of a stage's number of tasks. A setting binds all the stages that have it as their source.
const (
	fromShufflePartitions  = "spark.sql.shuffle.partitions"
	fromCoalescing         = "adaptive execution"
	fromDefaultParallelism = "spark.default.parallelism"
	fromFileSplits         = "spark.sql.files.maxPartitionBytes"
	fromWholeFiles         = "files that cannot be split"
	fromOtherInput         = "the partitions of an RDD's files, a Hive table or a cache"
	fromDataSource         = "a source other than files"
	fromOneTaskPlan        = "a plan that needs all rows in one task"
	fromCode               = "a number in the code"
)

const (
	mostPartitions = 100_000
	// mostReplayedTasks bounds the tasks that are made up for one replay.
	mostReplayedTasks = 2_000_000
	// partitionBytes is about the most that a well-sized task reads.
	partitionBytes = 128 * mib
)

func (in input) countSource(stage analyzer.Stage) string {
	if _, chosen := in.Job.OperatorIn(stage, analyzer.RepartitionOperator); chosen {
		return fromCode
	}
	if stage.Kind == analyzer.Map {
		return in.inputCountSource(stage)
	}
	if !stage.SQL {
		return in.rddCountSource(stage)
	}
	partitions := in.shufflePartitions()
	switch {
	case stage.Total == partitions:
		return fromShufflePartitions
	case stage.Total < partitions && in.mayBeCoalesced(stage):
		return fromCoalescing
	case stage.Total == 1:
		return fromOneTaskPlan
	}
	return fromCode
}

func (in input) inputCountSource(stage analyzer.Stage) string {
	switch {
	case stage.Counters[inputCounter] == 0:
		return fromDataSource
	case in.readsWholeFiles(stage):
		return fromWholeFiles
	case in.scansFiles(stage):
		return fromFileSplits
	}
	return fromOtherInput
}

// scansFiles tells a query's own scan from the reading of an RDD, a cache or a Hive table, which the settings for
// splits do not bind. Without the job's plans, it takes any stage of a query for one.
func (in input) scansFiles(stage analyzer.Stage) bool {
	_, hasScan := in.Job.OperatorIn(stage, analyzer.ScanOperator)
	return stage.SQL && sizing.Has(in.Job, filePartitionKey) && (hasScan || len(in.Job.Operators) == 0)
}

// rddCountSource knows that without the setting, a shuffle keeps the number of its widest parent.
func (in input) rddCountSource(stage analyzer.Stage) string {
	byDefault := cmp.Or(int(in.amount(defaultParallelismKey)), in.widestParent(stage))
	if stage.Total == byDefault {
		return fromDefaultParallelism
	}
	return fromCode
}

func (in input) shufflePartitions() int { return int(in.amount(in.shufflePartitionsKey())) }

func (in input) shufflePartitionsKey() string {
	if in.coalesces() && in.amount(initialPartitionsKey) > 0 {
		return initialPartitionsKey
	}
	return shufflePartitionsKey
}

// coalesces reports whether adaptive execution merges small partitions.
func (in input) coalesces() bool {
	return in.Job.SettingIsOn(adaptiveExecutionKey) && in.Job.SettingIsOn(coalesceKey)
}

// mayBeCoalesced reports whether the stage's tasks are no larger than adaptive execution makes them.
func (in input) mayBeCoalesced(stage analyzer.Stage) bool {
	const slack = 2
	if !in.coalesces() || !sizing.Has(in.Job, advisorySizeKey) {
		return false
	}
	size := in.amount(advisorySizeKey)
	if in.Job.SettingIsOn(parallelismFirstKey) {
		// It then aims for a task on each core that the job has at that moment, and counts at least two.
		cores := cmp.Or(in.amount(defaultParallelismKey), 2)
		size = min(size, in.dataRead(stage)/cores)
	}
	size = max(size, in.amount(leastPartitionKey))
	each := in.dataRead(stage) / float64(max(stage.Total, 1))
	if stage.Total == 1 {
		return each <= max(size, slack*in.amount(leastPartitionKey))
	}
	return each <= slack*size
}

// readsWholeFiles reports whether a task read more than Spark puts in one split.
func (in input) readsWholeFiles(stage analyzer.Stage) bool {
	const slack = 1.5
	if !in.scansFiles(stage) || in.amount(filePartitionKey) == 0 {
		return false
	}
	// Spark makes splits smaller, down to the cost of opening a file, to give each core one.
	cores := cmp.Or(in.amount(defaultParallelismKey), float64(in.coresWhenPlanned()))
	openCost := in.amount(fileOpenCostKey)
	scan, _ := in.Job.OperatorIn(stage, analyzer.ScanOperator)
	files := max(scan.Files, int64(stage.Total))
	forEachCore := (in.fileBytes(stage) + openCost*float64(files)) / cores
	split := min(in.amount(filePartitionKey), max(forEachCore, openCost))
	return float64(stage.Bytes.Max) > slack*split
}

// coresWhenPlanned is the fewest cores that the driver can have counted on.
func (in input) coresWhenPlanned() int {
	if in.Job.InOneProcess() {
		return in.slots()
	}
	return 2 // executors may register after the first query is planned
}

// widestParent is the most tasks of a stage that this one reads from, or 0.
func (in input) widestParent(stage analyzer.Stage) int {
	widest := 0
	for _, other := range in.Job.Graph {
		if slices.Contains(stage.Parents, other.ID) {
			widest = max(widest, other.Total)
		}
	}
	return widest
}

// dataRead is a stage's input and shuffle, in bytes.
func (in input) dataRead(stage analyzer.Stage) float64 {
	return float64(stage.Counters[inputCounter] + stage.Counters[shuffleReadCounter])
}

// fileBytes is what a scan's splits are cut from, which is more than it reads if it skips columns.
func (in input) fileBytes(stage analyzer.Stage) float64 {
	scan, _ := in.Job.OperatorIn(stage, analyzer.ScanOperator)
	return max(float64(scan.Bytes), in.dataRead(stage))
}

// floodsOtherScans reports whether splits of this size would give some scan far too many tasks.
func (in input) floodsOtherScans(size float64) bool {
	const (
		mostWaves  = 100
		mostGrowth = 4
	)
	return slices.ContainsFunc(in.boundBy(fromFileSplits), func(stage analyzer.Stage) bool {
		return ceilDiv(in.fileBytes(stage), size) > max(mostWaves*in.slots(), mostGrowth*stage.Total)
	})
}

func (in input) boundBy(source string) []analyzer.Stage {
	var bound []analyzer.Stage
	for _, stage := range in.Job.Graph {
		if stage.Total > 0 && in.countSource(stage) == source {
			bound = append(bound, stage)
		}
	}
	return bound
}

// slots is the most tasks that the job's executors could run at once.
func (in input) slots() int {
	if slots := in.Job.Pool.Most * in.Job.Pool.Cores; slots > 0 {
		return slots
	}
	widest := 1
	for _, stage := range in.Job.Graph {
		widest = max(widest, stage.Width)
	}
	return widest
}

// goodCount gives each core two tasks, so that uneven ones even out.
func (in input) goodCount() int { return 2 * in.slots() }
