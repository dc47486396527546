package alertreply

import (
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/reply"
)

func oneCluster(t *testing.T) yarn.Clusters {
	settings := yarn.DefaultSettings()
	settings.Name = "prod"
	settings.ResourceManagers = []string{"http://rm"}
	settings.HistoryServer = "http://jhs"
	cluster, err := yarn.New(settings, yarn.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return yarn.Clusters{cluster}
}

func labelsOf(r reply.Reply) (shown string, inMenu []string) {
	var buttons []string
	for _, button := range r.Buttons {
		if button.InMenu {
			inMenu = append(inMenu, button.Label)
		} else {
			buttons = append(buttons, button.Label)
		}
	}
	return strings.Join(buttons, ", "), inMenu
}

func TestTheButtonsThatMatter(t *testing.T) {
	const menuHolds = 5
	asNote := func(a *alert.Alert) { a.Follows = "earlier" }
	inStreak := func(a *alert.Alert) {
		asNote(a)
		a.Streak = &alert.Streak{Runs: 3}
	}
	withoutJob := func(a *alert.Alert) {
		a.Job = analyzer.JobID{}
		a.JobID = ""
	}
	for name, c := range map[string]struct {
		kind   alert.Kind
		state  analyzer.State
		change func(*alert.Alert)
		want   string
	}{
		"a failure":              {kind: alert.Failed, want: "Log, Details, Mute 1 day"},
		"a streak's count":       {alert.Failed, analyzer.Failed, inStreak, "Log, Details, Mute 1 week"},
		"a recovery":             {alert.Failed, analyzer.Succeeded, inStreak, ""},
		"a stall":                {alert.Stalled, analyzer.Running, nil, "Log, Details, Mute 1 day"},
		"a wait to start":        {alert.Stalled, analyzer.Waiting, nil, "Top jobs, Details, Mute 1 day"},
		"moving again":           {alert.Stalled, analyzer.Running, asNote, ""},
		"a slow run":             {kind: alert.Slow, want: "Why slower?, Details, Mute 1 day"},
		"a slow run then failed": {alert.Slow, analyzer.Failed, asNote, "Log, Details, Mute 1 day"},
		"late and running":       {alert.Late, analyzer.Running, nil, "Why slower?, Details, History"},
		"late and waiting":       {alert.Late, analyzer.Waiting, nil, "Top jobs, Details, History"},
		"late and failed":        {alert.Late, analyzer.Failed, nil, "Log, Details, History"},
		"late and not started":   {kind: alert.Late, change: withoutJob, want: "History, Mute 1 day"},
		"a deadline met":         {alert.Late, analyzer.Succeeded, asNote, ""},
		"creep":                  {kind: alert.Creep, want: "History, Details"},
		"a long run":             {kind: alert.LongRunning, want: "Details, History, Mute 1 week"},
		"changed input":          {kind: alert.InputChanged, want: "History, Details, Mute 1 day"},
		"a missing run":          {kind: alert.Missing, want: "History, Mute 1 day"},
		"an overlap":             {kind: alert.Overlap, want: "Details, History, Mute 1 day"},
		"a suggestion":           {kind: alert.Suggestion, want: "Details, Not useful"},
		"an incident":            {alert.Incident, "", func(a *alert.Alert) { a.Name = "" }, "Top jobs, Details"},
		"about hjob":             {kind: alert.Blind},
	} {
		for _, to := range []alert.Recipient{"UANA", "CTEAM"} {
			a := about(c.kind)
			a.Cluster = "prod"
			a.Live = c.state == analyzer.Running || c.state == analyzer.Waiting
			if c.change != nil {
				c.change(&a)
			}
			message := Message{Alerts: []alert.Alert{a}, To: to, Clusters: oneCluster(t)}
			if c.state != "" {
				message.Troubles = map[string]Trouble{a.Key: {Job: &analyzer.Job{State: c.state}}}
			}
			shown, inMenu := labelsOf(message.Reply())
			if shown != c.want || len(inMenu) > menuHolds {
				t.Errorf("%s, to %s: %s, and in the menu %q", name, to, shown, inMenu)
			}
			canSubscribe := c.want != "" && a.Name != "" && !to.IsUser()
			if slices.Contains(inMenu, "Subscribe") != canSubscribe {
				t.Errorf("%s, to %s: the menu has %q", name, to, inMenu)
			}
		}
	}
}

func TestAChoiceBetweenJobsIsNeverInAMenu(t *testing.T) {
	var alerts []alert.Alert
	for _, name := range []string{"a", "b", "a", "c", "d"} {
		suggestion := about(alert.Suggestion)
		suggestion.Name = name
		alerts = append(alerts, suggestion)
	}
	shown, inMenu := labelsOf(Message{Alerts: alerts, To: "UANA"}.Reply())
	if shown != "Details: a, Details: b, Details: c, Details: d" || inMenu != nil {
		t.Errorf("%s, and in the menu %q", shown, inMenu)
	}
}
