package rules

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

type (
	work       = analyzer.Work
	counters   = analyzer.Counters
	properties = analyzer.Properties
)

const hadoop3 = "mapreduce.job.heap.memory-mb.ratio"

type tuningCase struct {
	rule string
	spec spec
	says []string // nothing: the rule must stay quiet
}

func tuningCases() []tuningCase {
	oneReducer := []group{{n: 1, time: 5 * time.Minute, work: work{Bytes: 4700 * mb}}}
	hotReducer := func(groups int64) []group {
		return []group{
			{n: 9, time: time.Minute, work: work{Bytes: 50 * mb, Records: 1000, Groups: 100}},
			{n: 1, time: 10 * time.Hour, work: work{Bytes: 9 * gb, Records: 180_000, Groups: groups}, host: "node77"},
		}
	}
	smallFiles := []group{{n: 2000, time: 12 * time.Second, work: work{Bytes: mb}}}
	spilling := counters{"MAP_OUTPUT_RECORDS": 40e6, "SPILLED_RECORDS": 120e6, "MAP_OUTPUT_BYTES": 40 * 400 * mb}
	sqoop := properties{"mapreduce.job.map.class": "org.apache.sqoop.mapreduce.TextImportMapper"}
	holding := func(mebibytes int64) []group {
		return []group{{n: 400, time: 5 * time.Minute, work: work{Bytes: 256 * mb, Memory: mebibytes << 20, CPU: 1000}}}
	}
	fewReducers := []group{{n: 8, time: 50 * time.Second, work: work{Bytes: gb}}}
	return []tuningCase{
		{"too-few-reducers", spec{maps: someMaps, reduces: oneReducer}, []string{"warning", "Use 8 reducers: about 4 minutes sooner", "-D mapreduce.job.reduces=8"}},
		{"too-few-reducers", spec{maps: someMaps, reduces: oneReducer, properties: properties{"pig.alias": "a"}}, []string{"PARALLEL 8"}},
		{"too-few-reducers", spec{maps: someMaps, reduces: oneReducer, change: func(j *analyzer.Job) { j.Hadoop = 1 }}, []string{"-D mapred.reduce.tasks=8"}},
		{
			"too-few-reducers",
			spec{maps: someMaps, reduces: oneReducer, properties: properties{"hive.query.string": "select a from t order by a", reducesKey: "1"}},
			[]string{"Change the query", "ORDER BY"},
		},
		{
			"too-few-reducers",
			spec{maps: someMaps, reduces: oneReducer, properties: properties{"hive.query.string": "select rank() over (order by a) from t", reducesKey: "1"}},
			[]string{"SET " + hiveBytesKey},
		},
		{"too-few-reducers", spec{maps: someMaps, reduces: oneReducer, ofReduces: counters{"REDUCE_INPUT_GROUPS": 1}}, []string{"only 1 key"}},
		{"too-few-reducers", spec{maps: someMaps, reduces: []group{{n: 20, time: time.Hour, work: work{Bytes: 5 * gb}}}, width: 10}, nil},
		{
			"small-reducers",
			spec{maps: someMaps, reduces: []group{{n: 1000, time: 8 * time.Second, work: work{Bytes: mb}}}, width: 40},
			[]string{"warning", "mapreduce.job.reduces=3"},
		},
		{"small-reducers", spec{maps: someMaps, reduces: []group{{n: 1000, time: 8 * time.Second, work: work{Bytes: mb}}}}, []string{"mapreduce.job.reduces=3"}},
		{"small-maps", spec{maps: smallFiles, width: 50}, []string{"warning", "CombineTextInputFormat"}},
		{
			"small-maps",
			spec{maps: smallFiles, width: 50, properties: properties{"mapreduce.job.inputformat.class": "a.CombineTextInputFormat"}},
			[]string{"-D " + maxSplitKey + "=250609664"},
		},
		{"small-maps", spec{maps: smallFiles, width: 50, properties: properties{"hive.query.id": "q"}}, []string{"SET hive.input.format=", "minsize.per.node"}},
		{
			"large-maps",
			spec{maps: []group{{n: 4, time: 20 * time.Minute, work: work{Bytes: 4 * gb}}}, properties: properties{minSplitKey: "4000000000"}},
			[]string{"warning", "Use about 16 maps", minSplitKey + "=1"},
		},
		{"large-maps", spec{maps: []group{{n: 4, time: time.Hour}}, ofMaps: counters{"MAP_INPUT_RECORDS": 1e9}, properties: sqoop}, []string{"--num-mappers 10"}},
		{"large-maps", spec{maps: []group{{n: 1, time: 5 * time.Hour, work: work{Bytes: 90_000}}}}, nil},
		{"data-skew", spec{maps: someMaps, reduces: hotReducer(101)}, []string{"critical", "task_1_0001_r_000009 on node77", "hot key"}},
		{"data-skew", spec{maps: someMaps, reduces: hotReducer(18_000)}, []string{"partitioner"}},
		{"too-few-reducers", spec{maps: someMaps, reduces: hotReducer(101)}, nil},
		{
			"data-skew",
			spec{maps: []group{{n: 3, time: time.Minute, work: work{Records: 10}}, {n: 1, time: time.Hour, work: work{Records: 9000}}}, properties: sqoop},
			[]string{"--split-by", "9,000 records"},
		},
		{
			"time-skew",
			spec{
				maps:       append(slices.Clone(someMaps), group{n: 1, time: 20 * time.Minute, work: someMaps[0].work}),
				properties: properties{"mapreduce.map.speculative": "false"},
			},
			[]string{"warning", "mapreduce.map.speculative=true"},
		},
		{"time-skew", spec{maps: append([]group{{n: 1, time: 4 * time.Minute, work: someMaps[0].work}}, someMaps...), width: 4}, nil},
		{
			"bad-node",
			spec{maps: append(slices.Clone(someMaps), group{n: 4, time: 15 * time.Minute, work: someMaps[0].work, host: "sick"})},
			[]string{"warning", "check sick"},
		},
		{"time-skew", spec{maps: append(slices.Clone(someMaps), group{n: 4, time: 15 * time.Minute, work: someMaps[0].work, host: "sick"})}, nil},
		{
			"map-spill",
			spec{maps: someMaps, ofMaps: spilling, properties: properties{"mapreduce.map.memory.mb": "4096", hadoop3: "0.8"}},
			[]string{"3 times", sortMBKey + "=560"},
		},
		{
			"map-spill",
			spec{maps: someMaps, ofMaps: spilling, properties: properties{"mapreduce.map.memory.mb": "512", "mapreduce.map.java.opts": "-Dx=y -Xmx400m"}},
			[]string{"memory.mb=1536", "opts=-Xmx860m", "other JVM options"},
		},
		{
			"map-spill",
			spec{maps: someMaps, reduces: fewReducers, overall: counters{"MAP_OUTPUT_RECORDS": 100, "REDUCE_INPUT_RECORDS": 100, "SPILLED_RECORDS": 200}},
			nil,
		},
		{
			"reduce-spill",
			spec{maps: someMaps, reduces: fewReducers, ofReduces: counters{"REDUCE_INPUT_RECORDS": 100, "SPILLED_RECORDS": 190}},
			[]string{factorKey + "=100"},
		},
		{
			"gc",
			spec{
				maps:       holding(900),
				ofMaps:     counters{"GC_TIME_MILLIS": 400 * 280_000, "CPU_MILLISECONDS": 400 * 300_000},
				properties: properties{"mapreduce.map.memory.mb": "1024", "mapreduce.map.java.opts": "-XX:+UseG1GC -Xms800m -Xmx800m"},
			},
			[]string{"warning", "memory.mb=2048", "'-XX:+UseG1GC -Xmx1600m'"},
		},
		{
			"oversized-containers",
			spec{maps: holding(1000), properties: properties{"mapreduce.map.memory.mb": "8192", hadoop3: "0.8"}},
			[]string{"warning", "memory.mb=1536", "-Xmx1228m"},
		},
		// The collector saw memory that the tasks had given back by their last reading.
		{
			"oversized-containers",
			spec{
				maps:       holding(1000),
				overall:    counters{"HJOB_MAP_SAMPLES": 10, "HJOB_MAP_MEMORY_KIB": 10 * 3000 << 10},
				properties: properties{"mapreduce.map.memory.mb": "8192"},
			},
			[]string{"memory.mb=4096"},
		},
		{
			"memory-near-limit",
			spec{maps: holding(2000), properties: properties{"mapreduce.map.memory.mb": "2048", hadoop3: "0.8"}},
			[]string{"warning", "memory.mb=2560", "-Xmx1639m"},
		},
		{
			"heap-mismatch",
			spec{maps: holding(1800), properties: properties{"mapreduce.map.memory.mb": "2048", "mapreduce.map.java.opts": "-Xmx2g"}},
			[]string{"warning", "-Xmx1638m"},
		},
		{
			"heap-mismatch",
			spec{maps: someMaps, properties: properties{"mapreduce.map.memory.mb": "4096", "mapred.child.java.opts": "-Xmx200m"}},
			[]string{"info", "unusable"},
		},
		{
			"map-output-compression",
			spec{maps: someMaps, reduces: fewReducers, overall: counters{"MAP_OUTPUT_BYTES": 8 * gb, "MAP_OUTPUT_MATERIALIZED_BYTES": 8 * gb}},
			[]string{"info", "compress=true", "SnappyCodec"},
		},
		{
			"map-output-compression",
			spec{
				maps:       someMaps,
				reduces:    fewReducers,
				overall:    counters{"MAP_OUTPUT_BYTES": 8 * gb, "MAP_OUTPUT_MATERIALIZED_BYTES": gb},
				properties: properties{"mapred.compress.map.output": "true", "mapreduce.map.output.compress.codec": "a.BZip2Codec"},
			},
			[]string{"slow codec"},
		},
		{"map-output-compression", spec{maps: someMaps, reduces: fewReducers, overall: counters{"MAP_OUTPUT_BYTES": mb, "MAP_OUTPUT_MATERIALIZED_BYTES": mb}}, nil},
		{
			"output-compression",
			spec{maps: holding(900), overall: counters{"HDFS_BYTES_WRITTEN": 100 * gb}, properties: properties{"mapred.output.compress": "false"}},
			[]string{"info", "SnappyCodec"},
		},
		{
			"output-compression",
			spec{
				maps:       someMaps,
				overall:    counters{"HDFS_BYTES_WRITTEN": 100 * gb},
				properties: properties{"mapred.output.compress": "true", "mapred.output.compression.codec": "a.GzipCodec"},
			},
			[]string{"cannot be split"},
		},
		{
			"combiner",
			spec{
				maps:    someMaps,
				reduces: fewReducers,
				overall: counters{"MAP_OUTPUT_RECORDS": 9e7, "COMBINE_INPUT_RECORDS": 0, "REDUCE_INPUT_GROUPS": 500, "REDUCE_OUTPUT_RECORDS": 500},
			},
			[]string{"Add a combiner"},
		},
		{
			"combiner",
			spec{
				maps:    someMaps,
				reduces: fewReducers,
				overall: counters{"MAP_OUTPUT_RECORDS": 9e7, "COMBINE_INPUT_RECORDS": 0, "REDUCE_INPUT_GROUPS": 500, "REDUCE_OUTPUT_RECORDS": 9e7},
			},
			nil,
		},
		{
			"combiner",
			spec{maps: someMaps, reduces: fewReducers, overall: counters{"MAP_OUTPUT_RECORDS": 9e7, "COMBINE_INPUT_RECORDS": 9e7, "REDUCE_INPUT_RECORDS": 88e6}},
			[]string{"Remove the combiner"},
		},
		{"slow-shuffle", shuffling(30*time.Minute, 0, 5*time.Minute), []string{"warning", "parallelcopies=20"}},
		{
			"early-reducers",
			spec{
				maps:    []group{{n: 400, time: 2 * time.Minute, work: someMaps[0].work}},
				reduces: []group{{n: 20, time: time.Minute, work: work{Bytes: 300 * mb}}},
				width:   20,
				change: func(j *analyzer.Job) {
					for i := range j.Reduces.Tasks {
						j.Reduces.Tasks[i].Start = analyzer.MillisOf(start.Add(2 * time.Minute))
					}
				},
			},
			[]string{"warning", "completedmaps=0.95", "38m"},
		},
		{"slow-maps", spec{maps: []group{{n: 40, time: 12 * time.Minute, work: work{Bytes: 64 * mb, CPU: 9000, Memory: gb}}}}, []string{"info", "waits for"}},
		{"retries", spec{maps: someMaps, change: func(j *analyzer.Job) {
			failed := analyzer.Attempt{State: analyzer.Failed, Error: "Error: Java heap space"}
			j.Maps.FailedAttempts, j.Maps.Tasks[0].Attempts = 3, append([]analyzer.Attempt{failed, failed, failed}, j.Maps.Tasks[0].Attempts...)
		}}, []string{"warning", "out of heap", "mapreduce.map.java.opts"}},
		{
			"speculation",
			spec{maps: someMaps, overall: counters{"NUM_KILLED_MAPS": 15, "MILLIS_MAPS": 50 * 90_000}},
			[]string{"mapreduce.map.speculative=false", "about 15 minutes"},
		},
		{"large-cache", spec{maps: someMaps, properties: properties{"mapreduce.job.cache.archives.filesizes": "100,600000000"}}, []string{"600 MB"}},
		{
			"queue-wait",
			spec{maps: someMaps, change: func(j *analyzer.Job) { j.Submit = start.Add(-20 * time.Minute) }},
			[]string{"warning", "waited 20m", "quieter hour"},
		},
	}
}

