package analyzer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// A run part is what changes in a job's name from one run to the next: a date, a time, an id or a random suffix.
// They are taken out in two steps. Each is first replaced by a gap, and then the gaps are closed.

// gap marks where a part was. plaintext.OneLine has removed any that the name had.
const gap = "\x00"

// withoutRunParts takes the run parts out of text. A name that is nothing else stays as it is.
func withoutRunParts(text string) string {
	const longestUUIDPiece = 12
	text = plaintext.OneLine(text)
	if !hasDigit(text) {
		return text
	}
	// Long random words go first, since they can hold what looks like a date. Shorter ones wait, since they can be
	// pieces of a UUID, which is taken whole.
	marked := markRandomWords(text, longestUUIDPiece+1)
	marked = markDatesAndIDs(marked)
	marked = markKeyedNumbers(marked)
	marked = markRandomWords(marked, shortestRandomWord)
	marked = emptiedBrackets.ReplaceAllString(marked, gap)
	return cmp.Or(closeGaps(marked), text)
}

const (
	calendarKey = `(?:year|month|day|hour|hr|minute)`
	runKey      = `(?:run|run_?id|exec_?id|batch|batch_?id|attempt|try|pid|livy-(?:session|batch))`
	anyQuote    = `['"]?`
)

// In each of these, the first group is the key and the rest is the number.
var (
	// keyedNumber matches a partition's value or a run's number: hour=03, batch_17.
	keyedNumber = regexp.MustCompile(`(?i)((?:^|[^a-z])` +
		`(?:` + calendarKey + anyQuote + ` ?[=:] ?|` + runKey + anyQuote + `[-_=:# ]+)` +
		anyQuote + `)\d+\b`)
	hourAfterGap  = regexp.MustCompile(`(?i)(\x00[-_ /]*(?:hour|hr)[-_ ]?)\d\d?\b`)
	keyedCalendar = regexp.MustCompile(`(?i)(` + calendarKey + `[-_ ])\d+`)
)

var keyedYear = regexp.MustCompile(`(?i)year[-_ ](?:\x00|` + year + `)`)

// markKeyedNumbers takes out numbers that follow a key. The key stays, since it tells jobs apart.
func markKeyedNumbers(text string) string {
	const keyAndGap = "${1}" + gap
	text = keyedNumber.ReplaceAllString(text, keyAndGap)
	// Without "=", day_7 may be a job of its own. It is a time only after a date, or in a name that gives its year so.
	text = hourAfterGap.ReplaceAllString(text, keyAndGap)
	if keyedYear.MatchString(text) {
		text = keyedCalendar.ReplaceAllString(text, keyAndGap)
	}
	return text
}

// emptiedBrackets matches brackets or quotes that hold nothing but gaps.
var emptiedBrackets = regexp.MustCompile(strings.Join([]string{
	`\[[\x00 /_-]*\x00[ /_-]*\]`,
	`\([\x00 /_-]*\x00[ /_-]*\)`,
	`\{\x00\}`,
	`'\x00'`,
	`"\x00"`,
}, "|"))

// gapRun matches one or more gaps with the separators around them.
var gapRun = regexp.MustCompile(`[ _.:/,=#@+|-]*\x00[\x00 _.:/,=#@+|-]*`)

// closeGaps leaves one separator where a part stood between two words, and none at an edge or a bracket.
func closeGaps(marked string) string {
	var closed strings.Builder
	copied := 0
	for _, found := range gapRun.FindAllStringIndex(marked, -1) {
		start := found[0]
		end := found[1]
		closed.WriteString(marked[copied:start])
		copied = end

		wordBefore := start > 0 && strings.IndexByte("([{", marked[start-1]) < 0
		wordAfter := end < len(marked) && strings.IndexByte("()]}", marked[end]) < 0
		separators := strings.ReplaceAll(marked[start:end], gap, "")
		if wordBefore && wordAfter && separators != "" {
			// The last one belongs to what follows, as the dot does in "load_20240101.pig".
			closed.WriteByte(separators[len(separators)-1])
		}
	}
	closed.WriteString(marked[copied:])
	return strings.TrimSpace(closed.String())
}
