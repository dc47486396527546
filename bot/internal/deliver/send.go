package deliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/alertreply"
	"github.com/hjob-project/hjob/store"
)

const (
	longestBackoff    = 5 * time.Minute
	longestRetryAfter = time.Hour
	// After so many tries, about three days' worth, a message is no longer news.
	mostTries = 1000
)

// batch is one post or one lookup: an alert, a recipient's suggestions, or what waits for an address.
type batch struct {
	to       alert.Recipient
	messages []store.Message
	alerts   []alert.Alert // one for each message, once loaded
}

// send makes one try at a batch, and reports whether its recipient should now be left alone for a moment.
// Slack's failures are settled here. What is left is the store's.
func (d *Deliverer) send(ctx context.Context, b batch) (pause bool) {
	var storeErr error
	defer func() {
		if cause := recover(); cause != nil {
			d.site.Log.WithField("stack", string(debug.Stack())).Errorf("panic while delivering: %v", cause)
			storeErr = d.fail(b, fmt.Errorf("hjob could not write this message: %w", ErrUndeliverable))
			pause = true
		}
		if storeErr != nil {
			d.site.Log.WithField("to", b.to).WithError(storeErr).Error("could not update the outbox")
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		d.writeErr = storeErr
	}()
	b, storeErr = d.load(b)
	switch {
	case storeErr != nil || len(b.messages) == 0:
	case needsLookup(b.to):
		storeErr = d.lookUp(ctx, b)
	default:
		storeErr = d.post(ctx, b)
		return true
	}
	return storeErr != nil
}

// load adds the alerts to a batch. It gives up the messages whose alert cannot be read.
func (d *Deliverer) load(b batch) (batch, error) {
	loaded := batch{to: b.to}
	orphans := batch{to: b.to}
	err := d.site.Store.View(func(tx *store.Tx) error {
		for _, m := range b.messages {
			if a, found := tx.Alert(m.Alert); found {
				m, a = headFirst(tx, m, a)
				loaded.messages = append(loaded.messages, m)
				loaded.alerts = append(loaded.alerts, a)
			} else {
				orphans.messages = append(orphans.messages, m)
			}
		}
		return nil
	})
	if err == nil && len(orphans.messages) > 0 {
		err = d.fail(orphans, errDamaged)
	}
	return loaded, err
}

// lookUp turns messages for an address or a group into messages for its people. Nobody gets an alert twice.
func (d *Deliverer) lookUp(ctx context.Context, b batch) error {
	people, err := d.poster.People(ctx, b.to)
	if err != nil {
		return d.fail(b, err)
	}
	return d.site.Store.Update(func(tx *store.Tx) error {
		for i, m := range b.messages {
			tx.DeleteMessage(m)
			waiting := tx.Outbox(m.Alert)
			for _, person := range people {
				_, told := tx.Receipt(m.Alert, person)
				willBeTold := slices.ContainsFunc(waiting, func(w store.Message) bool { return w.To == person })
				switch {
				case told || willBeTold:
				case isLeftOut(tx, b.alerts[i], person):
					tx.SaveReceipt(m.Alert, store.Receipt{To: person, At: d.site.Now(), Error: whyLeftOut(b.alerts[i])})
				default:
					tx.SaveMessage(store.Message{Alert: m.Alert, To: person, Due: m.Due, Gathered: m.Gathered})
				}
			}
		}
		return nil
	})
}

func (d *Deliverer) post(ctx context.Context, b batch) error {
	if receipt, posted := d.unsettled(b); posted {
		return d.settlePosted(b, receipt)
	}
	parent, err := d.markSending(b)
	if err != nil {
		return err
	}
	first := b.alerts[0]
	if first.IsNote() && parent.TS == "" {
		return d.fail(b, fmt.Errorf("they did not get the alert that it follows: %w", ErrUndeliverable))
	}
	log := d.site.Log.WithField("alert", first.Key).WithField("to", b.to)
	message := alertreply.Message{
		Alerts:   mostWorthFirst(b.alerts),
		To:       b.to,
		Unfound:  d.unfound(ctx, b),
		Clusters: d.site.Clusters,
	}
	d.addTroubles(ctx, &message)
	if b.messages[0].Sending {
		d.metrics.Duplicates.Inc()
		log.Warn("posting an alert that may already have arrived")
	}
	where := cmp.Or(alert.Recipient(parent.Channel), b.to)
	channel, ts, err := d.poster.Post(ctx, where, parent.TS, message.Reply())
	if err != nil {
		return d.fail(b, err)
	}
	d.metrics.Messages.WithLabelValues("sent").Inc()
	log.Info("alert sent")
	return d.settlePosted(b, store.Receipt{To: b.to, At: d.site.Now(), Channel: channel, TS: ts})
}

// markSending notes that a batch is about to be posted, and returns the receipt of the message that it goes under.
func (d *Deliverer) markSending(b batch) (parent store.Receipt, err error) {
	err = d.site.Store.Update(func(tx *store.Tx) error {
		parent = threadOf(tx, b.alerts[0], b.to)
		for _, m := range b.messages {
			m.Sending = true
			tx.SaveMessage(m)
		}
		return nil
	})
	return parent, err
}

func mostWorthFirst(alerts []alert.Alert) []alert.Alert {
	worth := func(a alert.Alert) time.Duration {
		return analyzer.Finding{Gain: a.Gain, ContainerGain: a.ContainerGain}.Worth()
	}
	return slices.SortedStableFunc(slices.Values(alerts), func(a, b alert.Alert) int {
		return cmp.Compare(worth(b), worth(a))
	})
}

// unfound returns, for a queue's channel, each alert's owners whom Slack does not know.
func (d *Deliverer) unfound(ctx context.Context, b batch) map[string][]alert.Recipient {
	missing := map[string][]alert.Recipient{}
	for _, a := range b.alerts {
		for _, owner := range a.Owners {
			if b.to != a.QueueChannel || !needsLookup(owner) {
				continue
			}
			if _, err := d.poster.People(ctx, owner); errors.Is(err, ErrUndeliverable) {
				missing[a.Key] = append(missing[a.Key], owner)
			}
		}
	}
	return missing
}

func (b batch) postedKey() string { return b.messages[0].Alert + " " + string(b.to) }

// unsettled returns the receipt of a batch that was posted, if the store could not be told so.
func (d *Deliverer) unsettled(b batch) (store.Receipt, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	receipt, posted := d.posted[b.postedKey()]
	return receipt, posted
}

// settlePosted remembers a receipt that the store will not take, so that a full disk does not repeat a post for ever.
func (d *Deliverer) settlePosted(b batch, receipt store.Receipt) error {
	err := d.settle(b, receipt)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.posted[b.postedKey()] = receipt
	} else {
		delete(d.posted, b.postedKey())
	}
	return err
}

