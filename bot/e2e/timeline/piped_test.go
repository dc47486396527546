package timeline_test

import (
	"strings"
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestANoticePipedToDiagnoseIsSearchedForNames(t *testing.T) {
	t.Parallel()
	const notice = "Task Failed\nDag: sales\nTask: daily_orders\n"
	site := rig.NewSite(t, "", "")
	rig.Want(t, site.Pipe(notice, "diagnose", "-").Err, "there is no job id")
	site.Run("import", site.Write("runs.csv", "job_id,name,user,state,start,duration_seconds\n"+
		"job_1700000000000_0001,daily_orders,ana,SUCCEEDED,2026-01-01T01:00:00Z,600\n"))

	for _, text := range []string{notice, notice + strings.Repeat("and so on\n", 5000), "daily_orders\n"} {
		rig.Want(t, site.Pipe(text, "diagnose", "-").Out, "job_1700000000000_0001", "That message names daily_orders")
	}
	rig.Want(t, site.Pipe("Task: payroll\n", "diagnose", "-").Err, "there is no job id")
	// Nobody would notice a guess in a pipeline.
	rig.Want(t, site.Pipe(notice, "diagnose", "-", "--fail-on", "warning").Err, "there is no job id")
}
