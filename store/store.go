// Package store keeps hjob's memory in one bbolt file: finished runs, the
// watcher's state, what people have asked for, alerts and the outbox.
//
// Runs are in a compact binary form (record.go); everything else is JSON. A file
// written by any release must open in every later one: add to these forms, and
// raise format with a migration for any other change.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	format = 1
	// A run is over a kilobyte. With bbolt's usual 4 KB pages, a quarter of each would be left empty.
	pageSize = 16 << 10
	// Mapping more than the file holds keeps a long read, such as a backup, from blocking a writer that grows it.
	mapSize = 1 << 30 * (strconv.IntSize / 64) * 8
)

type bucket string

const (
	metaBucket     bucket = "meta"
	runsBucket     bucket = "runs"     // sequence -> record, in order of arrival so that pages fill
	idsBucket      bucket = "ids"      // job id, cluster -> sequence
	seriesBucket   bucket = "series"   // name's hash, finish, sequence -> what a baseline needs
	finishesBucket bucket = "finishes" // finish, sequence
	namesBucket    bucket = "names"    // normalized name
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
)

// ErrHeld means that another process has the store open.
var ErrHeld = errors.New("in use by another hjob")

// Store is an open store. A nil Store can be read, and is empty.
type Store struct {
	db   *bolt.DB
	path string
}

// Open opens a store for writing, and creates it if there is none. A file that is
// damaged, of a newer format or in use is refused, and left as it is.
func Open(path string) (*Store, error) { return openToWrite(path, false) }

// OpenChecked is Open after reading the whole file, which finds damage now rather than in the middle of work.
func OpenChecked(path string) (*Store, error) { return openToWrite(path, true) }

func openToWrite(path string, verify bool) (*Store, error) {
	// Opening for writing can change a file, so look first.
	looked, err := OpenReadOnly(path)
	if err == nil && verify {
		_, err = looked.Verify()
	}
	if err != nil {
		return nil, errors.Join(err, looked.Close())
	}
	if looked == nil {
		err = create(path)
	}
	if err := errors.Join(err, looked.Close()); err != nil {
		return nil, fmt.Errorf("creating the store %s: %w", path, err)
	}
	return open(path, false)
}

// OpenReadOnly opens a store for reading. It returns nil if there is none, and never creates one.
func OpenReadOnly(path string) (*Store, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("opening the store: %w", err)
	case info.IsDir():
		return nil, fmt.Errorf("the store %s is a folder; store.path must name a file", path)
	case info.Size() == 0:
		return nil, damaged(path, "it is empty")
	}
	s, err := open(path, true)
	if err != nil {
		return nil, err
	}
	err = s.View(func(tx *Tx) error {
		if tx.tx.Size() > info.Size() {
			return damaged(path, "it is cut short")
		}
		version, err := strconv.Atoi(string(tx.get(metaBucket, []byte("format"))))
		switch {
		case err != nil:
			return fmt.Errorf("%s is a bbolt file, but not an hjob store; check store.path", path)
		case version > format:
			return fmt.Errorf("the store %s has format %d, from a newer hjob; this one reads format %d. Upgrade hjob. The file was left as it is", path, version, format)
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func open(path string, readOnly bool) (s *Store, err error) {
	var file *os.File
	defer func() {
		if s == nil && file != nil {
			_ = file.Close() // bbolt keeps its lock when it panics
		}
	}()
	defer guard(path, &err, debug.SetPanicOnFault(true))
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		ReadOnly: readOnly, Timeout: 2 * time.Second, PageSize: pageSize, InitialMmapSize: mapSize, FreelistType: bolt.FreelistMapType,
		OpenFile: func(name string, flags int, mode os.FileMode) (*os.File, error) {
			var err error
			file, err = os.OpenFile(name, flags, mode)
			return file, err
		},
	})
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("the store %s is %w; only one hjob serve can use a store", path, ErrHeld)
	case errors.As(err, new(*fs.PathError)):
		return nil, fmt.Errorf("opening the store: %w", err)
	case err != nil:
		return nil, damaged(path, err)
	}
	db.AllocSize = 1 << 20 // with so large a map, bbolt would grow the file by 16 MB at a time
	return &Store{db, path}, nil
}

// create makes the file under another name first, so that a crash never leaves half a store.
func create(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := fmt.Sprintf("%s.new-%d", path, os.Getpid())
	defer os.Remove(draft) //nolint:errcheck // only a second name for the store by then
	db, err := bolt.Open(draft, 0o600, &bolt.Options{PageSize: pageSize})
	if err != nil {
		return err
	}
	err = (&Store{db, path}).Update(func(tx *Tx) error {
		tx.put(metaBucket, []byte("format"), []byte(strconv.Itoa(format)))
		return nil
	})
	if err := errors.Join(err, db.Close()); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a store that another process has just made.
	if err := os.Link(draft, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft, path)
}

func damaged(path string, cause any) error {
	return fmt.Errorf("the store %s is damaged (%v). It was left as it is: put a backup in its place, or move it away to start afresh", path, cause)
}

// damage is panicked with inside a transaction, and turned into an error at its edge.
type damage struct{ cause any }

// guard turns what bbolt does on a damaged page, a panic or a memory fault, into an error.
func guard(path string, err *error, panicOnFault bool) {
	debug.SetPanicOnFault(panicOnFault)
	switch cause := recover().(type) {
	case nil:
	case damage:
		*err = damaged(path, cause.cause)
	default:
		if _, fault := cause.(interface{ Addr() uintptr }); !fault && !panickedInBolt() {
			panic(cause)
		}
		*err = damaged(path, cause)
	}
}

// panickedInBolt looks at where the panic that is being recovered began.
func panickedInBolt() bool {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return strings.HasPrefix(frame.Function, "go.etcd.io/bbolt")
		}
	}
}

// Close closes the store, once its transactions have ended.
func (s *Store) Close() error {
	if s == nil {
		return nil
	}
	return s.db.Close()
}

// View runs a reading transaction. Do not wait on the network inside it.
func (s *Store) View(read func(*Tx) error) (err error) {
	if s == nil {
		return read(&Tx{})
	}
	defer guard(s.path, &err, debug.SetPanicOnFault(true))
	return s.db.View(func(tx *bolt.Tx) error { return read(&Tx{tx: tx}) })
}

// Update runs a writing transaction: all of it takes effect, or none.
func (s *Store) Update(write func(*Tx) error) (err error) {
	defer guard(s.path, &err, debug.SetPanicOnFault(true))
	var own error
	err = s.db.Update(func(btx *bolt.Tx) error {
		tx := &Tx{tx: btx}
		if own = write(tx); own != nil {
			return own
		}
		return tx.err
	})
	if err != nil && own == nil {
		return fmt.Errorf("writing to the store %s: %w", s.path, err)
	}
	return err
}
