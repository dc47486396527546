package store

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

// These find what a person refers to without naming it.

// Numbered returns the runs whose ids end in a number: one for each start of a ResourceManager that got so far.
// A Tez session is returned as itself, or else as its first query.
func (tx *Tx) Numbered(number int) (runs []*analyzer.Job) {
	for epoch, found := tx.epochFrom(0); found; epoch, found = tx.epochFrom(epoch + 1) {
		var first *analyzer.Job
		for _, sequence := range tx.scan(idsBucket, applicationKey(analyzer.JobID{Epoch: epoch, Number: number})) {
			run := tx.jobAt(sequence)
			if first == nil {
				first = run
			}
			if run.ID != first.ID {
				break
			}
			runs = append(runs, run)
		}
	}
	return runs
}

func (tx *Tx) epochFrom(least int64) (epoch int64, found bool) {
	for key := range tx.from(idsBucket, nil, applicationKey(analyzer.JobID{Epoch: least})) {
		return int64(binary.BigEndian.Uint64(key)), true
	}
	return 0, false
}

// AlertsPostedAs returns the alerts that a Slack message held, and those that an incident among them stood for.
// Receipts have no index by message, so it looks through their bytes and decodes only those that may fit.
func (tx *Tx) AlertsPostedAs(channel, ts string) (posted []alert.Alert) {
	for key, encoded := range holding(tx.scan(receiptsBucket, nil), ts) {
		receipt := fromJSON[Receipt](encoded)
		if receipt.TS != ts || receipt.Channel != channel {
			continue
		}
		if a, found := tx.Alert(splitKey(key)[0]); found {
			posted = append(posted, a)
		}
	}
	for _, incident := range slices.Clone(posted) {
		if incident.Kind != alert.Incident {
			continue
		}
		for _, a := range allJSON[alert.Alert](holding(tx.scan(alertsBucket, nil), incident.Key)) {
			if a.Incident == incident.Key {
				posted = append(posted, a)
			}
		}
	}
	return posted
}

// holding keeps the entries whose JSON has a string in it.
func holding(all entries, text string) entries {
	encoded, _ := json.Marshal(text) // a string always encodes
	return func(yield func(key, value []byte) bool) {
		for key, value := range all {
			if bytes.Contains(value, encoded) && !yield(key, value) {
				return
			}
		}
	}
}
