package watch

import (
	"context"
	"errors"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// A Date header is only to the second, and dates from the start of a reply that may take a minute.
	leastSkew = 2 * time.Minute
	// clockTimeout is how long a server gets to answer a list of nothing.
	clockTimeout = 5 * time.Second

	// What one pass may spend on each server's past.
	slicesPerPass  = 60
	rowsPerPass    = 20_000
	catchUpDivisor = 8 // of the pass's length
)

// never is a time after which no job has ended.
var never = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// lister lists the jobs that ended in a span, and returns the time by its server's clock.
type lister func(ctx context.Context, since, until time.Time) ([]*analyzer.Job, time.Time, error)

// source is a server that lists finished jobs: the ResourceManager, or an archive such as the history server.
// Each has a clock of its own.
type source struct {
	walker
	name string // in the store's marks
	role string // in messages
	list lister

	skew     time.Duration // how far its clock is ahead of this machine's, when that is much
	hasClock bool

	fault error // why its latest recent list failed
	// After that list has failed, the server is not asked again until this time, by Elapsed.
	downUntil time.Duration

	asked *question // for a slice, and not yet answered
}

func newSource(name, role string, list lister) *source {
	return &source{walker: newWalker(), name: name, role: role, list: list}
}

func (s *source) isDown() bool { return s.fault != nil }

// batch is the jobs that a source listed, from a time on.
type batch struct {
	source *source
	since  time.Time
	jobs   []*analyzer.Job
}

// question is a request for a slice. It may outlast a pass, so that a server which times out delays no alert.
type question struct {
	walk  *walk
	slice span

	done   chan struct{} // closed once what follows is set
	jobs   []*analyzer.Job
	answer answer
}

// readClock notes what a reply's Date header says, if it had one.
func (s *source) readClock(clock, now time.Time) {
	if clock.IsZero() {
		return
	}
	s.hasClock = true
	s.skew = clock.Sub(now)
	if s.skew.Abs() <= leastSkew {
		s.skew = 0
	}
}

// allowForJump follows a jump of this machine's clock.
func (s *source) allowForJump(jump time.Duration) {
	s.skew -= jump
	shift(jump, &s.listedAt)
}

// listSource lists the jobs that have just ended, and then as much of the past as is due and there is time for.
// It returns nothing if the server is down.
func (p *pass) listSource(s *source) []batch {
	recent, ok := p.listRecent(s)
	if !ok {
		return nil
	}
	return append([]batch{recent}, p.catchUp(s)...)
}

// listRecent lists the last few minutes. If that leaves a gap after the list before, catchUp fills it.
func (p *pass) listRecent(s *source) (recent batch, ok bool) {
	began := p.Elapsed()
	if began < s.downUntil {
		return batch{}, false
	}
	if s.isDown() {
		p.askClock(s)
	}
	now := p.now()
	since := now.Add(s.skew - recentSpan)
	jobs, clock, err := s.list(p.ctx, since, time.Time{})
	s.fault = err
	if err != nil {
		s.downUntil = p.Elapsed() + restPerFailure*(p.Elapsed()-began)
		return batch{}, false
	}
	s.readClock(clock, p.now())
	s.advance(since, now, now.Add(s.skew))
	s.noteFinishes(jobs, now.Add(s.skew))
	return batch{source: s, since: since, jobs: jobs}, true
}

// askClock reads the clock of a server whose recent list has failed. If that clock is far ahead, the list covered
// much more time than hjob meant it to, which may be why it failed.
func (p *pass) askClock(s *source) {
	ctx, cancel := context.WithTimeout(p.ctx, clockTimeout)
	defer cancel()
	if _, clock, err := s.list(ctx, never, time.Time{}); err == nil {
		s.readClock(clock, p.now())
	}
}

// catchUp lists the slices of the past that are due, for as long as the server answers promptly.
func (p *pass) catchUp(s *source) []batch {
	patience := time.NewTimer(p.length() / catchUpDivisor)
	defer patience.Stop()
	var batches []batch
	rows := 0
	for len(batches) < slicesPerPass && rows < rowsPerPass {
		if s.asked == nil && !p.askNext(s) {
			break
		}
		q := s.asked
		select {
		case <-q.done:
		case <-patience.C:
			return batches
		}
		s.asked = nil
		if q.answer.err != nil {
			p.noteFailure(s, q)
			break
		}
		s.listed(q.walk, q.slice, q.answer)
		s.noteFinishes(q.jobs, p.now().Add(s.skew))
		batches = append(batches, batch{source: s, since: q.slice.from, jobs: q.jobs})
		rows += len(q.jobs)
	}
	return batches
}

// askNext starts the request for the next slice, and reports whether one was due.
func (p *pass) askNext(s *source) bool {
	began := p.Elapsed()
	w, slice := s.next(began, p.now().Add(s.skew))
	if w == nil {
		return false
	}
	q := &question{walk: w, slice: slice, done: make(chan struct{})}
	q.answer = answer{err: errors.New("the list failed inside hjob"), at: began} // which a panic leaves in place
	s.asked = q
	go func() {
		defer close(q.done)
		defer p.survive()
		jobs, _, err := s.list(p.ctx, slice.from, slice.to)
		ended := p.Elapsed()
		q.jobs = jobs
		q.answer = answer{rows: len(jobs), err: err, took: ended - began, at: ended}
	}()
	return true
}

func (p *pass) noteFailure(s *source, q *question) {
	if p.ctx.Err() != nil {
		return
	}
	left := q.walk.span
	log := p.log.WithField("server", s.role).WithError(q.answer.err)
	switch s.failed(q.walk, q.slice, q.answer) {
	case narrowed:
		log.Warnf("could not list the jobs that ended %s at once; going on in shorter spans", left)
	case postponed:
		log.Warnf("could not list the jobs that ended %s; they will be asked for again", left)
	case abandoned:
		log.Warnf("could not list the jobs that ended %s; giving up on them, since no job ended in the next week", left)
	}
}
