package rules

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func changed(v vertexSpec, change func(*vertexSpec)) vertexSpec {
	change(&v)
	return v
}

func counting(v vertexSpec, counted counters) vertexSpec {
	v.counters = counted
	return v
}

var (
	loneReducer  = reducerOf("Reducer 2", "Map 1", alikeTasks(1, 8*time.Minute, 2*gb))
	tinyReducers = reducerOf("Reducer 2", "Map 1", alikeTasks(800, time.Second, 100_000))
	evenReducers = reducerOf("Reducer 2", "Map 1", alikeTasks(8, 40*time.Second, 200*mb))
	hotTask      = group{n: 1, time: 10 * time.Minute, work: work{Bytes: 6 * gb, Records: 9_000_000, Groups: 10_001}}
	hotReducers  = reducerOf("Reducer 2", "Map 1", append(alikeTasks(20, 30*time.Second, 200*mb), hotTask))

	spillingScan = counting(vertexSpec{name: "Map 1", tasks: alikeTasks(8, 50*time.Second, 200*mb)}, counters{
		"MAP_OUTPUT_RECORDS": 8_000_000,
		"MAP_OUTPUT_BYTES":   8 * 600 * mb,
		"SPILLED_RECORDS":    16_000_000,
	})
	collecting = counters{"GC_TIME_MILLIS": 8 * 20_000, "CPU_MILLISECONDS": 8 * 40_000}
)

