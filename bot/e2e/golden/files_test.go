package golden_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/bot/internal/cli"
)

const (
	recordedFiles = "../../../analyzer/files/testdata"
	consoleCases  = "../../../analyzer/files/internal/console/testdata"
)

// afterTheRecordings is a Monday.
var afterTheRecordings = time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC)

// terminal is the hjob command with no cluster and no store.
type terminal struct {
	*transcript
	config string
}

func inTerminal(t *testing.T, name, about string, play func(*terminal)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(afterTheRecordings))
		config := filepath.Join(t.TempDir(), "hjob.toml")
		if err := os.WriteFile(config, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		play(&terminal{transcript: newTranscript(t, name, about), config: config})
	})
}

// output runs hjob, and returns all that it printed.
func (term *terminal) output(stdin string, args ...string) string {
	var out strings.Builder
	env := map[string]string{"HJOB_CONFIG": term.config}
	main := cli.Main{
		Stdin:  strings.NewReader(stdin),
		Stdout: &out,
		Stderr: &out,
		Getenv: func(name string) string { return env[name] },
	}
	if status := main.Run(term.t.Context(), args); status != 0 {
		fmt.Fprintln(&out, "exit status", status)
	}
	return out.String()
}

// run records a command. The folder of the recorded files is left out of its title.
func (term *terminal) run(args ...string) {
	title := strings.ReplaceAll("hjob "+strings.Join(args, " "), recordedFiles+"/", "")
	term.addJSON(title, term.output("", args...))
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestDemo(t *testing.T) {
	inTerminal(t, "demo", "The demo.", func(term *terminal) {
		term.add("hjob demo", sortPosts(term.output("", "demo")))
		term.run("demo", "--json")
	})
}

var startsWithATime = regexp.MustCompile(`^\d\d:\d\d `)

// sortPosts sorts each minute's posts in the demo, which come in no fixed order.
func sortPosts(demo string) string {
	paragraphs := strings.Split(demo, "\n\n")
	for first := 0; first < len(paragraphs); first++ {
		minute := startsWithATime.FindString(paragraphs[first])
		if minute == "" {
			continue
		}
		end := first
		for end < len(paragraphs) && strings.HasPrefix(paragraphs[end], minute) {
			end++
		}
		slices.Sort(paragraphs[first:end])
	}
	return strings.Join(paragraphs, "\n\n")
}

func TestRecordedFiles(t *testing.T) {
	inTerminal(t, "files", "The recordings in analyzer/files/testdata.", func(term *terminal) {
		for _, extension := range []string{".jhist.gz", ".json", ".txt"} {
			for _, path := range glob(term.t, recordedFiles+"/*"+extension) {
				term.run("diagnose", path)
				term.run("diagnose", path, "--details")
				term.run("diagnose", path, "--json")
				healthy := recordedFiles + "/healthy" + extension
				term.run("compare", path, healthy)
				term.run("compare", path, healthy, "--json")
			}
		}
		term.run("compare", recordedFiles+"/healthy.jhist.gz", recordedFiles+"/uber.jhist.gz")
		term.run("compare", recordedFiles+"/healthy.jhist.gz", recordedFiles+"/uber.txt")
		term.run("compare", recordedFiles+"/healthy.jhist.gz")
	})
}

func TestConsoleOutput(t *testing.T) {
	inTerminal(t, "console", "The cases in analyzer/files/internal/console/testdata.", func(term *terminal) {
		for _, path := range glob(term.t, consoleCases+"/*.txt") {
			input, _, _ := strings.Cut(read(term.t, path), "-- jobs --\n")
			for _, command := range []string{"diagnose -", "diagnose - --details", "diagnose - --json"} {
				title := fmt.Sprintf("hjob %s < %s", command, filepath.Base(path))
				term.addJSON(title, term.output(input, strings.Fields(command)...))
			}
			output := term.output(input, "compare", "-", recordedFiles+"/healthy.txt")
			term.add("hjob compare - healthy.txt < "+filepath.Base(path), output)
		}
	})
}

func TestHelp(t *testing.T) {
	inTerminal(t, "help", "Help, the rules, and wrong usage.", func(term *terminal) {
		commands := []string{
			"help", "help --json", "help diagnose", "help subscribe", "help import", "history --help",
			"rules", "rules --json", "rules stalled", "rules map-spill", "rules map-spill --json", "rules map-spil",
			"manifest", "diagnos", "diagnose --detail", "top xyz", "jobs --json --csv", "jobs --limit many",
			"usage --since soon", "job_1700000000000_0001", "diagnose job_1700000000000_0001", "diagnose lost.jhist",
		}
		for _, command := range commands {
			term.run(strings.Fields(command)...)
		}
	})
}
