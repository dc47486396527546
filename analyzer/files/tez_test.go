package files

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	tezData    = "testdata/tez/"
	tezSimple  = tezData + "simple/history.txt.appattempt_1798280455723_0003_000001.gz"
	tezDay     = "date=2026-12-26/"
	tezDAGFile = "dag_data/" + tezDay + "dag_1798280455723_0003_7_1"
)

var tezSources = []string{"simple", "protobuf", "timeline"}

func copyOfTez(t *testing.T, source string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(tezData+source)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func remove(t *testing.T, path string) {
	t.Helper()
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

func TestAQueryIsTheSameFromEachSource(t *testing.T) {
	want := readAll(t, tezSimple)
	withoutHive := copyOfTez(t, "protobuf")
	remove(t, filepath.Join(withoutHive, "query_data"))
	for _, path := range []string{withoutHive, tezData + "timeline", tezData + "timeline/extra.json.gz"} {
		// Simple history has no version.
		if diff := cmp.Diff(want, readAll(t, path), cmpopts.IgnoreFields(analyzer.Job{}, "Version")); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestTheQueriesOfARecordedSession(t *testing.T) {
	jobs := readAll(t, tezData+"protobuf")
	var got []string
	for _, job := range jobs {
		analyzer.Naming{}.Identify(job)
		summary := fmt.Sprint(job.ID.DAG, " ", job.State, " ", job.User, " ", job.Finish.Sub(job.Start), ":")
		for _, stage := range job.Graph {
			summary += fmt.Sprintf(" %s %d/%d", stage.Name, stage.Completed, stage.Total)
			if stage.Fixed {
				summary += " fixed"
			}
		}
		got = append(got, summary)
	}
	want := []string{
		"1 SUCCEEDED ana 10.494s: Map 1 1/1 Reducer 2 1/1 Reducer 3 1/1 fixed",
		"2 SUCCEEDED ana 1.892s: Map 1 1/1 Reducer 2 1/1 Reducer 3 1/1 fixed",
		"3 FAILED ana 12.541s: Map 1 0/1",
		"5 SUCCEEDED ana 1m36.034s: Map 4 1/1 Map 1 1/1 Reducer 2 4/4 Reducer 3 1/1 fixed",
		"7 SUCCEEDED ana 35.29s: Map 1 10/10 Reducer 2 2/2",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	first, second, failed := jobs[0], jobs[1], jobs[2]
	if first.Series != second.Series || first.Labels.Step != second.Labels.Step || first.Series.Reason != "" {
		t.Errorf("two dates gave %+v and %+v", first.Series, second.Series)
	}
	if data, _ := json.Marshal(first); strings.Contains(string(data), "'") || strings.Contains(string(data), "%27") {
		t.Errorf("a string of the query is in %s", data)
	}
	culprit := failed.Failures[0]
	if !strings.Contains(culprit.Error, "ASSERT_TRUE") || culprit.Host != "localhost" || culprit.Container == "" {
		t.Errorf("got %+v", culprit)
	}
}

func TestADAGsFileIsReadWithItsSessionsAndHivesFiles(t *testing.T) {
	const key = "tez.runtime.io.sort.mb"
	if job := readOne(t, tezData+"protobuf/"+tezDAGFile); job.Settings[key] != "4" || len(job.Gaps) > 0 {
		t.Errorf("got %q, %q", job.Settings[key], job.Gaps)
	}

	// The session opened some days before.
	dir := copyOfTez(t, "protobuf")
	remove(t, filepath.Join(dir, "query_data"))
	sessions := filepath.Join(dir, "app_data")
	if err := os.Rename(filepath.Join(sessions, tezDay), filepath.Join(sessions, "date=2026-12-01")); err != nil {
		t.Fatal(err)
	}
	job := readOne(t, filepath.Join(dir, tezDAGFile))
	if job.Settings[key] == "4" || job.Version != "0.10.5" || !hasGap(job, "a later SET") {
		t.Errorf("got %q, %q, %q", job.Settings[key], job.Version, job.Gaps)
	}

	flat := t.TempDir()
	paths, _ := filepath.Glob(tezData + "protobuf/[aq]*/*/*")
	for _, path := range append(paths, tezData+"protobuf/"+tezDAGFile) {
		save(t, flat, filepath.Base(path), load(t, path))
	}
	if job := readOne(t, flat); job.Settings[key] != "4" || job.Version != "0.10.5" {
		t.Errorf("side by side: got %q, %q", job.Settings[key], job.Version)
	}
}

func TestWithoutAttemptsAQueryKeepsItsTotals(t *testing.T) {
	dir := copyOfTez(t, "timeline")
	remove(t, filepath.Join(dir, "attempts.json.gz"))
	whole, got := readAll(t, tezSimple)[3], readAll(t, dir)[3]
	if got.Input != whole.Input || got.Counters["REDUCE_SHUFFLE_BYTES"] != whole.Counters["REDUCE_SHUFFLE_BYTES"] {
		t.Errorf("got %v, %v", got.Input, got.Counters)
	}
	for i, stage := range got.Graph {
		exact := whole.Graph[i].Times
		if stage.Times.Count != exact.Count || stage.Times.Max > exact.Max || stage.Times.Max < exact.Max*9/10 {
			t.Errorf("%s: got %+v, not %+v", stage.Name, stage.Times, exact)
		}
	}
}

// A cut file may say less than the whole, but never something else.
func TestTezHistoryThatIsCutShort(t *testing.T) {
	whole := readAll(t, tezSimple)
	files := map[string]string{
		"simple":   load(t, tezSimple),
		"packed":   zipped(load(t, tezSimple)),
		"protobuf": load(t, tezData+"protobuf/"+tezDAGFile),
	}
	for name, content := range files {
		const cuts = 12
		unfinished := 0
		for cut := 2; cut < cuts; cut++ {
			jobs, err := ReadStream(strings.NewReader(content[:len(content)*cut/cuts]))
			if err != nil {
				t.Fatalf("%s, cut %d: %v", name, cut, err)
			}
			last := jobs[len(jobs)-1]
			full := whole[slices.IndexFunc(whole, func(j *analyzer.Job) bool { return j.ID == last.ID })]
			saysSo := last.State == "" && hasGap(last, "no end") && last.Input.Unit == ""
			if saysSo {
				unfinished++
			}
			if (!saysSo && last.State != full.State) || last.Name != full.Name || hasGap(last, "damaged") {
				t.Errorf("%s, cut %d: got %q, %q, %q", name, cut, last.State, last.Name, last.Gaps)
			}
		}
		if unfinished == 0 {
			t.Errorf("%s: no cut fell within a DAG", name)
		}
	}
}

func importedFrom(t *testing.T, path string) (dags []int, skipped []string) {
	t.Helper()
	err := Walk(context.Background(), []string{path}, WalkOptions{}, func(item Item) error {
		if item.Err != nil {
			skipped = append(skipped, filepath.Base(item.Path)+": "+item.Err.Error())
		} else {
			dags = append(dags, item.Job.ID.DAG)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return dags, skipped
}

func TestImportTakesEachFinishedDAG(t *testing.T) {
	for _, source := range tezSources {
		if dags, skipped := importedFrom(t, tezData+source); !slices.Equal(dags, []int{1, 2, 3, 5, 7}) || skipped != nil {
			t.Errorf("%s: got %v, skipped %q", source, dags, skipped)
		}
	}

	dir := copyOfTez(t, "protobuf")
	content := load(t, filepath.Join(dir, tezDAGFile))
	save(t, dir, tezDAGFile, content[:len(content)/2])
	save(t, dir, "dag_data/"+tezDay+"dag_1798280455723_0003_8_1", content[:5000]+"damage"+content[5006:])
	save(t, dir, "dag_data/"+tezDay+"dag_1798280455723_0003_9_1", "")
	dags, skipped := importedFrom(t, dir)
	reasons := strings.Join(skipped, "\n")
	for _, want := range []string{"_0003_7 has no recorded end", "_8_1: this SequenceFile", "_9_1: this is empty"} {
		if !strings.Contains(reasons, want) || len(skipped) != 3 || len(dags) != 4 {
			t.Errorf("got %v, and no %q in %q", dags, want, skipped)
		}
	}
}

func TestTezFilesThatAreRefused(t *testing.T) {
	dir := t.TempDir()
	opening, _, _ := strings.Cut(load(t, tezSimple), "\n")
	huge := save(t, dir, "huge", strings.Repeat(opening+"\n", 20))
	if err := os.Truncate(huge, 9<<30); err != nil {
		t.Skip("this file system has no sparse files:", err)
	}
	tests := map[string]string{
		huge:                               "over 8 GiB, the limit for a Tez history file",
		save(t, dir, "idle", opening+"\n"): "its session ran no query",
		save(t, dir, "table", "SEQ\x06\x04Text\x04Text\x00\x00\x00\x00\x00\x00"):         "not of Tez's history",
		save(t, dir, "cut.json", load(t, tezData+"timeline/vertices.json.gz")[:9000]):    "cut or damaged",
		tezData + "protobuf/app_data/" + tezDay + "appattempt_1798280455723_0003_000001": "name one under dag_data",
		tezData + "protobuf/dag_meta":            "holds dag_data",
		tezData + "timeline/application.json.gz": "has no DAG",
	}
	for path, want := range tests {
		_, err := Read(path)
		wantError(t, err, want)
	}
}

func TestPastedTezHistory(t *testing.T) {
	history := load(t, tezSimple)
	for name, text := range map[string]string{
		"a reply": "$ curl http://localhost:8188/ws/v1/timeline/TEZ_DAG_ID\n" + load(t, tezData+"timeline/dags.json.gz"),
		"a log":   "LogType:history.txt\nLogContents:\n" + history[100:],
	} {
		if jobs, err := ReadText(text); err != nil || len(jobs) != 5 || jobs[2].State != analyzer.Failed {
			t.Errorf("%s: got %d jobs, %v", name, len(jobs), err)
		}
	}
}

func TestTheQueriesInASessionsLogs(t *testing.T) {
	const attemptsLog = "syslog_attempt_1798280455723_0003_3_00_000000_1"
	failed := readAll(t, tezSimple)[2]
	file := func(container, name, text string) string {
		return "Container: " + container + " on localhost_45454\nLogType:" + name + "\nLogContents:\n" +
			text + "\nEnd of LogType:" + name + "\n"
	}
	const master = "container_1798280455723_0003_01_000001"
	logs := file(master, "directory.info", strings.Repeat("./tmp\n", 5_000)) +
		file(master, "history.txt.appattempt_1798280455723_0003_000001", load(t, tezSimple)) +
		file(failed.Failures[0].Container, attemptsLog, failed.Failures[0].Error)
	jobs := readAll(t, save(t, t.TempDir(), "logs", logs))
	if len(jobs) != 5 || len(jobs[2].Logs) != 1 || jobs[2].Logs[0].File != attemptsLog || len(jobs[3].Logs) != 0 {
		t.Fatalf("got %+v", jobs)
	}
	if diff := cmp.Diff(failed, jobs[2], cmpopts.IgnoreFields(analyzer.Job{}, "Logs")); diff != "" {
		t.Error(diff)
	}
}

func TestTezSamples(t *testing.T) {
	job := readOne(t, samples(t, "tez/history.txt.*")[0])
	tasks := 0
	for _, stage := range job.Graph {
		tasks += len(stage.Tasks)
	}
	// SOURCES.tsv has these figures.
	if len(job.Graph) != 6 || tasks != 55 || job.Finish.Sub(job.Start).Milliseconds() != 85_095 {
		t.Errorf("got %d vertices and %d tasks", len(job.Graph), tasks)
	}
	if !strings.HasPrefix(job.Name, "select i_item_desc") || !strings.HasPrefix(job.QueryID, "ubuntu_2016") {
		t.Errorf("got %q, %q", job.Name, job.QueryID)
	}
	jobs := readAll(t, samples(t, "tez/hive-ats")[0])
	if len(jobs) != 2 || jobs[0].User != "etl" || jobs[1].State != analyzer.Failed {
		t.Errorf("got %+v", jobs)
	}
}
