// Package screen reduces captured output to what a person saw of it.
// Text that has nothing hidden in it is returned as it is, without a copy.
package screen

import (
	"regexp"
	"strings"
)

var (
	terminalCode = regexp.MustCompile(`\x1b(?:` + strings.Join([]string{
		`\[[0-?]*[ -/]*[@-~]`,         // a colour or a cursor movement
		`\][^\a\x1b\n]*(?:\a|\x1b\\)`, // a window title
		`\([0-9A-B]`,                  // a choice of character set
	}, "|") + `)`)

	invisible = strings.NewReplacer(
		"\r\r\n", "\n",
		"\r\n", "\n",
		"\r", "\n",
		"\ufeff", "", // byte-order mark
		"\u200b", "", // zero-width space
		"\x00", "",
	)
)

// Text gives text Unix line ends, and drops what a screen would not show: byte-order marks, terminal codes and NULs.
func Text(text string) string {
	// Searching first saves a copy of a large table, which seldom has any of these.
	if strings.Contains(text, "\x1b") {
		text = terminalCode.ReplaceAllString(text, "")
	}
	for _, r := range "\r\ufeff\u200b\x00" {
		if strings.ContainsRune(text, r) {
			return invisible.Replace(text)
		}
	}
	return text
}
