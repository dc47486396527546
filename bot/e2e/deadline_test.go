//go:build hadoop

package e2e

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// The job has no earlier run, so only its progress can show that it needs far longer than it has.
func TestAJobThatWillMissItsDeadlineIsReportedWhileItRuns(t *testing.T) {
	s, name := newSite(t, rig.HTTPMode, ""), unique("nightly")
	due := time.Now().UTC().Add(5 * time.Minute).Truncate(time.Minute)
	by := due.Format("15:04")
	s.Run("subscribe", name, "by", by, "--channel", rig.General)
	s.Serve()
	job := submit(t, "healthy", "mapreduce.job.name="+name, "mapreduce.job.reduces=0",
		"misbehave.rows=60000", "misbehave.map.micros=10000")

	warning := s.Await(patience, rig.General, name+" is likely to miss its "+by+" UTC deadline")
	t.Logf("%s before the deadline:\n%s", time.Until(due).Round(time.Second), warning.Visible())
	if job.Ended() || !time.Now().Before(due) {
		t.Error("the warning came too late")
	}
	rig.Want(t, warning.Visible(), job.ID, "The expected end is", "Judged from its progress alone")
}
