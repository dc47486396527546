package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// totals is a job known only by its counts and counters.
func totals(maps, reduces int, counters analyzer.Counters) *analyzer.Job {
	return &analyzer.Job{
		Engine: analyzer.MapReduce, State: analyzer.Succeeded, Start: start, Finish: start.Add(2 * time.Hour), Counters: counters,
		Maps: analyzer.Phase{Counted: true, Total: maps}, Reduces: analyzer.Phase{Counted: true, Total: reduces},
		Settings: analyzer.Settings{"mapreduce.reduce.memory.mb": "3072"},
	}
}

func moved(bytes, cpuSeconds int64) analyzer.Counters {
	return analyzer.Counters{"FILE_BYTES_READ": 0, "FILE_BYTES_WRITTEN": bytes / 2, "S3A_BYTES_READ": bytes - bytes/2, "CPU_MILLISECONDS": cpuSeconds * 1000}
}

func TestEaglesWorkedExamples(t *testing.T) {
	shuffled := analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 19 << 40}
	for name, c := range map[string]struct {
		job    *analyzer.Job
		id     string
		status analyzer.Status
		detail string
	}{
		"job_1401947195699_0367":   {totals(9300, 4500, shuffled), "too-many-reducers", analyzer.OK, "saves 77.5 h of seeks and adds 85.1 h of spill, so keep them"},
		"the same, as published":   {totals(9000, 4500, shuffled), "too-many-reducers", analyzer.OK, "saves 75 h"},
		"job_1431213413583_506297": {totals(10, 1, moved(19_465*1024, 100)), "bytes-per-cpu-second", analyzer.Flagged, "195 KiB"},
		"job_1431213413583_517459": {totals(10, 1, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 10_709_428_036}), "shuffle-per-reducer", analyzer.Flagged, "10.7 GB"},
		"job_1431213413583_597431": {totals(10, 1, analyzer.Counters{"HDFS_READ_OPS": 55_770_000, "HDFS_WRITE_OPS": 2}), "hdfs-ops", analyzer.Flagged, "55,770,000"},
	} {
		d := diagnose(t, c.job)
		if got := indicator(d, c.id); got.Status != c.status || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%s: %s, %s", name, got.Status, got.Detail)
		}
		advises := slices.ContainsFunc(d.Findings, func(f analyzer.Finding) bool { return f.Action != "" })
		if advises != (c.status == analyzer.Flagged) {
			t.Errorf("%s: findings %+v", name, d.Findings)
		}
	}
}

func TestBothSidesOfEachLimit(t *testing.T) {
	lasting := func(d time.Duration, state analyzer.State) *analyzer.Job {
		job := totals(1, 1, nil)
		job.State, job.Submit, job.Start, job.Finish = state, start.Add(-48*time.Hour), start.Add(time.Hour-d), start.Add(time.Hour)
		return job
	}
	small := analyzer.Counters{"REDUCE_SHUFFLE_BYTES": gb}
	ops := func(reads, writes int64) *analyzer.Job {
		return totals(1, 1, analyzer.Counters{"HDFS_READ_OPS": reads / 2, "GS_READ_OPS": reads - reads/2, "HDFS_WRITE_OPS": writes, "HDFS_LARGE_READ_OPS": 99})
	}
	for _, c := range []struct {
		id          string
		ok, flagged *analyzer.Job
	}{
		{"too-many-reducers", totals(100, 1500, small), totals(100, 1501, small)},
		{
			"too-many-reducers",
			totals(10_200, 4500, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 19 << 40}),
			totals(10_300, 4500, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 19 << 40}),
		},
		{"bytes-per-cpu-second", totals(1, 1, moved(204_800*10, 10)), totals(1, 1, moved(204_800*10-1, 10))},
		{"long-running", lasting(12*time.Hour, analyzer.Succeeded), lasting(12*time.Hour+time.Millisecond, analyzer.Failed)},
		{"long-running", lasting(12*time.Hour, analyzer.Running), lasting(12*time.Hour+time.Millisecond, analyzer.Running)},
		{"shuffle-per-reducer", totals(1, 3, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 30 * gb}), totals(1, 3, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 30*gb + 1})},
		{"hdfs-ops", ops(10_000_000, 10_000_000), ops(10_000_001, 0)},
		{"hdfs-ops", ops(0, 10_000_000), ops(0, 10_000_001)},
	} {
		flagged := diagnose(t, c.flagged)
		if ok, over := indicator(diagnose(t, c.ok), c.id), indicator(flagged, c.id); ok.Status != analyzer.OK || over.Status != analyzer.Flagged {
			t.Errorf("%s: %s (%s), then %s (%s)", c.id, ok.Status, ok.Detail, over.Status, over.Detail)
		}
		if f, found := finding(flagged, c.id); !found || f.Severity == "" || f.Action == "" {
			t.Errorf("%s has no finding: %+v", c.id, flagged.Findings)
		}
	}
}