func TestTezAdvice(t *testing.T) {
	smallSide := counting(vertexSpec{name: "Map 3", tasks: alikeTasks(1, 5*time.Second, mb)},
		counters{"MAP_OUTPUT_BYTES": 20 * mb})
	largeSide := counting(vertexSpec{name: "Map 1", tasks: alikeTasks(40, 30*time.Second, 200*mb)},
		counters{"MAP_OUTPUT_BYTES": 10 * gb})
	hotJoin := changed(hotReducers, func(v *vertexSpec) { v.parents = []string{"Map 1", "Map 3"} })
	largeJoin := reducerOf("Reducer 3", "Reducer 2", alikeTasks(790, 20*time.Second, 250*mb))
	loneMap := vertexSpec{name: "Map 1", tasks: alikeTasks(1, 4*time.Minute, 40*mb)}
	heldHeap := []group{{n: 40, time: 50 * time.Second, work: work{Bytes: 200 * mb, Memory: 600 << 20}}}
	slowTask := group{n: 1, time: 10 * time.Minute, work: work{Bytes: 200 * mb, Records: 100_000}}
	straggling := vertexSpec{name: "Map 1", tasks: append(alikeTasks(20, 30*time.Second, 200*mb), slowTask)}
	noReuse := queryOf(vertexSpec{name: "Map 1", tasks: alikeTasks(100, 8*time.Second, 100*mb)}).
		on(10).with(reuseKey, "false")
	noReuse.handover = 3 * time.Second

	tests := map[string]struct {
		query  querySpec
		rule   string
		says   []string
		lines  []string // all of them
		gainOf time.Duration
	}{
		"one reducer": {
			query: queryOf(quickScan, loneReducer),
			rule:  "too-few-reducers",
			says:  []string{"Give Reducer 2 about 8 tasks", "on the critical path", "the session's later queries"},
			lines: []string{
				"SET hive.exec.reducers.bytes.per.reducer=62000000;",
				"SET hive.exec.reducers.max=8;",
				"SET mapreduce.job.reduces=-1;",
			},
			gainOf: 7 * time.Minute,
		},
		"ORDER BY": {
			query: queryOf(quickScan, changed(loneReducer, func(v *vertexSpec) { v.fixed = true })),
			rule:  "too-few-reducers",
			says:  []string{"Change the query", "whatever is set"},
		},
		"one key": {
			query: queryOf(quickScan, counting(loneReducer, counters{"REDUCE_INPUT_GROUPS": 1})),
			rule:  "too-few-reducers",
			says:  []string{"only 1 key"},
		},
		"one reducer in Pig": {
			query: queryOf(quickScan, loneReducer).runBy("pig"),
			rule:  "too-few-reducers",
			lines: []string{"PARALLEL 8"},
		},
		"one reducer in a program": {
			query: queryOf(quickScan, loneReducer).runBy("none"),
			rule:  "too-few-reducers",
			says:  []string{"where the program creates that vertex"},
		},
		"few bytes for a reducer": {
			query: queryOf(quickScan, tinyReducers).on(10).with(hiveBytesKey, "100000"),
			rule:  "small-reducers",
			lines: []string{"SET hive.exec.reducers.bytes.per.reducer=8000000;"},
		},
		"small reducers beside a large join": {
			query: queryOf(quickScan, tinyReducers, largeJoin).on(10),
			rule:  "small-reducers",
			lines: []string{
				"SET hive.tez.auto.reducer.parallelism=true;",
				"SET hive.tez.max.partition.factor=1;",
				"SET hive.tez.min.partition.factor=0.013;",
			},
		},
		"forced small reducers beside a large join": {
			query: queryOf(quickScan, tinyReducers, changed(largeJoin, func(v *vertexSpec) {
				v.tasks = alikeTasks(800, 20*time.Second, 250*mb)
			})).on(10).with(reducesKey, "800"),
			rule: "small-reducers",
			says: []string{"a query of its own"},
		},
		"one map": {
			query:  queryOf(loneMap).with(groupCountKey, "1"),
			rule:   "large-maps",
			says:   []string{"Give Map 1 about 4 tasks", "gzip"},
			gainOf: 3 * time.Minute,
			lines: []string{
				"SET tez.grouping.max-size=10000000;",
				"SET tez.grouping.min-size=10000000;",
				"SET tez.grouping.split-count=0;",
			},
		},
		"small maps": {
			query: queryOf(vertexSpec{name: "Map 1", tasks: alikeTasks(1000, time.Second, 100_000)}).
				on(10).with(leastGroupKey, "1", mostGroupKey, "100000"),
			rule:  "small-maps",
			lines: []string{"SET tez.grouping.max-size=1073741824;", "SET tez.grouping.min-size=11000000;"},
		},
		"a hot key in GROUP BY": {
			query: queryOf(quickScan, hotReducers).named("select k, collect_list(v) from t group by k"),
			rule:  "data-skew",
			lines: []string{"SET hive.groupby.skewindata=true;"},
		},
		"a hot key in a window": {
			query: queryOf(quickScan, hotReducers).named("select rank() over (partition by k) from t"),
			rule:  "data-skew",
			says:  []string{"salt the hot key", "Reducer 2 is on the critical path"},
		},
		"a hot key in a join with a small table": {
			query: queryOf(largeSide, smallSide, hotJoin),
			rule:  "data-skew",
			lines: []string{
				"SET hive.auto.convert.join=true;",
				"SET hive.auto.convert.join.noconditionaltask.size=200000000;",
			},
		},
		"a hot key in a join that one map would have to do": {
			query: queryOf(changed(largeSide, func(v *vertexSpec) { v.tasks = alikeTasks(1, time.Second, mb) }),
				smallSide, hotJoin),
			rule: "data-skew",
			says: []string{"A map join would leave all that work to Map 1"},
		},
		"a straggler in Hive": {query: queryOf(straggling), rule: "time-skew"},
		"a straggler in a program": {
			query: queryOf(straggling).runBy("none").with("tez.task.resource.memory.mb", "2048"),
			rule:  "time-skew",
			lines: []string{"-D tez.am.speculation.enabled=true"},
		},
		"spill": {
			query: queryOf(spillingScan, evenReducers),
			rule:  "map-spill",
			lines: []string{
				"SET hive.tez.container.size=2560;",
				"SET hive.tez.java.opts=-Xmx2000m;",
				"SET tez.runtime.io.sort.mb=800;",
			},
		},
		"merging": {
			query: queryOf(quickScan, counting(evenReducers,
				counters{"REDUCE_INPUT_RECORDS": 1000, "SPILLED_RECORDS": 4000})).with("tez.runtime.io.sort.factor", "10"),
			rule:  "reduce-spill",
			lines: []string{"SET tez.runtime.io.sort.factor=100;"},
		},
		"garbage": {
			query:  queryOf(quickScan, counting(evenReducers, collecting)),
			rule:   "gc",
			says:   []string{"Reducer 2"},
			lines:  []string{"SET hive.tez.container.size=4096;", "SET hive.tez.java.opts=-Xmx3276m;"},
			gainOf: 10 * time.Second,
		},
		"garbage in Pig": {
			query: queryOf(quickScan, counting(evenReducers, collecting)).runBy("pig").
				with("mapreduce.map.memory.mb", "3072"),
			rule:  "gc",
			lines: []string{"SET tez.task.launch.cmd-opts '-Xmx4914m';", "SET tez.task.resource.memory.mb '6144';"},
		},
		"garbage in LLAP": {
			query: queryOf(quickScan, counting(evenReducers, collecting)).with("hive.execution.mode", "llap"),
			rule:  "gc",
		},
		"a heap over its container": {
			query: queryOf(quickScan).with("hive.tez.java.opts", "-Xmx4g", "tez.runtime.io.sort.mb", "1700"),
			rule:  "heap-mismatch",
			lines: []string{
				"SET hive.tez.container.size=2048;",
				"SET hive.tez.java.opts=-Xmx1638m;",
				"SET tez.runtime.io.sort.mb=655;",
			},
		},
		"large containers, which must still hold the sort buffer": {
			query: queryOf(vertexSpec{name: "Map 1", tasks: heldHeap}).
				with("hive.tez.container.size", "8192", "tez.runtime.io.sort.mb", "800"),
			rule:  "oversized-containers",
			lines: []string{"SET hive.tez.container.size=2560;", "SET hive.tez.java.opts=-Xmx2048m;"},
		},
		"no reuse": {
			query:  noReuse,
			rule:   "container-reuse",
			says:   []string{"only as a session starts"},
			lines:  []string{"SET tez.am.container.reuse.enabled=true;"},
			gainOf: 9 * 6 * time.Second,
		},
		"a wait for containers": {
			query:  queryOf(quickScan, changed(evenReducers, func(v *vertexSpec) { v.late = 5 * time.Minute })),
			rule:   "queue-wait",
			says:   []string{"Reducer 2 waited longest"},
			gainOf: 5 * time.Minute,
		},
	}
	for name, test := range tests {
		d := diagnose(t, test.query.job())
		f, found := finding(d, test.rule)
		if !found {
			t.Errorf("%s: no %s among %+v", name, test.rule, d.Findings)
			continue
		}
		wantAll(t, name, words(f), test.says...)
		if !slices.Equal(f.Lines, test.lines) {
			t.Errorf("%s: it sets %q, not %q: %s", name, f.Lines, test.lines, words(f))
		}
		isNear := (f.Gain - test.gainOf).Abs() <= test.gainOf/10
		if test.gainOf > 0 && (!isNear || f.GainLow >= f.Gain || f.GainHigh <= f.Gain) {
			t.Errorf("%s: it gains %v (%v to %v), not %v", name, f.Gain, f.GainLow, f.GainHigh, test.gainOf)
		}
	}
}

