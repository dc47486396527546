package intent

import (
	"cmp"
	"slices"
	"strings"
)

// These give a verb its flags and its argument. A flag that is left empty is dropped afterwards.

// narrowedBy lists the flags that each verb takes straight from the sentence.
var narrowedBy = map[string][]string{
	"diagnose": {"cluster", "executors"},
	"compare":  {"cluster"},
	"logs":     {"cluster", "lines"},
	"history":  {"cluster", "limit"},
	"jobs":     {"cluster", "user", "queue", "since", "limit"},
	"top":      {"cluster", "queue", "limit"},
	"usage":    {"cluster", "user", "queue", "since", "limit"},
	"report":   {"cluster", "queue", "since"},
	"alerts":   {"cluster", "since", "limit"},
	"queues":   {"cluster"},
	Operate:    {"cluster"},
}

func (s *sentence) fillQuestion(in *Intent) {
	said := map[string]string{
		"cluster":   s.cluster,
		"executors": s.executors,
		"limit":     s.count,
		"lines":     s.count,
		"queue":     s.queue,
		"since":     s.span.Since,
		"user":      s.user,
	}
	for _, flag := range narrowedBy[in.Verb] {
		in.Flags[flag] = said[flag]
	}
	switch in.Verb {
	case "compare":
		in.Span.Previous = s.says(saysPrevious)
	case "jobs":
		s.fillJobs(in.Flags)
	case "top":
		in.Flags["by"] = s.chosen(rankings)
	case "usage":
		in.Flags["by"] = s.grouping()
	case "alerts":
		in.Jobs = s.orPlace(in.Jobs)
	case "queues":
		if !s.hasJob() {
			in.Argument = s.queue
		}
	case "rules":
		in.Argument = s.rule
	}
}

// fillJobs says which state is listed, and whose jobs.
func (s *sentence) fillJobs(flags map[string]string) {
	// "What has been running?" includes what has ended.
	if !s.says(saysUpToNow) || s.has("long longest") {
		flags["state"] = s.chosen(states)
	}
	isNarrowed := s.user != "" || s.queue != "" || s.hasJob()
	// The command lists the caller's own jobs, and a question is about everyone's.
	isOfEveryone := s.at(0) != "jobs" || s.has("all everyone everyones")
	switch {
	case s.says(saysMine):
		flags["mine"] = "true"
	case isOfEveryone && !isNarrowed:
		flags["all"] = "true"
	}
}

// wasteRankings are the values of usage's --by that put the most wasteful first, and not the largest.
var wasteRankings = map[string]string{"name": "job", "user": "owner"}

// grouping returns usage's --by. One user's total is broken down by job.
func (s *sentence) grouping() string {
	by := s.chosen(groupings)
	if by == "" && s.user != "" {
		by = "name"
	}
	if ranking, hasOne := wasteRankings[by]; hasOne && s.says(saysWaste) {
		return ranking
	}
	return by
}

// orPlace stands a queue's or a user's jobs in for the jobs that were not named.
func (s *sentence) orPlace(jobs []Subject) []Subject {
	switch {
	case len(jobs) > 0:
		return jobs
	case s.queue != "":
		return []Subject{{How: BySelector, Typed: "queue:" + s.queue}}
	case s.user != "":
		return []Subject{{How: BySelector, Typed: "user:" + s.user}}
	}
	return nil
}

func (s *sentence) fillWish(in *Intent) {
	in.Jobs = s.orPlace(in.Jobs)
	in.Plain = s.isPlain(in.Verb)
	meansAll := len(in.Jobs) == 0 && s.has("all everything")
	switch in.Verb {
	case "mute":
		in.Argument = s.length
		in.ForGood = s.length == "" && s.says(saysForGood)
		if meansAll && !s.InThread {
			in.Jobs = []Subject{{How: BySelector, Typed: "*"}}
		}
	case "unsubscribe":
		if meansAll {
			in.Jobs = []Subject{{How: BySelector, Typed: "all"}}
		}
	case "claim":
		in.Argument = s.person
	case "subscribe":
		in.OnceDone = s.deadline == "" && s.says(saysOnceDone)
		in.Flags["by"] = s.deadline
		in.Flags["slower-than"] = s.slowerThan
		if s.deadline == "" && s.slowerThan == "" {
			in.Flags["kinds"] = s.kinds()
		}
	}
	isForCaller := s.has("me i id") && !s.has("channel here")
	if isForCaller && strings.HasSuffix(in.Verb, "subscribe") {
		in.Flags["me"] = "true"
	}
}

// kinds returns the kinds of alert that "if it fails or hangs" asks for.
func (s *sentence) kinds() string {
	var kinds []string
	for _, state := range states {
		isAKind := slices.Contains([]string{"failed", "stalled", "slow"}, state.value)
		if isAKind && s.says(state.phrases) && !slices.Contains(kinds, state.value) {
			kinds = append(kinds, state.value)
		}
	}
	return strings.Join(kinds, ",")
}

func (s *sentence) isPlain(verb string) bool {
	const harmless = politeWords + " it this that job one alert for to from"
	figures := map[string]string{"mute": "WHEN", "subscribe": "FIGURE", "claim": "PERSON"}
	times := strings.Count(s.line(), string(timeSlot))
	hasVagueTime := times > 1 || (times == 1 && !s.span.isLength)
	hasOtherFigure := s.has("FIGURE") && cmp.Or(s.deadline, s.slowerThan) == ""
	for i := 1; i < len(s.words); i++ {
		if !s.isAt(i, harmless) && !s.isAt(i, figures[verb]) {
			return false
		}
	}
	return strings.EqualFold(s.words[0].text, verb) && !hasVagueTime && !hasOtherFigure
}
