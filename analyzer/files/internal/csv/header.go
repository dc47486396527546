package csv

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/hjob-project/hjob/analyzer/internal/screen"
)

type column int

const (
	jobID column = iota
	name
	start
	duration
	inputBytes
	user
	queue
	state

	columnCount
)

var requiredColumns = []column{jobID, name, start, duration}

var columnNames = [columnCount]string{
	jobID:      "job_id",
	name:       "name",
	start:      "start",
	duration:   "duration_seconds",
	inputBytes: "input_bytes",
	user:       "user",
	queue:      "queue",
	state:      "state",
}

// byHeading knows a column by its letters alone. Plain "duration" is not here, for it names no unit.
var byHeading = map[string]column{
	"jobid":           jobID,
	"id":              jobID,
	"applicationid":   jobID,
	"appid":           jobID,
	"name":            name,
	"jobname":         name,
	"start":           start,
	"starttime":       start,
	"started":         start,
	"startedat":       start,
	"durationseconds": duration,
	"durationsec":     duration,
	"durationsecs":    duration,
	"durations":       duration, // "Duration (s)"
	"inputbytes":      inputBytes,
	"user":            user,
	"username":        user,
	"queue":           queue,
	"queuename":       queue,
	"state":           state,
	"status":          state,
}

const (
	// maxTitleLines is how far down a file the header is looked for.
	maxTitleLines  = 30
	maxHeaderBytes = 16 << 10

	// separators are tried in this order.
	separators = ",;\t|"
	// absent is the place of a column that the table lacks.
	absent = -1
)

var separatorNames = map[rune]string{',': "comma", ';': "semicolon", '\t': "tab", '|': "bar"}

// header is the row that names the columns.
type header struct {
	separator rune
	places    [columnCount]int // of each column among a row's cells
	width     int              // in cells
	offset    int              // of its line in the text
	line      int
}

// Is reports whether head is the start of a table of runs, even one that lacks a column.
func Is(head []byte) bool {
	_, ok := findHeader(screen.Text(string(head)))
	return ok
}

func findHeader(text string) (header, bool) {
	offset := 0
	number := 1
	for line := range strings.Lines(text) {
		if number > maxTitleLines {
			break
		}
		for _, separator := range separators {
			if h, ok := parseHeader(line, separator); ok {
				h.offset = offset
				h.line = number
				return h, true
			}
		}
		offset += len(line)
		number++
	}
	return header{}, false
}

func parseHeader(line string, separator rune) (header, bool) {
	if !strings.ContainsRune(line, separator) || len(line) > maxHeaderBytes {
		return header{}, false
	}
	cells, _ := splitQuoted(line, separator)
	h := header{separator: separator, width: len(cells)}
	found := 0
	for c := range columnCount {
		h.places[c] = placeOf(c, cells)
		if h.has(c) {
			found++
		}
	}
	// Other tables share a heading or two. Pig's have a JobId column, and nothing else of these.
	const (
		enoughColumns     = 3
		enoughWithTelling = 2
	)
	hasTellingColumn := h.has(jobID) || h.has(duration)
	return h, found >= enoughColumns || (found == enoughWithTelling && hasTellingColumn)
}

// placeOf finds a column among a header's cells. Its own name wins over another word for it.
func placeOf(c column, cells []string) int {
	ownName := letters(columnNames[c])
	firstSynonym := absent
	for place, cell := range cells {
		heading := letters(cell)
		if heading == ownName {
			return place
		}
		if named, known := byHeading[heading]; known && named == c && firstSynonym == absent {
			firstSynonym = place
		}
	}
	return firstSynonym
}

// letters returns a cell's letters and digits, in lower case.
func letters(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

func (h header) has(c column) bool { return h.places[c] != absent }

func (h header) check() error {
	var missing []string
	for _, c := range requiredColumns {
		if !h.has(c) {
			missing = append(missing, columnNames[c])
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf(
		"the header on line %d has no %s column; a table of runs needs job_id, name, start and duration_seconds",
		h.line, strings.Join(missing, " or "))
}
