package deadline

import (
	"cmp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Turn is one day's deadline for a pipeline, and what the days before it lead one to expect.
type Turn struct {
	pipeline *Pipeline
	due      time.Time
	day      date
	members  []member
}

// member is one name's part in a turn.
type member struct {
	latest *analyzer.Job
	rhythm rhythm
	steps  []*step
	tries  []try // all of the turn's window; in a replay, also those that are yet to come
}

// Turn returns the turn of a deadline, as TimeOfDay.Next or Dues gives it.
func (p *Pipeline) Turn(due time.Time) *Turn {
	// Spring may have put the deadline off, though by far less than half a day.
	t := &Turn{pipeline: p, due: due.In(p.zone), day: dateAt(p.wallOf(due) + units.Day/2)}
	dueBefore := p.by.on(t.day-1, p.zone)
	remembered := t.day.wall() - Memory

	rhythms := make([]rhythm, len(p.series))
	for i, s := range p.series {
		rhythms[i] = rhythmOf(s.between(remembered, (t.day-1).wall()), dueBefore)
	}
	keepChainsTogether(rhythms)

	var steps []*step
	for i, s := range p.series {
		r := rhythms[i]
		opens := r.opens(t.day)
		m := member{
			latest: s.latest,
			rhythm: r,
			steps:  stepsOf(s.between(opens-Memory, opens), r),
			tries:  s.between(opens, r.opens(t.day+1)),
		}
		var daysAhead date
		if r.timed && r.lead > time.Duration(p.by)*time.Minute {
			daysAhead = 1
		}
		for _, step := range m.steps {
			step.script = s.latest.Series.Script()
			step.prepare(t.day, daysAhead, due.Add(opens-t.day.wall()))
		}
		t.members = append(t.members, m)
		steps = append(steps, m.steps...)
	}
	linkSteps(steps)
	return t
}

// Changes returns, in order, the times at which one of the turn's stored runs was submitted, started or ended.
// Between two of them, a deadline that is at risk stays so.
func (t *Turn) Changes() []time.Time {
	var times []time.Time
	for _, m := range t.members {
		for _, run := range m.tries {
			times = append(times, run.Submit, run.Finish.Add(-run.Duration), run.Finish)
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal)
}

// task is a step that a deadline waits for, as it stands at one moment.
type task struct {
	member *member
	*step
	work *work // nil until it has been submitted
}

func (k task) isDone() bool { return k.work != nil && k.work.last.succeeded() }

func (k task) hasFailed() bool { return k.work != nil && !k.isDone() && !k.work.last.State.Live() }

// tasksAt returns the steps that are due, and any others that were started for the deadline, in their usual order.
func (t *Turn) tasksAt(now time.Time) []task {
	var tasks []task
	for i := range t.members {
		m := &t.members[i]
		ofStep, others := assign(worksOf(t.day, m.rhythm.deciding(t.day, m.triesAt(now)), m.steps), m.steps)
		for j, s := range m.steps {
			if w := ofStep[j]; s.due || (w != nil && w.counts()) {
				tasks = append(tasks, task{member: m, step: s, work: w})
			}
		}
		for _, w := range others {
			if w.counts() {
				tasks = append(tasks, task{member: m, step: &step{start: w.first.wall - t.day.wall()}, work: &w})
			}
		}
	}
	if slices.ContainsFunc(tasks, func(k task) bool { return k.due }) {
		// A glob also fits experiments, whose failure holds nothing up.
		tasks = slices.DeleteFunc(tasks, func(k task) bool { return k.hasFailed() && !k.due && len(k.history) == 0 })
	}
	skipped := overtaken(tasks)
	tasks = slices.DeleteFunc(tasks, func(k task) bool { return k.work == nil && skipped[k.step] })
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(a.start, b.start) })
	return tasks
}

// counts reports whether a deadline waits for a work that was not expected. A run by hand after it does not.
func (w work) counts() bool { return w.scheduled || (!w.repeat && w.first.wall < w.day.wall()) }

// triesAt returns the window's tries as they were at a moment. Of a stored run that had not ended, that is when it
// was submitted, when it started and, where its maps would have shown that, how much input it has.
func (m *member) triesAt(now time.Time) []try {
	var seen []try
	for _, t := range m.tries {
		if t.live == nil && t.Submit.After(now) {
			continue
		}
		if t.live != nil || t.Finish.After(now) {
			t.Run = m.unfinished(t, now)
		}
		seen = append(seen, t)
	}
	return seen
}

// unfinished returns a run as if it were cut off now.
func (m *member) unfinished(t try, now time.Time) *analyzer.Run {
	run := *t.Run
	start := run.Finish.Add(-run.Duration)
	hasStarted := !start.After(now)
	if t.live != nil {
		start = cmp.Or(t.live.Job.Start, run.Submit)
		hasStarted = t.live.Job.State == analyzer.Running
	}
	run.Finish = now
	run.State = analyzer.Waiting
	run.Duration = 0
	if hasStarted {
		run.State = analyzer.Running
		run.Duration = max(now.Sub(start), 0)
	}
	if !hasStarted || !m.latest.Profile().Progress.FollowsWork {
		run.Input = analyzer.Input{}
	}
	return &run
}
