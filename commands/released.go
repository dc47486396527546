package commands

import (
	"context"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/alertreply"
	"github.com/hjob-project/hjob/commands/digest"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// These names are released, and their work is done in other packages.

// AlertReply is the message for alerts that go to one recipient together. Unfound
// are the owners whom Slack does not know, whom the queue's channel is told about.
func (e *Env) AlertReply(alerts []alert.Alert, to alert.Recipient, unfound map[string][]alert.Recipient) reply.Reply {
	return alertreply.Message{Alerts: alerts, To: to, Unfound: unfound, Clusters: e.Clusters}.Reply()
}

// Digest returns the week's report for a queue channel, as an alert. It reports false when there is nothing to say.
func (e *Env) Digest(ctx context.Context, channel alert.Recipient, due time.Time) (alert.Alert, bool, error) {
	maker := digest.Maker{
		Store:      e.Store,
		Rules:      e.Rules,
		Alerts:     e.Alerts,
		Categories: e.Settings.Categories,
		Costs:      e.Settings.Costs,
		Zone:       e.Settings.TimeZone.Location(),
		Now:        e.Now(),
	}
	return maker.Make(ctx, channel, due)
}

// Elsewhere is what to tell the owner of a job that waits for room: a better hour or queue, or why there is none.
func (e *Env) Elsewhere(tx *store.Tx, job *analyzer.Job) string {
	return e.advisor().Elsewhere(tx, job)
}

// InSlack turns "hjob compare" in advice into "/hjob compare". Files are for the terminal alone.
func InSlack(advice string) string { return words.InSlack(advice) }
