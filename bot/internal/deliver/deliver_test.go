package deliver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/bot/internal/schedule"
	"github.com/hjob-project/hjob/bot/internal/site"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// poster notes each post as "SECONDS TO HEADLINE". Every address and group stands for U1.
type poster struct {
	began time.Time

	mu       sync.Mutex
	failures map[alert.Recipient][]error // for the next posts
	posts    []string
}

func (*poster) People(context.Context, alert.Recipient) ([]alert.Recipient, error) {
	return []alert.Recipient{"U1"}, nil
}

func (p *poster) Post(_ context.Context, to alert.Recipient, thread string, r reply.Reply) (string, string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if failures := p.failures[to]; len(failures) > 0 {
		p.failures[to] = failures[1:]
		return "", "", failures[0]
	}
	post := fmt.Sprintf("%.0f %s %s", time.Since(p.began).Seconds(), to, reply.Plain(r.Blocks[0].Spans...))
	if thread != "" {
		post += " (in thread)"
	}
	p.posts = append(p.posts, post)
	return string(to), "1.1", nil
}

func newDeliverer(t testing.TB, p *poster, alerts []alert.Alert) *Deliverer {
	db, err := store.Open(filepath.Join(t.TempDir(), "hjob.db"))
	if err == nil {
		t.Cleanup(func() { _ = db.Close() })
		err = db.Update(func(tx *store.Tx) error {
			for _, a := range alerts {
				a.At = p.began
				a.Headline = a.Key
				tx.SaveAlert(a)
			}
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	log := logrus.New()
	log.SetOutput(io.Discard)
	return New(&site.Site{Store: db, Zone: time.UTC, Now: time.Now, Log: log}, p, schedule.Must("@every 1h"), metrics.New())
}

func to(key string, recipients ...alert.Recipient) alert.Alert {
	return alert.Alert{Key: key, To: recipients}
}

func TestWhatIsPostedAndWhen(t *testing.T) {
	down := errors.New("Slack is down")
	var suggestions []alert.Alert
	for i := range gatheredAtMost + 1 {
		suggestions = append(suggestions, alert.Alert{Key: fmt.Sprint(i), Kind: alert.Suggestion, To: []alert.Recipient{"a@b"}})
	}
	note := alert.Alert{Key: "a/ended", Follows: "a", To: []alert.Recipient{"U1"}}
	for name, c := range map[string]struct {
		alerts   []alert.Alert
		failures []error // of posts to U1
		want     []string
	}{
		"one a second, in order": {
			alerts: []alert.Alert{to("a", "U1"), to("b", "U1")},
			want:   []string{"0 U1 a", "1 U1 b"},
		},
		"a failure holds up only its own line": {
			alerts:   []alert.Alert{to("a", "U1", "C1"), to("b", "U1")},
			failures: []error{down, down},
			want:     []string{"0 C1 a", "6 U1 a", "7 U1 b"},
		},
		"Slack's own pause is kept": {
			alerts:   []alert.Alert{to("a", "U1")},
			failures: []error{RetryAfter(90 * time.Second)},
			want:     []string{"90 U1 a"},
		},
		"once, under however many addresses": {
			alerts: []alert.Alert{to("a", "U1", "a@b", "S1")},
			want:   []string{"0 U1 a"},
		},
		"not to someone who has muted it": {
			alerts: []alert.Alert{{Key: "a", To: []alert.Recipient{"a@b"}, Muted: []alert.Recipient{"U1"}}},
		},
		"a note goes into its alert's thread": {
			alerts: []alert.Alert{to("a", "U1"), note},
			want:   []string{"0 U1 a", "1 U1 a/ended (in thread)"},
		},
		"a note is nothing without its alert": {
			alerts:   []alert.Alert{to("a", "U1"), note},
			failures: []error{ErrUndeliverable},
		},
		"suggestions wait for their turn, and others do not": {
			alerts: append(suggestions, to("z", "U1")),
			want:   []string{"0 U1 z", "3600 U1 8 suggestions for your jobs", "3601 U1 1 suggestion for your jobs"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &poster{began: time.Now(), failures: map[alert.Recipient][]error{"U1": c.failures}}
				d := newDeliverer(t, p, c.alerts)
				ctx, cancel := context.WithTimeout(t.Context(), 90*time.Minute)
				defer cancel()
				d.Run(ctx)
				if left, _ := d.backlog(); !slices.Equal(p.posts, c.want) || left != 0 || len(d.lines) != 0 {
					t.Errorf("%d are left, after:\n%s", left, strings.Join(p.posts, "\n"))
				}
			})
		})
	}
}

func TestWhatBecomesOfAMessageThatWasAlreadyWaiting(t *testing.T) {
	down := errors.New("Slack is down")
	for name, c := range map[string]struct {
		message  func(now time.Time) store.Message
		receipt  bool    // U1 has had it
		failures []error // of posts to U1
		posts    int
		left     []bool // whether each message that is left may have arrived
	}{
		"it is given up in the end": {
			message:  func(time.Time) store.Message { return store.Message{To: "U1", Tries: mostTries - 1} },
			failures: []error{down},
		},
		"a failed post may have arrived": {
			message:  func(time.Time) store.Message { return store.Message{To: "U1"} },
			failures: []error{down},
			left:     []bool{true},
		},
		"one that Slack put off has not": {
			message:  func(time.Time) store.Message { return store.Message{To: "U1"} },
			failures: []error{RetryAfter(time.Minute)},
			left:     []bool{false},
		},
		"its address is of someone who has had it": {
			message: func(time.Time) store.Message { return store.Message{To: "a@b"} },
			receipt: true,
		},
		"the clock has been put back": {
			message: func(now time.Time) store.Message { return store.Message{To: "U1", NotBefore: now.AddDate(0, 0, 1)} },
			posts:   1,
		},
		"a suggestion has long missed its turn": {
			message: func(now time.Time) store.Message {
				return store.Message{To: "U1", Gathered: true, Due: now.AddDate(0, 0, -1)}
			},
			left: []bool{false},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &poster{began: time.Now(), failures: map[alert.Recipient][]error{"U1": c.failures}}
				d := newDeliverer(t, p, []alert.Alert{to("a")})
				d.suggestions = schedule.Must("0 10 * * *")
				message := c.message(time.Now())
				message.Alert = "a"
				err := d.site.Store.Update(func(tx *store.Tx) error {
					tx.SaveMessage(message)
					if c.receipt {
						tx.SaveReceipt("a", store.Receipt{To: "U1"})
					}
					return nil
				})
				d.Drain(t.Context())
				var left []bool
				err = errors.Join(err, d.site.Store.View(func(tx *store.Tx) error {
					for _, m := range tx.Outbox() {
						left = append(left, m.Sending)
					}
					return nil
				}))
				if err != nil || len(p.posts) != c.posts || !slices.Equal(left, c.left) {
					t.Errorf("posts %q, left %v, %v", p.posts, left, err)
				}
			})
		})
	}
}

