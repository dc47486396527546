package analyzer

import (
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// statement matches a name that is a query's text, whole or cut. "select best offers" is only a name.
var statement = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`select\b.*(\bfrom |…|\.\.\.)`,
	`insert (into|overwrite) `,
	`with \S+ as ?\(`,
	`from .*\b(insert|select) `,
	`create (\w+ ){0,2}(table|view) \S+ `,
	`update \S+ set `,
	`(delete from|merge into|analyze table) `,
}, "|") + `)`)

// Subject returns a job's name as a sentence starts with it. A query that nobody named goes by its text, which would
// run into the sentence's own words, so that is quoted and shortened: The query "select … is null".
func Subject(name string) string {
	if !statement.MatchString(name) {
		return name
	}
	return `The query "` + shortQuery(name) + `"`
}

// shortQuery keeps the last words as well as the first: they hold the stage, or the hash that tells two queries apart.
func shortQuery(text string) string {
	const (
		headBytes = 36
		tailBytes = 24
		mark      = " … "
	)
	if len(text) <= headBytes+len(mark)+tailBytes {
		return text
	}
	headEnd := strings.LastIndexByte(text[:headBytes+1], ' ')
	tail := text[len(text)-tailBytes:]
	_, tail, hasSpace := strings.Cut(tail, " ")
	if headEnd < 0 || !hasSpace {
		return plaintext.Shorten(text, headBytes+tailBytes)
	}
	// A name that has been cut already needs no second mark.
	if _, afterCut, wasCut := strings.Cut(tail, "… "); wasCut {
		tail = afterCut
	}
	return text[:headEnd] + mark + tail
}
