package baseline

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// course is a generated job: how long it takes and what it reads, by the days since its first run.
type course struct {
	every   time.Duration // a day, unless set
	days    int
	noise   float64 // of log duration
	minutes func(day float64) float64
	input   func(day float64) float64 // in gigabytes; unknown unless set
}

// runs returns them newest first. They start up to ten minutes late.
func (c course) runs(seed uint64) []analyzer.Run {
	random := rand.New(rand.NewPCG(seed, 1))
	first := time.Date(2026, 1, 5, 23, 55, 0, 0, time.UTC)
	every := c.every
	if every == 0 {
		every = units.Day
	}
	var runs []analyzer.Run
	for since := time.Duration(0); since < time.Duration(c.days)*units.Day; since += every {
		day := float64(since) / float64(units.Day)
		run := analyzer.Run{
			ID:       analyzer.JobID{Epoch: 1, Number: len(runs) + 1},
			State:    analyzer.Succeeded,
			Submit:   first.Add(since + time.Duration(random.IntN(10))*time.Minute),
			Duration: time.Duration(c.minutes(day) * math.Exp(c.noise*random.NormFloat64()) * float64(time.Minute)),
		}
		run.Finish = run.Submit.Add(run.Duration)
		if c.input != nil {
			run.Input = analyzer.Input{Amount: int64(c.input(day) * 1e9), Unit: analyzer.InputBytes}
		}
		runs = append(runs, run)
	}
	slices.Reverse(runs)
	return runs
}

func jobOf(run analyzer.Run) *analyzer.Job {
	return &analyzer.Job{ID: run.ID, State: run.State, Start: run.Submit, Finish: run.Finish, Input: run.Input}
}

func creepOfLatest(runs []analyzer.Run, since time.Time) (Creep, bool) {
	return Creeping(jobOf(runs[0]), slices.Values(runs[1:]), since)
}

// everCreeps asks once a day, as the watcher does.
func (c course) everCreeps(seed uint64) bool {
	runs := c.runs(seed)
	perDay := max(len(runs)/c.days, 1)
	for latest := len(runs) - 1; latest >= 0; latest -= perDay {
		if _, found := creepOfLatest(runs[latest:], time.Time{}); found {
			return true
		}
	}
	return false
}

func level(amount float64) func(float64) float64 { return func(float64) float64 { return amount } }

func ramp(from, to, firstDay, lastDay float64) func(float64) float64 {
	return func(day float64) float64 { return from + (to-from)*clamp((day-firstDay)/(lastDay-firstDay), 0, 1) }
}

func stepAt(day, from, to float64) func(float64) float64 { return ramp(from, to, day-0.01, day) }

func product(a, b func(float64) float64) func(float64) float64 {
	return func(day float64) float64 { return a(day) * b(day) }
}

func busyDays(count int, factor float64) func(float64) float64 {
	return func(day float64) float64 {
		if int(day)%daysPerWeek < count {
			return factor
		}
		return 1
	}
}

func busyAfternoons(day float64) float64 { return 2 + math.Sin(2*math.Pi*day) }

var creeps = map[string]course{
	"30 minutes to 2 hours":  {days: 90, noise: 0.05, minutes: ramp(30, 120, 0, 90)},
	"with much noise":        {days: 90, noise: 0.2, minutes: ramp(30, 120, 0, 90)},
	"after a level year":     {days: 120, noise: 0.1, minutes: ramp(30, 65, 80, 120)},
	"over half a year":       {days: 180, noise: 0.1, minutes: ramp(60, 105, 0, 180)},
	"under a weekly pattern": {days: 70, noise: 0.05, minutes: product(ramp(30, 60, 0, 70), busyDays(2, 3))},
	"after it was made fast": {days: 110, noise: 0.05, minutes: product(ramp(30, 75, 60, 110), stepAt(20, 3, 1))},
	"weekly":                 {every: week, days: 140, noise: 0.05, minutes: ramp(60, 130, 0, 140)},
	"every third day":        {every: 3 * units.Day, days: 90, noise: 0.05, minutes: ramp(60, 130, 0, 90)},
	"hourly": {
		every: time.Hour, days: 35, noise: 0.2, minutes: product(ramp(8, 18, 0, 35), busyAfternoons),
	},
}

var noCreeps = map[string]course{
	"level":                 {days: 120, noise: 0.1, minutes: level(30)},
	"wild":                  {days: 120, noise: 0.6, minutes: level(30)},
	"wild and weekly":       {every: week, days: 350, noise: 0.3, minutes: level(30)},
	"a clean step":          {days: 120, minutes: stepAt(40, 60, 180)},
	"a noisy step":          {days: 120, noise: 0.15, minutes: stepAt(40, 30, 60)},
	"a weekly job's step":   {every: week, days: 280, noise: 0.1, minutes: stepAt(100, 30, 60)},
	"an hourly job's step":  {every: time.Hour, days: 45, noise: 0.2, minutes: stepAt(20.5, 10, 20)},
	"a step over four days": {days: 90, noise: 0.05, minutes: ramp(30, 60, 40, 44)},
	"a step and a drift":    {days: 120, noise: 0.03, minutes: product(stepAt(60, 30, 60), ramp(1, 1.1, 0, 120))},
	"a drift and then a step": {
		every: 3 * units.Day, days: 120, noise: 0.01, minutes: product(ramp(30, 36, 0, 100), stepAt(100, 1, 2.5)),
	},
	"slow weekends":    {days: 120, noise: 0.1, minutes: product(level(30), busyDays(2, 3))},
	"slow half weeks":  {days: 120, noise: 0.1, minutes: product(level(30), busyDays(4, 2))},
	"a third slower":   {days: 120, noise: 0.03, minutes: ramp(30, 40, 0, 120)},
	"a job of seconds": {days: 90, noise: 0.05, minutes: ramp(0.2, 2, 0, 90)},
	"getting faster":   {days: 90, noise: 0.05, minutes: ramp(120, 30, 0, 90)},
	"back from a fast spell": {
		days: 150, noise: 0.03, minutes: product(stepAt(80, 60, 30), ramp(1, 2, 90, 130)),
	},
	"too young": {days: 14, minutes: ramp(30, 120, 0, 14)},
}

