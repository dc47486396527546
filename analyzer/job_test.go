package analyzer

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestEveryKindOfIDNamesItsJob(t *testing.T) {
	for _, text := range []string{
		"job_1431213413583_0042",
		"JOB_1431213413583_42,",
		"application_1431213413583_0042",
		"task_1431213413583_0042_m_000001",
		"attempt_1431213413583_0042_r_000000_3",
		"appattempt_1431213413583_0042_000001",
		"container_1431213413583_0042_01_000005",
		"container_e11_1431213413583_0042_01_000005",
		"<http://rm:8088/proxy/application_1431213413583_0042/|link>",
		"“`job_1431213413583_0042`”",
		"http://jhs:19888/jobhistory/job/job_1431213413583_0042?x=1",
		"/x%2Fjob_1431213413583_0042",
	} {
		if id, ok := ParseID(text); !ok || id.String() != "job_1431213413583_0042" {
			t.Errorf("%q: got %v", text, id)
		}
	}
	notIDs := []string{"", "job_", "job_1431213413583", "job_1431213413583_00x2", "job_1431213413583_99999999999"}
	for _, text := range notIDs {
		if id, ok := ParseID(text); ok {
			t.Errorf("%q was read as %v", text, id)
		}
	}
	if id, _ := ParseID("job_local136321265_0001"); !id.Local || id.String() != "job_local136321265_0001" {
		t.Errorf("a local job: %v", id)
	}
}

func TestObjectStoresCountAsHDFS(t *testing.T) {
	c := Counters{"HDFS_READ_OPS": 1, "S3A_READ_OPS": 2, "HDFS_LARGE_READ_OPS": 100, "FILE_READ_OPS": 100,
		"FILE_BYTES_READ": 1, "GS_BYTES_WRITTEN": 2, "BYTES_READ": 100, "HDFS_BYTES_READ_EC": 100}
	if ops, _ := c.Distributed("READ_OPS"); ops != 3 {
		t.Errorf("read operations: %d", ops)
	}
	if moved, _ := c.Moved(); moved != 3 {
		t.Errorf("bytes moved: %d", moved)
	}
	if _, known := c.Distributed("WRITE_OPS"); known {
		t.Error("a missing counter is known")
	}
}

func TestInputIsRecordsWhereBytesAreOnlyMetadata(t *testing.T) {
	for want, counters := range map[Input]Counters{
		{5000, InputBytes}: {"HDFS_BYTES_READ": 5000, "SPLIT_RAW_BYTES": 400, "MAP_INPUT_RECORDS": 58},
		{58, InputRecords}: {"HDFS_BYTES_READ": 400, "SPLIT_RAW_BYTES": 400, "MAP_INPUT_RECORDS": 58},
		{}:                 nil,
	} {
		job := Job{Counters: counters}
		job.Digest(nil)
		if job.Input != want {
			t.Errorf("got %v, want %v", job.Input, want)
		}
	}
}

func TestSecretsDoNotSurviveDigest(t *testing.T) {
	leak := "Container is running beyond physical memory limits.\nDump of the process-tree for container_1_2_01_3 :\n" +
		"\t|- 14 13 14 14 (java) 2 1 3 2 java -Xmx200m -Dodd=hunter1 -Ddb.pw=hunter2\n" +
		"Error: login as etl with hunter3 refused at jdbc:mysql://etl:hunter4@db/x?password=hunter5&ssl=1\n" +
		"ran java -Dother=hunter6"
	job := Job{
		Name:        "sqoop --password hunter7",
		Diagnostics: leak,
		Maps:        Phase{Tasks: []Task{{State: Running, Start: 1, Attempts: []Attempt{{State: Failed, Error: leak}}}}},
	}
	job.Digest(Properties{
		"mapreduce.map.java.opts": "-Dodd=hunter1 -Xmx200m -Ddb.pw=hunter2",
		"mapreduce.jdbc.password": "hunter3",
		"mapreduce.job.reduces":   "${mapreduce.jdbc.password}",
		"hjob.name":               "${mapreduce.jdbc.password}",
		"hive.query.string":       "select hunter8",
	})
	kept, _ := json.Marshal(job)
	if strings.Contains(string(kept), "hunter") {
		t.Errorf("a secret is left in %s", kept)
	}
	if got := job.Settings["mapreduce.map.java.opts"]; got != "-Xmx200m "+OtherOptions {
		t.Errorf("JVM options: %q", got)
	}
	said := job.Failures[0].Error
	if !strings.Contains(said, "beyond physical memory") || !strings.Contains(said, "refused") {
		t.Errorf("the error lost its meaning: %q", said)
	}
}

