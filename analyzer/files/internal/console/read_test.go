package console

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hjob-project/hjob/analyzer"
)

// cases are the files in testdata: some output, a line of "-- jobs --", and the jobs as describe writes them.
func cases(t testing.TB) map[string][2]string {
	paths, _ := filepath.Glob("testdata/*.txt")
	all := map[string][2]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		input, want, _ := strings.Cut(string(data), "-- jobs --\n")
		all[filepath.Base(path)] = [2]string{input, want}
	}
	if len(all) == 0 {
		t.Fatal("there are no cases")
	}
	return all
}

func describe(jobs []*analyzer.Job) string {
	var out strings.Builder
	for _, j := range jobs {
		heading := fmt.Sprintln("job", j.ID, j.Engine, j.Tool, j.Labels.Step, j.User, j.Queue, j.State)
		fmt.Fprintln(&out, strings.Join(strings.Fields(heading), " "))
		show := func(known bool, values ...any) {
			if known {
				fmt.Fprintln(&out, append([]any{" "}, values...)...)
			}
		}
		took, timed := j.Duration(j.Finish)
		show(timed, "ran", took, "from", j.Start.Format("2006-01-02 15:04:05"))
		show(j.Maps.Counted, "maps", j.Maps.Total)
		show(j.Reduces.Counted, "reducers", j.Reduces.Total)
		show(j.TotalOrder, "total order")
		show(len(j.Counters) > 0, strings.TrimPrefix(fmt.Sprint(j.Counters), "map"))
		show(j.Diagnostics != "", "diagnostics:", strings.ReplaceAll(j.Diagnostics, "\n", " / "))
		for _, f := range j.Failures {
			show(true, strings.TrimSpace("error "+f.ID)+":", strings.ReplaceAll(f.Error, "\n", " / "))
		}
		for _, gap := range j.Gaps {
			show(!strings.HasPrefix(gap, "Console output has no"), gap)
		}
	}
	return out.String()
}

func TestCases(t *testing.T) {
	for name, c := range cases(t) {
		if diff := cmp.Diff(c[1], describe(Read(c[0]))); diff != "" {
			t.Errorf("%s, -want +got:\n%s", name, diff)
		}
	}
}

func TestBareErrors(t *testing.T) {
	for _, c := range []struct {
		text   string
		engine analyzer.Engine
		tool   analyzer.Tool
	}{
		{text: "java.lang.OutOfMemoryError: Java heap space"},
		{text: "Container killed on request. Exit code is 143"},
		{text: "Error: GC overhead limit exceeded"},
		{text: `Permission denied: user=ana, access=WRITE, inode="/data":hdfs:hdfs:drwxr-xr-x`},
		{text: "com.example.BadRowException: row 7"},
		{
			text:   "PipeMapRed.waitOutputThreads(): subprocess failed with code 1",
			engine: analyzer.MapReduce,
			tool:   analyzer.Streaming,
		},
		{
			text:   "MAP capability required is more than the supported max container capability in the cluster.",
			engine: analyzer.MapReduce,
		},
		{
			text:   "FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.mr.MapRedTask",
			engine: analyzer.MapReduce,
			tool:   analyzer.Hive,
		},
		{
			text:   "FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask",
			engine: analyzer.Tez,
			tool:   analyzer.Hive,
		},
		{
			text: "Container killed by YARN for exceeding memory limits. " +
				"Consider boosting spark.yarn.executor.memoryOverhead",
			engine: analyzer.Spark,
		},
	} {
		want := []*analyzer.Job{{
			Engine:   c.engine,
			Tool:     c.tool,
			State:    analyzer.Failed,
			Failures: []analyzer.FailedAttempt{{Error: c.text}},
		}}
		if diff := cmp.Diff(want, Read(c.text)); diff != "" {
			t.Errorf("%q:\n%s", c.text, diff)
		}
	}
}

func TestCauseInALongLog(t *testing.T) {
	const (
		harmless = "24/01/02 03:04:05 WARN hdfs.DFSClient: Caught java.lang.InterruptedException\n" +
			"24/01/02 03:04:05 INFO storage.BlockManager: fine\n"
		cause = "24/01/02 03:04:06 ERROR executor.Executor: Exception in task 0.0\n" +
			"java.lang.OutOfMemoryError: Java heap space\n" +
			"\tat org.apache.spark.Sort.run(Sort.scala:1)\n"
	)
	chatter := strings.Repeat(harmless, 200)
	jobs := Read(chatter + cause + chatter)
	if len(jobs) != 1 || jobs[0].Engine != analyzer.Spark {
		t.Fatalf("got:\n%s", describe(jobs))
	}
	if !strings.Contains(jobs[0].Failures[0].Error, "Java heap space") {
		t.Errorf("got:\n%s", describe(jobs))
	}
}

func TestMentions(t *testing.T) {
	id := analyzer.JobID{Epoch: 1700000000000, Number: 12}
	for text, want := range map[string][]*analyzer.Job{
		"Task load failed: <http://rm:8088/proxy/application_1700000000000_0012/|see YARN>": {{ID: id}},
		"why is job_1700000000000_12 slow? It is job_1700000000000_0012.":                   {{ID: id, Engine: analyzer.MapReduce}},
		"nightly error report": nil,
	} {
		if diff := cmp.Diff(want, Read(text)); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases(f) {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		jobs := Read(text)
		for _, j := range jobs {
			endsBeforeStart := !j.Finish.IsZero() && j.Finish.Before(j.Start)
			if j.Maps.Total < 0 || j.Reduces.Total < 0 || endsBeforeStart {
				t.Fatalf("job = %+v", j)
			}
		}
		if _, err := json.Marshal(jobs); err != nil {
			t.Fatal(err)
		}
	})
}
