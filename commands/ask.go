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
	if notAVerb == nil && !verb.hidden && c.Caller.Terminal && len(c.Args) > 0 {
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
	isUnknown := len(in.Unread) > 0 || len(in.Jobs) > 0
	standsForVerb := c.Caller.Terminal && isUnknown && len(strings.Fields(c.Typed)) == 1
	if !isWhole && (isMistyped || standsForVerb) {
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
