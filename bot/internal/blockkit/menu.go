package blockkit

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"github.com/hjob-project/hjob/commands/reply"
)

// Slack's limits on an overflow menu. A select menu holds more options, but opens no page, and keeps
// showing the last choice.
const (
	maxOptions     = 5
	maxOptionValue = 150
	maxActionID    = 255
)

// menuPrefix starts a menu's id. The rest is its subject as a JSON string, if it has one.
const menuPrefix = "menu"

// menu is an overflow menu being filled. A job's name can be longer than an option's value, so such a name,
// the menu's subject, goes in the menu's id, which Slack sends back with each choice.
type menu struct {
	subject string // as JSON
	options []*slack.OptionBlockObject
}

// add reports false if the menu cannot hold the button.
func (m *menu) add(button reply.Button) bool {
	value, subject := m.valueOf(button)
	isRepeat := slices.ContainsFunc(m.options, func(o *slack.OptionBlockObject) bool { return o.Value == value })
	isTooLong := len(value) > maxOptionValue || len(menuPrefix+subject) > maxActionID
	hasOtherSubject := m.subject != "" && subject != m.subject
	if len(m.options) == maxOptions || isRepeat || isTooLong || hasOtherSubject {
		return false
	}
	option := slack.NewOptionBlockObject(value, plain(labelOf(button)), nil)
	option.URL = button.URL
	m.options = append(m.options, option)
	m.subject = subject
	return true
}

// valueOf returns a button's value as an option, and the subject that the menu needs with it.
func (m *menu) valueOf(button reply.Button) (value, subject string) {
	if button.URL != "" {
		return fmt.Sprint("link", len(m.options)), m.subject // Slack wants a value, though it opens the page itself
	}
	c := commandOf(button)
	if len(c.String()) <= maxOptionValue || len(c.Args) == 0 {
		return c.String(), m.subject
	}
	first, _ := json.Marshal(c.Args[0])
	c.Args = c.Args[1:]
	c.HasSubject = true
	return c.String(), string(first)
}

func (m *menu) element() slack.BlockElement {
	return slack.NewOverflowBlockElement(menuPrefix+m.subject, m.options...)
}

func subjectIn(menuID string) (subject string, found bool) {
	err := json.Unmarshal([]byte(strings.TrimPrefix(menuID, menuPrefix)), &subject)
	return subject, err == nil
}

func countInMenu(buttons []reply.Button) int {
	count := 0
	for _, button := range buttons {
		if button.InMenu {
			count++
		}
	}
	return count
}
