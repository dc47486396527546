package jhist

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/avro"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	jsonHeader = "Avro-Json\n{}\n"
	submitted  = `{"type":"JOB_SUBMITTED","event":{"a.JobSubmitted":{"jobid":"job_1_0001","jobName":"say \"hi\" \u00e9\\",` +
		`"submitTime":1000,"acls":{"jobName":"x"},"workflowId":{"string":"hive_1"}}}}` + "\n"
	inited = `{"type":"JOB_INITED","event":{"a.JobInited":{"jobid":"job_1_0001","launchTime":2000,` +
		`"totalMaps":2,"totalReduces":0,"uberized":false}}}` + "\n"
	jobFailed = `{"type":"JOB_FAILED","event":{"a.JobUnsuccessfulCompletion":{"jobid":"job_1_0001",` +
		`"finishTime":9000,"diagnostics":null}}}` + "\n"
	beginning = jsonHeader + submitted + inited
)

func mapEvent(kind string, task, attempt int, fields string) string {
	const form = `{"type":"%s","event":{"a.Event":{"taskid":"task_1_0001_m_%06d",` +
		`"attemptId":"attempt_1_0001_m_%06[2]d_%d",%s}}}` + "\n"
	return fmt.Sprintf(form, kind, task, attempt, fields)
}

func started(task, attempt int, at int64, host string) string {
	return mapEvent("MAP_ATTEMPT_STARTED", task, attempt, fmt.Sprintf(`"startTime":%d,"trackerName":%q`, at, host))
}

func lost(how string, task, attempt int, at int64, message string) string {
	fields := fmt.Sprintf(`"finishTime":%d,"hostname":"UNKNOWN","error":%q,"counters":null`, at, message)
	return mapEvent("MAP_ATTEMPT_"+how, task, attempt, fields)
}

// succeeded gives a task so many records and as much peak memory, and a counter of its own with one of Hadoop's names.
func succeeded(task, attempt int, at, amount int64) string {
	fields := fmt.Sprintf(`"finishTime":%d,"counters":{"name":"COUNTERS","groups":[`+
		`{"name":"org.apache.hadoop.mapreduce.TaskCounter","counts":[{"name":"MAP_INPUT_RECORDS","value":%d},`+
		`{"name":"MAP_PHYSICAL_MEMORY_BYTES_MAX","value":%[2]d}]},`+
		`{"name":"mine","counts":[{"name":"MAP_INPUT_RECORDS","value":-5}]}]}`, at, amount)
	return mapEvent("MAP_ATTEMPT_FINISHED", task, attempt, fields) + mapEvent("TASK_FINISHED", task, attempt, fields)
}

func mustRead(t *testing.T, text string) *analyzer.Job {
	t.Helper()
	j, _, err := Read(strings.NewReader(text), "")
	if err != nil {
		t.Fatal(err)
	}
	return j
}

var eventful = beginning +
	started(1, 0, 3000, "a:8041") + started(0, 0, 3100, "b") + started(0, 1, 3500, "c") +
	succeeded(1, 0, 4000, 900) +
	succeeded(0, 1, 4500, 10) + lost("KILLED", 0, 0, 4600, "Speculation") + lost("KILLED", 0, 2, 0, "never ran") +
	lost("FAILED", 1, 0, 5000, "Too many fetch failures") +
	started(1, 1000, 6000, "b") + succeeded(1, 1000, 7000, 20) +
	jobFailed

