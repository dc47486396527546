// Package blockkit writes a reply as Slack blocks. All text goes into rich_text
// and plain_text, which Slack never parses, so a job's name can neither mention
// anyone nor become a link. Whatever the reply holds, the result is within Slack's limits.
package blockkit

import (
	"encoding/json"
	"strings"

	"github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/bot/internal/term"
	"github.com/hjob-project/hjob/commands/reply"
)

// Slack's limits, or a little under.
const (
	// Slack refuses a message at about 13,000 characters of blocks, though it documents no such limit.
	maxBytes  = 11_000
	maxBlocks = 50
	maxText   = 2900
	maxHeader = 150
	maxAlt    = 1900
	maxRows   = 200 // of a table; this one is hjob's own
)

// Message is a reply as Slack takes it.
type Message struct {
	Text   string // for notifications and screen readers; escaped
	Blocks []slack.Block
}

// Options are how a reply is to be shown.
type Options struct {
	ImageID string // the uploaded chart; without it the chart is told in words
	Home    bool   // for the Home tab, where headlines are hjob's own words and divide the page
	Plain   bool   // as text alone, for when Slack refuses the blocks
}

// Render writes a reply. If that is too large it shortens long texts, then tables, and then leaves out the end.
func Render(r reply.Reply, options Options) Message {
	if options.Plain {
		return Message{Text: asText(r)}
	}
	text := notification(r)
	room := room{lists: true, textBytes: maxText, rows: maxRows, blocks: len(r.Blocks)}
	for {
		blocks := write(r, options, room)
		if fits(blocks) {
			return Message{Text: text, Blocks: blocks}
		}
		if !room.shrink() {
			r = reply.Message(text) // even its first block and its buttons are too much
		}
	}
}

// asText is the reply as a terminal would show it, cut to one text.
func asText(r reply.Reply) string {
	var all strings.Builder
	_ = term.Write(&all, r, false) // a Builder does not fail
	start := all.String()[:min(all.Len(), maxText)]
	return slackutilsx.EscapeMessage(strings.ToValidUTF8(start, ""))
}

// notification is the reply's first block, which carries its point.
func notification(r reply.Reply) string {
	const longest = 500
	if len(r.Blocks) == 0 {
		return ""
	}
	point := plaintext.OneLine(reply.Plain(r.Blocks[0].Spans...))
	return slackutilsx.EscapeMessage(plaintext.Shorten(point, longest))
}

func fits(blocks []slack.Block) bool {
	encoded, _ := json.Marshal(blocks) // they hold only text
	return len(encoded) <= maxBytes && len(blocks) <= maxBlocks
}

// room is how much of a reply is written.
type room struct {
	lists     bool // rows and items are in lists, which indent wrapped lines, at some forty bytes each
	textBytes int  // of each text
	rows      int  // of each table
	blocks    int  // from the start
}

// shrink gives up a little of what is missed least. It reports false when there is no more to give.
func (r *room) shrink() bool {
	const (
		shortText  = 400
		shortTable = 8
	)
	switch {
	case r.lists:
		r.lists = false
	case r.textBytes > shortText:
		r.textBytes /= 2
	case r.rows > shortTable:
		r.rows = r.rows * 4 / 5
	case r.blocks > 1:
		r.blocks = r.blocks * 9 / 10
	default:
		return false
	}
	return true
}

func plain(text string) *slack.TextBlockObject {
	return slack.NewTextBlockObject(slack.PlainTextType, text, false, false)
}
