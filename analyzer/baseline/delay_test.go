package baseline

import (
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestWhenARunCountsAsMissing(t *testing.T) {
	const hour = time.Hour
	const turns = 40 // the last daily one is on a Friday
	isWeekend := func(turn int) bool { return turn%7 >= 5 }
	among := func(skipped ...int) func(int) bool {
		return func(turn int) bool { return slices.Contains(skipped, turn) }
	}
	tests := map[string]struct {
		period time.Duration
		skips  func(turn int) bool
		delays map[int]time.Duration
		byHand time.Duration // after the last turn but one
		// Both count from the last turn.
		due, late time.Duration
	}{
		"punctual": {period: day, due: day, late: 27 * hour},
		"late once": {
			period: day,
			delays: map[int]time.Duration{9: 8 * hour},
			due:    day,
			late:   27 * hour,
		},
		"late twice": {
			period: day,
			delays: map[int]time.Duration{9: 8 * hour, 20: 5 * hour},
			due:    day,
			late:   32 * hour,
		},
		"late the last but one": {
			period: day,
			delays: map[int]time.Duration{38: 10 * hour},
			due:    day,
			late:   27 * hour,
		},
		"late the last time": {
			period: day,
			delays: map[int]time.Duration{39: 10 * hour},
			due:    34 * hour,
			late:   37 * hour,
		},
		"run by hand before the last turn": {
			period: day,
			byHand: 15 * hour,
			due:    day,
			late:   27 * hour,
		},
		"one turn skipped":  {period: day, skips: among(9), due: day, late: 27 * hour},
		"two turns skipped": {period: day, skips: among(9, 20), due: day, late: 51 * hour},
		"two long outages": {
			period: day,
			skips:  among(3, 4, 5, 6, 24, 25, 26, 27),
			due:    day,
			late:   75 * hour,
		},
		"weekends off": {period: day, skips: isWeekend, due: 3 * day, late: 75 * hour},
		"weekends and one holiday off": {
			period: day,
			skips:  func(turn int) bool { return isWeekend(turn) || turn == 16 },
			due:    3 * day,
			late:   75 * hour,
		},
		"hourly": {period: hour, due: hour, late: 75 * time.Minute},
		"hourly, two turns skipped": {
			period: hour,
			skips:  among(9, 20),
			due:    hour,
			late:   135 * time.Minute,
		},
	}
	for name, test := range tests {
		var history []analyzer.Run
		for turn := turns - 1; turn >= 0; turn-- {
			if test.skips == nil || !test.skips(turn) {
				submit := monday.Add(time.Duration(turn)*test.period + test.delays[turn])
				history = append(history, analyzer.Run{Submit: submit})
			}
		}
		last := monday.Add((turns - 1) * test.period)
		if test.byHand > 0 {
			history = slices.Insert(history, 1, analyzer.Run{Submit: last.Add(test.byHand - test.period)})
		}
		schedule, isRegular := Regular(history)
		if !isRegular || schedule.Due.Sub(last) != test.due || schedule.Late.Sub(last) != test.late {
			t.Errorf("%s: regular %v, due after %v, late after %v",
				name, isRegular, schedule.Due.Sub(last), schedule.Late.Sub(last))
		}
	}
}
