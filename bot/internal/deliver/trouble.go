package deliver

import (
	"context"
	"slices"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/alertreply"
	"github.com/hjob-project/hjob/store"
)

// addTroubles gives a message the errors of its failed and stalled jobs, as the store has them, and what decides
// whether its recipient may see those. If the store cannot be read, the alert goes without.
func (d *Deliverer) addTroubles(ctx context.Context, message *alertreply.Message) {
	troubles := map[string]alertreply.Trouble{}
	var claims []alert.Claim
	err := d.site.Store.View(func(tx *store.Tx) error {
		for _, a := range message.Alerts {
			if trouble, found := d.troubleOf(tx, a); found {
				troubles[a.Key] = trouble
			}
		}
		if len(troubles) > 0 {
			claims = tx.Audience().Claims
		}
		return nil
	})
	if err != nil {
		d.site.Log.WithError(err).Warn("could not read the errors of an alert's job")
		return
	}
	message.Troubles = troubles
	message.Rights = alertreply.Rights{
		Settings: d.site.Alerts,
		Claims:   claims,
		Admins:   d.site.Admins,
		Is:       func(who alert.Recipient) bool { return d.is(ctx, message.To, who) },
	}
}

func (d *Deliverer) troubleOf(tx *store.Tx, a alert.Alert) (alertreply.Trouble, bool) {
	switch {
	case a.IsNote(), a.Kind == alert.Late:
		// These quote no error, but the job's state chooses their buttons.
		if watched, isLive := tx.Watched(a.Cluster, a.Job); isLive && a.Live {
			return alertreply.Trouble{Job: watched.Job}, true
		}
		if job := tx.Job(a.Cluster, a.Job); job != nil {
			return alertreply.Trouble{Job: job}, true
		}
	case a.IsOfFailure():
		if job := tx.Job(a.Cluster, a.Job); job != nil {
			diagnosis := d.site.Rules.Diagnose(rules.Facts{Job: job, Now: d.site.Now()})
			return alertreply.Trouble{Job: job, Failure: diagnosis.Failure}, true
		}
	case a.Kind == alert.Stalled:
		if watched, isLive := tx.Watched(a.Cluster, a.Job); isLive {
			return alertreply.Trouble{Job: watched.Job, Hold: watched.Hold}, true
		}
	}
	return alertreply.Trouble{}, false
}

// is reports whether a user has an address or is in a group. When Slack cannot say, the answer is no.
func (d *Deliverer) is(ctx context.Context, user, who alert.Recipient) bool {
	if !needsLookup(who) {
		return user == who
	}
	people, _ := d.poster.People(ctx, who)
	return slices.Contains(people, user)
}
