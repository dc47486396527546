package deadline

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// TimeOfDay is a time on the wall, in minutes after midnight.
type TimeOfDay int

const (
	hoursPerDay    = 24
	hoursPerHalf   = 12
	minutesPerHour = 60
)

// writtenTime has the hour, the minutes if there are any, and the first letter of am or pm.
var writtenTime = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d\d)(?::00)?|h)? ?(?:([ap])\.?m\.?|o'?clock)?$`)

// ParseTime reads a time of day as people write it: 07:00, 7, 7am, 7:30 pm, 0730, noon or midnight.
func ParseTime(text string) (TimeOfDay, error) {
	plain := strings.ToLower(strings.Join(strings.Fields(text), " "))
	switch plain {
	case "midnight":
		return 0, nil
	case "noon", "midday":
		return hoursPerHalf * minutesPerHour, nil
	}
	match := writtenTime.FindStringSubmatch(plain)
	if match == nil {
		return 0, fmt.Errorf("%q is not a time of day: write it like 07:00, 7am or 19:30", text)
	}
	hour, _ := strconv.Atoi(match[1])
	minute, _ := strconv.Atoi(match[2]) // none is 0
	half := match[3]
	endsTheDay := hour == hoursPerDay && minute == 0
	switch {
	case minute >= minutesPerHour:
		return 0, fmt.Errorf("%q is not a time of day: minutes go up to 59", text)
	case half != "" && (hour == 0 || hour > hoursPerHalf):
		return 0, fmt.Errorf("%q is not a time of day: with am or pm, hours go from 1 to 12", text)
	case hour >= hoursPerDay && !endsTheDay:
		return 0, fmt.Errorf("%q is not a time of day: hours go up to 23", text)
	case half == "a":
		hour %= hoursPerHalf
	case half == "p":
		hour = hour%hoursPerHalf + hoursPerHalf
	}
	return TimeOfDay(hour%hoursPerDay*minutesPerHour + minute), nil
}

// String writes the time as 07:00.
func (t TimeOfDay) String() string {
	return fmt.Sprintf("%02d:%02d", t/minutesPerHour, t%minutesPerHour)
}

// Next returns the first moment after another at which a day's clock has reached the time.
func (t TimeOfDay) Next(after time.Time, zone *time.Location) time.Time {
	for day := dateOf(after.In(zone)); ; day++ {
		if at := t.on(day, zone); at.After(after) {
			return at
		}
	}
}

// on returns when a day's clock first reaches the time. Of an hour that autumn repeats that is the first, and for a
// time that spring skips it is the moment of the jump. time.Date promises neither.
func (t TimeOfDay) on(day date, zone *time.Location) time.Time {
	wall := day.midnight().Add(time.Duration(t) * time.Minute)
	// No zone is a day ahead of UTC, so the walk through the zone's offsets starts before the answer.
	from := wall.Add(-hoursPerDay * time.Hour).In(zone)
	for {
		_, offset := from.Zone()
		_, until := from.ZoneBounds()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if at.Before(from) {
			return from
		}
		if until.IsZero() || at.Before(until) || !until.After(from) {
			return at
		}
		from = until
	}
}

// date is a day of the calendar, counted from 1 January 1970.
type date int

const secondsPerDay = hoursPerDay * 60 * 60

// dateOf returns the date on the wall, in the time's own zone.
func dateOf(t time.Time) date {
	year, month, day := t.Date()
	return date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / secondsPerDay)
}

// midnight is the date's start in UTC.
func (d date) midnight() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }
