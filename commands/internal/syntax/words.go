// Package syntax splits what people type in Slack into words, and writes names so
// that they can be typed back. No text is an error: an unmatched quote is part of a word.
//
// The rules are not a shell's. People type apostrophes, paste stack traces with backslashes,
// and quote with backticks, and their phones change quotes and dashes.
package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

var (
	// What phones and word processors make of "--".
	longDash = regexp.MustCompile(`^[—–]-?([a-zA-Z])`)

	// Each way of quoting has a group, which holds what is between the quotes.
	oneWord = regexp.MustCompile(strings.Join([]string{
		`"([^"]*)"`,
		"`+([^`]*)`+",
		`'([^']*)'(?:\s|$)`, // only at the end of a word, since it may be an apostrophe
		`\S+`,
	}, "|"))
)

// Clean undoes the typography of phones and word processors.
func Clean(typed string) string { return strings.TrimSpace(plaintext.AsTyped(typed)) }

// FirstWord returns what may be a command's verb. People set one in bold or as code, and follow it with a colon.
func FirstWord(command string) string {
	for word := range strings.FieldsSeq(command) {
		return strings.ToLower(strings.Trim(word, "`*:,"))
	}
	return ""
}

// HasQuoted reports whether a cleaned command has a text in quotes. Backticks round one word only set it as code.
func HasQuoted(command, text string) bool {
	return slices.ContainsFunc(split(command), func(w word) bool {
		isCode := command[w.start] == '`' && !strings.Contains(text, " ")
		return w.quoted && !isCode && plaintext.OneLine(w.text) == text
	})
}

// word is one word of a command.
type word struct {
	text       string // without its quotes
	quoted     bool
	start, end int // in bytes of the command, with its quotes
}

// split returns the words of a cleaned command.
func split(command string) []word {
	var words []word
	for _, match := range oneWord.FindAllStringSubmatchIndex(command, -1) {
		w := word{start: match[0], end: match[1]}
		w.text = command[w.start:w.end]
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				w.text = command[match[group]:match[group+1]]
				w.quoted = true
			}
		}
		words = append(words, w)
	}
	return words
}

// typedFlag is a word of the form --name or --name=value.
type typedFlag struct {
	name      string // in lower case
	value     string
	hasEquals bool
}

// asFlag reports whether the word is written as a flag. A quoted word never is.
func (w word) asFlag() (typedFlag, bool) {
	typed, hasDashes := strings.CutPrefix(longDash.ReplaceAllString(w.text, "--$1"), "--")
	name, value, hasEquals := strings.Cut(typed, "=")
	if w.quoted || !hasDashes || name == "" {
		return typedFlag{}, false
	}
	return typedFlag{name: strings.ToLower(name), value: value, hasEquals: hasEquals}, true
}

// Quote writes text so that it is read back as one argument. It reports false if no way of quoting does that.
func Quote(text string) (string, bool) {
	for _, quote := range []string{"", `"`, "'", "`"} {
		quoted := quote + text + quote
		words := split(Clean(quoted))
		if len(words) != 1 || words[0].text != text {
			continue
		}
		if _, isFlag := words[0].asFlag(); !isFlag {
			return quoted, true
		}
	}
	return "", false
}

// IsPaste tells pasted output from something that a person typed.
func IsPaste(text string) bool {
	const manySpaces = 12
	return strings.Contains(text, "\n") || strings.Count(text, " ") >= manySpaces
}

var looksLikeSelector = regexp.MustCompile(`(?i)[*?]|^(queue|user|name)\s*(:|$)|^all$`)

// Exactly returns the selector that picks a name and nothing else: a job may be called "*".
func Exactly(name string) string {
	_, isID := analyzer.ParseID(name)
	if isID || looksLikeSelector.MatchString(name) {
		return "name:" + name
	}
	return name
}
