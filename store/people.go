package store

import (
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
)

// The kinds of wish, with which their keys start.
const (
	subscriptionWish = "subscription"
	muteWish         = "mute"
	claimWish        = "claim"
)

// wishKey ignores a selector's case, as matching does.
func wishKey(kind string, who alert.Recipient, selector alert.Selector) []byte {
	return key(kind, string(who), strings.ToLower(string(selector)))
}

// Audience returns every subscription, mute and claim.
func (tx *Tx) Audience() alert.Audience {
	return alert.Audience{
		Subscriptions: allJSON[alert.Subscription](tx.scan(wishesBucket, key(subscriptionWish))),
		Mutes:         allJSON[alert.Mute](tx.scan(wishesBucket, key(muteWish))),
		Claims:        allJSON[alert.Claim](tx.scan(wishesBucket, key(claimWish))),
	}
}

// Subscribe saves a subscription, in place of one with the same selector and recipient.
func (tx *Tx) Subscribe(s alert.Subscription) {
	tx.putJSON(wishesBucket, wishKey(subscriptionWish, s.To, s.Selector), s)
}

// Unsubscribe deletes a subscription.
func (tx *Tx) Unsubscribe(s alert.Subscription) {
	tx.delete(wishesBucket, wishKey(subscriptionWish, s.To, s.Selector))
}

// Mute saves a mute, in place of one with the same selector and recipient.
func (tx *Tx) Mute(m alert.Mute) { tx.putJSON(wishesBucket, wishKey(muteWish, m.For, m.Selector), m) }

// Unmute deletes a mute.
func (tx *Tx) Unmute(m alert.Mute) { tx.delete(wishesBucket, wishKey(muteWish, m.For, m.Selector)) }

// Claim saves a claim, in place of one with the same selector.
func (tx *Tx) Claim(c alert.Claim) { tx.putJSON(wishesBucket, wishKey(claimWish, "", c.Selector), c) }

// Unclaim deletes a claim.
func (tx *Tx) Unclaim(c alert.Claim) { tx.delete(wishesBucket, wishKey(claimWish, "", c.Selector)) }

// Change records who changed what others hear.
type Change struct {
	At   time.Time       `json:"at"`
	By   alert.Recipient `json:"by,omitempty"` // none: from the terminal
	What string          `json:"what"`
	// Selector is the jobs that it was about.
	Selector alert.Selector `json:"selector,omitempty"`
}

// LogChange adds to the record of changes, which is never pruned.
func (tx *Tx) LogChange(c Change) {
	tx.putJSON(changesBucket, tx.nextSequence(changesBucket), c)
}

// Changes returns the latest changes, newest first.
func (tx *Tx) Changes(most int) (changes []Change) {
	for _, encoded := range tx.scanBack(changesBucket, nil) {
		if len(changes) == most {
			break
		}
		changes = append(changes, fromJSON[Change](encoded))
	}
	return changes
}

// Vote is one person's word that a finding or alert was not useful.
type Vote struct {
	At    time.Time       `json:"at"`
	By    alert.Recipient `json:"by"`
	Rule  string          `json:"rule"` // a rule's id, or an alert's kind
	About string          `json:"about"`
}

// Vote saves a vote. A person's second vote on the same thing replaces the first.
func (tx *Tx) Vote(v Vote) { tx.putJSON(votesBucket, key(v.Rule, v.About, string(v.By)), v) }

// Votes returns every vote, by rule.
func (tx *Tx) Votes() []Vote { return allJSON[Vote](tx.scan(votesBucket, nil)) }
