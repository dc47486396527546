package watch

import (
	"slices"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

// session is a transaction, with what alerts are decided by. Alerts are saved in its ledger, never in its Tx:
// a dry run has another.
type session struct {
	*store.Tx
	*alert.Decider
	ledger *countingLedger
}

// countingLedger remembers the new alerts, so that they can be announced once the transaction has taken effect.
type countingLedger struct {
	alert.Ledger
	saved []alert.Alert
}

func (l *countingLedger) SaveAlert(a alert.Alert) {
	l.Ledger.SaveAlert(a)
	l.saved = append(l.saved, a)
}

func (w *Watcher) session(tx *store.Tx) session {
	audience := tx.Audience()
	if !w.Site.SlackSees(w.cluster.Name()) {
		audience = withoutSlacksWishes(audience)
	}
	ledger := &countingLedger{Ledger: tx}
	if w.DryRun {
		ledger.Ledger = &w.notebook
	}
	decider := &alert.Decider{
		Settings:  w.Site.Alerts,
		Rules:     w.Site.Rules,
		Audience:  audience,
		Load:      tx.Load,
		Past:      tx.Past,
		Elsewhere: func(job *analyzer.Job) string { return w.Site.Elsewhere(tx, job) },
	}
	decider.RunsBefore = tx.RunsBefore
	decider.Zone = w.Site.Zone
	return session{Tx: tx, Decider: decider, ledger: ledger}
}

// withoutSlacksWishes is for a cluster that people in Slack may not see. What they asked for there must not reach
// into it. A wish that is by nobody was made in the terminal.
func withoutSlacksWishes(audience alert.Audience) alert.Audience {
	subscribedInSlack := func(s alert.Subscription) bool { return s.By != "" }
	claimedInSlack := func(c alert.Claim) bool { return c.By != "" }
	audience.Subscriptions = slices.DeleteFunc(audience.Subscriptions, subscribedInSlack)
	audience.Claims = slices.DeleteFunc(audience.Claims, claimedInSlack)
	return audience
}

// read holds mu while it runs a session that changes nothing in the store.
func (w *Watcher) read(do func(session)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.Site.Store.View(func(tx *store.Tx) error {
		do(w.session(tx))
		return nil
	})
	if err != nil {
		w.noteStoreFailure(err)
	}
}

// write holds mu while it runs a session, and reports whether the transaction took effect.
func (w *Watcher) write(do func(session)) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	var saved []alert.Alert
	err := w.Site.Store.Update(func(tx *store.Tx) error {
		s := w.session(tx)
		do(s)
		saved = s.ledger.saved
		return nil
	})
	if err != nil {
		w.noteStoreFailure(err)
		return false
	}
	w.storeFailure.Store(nil)
	w.announce(w.log, saved)
	return true
}

// noteStoreFailure keeps the error for Fault until a write succeeds, and logs only the first of a row.
func (w *Watcher) noteStoreFailure(err error) {
	if w.storeFailure.Swap(&err) == nil {
		w.log.WithError(err).Error("the store failed; the watcher will try again at each pass")
	}
}

// announce logs and counts new alerts, and wakes the outbox.
func (o Options) announce(log logrus.FieldLogger, alerts []alert.Alert) {
	for _, a := range alerts {
		entry := log.WithField("kind", a.Kind).WithField("job", a.JobID).WithField("alert", a.Headline)
		outcome := "queued"
		switch {
		case a.Withheld != "":
			outcome = "withheld"
			entry.WithField("reason", a.Withheld).Info("alert withheld")
		case o.DryRun:
			entry.WithField("to", a.To).Info("dry run: alert not sent")
		default:
			entry.WithField("to", a.To).Info("alert queued")
		}
		o.Metrics.Alerts.WithLabelValues(string(a.Kind), outcome).Inc()
	}
	if len(alerts) > 0 {
		o.Decided()
	}
}

// The store has little room for a job's errors. These three cut them down to the cause first.

func (s session) Record(job *analyzer.Job) { s.Tx.Record(s.Rules.Condense(job)) }

func (s session) SavePending(pending store.Pending) {
	pending.Job = s.Rules.Condense(pending.Job)
	s.Tx.SavePending(pending)
}

func (s session) SaveWatched(watched store.Watched) {
	watched.Job = s.Rules.Condense(watched.Job)
	s.Tx.SaveWatched(watched)
}
