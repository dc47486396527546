package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands"
)

// freeWords is the verb that package commands has for a text that starts with none.
const freeWords = "ask"

// addFreeWordsFlags lets a question have the flags of any verb that it may turn out to mean.
func addFreeWordsFlags(root *cobra.Command) {
	for _, verb := range commands.Verbs() {
		for _, flag := range verb.Flags {
			if !verb.TerminalOnly && root.Flags().Lookup(flag.Name) == nil {
				addFlag(root, flag)
				root.Flags().Lookup(flag.Name).Hidden = true
			}
		}
	}
}

// startsSentence reports whether a verb has words after it that it cannot take: "top jobs in etl", "help me with x".
func startsSentence(verb commands.Verb, args []string) bool {
	if verb.Name == "help" {
		return len(args) > 1
	}
	return verb.Usage == "" && !verb.TerminalOnly && len(args) > 0
}

func (m Main) runFreeWords(ctx context.Context, cmd *cobra.Command, words []string) error {
	in := m.invoke(ctx, commands.Verb{Name: freeWords, Usage: "WORDS"}, cmd, words)
	if _, err := in.config(); err != nil && len(words) == 1 {
		return m.runVerb(ctx, "help", cmd, words) // which names the nearest verb, and needs no configuration
	}
	return in.run()
}

// explainFlagErrorWithoutVerb names a mistyped verb, which matters more than the flags that follow it.
func explainFlagErrorWithoutVerb(root *cobra.Command, err error) error {
	var verbs []string
	for _, verb := range commands.Verbs() {
		verbs = append(verbs, verb.Name)
	}
	first := root.Flags().Arg(0)
	if suggestion := spelling.DidYouMean(first, verbs); first != "" && suggestion != "" {
		return usagef("%q is not a command.%s hjob help lists them.", first, suggestion)
	}
	return usagef("%v. See hjob help", err)
}

// typed puts back the quotes that the shell has taken off.
func (in *invocation) typed() string {
	if in.verb.Name == freeWords && len(in.args) == 1 {
		return in.args[0] // a whole question
	}
	var words []string
	if in.verb.Name != freeWords {
		words = append(words, in.verb.Name)
	}
	for _, arg := range in.args {
		if strings.ContainsAny(arg, " \t\n") {
			arg = quoted(arg)
		}
		words = append(words, arg)
	}
	return strings.Join(words, " ")
}

func quoted(arg string) string {
	if strings.Contains(arg, `"`) {
		return "`" + arg + "`"
	}
	return `"` + arg + `"`
}

// login is the user that Hadoop's own commands would run as.
func (in *invocation) login() string {
	return cmp.Or(in.Getenv("HADOOP_USER_NAME"), in.Getenv("USER"), in.Getenv("LOGNAME"))
}
