package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestAStepUpIsOneMessageAndDiagnoseAgrees(t *testing.T) {
	const runs, firstSlow = 40, 30
	idOf := func(run int) string { return fmt.Sprintf("job_1700000000000_%04d", run+1) }
	var table strings.Builder
	table.WriteString("job_id,name,start,duration_seconds,user\n")
	for run := range runs {
		start := time.Date(2026, 3, 2+run, 3, 0, 0, 0, time.UTC)
		hours := 1
		if run >= firstSlow || start.Weekday() == time.Wednesday {
			hours = 3
		}
		if run >= firstSlow && start.Weekday() == time.Wednesday {
			hours = 9
		}
		fmt.Fprintf(&table, "%s,orders,%s,%d,ana\n", idOf(run), start.Format(time.RFC3339), 3600*hours)
	}
	s := rig.NewSite(t, "", "")
	s.Run("import", s.Write("generated.csv", table.String()))

	type sent struct {
		JobID  string `json:"job_id"`
		Thread bool   `json:"thread"`
	}
	var replayed struct{ Alerts []sent }
	s.JSON(&replayed, "backtest")
	want := []sent{{idOf(firstSlow), false}, {idOf(firstSlow + 1), true}, {idOf(firstSlow + 2), true}}
	if !slices.Equal(replayed.Alerts, want) {
		t.Errorf("got %v, want %v", replayed.Alerts, want)
	}
	rig.Want(t, s.Run("backtest"), "would have brought 1 alert", "2 more would have gone into the threads")

	for run := firstSlow - 8; run < runs; run++ {
		isFound := strings.Contains(s.Run("diagnose", idOf(run), "--json"), `"slow-run"`)
		isSent := slices.ContainsFunc(want, func(a sent) bool { return a.JobID == idOf(run) })
		if isFound != isSent {
			t.Errorf("run %d: diagnose finds it slow: %v; an alert is sent: %v", run, isFound, isSent)
		}
	}
}
