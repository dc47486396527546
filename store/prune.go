package store

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// pruneStep is how many entries one transaction deletes, so that the watcher is never held up for long.
const pruneStep = 500

// Prune deletes what is older than a time, and returns how many runs that was.
// A job that still recurs keeps the runs that its baseline needs, however old.
func (s *Store) Prune(ctx context.Context, before time.Time) (deleted int, err error) {
	expiredRuns := func(tx *Tx) (sequences [][]byte) {
		for _, name := range tx.Names() {
			sequences = append(sequences, tx.expiredRuns(name, before)...)
		}
		return sequences
	}
	if deleted, err = s.deleteInSteps(ctx, expiredRuns, (*Tx).deleteRun); err != nil {
		return deleted, err
	}
	if _, err := s.deleteInSteps(ctx, (*Tx).looseHandles, (*Tx).deleteLooseHandle); err != nil {
		return deleted, err
	}
	return deleted, s.Update(func(tx *Tx) error {
		tx.notePruned(deleted, before)
		tx.pruneAlerts(before)
		tx.pruneRecords(before)
		return nil
	})
}

func (s *Store) deleteInSteps(ctx context.Context, find func(*Tx) [][]byte, remove func(*Tx, []byte)) (int, error) {
	var doomed [][]byte
	err := s.View(func(tx *Tx) error {
		doomed = find(tx)
		return nil
	})
	if err != nil {
		return 0, err
	}
	deleted := 0
	for keys := range slices.Chunk(doomed, pruneStep) {
		err := s.Update(func(tx *Tx) error {
			for _, key := range keys {
				remove(tx, key)
			}
			return ctx.Err()
		})
		if err != nil {
			return deleted, err
		}
		deleted += len(keys)
	}
	return deleted, nil
}

func (tx *Tx) deleteRun(sequence []byte) {
	if tx.get(runsBucket, sequence) == nil {
		return // it was a session, and has gone with its last query
	}
	job := tx.jobAt(sequence)
	tx.unindex(job, sequence)
	tx.delete(runsBucket, sequence)
	if job.ID.DAG > 0 {
		tx.deleteEmptySession(job)
	}
}

// looseHandles returns the handles of names that have no run left.
func (tx *Tx) looseHandles() (keys [][]byte) {
	for key := range tx.scan(handlesBucket, nil) {
		if tx.isLoose(key) {
			keys = append(keys, bytes.Clone(key))
		}
	}
	return keys
}

func (tx *Tx) isLoose(handle []byte) bool {
	_, nameHash := splitHandle(handle)
	return !tx.hasPrefix(seriesBucket, nameHash)
}

func (tx *Tx) deleteLooseHandle(handle []byte) {
	if tx.isLoose(handle) { // the name may have run again meanwhile
		tx.delete(handlesBucket, handle)
	}
}

// storedRun is a run with its place in the store.
type storedRun struct {
	analyzer.Run
	sequence []byte
}

// step names the runs under one name that share a baseline.
type step struct{ cluster, step string }

// runsServed returns the runs that a step's runs are history for: its own, as a rule. But an imported run that knows
// no cluster or no step is history for every one.
func (s step) runsServed(own, all []storedRun) []storedRun {
	if s.cluster != "" && s.step != "" {
		return own
	}
	return slices.DeleteFunc(slices.Clone(all), func(run storedRun) bool {
		otherCluster := s.cluster != "" && run.Cluster != s.cluster
		otherStep := s.step != "" && run.Step != s.step
		return otherCluster || otherStep
	})
}

// expiredRuns returns the sequences of a name's old runs that no baseline needs.
func (tx *Tx) expiredRuns(name string, before time.Time) (expired [][]byte) {
	var all []storedRun
	steps := map[step][]storedRun{}
	for key, encoded := range tx.scanBack(seriesBucket, nameKey(name)) {
		run := storedRun{Run: decodeRun(encoded), sequence: sequenceIn(key)}
		own := step{cluster: run.Cluster, step: run.Step}
		steps[own] = append(steps[own], run)
		all = append(all, run)
	}
	if len(all) == 0 || !all[len(all)-1].Finish.Before(before) {
		return nil
	}
	hasBaseline := tx.Latest(name).Series.NoBaseline == ""
	for each, runs := range steps {
		needed := 0
		if hasBaseline && stillRecurs(each.runsServed(runs, all), before) {
			needed = baseline.Window
		}
		for _, run := range runs {
			if run.State == analyzer.Succeeded && needed > 0 {
				needed--
			} else if run.Finish.Before(before) {
				expired = append(expired, bytes.Clone(run.sequence))
			}
		}
	}
	return expired
}

// stillRecurs reports whether a job, whose runs are given newest first, may run again. One that has fallen silent
// may only be paused, or run seldom, so past the retention it is given as long again as it has been running.
func stillRecurs(runs []storedRun, before time.Time) bool {
	const longestGrace = 366 * units.Day
	last := runs[0].Finish
	lifetime := last.Sub(runs[len(runs)-1].Finish)
	return before.Sub(last) <= min(lifetime, longestGrace)
}

func (tx *Tx) pruneAlerts(before time.Time) {
	var old []alert.Alert
	tx.deleteWhere(timesBucket, nil, func(k, _ []byte) bool {
		alertKey := string(k[timeBytes:])
		if !timeAt(k).Before(before) || len(tx.Outbox(alertKey)) > 0 {
			return false
		}
		a, _ := tx.Alert(alertKey)
		// An alert about a job that is still live keeps it from being raised again.
		if _, live := tx.Watched(a.Cluster, a.Job); live {
			return false
		}
		if a.IsStanding() && tx.isLatestOnTopic(a) && tx.Latest(a.Name) != nil {
			return false
		}
		if latest, found := tx.LatestAlert(a.Topic); found && a.IsStillNeeded(latest, before) {
			return false
		}
		a.Key = alertKey // it may have been set aside, and its receipts must go all the same
		old = append(old, a)
		return true
	})
	for _, a := range old {
		tx.delete(alertsBucket, []byte(a.Key))
		tx.deleteWhere(receiptsBucket, key(a.Key), func(_, _ []byte) bool { return true })
		if tx.isLatestOnTopic(a) {
			tx.delete(topicsBucket, key(a.Topic))
		}
	}
}

func (tx *Tx) isLatestOnTopic(a alert.Alert) bool {
	return string(tx.get(topicsBucket, key(a.Topic))) == a.Key
}

func (tx *Tx) pruneRecords(before time.Time) {
	tx.deleteWhere(queuesBucket, nil, func(k, _ []byte) bool { return timeAt(k[len(k)-timeBytes:]).Before(before) })
	tx.deleteWhere(asideBucket, nil, func(k, _ []byte) bool { return timeAt(k).Before(before) })
	tx.deleteWhere(marksBucket, key(expiringMark), func(_, value []byte) bool { return timeAt(value).Before(before) })
	tx.deleteWhere(votesBucket, nil, func(_, value []byte) bool { return fromJSON[Vote](value).At.Before(before) })
	tx.deleteWhere(wishesBucket, key(muteWish), func(_, value []byte) bool {
		return fromJSON[alert.Mute](value).Until.Before(before)
	})
}
