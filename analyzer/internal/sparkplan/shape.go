package sparkplan

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hjob-project/hjob/analyzer/internal/redact"
	textscan "github.com/hjob-project/hjob/analyzer/internal/scan" // here a scan is an operator
)

const (
	longestShape = 60 // letters
	// longestText is how much of a text is looked at. A licence or a long literal can come before what names it.
	longestText = 16 << 10
	// longestProse is how much is left to tidy once literals and comments are out.
	longestProse = 1 << 10

	placeholder = "?"
)

var (
	statement = regexp.MustCompile(`(?is)^[\s(]*(select|with|insert|create|merge|update|delete|from|alter|drop|` +
		`truncate|values|set|cache|call|explain|replace|analyze|optimize|describe|show)\b`)
	sqlNumber = regexp.MustCompile(`\b\d[\w.]*`)
	// uniqueValue is a UUID, a date or a long number. A call site's line and a step's number are shorter.
	uniqueValue = regexp.MustCompile(`\b([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d+([-/]\d+)+|\d{5,})\b`)
	address     = regexp.MustCompile(`\b[a-zA-Z][\w:]*:/\S*|\S+@\S+`)
	valueList   = regexp.MustCompile(`\?(\s*,\s*-?\?)+`)
	callSite    = regexp.MustCompile(`^[\w$]+ at (.*[/\\])?([^/\\\s'"]+:-?\d+)$`)
	// setValue is the rest of a SET statement, whose value needs no quotes.
	setValue = regexp.MustCompile(`(?is)^(\s*set\s+[^=\s]+)\s*=.*`)
)

// Shape returns one short line that names a query, a job's description or a call site. It holds no string,
// comment or address of the text, and no number of a query.
func Shape(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), longestText)], "")
	if site := callSite.FindStringSubmatchIndex(text); site != nil {
		return shorten(withoutFolder(text, site))
	}
	// Spark's own descriptions list paths after a line break in HTML.
	text, _, _ = strings.Cut(text, "<br/>")

	shape := withoutStrings(text, false)
	if statement.MatchString(shape) {
		shape = withoutStrings(text, true)
		shape = setValue.ReplaceAllString(shape, "$1="+placeholder)
		shape = sqlNumber.ReplaceAllString(shape, placeholder)
	}
	shape = redact.Secrets{}.CleanName(shape)
	shape = address.ReplaceAllString(shape, placeholder)
	shape = uniqueValue.ReplaceAllString(shape, placeholder)
	shape = valueList.ReplaceAllString(shape, placeholder)
	return shorten(shape)
}

// withoutFolder leaves the file's name in a call site. On YARN, the folder's changes with every run.
func withoutFolder(text string, site []int) string {
	folderStart := site[2]
	fileStart := site[4]
	if folderStart < 0 {
		return text
	}
	return text[:folderStart] + text[fileStart:]
}

// withoutStrings replaces strings, and drops comments. One that is never closed runs to the text's end.
// Outside SQL, an apostrophe within a word starts no string.
func withoutStrings(text string, isSQL bool) string {
	var kept []byte
	for at := 0; at < len(text) && len(kept) < longestProse; {
		rest := text[at:]
		inWord := !isSQL && at > 0 && unicode.IsLetter(rune(text[at-1]))
		switch {
		case rest[0] == '"', rest[0] == '\'' && !inWord:
			isRaw := at > 0 && unicode.ToLower(rune(text[at-1])) == 'r' && !endsInWord(text[:at-1])
			kept = append(kept, placeholder...)
			at += stringLength(rest, isRaw)
		case strings.HasPrefix(rest, "--"):
			at += textscan.LineLength(rest)
		case strings.HasPrefix(rest, "/*"):
			kept = append(kept, ' ')
			at += textscan.CommentLength(rest)
		case rest[0] == '`':
			// A quoted name can hold a quote of another kind.
			name, _, _ := strings.Cut(rest[1:], "`")
			kept = append(kept, name[:min(len(name), longestShape)]...)
			at += len(name) + len("``")
		default:
			isMoreSpace := len(kept) > 0 && rest[0] == ' ' && kept[len(kept)-1] == ' '
			if !isMoreSpace {
				kept = append(kept, rest[0])
			}
			at++
		}
	}
	return strings.ToValidUTF8(string(kept), "")
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last) || last == '_'
}

// stringLength measures the string that text starts with. A doubled quote does not end it.
func stringLength(text string, isRaw bool) int {
	quote := text[0]
	for at := 1; at < len(text); at++ {
		isDoubled := text[at] == quote && at+1 < len(text) && text[at+1] == quote
		isEscape := text[at] == '\\' && !isRaw
		switch {
		case isDoubled, isEscape:
			at++
		case text[at] == quote:
			return at + 1
		}
	}
	return len(text)
}

// shorten makes one line of at most longestShape letters.
func shorten(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) <= longestShape {
		return string(line)
	}
	return strings.TrimSpace(string(line[:longestShape-1])) + "…"
}
