package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// These tests are about when a rule must keep quiet, or keep its voice down.

func TestSeverityNeedsAGainThatIsLargeAndAShareOfTheRun(t *testing.T) {
	tests := []struct {
		gain     gain
		duration time.Duration
		want     analyzer.Severity
	}{
		{gain: gain{wall: 2 * time.Minute}, duration: 10 * time.Minute, want: analyzer.Warning},
		{gain: gain{wall: 2 * time.Minute}, duration: 11 * time.Minute, want: analyzer.Info},
		{gain: gain{wall: 119 * time.Second}, duration: 3 * time.Minute, want: analyzer.Info},
		{gain: gain{wall: time.Hour}, duration: 2 * time.Hour, want: analyzer.Critical},
		{gain: gain{wall: time.Hour}, duration: 3 * time.Hour, want: analyzer.Warning},
		{gain: gain{containers: 9 * time.Hour}, duration: time.Hour, want: analyzer.Info},
		{gain: gain{containers: 10 * time.Hour}, duration: time.Hour, want: analyzer.Warning},
		{gain: gain{containers: 1000 * time.Hour}, duration: time.Hour, want: analyzer.Critical},
	}
	for _, test := range tests {
		if got := DefaultSettings().Findings.severity(test.gain, test.duration); got != test.want {
			t.Errorf("%+v of %v: got %s, want %s", test.gain, test.duration, got, test.want)
		}
	}
}

func TestAGuessIsOnlyInfoWhateverItsGain(t *testing.T) {
	job := spec{
		maps:    someMaps,
		reduces: []group{{n: 100, time: time.Hour}},
		overall: counters{"MAP_OUTPUT_RECORDS": 9e7, "COMBINE_INPUT_RECORDS": 0, "REDUCE_INPUT_GROUPS": 500},
	}.job()
	f, _ := finding(diagnose(t, job), "combiner")
	if f.Severity != analyzer.Info || f.ContainerGain < 10*time.Hour {
		t.Errorf("%+v", f)
	}
}

func TestAJobWithPartialCountersIsNotTuned(t *testing.T) {
	job := spec{maps: []group{{n: 2000, time: 12 * time.Second, work: work{Bytes: mb}}}}.job()
	for _, state := range []analyzer.State{analyzer.Succeeded, analyzer.Running, analyzer.Failed, analyzer.Killed} {
		job.State = state
		if _, found := finding(diagnose(t, job), "small-maps"); found != (state == analyzer.Succeeded) {
			t.Errorf("%s: found is %v", state, found)
		}
	}
}

func TestWhatALiveJobIsTold(t *testing.T) {
	now := start.Add(time.Hour)
	stuck := analyzer.Progress{Since: now.Add(-20 * time.Minute), Sampled: now}
	oneFailure := []analyzer.FailedAttempt{{ID: "attempt_1_0001_m_000001_0", Error: overContainer}}
	tests := map[string]struct {
		change   func(*analyzer.Job)
		progress analyzer.Progress
		kill     bool
		says     string
	}{
		"stalled": {
			change:   func(*analyzer.Job) {},
			progress: stuck,
			kill:     true,
			says:     "mapred job -kill job_1_0001",
		},
		"a launcher, which reads nothing": {
			change:   func(j *analyzer.Job) { j.Name = "oozie:launcher:T=hive:W=a:A=b" },
			progress: stuck,
			says:     "no sign that it is stuck",
		},
		"one failure among many tasks": {
			change: func(j *analyzer.Job) {
				j.Failures = oneFailure
				j.Maps.FailedAttempts = 1
			},
			says: "no sign that it is stuck",
		},
		"committing its output": {
			change:   func(j *analyzer.Job) { j.Maps.Completed = j.Maps.Total },
			progress: stuck,
			says:     "half moved",
		},
	}
	for name, test := range tests {
		job := &analyzer.Job{
			ID:     analyzer.JobID{Epoch: 1, Number: 1},
			Engine: analyzer.MapReduce,
			State:  analyzer.Running,
			Start:  start,
			Maps:   analyzer.Phase{Counted: true, Total: 40, Completed: 30, Running: 10},
		}
		test.change(job)
		outlook := engine(t).Diagnose(Facts{Job: job, Progress: test.progress, Now: now}).Outlook
		if outlook.Kill != test.kill {
			t.Errorf("%s: %+v", name, outlook)
		}
		wantAll(t, name, outlook.Advice+strings.Join(outlook.Lines, " "), test.says)
	}
}

