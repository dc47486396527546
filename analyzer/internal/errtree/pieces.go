package errtree

import (
	"iter"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/logline"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

const (
	causedBy         = "Caused by:"
	suppressedMark   = "Suppressed: "
	driverStack      = "Driver stacktrace:"
	tracebackHeading = "Traceback (most recent call last)"
	directCause      = "The above exception was the direct cause of the following exception:"
	duringHandling   = "During handling of the above exception, another exception occurred:"
	inThread         = `Exception in thread "`
)

// lineStart is how a line starts that may have been joined to the one before it.
type lineStart struct {
	words string
	whole bool           // the words are all of the line
	then  *regexp.Regexp // what must follow the words, if they do not suffice
}

var (
	attemptNumber = regexp.MustCompile(`^\d+ (?:failed|killed)`)

	lineStarts = byFirstByte([]lineStart{
		// Java and Spark.
		{words: causedBy},
		{words: suppressedMark},
		{words: inThread},
		{words: driverStack, whole: true},

		// Python.
		{words: tracebackHeading + ":", whole: true},
		{words: directCause, whole: true},
		{words: duringHandling, whole: true},

		// Tez and Hive.
		{words: "Vertex failed, "},
		{words: "Vertex killed, "},
		{words: "Vertex did not succeed"},
		{words: "Vertex re-running"},
		{words: "DAG did not succeed"},
		{words: "DAG failed due to"},
		{words: "TaskAttempt ", then: attemptNumber},
		{words: "errorMessage=Cannot recover"},
		{words: "FAILED: Execution Error"},
		{words: "Error: Error while compiling"},
		{words: "Error: Error while processing"},
		{words: "Execution failed with exit status"},

		// YARN and MapReduce.
		{words: "Failing this attempt.", whole: true},
		{words: ". Failing the application.", whole: true},
		{words: "For more detailed output"},
		{words: "Container id: "},
		{words: "Exit code: "},
		{words: "Exception message: "},
		{words: "Stack trace: ExitCode"},
		{words: "Container killed by the ApplicationMaster"},
		{words: "Container exited with a non-zero"},
		{words: "Last 4096 bytes of prelaunch.err :", whole: true},
		{words: "Last 4096 bytes of stderr :", whole: true},
		{words: "Dump of the process-tree"},
		{words: "|- "},
		{words: "Job failed as tasks failed"},
		{words: "ApplicationMaster host: "},

		// Oozie.
		{words: "Failing Oozie Launcher"},
		{words: "Intercepting System.exit"},
	})

	// YARN puts the time before each thing that it adds to a container's diagnostics.
	diagnosticStamp = regexp.MustCompile(`^\[\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3}\]`)
)

func byFirstByte(starts []lineStart) *[256][]lineStart {
	var index [256][]lineStart
	for _, start := range starts {
		index[start.words[0]] = append(index[start.words[0]], start)
	}
	return &index
}

// pieces cuts text wherever a line break has been lost. It looks only a bounded way ahead of each byte.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start := 0
		for at := 0; at < len(text); at++ {
			length, startsLine := lineAt(text, at)
			if !startsLine {
				continue
			}
			if at > start && !yield(text[start:at]) {
				return
			}
			start = at
			if length == 0 {
				continue
			}
			if !yield(text[at : at+length]) {
				return
			}
			start = at + length
			at = start - 1
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

// lineAt reports whether a line starts at an offset. Its length is 0 if nothing marks its end.
func lineAt(text string, at int) (length int, startsLine bool) {
	ahead := text[at:]
	var before byte = ' '
	if at > 0 {
		before = text[at-1]
	}
	switch c := ahead[0]; {
	case c == 'a' && strings.HasPrefix(ahead, "at "):
		_, length = javaFrame(ahead)
	case c == 'F' && strings.HasPrefix(ahead, `File "`):
		_, length = pythonFrame(ahead)
	case c == '.' && strings.HasPrefix(ahead, "... "):
		length = len(omittedFrames.FindString(scan.FirstBytes(ahead, shortLookahead)))
	case c == '[' && len(ahead) > 1 && isDigit(ahead[1]):
		return 0, diagnosticStamp.MatchString(scan.FirstBytes(ahead, shortLookahead)) || logline.StartsRecord(ahead)
	case isDigit(c):
		return 0, isSpace(before) && logline.StartsRecord(ahead)
	}
	if length > 0 {
		return length, true
	}
	for _, start := range lineStarts[ahead[0]] {
		after, found := strings.CutPrefix(ahead, start.words)
		if !found {
			continue
		}
		if start.then != nil && !start.then.MatchString(scan.FirstBytes(after, shortLookahead)) {
			continue
		}
		if start.whole {
			return len(start.words), true
		}
		return 0, true
	}
	return 0, false
}
