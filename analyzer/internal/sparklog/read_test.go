package sparklog

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/hjob-project/hjob/analyzer"
)

var codecFiles = []string{"healthy.zstd", "healthy.lz4", "healthy.snappy", "healthy.lzf", "healthy.bz2"}

func gzipped(text string) string {
	var out strings.Builder
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

// rewritten writes each event again with its keys sorted, and laid out over lines if indent is set.
func rewritten(t *testing.T, log, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	for line := range strings.Lines(log) {
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		var event any
		if err := decoder.Decode(&event); err != nil {
			t.Fatal(err)
		}
		if err := encoder.Encode(event); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestEveryFormOfALogGivesTheSameJob(t *testing.T) {
	plain := recorded(t, "healthy")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	padding := `"physicalPlanDescription":"` + strings.Repeat("x", heldBytes+bufferBytes)
	forms := map[string]string{
		"gzip":             gzipped(plain),
		"gzip around lz4":  gzipped(string(load(t, "testdata/healthy.lz4"))),
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"blank lines":      "\n \n" + strings.ReplaceAll(plain, "\n", "\n\n"),
		"no last line end": strings.TrimSpace(plain),
		"UTF-16":           wide,
		"spaces":           strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(plain),
		"sorted keys":      rewritten(t, plain, ""),
		"laid out":         rewritten(t, plain, "  "),
		"a very long line": strings.Replace(plain, `"physicalPlanDescription":"`, padding, 1),
	}
	for _, name := range codecFiles {
		forms[name] = string(load(t, "testdata/"+name))
	}
	wanted := read(t, plain)
	for name, form := range forms {
		got := read(t, form)
		if name == "a very long line" {
			got.Operators = wanted.Operators // a plan that is too long to hold is passed over
		}
		want(t, name, got, wanted)
	}
}

func TestALogCutAnywhereGivesWhatItHolds(t *testing.T) {
	logs := map[string]string{"plain": recorded(t, "healthy"), "gzip": gzipped(recorded(t, "healthy"))}
	for _, name := range codecFiles[:4] { // bzip2 has it all in one block
		logs[name] = string(load(t, "testdata/"+name))
	}
	for name, log := range logs {
		stages := 0
		for percent := 45; percent < 100; percent += 6 {
			job := read(t, log[:len(log)*percent/100])
			want(t, name+": state", job.State, "")
			want(t, name+": finish is unknown", job.Finish.IsZero(), true)
			want(t, name+": no stage is lost", len(job.Graph) >= stages, true)
			wantGap(t, job, "no end")
			wantGap(t, job, "cut short")
			stages = len(job.Graph)
		}
		want(t, name+": stages were read", stages >= 3, true)
	}
}

func TestALogWithNoEndShowsWhatWasRunning(t *testing.T) {
	log, _, _ := strings.Cut(recorded(t, "hang-killed"), `{"Event":"SparkListenerApplicationEnd"`)
	log, _, _ = strings.Cut(log, `{"Event":"SparkListenerStageCompleted"`)
	job := read(t, log)
	wantGap(t, job, "running on localhost")
	stage := job.Graph[0]
	want(t, "state", stage.State, analyzer.Running)
	want(t, "running", stage.Running, stage.Total-stage.Completed)
	want(t, "the slowest task", stage.Slowest.State, analyzer.Running)
}

func TestDisorderIsSurvivedAndDisclosed(t *testing.T) {
	plain := recorded(t, "healthy")
	lines := slices.Collect(strings.Lines(plain))
	wanted := read(t, plain)
	taskEnd := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "ListenerTaskEnd") })
	with := func(line string) []string { return slices.Insert(slices.Clone(lines), taskEnd, line) }
	reversed := slices.Clone(lines)
	slices.Reverse(reversed)

	cases := []struct {
		name  string
		lines []string
		gap   string
	}{
		{name: "twice", lines: slices.Concat(lines, lines), gap: "each was counted once"},
		{name: "reversed", lines: reversed},
		{name: "damaged", lines: with(lines[taskEnd][:900] + "\x00\x00\n"), gap: "1 damaged line"},
		{name: "not JSON", lines: with("WARN something\n"), gap: "1 damaged line"},
		{name: "a vendor's", lines: with(`{"Event":"com.acme.Tick","Job ID":"x"}` + "\n"), gap: "com.acme.Tick"},
	}
	for _, c := range cases {
		job := read(t, strings.Join(c.lines, ""))
		want(t, c.name+": state", job.State, analyzer.Succeeded)
		want(t, c.name+": counters", job.Counters, wanted.Counters)
		want(t, c.name+": stages", len(job.Graph), len(wanted.Graph))
		wantGap(t, job, c.gap)
	}

	job := read(t, strings.Join(slices.Delete(slices.Clone(lines), taskEnd, taskEnd+1), ""))
	wantGap(t, job, "Events of 1 stage are missing")
	want(t, "input with a task missing", job.Input, analyzer.Input{})
}

