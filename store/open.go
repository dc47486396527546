package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	// A run is over a kilobyte. With bbolt's usual 4 KB pages, a quarter of each would be left empty.
	pageSize = 16 << 10
	// With a large map, bbolt would grow the file by 16 MB at a time.
	growthBytes = 1 << 20
	lockTimeout = 2 * time.Second
)

// ErrHeld means that another process has the store open.
var ErrHeld = errors.New("in use by another hjob")

// Open checks a whole store, upgrades it if an earlier release wrote it, and opens it for writing. It creates
// the store if there is none. A file that is damaged, of a newer format or in use is refused, and left as it is.
func Open(path string) (*Store, error) {
	if err := createIfAbsent(path); err != nil {
		return nil, fmt.Errorf("creating the store %s: %w", path, err)
	}
	// To open a file for writing, bbolt reads its list of free pages and may change it. So look first.
	looked, version, err := look(path)
	if err != nil {
		return nil, err
	}
	if version == format {
		_, err = looked.checkWhole()
	} else {
		err = looked.walk(func(string, []byte, []byte) error { return nil })
	}
	if err := errors.Join(err, looked.Close()); err != nil {
		return nil, err
	}
	if version < format {
		if err := upgradeInPlace(path); err != nil {
			return nil, err
		}
		return Open(path)
	}
	s, err := lock(path, false)
	if err != nil {
		return nil, err
	}
	s.unreadable.add(looked.unreadable.take()...)
	return s, nil
}

// OpenChecked is Open.
func OpenChecked(path string) (*Store, error) { return Open(path) }

// OpenReadOnly opens a store for reading. It returns nil if there is none, and never creates or changes one.
func OpenReadOnly(path string) (*Store, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	s, version, err := look(path)
	if err != nil {
		return nil, err
	}
	opened := s
	if version < format {
		opened, err = s.upgradedCopy()
	} else {
		err = s.checkForReading()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return opened, nil
}

// look opens a file for reading, and checks only as much as it takes to read its format safely.
func look(path string) (s *Store, version int, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, 0, fmt.Errorf("opening the store: %w", err)
	case info.IsDir():
		return nil, 0, fmt.Errorf("the store %s is a folder; store.path must name a file", path)
	case info.Size() == 0:
		return nil, 0, (&Store{path: path}).damaged("it is empty")
	}
	if s, err = lock(path, true); err != nil {
		return nil, 0, err
	}
	if err = s.walkBranches(); err == nil {
		version, err = s.version()
	}
	if err != nil {
		return nil, 0, errors.Join(err, s.Close())
	}
	return s, version, nil
}

// The format has no checksum, so that every release can read it.
var formatKey = []byte("format")

func (s *Store) version() (version int, err error) {
	err = s.View(func(tx *Tx) error {
		if meta := tx.bucket(metaBucket); meta != nil {
			version, _ = strconv.Atoi(string(tx.sealedAt(meta, formatKey)))
		}
		return nil
	})
	switch {
	case err != nil:
		return 0, err
	case version < 1:
		return 0, fmt.Errorf("%s is a bbolt file, but not an hjob store, or else is damaged; check store.path", s.path)
	case version > format:
		return 0, fmt.Errorf("the store %s has format %d, from a newer hjob; this one reads format %d. "+
			"Upgrade hjob. The file was left as it is", s.path, version, format)
	}
	return version, nil
}

// lock opens a file with bbolt, and checks nothing.
func lock(path string, readOnly bool) (*Store, error) {
	s := &Store{path: path, unreadable: new(unreadableSet), outbox: new(outboxFeed)}
	if err := s.openBolt(readOnly); err != nil {
		if s.file != nil {
			_ = s.file.Close() // bbolt keeps its lock when it panics
		}
		return nil, err
	}
	// While this process waited for the lock, an upgrade may have put another file in its place.
	locked, _ := s.file.Stat()
	current, err := os.Stat(path)
	if err == nil && !os.SameFile(locked, current) {
		_ = s.Close()
		return lock(path, readOnly)
	}
	return s, nil
}

func (s *Store) openBolt(readOnly bool) (err error) {
	defer s.guard(&err, debug.SetPanicOnFault(true))
	s.db, err = bolt.Open(s.path, 0o600, &bolt.Options{
		ReadOnly:        readOnly,
		Timeout:         lockTimeout,
		PageSize:        pageSize,
		InitialMmapSize: mapBytes(readOnly),
		FreelistType:    bolt.FreelistMapType,
		OpenFile: func(name string, flags int, mode os.FileMode) (*os.File, error) {
			var err error
			s.file, err = os.OpenFile(name, flags, mode)
			return s.file, err
		},
	})
	switch {
	case err == nil:
		s.db.AllocSize = growthBytes
		return s.db.View(func(tx *bolt.Tx) error {
			s.committed.Store(int64(tx.ID()))
			return nil
		})
	case errors.Is(err, bolterrors.ErrTimeout):
		return fmt.Errorf("the store %s is %w; only one hjob serve can use a store", s.path, ErrHeld)
	case errors.Is(err, syscall.ENOMEM):
		return fmt.Errorf("there is too little address space to map the store %s, which may well be sound. "+
			"Raise ulimit -v, or LimitAS in systemd, by twice the file's size", s.path)
	case errors.As(err, new(syscall.Errno)):
		return fmt.Errorf("opening the store %s: %w", s.path, err)
	}
	return s.damaged(err)
}

// mapBytes is how much of the file to map at first. Mapping more than it holds keeps a long read, such as a
// backup, from blocking a writer that grows it. Where address space is limited, the heap needs it more.
func mapBytes(readOnly bool) int {
	const roomy = (8 << 30) * (strconv.IntSize / 64) // 8 GiB, or nothing on a 32-bit machine
	const plenty = 1 << 40
	var limit syscall.Rlimit
	if readOnly || syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur < plenty {
		return 0
	}
	return roomy
}
