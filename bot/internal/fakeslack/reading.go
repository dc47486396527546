package fakeslack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A reading is what a Slack client makes of a message.
type reading struct {
	lines    []string
	mentions []string
	links    []string
	buttons  []Button
	images   []Image
}

func (m Message) read() *reading {
	r := &reading{}
	text := r.mrkdwn(m.Text, markup{bareMentions: m.linkNames, styles: !m.unstyled})

	var blocks []object
	_ = json.Unmarshal(m.Blocks, &blocks) // checked when posted; none leaves it empty
	if len(blocks) == 0 {
		r.line(text)
	}
	for i, block := range blocks {
		r.block(block, cmp.Or(block.text("block_id"), fmt.Sprintf("auto-block-%d", i)))
	}
	return r
}

func (r *reading) line(text string) {
	if text != "" {
		r.lines = append(r.lines, text)
	}
}

func (r *reading) mention(who string) {
	if !slices.Contains(r.mentions, who) {
		r.mentions = append(r.mentions, who)
	}
}

// link notes a link and returns what it shows.
func (r *reading) link(url, label string) string {
	if label == "" {
		return url
	}
	if link := url + "|" + label; !slices.Contains(r.links, link) {
		r.links = append(r.links, link)
	}
	return label
}

func (r *reading) block(block object, id string) {
	switch block.text("type") {
	case "section", "header":
		r.line(r.element(block.child("text"), id))
		for _, field := range block.children("fields") {
			r.line(r.element(field, id))
		}
		r.line(r.element(block.child("accessory"), id))
	case "context", "actions":
		var shown []string
		for _, element := range block.children("elements") {
			shown = append(shown, r.element(element, id))
		}
		r.line(strings.Join(shown, " "))
	case "divider":
		r.line("---")
	case "image":
		r.line(r.element(block.child("title"), id))
		r.line(r.element(block, id))
	case "rich_text":
		for _, part := range block.children("elements") {
			r.richText(part)
		}
	}
}

func (r *reading) element(e object, blockID string) string {
	switch e.text("type") {
	case "plain_text":
		return unescape.Replace(e.text("text"))
	case "mrkdwn":
		return r.mrkdwn(e.text("text"), markup{bareMentions: e["verbatim"] != true, styles: true})
	case "image":
		file := e.child("slack_file")
		r.images = append(r.images, Image{
			AltText: e.text("alt_text"),
			FileID:  file.text("id"),
			URL:     cmp.Or(e.text("image_url"), file.text("url")),
		})
		return "[image: " + e.text("alt_text") + "]"
	case "button":
		b := Button{
			Label:    r.element(e.child("text"), blockID),
			ActionID: cmp.Or(e.text("action_id"), fmt.Sprintf("auto-action-%d", len(r.buttons))),
			BlockID:  blockID,
			Value:    e.text("value"),
			URL:      e.text("url"),
			Style:    e.text("style"),
		}
		r.buttons = append(r.buttons, b)
		return "[" + b.Label + "]"
	case "overflow":
		return r.menu(e, blockID)
	}
	return ""
}

func (r *reading) richText(part object) {
	if part.text("type") != "rich_text_list" {
		r.line(r.inlines(part))
		return
	}
	offset, _ := part["offset"].(float64)
	for i, item := range part.children("elements") {
		marker := "•"
		if part.text("style") == "ordered" {
			marker = fmt.Sprintf("%d.", int(offset)+i+1)
		}
		r.line(marker + " " + r.inlines(item))
	}
}

func (r *reading) inlines(parent object) string {
	var shown strings.Builder
	for _, e := range parent.children("elements") {
		shown.WriteString(r.inline(e))
	}
	return strings.TrimSuffix(shown.String(), "\n")
}

func (r *reading) inline(e object) string {
	switch kind := e.text("type"); kind {
	case "link":
		return r.link(e.text("url"), e.text("text"))
	case "user", "usergroup":
		r.mention(e.text(kind + "_id"))
		return "@" + e.text(kind+"_id")
	case "broadcast":
		r.mention("@" + e.text("range"))
		return "@" + e.text("range")
	case "channel":
		return "#" + e.text("channel_id")
	case "emoji":
		return ":" + e.text("name") + ":"
	case "date":
		return r.date(cmp.Or(e.text("fallback"), e.text("format")), e.text("url"))
	default:
		return e.text("text")
	}
}

// date returns what a date shows. With a URL, that is the label of a link.
func (r *reading) date(shown, url string) string {
	if url == "" {
		return shown
	}
	return r.link(url, shown)
}
