package intent

import (
	"regexp"
	"slices"
	"strings"
)

// shorthand is too short to be mended as a slip.
var shorthand = map[string]string{
	"wat": "what", "wut": "what", "wht": "what", "wats": "whats", "y": "why", "hw": "how", "wen": "when",
	"r": "are", "ur": "your", "abt": "about", "dis": "this", "gimme": "show", "lemme": "let",
}

// mendSpelling reads "histroy" as history, unless a job has that word in its name.
func (s *sentence) mendSpelling() {
	const shortestMended = 3
	const mostMended = 8
	mended := 0
	for i, w := range s.words {
		if meant, isShort := shorthand[w.key]; isShort && w.isUnread() && len(s.Names.withPart(w.key)) == 0 {
			s.words[i].key = meant
			continue
		}
		if !w.isUnread() || w.looksLikeName() || w.quoted || len(w.key) < shortestMended || mended == mostMended {
			continue
		}
		meant := slices.IndexFunc(cueWords, func(cue string) bool {
			return isSwap(w.key, cue) || (isSlip(w.key, cue) && w.key[0] == cue[0])
		})
		if meant < 0 {
			continue
		}
		mended++
		if !s.lacksAJob() || len(s.Names.holding(w.key))+len(s.Names.slips(w.key)) == 0 {
			s.words[i].key = cueWords[meant]
		}
	}
}

// takeLooseNames takes the words that are left for part of a name, a misspelt one, or one that hjob has yet to see.
func (s *sentence) takeLooseNames() {
	const mostRuns = 4 // each costs a few passes over all names
	wanted := s.jobsLacking()
	if wanted <= 0 {
		return
	}
	type run struct {
		start, end int
		subject    Subject
	}
	var runs []run
	for start := 0; start < len(s.words) && len(runs) < mostRuns; start++ {
		if s.words[start].isUnread() {
			_, end := s.unreadAround(start, start+1)
			runs = append(runs, run{start: start, end: end})
			start = end - 1
		}
	}
	for i, r := range runs {
		runs[i].subject = s.looseName(r.start, r.end)
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.subject.How == 0 })
	weight := func(r run) int {
		// A digit alone, as in "node29", does not put an unknown word before part of a known name.
		isKnown := r.subject.How == ByPart || r.subject.How == BySlip
		words := s.words[r.start:r.end]
		if slices.ContainsFunc(words, word.isJoined) || (isKnown && slices.ContainsFunc(words, word.looksLikeName)) {
			return 0
		}
		return int(r.subject.How)
	}
	slices.SortStableFunc(runs, func(a, b run) int { return weight(a) - weight(b) })
	runs = runs[:min(len(runs), wanted)]
	// From the right, since taking a run moves the words after it.
	slices.SortFunc(runs, func(a, b run) int { return b.start - a.start })
	for _, r := range runs {
		s.takeJob(r.start, r.end, r.subject)
	}
}

// looseName returns what a run of unread words names. Its How is 0 if they are more likely just words.
func (s *sentence) looseName(start, end int) Subject {
	if !s.isWrittenAsName(start, end) && !s.mayNameAJob(start, end) {
		return Subject{}
	}
	if subject := s.partOrSlip(start, end); subject.How != 0 {
		return subject
	}
	// One of several words may be the name. The others then say that it may be another job.
	for i := start; i < end && end-start > 1; i++ {
		subject := s.partOrSlip(i, i+1)
		if subject.How == 0 {
			continue
		}
		isNoVerb := func(w word) bool { return !inflected.MatchString(w.key) }
		isQualified := i > start || slices.ContainsFunc(s.words[i+1:end], isNoVerb)
		if isQualified && !s.words[i].looksLikeName() {
			return Subject{How: ByLikeness, Names: subject.Names}
		}
		subject.Typed = s.words[i].text
		return subject
	}
	return s.distantName(start, end)
}

// distantName is looseName for words that are neither part of a known name nor one slip from it.
func (s *sentence) distantName(start, end int) Subject {
	_, asksAboutJob := s.firstOf(aboutAJob)
	_, isWish := s.firstOf(wishes)
	_, asksAboutSite := s.firstOf(aboutTheSite)
	standsAsName := s.followsALeadIn(start) && ((asksAboutJob && !asksAboutSite) || isWish)
	if s.InThread && !s.isAt(start-1, "of for to mute unmute subscribe unsubscribe claim "+jobVerbs) {
		standsAsName = false // "why is progress nil" is still about the thread's job
	}
	// A digit, as in "Q4" or "ec2", makes no name of a word when the question has something else to be about.
	isSurelyName := slices.ContainsFunc(s.words[start:end], func(w word) bool { return w.isJoined() || w.quoted })
	hasOtherTopic := (s.InThread || asksAboutSite) && !isSurelyName && !isWish
	isAName := standsAsName || (s.isWrittenAsName(start, end) && !hasOtherTopic)
	// Another form of a known word, as "reconciliation" is of reconcile, needs no cue beside it.
	isOnlyTopic := s.followsALeadIn(start) && !hasOtherTopic
	if (isAName || isOnlyTopic) && end-start == 1 && !isSurelyName {
		if names := s.Names.withStem(s.at(start)); len(names) > 0 {
			return Subject{How: BySlip, Names: names}
		}
	}
	if !isAName {
		return Subject{}
	}
	if near := s.Names.like(s.typed(start, end)); len(near) > 0 {
		return Subject{How: ByLikeness, Names: near}
	}
	return Subject{How: ByUnknownName}
}

func (s *sentence) isWrittenAsName(start, end int) bool {
	return slices.ContainsFunc(s.words[start:end], func(w word) bool { return w.looksLikeName() || w.quoted })
}

// inflected fits words that are more likely English than part of a name.
var inflected = regexp.MustCompile(`^[a-z]{3,}(ing|ed)$|^[a-z]{5,}ly$`)

// mayNameAJob is false where plain words are more likely English: "which jobs read old data?"
func (s *sentence) mayNameAJob(start, end int) bool {
	isAnnounced := s.followsALeadIn(start) || s.isAt(end, "job")
	if s.InThread && (s.has(pronouns) || !isAnnounced) {
		return false
	}
	_, isWish := s.firstOf(wishes)
	site, isOfSite := s.firstOf(aboutTheSite)
	isIntroduced := s.isAt(start-1, "for on about of like named called matching jobs alerts queues") ||
		s.isAt(end, "job jobs pipeline alerts")
	isSubject := s.followsALeadIn(start) && site.verb != "top" && site.verb != "help"
	return !isOfSite || isWish || isIntroduced || isSubject
}

func (s *sentence) partOrSlip(start, end int) Subject {
	keys := s.keys(start, end)
	joined := strings.Join(keys, "")
	if names := s.Names.holding(keys...); len(names) > 0 {
		return Subject{How: ByPart, Names: names}
	}
	if names := s.Names.slips(joined); len(names) > 0 {
		return Subject{How: BySlip, Names: names}
	}
	if names := s.Names.slipsOfPart(joined); len(names) > 0 {
		return Subject{How: BySlip, Names: names}
	}
	return Subject{}
}
