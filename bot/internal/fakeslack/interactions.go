package fakeslack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Click presses the first button with a label, or chooses it from a menu, in a
// message or a Home tab, and waits for the acknowledgement. The message may be
// out of date, as it is on a slow client or at a double click.
func (s *Server) Click(
	ctx context.Context, user string, m Message, label string, opts ...DeliveryOption,
) (*Exchange, error) {
	for _, b := range m.Buttons() {
		if b.Label == label {
			return s.ClickButton(ctx, user, m, b, opts...)
		}
	}
	return nil, fmt.Errorf("no button %q in %q", label, m.Visible())
}

// ClickButton is [Server.Click] for one of [Message.Buttons], where labels
// repeat. It sends b as given, so a test can also send a value of its own.
func (s *Server) ClickButton(
	ctx context.Context, user string, m Message, b Button, opts ...DeliveryOption,
) (*Exchange, error) {
	a := newActor(user, opts)
	return s.act(ctx, a, func() (delivery, error) {
		if m.User != "" && m.User != user {
			return delivery{}, fmt.Errorf("%s cannot click what only %s sees", user, m.User)
		}
		d := s.interaction("block_actions", a)
		d.payload["actions"] = []object{b.wire(s.newTS())}
		if m.isHome {
			h := s.homes[user]
			d.payload["container"] = object{"type": "view", "view_id": h.id}
			d.payload["view"] = h.wire()
			return d, nil
		}
		if !s.everPosted(m) {
			return delivery{}, errors.New("the app did not post that message")
		}
		s.locate(&d, a, m)
		d.responder.clicked = new(m.key())
		container := object{"type": "message", "channel_id": m.Channel, "message_ts": m.TS, "is_ephemeral": m.Ephemeral}
		if m.ThreadTS != "" {
			container["thread_ts"] = m.ThreadTS
		}
		d.payload["container"] = container
		if !m.Ephemeral { // Slack does not keep ephemeral messages, so it cannot send one back
			d.payload["message"] = m.wire()
		}
		return d, nil
	})
}

// Shortcut runs a message shortcut on m and waits for the acknowledgement. Pass
// one of the app's messages, or one made up for the user with Text and perhaps
// ThreadTS, Blocks and Attachments.
func (s *Server) Shortcut(
	ctx context.Context, user, channel, callbackID string, m Message, opts ...DeliveryOption,
) (*Exchange, error) {
	a := newActor(user, opts)
	return s.act(ctx, a, func() (delivery, error) {
		for _, raw := range []json.RawMessage{m.Blocks, m.Attachments} {
			if len(raw) > 0 && !json.Valid(raw) {
				return delivery{}, fmt.Errorf("the message holds invalid JSON: %s", raw)
			}
		}
		if m.Ephemeral || m.isHome {
			return delivery{}, errors.New("only a lasting message has shortcuts")
		}
		m.Channel = channel
		if m.TS == "" {
			m.TS = s.newTS()
		}
		d := s.interaction("message_action", a)
		d.scopes = []string{"commands"}
		s.locate(&d, a, m)
		d.payload["callback_id"] = callbackID
		d.payload["action_ts"] = s.newTS()
		d.payload["message_ts"] = m.TS
		if s.everPosted(m) {
			d.payload["message"] = m.wire()
		} else {
			d.payload["message"] = m.wireFrom(user)
			s.allowReplies(channel, m.TS, m.ThreadTS)
		}
		return d, nil
	})
}

func (s *Server) everPosted(m Message) bool {
	return slices.ContainsFunc(s.messages, func(posted Message) bool { return posted.key() == m.key() })
}

func (s *Server) interaction(kind string, a actor) delivery {
	payload := object{"type": kind, "api_app_id": appID, "trigger_id": s.newID("trigger-")}
	s.placeInteraction(payload, a)
	return delivery{kind: kindInteraction, payload: payload}
}

// locate ties an interaction to a message, which gives it a channel and a response URL.
func (s *Server) locate(d *delivery, a actor, m Message) {
	d.channel = m.Channel
	d.ts = m.TS
	d.responder = s.newResponder(m.Channel, a.user)
	if m.ThreadTS != "" {
		d.responder.thread = m.ThreadTS
		s.inThreads = append(s.inThreads, d.responder)
	}
	d.payload["channel"] = object{"id": m.Channel, "name": s.channelName(m.Channel)}
	d.payload["response_url"] = d.responder.url
}

func (b Button) wire(actionTS string) object {
	if b.InMenu {
		return b.wireChoice(actionTS)
	}
	o := object{
		"type": "button", "action_id": b.ActionID, "block_id": b.BlockID, "action_ts": actionTS,
		"text": object{"type": "plain_text", "text": escape.Replace(b.Label)},
	}
	if b.Value != "" {
		o["value"] = b.Value
	}
	return o
}
