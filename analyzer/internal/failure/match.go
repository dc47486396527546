package failure

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// match is a record, and the error that it names.
type match struct {
	record *record
	chain  chain
	link   link
	proof  string // the words that matched
}

func (m match) namesRoot() bool { return m.link.Error == m.chain.root().Error }

// name looks a chain up. It always gives a record, if only the unknown one.
func (c Catalogue) name(ch chain) match {
	ch = ch.withPySparksWords()
	if m, ok := ch.first(c.site, specific); ok {
		return m
	}
	if m, ok := ch.first(builtIn(), specific); ok {
		return m
	}
	// A broad wrapper says less than an error that the user's code threw inside it.
	root := ch.root()
	if m, ok := ch.first(builtIn(), broad); ok && (m.namesRoot() || !root.isThrownByUser()) {
		return m
	}
	if _, ok := root.UserFrame(); ok {
		return match{record: userCodeRecord, chain: ch, link: root}
	}
	// A symptom explains nothing while there is an error under it.
	if m, ok := ch.first(builtIn(), last); ok && (m.namesRoot() || !m.record.InLog) {
		return m
	}
	return match{record: unknownRecord, chain: ch, link: root}
}

// pySparkString is how PySpark 2 prints an error of the JVM's: with the whole message as a Python string.
var pySparkString = regexp.MustCompile(`^(?:pyspark\.\S+|AnalysisException|IllegalArgumentException): ['"]`)

// withPySparksWords lets such a message be evidence. What it quotes in turn is still not.
func (ch chain) withPySparksWords() chain {
	ch.links = slices.Clone(ch.links)
	for i, l := range ch.links {
		opening := pySparkString.FindString(l.text)
		if opening == "" || !strings.HasSuffix(l.text, opening[len(opening)-1:]) {
			continue
		}
		blanked := strings.Repeat(" ", len(opening)) + l.text[len(opening):]
		ch.links[i].quotes = quoted.FindAllStringIndex(blanked, -1)
	}
	return ch
}

// first returns the record of one rank that matches nearest to the root.
func (ch chain) first(records []*record, wanted rank) (match, bool) {
	for _, l := range ch.links {
		for _, r := range records {
			if r.Rank != wanted {
				continue
			}
			if proof, ok := l.proof(r); ok && ch.allows(r) {
				return match{record: r, chain: ch, link: l, proof: proof}, true
			}
		}
	}
	return match{}, false
}

var harmlessLine = regexp.MustCompile(`\b(TRACE|DEBUG|INFO|WARN|WARNING)\b|^at |Retrying`)

// nameStatement looks for a plain line that states a cause, in a text whose errors do not. Many programs give their
// reason in a sentence that nothing marks as an error.
func (c Catalogue) nameStatement(from source, passedOver []*errtree.Error) (match, bool) {
	const mostLines = 200
	var best match
	lines := strings.Split(from.Error, "\n")
	for _, line := range slices.Backward(lines[max(len(lines)-mostLines, 0):]) {
		line = plaintext.OneLine(line)
		if line == "" || harmlessLine.MatchString(line) || isAmong(line, passedOver) {
			continue
		}
		ch := chain{links: []link{newLink(&errtree.Error{Message: line})}}
		// In a log, only a site knows which of its own programs' lines are grave.
		if !ch.mayMatch(c.site) && (from.log || !ch.mayMatch(builtIn())) {
			continue
		}
		m := c.name(newChain([]*errtree.Error{ch.root().Error}, from))
		if m.record != unknownRecord && (best.record == nil || weightOf(m.record) > weightOf(best.record)) {
			best = m
		}
	}
	return best, best.record != nil
}

// mayMatch is a quick test, which spares a line that says nothing the search of its whole text for context.
func (ch chain) mayMatch(records []*record) bool {
	return slices.ContainsFunc(records, func(r *record) bool {
		_, ok := ch.root().proof(r)
		return ok
	})
}

// isAmong reports whether a line belongs to one of some chains.
func isAmong(line string, chains []*errtree.Error) bool {
	for _, outermost := range chains {
		for e := outermost; e != nil; e = e.Cause {
			firstLine, _, _ := strings.Cut(e.Message, "\n")
			if firstLine != "" && strings.Contains(line, plaintext.OneLine(firstLine)) {
				return true
			}
		}
	}
	return false
}
