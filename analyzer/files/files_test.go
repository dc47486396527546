package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/hjob-project/hjob/analyzer"
	"golang.org/x/text/encoding/unicode"
)

const (
	healthyID = "job_1798187115735_0002"
	conf      = `<?xml version="1.0" encoding="UTF-8"?><configuration>
<property><name>mapreduce.job.reduces</name><value>2</value></property>
<property><name>db.password</name><value>hunter22</value></property>
</configuration>`
	table = "job_id,name,start,duration_seconds\n" +
		"job_1700000000000_0001,a,2024-01-02 03:04:05,60\n" +
		"job_1700000000000_0002,b,2024-01-03 03:04:05,61.5\n"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return encoded
	}
}

func TestFormatIsToldByContent(t *testing.T) {
	wrappers := map[string]func(string) string{
		"gzip":            zipped,
		"gzip twice":      func(text string) string { return zipped(zipped(text)) },
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"UTF-16":          utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16, no mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
	}
	for kind, content := range map[string]string{
		"history": load(t, "testdata/healthy.jhist.gz"), "console": load(t, "testdata/healthy.txt"),
		"reply": load(t, "testdata/healthy.json"), "table": table,
	} {
		want, err := ReadStream(iotest.OneByteReader(strings.NewReader(content)))
		if err != nil {
			t.Fatal(kind, err)
		}
		for name, wrap := range wrappers {
			if diff := cmp.Diff(want, readAll(t, save(t, t.TempDir(), "download.pdf", wrap(content)))); diff != "" {
				t.Errorf("%s, %s:\n%s", kind, name, diff)
			}
		}
	}
}

func TestSettingsBesideHistory(t *testing.T) {
	history := load(t, "testdata/healthy.jhist.gz")
	wideConf := utf16(unicode.LittleEndian, unicode.UseBOM)(conf)
	for _, c := range []struct{ history, conf, content, open string }{
		{"renamed", healthyID + "_conf.xml", conf, "renamed"},
		{"renamed", healthyID + "_conf.xml.gz", zipped(conf), "renamed"},
		{"slow.jhist", "slow_conf.xml", conf, "slow.jhist"},
		{"slow.jhist", "slow_conf.xml", conf, "slow_conf.xml"},
		{healthyID + "-1-etl.jhist", healthyID + "_conf.xml", conf, healthyID + "_conf.xml"},
		{healthyID + "_1.jhist", healthyID + "_1_conf.xml", wideConf, healthyID + "_1.jhist"},
	} {
		dir := t.TempDir()
		save(t, dir, c.history, history)
		save(t, dir, c.conf, c.content)
		save(t, dir, healthyID+"1_conf.xml", strings.Replace(conf, ">2<", ">9<", 1))
		j := readOne(t, filepath.Join(dir, c.open))
		if diff := cmp.Diff(analyzer.Settings{"mapreduce.job.reduces": "2"}, j.Settings); diff != "" || j.Gaps != nil {
			t.Errorf("%s with %s, opening %s: gaps %q\n%s", c.history, c.conf, c.open, j.Gaps, diff)
		}
	}
}

func TestHistoryWithoutUsableSettings(t *testing.T) {
	for content, gap := range map[string]string{
		"":                                      "empty",
		conf[:strings.Index(conf, "22</value")]: "cut",
		"<html>Not found</html>":                "not a Hadoop configuration",
	} {
		dir := t.TempDir()
		save(t, dir, healthyID+"_conf.xml", content)
		j := readOne(t, save(t, dir, "h", load(t, "testdata/healthy.jhist.gz")))
		if j.State != analyzer.Succeeded || j.Settings != nil || !hasGap(j, gap) || hasGap(j, "hunter") {
			t.Errorf("with %q: state %s, settings %v, gaps %q", content, j.State, j.Settings, j.Gaps)
		}
	}
}

