package errtree

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// These bound a report, whatever the text.
const (
	maxDepth        = 32
	maxFrames       = 128
	maxMessageBytes = 4 << 10
	maxChains       = 16
	maxSpans        = 8
)

// chain is an error and its causes, while they are read.
type chain struct {
	errors []*Error // the outermost first
	within []*Error // the diagnostics that quote it

	spans []span // of the lines that it was read from

	level   string // at which it was logged, if it was
	logger  string
	records int // how many log prefixes its first line had

	isTraceback bool // Python printed it as it gave up
	isIgnored   bool // Python printed it and went on
	isComplaint bool // the next line showed that the program stopped for it
	isOutlived  bool // the program was seen to go on
	attempts    uint // a bit for each attempt of a Tez task that it ended

	// These are set when it is judged.
	standing       Standing
	hasLastWords   bool
	hasTaskTrouble bool
}

func (c *chain) root() *Error { return c.errors[len(c.errors)-1] }

// add appends causes. A chain that is too deep loses errors from its middle, so that it keeps its root.
func (c *chain) add(causes ...*Error) {
	c.errors = append(c.errors, causes...)
	if extra := len(c.errors) - 2*maxDepth; extra > 0 {
		c.errors = slices.Delete(c.errors, maxDepth/2, maxDepth/2+extra)
	}
}

// dropRepeats leaves each error once. Java prints a cause in its wrapper's message and again by itself,
// and Spark prints a task's whole chain twice.
func (c *chain) dropRepeats() {
	if len(c.errors) == 1 {
		return
	}
	if c.endsInFragment() {
		c.errors = c.errors[:len(c.errors)-1]
	}
	var kept []*Error
	for i, e := range c.errors {
		at := slices.IndexFunc(kept, e.repeats)
		isRoot := i == len(c.errors)-1
		repeatsWrapper := at >= 0 && at < len(kept)-1
		if at < 0 || (isRoot && repeatsWrapper && e.onlyLooksLike(kept[at])) {
			kept = append(kept, e)
			continue
		}
		kept[at].complete(e)
	}
	if extra := len(kept) - maxDepth; extra > 0 {
		kept = slices.Delete(kept, maxDepth/2, maxDepth/2+extra)
	}
	c.errors = kept
}

// onlyLooksLike reports whether a root with no message was thrown elsewhere than a bare wrapper of the same type.
func (e *Error) onlyLooksLike(wrapper *Error) bool {
	bothHaveStacks := len(e.Frames) > 0 && len(wrapper.Frames) > 0
	return e.Message == "" && bothHaveStacks && wrapper.Frames[0] != e.Frames[0]
}

// endsInFragment reports whether the last cause was cut off before it said anything new.
func (c *chain) endsInFragment() bool {
	last := c.root()
	words := last.String()
	if len(last.Frames) > 0 || leading(words, isNameByte) != words {
		return false
	}
	isRepeat := slices.ContainsFunc(c.errors[:len(c.errors)-1], func(e *Error) bool {
		return len(e.Frames) > 0 && strings.HasPrefix(e.Type, words)
	})
	isCutName := scan.HasAnyPrefix(words, packageStarts) && !isErrorName(words)
	return isRepeat || isCutName
}

var packageStarts = []string{"java", "org", "com", "scala"}

// repeats reports whether two errors are one, though either may have been cut short.
func (e *Error) repeats(other *Error) bool {
	if e.Type != other.Type {
		return false
	}
	if e.Message == "" || other.Message == "" {
		return e.Message == other.Message
	}
	shared := min(len(e.Message), len(other.Message), longLookahead)
	return e.Message[:shared] == other.Message[:shared]
}

// complete takes from a repeat of the error what the first printing lacked, and reports whether that was anything.
func (e *Error) complete(repeat *Error) bool {
	lacksStack := len(e.Frames) == 0 && len(repeat.Frames) > 0
	if lacksStack {
		e.Frames = repeat.Frames
	}
	isCut := len(repeat.Message) > len(e.Message) && strings.HasPrefix(repeat.Message, e.Message)
	if isCut {
		e.Message = repeat.Message
	}
	return lacksStack || isCut
}

// addLine continues the message while that has room.
func (e *Error) addLine(text string) {
	if len(e.Message)+len(text) < maxMessageBytes {
		e.Message = strings.TrimPrefix(e.Message+"\n"+text, "\n")
	}
}

// linked returns copies of the chain's errors, after those that quote it, each pointing to its cause.
func (c *chain) linked() []*Error {
	var linked []*Error
	for _, e := range slices.Concat(c.within, c.errors) {
		// Copies, so that a report does not keep a huge text alive.
		own := &Error{Type: strings.Clone(e.Type), Message: strings.Clone(e.Message)}
		for _, f := range e.Frames {
			own.Frames = append(own.Frames, Frame{
				Function: strings.Clone(f.Function),
				File:     strings.Clone(f.File),
				Line:     f.Line,
				Code:     strings.Clone(f.Code),
			})
		}
		if len(linked) > 0 {
			linked[len(linked)-1].Cause = own
		}
		linked = append(linked, own)
	}
	return linked
}
