package intent

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Span is a time that the words name. It is zero when they name none.
type Span struct {
	Typed    string
	From, To time.Time
	Since    string // as --since takes it

	// Previous is set for "than the run before", which has no times.
	Previous bool

	isLength bool // "2 hours", and not "today"
}

const (
	daysPerWeek = 7
	week        = daysPerWeek * units.Day
	month       = 30 * units.Day

	// A night runs from the end of one working day to the start of the next.
	eveningHour = 18
	morningHour = 9

	periodicals = "report summary digest usage"
)

var unitLengths = map[string]time.Duration{
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
	"d": units.Day, "day": units.Day,
	"w": week, "wk": week, "week": week, "fortnight": 2 * week,
	"month": month, "quarter": 3 * month, "year": 365 * units.Day,
}

var spokenCounts = map[string]float64{
	"a": 1, "an": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5, "six": 6,
	"seven": 7, "eight": 8, "nine": 9, "ten": 10, "twelve": 12, "twenty": 20,
}

var (
	countAndUnit = regexp.MustCompile(`^(\d{1,4}(?:\.\d+)?)([a-z]*)$`)
	timeOfDay    = regexp.MustCompile(`^(\d{1,2})(?:[:.]?(\d\d))?(am|pm)?$`)
)

// lengthAt reads a duration such as "2h", "two hours" or "half an hour". End is past its last word.
func (s *sentence) lengthAt(i int) (length time.Duration, end int) {
	if !s.isFree(i, i+1) {
		return 0, 0
	}
	text := strings.ToLower(s.words[i].text)
	if text == "half" && s.isAt(i+1, "a an") {
		whole, end := s.lengthAt(i + 1)
		return whole / 2, end
	}
	if text == "a" && s.isAt(i+1, "couple few") {
		return s.lengthAt(i + 1)
	}
	if span, err := units.ParseSpan(text); err == nil {
		return span, i + 1
	}
	count := spokenCounts[text]
	unit := ""
	if match := countAndUnit.FindStringSubmatch(text); match != nil {
		count, _ = strconv.ParseFloat(match[1], 64)
		unit = match[2]
	}
	end = i + 1
	if unit == "" {
		if s.isAt(end, "of more") {
			end++
		}
		unit = s.at(end)
		end++
	}
	const longest = 3650 * units.Day
	return time.Duration(min(count*float64(unitLengths[strings.TrimSuffix(unit, "s")]), float64(longest))), end
}

// clockAt reads a time of day such as "7", "7:30" or "7 pm", as 19:00.
func (s *sentence) clockAt(i int) (clock string, end int) {
	if !s.isFree(i, i+1) {
		return "", 0
	}
	if named := map[string]string{"noon": "12:00", "midnight": "00:00"}[s.at(i)]; named != "" {
		return named, i + 1
	}
	match := timeOfDay.FindStringSubmatch(strings.ToLower(s.words[i].text))
	if match == nil {
		return "", 0
	}
	hour, _ := strconv.Atoi(match[1])
	minute, _ := strconv.Atoi(match[2])
	half := match[3]
	end = i + 1
	if s.isAt(end, "am pm oclock") {
		half = s.at(end)
		end++
	}
	switch {
	case hour > 23 || minute > 59:
		return "", 0
	case half == "pm" && hour < 12:
		hour += 12
	case half == "am" && hour == 12:
		hour = 0
	}
	return fmt.Sprintf("%02d:%02d", hour, minute), end
}

// next returns when a time of day next comes.
func (s *sentence) next(clock string) time.Time {
	parsed, _ := time.Parse("15:04", clock) // clockAt wrote it
	at := s.dayAt(0, parsed.Hour()).Add(time.Duration(parsed.Minute()) * time.Minute)
	if at.After(s.Now) {
		return at
	}
	return at.AddDate(0, 0, 1)
}

// dayAt returns an hour of the day that is some days from today.
func (s *sentence) dayAt(days, hour int) time.Time {
	year, month, day := s.Now.Date()
	return time.Date(year, month, day+days, hour, 0, 0, 0, s.Now.Location())
}

func (s *sentence) lengthUntil(end time.Time) string { return wholeHours(end.Sub(s.Now)) }

func wholeHours(length time.Duration) string {
	return units.Span(time.Duration(math.Ceil(length.Hours())) * time.Hour).String()
}

// takeTimes takes every time that is named. The last one counts, as in "slower today than yesterday".
func (s *sentence) takeTimes() {
	for i := 0; i < len(s.words); i++ {
		span, length, end := s.timeAt(i)
		if end == 0 || !s.isFree(i, end) {
			continue
		}
		span.Typed = s.typed(i, end)
		isOnlyLength := span.isLength && !s.isAt(i-1, "last past previous since in usage report alerts jobs")
		if s.span.Typed == "" || !isOnlyLength {
			s.span = span
		}
		if s.length == "" {
			s.length = length
		}
		if span.isLength && s.isAt(i-1, "last past previous next") {
			s.span.isLength = s.isAt(i-1, "next")
			i--
		}
		s.take(i, end, timeSlot)
	}
}

