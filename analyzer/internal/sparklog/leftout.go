package sparklog

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// leftOut sums up the stages that there was no room for.
type leftOut struct {
	count  int
	keys   idSet
	sums   metrics
	millis [2]int64 // of all attempts, by the stage's kind
	idle   idleTime
}

func (l *leftOut) add(s *stage) {
	if s.ran() && l.keys.addIn(s.attempt, s.id) {
		l.count++
	}
	l.sums.add(&s.sums)
	l.millis[s.kind()] += s.allMillis
}

func (a *application) leaveOutLightest() {
	// Stages that went wrong, or are still at work, are the last to go.
	rank := func(s *stage) int {
		if s.state == analyzer.Succeeded {
			return 0
		}
		return 1
	}
	lightestFirst := slices.SortedFunc(maps.Values(a.stages), func(x, y *stage) int {
		return cmp.Or(rank(x)-rank(y), cmp.Compare(x.allMillis, y.allMillis), cmp.Compare(x.serial, y.serial))
	})
	for _, s := range lightestFirst[:maxStages/4] {
		a.leftOut.add(s)
		a.tasks.held -= len(s.attempts)
		delete(a.stages, s.stageKey)
	}
}

// idleTime measures the time with no stage active as the events come, for when not all stages can be held.
type idleTime struct {
	active       int
	first, since analyzer.Millis
	between      time.Duration
}

func (t *idleTime) stageBegins(at analyzer.Millis) {
	t.between = t.until(at)
	t.first = cmp.Or(t.first, at)
	t.active++
}

func (t *idleTime) stageEnds(at analyzer.Millis) {
	t.active--
	t.since = max(t.since, at)
}

// until is the idle time from the first stage to a moment after the last event.
func (t *idleTime) until(at analyzer.Millis) time.Duration {
	if t.active > 0 {
		return t.between
	}
	return t.between + milliseconds(span(t.since, at))
}
