package intent

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Doubt is a reason not to save a text that fits no job as the name of one that has yet to run.
type Doubt int

// The doubts.
const (
	NoDoubt    Doubt = iota
	Resembles        // it is part of a known name, holds one, or is a job's number
	StrayWords       // it has words that are no part of a name
)

// JudgeName is for a name that fits no job, and was typed without quotes.
func JudgeName(text string, site Site) Doubt {
	s := newSentence(text, site)
	size := len(s.words)
	isOneLetter := len(text) == 1 && !strings.Contains(digits, text)
	if size == 0 || isOneLetter {
		return NoDoubt
	}
	endsSentence := strings.ContainsAny(text[len(text)-1:], ".!")
	if endsSentence || s.hasStrayWords() {
		return StrayWords
	}
	typed := s.typed(0, size)
	isPart := !strings.ContainsAny(typed, "*?") && len(s.Names.holding(s.keys(0, size)...)) > 0
	isNumber := strings.Trim(typed, digits) == ""
	s.takeIDs()
	s.takeWholeNames()
	s.takeFigures()
	s.takeTimes()
	holdsKnownName := slices.ContainsFunc(s.words, func(w word) bool { return w.text != "*" && len(w.subject.Names) > 0 })
	holdsOther := s.has("QUEUE USER PERSON") || slices.ContainsFunc(s.words, func(w word) bool {
		return w.subject.How == ByID
	})
	// A date is often part of a run's name.
	holdsTime := s.deadline+s.slowerThan != "" || (s.has("WHEN") && (s.length != "" || len(s.words) == 1))
	switch {
	case holdsTime, holdsOther && size > 1:
		return StrayWords
	case isPart, isNumber, holdsKnownName:
		return Resembles
	}
	return NoDoubt
}

func (s *sentence) hasStrayWords() bool {
	const (
		strayAtAnEnd = joiners + " alert alerts notifications all forever indefinitely permanently"
		strayAlone   = "job jobs last latest failed failures everyone yes no"
	)
	last := len(s.words) - 1
	isUser := s.isAt(0, "user") && s.IsUser(s.words[last].text)
	isPlace := last == 1 && (s.has("queue") || isUser)
	for i, w := range s.words {
		isAtAnEnd := (i == 0 || i == last) && s.isAt(i, strayAtAnEnd)
		isAlone := last == 0 && s.isAt(i, strayAlone)
		isPlainWord := !w.looksLikeName() && !strings.ContainsAny(w.text, "*-")
		// People call a job "my new job", but not "my last job".
		opensName := i == 0 && s.isAt(i, "my our") && last > 0 && !s.isAt(1, strayAlone+" "+strayAtAnEnd)
		if isPlainWord && !opensName && (isAtAnEnd || isAlone || s.isAt(i, fillers)) {
			return true
		}
	}
	return isPlace
}

// IsFiller reports whether a word is one such as "please", which is in no name.
func IsFiller(typed string) bool { return slices.Contains(strings.Fields(fillers), keyOf(typed)) }

// IsMistypedVerb reports whether a word is more likely a slip of a verb, or its start, than English or a job's name.
func IsMistypedVerb(typed string, verbs []string, names *Names) bool {
	const longVerb = 7 // which may have two slips
	w := newWord(typed)
	if w.isOrdinary() || len(w.key) < shortestPart || len(names.whole(w.text)) > 0 {
		return false
	}
	return slices.ContainsFunc(verbs, func(verb string) bool {
		slips := levenshtein.ComputeDistance(w.key, verb)
		isNear := slips <= 1 || (slips == 2 && len(verb) >= longVerb)
		return isNear || isSwap(w.key, verb) || strings.HasPrefix(verb, w.key)
	})
}
