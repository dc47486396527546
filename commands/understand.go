package commands

import (
	"errors"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/store"
)

// These decide whether what was typed is a command, a question in free words, or pasted text.
// A command that works as it stands is never read in another way.

// askVerb takes a text that starts with no verb.
func askVerb() Verb {
	verb := Verb{Name: "ask", Usage: "WORDS", hidden: true, run: ask}
	reached := []Verb{
		diagnoseVerb(), logsVerb(), jobsVerb(), topVerb(), usageVerb(), subscribeVerb(), muteVerb(), claimVerb(),
	}
	for _, each := range reached {
		for _, flag := range each.Flags {
			if !verb.hasFlag(flag.Name) {
				verb.Flags = append(verb.Flags, flag)
			}
		}
	}
	return verb
}

func (v Verb) hasFlag(name string) bool {
	return slices.ContainsFunc(v.Flags, func(flag Flag) bool { return flag.Name == name })
}

// errUnread means that the words say no more than the command that they start with, if they start with one.
const errUnread = UsageError("hjob cannot tell what that asks for. hjob help lists the commands")

// answer runs a verb with its arguments as they are or, failing that, as they seem to be meant.
func (c *call) answer(verb Verb) (Result, error) {
	switch {
	case len(c.Jobs) > 0, verb.Name == "ask":
		return c.carryOut(verb)
	case verb.Name == "diagnose" && c.isPasted():
		return c.diagnosePasted()
	case c.Typed == "":
		return c.carryOut(verb)
	case intent.Changes(verb.Name):
		return c.change(verb)
	case c.isLiteral(verb):
		return c.carryOut(verb)
	case verb.Name == "queues":
		// Only its cluster knows whether a word is a queue.
		result, err := c.carryOut(verb)
		if err == nil {
			return result, nil
		}
		return c.interpretOr(func() (Result, error) { return result, err })
	}
	return c.interpretOr(func() (Result, error) { return c.carryOut(verb) })
}

func (c *call) carryOut(verb Verb) (Result, error) {
	if err := c.checkUsage(verb, c.Request); err != nil {
		return Result{}, err
	}
	if verb.Name == "history" && isGlob(c.phrase()) && !c.finder.Knows(c.ctx, c.phrase()) {
		return historyOfGlob(c)
	}
	return verb.run(c)
}

func isGlob(typed string) bool { return strings.ContainsAny(typed, "*?") && !namesRun(typed) }

// isLiteral reports whether a verb that only reads can take its arguments as they are.
func (c *call) isLiteral(verb Verb) bool {
	typed := c.phrase()
	isJob := func(typed string) bool { return namesRun(typed) || c.finder.Knows(c.ctx, tidy(typed)) }
	isOneWord := len(c.Args) == 1
	isPattern := isOneWord && isGlob(strings.TrimSuffix(typed, "?"))
	takesOneJob := slices.Contains([]string{"diagnose", "logs", "history", "compare"}, verb.Name)
	if typed == "" {
		return !takesOneJob || c.Thread == ""
	}
	switch verb.Name {
	case "diagnose":
		if namesRun(typed) {
			return isOneWord // the other words may ask what more executors would do
		}
		return isJob(typed)
	case "logs":
		return isJob(typed)
	case "history":
		return isPattern || isJob(typed) || c.fitsAJob(typed)
	case "compare":
		runs := c.Args
		if len(runs) == 3 && slices.Contains([]string{"and", "vs", "with"}, runs[1]) {
			runs = []string{runs[0], runs[2]}
		}
		return len(runs) <= 2 && !slices.ContainsFunc(runs, func(run string) bool { return !isJob(run) })
	case "jobs", "alerts":
		isScope := verb.Name == "jobs" && (typed == "mine" || typed == "all")
		isSelector := isOneWord && (strings.Contains(typed, ":") || namesRun(typed))
		return isScope || isPattern || isSelector || c.fitsAJob(typed) || c.finder.Knows(c.ctx, typed)
	case "help":
		return isVerb(strings.ToLower(typed))
	case "rules":
		_, err := showRules(c)
		return err == nil
	}
	return (verb.hidden && verb.Usage != "") || (verb.TerminalOnly && c.Caller.Terminal)
}

