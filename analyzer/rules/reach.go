package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/profile"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A setting in a Hive query, a Pig script or a Cascading flow holds for all of its jobs. This file weighs advice for
// one of them against the others.

func (in input) tool() profile.Tool { return sizing.ToolOf(in.Job) }

// standsAlone reports whether the job's settings reach no other job.
func (in input) standsAlone() bool {
	return in.tool().Scope == "" || in.Job.Settings.Is(analyzer.OnlyStage, true)
}

// lacksOthers reports whether they may reach jobs that hjob does not have.
func (in input) lacksOthers() bool { return !in.standsAlone() && len(in.Others) == 0 }

// fitToTool drops advice that the job's tool would ignore, and says of the rest how far it reaches.
func (in input) fitToTool(all []advice) []advice {
	var kept []advice
	for _, a := range all {
		// A failure is worth telling without a fix, and its fix is needed whatever that costs the other jobs.
		mendsFailure := a.rule == failureRule.ID || a.rule == retries.ID
		if !mendsFailure && in.toolIgnores(a.settings) {
			continue
		}
		if !mendsFailure && sizing.MayBeRefused(in.Job, a.settings) {
			a.say(sizing.UnknownLimit + ".")
		}
		in.addCaveats(&a)
		if in.reachesOthers(a.settings) && (mendsFailure || in.weigh(&a)) {
			a.say(fmt.Sprintf("This setting applies to every job of the %s.", in.tool().Scope))
		}
		kept = append(kept, a)
	}
	return kept
}

// say adds a sentence to the evidence.
func (a *advice) say(sentence string) { a.evidence = strings.TrimSpace(a.evidence + " " + sentence) }

func (in input) toolIgnores(advised settings) bool {
	for key, value := range advised {
		if in.tool().Allows(key, value) {
			return false
		}
	}
	return len(advised) > 0
}

func (in input) addCaveats(a *advice) {
	if sizing.InWorkflow(in.Job) {
		return // they speak of command lines and scripts
	}
	for _, key := range slices.Sorted(maps.Keys(a.settings)) {
		a.say(in.tool().Keys[key].Caveat)
	}
}

func (in input) reachesOthers(advised settings) bool {
	for key := range advised {
		if !in.tool().Keys[key].Local {
			return !in.standsAlone()
		}
	}
	return false
}

// weigh reports whether advice can stand. If its settings would harm another job, or could, it leaves only words.
func (in input) weigh(a *advice) bool {
	scope := in.tool().Scope
	harm := in.harmToOthers(a)
	switch {
	case harm != "":
		a.action = fmt.Sprintf("Run this step in a %s of its own, and there %s", scope, lowerFirst(a.action))
		a.say(fmt.Sprintf("A setting would apply to the whole %s, and %s.", scope, harm))
	case in.lacksOthers() && in.couldHarmLargeJob(a.settings):
		a.action += fmt.Sprintf(", if no other job of the %s would suffer", scope)
		a.say(fmt.Sprintf("That needs %s, which would apply to the whole %s, and hjob has not seen its other jobs.",
			strings.Join(slices.Sorted(maps.Keys(a.settings)), " and "), scope))
	default:
		return true
	}
	a.settings = nil
	a.lines = nil
	a.onlyInfo = true
	return false
}

func lowerFirst(order string) string { return strings.ToLower(order[:1]) + order[1:] }

// safeSplit is the smallest split that a job of any size can bear: small-maps would not speak against it.
const safeSplit = 32 * mib

// couldHarmLargeJob is for settings that reach jobs of which nothing is known.
func (in input) couldHarmLargeJob(advised settings) bool {
	if split, ok := advisedSplit(advised); ok && split < min(safeSplit, in.currentSplit()) {
		return true
	}
	if each, ok := numberIn(advised, hiveBytesKey); ok && each > in.mostBytesPerReducer() {
		return true
	}
	_, mapsShrink := in.smallerContainer(advised, analyzer.Map)
	_, reducersShrink := in.smallerContainer(advised, analyzer.Reduce)
	return mapsShrink || reducersShrink || advised[pigNoCombinerKey] != ""
}

// harmToOthers is a clause on the first of the other jobs that advice would harm, or nothing.
func (in input) harmToOthers(a *advice) string {
	for _, job := range in.Others {
		other := in.about(job)
		harms := []string{
			in.harmToMemory(a.settings, other, analyzer.Map),
			in.harmToMemory(a.settings, other, analyzer.Reduce),
			in.harmToMaps(a, other),
			harmToReducers(a, other),
			harmToCombiner(a.settings, other),
		}
		for _, harm := range harms {
			if harm != "" {
				return job.DisplayID() + " " + harm
			}
		}
	}
	return ""
}

