package files

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hjob-project/hjob/analyzer"
)

// samples lists real files from public projects. They are not ours to commit, so they lie beside the checkout.
func samples(t *testing.T, pattern string) []string {
	const root = "../../../shared/samples"
	if _, err := os.Stat(root); err != nil {
		t.Skip("there is no ../shared/samples beside the checkout")
	}
	paths, _ := filepath.Glob(filepath.Join(root, pattern))
	if len(paths) == 0 {
		t.Fatalf("no sample matches %s", pattern)
	}
	return paths
}

func TestHistorySamples(t *testing.T) {
	for _, path := range samples(t, "jhist/*/*") {
		folder := filepath.Base(filepath.Dir(path))
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			if strings.HasPrefix(folder, "hadoop1") {
				_, err := Read(path)
				wantError(t, err, "Hadoop 1")
				return
			}
			j := readOne(t, path)
			if strings.HasSuffix(path, "_conf.xml") {
				if hasGap(j, "settings") {
					t.Errorf("gaps = %q", j.Gaps)
				}
				return
			}
			checkAgainstName(t, j, filepath.Base(path))
			checkAgainstEvents(t, j, load(t, path))
		})
	}
}

var namedFigures = regexp.MustCompile(`^(job_\d+_\d+)-(\d+)-.*-(\d+)-(\d+)-(\d+)-(SUCCEEDED|FAILED)-`)

func checkAgainstName(t *testing.T, j *analyzer.Job, name string) {
	named := namedFigures.FindStringSubmatch(name)
	if named == nil {
		return
	}
	want := named[1:]
	got := strings.Fields(fmt.Sprint(j.ID, j.Submit.UnixMilli(), j.Finish.UnixMilli(), j.Maps.Completed, j.Reduces.Completed, " ", j.State))
	if hasGap(j, "ends before the job does") {
		got[3], got[4] = want[3], want[4]
	}
	if !slices.Equal(got, want) {
		t.Errorf("read %v, but the file is named for %v", got, want)
	}
}

// checkAgainstEvents reads the file's own totals with a general decoder.
func checkAgainstEvents(t *testing.T, j *analyzer.Job, text string) {
	if strings.HasPrefix(text, "Avro-Binary") {
		// The job's totals come from its last event, and the phases' from their tasks.
		for name, maps := range j.Maps.Counters {
			if sum := maps + j.Reduces.Counters[name]; sum != j.Counters[name] {
				t.Errorf("the tasks' %s is %d, and the job's %d", name, sum, j.Counters[name])
			}
		}
		if len(j.Maps.Counters) < 20 {
			t.Errorf("only %d counters", len(j.Maps.Counters))
		}
		return
	}
	failed := strings.Count(text, `{"type":"MAP_ATTEMPT_FAILED"`) + strings.Count(text, `{"type":"REDUCE_ATTEMPT_FAILED"`)
	if got := j.Maps.FailedAttempts + j.Reduces.FailedAttempts; got != failed {
		t.Errorf("%d failed attempts, want %d", got, failed)
	}
	last := strings.LastIndex(text, `{"type":"JOB_FINISHED"`)
	if last < 0 {
		return
	}
	type counters struct {
		Groups []struct {
			Name   string
			Counts []struct {
				Name  string
				Value int64
			}
		}
	}
	var finished struct {
		Event map[string]struct{ TotalCounters, MapCounters, ReduceCounters counters }
	}
	if err := json.NewDecoder(strings.NewReader(text[last:])).Decode(&finished); err != nil {
		t.Fatal(err)
	}
	check := func(phase string, own counters, got analyzer.Counters) {
		for _, group := range own.Groups {
			for _, c := range group.Counts {
				if value, ok := got[c.Name]; analyzer.KeepsGroup(group.Name) && (!ok || value != c.Value) {
					t.Errorf("%s %s = %d, want %d", phase, c.Name, value, c.Value)
				}
			}
		}
	}
	for _, e := range finished.Event {
		check("total", e.TotalCounters, j.Counters)
		// Someone added a reducer to one sample and left its totals alone.
		check("map", e.MapCounters, j.Maps.Counters)
		if len(j.Reduces.Tasks) == j.Reduces.Total {
			check("reduce", e.ReduceCounters, j.Reduces.Counters)
		}
	}
}

func TestFailedSamplesKeepTheirCause(t *testing.T) {
	for pattern, cause := range map[string]string{
		"jhist/grep-shuffle-failed/*.jhist":        "Exceeded MAX_FAILED_UNIQUE_FETCHES",
		"jhist/hadoop-*-failed/*.jhist":            "Intentional map failure",
		"jhist/sleep-timeout-failed/*.jhist":       "Timed out after 5 secs",
		"jhist/error-state/*.jhist":                "Invalid event",
		"jhist/sqoop-launch-failed/*.jhist":        "mapreduce_shuffle does not exist",
		"console/distcp-failed-attempts.txt":       "could only be replicated to 0 nodes",
		"console/hadoop3-streaming-failed.txt":     `Cannot run program "python4"`,
		"console/hive-failed-container-memory.txt": "517.7 MB of 512 MB physical memory",
		"console/pig-failed-several-jobs.txt":      "522.6 MB of 512 MB physical memory",
	} {
		for _, path := range samples(t, pattern) {
			jobs := readAll(t, path)
			if got := evidence(jobs[len(jobs)-1]); !strings.Contains(got, cause) {
				t.Errorf("%s: no %q in\n%s", path, cause, got)
			}
		}
	}
}