func TestOfJoinedAttemptsTheLastCounts(t *testing.T) {
	const id = "application_1700000000000_0042"
	first := beginAs(id, "1", nil).job(0, "Job aborted").end()
	second := beginAs(id, "2", nil).job(0, "").end()
	for _, log := range []string{first + second, second + first} {
		job := read(t, log)
		want(t, "attempt", job.AMAttempt, 2)
		want(t, "state", job.State, analyzer.Succeeded)
		wantGap(t, job, "2 runs")
	}
}

func TestAHugeErrorIsKeptInPart(t *testing.T) {
	failure := "java.io.IOException: no room" + strings.Repeat("\x01\"\\é", heldBytes/8)
	job := read(t, begin(nil).job(0, failure).end())
	want(t, "state", job.State, analyzer.Failed)
	want(t, "the error's start is kept", strings.HasPrefix(job.Diagnostics, "java.io.IOException: no"), true)
	want(t, "gaps", len(job.Gaps), 0)
}

// endless repeats its text, and counts what has been taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.taken%len(e.text):])
	e.taken += n
	return n, nil
}

func TestABombIsRefusedEarly(t *testing.T) {
	const frameBytes = 1 << 20
	pack := func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }
	sameEvent := `{"Event":"SparkListenerBlockUpdated","padding":"` + strings.Repeat("x", 4000) + "\"}\n"
	fillers := map[string]string{" ": "without a Spark event", "\n": "without a Spark event", sameEvent: "repeats itself"}
	for filler, refusal := range fillers {
		frames := &endless{text: pack(strings.Repeat(filler, frameBytes/len(filler)))}
		_, err := Read(io.MultiReader(strings.NewReader(pack(begin(nil).String())), frames))
		wantError(t, err, refusal)
		want(t, "under 1 GiB was unpacked", frames.taken/len(frames.text) < 1024, true)
	}
}

func TestRefusals(t *testing.T) {
	corrupt := func(name string) string {
		data := load(t, "testdata/"+name)
		copy(data[len(data)/2:], "this does not belong here")
		return string(data)
	}
	const hugeWindow = "\x28\xb5\x2f\xfd\x00\xa8\x09\x00\x00x"
	refusals := []struct{ input, words string }{
		{input: "", words: "is empty"},
		{input: " \n\n", words: "is empty"},
		{input: gzipped(""), words: "is empty"},
		{input: "hello\n", words: "no readable Spark event"},
		{input: `{"Event":"SparkListenerLogStart"}`, words: "before its application starts"},
		{input: hugeWindow, words: "over 128 MiB of memory"},
		{input: corrupt("healthy.lz4"), words: "lz4 file is cut or damaged"},
		{input: corrupt("healthy.bz2"), words: "bzip2 file is cut or damaged"},
	}
	for _, refusal := range refusals {
		_, err := Read(strings.NewReader(refusal.input))
		wantError(t, err, refusal.words)
	}

	p := newParser()
	p.bytesBefore = MaxBytes - 100
	wantError(t, p.read(strings.NewReader(begin(nil).end()), func() int64 { return 0 }), "over 32 GiB")
}

func FuzzRead(f *testing.F) {
	small := begin(nil).startJob(0, nil).stage(0, nil, reads(5)).removeExecutor("lost").endJob(0, "no").end()
	f.Add([]byte(small))
	f.Add([]byte(gzipped(small)))
	f.Add([]byte(archive(f, map[string]string{"log": small})))
	for _, name := range codecFiles {
		f.Add(load(f, "testdata/"+name)[:4000])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ReadArchive(bytes.NewReader(data), int64(len(data)))
		job, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		if _, err := json.Marshal(job); err != nil {
			t.Error(err)
		}
		earlier := map[string]bool{}
		for _, stage := range job.Graph {
			isLater := func(parent string) bool { return !earlier[parent] }
			if earlier[stage.ID] || slices.ContainsFunc(stage.Parents, isLater) {
				t.Errorf("stage %s is out of order", stage.ID)
			}
			earlier[stage.ID] = true
		}
	})
}

func BenchmarkRead(b *testing.B) {
	log := recorded(b, "healthy")
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		read(b, log)
	}
}
