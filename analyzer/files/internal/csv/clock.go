package csv

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

var (
	clockPattern = regexp.MustCompile(`^` +
		`(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?` + // hour, minute, second, fraction
		` *([AP]M)?` +
		` *(?:Z|UTC|GMT)?` +
		`(?:([+-])(\d\d?):?([0-5]\d)?)?` + // the offset's sign, hours and minutes
		`(?: UTC|\[[\w/+-]+\])?` + // the zone's name, which Go and Java add to an offset
		`(?: (\d{4}))?$`) // the year, which Java writes last
	namedZone = regexp.MustCompile(` [A-Z]{1,2}[SDE]T\b`)

	errNamedZone = errors.New(
		"names a time zone, which could mean several; write its offset, as in 2024-01-31T13:45:00+01:00")
)

// The groups of clockPattern.
const (
	hourGroup = iota + 1
	minuteGroup
	secondGroup
	fractionGroup
	halfDayGroup
	offsetSignGroup
	offsetHoursGroup
	offsetMinutesGroup
	yearGroup
)

// parseClock reads a time of day as the time since midnight UTC on its date. No clock at all is midnight.
func parseClock(clock string) (sinceMidnight time.Duration, year string, err error) {
	if clock == "" {
		return 0, "", nil
	}
	// Most tables have just this, and the pattern is much slower.
	if t, err := time.Parse(time.TimeOnly, strings.TrimSuffix(clock, "Z")); err == nil {
		midnight := time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
		return t.Sub(midnight), "", nil
	}
	match := clockPattern.FindStringSubmatch(clock)
	if match == nil && namedZone.MatchString(clock) {
		return 0, "", errNamedZone
	}
	if match == nil {
		return 0, "", errNoDate
	}
	local, isTime := localTime(match)
	offset, isOffset := utcOffset(match)
	if !isTime || !isOffset {
		return 0, "", errNoDate
	}
	return local - offset, match[yearGroup], nil
}

func localTime(match []string) (sinceMidnight time.Duration, ok bool) {
	hour := atoi(match[hourGroup])
	minute := atoi(match[minuteGroup])
	second := atoi(match[secondGroup]) // 60 is a leap second
	if hour > 23 || minute > 59 || second > 60 {
		return 0, false
	}
	if half := match[halfDayGroup]; half != "" {
		if hour > 12 {
			return 0, false
		}
		hour %= 12
		if half == "PM" {
			hour += 12
		}
	}
	const fractionDigits = 9 // of a nanosecond
	seconds := 3600*hour + 60*minute + second
	nanoseconds := atoi((match[fractionGroup] + strings.Repeat("0", fractionDigits))[:fractionDigits])
	return time.Duration(seconds)*time.Second + time.Duration(nanoseconds), true
}

func utcOffset(match []string) (offset time.Duration, ok bool) {
	const mostHours = 14
	hours := atoi(match[offsetHoursGroup])
	offset = time.Duration(60*hours+atoi(match[offsetMinutesGroup])) * time.Minute
	if match[offsetSignGroup] == "-" {
		offset = -offset
	}
	return offset, hours <= mostHours
}
