package fakeslack

import (
	"cmp"
	"fmt"
	"strings"
)

// The documented limits of an overflow menu, in items or characters.
const (
	maxMenuOptions = 5
	maxOptionText  = 75
	maxOptionValue = 150
)

func (c *blockCheck) menu(n node, actionIDs map[string]bool) {
	n.allow("action_id", "options", "confirm")
	n.uniqueID("action_id", actionIDs)
	if n.has("confirm") {
		c.confirmation(n.field("confirm"))
	}
	values := map[string]bool{}
	for _, option := range n.field("options").items(1, maxMenuOptions) {
		c.option(option, values)
	}
}

func (c *blockCheck) option(n node, values map[string]bool) {
	n.allow("text", "value", "description", "url")
	if n.has("type") {
		n.fault("invalid additional property: type")
	}
	c.plainText(n.field("text"), maxOptionText)
	if n.has("description") {
		c.plainText(n.field("description"), maxOptionText)
	}
	if n.has("url") {
		n.field("url").url()
	}
	value := n.field("value").text(maxOptionValue)
	if values[value] {
		n.field("value").fault("value %q already exists", value)
	}
	values[value] = true
}

func (r *reading) menu(e object, blockID string) string {
	actionID := cmp.Or(e.text("action_id"), fmt.Sprintf("auto-action-%d", len(r.buttons)))
	var labels []string
	for _, option := range e.children("options") {
		b := Button{
			Label:    r.element(option.child("text"), blockID),
			ActionID: actionID,
			BlockID:  blockID,
			Value:    option.text("value"),
			URL:      option.text("url"),
			InMenu:   true,
		}
		r.buttons = append(r.buttons, b)
		labels = append(labels, b.Label)
	}
	return "[… " + strings.Join(labels, " | ") + "]"
}

// wireChoice returns the action of a choice from a menu. Unlike a button's, it has no value of its own.
func (b Button) wireChoice(actionTS string) object {
	return object{
		"type":      "overflow",
		"action_id": b.ActionID,
		"block_id":  b.BlockID,
		"action_ts": actionTS,
		"selected_option": object{
			"text":  object{"type": "plain_text", "text": escape.Replace(b.Label)},
			"value": b.Value,
		},
	}
}
