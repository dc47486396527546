package fakeslack

import (
	"cmp"
	"context"
	"encoding/json"
	"unicode/utf8"
)

const (
	maxViewBytes       = 250_000
	maxPrivateMetadata = 3000
)

// A view is the part of a Home tab that the app writes.
type view struct {
	Type            string          `json:"type"`
	Blocks          json.RawMessage `json:"blocks"`
	CallbackID      string          `json:"callback_id"`
	PrivateMetadata string          `json:"private_metadata"`
}

type home struct {
	view
	id, hash string
}

// Home returns a user's Home tab, if the app has published one. Only User and
// Blocks are set; the result can be read and clicked like any message.
func (s *Server) Home(user string) (Message, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, ok := s.homes[user]
	if !ok {
		return Message{}, false
	}
	return Message{User: user, Blocks: h.Blocks, isHome: true}, true
}

// WaitHome waits until a user's Home tab matches. A nil match takes any.
func (s *Server) WaitHome(ctx context.Context, user string, match func(Message) bool) (Message, error) {
	var found Message
	err := s.wait(ctx, "the Home tab of "+user, func() bool {
		m, ok := s.Home(user)
		if !ok || (match != nil && !match(m)) {
			return false
		}
		found = m
		return true
	})
	return found, err
}

func (s *Server) publishHome(args arguments) (object, *failure) {
	if f := args.require("user_id", "view"); f != nil {
		return nil, f
	}
	user := args["user_id"]
	h := s.homes[user]
	var v view
	switch err := json.Unmarshal([]byte(args["view"]), &v); {
	case s.tabs.HomeOff:
		return nil, refuse("not_enabled", "the app's Home tab is off")
	case !s.isActive(user):
		return nil, refuse("invalid_arguments", "%s is not an active user", user)
	case err != nil:
		return nil, refuse("invalid_arguments", "the view is malformed: %v", err)
	case v.Type != "home":
		return nil, refuse("invalid_arguments", "the view's type is %q, not home", v.Type)
	case utf8.RuneCountInString(v.CallbackID) > maxID:
		return nil, refuse("invalid_arguments", "callback_id has over %d characters", maxID)
	case utf8.RuneCountInString(v.PrivateMetadata) > maxPrivateMetadata:
		return nil, refuse("invalid_arguments", "private_metadata has over %d characters", maxPrivateMetadata)
	case len(args["view"]) > maxViewBytes:
		return nil, refuse("view_too_large", "the view has %d bytes; the limit is %d", len(args["view"]), maxViewBytes)
	case cmp.Or(args["hash"], h.hash) != h.hash:
		return nil, refuse("hash_conflict", "the view has changed since hash %s", args["hash"])
	}
	if f := s.checkHomeBlocks(v.Blocks); f != nil {
		return nil, f
	}
	if h.id == "" {
		h.id = s.newID("V")
	}
	h.view = v
	h.hash = s.newTS()
	s.homes[user] = h
	return object{"view": h.wire()}, nil
}

func (h home) wire() object {
	return object{
		"id": h.id, "team_id": TeamID, "app_id": appID, "bot_id": botID, "type": "home", "hash": h.hash,
		"blocks": h.Blocks, "callback_id": h.CallbackID, "private_metadata": h.PrivateMetadata,
	}
}
