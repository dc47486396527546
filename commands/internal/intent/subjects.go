package intent

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

var (
	idWithoutPrefix = regexp.MustCompile(`^\d{10,}_\d+$`)
	quantity        = regexp.MustCompile(`(?i)^(\d+(\.\d+)?(x|k|[kmgt]i?b|[gt]|s|ms|sec|st|nd|rd|th|am|pm)|x\d+)$`)
	mention         = regexp.MustCompile(`^@[UWS][A-Z0-9]+$|^[^@\s]+@[^@\s]+\.\w+$`)
)

// takeIDs takes what needs no lookup: ids, URLs, globs, queue:Q, user:U and people.
func (s *sentence) takeIDs() {
	for i, w := range s.words {
		_, isID := analyzer.ParseID(w.text)
		_, isQueryID := analyzer.FindQueryID(w.text)
		prefix, value, _ := strings.Cut(w.text, ":")
		inner := strings.Trim(w.text, "*")
		isInBold := w.text == "*"+inner+"*" && len(s.Names.whole(inner)) > 0
		switch {
		case isID || isQueryID:
			s.takeJob(i, i+1, Subject{How: ByID})
		case idWithoutPrefix.MatchString(w.text):
			s.takeJob(i, i+1, Subject{How: ByID, Typed: "application_" + w.text})
		case mention.MatchString(w.text):
			s.person = w.text
			s.take(i, i+1, personSlot)
		case strings.EqualFold(prefix, "queue") && value != "":
			s.queue = value
			s.take(i, i+1, queueSlot)
		case strings.EqualFold(prefix, "user") && value != "":
			s.user = value
			s.take(i, i+1, userSlot)
		case isInBold:
			s.words[i].text = inner
		case strings.Contains(w.text, "*"):
			s.takeJob(i, i+1, Subject{How: BySelector, Names: s.Names.Fitting(w.text)})
		}
	}
}

// takeWholeNames takes names, the longest first. One that is all ordinary words is left for takeOrdinaryName.
func (s *sentence) takeWholeNames() {
	const mostWordsInName = 16
	for size := min(mostWordsInName, len(s.words)); size > 0; size-- {
		for start := 0; start+size <= len(s.words); start++ {
			end := start + size
			isDistinct := func(w word) bool { return w.quoted || !w.isOrdinary() }
			if !s.isFree(start, end) || !slices.ContainsFunc(s.words[start:end], isDistinct) {
				continue
			}
			typed := s.typed(start, end)
			names := s.Names.whole(typed)
			if size == 1 {
				names = s.Names.ofRun(typed)
			}
			if len(names) > 0 && !s.isCalledAPlace(start, end) {
				s.takeName(start, end, names)
			}
		}
	}
}

// takeEnclosedName takes a name out of a longer word, as in "wf=daily_orders", "sales_dag.daily_orders" or a URL.
func (s *sentence) takeEnclosedName() {
	const mostTries = 6 // each is a pass over all names
	isBorder := func(r rune) bool { return !isLetterOrDigit(r) && !strings.ContainsRune("_-", r) }
	tries := 0
	for i, w := range s.words {
		if !w.isUnread() || !s.lacksAJob() || !strings.ContainsFunc(w.text, isBorder) || tries == mostTries {
			continue
		}
		tries++
		notice := ReadNotice(w.text, s.Names)
		// A plain word counts only as a field's value: orders.eu is not orders.
		isDistinct := func(name string) bool {
			return strings.ContainsAny(name, "_-") || strings.HasSuffix(w.text, "="+name)
		}
		isEnclosed := func(name string) bool { return strings.Contains(w.key, keyOf(name)) && isDistinct(name) }
		if notice.Job.How == ByName && slices.ContainsFunc(notice.Job.Names, isEnclosed) {
			s.takeJob(i, i+1, Subject{How: BySlip, Names: notice.Job.Names})
		}
	}
}

// isCalledAPlace is true of "the etl queue", also where a job is named etl.
func (s *sentence) isCalledAPlace(start, end int) bool {
	if end-start > 1 {
		return false
	}
	text := s.words[start].text
	isCalledQueue := s.isAt(start-1, "queue in") || s.isAt(end, "queue")
	isCalledUser := s.isAt(start-1, "user by")
	return (isCalledQueue && s.IsQueue(text)) || (isCalledUser && s.IsUser(text))
}