func TestCutHistoryFile(t *testing.T) {
	whole := load(t, "testdata/uber.jhist.gz")
	// Up to the second map's last event.
	cut := whole[:strings.LastIndex(whole, "_m_000001_0")]
	const hadoopsName = "job_1798187115735_0015-1798189114000-etl-uber-1798189126611" +
		"-2-1-SUCCEEDED-root.default-1798189122983.jhist"
	for name, state := range map[string]analyzer.State{"copy": "", hadoopsName: analyzer.Succeeded} {
		j := readOne(t, save(t, t.TempDir(), name, cut))
		keptFirstMap := j.Maps.Completed == 1 && j.Counters["MAP_INPUT_RECORDS"] > 0
		isKnownAsPartial := j.Input.Unit == "" && hasGap(j, "ends before the job does")
		if j.State != state || !keptFirstMap || !isKnownAsPartial {
			t.Errorf("%s: state %q, %d maps done, input %v, gaps %q", name, j.State, j.Maps.Completed, j.Input, j.Gaps)
		}
	}
	packed := zipped(whole)
	j := readOne(t, save(t, t.TempDir(), "copy.gz", packed[:len(packed)-200]))
	if j.Name != "uber" || !hasGap(j, "ends before the job does") {
		t.Errorf("a cut gzip file gave %q with gaps %q", j.Name, j.Gaps)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ content, cause string }{
		{"", "empty"},
		{" \r\n\n", "empty"},
		{zipped(""), "empty"},
		{"%PDF-1.7\n" + healthyID, "a PDF"},
		{"PK\x03\x04\x14\x00", "save the sheet as CSV"},
		{"\x7fELF\x02\x01\x01" + strings.Repeat("\x00", 50), "binary"},
		{"\x1f\x8bnot gzip at all", "gzip"},
		{"Meta VERSION=\"1\" .\nJob JOBID=\"job_201311192236_3583\" .\n", "Hadoop 1"},
		{"Avro-Json\n", "cut"},
		{"Avro-Binary\n{\"password\": \"hunter22\"\n", "schema"},
		{conf, "history file is not beside it"},
		{"job_id,name,start\n", "no duration_seconds column"},
		{`<?xml version="1.0"?><job><id>` + healthyID + "</id></job>", "application/json"},
		{`{"job":{"id":"` + healthyID, "cut short"},
		{"Dear all,\nthe password is hunter22.\n", "no job id"},
	} {
		path := save(t, t.TempDir(), "input", c.content)
		_, err := Read(path)
		wantError(t, err, c.cause)
		if err != nil && (!strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), "hunter22")) {
			t.Errorf("%q must name the file and quote nothing of it", err)
		}
	}
	_, err := Read(t.TempDir())
	wantError(t, err, "hjob import")
	if _, err := Read(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

type endless struct{ read int }

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = 'x'
	}
	e.read += len(p)
	return len(p), nil
}

func TestLimits(t *testing.T) {
	// The files are sparse, so they take no room.
	for limit, c := range map[string]struct {
		head string
		size int64
	}{
		"8 GiB":  {load(t, "testdata/healthy.jhist.gz"), 8<<30 + 1},
		"16 MiB": {strings.Repeat("a line of a log\n", 2000), 16<<20 + 1},
	} {
		path := save(t, t.TempDir(), "large", c.head)
		if err := os.Truncate(path, c.size); err != nil {
			t.Fatal(err)
		}
		_, err := Read(path)
		wantError(t, err, limit)
	}
	var stream endless
	_, err := ReadStream(&stream)
	wantError(t, err, "16 MiB")
	if stream.read > 17<<20 {
		t.Errorf("read %d bytes of an endless stream", stream.read)
	}
	_, err = ReadText(strings.Repeat("x", 16<<20+1))
	wantError(t, err, "16 MiB")
}

func TestFailingStreamIsNotACutFile(t *testing.T) {
	broken := errors.New("connection reset")
	history := load(t, "testdata/healthy.jhist.gz")
	stream := io.MultiReader(strings.NewReader(history[:30_000]), iotest.ErrReader(broken))
	if _, err := ReadStream(stream); !errors.Is(err, broken) {
		t.Errorf("error = %v, want %v", err, broken)
	}
}

func TestTableWithABadRow(t *testing.T) {
	jobs := readAll(t, save(t, t.TempDir(), "runs.csv", table+"job_1700000000000_0003,c,soon,1\n"))
	if len(jobs) != 2 || jobs[1].Name != "b" || !hasGap(jobs[1], `line 4: start "soon"`) {
		t.Errorf("got %d jobs, the last %+v", len(jobs), jobs[len(jobs)-1])
	}
}

func TestPastedText(t *testing.T) {
	for _, text := range []string{
		"", "daily_orders", "error report", "ParseException", "testdata/healthy.txt", `{"colour": "red"}`, table[:35],
	} {
		if jobs, err := ReadText(text); !errors.Is(err, ErrNotHadoop) {
			t.Errorf("ReadText(%q) = %v, %v; want ErrNotHadoop", text, jobs, err)
		}
	}
	reply := load(t, "testdata/healthy.json")
	want := readAll(t, "testdata/healthy.json")
	const curl = "$ curl -i http://jhs:19888/ws/v1/history/mapreduce/jobs/" + healthyID + "\n" +
		"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n"
	for name, text := range map[string]string{
		"fenced":       "```json\n" + reply + "```",
		"in one line":  "```" + strings.ReplaceAll(reply, "\n", " ") + "```",
		"after curl":   curl + reply,
		"curly quotes": strings.ReplaceAll(reply, `"`, "“"),
	} {
		if got, err := ReadText(text); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
	jobs, err := ReadText(`{"text": "Task load failed, see ` + healthyID + `"}`)
	if err != nil || jobs[0].ID.String() != healthyID {
		t.Errorf("a notice in JSON gave %v, %v", jobs, err)
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add(table)
	f.Add(conf)
	f.Add(zipped(table))
	f.Add(utf16(unicode.LittleEndian, unicode.UseBOM)(table))
	f.Add(load(f, "testdata/failed.json"))
	f.Add(load(f, "testdata/killed.jhist.gz"))
	f.Add("Avro-Json\n{}\n" + `{"type":"JOB_KILLED","event":{"JobUnsuccessfulCompletion":{"jobid":"job_1_0001"}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		jobs, err := ReadStream(strings.NewReader(content))
		if (err == nil) == (len(jobs) == 0) {
			t.Fatalf("got %d jobs with error %v", len(jobs), err)
		}
	})
}
