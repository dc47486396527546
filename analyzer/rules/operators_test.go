package rules

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// planned is a Spark job of two stages on 10 cores: 0 reads, and 1 reads its shuffle.
type planned struct {
	version    string
	properties properties
	operators  []analyzer.Operator
	tasks      int           // in each stage; 200 unless set
	each       time.Duration // 10 seconds unless set
	overhead   time.Duration // the part of that outside the task's code
	skewed     bool          // one task reads a hundred times what the others do
}

func (p planned) job() *analyzer.Job {
	const cores = 10
	tasks := cmp.Or(p.tasks, 200)
	each := cmp.Or(p.each, 10*time.Second)
	job := &analyzer.Job{
		Engine:    analyzer.Spark,
		Version:   cmp.Or(p.version, "3.5.1"),
		State:     analyzer.Succeeded,
		Start:     start,
		Finish:    start,
		Operators: p.operators,
	}
	job.Pool.Executors = []analyzer.Executor{{ID: "1", Cores: cores, Start: analyzer.MillisOf(start)}}
	for id, kind := range []analyzer.TaskKind{analyzer.Map, analyzer.Reduce} {
		stage := analyzer.Stage{ID: strconv.Itoa(id), Name: "select a from t", Kind: kind, Ready: job.Finish, SQL: true}
		stage.State = analyzer.Succeeded
		stage.Phase = &analyzer.Phase{Counted: true, Total: tasks, Completed: tasks}
		stage.Counters = counters{
			analyzer.CounterTaskMillis: int64(tasks) * each.Milliseconds(),
			analyzer.CounterRunMillis:  int64(tasks) * (each - p.overhead).Milliseconds(),
		}
		if kind == analyzer.Reduce {
			stage.Parents = []string{"0"}
		}
		for i := range tasks {
			launch := stage.Ready.Add(time.Duration(i/cores) * each)
			job.Finish = launch.Add(each)
			stage.Tasks = append(stage.Tasks, analyzer.Task{
				Index:  int32(i),
				State:  analyzer.Succeeded,
				Work:   &work{Bytes: mb},
				Start:  analyzer.MillisOf(launch),
				Finish: analyzer.MillisOf(job.Finish),
			})
		}
		if p.skewed {
			stage.Tasks[0].Work.Bytes *= 100
		}
		job.Graph = append(job.Graph, stage)
	}
	all := properties{"spark.master": "yarn", "spark.driver.memory": "4g", "spark.executor.memory": "4g"}
	maps.Copy(all, p.properties)
	job.Digest(all)
	return job
}

type (
	operators = []analyzer.Operator
	side      = analyzer.JoinSide
)

func scanOf(files, each int64) operators {
	return operators{{
		Kind:     analyzer.ScanOperator,
		Name:     "Scan parquet",
		Stages:   []string{"0"},
		Files:    files,
		Bytes:    files * each,
		TaskTime: time.Duration(files) * 40 * time.Millisecond,
	}}
}

func writeOf(files, each, folders int64) operators {
	return operators{{
		Kind:    analyzer.WriteOperator,
		Stages:  []string{"1"},
		Files:   files,
		Bytes:   files * each,
		Rows:    files * 1000,
		Folders: folders,
	}}
}

func joinOf(rows int64, left, right side) operators {
	return operators{{
		Kind:   analyzer.JoinOperator,
		Name:   "SortMergeJoin",
		Stages: []string{"1"},
		Rows:   rows,
		Sides:  []side{left, right},
	}}
}

func withoutKeys(found operators) operators {
	found[0].NoKeys = true
	return found
}

func broadcastOf(size int64, took time.Duration, otherRows int64) operators {
	return operators{{
		Kind:       analyzer.BroadcastOperator,
		Stages:     []string{"0"},
		Bytes:      size,
		Rows:       size / 100,
		DriverTime: took,
		Sides:      []side{{Rows: otherRows}},
	}}
}

var (
	facts       = side{Bytes: 40 * gb, Rows: 2e9, Shuffler: "0", MayBroadcast: true}
	lookup      = side{Bytes: 30 * mib, Rows: 1e6, Source: 12 * mib, MayBroadcast: true}
	fixedByCode = analyzer.Operator{Kind: analyzer.RepartitionOperator, Stages: []string{"1"}}
	noAdaptive  = properties{"spark.sql.adaptive.enabled": "false"}
)

