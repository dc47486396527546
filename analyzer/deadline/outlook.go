package deadline

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// State is where a deadline stands.
type State int

// The states.
const (
	NotDue State = iota // nothing is expected for it, and nothing has run
	OnTime              // as far as can be told
	AtRisk
	Passed // with a step still to succeed
	Met
	EndedLate
)

// Outlook is where one deadline stands at one moment. Its times are in the deadline's zone.
type Outlook struct {
	State State
	Due   time.Time
	// End is when the last step succeeded, or is expected to. It is zero if that cannot be told.
	End time.Time
	// Several is set if the deadline covers more than one name.
	Several bool
	// Holder is the unfinished step that holds the rest up. When all are done it is the last to end.
	// While the deadline is not at risk, it is given only if it has failed.
	Holder Holder
	// Following names the steps that must still run after it. Together they take about FollowingTime.
	Following     []string
	FollowingTime time.Duration
	// Delay is the finished step that took furthest beyond its usual time, if any did so by much.
	Delay *Holder
}

// Holder is one step, and how it is doing.
type Holder struct {
	Reason Reason
	Latest *analyzer.Job // says what it is called and whose it is
	// Run is its latest try, up to now. It is nil if it has not been submitted.
	Run  *analyzer.Run
	Live *Live // if the watcher sees that try

	UsualStart time.Time     // zero if it has none
	Usual      time.Duration // zero if it has never succeeded
	Predicted  time.Duration // for this run's input
	Runs       int           // from which those two come
	// IsNext is set if a step that it waits for has only just ended, so that its start is no cause for alarm.
	IsNext   bool
	PartDone bool // an earlier job under its name has succeeded in this turn
	Paced    bool // its progress was taken into account
}

// Reason is what keeps a step from ending in time.
type Reason int

// The reasons.
const (
	TooLong Reason = iota // nothing is unusual about the run, or nothing is known of what is usual
	Slow
	MoreInput
	StartedLate
	Stalled
	Waiting
	Failed // or was killed, and has not been tried again
	NotStarted
)

// Outlook says where the deadline stands now. NextLook is when it will be asked again.
func (t *Turn) Outlook(now, nextLook time.Time) Outlook {
	o := Outlook{Due: t.due}
	tasks := t.tasksAt(now)
	if len(tasks) == 0 {
		return o
	}
	o.Several = slices.ContainsFunc(tasks, func(k task) bool { return k.member != tasks[0].member })
	if !slices.ContainsFunc(tasks, func(k task) bool { return !k.isDone() }) {
		return t.ended(o, tasks)
	}

	f := forecaster{turn: t, now: now, isLastLook: !nextLook.Before(t.due)}
	worst, atRisk := f.worst(tasks)
	switch {
	case !now.Before(t.due):
		o.State = Passed
	case atRisk:
		o.State = AtRisk
	default:
		o.State = OnTime
		if worst.holder.Reason != Failed {
			return o
		}
	}
	if worst.known {
		o.End = now.Add(worst.likely).In(t.due.Location())
	}
	o.Holder = worst.holder
	o.Holder.PartDone = slices.ContainsFunc(tasks, func(k task) bool {
		return k.isDone() && k.member.latest == worst.holder.Latest
	})
	o.Following = worst.following
	o.FollowingTime = worst.followingTime
	o.Delay = t.worstDelay(tasks)
	return o
}

func (t *Turn) ended(o Outlook, tasks []task) Outlook {
	lastToEnd := slices.MaxFunc(tasks, func(a, b task) int { return a.work.last.Finish.Compare(b.work.last.Finish) })
	o.End = lastToEnd.work.last.Finish.In(t.due.Location())
	o.Holder = Holder{Latest: lastToEnd.member.latest, Run: lastToEnd.work.last.Run}
	o.State = Met
	if o.End.After(t.due) {
		o.State = EndedLate
	}
	return o
}

// holderOf returns what is known of a task before any forecast.
func (t *Turn) holderOf(k task, input analyzer.Input) Holder {
	h := Holder{Latest: k.member.latest}
	if k.work != nil {
		h.Run = k.work.last.Run
		h.Live = k.work.last.live
	}
	if k.member.rhythm.timed && len(k.past) > 0 {
		h.UsualStart = t.usualStart(k)
	}
	if e, known := k.expectation(input); known {
		h.Usual = e.Usual
		h.Predicted = e.Predicted
		h.Runs = e.Runs
	}
	return h
}

// usualStart goes by the clock on the wall, which may be changed between that time and the deadline.
func (t *Turn) usualStart(k task) time.Time {
	start := t.due.Add(k.start)
	changed := t.day.wall() + k.start - t.pipeline.wallOf(start)
	return start.Add(changed)
}

func (t *Turn) worstDelay(tasks []task) *Holder {
	var worst *Holder
	mostLost := grace
	for _, k := range tasks {
		if !k.isDone() {
			continue
		}
		h := t.holderOf(k, analyzer.Input{})
		lost := h.Run.Duration - h.Usual
		lostAQuarter := h.Usual > 0 && lost > h.Usual/4
		if lostAQuarter && lost > mostLost {
			worst = &h
			mostLost = lost
		}
	}
	return worst
}
