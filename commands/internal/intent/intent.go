// Package intent finds the verb and the job in what a person typed. It is pure: it reads no clock and no store, and
// knows of a site only what it is handed.
//
// It takes out of a sentence, in this order, ids and whole names, figures and times, queues and users, and parts of
// names. Each leaves a slot behind, and the phrases in cues.go then pick the verb. A name that the caller may not see
// plays no part in any of that.
package intent

import "time"

// Site is what the words may refer to.
type Site struct {
	Now      time.Time // in the site's time zone
	Names    *Names
	IsQueue  func(word string) bool
	IsUser   func(word string) bool
	Clusters []string
	Rules    []string
	InThread bool // under a message, so that "it" has something to mean
}

// Intent is what a text asks for.
type Intent struct {
	Verb     string // empty when the words do not tell
	Jobs     []Subject
	NeedsJob bool   // the verb is about a job, whether or not the words name one
	Argument string // what follows the jobs: a queue, a rule, a verb, an owner or the length of a mute
	Flags    map[string]string
	Span     Span
	// Failure is set when the question is about a run that failed, which need not be the latest.
	Failure bool
	// Plain is set for a verb followed by nothing that needs a guess, as in "mute it for 2 hours, please".
	Plain bool
	// ForGood is set for a mute that is meant never to end: "no more alerts about it".
	ForGood bool
	// OnceDone is set for a wish to hear of a run's end, which no alert tells of.
	OnceDone bool
	// AlsoAsks is the verb of a question that comes with a wish: "why did it fail? And stop paging us."
	AlsoAsks string
	// Unread is the words that meant nothing to hjob.
	Unread []string
	// LeftOut is one of those that may have been meant to narrow the answer, as in "usage for marketing".
	LeftOut string
}

// Verbs that only this package has.
const (
	Operate = "operate" // kill or rerun a job, which hjob never does
	Thanks  = "thanks"
	LeaveBe = "leave" // "don't mute this", which asks for no change
)

// Subject is a job, as the words name it.
type Subject struct {
	How    Naming
	Typed  string
	Names  []string // that fit, at most mostNames of them
	Number int
	Own    bool // "my last job", and not "the last job"
}

// Naming is how words name a job.
type Naming int

// The ways to name a job.
const (
	ByID       Naming = iota + 1 // or by a URL that holds one
	BySelector                   // a glob, queue:Q or user:U
	ByName                       // a whole name, whatever its case and separators
	ByPart
	BySlip     // one letter is wrong, or the name is inside a longer word
	ByLikeness // too far from its names to take one without asking
	ByNumber
	ByRecency // "my last job"
	ByUnknownName
)

// Changes reports whether a verb changes who hears of a job.
func Changes(verb string) bool {
	switch verb {
	case "subscribe", "unsubscribe", "mute", "unmute", "claim":
		return true
	}
	return false
}

// Read finds what a text asks for.
func Read(text string, site Site) Intent {
	s := newSentence(text, site)
	s.takeIDs()
	s.takeWholeNames()
	s.takeEnclosedName()
	s.takeFigures()
	s.takeTimes()
	s.takeParts()
	s.takeOrdinaryName()
	s.takeRule()
	s.takePlaces()
	s.takeNumbers()
	s.mendSpelling()
	s.takeLooseNames()
	s.takeLatest()
	return s.intent()
}
