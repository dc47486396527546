package errtree

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

var (
	omittedFrames = regexp.MustCompile(`^\.\.\. ?\d+ (?:more|elided|common frames omitted)`)

	// Log4j and Logback name each frame's jar.
	jarNote = regexp.MustCompile(`^ ~?\[[^\]\s]*:[^\]\s]*\]`)

	// A frame that was cut or wrapped: its start, its end, or the "at" alone.
	brokenFrame = regexp.MustCompile(
		`^(?:at|at [\w$/]+\.[\w$./<>]*(?:\(\S*(?: \w*)?)?|\S*\.(?:java|scala):\d+\)|(?:Method|Source)\))$`)

	pythonFrameLine = regexp.MustCompile(`^File "([^"]+)",(?: line (\d{1,9})(?:, in ([\w<>.]+))?|$)`)
	// The second half of a frame that was wrapped after its file.
	wrappedPythonFrame = regexp.MustCompile(`^line (\d{1,9}), in ([\w<>.]+)$`)

	// IPython's frames, in the forms of version 8, of its cells, and of earlier versions.
	ipythonFrameLine = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`File (\S+?):(\d{1,9})(?:, in ([\w<>.]+).*)?`,
		`(?:Cell|Input) (In ?\[\d+\]),(?: line (\d{1,9}))?(?:,? in ([\w<>.]+).*)?`,
		`(\S+\.pyc?|<[\w-]+>)() in ([\w<>.]+).*`,
	}, "|") + `)$`)
	// IPython points at the line that ran.
	ipythonArrow = regexp.MustCompile(`^-+> ?(\d{1,9}) *(.*)`)
)

// scalaShell is the file of code that was typed into spark-shell.
const scalaShell = "<console>"

func isFunctionByte(c byte) bool {
	return isNameByte(c) || strings.IndexByte("/<>-@", c) >= 0
}

// javaFrame reads the frame that text starts with, with or without its "at". The length is 0 if there is none.
func javaFrame(text string) (frame Frame, length int) {
	head := scan.FirstBytes(text, longLookahead)
	rest := strings.TrimLeft(strings.TrimPrefix(head, "at "), " ")
	function := leading(rest, isFunctionByte)
	rest, opens := strings.CutPrefix(strings.TrimPrefix(rest[len(function):], " "), "(")
	isTypedIn := strings.HasPrefix(rest, scalaShell+":") // the shell leaves out its own wrapper classes
	isCall := strings.Contains(function, ".") || isTypedIn
	if !opens || !isCall {
		return Frame{}, 0
	}
	place, rest, closes := strings.Cut(rest, ")")
	file, number, hasNumber := strings.Cut(place, ":")
	lineNumber, err := strconv.Atoi(number)
	isNumbered := hasNumber && err == nil
	isUnknown := file == "Native Method" || file == "Unknown Source"
	isSource := hasAnySuffix(file, []string{".java", ".scala", ".kt", ".groovy", scalaShell, "<generated>"})
	// Some log layouts name the call that logged in much the same form.
	isLogPrefix := !strings.HasPrefix(head, "at ") && strings.Trim(rest, " ,") != ""
	namesPlace := isNumbered || isUnknown || isSource
	if !closes || isLogPrefix || !namesPlace {
		return Frame{}, 0
	}
	if strings.HasPrefix(rest, " ~[") || strings.HasPrefix(rest, " [") {
		rest = rest[len(jarNote.FindString(rest)):]
	}
	frame = Frame{Function: withoutModule(function), Line: max(lineNumber, 0)}
	if !isUnknown {
		frame.File = file
	}
	return frame, len(head) - len(rest)
}

// withoutModule drops the "java.base/" or "app//" of Java 9 and later. A lambda's name has a slash of its own.
func withoutModule(function string) string {
	class, _, _ := strings.Cut(function, "$$Lambda")
	return function[strings.LastIndexByte(class, '/')+1:]
}

// isFrameRemnant reports whether a line is part of a Java stack, though it names no call.
func isFrameRemnant(text string) bool {
	if len(text) > longLookahead {
		return false
	}
	if strings.HasPrefix(text, "...") {
		return omittedFrames.MatchString(text)
	}
	mayBeBroken := strings.HasPrefix(text, "at") || strings.HasSuffix(text, ")")
	const mostSpaces = 2 // that brokenFrame can match
	return mayBeBroken && strings.Count(text, " ") <= mostSpaces && brokenFrame.MatchString(text)
}

// pythonFrame reads the frame that text starts with. The length is 0 if there is none.
func pythonFrame(text string) (frame Frame, length int) {
	if !strings.HasPrefix(text, `File "`) {
		return Frame{}, 0
	}
	match := pythonFrameLine.FindStringSubmatch(scan.FirstBytes(text, longLookahead))
	if match == nil {
		return Frame{}, 0
	}
	return pythonFrameOf(match[1], match[2], match[3]), len(match[0])
}

// ipythonFrame reads a line that is a frame in a notebook's traceback.
func ipythonFrame(text string) (Frame, bool) {
	mayBeFrame := scan.HasAnyPrefix(text, []string{"File ", "Cell In", "Input In"}) ||
		scan.ContainsAny(text, []string{".py in ", ".pyc in ", "> in "})
	if !mayBeFrame {
		return Frame{}, false
	}
	match := ipythonFrameLine.FindStringSubmatch(scan.FirstBytes(text, longLookahead))
	const groupsOfForm = 3
	for i := 1; i < len(match); i += groupsOfForm {
		if match[i] != "" {
			return pythonFrameOf(match[i], match[i+1], match[i+2]), true
		}
	}
	return Frame{}, false
}

func pythonFrameOf(file, number, function string) Frame {
	lineNumber, _ := strconv.Atoi(number)
	return Frame{Function: simpleName(function), File: file, Line: lineNumber}
}

// isPython tells the languages apart: a Java frame names its class, and a Python frame never does.
func (f Frame) isPython() bool { return !strings.Contains(f.Function, ".") && f.File != scalaShell }
