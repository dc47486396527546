// Package store keeps hjob's memory in one bbolt file: finished runs, the
// watcher's state, what people have asked for, alerts and the outbox.
//
// It guarantees that damage is never taken for data. Every entry has a checksum that
// covers its key, each bucket's entries are counted, and no file is written to before
// all its pages have been checked. A damaged alert or message is passed over and can be
// set aside; any other damage is an error.
//
// Runs are in a compact binary form (record.go); most of the rest is JSON. A file
// written by any release must open in every later one: add to these forms, and
// raise format with a migration (upgrade.go) for any other change.
package store

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	bolt "go.etcd.io/bbolt"
)

const format = 2

type bucket string

const (
	metaBucket     bucket = "meta"     // the format, and each bucket's count
	runsBucket     bucket = "runs"     // sequence -> record, in order of arrival so that pages fill
	idsBucket      bucket = "ids"      // application, DAG, cluster -> sequence
	queriesBucket  bucket = "queries"  // the hash of a Hive query id, sequence
	seriesBucket   bucket = "series"   // name's hash, finish, sequence -> what a baseline needs
	finishesBucket bucket = "finishes" // finish, sequence
	namesBucket    bucket = "names"    // normalized name -> its latest run's finish and own name
	handlesBucket  bucket = "handles"  // what a selector can match, name's hash
	liveBucket     bucket = "live"
	backlogBucket  bucket = "backlog"
	marksBucket    bucket = "marks"
	queuesBucket   bucket = "queues"
	wishesBucket   bucket = "wishes" // subscriptions, mutes and claims
	changesBucket  bucket = "changes"
	votesBucket    bucket = "votes"
	alertsBucket   bucket = "alerts"
	timesBucket    bucket = "alert-times"
	topicsBucket   bucket = "topics"
	outboxBucket   bucket = "outbox"
	receiptsBucket bucket = "receipts"
	asideBucket    bucket = "set-aside"
)

// Store is an open store. A nil Store can be read, and is empty.
type Store struct {
	db   *bolt.DB
	file *os.File // the one that db has open
	path string   // as it was configured

	// older is the store of an earlier format that this one is a temporary, upgraded copy of.
	older *Store
	// mended is damage in that store's indexes, which the upgrade has built afresh.
	mended error

	writing   sync.Mutex
	committed atomic.Int64 // the id of the last transaction that was written

	unreadable *unreadableSet
	outbox     *outboxFeed
	fault      atomic.Pointer[error]
}

// Close closes the store, once its transactions have ended.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	return errors.Join(s.db.Close(), s.older.Close())
}

// Fault returns the first damage that has been found since the store was opened.
func (s *Store) Fault() error {
	if s == nil || s.fault.Load() == nil {
		return nil
	}
	return *s.fault.Load()
}

// View runs a reading transaction. Do not wait on the network inside it.
func (s *Store) View(read func(*Tx) error) (err error) {
	if s == nil {
		return read(&Tx{})
	}
	defer s.guard(&err, debug.SetPanicOnFault(true))
	committed := s.committed.Load()
	return s.db.View(func(btx *bolt.Tx) error {
		mustFollow(btx.ID(), committed)
		tx := &Tx{store: s}
		tx.begin(btx)
		return read(tx)
	})
}

// Update runs a writing transaction: all of it takes effect, or none.
func (s *Store) Update(write func(*Tx) error) (err error) {
	if s.older != nil {
		return fmt.Errorf("the store %s is open only for reading", s.path)
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	defer s.guard(&err, debug.SetPanicOnFault(true))
	tx := &Tx{store: s, changes: &changes{added: map[bucket]int{}}}
	var writeErr error // the caller's own, which is returned as it is
	var id int
	err = s.db.Update(func(btx *bolt.Tx) error {
		tx.begin(btx)
		id = btx.ID()
		mustFollow(id-1, s.committed.Load())
		writeErr = write(tx)
		if writeErr != nil {
			return writeErr
		}
		tx.saveCounts()
		return tx.err
	})
	if writeErr != nil {
		return writeErr
	}
	if err != nil {
		return fmt.Errorf("writing to the store %s: %w", s.path, err)
	}
	s.committed.Store(int64(id))
	s.outbox.note(tx.messages)
	return nil
}

// mustFollow catches bbolt going back a transaction, as it does when the newer header is damaged.
func mustFollow(transaction int, committed int64) {
	if int64(transaction) < committed {
		panic(damage{"a header fails its checksum"})
	}
}
