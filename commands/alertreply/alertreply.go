// Package alertreply words alerts for Slack. It reads no store and asks no server:
// a message depends only on what it is given, and shows error text only to a recipient who may see it.
package alertreply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// Message is the alerts that go to one recipient together.
type Message struct {
	Alerts []alert.Alert // at least one
	To     alert.Recipient
	// Unfound holds, by alert key, the owners whom Slack does not know. The queue's channel is told about them.
	Unfound  map[string][]alert.Recipient
	Clusters yarn.Clusters // for links to Hadoop's pages

	Troubles map[string]Trouble // by alert key
	Rights   Rights
}

// Reply words the message.
func (m Message) Reply() reply.Reply {
	var r reply.Reply
	if m.Alerts[0].Kind == alert.Suggestion {
		r.Add(reply.Headline, m.suggestionsHeadline())
	}
	for _, a := range m.Alerts {
		switch {
		case a.Kind == alert.Suggestion:
			addSuggestion(&r, a)
		case a.IsNote():
			r.Add(reply.Text, words.InSlack(a.Headline))
		case a.Kind == alert.Digest:
			addDigest(&r, a)
		case a.Kind == alert.Incident:
			m.addIncident(&r, a)
		default:
			m.addJobAlert(&r, a)
		}
		if m.To == a.QueueChannel {
			r.Add(reply.Note, m.ownerNote(a))
		}
	}
	if len(m.Alerts) == 1 {
		r.Buttons = m.buttonsFor(m.Alerts[0])
	} else {
		r.Buttons = detailsOfEachName(m.Alerts)
	}
	return r
}

func (m Message) suggestionsHeadline() string {
	suggestions := units.Plural(len(m.Alerts), "suggestion")
	if m.To.IsUser() {
		return suggestions + " for your jobs"
	}
	return suggestions + " for this channel's jobs"
}

func addSuggestion(r *reply.Reply, a alert.Alert) {
	r.Add(reply.Heading, a.Headline)
	r.Add(reply.Detail, words.InSlack(a.Action))
	r.AddCode(a.Lines...)
	r.Add(reply.Note, strings.Join(a.Details, " "))
	r.Add(reply.Note, a.JobID)
}

// olderHeadingMark starts the headings of a digest that an earlier release left in the outbox.
const olderHeadingMark = "\x01"

func addDigest(r *reply.Reply, a alert.Alert) {
	r.Add(reply.Headline, a.Headline)
	lineKind := reply.Detail // until the first heading
	for i, stored := range a.Details {
		line, marked := strings.CutPrefix(stored, olderHeadingMark)
		switch {
		case marked || slices.Contains(a.Headings, i):
			r.Add(reply.Heading, line)
			lineKind = reply.Item
		case slices.Contains(a.Code, i):
			r.AddCode(strings.Split(line, "\n")...)
		default:
			r.AddSpans(lineKind, words.WithMentions(line, a.Mentions[i])...)
		}
	}
}

func (m Message) addIncident(r *reply.Reply, a alert.Alert) {
	r.Add(reply.Headline, a.Headline)
	m.addTrouble(r, a)
	for i, detail := range a.Details {
		// An incident's owners are its culprit's, and its first detail names the culprit.
		if i == 0 && len(a.Owners) > 0 {
			r.AddSpans(reply.Text, withOwners(detail, a.Owners)...)
		} else {
			r.Add(reply.Text, detail)
		}
	}
	addAction(r, a)
}

func withOwners(culprit string, owners []alert.Recipient) []reply.Span {
	spans := []reply.Span{{Text: culprit + " It belongs to"}}
	for _, owner := range owners {
		spans = append(spans, reply.Span{Text: " "}, words.Who(owner))
	}
	return append(spans, reply.Span{Text: "."})
}

func (m Message) addJobAlert(r *reply.Reply, a alert.Alert) {
	r.Add(reply.Headline, a.Headline)
	r.Add(reply.Note, words.Dots(
		jobOf(a),
		words.Optional(a.Queue != "", "queue "+a.Queue),
		words.Optional(len(m.Clusters) > 1, a.Cluster),
	))
	// A failure's fix follows from its error, and its details are background. Other alerts' details lead up to
	// their action, and a stuck task's last words can fill a screen.
	if a.Kind == alert.Failed {
		m.addTrouble(r, a)
		addAction(r, a)
		addDetails(r, a)
		return
	}
	addDetails(r, a)
	addAction(r, a)
	m.addTrouble(r, a)
}

// jobOf keeps the id of the run before from passing for that of a run that has not started.
func jobOf(a alert.Alert) string {
	if a.Kind == alert.Missing && a.JobID != "" {
		return "last run " + a.JobID
	}
	return a.JobID
}

func addDetails(r *reply.Reply, a alert.Alert) {
	for _, detail := range a.Details {
		r.Add(reply.Text, detail)
	}
}

func addAction(r *reply.Reply, a alert.Alert) {
	r.Add(reply.Heading, words.InSlack(a.Action))
	r.AddCode(a.Lines...)
}

// ownerNote tells a queue's channel when no owner has heard of an alert.
func (m Message) ownerNote(a alert.Alert) string {
	if len(a.Owners) == 0 && a.Follows == "" {
		return noOwnerNote(a)
	}
	var unfound []string
	for _, owner := range m.Unfound[a.Key] {
		unfound = append(unfound, string(owner))
	}
	if len(unfound) == 0 {
		return ""
	}
	return fmt.Sprintf("Its owner, %s, was not found in Slack and has not been told.", strings.Join(unfound, " and "))
}

func noOwnerNote(a alert.Alert) string {
	argument, canBeTyped := syntax.Quote(syntax.Exactly(a.Name))
	if !canBeTyped {
		argument = a.JobID
	}
	user := cmp.Or(a.User, "unknown")
	return fmt.Sprintf("hjob knows no owner for it (Hadoop user %s). /hjob claim %s makes it yours.", user, argument)
}
