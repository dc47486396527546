package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var combiner = Rule{
	ID: "combiner",
	Doc: "Maps send many rows for each key that a combiner could merge, or run a combiner that merges almost nothing. " +
		"hjob cannot tell whether the reducer's work can be done in parts, so a missing combiner is never more than " +
		"info.",
	Limits: []Limit{
		{Name: "records", Value: 1e6, Doc: "minimum number of map output records"},
		{Name: "kept", Value: 0.9, Doc: "a combiner that keeps more than this share of its input is useless"},
	},
	engines: mapReduceOnly,
	run:     checkCombiner,
}

func checkCombiner(in input) []advice {
	records, _ := in.counter("MAP_OUTPUT_RECORDS")
	combined, known := in.counter("COMBINE_INPUT_RECORDS")
	if !known || records < in.limit("records") || in.Job.Reduces.Total == 0 {
		return nil
	}
	if combined > 0 {
		return uselessCombiner(in, records)
	}
	return missingCombiner(in, records)
}

func missingCombiner(in input, records float64) []advice {
	const (
		mostKept  = 0.2
		mostShare = 0.5
	)
	keys, _ := in.counter("REDUCE_INPUT_GROUPS")
	results, _ := in.counter("REDUCE_OUTPUT_RECORDS")
	kept := keys * float64(in.Job.Maps.Total) / records // at worst, each map has every key
	joinsOrSorts := results > 2*keys
	if keys == 0 || kept > mostKept || joinsOrSorts {
		return nil
	}
	reducers := in.reducers()
	a := advice{
		summary: "its maps send rows that a combiner could merge",
		action:  "Add a combiner, if the reducer only sums, counts or keeps the largest",
		evidence: fmt.Sprintf("Maps sent %s for only %s.",
			units.Plural(int64(records), "record"), units.Plural(int64(keys), "key")),
		gain:     in.saving(reducers, scale(in.work(reducers), 1-kept), mostShare),
		onlyInfo: true,
	}
	switch {
	case in.Job.Tool == analyzer.Hive && in.Job.Settings.Is("hive.map.aggr", false):
		a.action = "Aggregate in the maps"
		a.settings = settings{"hive.map.aggr": "true"}
	case in.Job.Tool == analyzer.Hive, in.Job.Tool == analyzer.Pig:
		return nil // they combine by themselves wherever they can
	case in.Job.Tool == analyzer.Cascading:
		a.action = "Use AggregateBy in place of Every, if the step only sums, counts or keeps the largest"
	case in.Job.Tool == analyzer.Sqoop:
		return nil // its merge is Sqoop's own code
	}
	return []advice{a}
}

func uselessCombiner(in input, records float64) []advice {
	const combiningShare = 0.1 // of a map's time goes on reading its output back for the combiner
	// A combiner may see a record several times, so its own counters overstate what it keeps.
	reached, known := in.counter("REDUCE_INPUT_RECORDS")
	kept := reached / records
	if !known || kept < in.limit("kept") {
		return nil
	}
	a := advice{
		summary: "its combiner merges almost nothing",
		action:  "Remove the combiner",
		evidence: fmt.Sprintf("%s of the maps' %s still reached the reducers.",
			units.Percent(kept), units.Plural(int64(records), "record")),
		gain: in.saving(in.maps(), in.work(in.maps()), combiningShare),
	}
	if in.Job.Tool == analyzer.Pig {
		a.settings = settings{pigNoCombinerKey: "true"}
	}
	return []advice{a}
}
