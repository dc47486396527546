package store

import (
	"cmp"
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

// Horizon returns how far a cluster's runs can be taken to be stored: to when the watcher last saw it, or as far as
// the newest runs of any job go. It ends no later than now.
func (tx *Tx) Horizon(cluster string, now time.Time) deadline.Horizon {
	seen := tx.Mark("seen", cluster)
	known := deadline.Horizon{Starts: seen, Ends: seen}
	for job := range tx.Newest() {
		if !job.Finish.After(known.Starts) {
			break
		}
		if job.Finish.After(known.Ends) {
			known.Ends = job.Finish
		}
		if submit := cmp.Or(job.Submit, job.Start, job.Finish); submit.After(known.Starts) {
			known.Starts = submit
		}
	}
	if known.Ends.After(now) {
		known.Ends = now
	}
	return known
}
