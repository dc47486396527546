package intent

import "slices"

// jobVerbs take a job. A sentence that starts with one has said what it wants.
const jobVerbs = "diagnose logs history compare"

// intent picks the verb, and gives it those of the sentence's parts that it has a use for.
func (s *sentence) intent() Intent {
	picked, needsJob := s.pickCue()
	in := Intent{
		Verb:     picked.verb,
		NeedsJob: needsJob,
		Flags:    map[string]string{},
		Span:     s.span,
		Failure:  s.says(saysFailure) && !s.isAt(0, "did has is"),
		Unread:   s.unread(),
	}
	for _, w := range s.words {
		isRepeat := slices.ContainsFunc(in.Jobs, func(job Subject) bool { return job.Typed == w.subject.Typed })
		if w.slot == jobSlot && !isRepeat {
			in.Jobs = append(in.Jobs, w.subject)
		}
	}
	if in.Verb != "compare" && (s.says(saysItWasFine) || (in.Verb == "diagnose" && s.says(saysThenToo))) {
		in.Span = Span{} // the question is about the run since then
	}
	// An id says more than the name beside it.
	isID := func(job Subject) bool { return job.How == ByID }
	if i := slices.IndexFunc(in.Jobs, isID); i >= 0 && in.Verb != "compare" {
		in.Jobs = in.Jobs[i : i+1]
	}
	for i, w := range s.words {
		if w.isUnread() && s.isAt(i-1, "in for by of from about") {
			in.LeftOut = w.text
		}
	}
	if picked.flag != "" {
		in.Flags[picked.flag] = "true"
	}
	if topic := s.helpTopic(picked.verb); topic != "" {
		return Intent{Verb: "help", Argument: topic}
	}
	in.AlsoAsks = s.questionBeside(in)
	if Changes(in.Verb) {
		s.fillWish(&in)
	} else {
		s.fillQuestion(&in)
	}
	for flag, value := range in.Flags {
		if value == "" {
			delete(in.Flags, flag)
		}
	}
	return in
}

func (s *sentence) firstOf(cues []cue) (cue, bool) {
	line := s.line()
	for _, c := range cues {
		if c.pattern().MatchString(line) {
			return c, true
		}
	}
	return cue{}, false
}

func (s *sentence) chosen(choices []choice) string {
	for _, c := range choices {
		if s.says(c.phrases) {
			return c.value
		}
	}
	return ""
}

// pickCue tries a verb that opens the sentence, then questions that sound like wishes, then wishes, then the rest.
func (s *sentence) pickCue() (picked cue, needsJob bool) {
	ofJob, _ := s.firstOf(aboutAJob)
	if s.isAt(0, jobVerbs) && (s.hasJob() || !s.has("alerts")) {
		if ofJob.verb != s.at(0) {
			ofJob = cue{verb: s.at(0)}
		}
		return ofJob, true
	}
	if c, found := s.firstOf(aboutPeople); found && (s.hasJob() || s.staysInThread()) {
		return c, true
	}
	if c, found := s.firstOf(aboutSettings); found && !Changes(s.at(0)) {
		return c, Changes(c.verb) || c.verb == "diagnose" || (s.pointsAtThread() && !s.has("channel"))
	}
	if c, found := s.firstOf(wishes); found && !s.onlyDeclines() {
		if c.verb == "unmute" && s.staysInThread() && s.says(forbidsMute) && !s.says(saysForGood) {
			return cue{verb: LeaveBe}, false
		}
		return c, true
	}
	if s.isNotice && s.hasJob() {
		return cue{verb: "diagnose"}, true // its "see logs for details" is not the asker's request
	}
	return s.pickQuestion()
}

// pointsAtThread reports whether a word such as "it" stands for the job of the thread.
func (s *sentence) pointsAtThread() bool { return s.InThread && !s.hasJob() && s.has(pronouns) }

// staysInThread reports whether nothing turns a sentence in a thread to another job, or to the site.
func (s *sentence) staysInThread() bool {
	return s.InThread && !s.hasJob() && !s.says(looksBeyondThread)
}

