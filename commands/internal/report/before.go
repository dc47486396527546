package report

import "time"

// Held is how much of the period before is in the store. Its values are in the JSON.
type Held string

// Only a period that is held whole is compared with.
const (
	HeldWhole  Held = "whole"
	HeldPart   Held = "part"
	HeldNone   Held = "none"
	HeldPruned Held = "pruned"    // it reaches past store.retention, where only recurring jobs are kept
	NoPeriod   Held = "no-period" // nothing comes before all stored runs
)

// Before is the period that ends where a report's begins, and is as long.
type Before struct {
	Since  time.Time
	Length time.Duration
	First  time.Time // when its first stored run finished; zero if it has none
	Held   Held
}

// judge decides whether the store holds the whole period. The store does not record when it came into use. A run
// from before the period shows that it was. So does a first run that comes about as early in this period as the
// first one did in the report's own, which was quietStart after that began.
func (b Before) judge(quietStart time.Duration, ranEarlier bool, prunedBefore time.Time) Held {
	const slackParts = 50 // of the period: for a week, a little over three hours
	switch {
	case b.Since.Before(prunedBefore):
		return HeldPruned
	case b.First.IsZero():
		return HeldNone
	case ranEarlier, b.First.Sub(b.Since) <= quietStart+b.Length/slackParts:
		return HeldWhole
	}
	return HeldPart
}
