package files

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hjob-project/hjob/analyzer"
)

func eachLine(rewrite func(line string) string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(rewrite(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return out.String()
	}
}

func prefixed(prefix string) func(string) string {
	return eachLine(func(line string) string { return prefix + line })
}

var levelWord = regexp.MustCompile(`\b(INFO|WARN|ERROR)\b`)

// rewrites are what happens to a client's output on its way to hjob. The schedulers' clocks are in another year.
var rewrites = map[string]func(string) string{
	"Airflow 1": prefixed("[2031-05-06 07:08:09,123] {bash_operator.py:126} INFO - "),
	"Airflow 2": prefixed("[2031-05-06, 07:08:09 UTC] {subprocess.py:93} INFO - "),
	"Airflow 3": prefixed("[2031-05-06T07:08:09.123+0000] {subprocess.py:93} INFO - "),
	"Airflow subtask": eachLine(func(line string) string {
		literal := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\r", `\r`, "'", `\'`).Replace(line)
		return fmt.Sprintf(`[2031-05-06 07:08:09,123] {base_task_runner.py:98} INFO - Subtask: `+
			`[2031-05-06 07:08:09,122] {hive_hooks.py:235} INFO - b'%s\n'`, literal)
	}),
	"Azkaban":        prefixed("06-05-2031 07:08:09 PDT load_orders INFO - "),
	"Beeline":        prefixed("INFO  : "),
	"log4j":          prefixed("2031-05-06 07:08:09,123 [pool-1-thread-2] INFO  com.example.Runner  - "),
	"Oozie":          prefixed("5123 [main] INFO  org.apache.oozie.action.hadoop.JavaMain  - "),
	"Python":         prefixed("2031-05-06 07:08:09,123 - luigi-interface - INFO - "),
	"CI":             prefixed("2031-05-06T07:08:09.1234567Z "),
	"Docker Compose": prefixed("client_1  | "),
	"quoted mail":    prefixed("> "),
	"spaces":         func(text string) string { return strings.ReplaceAll(text, "\t", "    ") },
	"no indent":      eachLine(strings.TrimSpace),
	"double spaced":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n\r\n") },
	"web page":       func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
	"word processor": strings.NewReplacer(" - ", " – ", `"`, "”", "'", "’").Replace,
	"colours":        func(text string) string { return levelWord.ReplaceAllString(text, "\x1b[1;32m$1\x1b[0m") },
	"lost escapes":   func(text string) string { return levelWord.ReplaceAllString(text, "[1;32m$1[0m") },
	"fenced":         func(text string) string { return "Any idea why?\n```" + strings.TrimSpace(text) + "```" },
	"one line":       func(text string) string { return strings.ReplaceAll(text, "\n", " ") },
	"squeezed":       func(text string) string { return "```" + strings.Join(strings.Fields(text), " ") + "```" },
}

func checkRewrites(t *testing.T, path string) {
	text, want := load(t, path), readAll(t, path)
	sameWords := cmp.Transformer("words", func(text string) string { return strings.Join(strings.Fields(text), " ") })
	for name, rewrite := range rewrites {
		got, err := ReadText(rewrite(text))
		if err != nil || len(got) != len(want) {
			t.Errorf("%s: %d jobs, want %d; %v", name, len(got), len(want), err)
			continue
		}
		for i := range got {
			ignored := cmp.Options{}
			// A scheduler's clock is used where the client printed no time at all.
			if want[i].Start.IsZero() && want[i].Finish.IsZero() {
				ignored = cmp.Options{cmpopts.IgnoreFields(analyzer.Job{}, "Finish")}
			}
			if diff := cmp.Diff(want[i], got[i], sameWords, ignored); diff != "" {
				t.Errorf("%s:\n%s", name, diff)
			}
		}
	}
}

// checkLosses requires that output which has lost a part may say less, but never something else.
func checkLosses(t *testing.T, path string) {
	text, all := load(t, path), readAll(t, path)
	whole := map[analyzer.JobID]*analyzer.Job{}
	for _, j := range all {
		whole[j.ID] = j
	}
	check := func(loss, rest string) {
		jobs, _ := ReadText(rest)
		for _, j := range jobs {
			want := whole[j.ID]
			if want == nil && len(whole) == 1 && j.ID.IsZero() {
				want = all[0]
			}
			if want == nil {
				if !j.ID.IsZero() {
					t.Errorf("%s: a new job, %s", loss, j.ID)
				}
				continue
			}
			if j.State != "" && want.State != "" && j.State != want.State {
				t.Errorf("%s: %s is %s, not %s", loss, j.ID, j.State, want.State)
			}
			for name, value := range j.Counters {
				// Hive's CPU time grows from line to line.
				if value != want.Counters[name] && (j.Tool != analyzer.Hive || name != "CPU_MILLISECONDS") {
					t.Errorf("%s: %s is %d, not %d", loss, name, value, want.Counters[name])
				}
			}
			if j.Reduces.Counted && want.Reduces.Counted && j.Reduces.Total == 0 && want.Reduces.Total > 0 {
				t.Errorf("%s: %s has lost its reducers", loss, j.ID)
			}
		}
	}
	lines := strings.SplitAfter(text, "\n")
	// Every line of a short output, and a spread of a long one's.
	for i := 0; i < len(lines); i += 1 + 6*(len(text)/5000) {
		before, after := strings.Join(lines[:i], ""), strings.Join(lines[i+1:], "")
		check(fmt.Sprint("without line ", i+1), before+after)
		check(fmt.Sprint("after line ", i+1), after)
		// Only a count of the counters shows that the last one here is not the last of all.
		isAmongCounters := strings.Contains(before, "Counters: ") && strings.Contains(after, "=")
		if isAmongCounters || !strings.Contains(lines[i], "=") {
			check(fmt.Sprint("cut in line ", i+1), before+lines[i][:max(len(lines[i])-2, 0)])
		}
	}
}

func TestRecordedOutputSurvivesTheTrip(t *testing.T) {
	for _, name := range recordings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkRewrites(t, "testdata/"+name+".txt")
			checkLosses(t, "testdata/"+name+".txt")
		})
	}
}