func TestContainerAndHeap(t *testing.T) {
	const hadoop3 = "mapreduce.job.heap.memory-mb.ratio"
	for want, properties := range map[[2]int64]Properties{
		{2048, 1024}: {"mapreduce.map.memory.mb": "2048", "mapreduce.map.java.opts": "-Xmx200m -Xmx1g"},
		{1536, 200}:  {"mapred.job.map.memory.mb": "1536", "mapred.child.java.opts": "-Xmx200m"},
		{1024, 820}:  {"mapreduce.map.memory.mb": "-1", hadoop3: "0.8"},
		{2500, 2000}: {"mapreduce.map.memory.mb": "-1", hadoop3: "0.8", "mapreduce.map.java.opts": "-Xmx2000m"},
		{0, 0}:       nil,
	} {
		var job Job
		job.Digest(properties)
		container, _ := job.Container(Map)
		heap, _ := job.Heap(Map)
		if got := [2]int64{container, heap}; got != want {
			t.Errorf("%v: got %v, want %v", properties, got, want)
		}
	}
}

func TestAReducersTimeCountsFromTheLastMap(t *testing.T) {
	done := func(index int32, start, finish Millis) Task {
		return Task{Index: index, State: Succeeded, Start: start, Finish: finish}
	}
	job := Job{
		Maps:    Phase{Tasks: []Task{done(0, 1000, 5000), done(1, 1000, 9000), done(2, 5000, 10_000)}},
		Reduces: Phase{Tasks: []Task{done(0, 2000, 12_000), done(1, 11_000, 15_000)}},
	}
	job.Digest(nil)
	r := job.Reduces
	if job.Maps.Width != 2 {
		t.Errorf("map width %d", job.Maps.Width)
	}
	if r.Times.Min != 2000 || r.Times.Max != 4000 || r.Slowest.Index != 1 || r.Overlap != 8*time.Second {
		t.Errorf("reducers %+v", r)
	}
}

func TestOnlyANewHighRestartsTheStallClock(t *testing.T) {
	start := time.Unix(1_800_000_000, 0)
	var p Progress
	for minute, step := range []struct {
		am      int
		bytes   int64
		quiet   int
		redoing bool
	}{
		{1, 100, 0, false}, {1, 200, 0, false}, {1, 200, 1, false}, // reads, then hangs
		{1, 50, 2, true}, {1, 150, 3, true}, {1, 200, 4, true}, // its retry reads the same bytes
		{1, 201, 0, false}, {2, 10, 0, false}, {2, 20, 0, false}, {2, 20, 1, false}, // a new master starts low
	} {
		job := &Job{AMAttempt: step.am, Counters: Counters{"HDFS_BYTES_READ": step.bytes}}
		p = p.Sample(start.Add(time.Duration(minute)*time.Minute), job)
		if p.Quiet() != time.Duration(step.quiet)*time.Minute || p.Redoing != step.redoing {
			t.Errorf("minute %d: quiet %v, redoing %v", minute, p.Quiet(), p.Redoing)
		}
	}
}

func TestMatchQueue(t *testing.T) {
	names := []string{"root.etl", "root.a.adhoc", "root.b.adhoc", "root.a.etl", "root.a.ml"}
	for queue, want := range map[string]string{
		"etl":          "root.etl",
		"ml":           "root.a.ml",
		"adhoc":        "",
		"root.b.adhoc": "root.b.adhoc",
		"l":            "",
	} {
		if got, _ := MatchQueue(queue, names); got != want {
			t.Errorf("%s: got %q, want %q", queue, got, want)
		}
	}
}
