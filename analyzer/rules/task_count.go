package rules

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// What the four rules on the number of maps and reducers share.

const (
	// A well-sized map reads about mapBytes, and a well-sized reducer fetches about reducerBytes.
	mapBytes     = 256 * mib
	reducerBytes = 600e6
	// longestGoodTask is the most work that a stage is split up to leave each task.
	longestGoodTask = 5 * time.Minute
)

// tasksAreHeavy reports whether a stage's tasks, which share so many bytes, are over the limits of the rule.
func (in input) tasksAreHeavy(stage analyzer.Stage, totalBytes float64) bool {
	if stage.Total == 0 || in.mean(stage) < in.timeLimit("lone_time") {
		return false
	}
	return in.isOverLimits(stage, totalBytes)
}

// isOverLimits is for tasks that have run for the rule's lone_time, which is enough where there are only one or two.
func (in input) isOverLimits(stage analyzer.Stage, totalBytes float64) bool {
	muchData := totalBytes/float64(stage.Total) >= in.limit("bytes")
	long := in.mean(stage) >= in.timeLimit("time")
	lone := stage.Total <= 2
	return muchData || long || lone
}

// moreTasks is the count at which no task of a stage has more than bytesEach, or too much work.
func (in input) moreTasks(stage analyzer.Stage, totalBytes, bytesEach float64) int {
	const fewest = 4
	return max(ceilDiv(totalBytes, bytesEach), ceilDiv(in.work(stage), longestGoodTask), fewest)
}

// boundedGrowth is how far to raise a number of tasks in one step, when nothing shows how many the queue has room for.
func boundedGrowth(tasks int) int {
	const (
		alwaysAllowed = 8
		mostGrowth    = 4
	)
	return max(alwaysAllowed, mostGrowth*tasks)
}

// tasksAreSmall reports whether a stage's tasks, which share so many bytes, are under the limits of the rule.
func (in input) tasksAreSmall(stage analyzer.Stage, totalBytes float64) bool {
	mean := in.mean(stage)
	many := float64(stage.Total) >= in.limit("tasks")
	brief := mean > 0 && mean <= in.timeLimit("time")
	return many && brief && totalBytes/float64(stage.Total) < in.limit("bytes")
}

// fewerTasks sizes a stage of small tasks at about bytesEach a task.
func (in input) fewerTasks(stage analyzer.Stage, totalBytes, bytesEach float64) int {
	const (
		goodTask      = 2 * time.Minute
		briefTask     = 30 * time.Second
		fewestNotLone = 3
	)
	work := scale(in.mean(stage)-in.startCost(stage, totalBytes), float64(stage.Total))

	// The count does not depend on how many ran at once, or the next run would be told to go lower still.
	forData := ceilDiv(totalBytes, bytesEach)
	forWork := ceilDiv(work, goodTask)
	// One or two tasks are kept well under a minute, or the next run would be told to use more again.
	againstLoneTasks := min(ceilDiv(work, briefTask), fewestNotLone)
	return max(forData, forWork, againstLoneTasks, 1)
}

// merging is the gain from giving the work of a stage's small tasks to fewer: the starts that are saved.
func (in input) merging(stage analyzer.Stage, totalBytes float64, tasks int) gain {
	saved := in.mergingWithStart(stage, tasks, in.startCost(stage, totalBytes))
	// On a host that is overloaded, a start can take any time.
	atBest := in.mergingWithStart(stage, tasks, in.unexplainedTime(stage, totalBytes))
	saved.high = max(saved.high, atBest.wall)
	return saved
}

// mergingWithStart is merging, if so much of each task's time was its start.
func (in input) mergingWithStart(stage analyzer.Stage, tasks int, overhead time.Duration) gain {
	const doubt = 0.25
	workEach := scale(in.mean(stage)-overhead, float64(stage.Total)/float64(tasks))

	overheadThen := overhead
	if in.crowding(stage) > 0 && tasks < stage.Width {
		lessCrowded := scale(overhead, float64(tasks)/float64(stage.Width))
		overheadThen = min(max(lessCrowded, startup), overhead)
	}
	saved := in.retimed(stage, slices.Repeat([]time.Duration{overheadThen + workEach}, tasks), doubt)
	saved.containers = scale(overhead, float64(stage.Total)) - scale(overheadThen, float64(tasks))
	return saved
}

// startCost is the part of a small task's time that is most likely its start.
func (in input) startCost(stage analyzer.Stage, totalBytes float64) time.Duration {
	const usualLongest = 15 * time.Second
	// JVMs that start together on one host take turns on its cores, which may be few.
	const turn = 2 * time.Second
	longest := max(usualLongest, scale(turn, in.crowding(stage)))
	return min(in.unexplainedTime(stage, totalBytes), longest)
}

// unexplainedTime is the part of a small task's time that even slow reading of its bytes does not explain.
func (in input) unexplainedTime(stage analyzer.Stage, totalBytes float64) time.Duration {
	const slowMiBPerSecond = 5
	mean := in.mean(stage)
	unexplained := mean - atRate(totalBytes/float64(stage.Total), slowMiBPerSecond)
	return min(max(unexplained, startup), mean)
}

// crowding is how many of a stage's tasks ran at once on each host, or 0 if that is not known. A reader may have
// seen only some attempts, so the count of hosts is trusted only when they keep meeting the same few.
func (in input) crowding(stage analyzer.Stage) float64 {
	const fewHosts = 3
	if in.Job.HostCount == 0 || in.Job.HostCount > fewHosts {
		return 0
	}
	return float64(stage.Width) / float64(in.Job.HostCount)
}

// worthShrinking reports whether a number of tasks would at least halve.
func worthShrinking(tasks, target int) bool { return 2*target <= tasks }

// worthGrowing reports whether a number of tasks would grow by half or more.
func worthGrowing(tasks, target int) bool { return 2*target >= 3*tasks }
