package intent

import (
	"regexp"
	"strings"
	"sync"
)

// phrases are ways to say one thing. In each, "a|b" is either word, "..." is any words or none, ".." is up to two
// words, "_" is any one word, and "^" and "$" are the ends of the sentence. Words have no apostrophes.
type phrases struct {
	pattern func() *regexp.Regexp // compiled at first use, since most commands never need it
}

// vocabulary is every word that hjob reads as English. A job may still have one for its name.
var vocabulary = setOf(fillers, joiners, ordinaryWords, timeWords)

// cueWords are those of the phrases. A slip in one of them is worth mending.
var cueWords []string

func anyOf(written ...string) phrases {
	isWord := plainWord.MatchString
	for _, w := range strings.FieldsFunc(strings.Join(written, " "), func(r rune) bool { return r == ' ' || r == '|' }) {
		if isWord(w) {
			vocabulary[w] = true
			cueWords = append(cueWords, w)
		}
	}
	return phrases{pattern: sync.OnceValue(func() *regexp.Regexp { return compile(written) })}
}

var plainWord = regexp.MustCompile(`^[a-z]+$`)

func compile(written []string) *regexp.Regexp {
	var patterns []string
	for _, phrase := range written {
		pattern := " "
		for part := range strings.FieldsSeq(phrase) {
			switch part {
			case "^":
				pattern = "^ "
			case "$":
				pattern += "$"
			case "...":
				pattern += `(?:\S+ )*`
			case "..":
				pattern += `(?:\S+ ){0,2}`
			case "_":
				pattern += `\S+ `
			default:
				pattern += "(?:" + part + ") "
			}
		}
		patterns = append(patterns, pattern)
	}
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

func setOf(lists ...string) map[string]bool {
	set := map[string]bool{}
	for w := range strings.FieldsSeq(strings.Join(lists, " ")) {
		set[w] = true
	}
	return set
}