func (d *Deliverer) settle(b batch, receipt store.Receipt) error {
	return d.site.Store.Update(func(tx *store.Tx) error {
		for _, m := range b.messages {
			tx.DeleteMessage(m)
			tx.SaveReceipt(m.Alert, receipt)
		}
		return nil
	})
}

// fail gives a batch up, or sets when it is to be tried again.
func (d *Deliverer) fail(b batch, cause error) error {
	now := d.site.Now()
	tries := b.messages[0].Tries + 1
	log := d.site.Log.WithField("alert", b.messages[0].Alert).WithField("to", b.to).WithError(cause)
	if errors.Is(cause, ErrUndeliverable) || tries >= mostTries {
		d.metrics.Messages.WithLabelValues("failed").Inc()
		log.Warn("an alert cannot be delivered")
		return d.settle(b, store.Receipt{To: b.to, At: now, Error: cause.Error()})
	}
	pause, limited := pauseAfter(cause, tries)
	if limited && needsLookup(b.to) {
		d.mu.Lock()
		d.lookupAt = now.Add(pause) // that limit is the workspace's, not one person's
		d.mu.Unlock()
	}
	// A post that timed out or met a server error may have arrived all the same.
	mayHaveArrived := !limited && !needsLookup(b.to)
	d.metrics.Messages.WithLabelValues("retried").Inc()
	log.Warn("an alert will be tried again")
	return d.site.Store.Update(func(tx *store.Tx) error {
		for _, m := range b.messages {
			m.Tries = tries
			m.NotBefore = now.Add(pause)
			m.Error = cause.Error()
			m.Sending = m.Sending || mayHaveArrived
			tx.SaveMessage(m)
		}
		return nil
	})
}

// pauseAfter returns how long to wait after a failure, and whether that is Slack's own limit.
func pauseAfter(cause error, tries int) (pause time.Duration, limited bool) {
	if asked, ok := errors.AsType[RetryAfter](cause); ok {
		return min(max(time.Duration(asked), time.Second), longestRetryAfter), true
	}
	const mostDoublings = 10
	return min(time.Second<<min(tries, mostDoublings), longestBackoff), false
}
