package report

import (
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

const week = 7 * units.Day

// Week is seven days' figures. Weeks are counted back from now, so the latest is never a few days that pass for a
// fall, and it has the totals of the default period.
type Week struct {
	Start, End time.Time
	Sum
	// Partial is true if the period or the stored runs begin or end inside it.
	Partial bool
}

// weeks holds each week that has a run, by how many weeks back it is.
type weeks map[int]Sum

// weeksBack puts a run that ends on a boundary in the later week, as --since does.
func weeksBack(now, finish time.Time) int {
	return int(max(now.Sub(finish)-time.Nanosecond, 0) / week)
}

func (w weeks) add(back int, sum Sum) {
	total := w[back]
	total.add(sum)
	w[back] = total
}

// chartStart is the period's own start, unless that would leave one bar with nothing to compare it to.
func (l *ledger) chartStart() time.Time {
	const weeksOfContext = 8
	if l.Now.Sub(l.scope.Since) > week {
		return l.scope.Since
	}
	return l.Now.Add(-weeksOfContext * week)
}

// listWeeks returns the weeks that have a run, oldest first.
func (l *ledger) listWeeks(before Before) []Week {
	from := l.held.from()
	if before.Held == HeldWhole && before.Since.Before(from) {
		from = before.Since
	}
	from = slices.MaxFunc([]time.Time{from, l.chartStart(), l.held.prunedBefore}, time.Time.Compare)
	var list []Week
	for _, back := range slices.Backward(slices.Sorted(maps.Keys(l.weeks))) {
		end := l.Now.Add(-time.Duration(back) * week)
		start := end.Add(-week)
		partial := start.Before(from) || l.held.endsBefore(end)
		list = append(list, Week{Start: start, End: end, Sum: l.weeks[back], Partial: partial})
	}
	return list
}

// held is the stretch of time over which runs were seen.
type held struct {
	oldest, newest time.Time
	longestPause   time.Duration // between one run's finish and the next one's
	prunedBefore   time.Time
}

// see takes a finish that is the newest so far, or the oldest.
func (h *held) see(finish time.Time) {
	switch {
	case h.oldest.IsZero():
		h.oldest = finish
		h.newest = finish
	case finish.After(h.newest):
		h.longestPause = max(h.longestPause, finish.Sub(h.newest))
		h.newest = finish
	case finish.Before(h.oldest):
		h.longestPause = max(h.longestPause, h.oldest.Sub(finish))
		h.oldest = finish
	}
}

// from is when the runs may be taken to begin: one ordinary pause ahead of the oldest.
func (h held) from() time.Time {
	const slack = 3 * time.Hour
	return h.oldest.Add(-min(h.longestPause, units.Day) - slack)
}

// endsBefore reports whether the runs stop so long before a time that some are likely to be missing.
func (h held) endsBefore(t time.Time) bool {
	silence := t.Sub(h.newest)
	return !h.newest.IsZero() && silence > units.Day && silence/2 > h.longestPause
}
