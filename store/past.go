package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// What a failure is set against. The counts bound the cost when thousands of jobs fail at once.
const (
	neighbourhood  = 15 * time.Minute // on each side of its end
	mostLookedAt   = 2000             // on each side
	mostNeighbours = 40
	mostFailedRuns = 5
)

// Past returns what the store knows around a failed job, whose history is given.
// It leaves out the runs that ended after now.
func (tx *Tx) Past(job *analyzer.Job, history []analyzer.Run, now time.Time) analyzer.Past {
	var past analyzer.Past
	for _, run := range history {
		if run.State == analyzer.Succeeded {
			past.LastSuccess = tx.Load(run)
			break
		}
		if run.State != analyzer.Failed || len(past.Failures) == mostFailedRuns {
			continue
		}
		if failed := tx.Load(run); failed != nil {
			past.Failures = append(past.Failures, failed)
		}
	}
	// A file's job may be from any cluster at all.
	if job.Cluster != "" && !job.Finish.IsZero() {
		past.Neighbours, past.Ended = tx.neighbours(job, now)
	}
	return past
}

// neighbours returns the nearest failures of other users, and how many runs ended about then.
func (tx *Tx) neighbours(job *analyzer.Job, now time.Time) (failed []*analyzer.Job, ended int) {
	type neighbour struct {
		sequence []byte
		apart    time.Duration
	}
	var found []neighbour
	apart := func(other *analyzer.Job) time.Duration { return other.Finish.Sub(job.Finish).Abs() }
	isTooFar := func(other *analyzer.Job) bool {
		isToCome := other.Finish.After(now) && other.Finish.After(job.Finish)
		return isToCome || apart(other) > neighbourhood
	}
	for sequence, brief := range tx.briefsAround(job.Finish, mostLookedAt, isTooFar) {
		if brief.Cluster != job.Cluster {
			continue
		}
		ended++
		if brief.State == analyzer.Failed && brief.User != job.User && brief.ID != job.ID {
			found = append(found, neighbour{sequence: sequence, apart: apart(brief)})
		}
	}
	slices.SortStableFunc(found, func(a, b neighbour) int { return cmp.Compare(a.apart, b.apart) })
	for _, near := range found[:min(len(found), mostNeighbours)] {
		failed = append(failed, tx.jobAt(near.sequence))
	}
	return failed, ended
}
