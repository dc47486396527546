package fakeslack

import (
	"cmp"
	"strings"
)

// A Channel is a public or private channel.
type Channel struct {
	ID       string
	Name     string
	Private  bool
	Member   bool // the bot has joined it
	Archived bool
	ReadOnly bool // the bot may show a person a message there, and post none
}

// AddChannel adds a channel, or replaces the one with that id and keeps its messages.
func (s *Server) AddChannel(c Channel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.channels[c.ID] = c
}

// UpdateChannel changes a channel. It panics if the channel was never added.
func (s *Server) UpdateChannel(id string, change func(*Channel)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.channels[id]
	if !ok {
		panic("fakeslack: no channel " + id)
	}
	change(&c)
	s.channels[id] = c
}

// openDM returns the id of the bot's direct messages with a user.
func (s *Server) openDM(user string) string {
	if s.dms[user] == "" {
		s.dms[user] = s.newID("D")
	}
	return s.dms[user]
}

// dmUser returns the person at the other end of a channel, if it is one of the bot's DMs.
func (s *Server) dmUser(channel string) string {
	for user, id := range s.dms {
		if id == channel {
			return user
		}
	}
	return ""
}

func (s *Server) channelID(channelOrUser string) string {
	return cmp.Or(s.dms[channelOrUser], channelOrUser)
}

// channelName is the name in a delivery, where Slack hides those of private conversations.
func (s *Server) channelName(id string) string {
	switch c, known := s.channels[id]; {
	case known && !c.Private:
		return c.Name
	case strings.HasPrefix(id, "D"):
		return "directmessage"
	default:
		return "privategroup"
	}
}

func (s *Server) visibleChannel(id string) (Channel, *failure) {
	c, ok := s.channels[id]
	switch {
	case !ok:
		return c, refuse("channel_not_found", "the bot knows no channel %q", id)
	case c.Private && !c.Member:
		return c, refuse("channel_not_found", "%s is private and the bot is not in it", id)
	}
	return c, nil
}

// checkWritable refuses a channel that the bot cannot write in. Some methods
// reach a public channel without joining it, given chat:write.public.
func (s *Server) checkWritable(id string, reachesPublic bool) *failure {
	if user := s.dmUser(id); user != "" {
		return s.checkRecipient(user)
	}
	switch c, f := s.visibleChannel(id); {
	case f != nil:
		return f
	case c.Archived:
		return refuse("is_archived", "%s is archived", id)
	case c.Member:
		return nil
	case reachesPublic && s.hasScope(scopePublic):
		return s.needScopes(scopePublic)
	default:
		return refuse("not_in_channel", "the bot has not joined %s", id)
	}
}

func (s *Server) checkRecipient(id string) *failure {
	switch {
	case s.tabs.MessagesOff:
		return refuse("messages_tab_disabled", "the app's Messages tab is off")
	case !s.isActive(id):
		return refuse("channel_not_found", "%s is not an active user", id)
	case s.users[id].bot:
		return refuse("cannot_dm_bot", "%s is a bot", id)
	}
	return nil
}

// destination returns the channel for a post to a channel or a user.
func (s *Server) destination(id string) (string, *failure) {
	if s.users[id] == nil {
		return id, s.checkWritable(id, true)
	}
	if f := s.checkRecipient(id); f != nil {
		return "", f
	}
	return s.openDM(id), nil
}

func (s *Server) conversationInfo(args arguments) (object, *failure) {
	id := args["channel"]
	if user := s.dmUser(id); user != "" {
		if f := s.needScopes("im:read"); f != nil {
			return nil, f
		}
		return object{"channel": object{"id": id, "is_im": true, "user": user}}, nil
	}
	c, f := s.visibleChannel(id)
	if f != nil {
		return nil, f
	}
	scope := "channels:read"
	if c.Private {
		scope = "groups:read"
	}
	if f := s.needScopes(scope); f != nil {
		return nil, f
	}
	return object{"channel": object{
		"id": c.ID, "name": c.Name, "is_channel": true,
		"is_private": c.Private, "is_member": c.Member, "is_archived": c.Archived,
	}}, nil
}

func (s *Server) openConversation(args arguments) (object, *failure) {
	id := cmp.Or(args["users"], s.dmUser(args["channel"]))
	switch u := s.users[id]; {
	case id == "" && args["channel"] != "":
		return nil, refuse("channel_not_found", "%s is not one of the bot's direct messages", args["channel"])
	case id == "":
		return nil, refuse("users_list_not_supplied", "neither users nor channel was given")
	case strings.Contains(id, ","):
		return nil, refuse("too_many_users", "the fake has no group direct messages")
	case u == nil:
		return nil, refuse("user_not_found", "no user %q", id)
	case u.deactivated:
		return nil, refuse("user_disabled", "%s is deactivated", id)
	case u.bot:
		return nil, refuse("cannot_dm_bot", "%s is a bot", id)
	}
	wasOpen := s.dms[id] != ""
	channel := object{"id": s.openDM(id)}
	if args.isTrue("return_im") {
		channel["is_im"] = true
		channel["user"] = id
	}
	return object{"channel": channel, "no_op": wasOpen, "already_open": wasOpen}, nil
}
