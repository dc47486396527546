package intent

import (
	"slices"
	"strings"
)

// takeRule takes a rule's id, or a word that only one rule has, from a question about what it means.
func (s *sentence) takeRule() {
	const mostWordsInID = 5
	asksMeaning := s.says(saysDefinition)
	mayAskOfRule := asksMeaning || s.says(asksWhatItIs) || len(s.words) == 1
	if s.hasJob() || !mayAskOfRule {
		return
	}
	rules := NewNames(s.Rules, func(string) bool { return true }, strings.ToLower)
	for size := mostWordsInID; size > 0; size-- {
		for start := 0; start+size <= len(s.words); start++ {
			// "What is stalled?" asks for jobs.
			isAState := size == 1 && s.words[start].isOrdinary() && !asksMeaning
			if !s.isFree(start, start+size) || isAState {
				continue
			}
			ids := rules.whole(s.typed(start, start+size))
			isTelling := s.words[start].isUnread() || s.isAt(start, "skew")
			if len(ids) == 0 && size == 1 && asksMeaning && isTelling {
				ids = rules.holding(s.at(start))
			}
			if len(ids) == 1 {
				s.rule = ids[0]
				s.take(start, start+size, ruleSlot)
				return
			}
		}
	}
}

// takePlaces takes clusters, queues and users.
func (s *sentence) takePlaces() {
	const mostLookups = 8
	lookups := 0
	for i, w := range s.words {
		if !w.isUnread() || lookups == mostLookups {
			continue
		}
		cluster := slices.IndexFunc(s.Clusters, func(name string) bool { return strings.EqualFold(name, w.text) })
		from, to := s.unreadAround(i, i+1)
		readsAsJob := s.isAt(i+1, "job query pipeline") || to-from > 1
		mayBeJob := readsAsJob && len(s.Names.holding(s.keys(from, to)...)) > 0
		suggestsUser := w.possessive || s.isAt(i-1, "by from user") || s.isAt(i+1, "running run ran")
		isCalledQueue := s.isAt(i+1, "queue") || (s.isAt(i-1, "queue") && s.queue == "")
		switch {
		case cluster >= 0 && (!isCalledQueue || !s.IsQueue(w.text)):
			s.cluster = s.Clusters[cluster]
			s.words[i] = word{key: "cluster"}
		case isCalledQueue:
			s.queue, _ = spelt(w.text, s.IsQueue)
			s.take(i, i+1, queueSlot)
		case s.isAt(i-1, "user"):
			s.user = w.text
			s.take(i, i+1, userSlot)
		case s.hasJob() || mayBeJob:
		default:
			lookups++
			s.takePlace(i, suggestsUser)
		}
	}
}

// takePlace looks a word up. A user and a queue often share a name.
func (s *sentence) takePlace(i int, suggestsUser bool) {
	text := strings.TrimPrefix(s.words[i].text, "@")
	isUser := s.IsUser(text)
	queue, isQueue := spelt(text, s.IsQueue)
	if !isQueue && s.isAt(i-1, "in") {
		// hjob knows only the queues that it has seen used.
		site, _ := s.firstOf(aboutTheSite)
		isQueue = site.verb == "top" || site.verb == "queues"
	}
	switch {
	case isUser && (suggestsUser || !isQueue):
		s.user = text
		s.take(i, i+1, userSlot)
	case isQueue:
		s.queue = queue
		s.take(i, i+1, queueSlot)
	}
}

// spelt returns a word as it is known: as it was typed, or else in lower case.
func spelt(typed string, isKnown func(string) bool) (string, bool) {
	lower := strings.ToLower(typed)
	if isKnown(typed) {
		return typed, true
	}
	if lower != typed && isKnown(lower) {
		return lower, true
	}
	return typed, false
}
