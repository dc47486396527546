package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

var tooFewReducers = Rule{
	ID: "too-few-reducers",
	Doc: "Each reducer has so much to do that more of them would end the job sooner. " +
		"There is no finding when the reducers already wait for containers, or when only one of them is slow.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(2e9), Doc: "a reducer is overloaded above this much shuffle"},
		{Name: "time", Value: units.Span(15 * time.Minute), Doc: "or when the average reducer runs longer than this"},
		{
			Name:  "lone_time",
			Value: units.Span(time.Minute),
			Doc:   "the same time limit for a job with only one or two reducers; Tez uses a third of it",
		},
	},
	engines: mapReduceAndTez,
	refines: []string{shufflePerReducer.ID},
	run:     orOnTez(checkTooFewReducers, bestVertex(checkHeavyReducerVertex)),
}

func checkTooFewReducers(in input) []advice {
	reducers := in.reducers()
	shuffle, _ := in.counter("REDUCE_SHUFFLE_BYTES")
	if !in.tasksAreHeavy(reducers, shuffle) || straggles(reducers, usualSkewRatio) {
		return nil
	}
	if target, _ := in.reducersWanted(); !worthGrowing(reducers.Total, target) {
		return nil
	}
	a := in.moreReducers()
	if a.settings != nil && a.gain.wall <= 0 {
		return nil // the new reducers would only wait for room
	}
	return []advice{a}
}

// reducersWanted returns a better count, and how many of them could run at once.
func (in input) reducersWanted() (target, atOnce int) {
	shuffle, _ := in.wholeShuffle()
	room := in.roomForReducers()
	target = in.moreTasks(in.reducers(), shuffle, reducerBytes)
	target = min(target, room, in.settings.Indicators.TooManyReducers)
	// Whatever the room, each gets at most half of what shuffle-per-reducer allows.
	target = max(target, in.fewestReducers(2*shuffle))
	return target, min(target, room)
}

// roomForReducers is how many tasks the queue let run at once, or a guess if the job never reached that.
func (in input) roomForReducers() int {
	maps := in.maps()
	reducers := in.reducers()
	if waves(maps) > 1 || waves(reducers) > 1 {
		return max(maps.Width, reducers.Width)
	}
	return max(boundedGrowth(reducers.Total), maps.Width)
}

// moreReducers advises a higher count, or a change to the job where no count can help. The job must have reducers.
func (in input) moreReducers() advice {
	reducers := in.reducers()
	target, atOnce := in.reducersWanted()
	a := advice{
		summary:  "one reducer does all the work",
		evidence: in.reducersLoad(),
		gain:     in.spreadingReducers(target, atOnce),
		topic:    countTopic(reducers),
	}
	if reducers.Total > 1 {
		a.summary = fmt.Sprintf("its %s have too much to do", plural(reducers.Total, reducers))
	}

	keys := int(in.Job.Counters["REDUCE_INPUT_GROUPS"])
	keysKnown := keys > 0 && in.countersAreFinal()
	switch {
	case in.Job.TotalOrder:
		a.action = "Change the query: in place of ORDER BY, use DISTRIBUTE BY with SORT BY, or add a LIMIT; " +
			"in place of count(distinct), count the rows of a GROUP BY"
		a.evidence += " Hive runs a stage such as ORDER BY, or count(distinct) over all rows, on one reducer, " +
			"whatever is set."
		return a
	case keysKnown && keys <= reducers.Total:
		a.action = "Change the job to spread its rows over more keys, or to combine them in the maps"
		a.evidence += fmt.Sprintf(" The job has only %s, so more reducers would sit idle.", units.Plural(keys, "key"))
		return a
	case keysKnown && keys < target:
		shuffle, _ := in.counter("REDUCE_SHUFFLE_BYTES")
		target = max(keys, in.fewestReducers(shuffle))
		a.gain = in.spreadingReducers(keys, min(keys, atOnce))
	}
	in.setReducers(&a, target) // if Hive makes more, they only wait for the same room
	return a
}

func (in input) shuffleEach() (float64, bool) {
	shuffle, known := in.counter("REDUCE_SHUFFLE_BYTES")
	return shuffle / float64(in.Job.Reduces.Total), known
}

// spreadingReducers is the gain from so many reducers, of which so many could run at once.
func (in input) spreadingReducers(target, atOnce int) gain {
	reducers := in.reducers()
	running := max(reducers.Total/waves(reducers), 1)
	if atOnce <= running {
		return gain{}
	}
	finished := !in.Job.State.Live() && in.mean(reducers) > 0
	if finished {
		return in.spreading(reducers, target)
	}
	const doubt = 0.6
	return outside(scale(in.reducersWall()-startup, 1-float64(running)/float64(atOnce)), doubt)
}

// reducersWall is how long the reducers kept the job waiting, or else a guess from their shuffle.
func (in input) reducersWall() time.Duration {
	const usualMiBPerSecond = 15
	reducers := in.reducers()
	wall := in.wall(reducers)
	noneTimed := reducers.Times.Count == 0
	if noneTimed && (wall == 0 || in.Job.State.Live()) {
		each, _ := in.shuffleEach()
		return atRate(each, usualMiBPerSecond)
	}
	return wall
}

// reducersLoad says what is known of the average reducer's work.
func (in input) reducersLoad() string {
	reducers := in.reducers()
	subject := plural(reducers.Total, reducers)
	if reducers.Total > 1 {
		subject = "Each of " + subject
	}
	each, hasShuffle := in.shuffleEach()
	took := units.Duration(in.mean(reducers))
	switch {
	case !hasShuffle:
		return fmt.Sprintf("%s ran for %s.", subject, took)
	case reducers.Times.Count == 0:
		return fmt.Sprintf("%s read %s.", subject, bytes(each))
	}
	return fmt.Sprintf("%s read %s and ran for %s after the last map finished.", subject, bytes(each), took)
}
