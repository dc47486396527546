package blockkit

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/commands/reply"
)

// Slack's limits on buttons.
const (
	maxButtons = 25
	maxValue   = 2000
	maxURL     = 3000
	maxLabel   = 75
)

// command is a button's value. Buttons stay in Slack for years, so every release must read this form.
type command struct {
	Verb  string            `json:"v"`
	Args  []string          `json:"a,omitempty"`
	Flags map[string]string `json:"f,omitempty"`
	// HasSubject is true in a menu if the first argument is left out of Args, and is in the menu's id.
	HasSubject bool `json:"s,omitempty"`
}

func commandOf(button reply.Button) command {
	return command{Verb: button.Verb, Args: button.Args, Flags: button.Flags}
}

func (c command) String() string {
	value, _ := json.Marshal(c) // it holds only text
	return string(value)
}

// buttons writes the buttons, and then a menu. What the menu cannot hold is shown as a button, so nothing is lost.
func (w *writer) buttons(all []reply.Button) {
	var more menu
	var shown []reply.Button
	isCrowded := countInMenu(all) > maxOptions
	for _, button := range all {
		switch {
		case len(button.URL) > maxURL:
		case button.InMenu && isCrowded && button.URL != "":
			// A link works as well in the text, which leaves its place to a command.
			w.newLine()
			w.section = append(w.section, slack.NewRichTextSectionLinkElement(button.URL, labelOf(button), nil))
		case !button.InMenu || !more.add(button):
			shown = append(shown, button)
		}
	}
	w.endRichText()

	elements := buttonsOf(shown)
	if len(more.options) > 0 {
		elements = append(elements[:min(len(elements), maxButtons-1)], more.element())
	}
	if len(elements) > 0 {
		w.blocks = append(w.blocks, slack.NewActionBlock("", elements...))
	}
}

// buttonsOf leaves out a button that is too long for Slack, since a shortened command would do something else.
func buttonsOf(buttons []reply.Button) []slack.BlockElement {
	var elements []slack.BlockElement
	for i, button := range buttons[:min(len(buttons), maxButtons)] {
		element := slack.NewButtonBlockElement(fmt.Sprint("b", i), "", plain(labelOf(button)))
		if button.URL != "" {
			element.URL = button.URL
		} else {
			element.Value = commandOf(button).String()
		}
		if len(element.Value) <= maxValue {
			elements = append(elements, element)
		}
	}
	return elements
}

func labelOf(button reply.Button) string {
	return plaintext.Shorten(plaintext.OneLine(button.Label), maxLabel)
}

// Action is what Slack says of a click on a button, or of a choice from a menu.
type Action struct {
	ID     string `json:"action_id"`
	Value  string
	Chosen struct{ Value string } `json:"selected_option"`
}

// Button returns the command that was asked for. What only opens a page has none.
func (a Action) Button() (reply.Button, bool) {
	var pressed command
	err := json.Unmarshal([]byte(cmp.Or(a.Value, a.Chosen.Value)), &pressed)
	if err != nil || pressed.Verb == "" {
		return reply.Button{}, false
	}
	if pressed.HasSubject {
		subject, found := subjectIn(a.ID)
		if !found {
			return reply.Button{}, false
		}
		pressed.Args = append([]string{subject}, pressed.Args...)
	}
	return reply.Button{Verb: pressed.Verb, Args: pressed.Args, Flags: pressed.Flags}, true
}
