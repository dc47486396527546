package baseline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// load says how many times its usual 20 minutes a job's nth run takes.
type load func(n int, submit time.Time) float64

func tripledWhen(isHeavy func(n int, submit time.Time) bool) load {
	return func(n int, submit time.Time) float64 {
		if isHeavy(n, submit) {
			return 3
		}
		return 1
	}
}

// slowRunsOf generates runs with 5% of noise, and returns the numbers of those that are judged slow.
func slowRunsOf(count int, every time.Duration, times load) []int {
	random := rand.New(rand.NewPCG(1, 2))
	var history []analyzer.Run
	var slow []int
	for n := range count {
		turn := monday.Add(time.Duration(n) * every)
		start := turn.Add(time.Duration(random.IntN(90)) * time.Second)
		took := time.Duration(float64(20*time.Minute) * times(n, turn) * math.Exp(0.05*random.NormFloat64()))
		job := &analyzer.Job{State: analyzer.Succeeded, Start: start, Finish: start.Add(took)}
		if expected, ok := ExpectOf(job, history); ok && took > expected.Limit {
			slow = append(slow, n)
		}
		history = slices.Insert(history, 0, job.Run())
	}
	return slow
}

func TestAHabitIsSlowOnlyUntilItHasBeenSeenTwice(t *testing.T) {
	tests := map[string]struct {
		every   time.Duration
		isHeavy func(n int, submit time.Time) bool
		most    int
	}{
		"every six hours, of an hourly job": {
			every:   time.Hour,
			isHeavy: func(_ int, at time.Time) bool { return at.Hour()%6 == 0 },
			most:    1,
		},
		"every six hours, of four runs an hour": {
			every:   15 * time.Minute,
			isHeavy: func(_ int, at time.Time) bool { return at.Hour()%6 == 0 && at.Minute() == 0 },
			most:    2,
		},
		"every midnight": {
			every:   time.Hour,
			isHeavy: func(_ int, at time.Time) bool { return at.Hour() == 0 },
			most:    2,
		},
		"office hours": {
			every:   time.Hour,
			isHeavy: func(_ int, at time.Time) bool { return at.Hour() >= 9 && at.Hour() < 17 },
			most:    shiftRuns,
		},
		"Sundays": {
			every:   day,
			isHeavy: func(_ int, at time.Time) bool { return at.Weekday() == time.Sunday },
			most:    1,
		},
		"weekends": {
			every:   day,
			isHeavy: func(_ int, at time.Time) bool { return at.Weekday()%6 == 0 },
			most:    2,
		},
		"the first of the month": {
			every:   day,
			isHeavy: func(_ int, at time.Time) bool { return at.Day() == 1 },
			most:    2,
		},
		"the last of the month": {
			every:   day,
			isHeavy: func(_ int, at time.Time) bool { return at.Add(day).Day() == 1 },
			most:    2,
		},
		"every fifth run, which fits no cycle": {
			every:   day,
			isHeavy: func(n int, _ time.Time) bool { return n%5 == 4 },
			most:    1,
		},
	}
	for name, test := range tests {
		slow := slowRunsOf(300, test.every, tripledWhen(test.isHeavy))
		if len(slow) > test.most {
			t.Errorf("%s: runs %v are slow", name, slow)
		}
	}
}

func TestWhatIsSlowBesideHabitsAndFastSpells(t *testing.T) {
	// Runs are daily, and run 0 is on a Monday.
	const tuesday, sunday = 71, 76
	heavySundays := func(n int) float64 {
		if n%7 == 6 && n > 10 {
			return 3
		}
		return 1
	}
	fastFrom40To := func(end int) func(int) float64 {
		return func(n int) float64 {
			if n >= 40 && n < end {
				return 0.3
			}
			return 1
		}
	}
	tests := map[string]struct {
		usual func(n int) float64
		odd   map[int]float64 // runs that take so many times what is usual for them
		want  []int
	}{
		"a Tuesday as long as a Sunday": {
			usual: heavySundays,
			odd:   map[int]float64{tuesday: 3},
			want:  []int{13, 20, tuesday},
		},
		"a Sunday far longer than most": {
			usual: heavySundays,
			odd:   map[int]float64{sunday: 2.5},
			want:  []int{13, 20, sunday},
		},
		"the end of three fast runs":  {usual: fastFrom40To(43)},
		"the end of twenty fast runs": {usual: fastFrom40To(60)},
		"the end of a long fast time": {usual: fastFrom40To(75), want: []int{75, 76, 77}},
		"worse than before a fast spell": {
			usual: fastFrom40To(45),
			odd:   map[int]float64{45: 2},
			want:  []int{45},
		},
		"a relapse after a bad stretch": {
			usual: fastFrom40To(0),
			odd:   map[int]float64{30: 3, 31: 3, 32: 3, 33: 3, 42: 3},
			want:  []int{30, 31, 32, 42},
		},
	}
	for name, test := range tests {
		slow := slowRunsOf(80, day, func(n int, _ time.Time) float64 { return test.usual(n) * max(test.odd[n], 1) })
		if !slices.Equal(slow, test.want) {
			t.Errorf("%s: runs %v are slow, want %v", name, slow, test.want)
		}
	}
}

func TestAHeavyDayIsPredicted(t *testing.T) {
	history := daily(27, func(i int) (float64, int64) {
		if i%7 == 6 {
			return 60, -1
		}
		return 20, -1
	})
	sunday := &analyzer.Job{State: analyzer.Running, Submit: monday.AddDate(0, 0, 27)}
	if e, _ := ExpectOf(sunday, history); !near(e.Predicted, 60) || !near(e.Usual, 20) {
		t.Errorf("%+v", e)
	}
}