func TestAJobWithoutAMasterIsKilledThroughYARN(t *testing.T) {
	job := &analyzer.Job{ID: analyzer.JobID{Epoch: 1, Number: 1}, Engine: analyzer.MapReduce, State: analyzer.Waiting}
	if got := killJobCommand(job); got != "yarn application -kill application_1_0001" {
		t.Error(got)
	}
}

func TestANodeIsBadOnlyIfItStandsOut(t *testing.T) {
	tests := map[string]struct {
		nodes []analyzer.Node
		want  bool
	}{
		"most of its attempts": {nodes: []analyzer.Node{{Attempts: 7, Failed: 4}, {Failed: 1}}, want: true},
		"half of its attempts": {nodes: []analyzer.Node{{Attempts: 8, Failed: 4}}},
		"others fail too":      {nodes: []analyzer.Node{{Attempts: 4, Failed: 4}, {Failed: 1}, {Slow: 1}}},
		"too few to tell":      {nodes: []analyzer.Node{{Attempts: 2, Failed: 2}}},
	}
	for name, test := range tests {
		job := spec{maps: someMaps}.job()
		job.Nodes = test.nodes
		if _, found := finding(diagnose(t, job), "bad-node"); found != test.want {
			t.Errorf("%s: found is %v", name, found)
		}
	}
}

func TestNoHeapIsAdvisedThatYARNWouldRefuse(t *testing.T) {
	job := spec{
		maps:   someMaps,
		ofMaps: counters{"GC_TIME_MILLIS": 40 * 60_000, "CPU_MILLISECONDS": 40 * 90_000},
		properties: properties{
			"mapreduce.map.memory.mb":              "4096",
			"yarn.scheduler.maximum-allocation-mb": "4096",
			hadoop3:                                "0.8",
		},
	}.job()
	if f, found := finding(diagnose(t, job), "gc"); !found || f.Settings != nil {
		t.Errorf("%+v", f)
	}
}

var oneSlowMap = append(slices.Clone(someMaps), group{n: 1, time: 20 * time.Minute, work: someMaps[0].work})

func TestATaskThatWasRetriedIsNoStraggler(t *testing.T) {
	job := spec{maps: oneSlowMap, change: func(j *analyzer.Job) {
		task := &j.Maps.Tasks[40]
		retry := task.Finish - 90_000
		task.Attempts = []analyzer.Attempt{
			{State: analyzer.Failed, Start: task.Start, Finish: retry},
			{Number: 1, State: analyzer.Succeeded, Start: retry, Finish: task.Finish},
		}
		j.Maps.FailedAttempts = 1
	}}.job()
	findings := diagnose(t, job).Findings
	if len(findings) != 1 || findings[0].Rule != "retries" || findings[0].Gain != 1110*time.Second {
		t.Errorf("%+v", findings)
	}
}

func TestSqoopIsNotToldToSpeculate(t *testing.T) {
	job := spec{maps: oneSlowMap, properties: properties{"mapreduce.map.speculative": "false"}}.job()
	job.Tool = analyzer.Sqoop
	if f, found := finding(diagnose(t, job), "time-skew"); !found || f.Settings != nil {
		t.Errorf("%+v", f)
	}
}

func TestALongLivedApplicationIsNotBlamedForItsAge(t *testing.T) {
	job := &analyzer.Job{Engine: analyzer.Spark, Name: "Spark shell", State: analyzer.Running, Start: start}
	analyzer.Naming{}.Identify(job)
	history := slices.Repeat([]analyzer.Run{{State: analyzer.Succeeded, Duration: 10 * time.Minute}}, 12)
	findings := engine(t).Diagnose(Facts{Job: job, History: history, Now: start.Add(13 * time.Hour)}).Findings
	if len(findings) != 1 || findings[0].Rule != "long-running" || findings[0].Severity != analyzer.Info {
		t.Errorf("%+v", findings)
	}
}
