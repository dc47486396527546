package tezlog

import "github.com/hjob-project/hjob/analyzer"

// sumUpSample fills in what Digest would take from a whole task list, from the vertex's own figures and from the
// tasks that were read. Where it must guess, it errs towards tasks that are alike, so that no skew is made up.
func (v *vertex) sumUpSample(stage analyzer.Stage) {
	// enoughForQuantiles is the smallest sample whose median is better than the mean of all.
	const enoughForQuantiles = 20
	const fairShare = 0.75 // of the mean of all, that a sample's mean must reach

	var times, bytes []int64
	hasSlowest := false
	slowest, slowestKnown := v.slowestTask()
	for i := range stage.Tasks {
		task := &stage.Tasks[i]
		if task.State != analyzer.Succeeded {
			continue
		}
		times = append(times, stage.OwnTime(task).Milliseconds())
		hasSlowest = hasSlowest || (slowestKnown && task.Index == slowest)
		if task.Work != nil {
			bytes = append(bytes, task.Work.Bytes)
			stage.PeakMemory = max(stage.PeakMemory, task.Work.Memory)
		}
	}
	stage.Bytes = analyzer.SpreadOf(bytes)
	sample := analyzer.SpreadOf(times)

	shortest := max(v.stats.shortest, 0)
	mean := max(v.stats.mean, 0)
	longest := v.stats.longest
	// Tez's figures include the time that a reducer waited for its parents.
	ready := analyzer.MillisOf(stage.Ready)
	wait := span(v.stats.firstStart, ready)
	hasParents := stage.Kind == analyzer.Reduce || len(stage.Parents) > 0
	if hasParents && wait > 0 {
		mean = min(mean, span(ready, v.stats.lastFinish))
		shortest = max(shortest-wait, 0)
		longest -= wait
		if sample.Count >= enoughForQuantiles {
			mean = sample.Mean
		}
	}
	if hasSlowest {
		longest = sample.Max
	}
	longest = max(longest, sample.Max, mean)

	stage.Times = analyzer.Spread{P25: mean, Median: mean, P75: mean, P95: mean}
	// The timeline server gives the newest attempts, which ran in warm containers and may be quicker than most.
	isFair := float64(sample.Mean) >= fairShare*float64(mean)
	if sample.Count >= enoughForQuantiles && isFair {
		stage.Times = sample
	}
	stage.Times.Count = stage.Completed
	stage.Times.Min = min(shortest, stage.Times.P25)
	stage.Times.Mean = mean
	stage.Times.Max = longest

	// At least this many ran at once, or the work would not have fitted.
	if elapsed := span(v.stats.firstStart, v.stats.lastFinish); elapsed > 0 {
		work := max(v.stats.mean, 0) * int64(stage.Completed)
		atOnce := max((work+elapsed-1)/elapsed, 1) // rounded up
		stage.Width = int(min(atOnce, int64(stage.Completed)))
	}
}
