package fakeslack

import (
	"encoding/json"
	"strings"
)

// A Message is a message or a Home tab at one moment. Later edits do not change it.
type Message struct {
	Channel   string
	User      string // who sees it, for a direct message, an ephemeral one or a Home tab
	TS        string
	ThreadTS  string
	Ephemeral bool
	Deleted   bool   // set only by Exchange.Next, for a post that did nothing but delete
	Text      string // the top-level text; beside blocks, it shows only in notifications
	Blocks    json.RawMessage
	FileIDs   []string // the uploads that it shares

	// Attachments is for the message given to [Server.Shortcut]. The app's own have none.
	Attachments json.RawMessage

	isHome    bool
	linkNames bool // a bare @here in Text is live
	unstyled  bool // *bold* and the like in Text show as typed
}

// A Button is a button in a message, or an option in one of its menus.
type Button struct {
	Label    string
	ActionID string
	BlockID  string
	Value    string
	URL      string
	Style    string
	InMenu   bool // ActionID is then the menu's
}

// An Image is an image block or element.
type Image struct {
	AltText string
	FileID  string // for an upload given by id
	URL     string // for any other
}

// Visible returns what a reader sees: the blocks, or without them the text.
// Each block, field, rich-text section and list item starts a line.
//
// Markup is applied, so *bold* loses its stars and a link shows its label.
// Entities are decoded everywhere but in rich text. Mentions read @U1 and #C1,
// a date reads as its fallback, a button as [Label], a menu as
// [… One | Two], an image as [image: alt text] and a divider as ---.
func (m Message) Visible() string { return strings.Join(m.read().lines, "\n") }

// Notifies returns each live mention once, in order, from the top-level text
// and the blocks: a user's or group's id, or @here, @channel or @everyone.
func (m Message) Notifies() []string { return m.read().mentions }

// Links returns each live link that has a label, as "URL|label", from the
// top-level text and the blocks. A bare URL hides nothing, and is left out.
func (m Message) Links() []string { return m.read().links }

// Buttons returns the buttons and the options of menus, in reading order. Like
// Slack, it makes up the ids that the app left out.
func (m Message) Buttons() []Button { return m.read().buttons }

// Images returns the images in reading order.
func (m Message) Images() []Image { return m.read().images }

func (m Message) key() messageKey { return messageKey{m.Channel, m.TS} }

// wire returns one of the app's messages as Slack's payloads hold it.
func (m Message) wire() object {
	o := m.wireFrom(BotUserID)
	o["bot_id"] = botID
	o["app_id"] = appID
	return o
}

func (m Message) wireFrom(author string) object {
	o := object{"type": "message", "user": author, "ts": m.TS, "text": m.Text}
	if m.ThreadTS != "" {
		o["thread_ts"] = m.ThreadTS
	}
	if len(m.Blocks) > 0 {
		o["blocks"] = m.Blocks
	}
	if len(m.Attachments) > 0 {
		o["attachments"] = m.Attachments
	}
	return o
}
