// Package deliver empties the outbox. Each recipient has a line of their own, so a
// dead channel holds up no other. A message is marked before it is posted and
// removed after, so it arrives at least once; one that may arrive twice is counted.
package deliver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/bot/internal/schedule"
	"github.com/hjob-project/hjob/bot/internal/site"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// Poster is where messages go.
type Poster interface {
	// People returns the users behind an e-mail address or a group.
	People(ctx context.Context, who alert.Recipient) ([]alert.Recipient, error)
	// Post sends a message, in a thread if one is given, and returns where it landed.
	Post(ctx context.Context, to alert.Recipient, thread string, message reply.Reply) (channel, ts string, err error)
}

// ErrUndeliverable is a Poster's failure that no retry mends.
var ErrUndeliverable = errors.New("undeliverable")

// RetryAfter is a Poster's failure that says when to try again.
type RetryAfter time.Duration

func (r RetryAfter) Error() string { return "retry after " + time.Duration(r).String() }

const (
	recipientsAtOnce = 8
	pace             = time.Second // Slack takes one post a second in a channel
	// longestNap bounds every wait, so that a jump of the clock or a failure of the store is soon made good.
	longestNap = 30 * time.Second
)

// Deliverer sends what the outbox holds. It keeps the outbox's lines in
// memory, so that a post costs the same however many messages are waiting.
type Deliverer struct {
	site        *site.Site
	poster      Poster
	suggestions schedule.Schedule
	metrics     *metrics.Metrics
	wake        chan struct{}

	mu       sync.Mutex
	lines    map[alert.Recipient]*line
	ready    []*line // those that may have something to send, in the order in which they became ready
	sending  int     // lines with a batch on its way
	lookupAt time.Time
	// posted holds, by alert and recipient, the receipts that the store could not yet be told of.
	posted map[string]store.Receipt
	// These are why the outbox could not be read, and written, at the last try.
	readErr, writeErr error
}

// New returns a deliverer that sends suggestions on a schedule, and everything else at once.
func New(at *site.Site, poster Poster, suggestions schedule.Schedule, m *metrics.Metrics) *Deliverer {
	d := &Deliverer{
		site:        at,
		poster:      poster,
		suggestions: suggestions,
		metrics:     m,
		wake:        make(chan struct{}, 1),
		lines:       map[alert.Recipient]*line{},
		posted:      map[string]store.Receipt{},
	}
	m.Outbox(d.backlog)
	return d
}

// Wake says that the outbox has something new.
func (d *Deliverer) Wake() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// Fault returns what keeps hjob itself from delivering. Slack's failures are not among them.
func (d *Deliverer) Fault() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := errors.Join(d.readErr, d.writeErr); err != nil {
		return fmt.Errorf("alerts cannot be delivered: %w", err)
	}
	return nil
}

// Run delivers until ctx ends, and then lets the posts in progress finish.
func (d *Deliverer) Run(ctx context.Context) {
	var sending sync.WaitGroup
	defer d.wakeAll()
	defer sending.Wait()
	for {
		for _, b := range d.claim() {
			sending.Go(func() { d.sendAndPause(ctx, b) })
		}
		select {
		case <-ctx.Done():
			return
		case <-d.wake:
		case <-time.After(longestNap):
		}
	}
}

// sendAndPause finishes its post even if ctx ends, so that a restart does not repeat it. Only the pause is cut short.
func (d *Deliverer) sendAndPause(ctx context.Context, b batch) {
	defer d.release(b.to)
	needsPause := d.send(context.WithoutCancel(ctx), b)
	if !needsPause {
		return
	}
	select {
	case <-ctx.Done():
	case <-time.After(pace):
	}
}

// Drain delivers all that is due, one message at a time and with no pauses.
func (d *Deliverer) Drain(ctx context.Context) {
	defer d.wakeAll()
	for batches := d.claim(); len(batches) > 0 && ctx.Err() == nil; batches = d.claim() {
		for _, b := range batches {
			d.send(ctx, b)
			d.release(b.to)
		}
	}
}

// claim takes the next batch of as many free recipients as there is room for.
func (d *Deliverer) claim() (batches []batch) {
	asideErr := d.setAside()
	// Held from before the outbox is read, or a message could be sent and released meanwhile, and then be sent again.
	d.mu.Lock()
	defer d.mu.Unlock()
	news, err := d.site.Store.OutboxNews()
	d.readErr = errors.Join(asideErr, err)
	if d.readErr != nil {
		d.site.Log.WithError(d.readErr).Error("could not read the outbox")
	}
	if err != nil {
		return nil
	}
	d.apply(news)

	at := d.moment()
	for len(d.ready) > 0 && d.sending < recipientsAtOnce {
		l := d.ready[0]
		d.ready = d.ready[1:]
		messages, wait := l.next(at)
		switch {
		case len(messages) > 0:
			l.state = busy
			d.sending++
			batches = append(batches, batch{to: l.to, messages: messages})
		case len(l.byAlert) == 0:
			delete(d.lines, l.to)
		default:
			d.rest(l, min(wait, longestNap))
		}
	}
	return batches
}

// apply brings the lines up to date with the store.
func (d *Deliverer) apply(news store.OutboxNews) {
	if news.Whole {
		for _, l := range d.lines {
			l.clear()
		}
	}
	for _, m := range news.Gone {
		if l := d.lines[m.To]; l != nil {
			l.remove(m.Alert)
		}
	}
	sortByDue(news.Saved)
	for _, m := range news.Saved {
		l := d.lines[m.To]
		if l == nil {
			l = newLine(m.To)
			d.lines[m.To] = l
		}
		l.save(m)
		d.rouse(l)
	}
}

// rest leaves a line alone for a time. It needs mu.
func (d *Deliverer) rest(l *line, wait time.Duration) {
	l.state = resting
	l.alarm = time.AfterFunc(wait, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.lines[l.to] == l {
			d.rouse(l)
			d.Wake()
		}
	})
}

// rouse has a resting line looked at again. It needs mu.
func (d *Deliverer) rouse(l *line) {
	if l.state != resting {
		return
	}
	if l.alarm != nil {
		l.alarm.Stop()
	}
	l.state = queued
	d.ready = append(d.ready, l)
}

// wakeAll leaves no timer running.
func (d *Deliverer) wakeAll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.lines {
		d.rouse(l)
	}
}

func (d *Deliverer) release(to alert.Recipient) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sending--
	l := d.lines[to]
	l.state = resting
	d.rouse(l)
	d.Wake()
}

// moment needs mu.
func (d *Deliverer) moment() moment {
	now := d.site.Now().In(d.site.Zone)
	return moment{now: now, suggestions: d.suggestions, lookupAt: d.lookupAt}
}

// backlog returns how many messages are due, and how long the oldest has been.
func (d *Deliverer) backlog() (messages int, oldest time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	at := d.moment()
	for _, l := range d.lines {
		for _, m := range l.byAlert {
			if since, due := at.dueSince(m); due {
				messages++
				oldest = max(oldest, at.now.Sub(since))
			}
		}
	}
	return messages, oldest
}
