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

// Horizon is how far the stored runs go. Beyond it, that a run is absent says nothing.
type Horizon struct {
	Starts time.Time // up to which every submission is known
	Ends   time.Time
}

// Hides reports whether an outlook at a time rests on a run's absence that is not known.
func (h Horizon) Hides(o Outlook, at time.Time) bool {
	return o.Holder.Reason == NotStarted && at.After(h.Starts)
}

// Tally counts the deadlines after a time. Those beyond the horizon count only if they have been met.
func (p *Pipeline) Tally(after time.Time, known Horizon) Tally {
	var tally Tally
	for _, due := range p.Dues(after, known.Ends.Add(units.Day)) {
		switch o := p.Turn(due).Outlook(known.Ends, known.Ends); {
		case o.State == Met:
			tally.Met++
		case o.State == EndedLate, o.State == Passed && !known.Hides(o, due):
			tally.Missed++
			tally.LastMiss = o
		}
	}
	return tally
}
