package config

import (
	"regexp"
	"strings"
)

// typedNumber is a value such as 0,05, .05, $0.05 or 10,000. An address has more points, and is text.
var typedNumber = regexp.MustCompile(`^[^=]+=\s*\p{Sc}?\s*(\d[\d,]*\.?\d*|[.,]\d+)\s*\p{Sc}?\s*(#.*)?$`)

// syntaxHint says how to mend a line that TOML refuses. It quotes none of it, since it may hold a token.
func syntaxHint(text string, number int, reason string) string {
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(max(number, 1), len(lines))-1])
	switch {
	case strings.Contains(reason, "already"):
		return "Change the earlier one, and delete this one"
	case typedNumber.MatchString(line):
		return "Write a number with no comma or currency sign, and with a digit on each side of its point, as in 0.05"
	case !strings.Contains(line, "="):
		return "A line is a [table], a key = value, or a comment that starts with #"
	}
	return `Text needs quotes, as in stalled = "15m"`
}
