package redact

import (
	"regexp"
	"strings"
)

var (
	// After | or >, a YAML value is on the next line.
	separator = regexp.MustCompile("^[\"'`]?\\]?[ \t]*(=>|->|:=|==?|:)[ \t]*([|>][+-]?\r?\n[ \t]*)?")
	// Oozie names a job "oozie:action:T=hive:W=reset_password:A=load".
	nextField = regexp.MustCompile(`^[A-Z]{1,2}=[^=]`)
	ownLine   = regexp.MustCompile(`^\r?\n[ \t]+`)
)

// assignment reads password=x, password: x, "password": "x" and their like.
func (s *scan) assignment(l label) bool {
	at, ok := s.follows(l.end, separator)
	if !ok {
		return false
	}
	joint := s.text[l.end:at]
	byColon := strings.Contains(joint, ":") && !strings.Contains(joint, "=")
	quotedName := isQuote(joint[0])
	inPath := byteAt(s.text, l.start-1) == '/' && byteAt(s.text, l.start-2) != ' '
	// An empty value is not the next word: "password= user=ana".
	spaceOnlyAfter := strings.HasPrefix(joint, "= ")
	next := s.peek(at)
	switch {
	case byColon && (inPath || nextField.MatchString(s.ahead(at))):
		// The colon only parts the pieces of a path, or of Oozie's name for a job.
	case spaceOnlyAfter && startsAnotherItem(s.ahead(at), 0) && !next.quoted:
		// The value is empty.
	case s.header(l, at), byColon && s.onNextLine(l, at):
		// Those have hidden whatever there was to hide.
	case next.quoted && (!byColon || quotedName || l.certainty > vague):
		s.hideValue(at, l.accepts)
	case l.isCode(next.in(s.text)):
		// It is no secret, and stays.
	default:
		isSecret := l.accepts
		if byColon {
			isSecret = l.acceptsInProse // a sentence may go on after a colon
		}
		if s.hideValue(at, isSecret) {
			s.extendOverSpaces(l, joint)
		}
	}
	return true
}

// onNextLine hides a value that has an indented line to itself, and reports whether the label ends its line.
func (s *scan) onNextLine(l label, at int) bool {
	at, ok := s.follows(at, ownLine)
	if !ok {
		return false
	}
	next := s.peek(at)
	alone := next.quoted || s.endsLine(next)
	isKey := byteAt(s.text, next.end-1) == ':' || (next.quoted && byteAt(s.text, next.end+1) == ':')
	if alone && !isKey {
		s.hideValue(at, l.acceptsInProse)
	}
	return true
}

// isCode reports whether a value only says where a secret is: os.environ['X'], or the column b.token.
func (l label) isCode(text string) bool {
	_, column, qualified := strings.Cut(l.name, ".")
	sameColumn := qualified && strings.HasSuffix(text, "."+column)
	return sameColumn || lookup.MatchString(text)
}

// extendOverSpaces adds to the value just hidden the words that follow it, where a value
// can hold spaces without quotes: in a connection string, and on a line of YAML or properties.
func (s *scan) extendOverSpaces(l label, joint string) {
	hidden := &s.found[len(s.found)-1]
	rest := s.ahead(hidden.end)
	if byteAt(rest, 0) != ' ' {
		return
	}
	length := skip(rest, 0, func(c byte) bool { return !isOneOf(c, "\r\n;=:,()[]{}\"'") })
	stop := byteAt(s.text, hidden.end+length)
	inConnectionString := byteAt(s.text, l.start-1) == ';' && stop == ';'

	before := s.behind(l.start)
	startsLine := byteAt(before, skipBack(before, len(before), isBlank)-1) == '\n'
	startsPhrase := strings.HasSuffix(joint, " ") && consistsOf(hidden.in(s.text), isLetter)
	fillsLine := startsLine && startsPhrase && isSpace(stop)

	nextWord, _, _ := strings.Cut(strings.TrimSpace(rest[:length]), " ")
	if (inConnectionString || fillsLine) && nextWord != "" && !isProse(nextWord) {
		hidden.end += length
	}
}
