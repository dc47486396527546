// Package schedule reads cron schedules, and refuses those that robfig/cron takes wrongly or not at all.
package schedule

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Schedule is five cron fields, or a form such as "@every 1m". It is in the
// time zone of the time given to Next, unless it starts with CRON_TZ=.
type Schedule struct {
	cron.Schedule
	text string
}

// beat is an "@every" schedule whose turns are at fixed times. The library counts the interval from the moment that
// it is asked, so the turn of a long one may never come.
type beat time.Duration

func (b beat) Next(t time.Time) time.Time { return t.Truncate(time.Duration(b)).Add(time.Duration(b)) }

// Must returns a schedule that is known to be good.
func Must(text string) (s Schedule) {
	if err := s.UnmarshalText([]byte(text)); err != nil {
		panic(err)
	}
	return s
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Schedule) UnmarshalText(text []byte) error {
	s.text = strings.Join(strings.Fields(string(text)), " ")
	fail := func(why any) error {
		const examples = `"@every 1m" or "0 10 * * 1-5", where Sunday is 0`
		return fmt.Errorf("%q is not a schedule (%v): write one like %s", text, why, examples)
	}
	// The library turns a negative interval into one second, and panics at a zone with nothing after it.
	if every, ok := strings.CutPrefix(s.text, "@every "); ok {
		interval, err := units.ParseSpan(every)
		if err != nil {
			return fail(err)
		}
		s.Schedule = beat(max(interval, time.Second))
		return nil
	}
	if strings.Contains(s.text, "TZ=") && !strings.Contains(s.text, " ") {
		return fail("it has only a time zone")
	}
	var err error
	if s.Schedule, err = cron.ParseStandard(s.text); err != nil {
		return fail(err)
	}
	if s.Next(time.Unix(0, 0)).IsZero() {
		return fail("that day never comes")
	}
	return nil
}

func (s Schedule) String() string { return s.text }

// Interval returns the shortest time between two of the coming turns. A gap, such as a night, does not stretch it,
// and it is at most a day.
func (s Schedule) Interval(now time.Time) time.Duration {
	const turns = 61 // an hour's worth at the most, and the gap after it
	shortest := time.Duration(math.MaxInt64)
	turn := s.Next(now)
	for range turns {
		next := s.Next(turn)
		if !next.After(turn) {
			break // the library looks only five years ahead
		}
		shortest = min(shortest, next.Sub(turn))
		turn = next
	}
	return min(shortest, units.Day)
}

// Latest returns the last turn that is after one time and not after another, if there is one.
func (s Schedule) Latest(after, now time.Time) (latest time.Time, ok bool) {
	for turn := s.Next(after.In(now.Location())); !turn.IsZero() && !turn.After(now); turn = s.Next(turn) {
		latest = turn
		ok = true
	}
	return latest, ok
}
