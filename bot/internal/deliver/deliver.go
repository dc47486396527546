// Package deliver empties the outbox. Each recipient has a line of their own, so a
// dead channel holds up no other. A message is marked before it is posted and
// removed after, so it arrives at least once; one that may arrive twice is counted.
package deliver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/bot/internal/schedule"
	"github.com/hjob-project/hjob/commands"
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
	gatheredAtMost   = 8           // more would not fit a message, so the rest follow in the next
	pace             = time.Second // Slack takes one post a second in a channel
	// Suggestions that miss their turn by more than this, as when hjob was down, wait for the next: it may be night by now.
	suggestionWindow = 2 * time.Hour
)

// Deliverer sends what the outbox holds.
type Deliverer struct {
	env         *commands.Env
	poster      Poster
	suggestions schedule.Schedule
	metrics     *metrics.Metrics
	wake        chan struct{}

	mu       sync.Mutex
	busy     map[alert.Recipient]bool
	posted   map[string]store.Receipt // by alert and recipient: those that the store could not yet be told of
	lookupAt time.Time                // before which Slack wants no lookups
}

// New returns a deliverer that sends suggestions on a schedule, and everything else at once.
func New(env *commands.Env, poster Poster, suggestions schedule.Schedule, m *metrics.Metrics) *Deliverer {
	return &Deliverer{
		env: env, poster: poster, suggestions: suggestions, metrics: m, wake: make(chan struct{}, 1),
		busy: map[alert.Recipient]bool{}, posted: map[string]store.Receipt{},
	}
}

// Wake says that the outbox has something new.
func (d *Deliverer) Wake() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// Run delivers until ctx ends, and then lets the posts in progress finish.
func (d *Deliverer) Run(ctx context.Context) {
	var sending sync.WaitGroup
	defer sending.Wait()
	for {
		batches, wait := d.due()
		for _, b := range batches {
			sending.Go(func() {
				defer d.Wake()
				defer d.release(b.to)
				if d.send(context.WithoutCancel(ctx), b) {
					select {
					case <-ctx.Done():
					case <-time.After(pace):
					}
				}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-d.wake:
		case <-time.After(wait):
		}
	}
}

// Drain delivers all that is due, one message at a time and with no pauses.
func (d *Deliverer) Drain(ctx context.Context) {
	for batches, _ := d.due(); len(batches) > 0 && ctx.Err() == nil; batches, _ = d.due() {
		for _, b := range batches {
			d.send(ctx, b)
			d.release(b.to)
		}
	}
}

func (d *Deliverer) release(to alert.Recipient) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.busy, to)
}

// batch is one post: one alert, or a recipient's suggestions.
type batch struct {
	to       alert.Recipient
	messages []store.Message
	alerts   []alert.Alert
}

func needsLookup(to alert.Recipient) bool { return to.IsEmail() || to.IsGroup() }

// due claims the next batch of each recipient who is free. It also returns how long to wait before looking again.
func (d *Deliverer) due() (batches []batch, wait time.Duration) {
	// Held from before the outbox is read, or a message could be sent and released meanwhile, and then be sent again.
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.env.Now().In(d.env.Settings.TimeZone.Location())
	wait = min(30*time.Second, d.suggestions.Next(now).Sub(now))
	lines, waiting := map[alert.Recipient]*batch{}, 0
	var order []alert.Recipient
	var oldest time.Time
	err := d.env.Store.View(func(tx *store.Tx) error {
		messages := tx.Outbox()
		slices.SortStableFunc(messages, func(a, b store.Message) int { return a.Due.Compare(b.Due) })
		for _, m := range messages {
			due := m.Due
			if m.Gathered && !needsLookup(m.To) {
				var ok bool
				if due, ok = d.turn(m, now); !ok {
					continue
				}
			}
			if waiting++; oldest.IsZero() || due.Before(oldest) {
				oldest = due
			}
			b := lines[m.To]
			if b == nil {
				b, order = &batch{to: m.To}, append(order, m.To)
				lines[m.To] = b
			} else if !needsLookup(m.To) && (!m.Gathered || !b.messages[0].Gathered || len(b.messages) == gatheredAtMost) {
				continue
			}
			a, _ := tx.Alert(m.Alert)
			b.messages, b.alerts = append(b.messages, m), append(b.alerts, a)
		}
		return nil
	})
	if err != nil {
		d.env.Log.WithError(err).Error("could not read the outbox")
	}
	d.metrics.Outbox.Set(float64(waiting))
	d.metrics.OutboxAge.Set(max(now.Sub(cmp.Or(oldest, now)).Seconds(), 0))
	for _, to := range order {
		notBefore := lines[to].messages[0].NotBefore
		if needsLookup(to) && d.lookupAt.After(notBefore) {
			notBefore = d.lookupAt
		}
		// A pause longer than any that is ever set means that the clock has been put back.
		if pause := notBefore.Sub(now); pause > 0 && pause <= longestRetryAfter {
			wait = min(wait, pause)
		} else if !d.busy[to] && len(d.busy) < recipientsAtOnce {
			d.busy[to], batches = true, append(batches, *lines[to])
		}
	}
	return batches, wait
}

// turn returns the turn of the schedule in which a suggestion goes out, if that is now.
func (d *Deliverer) turn(m store.Message, now time.Time) (time.Time, bool) {
	from := now.Add(-suggestionWindow)
	if m.Due.After(from) {
		from = m.Due
	}
	turn := d.suggestions.Next(from.In(now.Location()))
	return turn, !turn.After(now) || m.Tries > 0
}
