package slackapp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/blockkit"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

// diagnoseShortcut is the callback id of "Diagnose this".
const diagnoseShortcut = "diagnose"

// interaction is a click on a button, a choice from a menu, or the use of a shortcut. It holds the few fields that
// hjob reads: the library's type fails as a whole on any block that it does not know.
type interaction struct {
	Type        string
	CallbackID  string `json:"callback_id"`
	ResponseURL string `json:"response_url"`
	Team        struct {
		ID           string
		EnterpriseID string `json:"enterprise_id"`
	}
	Channel struct{ ID alert.Recipient }
	User    struct {
		ID     alert.Recipient
		TeamID string `json:"team_id"`
	}
	Container struct {
		MessageTS string `json:"message_ts"`
		ThreadTS  string `json:"thread_ts"`
	}
	Message json.RawMessage
	Actions []blockkit.Action
}

func (i interaction) caller() commands.Caller {
	return commands.Caller{User: i.User.ID, Channel: i.Channel.ID}
}

// isOnHomeTab reports whether there is nowhere to reply, so that the answer must go to the Messages tab.
func (i interaction) isOnHomeTab() bool { return i.ResponseURL == "" }

// answerTo keeps an answer in the thread that the person is reading.
func (i interaction) answerTo() place {
	var message struct {
		TS       string
		ThreadTS string `json:"thread_ts"`
	}
	_ = json.Unmarshal(i.Message, &message) // Slack leaves out a message that is ephemeral
	thread := cmp.Or(i.Container.ThreadTS, message.ThreadTS)
	if thread == cmp.Or(i.Container.MessageTS, message.TS) {
		thread = "" // it heads the thread, and is read in the channel
	}
	return place{user: i.User.ID, channel: i.Channel.ID, thread: thread, responseURL: i.ResponseURL}
}

// takeInteraction starts what a click or a shortcut asks for. It passes over any other interaction.
func (a *App) takeInteraction(payload []byte) error {
	var i interaction
	if err := json.Unmarshal(payload, &i); err != nil {
		return err
	}
	t := task{
		user:    i.User.ID,
		from:    originIn(i.User.TeamID, i.Team.ID, i.Team.EnterpriseID),
		way:     i.Type,
		private: a.workspace.privately(i.answerTo()),
	}
	if i.isOnHomeTab() {
		t.private = a.workspace.inChannel(i.User.ID, "")
	}
	switch {
	case i.Type == string(slack.InteractionTypeMessageAction) && i.CallbackID == diagnoseShortcut:
		t.do = func(ctx context.Context) error { return a.diagnoseMessage(ctx, i) }
	case i.Type == string(slack.InteractionTypeBlockActions) && len(i.Actions) > 0:
		button, runsVerb := i.Actions[0].Button()
		if !runsVerb {
			return nil
		}
		t.do = func(ctx context.Context) error { return a.press(ctx, button, i) }
	default:
		return nil
	}
	a.startOrTell(t)
	return nil
}

func (a *App) diagnoseMessage(ctx context.Context, i interaction) error {
	// The line break marks it as pasted text, so that its words are never taken for a job's name or for flags.
	text := wordsIn(i.Message) + "\n."
	request := commands.Request{Verb: "diagnose", Text: text, Args: strings.Fields(text), Caller: i.caller()}
	_, err := a.respond(ctx, request, nil, i.answerTo())
	return err
}

func (a *App) press(ctx context.Context, button reply.Button, i interaction) error {
	request := commands.Request{Verb: button.Verb, Args: button.Args, Flags: button.Flags, Caller: i.caller()}
	switch {
	case i.isOnHomeTab():
		r, _ := a.run(ctx, request, nil)
		return a.workspace.Tell(ctx, i.User.ID, r)
	case isShared(request):
		return a.shareOnce(ctx, request, i)
	}
	_, err := a.respond(ctx, request, nil, i.answerTo())
	return err
}

// shareOnce keeps a double click from posting twice. A share that fails can be tried again.
func (a *App) shareOnce(ctx context.Context, request commands.Request, i interaction) error {
	click := fmt.Sprintf("share %s %s %s %v", i.User.ID, i.Channel.ID, i.Container.MessageTS, i.Actions[0])
	if !a.seen.first(click) {
		repeat := reply.Message("You have already shared that here.")
		return a.workspace.answer(ctx, repeat, a.workspace.privately(i.answerTo()))
	}
	succeeded, err := a.respond(ctx, request, nil, i.answerTo())
	if !succeeded {
		a.seen.forget(click)
	}
	return err
}