func TestAStoreThatCannotBeReadIsAFault(t *testing.T) {
	d := newDeliverer(t, &poster{}, nil)
	d.Drain(t.Context())
	if d.Fault() != nil {
		t.Fatal(d.Fault())
	}
	_ = d.site.Store.Close()
	d.Drain(t.Context())
	if d.Fault() == nil {
		t.Error("it says that all is well")
	}
}

// BenchmarkPost measures one post, with so many more waiting for one recipient or for as many.
func BenchmarkPost(b *testing.B) {
	for _, recipients := range []string{"one", "many"} {
		for _, waiting := range []int{300, 3000, 30_000} {
			b.Run(fmt.Sprint(recipients, "/", waiting), func(b *testing.B) {
				var alerts []alert.Alert
				for i := range waiting + b.N {
					recipient := alert.Recipient("U1")
					if recipients == "many" {
						recipient = alert.Recipient(fmt.Sprint("U", i))
					}
					alerts = append(alerts, to(fmt.Sprintf("%08d", i), recipient))
				}
				d := newDeliverer(b, &poster{began: time.Now()}, alerts)
				claimed := d.claim()
				b.ResetTimer()
				for range b.N {
					d.send(b.Context(), claimed[0])
					d.release(claimed[0].to)
					claimed = append(claimed[1:], d.claim()...)
				}
			})
		}
	}
}
