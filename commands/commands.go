// Package commands holds hjob's verbs. Slack and the terminal both turn what a
// person typed into a Request, and show the Result in their own way. Nothing here
// opens a file: nothing typed in Slack may name one.
//
// Every request passes the allow lists before its verb runs, every error is safe to show,
// and a panic in a verb never ends the bot.
//
// Each verb has a file, which reads its flags and puts its answer together. The work is in the packages below:
// access decides what the caller may do and see, lookup finds the jobs that they mean, diagnosis presents
// one job, and report sums up a period. Alertreply, digest and betterhour also serve the watcher and the outbox.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"sync"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/internal/lookup"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// Request is one command.
type Request struct {
	Verb   string
	Args   []string
	Flags  map[string]string // a flag without a value is "true"
	Caller Caller
	// Text is what followed the verb, line breaks and all, when that may be pasted output.
	Text string `json:",omitempty"`
	// Typed is the verb and its arguments as a person wrote them. With it, arguments that mean nothing as they stand
	// are read as free words. A button's command and a program's have none, and are always taken exactly.
	Typed string `json:",omitempty"`
	// Thread is the timestamp of the Slack message in whose thread it was typed.
	Thread string `json:",omitempty"`
	// Jobs are those that the terminal has read from files. For compare they stand in, in order, for empty Args.
	Jobs []*analyzer.Job `json:",omitempty"`
	// Piped is the start of the terminal's standard input, when that has no run's id and so may name its job.
	Piped string `json:",omitempty"`
	// Baseline is what the terminal has read from the file of diagnose --baseline.
	Baseline []*analyzer.Job `json:",omitempty"`
	// Trial is the settings that a backtest tries, in place of those that are in force.
	Trial *Trial `json:",omitempty"`
	// Out, if set, takes a list of runs that the flag "csv" or "json" asks for, as it is read.
	Out io.Writer `json:"-"`
}

// Caller is who asked, and where.
type Caller struct {
	Terminal      bool // whoever can open the store may do anything
	User, Channel alert.Recipient
	Public        bool // others will see the reply
	Data          bool // a program will read the result, so lists are not cut to fit a screen
	// Login is the Hadoop user of someone at a terminal, for "my jobs".
	Login string `json:",omitempty"`
}

// Result is a command's answer, for programs and for people.
type Result struct {
	Data  any
	Reply reply.Reply
	CSV   string `json:",omitempty"` // when --csv asked for it
	// Taken says what hjob took free words or part of a name for. The reply has it too.
	Taken string `json:",omitempty"`
	// Written means that the answer has gone to Request.Out, and the rest is empty.
	Written bool `json:",omitempty"`
}

// UsageError is a command that was typed wrongly. Like every error from Run, it is safe to show.
type UsageError string

func (e UsageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return UsageError(fmt.Sprintf(format, args...)) }

// Workspace is what the verbs need of Slack.
type Workspace interface {
	// Is reports whether a user is, or belongs to, a user id, e-mail address or group.
	Is(ctx context.Context, user, who alert.Recipient) bool
	// Lacks reports whether an e-mail address is known to be nobody's.
	Lacks(ctx context.Context, who alert.Recipient) bool
	// Tell posts a message, or says why it cannot.
	Tell(ctx context.Context, to alert.Recipient, message reply.Reply) error
}

// Env is what the verbs work with. It is safe for concurrent use.
type Env struct {
	Settings  Settings
	Rules     *rules.Engine
	Alerts    alert.Settings
	Clusters  yarn.Clusters
	Store     *store.Store // nil when there is none
	Workspace Workspace    // nil without Slack
	Now       func() time.Time
	Log       logrus.FieldLogger

	liveLists   lookup.LiveLists
	subscribing sync.Mutex // held while a subscription is checked and saved
}

// Run carries out a request. A panic in a verb becomes an error, so that it never ends the bot.
func (e *Env) Run(ctx context.Context, request Request) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			e.Log.WithField("verb", request.Verb).WithField("stack", string(debug.Stack())).Errorf("panic: %v", cause)
			result = Result{}
			err = fmt.Errorf("%s failed inside hjob. That is a bug: its log has the details", request.Verb)
		}
	}()
	verb, err := verbNamed(request.Verb)
	if err != nil {
		return Result{}, err
	}
	// Words that the verb cannot take may be a sentence that starts with it.
	mayBeSentence := request.Typed != "" && len(request.Args) > 0
	if err := e.checkUsage(verb, request); err != nil && !mayBeSentence {
		return Result{}, err
	}
	c := e.newCall(ctx, request)
	if err := c.access.Admit(); err != nil {
		return Result{}, err
	}
	// A misspelt cluster would otherwise read as one with no runs.
	if request.Flags["cluster"] != "" && len(e.Clusters) > 0 {
		if _, err := c.finder.Clusters(); err != nil {
			return Result{}, err
		}
	}
	return c.answer(verb)
}

// checkUsage says why a verb cannot run as it was asked to, or returns nil.
func (e *Env) checkUsage(verb Verb, request Request) error {
	const longestShown = 60
	switch {
	case verb.run == nil, verb.TerminalOnly && !request.Caller.Terminal:
		return usagef("%s works only in a terminal: hjob %[1]s", verb.Name)
	case verb.Usage == "" && len(request.Args) > 0:
		argument := plaintext.Shorten(request.Args[0], longestShown)
		return usagef("%s takes no argument, and got %q. See hjob help %[1]s", verb.Name, argument)
	case verb.Writes && e.Store == nil:
		return errors.New("there is no store to write to")
	}
	return nil
}
