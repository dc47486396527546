package baseline

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var monday = time.Date(2026, 1, 5, 3, 0, 0, 0, time.UTC)

// daily makes n runs, newest first. each is given the run's number, counted from the oldest.
func daily(n int, each func(i int) (minutes float64, input int64)) []analyzer.Run {
	runs := make([]analyzer.Run, n)
	for i := range runs {
		minutes, input := each(i)
		runs[n-1-i] = analyzer.Run{
			State:    analyzer.Succeeded,
			Submit:   monday.AddDate(0, 0, i),
			Duration: time.Duration(minutes * float64(time.Minute)),
			Maps:     10,
			Input:    bytes(input),
		}
	}
	return runs
}

func bytes(n int64) analyzer.Input {
	if n < 0 {
		return analyzer.Input{}
	}
	return analyzer.Input{Amount: n, Unit: analyzer.InputBytes}
}

func near(got time.Duration, minutes float64) bool { return math.Abs(got.Minutes()/minutes-1) < 0.06 }

func TestEagleWorkedByHand(t *testing.T) {
	// 1 to 100 minutes: without the longest ten the median is 45.5. The deviations are 0.5 to 44.5
	// twice each, then 45.5 to 54.5, so the 95th is 49.5.
	runs := daily(100, func(i int) (float64, int64) { return float64(i + 1), -1 })
	runs = append([]analyzer.Run{{State: analyzer.Failed, Duration: time.Hour}}, runs...)
	if got, want := Eagle(runs), (Band{100, 45*time.Minute + 30*time.Second, 95 * time.Minute}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	// MAD is 0, and only the last 200 count.
	steady := daily(300, func(i int) (float64, int64) { return map[bool]float64{true: 500, false: 10}[i < 100], -1 })
	if got, want := Eagle(steady), (Band{200, 10 * time.Minute, 10 * time.Minute}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestThePredictionFollowsInput(t *testing.T) {
	runs := daily(40, func(i int) (float64, int64) { size := int64(100 + 50*(i%3)); return float64(size) / 5, size })
	small, _ := Expect(runs, bytes(100))
	large, _ := Expect(runs, bytes(400))
	if !near(small.Predicted, 20) || !near(large.Predicted, 80) || !near(large.Usual, 30) || !large.Sized || !large.Provisional() {
		t.Errorf("small %+v, large %+v", small, large)
	}
	flat := daily(40, func(i int) (float64, int64) { return 20, int64(100 + 50*(i%3)) })
	if e, _ := Expect(flat, bytes(400)); !near(e.Predicted, 20) {
		t.Errorf("a job whose time does not follow input: %+v", e)
	}
	if e, _ := Expect(runs, bytes(-1)); e.Sized || e.Limit < 55*time.Minute {
		t.Errorf("without input, the spread of durations must widen the limit: %+v", e)
	}
}

func TestASlowRunNeedsTenRunsAndAMarginThatMatters(t *testing.T) {
	steady := func(n int, minutes float64) []analyzer.Run {
		return daily(n, func(int) (float64, int64) { return minutes, 100 })
	}
	if _, ok := Expect(steady(9, 20), bytes(100)); ok {
		t.Error("nine runs were enough")
	}
	if e, ok := Expect(steady(10, 20), bytes(100)); !ok || !near(e.Limit, 37) {
		t.Errorf("20 minutes: %+v", e)
	}
	if e, _ := Expect(steady(100, 1), bytes(100)); !near(e.Limit, 6) || e.Provisional() {
		t.Errorf("1 minute: %+v", e)
	}
}

func TestThreeHighRunsInARowAreTheNewNormal(t *testing.T) {
	for high, want := range map[int]float64{1: 20, 2: 20, 3: 60, 30: 60} {
		runs := daily(50+high, func(i int) (float64, int64) {
			return map[bool]float64{false: 20, true: 60}[i >= 50] + float64(i%3)/4, 100
		})
		if e, _ := Expect(runs, bytes(100)); !near(e.Predicted, want) || !near(e.Limit, 1.85*want) {
			t.Errorf("after %d: %+v", high, e)
		}
	}
}

func TestProjectedInput(t *testing.T) {
	history := daily(10, func(int) (float64, int64) { return 20, 1000 })
	for _, c := range []struct {
		read     int64
		progress float64
		want     int64
	}{{0, 0, 3000}, {1000, 0.1, 10_000}, {100, 0.1, 3000}, {800, 0.8, 1000}, {700, 1, 700}} {
		job := &analyzer.Job{State: analyzer.Running, Input: bytes(c.read), Maps: analyzer.Phase{Total: 30, Progress: c.progress}}
		if got := Projected(job, history); got != bytes(c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestInputChanged(t *testing.T) {
	history := daily(20, func(i int) (float64, int64) { return 20, int64(1000 + 1000*(i%2)) })
	for input, want := range map[int64]string{8000: "", 8004: "grew", 500: "", 50: "", 20: "shrank", 0: "shrank", -1: ""} {
		change, changed := InputChanged(history, bytes(input))
		if got := map[[2]bool]string{{true, true}: "grew", {true, false}: "shrank"}[[2]bool{changed, change.Grew}]; got != want {
			t.Errorf("%d: got %q, want %q", input, got, want)
		}
	}
	history[5].Input.Amount = 0
	if _, changed := InputChanged(history, bytes(0)); changed {
		t.Error("it has read nothing before")
	}
}

func TestRegularSchedules(t *testing.T) {
	every := daily(19, func(int) (float64, int64) { return 20, 1 }) // ends on a Friday
	friday := every[0].Submit
	weekdays := slices.DeleteFunc(slices.Clone(every), func(r analyzer.Run) bool { return r.Submit.Weekday()%6 == 0 })
	byHand := append([]analyzer.Run{{Submit: friday.Add(9 * time.Hour)}}, every...)
	erratic := slices.Clone(every)
	for i := range erratic {
		erratic[i].Submit = erratic[i].Submit.Add(time.Duration(i*i%17) * time.Hour)
	}
	for name, c := range map[string]struct {
		runs []analyzer.Run
		days int
	}{"daily": {every, 1}, "weekdays": {weekdays, 3}, "rerun by hand": {byHand, 1}, "erratic": {erratic, 0}, "too few": {every[:9], 0}} {
		s, ok := Regular(c.runs)
		if ok != (c.days > 0) || ok && (!s.Due.Equal(friday.AddDate(0, 0, c.days)) || s.Late.Sub(s.Due) != 3*time.Hour) {
			t.Errorf("%s: %+v, %v", name, s, ok)
		}
	}
}
