// Package jhist reads the history file that a MapReduce job leaves, and the
// settings file beside it.
//
// A history file is a line that names the format, a line of Avro schema, and
// then events. Nearly all of its bytes are counters that repeat their names, so
// both decoders work in place on a window of the file and allocate almost nothing
// for an event. Decoding into general values is no faster than Hadoop's own parser.
//
// Memory grows with the number of tasks, not with the size of the file. A file that
// is cut or damaged gives the events that are whole, and the job says what is missing.
package jhist

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	jsonFormat   = "Avro-Json"
	binaryFormat = "Avro-Binary"

	// Past so many unreadable lines, the rest of the file is taken to be something else.
	maxDamagedLines = 100
)

var (
	errShort   = errors.New("the input ends inside an event")
	errDamaged = errors.New("the input is not an event")
)

// decoder reads the event at the start of data, and returns its length. The event points into data.
type decoder interface {
	decode(data []byte, into *event) (int, error)
}

// Is reports whether head is the start of a history file.
func Is(head []byte) bool {
	format, _ := formatLine(head)
	return format != ""
}

// IsHadoop1 reports whether head is the start of a history file in Hadoop 1's text format.
func IsHadoop1(head []byte) bool {
	head = withoutPreamble(head)
	return bytes.HasPrefix(head, []byte(`Meta VERSION="`)) || bytes.HasPrefix(head, []byte(`Job JOBID="`))
}

// withoutPreamble drops a byte-order mark, blank lines, and the licence comments that repositories add.
func withoutPreamble(head []byte) []byte {
	for {
		head = bytes.TrimLeft(head, "\ufeff \t\r\n")
		switch {
		case bytes.HasPrefix(head, []byte("<!--")):
			_, head, _ = bytes.Cut(head, []byte("-->"))
		case bytes.HasPrefix(head, []byte("#")):
			_, head, _ = bytes.Cut(head, []byte("\n"))
		default:
			return head
		}
	}
}

func formatLine(head []byte) (format string, rest []byte) {
	line, rest, _ := bytes.Cut(withoutPreamble(head), []byte("\n"))
	switch string(bytes.TrimSpace(line)) {
	case jsonFormat:
		return jsonFormat, rest
	case binaryFormat:
		return binaryFormat, rest
	}
	return "", nil
}

// Read streams a history file into a job that has yet to be digested. A file that
// is cut or damaged gives what it holds, with a gap; how the job ended then comes
// from fileName, if Hadoop chose that. Complete reports whether the last event was there.
func Read(r io.Reader, fileName string) (job *analyzer.Job, complete bool, err error) {
	in := newWindow(r)
	defer in.release()
	b := newBuilder()
	events, err := readHeader(in, b.job)
	if err == nil {
		readEvents(in, events, b)
	}
	switch {
	case in.failure() != nil:
		return nil, false, in.failure()
	case err != nil:
		return nil, false, err
	case b.job.ID.IsZero():
		return nil, false, errors.New("this history file is cut or damaged before it names its job; copy it again")
	}
	complete = b.ended
	return b.finish(fileName), complete, nil
}

func readHeader(in *window, job *analyzer.Job) (decoder, error) {
	in.extend()
	format, rest := formatLine(in.unread())
	if format == "" {
		return nil, errors.New("this is not a history file, which starts with Avro-Json or Avro-Binary")
	}
	schema, rest, whole := bytes.Cut(rest, []byte("\n"))
	if !whole {
		return nil, errors.New("this history file is cut before its first event; copy it again")
	}
	in.advance(len(in.unread()) - len(rest))

	// Hadoop 3.0 added the counts of killed tasks.
	job.Hadoop = 2
	if bytes.Contains(schema, []byte(`"killedMaps"`)) {
		job.Hadoop = 3
	}
	if format == jsonFormat {
		return &jsonDecoder{}, nil
	}
	root, err := compile(string(schema))
	if err != nil {
		return nil, fmt.Errorf(
			"the schema on this history file's second line is damaged (%w); copy the file again", err)
	}
	return &binaryDecoder{root: root}, nil
}

// readEvents applies every event that can be read, and notes any damage as a gap.
func readEvents(in *window, events decoder, b *builder) {
	firstDamage, isDamaged := readUntilDamage(in, events, b)
	if !isDamaged {
		return
	}
	// Binary events have nothing between them to find the next one by.
	if _, isBinary := events.(*binaryDecoder); isBinary {
		if !b.ended {
			b.job.AddGap(
				"The history file is damaged near byte %d, and nothing after that could be read.", firstDamage)
		}
		return
	}
	for damagedLines := 1; isDamaged && damagedLines < maxDamagedLines; damagedLines++ {
		if !in.skipLine() {
			break
		}
		_, isDamaged = readUntilDamage(in, events, b)
	}
	b.job.AddGap(
		"The history file is damaged near byte %d, and lines that could not be read were skipped.", firstDamage)
}

// readUntilDamage applies events until the input ends, or is not an event. A last event that is cut is no damage.
func readUntilDamage(in *window, events decoder, b *builder) (offset int64, isDamaged bool) {
	var e event
	for {
		e.reset()
		length, err := events.decode(in.unread(), &e)
		switch {
		case err == nil:
			b.apply(&e)
			in.advance(length)
		case !errors.Is(err, errShort):
			return in.offset(), true
		case in.extend():
			// The same event is tried again, with more of it in the window.
		case in.ended():
			return 0, false
		default:
			return in.offset(), true // it is longer than any event can be
		}
	}
}
