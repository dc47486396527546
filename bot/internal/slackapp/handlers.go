package slackapp

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/blockkit"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

const diagnoseShortcut = "diagnose"

// command takes a slash command, and returns what to put in its acknowledgement, if anything.
func (a *App) command(c slack.SlashCommand) any {
	caller := commands.Caller{User: alert.Recipient(c.UserID), Channel: alert.Recipient(c.ChannelID)}
	t := task{caller.User, []string{c.TeamID}, func(ctx context.Context) error {
		request, err := commands.Parse(typed(c.Text))
		_, err = a.respond(ctx, request, err, caller, responseURL{address: c.ResponseURL})
		return err
	}}
	refusal := "This hjob serves another workspace."
	if !a.foreign(t.teams) {
		refusal = a.start(t)
	}
	if refusal == "" {
		return nil
	}
	return map[string]string{"response_type": slack.ResponseTypeEphemeral, "text": refusal}
}

// respond answers through a response URL. A failure is shown only to whoever asked.
func (a *App) respond(ctx context.Context, request commands.Request, parseErr error, caller commands.Caller, to responseURL) (succeeded bool, err error) {
	caller.Public = request.Flags["share"] == "true"
	request.Caller = caller
	r, ok := a.run(ctx, request, parseErr)
	err = a.workspace.answer(ctx, r, a.workspace.throughURL(to, caller.Public && ok))
	return ok && err == nil, err
}

// interaction holds the few fields that hjob reads. The library's type fails as a whole on any block that it does not know.
type interaction struct {
	Type        string
	CallbackID  string `json:"callback_id"`
	ResponseURL string `json:"response_url"`
	Team        struct{ ID string }
	Channel     struct{ ID alert.Recipient }
	User        struct {
		ID     alert.Recipient
		TeamID string `json:"team_id"`
	}
	Container struct {
		MessageTS string `json:"message_ts"`
		ThreadTS  string `json:"thread_ts"`
	}
	Message json.RawMessage
	Actions []struct{ Value string }
}

// answerTo keeps an answer in the thread that the person is reading.
func (i interaction) answerTo() responseURL {
	var message struct {
		TS       string
		ThreadTS string `json:"thread_ts"`
	}
	_ = json.Unmarshal(i.Message, &message) // an ephemeral one is not sent
	thread := cmp.Or(i.Container.ThreadTS, message.ThreadTS)
	if thread == cmp.Or(i.Container.MessageTS, message.TS) {
		thread = "" // it heads the thread, and is read in the channel
	}
	return responseURL{i.ResponseURL, thread}
}

func (a *App) interact(payload []byte) error {
	var i interaction
	if err := json.Unmarshal(payload, &i); err != nil {
		return err
	}
	caller := commands.Caller{User: i.User.ID, Channel: i.Channel.ID}
	t := task{user: caller.User, teams: []string{i.Team.ID, i.User.TeamID}}
	switch {
	case i.Type == string(slack.InteractionTypeMessageAction) && i.CallbackID == diagnoseShortcut:
		t.do = func(ctx context.Context) error {
			// The line break marks it as pasted text, so that its words are never taken for a job's name or for flags.
			text := wordsIn(i.Message) + "\n."
			_, err := a.respond(ctx, commands.Request{Verb: "diagnose", Text: text, Args: strings.Fields(text)}, nil, caller, i.answerTo())
			return err
		}
	case i.Type == string(slack.InteractionTypeBlockActions) && len(i.Actions) > 0:
		button, ok := blockkit.Pressed(i.Actions[0].Value)
		if !ok {
			return nil
		}
		t.do = func(ctx context.Context) error { return a.press(ctx, button, caller, i) }
	default:
		return nil
	}
	a.start(t)
	return nil
}

func (a *App) press(ctx context.Context, button reply.Button, caller commands.Caller, i interaction) error {
	request := commands.Request{Verb: button.Verb, Args: button.Args, Flags: button.Flags, Caller: caller}
	if i.ResponseURL == "" {
		// The Home tab has nowhere to reply, so the answer goes to the Messages tab.
		r, _ := a.run(ctx, request, nil)
		return a.workspace.Tell(ctx, caller.User, r)
	}
	key := strings.Join([]string{"share", string(caller.User), string(caller.Channel), i.Container.MessageTS, i.Actions[0].Value}, " ")
	if button.Flags["share"] == "true" && !a.seen.first(key) {
		return a.workspace.answer(ctx, reply.Message("You have already shared that here."), a.workspace.throughURL(i.answerTo(), false))
	}
	succeeded, err := a.respond(ctx, request, nil, caller, i.answerTo())
	if !succeeded {
		a.seen.forget(key)
	}
	return err
}

