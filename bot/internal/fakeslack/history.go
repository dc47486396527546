package fakeslack

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

type messageKey struct{ channel, ts string }

// Forget drops the messages, refusals and response URLs so far, so that a long run can measure the
// app's memory alone. The threads of those messages stay open until it is called again.
func (s *Server) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	threads := map[messageKey]string{}
	for _, m := range s.standing() {
		// Each is a slice of its whole request.
		key := messageKey{strings.Clone(m.Channel), strings.Clone(m.TS)}
		threads[key] = strings.Clone(s.threadOf[key])
	}
	s.refusals = nil
	s.inThreads = nil
	s.messages = nil
	s.revisions = nil
	s.threadOf = threads
	s.responders = map[string]*responder{}
}

// Messages returns the app's messages as they stand, oldest first. Ephemeral
// ones are included; deleted ones, and those that people wrote, are not.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.standing()
}

// MessagesIn is [Server.Messages] for one channel, or for the direct messages with one user.
func (s *Server) MessagesIn(channelOrUserID string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	channel := s.channelID(channelOrUserID)
	return slices.DeleteFunc(s.standing(), func(m Message) bool { return m.Channel != channel })
}

// WaitMessage returns the first message that matches, among those standing now
// and every post and edit from now on.
func (s *Server) WaitMessage(ctx context.Context, match func(Message) bool) (Message, error) {
	s.mu.Lock()
	unseen := s.standing()
	seen := len(s.revisions)
	s.mu.Unlock()

	var found Message
	err := s.wait(ctx, "a message", func() bool {
		s.mu.Lock()
		unseen = append(unseen, s.revisions[seen:]...)
		seen = len(s.revisions)
		s.mu.Unlock()
		if i := slices.IndexFunc(unseen, match); i >= 0 {
			found = unseen[i]
			return true
		}
		unseen = nil
		return false
	})
	return found, err
}

func (s *Server) standing() []Message {
	return slices.DeleteFunc(slices.Clone(s.messages), func(m Message) bool { return m.Deleted })
}

// findMessage returns one of the app's standing messages, or nil. The pointer
// is good until the next post.
func (s *Server) findMessage(key messageKey) *Message {
	for i := len(s.messages) - 1; i >= 0; i-- {
		if m := &s.messages[i]; m.key() == key && !m.Deleted {
			return m
		}
	}
	return nil
}

// findThread returns the thread that a reply to ts joins: threads do not nest.
func (s *Server) findThread(channel, ts string) (string, *failure) {
	thread, ok := s.threadOf[messageKey{channel, ts}]
	if !ok && ts != "" {
		return "", refuse("thread_not_found", "%s has no message %q to reply to", channel, ts)
	}
	return thread, nil
}

// allowReplies notes a lasting message, the app's or a person's. A person may
// write in a thread that began before the test did.
func (s *Server) allowReplies(channel, ts, threadTS string) {
	thread := cmp.Or(threadTS, ts)
	s.threadOf[messageKey{channel, ts}] = thread
	if threadTS != "" {
		s.threadOf[messageKey{channel, threadTS}] = thread
	}
}

func (s *Server) post(m Message) Message {
	m.TS = s.newTS()
	if !m.Ephemeral {
		m.User = s.dmUser(m.Channel)
		s.allowReplies(m.Channel, m.TS, m.ThreadTS)
	}
	s.messages = append(s.messages, m)
	s.revisions = append(s.revisions, m)
	return m
}

// replace changes what a message says, never where it is or who sees it.
func (s *Server) replace(m *Message, content Message) Message {
	m.Text = content.Text
	m.Blocks = content.Blocks
	m.linkNames = content.linkNames
	m.unstyled = content.unstyled
	s.revisions = append(s.revisions, *m)
	return *m
}

func (s *Server) remove(m *Message) Message {
	m.Deleted = true
	delete(s.threadOf, m.key())
	return *m
}
