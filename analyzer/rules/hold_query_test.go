package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestWhatHoldsAQueryUp(t *testing.T) {
	const waits, runs, done = analyzer.Waiting, analyzer.Running, analyzer.Succeeded
	untimed := &analyzer.Task{Index: 3, State: runs}
	tests := []struct {
		name    string
		state   analyzer.State
		phase   analyzer.Phase
		stalled string // in the hold; while it moves there is none
	}{
		{name: "splits", state: waits, stalled: "still computing the input splits of Map 1"},
		{
			name:    "no room",
			state:   waits,
			phase:   analyzer.Phase{Counted: true, Total: 4, Pending: 4},
			stalled: "waiting for containers for Map 1",
		},
		{
			name:    "a task whose start is unknown",
			state:   runs,
			phase:   analyzer.Phase{Counted: true, Total: 4, Completed: 3, Running: 1, Slowest: untimed},
			stalled: "Map 1 is waiting for task 3",
		},
		{name: "commit", state: done, phase: analyzer.Phase{Counted: true, Total: 4, Completed: 4}, stalled: "committing"},
	}
	now := start.Add(time.Hour)
	for _, test := range tests {
		job := &analyzer.Job{
			ID:     analyzer.JobID{Epoch: 1772452800000, Number: 1, DAG: 2},
			Engine: analyzer.Tez,
			State:  runs,
			Start:  start,
			Graph: []analyzer.Stage{
				{ID: "vertex_1772452800000_0001_2_00", Name: "Map 1", State: test.state, Phase: &test.phase},
			},
			Live: analyzer.Live{Activity: analyzer.Activity{Known: true, Stages: 2}},
		}
		if hold := engine(t).Diagnose(Facts{Job: job, Now: now}).Hold; hold != nil {
			t.Errorf("%s, at one look: %+v", test.name, hold)
		}
		progress := analyzer.Progress{}.Sample(start, job).Sample(now, job)
		hold := engine(t).Diagnose(Facts{Job: job, Progress: progress, Now: now}).Hold
		if hold == nil || !strings.Contains(hold.Summary, test.stalled) || strings.Contains(hold.Summary, "has run") {
			t.Errorf("%s: %+v", test.name, hold)
		}
	}
}

func TestOnlyAnIDOfHivesGoesIntoALineToPaste(t *testing.T) {
	const id = "hive_20260302120000_0b7c1f5e-3a52-4c0e-9d11-7f6a2c9e8b34"
	for queryID, want := range map[string]string{
		id:                    "KILL QUERY '" + id + "'; kill",
		"it's not a query id": "kill",
	} {
		outlook := cancelQuery(&analyzer.Job{QueryID: queryID}, analyzer.Outlook{Lines: []string{"kill"}})
		if got := strings.Join(outlook.Lines, " "); got != want {
			t.Errorf("%s gives %s", queryID, got)
		}
	}
}