type event struct {
	Type      string
	Challenge string
	TeamID    string `json:"team_id"`
	EventID   string `json:"event_id"`
	Event     struct {
		Type, Subtype, Text, TS, Tab string
		User, Channel                alert.Recipient
		UserTeam                     string `json:"user_team"`
		BotID                        string `json:"bot_id"`
		ChannelType                  string `json:"channel_type"`
		ThreadTS                     string `json:"thread_ts"`
	}
}

// event takes a delivery of the Events API. It returns the challenge, if that is what it was.
func (a *App) event(payload []byte) (challenge string, err error) {
	var outer event
	// Events that hjob does not ask for have other shapes, such as a user that is an object.
	if err := json.Unmarshal(payload, &outer); err != nil && outer.Type == "" {
		return "", err
	}
	e := outer.Event
	t := task{user: e.User, teams: []string{outer.TeamID, e.UserTeam}}
	switch {
	case e.User == "" || e.BotID != "" || e.Subtype != "" && e.Subtype != "file_share" && e.Subtype != "thread_broadcast":
	case e.Type == "app_home_opened" && e.Tab == "home":
		t.do = func(ctx context.Context) error { return a.showHome(ctx, e.User) }
	case e.Type == "app_mention":
		outer.EventID = string(e.Channel) + e.TS + e.Text // a link's preview edits the message, which mentions the bot anew
		t.do = func(ctx context.Context) error {
			return a.converse(ctx, e.Text, commands.Caller{User: e.User, Channel: e.Channel, Public: true}, cmp.Or(e.ThreadTS, e.TS), e.ThreadTS)
		}
	case e.Type == "message" && e.ChannelType == "im" && e.Subtype == "file_share" && strings.TrimSpace(e.Text) == "":
		t.do = func(ctx context.Context) error {
			return a.workspace.answer(ctx, reply.Message("hjob does not open files in Slack. Paste the text, or run hjob diagnose FILE in a terminal."), a.workspace.inChannel(e.Channel, e.ThreadTS))
		}
	case e.Type == "message" && e.ChannelType == "im":
		t.do = func(ctx context.Context) error {
			return a.converse(ctx, e.Text, commands.Caller{User: e.User, Channel: e.Channel}, e.ThreadTS, e.ThreadTS)
		}
	}
	// Slack sends an event again when it misses the acknowledgement.
	if t.do != nil && (outer.EventID == "" || a.seen.first(outer.EventID)) {
		a.start(t)
	}
	return outer.Challenge, nil
}

// converse answers a mention or a direct message in thread. In a channel a failure is shown only to
// whoever asked, in the thread that they are reading: Slack hides such a message in one that has not begun.
func (a *App) converse(ctx context.Context, text string, caller commands.Caller, thread, reading string) error {
	mention := "@" + a.workspace.identity.Load().UserID
	text = typed(text)
	if before, after, found := strings.Cut(text, mention); found {
		text = cmp.Or(strings.TrimLeft(after, " :,\n"), before)
	}
	request, err := commands.Parse(strings.TrimPrefix(strings.TrimSpace(text), "/hjob "))
	request.Caller = caller
	r, ok := a.run(ctx, request, err)
	if !ok && caller.Public {
		return a.workspace.answer(ctx, r, a.workspace.forOnly(caller.User, caller.Channel, reading))
	}
	return a.workspace.answer(ctx, r, a.workspace.inChannel(caller.Channel, thread))
}

func (a *App) showHome(ctx context.Context, user alert.Recipient) error {
	r, _ := a.run(ctx, commands.Request{Verb: "home", Caller: commands.Caller{User: user}}, nil)
	view := slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: blockkit.Render(r, blockkit.Options{Home: true}).Blocks}}
	_, err := a.workspace.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: string(user), View: view})
	return explain(err)
}
