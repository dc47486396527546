package slackapp_test

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/store"
)

const ordersVerdict = "one reducer does all the work"

// next returns the message that an event brings to a channel or a person.
func (w world) next(t *testing.T, where string, send func() (*fakeslack.Exchange, error)) fakeslack.Message {
	t.Helper()
	before := len(w.Slack.MessagesIn(where))
	if _, err := send(); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, patience, "an answer", func() bool { return len(w.Slack.MessagesIn(where)) > before })
	return w.Slack.MessagesIn(where)[before]
}

func (w world) mention(t *testing.T, user, thread, text string) fakeslack.Message {
	t.Helper()
	return w.next(t, rig.General, func() (*fakeslack.Exchange, error) {
		return w.Slack.Mention(t.Context(), user, rig.General, thread, text)
	})
}

func (w world) whisper(t *testing.T, user, thread, text string) fakeslack.Message {
	t.Helper()
	return w.next(t, user, func() (*fakeslack.Exchange, error) {
		return w.Slack.DirectReply(t.Context(), user, thread, text)
	})
}

func TestFreeWordsEverywhere(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		for user, want := range map[string]string{rig.Bo: ordersVerdict, rig.Admin: notAllowed} {
			rig.Want(t, w.Say(user, rig.General, "what’s wrong with `orders`?").Visible(), want)
			rig.Want(t, w.mention(t, user, "", "orders is late, <@"+fakeslack.BotUserID+"> why?").Visible(), want)
			rig.Want(t, w.whisper(t, user, "", "is ord stuck").Visible(), want)
		}

		which := w.mention(t, rig.Bo, "", "why is it slow")
		rig.Want(t, w.Click(rig.Admin, which, "orders").Visible(), notAllowed)
		rig.Want(t, w.Click(rig.Bo, which, "orders").Visible(), ordersVerdict)

		offer := w.mention(t, rig.Bo, "", "stop pinging me about orders")
		rig.Want(t, w.Click(rig.Admin, offer, "Mute orders for 1d").Visible(), notAllowed)
		rig.Want(t, w.Say(rig.Bo, rig.General, "subscriptions").Visible(), "!orders")
		rig.Want(t, w.Click(rig.Bo, offer, "Mute orders for 1d").Visible(), "orders is muted for")

		offer = w.Say(rig.Bo, rig.General, "tell me if orders isn't done by 7")
		rig.Want(t, w.Click(rig.Bo, offer, "Subscribe to orders").Visible(), "now gets", "07:00")
	})
}

func TestTheShortcutFindsANameInANotice(t *testing.T) {
	notices := []fakeslack.Message{
		{Text: ":red_circle: Task failed\n*Dag*: sales\n*Task*: <http://airflow.invalid/log?id=7|orders>"},
		{Text: "Task failed", Attachments: json.RawMessage(`[{"fields":[
			{"title":"Task","value":"orders"},
			{"title":"Error","value":"java.lang.IllegalStateException: Bash command failed"}]}]`)},
		{Blocks: json.RawMessage(`[{"type":"section","fields":[{"type":"mrkdwn","text":"*Job name:*\nORDERS"}]}]`)},
		{Text: "Cron &lt;<mailto:ana@edge1|ana@edge1>&gt; /opt/jobs/orders.sh"},
	}
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		for _, notice := range notices {
			notice.TS = "1.1"
			for user, want := range map[string]string{rig.Bo: "That message names orders.", rig.Admin: notAllowed} {
				exchange, err := w.Slack.Shortcut(t.Context(), user, rig.General, "diagnose", notice)
				rig.Want(t, rig.Answer(t, exchange, err).Visible(), want)
			}
		}
	})
}

func TestAnAlertsThreadAfterARestart(t *testing.T) {
	inBothModes(t, onlyTheTeam, func(t *testing.T, w world) {
		w.Stop()
		putInOutbox(t, w, alert.Alert{
			Key:      "test",
			Kind:     alert.Slow,
			At:       time.Now(),
			Cluster:  "prod",
			JobID:    w.slow,
			Name:     "orders",
			Headline: "orders needs you.",
			To:       []alert.Recipient{rig.General, rig.Bo},
		})
		w.Serve()
		inChannel := w.Await(patience, rig.General, "orders needs you.").TS
		inPrivate := w.Await(patience, rig.Bo, "orders needs you.").TS
		rig.Eventually(t, patience, "the receipts", func() bool {
			var sent struct {
				Alerts []struct{ Deliveries []struct{ Status string } }
			}
			w.JSON(&sent, "alerts", "orders")
			deliveries := sent.Alerts[0].Deliveries
			return deliveries[len(deliveries)-1].Status == "sent"
		})
		w.Stop()
		w.Serve()

		rig.Want(t, w.mention(t, rig.Admin, inChannel, "mute 2h").Visible(), notAllowed)
		for _, step := range []struct{ typed, want string }{
			{"why", ordersVerdict},
			{"history", "orders usually takes"},
			{"logs", "logs " + w.slow},
			{"mute 2h", "orders is muted for"},
			{"unmute", "orders is no longer muted"},
		} {
			for thread, answer := range map[string]fakeslack.Message{
				inChannel: w.mention(t, rig.Ana, inChannel, step.typed),
				inPrivate: w.whisper(t, rig.Bo, inPrivate, step.typed),
			} {
				rig.Want(t, answer.Visible(), step.want)
				if answer.ThreadTS != thread {
					t.Errorf("the answer to %q is not in its thread", step.typed)
				}
			}
		}
		rig.Want(t, w.mention(t, rig.Bo, "", "mute 2h").Visible(), "Which job do you mean?")
	})
}

func putInOutbox(t *testing.T, w world, a alert.Alert) {
	t.Helper()
	db, err := store.Open(filepath.Join(w.Dir, "hjob.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close() //nolint:errcheck // the update has been committed
	err = db.Update(func(tx *store.Tx) error {
		tx.SaveAlert(a)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
