// Package logline parts a line of a log from what loggers and schedulers put in front of it.
// The time that a line takes does not depend on its length.
package logline

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// Line is one line of output. StripPrefixes moves its prefixes out of Text and into the other fields.
type Line struct {
	Text   string
	Indent int // the white space before Text

	// These come from the innermost prefix, which is the program's own. Those around it are a scheduler's.
	At     time.Time
	Level  string
	Logger string

	Clocks  int // how many prefixes had a time
	Records int // how many had a level and a logger
}

// Bare returns the text, indented only where that has a meaning: it tells whose cause a "Caused by" is.
func (l Line) Bare() string {
	const deepest = 16
	if strings.HasPrefix(l.Text, "Caused by:") || strings.HasPrefix(l.Text, "Suppressed:") {
		return strings.Repeat("\t", min(l.Indent, deepest)) + l.Text
	}
	return l.Text
}

var recordStart = regexp.MustCompile(`^` + stampPattern + `\s+(?:\[|\{|` + levelPattern + `|Stage-\d)`)

// StartsRecord reports whether text starts as a log record does: with a date and a time, and then a level or a thread.
func StartsRecord(text string) bool {
	const shortestStamp = len("24/01/02 03:04:05")
	date := strings.TrimPrefix(text, "[")
	if len(date) < shortestStamp || !isDigit(date[0]) {
		return false
	}
	afterYear := date[len("24"):len("2024-")] // a year has two digits or four
	if !strings.ContainsAny(afterYear, "-/") {
		return false
	}
	return recordStart.MatchString(scan.FirstBytes(text, MaxPrefixBytes))
}

// StartsAsPythonBytes recognizes a child's output as Python logs it: b'...'.
func StartsAsPythonBytes(text string) bool {
	return strings.HasPrefix(text, "b'") || strings.HasPrefix(text, `b"`)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func startsWithDigit(text string) bool { return text != "" && isDigit(text[0]) }

// number reads digits that a pattern has matched.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
