package blockkit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/commands/reply"
)

func muteInMenu(label, name string) reply.Button {
	return reply.Button{Label: label, Verb: "mute", Args: []string{name, label}, InMenu: true}
}

func actionOf(b fakeslack.Button) Action {
	action := Action{ID: b.ActionID}
	if b.InMenu {
		action.Chosen.Value = b.Value
	} else {
		action.Value = b.Value
	}
	return action
}

func TestEveryCommandComesBackWholeFromAMenu(t *testing.T) {
	longest := "name:" + strings.Repeat("n", 200)
	link := reply.Button{Label: "Open", URL: "http://rm/app?a=1&b=2", InMenu: true}
	short := func(count int) []reply.Button {
		var buttons []reply.Button
		for i := range count {
			buttons = append(buttons, muteInMenu(fmt.Sprint(i), "orders"))
		}
		return buttons
	}
	for name, c := range map[string]struct {
		buttons []reply.Button
		want    string
	}{
		"a full menu":             {append(short(4), link), "[… 0 | 1 | 2 | 3 | Open]"},
		"a link gives way":        {append([]reply.Button{link}, short(5)...), "Open\n[… 0 | 1 | 2 | 3 | 4]"},
		"too many commands":       {short(6), "[5] [… 0 | 1 | 2 | 3 | 4]"},
		"one command twice":       {append(short(1), short(1)...), "[0] [… 0]"},
		"a button after the menu": {append(short(1), reply.Button{Label: "b", Verb: "top"}), "[b] [… 0]"},
		"the longest name": {
			[]reply.Button{muteInMenu("a", longest), muteInMenu("b", "orders"), muteInMenu("c", longest), link},
			"[… a | b | c | Open]",
		},
		"a long name in Japanese": {[]reply.Button{muteInMenu("a", strings.Repeat("売", 66))}, "[… a]"},
		"a long query":            {[]reply.Button{muteInMenu("a", strings.Repeat("x", 150)+` < "b" & \`)}, "[… a]"},
		"a name that escapes swell": {
			[]reply.Button{muteInMenu("a", strings.Repeat("<", 200)), muteInMenu("b", "orders")},
			"[a] [… b]",
		},
		"two long names": {[]reply.Button{muteInMenu("a", longest), muteInMenu("b", longest+"2")}, "[b] [… a]"},
	} {
		t.Run(name, func(t *testing.T) {
			r := reply.Message("text")
			r.Buttons = c.buttons
			message := post(t, newFake(t), r)
			if got := strings.TrimPrefix(message.Visible(), "text\n"); got != c.want {
				t.Errorf("got %s", got)
			}
			sent := map[string]reply.Button{}
			for _, button := range c.buttons {
				sent[button.Label] = reply.Button{Verb: button.Verb, Args: button.Args}
			}
			for _, b := range message.Buttons() {
				got, isCommand := actionOf(b).Button()
				if diff := cmp.Diff(sent[b.Label], got); diff != "" || isCommand == (b.URL == link.URL) {
					t.Errorf("%s, a command: %t\n%s", b.Label, isCommand, diff)
				}
			}
		})
	}
}

func TestAChoiceThatHasLostItsSubjectDoesNothing(t *testing.T) {
	action := Action{ID: menuPrefix}
	action.Chosen.Value = `{"v":"mute","a":["1d"],"s":true}`
	if button, isCommand := action.Button(); isCommand {
		t.Errorf("%+v", button)
	}
}
