package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

var tooManyPartitions = Rule{
	ID: "too-many-partitions",
	Doc: "A Spark stage has many tasks with almost nothing to do, so most of its time is spent starting them. " +
		"A lower number is advised only if it suits every stage that the setting applies to.",
	Limits: []Limit{
		{Name: "tasks", Value: 200.0, Doc: "minimum number of tasks"},
		{Name: "task_time", Value: units.Span(time.Second), Doc: "maximum duration of the median task"},
		{Name: "bytes", Value: units.Size(4e6), Doc: "maximum data for the average task"},
		{Name: "time", Value: units.Span(5 * time.Second), Doc: "minimum saving in wall time"},
	},
	engines: sparkOnly,
	run:     checkTooManyPartitions,
}

func checkTooManyPartitions(in input) []advice {
	if in.Job.Stream {
		return nil // its checkpoint fixes the number
	}
	var found []advice
	for _, stages := range in.alikeStages(in.lostToTinyTasks, in.countSource) {
		plan, possible := in.fewerPartitions(stages)
		if !possible {
			continue
		}
		worst := stages[0]
		a := advice{
			summary:  fmt.Sprintf("stage %s has too many tiny tasks", worst.ID),
			action:   plan.action,
			evidence: fmt.Sprintf("In %s, %s.%s", stageTitle(worst), in.tasksAndTheirLoad(worst), alsoIn(stages)),
			settings: plan.settings,
			gain:     in.merged(plan),
			topics:   countTopics(stages),
		}
		if in.gainsEnough(a.gain) {
			found = append(found, a)
		}
	}
	return found
}

func (in input) lostToTinyTasks(stage analyzer.Stage) time.Duration {
	many := float64(stage.Total) >= in.limit("tasks") && worthShrinking(stage.Total, in.neededTasks(stage))
	brief := stage.Times.Count > 0 && millis(stage.Times.Median) < in.timeLimit("task_time")
	if !many || !brief || in.dataMoved(stage)/float64(stage.Total) > in.limit("bytes") {
		return 0
	}
	const leastShare = 0.25 // of the average task
	if in.fixedCost(stage) < scale(in.mean(stage), leastShare) {
		return 0
	}
	return scale(in.fixedCost(stage), float64(stage.Total))
}

// dataMoved is the bytes that a stage read or wrote, whichever is more.
func (in input) dataMoved(stage analyzer.Stage) float64 {
	return max(in.dataRead(stage), float64(stage.Counters[shuffleWriteCounter]+stage.Counters[outputCounter]))
}

// fixedCost is the part of a tiny task's time that it would take with no data at all.
func (in input) fixedCost(stage analyzer.Stage) time.Duration {
	const slowMiBPerSecond = 10
	// Starting a task's code takes longer if it talks to a Python worker, or opens a file.
	const (
		inJVM             = 50 * time.Millisecond
		withFilesOrPython = 250 * time.Millisecond
	)
	setUp := inJVM
	usesFiles := stage.Counters[inputCounter] > 0 || stage.Counters[outputCounter] > 0
	if usesFiles || (in.Job.RunsPython() && !stage.SQL) {
		setUp = withFilesOrPython
	}
	reading := atRate(in.dataMoved(stage)/float64(stage.Total), slowMiBPerSecond)
	// The mean would count the work of a few large tasks among many empty ones.
	usual := min(in.mean(stage), millis(stage.Times.P75))
	return max(min(usual-reading, outsideCode(stage)+setUp), 0)
}

// neededTasks is the fewest that keep the cores busy, and each task's data and time modest.
func (in input) neededTasks(stage analyzer.Stage) int {
	const longestTask = time.Minute
	if stage.Counters[analyzer.CounterSpilledToDisk] > 0 {
		return stage.Total
	}
	// Shuffled data grows several times over when it is unpacked.
	forData := ceilDiv(in.dataMoved(stage), partitionBytes/4)
	return max(in.goodCount(), forData, ceilDiv(in.work(stage), longestTask))
}

