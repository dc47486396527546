package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func hourLongRuns() []analyzer.Run {
	input := analyzer.Input{Amount: 1e9, Unit: analyzer.InputBytes}
	return slices.Repeat([]analyzer.Run{{State: analyzer.Succeeded, Duration: time.Hour, Input: input}}, 20)
}

func TestTimeLeftGivesUpHistoryThatTheMapsRuleOut(t *testing.T) {
	for _, test := range []struct {
		elapsed  time.Duration
		progress float64
		want     string
	}{
		{50 * time.Minute, 0.25, "25% done"},
		{50 * time.Minute, 0.45, "earlier runs"}, // its reducers may be quick
		{50 * time.Minute, 0.60, "earlier runs"},
		{20 * time.Minute, 0.20, "earlier runs"},
	} {
		job := &analyzer.Job{Engine: analyzer.MapReduce, State: analyzer.Running, Start: start}
		job.Live.Progress = test.progress
		o := engine(t).Diagnose(Facts{Job: job, History: hourLongRuns(), Now: start.Add(test.elapsed)}).Outlook
		if !strings.Contains(o.Basis, test.want) {
			t.Errorf("%v done after %v: %+v", test.progress, test.elapsed, o)
		}
	}
}

func TestARunWithFarMoreInputThanEverIsNotJudgedSlow(t *testing.T) {
	for amount, want := range map[int64]bool{3e9: true, 5e9: false} {
		job := &analyzer.Job{
			Engine: analyzer.MapReduce,
			State:  analyzer.Succeeded,
			Start:  start,
			Finish: start.Add(10 * time.Hour),
			Input:  analyzer.Input{Amount: amount, Unit: analyzer.InputBytes},
		}
		findings := engine(t).Diagnose(Facts{Job: job, History: hourLongRuns(), Now: job.Finish}).Findings
		if slices.ContainsFunc(findings, func(f analyzer.Finding) bool { return f.Rule == slowRun.ID }) != want {
			t.Errorf("with %d bytes: %+v", amount, findings)
		}
	}
}
