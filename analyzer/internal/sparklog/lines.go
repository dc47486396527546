package sparklog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	bufferBytes = 256 << 10
	// heldBytes is the most that is held of a line. The rest of a longer one is decoded as it streams by.
	heldBytes    = 8 << 20
	maxLineBytes = 512 << 20
)

var errLongLine = fmt.Errorf("this has a line of over %s; "+
	"it is damaged, or is not an event log", units.Memory(maxLineBytes))

// line is one event's text. It lasts until the next is read.
type line struct {
	held []byte
	rest io.Reader // nil unless the line is too long to hold
}

// lines splits a part of a log into events, and refuses a part that is too long or holds none.
type lines struct {
	source *bufio.Reader
	limit  int64
	joined []byte

	at        position
	lineStart int64
	lastEvent position
	midLine   bool   // the last piece that was read did not end its line
	unread    []byte // of that piece, when a long line is streamed
	streamed  bool   // the last line was too long to hold
	err       error
}

func newLines() *lines {
	return &lines{source: bufio.NewReaderSize(nil, bufferBytes)}
}

func (l *lines) reset(part io.Reader, limit int64) {
	l.source.Reset(part)
	*l = lines{source: l.source, joined: l.joined, limit: limit}
}

// sawEvent notes that the last line was sound.
func (l *lines) sawEvent() { l.lastEvent = l.at }

func (l *lines) endedMidLine() bool { return l.err != nil && l.midLine }

// next returns the next line that is not blank.
func (l *lines) next() (line, error) {
	for l.midLine && l.err == nil {
		l.piece() // what the decoder left of a long line
		if !l.streamed {
			l.checkJunk()
		}
	}
	if l.streamed {
		l.lastEvent.bytes = l.at.bytes // even if it was damaged, it has a limit of its own
		l.streamed = false
	}
	for l.checkJunk(); l.err == nil; l.checkJunk() {
		text := l.hold()
		trimmed := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
		if l.midLine && l.err == nil && bytes.HasPrefix(trimmed, []byte("{")) {
			l.streamed = true
			l.unread = nil
			return line{held: text[bytes.IndexByte(text, '{'):], rest: l}, nil
		}
		switch string(trimmed) {
		case "", "[", "]":
			continue
		case "{":
			return line{held: l.indented(text)}, nil
		}
		return line{held: trimmed}, nil
	}
	return line{}, l.err
}

func (l *lines) checkJunk() {
	tooLong := l.at.bytes-l.lastEvent.bytes > maxJunkBytes
	tooMany := l.at.lines-l.lastEvent.lines > maxJunkLines
	if l.err == nil && (tooLong || tooMany) {
		l.err = errJunk
	}
}

// hold reads a line, or the first heldBytes of it.
func (l *lines) hold() []byte {
	text := l.piece()
	if !l.midLine || l.err != nil {
		return text
	}
	l.joined = append(l.joined[:0], text...)
	for l.midLine && l.err == nil && len(l.joined) < heldBytes {
		l.joined = append(l.joined, l.piece()...)
	}
	return l.joined
}

// indented joins the lines of an event that jq has laid out. It ends at the brace under the opening one.
func (l *lines) indented(opening []byte) []byte {
	indent := len(opening) - len(bytes.TrimLeft(opening, " \t"))
	l.joined = append(l.joined[:0], '{')
	for l.err == nil && len(l.joined) < heldBytes {
		startsLine := !l.midLine
		text := l.piece()
		l.joined = append(l.joined, text...)
		if startsLine && len(text) > indent && text[indent] == '}' {
			return l.joined
		}
	}
	l.midLine = l.midLine || l.err != nil
	return l.joined
}

// piece reads to the end of the line or of the buffer.
func (l *lines) piece() []byte {
	if !l.midLine {
		l.lineStart = l.at.bytes
		l.at.lines++
	}
	text, err := l.source.ReadSlice('\n')
	l.at.bytes += int64(len(text))
	l.midLine = err != nil
	switch {
	case l.at.bytes > l.limit:
		l.err = ErrTooLarge
	case l.at.bytes-l.lineStart > maxLineBytes:
		l.err = errLongLine
	case !errors.Is(err, bufio.ErrBufferFull):
		l.err = err
	}
	return text
}

// Read gives the rest of a long line.
func (l *lines) Read(p []byte) (int, error) {
	for len(l.unread) == 0 {
		if !l.midLine || l.err != nil {
			return 0, io.EOF
		}
		l.unread = l.piece()
	}
	n := copy(p, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}
