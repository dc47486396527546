package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// Spark's remedies for data skew, which depend on what the stage does.

// The causes of skew that differ in their remedy.
const (
	skewFromWholeFile  = "a file that cannot be split"
	skewFromRowGroups  = "row groups that are larger than a split"
	skewFromFiles      = "uneven splits"
	skewFromSource     = "uneven input"
	skewInJoin         = "a join that adaptive execution can split"
	skewInStubbornJoin = "any other join"
	skewInWindow       = "a window"
	skewInUnknownPlan  = "a key of a query whose plan is not known"
	skewInQuery        = "another key of a query"
	skewInRDD          = "a key of an RDD"
)

func (in input) skewCause(stage analyzer.Stage) string {
	_, hasWindow := in.Job.OperatorIn(stage, analyzer.WindowOperator)
	switch {
	case stage.Kind == analyzer.Map:
		return in.inputSkewCause(stage)
	case !stage.SQL:
		return skewInRDD
	case hasWindow:
		return skewInWindow
	case len(stage.Parents) == 0 && len(in.Job.Operators) == 0:
		return skewInUnknownPlan
	case !in.joinsShuffles(stage):
		return skewInQuery
	case len(in.skewJoinSettings([]analyzer.Stage{stage})) > 0:
		return skewInJoin
	}
	return skewInStubbornJoin
}

func (in input) inputSkewCause(stage analyzer.Stage) string {
	hot := stage.Slowest.Work.Bytes
	switch {
	case hot < max(2*stage.Typical.Work.Bytes, mib):
		return skewFromSource
	case in.readsWholeFiles(stage):
		return skewFromWholeFile
	case in.countSource(stage) != fromFileSplits:
		return skewFromSource
	case in.hasEmptySplits(stage):
		return skewFromRowGroups
	}
	return skewFromFiles
}

// hasEmptySplits reports whether files were cut up, and yet most pieces held next to nothing.
func (in input) hasEmptySplits(stage analyzer.Stage) bool {
	const nextToNothing = 50 // times less than the largest
	scan, _ := in.Job.OperatorIn(stage, analyzer.ScanOperator)
	return scan.Files < int64(stage.Total) && nextToNothing*stage.Bytes.Median < stage.Bytes.Max
}

// joinsShuffles goes by the stage's parents where its operators are not known.
func (in input) joinsShuffles(stage analyzer.Stage) bool {
	join, known := in.Job.OperatorIn(stage, analyzer.JoinOperator)
	if known {
		return !join.NoKeys && !strings.HasPrefix(join.Name, "Broadcast")
	}
	return len(stage.Parents) >= 2
}

func (in input) remedySkewInSpark(a *advice, stages []analyzer.Stage) {
	const saltTheKey = "Change the query: filter out or salt the hot key (often NULL)"
	worst := stages[0]
	switch in.skewCause(worst) {
	case skewFromWholeFile:
		a.action = "Write its input in smaller files, or in a format that can be split, unlike gzip"
		a.evidence += " That is more than Spark puts in one split, so the file could not be split."
	case skewFromRowGroups:
		a.action = "Write its input in more files or smaller row groups"
		a.evidence += " Most splits were empty, as they are when a row group or a gzip file spans several."
	case skewFromFiles:
		in.splitSmaller(a, stages)
	case skewFromSource:
		a.action = fmt.Sprintf("Even out the input's partitions, or call repartition(%d) straight after reading it",
			max(worst.Total, in.goodCount()))
	case skewInJoin:
		a.action = "Have adaptive execution split the join's large partitions"
		a.settings = in.skewJoinSettings(stages)
		a.evidence += " " + in.whyNotSplit(worst)
		a.gain = in.replayedEach(stages, evenedDoubt, func(stage analyzer.Stage) []time.Duration {
			return in.splitAt(stage, min(in.skewPiece(stages), in.amount(advisorySizeKey)), in.mostPieces(stage))
		})
	case skewInStubbornJoin:
		a.action = saltTheKey + ", or broadcast the join's smaller side"
		a.evidence += " One key is hot, so more partitions would not help."
	case skewInWindow:
		a.action = "Change the query: filter out the hot key (often NULL), or add a column to the window's PARTITION BY"
		a.evidence += " Neither adaptive execution nor more partitions can split one key of a window."
	case skewInUnknownPlan:
		a.action = saltTheKey
		a.evidence += " More partitions cannot split one key. If the stage is a join, adaptive execution may: " +
			"hjob needs the event log to tell."
	case skewInQuery:
		a.action = saltTheKey
		a.evidence += " Neither adaptive execution nor more partitions can split one key outside a join."
	default:
		a.action = "Change the job: filter out or salt the hot key, or combine its rows first, as reduceByKey does"
		a.evidence += " More partitions cannot split one key."
	}
	if spilled := worst.Counters[analyzer.CounterSpilledToDisk]; spilled >= mib && spillsFromSkew(worst) {
		a.evidence += " That is also why the stage spilled " + bytes(float64(spilled)) + "."
	}
}

