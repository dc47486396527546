package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A Spark job can have hundreds of stages, which share its executors and settings. Those with the same fault and
// the same remedy make one finding.

// onExecutors reports whether the job's tasks share containers that outlive them.
func (in input) onExecutors() bool { return in.Job.Profile().InputTasks.TaskCores != "" }

// sharesContainers reports whether a container serves several tasks, at once or in turn.
func (in input) sharesContainers() bool { return in.onExecutors() || in.onTez() }

// eachContainer makes a rule's run from a check of one stage's containers, and one of a job's executors.
func eachContainer(
	ofStage func(input, analyzer.Stage) []advice, ofExecutors func(input) []advice,
) func(input) []advice {
	return func(in input) []advice {
		if in.onExecutors() {
			return ofExecutors(in)
		}
		return eachStage(ofStage)(in)
	}
}

// oneHeap is the kind of all stages whose fault lies in the heap that they share.
const oneHeap = "heap"

// alikeStages groups the stages that lost any time by their kind, each group with its worst stage first.
// Without executors, each stage is a group of its own, but for Tez vertices that share oneHeap.
func (in input) alikeStages(
	lost func(analyzer.Stage) time.Duration, kind func(analyzer.Stage) string,
) [][]analyzer.Stage {
	var groups [][]analyzer.Stage
	groupOf := map[string]int{}
	losses := map[string]time.Duration{}
	for _, stage := range in.Job.Stages() {
		losses[stage.ID] = lost(stage)
		if losses[stage.ID] <= 0 {
			continue
		}
		key := stage.ID
		if in.onExecutors() || (in.onTez() && kind(stage) == oneHeap) {
			key = kind(stage)
		}
		if _, seen := groupOf[key]; !seen {
			groupOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], stage)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b analyzer.Stage) int { return cmp.Compare(losses[b.ID], losses[a.ID]) })
	}
	return groups
}

// replayedEach is the gain from giving the tasks of each of some stages new times.
func (in input) replayedEach(stages []analyzer.Stage, doubt float64, times func(analyzer.Stage) []time.Duration) gain {
	if len(stages) == 0 {
		return gain{}
	}
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: doubt}
	for _, stage := range stages {
		change.Tasks[stage.ID] = times(stage)
	}
	return in.replayed(change)
}

// gainsEnough reports whether a gain is over the rule's limit, and would show in a run of this length.
func (in input) gainsEnough(saved gain) bool {
	manyHours := saved.containers >= in.settings.Findings.ContainerGain.D()
	return manyHours || (saved.wall >= in.timeLimit("time") && in.isNoticeable(saved))
}

// timesLess gives the tasks' times with so much taken out of them together, but at most a share.
func (in input) timesLess(stage analyzer.Stage, saved time.Duration, mostShare float64) []time.Duration {
	share := min(float64(saved)/float64(max(in.work(stage), 1)), mostShare)
	return scaleEach(forecast.TaskTimes(in.Job, stage), 1-share)
}

// containerTime turns the time of tasks into that of the containers which they share.
func (in input) containerTime(taskTime time.Duration) time.Duration {
	return taskTime / time.Duration(in.Job.TasksAtOnce())
}

func countTopics(stages []analyzer.Stage) []string {
	var topics []string
	for _, stage := range stages {
		topics = append(topics, countTopic(stage))
	}
	return topics
}

// stageTitle names a Spark stage: "stage 3 (count at Orders.scala:23)".
func stageTitle(stage analyzer.Stage) string {
	title := "stage " + stage.ID
	if stage.Name == "" || stage.Name == title {
		return title
	}
	return title + " (" + stage.Name + ")"
}

// taskNoun is what to call one of a stage's tasks, where the stage is named anyway.
func (in input) taskNoun(stage analyzer.Stage) string {
	if in.onExecutors() {
		return "task"
	}
	return stage.Noun
}

func (in input) oneTaskOf(stage analyzer.Stage) string {
	if in.onExecutors() {
		return "one task of stage " + stage.ID
	}
	return "one " + stage.Noun
}

// slowestOf starts a sentence about a stage's slowest task, which must be known.
func (in input) slowestOf(stage analyzer.Stage) string {
	if !in.onExecutors() {
		return in.slowestTask(stage)
	}
	if stage.Slowest.Index == analyzer.UnknownIndex {
		return "In " + stageTitle(stage) + ", the slowest task"
	}
	task := "In " + stageTitle(stage) + ", task " + whole(int(stage.Slowest.Index))
	if host := stage.Slowest.Host(); host != "" && !in.Job.InOneProcess() {
		return task + " on " + host
	}
	return task
}

// alsoIn is a sentence on a group's stages after the first, with a space before it, or nothing.
func alsoIn(stages []analyzer.Stage) string {
	const mostNamed = 3
	others := stages[1:]
	if len(others) == 0 {
		return ""
	}
	if len(others) == 1 {
		return " Stage " + others[0].ID + " is alike."
	}
	var names []string
	for _, stage := range others[:min(len(others), mostNamed)] {
		names = append(names, stage.ID)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	if unnamed := len(others) - mostNamed; unnamed > 0 {
		names = append(names, units.Count(unnamed)+" more")
	}
	return " Stages " + inWords(names) + " are alike."
}

// inWords writes a list as "a, b and c".
func inWords(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
