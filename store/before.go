package store

import (
	"iter"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// prunedMark is the latest time before which Prune has deleted a run.
const prunedMark = "pruned"

// Before yields the runs that finished before a time, newest first. They are those that Since leaves out.
func (tx *Tx) Before(end time.Time) iter.Seq[*analyzer.Job] {
	return tx.jobsOf(tx.below(finishesBucket, nil, appendTime(nil, end)))
}

// PrunedBefore returns the time before which runs are missing, since Prune keeps only those that baselines need.
// It is zero if Prune has deleted none.
func (tx *Tx) PrunedBefore() time.Time { return tx.Mark(prunedMark) }

func (tx *Tx) notePruned(deleted int, before time.Time) {
	if deleted > 0 && before.After(tx.PrunedBefore()) {
		tx.SetMark(before, prunedMark)
	}
}
