package errtree

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// Process is one of a container's processes, at the moment when YARN killed it.
type Process struct {
	Name string // the program's, such as java or python3
	MiB  int64  // resident
}

const (
	dumpRowStart = "|- "
	// pagesPerMiB takes a page to be 4 KiB, as on x86. The dump does not say.
	pagesPerMiB = 256
)

var (
	// A row's groups are the program's name and its resident pages. The command line comes after them.
	dumpRow = regexp.MustCompile(`^\|- (?:\d+ +){4}\(([^\n]{0,32}?)\) +(?:\d+ +){3}(\d{1,15})\b`)
	// dumpLine also matches the heading, and a row that was cut or is in another form.
	dumpLine = regexp.MustCompile(`^\|- (?:\d+ +\d+ |PID PPID)`)
	// commandEnd is what follows a command line, even where line breaks were lost or escaped.
	commandEnd = regexp.MustCompile(`\n|\\n|\|- \d|(?:\[\d{4}-[\d :.-]+\])?Container killed on request`)
)

// Processes returns the rows of the first process tree that YARN dumped in text, in order.
func Processes(text string) []Process {
	const maxProcesses = 1000
	var processes []Process
	seen := map[string]bool{}
	for len(processes) < maxProcesses {
		at := strings.Index(text, dumpRowStart)
		if at < 0 {
			break
		}
		ahead := scan.FirstBytes(text[at:], longLookahead)
		text = text[at+len(dumpRowStart):]
		if strings.HasPrefix(text, "PID") && len(processes) > 0 {
			break
		}
		row := dumpRow.FindStringSubmatch(ahead)
		if row == nil || seen[row[0]] {
			continue
		}
		seen[row[0]] = true
		pages, _ := strconv.ParseInt(row[2], 10, 64)
		processes = append(processes, Process{Name: strings.Clone(row[1]), MiB: pages / pagesPerMiB})
	}
	return processes
}

// WithoutCommands takes the command lines, with every JVM option in them, out of YARN's dumps of process trees.
// Processes finds the same in what is left.
func WithoutCommands(text string) string {
	var kept strings.Builder
	for {
		at := strings.Index(text, dumpRowStart)
		if at < 0 {
			return kept.String() + text
		}
		kept.WriteString(text[:at])
		ahead := scan.FirstBytes(text[at:], longLookahead)
		text = text[at+len(dumpRowStart):]
		if !dumpLine.MatchString(ahead) {
			kept.WriteString(dumpRowStart)
			continue
		}
		if strings.HasPrefix(text, "PID") {
			kept.WriteString(dumpRowStart + "PID PPID")
		}
		kept.WriteString(dumpRow.FindString(ahead))
		end := commandEnd.FindStringIndex(text)
		if end == nil {
			return kept.String()
		}
		text = text[end[0]:]
		if text[0] != '\n' && text[0] != '\\' {
			kept.WriteByte('\n')
		}
	}
}

// dumpOf returns rows from which Processes reads the same as from text, as far as they fit.
func dumpOf(text string, limit int) string {
	var dump strings.Builder
	for i, process := range Processes(text) {
		pages := process.MiB * pagesPerMiB
		row := fmt.Sprintf("%s%d 0 0 0 (%s) 0 0 0 %d\n", dumpRowStart, i, process.Name, pages)
		if dump.Len()+len(row) > limit {
			break
		}
		dump.WriteString(row)
	}
	return dump.String()
}