func TestNoCountPutsOverTenGigabytesOnAReducer(t *testing.T) {
	f, _ := finding(diagnose(t, totals(50_000, 9000, analyzer.Counters{"REDUCE_SHUFFLE_BYTES": 20_000 * gb})), "too-many-reducers")
	if got := f.Settings[reducesKey]; got != "2000" || f.Severity != analyzer.Warning {
		t.Errorf("%s reducers, %s", got, f.Severity)
	}
}

func TestAMissingCounterIsNeverZero(t *testing.T) {
	for name, job := range map[string]*analyzer.Job{
		"no counters":      totals(10, 2000, nil),
		"no local bytes":   totals(10, 2000, analyzer.Counters{"HDFS_BYTES_READ": 1, "CPU_MILLISECONDS": 9000, "HDFS_READ_OPS": 1}),
		"another engine":   {Engine: analyzer.Spark, State: analyzer.Running},
		"nothing is known": {Engine: analyzer.MapReduce},
	} {
		d := diagnose(t, job)
		for _, i := range d.Indicators {
			if i.ID != "long-running" && (i.Status != analyzer.Skipped || i.Detail == "" || i.Value != nil) {
				t.Errorf("%s: %+v", name, i)
			}
		}
		if len(d.Indicators) != 7 {
			t.Errorf("%s: %d indicators", name, len(d.Indicators))
		}
	}
}

func TestStalled(t *testing.T) {
	now := start.Add(time.Hour)
	quiet := func(d, ago time.Duration) analyzer.Progress {
		return analyzer.Progress{Since: now.Add(-ago - d), Sampled: now.Add(-ago)}
	}
	redoing := quiet(time.Hour, 0)
	redoing.Redoing = true
	for want, p := range map[string]analyzer.Progress{
		"skipped: there are no samples":                  {},
		"ok: nothing read or written for 15m":            quiet(15*time.Minute-time.Millisecond, 0),
		"flagged: nothing read or written for 15m":       quiet(15*time.Minute, 0),
		"ok: nothing read or written for 10m":            quiet(10*time.Minute, 10*time.Minute),
		"skipped: it was last sampled 20m ago":           quiet(20*time.Minute, 20*time.Minute),
		"flagged: no new bytes for 1h: it is redoing lo": redoing,
	} {
		job := &analyzer.Job{Engine: analyzer.MapReduce, State: analyzer.Running, Start: start}
		got := indicator(engine(t).Diagnose(Facts{Job: job, Progress: p, Now: now}), "stalled")
		if !strings.HasPrefix(string(got.Status)+": "+got.Detail, want) {
			t.Errorf("got %s: %s, want %s", got.Status, got.Detail, want)
		}
	}
}

func TestSlowerThanHistory(t *testing.T) {
	var history []analyzer.Run
	for minutes := 1; minutes <= 100; minutes++ {
		history = append(history, analyzer.Run{State: analyzer.Succeeded, Duration: time.Duration(minutes) * time.Minute})
	}
	for _, c := range []struct {
		runs int
		took time.Duration
		want analyzer.Status
	}{
		{0, time.Hour, analyzer.Skipped},
		{99, 9 * time.Hour, analyzer.Skipped},
		{100, 95 * time.Minute, analyzer.OK},
		{100, 95*time.Minute + time.Second, analyzer.Flagged},
		{100, time.Second, analyzer.OK},
	} {
		job := totals(1, 1, nil)
		job.Finish = start.Add(c.took)
		if got := indicator(engine(t).Diagnose(Facts{Job: job, History: history[:c.runs]}), "slower-than-history"); got.Status != c.want {
			t.Errorf("%+v: %s, %s", c, got.Status, got.Detail)
		}
	}
}

func TestSettingsChangeLimitsAndTurnRulesOff(t *testing.T) {
	job := spec{maps: someMaps, ofMaps: analyzer.Counters{"MAP_OUTPUT_RECORDS": 100, "SPILLED_RECORDS": 200}}.job()
	for name, c := range map[string]struct {
		rule  map[string]any
		found bool
	}{"default": {nil, true}, "off": {map[string]any{"enabled": false}, false}, "higher": {map[string]any{"ratio": int64(3)}, false}} {
		e := engine(t, func(s *Settings) {
			s.Rules, s.Indicators.LongRunning = map[string]map[string]any{"map-spill": c.rule}, units.Span(time.Minute)
		})
		d := e.Diagnose(Facts{Job: job})
		if _, found := finding(d, "map-spill"); found != c.found || indicator(d, "long-running").Status != analyzer.Flagged {
			t.Errorf("%s: %+v", name, d.Findings)
		}
	}
}
