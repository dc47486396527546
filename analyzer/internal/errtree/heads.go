package errtree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// head is what one line says: an error, and the causes that its message quotes.
type head struct {
	errors []*Error // the outermost first
	owner  *Error   // of the frames that follow the line
}

var (
	typeEndings = []string{"Exception", "Error", "Throwable", "Fault", "$InvalidToken", "SessionNotRunning"}

	// The message of these is a class's name, which is no cause even if it is an exception's.
	namesAClass = []string{
		"ClassNotFoundException", "NoClassDefFoundError", "NotSerializableException", "ClassCastException",
		"NoSuchMethodError", "NoSuchMethodException", "InstantiationException", "InvalidClassException",
	}

	// carriers are the words with which one program passes on another's error, which may have no type.
	carriers = regexp.MustCompile(`^(?:` + strings.Join([]string{
		// Spark.
		`Job aborted due to stage failure: .*?[Mm]ost recent failure(?: reason)?:`,
		`Lost task \S+ in stage \S+ \(TID[^)]*\)(?: \([^)]*\))?(?: on [^:]*)?:`,
		`\w*Stage \d+ \(.*?\) failed in \S+ s due to`,
		`Final app status: FAILED, exitCode: \d+, \(reason:`,
		`Application diagnostics message:`,
		`User class threw exception:`,

		// MapReduce.
		`Job \w+ failed with state \w+ due to:`,
		`Diagnostics report from \w+:`,
		`Task Id ?: \w+, Status ?: FAILED`,
		`Task: attempt_\w+ - exited :`,

		// Hive and Tez.
		`(?:Error: )?Error while (?:processing|compiling) statement:`,
		`FAILED: Execution Error, return code -?\d+ from [\w.]*\w\.\s`,
		`TaskAttempt \d+ failed, info=\[`,
	}, "|") + `)`)
	carrierStarts = []string{
		"Job ", "Lost task", "ResultStage", "ShuffleMapStage", "Stage ", "Final app", "Application diag", "User class",
		"Diagnostics report", "Task", "Error", "FAILED: ",
	}

	// These come before an error whose own stack follows, although a type came earlier in the line.
	quotesStack = []string{"with exception", "stage failure", "failure )", "Got exception", "due to"}

	repeatNote = regexp.MustCompile(`\)? ?\[duplicate \d+\]$`)
)

// readHead parts a line into errors. If the line is known to be an error, any class's name is taken for its type.
func readHead(text string, isError bool) head {
	var h head
	startsStack := true
	for text != "" {
		e := &Error{}
		e.Type, text = cutType(text, isError && len(h.errors) == 0)
		if inner, message, isRemote := cutRemoteType(e.Type, text); isRemote {
			h.errors = append(h.errors, e)
			e = &Error{Type: inner}
			text = message
		}
		if e.Type != "" && startsStack {
			h.owner = e
			startsStack = false
		}
		end := len(text)
		isCarrier := false
		if len(h.errors) < maxDepth {
			end, isCarrier = messageEnd(e.Type, text)
		}
		e.Message = tidy(text[:end], end < len(text))
		text = strings.TrimSpace(text[end:])
		if isCarrier || scan.ContainsAny(e.Message, quotesStack) {
			startsStack = true
		}
		saysNothing := e.Type == "" && (e.Message == "" || e.Message == "Error")
		if !saysNothing {
			h.errors = append(h.errors, e)
		}
	}
	if h.owner == nil && len(h.errors) > 0 {
		h.owner = h.last()
	}
	return h
}

func (h head) last() *Error { return h.errors[len(h.errors)-1] }

func (h head) hasType() bool {
	return slices.ContainsFunc(h.errors, func(e *Error) bool { return e.Type != "" })
}

// cutType takes an error's type off the front of text.
func cutType(text string, anyClass bool) (errorType, rest string) {
	name := leading(text, isNameByte)
	after := text[len(name):]
	isType := isErrorName(name) || (anyClass && isClassName(name))
	if !isType || !endsType(name, after) {
		return "", text
	}
	if inside, opens := strings.CutPrefix(strings.TrimPrefix(after, " "), "("); opens && !isRemote(name) {
		return name, inside
	}
	return name, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(after, " "), ":"))
}

func isErrorName(name string) bool {
	if !hasAnySuffix(name, typeEndings) || name == "Error" {
		return false
	}
	isSimpleName := isUpper(name[0]) && !strings.Contains(name, ".")
	return isSimpleName || isClassName(name)
}

