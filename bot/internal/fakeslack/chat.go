package fakeslack

import "unicode/utf8"

func (s *Server) postMessage(args arguments) (object, *failure) {
	channel, f := s.destination(args["channel"])
	if f != nil {
		return nil, f
	}
	if s.channels[channel].ReadOnly {
		return nil, refuse("restricted_action", "only some people may post in %s", channel)
	}
	if f := s.throttleChannel(channel); f != nil {
		return nil, f
	}
	m, f := s.composeIn(channel, args)
	if f != nil {
		return nil, f
	}
	m = s.post(m)
	result := object{"channel": m.Channel, "ts": m.TS, "message": m.wire()}
	if m.Text != args["text"] {
		result["warning"] = "message_truncated"
	}
	return result, nil
}

func (s *Server) postEphemeral(args arguments) (object, *failure) {
	if f := args.require("channel", "user"); f != nil {
		return nil, f
	}
	channel, f := s.destination(args["channel"])
	if f != nil {
		return nil, f
	}
	reader := args["user"]
	dmUser := s.dmUser(channel)
	isAnothersDM := dmUser != "" && dmUser != reader
	if !s.isActive(reader) || isAnothersDM {
		return nil, refuse("user_not_in_channel", "%s is not in %s", reader, channel)
	}
	m, f := s.composeIn(channel, args)
	if f != nil {
		return nil, f
	}
	m.Ephemeral = true
	m.User = reader
	m = s.post(m)
	s.noteAnswer(m)
	return object{"message_ts": m.TS}, nil
}

func (s *Server) updateMessage(args arguments) (object, *failure) {
	old, f := s.ownMessage(args, "cant_update_message")
	if f != nil {
		return nil, f
	}
	if n := utf8.RuneCountInString(args["text"]); n > maxUpdateText {
		return nil, refuse("msg_too_long", "the text has %d characters; an update may have %d", n, maxUpdateText)
	}
	content, f := s.compose(args)
	if f != nil {
		return nil, f
	}
	// Blocks without text keep the old text, but text without blocks deletes the blocks.
	if content.Text == "" {
		content.Text = old.Text
	}
	m := s.replace(old, content)
	return object{"channel": m.Channel, "ts": m.TS, "text": m.Text, "message": m.wire()}, nil
}

func (s *Server) deleteMessage(args arguments) (object, *failure) {
	m, f := s.ownMessage(args, "cant_delete_message")
	if f != nil {
		return nil, f
	}
	s.remove(m)
	return object{"channel": m.Channel, "ts": m.TS}, nil
}

// ownMessage finds the message that a call means to change. A user id does not
// stand for a DM here, and an ephemeral message is out of reach.
func (s *Server) ownMessage(args arguments, someoneElsesCode string) (*Message, *failure) {
	key := messageKey{args["channel"], args["ts"]}
	if f := s.checkWritable(key.channel, true); f != nil {
		return nil, f
	}
	m := s.findMessage(key)
	if _, exists := s.threadOf[key]; m == nil && exists {
		return nil, refuse(someoneElsesCode, "the bot did not write %s", key.ts)
	}
	if m == nil || m.Ephemeral {
		return nil, refuse("message_not_found", "%s has no lasting message %q", key.channel, key.ts)
	}
	return m, nil
}
