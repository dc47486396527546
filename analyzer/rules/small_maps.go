package rules

import (
	"fmt"
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var smallMaps = Rule{
	ID: "small-maps",
	Doc: "Many maps each read so little that starting them is much of their cost. " +
		"Larger splits help, unless the input is small files and its format cannot combine them.",
	Limits: []Limit{
		{Name: "tasks", Value: 10.0, Doc: "minimum number of maps"},
		{Name: "time", Value: units.Span(time.Minute), Doc: "maximum duration of the average map"},
		{Name: "bytes", Value: units.Size(32e6), Doc: "maximum input per map"},
	},
	engines: mapReduceAndTez,
	run:     orOnTez(checkSmallMaps, bestVertex(checkSmallSplitVertex)),
}

func checkSmallMaps(in input) []advice {
	maps := in.maps()
	if in.Job.Input.Unit == "" || !in.tasksAreSmall(maps, in.inputBytes()) {
		return nil
	}
	target := in.fewerTasks(maps, in.inputBytes(), mapBytes)
	target = in.withoutLoweringCap(target)
	if !worthShrinking(maps.Total, target) {
		return nil
	}
	a := advice{
		summary:  fmt.Sprintf("its %s are too small to be worth starting", plural(maps.Total, maps)),
		action:   "Use about " + plural(target, maps),
		evidence: fmt.Sprintf("The average one read %s in %s.", in.inputEach(), units.Duration(in.mean(maps))),
		gain:     in.merging(maps, in.inputBytes(), target),
		topic:    countTopic(maps),
	}
	in.addLargerSplits(&a, target)
	return []advice{a}
}

const oldTextFormat = "org.apache.hadoop.mapred.TextInputFormat"

// addLargerSplits says how to get down to target maps, which depends on the tool and the input format.
func (in input) addLargerSplits(a *advice, target int) {
	total := in.inputBytes()
	current := in.Job.Settings
	size := roundUp(total/float64(target), mib)
	if in.capsOthersSplits() && target <= ceilDiv(total, in.usualSplit()) {
		size = max(size, in.usualSplit())
	}
	split := whole(size)
	formatCombines := in.formatCombines()
	// Maps near the size of the cap mean that the files are large enough, and the setting cuts them small.
	cutByCap := total/float64(in.Job.Maps.Total) >= current.Number(maxSplitKey, math.Inf(1))/2
	switch {
	case in.mapsByOption():
		a.settings = settings{mapsKey: whole(target)}
	case total == 0:
		a.action = "Change the job to make about " + units.Plural(target, "split")
	case in.Job.Tool == analyzer.Pig:
		a.settings = settings{"pig.splitCombination": "true", pigSplitKey: split}
	case in.Job.Tool == analyzer.Hive:
		a.settings = settings{maxSplitKey: split, nodeSplitKey: split, rackSplitKey: split}
		if !formatCombines {
			a.settings["hive.input.format"] = "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat"
		}
	case formatCombines:
		a.settings = settings{maxSplitKey: split}
	case in.Job.Tool == analyzer.Streaming && in.inputFormat() == oldTextFormat:
		a.settings = settings{
			"mapred.input.format.class": "org.apache.hadoop.mapred.lib.CombineTextInputFormat",
			maxSplitKey:                 split,
			// With any format but the default, the mapper would get each line's offset before it.
			"stream.map.input.ignoreKey": "true",
		}
		a.evidence += " A map then reads several files, so the mapper must not rely on its file's name."
	case in.Job.Tool == analyzer.Cascading:
		a.action = "Have its Hfs taps combine their files, with HfsProps.setUseCombinedInput, or merge the files"
	case cutByCap && !in.ignoresMaxSplit():
		a.settings = settings{maxSplitKey: split, minSplitKey: split}
	case len(current) == 0:
		a.action = "Combine its input files with CombineTextInputFormat, " +
			"or if they are large, raise " + maxSplitKey + " to " + split
		a.evidence += " Its settings are not known, so hjob cannot tell which applies."
	default:
		a.action = "Change the job to read with CombineTextInputFormat or another combining format, " +
			"or merge its input files"
		a.evidence += " Without a combining format, each file gets a map whatever is set."
	}
}

// capsOthersSplits reports whether the size of split that combines this job's files would bind other jobs too.
func (in input) capsOthersSplits() bool {
	return !in.standsAlone() && in.inputBytes() > 0 && in.Job.Tool != analyzer.Cascading
}

// usualSplit is the job's cap on a split, or that of a well-sized map if that is less.
func (in input) usualSplit() float64 { return min(in.currentSplit(), mapBytes) }

// withoutLoweringCap goes down to the maps that the present cap gives, if those are not too long. A lower cap would
// cut up the input of the other jobs.
func (in input) withoutLoweringCap(target int) int {
	if !in.capsOthersSplits() {
		return target
	}
	maps := in.maps()
	count := ceilDiv(in.inputBytes(), in.usualSplit())
	ownWork := scale(in.mean(maps)-in.startCost(maps, in.inputBytes()), float64(maps.Total))
	if count < target && ownWork/time.Duration(count) <= longestGoodTask {
		return count
	}
	return target
}
