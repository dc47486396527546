package commands

import (
	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/store"
)

// punctualityPeriod is how far back from a job's latest run its history counts deadlines.
const punctualityPeriod = 90 * units.Day

// punctualityOf returns how each deadline that covers a job has been kept, by the job or by its pipeline.
func punctualityOf(c *call, tx *store.Tx, job recurringJob) []report.Punctuality {
	latest := c.finder.LatestOfAny(tx, job.names)
	covering := keep(tx.Audience().Deadlines(), func(of alert.Deadline) bool { return of.Selector.Matches(latest) })
	return c.reporter.Deadlines(tx, covering, report.Scope{
		Since:  latest.Finish.Add(-punctualityPeriod),
		Wanted: func(run *analyzer.Job) bool { return c.finder.Sees(run.Cluster) },
	})
}
