package deadline

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// work is one job of a script on one day: its first try, and any retries.
type work struct {
	day            date
	first, last    try
	repeat         bool // another with its label came before it
	withFirstBatch bool // of the day
	// scheduled is set if that batch started before the deadline too.
	scheduled bool
}

// step is a job that a script runs day after day. Most names have one.
//
// A label alone cannot tell steps apart: imported runs have none, a script may run one query twice, and a label
// changes with its query. So a day's jobs go to the steps with their labels first, and the rest fill the steps left.
type step struct {
	script string
	label  string
	past   []work // oldest first
	due    bool   // it is expected in this turn

	// When it is usually submitted, counted from the deadline, and by how much that varies.
	start, jitter time.Duration

	after []link // the steps that it waits for

	history      []analyzer.Run // its successes, newest first
	expectations map[analyzer.Input]baseline.Expectation
}

// worksOf joins a day's retries to their first tries.
func worksOf(day date, batches []batch, steps []*step) []work {
	var works []work
	for i, b := range batches {
		for _, t := range b {
			if retried := retriedBy(t, works, steps); retried != nil {
				retried.last = t
				continue
			}
			works = append(works, work{
				day:            day,
				first:          t,
				last:           t,
				repeat:         slices.ContainsFunc(works, func(w work) bool { return w.last.Step == t.Step }),
				withFirstBatch: i == 0,
				scheduled:      i == 0 && b.wall() < day.wall(),
			})
		}
	}
	return works
}

// retriedBy returns the failed work that a run is another try at, or nil.
func retriedBy(t try, works []work, steps []*step) *work {
	// A run whose label is new may be the failed query, mended.
	isNew := !slices.ContainsFunc(steps, func(s *step) bool { return s.label == t.Step })
	for i := range slices.Backward(works) {
		earlier := works[i].last
		hasFailed := !earlier.succeeded() && !earlier.State.Live()
		if hasFailed && (earlier.Step == t.Step || t.Step == "" || isNew) {
			return &works[i]
		}
	}
	return nil
}

// assign returns each step's work, or nil, and the works that are no step's.
func assign(works []work, steps []*step) (ofStep []*work, others []work) {
	ofStep = make([]*work, len(steps))
	place := func(w *work, fits func(*step) bool) bool {
		for i, s := range steps {
			if ofStep[i] == nil && fits(s) {
				ofStep[i] = w
				return true
			}
		}
		return false
	}
	var unmatched []*work
	for i := range works {
		w := &works[i]
		if !place(w, func(s *step) bool { return s.label == w.last.Step }) {
			unmatched = append(unmatched, w)
		}
	}
	for _, w := range unmatched {
		// A script that is run again from its start repeats steps. That does none of its later ones.
		mayStandIn := func(s *step) bool { return !w.repeat || s.label == "" || w.last.Step == "" }
		if !place(w, mayStandIn) {
			others = append(others, *w)
		}
	}
	return ofStep, others
}

// stepsOf learns a name's steps from the tries of the days before one.
func stepsOf(tries []try, r rhythm) []*step {
	var steps []*step
	var days []date
	for len(tries) > 0 {
		day := r.dayOf(tries[0].wall)
		count := 1
		for count < len(tries) && r.dayOf(tries[count].wall) == day {
			count++
		}
		ofStep, others := assign(worksOf(day, r.deciding(day, tries[:count]), steps), steps)
		for i, w := range ofStep {
			if w != nil {
				steps[i].label = w.last.Step
				steps[i].past = append(steps[i].past, *w)
			}
		}
		for _, w := range others {
			if isRerun := w.repeat && !w.withFirstBatch; !isRerun {
				steps = append(steps, &step{label: w.last.Step, past: []work{w}})
			}
		}
		days = append(days, day)
		tries = tries[count:]
	}
	// Two runs that happened to follow each other now and then are no script.
	recent := last(rhythmDays, days)
	return slices.DeleteFunc(steps, func(s *step) bool { return s.past[0].repeat && !s.ranOnMostOf(recent) })
}

func (s *step) ranOnMostOf(days []date) bool {
	ran := 0
	for _, w := range last(len(days), s.past) {
		if w.day >= days[0] {
			ran++
		}
	}
	return isMostOf(ran, len(days))
}

// prepare works out what the step's past says of a day. Only the runs that had ended by a time say how long it takes.
// A step's calendar has the dates on which it starts, which are daysAhead of those of its deadlines.
func (s *step) prepare(day, daysAhead date, endedBy time.Time) {
	dates := make(calendar, 0, len(s.past))
	s.history = make([]analyzer.Run, 0, len(s.past))
	for _, w := range s.past {
		dates = append(dates, w.day-daysAhead)
	}
	for _, w := range slices.Backward(s.past) {
		if w.last.succeeded() && w.last.Duration > 0 && !w.last.Finish.After(endedBy) {
			s.history = append(s.history, *w.last.Run)
		}
	}
	s.due = dates.expects(day - daysAhead)

	var starts []time.Duration
	for _, w := range last(rhythmDays, s.past) {
		starts = append(starts, w.first.wall-w.day.wall())
	}
	s.start = median(starts)
	s.jitter = scatter(starts)
}
