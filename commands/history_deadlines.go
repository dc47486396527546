package commands

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// punctualityPeriod is how far back from a job's latest run its history counts deadlines.
const punctualityPeriod = 90 * units.Day

// punctualityOf returns how each deadline that covers any of some stored names has been kept, by that job or by its
// pipeline.
func punctualityOf(c *call, tx *store.Tx, names []string) []report.Punctuality {
	deadlines := tx.Audience().Deadlines()
	if len(deadlines) == 0 {
		return nil
	}
	var latest []*analyzer.Job
	for _, name := range names {
		if run := c.finder.LatestOfAny(tx, []string{name}); run != nil {
			latest = append(latest, run)
		}
	}
	covering := keep(deadlines, func(of alert.Deadline) bool { return slices.ContainsFunc(latest, of.Selector.Matches) })
	if len(covering) == 0 {
		return nil
	}
	newest := slices.MaxFunc(latest, func(a, b *analyzer.Job) int { return a.Finish.Compare(b.Finish) })
	return c.reporter.Deadlines(tx, covering, report.Scope{
		Since:  newest.Finish.Add(-punctualityPeriod),
		Wanted: func(run *analyzer.Job) bool { return c.finder.Sees(run.Cluster) },
	})
}

// addPunctuality says how the deadlines that were missed most have been kept.
func addPunctuality(r *reply.Reply, deadlines []report.Punctuality) {
	const mostShown = 5
	for _, kept := range first(mostShown, deadlines) {
		r.Add(reply.Text, kept.String())
	}
}
