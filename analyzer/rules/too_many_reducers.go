package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var tooManyReducers = Rule{
	ID: "too-many-reducers",
	Doc: "The job has more than 1,500 reducers (indicators.too_many_reducers), and going down to 1,500 would save " +
		"more time than it costs. Each reducer costs every map a disk seek, at 100 a second. " +
		"Each byte that no longer fits a reducer's container is written and read again, at 100 MiB/s. " +
		"For Tez, the vertex with the most reducers is checked.",
	engines:  mapReduceAndTez,
	indicate: indicateTooManyReducers,
	run:      orOnTez(adviseTooManyReducers, adviseTooManyVertexReducers),
}

func indicateTooManyReducers(in input) analyzer.Indicator {
	if in.onTez() {
		return indicateTooManyVertexReducers(in)
	}
	reducers := in.reducers()
	if !reducers.Counted {
		return in.missing("the number of reducers")
	}
	return in.indicateReducers(reducers.Total, plural(reducers.Total, reducers), in.reducerTrade)
}

// indicateReducers is for so many reducers, which count puts in words.
func (in input) indicateReducers(total int, count string, weigh func(limit int) (trade, string)) analyzer.Indicator {
	limit := in.settings.Indicators.TooManyReducers
	if total <= limit {
		return measured(false, int64(total), int64(limit), count)
	}
	trade, lacking := weigh(limit)
	if lacking != "" {
		return skipped("it has %s, but %s is not known", count, lacking)
	}
	detail := fmt.Sprintf("%s; going down to %s saves %s h of seeks and adds %s h of spill",
		count, units.Count(limit), inHours(trade.seeksSaved), inHours(trade.spillAdded))
	if !trade.pays() {
		detail += ", so keep them"
	}
	return measured(trade.pays(), int64(total), int64(limit), detail)
}

func adviseTooManyReducers(in input) []advice {
	maps := in.maps()
	reducers := in.reducers()
	shuffle, _ := in.wholeShuffle()
	target := max(in.settings.Indicators.TooManyReducers, in.fewestReducers(shuffle))
	trade, _ := in.reducerTrade(target)
	summary := fmt.Sprintf("its %s cost the maps too many disk seeks", plural(reducers.Total, reducers))
	if target >= reducers.Total || !trade.pays() {
		mostEach := units.Bytes(int64(in.settings.Indicators.ShufflePerReducer))
		return []advice{{
			summary:  summary,
			action:   "Keep the reducers, and use fewer, larger maps",
			evidence: fmt.Sprintf("With fewer reducers, each would get over %s.", mostEach),
		}}
	}
	a := advice{summary: summary, topic: countTopic(reducers)}
	trade, _ = in.reducerTrade(in.setReducers(&a, target))
	a.gain = gain{containers: trade.seeksSaved - trade.spillAdded}
	howToSet := a.evidence
	a.evidence = fmt.Sprintf("That saves %s h of seeks across %s, and adds %s h of spill.",
		inHours(trade.seeksSaved), plural(maps.Total, maps), inHours(trade.spillAdded))
	a.say(howToSet)
	return []advice{a}
}

func inHours(d time.Duration) string { return units.Decimal(d.Hours()) }

// trade is what fewer reducers would save and cost.
type trade struct {
	seeksSaved time.Duration
	spillAdded time.Duration
}

func (t trade) pays() bool { return t.seeksSaved > t.spillAdded }

// reducerTrade weighs going down to target reducers, or names the figure that it lacks.
func (in input) reducerTrade(target int) (t trade, lacking string) {
	shuffle, hasShuffle := in.wholeShuffle()
	container, hasContainer := in.Job.Container(analyzer.Reduce)
	switch {
	case !in.Job.Maps.Counted:
		return trade{}, "the number of maps"
	case !hasShuffle:
		return trade{}, "the size of its shuffle"
	case !hasContainer:
		return trade{}, "the size of their containers"
	}
	return tradeOf(in.Job.Maps.Total, in.Job.Reduces.Total, target, shuffle, container), ""
}

func tradeOf(maps, reducers, target int, shuffle float64, container int64) trade {
	const (
		seeksPerSecond    = 100
		spillMiBPerSecond = 100
	)
	seeks := float64(reducers-target) * float64(maps)
	overflowEach := max(0, shuffle/float64(target)-float64(container)*mib)
	writtenAndRead := overflowEach * 2 * float64(target)
	return trade{
		seeksSaved: scale(time.Second, seeks/seeksPerSecond),
		spillAdded: atRate(writtenAndRead, spillMiBPerSecond),
	}
}

// wholeShuffle is all that the job shuffles. Short of the job's end, it is projected from the finished maps.
func (in input) wholeShuffle() (float64, bool) {
	shuffled, known := in.counter("REDUCE_SHUFFLE_BYTES")
	if in.countersAreFinal() {
		return shuffled, known
	}
	maps := in.maps()
	written, hasWritten := in.counter("MAP_OUTPUT_MATERIALIZED_BYTES")
	if hasWritten && maps.Completed > 0 {
		projected := written * float64(maps.Total) / float64(maps.Completed)
		return max(shuffled, projected), true
	}
	return shuffled, shuffled > 0
}

// fewestReducers is the count below which each would get more than the shuffle-per-reducer limit.
func (in input) fewestReducers(shuffle float64) int {
	return max(ceilDiv(shuffle, float64(in.settings.Indicators.ShufflePerReducer)), 1)
}
