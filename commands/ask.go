package commands

import (
	"errors"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
)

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

// ask answers a text that starts with no verb, or in a terminal with one that takes no such arguments.
func ask(c *call) (Result, error) {
	first := syntax.FirstWord(c.Typed)
	verb, notAVerb := verbNamed(first)
	startsWithVerb := notAVerb == nil && !verb.hidden
	if startsWithVerb && c.Caller.Terminal && len(c.Args) > 0 {
		c.Verb = verb.Name
		c.Args = c.Args[1:]
		return c.answer(verb)
	}
	if notAVerb == nil {
		notAVerb = errUnread
	}
	isMistyped, err := c.isMistypedVerb(first)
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
	isUnknown := len(in.Unread) > 0 || len(in.Jobs) > 0
	standsForVerb := c.Caller.Terminal && isUnknown && len(strings.Fields(c.Typed)) == 1
	if !c.saysEnough(in) && (isMistyped || standsForVerb) {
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

func (c *call) isMistypedVerb(word string) (isMistyped bool, err error) {
	var verbs []string
	for _, verb := range Verbs() {
		verbs = append(verbs, verb.Name)
	}
	err = c.withSite(nil, func(site intent.Site) { isMistyped = intent.IsMistypedVerb(word, verbs, site.Names) })
	return isMistyped, err
}

// saysEnough reports whether some words name a job that hjob knows, or make a command that lacks nothing.
func (c *call) saysEnough(in intent.Intent) bool {
	namesKnownJob := len(in.Jobs) > 0 && in.Jobs[0].How != intent.ByUnknownName && in.Jobs[0].How != intent.ByLikeness
	lacksJob := in.NeedsJob && c.Thread == ""
	isWholeCommand := in.Verb != "" && len(in.Unread) == 0 && !lacksJob
	return namesKnownJob || isWholeCommand
}
