package commands

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// follow runs the command that an intent comes to, and says so. It asks when there are several,
// and offers one that would change something.
func (c *call) follow(in intent.Intent) (Result, error) {
	if in.AlsoAsks != "" {
		return c.answerAndOffer(in)
	}
	switch in.Verb {
	case "":
		return Result{}, errUnread
	case intent.Thanks:
		return Result{Data: struct{}{}, Reply: reply.Message("You are welcome.")}, nil
	case intent.LeaveBe:
		const unchanged = `Nothing has changed. If someone has already muted this job, say "unmute" to end that.`
		return Result{Data: struct{}{}, Reply: reply.Message(unchanged)}, nil
	case intent.Operate:
		return c.declineToOperate(in)
	}
	verb, err := verbNamed(in.Verb)
	if err != nil {
		return Result{}, err
	}
	flags, err := c.flagsFor(verb, in)
	if err != nil {
		return Result{}, err
	}
	base := command{verb: verb, flags: flags, last: in.Argument}
	if intent.Changes(in.Verb) {
		return c.followWish(in, base)
	}
	if len(in.Jobs) == 0 && !in.NeedsJob {
		leftOut := fmt.Sprintf("hjob knows no job, queue or user named %q, and left it out.", words.ShortName(in.LeftOut))
		return c.runAs(base, words.Optional(in.LeftOut != "", leftOut))
	}
	found, err := c.resolve(in)
	switch {
	case err != nil:
		return Result{}, err
	case found.question != "":
		return c.askWhich(found, base)
	}
	isUnknownWord := len(in.Jobs) == 1 && in.Jobs[0].How == intent.ByUnknownName && !c.startsWithVerb()
	result, err := c.runAs(base.about(found.choices[0].args...), found.reason)
	if err != nil && isUnknownWord && !c.Caller.Terminal {
		return c.askAfter(err, in, base)
	}
	return result, err
}

// askAfter offers the caller's jobs when a word that was taken for a name has led nowhere.
func (c *call) askAfter(failure error, in intent.Intent, base command) (Result, error) {
	found, err := c.askForAJob(in)
	if err != nil {
		return Result{}, failure
	}
	found.note = found.question
	found.question = c.hint(words.Capital(strings.TrimSuffix(failure.Error(), "."))) + "."
	return c.askWhich(found, base)
}

// flagsFor puts the flags that were typed over those that the words imply.
func (c *call) flagsFor(verb Verb, in intent.Intent) (map[string]string, error) {
	flags := map[string]string{}
	for name, value := range in.Flags {
		if verb.hasFlag(name) {
			flags[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Flags)) {
		if !verb.hasFlag(name) && !slices.Contains(flagsOfEveryVerb, name) {
			return nil, unknownFlag(verb, name)
		}
		flags[name] = c.Flags[name]
	}
	return flags, nil
}

// flagsOfEveryVerb say how an answer is shown, and not what is asked.
var flagsOfEveryVerb = []string{shareFlag.Name, "json", "config"}

// runAs runs a command in place of what was typed. Reason says why its job was taken, where that was a guess.
func (c *call) runAs(meant command, reason string) (Result, error) {
	c.Verb = meant.verb.Name
	c.Args = meant.arguments()
	c.Flags = meant.flags
	c.Text = ""
	c.Typed = ""
	c.finder.Only = meant.flags[clusterFlag.Name]
	result, err := c.carryOut(meant.verb)
	if err != nil || meant.verb.Name == "help" {
		return result, err
	}
	result.Taken = strings.TrimSpace(fmt.Sprintf("%s hjob took that as: %s %s", reason, program(c.Caller), meant))
	result.Reply.Blocks = withNote(result.Reply.Blocks, result.Taken)
	return result, nil
}

// withNote puts a note under the verdict and the line that goes with it, where it is read before the advice.
func withNote(blocks []reply.Block, text string) []reply.Block {
	at := min(1, len(blocks))
	if at < len(blocks) && blocks[at].Kind == reply.Note {
		at++
	}
	return slices.Insert(blocks, at, reply.Block{Kind: reply.Note, Spans: []reply.Span{{Text: text}}})
}

// command is an exact command.
type command struct {
	verb  Verb
	jobs  []string
	last  string // an argument after the jobs
	flags map[string]string
}

func (m command) about(jobs ...string) command {
	m.jobs = jobs
	return m
}

func (m command) arguments() []string {
	if m.last == "" {
		return m.jobs
	}
	return slices.Concat(m.jobs, []string{m.last})
}

func (m command) ownFlags() map[string]string {
	own := maps.Clone(m.flags)
	maps.DeleteFunc(own, func(name, _ string) bool { return slices.Contains(flagsOfEveryVerb, name) })
	return own
}

// String writes the command so that it can be typed back.
func (m command) String() string {
	typed := []string{m.verb.Name}
	for _, arg := range m.arguments() {
		typed = append(typed, quoted(arg))
	}
	own := m.ownFlags()
	for _, name := range slices.Sorted(maps.Keys(own)) {
		typed = append(typed, "--"+name)
		if own[name] != "true" {
			typed = append(typed, quoted(own[name]))
		}
	}
	return strings.Join(typed, " ")
}

func quoted(arg string) string {
	arg = words.ShortName(arg)
	if typed, canBeTyped := syntax.Quote(arg); canBeTyped {
		return typed
	}
	return arg
}

func (m command) button(label string) reply.Button {
	return reply.Button{Label: label, Verb: m.verb.Name, Args: m.arguments(), Flags: m.ownFlags()}
}
