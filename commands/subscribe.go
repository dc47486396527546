package commands

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func subscribeVerb() Verb {
	kindsFlag := Flag{Name: "kinds", Value: "KINDS", Help: "only these, with commas: " + kindList(alert.Subscribable())}
	return Verb{
		Name:    "subscribe",
		Usage:   "NAME|GLOB|ID|queue:Q|user:U",
		Summary: "Send some jobs' alerts to this channel, or to you",
		Group:   aboutAlerts,
		Flags:   []Flag{kindsFlag, byFlag, slowerThanFlag, meFlag, channelFlag, personFlag},
		Writes:  true,
		run:     subscribe,
	}
}

type subscriptionData struct {
	Selector   alert.Selector  `json:"selector"`
	To         alert.Recipient `json:"to"`
	Kinds      []alert.Kind    `json:"kinds,omitempty"`
	Deadline   string          `json:"deadline,omitempty"`
	SlowerThan int64           `json:"slower_than_ms,omitempty"`
}

func subscriptionDataOf(s alert.Subscription) subscriptionData {
	return subscriptionData{
		Selector:   s.Selector,
		To:         s.To,
		Kinds:      s.Kinds,
		Deadline:   s.Deadline,
		SlowerThan: s.SlowerThan.Milliseconds(),
	}
}

func subscribe(c *call) (Result, error) {
	wanted, asked, err := readSubscription(c)
	if err != nil {
		return Result{}, err
	}
	c.subscribing.Lock() // or a double click would find no earlier one twice, and post twice
	defer c.subscribing.Unlock()
	var earlier *alert.Subscription
	var note string
	err = c.Store.View(func(tx *store.Tx) error {
		note = c.finder.FitNote(tx, wanted.Selector)
		for _, old := range tx.Audience().Subscriptions {
			if old.To == wanted.To && strings.EqualFold(string(old.Selector), string(wanted.Selector)) {
				earlier = &old
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	var before alert.Subscription
	if earlier != nil {
		before = *earlier
		wanted.Deadline = before.Deadline
		wanted.SlowerThan = before.SlowerThan
		wanted.Kinds = asked.kindsAfter(before.Kinds)
	}
	wanted = asked.applyTo(wanted)

	gets := " already gets "
	if earlier == nil || !sameTerms(before, wanted) {
		if err := saveAndAnnounce(c, wanted, earlier); err != nil {
			return Result{}, err
		}
		gets = " now gets "
		if c.Workspace == nil {
			note += " No Slack token is configured, so hjob has not checked that it can post there."
		}
	}
	var r reply.Reply
	outcome := gets + alertsOf(wanted) + "." + limitSentences(wanted, before, c.clock.Zone)
	r.AddSpans(reply.Text, words.Who(wanted.To), reply.Span{Text: outcome})
	if asked.singlesOutLate() && wanted.Deadline == "" {
		r.Add(reply.Text, "It has no deadline, so nothing can be late. Subscribe again with --by 07:00 to set one.")
	}
	r.Add(reply.Note, strings.TrimSpace(note))
	return Result{Data: subscriptionDataOf(wanted), Reply: r}, nil
}

// readSubscription returns the subscription as it would be if it were new, and the terms that were stated.
func readSubscription(c *call) (alert.Subscription, terms, error) {
	name, asked, termsErr := readTerms(c)
	selector, selectorErr := c.selector(strings.Join(name, " "), "hjob subscribe daily_orders")
	to, placeErr := c.place()
	if err := cmp.Or(termsErr, selectorErr, placeErr); err != nil {
		return alert.Subscription{}, terms{}, err
	}
	if to == "" {
		return alert.Subscription{}, terms{}, usagef("say who should hear: --channel C012ABCDE or --user U012ABCDE")
	}
	return alert.Subscription{Selector: selector, To: to, Kinds: asked.kinds, By: c.Caller.User, At: c.now}, asked, nil
}

// alertsOf words what a subscription brings: "slow alerts about orders".
func alertsOf(s alert.Subscription) string {
	about := "alerts about " + string(s.Selector)
	if len(s.Kinds) == 0 {
		return about
	}
	return kindList(s.Kinds) + " " + about
}

// saveAndAnnounce saves first, so that a channel is never promised what was not saved. A command reaches hjob
// from channels that it cannot post in, and the only check is to post; if that fails, earlier is put back.
func saveAndAnnounce(c *call, s alert.Subscription, earlier *alert.Subscription) error {
	err := c.Store.Update(func(tx *store.Tx) error {
		tx.Subscribe(s)
		return nil
	})
	if err != nil {
		return fmt.Errorf("nothing was subscribed: %w", err)
	}
	if c.Workspace == nil {
		return nil
	}
	notice := "hjob will post " + alertsOf(s) + " here." + limitSentences(s, alert.Subscription{}, c.clock.Zone)
	postErr := c.Workspace.Tell(c.ctx, s.To, reply.Message(notice))
	if postErr == nil {
		return nil
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		if earlier != nil {
			tx.Subscribe(*earlier)
		} else {
			tx.Unsubscribe(s)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w. The subscription could not be taken back: %w", postErr, err)
	}
	return fmt.Errorf("nothing was subscribed: %w", postErr)
}