// about returns the input for measuring another job.
func (in input) about(job *analyzer.Job) input {
	return input{Facts: Facts{Job: job, Now: in.Now}, Engine: in.Engine}
}

func numberIn(advised settings, key string) (float64, bool) {
	number, err := strconv.ParseFloat(advised[key], 64)
	return number, err == nil
}

// smallerContainer returns the advised size of a kind of task's container, if that is less than it has.
func (in input) smallerContainer(advised settings, kind analyzer.TaskKind) (float64, bool) {
	size, set := numberIn(advised, in.Job.Process(kind).Container)
	current, known := in.Job.Container(kind)
	return size, set && known && size < float64(current)
}

func (in input) harmToMemory(advised settings, other input, kind analyzer.TaskKind) string {
	const headroom = 1.2
	size, shrinks := in.smallerContainer(advised, kind)
	stage := other.Job.Stage(kind)
	if !shrinks || (stage.Counted && stage.Total == 0) {
		return ""
	}
	switch peak, _ := other.peak(stage); {
	case peak == 0:
		return "may need the memory: what its " + stage.Noun + "s held is not known"
	case headroom*peak > size:
		return "had a " + stage.Noun + " that held " + memory(peak)
	}
	return ""
}

func (in input) harmToMaps(a *advice, other input) string {
	split, set := advisedSplit(a.settings)
	stage := other.maps()
	if !set || stage.Total == 0 || other.inputBytes() == 0 {
		return ""
	}
	count := ceilDiv(other.inputBytes(), split)
	// Small files keep their maps unless the advice combines them.
	if split < in.currentSplit() {
		count = max(count, stage.Total)
	}
	return other.harmOfCount(stage, count, a.gain)
}

func harmToReducers(a *advice, other input) string {
	each, set := numberIn(a.settings, hiveBytesKey)
	stage := other.reducers()
	if !set || stage.Total == 0 || other.Job.TotalOrder {
		return ""
	}
	estimate := other.hiveEstimate()
	most, raised := numberIn(a.settings, hiveMostKey)
	if !raised {
		most = estimate.most
	}
	count := max(ceilDiv(estimate.input, each), 1)
	return other.harmOfCount(stage, min(count, int(most)), a.gain)
}

// harmOfCount says what is wrong with giving a stage another number of tasks, for the sake of a gain elsewhere.
func (in input) harmOfCount(stage analyzer.Stage, count int, elsewhere gain) string {
	starved := count < stage.Total && count < in.tasksNeeded(stage)
	atOnce := stage.Width
	if atOnce == 0 {
		atOnce = stage.Total
	}
	extraStarts := scale(startup, float64(count-stage.Total)/float64(atOnce))
	swamped := count > boundedGrowth(stage.Total) && extraStarts > elsewhere.wall
	if !starved && !swamped {
		return ""
	}
	return fmt.Sprintf("would go from %s to %s", plural(stage.Total, stage), units.Count(count))
}

// tasksNeeded is the fewest tasks that a stage can do with. If it is not known how long they ran, it needs them all.
func (in input) tasksNeeded(stage analyzer.Stage) int {
	const briefTask = time.Minute
	if in.mean(stage) == 0 {
		return stage.Total
	}
	needed := ceilDiv(in.work(stage), briefTask)
	if stage.Kind == analyzer.Reduce {
		shuffle, _ := in.counter("REDUCE_SHUFFLE_BYTES")
		needed = max(needed, ceilDiv(shuffle, reducerBytes))
	}
	return min(max(needed, 1), stage.Total)
}

func harmToCombiner(advised settings, other input) string {
	const usefulShare = 0.9 // of the records, above which a combiner does next to nothing
	if advised[pigNoCombinerKey] == "" || other.Job.Reduces.Total == 0 {
		return ""
	}
	sent, _ := other.counter("MAP_OUTPUT_RECORDS")
	reached, known := other.counter("REDUCE_INPUT_RECORDS")
	if !known || reached < usefulShare*sent {
		return "may need its combiner"
	}
	return ""
}

// advisedSplit is the largest split that settings allow, if they set one.
func advisedSplit(advised settings) (float64, bool) {
	if split, ok := numberIn(advised, pigSplitKey); ok {
		return split, true
	}
	return numberIn(advised, maxSplitKey)
}

// currentSplit is the size up to which the job's tool combines input.
func (in input) currentSplit() float64 {
	const (
		hivesDefault = 256e6
		usualBlock   = 128 * mib
	)
	current := in.Job.Settings
	block := current.Number("dfs.blocksize", usualBlock)
	switch in.Job.Tool {
	case analyzer.Hive:
		return current.Number(maxSplitKey, hivesDefault)
	case analyzer.Pig:
		return current.Number(pigSplitKey, block)
	}
	return math.Min(current.Number(maxSplitKey, block), block)
}