func TestTezQueriesThatNeedNoAdvice(t *testing.T) {
	longScan := vertexSpec{name: "Map 3", tasks: alikeTasks(30, 14*time.Minute, 200*mb)}
	waitsForBroadcast := vertexSpec{name: "Map 4", parents: []string{"Map 3"}, early: true,
		tasks: alikeTasks(2, 5*time.Second, 100*mb)}
	fullHeap := counting(vertexSpec{name: "Map 1", tasks: []group{
		{n: 8, time: 10 * time.Second, work: work{Bytes: 200 * mb, Memory: 4000 << 20}},
	}}, counters{"COMMITTED_HEAP_BYTES": 8 * 4000 << 20, "PHYSICAL_MEMORY_BYTES": 8 * 4000 << 20})
	coldStart := group{n: 1, time: 15 * time.Second, work: work{Bytes: 200 * mb, Records: 100_000}}

	for name, query := range map[string]querySpec{
		"even tasks": queryOf(quickScan, evenReducers),
		"a reducer that waits for its input": queryOf(longScan,
			vertexSpec{name: "Reducer 2", parents: []string{"Map 3"}, early: true, tasks: alikeTasks(1, time.Second, mb)}),
		"a map that waits for a broadcast": queryOf(longScan, waitsForBroadcast),
		"one reducer off the path":         queryOf(quickScan, loneReducer, longScan),
		"skew off the path":                queryOf(quickScan, hotReducers, longScan),
		"one reducer with no room for more": queryOf(
			vertexSpec{name: "Map 1", tasks: alikeTasks(8, 15*time.Second, 200*mb)}, loneReducer).on(1),
		"a spill with no sort":             queryOf(spillingScan),
		"a larger heap that the query set": queryOf(fullHeap),
		"a new container's slow first task": queryOf(
			vertexSpec{name: "Map 1", tasks: append(alikeTasks(8, time.Second, 200*mb), coldStart)}),
	} {
		for _, f := range diagnose(t, query.job()).Findings {
			t.Errorf("%s: %s: %s", name, f.Rule, words(f))
		}
	}
}

// Hive's estimate is not recorded, so the settings must give the count for any that fits the run.
func TestHiveReducerSettingsHoldForAnyEstimate(t *testing.T) {
	f, _ := finding(diagnose(t, queryOf(quickScan, loneReducer).job()), "too-few-reducers")
	each, _ := strconv.ParseFloat(f.Settings[hiveBytesKey], 64)
	most, _ := strconv.ParseFloat(f.Settings[hiveMostKey], 64)
	for _, estimate := range []float64{0.5 * gb, 2 * gb, 500 * gb} {
		if count := min(math.Ceil(estimate/each), most); count != 8 {
			t.Errorf("an estimate of %v gives %v reducers", estimate, count)
		}
	}
}

func TestMoreReducersTakeNoneFromALargerVertex(t *testing.T) {
	join := reducerOf("Reducer 3", "Reducer 2", alikeTasks(300, 20*time.Second, 250*mb))
	f, _ := finding(diagnose(t, queryOf(quickScan, loneReducer, join).job()), "too-few-reducers")
	if f.Settings[hiveMostKey] != "300" || f.Settings[reducesKey] != "" {
		t.Errorf("it sets %v", f.Settings)
	}
}

