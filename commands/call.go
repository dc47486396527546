package commands

import (
	"context"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/commands/internal/access"
	"github.com/hjob-project/hjob/commands/internal/lookup"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// call is one Request in progress. Its methods read what was typed.
type call struct {
	*Env
	Request
	ctx context.Context
	now time.Time

	access   *access.Policy
	finder   *lookup.Finder
	reporter report.Reporter
	clock    words.Clock
}

func (e *Env) newCall(ctx context.Context, request Request) *call {
	now := e.Now()
	policy := &access.Policy{
		Context: ctx,
		Caller: access.Caller{
			Terminal: request.Caller.Terminal,
			User:     request.Caller.User,
			Channel:  request.Caller.Channel,
			Public:   request.Caller.Public,
		},
		Lists:  access.Lists(e.Settings.Access),
		Alerts: e.Alerts,
		People: e.Workspace,
	}
	finder := &lookup.Finder{
		Access:     policy,
		Only:       request.Flags["cluster"],
		Now:        now,
		Configured: e.Clusters,
		Store:      e.Store,
		Names:      e.Settings.Names,
		LiveLists:  &e.liveLists,
		Log:        e.Log,
	}
	return &call{
		Env:      e,
		Request:  request,
		ctx:      ctx,
		now:      now,
		access:   policy,
		finder:   finder,
		reporter: e.reporterAt(now),
		clock:    words.Clock{Now: now, Zone: e.Settings.TimeZone.Location()},
	}
}

// phrase returns the arguments as one, since a name may have spaces.
func (c *call) phrase() string { return tidy(strings.Join(c.Args, " ")) }

func tidy(typed string) string { return strings.TrimRight(plaintext.OneLine(typed), ", ") }

// hint writes the commands in some advice as the caller would type them.
func (c *call) hint(advice string) string {
	if c.Caller.Terminal {
		return advice
	}
	return words.InSlack(advice)
}
