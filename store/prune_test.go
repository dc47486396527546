package store

import (
	"slices"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

func TestPruneKeepsOldRunsOnlyWhileTheirJobRecurs(t *testing.T) {
	type run struct {
		day  int
		step string
	}
	const cutoffDay = 1000
	for name, c := range map[string]struct {
		runs []run
		kept []int // days, newest first
	}{
		"stopped long ago":                         {[]run{{1, ""}, {2, ""}, {3, ""}}, nil},
		"ran for years, and stopped two years ago": {[]run{{-999, ""}, {270, ""}}, nil},
		"still runs":                               {[]run{{1, ""}, {2, ""}, {1001, ""}}, []int{1001, 2, 1}},
		"yearly":                                   {[]run{{100, ""}, {465, ""}, {830, ""}}, []int{830, 465, 100}},
		"a step that has gone": {
			[]run{{1, "old"}, {2, "old"}, {3, "new"}, {1001, "new"}},
			[]int{1001, 3},
		},
		"imported, of a live job": {[]run{{1, ""}, {2, ""}, {1001, "new"}}, []int{1001, 2, 1}},
	} {
		s := fresh(t)
		for _, r := range c.runs {
			job := thin(r.day, "orders")
			job.Labels.Step = r.step
			job.Cluster = "prod"
			record(t, s, job)
		}
		_, err := s.Prune(t.Context(), day0.AddDate(0, 0, cutoffDay))
		must(t, err)
		var kept []int
		for _, run := range read(t, s, func(tx *Tx) []analyzer.Run { return slices.Collect(tx.Runs("orders")) }) {
			kept = append(kept, run.ID.Number)
		}
		hasHandles := read(t, s, func(tx *Tx) bool { return tx.hasPrefix(handlesBucket, nil) })
		if !slices.Equal(kept, c.kept) || hasHandles != (kept != nil) {
			t.Errorf("%s: kept %v; handles: %t", name, kept, hasHandles)
		}
	}
}

func TestPruneCanEmptyAStore(t *testing.T) {
	s := fresh(t)
	var jobs []*analyzer.Job
	for number := 1; number <= 2*pruneStep; number++ {
		jobs = append(jobs, thin(number, "orders"))
	}
	record(t, s, jobs...)
	deleted, err := s.Prune(t.Context(), day0.AddDate(20, 0, 0))
	must(t, err)
	if left, err := s.Verify(); deleted != len(jobs) || left != 0 || err != nil {
		t.Errorf("deleted %d, left %d: %v", deleted, left, err)
	}
}

func TestPruneLeavesWhatIsStillInForce(t *testing.T) {
	s := fresh(t)
	cutoff := day0.AddDate(0, 0, 100)
	running := thin(1, "running")
	running.State = analyzer.Running
	shared := []*analyzer.Job{thin(2, "shell"), thin(101, "shell")}
	for _, job := range shared {
		job.Series.NoBaseline = "unrelated jobs share its name"
	}
	record(t, s, shared...)
	update(t, s, func(tx *Tx) {
		tx.SaveWatched(Watched{Job: running})
		tx.SaveAlert(alert.Alert{Key: "about a live job", At: day0, Job: running.ID})
		tx.Mute(alert.Mute{Selector: "long", At: day0, Until: cutoff.AddDate(1, 0, 0)})
		tx.Mute(alert.Mute{Selector: "over", At: day0, Until: day0})
		tx.SetMark(day0, "first-start")
		tx.SetMark(day0, "once", "diagnosis")
	})
	deleted, err := s.Prune(t.Context(), cutoff)
	must(t, err)
	update(t, s, func(tx *Tx) {
		for what, holds := range map[string]bool{
			"only the old run with no baseline goes": deleted == 1,
			"the alert stays":                        len(tx.Alerts("")) == 1,
			"one mute stays":                         len(tx.Audience().Mutes) == 1,
			"a lasting mark stays":                   !tx.Mark("first-start").IsZero(),
			"a passing mark goes":                    tx.Mark("once", "diagnosis").IsZero(),
		} {
			if !holds {
				t.Errorf("not so: %s", what)
			}
		}
	})
}
