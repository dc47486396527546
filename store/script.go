package store

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// How far the other jobs of a query or script are looked for, on each side of a job's end.
const (
	longestScript    = 24 * time.Hour
	mostAroundScript = 20_000
	mostScriptJobs   = 200
	// longestPause is the most that a tool takes to submit its next job, and the watcher to see that.
	longestPause = 2 * time.Minute
)

// Others returns the rest of the jobs that one tool submitted in the same run as this one. It returns nothing while
// more may be to come, or if there are too many to weigh: a part of them would mislead.
func (tx *Tx) Others(job *analyzer.Job, now time.Time) []*analyzer.Job {
	if job.Labels.RunID == "" || job.Finish.IsZero() || !job.SharesSettings() {
		return nil
	}
	for _, live := range tx.AllWatched(job.Cluster) {
		if job.RanWith(live.Job) {
			return nil
		}
	}
	var others []*analyzer.Job
	lastFinish := job.Finish
	isTooFar := func(other *analyzer.Job) bool { return other.Finish.Sub(job.Finish).Abs() > longestScript }
	for sequence, brief := range tx.briefsAround(job.Finish, mostAroundScript, isTooFar) {
		if !job.RanWith(brief) {
			continue
		}
		// A query that failed did not get to its later stages.
		if len(others) == mostScriptJobs || brief.State != analyzer.Succeeded {
			return nil
		}
		others = append(others, tx.jobAt(sequence))
		if brief.Finish.After(lastFinish) {
			lastFinish = brief.Finish
		}
	}
	if now.Sub(lastFinish) < longestPause {
		return nil
	}
	return others
}
