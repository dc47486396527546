package deliver

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

// threadOf returns the receipt of the message that an alert goes under for one recipient, or none.
func threadOf(tx *store.Tx, a alert.Alert, to alert.Recipient) store.Receipt {
	for _, head := range a.Heads() {
		if receipt, _ := tx.Receipt(head, to); receipt.TS != "" {
			return receipt
		}
	}
	return store.Receipt{}
}

// headFirst returns the message that an alert goes under, if its recipient still waits for that, and else what it was
// given. A line is in order of time, but a reply can be decided at the same moment, or by a clock that was set back.
func headFirst(tx *store.Tx, m store.Message, a alert.Alert) (store.Message, alert.Alert) {
	if needsLookup(m.To) || m.Gathered {
		return m, a // the others of its batch come with it
	}
	for _, key := range a.Heads() {
		waiting := tx.Outbox(key)
		at := slices.IndexFunc(waiting, func(w store.Message) bool { return w.To == m.To })
		if at < 0 {
			continue
		}
		if head, found := tx.Alert(key); found {
			return waiting[at], head
		}
	}
	return m, a
}

// isLeftOut reports whether a person must not get an alert, or was left out of the one that it is only a note on.
func isLeftOut(tx *store.Tx, a alert.Alert, person alert.Recipient) bool {
	if slices.Contains(a.Muted, person) {
		return true
	}
	if !a.IsNote() || threadOf(tx, a, person).TS != "" {
		return false
	}
	head, _ := tx.Alert(a.Follows)
	return slices.Contains(head.Muted, person)
}

func whyLeftOut(a alert.Alert) string {
	if a.Kind == alert.Slow {
		return "they have muted it, or set a limit of their own"
	}
	return "they have muted it"
}