func isVerb(name string) bool {
	_, err := verbNamed(name)
	return err == nil
}

// isPasted tells a job's output or a scheduler's notice from a question.
func (c *call) isPasted() bool {
	const mostLinesInQuestion = 3
	if c.Typed == "" {
		return strings.Contains(c.Text, "\n")
	}
	size := len(strings.Fields(c.Text))
	if size > intent.MostWords || strings.Count(c.Text, "\n") >= mostLinesInQuestion {
		return true
	}
	if size <= 1 {
		return false
	}
	isOutput := tellsOfARun(c.Text)
	if !intent.LooksLikeQuestion(c.Text) {
		isLineOfLog := syntax.IsPaste(c.Text) && namesRun(c.Text)
		return isOutput || isLineOfLog || intent.LooksLikeNotice(c.Text)
	}
	if !isOutput || c.startsWithVerb() {
		return isOutput
	}
	// A question that quotes an error is about the error, unless it names its job.
	in, _ := c.read()
	return !slices.ContainsFunc(in.Jobs, func(job intent.Subject) bool { return job.How == intent.ByName })
}

// tellsOfARun reports whether a text has something to diagnose in it, beyond an id.
func tellsOfARun(text string) bool {
	jobs, _ := files.ReadText(text)
	return slices.ContainsFunc(jobs, func(job *analyzer.Job) bool { return !isOnlyNamed(job) })
}

func (c *call) startsWithVerb() bool { return syntax.FirstWord(c.Typed) == c.Verb }

// diagnosePasted looks for a job's name in text that has no id.
func (c *call) diagnosePasted() (Result, error) {
	asItIs := func() (Result, error) { return c.carryOut(diagnoseVerb()) }
	isOutput := func() bool { return tellsOfARun(c.Text) }
	isFromShortcut := c.Typed == ""
	if namesRun(c.Text) || (c.startsWithVerb() && isOutput()) {
		return asItIs()
	}
	var notice intent.Notice
	err := c.withSite(c.finder.LiveJobs(c.ctx), func(site intent.Site) {
		notice = intent.ReadNotice(c.Text, site.Names)
	})
	// An error's own words can be a job's name by chance. A scheduler's quote of it says less than the job does.
	isSchedulers := notice.Labelled && (isFromShortcut || intent.LooksLikeNotice(c.Text))
	if err != nil || notice.Job.How == 0 || (!isSchedulers && isOutput()) {
		return asItIs()
	}
	return c.follow(intent.Intent{
		Verb:     "diagnose",
		NeedsJob: true,
		Jobs:     []intent.Subject{notice.Job},
		Failure:  notice.Failure,
	})
}

// withSite hands over what words may refer to. Live jobs come from the caller, since not all can wait for a cluster.
func (c *call) withSite(live []*analyzer.Job, use func(intent.Site)) error {
	return c.Store.View(func(tx *store.Tx) error {
		site := c.finder.Site(tx, live)
		site.Now = c.now.In(c.clock.Zone)
		site.InThread = c.Thread != ""
		if c.Rules != nil { // help runs without them
			for _, rule := range c.Rules.Rules() {
				site.Rules = append(site.Rules, rule.ID)
			}
		}
		use(site)
		return nil
	})
}

// read finds what the typed words ask for. It waits for the clusters only if a live job could change the answer.
func (c *call) read() (intent.Intent, error) {
	var in intent.Intent
	use := func(site intent.Site) { in = intent.Read(c.Typed, site) }
	if err := c.withSite(nil, use); err != nil {
		return in, err
	}
	isLoose := func(job intent.Subject) bool { return job.How != intent.ByID && job.How != intent.ByName }
	isByID := len(in.Jobs) > 0 && in.Jobs[0].How == intent.ByID && in.Verb != "compare"
	lacksJob := len(in.Jobs) == 0 && c.Thread == "" && (in.NeedsJob || in.Verb == "")
	mayChange := !isByID && (lacksJob || len(in.Unread) > 0 || slices.ContainsFunc(in.Jobs, isLoose))
	if !mayChange {
		return in, nil
	}
	live := c.finder.LiveJobs(c.ctx)
	if len(live) == 0 {
		return in, nil
	}
	err := c.withSite(live, use)
	return in, err
}

