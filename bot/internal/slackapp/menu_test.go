package slackapp_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

const (
	onlyTheTeam = "[access]\nusers = [\"STEAM\"]\n"
	notAllowed  = "not on hjob's list of users"
)

var indicators = []string{
	"stalled", "too-many-reducers", "bytes-per-cpu-second", "slower-than-history", "long-running",
	"shuffle-per-reducer", "hdfs-ops",
}

func wantInMenu(t *testing.T, message fakeslack.Message, label string) {
	t.Helper()
	isIt := func(b fakeslack.Button) bool { return b.Label == label && b.InMenu }
	if !slices.ContainsFunc(message.Buttons(), isIt) {
		t.Errorf("%s is not in the menu of:\n%s", label, message.Visible())
	}
}

func TestTheMenuActsOnAJobWithTheLongestName(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		name := strings.Repeat("sales_by_region_", 12) + "é<&>end"
		job := replay.Job{Name: name, User: "ana", Reduces: 1, Runs: 20 * time.Minute}
		var id string
		for back := 3; back > 0; back-- {
			job.Submit = time.Now().AddDate(0, 0, -back)
			id = w.hadoop.Add(job).String()
		}
		w.Run("import", "--cluster", "prod")
		shared := w.Say(rig.Bo, rig.General, "diagnose "+id+" --share")
		private := w.Say(rig.Bo, rig.General, "diagnose "+id)
		w.Stop()
		w.Serve()

		for _, label := range []string{"Mute 1 day", "Mute 1 week", "Not useful"} {
			wantInMenu(t, shared, label)
			rig.Want(t, w.Click(rig.Admin, shared, label).Visible(), notAllowed)
		}
		rig.Want(t, w.Run("subscriptions", "--json"), "!sales_by_region")

		// Slack does not send an ephemeral message back with a choice, so all must be in the menu itself.
		for label, want := range map[string]string{"Subscribe": "now gets alerts", "Mute 1 week": "is muted for"} {
			wantInMenu(t, private, label)
			answer := w.Click(rig.Bo, private, label)
			rig.Want(t, answer.Visible(), want, "sales_by_region", "é<&>end")
			if !answer.Ephemeral {
				t.Errorf("the channel saw the answer to %s", label)
			}
		}
		rig.Want(t, w.Say(rig.Bo, rig.General, "unsubscribe --me "+id).Visible(), "is unsubscribed")
		rig.Want(t, w.Say(rig.Bo, rig.General, "unmute "+id).Visible(), "no longer muted")
	})
}

func TestTheButtonsOfTheFirstReleaseStillWork(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		message := w.Say(rig.Bo, rig.General, "diagnose "+w.slow+" --share")
		for value, want := range map[string]string{
			`{"v":"diagnose","a":["` + w.slow + `"],"f":{"details":"true"}}`: "hdfs-ops",
			`{"v":"subscribe","a":["orders"],"f":{"me":"true"}}`:             "now gets alerts about orders",
			`{"v":"mute","a":["orders","7d"]}`:                               "orders is muted for",
			`{"v":"not-useful","a":["too-few-reducers","` + w.slow + `"]}`:   "Noted against too-few-reducers",
		} {
			old := fakeslack.Button{Label: "Old", ActionID: "b5", BlockID: "x", Value: value}
			for user, want := range map[string]string{rig.Bo: want, rig.Admin: notAllowed} {
				exchange, err := w.Slack.ClickButton(t.Context(), user, message, old)
				rig.Want(t, rig.Answer(t, exchange, err).Visible(), want)
			}
		}
	})
}

func TestDetailsLeadsToEveryIndicator(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(stuck("orders"))
		r.Pass(20 * time.Minute)
		short := r.Say(rig.Ana, rig.General, "diagnose orders")
		rig.Want(t, short.Visible(), "Indicators: 1 flagged", "• stalled  flagged", "!hdfs-ops", "!long-running")
		for _, message := range []fakeslack.Message{r.Heard(rig.Ana)[0], short} {
			rig.Want(t, click(t, r, rig.Ana, message, "Details").Visible(), indicators...)
		}
	})
}

func TestPastedOutputSaysHowToSeeEveryIndicator(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		const pasted = "Error: java.lang.OutOfMemoryError: Java heap space\n\tat a.B.run(B.java:1)"
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+pasted).Visible(), "--details", "!hdfs-ops", "![Details]")
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose --details "+pasted).Visible(), indicators...)
	})
}

func TestAJobThatCannotStartOffersTheQueueAndNoLog(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		r.Hadoop.Add(replay.Job{Name: "backfill", User: "bo", Runs: time.Hour, MemoryMiB: 100 << 10})
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Wait: time.Hour})
		r.Pass(20 * time.Minute)
		for _, message := range []fakeslack.Message{r.Heard(rig.Ana)[0], r.Say(rig.Ana, rig.General, "diagnose orders")} {
			rig.Want(t, message.Visible(), "[Top jobs] [Details]", "!Log")
			rig.Want(t, click(t, r, rig.Ana, message, "Top jobs").Visible(), "• backfill")
		}
	})
}
