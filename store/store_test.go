package store

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/analyzer/rules"
)

var day0 = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func thin(number int, name string) *analyzer.Job {
	start := day0.AddDate(0, 0, number)
	return &analyzer.Job{
		ID:     analyzer.JobID{Epoch: 1_700_000_000_000, Number: number},
		Engine: analyzer.MapReduce,
		State:  analyzer.Succeeded,
		Name:   name,
		Series: analyzer.Series{Name: name},
		Start:  start,
		Finish: start.Add(10 * time.Minute),
	}
}

// full has a value in every field that is stored.
func full(number int) *analyzer.Job {
	j := thin(number, "orders")
	at := analyzer.MillisOf(j.Start)
	task := func(index int32) *analyzer.Task {
		return &analyzer.Task{
			Index:    index,
			State:    analyzer.Succeeded,
			Start:    at + 1,
			Finish:   at + 9000,
			Work:     &analyzer.Work{Bytes: 1, Records: 2, Groups: 3, CPU: 4, Memory: 5},
			Attempts: []analyzer.Attempt{{Number: 1000, State: analyzer.Failed, Host: "node1", Start: at + 1, Finish: at + 2}},
		}
	}
	phase := analyzer.Phase{
		Counted:        true,
		Total:          82,
		Completed:      81,
		FailedAttempts: 2,
		KilledAttempts: 3,
		Width:          16,
		Start:          j.Start.Add(time.Second),
		Finish:         j.Finish,
		Counters:       analyzer.Counters{"CPU_MILLISECONDS": 40, "OWN_SCHEME_BYTES_READ": -1},
		Overlap:        time.Second,
		Shuffle:        2 * time.Second,
		Merge:          3 * time.Second,
		Redone:         4 * time.Second,
		Times:          analyzer.SpreadOf([]int64{1, 2, 3, 50}),
		Bytes:          analyzer.SpreadOf([]int64{7, 1 << 40}),
		PeakMemory:     6,
		Slowest:        task(7),
		Typical:        task(8),
	}
	j.Maps = phase
	j.Reduces = phase
	j.Cluster = "prod"
	j.Tool = analyzer.Hive
	j.Hadoop = 3
	j.Name = "orders 2026 é"
	j.User = "ana"
	j.Queue = "root.etl"
	j.Submit = j.Start.Add(-time.Minute)
	j.NameCut = true
	j.Uber = true
	j.TotalOrder = true
	j.AMAttempt = 2
	j.HostCount = 9
	j.MemorySeconds = 1 << 40
	j.CoreSeconds = 77
	j.Series.NoBaseline = "a reason"
	j.Diagnostics = "Task failed"
	j.Gaps = []string{"A gap."}
	j.Labels = analyzer.Labels{
		Name:          "orders",
		SchedulerName: "dag.task",
		Step:          "Stage-1",
		RunID:         "7",
		Category:      "etl",
		Emails:        []string{"a@b"},
		Contacts:      []string{"c@d"},
	}
	j.Counters = analyzer.Counters{"CPU_MILLISECONDS": 80, "OWN_SCHEME_BYTES_READ": 5, "MILLIS_MAPS": 0}
	j.Input = analyzer.Input{Amount: 5, Unit: analyzer.InputBytes}
	j.Settings = analyzer.Settings{
		"mapreduce.job.reduces":   "0",
		"mapreduce.map.memory.mb": "-1",
		"mapreduce.map.java.opts": "-Xmx3g …",
		"a.key":                   "007",
		"dfs.blocksize":           "9223372036854775807",
	}
	j.Failures = []analyzer.FailedAttempt{{
		ID:        j.ID.Attempt(analyzer.Map, 1, 0),
		Host:      "node1",
		Container: "container_1",
		Error:     "Error: Java heap space",
	}}
	j.Nodes = []analyzer.Node{{Host: "node1", Attempts: 4, Failed: 2, Slow: 1, Lost: time.Minute}}
	return j
}

func fresh(t *testing.T) *Store {
	t.Helper()
	s, err := Open(filepath.Join(t.TempDir(), "sub", "hjob.db"))
	must(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func record(t *testing.T, s *Store, jobs ...*analyzer.Job) (added int) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) error {
		for _, job := range jobs {
			if tx.Record(job) {
				added++
			}
		}
		return nil
	}))
	return added
}

func read[T any](t *testing.T, s *Store, get func(*Tx) T) (value T) {
	t.Helper()
	must(t, s.View(func(tx *Tx) error { value = get(tx); return nil }))
	return value
}

