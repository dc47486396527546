package alert

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// work is what all tries at one scheduled run of one step have in common.
type work struct {
	cluster string
	name    string
	step    string
	run     string
}

func workOf(job *analyzer.Job) work {
	return work{
		cluster: job.Cluster,
		name:    job.Series.Name,
		step:    job.Labels.Step,
		// Without a run id, a retry is known by having the very same name, date and all.
		run: cmp.Or(job.Labels.ScheduledRun(), job.Name),
	}
}

// Overlapping returns an alert for each live job that is a second try at one that is still live.
func Overlapping(live []*analyzer.Job, now time.Time) []Candidate {
	oldestFirst := slices.Clone(live)
	slices.SortFunc(oldestFirst, func(a, b *analyzer.Job) int { return a.ID.Compare(b.ID) })

	firstTries := map[work]*analyzer.Job{}
	var found []Candidate
	for _, job := range oldestFirst {
		its := workOf(job)
		first, isRetry := firstTries[its]
		// Jobs without a baseline share a name by chance.
		// A query's name has no date, so without a run id another day's would pass for a retry.
		isOnlyAlike := job.ID.DAG > 0 && job.Labels.ScheduledRun() == ""
		if isRetry && hasBaseline(job) && !isOnlyAlike {
			found = append(found, overlapAlert(job, first, now))
		} else {
			firstTries[its] = job
		}
	}
	return found
}

func overlapAlert(job, first *analyzer.Job, now time.Time) Candidate {
	c := newCandidate(Overlap, job, now, "is running twice")
	c.Details = []string{fmt.Sprintf("%s started while %s was still running.", job.DisplayID(), first.DisplayID())}
	c.Action = "If the scheduler has given up on the first run, kill that run: both may write the same output."
	c.Lines = []string{"yarn application -kill " + first.ID.Application()}
	return c
}
