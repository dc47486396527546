package analyzer

import (
	"strings"

	"github.com/gobwas/glob"
)

// onlyWildcards escapes all that is special to the library but * and ?.
var onlyWildcards = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// Glob reports whether name matches a pattern in which * stands for any text and
// ? for one character. Case is ignored. Brackets are plain, since job names have them.
func Glob(pattern, name string) bool {
	pattern = strings.ToLower(pattern)
	name = strings.ToLower(name)
	// Most patterns are plain names, and compiling one costs much more than comparing it.
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == name
	}
	// For the same reason, first look for the plain pieces of the pattern, which most names lack.
	for piece := range strings.FieldsFuncSeq(pattern, isWildcard) {
		if !strings.Contains(name, piece) {
			return false
		}
	}
	compiled, err := glob.Compile(onlyWildcards.Replace(pattern))
	return err == nil && compiled.Match(name)
}

func isWildcard(r rune) bool { return r == '*' || r == '?' }
