package words

import (
	"cmp"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Clock words times, as they look at one moment and in one time zone.
type Clock struct {
	Now  time.Time
	Zone *time.Location
}

// Time writes a moment, with its year unless that is this one. The zero time is unknown, and is empty.
func (c Clock) Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	layout := "2 Jan 15:04 MST"
	if t.Year() != c.Now.Year() {
		layout = "2 Jan 2006 15:04 MST"
	}
	return t.In(c.Zone).Format(layout)
}

// Period words a --since for a headline.
func (c Clock) Period(since time.Time) string {
	if since.IsZero() {
		return "over all time"
	}
	return "since " + c.Time(since)
}

// Standing words a job's state and duration: "succeeded in 7m 51s".
func (c Clock) Standing(job *analyzer.Job) string {
	if job.Recorded != "" && job.Recorded != job.State {
		return c.ownStanding(job) + ", though YARN says " + string(job.Recorded)
	}
	return c.ownStanding(job)
}

func (c Clock) ownStanding(job *analyzer.Job) string {
	state := strings.ToLower(string(job.State))
	duration, known := job.Duration(c.Now)
	if !known && job.State == analyzer.Waiting {
		duration, known = job.Wait(c.Now)
	}
	switch {
	case !known:
		return state
	case job.State.Live():
		return state + " for " + units.Duration(duration)
	case job.State == analyzer.Succeeded:
		return state + " in " + units.Duration(duration)
	}
	return cmp.Or(state, "ended") + " after " + units.Duration(duration)
}
