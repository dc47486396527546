package report

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/store"
)

func TestAWeeksReportListsGrowthOverMonthsLargestFirst(t *testing.T) {
	const days = 63
	minutesByName := map[string]func(day int) int{
		"creeps":      func(day int) int { return 30 + day },
		"creeps_more": func(day int) int { return 30 + 10*day },
		"level":       func(int) int { return 30 },
		"stepped":     func(day int) int { return 30 + 60*(day/40) },
	}
	b := newBench(t)
	b.update(func(tx *store.Tx) {
		for name, minutes := range minutesByName {
			for day := range days {
				b.runs++
				start := daysAgo(days - day)
				tx.Record(&analyzer.Job{
					ID:     analyzer.JobID{Epoch: 1, Number: b.runs},
					Series: analyzer.Series{Name: name},
					State:  analyzer.Succeeded,
					Start:  start,
					Finish: start.Add(time.Duration(minutes(day)) * time.Minute),
				})
			}
		}
	})
	report, err := b.gather(t.Context(), daysAgo(7))
	if err != nil {
		t.Fatal(err)
	}

	const unknown = " Its input is unknown, so hjob cannot tell how much of that is more input."
	want := []string{
		"creeps_more: from 1h to 10h 20m in 9 weeks." + unknown,
		"creeps: from 33m to 1h 29m in 9 weeks." + unknown,
	}
	if diff := cmp.Diff(want, linesOf(report.Creeping)); diff != "" {
		t.Error(diff)
	}
	isListedTwice := func(s Slowing) bool { return s.Name == "creeps_more" }
	if !slices.ContainsFunc(report.Slower, isListedTwice) || slices.ContainsFunc(report.otherSlower(), isListedTwice) {
		t.Errorf("want it slower in the JSON only: %v, and shown %v", report.Slower, report.otherSlower())
	}
}
