package redact

import (
	"regexp"
	"strings"
)

// value is what follows a label. Its span leaves out the quotes.
type value struct {
	span
	quoted bool
}

// valueAt reads the value that starts at an offset. It is empty if there is none.
func valueAt(text string, at int) value {
	// Python writes u'x' and b'x'.
	if isOneOf(byteAt(text, at), "ubrf") && isQuote(byteAt(text, at+1)) {
		at++
	}
	first := byteAt(text, at)
	second := byteAt(text, at+1)
	// Such a value is read once its escapes are off.
	escapedQuote := first == '\\' && isQuote(byteAt(text, skip(text, at, isBackslash)))
	// An object's members have labels of their own.
	object := first == '{' && (isQuote(second) || isSpace(second) || second == '\\')
	switch {
	case isQuote(first):
		return value{span: quotedAt(text, at), quoted: true}
	case object, escapedQuote:
		return value{span: span{start: at, end: at}}
	}
	return value{span: span{start: at, end: bareEnd(text, at)}}
}

func isBackslash(c byte) bool { return c == '\\' }

// quotedAt returns the inside of a quoted value. One that was cut short runs to the end of its line.
func quotedAt(text string, at int) span {
	quote := text[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[at:], triple) {
		quote = triple
	}
	start := at + len(quote)
	end := start
	for !isOneOf(byteAt(text, end), "\r\n") {
		escaped := text[end] == '\\' && isOneOf(byteAt(text, end+1), `\"'`)
		closes := strings.HasPrefix(text[end:], quote)
		// SQL doubles a quote that is part of the value.
		doubled := closes && len(quote) == 1 && byteAt(text, end+1) == quote[0] && isAlnum(byteAt(text, end+2))
		switch {
		case escaped, doubled:
			end += 2
		case closes:
			return span{start: start, end: end}
		default:
			end++
		}
	}
	return span{start: start, end: end}
}

const (
	openers = "([{<"
	closers = ")]}>"
)

// bareEnd returns the end of a value without quotes. A password may hold any
// punctuation, so a mark ends the value only where what follows shows that it does.
func bareEnd(text string, start int) int {
	end := afterBrackets(text, start)
	depth := 0
	for ; end < len(text) && !isSpace(text[end]); end++ {
		c := text[end]
		if isNameByte(c) || c == ':' || c == '=' {
			continue
		}
		wordFollows := isAlnum(byteAt(text, end+1))
		switch {
		case c == '<' && byteAt(text, end+1) == '/':
			return end
		case isOneOf(c, openers):
			depth++
		case isOneOf(c, closers) && depth > 0:
			depth--
		case isOneOf(c, closers) && !wordFollows:
			return end
		case isOneOf(c, ",;&") && startsAnotherItem(text, end+1):
			return end
		case isQuote(c) && !wordFollows && depth == 0:
			return max(skipBack(text, end, isBackslash), start)
		}
	}
	return end
}

// afterBrackets passes over brackets that open a value. They may hold spaces, as in ODBC's {a; b}.
func afterBrackets(text string, start int) int {
	kind := strings.IndexByte(openers, byteAt(text, start))
	if kind < 0 || byteAt(text, start+1) == '/' {
		return start
	}
	end := skip(text, start, func(c byte) bool { return c != closers[kind] && c != '\n' })
	switch {
	case byteAt(text, end) == closers[kind]:
		return end + 1
	case end-start >= lookahead:
		return end // it was cut short, or only its start is being judged
	}
	return start
}

// startsAnotherItem reports whether what follows a comma, a semicolon or an ampersand is no part of the value.
func startsAnotherItem(text string, at int) bool {
	if strings.HasPrefix(text[at:], "amp;") {
		at += len("amp;")
	}
	next := byteAt(text, at)
	if isSpace(next) || isQuote(next) || isOneOf(next, closers) {
		return true
	}
	nameEnd := skip(text, at, isNameByte)
	return nameEnd > at && isOneOf(byteAt(text, nameEnd), "=:")
}

