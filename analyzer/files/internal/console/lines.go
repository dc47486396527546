package console

import (
	"iter"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/logline"
	"github.com/hjob-project/hjob/analyzer/internal/screen"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// line is one line of output, without its log prefixes.
type line struct {
	logline.Line
	raw      string // with its prefixes
	mayBeCut bool   // the output stops here, with no line end
}

var (
	// pasted undoes what Slack and word processors do to text, beyond quotes and spaces.
	pasted = strings.NewReplacer(
		"```", "\n",
		"&lt;", "<",
		"&gt;", ">",
		"&amp;", "&",
		"–", "-",
		"—", "-",
		"…", "...",
	)
	// A colour code whose escape character was lost or spelled out on the way.
	strippedColour = regexp.MustCompile(
		`(?:\^\[|\\e|\\033|\\x1[bB]|\\u001[bB]|\x{241b}|\x{fffd})?\[\d{1,3}(?:;\d{1,3}){0,4}m`)
	unescaped = strings.NewReplacer(
		`\r\n`, "\n",
		`\n`, "\n",
		`\r`, "",
		`\t`, "\t",
		`\'`, "'",
		`\"`, `"`,
		`\\`, `\`,
	)
)

// lines yields the lines of text as the client printed them.
func lines(text string) iter.Seq[line] {
	// Lines may have been joined with spaces: in text that has few, or in one that is very long.
	const (
		fewLines = 8
		longLine = 4 << 10
	)
	text = asPrinted(text)
	hasFewLines := strings.Count(strings.TrimSpace(text), "\n") < fewLines
	return func(yield func(line) bool) {
		for raw := range strings.Lines(text) {
			pieces := []string{raw}
			if hasFewLines || len(raw) > longLine {
				pieces = unflatten(raw)
			}
			for i, piece := range pieces {
				mayBeCut := i == len(pieces)-1 && !strings.HasSuffix(raw, "\n")
				l := line{Line: logline.Line{Text: piece}, raw: piece, mayBeCut: mayBeCut}
				l.StripPrefixes()
				if !yieldUnescaped(l, yield) {
					return
				}
			}
		}
	}
}

// asPrinted undoes what happened to output on its way from a terminal.
func asPrinted(text string) string {
	text = pasted.Replace(plaintext.AsTyped(screen.Text(text)))
	const colourReset = "[0m"
	if strings.Contains(text, colourReset) {
		text = strippedColour.ReplaceAllString(text, "")
	}
	return text
}

// yieldUnescaped yields a line, or else the lines that it holds in escaped form.
func yieldUnescaped(l line, yield func(line) bool) bool {
	escaped, isEscaped := escapedText(l.Text)
	if !isEscaped {
		return yield(l)
	}
	prefix, _, _ := strings.Cut(l.raw, l.Text)
	for piece := range strings.Lines(unescaped.Replace(escaped)) {
		inner := l
		inner.Text = piece
		inner.raw = prefix + piece
		prefix = ""
		inner.StripPrefixes()
		if !yield(inner) {
			return false
		}
	}
	return true
}

// escapedText recognizes a child's output as Python logs it, b'...', and a stack trace as JSON holds it.
func escapedText(text string) (escaped string, ok bool) {
	if logline.StartsAsPythonBytes(text) {
		quote := text[1:2]
		if inside, isClosed := strings.CutSuffix(text[2:], quote); isClosed {
			return inside, true
		}
	}
	return text, strings.Contains(text, `\n\t`)
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func (l *line) has(words string) bool { return strings.Contains(l.Text, words) }
