package slackapp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/blockkit"
	"github.com/hjob-project/hjob/bot/internal/deliver"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

// eventDelivery is what the Events API sends: an event, or a challenge that checks hjob's address.
type eventDelivery struct {
	Type         string
	Challenge    string
	TeamID       string `json:"team_id"` // the workspace that it happened in
	EnterpriseID string `json:"enterprise_id"`
	EventID      string `json:"event_id"`
	Event        event
}

// event holds the fields that hjob reads of a mention, a direct message or the opening of a tab.
type event struct {
	Type        string
	Subtype     string
	User        alert.Recipient
	Team        string
	UserTeam    string `json:"user_team"`
	BotID       string `json:"bot_id"`
	Channel     alert.Recipient
	ChannelType string `json:"channel_type"`
	Text        string
	TS          string
	ThreadTS    string `json:"thread_ts"`
	Tab         string
}

const fileShare = "file_share"

// isByAPerson reports whether someone did or wrote it. A bot's message is not, nor is an edit, a join or the like.
func (e event) isByAPerson() bool {
	isWritten := e.Subtype == "" || e.Subtype == fileShare || e.Subtype == "thread_broadcast"
	return e.User != "" && e.BotID == "" && isWritten
}

// takeEvent starts what an event asks for. It returns the challenge, if that is what the delivery was.
func (a *App) takeEvent(payload []byte) (challenge string, err error) {
	var delivery eventDelivery
	// Events that hjob does not ask for have other shapes, such as a user that is an object. They are no fault.
	if err := json.Unmarshal(payload, &delivery); err != nil && delivery.Type == "" {
		return "", err
	}
	if t, ok := a.taskFor(delivery); ok && !a.isRepeat(delivery) {
		a.startOrTell(t)
	}
	return delivery.Challenge, nil
}

// isRepeat reports whether the event has come before. Slack sends it again when it misses the acknowledgement.
func (a *App) isRepeat(delivery eventDelivery) bool {
	id := delivery.EventID
	if e := delivery.Event; e.Type == "app_mention" {
		// A link's preview edits the message, which mentions the bot anew under another event id.
		id = string(e.Channel) + e.TS + e.Text
	}
	return id != "" && !a.seen.first(id)
}

// taskFor returns what an event asks for, if anything.
func (a *App) taskFor(delivery eventDelivery) (task, bool) {
	e := delivery.Event
	if !e.isByAPerson() {
		return task{}, false
	}
	t := task{
		user: e.User,
		from: originIn(cmp.Or(e.UserTeam, e.Team), delivery.TeamID, delivery.EnterpriseID),
		way:  e.Type,
	}
	switch {
	case e.Type == "app_home_opened" && e.Tab == "home":
		t.do = func(ctx context.Context) error { return a.showHome(ctx, e.User) }
	case e.Type == "app_mention":
		// Slack hides a private message in a thread that has not begun, so it goes where the person is reading.
		private := a.workspace.forOnly(e.User, e.Channel, e.ThreadTS)
		t.private = private
		t.do = func(ctx context.Context) error { return a.answerMention(ctx, e, private) }
	case e.Type == "message" && e.ChannelType == "im":
		// In another organization's workspace it is to their own copy of the bot, where this one cannot post.
		host := origin{team: delivery.TeamID, org: delivery.EnterpriseID}
		if host.standing(a.workspace.identity.Load()) != outsider {
			t.private = a.workspace.inChannel(e.Channel, e.ThreadTS)
		}
		t.do = func(ctx context.Context) error { return a.answerDirectMessage(ctx, e) }
	default:
		return task{}, false
	}
	return t, true
}

// answerMention answers in the mention's thread. A failure goes privately, as does a reply that Slack refuses there.
func (a *App) answerMention(ctx context.Context, e event, private sender) error {
	r, ok := a.converse(ctx, e, commands.Caller{User: e.User, Channel: e.Channel, Public: true})
	if !ok {
		return a.workspace.answer(ctx, r, private)
	}
	thread := cmp.Or(e.ThreadTS, e.TS)
	err := a.workspace.answer(ctx, r, a.workspace.inChannel(e.Channel, thread))
	if errors.Is(err, deliver.ErrUndeliverable) {
		return a.workspace.answer(ctx, r, private)
	}
	return err
}

func (a *App) answerDirectMessage(ctx context.Context, e event) error {
	const noFiles = "hjob does not open files in Slack. Paste the text, or run hjob diagnose FILE in a terminal."
	send := a.workspace.inChannel(e.Channel, e.ThreadTS)
	isOnlyAFile := e.Subtype == fileShare && strings.TrimSpace(e.Text) == ""
	if isOnlyAFile {
		return a.workspace.answer(ctx, reply.Message(noFiles), send)
	}
	r, _ := a.converse(ctx, e, commands.Caller{User: e.User, Channel: e.Channel})
	return a.workspace.answer(ctx, r, send)
}

// verbsOfAJob are those that need a job to be named.
var verbsOfAJob = []string{"diagnose", "logs", "history", "compare"}

// converse runs the command in a mention or a direct message.
func (a *App) converse(ctx context.Context, e event, caller commands.Caller) (r reply.Reply, ok bool) {
	command, leadIn := commandIn(e.Text, a.workspace.identity.Load().UserID)
	request, parseErr := commands.Parse(command)
	// In "daily_orders is stuck, @hjob why?" the job is before the mention.
	isBareVerb := len(request.Args) == 0 && e.ThreadTS == "" && slices.Contains(verbsOfAJob, request.Verb)
	mayLackJob := request.Verb == "ask" || isBareVerb
	if leadIn != "" && mayLackJob {
		request, parseErr = commands.Parse(command + " " + leadIn)
	}
	request.Caller = caller
	request.Thread = e.ThreadTS
	return a.run(ctx, request, parseErr)
}

func (a *App) showHome(ctx context.Context, user alert.Recipient) error {
	r, _ := a.run(ctx, commands.Request{Verb: "home", Caller: commands.Caller{User: user}}, nil)
	blocks := blockkit.Render(r, blockkit.Options{Home: true}).Blocks
	request := slack.PublishViewContextRequest{
		UserID: string(user),
		View:   slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: blocks}},
	}
	_, err := ask(ctx,
		func() (*slack.ViewResponse, error) { return a.workspace.api.PublishViewContext(ctx, request) },
		func(published *slack.ViewResponse) bool { return published.ID != "" })
	return err
}
