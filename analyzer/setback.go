package analyzer

import "time"

// Setback is the loss of an attempt that had stood still. It is kept until the job gets past that place, so that
// a retry which hangs there too can be told from one that is still catching up.
type Setback struct {
	At    int64         `json:"at"`    // the job's work while the attempt stood still
	Lost  int64         `json:"lost"`  // how much of that went with the attempt
	After time.Duration `json:"after"` // how long it had stood still
}

// leeway allows for two attempts that stop at one record, and whose counters differ by a buffer or a few headers.
func (s Setback) leeway() int64 { return s.Lost / 10 }

// followSetback returns the clock with the work of a reading, which came so long after the one before.
func (p Progress) followSetback(reading Reading, gap time.Duration) Progress {
	next := p
	next.Work = reading.Work
	next.LostAttempts = reading.lostAttempts()

	// A retry can be back at the same place between two readings. Then only the count of attempts shows it.
	lostAnAttempt := next.LostAttempts > p.LostAttempts
	setBack := next.Work < p.Work || (lostAnAttempt && next.Work == p.Work)
	if !setBack && next.Work == p.Work {
		next.Still += gap
		return next
	}
	next.Still = 0

	stoodStill := p.Still > 0
	if setBack && stoodStill && p.Still+gap > p.Setback.After {
		next.Setback = Setback{At: p.Work, After: p.Still + gap}
	}
	next.Setback.Lost = max(next.Setback.Lost, next.Setback.At-next.Work)
	if gotPast := next.Work > next.Setback.At+next.Setback.leeway(); gotPast {
		next.Setback = Setback{}
	}
	return next
}

// IsRetrying reports whether the job lost an attempt that had stalled, given the stall limit, and has not got past it.
func (p Progress) IsRetrying(limit time.Duration) bool {
	return p.Setback.After > 0 && p.Setback.After >= limit && !p.Paused
}

// IsAtSetback reports whether the job's work is back where its Setback was.
func (p Progress) IsAtSetback() bool { return p.Work >= p.Setback.At-p.Setback.leeway() }

// IsStuckAgain reports whether such a retry has stopped too. At the same place, that takes less time to be sure of.
func (p Progress) IsStuckAgain(limit time.Duration) bool {
	patience := limit * 2 / 3
	if p.IsAtSetback() {
		patience = limit / 5
	}
	return p.IsRetrying(limit) && p.Still >= patience
}

func (r Reading) lostAttempts() int64 {
	if r.Activity.Known {
		return int64(r.Activity.Lost)
	}
	return r.Killed
}
