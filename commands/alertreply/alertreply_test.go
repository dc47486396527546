package alertreply

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/reply"
)

func linesOf(r reply.Reply) []string {
	var lines []string
	for _, block := range r.Blocks {
		lines = append(lines, string(block.Kind)+": "+reply.Plain(block.Spans...)+strings.Join(block.Lines, "\n"))
	}
	return lines
}

func about(kind alert.Kind) alert.Alert {
	return alert.Alert{
		Key:          "key",
		Kind:         kind,
		Job:          analyzer.JobID{Epoch: 1, Number: 2},
		JobID:        "job_1_0002",
		Name:         "orders",
		Headline:     "It went wrong.",
		QueueChannel: "CQUEUE",
	}
}

func TestADigestsHeadings(t *testing.T) {
	want := []string{"headline: The week.", "heading: Fixes", "item: a", "heading: Slower", "item: b"}
	for name, stored := range map[string]string{
		"this release's": `{"details": ["Fixes", "a", "Slower", "b"], "headings": [0, 2]}`,
		"an earlier one": `{"details": ["\u0001Fixes", "a", "\u0001Slower", "b"]}`,
	} {
		digest := alert.Alert{Kind: alert.Digest, Headline: "The week."}
		if err := json.Unmarshal([]byte(stored), &digest); err != nil {
			t.Fatal(err)
		}
		got := Message{Alerts: []alert.Alert{digest}, To: "CQUEUE"}.Reply()
		if diff := cmp.Diff(want, linesOf(got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestOnlyTheQueuesChannelIsToldThatNoOwnerHeard(t *testing.T) {
	const (
		noOwner = "note: hjob knows no owner for it (Hadoop user unknown). /hjob claim orders makes it yours."
		unfound = "note: Its owner, a@x and b@x, was not found in Slack and has not been told."
	)
	both := []alert.Recipient{"a@x", "b@x"}
	for name, c := range map[string]struct {
		to              alert.Recipient
		owners, unfound []alert.Recipient
		follows         string
		note            string
	}{
		"no owner":                 {to: "CQUEUE", note: noOwner},
		"no owner, elsewhere":      {to: "COTHER"},
		"no owner, in a thread":    {to: "CQUEUE", follows: "earlier"},
		"owners who were found":    {to: "CQUEUE", owners: both},
		"owners who were not":      {to: "CQUEUE", owners: both, unfound: both, note: unfound},
		"those, to another person": {to: "UBO", owners: both, unfound: both},
	} {
		a := about(alert.Failed)
		a.Owners = c.owners
		a.Follows = c.follows
		message := Message{Alerts: []alert.Alert{a}, To: c.to, Unfound: map[string][]alert.Recipient{a.Key: c.unfound}}
		lines := linesOf(message.Reply())
		note := lines[len(lines)-1]
		if !strings.Contains(note, "owner") {
			note = ""
		}
		if note != c.note {
			t.Errorf("%s: %q", name, lines)
		}
	}
}

func TestAButtonActsOnOneNameEvenIfThatIsAGlob(t *testing.T) {
	a := about(alert.Failed)
	a.Name = "*"
	var selectors []string
	for _, button := range (Message{Alerts: []alert.Alert{a}, To: "CTEAM"}).Reply().Buttons {
		if button.Verb == "mute" || button.Verb == "subscribe" {
			selectors = append(selectors, button.Args[0])
		}
	}
	if !slices.Equal(selectors, []string{"name:*", "name:*", "name:*"}) {
		t.Errorf("%q", selectors)
	}
}
