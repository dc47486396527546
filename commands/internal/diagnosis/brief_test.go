package diagnosis

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// wantText fails unless a text holds each part in order, and none of those that start with "!".
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		if unwanted, isUnwanted := strings.CutPrefix(part, "!"); isUnwanted {
			if strings.Contains(text, unwanted) {
				t.Errorf("%q is in:\n%s", unwanted, text)
			}
			continue
		}
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", part, text)
		}
		rest = after
	}
}

func TestWhatEachViewLeavesToTheDetails(t *testing.T) {
	const counts = "Indicators: 1 flagged, 1 ok, 1 skipped"
	found := analyzer.Diagnosis{Indicators: []analyzer.Indicator{
		{ID: "left-out", Status: analyzer.Skipped},
		{ID: "fine", Status: analyzer.OK},
		{ID: "raised", Status: analyzer.Flagged},
	}}
	for i := range 6 {
		found.Findings = append(found.Findings, analyzer.Finding{
			Rule:     "gc",
			Severity: analyzer.Warning,
			Summary:  fmt.Sprint("fault ", i),
			Action:   fmt.Sprint("Fix ", i),
			Evidence: fmt.Sprint("Proof ", i),
		})
	}
	for name, test := range map[string]struct {
		view    View
		isKnown bool
		want    []string
	}{
		"on a phone": {
			isKnown: true,
			want:    []string{"Proof 0", "Fix 1", "Fault 1", "!Proof 1", counts, "raised", "!fine", "see Details"},
		},
		"pasted into Slack, with no button": {want: []string{"Proof 1", counts, "!fine", "--details"}},
		"in a terminal": {
			view:    View{Terminal: true},
			isKnown: true,
			want:    []string{"Proof 1", counts, "raised", "!fine", "!left-out", "--details", "every indicator"},
		},
		"the details, whose end Slack may cut": {
			view:    View{Details: true},
			isKnown: true,
			want:    []string{"Proof 1", counts, "raised", "fine", "left-out", "Proof 5", "!--details"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := caseOf(analyzer.Succeeded, found)
			c.Known = test.isKnown
			test.view.Zone = time.UTC
			wantText(t, textOf(c.Reply(test.view)), test.want...)
		})
	}
}

func TestAFailureLeadsWithItsErrorAndItsLog(t *testing.T) {
	c := caseOf(analyzer.Failed, analyzer.Diagnosis{
		Failure:  &analyzer.Failure{Logs: "yarn logs"},
		Findings: []analyzer.Finding{{Rule: failureRule, Action: "Mend it", Quote: "KeyError", Evidence: "Map 3."}},
	})
	c.Known = true
	wantText(t, textOf(c.Reply(View{Zone: time.UTC})), "Mend it", "KeyError", "Map 3.", "yarn logs")

	c.readsLogs = true
	brief := c.Reply(View{Zone: time.UTC})
	wantText(t, textOf(brief), "KeyError", "!yarn logs")
	if first := brief.Buttons[0]; first.Label != "Log" || first.InMenu {
		t.Errorf("%+v", brief.Buttons)
	}
	wantText(t, textOf(c.Reply(View{Details: true, Zone: time.UTC})), "yarn logs")
}
