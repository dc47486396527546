package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer/units"
)

var reduceSpill = Rule{
	ID: "reduce-spill",
	Doc: "Reducers spilled their input to disk more than once, because they had more sorted runs than one merge " +
		"takes. Writing it once is normal.",
	Limits: []Limit{
		{Name: "ratio", Value: 1.3, Doc: "minimum number of records spilled per reducer input record"},
		{Name: "bytes", Value: units.Size(10e6), Doc: "minimum size of the shuffle"},
	},
	engines: mapReduceAndTez,
	run:     orOnTez(checkReduceSpill, bestVertex(checkVertexMerge)),
}

func checkReduceSpill(in input) []advice {
	reducers := in.reducers()
	records, _ := in.counter("REDUCE_INPUT_RECORDS")
	shuffle, _ := in.counter("REDUCE_SHUFFLE_BYTES")
	if records == 0 || shuffle < in.limit("bytes") {
		return nil
	}
	spilled, _ := in.Job.StageCounter(reducers, "SPILLED_RECORDS")
	ratio := float64(spilled) / records
	if ratio < in.limit("ratio") {
		return nil
	}
	action, advised := in.widerMerge()
	return []advice{{
		summary:  "its reducers merge their input on disk again and again",
		action:   action,
		evidence: fmt.Sprintf("Reducers wrote each record to disk %s times.", units.Decimal(ratio)),
		settings: advised,
		gain:     in.respillSaving(reducers, ratio, shuffle),
	}}
}

// widerMerge has a merge take more sorted runs at once, if it can.
func (in input) widerMerge() (action string, advised settings) {
	const (
		hadoopsDefault = 10
		leastAdvised   = 100
	)
	const widest = 500 // each run is an open file and a buffer
	current := in.Job.Settings.Number(factorKey, hadoopsDefault)
	if current >= widest && in.Job.TotalOrder {
		return "Give the reducer more heap", nil
	}
	if current >= widest {
		return "Use more reducers, or give them more heap", nil
	}
	factor := min(max(leastAdvised, 3*current), widest)
	return fmt.Sprintf("Merge %.0f runs at a time", factor), settings{factorKey: whole(factor)}
}
