package fakeslack

import "context"

// DirectReply is DirectMessage in the thread of one of the bot's direct messages.
func (s *Server) DirectReply(ctx context.Context, user, threadTS, text string) (*Exchange, error) {
	a := newActor(user, nil)
	return s.act(ctx, a, func() (delivery, error) {
		event := s.written(a, Message{Channel: s.openDM(user), ThreadTS: threadTS, Text: text})
		event["channel_type"] = "im"
		return s.event(a, event, "im:history"), nil
	})
}
