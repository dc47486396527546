package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var multiplyingJoin = Rule{
	ID: "multiplying-join",
	Doc: "A join produced many times more rows than it read, or had no key and compared every pair of rows. " +
		"Often a key repeats on both sides, or a condition is missing. The gain holds only if that was not intended.",
	Limits: []Limit{
		{Name: "rows", Value: 10e6, Doc: "minimum number of output rows, or of pairs compared"},
		{Name: "ratio", Value: 5.0, Doc: "minimum ratio of that number to the input rows of both sides"},
	},
	engines: sparkOnly,
	run:     bestOperator(analyzer.JoinOperator, checkMultiplyingJoin),
}

func checkMultiplyingJoin(in input, join analyzer.Operator, stage analyzer.Stage) []advice {
	const (
		// Queries do pair each row with a few dozen others on purpose.
		seldomMeant = 100
		// A row or a pair that takes longer than this is doing other work.
		mostEachRow = 1000 // nanoseconds
		mostShare   = 0.9
		doubt       = 0.5
	)
	if len(join.Sides) != 2 {
		return nil
	}
	left := join.Sides[0].Rows
	right := join.Sides[1].Rows
	made := float64(join.Rows)
	given := float64(left) + float64(right)
	sidesAreKnown := left > 0 && right > 0
	a := advice{summary: fmt.Sprintf("a join %s multiplies rows", inStage(stage))}
	switch {
	case join.NoKeys && sidesAreKnown:
		made = float64(left) * float64(right)
		a.summary = fmt.Sprintf("a join %s compares every pair of rows", inStage(stage))
		a.action = "Give the join an equality condition"
		a.evidence = fmt.Sprintf("%s compared %s with each of %s, and produced %s.",
			join.Name, rowCount(left), units.Count(right), units.Count(join.Rows))
	case join.NoKeys:
		a.action = "Give the join an equality condition"
		a.evidence = fmt.Sprintf("%s has no key, and produced %s.", join.Name, rowCount(join.Rows))
	case sidesAreKnown:
		a.action = "Check the join's keys: add the missing one, or remove duplicates from one side first"
		a.evidence = fmt.Sprintf("%s made %s out of %s and %s.",
			join.Name, rowCount(join.Rows), units.Count(left), units.Count(right))
	default:
		return nil
	}
	if made < in.limit("rows") || made < in.limit("ratio")*given {
		return nil
	}

	spared := min(scale(mostEachRow, made-given), scale(in.work(stage), min(1-given/made, mostShare)))
	a.gain = in.shortenedBy(stage, spared, doubt)
	if !in.isNoticeable(a.gain) {
		return nil
	}
	a.evidence += " If that is intended, there is nothing to gain."
	a.onlyInfo = !sidesAreKnown || made < seldomMeant*given
	return []advice{a}
}