// Each job is its number, tool, state, seconds, maps and reducers, as read off the file.
var consoleSamples = map[string][]string{
	"distcp-failed-attempts":       {"7 distcp - - 4 -"},
	"distcp-s3a-double-prefix":     {"2237191 distcp SUCCEEDED - 21 0"},
	"hadoop1-wordcount":            {"2 - SUCCEEDED 69 3 1"},
	"hadoop2-small":                {"1 - SUCCEEDED 20 1 1"},
	"hadoop2-two-jobs-indented":    {"32 - SUCCEEDED 63 6 0", "33 - SUCCEEDED 106 36 6"},
	"hadoop3-streaming-emr":        {"1 streaming SUCCEEDED 61 16 2"},
	"hadoop3-streaming-failed":     {"235 streaming FAILED 62 2 -"},
	"hive-failed-container-memory": {"17 hive FAILED 66 5 17"},
	"hive-q50-several-jobs": {
		"100 hive SUCCEEDED 223 82 86", "101 hive SUCCEEDED 27 4 0", "102 hive SUCCEEDED 31 5 0",
		"103 hive SUCCEEDED 15 5 0", "104 hive SUCCEEDED 12 2 1", "105 hive SUCCEEDED 10 1 1",
	},
	"hive-two-stages":  {"1 hive SUCCEEDED 128 5 17", "2 hive SUCCEEDED 49 2 1"},
	"mr1-cdh4":         {"39 - SUCCEEDED 38 8 1"},
	"mr1-local-runner": {"1 - SUCCEEDED 1 - -"},
	"pig-failed-several-jobs": {
		"9 pig SUCCEEDED - 14 0", "10 pig SUCCEEDED - 1 0", "11 pig SUCCEEDED - 1 1", "12 pig SUCCEEDED - 14 1",
		"13 pig SUCCEEDED - 14 2", "14 pig SUCCEEDED - 1 1", "15 pig SUCCEEDED - 1 1", "16 pig FAILED - - -",
	},
	"pig-succeeded":          {"1 pig SUCCEEDED 1014 25 4"},
	"sqoop-import-map-only":  {"3 sqoop SUCCEEDED 21 4 0"},
	"terasort-counters-only": {"0 - - - 300 2"},
}

func outline(j *analyzer.Job) string {
	known := func(value any, ok bool) string {
		if !ok {
			return "-"
		}
		return fmt.Sprint(value)
	}
	took, timed := j.Duration(j.Finish)
	return strings.Join([]string{
		strconv.Itoa(j.ID.Number), known(j.Tool, j.Tool != ""), known(j.State, j.State != ""), known(int(took.Seconds()), timed),
		known(j.Maps.Total, j.Maps.Counted), known(j.Reduces.Total, j.Reduces.Counted),
	}, " ")
}

// Jobs' own counters have names in capitals with no underscore.
var printedFigure = regexp.MustCompile(`(?m)(?:[a-z)] ?|_[A-Z]+|CONNECTION)=(\d+)\s*$|HDFS (?:Read|Write): (\d+)`)

func TestConsoleSamples(t *testing.T) {
	for _, path := range samples(t, "console/*") {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var outlines []string
			var read, printed int64
			for _, j := range readAll(t, path) {
				outlines = append(outlines, outline(j))
				for counter, value := range j.Counters {
					if j.Tool != analyzer.Hive || counter != "CPU_MILLISECONDS" {
						read += value
					}
				}
			}
			if diff := cmp.Diff(consoleSamples[name], outlines); diff != "" {
				t.Error(diff)
			}
			for line := range strings.Lines(load(t, path)) {
				for _, figure := range printedFigure.FindAllStringSubmatch(line, -1) {
					if value, _ := strconv.ParseInt(figure[1]+figure[2], 10, 64); !strings.Contains(line, "org.apache.pig") {
						printed += value
					}
				}
			}
			if read != printed {
				t.Errorf("the counters sum to %d, and the figures in the file to %d", read, printed)
			}
			checkRewrites(t, path)
			checkLosses(t, path)
		})
	}
}

func TestHiveConsoleAgreesWithItsHistoryFile(t *testing.T) {
	history := readOne(t, samples(t, "jhist/hive-q50-86-reducers/*.jhist")[0])
	printed := readAll(t, samples(t, "console/hive-q50-several-jobs.txt")[0])[0]
	for _, name := range []string{"CPU_MILLISECONDS", "HDFS_BYTES_READ", "HDFS_BYTES_WRITTEN"} {
		if printed.Counters[name] != history.Counters[name] {
			t.Errorf("%s is %d on the console and %d in the history file", name, printed.Counters[name], history.Counters[name])
		}
	}
}
