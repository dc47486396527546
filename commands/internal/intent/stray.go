package intent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Doubt is a reason not to save a text that fits no job as the name of one that has yet to run.
type Doubt int

// The doubts.
const (
	NoDoubt    Doubt = iota
	Resembles        // it is part of a known name, holds one, or is a figure
	StrayWords       // it has words that are no part of a name
)

// figure fits a job's number, and a duration that is mistyped.
var figure = regexp.MustCompile(`^[\d.]+\pL{0,3}$`)

// JudgeName is for a name that fits no job, and was typed without quotes.
func JudgeName(text string, site Site) Doubt {
	s := newSentence(text, site)
	size := len(s.words)
	isOneLetter := len(text) == 1 && !strings.Contains(digits, text)
	isKnown := slices.ContainsFunc(site.Names.whole(text), func(name string) bool { return strings.EqualFold(name, text) })
	if size == 0 || isOneLetter || isKnown {
		return NoDoubt
	}
	endsSentence := strings.ContainsAny(text[len(text)-1:], ".!")
	// Under an alert, "mute slow ones" is about the alert's job.
	isTalk := s.InThread && !slices.ContainsFunc(s.words, word.isUnread)
	if endsSentence || isTalk || s.hasStrayWords() {
		return StrayWords
	}
	typed := s.typed(0, size)
	isPart := !strings.ContainsAny(typed, "*?") && len(s.Names.holding(s.keys(0, size)...)) > 0
	// Someone who joins words with underscores has no need of spaces, so what follows is likely no part of the name.
	hasMore := size > 1 && strings.Contains(s.words[0].text, "_")
	isFigure := figure.MatchString(typed)
	s.takeIDs()
	s.takeWholeNames()
	s.takeFigures()
	s.takeTimes()
	holdsKnownName := len(s.words[0].subject.Names) > 0 || slices.ContainsFunc(s.words, func(w word) bool {
		return w.subject.How != BySelector && len(w.subject.Names) > 0
	})
	holdsOther := s.has("QUEUE USER PERSON") || slices.ContainsFunc(s.words, func(w word) bool {
		return w.subject.How == ByID
	})
	// A name can start with a time, as "7 day retention" does, and end with a date.
	endsInTime := s.isAt(len(s.words)-1, "WHEN") && (s.length != "" || len(s.words) == 1)
	holdsTime := endsInTime || s.deadline+s.slowerThan != ""
	switch {
	case holdsTime, holdsOther && size > 1:
		return StrayWords
	case isPart, isFigure, hasMore, holdsKnownName:
		return Resembles
	}
	return NoDoubt
}

func (s *sentence) hasStrayWords() bool {
	const (
		strayAtAnEnd = joiners + " alert alerts notifications jobs failures all forever indefinitely permanently"
		strayAlone   = "job last latest everyone yes no not"
	)
	last := len(s.words) - 1
	isUser := s.isAt(0, "user") && s.IsUser(s.words[last].text)
	isOwners := s.words[0].possessive && s.IsUser(s.words[0].text)
	isPlace := isOwners || (last == 1 && (s.has("queue") || isUser))
	for i, w := range s.words {
		isAtAnEnd := (i == 0 || i == last) && s.isAt(i, strayAtAnEnd)
		isAlone := last == 0 && s.isAt(i, strayAlone)
		isPlainWord := !w.looksLikeName() && !strings.ContainsAny(w.text, "*-")
		// People call a job "my new job", but not "my last job".
		opensName := i == 0 && s.isAt(i, "my our a an") && last > 0 && !s.isAt(1, strayAlone+" "+strayAtAnEnd)
		if isPlainWord && !opensName && (isAtAnEnd || isAlone || s.isAt(i, fillers)) {
			return true
		}
	}
	return isPlace
}

// IsFiller reports whether a word is one such as "please", which is in no name.
func IsFiller(typed string) bool { return slices.Contains(strings.Fields(fillers), keyOf(typed)) }

// NarrowsNothing reports whether some words after a verb are only talk, as in "alerts so far, please".
func NarrowsNothing(typed []string) bool {
	const idle = fillers + " " + joiners + " all any not list show sent fired recent recently latest currently right"
	isUnread := func(text string) bool { return newWord(text).isUnread() }
	return slices.Contains(strings.Fields(idle), keyOf(typed[0])) && !slices.ContainsFunc(typed, isUnread)
}

// MayBeNewName reports whether a text that resembles a known name is still taken for a name of its own.
func MayBeNewName(text string) bool { return !strings.Contains(text, " ") && !figure.MatchString(text) }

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
