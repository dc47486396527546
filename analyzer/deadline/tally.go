package deadline

import (
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Tally is how a pipeline has kept its deadline.
type Tally struct {
	Met, Missed int
	LastMiss    Outlook // of the latest deadline that was missed
}

// Tally counts the deadlines after a time. All runs up to known must be stored. Later deadlines count only if met.
func (p *Pipeline) Tally(after, known time.Time) Tally {
	var tally Tally
	for _, due := range p.Dues(after, known.Add(units.Day)) {
		switch o := p.Turn(due).Outlook(known, known); o.State {
		case Met:
			tally.Met++
		case Passed, EndedLate:
			tally.Missed++
			tally.LastMiss = o
		}
	}
	return tally
}