// isClassName recognizes a name with its package.
func isClassName(name string) bool {
	class := name[strings.LastIndexByte(name, '.')+1:]
	hasPackage := len(class) < len(name) && (isLower(name[0]) || name[0] == '_')
	return hasPackage && class != "" && isUpper(class[0])
}

// endsType reports whether what follows a name shows that the name is thrown, and not only spoken of.
func endsType(name, after string) bool {
	if strings.HasPrefix(after, ":") || strings.HasPrefix(after, "(message:") {
		return true
	}
	if !strings.Contains(name, ".") {
		return after == "" && name != "Exception"
	}
	onlyClosersFollow := strings.Trim(scan.FirstBytes(after, shortLookahead), "]), ") == ""
	return onlyClosersFollow || scan.HasAnyPrefix(after, []string{"(", " (", " :"})
}

func isRemote(errorType string) bool {
	return hasAnySuffix(errorType, []string{".RemoteException", ".RemoteWithExtrasException"})
}

// cutRemoteType reads the rest of "RemoteException(java.io.IOException): message".
func cutRemoteType(outer, text string) (inner, message string, ok bool) {
	if !isRemote(outer) || !strings.HasPrefix(text, "(") {
		return "", "", false
	}
	inner = leading(text[1:], isNameByte)
	message, ok = strings.CutPrefix(text[1+len(inner):], "):")
	return inner, strings.TrimSpace(message), ok
}

// messageEnd returns where an error's own words end and those of its cause begin.
func messageEnd(errorType, text string) (end int, isCarrier bool) {
	if slices.Contains(namesAClass, simpleName(errorType)) {
		return len(text), false
	}
	if scan.HasAnyPrefix(text, carrierStarts) {
		if carrier := carriers.FindString(scan.FirstBytes(text, longLookahead)); carrier != "" {
			return len(carrier), true
		}
	}
	if inner, _ := cutType(text, false); inner != "" && errorType != "" {
		return 0, false
	}
	return quotedType(text), false
}

// quotedType returns where text first quotes an error with its package, or else the text's length.
func quotedType(text string) int {
	if !scan.ContainsAny(text, typeEndings) {
		return len(text)
	}
	for at := 0; at < len(text); at++ {
		name := leading(text[at:], isNameByte)
		if name == "" {
			continue
		}
		start := at + gluedBytes(name)
		at += len(name)
		name = text[start:at]
		if start > 0 && isClassName(name) && isErrorName(name) && endsType(name, text[at:]) {
			return start
		}
	}
	return len(text)
}

// gluedBytes returns the length of a word that lost the line break between itself and one of Java's own types.
func gluedBytes(name string) int {
	if scan.HasAnyPrefix(name, []string{"org.", "com.", "java."}) {
		return 0
	}
	for _, start := range []string{"java.io.", "java.lang.", "java.net.", "org.apache."} {
		if at := strings.Index(name, start); at > 0 && !strings.Contains(name, "shade") {
			return at
		}
	}
	return 0
}

// tidy drops the punctuation that joined a message to what stood around it.
func tidy(message string, hasCause bool) string {
	message = strings.TrimSpace(scan.FirstBytes(message, maxMessageBytes))
	if hasCause {
		return withoutOpeners(message)
	}
	if strings.HasSuffix(message, "]") {
		message = repeatNote.ReplaceAllString(message, "")
	}
	strayBrackets := strings.Count(message, "]") - strings.Count(message, "[")
	strayParentheses := strings.Count(message, ")") - strings.Count(message, "(")
	if strayParentheses > 0 && strings.Contains(message, ") (state=") { // Beeline adds to any message
		message = strings.Replace(message, ") (state=", " (state=", 1)
		strayParentheses--
	}
	joiners := " ,"
	hasStrayQuote := strings.Count(message, "'")%2 == 1 && !strings.HasSuffix(message, "')'")
	if hasStrayQuote {
		joiners += "'"
	}
	for {
		trimmed := strings.TrimRight(message, joiners)
		switch {
		case strayBrackets > 0 && strings.HasSuffix(trimmed, "]"):
			strayBrackets--
		case strayParentheses > 0 && strings.HasSuffix(trimmed, ")"):
			strayParentheses--
		default:
			return strings.TrimSpace(message)
		}
		message = trimmed[:len(trimmed)-1]
	}
}

// withoutOpeners drops what leads from a message into its cause. A quotation mark that closes a pair stays.
func withoutOpeners(message string) string {
	const openers = " \t:,;[(=-"
	message = strings.TrimRight(message, openers)
	for _, mark := range []string{`"`, "'"} {
		if strings.Count(message, mark)%2 == 1 {
			message = strings.TrimRight(message, openers+mark)
		}
	}
	return message
}
