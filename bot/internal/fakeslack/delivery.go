package fakeslack

import (
	"context"
	"errors"
	"fmt"
)

// ErrLateAck means that the app did not acknowledge a delivery in time.
var ErrLateAck = errors.New("the app did not acknowledge in time")

// A deliveryKind is the type of a Socket Mode envelope.
type deliveryKind string

const (
	kindCommand     deliveryKind = "slash_commands"
	kindInteraction deliveryKind = "interactive"
	kindEvent       deliveryKind = "events_api"
)

// A delivery is something that a person did, ready to send in either mode.
type delivery struct {
	kind      deliveryKind
	payload   object
	scopes    []string // without which the app would not be told
	channel   string
	ts        string
	responder *responder
	retry     int
}

// An acknowledgement is the app's immediate answer: JSON, plain text or nothing.
type acknowledgement struct {
	body   []byte
	isJSON bool
}

// An actor is the person behind a delivery.
type actor struct{ user, team string }

// A DeliveryOption changes who a delivery comes from.
type DeliveryOption func(*actor)

// FromTeam makes a delivery carry another workspace's id.
func FromTeam(id string) DeliveryOption {
	return func(a *actor) { a.team = id }
}

func newActor(user string, opts []DeliveryOption) actor {
	a := actor{user: user, team: TeamID}
	for _, opt := range opts {
		opt(&a)
	}
	return a
}

// act builds a delivery under the lock, and sends it.
func (s *Server) act(ctx context.Context, a actor, build func() (delivery, error)) (*Exchange, error) {
	d, err := s.prepare(a, build)
	if err != nil {
		return nil, err
	}
	return s.deliver(ctx, d)
}

// prepare turns down what could not happen in Slack. A user whom the workspace
// does not list may act, as a guest from another one can.
func (s *Server) prepare(a actor, build func() (delivery, error)) (delivery, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a.user == "" {
		return delivery{}, errors.New("a delivery needs a user")
	}
	if u := s.users[a.user]; u != nil && u.deactivated {
		return delivery{}, fmt.Errorf("%s is deactivated", a.user)
	}
	d, err := build()
	if err != nil {
		return delivery{}, err
	}
	if f := s.needScopes(d.scopes...); f != nil {
		return delivery{}, fmt.Errorf("the app would not be told: %s", f.reason)
	}
	return d, nil
}

func (s *Server) deliver(ctx context.Context, d delivery) (*Exchange, error) {
	e := &Exchange{Channel: d.channel, TS: d.ts, EventID: d.payload.text("event_id"), server: s, delivery: d}
	if d.responder != nil {
		e.ResponseURL = d.responder.url
	}
	send := s.sendEnvelope
	s.mu.Lock()
	if s.app != nil {
		send = s.app.send
	}
	s.mu.Unlock()

	ctx, cancel := context.WithTimeoutCause(ctx, s.ackTimeout, ErrLateAck)
	defer cancel()
	start := s.now()
	ack, err := send(ctx, d)
	e.AckTook = s.now().Sub(start)

	s.mu.Lock()
	defer s.unlockAndWake()
	var f *failure
	switch status, badStatus := errors.AsType[statusError](err); {
	case e.AckTook > s.ackTimeout, err != nil && errors.Is(context.Cause(ctx), ErrLateAck):
		f = refuse("operation_timeout", "no acknowledgement of %s within %v", d.kind, s.ackTimeout)
		s.record(MethodAck, d.channel, f)
		return e, fmt.Errorf("%w: the limit is %v", ErrLateAck, s.ackTimeout)
	case badStatus:
		f = refuse("dispatch_failed", "%v", status)
	case err != nil:
		return e, fmt.Errorf("delivering %s: %w", d.kind, err)
	default:
		e.AckReply, f = s.acceptAck(d, ack)
	}
	if s.record(MethodAck, d.channel, f) != nil {
		return e, fmt.Errorf("the acknowledgement was refused: %s: %s", f.code, f.reason)
	}
	return e, nil
}

// acceptAck posts the message in an acknowledgement, if it holds one.
func (s *Server) acceptAck(d delivery, ack acknowledgement) (*Message, *failure) {
	var args arguments
	var f *failure
	switch {
	case len(ack.body) == 0:
	case ack.isJSON:
		args, f = jsonArguments(ack.body)
	case d.kind == kindCommand:
		args = arguments{"text": string(ack.body)}
	}
	if f != nil || !hasContent(args) {
		return nil, f
	}
	if d.kind != kindCommand {
		return nil, refuse("ignored_payload", "only a command's acknowledgement can carry a message")
	}
	m, f := s.reply(d.responder, args)
	if f != nil {
		return nil, f
	}
	return &m, nil
}
