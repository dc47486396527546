package redact

import (
	"encoding/base64"
	"regexp"
	"strings"
)

var (
	schemeGap = regexp.MustCompile(`^["'\[]{0,2}([A-Za-z][\w-]*)[ \t]+`)

	// The credentials of these schemes are one word.
	wordSchemes = wordSet(`apikey aws basic bearer kerberos negotiate ntlm sharedkey sharedkeylite splunk token`)
	// The credentials of these are a list.
	listSchemes = wordSet(`aws4-hmac-sha256 digest oauth signature`)
)

// header hides the value of an Authorization or Cookie header, and reports whether the label is one.
func (s *scan) header(l label, at int) bool {
	name := l.in(s.lower)
	switch {
	case strings.HasSuffix(name, "authorization"):
		return s.authorization(at)
	case strings.HasSuffix(name, "cookie"), strings.HasSuffix(name, "cookies"):
		return s.cookies(at)
	}
	return false
}

// authorization keeps the scheme, which helps to explain a refusal.
func (s *scan) authorization(at int) bool {
	match := schemeGap.FindStringSubmatch(s.ahead(at))
	if match == nil {
		return false
	}
	scheme := lowerASCII(match[1])
	start := at + len(match[0])
	credentials := s.peek(start).in(s.text)
	switch {
	case credentials == Hidden:
		// An earlier round has hidden them.
	case listSchemes[scheme]:
		s.hideRestOfHeader(at, start)
	case wordSchemes[scheme]:
		s.hideValue(start, isNotProse)
	case consistsOf(scheme, isLetter) && !isProse(scheme):
		return s.hideValue(start, looksSecret)
	default:
		return false
	}
	return true
}

func (s *scan) cookies(at int) bool {
	first := s.peek(at)
	switch {
	case strings.HasPrefix(s.text[at:], "{"):
		s.hide(span{start: at, end: max(afterBrackets(s.text, at), first.end)})
	case strings.Contains(first.in(s.text), "="):
		s.hideRestOfHeader(at, first.start)
	default:
		return false
	}
	return true
}

// hideRestOfHeader hides from start to the end of the header's value, which began at an earlier offset.
func (s *scan) hideRestOfHeader(began, start int) {
	if isQuote(byteAt(s.text, began)) {
		s.hide(span{start: start, end: quotedAt(s.text, began).end})
	} else {
		s.hide(span{start: start, end: lineEnd(s.text, start)})
	}
}

// schemeWords follow "Bearer" in a sentence or a challenge.
var schemeWords = regexp.MustCompile(`^(?i:(auth\w*|scheme|header|credentials?|prefix|and)\W?$|\w+="|realm=|error=)`)

// bearer reads "Bearer x" without its header.
func (s *scan) bearer(cue span) int {
	isScheme := isUpper(s.text[cue.start])
	return s.hideAfterWord(cue, func(text string) bool {
		inSentence := isProse(text) || schemeWords.MatchString(text) || s.isMoreOfName(text)
		return !inSentence && (isScheme || looksSecret(text))
	})
}

// basic reads "Basic x" without its header, where x is a user and a password in base 64.
func (s *scan) basic(cue span) int {
	return s.hideAfterWord(cue, func(text string) bool {
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=."))
		isPrintable := func(c byte) bool { return ' ' <= c && c <= '~' }
		return err == nil && strings.Index(string(decoded), ":") > 0 && consistsOf(string(decoded), isPrintable)
	})
}

// negotiate reads a Kerberos ticket without its header.
func (s *scan) negotiate(cue span) int { return s.hideAfterWord(cue, looksGenerated) }

// hideAfterWord hides the value after a cue that starts a word, if isSecret says so. It returns where to go on.
func (s *scan) hideAfterWord(cue span, isSecret func(string) bool) int {
	startsWord := !isAlnum(byteAt(s.text, cue.start-1))
	if startsWord && s.hideValue(skip(s.text, cue.end, isBlank), isSecret) {
		return s.lastEnd()
	}
	return cue.end
}