func TestSmallSplitsAreNotForcedOnALargeScan(t *testing.T) {
	slowLookup := vertexSpec{name: "Map 3", tasks: alikeTasks(1, 2*time.Minute, 400_000)}
	largeScan := vertexSpec{name: "Map 1", parents: []string{"Map 3"}, tasks: alikeTasks(100, 30*time.Second, 500*mb)}
	f, _ := finding(diagnose(t, queryOf(slowLookup, largeScan).on(20).job()), "large-maps")
	if f.Settings != nil || !strings.Contains(f.Action, "a query of its own") {
		t.Errorf("%v: %s", f.Settings, words(f))
	}
}

func TestTezIndicators(t *testing.T) {
	wideScan := vertexSpec{name: "Map 1", tasks: alikeTasks(500, 10*time.Second, 200*mb)}
	broadcast := counting(quickScan, counters{"REDUCE_SHUFFLE_BYTES": 800 * gb})
	tests := []struct {
		job       *analyzer.Job
		indicator string
		status    analyzer.Status
		says      string
	}{
		{
			job:       queryOf(wideScan, reducerOf("Reducer 2", "Map 1", alikeTasks(3000, time.Second, mb))).job(),
			indicator: "too-many-reducers", status: analyzer.Flagged, says: "3,000 tasks in Reducer 2",
		},
		{
			job:       queryOf(quickScan, reducerOf("Reducer 2", "Map 1", alikeTasks(2, time.Hour, 30*gb))).job(),
			indicator: "shuffle-per-reducer", status: analyzer.Flagged, says: "30 GB a task in Reducer 2",
		},
		{job: queryOf(broadcast).job(), indicator: "shuffle-per-reducer", status: analyzer.Skipped, says: "none of"},
		{job: queryOf(quickScan).job(), indicator: "too-many-reducers", status: analyzer.Skipped, says: "no vertex"},
		{
			job:       &analyzer.Job{Engine: analyzer.Tez, State: analyzer.Succeeded},
			indicator: "hdfs-ops", status: analyzer.Skipped, says: "for each query",
		},
	}
	for _, test := range tests {
		indicators := diagnose(t, test.job).Indicators
		got := indicators[slices.IndexFunc(indicators, func(i analyzer.Indicator) bool { return i.ID == test.indicator })]
		if got.Status != test.status || !strings.Contains(got.Detail, test.says) {
			t.Errorf("%s is %s (%s), not %s (%s)", got.ID, got.Status, got.Detail, test.status, test.says)
		}
	}
}

func TestTezFailuresAreFixedWhereTheToolLooks(t *testing.T) {
	const heap = "java.lang.OutOfMemoryError: Java heap space"
	tests := []struct {
		query querySpec
		error string
		says  []string
		never string
	}{
		{
			query: queryOf(quickScan).with("hive.tez.container.size", "-1", "mapreduce.map.memory.mb", "3072"),
			error: heap,
			says:  []string{"SET hive.tez.container.size=6144;", "SET hive.tez.java.opts=-Xmx4914m;", "of Map 1"},
			never: "new session",
		},
		{
			query: queryOf(quickScan).runBy("none"),
			error: heap,
			says:  []string{"-D tez.task.resource.memory.mb=2048", "-D tez.task.launch.cmd-opts=-Xmx1638m"},
			never: "hive",
		},
		{
			query: queryOf(quickScan).with("tez.runtime.io.sort.mb", "400"),
			error: heap + "\n\tat org.apache.tez.runtime.library.common.sort.impl.PipelinedSorter.<init>(P.java:1)",
			says:  []string{"SET tez.runtime.io.sort.mb=200;"},
			never: "hive.tez",
		},
		{
			query: queryOf(quickScan),
			error: "AttemptID:attempt_1_0001_1_00_000000_0 Timed out after 300 secs",
			says:  []string{"SET tez.task.timeout-ms=900000;", "new session"},
			never: "stuck",
		},
		{
			query: queryOf(quickScan),
			error: "Attempt failed because it appears to make no progress for 600000ms",
			says:  []string{"SET tez.task.progress.stuck.interval-ms=1800000;"},
			never: "timeout-ms",
		},
	}
	for _, test := range tests {
		job := test.query.job()
		job.State = analyzer.Failed
		job.Failures = []analyzer.FailedAttempt{{ID: "attempt_1_0001_1_00_000000_0", Error: test.error}}
		f, _ := finding(diagnose(t, job), "failure")
		wantAll(t, test.error, words(f), test.says...)
		if strings.Contains(words(f), test.never) {
			t.Errorf("%s: it says %q: %s", test.error, test.never, words(f))
		}
	}
}
