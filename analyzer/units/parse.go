package units

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// Span is a positive duration in a setting or a command, in a form that ParseSpan reads.
type Span time.Duration

// spanUnits are the units that Go lacks, or spells in one way only. Each is so many of one of Go's.
var spanUnits = []struct {
	spellings []string
	times     float64
	goUnit    string
}{
	{spellings: []string{"sec", "secs", "second", "seconds"}, times: 1, goUnit: "s"},
	{spellings: []string{"min", "mins", "minute", "minutes"}, times: 1, goUnit: "m"},
	{spellings: []string{"hr", "hrs", "hour", "hours"}, times: 1, goUnit: "h"},
	{spellings: []string{"d", "day", "days"}, times: 24, goUnit: "h"},
	{spellings: []string{"w", "wk", "wks", "week", "weeks"}, times: 7 * 24, goUnit: "h"},
}

var (
	countAndUnit = regexp.MustCompile(`([\d.]+)([a-z]+)`)
	spokenOne    = regexp.MustCompile(`^\s*(?:an?|one)\s`)
)

// inGoUnits rewrites one count and its unit, such as "2days", for time.ParseDuration.
func inGoUnits(part string) string {
	match := countAndUnit.FindStringSubmatch(part)
	count, err := strconv.ParseFloat(match[1], 64)
	if err != nil {
		return part
	}
	for _, unit := range spanUnits {
		if slices.Contains(unit.spellings, match[2]) {
			return strconv.FormatFloat(count*unit.times, 'f', -1, 64) + unit.goUnit
		}
	}
	return part
}

// ParseSpan reads text such as "15m", "1h30m", "2d", "4w", "2 weeks" or "an hour".
func ParseSpan(text string) (time.Duration, error) {
	plain := spokenOne.ReplaceAllString(strings.ToLower(text), "1")
	plain = strings.Join(strings.Fields(plain), "")
	d, err := time.ParseDuration(countAndUnit.ReplaceAllStringFunc(plain, inGoUnits))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration: write it like \"90s\", \"15m\", \"12h\" or \"2d\"", text)
	}
	if d <= 0 {
		return 0, fmt.Errorf("%q is not a positive duration", text)
	}
	return d, nil
}

// D returns the span as a time.Duration.
func (s Span) D() time.Duration { return time.Duration(s) }

// String writes the span exactly, in a form that ParseSpan reads.
func (s Span) String() string {
	d := s.D()
	switch {
	case d%Day == 0:
		return fmt.Sprintf("%dd", d/Day)
	case d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}

// Size is a positive number of bytes in a setting, such as "200KiB" or "10GB".
type Size int64

type sizeUnit struct {
	name  string
	bytes int64
}

var (
	sizeUnits = []sizeUnit{
		{name: "TiB", bytes: 1 << 40},
		{name: "TB", bytes: 1e12},
		{name: "GiB", bytes: 1 << 30},
		{name: "GB", bytes: 1e9},
		{name: "MiB", bytes: 1 << 20},
		{name: "MB", bytes: 1e6},
		{name: "KiB", bytes: 1 << 10},
		{name: "kB", bytes: 1e3},
		{name: "B", bytes: 1},
	}
	sizePattern = regexp.MustCompile(`^\s*(\d[\d_]*(?:\.\d+)?)\s*([A-Za-z]*)\s*$`)
)

// ParseSize reads a size. KB, MB and GB are decimal; KiB, MiB and GiB are binary.
func ParseSize(text string) (int64, error) {
	if match := sizePattern.FindStringSubmatch(text); match != nil {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], "_", ""), 64)
		bytes := number * float64(bytesIn(match[2]))
		if bytes >= 1 && bytes < math.MaxInt64 {
			return int64(bytes), nil
		}
	}
	return 0, fmt.Errorf("%q is not a positive size: write it like \"200KiB\" or \"10GB\"", text)
}

// bytesIn returns the size of a unit, or 0 for an unknown one. No unit at all means bytes.
func bytesIn(unitName string) int64 {
	if unitName == "" {
		return 1
	}
	for _, unit := range sizeUnits {
		if strings.EqualFold(unit.name, unitName) {
			return unit.bytes
		}
	}
	return 0
}

// String writes the size exactly, in a form that ParseSize reads.
func (s Size) String() string {
	for _, unit := range sizeUnits {
		count := int64(s) / unit.bytes
		isExact := int64(s)%unit.bytes == 0
		isShort := count < 10_000
		if isExact && isShort {
			return fmt.Sprintf("%d%s", count, unit.name)
		}
	}
	return fmt.Sprintf("%dB", int64(s))
}

// MarshalText implements encoding.TextMarshaler.
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Span) UnmarshalText(text []byte) error {
	d, err := ParseSpan(string(text))
	*s = Span(d)
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := ParseSize(string(text))
	*s = Size(n)
	return err
}
