package report

import (
	"cmp"
	"math"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
)

// Sum is what some runs reserved, used and wasted. Its amounts are whole numbers, so any grouping has the same total.
//
// Waste is what a run's tasks or executors reserved and did not use. Memory and cores are judged apart, and run by
// run, so one run that takes more than it reserved hides no other's waste. What has no figure for its use, such as
// an application master, is reserved and nothing else.
type Sum struct {
	explain.Usage
	// Known is the part of Reserved whose use is known, and Wasted is the part of that which was not used.
	Known, Wasted explain.Amount
	KnownRuns     int

	unknownRuns int // those that ran to their end, and so could have had a figure
}

// sumOf returns one run's figures.
func sumOf(job *analyzer.Job) Sum {
	s := Sum{Usage: explain.UsageOf(job)}
	// An uber job's counters speak of containers that it never had.
	if !job.Uber {
		s.Known = s.ReservedByTasks
	}
	s.Wasted = explain.Amount{
		CoreMillis: max(s.Known.CoreMillis-s.Used.CoreMillis, 0),
		MiBSeconds: max(s.Known.MiBSeconds-s.Used.MiBSeconds, 0),
	}
	cutShort := job.State == analyzer.Failed || job.State == analyzer.Killed
	if s.IsKnown() {
		s.KnownRuns = 1
	} else if !cutShort {
		s.unknownRuns = 1
	}
	return s
}

func (s *Sum) add(other Sum) {
	s.Usage = s.Plus(other.Usage)
	s.Known = s.Known.Plus(other.Known)
	s.Wasted = s.Wasted.Plus(other.Wasted)
	s.KnownRuns += other.KnownRuns
	s.unknownRuns += other.unknownRuns
}

// IsKnown reports whether there is any figure for waste.
func (s Sum) IsKnown() bool { return s.knowsMemory() || s.knowsCores() }

func (s Sum) knowsMemory() bool { return s.Known.MiBSeconds > 0 }
func (s Sum) knowsCores() bool  { return s.Known.CoreMillis > 0 }

// measuredLike reports whether two sums have a figure for the same resources, and for about as many of their runs.
// Runs that were cut short seldom have one, and a daily job may fail once more or less without spoiling that.
func (s Sum) measuredLike(other Sum) bool {
	const (
		mostDifference   = 0.1
		mostWithCutShort = 0.2
	)
	sameResources := s.knowsMemory() == other.knowsMemory() && s.knowsCores() == other.knowsCores()
	if !s.IsKnown() || !sameResources {
		return false
	}
	ofEnded := func(s Sum) float64 { return float64(s.KnownRuns) / float64(s.KnownRuns+s.unknownRuns) }
	ofAll := func(s Sum) float64 { return float64(s.KnownRuns) / float64(s.Runs) }
	alikeAmongEnded := math.Abs(ofEnded(s)-ofEnded(other)) <= mostDifference
	alikeAmongAll := math.Abs(ofAll(s)-ofAll(other)) <= mostWithCutShort
	return alikeAmongEnded && alikeAmongAll
}

// measure is what a waste is told in first, and compared by.
type measure int

const (
	unknown measure = iota
	inMoney
	inMemory
	inCores
)

// size returns the waste as one figure: in money if any of it has a price, else in GiB-hours, else in core-hours.
func (s Sum) size(costs explain.Costs) (float64, measure) {
	switch {
	case costs.Of(s.Known) > 0:
		return costs.Of(s.Wasted), inMoney
	case s.knowsMemory():
		return s.Wasted.GiBHours(), inMemory
	case s.knowsCores():
		return s.Wasted.CoreHours(), inCores
	}
	return 0, unknown
}

// changeFrom returns how much the waste has risen, as a share of an earlier one. It reports false unless the two
// were measured alike, since seeing more of the waste is no rise.
func (s Sum) changeFrom(before Sum, costs explain.Costs) (float64, bool) {
	if !s.measuredLike(before) {
		return 0, false
	}
	now, _ := s.size(costs)
	then, _ := before.size(costs)
	if then == 0 {
		return 0, now == 0
	}
	return now/then - 1, true
}

// moreWasteful orders sums by falling waste: by its price, then its memory, then its cores.
func moreWasteful(a, b Sum, costs explain.Costs) int {
	return cmp.Or(
		cmp.Compare(costs.Of(b.Wasted), costs.Of(a.Wasted)),
		cmp.Compare(b.Wasted.MiBSeconds, a.Wasted.MiBSeconds),
		cmp.Compare(b.Wasted.CoreMillis, a.Wasted.CoreMillis),
	)
}

// larger orders sums by the memory that they reserved. Runs from CSV reserved none, so time breaks a tie.
func larger(a, b Sum) int {
	return cmp.Or(cmp.Compare(b.Reserved.MiBSeconds, a.Reserved.MiBSeconds), cmp.Compare(b.Duration, a.Duration))
}