func TestRetriedAndSpeculativeAttempts(t *testing.T) {
	j := mustRead(t, eventful)
	counters := analyzer.Counters{"MAP_INPUT_RECORDS": 30, "MAP_PHYSICAL_MEMORY_BYTES_MAX": 20}
	want := analyzer.Phase{
		Counted: true, Total: 2, Completed: 2, FailedAttempts: 1, KilledAttempts: 1, Counters: counters,
		Tasks: []analyzer.Task{
			{
				Index: 0, Progress: 1, State: analyzer.Succeeded, Start: 3100, Finish: 4500,
				Work: &analyzer.Work{Records: 10, Memory: 10},
				Attempts: []analyzer.Attempt{
					{Number: 0, State: analyzer.Killed, Start: 3100, Finish: 4600, Host: "b", Error: "Speculation"},
					{Number: 1, State: analyzer.Succeeded, Start: 3500, Finish: 4500, Host: "c"},
				},
			},
			{
				Index: 1, Progress: 1, State: analyzer.Succeeded, Start: 3000, Finish: 7000,
				Work: &analyzer.Work{Records: 20, Memory: 20},
				Attempts: []analyzer.Attempt{
					{Number: 0, State: analyzer.Failed, Start: 3000, Finish: 5000, Host: "a", Error: "Too many fetch failures"},
					{Number: 1000, State: analyzer.Succeeded, Start: 6000, Finish: 7000, Host: "b"},
				},
			},
		},
	}
	if diff := cmp.Diff(want, j.Maps); diff != "" {
		t.Error(diff)
	}
	if !cmp.Equal(counters, j.Counters) || j.Name != `say "hi" é\` || j.Tool != analyzer.Hive || j.Gaps != nil {
		t.Errorf("job = %+v", j)
	}
}

func TestLostMapIsTakenBack(t *testing.T) {
	lostMap := started(0, 0, 3000, "a") + succeeded(0, 0, 4000, 900) + lost("KILLED", 0, 0, 5000, "unusable node")
	j := mustRead(t, beginning+lostMap+jobFailed)
	if j.Counters != nil || j.Maps.Completed != 0 || j.Maps.Tasks[0].State != analyzer.Killed {
		t.Errorf("counters %v, maps %+v", j.Counters, j.Maps)
	}
}

func TestErrorOfAnAttemptThatNeverStarted(t *testing.T) {
	j := mustRead(t, beginning+lost("FAILED", 0, 0, 0, "launch failed")+jobFailed)
	want := []analyzer.FailedAttempt{{ID: "attempt_1_0001_m_000000_0", Error: "launch failed"}}
	if !cmp.Equal(want, j.Failures) {
		t.Errorf("failures = %+v", j.Failures)
	}
}

func TestJSONInAnyLayout(t *testing.T) {
	var indented, sorted bytes.Buffer
	for line := range strings.Lines(strings.TrimPrefix(eventful, jsonHeader)) {
		var value any
		if err := json.Unmarshal([]byte(line), &value); err != nil {
			t.Fatal(err)
		}
		_ = json.NewEncoder(&sorted).Encode(value)
		_ = json.Indent(&indented, []byte(line), "", "  ")
	}
	for name, text := range map[string]string{
		"indented":      jsonHeader + indented.String(),
		"sorted keys":   jsonHeader + sorted.String(),
		"commented":     "<!--\n A licence.\n-->\n" + eventful,
		"no namespaces": strings.ReplaceAll(eventful, `{"a.`, `{"`),
		"unions":        strings.NewReplacer(`"counters":{`, `"counters":{"a.JhCounters":{`, `-5}]}]}`, `-5}]}]}}`).Replace(eventful),
	} {
		if diff := cmp.Diff(mustRead(t, eventful), mustRead(t, text)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestDamagedLineLosesOnlyItself(t *testing.T) {
	want := mustRead(t, eventful)
	line := succeeded(7, 0, 1, 1)
	for cut := 1; cut < strings.IndexByte(line, '\n'); cut++ {
		got := mustRead(t, strings.Replace(eventful, inited, inited+line[:cut]+"\n", 1))
		if len(got.Gaps) != 1 || !strings.Contains(got.Gaps[0], "damaged") {
			t.Fatalf("after %q: gaps %q", line[:cut], got.Gaps)
		}
		got.Gaps = nil
		if !cmp.Equal(want, got) {
			t.Fatalf("after %q:\n%s", line[:cut], cmp.Diff(want, got))
		}
	}
}

func TestFileCutAnywhere(t *testing.T) {
	for cut := len(beginning); cut < len(eventful)-1; cut += 3 {
		j, complete, err := Read(strings.NewReader(eventful[:cut]), "")
		if err != nil || complete || j.State != "" || len(j.Gaps) != 1 || !strings.Contains(j.Gaps[0], "ends before") {
			t.Fatalf("cut at %d: %+v, %v", cut, j, err)
		}
		records := j.Counters["MAP_INPUT_RECORDS"]
		if !slices.Contains([]int64{0, 900, 910, 10, 30}, records) {
			t.Fatalf("cut at %d: %d records, which no set of whole events gives", cut, records)
		}
	}
}

func TestErrorsAreBounded(t *testing.T) {
	const attempts = 30
	text, long := beginning, strings.Repeat("x", 2*windowBytes)
	for i := range attempts {
		text += started(0, i, 3000, "a") + lost("FAILED", 0, i, 4000, long)
	}
	read := mustRead(t, text+jobFailed).Maps.Tasks[0].Attempts
	kept := 0
	for _, a := range read {
		kept += len(a.Error)
	}
	if len(read) != attempts || kept > 2*errorBytes || read[0].Error != long || read[attempts-1].Error != long {
		t.Errorf("%d attempts keep %d bytes, %d of the first and %d of the last",
			len(read), kept, len(read[0].Error), len(read[len(read)-1].Error))
	}
}

// oddSchema is no version's: its symbols and fields are in another order, among every other type of Avro.
const oddSchema = `{"type":"record","name":"Event","fields":[` +
	`{"name":"type","type":{"type":"enum","name":"T","symbols":["NEW_KIND","JOB_FINISHED","JOB_SUBMITTED"]}},` +
	`{"name":"event","type":{"type":"record","name":"Any","fields":[` +
	`{"name":"f","type":"float"},{"name":"d","type":"double"},{"name":"b","type":"bytes"},{"name":"n","type":"null"},` +
	`{"name":"x","type":{"type":"fixed","name":"X","size":2}},` +
	`{"name":"m","type":{"type":"map","values":{"type":"array","items":"boolean"}}},` +
	`{"name":"totalCounters","type":{"type":"record","name":"C","fields":[` +
	`{"name":"groups","type":{"type":"array","items":{"type":"record","name":"G","fields":[` +
	`{"name":"counts","type":{"type":"array","items":{"type":"record","name":"N","fields":[` +
	`{"name":"value","type":"long"},{"name":"name","type":"string"}]}}},` +
	`{"name":"name","type":"string"}]}}}]}},` +
	`{"name":"mapCounters","type":"C"},{"name":"finishTime","type":"long"},` +
	`{"name":"jobName","type":["string","null"]},{"name":"jobid","type":"string"}]}}]}`

func binaryEvents(t testing.TB) []byte {
	type record = map[string]any
	counters := func(value int64) record {
		counts := []any{record{"name": "HJOB_MAP_SAMPLES", "value": value}}
		return record{"groups": []any{record{"name": "hjob", "counts": counts}}}
	}
	var events []byte
	for _, kind := range []string{"JOB_SUBMITTED", "NEW_KIND", "JOB_FINISHED"} {
		data, err := avro.MustParse(oddSchema).Encode(record{"type": kind, "event": record{
			"f": float32(1), "d": 2.0, "b": []byte("\n"), "n": nil, "x": [2]byte{1, 2}, "m": record{"k": []bool{true}},
			"totalCounters": counters(1 << 40), "mapCounters": counters(7),
			"finishTime": int64(9000), "jobName": "odd", "jobid": "job_1_0001",
		}})
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, data...)
	}
	return events
}

const binaryHeader = "Avro-Binary\n" + oddSchema + "\n"

func TestBinaryIsDecodedByItsOwnSchema(t *testing.T) {
	events := string(binaryEvents(t))
	j := mustRead(t, binaryHeader+events)
	endedWell := j.State == analyzer.Succeeded && j.Finish.UnixMilli() == 9000 && j.Gaps == nil
	if j.Name != "odd" || !endedWell || !cmp.Equal(j.Counters, analyzer.Counters{"HJOB_MAP_SAMPLES": 1 << 40}) {
		t.Errorf("job = %+v", j)
	}
	first := len(events) / 3
	j = mustRead(t, binaryHeader+events[:first]+"\x7e"+events[first:])
	if j.Name != "odd" || j.State != "" || !strings.Contains(j.Gaps[0], "damaged") {
		t.Errorf("after damage, job = %+v", j)
	}
}

func TestSchemasThatWouldNeverEnd(t *testing.T) {
	for schema, events := range map[string]string{
		`{"type":"record","name":"E","fields":[{"name":"event","type":"E"}]}`:                             "\x00",
		`{"type":"record","name":"E","fields":[]}`:                                                        "\x00",
		`{"type":"record","name":"E","fields":[{"name":"event","type":{"type":"array","items":"null"}}]}`: "\xfe\xff\xff\xff\xff\xff\xff\xff\x7f",
	} {
		if _, _, err := Read(strings.NewReader("Avro-Binary\n"+schema+"\n"+events), ""); err == nil {
			t.Errorf("%s was read", schema)
		}
	}
}

func checkFuzzed(t *testing.T, text string) {
	j, complete, err := Read(strings.NewReader(text), "")
	if err != nil {
		return
	}
	hidesCut := !complete && j.Gaps == nil
	if j.ID.IsZero() || complete != j.State.Ended() || hidesCut {
		t.Fatalf("complete = %v for %+v", complete, j)
	}
	j.Digest(nil)
	if _, err := json.Marshal(j); err != nil {
		t.Fatal(err)
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(submitted + inited + started(0, 0, 3000, "a") + succeeded(0, 0, 4000, 9) + lost("FAILED", 0, 0, 5000, "x") + jobFailed)
	f.Fuzz(func(t *testing.T, events string) { checkFuzzed(t, jsonHeader+events) })
}

func FuzzBinary(f *testing.F) {
	f.Add(oddSchema, string(binaryEvents(f)))
	f.Fuzz(func(t *testing.T, schema, events string) { checkFuzzed(t, "Avro-Binary\n"+schema+"\n"+events) })
}
