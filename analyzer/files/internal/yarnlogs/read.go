// Package yarnlogs reads what "yarn logs" printed: the files of an application's containers, one after another.
//
// It reads a stream of any length in bounded memory. Of each file it keeps the errors and the end (file.go), and of
// the files only the most telling. The state is what the master's last attempt wrote (outcome.go).
package yarnlogs

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
)

var (
	// Its groups are the id, the master's attempt, the container's number, and the node as host_port.
	containerHeading = regexp.MustCompile(`^Container: (container_(?:e\d+_)?\d+_\d+_(\d{1,9})_(\d{1,9}))(?: on (\S+))?$`)
	firstHeadings    = regexp.MustCompile(`(?m)^[ \t]*Container: container_\w+.*\n(?:.*\n){0,6}?[ \t]*Log ?Type:`)
	nodePort         = regexp.MustCompile(`(?:[_:]\d{2,5})(?:_\d{13})?$`)

	// fileDetails come between a file's name and its text.
	fileDetails = []string{
		"LogLastModifiedTime:", "Log Upload Time:", "LogLength:", "Log Length:", "LogContents:", "Log Contents:",
	}
)

// Is reports whether text has the headings that "yarn logs" prints.
func Is(text string) bool {
	at := strings.Index(text, "Container: container_")
	if at < 0 {
		return false
	}
	const headingBytes = 4 << 10
	lineStart := strings.LastIndexByte(text[:at], '\n') + 1
	return firstHeadings.MatchString(text[lineStart:min(at+headingBytes, len(text))])
}

// Saved is the output for one application.
type Saved struct {
	// Job has not been digested.
	Job *analyzer.Job
	// Before is what came before the first container: a client's output, if someone put the two together.
	Before string
	// Tez has the DAGs of a Tez session whose master wrote simple history.
	Tez *tezlog.History
}

// Read reads the logs of the first application in a stream. One that was cut short gives what it holds.
func Read(stream io.Reader) (Saved, error) {
	const longestLine = 1 << 20
	lines := bufio.NewReaderSize(stream, longestLine)
	r := reader{tez: tezlog.New()}
	for {
		data, err := lines.ReadSlice('\n')
		r.read(strings.TrimRight(string(data), "\r\n"))
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if r.tezErr != nil {
			return Saved{}, r.tezErr
		}
		if err == nil {
			continue
		}
		isCut := errors.Is(err, io.ErrUnexpectedEOF)
		if !isCut && !errors.Is(err, io.EOF) {
			return Saved{}, err
		}
		r.closeFile()
		job := r.job()
		if isCut {
			job.AddGap("The file is cut short, so some containers' logs may be missing.")
		}
		return Saved{Job: job, Before: r.before.String(), Tez: r.tez}, nil
	}
}

// container is one that wrote files.
type container struct {
	id      string
	host    string
	attempt int // of the master that it ran under
	master  bool
	task    string // the attempt that ran in it, if its files say
}

// reader is what the lines so far have said.
type reader struct {
	id     analyzer.JobID
	before strings.Builder

	current          *container // nil in another application's logs
	open             *file
	hasOthers        bool // applications
	engine           analyzer.Engine
	hasMastersEngine bool
	user             string
	actionFailed     bool // under Oozie
	outcome          outcome
	telling          []*file // the best first

	tez    *tezlog.History
	tezErr error
}

func (r *reader) read(line string) {
	text := strings.TrimSpace(line)
	switch {
	case strings.HasPrefix(text, "Container: ") && r.startContainer(text):
	case r.id.IsZero():
		const mostBytesBefore = 16 << 20
		if r.before.Len() < mostBytesBefore {
			r.before.WriteString(line + "\n")
		}
	case r.current == nil: // the line is another application's
	case strings.HasPrefix(text, "LogType:"), strings.HasPrefix(text, "Log Type:"):
		r.closeFile()
		_, name, _ := strings.Cut(text, ":")
		r.open = &file{container: r.current, name: strings.TrimSpace(name)}
	case r.open == nil: // the line lies between two files
	case r.open.isEmpty() && (text == "" || scan.HasAnyPrefix(text, fileDetails)): // the file's text has not begun
	default:
		// A file that lacks its last line break has the footer on its last line.
		own, _, hasEnded := strings.Cut(line, "End of LogType:")
		r.readInFile(own)
		if hasEnded {
			r.closeFile()
		}
	}
}

// startContainer reports whether the line is a container's heading. Hadoop 3 repeats that for each file.
func (r *reader) startContainer(text string) bool {
	match := containerHeading.FindStringSubmatch(text)
	if match == nil {
		return false
	}
	r.closeFile()
	id, _ := analyzer.ParseID(match[1])
	r.id = cmp.Or(r.id, id)
	switch {
	case id != r.id:
		r.hasOthers = true
		r.current = nil
	case r.current == nil || r.current.id != match[1]:
		attempt, _ := strconv.Atoi(match[2])
		number, _ := strconv.Atoi(match[3])
		r.current = &container{
			id:      match[1],
			host:    nodePort.ReplaceAllString(match[4], ""),
			attempt: attempt,
			master:  number == 1,
		}
	}
	return true
}

func (r *reader) readInFile(line string) {
	r.noteSigns(line)
	if r.open.isTezHistory() {
		_, r.tezErr = r.tez.AddLine([]byte(line))
	}
	if !r.open.isLog() {
		return
	}
	if r.current.master {
		r.outcome.read(line, r.current.attempt)
	}
	r.open.add(line)
}
