package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestAKillThatNoSampleSawIsFoundInTheTasksAttempts(t *testing.T) {
	now := start.Add(time.Hour)
	tests := map[string]struct {
		first     analyzer.State
		endedAgo  time.Duration
		wantAgain bool
	}{
		"killed during the stall":    {first: analyzer.Killed, endedAgo: 5 * time.Minute, wantAgain: true},
		"killed a moment ago":        {first: analyzer.Killed, endedAgo: time.Minute},
		"preempted before the stall": {first: analyzer.Killed, endedAgo: 40 * time.Minute},
	}
	for name, test := range tests {
		job := spec{maps: someMaps, change: func(job *analyzer.Job) {
			retried := analyzer.MillisOf(now.Add(-test.endedAgo))
			last := &job.Maps.Tasks[len(job.Maps.Tasks)-1]
			last.State = analyzer.Running
			last.Finish = 0
			last.Attempts = []analyzer.Attempt{
				{State: test.first, Start: last.Start, Finish: retried, Host: "node1"},
				{Number: 1, State: analyzer.Running, Start: retried, Host: "node2"},
			}
			job.State = analyzer.Running
			job.Maps.Completed--
			job.Maps.Running = 1
		}}.job()
		clock := analyzer.Progress{Since: now.Add(-30 * time.Minute), Sampled: now, AMAttempt: 1}
		got := engine(t).Diagnose(Facts{Job: job, Progress: clock, Now: now})

		killsAttempt := slices.ContainsFunc(got.Outlook.Lines, func(line string) bool {
			return strings.Contains(line, "-kill-task")
		})
		wasJustKilled := test.endedAgo < 2*time.Minute
		isAgain := got.Hold.Kind == analyzer.HoldStuckAgain
		if isAgain != test.wantAgain || killsAttempt == (test.wantAgain || wasJustKilled) {
			t.Errorf("%s: %+v, with %+v", name, got.Hold, got.Outlook)
		}
		if isAgain {
			wantAll(t, name, got.Hold.Summary, "the retry of map 39 on node2", "at the same place")
		}
	}
}
