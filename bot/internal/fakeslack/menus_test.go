package fakeslack_test

import (
	"fmt"
	"strings"
	"testing"
)

func inMenu(options ...string) string {
	return inActions(`{"type":"overflow","action_id":"more","options":[` + strings.Join(options, ",") + `]}`)
}

func option(value string) string { return fmt.Sprintf(`{"text":%s,"value":%q}`, plainX, value) }

func labelled(kind, label string) string {
	return fmt.Sprintf(`{"text":{"type":%q,"text":%q},"value":"v"}`, kind, label)
}

func TestMenusKeepToSlacksLimits(t *testing.T) {
	five := []string{option("a"), option("b"), option("c"), option("d"), option("e")}
	for name, c := range map[string]struct {
		blocks  string
		isTaken bool
	}{
		"five options":         {inMenu(five...), true},
		"six options":          {inMenu(append(five, option("f"))...), false},
		"no option":            {inMenu(), false},
		"the longest value":    {inMenu(option(strings.Repeat("é", 150))), true},
		"a longer value":       {inMenu(option(strings.Repeat("é", 151))), false},
		"one value twice":      {inMenu(option("a"), option("a")), false},
		"the longest label":    {inMenu(labelled("plain_text", strings.Repeat("é", 75))), true},
		"a longer label":       {inMenu(labelled("plain_text", strings.Repeat("é", 76))), false},
		"a label with markup":  {inMenu(labelled("mrkdwn", "x")), false},
		"a link":               {inMenu(`{"text":` + plainX + `,"value":"v","url":"https://example.com"}`), true},
		"a link with no value": {inMenu(`{"text":` + plainX + `,"url":"https://example.com"}`), false},
		"a link to nowhere":    {inMenu(`{"text":` + plainX + `,"value":"v","url":"jobs"}`), false},
		"an id that a button has": {
			inActions(button(`"action_id":"a"`) + `,{"type":"overflow","action_id":"a","options":[` + option("v") + `]}`),
			false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			want := "invalid_blocks"
			if c.isTaken {
				want = ""
			}
			equal(t, inProcess(t).postBlocks(c.blocks), want)
		})
	}
}
