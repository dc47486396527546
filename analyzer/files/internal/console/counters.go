package console

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// counterBlock is one printed list of counters.
type counterBlock struct {
	values analyzer.Counters // Hadoop's own

	// These count the counters of all groups, the job's own included.
	declared int
	read     int

	group      group            // whose heading came last
	seenGroups [groupCount]bool // whose headings have come
	otherLines int              // since the last line of the block
}

// maxOtherLines is how many other lines in a row end a block.
const maxOtherLines = 5

// startCounters opens a block for the current job, or for a new one if that has had its block.
func (t *transcript) startCounters(declared int) {
	if t.current == nil || t.current.block != nil {
		t.newRun().Engine = analyzer.MapReduce
	}
	t.block = &counterBlock{values: analyzer.Counters{}, declared: declared}
	t.current.block = t.block
}

// readCounters reports whether the line is part of a list of counters.
func (t *transcript) readCounters(l line) bool {
	if t.block != nil && t.block.otherLines >= maxOtherLines {
		t.block = nil
	}
	if t.readHeading(l) {
		return true
	}
	if printed, ok := splitCounter(l.Text); ok {
		// With words after its number, it may as well be part of a sentence.
		amongCounters := t.block != nil && t.openError == nil
		if !printed.hasRemark || amongCounters {
			return t.readCounter(l, printed)
		}
	}
	if t.block != nil && l.Text != "" {
		t.block.group = otherGroup // this may be the heading of the job's own counters
		t.block.otherLines++
	}
	return false
}

// readHeading reports whether the line is the heading of a group of counters.
func (t *transcript) readHeading(l line) bool {
	g, isHeading := headingOf(l.Text)
	// The collector's heading is too common a word to start a block.
	isStrayWord := g == collectorGroup && t.block == nil
	if !isHeading || isStrayWord {
		return false
	}
	// A heading that comes again belongs to the next job.
	if t.block == nil || t.block.seenGroups[g] {
		t.startCounters(0)
	}
	t.closeError()
	t.block.group = g
	t.block.seenGroups[g] = true
	t.block.otherLines = 0
	return true
}

func headingOf(text string) (group, bool) {
	for _, heading := range headings {
		front, endsInHeading := strings.CutSuffix(text, heading.text)
		if endsInHeading && (front == "" || isSpace(front[len(front)-1])) {
			return heading.group, true
		}
	}
	return otherGroup, false
}

// printedCounter is a line of the form "label=number".
type printedCounter struct {
	front     string // all before the sign, which ends in the label
	value     int64
	hasRemark bool
}

var (
	// Someone who pastes counters may group the digits, or add a remark.
	valuePattern = regexp.MustCompile(`^\s*(-?\d+(?:[, ]\d{3}\b)*)(\s.*)?$`)
	ungrouped    = strings.NewReplacer(",", "", " ", "")
)

func splitCounter(text string) (printedCounter, bool) {
	sign := strings.LastIndexByte(text, '=')
	if sign <= 0 {
		return printedCounter{}, false
	}
	match := valuePattern.FindStringSubmatch(text[sign+1:])
	if match == nil {
		return printedCounter{}, false
	}
	value, err := strconv.ParseInt(ungrouped.Replace(match[1]), 10, 64)
	return printedCounter{front: text[:sign], value: value, hasRemark: match[2] != ""}, err == nil
}

// readCounter reports whether the line is a counter. Outside a block, only one that must be Hadoop's is.
func (t *transcript) readCounter(l line, printed printedCounter) bool {
	c, label, isKnown := findCounter(printed.front)
	mustBeHadoops := isKnown && isUnmistakable(c, label)
	if t.block == nil {
		if !mustBeHadoops {
			return false
		}
		t.startCounters(0)
	}
	b := t.block
	moreWereToCome := b.read+1 < b.declared
	if l.mayBeCut && moreWereToCome {
		return true // the number may have lost its last digits
	}
	t.closeError()
	b.read++
	b.otherLines = 0

	isUnderItsHeading := isKnown && c.group == b.group
	_, hasValue := b.values[c.name]
	if isUnderItsHeading || (mustBeHadoops && !hasValue) {
		b.values[c.name] = printed.value
	}
	// Only Hadoop 2 has labels such as "vcore-seconds".
	if strings.Contains(label, "-seconds") {
		t.hadoop = 2
	}
	return true
}

// isUnmistakable reports whether a label is Hadoop's under any heading. A job's own counter
// can have a name like BAD_ID or "Bytes Read". It would hardly have Hadoop's longer labels.
func isUnmistakable(c counterName, label string) bool {
	switch c.group {
	case collectorGroup:
		return true
	case inputGroup, outputGroup:
		return false
	}
	return strings.Contains(label, " ")
}
