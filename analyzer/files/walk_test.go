package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hjob-project/hjob/analyzer"
)

func walk(t *testing.T, options WalkOptions, paths ...string) []Item {
	t.Helper()
	var items []Item
	if err := Walk(t.Context(), paths, options, func(item Item) error {
		items = append(items, item)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return items
}

func TestWalkGoesOnPastBadFiles(t *testing.T) {
	dir, healthy := t.TempDir(), load(t, "testdata/healthy.jhist.gz")
	for name, content := range map[string]string{
		"done/01/a.jhist":                     healthy,
		"done/01/" + healthyID + "_conf.xml":  conf,
		"done/01/" + healthyID + ".summary":   "jobId=" + healthyID,
		"done/01/.a.jhist.crc":                "crc\x00",
		"done/01/._a.jhist":                   "\x00\x05\x16\x07",
		"done/01/b.jhist_tmp":                 healthy[:100],
		"done/02/cut.jhist":                   healthy[:20_000],
		"done/02/empty.jhist":                 "",
		"done/02/no-extension":                zipped(load(t, "testdata/failed.jhist.gz")),
		"done/02/old":                         `Meta VERSION="1" .`,
		"done/README":                         "Copied from " + healthyID,
		"runs.csv":                            strings.Replace(table, ",60", ",long", 1),
		"notes.txt":                           "Running job: " + healthyID,
		"done/.snapshot/yesterday/01/a.jhist": healthy,
	} {
		save(t, dir, name, content)
	}
	if err := os.Symlink(filepath.Join(dir, "done"), filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	var done []int64
	var total int64
	progress := func(bytes, all int64) { done, total = append(done, bytes), all }
	items := walk(t, WalkOptions{Progress: progress},
		filepath.Join(dir, "link"), filepath.Join(dir, "runs.csv"), filepath.Join(dir, "notes.txt"))

	want := []string{
		"a.jhist:0 " + healthyID,
		"cut.jhist:0 this history file ends before its job does",
		"empty.jhist:0 this is empty",
		"no-extension:0 job_1798187115735_0003",
		"old:0 this is a history file in Hadoop 1's",
		`runs.csv:2 line 2: duration_seconds "long" is not a number`,
		"runs.csv:3 job_1700000000000_0002",
		"notes.txt:0 this is neither",
	}
	if len(items) != len(want) {
		t.Fatalf("got %d items, want %d: %+v", len(items), len(want), items)
	}
	for i, item := range items {
		got := fmt.Sprintf("%s:%d %v", filepath.Base(item.Path), item.Line, item.Err)
		if item.Err == nil {
			got = fmt.Sprintf("%s:%d %s", filepath.Base(item.Path), item.Line, item.Job.ID)
		}
		if !strings.HasPrefix(got, want[i]) {
			t.Errorf("item %d is %q, want %q", i, got, want[i])
		}
	}
	if j := items[0].Job; len(j.Settings) != 1 || j.Reduces.Times.Count != 2 || j.Reduces.Tasks != nil {
		t.Errorf("the job should be digested with its settings, and hold no task list: %+v", j)
	}
	if !slices.IsSorted(done) || done[len(done)-1] != total || total < int64(len(healthy)) {
		t.Errorf("progress went %v of %d", done, total)
	}
}

func TestWalkRefusesBeforeAnyWork(t *testing.T) {
	dir := t.TempDir()
	good := save(t, dir, "runs.csv", table)
	save(t, dir, "photos/list.txt", "one\ntwo\n")
	for cause, paths := range map[string][]string{
		"no such file":           {good, filepath.Join(dir, "absent")},
		"holds no history files": {good, filepath.Join(dir, "photos")},
		"nothing to import":      {save(t, dir, healthyID+"_conf.xml", conf)},
	} {
		wantError(t, Walk(t.Context(), paths, WalkOptions{}, func(Item) error { return errors.New("visited") }), cause)
	}
}

func TestWalkStops(t *testing.T) {
	dir, history := t.TempDir(), load(t, "testdata/failed.jhist.gz")
	for i := range 20 {
		save(t, dir, fmt.Sprint(i, ".jhist"), history)
	}
	for _, path := range []string{dir, save(t, t.TempDir(), "runs.csv", table)} {
		full, visits := errors.New("the store is full"), 0
		fail := func(Item) error {
			visits++
			return full
		}
		if err := Walk(t.Context(), []string{path}, WalkOptions{}, fail); !errors.Is(err, full) || visits != 1 {
			t.Errorf("a failing visitor: %v after %d visits", err, visits)
		}
		ctx, cancel := context.WithCancel(t.Context())
		visits = 0
		stop := func(Item) error {
			visits++
			cancel()
			return nil
		}
		if err := Walk(ctx, []string{path}, WalkOptions{}, stop); !errors.Is(err, context.Canceled) || visits != 1 {
			t.Errorf("a cancelled walk: %v after %d visits", err, visits)
		}
		cancel()
	}
}

func TestWalkTakesTheOrderOfDates(t *testing.T) {
	path := save(t, t.TempDir(), "runs.csv", "job_id,name,start,duration_seconds\njob_1_0001,a,01/02/2024,1\n")
	wantError(t, walk(t, WalkOptions{}, path)[0].Err, `line 2: start "01/02/2024" could be day-first or month-first; `+
		`say which with --dates day-first or --dates month-first`)
	var options WalkOptions
	for flag, month := range map[string]time.Month{"day-first": time.February, "month-first": time.January} {
		if err := options.Dates.UnmarshalText([]byte(flag)); err != nil {
			t.Fatal(err)
		}
		if got := walk(t, options, path)[0].Job.Start.Month(); got != month {
			t.Errorf("%s gave %s", flag, got)
		}
	}
	wantError(t, options.Dates.UnmarshalText([]byte("dmy")), "day-first or month-first")
}

func TestWalkReadsWhatWriteCSVWrote(t *testing.T) {
	start := time.Date(2024, 1, 2, 3, 4, 5, 678e6, time.UTC)
	jobs := []*analyzer.Job{
		{
			ID: analyzer.JobID{Epoch: 1, Number: 1}, Engine: analyzer.MapReduce, Name: `=cmd|"a, b"`, User: "@ana", Queue: "root.etl",
			State: analyzer.Failed, Start: start, Finish: start.Add(470713 * time.Millisecond),
			Input: analyzer.Input{Amount: 1<<53 + 1, Unit: analyzer.InputBytes},
		},
		{ID: analyzer.JobID{Epoch: 1, Number: 2}, Engine: "YARN", Name: "'-x", State: analyzer.Succeeded, Start: start, Finish: start},
		{ID: analyzer.JobID{Epoch: 1, Number: 3}, Engine: analyzer.MapReduce, Name: "live", State: analyzer.Running, Start: start},
	}
	var out strings.Builder
	if err := WriteCSV(&out, jobs); err != nil {
		t.Fatal(err)
	}
	items := walk(t, WalkOptions{}, save(t, t.TempDir(), "runs.csv", out.String()))
	if diff := cmp.Diff(jobs[:2], []*analyzer.Job{items[0].Job, items[1].Job}); diff != "" {
		t.Errorf("-written +read:\n%s", diff)
	}
	wantError(t, items[2].Err, "had not finished")
}