// takeName takes a whole name, unless the word beside it makes it part of another: "eu orders" is not orders.
func (s *sentence) takeName(start, end int, names []string) {
	from, to := s.unreadAround(start, end)
	if to-from > end-start {
		if longer := s.Names.holding(s.keys(from, to)...); len(longer) > 0 {
			s.takeJob(from, to, Subject{How: ByPart, Names: longer})
			return
		}
		if longer := s.Names.slips(keyOf(s.typed(from, to))); len(longer) > 0 {
			s.takeJob(from, to, Subject{How: BySlip, Names: longer})
			return
		}
	}
	s.takeJob(start, end, Subject{How: ByName, Names: names})
}

// unreadAround widens a run of words by the unread ones on either side.
func (s *sentence) unreadAround(start, end int) (from, to int) {
	for start > 0 && s.words[start-1].isUnread() {
		start--
	}
	for end < len(s.words) && s.words[end].isUnread() {
		end++
	}
	return start, end
}

func (s *sentence) keys(start, end int) []string {
	var keys []string
	for _, w := range s.words[start:end] {
		keys = append(keys, w.key)
	}
	return keys
}

// neverParts are the words that keep a run of words from being read as parts of a name.
const neverParts = fillers + " " + joiners + " job jobs queue"

// takeParts takes several parts of a name in a row when one is an ordinary word, as "ad spend" is of ad_spend_hourly.
// That word would otherwise be taken for a cue.
func (s *sentence) takeParts() {
	const (
		mostWordsInPart = 3
		mostTries       = 12 // each is a pass over all names
	)
	tries := 0
	for size := mostWordsInPart; size > 1; size-- {
		for start := 0; start+size <= len(s.words) && s.lacksAJob() && tries < mostTries; start++ {
			end := start + size
			run := sentence{words: s.words[start:end]}
			isMixed := slices.ContainsFunc(run.words, word.isUnread) && slices.ContainsFunc(run.words, word.isOrdinary)
			isCommand := start == 0 && (s.isAt(0, jobVerbs) || Changes(s.at(0)))
			if !s.isFree(start, end) || !isMixed || isCommand || run.has(neverParts) {
				continue
			}
			tries++
			if names := s.Names.withPart(keyOf(s.typed(start, end))); len(names) > 0 {
				s.takeJob(start, end, Subject{How: ByPart, Names: names})
			}
		}
	}
}

// namedInPart returns the jobs of whose names some words are parts, if one of the words is ordinary. One such word
// alone is more likely English, unless it is called a job.
func (s *sentence) namedInPart(start, end int) []string {
	run := sentence{words: s.words[start:end]}
	isAll := start == 0 && end == len(s.words)
	isPhrase := end-start > 1 && !isAll && !run.has(neverParts)
	hasOrdinary := slices.ContainsFunc(run.words, word.isOrdinary)
	if s.isCalledAJob(start, end) || (isPhrase && hasOrdinary) {
		return s.Names.withParts(s.keys(start, end))
	}
	return nil
}

// beforeSubject are the words that a job's name follows.
const beforeSubject = "is was isnt did didnt does has hasnt will would of for with on about to at if when and vs why " +
	"hows whats owns ran check explain debug watch follow silence snooze mute unmute subscribe unsubscribe claim " +
	jobVerbs

// followsALeadIn reports whether a word stands where a job's name would.
func (s *sentence) followsALeadIn(i int) bool {
	followsOwner := s.isAt(i-1, "USER") && s.words[i-1].possessive
	if followsOwner || s.isAt(i-1, "the my our job") {
		i--
	}
	return i == 0 || s.isAt(i-1, beforeSubject)
}

// takeOrdinaryName takes a name such as "report" or "last", if it stands where a name would and the other words
// ask about a job.
func (s *sentence) takeOrdinaryName() {
	const mostWordsInName = 3
	for start := 0; start < len(s.words) && s.lacksAJob(); start++ {
		for end := min(start+mostWordsInName, len(s.words)); end > start; end-- {
			if !s.isFree(start, end) || !s.followsALeadIn(start) || s.isAt(start, fillers+" "+joiners) {
				continue
			}
			subject := Subject{How: ByName, Names: s.Names.whole(s.typed(start, end))}
			if len(subject.Names) == 0 {
				subject = Subject{How: ByPart, Names: s.namedInPart(start, end)}
			}
			if len(subject.Names) > 0 && s.readsAsName(start, end) {
				s.takeJob(start, end, subject)
			}
		}
	}
}

