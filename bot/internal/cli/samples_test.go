package cli_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestVerdictsOnRealPublicJobs(t *testing.T) {
	histories, _ := filepath.Glob("../../../../shared/samples/jhist/*/*.jhist")
	consoles, _ := filepath.Glob("../../../../shared/samples/console/*")
	if len(histories) == 0 {
		t.Skip("the samples folder is absent")
	}
	causes := map[string]string{
		"error-state": "task-timeout", "sleep-timeout-failed": "task-timeout", "grep-shuffle-failed": "shuffle-fetch", "sqoop-launch-failed": "container-launch",
		// These are Hadoop's own test jobs, so no frame is known to be a user's.
		"hadoop-0.23-failed": "unknown", "hadoop-2.0.3-failed": "unknown", "hadoop-2.4-failed": "unknown",
		"distcp-failed-attempts.txt": "hdfs-write", "hadoop3-streaming-failed.txt": "streaming-exit",
		"hive-failed-container-memory.txt": "container-memory", "pig-failed-several-jobs.txt": "container-memory",
	}
	type finding struct {
		Rule, Severity string
		Settings       map[string]string
	}
	s := rig.NewSite(t, "", "")
	var healthy, warned []string
	for _, path := range append(histories, consoles...) {
		var d struct {
			Job struct {
				Duration int64 `json:"duration_ms"`
			}
			Findings []finding
			Failure  struct{ Cause string }
		}
		s.JSON(&d, "diagnose", path)
		name := filepath.Base(path)
		if strings.HasSuffix(name, ".jhist") {
			name = filepath.Base(filepath.Dir(path))
		}
		warns := slices.ContainsFunc(d.Findings, func(f finding) bool { return f.Severity != "info" })
		switch {
		case d.Failure.Cause != causes[name]:
			t.Errorf("%s: the cause is %q", name, d.Failure.Cause)
		case d.Failure.Cause != "":
		case name == "hive-q50-1-reducer":
			// Someone had forced one reducer on all of the query's stages, so Hive gets its own choice back.
			want := map[string]string{"hive.exec.reducers.bytes.per.reducer": "256000000", "mapreduce.job.reduces": "-1"}
			if d.Findings[0].Severity != "warning" || !maps.Equal(d.Findings[0].Settings, want) {
				t.Errorf("%s: %+v", name, d.Findings[0])
			}
		case warns && (strings.HasPrefix(name, "hive-q50") || d.Job.Duration > 0 && d.Job.Duration < 60_000):
			t.Errorf("%s: %+v", name, d.Findings)
		case d.Job.Duration >= 60_000:
			healthy = append(healthy, name)
			if warns {
				warned = append(warned, name)
			}
		}
	}
	t.Logf("%d of %d healthy jobs over a minute are warned", len(warned), len(healthy))
	if len(healthy) == 0 || 10*len(warned) > len(healthy) {
		t.Errorf("warned: %v", warned)
	}
}
