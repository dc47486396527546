// Package scan holds the small searches in text that several parsers share.
// They take any text, valid UTF-8 or not, and copy none of it.
package scan

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// FirstBytes returns at most the first n bytes of text. It never cuts a character in two.
func FirstBytes(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for back := 0; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}

// LastBytes returns at most the last n bytes of text. It is for matching, so it may cut a character.
func LastBytes(text string, n int) string { return text[max(len(text)-n, 0):] }

// ContainsAny reports whether text holds one of the parts.
func ContainsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// HasAnyPrefix reports whether text starts with one of the prefixes.
func HasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// LineLength measures the first line. SQL ends a line, and so a comment, at a carriage return too.
func LineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

// CommentLength measures the bracketed SQL comment that text starts with. Hive and Spark let them nest.
func CommentLength(text string) int {
	depth := 0
	for at := 0; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			depth++
			at++
		case "*/":
			depth--
			at++
			if depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}
