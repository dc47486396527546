package intent

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/spelling"
)

const (
	// mostNames is how many names a subject keeps: one more than a reply offers, to tell that there are others.
	mostNames = MostOffered + 1
	// MostOffered is how many jobs a question offers.
	MostOffered = 5

	// shortestPart keeps a letter or two from fitting nearly every name.
	shortestPart = 3
	// shortestSlip is the shortest word in which one wrong letter is more likely a slip than another word.
	shortestSlip = 5
)

// Names are a site's jobs. Whether the caller may see one is asked only of those that fit, since it takes a lookup.
type Names struct {
	all       []name
	byKey     map[string][]string
	isShown   func(name string) bool
	normalize func(string) string
}

type name struct {
	stored string
	script string // without a Hive stage or a launcher's mark
	key    string // of the script
}

// NewNames takes normalized names. Normalize turns a run's own name, date and all, into one.
func NewNames(stored []string, isShown func(name string) bool, normalize func(string) string) *Names {
	n := &Names{byKey: make(map[string][]string, len(stored)), isShown: isShown, normalize: normalize}
	for _, each := range stored {
		script := analyzer.Series{Name: each}.Script()
		key := keyOf(script)
		if key == "" {
			continue
		}
		n.all = append(n.all, name{stored: each, script: script, key: key})
		n.byKey[key] = append(n.byKey[key], each)
	}
	return n
}

// shown returns the scripts of the first few names that the caller may see, once each.
func (n *Names) shown(stored []string) []string {
	var scripts []string
	for _, each := range stored {
		script := analyzer.Series{Name: each}.Script()
		if !slices.Contains(scripts, script) && n.isShown(each) {
			scripts = append(scripts, script)
		}
		if len(scripts) == mostNames {
			break
		}
	}
	return scripts
}

func (n *Names) where(fits func(name) bool) []string {
	var stored []string
	for _, each := range n.all {
		if fits(each) {
			stored = append(stored, each.stored)
		}
	}
	return n.shown(stored)
}

// whole returns the names that differ from a text only in case and separators, or just the one that is nearest to it.
func (n *Names) whole(typed string) []string {
	names := n.shown(n.byKey[keyOf(typed)])
	if i := slices.Index(names, typed); i >= 0 {
		return names[i : i+1]
	}
	isOtherwiseSpelt := func(name string) bool { return !strings.EqualFold(name, typed) }
	if same := slices.DeleteFunc(slices.Clone(names), isOtherwiseSpelt); len(same) > 0 {
		return same
	}
	return names
}

// ofRun is whole, and also takes a run's own name, such as orders_2026-03-01.
func (n *Names) ofRun(typed string) []string {
	names := n.whole(typed)
	if len(names) > 0 || !strings.ContainsAny(typed, digits) {
		return names
	}
	return n.whole(n.normalize(typed))
}

const digits = "0123456789"

// Fitting returns a few of the names that a glob fits.
func (n *Names) Fitting(glob string) []string {
	return n.where(func(each name) bool { return analyzer.Glob(glob, each.script) })
}

// holding returns the names that have all of some words in them. Those in which each is a whole part come first, and
// rule out the others: "orders" is more of daily_orders than of borders.
func (n *Names) holding(keys ...string) []string {
	if len(strings.Join(keys, "")) < shortestPart || slices.Contains(keys, "") {
		return nil
	}
	for _, holds := range []func(name, string) bool{name.hasPart, name.hasLetters} {
		names := n.where(func(each name) bool {
			return !slices.ContainsFunc(keys, func(key string) bool { return !holds(each, key) })
		})
		if len(names) > 0 {
			return names
		}
	}
	return nil
}

// withPart returns the names of which a key is one part, or several in a row.
func (n *Names) withPart(key string) []string {
	return n.where(func(each name) bool { return each.hasPart(key) })
}

// withParts returns the names that have some keys as parts in that order, with any others between.
func (n *Names) withParts(keys []string) []string {
	return n.where(func(each name) bool {
		if !strings.Contains(each.key, keys[0]) {
			return false
		}
		missing := keys
		for _, part := range each.parts() {
			if len(missing) > 0 && part == missing[0] {
				missing = missing[1:]
			}
		}
		return len(missing) == 0 || each.hasPart(strings.Join(keys, ""))
	})
}

