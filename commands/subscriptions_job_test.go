package commands

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

func TestAJobsOwnerFollowsItsClaimsAndOnlyItsOwnMutesAreListed(t *testing.T) {
	env := shop(t)
	want(t, converse(t, env, ana, "", "who owns refunds"), "refunds belongs to bo@", "not muted", "user bo")
	say(t, env, admin, "claim refunds @UANA")
	say(t, env, ana, "mute billing_* 2h")
	wantReplies(t, env, ana, "", map[string][]string{
		"who owns refunds":           {"refunds belongs to UANA.", "!bo@", "!billing"},
		"subscriptions refunds":      {"refunds belongs to UANA.", "!took that"},
		"is billing_export muted":    {"billing_*", "!not muted", "!refunds"},
		"is billing muted":           {"more than one job"},
		"subscriptions daily_merger": {"!belongs"},
	})
}

func TestLateJobsIncludeTheLastWordOnEachDeadline(t *testing.T) {
	env := shop(t)
	update(t, env, func(tx *store.Tx) {
		for _, a := range []alert.Alert{
			{Key: "old", Kind: alert.Late, Cluster: "prod", Headline: "long ago", At: noon.Add(-30 * time.Hour)},
			{Key: "a", Kind: alert.Late, Cluster: "prod", Headline: "at risk", At: noon.Add(-time.Hour)},
			{Key: "b", Kind: alert.Late, Cluster: "prod", Headline: "has missed", At: noon, Follows: "a"},
			{Key: "c", Kind: alert.Missing, Cluster: "prod", Headline: "has not run", At: noon},
			{Key: "d", Kind: alert.Late, Cluster: "vault", Headline: "secret", At: noon},
			{Key: "e", Kind: alert.Failed, Cluster: "prod", Headline: "crashed", At: noon},
		} {
			tx.SaveAlert(a)
		}
	})
	want(t, converse(t, env, ana, "", "which jobs are late"),
		"has missed", "has not run", "!at risk", "!long ago", "!secret", "!crashed", "!daily_orders")
	want(t, converse(t, env, ana, "", "jobs late --all"), "has missed", "1 job had an alert", "!known to be late")
}
