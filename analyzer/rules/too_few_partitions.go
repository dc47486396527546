package rules

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var tooFewPartitions = Rule{
	ID: "too-few-partitions",
	Doc: "A Spark stage has fewer tasks than its executors have cores, and they run for long. " +
		"The advice names what decided their number: a setting, adaptive execution, the input's files or the code.",
	Limits: []Limit{
		{Name: "task_time", Value: units.Span(5 * time.Second), Doc: "minimum duration of the average task"},
		{Name: "time", Value: units.Span(10 * time.Second), Doc: "minimum saving in wall time"},
	},
	engines: sparkOnly,
	run:     checkTooFewPartitions,
}

func checkTooFewPartitions(in input) []advice {
	executors := in.executorsWithinReach()
	slots := max(executors*in.Job.Pool.Cores, in.slots())
	lost := func(stage analyzer.Stage) time.Duration {
		if !worthGrowing(stage.Total, slots) || in.mean(stage) < in.timeLimit("task_time") || !in.divisible(stage) {
			return 0
		}
		return scale(in.mean(stage), 1-float64(stage.Total)/float64(slots))
	}
	var found []advice
	for _, stages := range in.alikeStages(lost, in.countSource) {
		plan := in.morePartitions(stages, func(analyzer.Stage) int { return 2 * slots })
		change := in.split(plan)
		room := fmt.Sprintf("there was room for %d at once", slots)
		if executors > in.Job.Pool.Most {
			change.Executors = executors
			room = "dynamic allocation asks only for the executors that its tasks can fill"
		}
		worst := stages[0]
		a := advice{
			summary: fmt.Sprintf("stage %s has too few tasks to keep its cores busy", worst.ID),
			action:  plan.action,
			evidence: fmt.Sprintf("In %s, %s; %s.%s",
				stageTitle(worst), in.tasksAndTheirLoad(worst), room, alsoIn(stages)),
			settings: plan.settings,
			gain:     in.replayed(change),
			topics:   countTopics(stages),
			// Without a figure for its data, nothing shows that the work can be divided.
			onlyInfo: in.dataRead(worst) == 0 && worst.Counters["MAP_INPUT_RECORDS"] == 0,
		}
		if in.gainsEnough(a.gain) {
			found = append(found, a)
		}
	}
	return found
}

// divisible reports whether more tasks could share a stage's work.
func (in input) divisible(stage analyzer.Stage) bool {
	if stage.Total == 0 || stage.Completed < stage.Total || hasLongTail(stage) || isRepeat(stage) {
		return false
	}
	// A total over all rows ends in one task, which gets a row from each task before it.
	records, counted := stage.Counters[shuffleRecordsCounter]
	fewRows := counted && stage.Kind == analyzer.Reduce && records <= int64(max(in.widestParent(stage), stage.Total))
	// take() and show() try one partition first, and then a few.
	return !fewRows && !peeks.MatchString(stage.Name)
}

var peeks = regexp.MustCompile(`^(take|first|head|isEmpty|show|showString) at `)

// tasksAndTheirLoad is a clause: "2 tasks took 4m each, for 3 GB apiece".
func (in input) tasksAndTheirLoad(stage analyzer.Stage) string {
	clause := units.Plural(stage.Total, "task") + " took " + units.Duration(in.mean(stage))
	if stage.Total > 1 {
		clause += " each"
	}
	if read := in.dataRead(stage); read > 0 {
		clause += ", for " + bytes(read/float64(stage.Total))
		if stage.Total > 1 {
			clause += " apiece"
		}
	}
	return clause
}

// executorsWithinReach is how many executors the job would have had, if it had had the tasks for them.
func (in input) executorsWithinReach() int {
	had := in.Job.Pool.Most
	askedForMore := slices.ContainsFunc(in.Job.Graph, func(stage analyzer.Stage) bool { return stage.Total > in.slots() })
	if !in.allocatesDynamically() || askedForMore || had == 0 {
		return had
	}
	within := boundedGrowth(had)
	if most := int(in.amount(mostExecutorsKey)); most > 0 {
		within = min(within, most)
	}
	return max(within, had)
}
