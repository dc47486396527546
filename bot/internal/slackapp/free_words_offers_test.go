package slackapp_test

import (
	"testing"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestAnIDWithAWishIsDiagnosedAndOnlyTheAllowedMayPress(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		typed := w.slow + " again, stop paging us"
		rig.Want(t, w.mention(t, rig.Admin, "", typed).Visible(), notAllowed, "!orders")

		answer := w.mention(t, rig.Bo, "", typed)
		rig.Want(t, answer.Visible(), ordersVerdict, "Nothing has changed yet")
		mute := "Mute " + w.slow + " for 1d"
		rig.Want(t, w.Click(rig.Admin, answer, mute).Visible(), notAllowed)
		rig.Want(t, w.Say(rig.Bo, rig.General, "is orders muted").Visible(), "It is not muted")
		rig.Want(t, w.Click(rig.Bo, answer, mute).Visible(), "orders is muted for")
		rig.Want(t, w.Say(rig.Bo, rig.General, "is orders muted").Visible(), "Muted", "!not muted")
	})
}

func TestOneUnknownWordIsSubscribedToAndOnlyTheAllowedMayTakeTheOffer(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		saved := func() string { return w.Say(rig.Bo, rig.General, "subscriptions").Visible() }
		rig.Want(t, w.mention(t, rig.Admin, "", "subscribe order").Visible(), notAllowed, "!orders")
		rig.Want(t, saved(), "No subscriptions")

		w.mention(t, rig.Bo, "", "subscribe order") // the first post only tries the channel
		answer := w.Await(patience, rig.General, "now gets alerts about order.")
		rig.Want(t, answer.Visible(), `Nothing is named "order" yet`)
		rig.Want(t, w.Click(rig.Admin, answer, "Subscribe to orders").Visible(), notAllowed)
		rig.Want(t, saved(), "1 subscription", "!orders")
		rig.Want(t, w.Click(rig.Bo, answer, "Subscribe to orders").Visible(), "now gets alerts about orders.")
		rig.Want(t, saved(), "2 subscriptions")
	})
}

func TestOwnersLatenessAndRerunsInBothModes(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		for typed, want := range map[string][]string{
			"who owns orders":      {"orders belongs to"},
			"which jobs are late":  {"known to be late"},
			"rerun orders":         {"only reads from Hadoop", ordersVerdict},
			"how much did ana use": {"runs of ana"},
		} {
			rig.Want(t, w.mention(t, rig.Bo, "", typed).Visible(), want...)
			rig.Want(t, w.mention(t, rig.Admin, "", typed).Visible(), notAllowed, "!orders")
		}
	})
}
