package tezlog

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
)

// Log is what the history says of one DAG, before its secrets are taken out.
type Log struct {
	// Job is not digested. Until it is, a Hive query has only the start of its name, and NameCut is set.
	Job        *analyzer.Job
	Properties analyzer.Properties
}

// CutShort is for a DAG that has no end and is not known to be running, as in a file. It makes the state unknown.
func (l *Log) CutShort() {
	job := l.Job
	if job.State.Ended() {
		return
	}
	job.State = ""
	job.AddGap("The history has no end for this DAG, so its result is unknown: "+
		"it is still running, or its application master died, or the file is truncated.%s", whereItStops(job))
}

// whereItStops names a task that was running, in a sentence with a space before it.
func whereItStops(job *analyzer.Job) string {
	for _, stage := range job.Graph {
		for _, task := range stage.Tasks {
			if running := task.Running(); running != nil {
				return fmt.Sprintf(" It stops with %d of %s's %d tasks done and task %d running on %s.",
					stage.Completed, stage.Name, stage.Total, task.Index, running.Host)
			}
		}
	}
	return ""
}

// Digest completes the job and returns it. Call it once.
func (l *Log) Digest() *analyzer.Job {
	job := l.Job
	job.Digest(l.Properties)
	// A baseline would take a part of the input for all of it.
	lacksStages := job.StagesLeftOut > 0 && len(job.Graph) > 0
	if job.State == "" || lacksStages {
		job.Input = analyzer.Input{}
	}
	return job
}
