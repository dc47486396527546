package tezlog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// totals are the vertex's own counters or, until it has ended, the sums of its successful attempts.
func (v *vertex) totals() analyzer.Counters {
	if len(v.counters) > 0 {
		return v.counters
	}
	return v.sums
}

// seenAttempts sums up the attempts that were read.
type seenAttempts struct {
	failed, killed           int
	successMillis, allMillis int64
	lastFinish               analyzer.Millis
}

func sumUp(tasks []analyzer.Task) seenAttempts {
	var seen seenAttempts
	for _, task := range tasks {
		for _, a := range task.Attempts {
			took := span(a.Start, a.Finish)
			seen.allMillis += took
			switch a.State {
			case analyzer.Succeeded:
				seen.successMillis += took
				seen.lastFinish = max(seen.lastFinish, a.Finish)
			case analyzer.Failed:
				seen.failed++
			case analyzer.Killed:
				seen.killed++
			}
		}
	}
	return seen
}

func countTasks(tasks []analyzer.Task, state analyzer.State) int {
	count := 0
	for i := range tasks {
		if tasks[i].State == state {
			count++
		}
	}
	return count
}

func successes(tasks []analyzer.Task) int { return countTasks(tasks, analyzer.Succeeded) }

// phase describes a vertex's tasks. Ready is when the last of its parents finished.
func (d *dag) phase(v *vertex, stage analyzer.Stage, ready analyzer.Millis) *analyzer.Phase {
	tasks := v.taskList(stage)
	seen := sumUp(tasks)
	read := successes(tasks)
	phase := &analyzer.Phase{
		Counted:        v.tasks.known,
		Completed:      max(v.tally.succeeded.value, read+v.dropped),
		FailedAttempts: max(v.tally.failedAttempts.value, seen.failed),
		KilledAttempts: max(v.tally.killedAttempts.value, seen.killed),
		Counters:       analyzer.Counters{},
		Tasks:          tasks,
	}
	phase.Total = max(v.tasks.value, phase.Completed, len(tasks))
	// Some versions do not record a change of parallelism, but a vertex that succeeded ran all of its tasks.
	if stage.State == analyzer.Succeeded && v.tally.succeeded.known {
		phase.Counted = true
		phase.Total = phase.Completed
	}
	switch {
	case stage.State == analyzer.Succeeded:
		// Its children wait for its last task, not for its commit.
		phase.Finish = cmp.Or(v.stats.lastFinish, seen.lastFinish, v.finish).Time()
	case stage.State.Ended():
		phase.Finish = cmp.Or(v.finish, d.finish).Time()
	default:
		phase.Running = countTasks(tasks, analyzer.Running)
		phase.Pending = max(phase.Total-phase.Completed-phase.Running, 0)
		phase.Progress = float64(phase.Completed) / float64(max(phase.Total, 1))
	}

	lostMillis := seen.allMillis - seen.successMillis
	isSample := read < phase.Completed
	hasStats := v.stats.known && v.stats.longest >= 0 && phase.Completed > 0
	if len(tasks) == 0 || isSample {
		phase.Start = v.stats.firstStart.Time()
	}
	if isSample && hasStats {
		stage.Phase = phase
		stage.Ready = ready.Time()
		v.sumUpSample(stage)
		phase.Redone = time.Duration(lostMillis) * time.Millisecond
		seen.successMillis = max(v.stats.mean, 0) * int64(phase.Completed)
	}

	maps.Copy(phase.Counters, v.totals())
	fillZeros(phase.Counters)
	Translate(phase.Counters, stage.Kind)
	if !isSample || hasStats {
		phase.Counters[analyzer.CounterTaskMillis] = seen.successMillis
		phase.Counters[stage.Kind.Counter("MILLIS")] = seen.successMillis + lostMillis
	}
	return phase
}

// taskList groups the attempts into tasks, in the order of their start.
func (v *vertex) taskList(stage analyzer.Stage) []analyzer.Task {
	var list []analyzer.Task
	for _, key := range slices.SortedFunc(maps.Keys(v.attempts), compareKeys) {
		held := v.attempts[key]
		// Tez also ends attempts that never got a container.
		if held.start == 0 && held.state != analyzer.Failed {
			continue
		}
		if len(list) == 0 || list[len(list)-1].Index != key.task {
			list = append(list, analyzer.Task{Index: key.task})
		}
		task := &list[len(list)-1]
		a := held.attempt(key, stage)
		task.Attempts = append(task.Attempts, a)
		task.Start = cmp.Or(task.Start, a.Start)
		stillRuns := task.State == analyzer.Running && a.State != analyzer.Succeeded
		if task.State == analyzer.Succeeded || stillRuns {
			continue
		}
		task.State = a.State
		task.Finish = a.Finish
		if a.State == analyzer.Succeeded {
			task.Progress = 1
			task.Work = held.work(stage.Kind)
		}
	}
	slices.SortStableFunc(list, func(a, b analyzer.Task) int { return cmp.Compare(a.Start, b.Start) })
	return list
}

func (a *attempt) attempt(key attemptKey, stage analyzer.Stage) analyzer.Attempt {
	made := analyzer.Attempt{
		Number:    int(key.number),
		State:     a.state,
		Start:     a.start,
		Finish:    a.finish,
		Host:      a.host,
		Container: a.container,
	}
	if a.state == analyzer.Running && stage.State.Ended() {
		made.State = analyzer.Killed
	}
	// Of a task with several inputs these times are sums, which can be longer than the task.
	fits := a.shuffled > 0 && a.shuffled <= a.merged && a.merged <= span(a.start, a.finish)
	if stage.Kind == analyzer.Reduce && fits {
		made.ShuffleFinish = a.start + analyzer.Millis(a.shuffled)
		made.MergeFinish = a.start + analyzer.Millis(a.merged)
	}
	return made
}

func (a *attempt) work(kind analyzer.TaskKind) *analyzer.Work {
	if !a.measured {
		return nil
	}
	work := a.asReducer
	if kind == analyzer.Map {
		work = a.asMap
	}
	return &work
}
