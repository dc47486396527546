package rules

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// queryHold is explainHold for a Tez query. Its master tells which tasks run, but only its history says since when.
func (in input) queryHold() *analyzer.Hold {
	stalled := in.isStalled()
	stage, isActive := in.activeStage()
	unplanned := slices.IndexFunc(in.Job.Graph, func(stage analyzer.Stage) bool {
		return stage.State == analyzer.Waiting && !stage.Counted
	})
	runsTasks := isActive && stage.Running > 0
	switch {
	case !runsTasks && unplanned >= 0 && stalled:
		return &analyzer.Hold{
			Kind:    analyzer.HoldOneTask,
			Summary: "its application master is still computing the input splits of " + in.Job.Graph[unplanned].Name,
			Action: "Look at the application master's log: listing many files or partitions is slow, especially on an " +
				"object store",
		}
	case !runsTasks && unplanned >= 0:
		return nil
	case !isActive && stalled && len(in.Job.Graph) > 0:
		return commitHold()
	case !isActive:
		return nil
	}
	return in.vertexHold(stage)
}

func (in input) vertexHold(stage analyzer.Stage) *analyzer.Hold {
	stalled := in.isStalled()
	moving := in.isKnownToMove()
	lacksRoom := (in.queueIsFull() && !moving) || in.noHealthyNode()
	isTimed := hasRunningTask(stage) && stage.Slowest.Start > 0
	// An attempt that failed long before a task hung is not what holds the query up.
	isLongRunning := isTimed && in.oldestTaskOutlastsLimit(stage)
	mayBeStuck := isTimed && ((in.oldestTaskIsLate(stage) && !moving) || in.mayBeStuckUnwatched(stage))

	switch {
	case stage.Running == 0 && (stalled || lacksRoom):
		return in.roomHold("waiting for containers for " + stage.Name)
	case in.isHeldByFailures(stage) && !isLongRunning:
		return in.failingHold()
	case stalled && in.Progress.Redoing && !isLongRunning:
		return redoingHold()
	case hasRunningTask(stage) && (stalled || mayBeStuck):
		return in.vertexTaskHold(stage)
	case stalled:
		return &analyzer.Hold{
			Kind:    analyzer.HoldOneTask,
			Summary: stage.Name + " is making no progress",
			Action:  "Look at the logs of its running tasks",
		}
	}
	return nil
}

// vertexTaskHold names the vertex, and its oldest running task or, where their starts are unknown, any.
func (in input) vertexTaskHold(stage analyzer.Stage) *analyzer.Hold {
	hold := &analyzer.Hold{Kind: analyzer.HoldOneTask, Action: "Look at that task's log"}
	in.nameTask(hold, stage)
	task := onItsHost(fmt.Sprintf("task %d", stage.Slowest.Index), stage.Slowest)
	if stage.Slowest.Start > 0 {
		task += ", which has run for " + units.Duration(in.oldestTaskAge(stage))
	}
	hold.Summary = fmt.Sprintf("%s is waiting for %s", stage.Name, task)
	if stage.Running > 1 {
		hold.Summary = fmt.Sprintf("%s is waiting for %d tasks, such as %s", stage.Name, stage.Running, task)
	}
	return hold
}

// cancelQuery rewords advice to kill a job for a query, whose application may be running for others too.
func cancelQuery(job *analyzer.Job, outlook analyzer.Outlook) analyzer.Outlook {
	if len(outlook.Lines) == 0 {
		return outlook
	}
	how := "cancel it in its client"
	// The id is other people's text, and this line is to be pasted.
	if id, isHives := analyzer.FindQueryID(job.QueryID); isHives {
		how += " or, from Hive 3 on, run KILL QUERY"
		outlook.Lines = slices.Concat([]string{"KILL QUERY '" + id + "';"}, outlook.Lines)
	}
	outlook.Advice += " To stop only this query, " + how + ". Killing the application ends its whole session."
	return outlook
}
