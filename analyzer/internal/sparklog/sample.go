package sparklog

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// roomForAttempts is how many attempts may be held. Stages take from the same memory.
func (a *application) roomForAttempts() int {
	const (
		room             = 180_000
		attemptsPerStage = 5
	)
	return room - attemptsPerStage*len(a.stages)
}

// inSample picks one task in 2^thinned. A hash does it, since every other task may well differ from the rest.
func inSample(index int32, thinned int) bool {
	const goldenRatio = 0x9e3779b97f4a7c15
	return bits.LeadingZeros64(uint64(index+1)*goldenRatio) >= thinned
}

// thin shortens the longest lists of attempts, until a quarter of the room is free.
func (a *application) thin() {
	target := a.roomForAttempts() * 3 / 4
	longest := target
	for longest > 1 && a.heldIfCutTo(longest) > target {
		longest = longest * 3 / 4
	}
	a.tasks.held = 0
	for _, s := range a.stages {
		if len(s.attempts) > longest {
			s.thinTo(longest)
		}
		a.tasks.held += len(s.attempts)
	}
}

func (a *application) heldIfCutTo(longest int) int {
	held := 0
	for _, s := range a.stages {
		held += min(len(s.attempts), longest)
	}
	return held
}

// thinTo keeps at most so many attempts: those of an even sample of the tasks, and of the tasks that stand out.
func (s *stage) thinTo(most int) {
	const hashBits = 64
	notable := s.notableTasks(most)
	isDropped := func(held attempt) bool { return !inSample(held.index, s.thinned) && !notable[held.index] }

	s.thinned = max(s.thinned, 1)
	kept := slices.DeleteFunc(s.attempts, isDropped)
	for len(kept) > most && s.thinned < hashBits {
		s.thinned++
		kept = slices.DeleteFunc(kept, isDropped)
	}
	s.attempts = slices.Clone(kept[:min(len(kept), most)])
}

// notableTasks picks, for a list of some length, the slowest tasks, the largest, and some that did not go well.
func (s *stage) notableTasks(length int) map[int32]bool {
	const (
		shareOfList = 16
		mostOfAKind = 100
	)
	ofAKind := min(length/shareOfList, mostOfAKind)
	notable := map[int32]bool{}
	pick := func(count int, figure func(*attempt) int64) {
		type ranked struct {
			figure int64
			index  int32
		}
		ranking := make([]ranked, 0, len(s.attempts))
		for i := range s.attempts {
			if value := figure(&s.attempts[i]); value > 0 {
				ranking = append(ranking, ranked{figure: value, index: s.attempts[i].index})
			}
		}
		slices.SortFunc(ranking, func(x, y ranked) int { return cmp.Compare(y.figure, x.figure) })
		for _, top := range ranking[:min(len(ranking), count)] {
			notable[top.index] = true
		}
	}
	pick(max(ofAKind, 1), func(held *attempt) int64 { return span(held.launch, held.finish) })
	pick(ofAKind, func(held *attempt) int64 { return held.work.Bytes })
	pick(ofAKind, func(held *attempt) int64 {
		if held.state == analyzer.Succeeded {
			return 0
		}
		return int64(held.launch)
	})
	return notable
}

// sumUpSample fills in what Digest cannot tell from a sample: the quantiles come from its even part alone,
// and the rest from what was counted of all tasks.
func (s *stage) sumUpSample(phase *analyzer.Phase) {
	var times, bytes []int64
	var longest int64
	for _, task := range phase.Tasks {
		if task.State != analyzer.Succeeded {
			continue
		}
		took := span(task.Start, task.Finish)
		longest = max(longest, took)
		if inSample(task.Index, s.thinned) {
			times = append(times, took)
			bytes = append(bytes, task.Work.Bytes)
		}
	}
	phase.Start = s.firstLaunch.Time()
	phase.Width = s.width
	phase.PeakMemory = s.sums.peakMemory
	phase.Redone = milliseconds(s.allMillis - s.sums.taskMillis)
	if s.successes == 0 {
		return
	}
	successes := int64(s.successes)
	phase.Times = s.spread(times, s.shortestMillis, s.sums.taskMillis/successes, max(longest, s.shortestMillis))
	phase.Bytes = s.spread(bytes, s.leastBytes, s.sums.work().Bytes/successes, s.mostBytes)
}

func (s *stage) spread(sample []int64, least, mean, most int64) analyzer.Spread {
	if len(sample) == 0 {
		sample = []int64{min(mean, most)}
	}
	spread := analyzer.SpreadOf(sample)
	spread.Count = s.done
	spread.Min = least
	spread.Mean = mean
	spread.Max = most
	return spread
}
