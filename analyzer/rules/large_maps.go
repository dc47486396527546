package rules

import (
	"fmt"
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var largeMaps = Rule{
	ID: "large-maps",
	Doc: "Each map has so much to do that smaller splits would end the job sooner. " +
		"The advice also undoes a split.minsize that made the splits large. " +
		"There is no finding when the maps already wait for containers.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(1 << 30), Doc: "a map is large above this much input"},
		{Name: "time", Value: units.Span(15 * time.Minute), Doc: "or when the average map runs longer than this"},
		{
			Name:  "lone_time",
			Value: units.Span(time.Minute),
			Doc:   "the same time limit for a job with only one or two maps; Tez uses a third of it",
		},
	},
	engines: mapReduceAndTez,
	run:     orOnTez(checkLargeMaps, bestVertex(checkLargeSplitVertex)),
}

func checkLargeMaps(in input) []advice {
	maps := in.maps()
	waitForRoom := waves(maps) > 1
	if !in.tasksAreHeavy(maps, in.inputBytes()) || waitForRoom || straggles(maps, usualSkewRatio) {
		return nil
	}
	target := in.mapsWanted()
	if !worthGrowing(maps.Total, target) {
		return nil
	}
	a := advice{
		summary:  fmt.Sprintf("its %s have too much to do", plural(maps.Total, maps)),
		action:   "Use about " + plural(target, maps),
		evidence: fmt.Sprintf("The average map read %s in %s.", in.inputEach(), units.Duration(in.mean(maps))),
		gain:     in.spreading(maps, target),
		topic:    countTopic(maps),
	}
	if maps.Total == 1 {
		a.summary = "one map reads all the input"
	}
	in.addMoreMaps(&a, target)
	return []advice{a}
}

func (in input) addMoreMaps(a *advice, target int) {
	files := int(in.Job.Counters["MAP_INPUT_RECORDS"]) // DistCp's records are files and folders
	switch {
	case in.usesDatabase():
		a.settings = settings{mapsKey: whole(target)}
		a.evidence += " Check that the database can take that many connections."
		if in.readsDatabase() && in.Job.Maps.Total == 1 {
			a.evidence += " A table without a primary key also needs --split-by."
		}
	case in.Job.Tool == analyzer.DistCp && files > 0 && files < target:
		a.action += ": where a file is large, " + copyInChunks
		a.evidence += fmt.Sprintf(" One map copies a whole file, and there are at most %s.", units.Plural(files, "file"))
	case in.Job.Tool == analyzer.DistCp:
		a.settings = settings{mapsKey: whole(target)}
		a.evidence += " Each map has its own -bandwidth, so the copy will load the network more."
	default:
		a.settings = in.smallerSplits(in.splitFor(target))
		a.evidence += " Gzip files cannot be split: if the input is gzip, write more files."
	}
}

// splitFor is the size of split that gives so many maps. A combining format closes a split only when it has reached
// the size, so a size that is a little too large gives one map two shares.
func (in input) splitFor(maps int) float64 {
	even := in.inputBytes() / float64(maps)
	if in.formatCombines() {
		return math.Floor(even/mib) * mib
	}
	return even
}

func (in input) mapsWanted() int {
	const mostConnections = 16
	maps := in.maps()
	target := min(in.moreTasks(maps, in.inputBytes(), mapBytes), boundedGrowth(maps.Total))
	if in.usesDatabase() {
		// Each map is a connection, so grow more gently.
		return min(target, 2*maps.Total+2, mostConnections)
	}
	if safe := int(in.inputBytes() / safeSplit); in.lacksOthers() && worthGrowing(maps.Total, safe) {
		return min(target, safe)
	}
	// A map with next to no input is waiting for something else.
	return min(target, int(in.inputBytes()/smallestSplit))
}
