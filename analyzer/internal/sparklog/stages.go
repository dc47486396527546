package sparklog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sparkplan"
)

// maxStages is the most that are held. On reaching it, the lightest quarter is left out.
const maxStages = 16_000

// stage is one attempt at a stage.
type stage struct {
	stageKey
	serial  int64 // tells it from every other
	name    string
	job     *sparkJob // nil once the stage has ended, or if the log lacks the job's start
	sql     bool
	parents []int64 // as Spark declares them: some never ran under these ids
	origins origins

	described, submitted, completed bool
	ready, end                      analyzer.Millis
	state                           analyzer.State // empty until it has completed
	isResult                        bool

	total, done               int // tasks
	successes, failed, killed int // attempts
	running, width            int
	firstLaunch, lastFinish   analyzer.Millis
	allMillis                 int64 // of all attempts
	shortestMillis            int64 // of a successful attempt
	leastBytes, mostBytes     int64 // that a successful attempt read
	sums                      metrics

	attempts []attempt
	// thinned says how often the sample has been halved. At 0, attempts has them all.
	thinned int
}

func (k stageKey) String() string {
	id := strconv.FormatInt(k.id, 10)
	if k.attempt == 0 {
		return id
	}
	return id + "." + strconv.FormatInt(k.attempt, 10)
}

func (s *stage) kind() analyzer.TaskKind {
	readShuffle := s.sums.shuffleRead != flow{}
	wouldReadShuffle := s.successes == 0 && len(s.parents) > 0
	if readShuffle || wouldReadShuffle {
		return analyzer.Reduce
	}
	return analyzer.Map
}

// ran is false for a stage that was submitted with nothing left to do.
func (s *stage) ran() bool {
	return s.firstLaunch > 0 || (s.ready > 0 && s.total > 0)
}

// lacksTasks reports whether the log has lost some of a successful stage's tasks. Only a first attempt shows
// that: a later one may have had some of its tasks done by an earlier one.
func (s *stage) lacksTasks() bool {
	return s.state == analyzer.Succeeded && s.done < s.total && s.attempt == 0
}

// stageOf returns a stage, which any event may be the first to speak of.
func (a *application) stageOf(key stageKey) *stage {
	if found := a.stages[key]; found != nil {
		return found
	}
	if len(a.stages) >= maxStages {
		a.leaveOutLightest()
	}
	a.tasks.stagesSeen++
	added := &stage{stageKey: key, serial: a.tasks.stagesSeen}
	a.stages[key] = added
	return added
}

func (a *application) updateStage(e *event) {
	info := &e.stage
	if info.id < 0 || a.leftOut.keys.hasIn(info.attempt, info.id) {
		return
	}
	s := a.stageOf(info.stageKey)
	if !s.described {
		a.describe(s, info)
	}
	s.ready = cmp.Or(info.submitted, s.ready)
	switch {
	case e.kind == stageSubmitted && !s.submitted:
		s.submitted = true
		if s.job != nil {
			s.job.active++
		}
		if !s.completed {
			a.leftOut.idle.stageBegins(cmp.Or(s.ready, a.headway.time))
		}
	case e.kind == stageCompleted && !s.completed:
		a.measureQuery(s, e)
		a.complete(s, info)
	default:
		a.duplicates++
	}
}

func (a *application) measureQuery(s *stage, e *event) {
	if s.job != nil && s.sql {
		ended := sparkplan.Stage{ID: s.String(), Query: s.job.query, Took: milliseconds(s.allMillis)}
		a.queries.StageEnded(ended, e.text)
	}
}

func (a *application) describe(s *stage, info *stageInfo) {
	const mostTasks = 1 << 30
	s.described = true
	s.total = int(min(max(info.tasks, 0), mostTasks))
	s.parents = slices.Clone(info.parents[:min(len(info.parents), maxParents)])
	s.origins = a.lineage.trace(info)
	if job := a.jobOf[s.id]; job != nil {
		s.job = job
		s.name = job.name
		s.sql = job.query != none
	}
	if s.name == "" {
		s.name = sparkplan.Shape(info.name)
	}
}

func (a *application) complete(s *stage, info *stageInfo) {
	s.completed = true
	s.end = info.completed
	switch {
	case !info.failed:
		s.state = analyzer.Succeeded
	case cancellation.MatchString(info.failure):
		s.state = analyzer.Killed
	default:
		s.state = analyzer.Failed
	}
	if s.submitted {
		a.leftOut.idle.stageEnds(s.end)
	}
	job := s.job
	s.job = nil
	if job == nil {
		return
	}
	if s.submitted {
		job.active--
	}
	job.failure = strings.Clone(info.failure[:min(len(info.failure), maxNameBytes)])
	if s.allMillis >= a.tasks.weightiest && s.sql {
		a.tasks.weightiest = s.allMillis
		a.tasks.settings = job.settings
	}
}

// span is the milliseconds between two moments, or 0 unless both are known and in order.
func span(from, to analyzer.Millis) int64 {
	if from <= 0 || to < from {
		return 0
	}
	return int64(to - from)
}

func milliseconds(count int64) time.Duration { return time.Duration(count) * time.Millisecond }