func TestEachRuleSaysWhatToSet(t *testing.T) {
	tested := map[string]bool{"failure": true, "slow-run": true} // which have tests of their own
	for _, c := range tuningCases() {
		d := diagnose(t, c.spec.job())
		f, found := finding(d, c.rule)
		tested[c.rule] = true
		if found != (c.says != nil) {
			t.Errorf("%s: wanted %q, and the findings are %+v", c.rule, c.says, d.Findings)
			continue
		}
		wantAll(t, c.rule, words(f), c.says...)
	}
	for _, c := range operatorCases {
		tested[c.rule] = true
	}
	for _, rule := range table {
		if !rule.IsIndicator() && rule.isFor(spec{}.job()) && !tested[rule.ID] {
			t.Errorf("%s has no case here", rule.ID)
		}
	}
}

func shuffling(fetch, merge, code time.Duration) spec {
	return spec{maps: someMaps, reduces: []group{{n: 100, time: fetch + merge + code, work: work{Bytes: gb}}}, change: func(j *analyzer.Job) {
		for _, task := range j.Reduces.Tasks {
			a := &task.Attempts[0]
			a.ShuffleFinish = a.Start + analyzer.Millis(fetch.Milliseconds())
			a.MergeFinish = a.ShuffleFinish + analyzer.Millis(merge.Milliseconds())
		}
	}}
}

