package cli

import (
	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// mostCausesRead bounds what one import adds to the history server's load. The latest failures come first.
const mostCausesRead = 200

// withCause adds a failed job's attempts, which its record lacks and which hold its error.
// Without them the report could group no imported failure. If they cannot be read, the record will do.
func (im *importer) withCause(cluster *yarn.Client, recorded *analyzer.Job) *analyzer.Job {
	costs := cluster.Costs(recorded)
	lacksAttempts := recorded.State == analyzer.Failed && len(recorded.Failures) == 0
	hasMoreToTell := costs.CanRecord() && !costs.RecordIsFull && !costs.HoldsQueries
	if !lacksAttempts || !hasMoreToTell || im.causesRead == mostCausesRead {
		return recorded
	}
	im.causesRead++
	full, err := yarn.Clusters{cluster}.Find(im.ctx, recorded.ID)
	if err != nil {
		return recorded
	}
	// Find gives no error for a part that it could not read.
	lostSome := len(full.Counters) < len(recorded.Counters) || len(full.Settings) < len(recorded.Settings)
	if lostSome || len(full.Failures) == 0 {
		return recorded
	}
	full.Merge(recorded)
	return full
}
