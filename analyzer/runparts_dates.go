package analyzer

import (
	"regexp"
	"strings"
)

// The pieces of dates.
const (
	year      = `(?:19|20)\d\d`
	month     = `(?:0[1-9]|1[0-2])`
	day       = `(?:0[1-9]|[12]\d|3[01])`
	shortDay  = `(?:0?[1-9]|[12]\d|3[01])`
	isoDate   = year + `[-/._]\d\d?[-/._]\d\d?`
	monthName = `(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
		`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
	anyWeekday = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?`

	// A date with half a year has no dots: those are left to version numbers.
	shortDate = `(?:` +
		day + `[-/_]` + month + `[-/_]\d\d|` +
		month + `[-/_]` + day + `[-/_]\d\d|` +
		`\d\d[-/_]` + month + `[-/_]` + day + `)`
)

// The pieces of times. Those named "any" may be absent.
const (
	hour     = `(?:[01]\d|2[0-3])`
	clock24  = hour + `(?:[-:._/]?[0-5]\d(?:[-:._/]?[0-5]\d(?:[.,_]\d{1,9})?)?)?`
	clock12  = `(?:0?\d|1[0-2])(?:[-:._]?[0-5]\d){0,2}[ _]?[ap]m`
	anyZone  = `(?: ?(?:Z|UTC|GMT|(?-i:[ECMP][SD]T|CES?T|[IBJ]ST))| ?[+-]\d\d:?\d\d)?`
	clock    = `(?:` + clock24 + `|` + clock12 + `)` + anyZone
	anyClock = `(?:[-T _:./]?` + clock + `)?`
)

// dateAndIDForms lists the forms, each under an example.
var dateAndIDForms = []string{
	// 8fd36661-8d34-4cb0-848b-3e6cc9ae8289
	`[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}`,
	// 0002383-161115184801730-oozie-oozi-W
	`\d{7}-\d{15}-oozie-\w{1,4}-[WCB](?:@\d+)?`,
	// job_1798187000210_0004
	`(?:job|application)_\d{10,}_\d+`,
	// 2026-12-24T03:00, or a range, whose second date must not be taken for the first one's time of day
	isoDate + `(?:[-_ ]` + isoDate + `)?` + anyClock,
	// 20261224_031500
	year + month + day + anyClock,
	// 24.12.2026
	`\d\d?[-/._]\d\d?[-/._]` + year + anyClock,
	// Dec 24, 2026 or Thu Dec 24 03:00:00 UTC 2026
	anyWeekday + monthName + `[-_ ]\d\d?(?:,?[-_ ]` + year + anyClock + `| ` + clock + ` ` + year + `)`,
	// 24-Dec-2026
	anyWeekday + `\d\d?[-_ ]?` + monthName + `[-_ ]?` + year + anyClock,
	// Dec2026
	monthName + `[-_ ]?` + year,
	// 12/24/26
	shortDate + anyClock,
	// Jan_31
	monthName + `[-_ ]?` + shortDay,
	// 1Feb26
	shortDay + `[-_ ]?` + monthName + `(?:[-_ ]?\d\d)?`,
	// 11am
	clock12,
	// 2026-12, 2026W52 or 2026Q4
	year + `(?:[-/._]?` + month + `|[-_]?W[0-5]\d|[-_]?Q[1-4])`,
	// 03:15:00
	hour + `:[0-5]\d(?::[0-5]\d(?:[.,]\d+)?)?` + anyZone,
	// 1798187000
	`\d{6,}(?:\.\d+)?`,
}

// dateOrID matches any of those forms. The longest match wins.
var dateOrID = func() *regexp.Regexp {
	pattern := regexp.MustCompile(`(?i)` + strings.Join(dateAndIDForms, "|"))
	pattern.Longest()
	return pattern
}()

func isDateOrID(text string) bool { return dateOrID.FindString(text) == text }

// markDatesAndIDs puts a gap in place of each that does not start or end inside a longer number or word.
func markDatesAndIDs(text string) string {
	var marked strings.Builder
	copied := 0
	for {
		found := dateOrID.FindStringIndex(text[copied:])
		if found == nil {
			return marked.String() + text[copied:]
		}
		start := copied + found[0]
		end, ok := cleanEnd(text, start, copied+found[1])
		if !ok || isInsideToken(text, start) {
			// Look again from the next byte.
			marked.WriteString(text[copied : start+1])
			copied = start + 1
			continue
		}
		end = withoutLengthOfTime(text, start, end)

		// Digits that look like a date may be the middle of a random word, which then goes whole.
		wordStart, wordEnd := wordAround(text, start, end)
		if wordStart >= copied && looksRandom(text[wordStart:wordEnd]) {
			start = wordStart
			end = wordEnd
		}
		marked.WriteString(text[copied:start] + gap)
		copied = end
	}
}

// cleanEnd returns the end of the longest match from start that does not end inside a number or a word.
// The match that was found may be too long, since a time of day can swallow the front of what follows a date.
func cleanEnd(text string, start, foundEnd int) (int, bool) {
	if !isInsideToken(text, foundEnd) {
		return foundEnd, true
	}
	for end := foundEnd - 1; end > start; end-- {
		if !isInsideToken(text, end) && isDateOrID(text[start:end]) {
			return end, true
		}
	}
	return 0, false
}

// lengthOfTime matches two digits and a unit, as in 15min. A lone h can mean o'clock, so it is none.
var lengthOfTime = regexp.MustCompile(`(?i)^\d\d(?:[a-gi-z]|h[a-z])`)

// withoutLengthOfTime gives back the "_15" of "20260101_15min", which is not 15 o'clock. It returns the new end.
func withoutLengthOfTime(text string, start, end int) int {
	if end-start <= len("20260101_") {
		return end
	}
	separator := end - len("_15")
	isLength := !isDigit(text[separator]) && lengthOfTime.MatchString(text[separator+1:])
	if isLength && isDateOrID(text[start:separator]) {
		return separator
	}
	return end
}

// isInsideToken reports whether position i lies between two digits or two letters.
func isInsideToken(text string, i int) bool {
	if i <= 0 || i >= len(text) {
		return false
	}
	inNumber := isDigit(text[i-1]) && isDigit(text[i])
	inWord := isLetter(text[i-1]) && isLetter(text[i])
	return inNumber || inWord
}

// wordAround widens a range over the letters and digits on each side.
func wordAround(text string, start, end int) (wordStart, wordEnd int) {
	for start > 0 && isLetterOrDigit(text[start-1]) {
		start--
	}
	for end < len(text) && isLetterOrDigit(text[end]) {
		end++
	}
	return start, end
}
