package rules

import (
	"maps"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var busyStage = shuffled(tasksOf(200, 12*time.Second, 50*mb))

func TestGCInSpark(t *testing.T) {
	collecting := afterScan(busyStage.with(counters{gcCounter: 200 * 4000}))
	checkSparkCases(t, "gc", map[string]sparkCase{
		"a third of the time": {
			run:   sparkRun{stages: collecting},
			says:  []string{"33% of the tasks' time", "about 50 seconds sooner"},
			lines: []string{"executor.memory=8g"},
		},
		"near YARN's limit": {
			run:   sparkRun{stages: collecting, conf: properties{"yarn.scheduler.maximum-allocation-mb": "7168"}},
			says:  []string{"Give executors a heap of 6.2 GiB"},
			lines: []string{"executor.memory=6400m"},
		},
		"local mode": {
			run:   sparkRun{stages: collecting, executors: 1, conf: properties{"spark.master": "local[2]"}},
			says:  []string{"Give the driver a heap of 2 GiB"},
			lines: []string{"driver.memory=2g"},
		},
		"a heap that is large already": {
			run:  sparkRun{stages: collecting, conf: properties{"spark.executor.memory": "30g"}},
			says: []string{"Create fewer objects"},
		},
		"a heap that is very large": {
			run:  sparkRun{stages: collecting, conf: properties{"spark.executor.memory": "48g"}},
			says: []string{"Create fewer objects", "48 GiB is large already"},
		},
		"an empty heap": {
			run:  sparkRun{stages: collecting, peakHeap: 500},
			says: []string{"A larger heap would not help"},
		},
		"much against CPU time, which leaves out Python's": {
			run: sparkRun{stages: afterScan(busyStage.with(counters{gcCounter: 100_000, "CPU_MILLISECONDS": 200_000}))},
		},
	})
}

func TestOversizedExecutors(t *testing.T) {
	large := properties{"spark.executor.memory": "20g"}
	python := properties{"spark.executor.memory": "20g", "spark.yarn.isPython": "true"}
	stages := afterScan(busyStage)
	checkSparkCases(t, "oversized-containers", map[string]sparkCase{
		"a tenth is used": {
			run:   sparkRun{stages: stages, conf: large, peakHeap: 2000},
			says:  []string{"of 20 GiB", "minutes of container time"},
			lines: []string{"executor.memory=3g"},
		},
		"Python keeps its room": {
			run:   sparkRun{stages: stages, conf: python, peakHeap: 2000},
			says:  []string{"a heap of 3 GiB"},
			lines: []string{"executor.memory=3g", "executor.memoryOverhead=2048"},
		},
		"no peak was recorded": {run: sparkRun{stages: stages, conf: large}},
		"most is used":         {run: sparkRun{stages: stages, conf: large, peakHeap: 15000}},
		"a shell":              {run: sparkRun{name: "Spark shell", stages: stages, conf: large, peakHeap: 2000}},
		"it spills": {
			run: sparkRun{stages: afterScan(busyStage.with(spilling(mb, mb))), conf: large, peakHeap: 2000},
		},
		"local mode": {
			run: sparkRun{stages: stages, conf: properties{"spark.master": "local[*]"}, peakHeap: 100},
		},
	})
}

func TestExecutorsNearTheirLimit(t *testing.T) {
	stages := afterScan(busyStage)
	checkSparkCases(t, "memory-near-limit", map[string]sparkCase{
		"resident memory": {
			run:   sparkRun{stages: stages, peak: 4500},
			says:  []string{"warning", "of 4.5 GiB"},
			lines: []string{"executor.memoryOverhead=1536"},
		},
		"under its older name": {
			run:   sparkRun{version: "2.2.0", stages: stages, peak: 4500},
			says:  []string{"of memory overhead"},
			lines: []string{"yarn.executor.memoryOverhead=1536"},
		},
		"a heap full of garbage": {run: sparkRun{stages: stages, peakHeap: 4090}},
	})
	checkSparkCases(t, "heap-mismatch", map[string]sparkCase{
		"the usual overhead": {run: sparkRun{stages: stages}},
	})
}

func dynamically(conf properties) properties {
	all := properties{dynamicKey: "true"}
	maps.Copy(all, conf)
	return all
}

func TestIdleExecutors(t *testing.T) {
	// The tasks cannot be divided, since each has one row.
	narrow := []sparkStage{reading(tasksOf(8, time.Second, mb)), shuffled(tasksOf(4, 5*time.Minute, 100))}
	checkSparkCases(t, "idle-executors", map[string]sparkCase{
		"more cores than tasks": {
			run:   sparkRun{executors: 20, stages: narrow},
			says:  []string{"busy for 10% of the time", "Use 2 executors", "of container time"},
			lines: []string{"executor.instances=2"},
		},
		"dynamic allocation with a high floor": {
			run:  sparkRun{executors: 20, stages: narrow, conf: dynamically(properties{fewestExecutorsKey: "20"})},
			says: []string{"Allow at most 2 executors"},
			lines: []string{
				"dynamicAllocation.maxExecutors=2",
				"dynamicAllocation.minExecutors=2",
				"executor.instances=2",
			},
		},
		"a standalone cluster": {
			run:   sparkRun{executors: 20, stages: narrow, conf: properties{"spark.master": "spark://host:7077"}},
			says:  []string{"Use 2 executors"},
			lines: []string{"cores.max=4"},
		},
		"a notebook": {run: sparkRun{name: "Zeppelin", executors: 20, stages: narrow}},
		"busy":       {run: sparkRun{stages: afterScan(busyStage)}},
		"more partitions would use them": {
			run: sparkRun{stages: afterScan(shuffled(tasksOf(2, 4*time.Minute, gb))), conf: withPartitions("2")},
		},
		"more partitions against a spill would use them": {
			run: sparkRun{
				executors: 20,
				stages:    afterScan(shuffled(tasksOf(8, 10*time.Minute, 2*gb)).with(spilling(16*gb, 60*gb))),
				conf:      withPartitions("8"),
			},
		},
		"skew leaves them idle": {run: sparkRun{stages: afterScan(hotPartition(gb))}},
	})
}

func TestTooFewExecutors(t *testing.T) {
	stages := afterScan(busyStage)
	checkSparkCases(t, "too-few-executors", map[string]sparkCase{
		"many waves": {
			run:   sparkRun{stages: stages},
			says:  []string{"info", "Use 8 executors", "about 2 minutes sooner"},
			lines: []string{"executor.instances=8"},
		},
		"at dynamic allocation's most": {
			run:   sparkRun{stages: stages, conf: dynamically(properties{mostExecutorsKey: "4"})},
			says:  []string{"Use 8 executors"},
			lines: []string{"dynamicAllocation.maxExecutors=8"},
		},
		"it asked for more": {
			run:  sparkRun{stages: stages, conf: properties{executorCountKey: "50"}},
			says: []string{"Run it where there is room"},
		},
		"one wave":   {run: sparkRun{stages: afterScan(shuffled(tasksOf(8, 5*time.Minute, gb)))}},
		"local mode": {run: sparkRun{stages: stages, executors: 1, conf: properties{"spark.master": "local[2]"}}},
	})
}

func TestDriverTime(t *testing.T) {
	late := shuffled(tasksOf(200, time.Second, 50*mb))
	late.pause = 10 * time.Minute
	after := func(first counters) []sparkStage {
		return []sparkStage{reading(tasksOf(80, 10*time.Second, 100*mb)).with(first), late}
	}
	shuffling := after(counters{shuffleWriteCounter: gb})
	checkSparkCases(t, "driver-time", map[string]sparkCase{
		"after a collect": {
			run:   sparkRun{stages: after(counters{analyzer.CounterResultBytes: 900 * mb})},
			says:  []string{"No stage ran for 10m", "sent the driver 900 MB", "about 36 minutes of container time"},
			lines: []string{"dynamicAllocation.enabled=true", "dynamicAllocation.maxExecutors=4"},
		},
		"executors that hold a shuffle": {
			run:  sparkRun{stages: shuffling},
			says: []string{"Find what the driver does after stage 0"},
		},
		"a shuffle service that holds it for them": {
			run:   sparkRun{stages: shuffling, conf: properties{shuffleServiceKey: "true"}},
			says:  []string{"release idle executors"},
			lines: []string{"dynamicAllocation.enabled=true", "dynamicAllocation.maxExecutors=4"},
		},
		"Spark 2, without that service": {
			run:  sparkRun{version: "2.4.8", stages: after(counters{outputCounter: gb})},
			says: []string{"committing that output"},
		},
		"dynamic allocation with a high floor": {
			run:   sparkRun{stages: after(nil), conf: dynamically(properties{fewestExecutorsKey: "4"})},
			says:  []string{"keeps at least 4 executors", "of container time"},
			lines: []string{"dynamicAllocation.initialExecutors=4", "dynamicAllocation.minExecutors=0"},
		},
		"dynamic allocation that waits long": {
			run:   sparkRun{stages: after(nil), conf: dynamically(properties{idleTimeoutKey: "1h"})},
			says:  []string{"kept for 1h"},
			lines: []string{"dynamicAllocation.executorIdleTimeout=60s"},
		},
		"dynamic allocation and a cache": {
			run:   sparkRun{stages: after(nil), conf: dynamically(nil)},
			says:  []string{"cached data"},
			lines: []string{"dynamicAllocation.cachedExecutorIdleTimeout=60s"},
		},
		"dynamic allocation that gave them back": {
			run:  sparkRun{stages: after(nil), conf: dynamically(nil), change: awayInThePause},
			says: []string{"No stage ran for 10m"},
		},
		"a shell": {run: sparkRun{name: "PySparkShell", stages: shuffling}},
		"busy":    {run: sparkRun{stages: afterScan(busyStage)}},
	})

	late.pause = 3 * time.Hour
	checkSparkCases(t, "idle-executors", map[string]sparkCase{
		"they are busy whenever a stage runs": {run: sparkRun{executors: 20, stages: after(nil)}},
	})
}

// awayInThePause has the executors leave a minute after the first stage, and others come for the second.
func awayInThePause(job *analyzer.Job) {
	firstEnded := job.Graph[0].Tasks[len(job.Graph[0].Tasks)-1].Finish
	for i, executor := range job.Pool.Executors {
		job.Pool.Executors[i].Finish = firstEnded + 60_000
		executor.Start = analyzer.MillisOf(job.Graph[1].Ready)
		job.Pool.Executors = append(job.Pool.Executors, executor)
	}
}

func TestAskingForMoreExecutorsComesLast(t *testing.T) {
	findings := diagnose(t, sparkRun{stages: afterScan(busyStage), peakHeap: 500}.job()).Findings
	if len(findings) < 2 || findings[len(findings)-1].Rule != "too-few-executors" {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestAStageThatWaitsBehindAnotherDoesNotBlameTheQueue(t *testing.T) {
	late := busyStage
	late.pause = 5 * time.Minute
	submittedAtOnce := func(job *analyzer.Job) { job.Graph[1].Ready = job.Graph[0].Ready }
	submittedAfter := func(job *analyzer.Job) { job.Graph[1].Ready = job.Graph[0].Ready.Add(time.Minute) }
	checkSparkCases(t, "queue-wait", map[string]sparkCase{
		"side by side": {run: sparkRun{stages: []sparkStage{busyStage, busyStage}, change: submittedAtOnce}},
		"alone":        {run: sparkRun{stages: afterScan(late), change: submittedAfter}, says: []string{"It waited 4m"}},
	})
}

func TestTheIndicatorsForSpark(t *testing.T) {
	cpu := func(millis int64) []sparkStage {
		return afterScan(busyStage.with(counters{"CPU_MILLISECONDS": millis}))
	}
	python := properties{"spark.yarn.isPython": "true"}
	tests := []struct {
		id     string
		run    sparkRun
		status analyzer.Status
		detail string
	}{
		{id: "shuffle-per-reducer", run: sparkRun{stages: cpu(1)}, status: analyzer.OK, detail: "50 MB a task in stage 1"},
		{
			id:     "shuffle-per-reducer",
			run:    sparkRun{stages: afterScan(busyStage, shuffled(tasksOf(8, time.Hour, 11*gb)))},
			status: analyzer.Flagged,
			detail: "11 GB a task in stage 2",
		},
		{id: "shuffle-per-reducer", run: sparkRun{stages: afterScan()}, status: analyzer.Skipped, detail: "none of its"},
		{id: "bytes-per-cpu-second", run: sparkRun{stages: cpu(100_000)}, status: analyzer.OK},
		{id: "bytes-per-cpu-second", run: sparkRun{stages: cpu(100_000), conf: python}, status: analyzer.Skipped},
		{id: "bytes-per-cpu-second", run: sparkRun{stages: cpu(2_000_000), conf: python}, status: analyzer.OK},
		{id: "bytes-per-cpu-second", run: sparkRun{stages: cpu(9_000_000), conf: python}, status: analyzer.Flagged},
		{id: "hdfs-ops", run: sparkRun{stages: cpu(1)}, status: analyzer.Skipped, detail: "Spark does not record"},
		{id: "too-many-reducers", run: sparkRun{stages: cpu(1)}, status: analyzer.Skipped, detail: "too-many-partitions"},
	}
	for i, test := range tests {
		got := indicator(diagnose(t, test.run.job()), test.id)
		if got.Status != test.status {
			t.Errorf("case %d: %+v", i, got)
		}
		wantAll(t, test.id, got.Detail, test.detail)
	}
}

func TestAFixThatIsInForceIsNotAdvisedAgain(t *testing.T) {
	job := sparkRun{stages: afterScan(), conf: properties{"spark.sql.mapKeyDedupPolicy": "LAST_WIN"}}.job()
	job.State = analyzer.Failed
	job.Diagnostics = "java.lang.RuntimeException: Duplicate map key 1 was found, please check the input data."
	cause := diagnose(t, job).Failure
	if len(cause.Lines) > 0 {
		t.Errorf("it is told to set %q", cause.Lines)
	}
	wantAll(t, "the action", cause.Action, "LAST_WIN already")
}

func TestAFixStartsFromTheJobsOwnSize(t *testing.T) {
	job := sparkRun{stages: afterScan(), conf: properties{"spark.reducer.maxSizeInFlight": "1g"}}.job()
	job.State = analyzer.Failed
	job.Diagnostics = errorsWithAFix["shuffle"]
	if got := diagnose(t, job).Failure.Settings["spark.reducer.maxSizeInFlight"]; got != "512m" {
		t.Errorf("half of 1g is %q", got)
	}
}
