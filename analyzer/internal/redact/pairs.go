package redact

import (
	"regexp"
	"slices"
	"strings"
)

// These readers take a label and a value that no sign such as = or : joins.

// element reads <password>x</password>.
func (s *scan) element(l label) bool {
	opens := isOneOf(byteAt(s.text, l.start-1), "<:") && byteAt(s.text, l.end) == '>'
	if !opens {
		return false
	}
	// A usage message has "<password> <table>", and no end tag.
	at := l.end + 1
	isLong := len(s.ahead(at)) == lookahead && !hasByte(s.ahead(at), isSpace)
	if isLong || strings.Contains(s.ahead(at), l.name+">") {
		s.hideElement(l, skip(s.text, at, isSpace))
	}
	return true
}

// hideElement hides the text of an XML element, as far as its line goes.
func (s *scan) hideElement(l label, at int) {
	const cdata = "<![CDATA["
	endTag := "</"
	if strings.HasPrefix(s.text[at:], cdata) {
		at += len(cdata)
		endTag = "]]>"
	} else if byteAt(s.text, at) == '<' {
		return
	}
	contentEnd := func(text string) int {
		end := at
		for !isOneOf(byteAt(text, end), "\r\n") && !strings.HasPrefix(text[end:], endTag) {
			end++
		}
		return end
	}
	start := s.text[at:contentEnd(s.text[:min(at+lookahead, len(s.text))])]
	if l.accepts(start) && !isPlaceholder(start) {
		s.hide(span{start: at, end: contentEnd(s.text)})
	}
}

// optionGap parts an option from its value on a command line, in a list of arguments, or in an Oozie workflow.
var optionGap = regexp.MustCompile(`^(["'],\s*|["']?[ \t]+|,[ \t]*|\r?\n[ \t]*|</\w+>\s*<\w+>)`)

// option reads --password x.
func (s *scan) option(l label) bool {
	if !strings.HasPrefix(l.name, "-") || l.certainty < likely {
		return false
	}
	at, ok := s.follows(l.end, optionGap)
	// In "'--password' is required" the quote is the message's, and no argument's.
	inMessage := isQuote(byteAt(s.text, l.end)) && !s.peek(at).quoted
	if !ok || inMessage {
		return true
	}
	if s.peek(at).quoted {
		s.hideValue(at, l.accepts)
		return true
	}
	s.hideValue(at, func(text string) bool {
		isOption := strings.HasPrefix(text, "--") || (len(text) == 2 && text[0] == '-')
		isUsage := strings.HasPrefix(text, "<") || text == "option" || text == "PASSWORD"
		return !isOption && !isUsage && l.acceptsInProse(text)
	})
	return true
}

var argumentGap = regexp.MustCompile(`^["']?,[ \t]*`)

// argument reads set("password", "x"), ["password","x"], (spark.db.password,x) and setPassword("x").
func (s *scan) argument(l label) bool {
	if byteAt(s.text, l.end) == '(' {
		s.setterArgument(l)
		return true
	}
	at, ok := s.follows(l.end, argumentGap)
	if !ok {
		return false
	}
	second := s.peek(at)
	opener, isPair := s.pairOf(l, second)
	if !isPair || l.certainty < likely {
		return true
	}
	// Scala prints a pair without quotes or a space, and Spark a list of columns with a space.
	likeScala := at == l.end+1
	isSetting := likeScala && strings.Contains(l.name, ".")
	inCall := isLower(byteAt(s.text, opener-1))
	switch {
	case second.quoted || isSetting:
		s.hideValue(at, l.accepts)
	case l.isColumn(second.in(s.text)):
		// It is a column's name, and stays.
	case likeScala && !inCall:
		s.hideValue(at, l.acceptsInProse)
	default:
		s.hideValue(at, looksSecret)
	}
	return true
}

// setterArgument reads setPassword("x"). What getPassword("x") is given is only the secret's name.
func (s *scan) setterArgument(l label) {
	isGetter := slices.ContainsFunc(splitWords(l.name, l.in(s.lower)), func(word string) bool {
		return strings.HasPrefix(word, "get")
	})
	if l.certainty == certain && !isGetter && s.peek(l.end+1).quoted {
		s.hideValue(l.end+1, l.accepts)
	}
}

