package store

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
)

// DeadlineJobs returns the stored jobs that a selector picks, on any cluster, with the runs that it takes to judge
// the deadlines after a time. Most bounds the runs of each name.
func (tx *Tx) DeadlineJobs(selector alert.Selector, after time.Time, most int) []deadline.Job {
	oldest := after.Add(-deadline.Memory)
	var jobs []deadline.Job
	for brief := range tx.Fitting(selector) {
		if !selector.Matches(brief) {
			continue
		}
		var runs []analyzer.Run
		for run := range tx.Runs(brief.Series.Name) {
			if run.Finish.Before(oldest) || len(runs) == most {
				break
			}
			runs = append(runs, run)
		}
		if len(runs) > 0 {
			jobs = append(jobs, deadline.Job{Latest: tx.Latest(brief.Series.Name), Runs: runs})
		}
	}
	return jobs
}

// KnownUntil returns the time up to which a cluster's runs can be taken to be stored: when the watcher last saw it,
// or when the newest stored run ended. It is never after now.
func (tx *Tx) KnownUntil(cluster string, now time.Time) time.Time {
	known := tx.Mark("seen", cluster)
	for job := range tx.Newest() {
		if job.Finish.After(known) {
			known = job.Finish
		}
		break
	}
	if known.After(now) {
		return now
	}
	return known
}
