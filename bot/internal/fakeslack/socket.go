package fakeslack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets   = 10
	maxAckBytes  = 20<<10 - 1
	writeTimeout = 5 * time.Second
)

var errNotConnected = errors.New("the app has no Socket Mode connection; see WaitConnected and UseHTTP")

// A socket is one Socket Mode connection.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
	retired bool // told to disconnect; guarded by Server.mu
}

func (c *socket) write(message object) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	if err := c.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	return c.conn.WriteMessage(websocket.TextMessage, encode(message))
}

// WaitConnected waits until the app has a Socket Mode connection that takes
// deliveries. After DropSockets or RequestRefresh, that means a new one.
func (s *Server) WaitConnected(ctx context.Context) error {
	return s.wait(ctx, "a Socket Mode connection", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.newestSocket() != nil
	})
}

// DropSockets cuts every Socket Mode connection without warning.
func (s *Server) DropSockets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sockets {
		_ = c.conn.Close()
	}
	s.sockets = nil
}

// RequestRefresh sends every connection the refresh_requested disconnect that
// Slack sends every few hours. They get no more deliveries, but can still
// acknowledge earlier ones.
func (s *Server) RequestRefresh() { s.Disconnect("refresh_requested") }

// Disconnect is [Server.RequestRefresh] with any of Slack's reasons: warning,
// refresh_requested or link_disabled.
func (s *Server) Disconnect(reason string) {
	s.mu.Lock()
	sockets := slices.Clone(s.sockets)
	for _, c := range sockets {
		c.retired = true
	}
	s.mu.Unlock()
	for _, c := range sockets {
		_ = c.write(object{"type": "disconnect", "reason": reason}) // a broken one is as good as told
	}
}

// newestSocket returns the connection for the next delivery, or nil. Slack
// picks any; the newest is repeatable, and lets a second instance steal them all.
func (s *Server) newestSocket() *socket {
	for _, c := range slices.Backward(s.sockets) {
		if !c.retired {
			return c
		}
	}
	return nil
}

func (s *Server) openConnection(arguments) (object, *failure) {
	ticket := s.newID("ticket-")
	s.tickets[ticket] = true
	return object{"url": "ws" + strings.TrimPrefix(s.baseURL, "http") + "/link/" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	// The handshake holds the lock, so the app never sees a connection that deliveries do not.
	s.mu.Lock()
	defer s.unlockAndWake()
	ticket := r.PathValue("ticket")
	var f *failure
	switch {
	case s.isClosed():
		panic(http.ErrAbortHandler)
	case !s.tickets[ticket]:
		f = refuse("invalid_ticket", "a URL from apps.connections.open works once")
	case len(s.sockets) == maxSockets:
		f = refuse("too_many_websockets", "an app may have %d connections", maxSockets)
	}
	if s.record("apps.connections.open", "", f) != nil {
		f.write(w, http.StatusForbidden)
		return
	}
	delete(s.tickets, ticket)

	// Clients send api.slack.com as their origin; the ticket is the credential.
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	c := &socket{conn: conn}
	s.sockets = append(s.sockets, c)
	// If this fails, so does the first read, which cleans up.
	_ = c.write(object{"type": "hello", "num_connections": len(s.sockets), "connection_info": object{"app_id": appID}})

	gone := make(chan struct{})
	s.workers.Go(func() { c.ping(s.pingInterval, gone) })
	s.workers.Go(func() {
		defer close(gone)
		s.readAcks(c)
	})
}

// ping keeps the client from deciding that the connection is dead.
func (c *socket) ping(interval time.Duration, gone <-chan struct{}) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for c.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) == nil {
		select {
		case <-ticker.C:
		case <-gone:
			return
		}
	}
}

func (s *Server) readAcks(c *socket) {
	for {
		_, frame, err := c.conn.ReadMessage()
		if err != nil {
			break
		}
		s.mu.Lock()
		s.record(MethodAck, "", s.routeAck(frame))
		s.mu.Unlock()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == c })
	_ = c.conn.Close()
}

// routeAck hands an acknowledgement to its delivery. Slack drops a bad one
// silently, so the delivery then times out.
func (s *Server) routeAck(frame []byte) *failure {
	if len(frame) > maxAckBytes {
		return refuse("ack_too_large", "the acknowledgement has %d bytes; the limit is %d", len(frame), maxAckBytes)
	}
	var ack struct {
		EnvelopeID string          `json:"envelope_id"`
		Payload    json.RawMessage `json:"payload"`
	}
	if json.Unmarshal(frame, &ack) != nil || s.acks[ack.EnvelopeID] == nil {
		return refuse("unknown_envelope", "%s acknowledges nothing that was sent", frame)
	}
	select {
	case s.acks[ack.EnvelopeID] <- acknowledgement{body: ack.Payload, isJSON: true}:
	default: // a repeat does no harm
	}
	return nil
}

func (s *Server) sendEnvelope(ctx context.Context, d delivery) (acknowledgement, error) {
	acked := make(chan acknowledgement, 1)
	s.mu.Lock()
	c := s.newestSocket()
	id := s.newID("envelope-")
	s.acks[id] = acked
	s.mu.Unlock()
	if c == nil {
		return acknowledgement{}, errNotConnected
	}

	envelope := object{
		"type":                     d.kind,
		"envelope_id":              id,
		"payload":                  d.payload,
		"accepts_response_payload": d.kind == kindCommand,
	}
	if d.retry > 0 {
		envelope["retry_attempt"] = d.retry
		envelope["retry_reason"] = "timeout"
	}
	if err := c.write(envelope); err != nil {
		return acknowledgement{}, err
	}
	select {
	case ack := <-acked:
		return ack, nil
	case <-s.closed:
		return acknowledgement{}, errClosed
	case <-ctx.Done():
		return acknowledgement{}, ctx.Err()
	}
}