func TestSlowRun(t *testing.T) {
	history := slices.Repeat([]analyzer.Run{{State: analyzer.Succeeded, Duration: 10 * time.Minute}}, 12)
	job := totals(1, 1, nil)
	f, _ := finding(engine(t).Diagnose(Facts{Job: job, History: history}), "slow-run")
	wantAll(t, "slow-run", words(f), "warning", "12x as long", "provisional")
	job.State = analyzer.Failed
	if f, found := finding(engine(t).Diagnose(Facts{Job: job, History: history}), "slow-run"); found {
		t.Errorf("a failed run was called slow: %+v", f)
	}
}

func randomSpec(random *rand.Rand) spec {
	magnitude := func(low, doublings int) int64 { return int64(low) << random.IntN(doublings) }
	phase := func() (groups []group) {
		for range 1 + random.IntN(2) {
			groups = append(groups, group{n: int(magnitude(1, 8)), time: time.Duration(magnitude(2, 13)) * time.Second,
				work: work{Bytes: magnitude(1000, 25), Records: magnitude(1, 25), Memory: magnitude(100, 7) << 20, CPU: magnitude(500, 12)}})
		}
		return groups
	}
	taskCounters := func(names ...string) counters {
		c := counters{}
		for _, name := range append(names, "SPILLED_RECORDS", "GC_TIME_MILLIS") {
			c[name] = magnitude(1000, 22)
		}
		return c
	}
	return spec{
		maps:      phase(),
		reduces:   phase(),
		width:     random.IntN(3) * 8,
		ofMaps:    taskCounters("MAP_OUTPUT_RECORDS", "MAP_OUTPUT_BYTES", "MAP_OUTPUT_MATERIALIZED_BYTES"),
		ofReduces: taskCounters("REDUCE_INPUT_RECORDS", "REDUCE_INPUT_GROUPS"),
		properties: properties{"mapreduce.map.memory.mb": whole(magnitude(512, 5)), "mapreduce.reduce.memory.mb": whole(magnitude(512, 5)),
			"mapred.child.java.opts": "-Xmx" + whole(magnitude(200, 6)) + "m", "yarn.scheduler.maximum-allocation-mb": "16384"},
	}
}

