package sparkplan

import (
	"maps"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// mostOfAKind bounds the operators of each kind.
const mostOfAKind = 8

// shortlist keeps the weightiest operators of each kind, the weightiest first.
type shortlist struct {
	byKind map[analyzer.OperatorKind][]weighed
}

type weighed struct {
	analyzer.Operator
	weight int64
}

// add weighs a broadcast by its size, and any other operator by the time that its stages took.
// One that no stage ran is dropped.
func (s *shortlist) add(operator analyzer.Operator, stages []ranStage) {
	if len(stages) == 0 {
		return
	}
	added := weighed{Operator: operator}
	for _, stage := range stages {
		added.Stages = append(added.Stages, stage.id)
		added.weight += int64(stage.took)
	}
	if operator.Kind == analyzer.BroadcastOperator {
		added.weight = operator.Bytes
	}

	list := s.byKind[operator.Kind]
	if slices.ContainsFunc(list, added.saysNoMoreThan) {
		return
	}
	place := slices.IndexFunc(list, added.outweighs)
	if place < 0 {
		place = len(list)
	}
	list = slices.Insert(list, place, added)
	if s.byKind == nil {
		s.byKind = map[analyzer.OperatorKind][]weighed{}
	}
	s.byKind[operator.Kind] = list[:min(len(list), mostOfAKind)]
}

func (w weighed) outweighs(other weighed) bool {
	if w.weight == other.weight {
		return w.Rows > other.Rows
	}
	return w.weight > other.weight
}

// saysNoMoreThan finds a repeat. Windows and aggregations have no figures, so one of each is enough for a stage.
func (w weighed) saysNoMoreThan(other weighed) bool {
	hasFigures := w.Files > 0 || w.Sides != nil
	return !hasFigures && slices.Equal(w.Stages, other.Stages)
}

func (s *shortlist) operators() []analyzer.Operator {
	var all []analyzer.Operator
	for _, kind := range slices.Sorted(maps.Keys(s.byKind)) {
		for _, kept := range s.byKind[kind] {
			all = append(all, kept.Operator)
		}
	}
	return all
}
