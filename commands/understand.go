package commands

import (
	"errors"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/store"
)

// These decide whether what was typed is a command, a question in free words, or pasted text.
// A command that works as it stands is never read in another way.

// errUnread means that the words say no more than the command that they start with, if they start with one.
const errUnread = UsageError("hjob cannot tell what that asks for. hjob help lists the commands")

// answer runs a verb with its arguments as they are or, failing that, as they seem to be meant.
func (c *call) answer(verb Verb) (Result, error) {
	switch {
	case verb.Name == "diagnose" && c.Piped != "":
		return c.diagnosePiped()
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
	case "logs", "subscriptions":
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

func (c *call) startsWithVerb() bool { return syntax.FirstWord(c.Typed) == c.Verb }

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
		// Where a name belongs, a word that hjob has no other use for stays one.
		wantsName := takesSelector(c.Verb) || (in.NeedsJob && c.Thread == "")
		addsNothing := in.Verb == c.Verb && len(in.Flags) == 0
		isOneName := len(c.Args) == 1 && !intent.IsFiller(c.Args[0])
		isLongName := len(c.Args) > 1 && takesSelector(c.Verb) && !intent.NarrowsNothing(c.Args)
		isAName := wantsName && addsNothing && (isOneName || isLongName)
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
