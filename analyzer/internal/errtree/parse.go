package errtree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// Parse reads the errors in any text. Its time is in proportion to the text's length.
func Parse(text string) Report {
	return rank(text).report()
}

func rank(text string) ranking {
	var p parser
	for l := range lines(text) {
		p.read(l)
	}
	p.closeChain()
	if len(p.ranking) == 0 && p.mentioned != nil {
		p.ranking.add(p.mentioned)
	}
	p.ranking.blameMemory()
	return p.ranking
}

// parser is what the lines so far have said.
type parser struct {
	ranking ranking
	number  int // of the line that is being read

	open     *chain
	owner    *Error // of the next Java frame; nil when frames are of no use
	gap      int    // lines since the last that was part of the open chain
	previous line   // the last line, if it was part of no error

	// While a message is open, the lines that follow may be more of it.
	message     *Error
	pending     []line
	endsInColon bool // the last line that was read into it
	awaitsError bool // "Caused by:" came with nothing after it

	suppressedAt int // the indent of a suppressed error that is being passed over, plus one
	python       pythonState
	diagnostics  enclosure
	vertex       enclosure // the diagnostics that hold the attempts of a Tez task
	attempt      uint      // the bit of the one that is being read
	mentioned    *chain    // the first error that someone quoted in a sentence
}

const (
	// maxGap is how many lines of other threads may come between the parts of a chain.
	maxGap = 12
	// maxPending bounds the lines of a message, such as a query's plan.
	maxPending = 200
	// maxLooseLines bounds a message whose end no frame marks.
	maxLooseLines = 8
)

func (p *parser) read(l line) {
	p.number = l.number
	if l.Text == "" {
		p.hold(l)
		return
	}
	p.noteAttempt(l)
	if p.readPython(l) || p.readStack(l) || p.readDiagnostics(l) || p.readError(l) {
		p.gap = 0
		p.endsInColon = strings.HasSuffix(l.Text, ":") && l.Text != "Diagnostics:"
		p.previous = line{}
		if p.open != nil && !p.python.inTraceback {
			p.open.reach(l.number)
		}
		return
	}
	p.readCourse(l)
	p.noteMention(l)
	p.noteOutput(l)
	p.hold(l)
	p.previous = l
	p.gap++
	// A logger writes a whole chain at once, so only a chain that was printed can have a record in its middle.
	endsLogged := l.Logger != "" && p.open != nil && p.open.level != ""
	if (p.gap > maxGap || endsLogged) && p.message == nil {
		p.closeChain()
	}
}

// readStack reports whether the line is part of a Java stack, after its first line.
func (p *parser) readStack(l line) bool {
	if frame, length := javaFrame(l.Text); length > 0 {
		p.readFrame(frame)
		return true
	}
	switch {
	case isFrameRemnant(l.Text):
		p.closeWholeMessage()
	case l.Text == driverStack:
		p.closeMessage()
		p.diagnostics = enclosure{}
		p.owner = nil
		if p.open != nil {
			p.owner = p.open.abortedJob()
		}
	case strings.HasPrefix(l.Text, suppressedMark):
		p.closeMessage()
		p.owner = nil
		if p.suppressedAt == 0 {
			p.suppressedAt = l.Indent + 1
		}
	case strings.HasPrefix(l.Text, causedBy):
		p.readCause(l, strings.TrimSpace(l.Text[len(causedBy):]))
	case l.Text == "NestedThrowables:", l.Text == "NestedThrowablesStackTrace:": // as JDO gives a cause
		p.readCause(l, "")
	default:
		return false
	}
	return true
}

// abortedJob returns the error that Spark's "Driver stacktrace" belongs to, or nil.
func (c *chain) abortedJob() *Error {
	for _, e := range c.errors {
		if strings.HasPrefix(e.Message, "Job aborted due to") && len(e.Frames) == 0 {
			return e
		}
	}
	return nil
}