func (in input) splitSmaller(a *advice, stages []analyzer.Stage) {
	const doubt = 0.4 // a row group, or a gzip file that is smaller than a split, stays whole
	const mostPieces = 8
	size := tidySize(max(in.skewPiece(stages), float64(stages[0].Slowest.Work.Bytes)/mostPieces))
	if in.floodsOtherScans(size) {
		a.action = "Write its input in files of more even size"
		return
	}
	a.action = "Read smaller splits; if the large files are gzip, write them smaller"
	a.settings = settings{filePartitionKey: sizing.Size(size)}
	a.gain = in.replayedEach(stages, doubt, func(stage analyzer.Stage) []time.Duration {
		return in.splitAt(stage, size, mostPartitions)
	})
}

// skewPiece is the size into which to cut the large partitions of all these stages.
func (in input) skewPiece(stages []analyzer.Stage) float64 {
	const (
		fewestPieces = 8
		mostPieces   = 64
	)
	pieces := float64(min(max(in.goodCount(), fewestPieces), mostPieces))
	var sizes []float64
	for _, stage := range stages {
		sizes = append(sizes, max(float64(stage.Slowest.Work.Bytes)/pieces, float64(stage.Bytes.Median)))
	}
	return tidySize(slices.Min(sizes))
}

// tidySize rounds bytes to whole MiB or, where that would change much, to a power of two.
func tidySize(size float64) float64 {
	if size < 3*mib {
		return math.Exp2(math.Round(math.Log2(max(size, 1))))
	}
	return math.Round(size/mib) * mib
}

// mostPieces is how far a partition can be split: what one task wrote to it stays together.
func (in input) mostPieces(stage analyzer.Stage) int {
	if writers := in.widestParent(stage); writers > 0 {
		return writers
	}
	return mostPartitions
}

// splitAt gives the tasks' times if the stragglers were cut into pieces of so many bytes.
func (in input) splitAt(stage analyzer.Stage, size float64, mostPieces int) []time.Duration {
	size = max(size, float64(stage.Bytes.Median), 1)
	slow := scale(millis(stage.Times.Median), usualSkewRatio)
	cost := in.launchCost(stage)
	mostPieces = min(mostPieces, mostReplayedTasks/max(stage.Total, 1))
	var times []time.Duration
	for _, task := range forecast.TaskTimes(in.Job, stage) {
		pieces := 1
		if task > slow {
			read := float64(stage.Slowest.Work.Bytes) * float64(task) / float64(millis(stage.Times.Max))
			pieces = max(min(ceilDiv(read, size), mostPieces), 1)
		}
		each := min(cost+(task-cost)/time.Duration(pieces), task)
		times = append(times, slices.Repeat([]time.Duration{each}, pieces)...)
	}
	return times
}

// skewJoinSettings returns what stands between these joins and being split, or nothing if no setting does.
// A partition is split if it is over both a size and a multiple of the median.
func (in input) skewJoinSettings(stages []analyzer.Stage) settings {
	const margin = 2 // for the next run's data, and since each side of the join is measured alone
	const lowFactor = 2
	// Spark turns adaptive execution off in a stream's joins.
	if !sizing.Has(in.Job, skewJoinKey) || len(in.Job.Settings) == 0 || in.Job.Stream {
		return nil
	}
	advised := settings{adaptiveExecutionKey: "true", skewJoinKey: "true", forceSkewJoinKey: "true"}
	smallest := float64(stages[0].Slowest.Work.Bytes)
	for _, stage := range stages {
		hot := float64(stage.Slowest.Work.Bytes)
		median := in.medianPartition(stage)
		if hot <= lowFactor*median || in.mostPieces(stage) < 2 {
			return nil
		}
		if hot < margin*in.amount(skewFactorKey)*median {
			advised[skewFactorKey] = whole(lowFactor)
		}
		smallest = min(smallest, hot)
	}
	piece := in.skewPiece(stages)
	if smallest < margin*in.amount(skewThresholdKey) {
		threshold := min(max(smallest/margin/margin, piece), smallest/margin)
		advised[skewThresholdKey] = sizing.Size(tidySize(threshold))
	}
	if piece < in.amount(advisorySizeKey) {
		advised[advisorySizeKey] = sizing.Size(piece)
	}
	return sizing.Advisable(in.Job, advised)
}

// medianPartition allows for adaptive execution having merged small partitions into one task.
func (in input) medianPartition(stage analyzer.Stage) float64 {
	median := float64(stage.Bytes.Median)
	if partitions := in.shufflePartitions(); in.coalesces() && stage.Total < partitions {
		return median * float64(stage.Total) / float64(partitions)
	}
	return median
}

func (in input) whyNotSplit(stage analyzer.Stage) string {
	hot := float64(stage.Slowest.Work.Bytes)
	threshold := in.amount(skewThresholdKey)
	factor := in.amount(skewFactorKey)
	switch {
	case !in.Job.SettingIsOn(adaptiveExecutionKey):
		return "Adaptive execution is off."
	case !in.Job.SettingIsOn(skewJoinKey):
		return "Adaptive execution's splitting of joins is off."
	case hot <= threshold:
		return "Adaptive execution splits only partitions of over " + memory(threshold/mib) + "."
	case hot <= factor*in.medianPartition(stage):
		return "Adaptive execution splits only partitions of over " + whole(factor) + " times the median."
	}
	return "Adaptive execution left it whole, as it does if a split needs another shuffle. " +
		"It can never split the nullable side of an outer join."
}
