package blockkit

import (
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/commands/reply"
)

// writer gathers neighbouring texts into one rich_text block, and neighbouring notes into one context block,
// since a message may have few blocks. Starting either kind ends the other.
type writer struct {
	options Options
	room    room

	blocks  []slack.Block
	rich    []slack.RichTextElement        // of the rich_text block being written
	section []slack.RichTextSectionElement // of its section being written
	notes   []string                       // of the context block being written
	inPart  bool                           // a heading or a table has begun one
}

func write(r reply.Reply, options Options, room room) []slack.Block {
	w := writer{options: options, room: room}
	for _, block := range r.Blocks[:min(room.blocks, len(r.Blocks))] {
		w.block(block)
	}
	if room.blocks < len(r.Blocks) {
		w.note("The rest does not fit in a message. hjob in a terminal shows it all.")
	}
	w.endRichText()
	w.endNotes()
	w.buttons(r.Buttons)
	return w.blocks
}

func (w *writer) block(block reply.Block) {
	if block.Kind == reply.Note {
		w.note(reply.Plain(block.Spans...))
		return
	}
	if block.Kind == reply.Picture && w.options.ImageID == "" {
		w.note(block.Chart.Alt)
		return
	}
	w.endNotes()
	switch block.Kind {
	case reply.Headline, reply.Heading:
		w.heading(block)
	case reply.Code:
		w.code(block.Lines)
	case reply.Item:
		w.item(func() { w.spans(block.Spans, false) })
	case reply.Tabular:
		w.table(block.Table)
	case reply.Picture:
		w.image(block.Chart.Alt)
	default:
		w.newLine()
		w.spans(block.Spans, false)
	}
}

func (w *writer) note(text string) {
	w.endRichText()
	w.notes = append(w.notes, w.clean(text))
}

func (w *writer) heading(block reply.Block) {
	w.endRichText()
	// Slack leaves no room between blocks, so without a line one part runs into the next.
	if w.inPart {
		w.blocks = append(w.blocks, slack.NewDividerBlock())
	}
	w.inPart = block.Kind == reply.Heading || w.options.Home
	if w.options.Home && block.Kind == reply.Headline {
		title := plaintext.Shorten(reply.Plain(block.Spans...), maxHeader)
		w.blocks = append(w.blocks, slack.NewHeaderBlock(plain(title)))
		return
	}
	w.spans(block.Spans, true)
}

func (w *writer) code(lines []string) {
	cleaned := make([]string, len(lines))
	for i, line := range lines {
		cleaned[i] = plaintext.Shorten(plaintext.Indented(line), w.room.textBytes)
	}
	text := plaintext.Shorten(strings.Join(cleaned, "\n"), maxText)
	w.endSection()
	w.rich = append(w.rich, &slack.RichTextPreformatted{
		Type:     slack.RTEPreformatted,
		Elements: []slack.RichTextSectionElement{slack.NewRichTextSectionTextElement(text, nil)},
	})
}

func (w *writer) image(alt string) {
	w.endRichText()
	file := &slack.SlackFileObject{ID: w.options.ImageID}
	w.blocks = append(w.blocks, slack.NewImageBlockSlackFile(file, plaintext.Shorten(alt, maxAlt), "", nil))
}

func (w *writer) spans(spans []reply.Span, bold bool) {
	for _, span := range spans {
		w.span(span, bold)
	}
}

func (w *writer) span(span reply.Span, bold bool) {
	switch {
	case span.Mention != "":
		w.section = append(w.section, mention(span.Mention))
	case span.Link && span.Text != "":
		w.section = append(w.section, slack.NewRichTextSectionLinkElement(span.Text, "", nil))
	default:
		w.text(w.cleanInside(span.Text), bold)
	}
}

// mention tells what an id is by its first letter.
func mention(id string) slack.RichTextSectionElement {
	switch id[0] {
	case 'U', 'W':
		return slack.NewRichTextSectionUserElement(id, nil)
	case 'S':
		return slack.NewRichTextSectionUserGroupElement(id)
	}
	return slack.NewRichTextSectionChannelElement(id, nil)
}

func (w *writer) clean(text string) string {
	return plaintext.Shorten(plaintext.OneLine(text), w.room.textBytes)
}

// cleanInside keeps a span's outer spaces, which part it from its neighbours.
func (w *writer) cleanInside(text string) string {
	cleaned := w.clean(text)
	if cleaned != "" && strings.HasSuffix(text, " ") {
		cleaned += " "
	}
	if strings.HasPrefix(text, " ") {
		cleaned = " " + cleaned
	}
	return cleaned
}

// text joins runs of one style, since every element costs some thirty bytes.
func (w *writer) text(text string, bold bool) {
	if text == "" {
		return
	}
	if last := w.lastText(); last != nil {
		sameStyle := (last.Style != nil) == bold
		if sameStyle && len(last.Text)+len(text) <= maxText {
			last.Text += text
			return
		}
	}
	var style *slack.RichTextSectionTextStyle
	if bold {
		style = &slack.RichTextSectionTextStyle{Bold: true}
	}
	w.section = append(w.section, slack.NewRichTextSectionTextElement(text, style))
}

// lastText returns nil unless the section ends in text.
func (w *writer) lastText() *slack.RichTextSectionTextElement {
	if len(w.section) == 0 {
		return nil
	}
	last, _ := w.section[len(w.section)-1].(*slack.RichTextSectionTextElement)
	return last
}

func (w *writer) newLine() {
	if len(w.section) > 0 {
		w.text("\n", false)
	}
}

func (w *writer) endSection() {
	if len(w.section) > 0 {
		w.rich = append(w.rich, slack.NewRichTextSection(w.section...))
		w.section = nil
	}
}

func (w *writer) endRichText() {
	w.endSection()
	if len(w.rich) > 0 {
		w.blocks = append(w.blocks, slack.NewRichTextBlock("", w.rich...))
		w.rich = nil
	}
}

func (w *writer) endNotes() {
	text := strings.TrimSpace(strings.Join(w.notes, "\n"))
	if text != "" {
		w.blocks = append(w.blocks, slack.NewContextBlock("", plain(plaintext.Shorten(text, maxText))))
	}
	w.notes = nil
}