func (p *parser) readFrame(frame Frame) {
	before := p.previous.Text
	hasWords := before != "" && !strings.HasSuffix(before, `"`) && p.previous.Level != "INFO"
	if p.message == nil && hasWords && (p.open == nil || isClassName(leading(before, isNameByte))) {
		// Only its stack shows that the line before was an error.
		p.start(p.previous, readHead(p.previous.Text, true))
	}
	p.closeWholeMessage()
	if p.owner != nil && len(p.owner.Frames) < maxFrames {
		p.owner.Frames = append(p.owner.Frames, frame)
	}
}

func (p *parser) readCause(l line, text string) {
	// Only the indent tells a suppressed error's cause from that of the error around it.
	suppressedIndent := p.suppressedAt - 1
	if suppressedIndent > 0 && l.Indent >= suppressedIndent {
		return
	}
	p.suppressedAt = 0
	h := readHead(text, true)
	if len(h.errors) == 0 {
		p.closeMessage()
		p.awaitsError = p.open != nil
		return
	}
	if p.open == nil {
		p.start(l, h)
		return
	}
	p.extend(h)
}

// readError reports whether the line starts an error.
func (p *parser) readError(l line) bool {
	text, followsCall := strings.CutPrefix(l.Text, ": ") // as Py4J prints the Java error
	said, isSaid := statements.strongest(text)
	if !isSaid && exitHints.occursIn(text) {
		said = Closing
		isSaid = true
	}
	isLogged := l.Level == "ERROR" || l.Level == "FATAL" || l.Level == "CRITICAL"
	if !isSaid && !isLogged && !scan.ContainsAny(text, typeEndings) && !startsAsError(text) {
		return false
	}
	h := readHead(text, followsCall || strings.HasPrefix(text, inThread))
	switch {
	case len(h.errors) == 0, text == "Status: Failed": // Hive gives the reason next
		return false
	case p.awaitsError && p.gap == 0, h.hasType() && p.awaitsCause(l, followsCall):
		p.extend(h)
	case h.hasType():
		p.start(l, h)
	case p.passesOn(l) && (startsAsError(text) || scan.ContainsAny(text, enclosureStarts)):
		p.extend(h)
	case isSaid && said <= Exit, startsAsError(text):
		p.start(l, h)
	case isSaid && !p.continuesMessage(l):
		p.start(l, h)
	case isLogged && !p.awaitsWords(l):
		p.start(l, h)
	default:
		return false
	}
	return true
}

// start opens a chain. A log record just before it may be the words that it was logged with.
func (p *parser) start(l line, h head) {
	if len(h.errors) == 0 {
		return
	}
	intro := p.introOf(l, h)
	if intro.Text != "" && p.gap == 0 && p.open != nil && p.open.isPlainRecord() {
		// Words that mean nothing by themselves are only this error's wrapper.
		if standing, _ := standingOf(p.open.root()); standing == Logged {
			p.closeMessage()
			p.open = nil
		}
	}
	p.closeChain()
	p.diagnostics.leaveAt(l)
	p.open = &chain{
		within:   p.diagnostics.errors,
		level:    levelOf(l),
		logger:   l.Logger,
		records:  l.Records,
		attempts: p.attempt,
	}
	first := h.errors[0]
	startsWithWords := len(h.errors) > 1 && first.Type == ""
	if startsWithWords && !introduces(l.Level, first.Message) {
		p.open.level = "" // the error only follows the record, and the line break between them was lost
	}
	own := span{first: cmp.Or(intro.number, l.number), last: l.number}
	p.open.spans = append(slices.Clone(p.diagnostics.spans), own)
	if intro.Text != "" {
		p.open.level = levelOf(intro)
		p.open.add(&Error{Message: tidy(intro.Text, true)})
	}
	p.extend(h)
}

// extend adds causes to the open chain.
func (p *parser) extend(h head) {
	p.closeMessage()
	p.awaitsError = false
	p.open.add(h.errors...)
	p.owner = h.owner
	p.message = h.last()
	p.diagnostics.enterAt(p.open, h.last(), p.number)
	if strings.Contains(h.last().Message, vertexFailure) {
		p.vertex = p.diagnostics
	}
}

func (p *parser) closeChain() {
	p.closeMessage()
	if p.open != nil {
		p.ranking.add(p.open)
	}
	p.open = nil
	p.awaitsError = false
	p.owner = nil
	p.suppressedAt = 0
}