func TestGrowthOverWeeksIsCreep(t *testing.T) {
	for name, c := range creeps {
		for seed := range uint64(3) {
			runs := c.runs(seed)
			if _, found := CreepingLately(jobOf(runs[0]), slices.Values(runs[1:])); !found {
				t.Errorf("%s, seed %d: no creep in its last week", name, seed)
			}
		}
	}
}

func TestStepsNoiseAndPatternsAreNeverCreep(t *testing.T) {
	for name, c := range noCreeps {
		for seed := range uint64(2) {
			if c.everCreeps(seed) {
				t.Errorf("%s, seed %d: called creep", name, seed)
			}
		}
	}
}

func TestCreepIsMeasuredFromItsFirstWeekToItsLast(t *testing.T) {
	runs := course{days: 63, minutes: ramp(30, 93, 0, 63)}.runs(0)
	creep, _ := creepOfLatest(runs, time.Time{})
	if got := creep.Rise(); got != "from 33m to 1h 29m in 9 weeks" || creep.PerWeek.Round(time.Second) != 7*time.Minute {
		t.Errorf("%s, %s a week", got, creep.PerWeek)
	}
	if creep, found := creepOfLatest(runs, runs[27].Submit); found {
		t.Errorf("its last four weeks are under half as slow again, but got %s", creep.Rise())
	}
}

func TestCreepSaysHowMuchIsMoreInput(t *testing.T) {
	cases := []struct {
		input func(float64) float64
		want  string
	}{
		{want: "Its input is unknown, so hjob cannot tell how much of that is more input."},
		{input: stepAt(30, 0, 50), want: "Its input is unknown, so hjob cannot tell how much of that is more input."},
		{input: level(50), want: "None of that is more input: it still reads 50 GB."},
		{input: stepAt(30, 50, 40), want: "None of that is more input: it read 50 GB then, and reads 40 GB now."},
		{input: stepAt(30, 50, 52), want: "Next to none of that is more input: it read 50 GB then, and reads 52 GB now."},
		{input: stepAt(30, 33, 61), want: "More input explains about 50% of that: it read 33 GB then, and reads 61 GB now."},
		{input: ramp(30, 93, 0, 63), want: "More input explains all of that: it read 33 GB then, and reads 89 GB now."},
	}
	for _, c := range cases {
		runs := course{days: 63, minutes: ramp(30, 93, 0, 63), input: c.input}.runs(0)
		if creep, _ := creepOfLatest(runs, time.Time{}); creep.InputSentence() != c.want {
			t.Errorf("got %q, want %q", creep.InputSentence(), c.want)
		}
	}
}

func TestOtherStepsAndFailuresAreNoPartOfACreep(t *testing.T) {
	for name, change := range map[string]func(*analyzer.Run){
		"another step": func(run *analyzer.Run) { run.Step = "other" },
		"failed":       func(run *analyzer.Run) { run.State = analyzer.Failed },
	} {
		runs := creeps["30 minutes to 2 hours"].runs(0)
		for i := 14; i < len(runs); i++ {
			change(&runs[i])
		}
		if creep, found := creepOfLatest(runs, time.Time{}); found {
			t.Errorf("%s: got %s", name, creep.Rise())
		}
	}
}

// BenchmarkCreepOnGeneratedJobs gives, for 200 jobs of each kind, the share that is ever called creep.
func BenchmarkCreepOnGeneratedJobs(b *testing.B) {
	const jobs = 200
	for group, courses := range map[string]map[string]course{"creep": creeps, "none": noCreeps} {
		for name, c := range courses {
			b.Run(fmt.Sprintf("%s/%s", group, name), func(b *testing.B) {
				found := 0
				for b.Loop() {
					found = 0
					for seed := range uint64(jobs) {
						if c.everCreeps(seed) {
							found++
						}
					}
				}
				b.ReportMetric(100*float64(found)/jobs, "%told")
			})
		}
	}
}

func TestAMonthlyCycleIsNoCreepOnceItHasBeenSeen(t *testing.T) {
	const firstCycle = 45
	monthToDate := func(day float64) float64 { return 20 + 2*math.Mod(day, 30.4) }
	runs := course{days: 150, noise: 0.05, minutes: monthToDate}.runs(1)
	for latest := range len(runs) - firstCycle {
		if creep, found := creepOfLatest(runs[latest:], time.Time{}); found {
			t.Errorf("day %d: called creep, %s", len(runs)-latest, creep.Rise())
		}
	}
}
