// Package units writes and reads sizes, durations and counts as people do. Figures are rounded for
// reading, but a Span or a Size is written exactly, and reads back the same.
package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Bytes writes a size in decimal units, such as "4.7 GB".
func Bytes(n int64) string {
	return scaled(float64(n), 1000, "B", "kB", "MB", "GB", "TB", "PB", "EB")
}

// Memory writes a size in binary units, such as "1.5 GiB", as containers are sized.
func Memory(n int64) string {
	return scaled(float64(n), 1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")
}

func scaled(value, step float64, names ...string) string {
	roundsUpToStep := step - 0.5
	unit := 0
	for unit < len(names)-1 && math.Abs(value) >= roundsUpToStep {
		value /= step
		unit++
	}
	return Decimal(value) + " " + names[unit]
}

// Decimal writes a figure with one decimal place below 100, and none from there on.
func Decimal(value float64) string {
	const roundsUpTo100 = 99.95
	if math.Abs(value) >= roundsUpTo100 {
		return Count(int64(math.Round(value)))
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0")
}

// Count writes a whole number with its thousands apart, such as "9,300".
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural writes a count with a noun that takes a plain "s", such as "8 reducers".
func Plural[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Percent writes a share of one, such as "42%".
func Percent(share float64) string { return fmt.Sprintf("%.0f%%", share*100) }

// Times writes a ratio, such as "2.5x".
func Times(ratio float64) string { return Decimal(ratio) + "x" }

// Duration writes a measured time in its two largest units, such as "7m 51s".
func Duration(d time.Duration) string {
	switch {
	case d < 0 && d != math.MinInt64: // the lowest number has no opposite
		return "-" + Duration(-d)
	case d > 0 && d < time.Second/2:
		return fmt.Sprintf("%dms", max(d.Milliseconds(), 1))
	case d.Round(time.Second) < time.Minute:
		return fmt.Sprintf("%ds", d.Round(time.Second)/time.Second)
	case d.Round(time.Second) < time.Hour:
		return inTwoUnits(d, minutes, seconds)
	case d < 2*Day:
		return inTwoUnits(d, hours, minutes)
	}
	return inTwoUnits(d, days, hours)
}

type timeUnit struct {
	length time.Duration
	symbol string
}

var (
	seconds = timeUnit{length: time.Second, symbol: "s"}
	minutes = timeUnit{length: time.Minute, symbol: "m"}
	hours   = timeUnit{length: time.Hour, symbol: "h"}
	days    = timeUnit{length: Day, symbol: "d"}
)

// inTwoUnits rounds to the small unit, and leaves that out when it is zero.
func inTwoUnits(d time.Duration, large, small timeUnit) string {
	d = d.Round(small.length)
	text := fmt.Sprintf("%d%s", d/large.length, large.symbol)
	if rest := d % large.length; rest != 0 {
		text += fmt.Sprintf(" %d%s", rest/small.length, small.symbol)
	}
	return text
}

// About writes an estimated time in one unit, such as "about 4 minutes".
func About(d time.Duration) string {
	unit := unitOfEstimate(d)
	switch unit {
	case time.Second:
		return "about " + Plural(int(d.Round(unit)/unit), "second")
	case time.Minute:
		return "about " + Plural(int(d.Round(unit)/unit), "minute")
	}
	return "about " + Decimal(d.Hours()) + " hours"
}

func unitOfEstimate(d time.Duration) time.Duration {
	switch {
	case d < 90*time.Second:
		return time.Second
	case d < 90*time.Minute:
		return time.Minute
	}
	return time.Hour
}

// Bounds writes an estimate's range in the unit that About gives the estimate: "3 to 5", or "up to 5" if it starts
// at nothing. It is empty if both bounds read the same.
func Bounds(estimate, low, high time.Duration) string {
	unit := unitOfEstimate(estimate)
	figure := func(d time.Duration) string {
		if unit == time.Hour {
			return Decimal(max(d, 0).Hours())
		}
		return Count(int64(max(d, 0).Round(unit) / unit))
	}
	switch figure(low) {
	case figure(high):
		return ""
	case figure(0):
		return "up to " + figure(high)
	}
	return figure(low) + " to " + figure(high)
}

// Moment writes a time in UTC, such as "2 Oct 2016 13:47 UTC".
func Moment(t time.Time) string { return t.UTC().Format("2 Jan 2006 15:04 UTC") }
