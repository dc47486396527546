package blockkit

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/commands/reply"
)

func post(t *testing.T, fake *fakeslack.Server, r reply.Reply) fakeslack.Message {
	t.Helper()
	m := Render(r, Options{})
	api := slack.New(fakeslack.BotToken, slack.OptionAPIURL(fake.APIURL()), slack.OptionHTTPClient(fake.Client()))
	if _, _, err := api.PostMessage("U1", slack.MsgOptionText(m.Text, false), slack.MsgOptionBlocks(m.Blocks...)); err != nil {
		t.Fatal(fake.Refusals())
	}
	messages := fake.Messages()
	return messages[len(messages)-1]
}

func newFake(t *testing.T) *fakeslack.Server {
	fake := fakeslack.NewInProcess(fakeslack.WithoutRateLimits())
	t.Cleanup(fake.Close)
	fake.AddUser("U1", "")
	return fake
}

func TestFortyFindingsKeepTheirStartAndTheirButtons(t *testing.T) {
	var r reply.Reply
	r.Add(reply.Headline, "the verdict")
	for i := range 40 {
		r.Addf(reply.Heading, "finding %d", i)
		r.AddCode("-D a=b")
		r.Add(reply.Detail, strings.Repeat("evidence ", 30))
	}
	r.Buttons = []reply.Button{{Label: "History", Verb: "history", Args: []string{`a "b"`}}}
	message := post(t, newFake(t), r)
	pressed, _ := Action{Value: message.Buttons()[0].Value}.Button()
	if text := message.Visible(); !strings.HasPrefix(text, "the verdict\nfinding 0") || !strings.Contains(text, "does not fit") || pressed.Args[0] != `a "b"` {
		t.Errorf("%s\n%+v", text, pressed)
	}
}

func TestSlackTakesAnyReplyAndNobodyIsNotified(t *testing.T) {
	fake, random := newFake(t), rand.New(rand.NewPCG(3, 3))
	text := func() string {
		return strings.Repeat([]string{"<!here> ", "@channel ", "é", "<@U1>", " ", "\x00", "😀&"}[random.IntN(7)], []int{0, 1, 20, 2000}[random.IntN(4)])
	}
	for range 60 {
		var r reply.Reply
		r.Add(reply.Headline, "x"+text())
		for range random.IntN(12) {
			switch kind := []reply.Kind{reply.Heading, reply.Text, reply.Note, reply.Code, reply.Tabular}[random.IntN(5)]; kind {
			case reply.Code:
				r.AddCode(text(), text())
			case reply.Tabular:
				table := r.AddTable("a", "b")
				for range random.IntN(12) {
					table.Row(text(), text())
				}
			default:
				r.Add(kind, text())
			}
			r.Buttons = append(r.Buttons, reply.Button{Label: "b" + text(), Verb: "history", Args: []string{text()}})
		}
		if notified := post(t, fake, r).Notifies(); len(notified) > 0 {
			t.Fatal(notified)
		}
	}
}
