package commands

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
)

// Parse reads a command as typed in Slack or the demo. Text that starts with no verb is a question in free words,
// or pasted output.
func Parse(text string) (Request, error) {
	verb, typedVerb, rest := cutVerb(syntax.Clean(text))
	flags := flagSetOf(verb)
	takesPastes := verb.Name == "diagnose" || verb.Name == "ask"
	parts := syntax.Separate(rest, flags, takesPastes && syntax.IsPaste(rest))
	err := flags.Parse(parts.Flags)
	if errors.Is(err, pflag.ErrHelp) {
		return Request{Verb: "help", Args: []string{verb.Name}}, nil
	}
	if err != nil {
		return Request{}, explainFlagError(verb, err)
	}
	request := Request{Verb: verb.Name, Args: parts.Args, Flags: map[string]string{}}
	flags.Visit(func(flag *pflag.Flag) { request.Flags[flag.Name] = flag.Value.String() })
	request.Typed = strings.TrimSpace(typedVerb + " " + parts.Text)
	if takesPastes {
		request.Text = parts.Text
	}
	return request, nil
}

// cutVerb returns a command's verb, the word for it if one was typed, and what follows that.
func cutVerb(command string) (verb Verb, typed, rest string) {
	firstWord := command
	if end := strings.IndexAny(command, " \n\t"); end >= 0 {
		firstWord = command[:end]
	}
	name := syntax.FirstWord(firstWord)
	saysNothing := name == "" && !syntax.IsPaste(command)
	if saysNothing || name == "--help" || name == "-h" {
		name = "help"
	}
	if verb, err := verbNamed(name); err == nil {
		return verb, name, strings.TrimSpace(command[len(firstWord):])
	}
	isOutput := syntax.IsPaste(command) && !intent.LooksLikeQuestion(command)
	if namesRun(firstWord) || isOutput {
		return diagnoseVerb(), "", command
	}
	return askVerb(), "", command
}

func flagSetOf(verb Verb) *pflag.FlagSet {
	set := pflag.NewFlagSet(verb.Name, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, flag := range verb.slackFlags() {
		if flag.isSwitch() {
			set.Bool(flag.Name, false, flag.Help)
		} else {
			set.String(flag.Name, "", flag.Help)
		}
	}
	return set
}

// explainFlagError says what to type instead.
func explainFlagError(verb Verb, err error) error {
	if wrong, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return usagef("--%s takes no value", wrong.GetFlag().Name) // only a switch can refuse one
	}
	if bare, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		flags := verb.slackFlags()
		flag := flags[slices.IndexFunc(flags, func(flag Flag) bool { return flag.Name == bare.GetFlag().Name })]
		return usagef("--%s needs a value: --%[1]s %s", flag.Name, flag.Value)
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlag(verb, unknown.GetSpecifiedName())
	}
	if malformed, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		name, _, _ := strings.Cut(strings.TrimPrefix(malformed.GetSpecifiedFlag(), "--"), "=")
		return unknownFlag(verb, name)
	}
	return UsageError(err.Error())
}

func unknownFlag(verb Verb, name string) error {
	const longestShown = 40
	var known []string
	for _, flag := range verb.slackFlags() {
		known = append(known, "--"+flag.Name)
	}
	shown := plaintext.Shorten(name, longestShown)
	if verb.hidden {
		return usagef("there is no --%s.%s See hjob help", shown, spelling.DidYouMean("--"+name, known))
	}
	return usagef("%s has no --%s.%s See hjob help %[1]s", verb.Name, shown, spelling.DidYouMean("--"+name, known))
}