// fewerPartitions plans for stages with the same countSource, the worst first. It reports false for small files
// that a query reads, which have a rule of their own.
func (in input) fewerPartitions(stages []analyzer.Stage) (plan repartitioning, possible bool) {
	plan = repartitioning{counts: map[string]int{}, doubt: 0.4}
	for _, stage := range stages {
		plan.counts[stage.ID] = in.neededTasks(stage)
	}
	worst := stages[0]
	count := plan.counts[worst.ID]
	switch in.countSource(worst) {
	case fromShufflePartitions:
		in.fewerShufflePartitions(&plan, worst)
	case fromDefaultParallelism:
		bound := in.boundBy(fromDefaultParallelism)
		plan.action = fmt.Sprintf("Pass %d as the number of partitions to the shuffle before stage %s", count, worst.ID)
		if needed := in.neededByAll(bound); worthShrinking(worst.Total, needed) {
			plan.action = fmt.Sprintf("Use %s, unless the code gives a number", units.Plural(needed, "partition"))
			plan.settings = settings{defaultParallelismKey: whole(needed)}
			plan.setAll(bound, needed)
		}
	case fromFileSplits:
		return plan, in.largerSplits(&plan, worst)
	case fromCoalescing:
		return plan, false // adaptive execution was told to make them this small
	case fromOtherInput, fromWholeFiles:
		plan.action = fmt.Sprintf("Call coalesce(%d) on the input of stage %s, or merge its files", count, worst.ID)
	case fromDataSource:
		plan.action = fmt.Sprintf("Have the source of stage %s make %d partitions", worst.ID, count)
	default:
		plan.action = fmt.Sprintf("Ask for %d partitions where the code asks for %s, as in repartition()",
			count, units.Count(worst.Total))
	}
	return plan, true
}

func (in input) neededByAll(stages []analyzer.Stage) int {
	needed := 1
	for _, stage := range stages {
		needed = max(needed, in.neededTasks(stage))
	}
	return needed
}

func (in input) fewerShufflePartitions(plan *repartitioning, worst analyzer.Stage) {
	bound := in.boundBy(fromShufflePartitions)
	needed := in.neededByAll(slices.Concat(bound, in.boundBy(fromCoalescing)))
	switch {
	case worthShrinking(worst.Total, needed):
		plan.action = "Use " + units.Plural(needed, "shuffle partition")
		plan.settings = settings{in.shufflePartitionsKey(): whole(needed)}
		plan.setAll(bound, needed)
	case !in.coalesces() && sizing.Has(in.Job, coalesceKey):
		plan.action = "Have adaptive execution merge small partitions, since other stages need that many"
		plan.settings = settings{adaptiveExecutionKey: "true", coalesceKey: "true"}
		// The job has this value already, so it is not shown. Naming the key makes it a topic of this advice, which
		// keeps out advice for more partitions: those would only be merged again.
		plan.settings[shufflePartitionsKey] = whole(worst.Total)
	default:
		plan.action = fmt.Sprintf("Set %s to %d in the code, for the query of stage %s alone: other stages need more",
			shufflePartitionsKey, plan.counts[worst.ID], worst.ID)
	}
}

// largerSplits reports whether it is a low setting that makes a scan's tasks small, and plans to raise it.
func (in input) largerSplits(plan *repartitioning, worst analyzer.Stage) bool {
	current := in.amount(filePartitionKey)
	size := min(in.fileBytes(worst)/float64(plan.counts[worst.ID]), partitionBytes)
	splitsAreFull := in.fileBytes(worst)/float64(worst.Total) >= current/2
	if !splitsAreFull || size < 2*current {
		return false
	}
	for _, stage := range in.boundBy(fromFileSplits) {
		count := min(ceilDiv(in.fileBytes(stage), size), stage.Total)
		if count < stage.Total && count < in.slots() && in.work(stage) > in.work(worst)/10 {
			return false // that scan would no longer fill the cores
		}
		plan.counts[stage.ID] = max(count, 1)
	}
	plan.action = "Read splits of " + memory(size/mib)
	plan.settings = settings{filePartitionKey: sizing.Size(size)}
	return true
}

// merged is the gain from a plan for fewer tasks.
func (in input) merged(plan repartitioning) gain {
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: plan.doubt}
	var saved time.Duration
	for _, stage := range in.Job.Graph {
		count, changed := plan.counts[stage.ID]
		if !changed || count >= stage.Total {
			continue
		}
		cost := in.fixedCost(stage)
		times := in.recut(stage, count, cost)
		times[0] = max(times[0], millis(stage.Times.Max)) // the largest partition gets no smaller
		change.Tasks[stage.ID] = times
		saved += scale(cost, float64(stage.Total-count))
	}
	saving := in.replayed(change)
	saving.containers = in.containerTime(saved)
	return saving
}