// timeAt reads a time as a span in the past, and as the length of a mute that lasts so long. End is 0 if there is none.
func (s *sentence) timeAt(i int) (span Span, muteLength string, end int) {
	if length, end := s.lengthAt(i); length > 0 {
		span = s.lastOf(length)
		if s.isAt(end, "ago") {
			span.From = span.From.Add(-units.Day)
			span.To = s.roughlyAgo(length)
			return span, "", end + 1
		}
		span.isLength = true
		return span, span.Since, end
	}
	next := strings.TrimSuffix(s.at(i+1), "s")
	unit := unitLengths[next]
	night := Span{From: s.dayAt(-1, eveningHour), To: s.dayAt(0, morningHour)}
	night.Since = wholeHours(s.Now.Sub(night.From))
	switch {
	case s.isAt(i, "last yesterday") && (next == "night" || next == "evening"):
		return night, "", i + 2
	case s.isAt(i, "overnight tonight tonights"):
		return night, s.lengthUntil(s.next("09:00")), i + 1
	case s.isAt(i, "this") && s.isAt(i+1, "morning mornings afternoon evening"):
		return s.day(0), "", i + 2
	case s.isAt(i, "today todays"):
		return s.day(0), s.lengthUntil(s.dayAt(1, 0)), i + 1
	case s.isAt(i, "yesterday yesterdays"):
		return s.day(-1), "", i + 1
	case s.isAt(i, "daily") && s.isAt(i+1, periodicals):
		return s.lastOf(units.Day), "", i + 1
	case s.isAt(i, "monthly") && s.isAt(i+1, periodicals):
		return s.lastOf(month), "", i + 1
	case s.isAt(i, "tomorrow"):
		return Span{}, s.lengthUntil(s.dayAt(1, morningHour)), i + 1
	case s.isAt(i, "weekend"):
		span = s.day(-s.daysSince(time.Saturday))
		span.To = span.From.AddDate(0, 0, 2)
		return span, s.lengthUntil(s.dayAt(daysPerWeek-s.daysSince(time.Monday), morningHour)), i + 1
	case s.isAt(i, "last previous") && unit >= week && !s.isAt(i-1, "the"):
		span = s.lastOf(unit)
		span.From = s.Now.Add(-2 * unit)
		span.To = s.roughlyAgo(unit)
		return span, "", i + 2
	case s.isAt(i, "this last past the next") && unit >= time.Hour && len(next) > 1:
		span = s.lastOf(unit)
		return span, span.Since, i + 2
	}
	return s.namedDayAt(i)
}

// namedDayAt is timeAt for a day of the week or a date.
func (s *sentence) namedDayAt(i int) (span Span, muteLength string, end int) {
	for weekday := range time.Weekday(daysPerWeek) {
		if strings.EqualFold(strings.TrimSuffix(s.at(i), "s"), weekday.String()) {
			back := s.daysSince(weekday)
			nextMorning := s.dayAt(daysPerWeek-back, morningHour)
			if back == 0 && s.isAt(i-1, "last") {
				back = daysPerWeek
			}
			return s.day(-back), s.lengthUntil(nextMorning), i + 1
		}
	}
	if date, err := time.ParseInLocation(time.DateOnly, s.words[i].text, s.Now.Location()); err == nil {
		return dayFrom(date), "", i + 1
	}
	return Span{}, "", 0
}

// roughlyAgo returns the latest time that "a week ago" may mean, which is a tenth short of the week.
func (s *sentence) roughlyAgo(length time.Duration) time.Time { return s.Now.Add(-length * 9 / 10) }

func (s *sentence) daysSince(weekday time.Weekday) int {
	return int(s.Now.Weekday()-weekday+daysPerWeek) % daysPerWeek
}

func (s *sentence) day(fromToday int) Span { return dayFrom(s.dayAt(fromToday, 0)) }

func dayFrom(midnight time.Time) Span {
	return Span{From: midnight, To: midnight.AddDate(0, 0, 1), Since: midnight.Format(time.DateOnly)}
}

func (s *sentence) lastOf(length time.Duration) Span {
	return Span{From: s.Now.Add(-length), To: s.Now, Since: units.Span(length).String()}
}

// hasManyRuns reports whether the span is long enough for a daily job to have a history in it.
func (s Span) hasManyRuns() bool { return s.PicksARun() && s.To.Sub(s.From) >= 3*units.Day }

// PicksARun reports whether the span says which run is meant. "It has taken 3 hours" does not.
func (s Span) PicksARun() bool { return !s.From.IsZero() && !s.isLength }
