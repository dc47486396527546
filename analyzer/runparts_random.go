package analyzer

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const (
	shortestRandomWord = 6
	// A word that goes from letters to digits, or back, fewer times than this was written by a person.
	fewestChanges    = 3
	fewestHexChanges = 2
)

var (
	longWord    = regexp.MustCompile(fmt.Sprintf(`[A-Za-z0-9]{%d,}`, shortestRandomWord))
	hexadecimal = regexp.MustCompile(`^(?:[0-9a-f]+|[0-9A-F]+)$`)
	versioned   = regexp.MustCompile(`[vV]\d\d?$`)
)

// markRandomWords puts a gap in place of each random word of at least so many characters.
func markRandomWords(text string, shortest int) string {
	return longWord.ReplaceAllStringFunc(text, func(word string) string {
		if len(word) >= shortest && looksRandom(word) {
			return gap
		}
		return word
	})
}

// looksRandom tells "8fd36661" and "x7Kq9ZpA" from "report2v1" and "Top10By7Days":
// a random word is hexadecimal, or keeps changing between letters and digits.
func looksRandom(word string) bool {
	if !hasDigit(word) || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	changes := letterDigitChanges(word)
	if hexadecimal.MatchString(word) {
		const shortHash = 7 // as git writes them
		return len(word) >= shortHash || changes >= fewestHexChanges
	}
	isOneWord := longWord.FindString(word) == word
	if !isOneWord || changes < fewestChanges || looksAbbreviated(word) {
		return false
	}
	// Lower-case letters in a row make syllables. Three can be chance, where about every other character is a change.
	syllable := longestLowerCaseRun(word)
	keepsChanging := 2*changes >= len(word)-2
	return syllable <= 2 || (syllable == 3 && keepsChanging)
}

// looksAbbreviated is for short names in one case, such as "s3h2v2" and "k8s2s3v10".
func looksAbbreviated(word string) bool {
	const longest = 7
	const longestWithVersion = 11
	oneCase := word == strings.ToLower(word) || word == strings.ToUpper(word)
	short := len(word) <= longest
	shortWithVersion := len(word) <= longestWithVersion && versioned.MatchString(word)
	return oneCase && (short || shortWithVersion)
}

func letterDigitChanges(word string) int {
	changes := 0
	for i := 1; i < len(word); i++ {
		if isDigit(word[i]) != isDigit(word[i-1]) {
			changes++
		}
	}
	return changes
}

func longestLowerCaseRun(word string) int {
	longest := 0
	run := 0
	for i := range len(word) {
		if isLowerCase(word[i]) {
			run++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func isDigit(c byte) bool         { return c >= '0' && c <= '9' }
func isLowerCase(c byte) bool     { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool        { return isLowerCase(c) || (c >= 'A' && c <= 'Z') }
func isLetterOrDigit(c byte) bool { return isLetter(c) || isDigit(c) }
