package fakeslack

import (
	"io"
	"net/http"
	"slices"
	"time"
)

const (
	responseURLUses = 5
	responseURLLife = 30 * time.Minute
)

// A responder is the state behind one response URL.
type responder struct {
	url     string
	channel string
	user    string
	thread  string      // that the person acted in, if any
	clicked *messageKey // the message with the button, for a click
	expires time.Time
	uses    int
	unread  []Message // what Exchange.Next has yet to return
}

func (s *Server) newResponder(channel, user string) *responder {
	secret := s.newID("secret-")
	r := &responder{
		url:     s.baseURL + "/respond/" + secret,
		channel: channel,
		user:    user,
		expires: s.now().Add(responseURLLife),
	}
	s.responders[secret] = r
	return r
}

func (s *Server) serveResponseURL(w http.ResponseWriter, req *http.Request) {
	body, _ := io.ReadAll(req.Body) // a body cut short is refused as invalid JSON
	s.mu.Lock()
	r := s.responders[req.PathValue("secret")]
	s.mu.Unlock()
	channel := ""
	if r != nil {
		channel = r.channel
	}

	f := s.attempt(MethodResponseURL, channel, func() *failure {
		if f := s.spend(r); f != nil {
			return f.withStatus(http.StatusNotFound)
		}
		args, f := jsonArguments(body)
		if f != nil {
			return f
		}
		m, f := s.respond(r, args)
		if f == nil {
			r.unread = append(r.unread, m)
		}
		return f
	})
	if f != nil {
		f.write(w, http.StatusBadRequest)
		return
	}
	writeJSON(w, http.StatusOK, object{"ok": true})
}

// noteAnswer lets Exchange.Next return a private message in a thread, which no response URL can post.
// It answers the latest thing that the person did there.
func (s *Server) noteAnswer(m Message) {
	for _, r := range slices.Backward(s.inThreads) {
		if r.user == m.User && r.channel == m.Channel && r.thread == m.ThreadTS {
			r.unread = append(r.unread, m)
			return
		}
	}
}

// spend takes one of a response URL's uses.
func (s *Server) spend(r *responder) *failure {
	switch {
	case r == nil:
		return refuse("invalid_url", "no such response URL was given out")
	case s.now().After(r.expires):
		return refuse("expired_url", "a response URL lasts %v", responseURLLife)
	case r.uses == responseURLUses:
		return refuse("used_url", "a response URL takes %d posts", responseURLUses)
	}
	r.uses++
	return nil
}

// respond carries out a post to a response URL, and returns the message that
// it added, changed or deleted.
func (s *Server) respond(r *responder, args arguments) (Message, *failure) {
	deleting := args.isTrue("delete_original")
	replacing := args["replace_original"] != "false"
	if r.clicked == nil || (!deleting && !replacing) {
		return s.reply(r, args)
	}
	if s.findMessage(*r.clicked) == nil {
		return Message{}, refuse("message_not_found", "the clicked message is gone").withStatus(http.StatusNotFound)
	}
	switch {
	case !deleting:
		content, f := s.compose(args)
		if f != nil {
			return Message{}, f
		}
		return s.replace(s.findMessage(*r.clicked), content), nil
	case hasContent(args):
		m, f := s.reply(r, args)
		if f == nil {
			s.remove(s.findMessage(*r.clicked))
		}
		return m, f
	default:
		return s.remove(s.findMessage(*r.clicked)), nil
	}
}

// reply posts a new message where the person acted, whether or not the bot is there.
func (s *Server) reply(r *responder, args arguments) (Message, *failure) {
	if s.channels[r.channel].Archived {
		return Message{}, refuse("channel_is_archived", "%s is archived", r.channel).withStatus(http.StatusGone)
	}
	visibility := args["response_type"]
	if visibility != "" && visibility != "ephemeral" && visibility != "in_channel" {
		return Message{}, refuse("invalid_payload", "response_type %q is neither ephemeral nor in_channel", visibility)
	}
	if visibility != "in_channel" {
		delete(args, "thread_ts") // Slack ignores it, and shows the message in the channel
	}
	m, f := s.composeIn(r.channel, args)
	if f != nil {
		return Message{}, f
	}
	if visibility != "in_channel" {
		m.Ephemeral = true
		m.User = r.user
	}
	return s.post(m), nil
}
