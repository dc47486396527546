package sparklog

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
)

func archive(t testing.TB, files map[string]string) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := w.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(entry, files[name])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func unzip(zipped string) (*analyzer.Job, error) {
	return ReadArchive(strings.NewReader(zipped), int64(len(zipped)))
}

func readArchive(t *testing.T, files map[string]string) *analyzer.Job {
	t.Helper()
	job, err := unzip(archive(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func partName(number int) string { return fmt.Sprintf("eventlog_v2_app/events_%d_app", number) }

// rolled splits a log into twelve parts, so that their names do not sort as their numbers do.
func rolled(log string) map[string]string {
	files := map[string]string{"eventlog_v2_app/appstatus_app": ""}
	lines := slices.Collect(strings.Lines(log))
	for i, line := range lines {
		files[partName(1+i*12/len(lines))] += line
	}
	return files
}

func TestAnArchiveGivesTheLastAttempt(t *testing.T) {
	log := recorded(t, "healthy")
	first := strings.Replace(log, `"User":"etl"`, `"User":"first"`, 1)
	tenth := strings.Replace(log, `"App Attempt ID":"1"`, `"App Attempt ID":"10"`, 1)
	files := rolled(tenth)
	files["z_first"] = gzipped(first)
	files["__MACOSX/._z_first"] = "\x00\x05\x16\x07"
	files["eventlog_v2_app/.events_1_app.crc"] = "crc\x00"
	files["notes.txt"] = "for Ana"
	want(t, "job", readArchive(t, files), read(t, tenth))
}

func TestRollingLogsWithPartsAmiss(t *testing.T) {
	log := recorded(t, "healthy")

	files := rolled(log)
	delete(files, partName(3))
	job := readArchive(t, files)
	wantGap(t, job, "Part 3 of the rolling event log is missing")
	want(t, "input with a part missing", job.Input, analyzer.Input{})

	files = rolled(log)
	files[partName(2)+".compact"] = files[partName(1)]
	files[partName(1)] = "what was compacted is not read"
	job = readArchive(t, files)
	wantGap(t, job, "compacted")
	want(t, "a damaged line was met", strings.Contains(strings.Join(job.Gaps, ""), "damaged"), false)

	files = rolled(log)
	files[partName(4)+".gz"] = gzipped(files[partName(4)])
	files[partName(13)] = ""
	want(t, "with a copy and an empty part", readArchive(t, files), read(t, log))
}

func TestDatabricksNamesItsPartsByTheirTime(t *testing.T) {
	log := recorded(t, "healthy")
	middle := strings.Index(log, `{"Event":"SparkListenerTaskEnd"`)
	files := map[string]string{"eventlog-2024-01-31--13-00.gz": gzipped(log[:middle]), "eventlog": log[middle:]}
	want(t, "job", readArchive(t, files), read(t, log))
}

func TestArchivesThatAreRefused(t *testing.T) {
	log := begin(nil).end()
	whole := archive(t, map[string]string{"log": log})
	var huge strings.Builder
	w := zip.NewWriter(&huge)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "log", UncompressedSize64: MaxBytes + 1})
	_ = w.Close()
	var locked strings.Builder
	w = zip.NewWriter(&locked)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "log", Flags: 1})
	_ = w.Close()

	refusals := map[string]string{
		"a password":         locked.String(),
		"cut or damaged":     whole[:len(whole)/2],
		"no Spark event log": archive(t, map[string]string{"sheet.xml": "<a/>"}),
		"is empty":           archive(t, map[string]string{"application_1700000000000_0042": ""}),
		"2 applications":     archive(t, map[string]string{"a": log, "b": beginAs("local-1", "", nil).end()}),
		"over 32 GiB":        huge.String(),
	}
	for words, zipped := range refusals {
		_, err := unzip(zipped)
		wantError(t, err, words)
	}
}
