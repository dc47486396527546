// Package cli is the hjob command. Its verbs and their flags come from the table in package commands.
//
// Results go to standard output, and errors, logs and progress to standard error. Only this package opens the files
// that a person names, and a verb that only reads never creates a store.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/commands"
)

// Main is one run of the program, with all that it takes from outside, so that tests can start it.
type Main struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         config.Getenv
}

// invocation is a verb with its arguments read.
type invocation struct {
	Main
	ctx   context.Context
	verb  commands.Verb
	args  []string
	flags map[string]string
	root  *cobra.Command
}

// errReported is a failure that the output has already explained.
var errReported = errors.New("reported")

// The exit statuses.
const (
	statusDone       = 0
	statusFailed     = 1
	statusWrongUsage = 2
	statusFailOnMet  = 3
)

// Run returns the exit status: 0 done, 1 failed, 2 wrong usage, 3 --fail-on is met.
func (m Main) Run(ctx context.Context, args []string) int {
	root := m.commandTree(ctx)
	root.SetArgs(append([]string{}, args...)) // nil would mean the process's own
	err := root.Execute()
	switch {
	case err == nil:
		return statusDone
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		err = errors.New("interrupted")
	case errors.Is(err, errReported):
		return statusFailed
	case errors.Is(err, errFailOnMet):
		return statusFailOnMet
	}
	for line := range strings.Lines(err.Error()) {
		m.say("hjob: %s", line)
	}
	if errors.As(err, new(commands.UsageError)) {
		return statusWrongUsage
	}
	return statusFailed
}

// say writes a line to standard error.
func (m Main) say(format string, args ...any) {
	_, _ = fmt.Fprintln(m.Stderr, plaintext.OneLine(fmt.Sprintf(format, args...)))
}

func usagef(format string, args ...any) error {
	return commands.UsageError(fmt.Sprintf(format, args...))
}

func (in *invocation) run() error {
	if len(in.args) > 0 && in.verb.Usage == "" {
		return usagef("%s takes no argument, and got %q. See hjob help %[1]s", in.verb.Name, in.args[0])
	}
	if in.isSet("json") && in.isSet("csv") {
		return usagef("give --json or --csv, not both")
	}
	switch in.verb.Name {
	case "help":
		return in.help()
	case "serve":
		return in.serve()
	case "demo":
		return in.demo()
	case "init":
		return in.init()
	case "doctor":
		return in.doctor()
	case "import":
		return in.importRuns()
	case "backup":
		return in.backup()
	case "manifest":
		return in.manifest()
	case "version":
		return in.version()
	case "completion":
		return in.completion()
	}
	return in.ask()
}

func (in *invocation) config() (*config.Config, error) {
	return config.Load(in.flags["config"], in.Getenv)
}

func (in *invocation) isSet(flag string) bool { return in.flags[flag] == "true" }