// interpretOr answers what a verb's words seem to ask. If they tell nothing, the verb's own answer or error stands.
func (c *call) interpretOr(asTyped func() (Result, error)) (Result, error) {
	in, err := c.read()
	if err != nil || !c.improvesOnCommand(in) {
		return asTyped()
	}
	result, err := c.follow(in)
	if errors.Is(err, errUnread) {
		return asTyped()
	}
	return result, err
}

// improvesOnCommand reports whether a reading of the words is worth more than the verb that they were parsed as.
func (c *call) improvesOnCommand(in intent.Intent) bool {
	if len(in.Jobs) == 0 {
		// "top extra" is a mistake, and "top jobs in etl right now" is not.
		const fewWords = 3
		isMistake := len(in.Unread) > 0 && len(c.Args) <= fewWords
		// To these verbs any word is a name, so one that hjob has no other use for stays one.
		isAName := takesSelector(c.Verb) && len(c.Args) == 1 && in.Verb == c.Verb && len(in.Flags) == 0 &&
			!intent.IsFiller(c.Args[0])
		verb, _ := verbNamed(c.Verb)
		return !isMistake && !isAName && !verb.TerminalOnly && (in.Verb != "" || !syntax.IsPaste(c.Text))
	}
	job := in.Jobs[0]
	addsNothing := in.Verb == c.Verb && namesRun(job.Typed) && namesRun(c.Text) && len(in.Flags) == 0
	isUnknown := job.How == intent.ByUnknownName && len(c.Args) == 1
	// A script that has a name wrong must fail, and not be told of another job.
	isMisspelt := job.How == intent.BySlip || job.How == intent.ByLikeness
	isScriptsMistake := c.Caller.Terminal && len(c.Args) == 1 && isMisspelt
	return !addsNothing && !isUnknown && !isScriptsMistake
}

// ask answers a text that starts with no verb, or in a terminal with one that takes no such arguments.
func ask(c *call) (Result, error) {
	first := syntax.FirstWord(c.Typed)
	verb, notAVerb := verbNamed(first)
	if notAVerb == nil && !verb.hidden && len(c.Args) > 0 {
		c.Verb = verb.Name
		c.Args = c.Args[1:]
		return c.answer(verb)
	}
	if notAVerb == nil {
		notAVerb = errUnread
	}
	var verbs []string
	for _, verb := range Verbs() {
		verbs = append(verbs, verb.Name)
	}
	isMistyped := false
	err := c.withSite(nil, func(site intent.Site) { isMistyped = intent.IsMistypedVerb(first, verbs, site.Names) })
	if isMistyped && c.Caller.Terminal && (err != nil || !c.finder.Knows(c.ctx, first)) {
		return Result{}, notAVerb
	}
	if c.isPasted() {
		return c.diagnosePasted()
	}
	in, err := c.read()
	if err != nil {
		return Result{}, err
	}
	hasJob := len(in.Jobs) > 0 && in.Jobs[0].How != intent.ByUnknownName && in.Jobs[0].How != intent.ByLikeness
	isWhole := hasJob || (in.Verb != "" && len(in.Unread) == 0 && (!in.NeedsJob || c.Thread != ""))
	isOneUnknownWord := len(strings.Fields(c.Typed)) == 1 && c.Caller.Terminal && (len(in.Unread) > 0 || len(in.Jobs) > 0)
	if !isWhole && (isMistyped || isOneUnknownWord) {
		return Result{}, notAVerb
	}
	result, err := c.follow(in)
	switch {
	case !errors.Is(err, errUnread):
		return result, err
	case c.Caller.Terminal && len(in.Unread) > 0 && strings.EqualFold(in.Unread[0], first):
		return Result{}, notAVerb
	}
	return c.askWhatIsMeant()
}
