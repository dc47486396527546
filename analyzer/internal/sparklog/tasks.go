package sparklog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// maxRunning bounds the attempts that have started and not ended. No cluster runs so many.
const maxRunning = 50_000

// tasks is what is kept of attempts across stages.
type tasks struct {
	running            map[int64]runningAttempt // by Spark's id of the attempt
	ended, resubmitted idSet
	done               idSet // the indexes of tasks that succeeded, by their stage's serial
	counted            idSet // the partitions whose input is in input, by their stage's id
	input              flow
	held               int // attempts in the stages' lists
	stagesSeen         int64

	// weightiest is the most task time that any query's stage has taken, and settings are those of its job.
	weightiest int64
	settings   map[string]string
}

type attempt struct {
	index, number  int32
	state          analyzer.State
	launch, finish analyzer.Millis
	executor       *executor
	work           analyzer.Work
}

type runningAttempt struct {
	stage stageKey
	attempt
}

func (a *application) attemptOf(e *event, state analyzer.State) attempt {
	return attempt{
		index:    int32(e.task.index),
		number:   int32(e.task.number),
		state:    state,
		launch:   e.task.launch,
		finish:   e.task.finish,
		executor: a.executors.ofTask(e),
	}
}

func (a *application) startTask(e *event) {
	id := e.task.id
	_, isRunning := a.tasks.running[id]
	lacksIDs := id < 0 || e.stage.id < 0
	isKnown := isRunning || a.tasks.ended.has(id)
	if lacksIDs || isKnown || len(a.tasks.running) >= maxRunning {
		return
	}
	a.tasks.running[id] = runningAttempt{stage: e.stage.stageKey, attempt: a.attemptOf(e, analyzer.Running)}
	s := a.stageOf(e.stage.stageKey)
	s.running++
	s.width = max(s.width, s.running)
}

func (a *application) endTask(e *event) {
	id := e.task.id
	if id < 0 || e.stage.id < 0 || e.reason.name == "" {
		return
	}
	// Spark ends a successful attempt again when its output is lost, and counts that as a failure.
	seen := &a.tasks.ended
	if e.reason.name == resubmitted {
		seen = &a.tasks.resubmitted
	}
	if !seen.add(id) {
		a.duplicates++
		return
	}
	s := a.stageOf(e.stage.stageKey)
	if e.reason.name == resubmitted {
		s.failed++
		return
	}
	if _, wasRunning := a.tasks.running[id]; wasRunning {
		delete(a.tasks.running, id)
		s.running--
	}

	ended := a.attemptOf(e, e.reason.state())
	s.isResult = e.task.isResult
	switch ended.state {
	case analyzer.Succeeded:
		ended.work = e.metrics.work()
		a.countSuccess(s, e)
	case analyzer.Killed:
		s.killed++
	default:
		s.failed++
		a.noteFailure(s, e, ended.executor)
	}
	a.hold(s, ended)
}

func (a *application) countSuccess(s *stage, e *event) {
	measured := &e.metrics
	measured.taskMillis = span(e.task.launch, e.task.finish)
	bytes := measured.work().Bytes
	if s.successes == 0 {
		s.shortestMillis = measured.taskMillis
		s.leastBytes = bytes
	}
	s.successes++
	s.shortestMillis = min(s.shortestMillis, measured.taskMillis)
	s.leastBytes = min(s.leastBytes, bytes)
	s.mostBytes = max(s.mostBytes, bytes)
	s.sums.add(measured)
	if !a.tasks.done.addIn(s.serial, e.task.index) {
		return
	}
	s.done++
	readStorage := measured.input != flow{} && !measured.fromCache && !s.origins.onlyCache
	if readStorage && !a.isReadAgain(s, e.task) {
		a.tasks.input.add(measured.input)
	}
}

// isReadAgain reports whether an earlier attempt at the stage read the same input.
func (a *application) isReadAgain(s *stage, task taskInfo) bool {
	if task.partition >= 0 {
		return !a.tasks.counted.addIn(s.id, task.partition)
	}
	// Before Spark 3.3 a task does not name its partition.
	first := a.stages[stageKey{id: s.id}]
	return s.attempt > 0 && first != nil && first.done >= first.total
}

func (a *application) noteFailure(s *stage, e *event, on *executor) {
	if e.reason.name == executorWasLost {
		on.lostTasks = true
	}
	a.failures.add(failure{
		weight: e.reason.weight(),
		FailedAttempt: analyzer.FailedAttempt{
			ID:        fmt.Sprintf("task %d.%d in stage %s", e.task.index, e.task.number, s.stageKey),
			Task:      fmt.Sprintf("task %d in stage %s", e.task.index, s.stageKey),
			Host:      e.host,
			Container: on.Container,
			Error:     e.reason.errorText(e.executor),
		},
	})
}

// hold adds an attempt to its stage's list, and thins the lists if that makes too many.
func (a *application) hold(s *stage, held attempt) {
	if s.firstLaunch == 0 || (held.launch > 0 && held.launch < s.firstLaunch) {
		s.firstLaunch = held.launch
	}
	s.lastFinish = max(s.lastFinish, held.finish)
	s.allMillis += span(held.launch, held.finish)
	s.attempts = append(s.attempts, held)
	a.tasks.held++
	if a.tasks.held > a.roomForAttempts() {
		a.thin()
	}
}

// settleRunning lists the attempts that the log does not end, in the stages that it does not end either.
func (a *application) settleRunning() {
	byLaunch := func(x, y runningAttempt) int {
		return cmp.Or(cmp.Compare(x.launch, y.launch), cmp.Compare(x.index, y.index), cmp.Compare(x.number, y.number))
	}
	for _, s := range a.stages {
		s.running = 0
	}
	for _, open := range slices.SortedFunc(maps.Values(a.tasks.running), byLaunch) {
		s := a.stages[open.stage]
		if s == nil || s.completed {
			continue
		}
		if a.ended {
			open.state = analyzer.Killed
			open.finish = a.end
		} else {
			s.running++
		}
		a.hold(s, open.attempt)
	}
}
