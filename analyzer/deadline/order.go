package deadline

import (
	"cmp"
	"slices"
	"time"
)

// mostLinked bounds the work for a glob that fits hundreds of jobs. A step is tested against so many of those that
// start just before it, and waits for earlier ones only through these.
const mostLinked = 50

// link says that a step starts only once another has succeeded, and how long after that it does.
type link struct {
	step  *step
	pause time.Duration
}

// linkSteps learns which steps wait for which. Hadoop does not know, so a step is taken to wait for each one that
// has always ended before it began.
func linkSteps(steps []*step) {
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.start, b.start) })
	for i, s := range steps {
		for _, earlier := range last(mostLinked, steps[:i]) {
			if pause, follows := s.handover(earlier); follows {
				s.after = append(s.after, link{step: earlier, pause: pause})
			}
		}
	}
}

// handover reports whether the step has lately always started after another had succeeded, and how long after.
// A long pause counts as none: the step then waits for its hour, which it will not do when it is late.
func (s *step) handover(from *step) (pause time.Duration, follows bool) {
	// A job's end is stamped a little after its client has gone on to the next.
	const stampedLate = 30 * time.Second
	theirs := last(2*rhythmDays, from.past)
	var pauses []time.Duration
	for _, own := range last(rhythmDays, s.past) {
		for len(theirs) > 0 && theirs[0].day < own.day {
			theirs = theirs[1:]
		}
		if len(theirs) == 0 || theirs[0].day != own.day || !theirs[0].last.succeeded() {
			continue
		}
		pause := own.first.Submit.Sub(theirs[0].last.Finish)
		if pause < -stampedLate {
			return 0, false
		}
		pauses = append(pauses, max(pause, 0))
	}
	if usual := median(pauses); usual <= longestHandover {
		return usual, len(pauses) > 0
	}
	return 0, true
}

// overtaken returns the steps that a task usually waits for, and has started without. They hold nothing up.
// It says of each whether its own script has gone on, as Hive does past a conditional stage.
func overtaken(tasks []task) (byOwnScript map[*step]bool) {
	byOwnScript = map[*step]bool{}
	for _, k := range tasks {
		if k.work == nil {
			continue
		}
		for _, l := range k.after {
			byOwnScript[l.step] = byOwnScript[l.step] || l.step.script == k.script
		}
	}
	return byOwnScript
}