func TestAFullerRecordReplacesAThinnerOneAndNotTheOtherWay(t *testing.T) {
	for _, order := range [][]*analyzer.Job{
		{thin(1, "cut name"), full(1)},
		{full(1), thin(1, "cut name")},
		{full(1), full(1)},
	} {
		s := fresh(t)
		want := full(1)
		want.NameCut = false
		for _, job := range order {
			job.NameCut = job.Cluster == ""
		}
		if added := record(t, s, order...); added != 1 {
			t.Errorf("%d were added", added)
		}
		got := read(t, s, func(tx *Tx) []*analyzer.Job { return slices.Collect(tx.Newest()) })
		if diff := cmp.Diff([]*analyzer.Job{want}, got); diff != "" {
			t.Error(diff)
		}
		if names := read(t, s, (*Tx).Names); !slices.Equal(names, []string{"orders"}) {
			t.Errorf("names: %q", names)
		}
	}
}

func TestHistoryIsTheSameStepOnTheSameClusterAndOnlyEarlier(t *testing.T) {
	s := fresh(t)
	for number, where := range [][2]string{
		{"prod", "a"},
		{"", ""},
		{"test", "a"},
		{"prod", "b"},
		{"prod", "a"},
		{"prod", "a"},
	} {
		job := thin(number+1, "orders")
		job.Cluster = where[0]
		job.Labels.Step = where[1]
		record(t, s, job)
	}
	twin := thin(1, "orders two")
	twin.Cluster = "test" // the same id on another cluster is another run
	if record(t, s, twin) != 1 {
		t.Error("the twin was not added")
	}
	var numbers []int
	for _, run := range read(t, s, func(tx *Tx) []analyzer.Run { return tx.History(tx.Job("prod", thin(5, "").ID)) }) {
		numbers = append(numbers, run.ID.Number)
	}
	if !slices.Equal(numbers, []int{2, 1}) {
		t.Errorf("history: %v", numbers)
	}
}

func TestPruneKeepsWhatABaselineNeeds(t *testing.T) {
	s := fresh(t)
	jobs := []*analyzer.Job{thin(300, "ran once"), thin(400, "new")}
	for number := 1; number <= 250; number++ {
		jobs = append(jobs, thin(number, "daily"))
	}
	jobs[len(jobs)-1].State = analyzer.Failed
	record(t, s, jobs...)
	must(t, s.Update(func(tx *Tx) error {
		tx.SaveAlert(alert.Alert{Key: "old", At: day0, Topic: "t"})
		tx.SaveAlert(alert.Alert{Key: "old and unsent", At: day0, To: []alert.Recipient{"U1"}})
		return nil
	}))
	deleted, err := s.Prune(t.Context(), day0.AddDate(0, 0, 350))
	must(t, err)
	daily := read(t, s, func(tx *Tx) []analyzer.Run { return slices.Collect(tx.Runs("daily")) })
	if deleted != 51 || len(daily) != 200 || daily[0].ID.Number != 249 {
		t.Errorf("deleted %d, kept %d daily", deleted, len(daily))
	}
	if names := read(t, s, (*Tx).Names); !slices.Equal(names, []string{"daily", "new"}) {
		t.Errorf("names: %q", names)
	}
	left := read(t, s, func(tx *Tx) []alert.Alert { return tx.Alerts("") })
	if len(left) != 1 || left[0].Key != "old and unsent" {
		t.Errorf("alerts: %+v", left)
	}
}

func TestADecisionAndItsMessagesAreWrittenTogether(t *testing.T) {
	s := fresh(t)
	a := alert.Alert{Key: "k", At: day0, To: []alert.Recipient{"U1", "C1"}}
	err := s.Update(func(tx *Tx) error {
		tx.SaveAlert(a)
		return errors.New("crash")
	})
	if left := read(t, s, func(tx *Tx) []Message { return tx.Outbox() }); err == nil || len(left) != 0 {
		t.Fatal("a failed transaction left messages")
	}
	must(t, s.Update(func(tx *Tx) error {
		tx.SaveAlert(a)
		tx.DeleteMessage(Message{Alert: "k", To: "U1"})
		tx.SaveAlert(a)
		return nil
	}))
	if left := read(t, s, func(tx *Tx) []Message { return tx.Outbox() }); len(left) != 1 {
		t.Errorf("deciding again changed the outbox: %+v", left)
	}
}

