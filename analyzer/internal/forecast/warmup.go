package forecast

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// A slot's first task of a stage is slow: it fetches and compiles the stage's code and its broadcasts, and may start
// a Python worker. More executors pay that more often, and fewer pay it less.

// learnWarmUp splits each stage's times into warm-up and steady work.
func (r *Replay) learnWarmUp() {
	var seen []time.Duration
	for _, b := range r.blocks {
		for _, s := range b.stages {
			if s.measureWarmUp(r.supply) {
				seen = append(seen, s.warmUp)
			}
		}
	}
	usual := 200 * time.Millisecond // where no stage shows it
	if len(seen) > 0 {
		usual = median(seen)
	}
	for _, s := range r.stages {
		if !s.warmUpSeen {
			s.guessWarmUp(usual, r.supply.slots())
		}
	}
}

// measureWarmUp compares a stage's first tasks on each executor with its later ones, if it has enough of both.
func (s *stage) measureWarmUp(supply supply) bool {
	if !s.listed() {
		return false
	}
	tasks := endedTasks(s.Stage)
	first := firstOnTheirSlots(tasks, supply)
	var laterTimes []time.Duration
	var laterBytes []int64
	for i, task := range tasks {
		if !first[i] {
			laterTimes = append(laterTimes, s.times[i])
			laterBytes = append(laterBytes, bytesOf(task))
		}
	}
	firsts := len(tasks) - len(laterTimes)
	fewestLater := max(firsts/4, 1)
	if len(laterTimes) < fewestLater {
		return false
	}

	// The next wave is the fairest comparison, since Spark launches the largest splits first.
	const fewestCompared = 5
	compared := min(len(laterTimes), max(2*firsts, fewestCompared))
	usualTime := median(laterTimes[:compared])
	usualBytes := median(laterBytes[:compared])
	var excesses []time.Duration
	for i, task := range tasks {
		if first[i] {
			expected := scale(usualTime, max(ratio(bytesOf(task), usualBytes), 1))
			excesses = append(excesses, s.times[i]-expected)
		}
	}
	// More than this is the data's doing.
	const longestWarmUp = 30 * time.Second
	s.takeOutWarmUp(min(max(median(excesses), 0), longestWarmUp), func(i int) bool { return first[i] })
	s.warmUpSeen = true
	return true
}

func firstOnTheirSlots(tasks []*analyzer.Task, supply supply) []bool {
	first := make([]bool, len(tasks))
	launched := map[string]int{}
	for i, task := range tasks {
		attempt := task.Last()
		if attempt == nil || attempt.Container == "" {
			first[i] = i < supply.slots()
			continue
		}
		first[i] = launched[attempt.Container] < supply.cores
		launched[attempt.Container]++
	}
	return first
}

func bytesOf(task *analyzer.Task) int64 {
	if task.Work == nil {
		return 0
	}
	return task.Work.Bytes
}

// guessWarmUp is for a stage that ran in one wave, or whose tasks are not listed. The time that its tasks spent
// outside their own code is mostly warm-up, and so is the least that it can have been.
func (s *stage) guessWarmUp(usual time.Duration, slots int) {
	firsts := min(slots, len(s.times))
	var outside time.Duration
	if running, ok := s.Counters[analyzer.CounterRunMillis]; ok {
		outside = millis(s.Counters[analyzer.CounterTaskMillis]-running) / time.Duration(len(s.times))
	}
	const mostShare = 0.7
	guess := min(max(outside, 0)+usual, scale(median(s.times), mostShare))
	s.takeOutWarmUp(guess, func(i int) bool { return i < firsts })
}

// takeOutWarmUp keeps the stage's work the same in all.
func (s *stage) takeOutWarmUp(warmUp time.Duration, isFirst func(i int) bool) {
	s.steady = slices.Clone(s.times)
	var taken time.Duration
	firsts := 0
	for i, task := range s.times {
		if isFirst(i) {
			s.steady[i] = max(task-warmUp, 0)
			taken += task - s.steady[i]
			firsts++
		}
	}
	s.warmUp = taken / time.Duration(max(firsts, 1))
}

// withWarmUp returns the stage's load under a view. Leaning down, none of the time was warm-up. Leaning up, a guess
// was too low: in a short stage of one wave nearly all the time can be warm-up.
func (s *stage) withWarmUp(slots int, view assumptions) load {
	switch {
	case view.warmUp < 0 && !s.warmUpSeen:
		return load{times: s.times, stretch: 1}
	case view.warmUp > 0 && !s.warmUpSeen:
		const coldJVM = 2 * time.Second
		const mostShare = 0.9
		higher := stage{times: s.times}
		guess := min(s.warmUp+coldJVM, scale(median(s.times), mostShare))
		higher.takeOutWarmUp(guess, func(i int) bool { return i < slots })
		return load{times: higher.steady, stretch: 1, warmUp: higher.warmUp}
	}
	return load{times: s.steady, stretch: 1, warmUp: s.warmUp}
}

func median[N int64 | time.Duration](values []N) N {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[len(sorted)/2]
}
