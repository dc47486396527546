package commands

import (
	"errors"
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func alertsVerb() Verb {
	changesFlag := Flag{Name: "changes", Help: "list who muted or claimed what, instead"}
	return Verb{
		Name:    "alerts",
		Usage:   "[NAME]",
		Summary: "List the alerts that were sent, and why the others were not",
		Group:   aboutAlerts,
		Flags:   []Flag{sinceFlag("all"), limitFlag, clusterFlag, changesFlag},
		run:     alerts,
	}
}

type deliveryStatus string

const (
	deliverySent    deliveryStatus = "sent"
	deliveryWaiting deliveryStatus = "waiting"
	deliveryFailed  deliveryStatus = "failed"
)

// phrase comes before the recipient.
func (s deliveryStatus) phrase() string {
	switch s {
	case deliverySent:
		return "sent to "
	case deliveryWaiting:
		return "waiting for "
	}
	return "not sent to "
}

type deliveryData struct {
	To     alert.Recipient `json:"to"`
	Status deliveryStatus  `json:"status"`
	Reason string          `json:"reason,omitempty"`
}

type alertData struct {
	JobID      string            `json:"job_id,omitempty"`
	Kind       alert.Kind        `json:"kind"`
	At         int64             `json:"at_ms"`
	Name       string            `json:"name,omitempty"`
	Cluster    string            `json:"cluster,omitempty"`
	Rule       string            `json:"rule,omitempty"`
	Summary    string            `json:"summary"`
	To         []alert.Recipient `json:"to,omitempty"`
	FollowUp   bool              `json:"follow_up,omitempty"`
	Withheld   string            `json:"withheld,omitempty"`
	Deliveries []deliveryData    `json:"deliveries,omitempty"`
	// OwnersNotTold is why a failure went only to those who asked for every one.
	OwnersNotTold string `json:"owners_not_told,omitempty"`
}

func alertDataOf(a alert.Alert) alertData {
	return alertData{
		JobID:    a.JobID,
		Kind:     a.Kind,
		At:       jsonform.Instant(a.At),
		Name:     a.Name,
		Cluster:  a.Cluster,
		Rule:     a.Rule,
		Summary:  a.Headline,
		To:       a.To,
		FollowUp: a.Follows != "",
		Withheld: a.Withheld,
	}
}

const allJobs alert.Selector = "*"

// jobOfAlert returns as much of an alert's job as a selector needs.
func jobOfAlert(a alert.Alert) *analyzer.Job {
	return &analyzer.Job{ID: a.Job, User: a.User, Queue: a.Queue, Series: analyzer.Series{Name: a.Name}}
}

func alerts(c *call) (Result, error) {
	limit, limitErr := c.limit(10)
	since, sinceErr := c.since("all")
	err := errors.Join(limitErr, sinceErr)
	if err != nil {
		return Result{}, err
	}
	if c.isSet("changes") {
		return changes(c, limit)
	}
	selector := allJobs
	if c.phrase() != "" {
		selector, err = c.selector(c.phrase(), "hjob alerts daily_orders")
		if err != nil {
			return Result{}, err
		}
	}
	listed := []alertData{}
	err = c.Store.View(func(tx *store.Tx) error {
		for a := range tx.NewestAlerts() {
			if len(listed) == limit || a.At.Before(since) {
				break
			}
			if c.finder.Sees(a.Cluster) && selector.Matches(jobOfAlert(a)) {
				data := alertDataOf(a)
				data.Deliveries = deliveriesOf(tx, a)
				if a.Streak != nil && a.Withheld == "" {
					data.OwnersNotTold = a.Streak.NotForOwners
				}
				listed = append(listed, data)
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	return Result{Data: map[string]any{"alerts": listed}, Reply: alertsReply(c.clock, selector, listed)}, nil
}

func deliveriesOf(tx *store.Tx, a alert.Alert) []deliveryData {
	var deliveries []deliveryData
	for _, receipt := range tx.Receipts(a.Key) {
		status := deliverySent
		if receipt.Error != "" {
			status = deliveryFailed
		}
		deliveries = append(deliveries, deliveryData{To: receipt.To, Status: status, Reason: receipt.Error})
	}
	for _, message := range tx.Outbox(a.Key) {
		reason := message.Error
		if reason == "" && message.Gathered {
			reason = "suggestions go out together, on their schedule"
		}
		deliveries = append(deliveries, deliveryData{To: message.To, Status: deliveryWaiting, Reason: reason})
	}
	return deliveries
}

func alertsReply(clock words.Clock, selector alert.Selector, listed []alertData) reply.Reply {
	var r reply.Reply
	switch {
	case len(listed) > 0:
		r.Add(reply.Headline, "The latest "+units.Plural(len(listed), "alert"))
	case selector == allJobs:
		r.Add(reply.Headline, "There have been no alerts.")
	default:
		r.Addf(reply.Headline, "There have been no alerts about %s.", selector)
	}
	for _, a := range listed {
		r.Add(reply.Heading, a.Summary)
		what := words.Dots(clock.Time(analyzer.Millis(a.At).Time()), string(a.Kind), a.JobID)
		r.AddSpans(reply.Detail, append([]reply.Span{{Text: what + " · "}}, outcomeOf(a)...)...)
	}
	return r
}

// outcomeOf says who has been told of an alert, or why nobody is.
func outcomeOf(a alertData) []reply.Span {
	const mostShown = 8
	if a.Withheld != "" {
		return []reply.Span{{Text: "not sent: " + a.Withheld}}
	}
	var spans []reply.Span
	separator := ""
	for _, delivery := range first(mostShown, a.Deliveries) {
		spans = append(spans, reply.Span{Text: separator + delivery.Status.phrase()}, words.Who(delivery.To))
		if delivery.Reason != "" {
			spans = append(spans, reply.Span{Text: " (" + delivery.Reason + ")"})
		}
		separator = "; "
	}
	if more := len(a.Deliveries) - mostShown; more > 0 {
		spans = append(spans, reply.Span{Text: fmt.Sprintf("; and %d more", more)})
	}
	if a.OwnersNotTold != "" {
		spans = append(spans, reply.Span{Text: "; not sent to anyone else: " + a.OwnersNotTold})
	}
	return spans
}

type changeData struct {
	At   int64           `json:"at_ms"`
	By   alert.Recipient `json:"by,omitempty"`
	What string          `json:"what"`
}

// changes answers alerts --changes.
func changes(c *call, limit int) (Result, error) {
	var shown []store.Change
	hidden := 0
	err := c.Store.View(func(tx *store.Tx) error {
		latest := tx.Changes(limit)
		shown = keep(latest, func(change store.Change) bool { return c.finder.MayName(tx, change.Selector, change.By) })
		hidden = len(latest) - len(shown)
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	listed := []changeData{}
	var r reply.Reply
	r.Add(reply.Headline, "Changes to what others hear, newest first")
	table := r.AddColumns([]reply.Column{{Title: "When"}, {Title: "by"}, {Title: "Change", SelfEvident: true}})
	for _, change := range shown {
		listed = append(listed, changeData{At: jsonform.Instant(change.At), By: change.By, What: change.What})
		table.Row(c.clock.Time(change.At), words.Who(change.By), change.What)
	}
	if len(shown) == 0 && hidden == 0 {
		r.Add(reply.Text, "There are none.")
	}
	addHiddenNote(&r, hidden)
	return Result{Data: map[string]any{"changes": listed}, Reply: r}, nil
}
