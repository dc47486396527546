package baseline

import (
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// Schedule is the rhythm of a job that starts regularly.
type Schedule struct {
	Period time.Duration
	Due    time.Time // when its next run should be submitted
	Late   time.Time // when that run counts as missing
}

// Regular finds the schedule in one step's runs, if they keep one. It skips
// the turns that the job also skipped a week earlier, such as weekends.
// A job that has often been late is given that long before its run counts as missing.
func Regular(history []analyzer.Run) (Schedule, bool) {
	const leastGrace = 15 * time.Minute
	starts := turnStarts(history)
	if len(starts) < FewestRuns {
		return Schedule{}, false
	}
	period, regular := periodOf(starts)
	if !regular {
		return Schedule{}, false
	}
	due := nextTurn(starts, period)
	grace := usualDelay(starts, period) + max(period/8, leastGrace)
	return Schedule{Period: period, Due: due, Late: due.Add(grace)}, true
}

// turnStarts returns when each scheduled run was first submitted, newest first.
func turnStarts(history []analyzer.Run) []time.Time {
	var starts []time.Time
	placeOfRun := map[string]int{}
	for _, run := range history {
		// A retry belongs to the turn of its first try, which comes later in the history.
		if i, retried := placeOfRun[run.RunID]; retried && run.RunID != "" {
			starts[i] = run.Submit
		} else if !run.Submit.IsZero() {
			placeOfRun[run.RunID] = len(starts)
			starts = append(starts, run.Submit)
		}
	}
	slices.SortFunc(starts, newestFirst)
	return starts
}

// periodOf returns the median gap between the latest starts, and whether most gaps are whole multiples of it.
func periodOf(starts []time.Time) (time.Duration, bool) {
	const latestStarts = 30
	const leastPercentOnBeat = 80
	var gaps []float64
	for i := 1; i < min(len(starts), latestStarts); i++ {
		gaps = append(gaps, float64(starts[i-1].Sub(starts[i])))
	}
	period := time.Duration(median(gaps))
	if period < time.Minute {
		return 0, false
	}
	onBeat := 0
	for _, gap := range gaps {
		if turns := gap / float64(period); turns > 0.5 && nearlyWhole(turns) {
			onBeat++
		}
	}
	return period, 100*onBeat >= leastPercentOnBeat*len(gaps)
}

func nearlyWhole(turns float64) bool {
	const slack = 0.1 // of a turn, for a scheduler's delays
	return math.Abs(turns-math.Round(turns)) <= slack
}

func nextTurn(starts []time.Time, period time.Duration) time.Time {
	last := lastTurn(starts, period)
	due := last.Add(period)
	for due.Sub(last) < week && skippedWeekly(starts, due.Add(-week), period) {
		due = due.Add(period)
	}
	return due
}

// lastTurn returns the start from which the next turn is counted. A run by hand, between two turns, must not move
// that turn. A run that was late does, since its scheduler may count from there.
func lastTurn(starts []time.Time, period time.Duration) time.Time {
	const witnesses = 7 // how many of the latest starts say where the beat is
	latest := starts[:witnesses]
	for _, start := range latest {
		if starts[0].Sub(start) >= period {
			break
		}
		if isOnBeat(start, latest, period) {
			return start
		}
	}
	return starts[0]
}

// isOnBeat reports whether a start is a whole number of turns from most of the others.
func isOnBeat(start time.Time, others []time.Time, period time.Duration) bool {
	agree := 0
	for _, other := range others {
		if nearlyWhole(float64(start.Sub(other)) / float64(period)) {
			agree++
		}
	}
	return 2*agree > len(others)
}

// skippedWeekly reports whether the history covers a turn and has no run near it, in a job that can have days off.
func skippedWeekly(starts []time.Time, turn time.Time, period time.Duration) bool {
	// Only a job that runs at least five times a week shows a weekly pattern of turns.
	if period > week/5 {
		return false
	}
	isCovered := !turn.Before(starts[len(starts)-1]) && !turn.After(starts[0])
	if !isCovered {
		return false
	}
	next, _ := slices.BinarySearchFunc(starts, turn.Add(period/2), newestFirst)
	return starts[next].Before(turn.Add(-period / 2))
}

func newestFirst(a, b time.Time) int { return b.Compare(a) }

// usualDelay returns how late the job has been twice in its latest turns, and come all the same. Once is an accident.
// Long outages count for no more than two turns or a day, so that a job which stops for good is still reported.
func usualDelay(starts []time.Time, period time.Duration) time.Duration {
	const latestTurns = 100
	var worst, secondWorst time.Duration
	for i := range min(len(starts)-1, latestTurns) {
		delay := delayOf(starts, i, period)
		secondWorst = max(secondWorst, min(worst, delay))
		worst = max(worst, delay)
	}
	return min(secondWorst, max(2*period, day))
}

// delayOf returns how long after it was due the start at a place came. Days off are no delay.
func delayOf(starts []time.Time, place int, period time.Duration) time.Duration {
	start := starts[place]
	isDayOff := func(turn time.Time) bool {
		return skippedWeekly(starts, turn.Add(-week), period) || skippedWeekly(starts, turn.Add(week), period)
	}
	due := starts[place+1].Add(period)
	for start.Sub(due) > period/2 && isDayOff(due) {
		due = due.Add(period)
	}
	return start.Sub(due)
}
