package fakeslack

import (
	"regexp"
	"strings"
)

// linkable matches a URL, an email address or a bare domain. Slack links any
// real top-level domain; a few common ones are enough to show the effect.
var linkable = regexp.MustCompile(`(?i)\b(?:` +
	`(https?://[^\s<>|]*[^\s<>|.,;:!?'")` + "`" + `])` +
	`|([\w.+-]+@[\w-]+(?:\.[\w-]+)+)` +
	`|(?:[\w-]+\.)+(?:com|org|net|io|dev|app|ai|co|sh|py)\b)`)

// Typed returns text as the app receives it when a person types it, with
// should_escape on: & < > become entities, and URLs, email addresses and
// domains become links. To mention someone, append <@U1> to the result.
func Typed(text string) string {
	var sent strings.Builder
	end := 0
	for _, match := range linkable.FindAllStringSubmatchIndex(text, -1) {
		sent.WriteString(escape.Replace(text[end:match[0]]))
		found := escape.Replace(text[match[0]:match[1]])
		isURL := match[2] >= 0
		isEmail := match[4] >= 0
		switch {
		case isURL:
			sent.WriteString("<" + found + ">")
		case isEmail:
			sent.WriteString("<mailto:" + found + "|" + found + ">")
		default:
			sent.WriteString("<http://" + found + "|" + found + ">")
		}
		end = match[1]
	}
	sent.WriteString(escape.Replace(text[end:]))
	return sent.String()
}
