package yarnlogs

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/internal/redact"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// file is one of a container's files, while it is read.
type file struct {
	container *container
	name      string
	lines     int

	earlier strings.Builder // what may be an error, of the lines before the tail
	tail    []string
	bytes   int // of the tail
	isCut   bool

	// These are set once it is closed.
	text     string
	standing errtree.Standing
	// Its error may come of what an earlier attempt wrote.
	mayBeLeftover bool
}

const (
	tailBytes = 128 << 10
	// The earlier errors are cut down to keptBytes whenever they reach mostBytes.
	keptBytes = 64 << 10
	mostBytes = 1 << 20
)

// isLog passes over the files that YARN writes about a container. The launch script holds its whole environment.
func (f *file) isLog() bool {
	switch f.name {
	case "launch_container.sh", "directory.info", "prelaunch.out":
		return false
	}
	return !strings.HasSuffix(f.name, ".dot") && !f.isTezHistory()
}

func (f *file) isTezHistory() bool { return strings.HasPrefix(f.name, "history.txt") }

func (f *file) isEmpty() bool { return f.lines == 0 }

func (f *file) add(line string) {
	f.tail = append(f.tail, line)
	f.bytes += len(line) + 1
	for f.bytes > tailBytes && len(f.tail) > 1 {
		oldest := f.tail[0]
		f.tail = f.tail[1:]
		f.bytes -= len(oldest) + 1
		f.isCut = true
		if !isRoutine(oldest) {
			f.earlier.WriteString(oldest + "\n")
		}
	}
	if f.earlier.Len() > mostBytes {
		// Secrets go first, since a cut could part one from its label.
		cleaned := redact.Secrets{}.CleanLog(errtree.WithoutCommands(f.earlier.String()))
		f.earlier.Reset()
		f.earlier.WriteString(strings.TrimSpace(errtree.Shorten(cleaned, keptBytes)) + "\n")
	}
}

// errorWords are in any INFO record that tells of an error, or shows that Spark got over one.
// Some lack their first letter, so as to match it in either case.
var errorWords = []string{"xception", "Error", "FAILED", "ailed", "iagnostics", "beyond", "exceed", " finished: "}

// isRoutine recognizes nearly all of a large log, at a fraction of the cost of parsing it.
func isRoutine(line string) bool {
	const prefixBytes = 60
	prefix := line[:min(len(line), prefixBytes)]
	isLowLevel := strings.Contains(prefix, "INFO") || strings.Contains(prefix, "DEBUG")
	return isLowLevel && !scan.ContainsAny(line, errorWords)
}

// close judges the file, and frees all but its text.
func (f *file) close() {
	var unusual strings.Builder
	unusual.WriteString(f.earlier.String())
	for _, line := range f.tail {
		if !isRoutine(line) {
			unusual.WriteString(line + "\n")
		}
	}
	report := errtree.Parse(unusual.String())
	f.standing = report.Standing
	f.mayBeLeftover = report.Root().MayBeLeftover()
	f.text = strings.TrimSpace(f.earlier.String() + strings.Join(f.tail, "\n"))
	f.earlier.Reset()
	f.tail = nil
}
