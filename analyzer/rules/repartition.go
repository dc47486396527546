package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// How to change the number of a Spark stage's tasks, and what the new tasks would take.

// launchCost is what one more task would add to a stage.
func (in input) launchCost(stage analyzer.Stage) time.Duration {
	// An executor's first task also loads classes, which more tasks would not do again.
	const (
		least = 10 * time.Millisecond
		most  = 100 * time.Millisecond
	)
	return min(max(outsideCode(stage), least), most, in.mean(stage))
}

// outsideCode is the time that the average task took to be sent, unpacked and reported.
func outsideCode(stage analyzer.Stage) time.Duration {
	running, known := stage.Counters[analyzer.CounterRunMillis]
	if !known || stage.Completed == 0 {
		return 0
	}
	return max(millis(stage.Counters[analyzer.CounterTaskMillis]-running), 0) / time.Duration(stage.Completed)
}

// recut gives the times of count even tasks that do a stage's work, and each cost so much besides.
func (in input) recut(stage analyzer.Stage, count int, cost time.Duration) []time.Duration {
	work := scale(max(in.mean(stage)-cost, 0), float64(stage.Total))
	return slices.Repeat([]time.Duration{cost + work/time.Duration(count)}, count)
}

// repartitioning is a way to change some stages' number of tasks.
type repartitioning struct {
	action   string
	settings settings       // empty if only the code can do it
	counts   map[string]int // by id, for every stage that it would change
	doubt    float64        // of what the new tasks would take
}

// morePartitions plans for stages with the same countSource, the worst first, to get the tasks that they want.
func (in input) morePartitions(stages []analyzer.Stage, want func(analyzer.Stage) int) repartitioning {
	const (
		evenDoubt  = 0.15
		guessDoubt = 0.4
	)
	plan := repartitioning{counts: map[string]int{}, doubt: evenDoubt}
	most := 0
	for _, stage := range stages {
		plan.counts[stage.ID] = min(want(stage), mostPartitions)
		most = max(most, plan.counts[stage.ID])
	}
	worst := stages[0]
	count := plan.counts[worst.ID]
	source := in.countSource(worst)
	switch source {
	case fromShufflePartitions, fromCoalescing:
		in.moreShufflePartitions(&plan, stages, most)
	case fromDefaultParallelism:
		plan.action = fmt.Sprintf("Use %s, unless the code gives a number", units.Plural(most, "partition"))
		plan.settings = settings{defaultParallelismKey: whole(most)}
		plan.setAll(in.boundBy(source), most)
	case fromFileSplits:
		plan.doubt = guessDoubt
		in.moreSplits(&plan, stages)
	case fromWholeFiles:
		plan.doubt = guessDoubt
		plan.action = fmt.Sprintf("Write the input of stage %s in %d files or in a format that can be split, "+
			"unlike gzip; or drop a coalesce() that follows it", worst.ID, count)
	case fromOtherInput:
		plan.doubt = guessDoubt
		plan.action = fmt.Sprintf("Use %d partitions for the input of stage %s, when it is read or before it is cached",
			count, worst.ID)
	case fromDataSource:
		plan.action = fmt.Sprintf("Have the source of stage %s make %d partitions, "+
			"as with numPartitions for JDBC or numSlices for parallelize", worst.ID, count)
	case fromOneTaskPlan:
		plan.doubt = guessDoubt
		plan.action = "Change what puts all of stage " + worst.ID + " in one task: " +
			"coalesce(1), repartition(1), a limit, or a window without PARTITION BY"
	default:
		plan.action = fmt.Sprintf("Ask for %d partitions where the code asks for %d, as in repartition() or coalesce()",
			count, worst.Total)
	}
	return plan
}

func (p *repartitioning) setAll(stages []analyzer.Stage, count int) {
	for _, stage := range stages {
		p.counts[stage.ID] = count
	}
}

// moreShufflePartitions also keeps adaptive execution from merging them again.
func (in input) moreShufflePartitions(plan *repartitioning, stages []analyzer.Stage, most int) {
	partitions := max(most, in.shufflePartitions())
	plan.action = "Use " + units.Plural(partitions, "shuffle partition")
	plan.settings = settings{in.shufflePartitionsKey(): whole(partitions)}
	if !in.coalesces() {
		plan.setAll(in.boundBy(fromShufflePartitions), partitions)
		return
	}
	size := in.amount(advisorySizeKey)
	for _, stage := range stages {
		size = min(size, max(in.dataRead(stage)/float64(plan.counts[stage.ID]), 1))
	}
	if size < in.amount(advisorySizeKey) {
		plan.settings[advisorySizeKey] = sizing.Size(size)
	}
	if size/2 < in.amount(leastPartitionKey) {
		plan.settings[leastPartitionKey] = sizing.Size(size / 2)
	}
	if partitions == in.shufflePartitions() {
		plan.action = "Have adaptive execution make smaller tasks, of " + memory(size/mib)
	}
	for _, stage := range slices.Concat(in.boundBy(fromShufflePartitions), in.boundBy(fromCoalescing)) {
		plan.counts[stage.ID] = max(min(ceilDiv(in.dataRead(stage), size), partitions), stage.Total)
	}
}

func (in input) moreSplits(plan *repartitioning, stages []analyzer.Stage) {
	size := cmp.Or(in.amount(filePartitionKey), partitionBytes)
	for _, stage := range stages {
		size = min(size, max(in.fileBytes(stage)/float64(plan.counts[stage.ID]), 1))
	}
	worst := stages[0]
	if in.floodsOtherScans(size) || size >= in.amount(filePartitionKey) {
		plan.action = fmt.Sprintf("Call repartition(%d) straight after reading the input of stage %s",
			plan.counts[worst.ID], worst.ID)
		return
	}
	plan.action = "Read splits of " + memory(size/mib) + "; if the files are gzip, write more of them"
	plan.settings = settings{filePartitionKey: sizing.Size(size)}
	for _, stage := range in.boundBy(fromFileSplits) {
		plan.counts[stage.ID] = max(ceilDiv(in.fileBytes(stage), size), stage.Total)
	}
}

// split is the change that a plan for more tasks makes. A stage with a long tail gains nothing by it.
func (in input) split(plan repartitioning) forecast.Change {
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: plan.doubt}
	room := mostReplayedTasks
	for _, stage := range in.Job.Graph {
		if count := plan.counts[stage.ID]; count > stage.Total && count <= room && !hasLongTail(stage) {
			change.Tasks[stage.ID] = in.recut(stage, count, in.launchCost(stage))
			room -= count
		}
	}
	return change
}