func TestFindingsAreRankedAndCanAllBeFollowedTogether(t *testing.T) {
	random, e := rand.New(rand.NewPCG(6, 6)), engine(t)
	for i := range 600 {
		s := randomSpec(random)
		job := s.job()
		findings := e.Diagnose(Facts{Job: job}).Findings
		duration, _ := job.Duration(start)
		followed := maps.Clone(s.properties)
		set := map[string]string{}
		for n, f := range findings {
			if n > 0 && f.Severity == findings[n-1].Severity && f.Worth() > findings[n-1].Worth() || f.Gain > duration || duration < time.Minute && f.Severity.Pushed() {
				t.Fatalf("job %d of %v: %+v", i, duration, findings)
			}
			if said := words(f); strings.Contains(said, "NaN") || strings.Contains(said, "%!") || strings.Contains(said, "Inf") {
				t.Fatalf("job %d: %s", i, said)
			}
			for key, value := range f.Settings {
				if set[key] != "" {
					t.Fatalf("job %d: %s and %s both set %s", i, set[key], f.Rule, key)
				}
				set[key], followed[key] = f.Rule, value
			}
		}
		var after analyzer.Job
		after.Digest(followed)
		container, _ := after.Container(analyzer.Map)
		heap, _ := after.Heap(analyzer.Map)
		resized := set[analyzer.Map.MemoryKey()] != ""
		if resized && (heap > container*81/100 || container > 16384) || set[sortMBKey] != "" && after.Settings.Number(sortMBKey, 0) > 0.7*float64(heap) {
			t.Fatalf("job %d cannot run with %v, from %v", i, followed, set)
		}
		if shuffle := float64(job.Counters["REDUCE_SHUFFLE_BYTES"]); shuffle/after.Settings.Number(reducesKey, 1e9) > 10*gb {
			t.Fatalf("job %d: %s reducers for %v bytes", i, followed[reducesKey], shuffle)
		}
	}
}