// pairOf reports whether a label and what follows it are alone in their brackets, and where those open.
// In a longer list, "password" is one column among others.
func (s *scan) pairOf(l label, second value) (opener int, isPair bool) {
	opener = l.start - 1
	if isQuote(byteAt(s.text, opener)) {
		opener--
	}
	if byteAt(s.text, opener) == 'u' { // as in Python 2's u'password'
		opener--
	}
	closer := second.end
	if second.quoted {
		closer++
	}
	closes := second.isLong() || isOneOf(byteAt(s.text, closer), ")]")
	return opener, isOneOf(byteAt(s.text, opener), "([") && closes
}

var (
	// columnWords end the names of the columns that stand beside a password or a token.
	columnWords = wordSet(`
		at count date dt email expiry hash host id login name password role salt status time token ts type url user
		username`)
	moreColumns = regexp.MustCompile(`^[A-Za-z_]+(,[A-Za-z_]+\d?)+$|^\w+#\d+L?$`)
)

// isColumn reports whether what follows the label in brackets is another column, or a word's count.
func (l label) isColumn(text string) bool {
	lastWord := lowerASCII(text[strings.LastIndexByte(text, '_')+1:])
	isCount := l.certainty < certain && consistsOf(text, isDigit)
	return isCount || columnWords[lastWord] || moreColumns.MatchString(text)
}

var (
	setVerb = regexp.MustCompile(`\b((conf|config|configure|variables)` + laterArgument + `set|setenv|setx)` +
		argumentEnd + `["']?$`)
	setGap = regexp.MustCompile(`^` + argumentEnd)
)

// setCommand reads aws configure set aws_secret_access_key x.
func (s *scan) setCommand(l label) bool {
	at, ok := s.follows(l.end, setGap)
	if !ok || l.certainty < likely || !s.followsSetVerb(l) {
		return false
	}
	return s.hideValue(at, l.acceptsInProse)
}

func (s *scan) followsSetVerb(l label) bool {
	const longestVerb = len(`setenv", "`)
	nearby := s.text[max(l.start-longestVerb, 0):l.start]
	return strings.Contains(nearby, "set") && setVerb.MatchString(s.behind(l.start))
}

var spaceGap = regexp.MustCompile(`^[ \t]+((is|was)(:[ \t]*|[ \t]+)|\|[ \t]+)?`)

// spaced reads PASSWORD 'x', "the password is x", and a line of spark-defaults.conf.
// So little marks these that most need a value that looks like a secret.
func (s *scan) spaced(l label) bool {
	at, ok := s.follows(l.end, spaceGap)
	if !ok || byteAt(s.text, l.start-1) == '/' {
		return false
	}
	next := s.peek(at)
	isSetting := strings.Contains(strings.TrimSuffix(l.name, "."), ".")
	isVariable := !hasByte(l.name, isLower)
	// In "reset_password step2" the name is a job's.
	isLabel := l.certainty == certain && (consistsOf(l.name, isLetter) || isSetting || isVariable)
	startsLine := byteAt(s.text, l.start-1) == '\n' // as byteAt also says before the text's start
	fillsLine := startsLine && s.endsLine(next)
	inTable := isSetting && strings.Contains(s.text[l.end:at], "|")
	hasColon := strings.Contains(s.text[l.end:at], ":")
	isPlainlyAssigned := (isSetting && fillsLine) || inTable || hasColon
	switch {
	case strings.HasSuffix(l.name, "."):
		// "Wrong password. Retrying": the next word starts another sentence.
	case l.certainty == certain && next.quoted: // PASSWORD 'x'
		s.hideValue(at, l.accepts)
	case isLabel && isPlainlyAssigned: // spark.db.password x
		s.hideValue(at, l.acceptsInProse)
	case isLabel: // with password hunter2
		s.hideValue(at, looksSecret)
	case l.certainty > possible && (consistsOf(l.name, isLetter) || l.certainty >= likely): // token 9f8Xc2…
		s.hideValue(at, looksGenerated)
	}
	return true
}
