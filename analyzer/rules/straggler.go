package rules

import (
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// What the rules on uneven tasks share.

// usualSkewRatio is how many times the median a task must take to straggle.
const usualSkewRatio = 2.0

var skewLimits = []Limit{
	{Name: "ratio", Value: usualSkewRatio, Doc: "minimum ratio of the slowest task's duration to the median"},
	{Name: "time", Value: units.Span(10 * time.Second), Doc: "minimum time that the slowest task adds to the job"},
}

func straggles(stage analyzer.Stage, ratio float64) bool {
	return stage.Times.Count > 1 && float64(stage.Times.Max) > ratio*float64(stage.Times.Median)
}

// lostToStraggler returns the time that a stage lost to its slowest task, or 0 if that is under the ratio.
// A task that was slow because it was retried is left to the retries rule.
func (in input) lostToStraggler(stage analyzer.Stage) time.Duration {
	if !straggles(stage, in.limit("ratio")) || stage.Slowest == nil || lostToRetries(stage.Slowest) > 0 {
		return 0
	}
	if in.sharesContainers() && lacksTypicalTask(stage) {
		return 0
	}
	excess := millis(stage.Times.Max - stage.Times.Mean)
	// A slow task costs nothing while later waves are still running.
	overrun := in.wall(stage) - wallIfEach(stage, millis(stage.Times.Mean))
	return max(min(excess, overrun), 0)
}

// dataExplainsTail tells skew from a straggler.
func (in input) dataExplainsTail(stage analyzer.Stage) bool {
	if !lopsided(stage) {
		return false
	}
	if !in.sharesContainers() {
		return true
	}
	// An executor's tasks can be very short, so twice the data can come with a hundred times the time. Time may grow
	// faster than data does, through a sort or a spill, but hardly faster than its square.
	timeRatio := float64(stage.Times.Max) / float64(max(stage.Times.Median, 1))
	return dataRatio(stage) >= math.Sqrt(timeRatio)
}

// dataRatio is the slowest task's bytes or records over a typical one's, whichever is more. Both must be known.
func dataRatio(stage analyzer.Stage) float64 {
	hot := stage.Slowest.Work
	typical := stage.Typical.Work
	return max(
		float64(hot.Bytes)/float64(max(typical.Bytes, 1)),
		float64(hot.Records)/float64(max(typical.Records, 1)),
	)
}

// hasLongTail reports whether a stage waits for one task, so that more tasks are no cure.
func hasLongTail(stage analyzer.Stage) bool {
	return straggles(stage, usualSkewRatio) && !lacksTypicalTask(stage)
}

// lacksTypicalTask is true of two tasks, unless adaptive execution may have merged all small partitions into one.
func lacksTypicalTask(stage analyzer.Stage) bool {
	return stage.Times.Count == 2 && (stage.Kind == analyzer.Map || !lopsided(stage))
}

// lopsided reports whether the slowest task got at least twice a typical one's bytes or records.
func lopsided(stage analyzer.Stage) bool {
	if stage.Slowest == nil || stage.Slowest.Work == nil || stage.Typical == nil {
		return false
	}
	hot := stage.Slowest.Work
	typical := stage.Typical.Work
	moreBytes := hot.Bytes >= max(2*typical.Bytes, mib)
	moreRecords := hot.Records >= 2*max(typical.Records, 1)
	return moreBytes || moreRecords
}

// lostToRetries returns how long a task spent before its last attempt began, if an earlier one failed.
func lostToRetries(task *analyzer.Task) time.Duration {
	for _, attempt := range task.Attempts {
		if attempt.State == analyzer.Failed {
			return max(millis(int64(task.Last().Start-task.Start)), 0)
		}
	}
	return 0
}
