package alert

import (
	"slices"
	"sort"
	"time"

	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A replay looks as often as the watcher does by default. The watcher's passes may fall anywhere in a minute, so a
// replay's fall in the middle.
const (
	replayInterval = time.Minute
	replayOffset   = replayInterval / 2
)

// ReplayDeadline returns the alerts and notes that a pipeline's deadlines after a time would have brought, each at
// the time of the pass that would have sent it.
func (d *Decider) ReplayDeadline(
	of Deadline, cluster string, p *deadline.Pipeline, after time.Time, known deadline.Horizon,
) []Alert {
	var alerts []Alert
	for _, due := range p.Dues(after, known.Ends.Add(units.Day)) {
		turn := Turn{Deadline: of, Cluster: cluster, Due: due}
		alerts = append(alerts, d.replayTurn(turn, p.Turn(due), known)...)
	}
	return alerts
}

// passBefore returns the last pass that comes before a time.
func passBefore(t time.Time) time.Time {
	return t.Add(-replayOffset - time.Nanosecond).Truncate(replayInterval).Add(replayOffset)
}

// thinned bounds the work for a pipeline of hundreds of runs a day. A risk that comes and goes between two of the
// times that are left is not seen.
func thinned(changes []time.Time) []time.Time {
	const most = 100
	var kept []time.Time
	for chunk := range slices.Chunk(changes, len(changes)/most+1) {
		kept = append(kept, chunk[len(chunk)-1])
	}
	return kept
}

// replayTurn asks only at the last pass before anything changes. If that has news, it finds the first pass that had.
func (d *Decider) replayTurn(turn Turn, plan *deadline.Turn, known deadline.Horizon) []Alert {
	var ledger Notebook
	newsAt := func(pass time.Time) (Alert, bool) {
		outlook := plan.Outlook(pass, pass.Add(replayInterval))
		if known.Hides(outlook, pass) {
			return Alert{}, false
		}
		return d.Late(turn, outlook, &ledger, pass)
	}
	lastPass := passBefore(known.Ends).Add(replayInterval)
	changes := append(thinned(plan.Changes()), turn.Due, turn.Due.Add(replayInterval))
	if known.Starts.Before(turn.Due) {
		changes = append(changes, known.Starts)
	}
	slices.SortFunc(changes, time.Time.Compare)
	changes = append(changes, changes[len(changes)-1].Add(replayInterval))

	var alerts []Alert
	asked := passBefore(turn.Due.Add(-units.Day))
	for _, change := range changes {
		pass := passBefore(change)
		if pass.After(lastPass) {
			pass = lastPass
		}
		if !pass.After(asked) {
			continue
		}
		if _, hasNews := newsAt(pass); hasNews {
			passAt := func(i int) time.Time { return asked.Add(time.Duration(i+1) * replayInterval) }
			first := sort.Search(int(pass.Sub(asked)/replayInterval)-1, func(i int) bool {
				_, hasNews := newsAt(passAt(i))
				return hasNews
			})
			a, _ := newsAt(passAt(first))
			ledger.SaveAlert(a)
			alerts = append(alerts, a)
		}
		asked = pass
	}
	return alerts
}
