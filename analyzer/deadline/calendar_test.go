package deadline

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestACalendarLearnsTheDaysOnWhichAJobRuns(t *testing.T) {
	isWorkingDay := func(d date) bool { return !d.isWeekend() }
	for name, c := range map[string]struct {
		runs   func(date) bool
		learns date // days
	}{
		"daily":        {func(date) bool { return true }, 8},
		"working days": {isWorkingDay, 8},
		"weekly":       {func(d date) bool { return d%7 == 3 }, 15},
		"thrice a week": {func(d date) bool {
			weekday := d.midnight().Weekday()
			return weekday == time.Monday || weekday == time.Wednesday || weekday == time.Friday
		}, 15},
		"every second day": {func(d date) bool { return d%2 == 0 }, 9},
		"fortnightly":      {func(d date) bool { return d%14 == 0 }, 57},
		"the first":        {func(d date) bool { return d.midnight().Day() == 1 }, 63},
		"first and 15th":   {func(d date) bool { return d.midnight().Day() == 1 || d.midnight().Day() == 15 }, 63},
		"month's end":      {func(d date) bool { return (d + 1).midnight().Day() == 1 }, 93},
		// From May to July 2026 that is the first of the month, and nothing can tell the two apart.
		"first working day": {func(d date) bool { return workingDayOfMonth(d.midnight()) == 1 }, 215},
		"second Tuesday": {func(d date) bool {
			return d.midnight().Weekday() == time.Tuesday && (d.midnight().Day()-1)/7 == 1
		}, 93},
	} {
		first := dateOf(monday)
		var ran calendar
		for day := first; day < first+400; day++ {
			for len(ran) > 0 && (day-ran[0]).wall() > Memory {
				ran = ran[1:]
			}
			if day-first >= c.learns && ran.expects(day) != c.runs(day) {
				t.Errorf("%s: on %s it is expected: %v", name, day.midnight().Format("Mon 2 Jan 2006"), !c.runs(day))
			}
			if c.runs(day) {
				ran = append(ran, day)
			}
		}
	}
}

func TestWhatACalendarExpectsAfterFewOrMissedRuns(t *testing.T) {
	// Each has a letter a day from a Monday, x for a run. The question is about the day after.
	for days, want := range map[string]bool{
		"x":                     false,
		"xx":                    true,
		"xxxxx":                 false,
		".xxxxx":                false, // it starts after midnight on working nights
		".xxxxx.":               false,
		".xxxxx..":              true,
		"xxxxx..":               true,
		"xxxxxxxxxx.xxxxxx":     true, // a holiday a week ago
		"xxxxxxxxxxxxxx..":      true,
		"xxxxxxxxxxxxxx...":     false, // retired
		"xxxxx..xxxxx...":       true,
		"x......":               false,
		"x......x......":        true,
		"x......x......x.x....": true,
	} {
		var ran calendar
		for i, letter := range days {
			if letter == 'x' {
				ran = append(ran, dateOf(monday)+date(i))
			}
		}
		if got := ran.expects(dateOf(monday) + date(len(days))); got != want {
			t.Errorf("after %s: %v", days, got)
		}
	}
}

func TestAJobThatRunsOnDaysAtRandomIsSeldomExpected(t *testing.T) {
	const days = 5000
	random := rand.New(rand.NewPCG(1, 2))
	for _, oneIn := range []int{2, 4, 10} {
		var ran calendar
		wrong := 0
		for day := dateOf(monday); day < dateOf(monday)+days; day++ {
			for len(ran) > 0 && (day-ran[0]).wall() > Memory {
				ran = ran[1:]
			}
			if random.IntN(oneIn) == 0 {
				ran = append(ran, day)
			} else if ran.expects(day) {
				wrong++
			}
		}
		if wrong > days/50 {
			t.Errorf("running one day in %d, it was expected in vain on %d of %d", oneIn, wrong, days)
		}
	}
}
