package deadline

import (
	"slices"
	"time"
)

const (
	// scriptPause is the longest that a script is taken to be idle between two of its jobs, if nothing else links them.
	scriptPause = 10 * time.Minute
	// stepPause is that, for a job that is known to be another step of the script.
	stepPause = 3 * time.Hour
)

// batch is the runs under a name that one start of its script brought, in order. Most hold one run.
type batch []try

func (b batch) wall() time.Duration { return b[0].wall }

func (b batch) succeeded() bool { return b[len(b)-1].succeeded() }

func (b batch) length() time.Duration { return b.end().Sub(b[0].Submit) }

func (b batch) end() (end time.Time) {
	// Only jobs that ran side by side can end out of order, and those are few.
	const sideBySide = 20
	for _, t := range last(sideBySide, b) {
		end = later(end, t.Finish)
	}
	return end
}

// goesOnWith reports whether the next run is part of the batch.
func (b batch) goesOnWith(next try) bool {
	pause := next.Submit.Sub(b.end())
	if pause <= scriptPause || (next.RunID != "" && next.RunID == b[0].RunID) {
		return true
	}
	mayBeSameStep := func(t try) bool { return t.Step == next.Step || t.Step == "" }
	return pause <= stepPause && next.Step != "" && !slices.ContainsFunc(b, mayBeSameStep)
}

// batchesOf splits tries into batches. Runs that follow each other all day are no script but a job that runs all the
// time, and each of them is a batch.
func batchesOf(tries []try) []batch {
	const longestScript = 22 * time.Hour
	var batches []batch
	for start := 0; start < len(tries); {
		end := start + 1
		for end < len(tries) && batch(tries[start:end]).goesOnWith(tries[end]) {
			end++
		}
		size := end - start
		if tries[end-1].wall-tries[start].wall > longestScript {
			size = 1
		}
		for chunk := range slices.Chunk(tries[start:end], size) {
			batches = append(batches, chunk)
		}
		start = end
	}
	return batches
}
