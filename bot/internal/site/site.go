// Package site holds what the watcher and the outbox need to know of one installation of hjob.
// They get it from here, and so depend on no verb.
package site

import (
	"context"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/betterhour"
	"github.com/hjob-project/hjob/commands/digest"
	"github.com/hjob-project/hjob/store"
)

// Site is one installation. It does not change once it is made, so it is safe for concurrent use.
type Site struct {
	Store    *store.Store
	Clusters yarn.Clusters
	Rules    *rules.Engine
	Alerts   alert.Settings
	Admins   []alert.Recipient // who may see any job's error text
	Names    analyzer.Naming
	Zone     *time.Location
	// SlackSees reports whether people in Slack may see a cluster's jobs.
	SlackSees  func(cluster string) bool
	OpenQueues []string           // that anyone may be advised to move to
	Categories []explain.Category // for the digest
	Costs      explain.Costs      // for the digest
	Now        func() time.Time
	Log        logrus.FieldLogger
}

// Digest returns the week's report for a queue channel, as an alert. It reports false when there is nothing to say.
func (s *Site) Digest(ctx context.Context, channel alert.Recipient, due time.Time) (alert.Alert, bool, error) {
	maker := digest.Maker{
		Store:      s.Store,
		Rules:      s.Rules,
		Alerts:     s.Alerts,
		Categories: s.Categories,
		Costs:      s.Costs,
		Zone:       s.Zone,
		Now:        s.Now(),
	}
	return maker.Make(ctx, channel, due)
}

// Elsewhere is what to tell the owner of a job that waits for room: a better hour or queue, or why there is none.
func (s *Site) Elsewhere(tx *store.Tx, job *analyzer.Job) string {
	advisor := betterhour.Advisor{Clusters: s.Clusters.Names(), OpenQueues: s.OpenQueues, Zone: s.Zone, Now: s.Now()}
	return advisor.Elsewhere(tx, job)
}
