package gate

import (
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

// ran is a run that started so many minutes after noon, and succeeded.
func ran(name string, minute int, took time.Duration) *analyzer.Job {
	start := noon.Add(time.Duration(minute) * time.Minute)
	return &analyzer.Job{
		Name:   name,
		Series: analyzer.Series{Name: name},
		State:  analyzer.Succeeded,
		Start:  start,
		Finish: start.Add(took),
	}
}

func found(rule string, severity analyzer.Severity) []analyzer.Finding {
	return []analyzer.Finding{{Rule: rule, Severity: severity}}
}

func TestWhatStopsAPipeline(t *testing.T) {
	const warning, critical = analyzer.Warning, analyzer.Critical
	const succeeded = analyzer.Succeeded
	gc := found("gc", warning)
	cases := []struct {
		name               string
		state              analyzer.State
		findings, accepted []analyzer.Finding
		level              analyzer.Severity
		want               Kind
		isNoted            bool
	}{
		{name: "a hint", state: succeeded, findings: found("gc", analyzer.Info), level: warning},
		{name: "a warning", state: succeeded, findings: gc, level: warning, want: Finding},
		{name: "a warning below the level", state: succeeded, findings: gc, level: critical},
		{name: "above the level", state: succeeded, findings: found("gc", critical), level: warning, want: Finding},
		{name: "a failure", state: analyzer.Failed, findings: found("failure", critical), level: warning, want: Failed},
		{name: "a failure with its rule off", state: analyzer.Failed, level: critical, want: Failed},
		{name: "a kill", state: analyzer.Killed, level: critical, want: Killed},
		{name: "running well", state: analyzer.Running, level: warning, isNoted: true},
		{name: "waiting", state: analyzer.Waiting, level: warning, isNoted: true},
		{name: "cut off", level: warning, isNoted: true},
		{name: "cut off, failing", findings: found("failure", critical), level: critical, want: Finding, isNoted: true},
		{name: "as in the baseline", state: succeeded, findings: gc, accepted: gc, level: warning, isNoted: true},
		{
			name:     "worse than in the baseline",
			state:    succeeded,
			findings: gc,
			accepted: found("gc", analyzer.Info),
			level:    warning,
			want:     Finding,
		},
		{name: "slower", state: succeeded, findings: found(regressionRule, warning), level: critical, want: Slower},
	}
	for _, c := range cases {
		verdict := New(c.level)
		diagnosis := analyzer.Diagnosis{Findings: c.findings}
		verdict.Judge(Run{Job: &analyzer.Job{State: c.state}, Diagnosis: diagnosis, Accepted: c.accepted})
		var got Kind
		for _, reason := range verdict.Reasons {
			got += reason.Kind
		}
		if got != c.want || verdict.Met != (c.want != "") || c.isNoted != (len(verdict.Notes) > 0) {
			t.Errorf("%s: got %+v", c.name, verdict)
		}
	}
}

func TestASessionStopsItForFailuresThatNoQueryShows(t *testing.T) {
	const oneFailed = "Session stats:submittedDAGs=2, successfulDAGs=1, failedDAGs=1, killedDAGs=0"
	good := []*analyzer.Job{{State: analyzer.Succeeded}}
	cases := []struct {
		name    string
		session analyzer.Job
		want    bool
	}{
		{name: "unseen", session: analyzer.Job{Diagnostics: oneFailed, Queries: good}, want: true},
		{name: "seen", session: analyzer.Job{Diagnostics: oneFailed, Queries: []*analyzer.Job{{State: analyzer.Failed}}}},
		{name: "its own", session: analyzer.Job{State: analyzer.Failed, Queries: good}, want: true},
		{name: "killed when idle", session: analyzer.Job{State: analyzer.Killed, Queries: good}},
	}
	for _, c := range cases {
		verdict := New(analyzer.Critical)
		verdict.JudgeSession(&c.session)
		if verdict.Met != c.want {
			t.Errorf("%s: got %+v", c.name, verdict)
		}
	}
}

func TestTolerance(t *testing.T) {
	cases := []struct {
		typed          string
		baseline, took time.Duration
		want           bool
	}{
		{typed: "50%,30s", baseline: 10 * time.Minute, took: 15 * time.Minute},
		{typed: "50%,30s", baseline: 10 * time.Minute, took: 15*time.Minute + time.Second, want: true},
		{typed: "50%,30s", baseline: 10 * time.Second, took: 40 * time.Second},
		{typed: "30s, 50 %", baseline: 10 * time.Second, took: 41 * time.Second, want: true},
		{typed: "10%", baseline: 10 * time.Second, took: 12 * time.Second, want: true},
		{typed: "2m", baseline: time.Hour, took: 63 * time.Minute, want: true},
		{typed: "2min", baseline: time.Hour, took: 63 * time.Minute, want: true},
		{typed: "1%, 5 minutes", baseline: time.Hour, took: 63 * time.Minute},
		{typed: "0%", baseline: time.Hour, took: time.Hour},
		{typed: "0%", baseline: time.Hour, took: time.Minute},
		{typed: "1e300%", baseline: time.Hour, took: 99 * time.Hour},
	}
	for _, c := range cases {
		tolerance, ok := ParseTolerance(c.typed)
		_, got := tolerance.Regression(ran("a", 0, c.took), ran("a", 0, c.baseline), noon)
		if !ok || got != c.want {
			t.Errorf("%+v: read %t, slower %t", c, ok, got)
		}
	}
	for _, typed := range []string{"", "20", "-5%", "NaN%", "Inf%", "%", "20%,", "-1m", "1,5%", "soon"} {
		if _, ok := ParseTolerance(typed); ok {
			t.Errorf("%q was taken", typed)
		}
	}
}

func TestPair(t *testing.T) {
	const unpaired = -1
	first := ran("a", 0, 9*time.Minute)
	second := ran("a", 10, time.Minute)
	third := ran("a", 20, 3*time.Minute)
	a := ran("a", 100, time.Minute)
	laterA := ran("a", 110, time.Minute)
	b := ran("b", 120, time.Minute)
	type jobs = []*analyzer.Job
	cases := []struct {
		name            string
		runs, baselines jobs
		want            []int
	}{
		{name: "alone, renamed", runs: jobs{b}, baselines: jobs{first}, want: []int{0}},
		{name: "a script", runs: jobs{laterA, a}, baselines: jobs{first, second}, want: []int{1, 0}},
		{name: "a history", runs: jobs{a}, baselines: jobs{first, second, third}, want: []int{2}},
		{name: "a job fewer", runs: jobs{a, laterA}, baselines: jobs{first, second, third}, want: []int{0, 0}},
		{name: "a new job", runs: jobs{a, b}, baselines: jobs{first}, want: []int{0, unpaired}},
	}
	for _, c := range cases {
		pairs := Pair(c.runs, c.baselines)
		var got []int
		for _, run := range c.runs {
			got = append(got, slices.Index(c.baselines, pairs[run]))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}
