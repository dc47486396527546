package errtree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// pythonState follows a traceback, which names its error only after its frames.
type pythonState struct {
	inTraceback bool
	frames      []Frame // the outermost first
	otherLines  int     // since the last frame
	isCause     bool    // of the open chain
	first       int     // the number of its first line
	intro       line    // the line before the traceback

	link string // the words that join the next traceback to the open chain
}

// maxCodeLines is how many lines may come between frames. IPython shows the code around each.
const maxCodeLines = 40

// readPython reports whether the line is part of a traceback.
func (p *parser) readPython(l line) bool {
	if l.Text == directCause || l.Text == duringHandling {
		p.closeMessage()
		p.python = pythonState{link: l.Text}
		return true
	}
	if strings.HasSuffix(strings.TrimSuffix(l.Text, ":"), tracebackHeading) {
		p.startTraceback(l)
		return true
	}
	frame, length := pythonFrame(l.Text)
	isFrame := length > 0
	if !isFrame {
		frame, isFrame = ipythonFrame(l.Text)
	}
	if isFrame {
		p.readPythonFrame(l, frame)
		return true
	}
	return p.python.inTraceback && p.readInTraceback(l)
}

func (p *parser) startTraceback(l line) {
	isCause := p.awaitsError || p.leadsToTraceback(l)
	if isCause {
		p.closeWholeMessage()
	} else {
		p.closeMessage()
	}
	p.python = pythonState{
		inTraceback: true,
		isCause:     isCause,
		link:        p.python.link,
		first:       l.number,
		intro:       p.previous,
	}
}

// leadsToTraceback reports whether the open message goes on with the traceback that starts at this line.
func (p *parser) leadsToTraceback(l line) bool {
	if p.message == nil {
		return false
	}
	isWrapper := strings.HasSuffix(p.message.Type, "PythonException") ||
		strings.HasPrefix(p.message.Message, "Error from python worker")
	return isWrapper || (l.joined && p.gap == 0) || p.awaitsWords(l)
}

func (p *parser) readPythonFrame(l line, frame Frame) {
	if !p.python.inTraceback {
		p.startTraceback(l)
	}
	frames := p.python.frames
	if len(frames) == 2*maxFrames {
		frames = slices.Delete(frames, 0, maxFrames)
	}
	p.python.frames = append(frames, frame)
	p.python.otherLines = 0
}

// readInTraceback reads a line that is no frame: code, the error, or a sign that the traceback was cut short.
func (p *parser) readInTraceback(l line) bool {
	code, errorText := cutPythonError(l.Text)
	if errorText != "" {
		p.python.noteCode(code)
		p.endTraceback(l, errorText)
		return true
	}
	_, frameBytes := javaFrame(l.Text)
	isCutShort := frameBytes > 0 || strings.HasPrefix(l.Text, causedBy) || strings.HasPrefix(l.Text, inThread)
	isOthersRecord := l.Logger != "" && l.Logger != p.python.intro.Logger && !l.At.IsZero() && l.Indent == 0
	p.python.otherLines++
	if isCutShort || p.python.otherLines > maxCodeLines {
		p.python = pythonState{}
		return false
	}
	isCode := !isOthersRecord && (p.python.otherLines == 1 || !looksLikeError(l.Text))
	if isCode {
		p.python.noteCode(l.Text)
	}
	return isCode
}

func looksLikeError(text string) bool {
	_, isSaid := statements.strongest(text)
	return isSaid && !isDigit(text[0]) && !strings.HasPrefix(text, "-")
}

// noteCode takes what a line says of the last frame.
func (s *pythonState) noteCode(text string) {
	if len(s.frames) == 0 || text == "" {
		return
	}
	frame := &s.frames[len(s.frames)-1]
	text = scan.FirstBytes(text, longLookahead)
	if match := ipythonArrow.FindStringSubmatch(text); match != nil {
		frame.Line, _ = strconv.Atoi(match[1])
		frame.Code = match[2]
		return
	}
	if match := wrappedPythonFrame.FindStringSubmatch(text); match != nil {
		*frame = pythonFrameOf(frame.File, match[1], match[2])
		return
	}
	isContext := isDigit(text[0]) // IPython numbers the lines around the one that ran
	if frame.Code == "" && !isContext && s.otherLines <= 1 {
		frame.Code = text
	}
}

var (
	pythonEndings = []string{"Error", "Exception", "Interrupt", "StopIteration", "SystemExit", "Warning"}
	// The standard library has a few types in lower case, such as socket.timeout.
	lowerCaseTypes = []string{"error", "timeout", "gaierror", "herror"}
)