var operatorCases = []struct {
	rule, name string
	job        planned
	says       []string // nothing: the rule must stay quiet
	never      string
}{
	{
		rule:  "small-files-read",
		name:  "packed already",
		job:   planned{operators: scanOf(6400, 100_000), each: 2 * time.Second},
		says:  []string{"6,400 small files in stage 0 (select a from t)", "Merge them into about 5 files", "sooner"},
		never: "--conf",
	},
	{
		rule: "small-files-read",
		name: "tasks that cost much to start",
		job:  planned{operators: scanOf(6400, 100_000), each: 2 * time.Second, overhead: time.Second},
		says: []string{"Pack them into about 20 tasks", "--conf spark.sql.files.openCostInBytes=311296"},
	},
	{
		rule:  "small-files-read",
		name:  "tasks that the settings did not decide",
		job:   planned{operators: scanOf(64000, 10_000), each: 2 * time.Second, overhead: time.Second},
		says:  []string{"Merge"},
		never: "--conf",
	},
	{rule: "small-files-read", name: "large files", job: planned{operators: scanOf(6400, 50*mb)}},
	{rule: "small-files-read", name: "few files", job: planned{operators: scanOf(50, 1000)}},
	{rule: "small-files-read", name: "unknown size", job: planned{operators: scanOf(6400, 0)}},
	{rule: "small-files-read", name: "other work", job: planned{operators: scanOf(200, 1000), each: time.Minute}},

	{
		rule: "small-files-written",
		name: "every task in every folder",
		job:  planned{operators: writeOf(80_000, 20_000, 400), each: 20 * time.Second},
		says: []string{"warning", "Repartition by the partition columns", "about 400 files"},
	},
	{
		rule: "small-files-written",
		name: "adaptive execution off",
		job:  planned{operators: writeOf(200, 20_000, 0), properties: noAdaptive},
		says: []string{"--conf spark.sql.adaptive.enabled=true"},
	},
	{
		rule:  "small-files-written",
		name:  "Spark 2",
		job:   planned{operators: writeOf(200, 20_000, 0), version: "2.4.5"},
		says:  []string{"repartition(1)"},
		never: "adaptive",
	},
	{
		rule:  "small-files-written",
		name:  "the code's own number",
		job:   planned{operators: append(writeOf(200, 20_000, 0), fixedByCode), properties: noAdaptive},
		says:  []string{"repartition or coalesce to 10"},
		never: "--conf",
	},
	{
		rule: "small-files-written",
		name: "few rows allowed",
		job: planned{
			operators:  writeOf(9000, 20_000, 0),
			properties: properties{"spark.sql.files.maxRecordsPerFile": "1000"},
		},
		says: []string{"maxRecordsPerFile=0"},
	},
	{
		rule: "small-files-written",
		name: "too many folders",
		job:  planned{operators: writeOf(9000, 20_000, 9000)},
		says: []string{"a column with fewer values"},
	},
	{rule: "small-files-written", name: "a file a day", job: planned{operators: writeOf(365, 20_000, 365)}},
	{rule: "small-files-written", name: "large files", job: planned{operators: writeOf(200, 60*mb, 0)}},

	{
		rule: "missed-broadcast",
		name: "just over the threshold",
		job:  planned{operators: joinOf(1e9, facts, lookup)},
		says: []string{"warning", "in stage 1", "--conf spark.sql.autoBroadcastJoinThreshold=62914560"},
	},
	{
		rule: "missed-broadcast",
		name: "skewed",
		job:  planned{operators: joinOf(1e9, facts, lookup), skewed: true},
		says: []string{"a skewed join in stage 1", "removes the skew"},
	},
	{
		rule: "missed-broadcast",
		name: "a few rows of a large table",
		job: planned{
			operators: joinOf(1e9, facts, side{Bytes: mib, Rows: 1000, Source: 90 * gb, MayBroadcast: true}),
		},
		says:  []string{"broadcast()"},
		never: "--conf",
	},
	{
		rule:  "missed-broadcast",
		name:  "no estimate",
		job:   planned{operators: joinOf(1e9, side{Bytes: 30 * mib, Rows: 1000, MayBroadcast: true}, facts)},
		says:  []string{"broadcast()"},
		never: "--conf",
	},
	{
		rule:  "missed-broadcast",
		name:  "under the threshold already",
		job:   planned{operators: joinOf(1e9, facts, lookup), properties: properties{broadcastKey: "100m"}},
		says:  []string{"broadcast()"},
		never: "--conf",
	},
	{
		rule: "missed-broadcast",
		name: "the preserved side of an outer join",
		job:  planned{operators: joinOf(1e9, side{Bytes: 30 * mib, Rows: 1e6, Source: mib}, facts)},
	},
	{
		rule: "missed-broadcast",
		name: "a shuffle that is needed anyway",
		job:  planned{operators: joinOf(1e9, side{Bytes: 40 * gb, Rows: 1e9}, lookup)},
	},
	{
		rule: "missed-broadcast",
		name: "a small driver",
		job:  planned{operators: joinOf(1e9, facts, lookup), properties: properties{"spark.driver.memory": "300m"}},
	},
	{rule: "missed-broadcast", name: "two large sides", job: planned{operators: joinOf(1e9, facts, facts)}},

	{
		rule: "oversized-broadcast",
		name: "slower than a shuffle",
		job:  planned{operators: broadcastOf(2*gb, 3*time.Minute, 1e7)},
		says: []string{"warning", "broadcasts 2 GB", broadcastKey + "=-1", adaptiveBroadcastKey + "=10485760"},
	},
	{
		rule:  "oversized-broadcast",
		name:  "before the adaptive threshold",
		job:   planned{operators: broadcastOf(2*gb, 3*time.Minute, 1e7), version: "3.1.2"},
		says:  []string{broadcastKey + "=-1"},
		never: adaptiveBroadcastKey,
	},
	{
		rule: "oversized-broadcast",
		name: "by a hint",
		job: planned{
			operators:  broadcastOf(2*gb, time.Second, 1e9),
			properties: properties{broadcastKey: "-1"},
		},
		says:  []string{"info", "Remove the broadcast hint"},
		never: "sooner",
	},
	{
		rule: "oversized-broadcast",
		name: "worth it, with room",
		job: planned{
			operators:  broadcastOf(2*gb, 9*time.Second, 9e9),
			properties: properties{"spark.driver.memory": "32g", "spark.executor.memory": "32g"},
		},
	},
	{rule: "oversized-broadcast", name: "one page", job: planned{operators: broadcastOf(65*mib, time.Minute, 1e3)}},

	{
		rule: "multiplying-join",
		name: "a missing key",
		job:  planned{operators: joinOf(5e9, side{Rows: 1e6}, side{Rows: 1e6})},
		says: []string{"warning", "multiplies rows", "5,000,000,000 rows"},
	},
	{
		rule: "multiplying-join",
		name: "a few each, which may be meant",
		job:  planned{operators: joinOf(5e9, side{Rows: 4e8}, side{Rows: 1e6})},
		says: []string{"info"},
	},
	{
		rule: "multiplying-join",
		name: "no key",
		job:  planned{operators: withoutKeys(joinOf(1e6, side{Rows: 1e6}, side{Rows: 1e4}))},
		says: []string{"every pair", "equality"},
	},
	{
		rule: "multiplying-join",
		name: "a total joined to each row",
		job:  planned{operators: withoutKeys(joinOf(1e9, side{Rows: 1e9}, side{Rows: 1}))},
	},
	{rule: "multiplying-join", name: "an unknown side", job: planned{operators: joinOf(5e9, side{}, side{Rows: 9})}},
	{rule: "multiplying-join", name: "few rows", job: planned{operators: joinOf(1e6, side{Rows: 1e3}, side{Rows: 1e3})}},
	{rule: "multiplying-join", name: "a lookup", job: planned{operators: joinOf(1e9, facts, lookup)}},
}

func TestRulesOnPlans(t *testing.T) {
	for _, c := range operatorCases {
		t.Run(c.rule+"/"+c.name, func(t *testing.T) {
			var said string
			for _, f := range diagnose(t, c.job.job()).Findings {
				if f.Rule == c.rule {
					said += words(f) + "\n"
				}
			}
			if c.says == nil && said != "" {
				t.Errorf("it says: %s", said)
			}
			wantAll(t, c.rule, said, c.says...)
			if c.never != "" && strings.Contains(said, c.never) {
				t.Errorf("%q is in: %s", c.never, said)
			}
		})
	}
}