func (n name) hasLetters(key string) bool {
	const shortestInside = 5 // "art" is in too many words
	if !strings.Contains(n.key, key) {
		return false
	}
	if strings.ContainsAny(key[len(key)-1:], digits) {
		return n.hasPart(key) // step_1 is no part of step_12
	}
	startsPart := func(part string) bool { return strings.HasPrefix(part, key) }
	return len(key) >= shortestInside || slices.ContainsFunc(n.parts(), startsPart)
}

// hasPart reports whether a key is one part of the name, or several in a row.
func (n name) hasPart(key string) bool {
	if !strings.Contains(n.key, key) {
		return false
	}
	parts := n.parts()
	for start := range parts {
		rest := key
		for _, part := range parts[start:] {
			if !strings.HasPrefix(rest, part) {
				break
			}
			rest = rest[len(part):]
			if rest == "" {
				return true
			}
		}
	}
	return false
}

func (n name) parts() []string {
	return strings.FieldsFunc(strings.ToLower(n.script), func(r rune) bool { return !isLetterOrDigit(r) })
}

// slips returns the names that a text is one slip from.
func (n *Names) slips(key string) []string {
	return n.where(func(each name) bool { return isSlip(key, each.key) && !each.differsInShortPart(key) })
}

// slipsOfPart returns the names with a part that a word is one slip from.
func (n *Names) slipsOfPart(key string) []string {
	// One slip leaves the start or the end of a word as it was, which is quick to look for.
	const kept = 2
	if len(key) < shortestSlip {
		return nil
	}
	return n.where(func(each name) bool {
		mayFit := strings.Contains(each.key, key[:kept]) || strings.Contains(each.key, key[len(key)-kept:])
		return mayFit && slices.ContainsFunc(each.parts(), func(part string) bool { return isSlip(key, part) })
	})
}

// withStem returns the names with a part of which a word is another form, as "forecasting" is of forecast.
func (n *Names) withStem(key string) []string {
	const shortestStem = 5
	if len(key) < shortestStem || strings.ContainsAny(key, digits) {
		return nil
	}
	isStem := func(part string) bool {
		for _, ending := range []string{"ing", "ion", "e", "s"} {
			part = strings.TrimSuffix(part, ending)
		}
		return len(part) >= shortestStem && strings.HasPrefix(key, part)
	}
	return n.where(func(each name) bool {
		return strings.Contains(each.key, key[:shortestStem]) && slices.ContainsFunc(each.parts(), isStem)
	})
}

// differsInShortPart is true of orders_us and "ordersuk": a short part that differs names another job.
func (n name) differsInShortPart(key string) bool {
	const longestShort = 2
	for _, part := range n.parts() {
		rest, isSame := strings.CutPrefix(key, part)
		if !isSame {
			return len(part) <= longestShort
		}
		key = rest
	}
	return false
}

// isSlip reports whether one letter is wrong, missing, extra or swapped with the next. A digit is never a slip.
func isSlip(typed, meant string) bool {
	longerBy := len(typed) - len(meant)
	if max(len(typed), len(meant)) < shortestSlip || longerBy < -1 || longerBy > 1 {
		return false
	}
	isOneEdit := isSwap(typed, meant) || levenshtein.ComputeDistance(typed, meant) == 1
	return isOneEdit && digitsOf(typed) == digitsOf(meant)
}

func isSwap(typed, meant string) bool {
	for i := 0; i+1 < min(len(typed), len(meant)); i++ {
		if typed[i] != meant[i] {
			return typed[i] == meant[i+1] && typed[i+1] == meant[i] && typed[i+2:] == meant[i+2:]
		}
	}
	return false
}

func digitsOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strings.ContainsRune(digits, r) }), "")
}

// like returns the names that are near a text, the nearest first.
func (n *Names) like(typed string) []string {
	stored := make([]string, len(n.all))
	for i, each := range n.all {
		stored[i] = each.stored
	}
	return n.shown(spelling.Nearest(typed, stored, len(stored)))
}
