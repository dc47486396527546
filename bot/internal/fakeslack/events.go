package fakeslack

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Mention sends an app_mention and waits for the acknowledgement. The text is
// sent as given, after a mention of the bot if it holds none. threadTS is empty
// outside a thread.
func (s *Server) Mention(
	ctx context.Context, user, channel, threadTS, text string, opts ...DeliveryOption,
) (*Exchange, error) {
	if !strings.Contains(text, "<@"+BotUserID) {
		text = strings.TrimSuffix("<@"+BotUserID+"> "+text, " ")
	}
	a := newActor(user, opts)
	return s.act(ctx, a, func() (delivery, error) {
		if c := s.channels[channel]; !c.Member || c.Archived {
			return delivery{}, fmt.Errorf("the app would not be told: %s is archived, or the bot is not in it", channel)
		}
		event := s.written(a, Message{Channel: channel, ThreadTS: threadTS, Text: text})
		event["type"] = "app_mention"
		return s.event(a, event, "app_mentions:read"), nil
	})
}

// DirectMessage sends a message.im and waits for the acknowledgement.
func (s *Server) DirectMessage(ctx context.Context, user, text string, opts ...DeliveryOption) (*Exchange, error) {
	return s.writeDirectly(ctx, newActor(user, opts), "", text)
}

// DirectReply is DirectMessage in the thread of one of the bot's direct messages.
func (s *Server) DirectReply(ctx context.Context, user, threadTS, text string) (*Exchange, error) {
	return s.writeDirectly(ctx, newActor(user, nil), threadTS, text)
}

func (s *Server) writeDirectly(ctx context.Context, a actor, threadTS, text string) (*Exchange, error) {
	return s.act(ctx, a, func() (delivery, error) {
		event := s.written(a, Message{Channel: s.openDM(a.user), ThreadTS: threadTS, Text: text})
		event["channel_type"] = "im"
		return s.event(a, event, "im:history"), nil
	})
}

// OpenHome sends an app_home_opened and waits for the acknowledgement.
func (s *Server) OpenHome(ctx context.Context, user string, opts ...DeliveryOption) (*Exchange, error) {
	a := newActor(user, opts)
	return s.act(ctx, a, func() (delivery, error) {
		event := object{
			"type":     "app_home_opened",
			"user":     user,
			"channel":  s.openDM(user),
			"tab":      "home",
			"event_ts": s.newTS(),
		}
		if h, ok := s.homes[user]; ok {
			event["view"] = h.wire()
		}
		return s.event(a, event), nil
	})
}

// Redeliver sends an event again under the same id, marked as a retry, as Slack
// does when it has missed the acknowledgement.
func (s *Server) Redeliver(ctx context.Context, e *Exchange) (*Exchange, error) {
	d := e.delivery
	if d.kind != kindEvent {
		return nil, errors.New("only events are sent again")
	}
	d.retry++
	return s.deliver(ctx, d)
}

// written returns the event for a message that a person, or another bot, has just written.
func (s *Server) written(a actor, m Message) object {
	m.TS = s.newTS()
	s.allowReplies(m.Channel, m.TS, m.ThreadTS)
	event := m.wireFrom(a.user)
	event["channel"] = m.Channel
	event["team"] = a.team
	event["event_ts"] = m.TS
	if u := s.users[a.user]; u != nil && u.bot {
		event["bot_id"] = "B" + u.id[1:]
	}
	return event
}

func (s *Server) event(a actor, event object, scopes ...string) delivery {
	payload := object{
		"type":       "event_callback",
		"api_app_id": appID,
		"event":      event,
		"event_id":   s.newID("Ev"),
		"event_time": s.now().Unix(),
	}
	s.placeEvent(payload, event, a)
	return delivery{
		kind: kindEvent, scopes: scopes, channel: event.text("channel"), ts: event.text("ts"), payload: payload,
	}
}