// isCalledAJob is true of "report" in "the report job", and not of "spark" in "my spark job".
func (s *sentence) isCalledAJob(start, end int) bool {
	const describing = "last latest newest recent previous current first new old big same other failed failing slow " +
		"running stuck spark hive tez mapreduce mr hadoop yarn airflow oozie batch"
	isOrdinary := !slices.ContainsFunc(s.words[start:end], word.isUnread)
	return isOrdinary && s.isAt(start-1, "the my our") && s.isAt(end, "job") && !s.isAt(start, describing)
}

// lacksAJob reports whether the sentence has room for one more. Only a comparison has two.
func (s *sentence) lacksAJob() bool { return s.jobsLacking() > 0 }

func (s *sentence) jobsLacking() int {
	lacking := 1
	if s.has("compare vs versus between") {
		lacking = 2
	}
	return lacking - strings.Count(s.line(), string(jobSlot))
}

func (s *sentence) readsAsName(start, end int) bool {
	isAll := start == 0 && end == len(s.words)
	if isAll {
		return !s.InThread
	}
	// In "my last job", "failed jobs" and "history of orders" the word has its usual meaning.
	describesRun := s.isAt(start, "last latest failed slow running stuck") && s.isAt(end, "job run one query")
	hasObject := s.isAt(end, "of for on with about in by jobs runs") && !s.isAt(start-1, beforeSubject)
	isBeforeName := end < len(s.words) && (s.words[end].isUnread() || s.isAt(end, "JOB"))
	isPredicate := s.isAt(start-1, "is was") && s.isAt(start-2, "it what this that anything")
	if describesRun || hasObject || isPredicate || (start == 0 && isBeforeName) {
		return false
	}
	if s.isAt(end, "job") {
		return true
	}
	rest := sentence{words: slices.Clone(s.words)}
	rest.take(start, end, jobSlot)
	_, asksAboutJob := rest.firstOf(aboutAJob)
	_, isWish := rest.firstOf(wishes)
	return asksAboutJob || isWish || s.executors != ""
}

// takeNumbers takes the last part of an id, as in "job 367".
func (s *sentence) takeNumbers() {
	const shortestUnannounced = 3 // in a longer sentence, "2" and "50%" are more likely something else
	const shortSentence = 4
	for i, w := range s.words {
		if w.slot == "" && quantity.MatchString(w.text) && len(s.Names.withPart(w.key)) == 0 {
			s.words[i] = word{key: "number"}
			continue
		}
		number, err := strconv.ParseInt(strings.TrimPrefix(strings.ToLower(w.text), "job_"), 10, 32)
		if err != nil || w.slot != "" {
			continue
		}
		from, to := s.unreadAround(i, i+1)
		isInName := to-from > 1 && len(s.Names.holding(s.keys(from, to)...)) > 0
		isAnnounced := s.isAt(i-1, "job run number app application "+beforeSubject) || len(s.words) <= shortSentence
		isItsOwnWord := isAnnounced || len(w.text) >= shortestUnannounced
		switch {
		case isInName:
		case isItsOwnWord && s.lacksAJob() && !s.isAt(i-1, "at code exit"):
			s.takeJob(i, i+1, Subject{How: ByNumber, Number: int(number)})
		default:
			s.words[i] = word{key: "number"}
		}
	}
}

// takeLatest reads "my last job". Under an alert, "my job" is the alert's.
func (s *sentence) takeLatest() {
	site, isOfSite := s.firstOf(aboutTheSite)
	isOfOtherThings := isOfSite && !s.isAt(0, jobVerbs) && (site.verb != "jobs" || s.has("jobs runs"))
	isThreadsJob := s.InThread && !s.has("last latest newest")
	if s.hasJob() || isOfOtherThings || isThreadsJob || !s.says(saysLatest) {
		return
	}
	latest := Subject{How: ByRecency, Typed: "last", Own: s.says(saysMine)}
	s.words = append(s.words, word{slot: jobSlot, subject: latest})
}
