package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands"
)

// commandTree gives cobra a command for each verb. Help is hjob's own, so that it is the same as in Slack.
func (m Main) commandTree(ctx context.Context) *cobra.Command {
	root := &cobra.Command{Use: "hjob", SilenceErrors: true, SilenceUsage: true, Args: cobra.ArbitraryArgs}
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetOut(m.Stdout)
	root.SetErr(m.Stderr)
	root.PersistentFlags().String("config", "", "the configuration file")
	root.PersistentFlags().Bool("json", false, "print the result as JSON")
	root.Flags().Bool("version", false, "print the version")
	addFreeWordsFlags(root)
	root.SetFlagErrorFunc(explainFlagError)
	root.RunE = func(cmd *cobra.Command, args []string) error { return m.runWithoutVerb(ctx, cmd, args) }
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		var about []string
		if cmd != root {
			about = []string{cmd.Name()}
		}
		_ = m.runVerb(ctx, "help", cmd, about) // cobra takes no error here
	})
	for _, verb := range commands.Verbs() {
		cmd := m.commandFor(ctx, verb)
		if verb.Name == "help" {
			root.SetHelpCommand(cmd)
		} else {
			root.AddCommand(cmd)
		}
	}
	return root
}

func (m Main) commandFor(ctx context.Context, verb commands.Verb) *cobra.Command {
	cmd := &cobra.Command{Use: verb.Name, Short: verb.Summary}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if startsSentence(verb, args) {
			return m.runFreeWords(ctx, cmd, append([]string{verb.Name}, args...))
		}
		return m.runVerb(ctx, verb.Name, cmd, args)
	}
	for _, flag := range verb.Flags {
		addFlag(cmd, flag)
	}
	return cmd
}

func addFlag(cmd *cobra.Command, flag commands.Flag) {
	if flag.Value == "" {
		cmd.Flags().Bool(flag.Name, false, flag.Help)
	} else {
		cmd.Flags().String(flag.Name, "", flag.Help)
	}
}

// runVerb runs a verb with the flags that cobra has read into cmd.
func (m Main) runVerb(ctx context.Context, name string, cmd *cobra.Command, args []string) error {
	verbs := commands.Verbs()
	verb := verbs[slices.IndexFunc(verbs, func(verb commands.Verb) bool { return verb.Name == name })]
	return m.invoke(ctx, verb, cmd, args).run()
}

func (m Main) invoke(ctx context.Context, verb commands.Verb, cmd *cobra.Command, args []string) *invocation {
	in := &invocation{
		Main:  m,
		ctx:   ctx,
		verb:  verb,
		args:  args,
		flags: map[string]string{},
		root:  cmd.Root(),
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) { in.flags[flag.Name] = flag.Value.String() })
	return in
}

// runWithoutVerb is for a command line whose first argument, if it has one, is no verb.
func (m Main) runWithoutVerb(ctx context.Context, root *cobra.Command, args []string) error {
	if version, _ := root.Flags().GetBool("version"); version {
		return m.runVerb(ctx, "version", root, nil)
	}
	if len(args) == 0 {
		return m.runVerb(ctx, "help", root, nil)
	}
	_, isID := analyzer.ParseID(args[0])
	_, isQueryID := analyzer.FindQueryID(args[0])
	if len(args) == 1 && (isID || isQueryID) && !strings.Contains(args[0], " ") {
		return m.runVerb(ctx, "diagnose", root, args)
	}
	return m.runFreeWords(ctx, root, args)
}

// explainFlagError adds the nearest flag to an unknown one, and where to read more.
func explainFlagError(cmd *cobra.Command, err error) error {
	if !cmd.HasParent() {
		return explainFlagErrorWithoutVerb(cmd, err)
	}
	suggestion := ""
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if isUnknown && unknown.GetSpecifiedShortnames() == "" {
		var known []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, "--"+flag.Name) })
		suggestion = spelling.DidYouMean("--"+unknown.GetSpecifiedName(), known)
	}
	return usagef("%v.%s See hjob help %s", err, suggestion, cmd.Name())
}
