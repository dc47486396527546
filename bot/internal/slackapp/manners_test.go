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

func stuck(name string) replay.Job {
	return replay.Job{Name: name, User: "ana", Runs: 3 * time.Hour, Done: func(time.Duration) float64 { return 0.1 }}
}

func click(t *testing.T, r *rig.Rig, user string, message fakeslack.Message, label string) fakeslack.Message {
	t.Helper()
	exchange, err := r.Slack.Click(t.Context(), user, message, label)
	return rig.Answer(t, exchange, err)
}

func TestAnAlertsButtonsTouchOnlyItsJob(t *testing.T) {
	onFakeTime(t, "[queue_channels]\n\"root.default\" = \"CQUEUE\"\n", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(stuck("*"))
		r.Pass(20 * time.Minute)
		alert := r.Heard(rig.Queue)[0]
		rig.Want(t, click(t, r, rig.Bo, alert, "Details").Visible(), "* is stalled")
		rig.Want(t, click(t, r, rig.Bo, alert, "History").Visible(), "no finished run of * yet")
		click(t, r, rig.Bo, alert, "Mute 1 day")
		click(t, r, rig.Bo, alert, "Mute 1 day")
		notices := slices.DeleteFunc(r.Slack.MessagesIn(rig.Queue), func(m fakeslack.Message) bool { return m.Ephemeral || !strings.Contains(m.Text, "muted") })
		if len(notices) != 1 {
			t.Fatalf("the channel was told of its mute %d times", len(notices))
		}
		r.Hadoop.Add(stuck("other"))
		r.Pass(20 * time.Minute)
		r.WantHeard(rig.Queue, "* is stalled", "other is stalled")
		rig.Want(t, click(t, r, rig.Ana, notices[0], "Unmute").Visible(), "no longer muted")
	})
}

func TestAButtonInAThreadAnswersThere(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		id := r.Hadoop.Add(stuck("orders"))
		mention, err := r.Slack.Mention(t.Context(), rig.Bo, rig.General, "", "diagnose "+id.String())
		if err != nil {
			t.Fatal(err)
		}
		r.Pass(time.Minute)
		if answer := click(t, r, rig.Bo, r.Heard(rig.General)[0], "Subscribe"); answer.ThreadTS != mention.TS {
			t.Errorf("answered in %q, not in %q", answer.ThreadTS, mention.TS)
		}
	})
}

func TestRefusedBlocksArriveAsText(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		id := r.Hadoop.Add(stuck(hostile))
		for _, method := range []string{"chat.postMessage", fakeslack.MethodResponseURL} {
			r.Slack.Fail(fakeslack.Fault{Method: method, Error: "invalid_blocks", Times: 1})
		}
		r.Pass(20 * time.Minute)
		for _, message := range append(r.Heard(rig.Ana), r.Say(rig.Ana, rig.General, "diagnose "+id.String())) {
			rig.Want(t, message.Visible(), "is stalled", id.String())
			if len(message.Notifies()) > 0 || len(message.Buttons()) > 0 {
				t.Errorf("not plain text: %+v", message)
			}
		}
		r.WantHeard(rig.Ana, "is stalled")
	})
}

func TestSubscribingAgainKeepsWhatWasAskedFor(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		id := r.Hadoop.Add(replay.Job{Name: "orders"})
		r.Pass(15 * time.Minute)
		for _, step := range [][]string{
			{id.String(), "now gets alerts about orders"},
			{"orders --kinds missing", "missing", "stalled"},
			{"orders", "already", "missing"},
			{"orders slow", "now gets slow alerts"},
		} {
			rig.Want(t, r.Say(rig.Bo, rig.General, "subscribe "+step[0]).Visible(), step[1:]...)
		}
		rig.Want(t, r.Say(rig.Bo, rig.General, "usage --cluster prd").Visible(), "no cluster named")
	})
}
