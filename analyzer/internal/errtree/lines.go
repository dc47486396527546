package errtree

import (
	"iter"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/logline"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
	"github.com/hjob-project/hjob/analyzer/internal/screen"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// line is one line as a program printed it, without its log prefixes. A blank line has no text.
type line struct {
	logline.Line
	number int  // among the lines of the text, from 1
	joined bool // it was cut from the same line of the input as the one before it
}

var (
	// escapeSigns show that a line holds several, as JSON, Python and syslog write them.
	escapeSigns = []string{
		`\n\t`, `\n\\t`, `\tat `, `\n  `, `\nCaused by`, `\nTraceback`, `\n: `, `\nContainer `, `\r\n`, "#012#011",
	}
	unescaped = strings.NewReplacer(
		`\\r\\n`, "\n",
		`\\n`, "\n",
		`\\t`, "\t",
		`\r\n`, "\n",
		`\n`, "\n",
		`\t`, "\t",
		`\'`, "'",
		`\"`, `"`,
		`\/`, "/",
		"#012", "\n",
		"#011", "\t",
	)

	// relay is what a program puts before each line of another's that it passes on.
	relay = regexp.MustCompile(`^(?:From Python:|Subtask(?: [\w.-]+)?:|std(?:out|err)>?:|E {3,}|\[Stage \d+:[^\]]*\])`)
)

// relayStartBytes are those that a match of relay can start with. Testing them first saves running the pattern.
const relayStartBytes = "FSsE["

// lines yields the lines of text, with those that were escaped or joined set apart again.
func lines(text string) iter.Seq[line] {
	text = unwrapped(plaintext.AsTyped(screen.Text(text)))
	wrapper := wrapperOf(text)
	return func(yield func(line) bool) {
		count := 0
		numbered := func(l line) bool {
			count++
			l.number = count
			return yield(l)
		}
		before := ""
		for raw := range strings.Lines(text) {
			l := stripped(line{}, raw)
			whole := l.Text
			l.Text = withoutSharedPrefix(l.Text, before)
			before = whole
			// A scheduler's level and time say nothing of the line that it passed on.
			hasWrappersPrefix := wrapper.Level != "" && l.hasPrefixOf(wrapper)
			if hasWrappersPrefix || hasAirflowsPrefix(l, raw) {
				l.Line = logline.Line{Text: l.Text, Indent: l.Indent}
			}
			if !yieldUnescaped(l, numbered) {
				return
			}
		}
	}
}

// wrapperOf returns a line with the prefix that a scheduler put before every line of text, if one did. Its level
// says nothing of the line. The first frame shows it, since no logger prefixes its own frames.
func wrapperOf(text string) line {
	for raw := range strings.Lines(text) {
		head := scan.FirstBytes(raw, longLookahead)
		if !strings.Contains(head, "at ") && !strings.Contains(head, `File "`) {
			continue
		}
		l := stripped(line{}, raw)
		_, javaBytes := javaFrame(l.Text)
		_, pythonBytes := pythonFrame(l.Text)
		if javaBytes > 0 || pythonBytes > 0 {
			return l
		}
	}
	return line{}
}

func hasAirflowsPrefix(l line, raw string) bool {
	return l.Level == "INFO" && l.Logger == "" && strings.Contains(scan.FirstBytes(raw, longLookahead), "} INFO - ")
}

func (l line) hasPrefixOf(other line) bool {
	return l.Level == other.Level && l.Logger == other.Logger
}

// stripped makes a line of raw text that came under the prefixes of outer.
func stripped(outer line, raw string) line {
	l := outer
	l.Text = raw
	l.StripPrefixes()
	for l.Text != "" && strings.IndexByte(relayStartBytes, l.Text[0]) >= 0 {
		prefix := relay.FindString(scan.FirstBytes(l.Text, logline.MaxPrefixBytes))
		if prefix == "" {
			break
		}
		l.Text = l.Text[len(prefix):]
		l.StripPrefixes()
	}
	l.Text = withoutBold(l.Text)
	return l
}

func yieldUnescaped(l line, yield func(line) bool) bool {
	text := l.Text
	isBytes := logline.StartsAsPythonBytes(text) && len(text) > 2 && text[len(text)-1] == text[1]
	if isBytes {
		text = text[len("b'") : len(text)-len("'")]
	} else if !isEscaped(text) {
		return yieldPieces(l, yield)
	}
	outer := l
	for raw := range strings.Lines(unescaped.Replace(text)) {
		if !yieldPieces(stripped(outer, raw), yield) {
			return false
		}
		outer = line{} // the prefix is the first line's alone
	}
	return true
}

func isEscaped(text string) bool {
	if !strings.ContainsAny(text, `\#`) {
		return false
	}
	isJSON := strings.HasPrefix(text, `{"`) && strings.Contains(text, `\n`)
	return isJSON || scan.ContainsAny(text, escapeSigns)
}

func yieldPieces(l line, yield func(line) bool) bool {
	if l.Text == "" {
		return yield(l)
	}
	isFirst := true
	for piece := range pieces(l.Text) {
		next := l
		next.Text = strings.TrimSpace(piece)
		if !isFirst {
			next = stripped(line{joined: true}, piece)
		}
		if next.Text == "" {
			continue
		}
		if !yield(next) {
			return false
		}
		isFirst = false
	}
	return true
}