func TestAStoreThatCannotBeUsedIsRefusedAndLeftAsItIs(t *testing.T) {
	s := fresh(t)
	for number := range 300 {
		record(t, s, full(number+1))
	}
	var sound bytes.Buffer
	must(t, s.Backup(&sound))
	must(t, s.Update(func(tx *Tx) error { return tx.writable(metaBucket).Put(formatKey, []byte("3")) }))
	var newer bytes.Buffer
	must(t, s.Backup(&newer))
	good := sound.Bytes()
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"empty":          {nil, "damaged"},
		"text":           {bytes.Repeat([]byte("hello\n"), 9000), "damaged"},
		"cut short":      {good[:len(good)/2], "damaged"},
		"zeroed":         {slices.Concat(good[:2*pageSize], make([]byte, len(good)-2*pageSize)), "damaged"},
		"a changed byte": {bytes.ReplaceAll(good, []byte("root.etl"), []byte("root.ETL")), "checksum"},
		"newer":          {newer.Bytes(), "format 3, from a newer hjob"},
	} {
		path := filepath.Join(t.TempDir(), "hjob.db")
		must(t, os.WriteFile(path, c.content, 0o600))
		_, err := OpenChecked(path)
		after, _ := os.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), c.want) || !bytes.Equal(after, c.content) {
			t.Errorf("%s: %v", name, err)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		if _, err := Open(s.path); !errors.Is(err, ErrHeld) {
			t.Errorf("a second opening: %v", err)
		}
	})
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := t.TempDir()
	s, err := OpenReadOnly(filepath.Join(dir, "hjob.db"))
	must(t, err)
	if left, _ := os.ReadDir(dir); len(left) > 0 || read(t, s, func(tx *Tx) bool { return tx.Has("", thin(1, "").ID) }) {
		t.Errorf("files: %v", left)
	}
}

func TestLongTextStillFits(t *testing.T) {
	job := full(1)
	for i, word := range vocabulary[18:72] {
		job.Counters[word] = 1<<(i%38) + 1
		job.Maps.Counters[word] = 1 << (i % 30)
	}
	long := strings.Repeat("é and so on ", 1000)
	job.Name = long
	job.Diagnostics = long
	job.Gaps = []string{long, long, long}
	job.Failures[0].Error = long + "Java heap space" + long
	encoded := encodeJob(rules.Condense(job))
	kept := decodeJob(encoded)
	hasItsCause := strings.Contains(kept.Failures[0].Error, "Java heap space")
	if len(encoded) > maxRecordBytes || !maps.Equal(kept.Counters, job.Counters) || !hasItsCause {
		t.Errorf("%d bytes, with %q", len(encoded), kept.Failures[0].Error)
	}
}

func TestARealJobGetsTheSameVerdictsFromTheStore(t *testing.T) {
	paths, _ := filepath.Glob("../analyzer/files/testdata/*.jhist.gz")
	samples, _ := filepath.Glob("../../shared/samples/jhist/*/*.jhist")
	if len(samples) == 0 {
		t.Log("the samples folder is absent, so only this project's own recordings are tried")
	}
	engine, err := rules.New(rules.DefaultSettings())
	must(t, err)
	// The store has quantiles in place of tasks, so its gains differ a little, and their ranges are wider.
	anyRange := cmpopts.IgnoreFields(analyzer.Finding{}, "GainLow", "GainHigh")
	nearGains := cmp.FilterPath(
		func(path cmp.Path) bool { return path.Last().String() == ".Gain" },
		cmp.Comparer(func(a, b time.Duration) bool { return (a - b).Abs() <= max(a, b)/10+time.Second }),
	)
	for _, path := range append(paths, samples...) {
		jobs, err := files.Read(path)
		must(t, err)
		job := jobs[0]
		analyzer.Naming{}.Identify(job)
		encoded := encodeJob(rules.Condense(job))
		before := engine.Diagnose(rules.Facts{Job: job})
		after := engine.Diagnose(rules.Facts{Job: decodeJob(encoded)})
		diff := cmp.Diff(before, after, cmpopts.EquateEmpty(), nearGains, anyRange)
		if diff != "" || len(encoded) > maxRecordBytes {
			t.Errorf("%s, %d bytes: %s", path, len(encoded), diff)
		}
	}
	if len(paths) == 0 {
		t.Error("no recording was found")
	}
}

// saved writes a store's bytes into a folder of their own.
func saved(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "hjob.db")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func update(t *testing.T, s *Store, write func(*Tx)) {
	t.Helper()
	must(t, s.Update(func(tx *Tx) error { write(tx); return nil }))
}

func TestAStoreIsCreatedBehindALinkAndUnderALongName(t *testing.T) {
	folder := t.TempDir()
	target := filepath.Join(folder, "data", strings.Repeat("n", 255))
	link := filepath.Join(folder, "hjob.db")
	must(t, os.Symlink(target, link))
	s, err := Open(link)
	must(t, err)
	record(t, s, full(1))
	must(t, s.Close())
	s, err = OpenReadOnly(target)
	must(t, err)
	if runs, err := s.Verify(); runs != 1 || err != nil {
		t.Errorf("%d runs, %v", runs, err)
	}
	must(t, s.Close())
}
