package fakeslack

import (
	"encoding/json"
	"unicode/utf8"
)

const (
	maxText       = 40_000 // Slack cuts a longer text short
	maxUpdateText = 4_000  // chat.update refuses a longer one
)

func hasContent(args arguments) bool {
	hasText := args["text"] != "" || args["markdown_text"] != ""
	return hasText || !isEmptyList(args["blocks"]) || !isEmptyList(args["attachments"])
}

func isEmptyList(text string) bool {
	var items []json.RawMessage
	return text == "" || (json.Unmarshal([]byte(text), &items) == nil && len(items) == 0)
}

// compose checks the content of a message, by whichever path it came, and
// returns it without a place.
func (s *Server) compose(args arguments) (Message, *failure) {
	switch {
	case !hasContent(args):
		return Message{}, refuse("no_text", "the message has neither text nor blocks")
	case !isEmptyList(args["attachments"]):
		return Message{}, refuse("invalid_attachments", "the fake cannot check attachments")
	case args["markdown_text"] != "":
		return Message{}, refuse("invalid_arguments", "the fake cannot check markdown_text")
	}
	m := Message{
		Text:      args["text"],
		linkNames: args.isTrue("link_names") || args["parse"] == "full",
		unstyled:  args["mrkdwn"] == "false",
	}
	if utf8.RuneCountInString(m.Text) > maxText {
		m.Text = string([]rune(m.Text)[:maxText])
	}
	if !isEmptyList(args["blocks"]) {
		m.Blocks = json.RawMessage(args["blocks"])
		if f := s.checkMessageBlocks(m.Blocks); f != nil {
			return Message{}, f
		}
	}
	return m, nil
}

// composeIn is compose for a new message in a channel, and perhaps a thread.
func (s *Server) composeIn(channel string, args arguments) (Message, *failure) {
	m, f := s.compose(args)
	if f != nil {
		return Message{}, f
	}
	m.Channel = channel
	m.ThreadTS, f = s.findThread(channel, args["thread_ts"])
	return m, f
}
