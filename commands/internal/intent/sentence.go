package intent

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// MostWords is the length of the longest question. What has more is pasted text.
const MostWords = 80

// fewestFields, such as "user=etl" or "Task: load", make a text a program's notice.
const fewestFields = 3

// slot is what a run of words turned out to be. The phrases in cues.go name slots in capitals.
type slot string

const (
	jobSlot    slot = "JOB"
	queueSlot  slot = "QUEUE"
	userSlot   slot = "USER"
	ruleSlot   slot = "RULE"
	timeSlot   slot = "WHEN"
	figureSlot slot = "FIGURE"
	personSlot slot = "PERSON"
)

type word struct {
	text       string // without the punctuation around it
	key        string // its letters and digits, in lower case
	quoted     bool
	possessive bool
	slot       slot
	subject    Subject // of a jobSlot
}

// isOrdinary reports whether the word is English that hjob knows, and not written as only a name would be.
func (w word) isOrdinary() bool { return vocabulary[w.key] && !w.looksLikeName() }

func (w word) isUnread() bool { return w.slot == "" && !w.isOrdinary() }

func (w word) looksLikeName() bool { return strings.ContainsAny(w.text, "_./~0123456789") }

// isJoined is true of daily_orders and etl.load, which are surely names.
func (w word) isJoined() bool { return strings.ContainsAny(w.text, "_./~") }

// sentence is a text, and what has been taken out of it so far.
type sentence struct {
	Site
	words           []word
	hasQuestionMark bool
	isNotice        bool // a program wrote it

	span                 Span
	length               string // a duration, as --since and mute take it
	deadline, slowerThan string
	executors, count     string
	queue, user, cluster string
	rule, person         string
}

var (
	quotedOrBare = regexp.MustCompile("\"([^\"]+)\"|`+([^`]+)`+|[^\\s,;…—]+")
	emoji        = regexp.MustCompile(`(^|\s)(:[a-z0-9_+-]+:)+`)
	field        = regexp.MustCompile(`\pL\*?(=\S|:\*? )`)
	ellipsis     = regexp.MustCompile(`\.{2,}(\pL)`)
)

func newSentence(text string, site Site) *sentence {
	text = emoji.ReplaceAllString(plaintext.AsTyped(text), " ")
	text = ellipsis.ReplaceAllString(text, " $1")
	s := &sentence{Site: site, hasQuestionMark: strings.Contains(text, "?")}
	s.isNotice = len(field.FindAllString(text, fewestFields)) == fewestFields && !LooksLikeQuestion(text)
	for _, match := range quotedOrBare.FindAllStringSubmatch(text, MostWords) {
		quote := match[1] + match[2]
		typed := []string{match[0]}
		if quote != "" {
			typed = strings.Fields(quote)
		}
		for _, each := range typed {
			w := newWord(each)
			w.quoted = quote != ""
			isStrayPossessive := each == "'s"
			isEveryJob := w.text == "*" && len(s.words) <= 1 // alone or after a verb, and elsewhere a bullet
			if (w.key != "" || isEveryJob) && !isStrayPossessive {
				s.words = append(s.words, w)
			}
		}
	}
	s.words = s.words[:min(len(s.words), MostWords)]
	return s
}

func newWord(typed string) word {
	isPunctuation := func(r rune) bool { return !isLetterOrDigit(r) && !strings.ContainsRune("*@~", r) }
	w := word{text: strings.TrimFunc(typed, isPunctuation)}
	if inner := strings.Trim(w.text, "*"); w.text == "*"+inner+"*" && vocabulary[keyOf(inner)] {
		w.text = inner // it is in bold
	}
	w.key = keyOf(w.text)
	if owner, isPossessive := strings.CutSuffix(strings.ToLower(w.text), "'s"); isPossessive && !vocabulary[w.key] {
		w.text = w.text[:len(w.text)-len("'s")]
		w.key = keyOf(owner)
		w.possessive = true
	}
	return w
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// keyOf makes "Daily Orders", "daily-orders" and "daily_orders" the same.
func keyOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !isLetterOrDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// at returns a word as the phrases see it: its slot, or else its key. Beyond either end it is empty.
func (s *sentence) at(i int) string {
	switch {
	case i < 0 || i >= len(s.words):
		return ""
	case s.words[i].slot != "":
		return string(s.words[i].slot)
	}
	return s.words[i].key
}

// isAt reports whether a word is one of some, which have spaces between them.
func (s *sentence) isAt(i int, anyOf string) bool {
	return slices.Contains(strings.Fields(anyOf), s.at(i))
}

func (s *sentence) has(anyOf string) bool {
	for i := range s.words {
		if s.isAt(i, anyOf) {
			return true
		}
	}
	return false
}

// typed returns the words from start up to end as they were written.
func (s *sentence) typed(start, end int) string {
	var texts []string
	for _, w := range s.words[start:end] {
		texts = append(texts, w.text)
	}
	return strings.Join(texts, " ")
}

// isFree reports whether there are words from start up to end, none of which has been taken.
func (s *sentence) isFree(start, end int) bool {
	isTaken := func(w word) bool { return w.slot != "" }
	return end <= len(s.words) && !slices.ContainsFunc(s.words[start:end], isTaken)
}

// take puts one slot in the place of the words from start up to end.
func (s *sentence) take(start, end int, as slot) {
	taken := word{text: s.typed(start, end), possessive: s.words[end-1].possessive, slot: as}
	s.words = slices.Replace(s.words, start, end, taken)
}

func (s *sentence) takeJob(start, end int, subject Subject) {
	if subject.Typed == "" {
		subject.Typed = s.typed(start, end)
	}
	s.take(start, end, jobSlot)
	s.words[start].subject = subject
}

func (s *sentence) hasJob() bool { return s.has(string(jobSlot)) }

// line is the sentence as the phrases see it, with a space on either side of each word.
func (s *sentence) line() string {
	line := " "
	for i := range s.words {
		line += s.at(i) + " "
	}
	return line
}

func (s *sentence) says(p phrases) bool { return p.pattern().MatchString(s.line()) }

func (s *sentence) unread() []string {
	var texts []string
	for _, w := range s.words {
		if w.isUnread() {
			texts = append(texts, w.text)
		}
	}
	return texts
}
