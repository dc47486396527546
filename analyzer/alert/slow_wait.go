package alert

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A slow alert is about a run's duration, which begins at its start. The wait before that explains none of it.

// withoutWait returns a copy of a job that a comparison can explain only by what happened after its start.
func withoutWait(job *analyzer.Job) *analyzer.Job {
	started := *job
	started.Submit = time.Time{}
	return &started
}

// waitBeside returns a sentence on a slow run's wait to start, or none if that was short.
func waitBeside(e *evidence) []string {
	wait, isLong := e.Job.LongWait(e.now)
	if !isLong {
		return nil
	}
	return []string{"Before that, it also waited " + units.Duration(wait) + " to start."}
}
