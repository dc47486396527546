package sparklog

import (
	"errors"
	"fmt"
	"io"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// maxJunkBytes and maxJunkLines are the most that may lie between two events.
	maxJunkBytes = 64 << 20
	maxJunkLines = 100_000
	// Packed input that has grown more than usualExpansion times must say something new within maxStaleBytes.
	usualExpansion = 200
	maxStaleBytes  = 256 << 20
)

var (
	errJunk = fmt.Errorf("this goes on for over %s, or %d lines, without a Spark event; "+
		"it is damaged, or is not an event log", units.Memory(maxJunkBytes), maxJunkLines)
	errBomb = fmt.Errorf("this unpacks to over %s that only repeats itself; it is damaged, or is not an event log",
		units.Memory(maxStaleBytes))
)

// parser feeds the lines of a log's parts to its application, and notes what could not be read.
type parser struct {
	app     *application
	lines   *lines
	decoder decoder
	// untilStart stops the reading as soon as the application's id is known.
	untilStart bool

	bytesBefore int64 // of the earlier parts
	sawText     bool
	events      int
	damaged     int
	cut         bool
	foreign     int    // events that are not Spark's own
	foreignName string // of the first of those
	passedOver  int    // other runs in the same stream
	skipping    bool   // the lines are those of an earlier attempt
	partGaps    []string
}

func newParser() *parser {
	return &parser{app: newApplication(), lines: newLines()}
}

// position is where in a part something last happened.
type position struct {
	bytes int64
	lines int
}

// read takes in one part of a log. packedBytes tells how much has been read of it as it came.
func (p *parser) read(part io.Reader, packedBytes func() int64) error {
	p.lines.reset(part, MaxBytes-p.bytesBefore)
	var lastNews int64
	for !p.untilStart || !p.app.started {
		line, err := p.lines.next()
		if err != nil {
			return p.endPart(err)
		}
		before := p.app.headway
		p.take(line)

		read := p.lines.at.bytes
		if p.app.headway != before {
			lastNews = read
		}
		if read-lastNews > maxStaleBytes && read > usualExpansion*packedBytes() {
			return errBomb
		}
	}
	return nil
}

func (p *parser) endPart(err error) error {
	p.bytesBefore += p.lines.at.bytes
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		p.cut = true
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

func (p *parser) take(l line) {
	p.sawText = true
	e, err := p.decoder.decode(l)
	switch {
	case err != nil && p.lines.endedMidLine():
		p.cut = true
		return
	case err != nil:
		p.damaged++
		return
	}
	p.lines.sawEvent()
	p.events++
	if e.foreignName != "" {
		p.foreign++
		if p.foreignName == "" {
			p.foreignName = e.foreignName
		}
	}
	if e.kind == applicationStart && p.app.started {
		p.startAnother(e)
	}
	if !p.skipping {
		p.app.add(e)
	}
}

// startAnother deals with logs that were joined, as by cat. The last counts, unless it is an earlier attempt.
func (p *parser) startAnother(start *event) {
	sameApplication := start.appID == p.app.id
	attempt := attemptNumber(start.appAttempt)
	p.skipping = sameApplication && attempt < p.app.attempt
	if sameApplication && attempt == p.app.attempt {
		return
	}
	p.passedOver++
	if !p.skipping {
		p.app = p.app.successor()
	}
}

func (p *parser) finish() (*Log, error) {
	switch {
	case !p.sawText:
		return nil, errEmpty
	case p.events == p.foreign:
		return nil, errNoEvents
	case p.app.isBlank():
		return nil, errNoApplication
	}
	p.app.lacksParts = len(p.partGaps) > 0
	log := p.app.log()
	job := log.Job
	for _, gap := range p.partGaps {
		job.AddGap("%s", gap)
	}
	if p.cut {
		job.AddGap("The event log is cut short; what comes before the cut was read.")
	}
	if p.damaged > 0 {
		job.AddGap("hjob skipped %s of the event log.", units.Plural(int64(p.damaged), "damaged line"))
	}
	if p.foreign > 0 {
		job.AddGap("hjob skipped %s that did not come from Spark itself, such as %s.",
			units.Plural(int64(p.foreign), "event"), p.foreignName)
	}
	if p.passedOver > 0 {
		job.AddGap("This input joins the event logs of %d runs; only the last was read.", p.passedOver+1)
	}
	return log, nil
}