// cutPythonError finds the error that ends a traceback. Code comes before it if the line break between them was lost.
func cutPythonError(text string) (code, errorText string) {
	name := leading(text, isNameByte)
	after := text[len(name):]
	class := simpleName(name)
	isKnown := hasAnySuffix(name, pythonEndings) || slices.Contains(lowerCaseTypes, class)
	isCamelCase := len(class) > 1 && isUpper(class[0]) && strings.ToUpper(class) != class
	hasMessage := strings.HasPrefix(after, ":")
	isBare := after == "" && (isKnown || isClassName(name))
	if isBare || (hasMessage && (isKnown || isCamelCase)) {
		return "", text
	}
	if strings.Contains(text, "except ") {
		return text, ""
	}
	for at := 0; at < len(text); at += len(name) + 1 {
		name = leading(text[at:], isNameByte)
		startsWord := at > 0 && isSpace(text[at-1])
		if startsWord && isErrorName(name) && strings.HasPrefix(text[at+len(name):], ": ") {
			return strings.TrimSpace(text[:at]), text[at:]
		}
	}
	return text, ""
}

// ignoredTracebacks are what Python prints before an error that it goes on from.
var ignoredTracebacks = []string{"Exception ignored in", "Error in atexit", "--- Logging error"}

func (p *parser) endTraceback(l line, text string) {
	state := p.python
	p.python = pythonState{}

	name := leading(text, isNameByte)
	slices.Reverse(state.frames)
	e := &Error{Type: name, Frames: state.frames[:min(len(state.frames), maxFrames)]}
	h := pythonHead(e, strings.TrimSpace(strings.TrimPrefix(text[len(name):], ":")))

	switch {
	case p.open != nil && state.link != "":
		p.wrapEarlier(h, state.link)
	case p.open != nil && state.isCause:
		// Java frames after the traceback are those of the error that carried it.
		carrier := p.owner
		p.extend(h)
		if h.owner == nil {
			p.owner = carrier
		}
	default:
		p.previous = state.intro
		p.gap = 1
		if !strings.HasPrefix(state.intro.Level, "WARN") {
			p.previous = line{}
		}
		p.start(l, h)
		p.open.isTraceback = true
		p.open.isIgnored = scan.HasAnyPrefix(state.intro.Text, ignoredTracebacks)
		own := &p.open.spans[len(p.open.spans)-1]
		own.first = min(own.first, state.first)
	}
}

// pythonHead gives an error its message, and the Java errors that the message quotes.
func pythonHead(e *Error, message string) head {
	end := len(message)
	isPythonsOwn := strings.HasSuffix(e.Type, "Error") && !strings.Contains(e.Type, "Py4J")
	if !isPythonsOwn {
		// quotedType passes over a type at the very start of its text, so a space is put in front.
		end = quotedType(" "+message) - len(" ")
	}
	e.Message = tidy(message[:end], end < len(message))
	h := readHead(message[end:], false)
	h.errors = slices.Insert(h.errors, 0, e)
	return h
}

// lookUpErrors are raised and caught by libraries in the ordinary course of things.
var lookUpErrors = []string{"KeyError", "AttributeError", "StopIteration", "IndexError"}

// wrapEarlier adds an error that Python raised while it handled the open chain's.
func (p *parser) wrapEarlier(h head, link string) {
	p.closeMessage()
	c := p.open
	earlier := c.root()
	_, isUsers := earlier.UserFrame()
	wasExpected := link == duringHandling && slices.Contains(lookUpErrors, earlier.Type) && !isUsers
	if wasExpected && h.last().Type != earlier.Type {
		c.errors = c.errors[:len(c.errors)-1]
		p.extend(h)
		return
	}
	later := h.errors[0]
	at := max(slices.IndexFunc(c.errors, (*Error).isPython), 0)
	if link == duringHandling && later.isSlip() && !later.repeats(earlier) {
		c.errors = c.errors[:at]
		p.extend(h)
		return
	}
	// The later traceback has the calls that led to the earlier one's.
	if later.repeats(earlier) {
		frames := slices.Concat(earlier.Frames, later.Frames)
		earlier.Frames = frames[:min(len(frames), maxFrames)]
		p.owner = nil
		return
	}
	causes := slices.Clone(c.errors[at:])
	c.errors = c.errors[:at]
	p.extend(h)
	c.add(causes...)
}

func (e *Error) isPython() bool { return len(e.Frames) > 0 && e.Frames[0].isPython() }

// slips are the errors that Python raises for a mistake in the code.
var slips = []string{
	"NameError", "UnboundLocalError", "TypeError", "AttributeError", "KeyError", "IndexError", "ZeroDivisionError",
}

// isSlip reports whether the error is a mistake in the user's code, which nobody raised on purpose.
func (e *Error) isSlip() bool {
	frame, isUsers := e.UserFrame()
	return isUsers && slices.Contains(slips, e.Type) && !strings.HasPrefix(frame.Code, "raise ")
}

// noteMention keeps a Python error that a sentence quotes, in case the text has no other.
func (p *parser) noteMention(l line) {
	if p.mentioned != nil || l.Level != "" || !strings.Contains(l.Text, "Error: ") {
		return
	}
	_, quoted := cutPythonError(scan.FirstBytes(l.Text, longLookahead))
	name, message, _ := strings.Cut(quoted, ": ")
	if slices.Contains(slips, name) {
		message, _, _ = strings.Cut(message, ". ")
		p.mentioned = &chain{
			errors: []*Error{{Type: name, Message: message}},
			spans:  []span{{first: l.number, last: l.number}},
		}
	}
}
