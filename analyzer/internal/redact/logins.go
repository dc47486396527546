package redact

import (
	"regexp"
	"strings"
)

// loginForms are the ways to give a user and a password outside a URL.
var loginForms = []form{
	{cue: "@", read: (*scan).dataSource},
	{cue: "logon", read: (*scan).teradataLogon},
	{cue: "connect ", read: (*scan).connectStatement},
}

var (
	// driverAddress is how the MySQL driver for Go names a server.
	driverAddress = regexp.MustCompile(`@((tcp[46]?|unix|cloudsql)?\(|/\w)`)
	hostAddress   = regexp.MustCompile(`@[\w.-]+(:\d{2,5}\b|/\w)`)
	oracleAddress = regexp.MustCompile(`@(//\w|[\w.-]+:\d{2,5}[/:]\w)`)
)

// dataSource reads user:password@tcp(host)/db, user:password@host/db and user/password@host:port/db.
func (s *scan) dataSource(cue span) int {
	word := cue
	for !endsWord(s.text, word.start-1) {
		word.start--
	}
	for !endsWord(s.text, word.end) {
		word.end++
	}
	text := word.in(s.text)
	hasLogin := strings.ContainsAny(s.text[word.start:cue.start], ":/")
	if !hasLogin || strings.Contains(text, "://") || strings.Contains(word.in(s.lower), "jdbc:") {
		return word.end
	}
	hideBefore := func(address *regexp.Regexp, afterUser string, isSecret func(string) bool) bool {
		match := address.FindStringIndex(text)
		if match == nil {
			return false
		}
		_, password, _ := strings.Cut(text[:match[0]], afterUser)
		if !isSecret(password) || isPlaceholder(password) {
			return false
		}
		end := word.start + match[0]
		s.hide(span{start: end - len(password), end: end})
		return true
	}
	// Before a plain host, it may as well be a label and a user: "as:ana@host:22".
	always := func(string) bool { return true }
	hidden := hideBefore(driverAddress, ":", always) || hideBefore(hostAddress, ":", looksSecret)
	if !hidden {
		hideBefore(oracleAddress, "/", looksSecret)
	}
	return word.end
}

// endsWord reports whether the byte at an offset is a space, or a quote that is not inside a word.
func endsWord(text string, at int) bool {
	c := byteAt(text, at)
	if isQuote(c) {
		return !isAlnum(byteAt(text, at-1)) || !isAlnum(byteAt(text, at+1))
	}
	return isSpace(c)
}

var teradataUser = regexp.MustCompile(`^[ \t]+([\w.:${}-]+/)?[\w.@${}"-]+[ \t]*,[ \t]*`)

// teradataLogon reads .LOGON system/user,password,account;
func (s *scan) teradataLogon(cue span) int {
	at, ok := s.follows(cue.end, teradataUser)
	if !ok {
		return cue.end
	}
	password := s.peek(at).span
	if !isQuote(byteAt(s.text, at)) {
		password.end = skip(s.text, at, func(c byte) bool { return !isSpace(c) && !isOneOf(c, `,;"'`) })
	}
	// FastLoad needs no dot, but a sentence has none either: "logon denied, retrying".
	hasDot := byteAt(s.text, cue.start-1) == '.'
	hasSystem := strings.Contains(s.text[cue.end:at], "/")
	looksLikeScript := cue.in(s.text) == "LOGON" || byteAt(s.text, password.end) == ';'
	isCommand := hasDot || (hasSystem && looksLikeScript)
	if isCommand && !isPlaceholder(password.in(s.text)) {
		s.hide(password)
	}
	return password.end
}

var (
	db2User = regexp.MustCompile(`^(?i)to +\w+ +user +\S+ +using +`)
	// A Kerberos principal is written the same way, but does not follow CONNECT in capitals or start a line.
	oracleConnect = regexp.MustCompile(`^ *\w+/`)
)

// connectStatement reads Db2's CONNECT TO db USER user USING password, and Oracle's CONNECT user/password@db.
func (s *scan) connectStatement(cue span) int {
	if at, ok := s.follows(cue.end, db2User); ok && s.hideValue(at, isNotProse) {
		return s.lastEnd()
	}
	isStatement := cue.in(s.text) == "CONNECT " || byteAt(s.text, cue.start-1) == '\n'
	if at, ok := s.follows(cue.end, oracleConnect); ok && isStatement {
		return s.oraclePassword(at)
	}
	return cue.end
}
