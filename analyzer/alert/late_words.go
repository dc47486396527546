package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A time that is shorter than shownToTheSecond has no minutes to speak of.
const shownToTheSecond = 2 * time.Minute

// lateWords words a deadline's outlook.
type lateWords struct {
	deadline.Outlook
	selector Selector
	hold     *analyzer.Hold
	cause    string // of the holder's failure, if that is known
}

func (w lateWords) headline() string {
	its := w.itsDeadline()
	switch w.State {
	case deadline.Met:
		end, spare := w.ending()
		if spare == 0 {
			return fmt.Sprintf("%s only just met %s: it ended at %s.", w.title(), its, end)
		}
		return fmt.Sprintf("%s met %s: it ended at %s, with %s to spare.", w.title(), its, end, units.Duration(spare))
	case deadline.EndedLate:
		end, over := w.ending()
		return fmt.Sprintf("%s missed %s by %s: it ended at %s.", w.title(), its, units.Duration(over), end)
	case deadline.Passed:
		return fmt.Sprintf("%s has missed %s: %s.%s", w.title(), its, w.trouble(), w.expectation())
	}
	if w.End.IsZero() {
		return fmt.Sprintf("%s may miss %s: %s.%s", w.title(), its, w.trouble(), w.expectation())
	}
	return fmt.Sprintf("%s is likely to miss %s: %s.%s", w.title(), its, w.trouble(), w.expectation())
}

func (w lateWords) itsDeadline() string { return "its " + w.Due.Format("15:04 MST") + " deadline" }

// ending returns when the turn ended and how far that is from the deadline, rounded alike so that they add up.
func (w lateWords) ending() (end string, margin time.Duration) {
	if w.End.Sub(w.Due).Abs() >= shownToTheSecond {
		rounded := w.End.Truncate(time.Minute) // as a clock does
		return w.clock(rounded), rounded.Sub(w.Due).Abs()
	}
	// Rounding a miss down could give the deadline itself.
	rounded := w.End.Add(time.Second - 1).Truncate(time.Second)
	return rounded.Format(time.TimeOnly), rounded.Sub(w.Due).Abs()
}

// stoppage says that the holder has failed before the deadline, and whether a rerun still fits.
func (w lateWords) stoppage() string {
	how := "failed"
	if w.Holder.Run.State == analyzer.Killed {
		how = "was killed"
	}
	news := fmt.Sprintf("%s %s at %s.", w.Holder.Latest.Series.Name, how, w.clock(w.Holder.Run.Finish))
	if w.End.IsZero() {
		return fmt.Sprintf("%s Only a rerun can meet %s.", news, w.itsDeadline())
	}
	side := "before"
	if w.End.After(w.Due) {
		side = "after"
	}
	return fmt.Sprintf("%s With a rerun now, the expected end is %s, %s %s.", news, w.expectedEnd(), side, w.itsDeadline())
}

// expectedEnd rounds up, since rounding down could give the deadline itself.
func (w lateWords) expectedEnd() string {
	return w.clock(w.End.Add(time.Minute - time.Nanosecond).Truncate(time.Minute))
}

// title names the job, or the pipeline.
func (w lateWords) title() string {
	if w.Several {
		return strings.TrimPrefix(string(w.selector), "name:")
	}
	return w.Holder.Latest.Series.Name
}

// step names the holder where the title has not.
func (w lateWords) step(pronoun string) string {
	if w.Several {
		return w.Holder.Latest.Series.Name
	}
	return pronoun
}

// clock writes a time to the minute, with its day if that is not the deadline's.
func (w lateWords) clock(t time.Time) string {
	t = t.In(w.Due.Location())
	if t.YearDay() != w.Due.YearDay() && t.Sub(w.Due).Abs() > units.Day/2 {
		return t.Format("15:04 on 2 Jan")
	}
	return t.Format("15:04")
}

// roughly leaves out the seconds of a time that has minutes to speak of.
func roughly(d time.Duration) string {
	if d >= shownToTheSecond {
		d = d.Round(time.Minute)
	}
	return units.Duration(d.Round(time.Second))
}

var troubles = map[deadline.Reason]string{
	deadline.TooLong:     "is still running",
	deadline.Slow:        "is slower than usual",
	deadline.MoreInput:   "has more input than usual",
	deadline.StartedLate: "started late",
	deadline.Stalled:     "is stalled",
	deadline.Waiting:     "is waiting in its queue",
	deadline.Failed:      "failed",
	deadline.NotStarted:  "has not started",
}

func (w lateWords) trouble() string {
	h := w.Holder
	trouble := troubles[h.Reason]
	switch {
	case h.Reason == deadline.Failed && h.Run.State == analyzer.Killed:
		trouble = "was killed"
	case h.Reason == deadline.TooLong && w.State == deadline.AtRisk && !w.End.IsZero():
		trouble = "needs more time than is left"
	case h.IsNext && !h.PartDone:
		trouble = "is only now due to start"
	case h.Reason == deadline.NotStarted && h.PartDone:
		return "the next job of " + w.step("its script") + " has not started"
	}
	return w.step("it") + " " + trouble
}

