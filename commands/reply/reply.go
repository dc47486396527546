// Package reply is what a command says, apart from where it is shown. It holds
// no markup: every piece of text is literal, whoever wrote it, and a renderer keeps it so.
package reply

import (
	"fmt"
	"strings"
)

// Reply is a message. Its first block carries the point.
type Reply struct {
	Blocks  []Block
	Buttons []Button `json:",omitempty"`
}

// Kind is how a block is shown.
type Kind string

// The kinds of block.
const (
	Headline Kind = "headline" // the verdict
	Heading  Kind = "heading"  // starts a part
	Text     Kind = "text"
	Detail   Kind = "detail" // belongs to the heading above it
	Item     Kind = "item"   // one of a list under that heading
	Code     Kind = "code"   // lines to copy, under that heading
	Note     Kind = "note"   // small print
	Tabular  Kind = "table"
	Picture  Kind = "chart"
)

// Block is one piece of a reply.
type Block struct {
	Kind  Kind
	Spans []Span   `json:",omitempty"`
	Lines []string `json:",omitempty"`
	Table *Table   `json:",omitempty"`
	Chart *Chart   `json:",omitempty"`
}

// Span is a run of text, or a Slack user, group or channel by its id.
type Span struct {
	Text    string `json:",omitempty"`
	Mention string `json:",omitempty"`
	Link    bool   `json:",omitempty"` // Text is an address that hjob made
}

// Button runs a command as whoever presses it, or opens a page.
type Button struct {
	Label string
	Verb  string            `json:",omitempty"`
	Args  []string          `json:",omitempty"`
	Flags map[string]string `json:",omitempty"`
	URL   string            `json:",omitempty"`
	// InMenu is true of one that is seldom needed, and so goes in a menu after the others.
	InMenu bool `json:",omitempty"`
}

// Add appends a block of text, unless it is empty.
func (r *Reply) Add(kind Kind, text string) {
	if text != "" {
		r.AddSpans(kind, Span{Text: text})
	}
}

// Addf is Add with a format.
func (r *Reply) Addf(kind Kind, format string, args ...any) {
	r.Add(kind, fmt.Sprintf(format, args...))
}

// AddSpans appends a block of text and mentions.
func (r *Reply) AddSpans(kind Kind, spans ...Span) {
	r.Blocks = append(r.Blocks, Block{Kind: kind, Spans: spans})
}

// AddCode appends lines to copy, if there are any.
func (r *Reply) AddCode(lines ...string) {
	if len(lines) > 0 {
		r.Blocks = append(r.Blocks, Block{Kind: Code, Lines: lines})
	}
}

// Plain returns the spans as text, with a mention as its id.
func Plain(spans ...Span) string {
	var text strings.Builder
	for _, span := range spans {
		text.WriteString(span.Text + span.Mention)
	}
	return text.String()
}

// Message returns a reply of one line.
func Message(text string) Reply {
	var r Reply
	r.Add(Text, text)
	return r
}