// pickQuestion chooses between a question about a job and one about the site, since many words fit both.
func (s *sentence) pickQuestion() (picked cue, needsJob bool) {
	isOfThread := s.pointsAtThread()
	staysInThread := s.staysInThread()
	ofJob, isOfJob := s.firstOf(aboutAJob)
	ofSite, isOfSite := s.firstOf(aboutTheSite)
	if !isOfSite && !s.hasJob() && !s.has(pronouns) && len(s.unread()) <= 1 {
		ofSite, isOfSite = s.firstOf(byTopic)
	}
	meansThreadsJob := isOfJob && (staysInThread || (isOfThread && !s.has("jobs alerts")))
	asksHowItWent := !isOfJob || (ofJob.verb == "diagnose" && s.has("how"))
	// Only a running job has a health. Which were slow or stuck before is in the alerts.
	state := s.chosen(states)
	asksOfPastHealth := (state == "slow" || state == "stalled") && (s.span.PicksARun() || s.has("was were"))
	hasEnded := s.span.PicksARun() && s.span.To.Before(s.Now)
	switch {
	case isOfThread && hasEnded && s.isAt(0, "did was how") && (!isOfJob || ofJob.verb == "diagnose"):
		return cue{verb: "history"}, true // the alert's own run may not be the one of that time
	case isOfThread && !isOfJob && ofSite.verb == "queues" && !s.says(namesThisPlace):
		return cue{verb: "diagnose"}, true // "is it the cluster?" asks for the cause
	case s.executors != "":
		return cue{verb: "diagnose"}, true
	case s.listsNamedJobs() && ofJob.verb != "history":
		return cue{verb: "jobs"}, false
	case s.hasJob() && asksHowItWent && s.span.hasManyRuns() && !s.has("why"):
		return cue{verb: "history"}, true
	case s.hasJob() && !isOfJob:
		return cue{verb: "diagnose"}, true
	case s.hasJob(), meansThreadsJob:
		return ofJob, true
	case ofSite.verb == "jobs" && asksOfPastHealth && !staysInThread:
		return cue{verb: "alerts"}, false
	case isOfSite && !staysInThread:
		return ofSite, false
	case isOfJob:
		return ofJob, true
	case s.says(thanks) && !s.hasQuestionMark && !s.says(opensQuestion):
		return cue{verb: Thanks}, false
	case s.InThread:
		return cue{verb: "diagnose"}, true
	case s.says(greets):
		return cue{verb: "help"}, false
	}
	return cue{}, false
}

// onlyDeclines is true of "don't mute it, just say why", which asks for no unmute, and of "should I kill it?"
func (s *sentence) onlyDeclines() bool {
	return (s.says(declinesChange) && s.says(asksOutright)) || s.says(weighsOperating)
}

// questionBeside returns the verb of a question that comes with a wish. An id alone is one, unless a command has it.
func (s *sentence) questionBeside(in Intent) string {
	isWish := Changes(in.Verb) || in.Verb == Operate
	hasID := len(in.Jobs) > 0 && in.Jobs[0].How == ByID
	// A script that says "kill job_…" must fail.
	isCommand := Changes(s.at(0)) || (in.Verb == Operate && s.says(opensWithOperating))
	asks := s.says(asksOutright) && (s.hasJob() || s.InThread)
	switch {
	case !isWish || isCommand:
		return ""
	case asks && s.has("log logs"):
		return "logs"
	case asks || hasID:
		return "diagnose"
	}
	return ""
}

var namedJobs = anyOf("^ jobs", "JOB jobs", "jobs .. JOB")

// listsNamedJobs is true of "the billing jobs" and "jobs like daily_*".
func (s *sentence) listsNamedJobs() bool {
	return s.hasJob() && s.says(namedJobs) && !s.has("why logs alerts compare")
}

// helpTopic returns the verb that "how do I mute a job?" asks about.
func (s *sentence) helpTopic(verb string) string {
	const explained = jobVerbs + " jobs rules subscribe unsubscribe subscriptions mute unmute claim alerts " +
		"top queues usage report"
	isAboutThread := s.InThread && s.has(pronouns)
	if s.hasJob() || isAboutThread || !s.says(asksHowTo) {
		return ""
	}
	if Changes(verb) {
		return verb
	}
	for i := range s.words {
		if s.isAt(i, explained) && !s.isAt(i-1, "my our") {
			return s.at(i)
		}
	}
	return ""
}
