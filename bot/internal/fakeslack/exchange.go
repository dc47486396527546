package fakeslack

import (
	"context"
	"errors"
	"time"
)

// An Exchange is one delivery to the app, and what came of it.
//
// A call that returns an Exchange returns it even with an error, once the
// delivery has been tried: the app can still answer after a late
// acknowledgement, and an event can be sent again.
type Exchange struct {
	Channel     string        // where the person acted; empty for a click on a Home tab
	TS          string        // the message written or acted on, if any
	EventID     string        // for events
	ResponseURL string        // for commands, shortcuts and clicks in messages
	AckTook     time.Duration // from sending to acknowledgement
	AckReply    *Message      // the message in a command's acknowledgement, if any

	server   *Server
	delivery delivery
}

// Next waits for the next accepted post to the response URL, and returns the
// message that it added, replaced or deleted. Refused posts are passed over,
// since the app may try again. In a thread, the person's next ephemeral message
// there counts too.
func (e *Exchange) Next(ctx context.Context) (Message, error) {
	s := e.server
	r := e.delivery.responder
	if r == nil {
		return Message{}, errors.New("this delivery had no response URL")
	}
	var next Message
	err := s.wait(ctx, "a post to the response URL", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(r.unread) == 0 {
			return false
		}
		next = r.unread[0]
		r.unread = r.unread[1:]
		return true
	})
	return next, err
}
