package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var dataSkew = Rule{
	ID: "data-skew",
	Doc: "The slowest task got at least twice a typical task's bytes or records, and the job waited for it. " +
		"A single skewed task is enough for a finding.",
	Limits:  skewLimits,
	engines: everyEngine,
	run:     checkDataSkew,
}

func checkDataSkew(in input) []advice {
	var found []advice
	for _, stages := range in.alikeStages(in.lostToData, in.skewCause) {
		worst := stages[0]
		a := advice{
			summary:  in.oneTaskOf(worst) + " gets far more data than the others",
			evidence: in.skewEvidence(worst),
			gain:     in.replayedEach(stages, evenedDoubt, in.evenedOut),
			topics:   countTopics(stages),
		}
		switch {
		case in.onExecutors():
			in.remedySkewInSpark(&a, stages)
		case in.onTez():
			in.remedySkewOnTez(&a, worst)
		default:
			in.remedySkew(&a, worst)
		}
		a.evidence += alsoIn(stages)
		if !in.sharesContainers() || in.gainsEnough(a.gain) {
			found = append(found, a)
		}
	}
	return found
}

// lostToData is the time that a stage lost to a task with too much data, or 0 if that does not matter.
func (in input) lostToData(stage analyzer.Stage) time.Duration {
	least := in.timeLimit("time")
	if in.onExecutors() {
		const mostStages = 5 // that may reach the limit together
		least /= mostStages
	}
	if lost := in.lostToStraggler(stage); lost >= least && in.dataExplainsTail(stage) {
		return lost
	}
	return 0
}

// evenedDoubt allows for data that is never spread quite evenly.
const evenedDoubt = 0.2

// evenedOut gives the tasks' times if what the stragglers took beyond the median were shared by all.
func (in input) evenedOut(stage analyzer.Stage) []time.Duration {
	times := forecast.TaskTimes(in.Job, stage)
	median := millis(stage.Times.Median)
	var excess time.Duration
	for i, task := range times {
		if task > scale(median, in.limit("ratio")) {
			excess += task - median
			times[i] = median
		}
	}
	for i := range times {
		times[i] += excess / time.Duration(len(times))
	}
	return times
}

func (in input) remedySkew(a *advice, stage analyzer.Stage) {
	hot := stage.Slowest.Work
	typical := stage.Typical.Work
	readsInput := stage.Kind == analyzer.Map
	largeSplit := hot.Bytes >= 2*max(typical.Bytes, smallestSplit)
	switch {
	case in.mapsByOption():
		in.remedyToolSkew(a)
	case readsInput && largeSplit:
		const mostPieces = 8
		a.action = "Cap the size of a split; if the large files are gzip, write them smaller"
		a.settings = in.smallerSplits(max(float64(typical.Bytes), float64(hot.Bytes)/mostPieces, smallestSplit))
	case readsInput:
		a.action = "Even out the input files: some hold far more records than others"
	case gotMoreKeys(hot, typical):
		a.action = "Change the partitioner, or the keys' hashCode: it sends most keys to one " + stage.Noun
	default:
		a.action = in.hotKeyAction(stage)
		a.evidence += " It had few more keys than the others, " +
			"so one key is hot and more " + stage.Noun + "s would not help."
	}
}

// skewEvidence compares bytes, or records where the skew shows only in those.
func (in input) skewEvidence(stage analyzer.Stage) string {
	hot := stage.Slowest.Work
	typical := stage.Typical.Work
	hotRead := units.Plural(hot.Records, "record")
	typicalRead := units.Count(typical.Records)
	if hot.Bytes > 0 && hot.Bytes >= 2*typical.Bytes {
		hotRead = units.Bytes(hot.Bytes)
		typicalRead = units.Bytes(typical.Bytes)
	}
	return fmt.Sprintf("%s read %s in %s; a typical %s read %s in %s.",
		in.slowestOf(stage), hotRead, units.Duration(millis(stage.Times.Max)),
		in.taskNoun(stage), typicalRead, units.Duration(millis(stage.Times.Median)))
}

// gotMoreKeys reports whether a hot task's extra records came with extra keys, and not with one large key.
func gotMoreKeys(hot, typical *analyzer.Work) bool {
	twiceTheKeys := hot.Groups >= 2*max(typical.Groups, 1)
	// Its records for each key are at most twice a typical task's. This is multiplied out, as a count may be 0.
	keysOfUsualSize := hot.Records*typical.Groups <= 2*typical.Records*hot.Groups
	return twiceTheKeys && keysOfUsualSize
}

func (in input) hotKeyAction(stage analyzer.Stage) string {
	switch in.Job.Tool {
	case analyzer.Hive:
		return "Change the query: filter out or salt the hot key (often NULL), or make the join a map join"
	case analyzer.Pig:
		return "Change the script: filter out the hot key (often null), or join USING 'skewed'"
	}
	return "Change the job: filter out or salt the hot key, or combine its rows in the " + in.feeders(stage)
}

// feeders names the tasks whose output a stage reads.
func (in input) feeders(stage analyzer.Stage) string {
	for _, other := range in.Job.Stages() {
		if slices.Equal(stage.Parents, []string{other.ID}) {
			return other.Noun + "s"
		}
	}
	return "stages before it"
}