// expectation gives the expected end as a sentence, after a space.
func (w lateWords) expectation() string {
	reason := w.Holder.Reason
	isIdle := reason == deadline.Failed || reason == deadline.NotStarted
	if w.State == deadline.Passed && isIdle {
		return ""
	}
	if w.End.IsZero() {
		return " hjob cannot tell when it will end."
	}
	end := w.expectedEnd()
	switch reason {
	case deadline.Failed:
		return " With a rerun now, the expected end is " + end + "."
	case deadline.NotStarted, deadline.Waiting:
		return " If it starts now, the expected end is " + end + "."
	case deadline.Stalled:
		return " If the stall lasts as long again, the expected end is " + end + "."
	}
	return " The expected end is " + end + "."
}

func (w lateWords) details() []string {
	if w.State == deadline.EndedLate {
		return nil
	}
	details := []string{w.standing(), w.why(), w.habit(), w.delay(), w.stepsToCome(), w.basis()}
	return slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
}

func (w lateWords) why() string {
	switch {
	case w.cause != "":
		return "Why: " + w.cause + "."
	case w.hold == nil:
		return ""
	case w.hold == w.Holder.Live.Hold && !w.hold.Kind.Crowded():
		// Its times are those of the job's last full reading.
		return "Why, when hjob last read its tasks: " + w.hold.Summary + "."
	}
	return "Why: " + w.hold.Summary + "."
}

// standing says what the holder's run has done so far.
func (w lateWords) standing() string {
	run := w.Holder.Run
	switch {
	case run == nil:
		return ""
	case run.State == analyzer.Waiting:
		return fmt.Sprintf("%s has waited since %s.", w.step("It"), w.clock(run.Submit))
	case run.State != analyzer.Running:
		return fmt.Sprintf("%s ended at %s, and has not been tried again.", w.step("It"), w.clock(run.Finish))
	}
	started := w.clock(run.Finish.Add(-run.Duration))
	standing := fmt.Sprintf("%s started at %s, and has run for %s", w.step("It"), started, roughly(run.Duration))
	if w.Holder.Paced {
		return standing + ". YARN has it " + units.Percent(w.Holder.Live.Job.Live.Progress) + " done."
	}
	return standing + "."
}

func (w lateWords) habit() string {
	h := w.Holder
	if h.Usual == 0 {
		return ""
	}
	habit := w.step("It") + " usually "
	if !h.UsualStart.IsZero() {
		habit += "starts at " + w.clock(h.UsualStart.Round(time.Minute)) + " and "
	}
	habit += "takes " + roughly(h.Usual) + "."
	aTenthOverUsual := h.Usual + h.Usual/10
	if h.Predicted > aTenthOverUsual {
		habit += " For this much input, " + roughly(h.Predicted) + " is expected."
	}
	return habit
}

func (w lateWords) delay() string {
	if w.Delay == nil {
		return ""
	}
	name := "an earlier job of the script"
	if w.Several {
		name = w.Delay.Latest.Series.Name
	}
	return fmt.Sprintf("Before it, %s took %s, where %s is usual.",
		name, roughly(w.Delay.Run.Duration), roughly(w.Delay.Usual))
}

func (w lateWords) stepsToCome() string {
	const mostNamed = 4
	if len(w.Following) == 0 {
		return ""
	}
	steps := units.Plural(len(w.Following), "more job")
	if w.Several && len(w.Following) <= mostNamed {
		steps = strings.Join(slices.Compact(slices.Clone(w.Following)), ", then ")
	}
	return fmt.Sprintf("Still to run after it: %s (%s).", steps, units.About(w.FollowingTime))
}

func (w lateWords) basis() string {
	h := w.Holder
	runs := units.Plural(h.Runs, "earlier run")
	switch {
	case h.Paced && h.Runs > 0:
		return "Judged from its progress and " + runs + "."
	case h.Paced:
		return "Judged from its progress alone, since no earlier run has succeeded."
	case h.Runs > 0 && h.Reason == deadline.Slow:
		return "Judged from " + runs + " and no figure for progress, so the expected end is a rough guess."
	case h.Runs > 0:
		return "Judged from " + runs + "."
	}
	return "No earlier run has succeeded."
}

func (w lateWords) action() string {
	switch {
	case w.State == deadline.EndedLate:
		return ""
	case w.hold != nil:
		return w.hold.Action + "."
	case w.Holder.Reason == deadline.NotStarted && !w.Holder.IsNext:
		return "Check its scheduler, and the jobs that it waits for."
	case w.cause != "":
		return "Fix that and run it again, and tell those who wait for it."
	case w.Holder.Reason == deadline.Failed:
		return "Find the cause and run it again, and tell those who wait for it."
	case w.Holder.Reason == deadline.Waiting:
		return "Make room in its queue or move it to another, or tell those who wait for it."
	}
	return "Tell those who wait for it."
}
