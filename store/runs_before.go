package store

import (
	"iter"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// RunsBefore yields the runs under a normalized name that ended before a time, newest first.
func (tx *Tx) RunsBefore(name string, end time.Time) iter.Seq[analyzer.Run] {
	prefix := nameKey(name)
	return runsOf(tx.below(seriesBucket, prefix, appendTime(prefix, end)))
}
