// Package sparklog reads Spark's event logs, of Spark 1.4 to 4, into jobs.
//
// A log is read once, as a stream, and in bounded memory however long it is: beyond the bounds, tasks are sampled
// and the lightest stages are left out, while counts and counters stay exact. Whatever is cut, missing or damaged
// is told in the job's gaps. No file is opened here: a caller hands in streams, or Files that open themselves.
//
// The way of a log: sources.go finds its parts, lines.go splits them, decoder.go turns a line into an event,
// application.go takes each event in, and job.go makes the job.
package sparklog

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/unpack"
	"github.com/hjob-project/hjob/analyzer/units"
)

// MaxBytes is the most that is read of one log, once unpacked.
const MaxBytes = 32 << 30

var (
	// ErrTooLarge is the error for a log of more than MaxBytes.
	ErrTooLarge = fmt.Errorf("this is over %s unpacked, the limit for a Spark event log; "+
		"diagnose the application by its id instead", units.Memory(MaxBytes))

	errEmpty         = errors.New("this event log is empty; check the command or copy that made it")
	errNoEvents      = errors.New("this holds no readable Spark event; copy the event log again")
	errNoApplication = errors.New("this event log ends before its application starts; copy it again later")
)

// Log is what an event log says, before its secrets are taken out.
type Log struct {
	Job        *analyzer.Job // not digested
	Properties analyzer.Properties
}

// Digest completes the job and returns it. Call it once.
func (l *Log) Digest() *analyzer.Job {
	job := l.Job
	inputIsPartial := job.Input.Unit == ""
	job.Digest(l.Properties)
	// A baseline would take a part of the input for all of it.
	if inputIsPartial {
		job.Input = analyzer.Input{}
	}
	return job
}

// Read returns the digested job of one event log, plain or in any codec.
func Read(r io.Reader) (*analyzer.Job, error) {
	return digested(Parse(r))
}

func digested(log *Log, err error) (*analyzer.Job, error) {
	if err != nil {
		return nil, err
	}
	return log.Digest(), nil
}

// Parse is Read for a caller that adds to the job before it is digested.
func Parse(r io.Reader) (*Log, error) {
	stream, err := unpack.Open(r)
	if err != nil {
		return nil, err
	}
	return ParseUnpacked(stream)
}

// ParseUnpacked is Parse for a caller that has looked at the stream's head.
func ParseUnpacked(stream *unpack.Stream) (*Log, error) {
	p := newParser()
	if err := p.read(stream, stream.PackedBytes); err != nil {
		return nil, err
	}
	return p.finish()
}

const eventName = `"Event"\s*:\s*"(?:SparkListener|org\.apache\.spark\.|com\.databricks\.|DBCEvent)`

var (
	opensWithEvent = regexp.MustCompile(`^[\x{feff}\s\[]*\{(?s:.*?)` + eventName)
	// A log may have lost the start of its first line, as to tail -c.
	goesOnWithEvents = regexp.MustCompile(`\}\r?\n\{` + eventName + `.*\n\{"`)
)

// Is reports whether unpacked input that starts with head is an event log.
func Is(head []byte) bool {
	return opensWithEvent.Match(head) || goesOnWithEvents.Match(head)
}