var (
	// placeholder is a value that stands for a secret, or says that there is none.
	placeholder = regexp.MustCompile(`^(?i:null|none|nil|n/a|true|false|undefined|\[hidden\]|` +
		`\*+(\(redacted\))?|[<\[](redacted|masked|password|empty|not set)[>\]]|` +
		`\$\{[\w.:-]+\}|%s|%\(\w+\)s|[[:punct:]]{0,3})[.:]?$`)

	// lookup is a line of code, as a traceback shows it, that fetches a secret.
	lookup = regexp.MustCompile(`^[a-z_.]+(\[['"]|\.get(env)?\()`)

	// errorName is the exception that a message goes on to.
	errorName = regexp.MustCompile(`^[\w.$]+(Exception|Error):?$`)

	path = regexp.MustCompile(`^([a-z][a-z0-9]*:/*|\.{0,2})/[a-z._][\w.-]*(/|$)`)

	// wellKnown are values with letters and digits that errors are full of.
	wellKnown = regexp.MustCompile(`^(` +
		`(job|application|appattempt|attempt|task|container|blk|ha-hdfs)[_:-].*|` +
		`[\w.-]+:\d{2,5}|` + // a host and a port
		`[a-z]+(\.[a-z]\w*)+\.[A-Z].*|` + // a class
		`\(\[*[A-Z)].*|` + // a method's signature
		`(?i:(sha|md|hmac|aes|rsa|scram|digest|oauth|aws|krb|ntlm|utf)[a-z-]*\d{1,3}[a-z-]*)|` +
		`([\w-]*[_-])?20\d\d-?[01]\d-?[0-3]\d([T_-].*)?` + // a name with a date
		`)[.:]?$`)

	camelCase = regexp.MustCompile(`^[A-Z]?[a-z]+([A-Z][a-z]+)+$`)

	// proseWords start the rest of a sentence, as in "bad password: too short", or name a column's type.
	proseWords = wordSet(`a access an argument at authentication can can't cannot command connection could denied does
		empty error expected expired failed failure field file for from has illegal in incorrect input invalid is it
		kind length may mismatch missing must no not of on or permission please required should that the there this
		timeout to token tokens too unable unknown user value was were with wrong yes you your
		bigint binary boolean bytearray chararray int integer long str string text varchar`)
)

func isPlaceholder(text string) bool { return placeholder.MatchString(text) }

func isProse(text string) bool {
	word := strings.TrimRight(text, ".:!")
	return proseWords[lowerASCII(word)] || errorName.MatchString(text)
}

func isNotProse(text string) bool { return !isProse(text) }

func isSmallNumber(text string) bool {
	const mostDigits = 3
	digits := strings.TrimRight(text, ".:")
	return len(digits) <= mostDigits && consistsOf(digits, isDigit)
}

// looksSecret reports whether text, taken alone, is more like a password or a token than a word, a name or a number.
func looksSecret(text string) bool {
	const shortest = 6
	if len(text) < shortest || hasByte(text, isSpace) || !hasByte(text, isLetter) {
		return false
	}
	hasSymbol := strings.ContainsAny(strings.TrimRight(text, "!"), "!#%^*+~")
	longJumble := len(text) > longestWord && consistsOf(text, isLetter) && !camelCase.MatchString(text)
	if !hasByte(text, isDigit) && !hasSymbol && !longJumble {
		return false
	}
	return !strings.Contains(text, "://") && !path.MatchString(text) && !wellKnown.MatchString(text)
}

// looksGenerated reports whether text is like a token that a machine made.
func looksGenerated(text string) bool {
	const shortest = 20
	isTokenByte := func(c byte) bool { return isNameByte(c) || isOneOf(c, "+/=~%") }
	inOnePiece := strings.Count(text, "_") < 2 || (hasByte(text, isUpper) && hasByte(text, isLower))
	return len(text) >= shortest && consistsOf(text, isTokenByte) && inOnePiece && looksSecret(text)
}
