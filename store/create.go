package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// createIfAbsent makes the file under another name first, so that a crash never leaves half a store.
func createIfAbsent(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	path = followLinks(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := newDraft(filepath.Dir(path), ".hjob-new-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.path) //nolint:errcheck // only a second name for the store by then
	if err := draft.Close(); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a store that another process has just made.
	if err := os.Link(draft.path, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(draft.path, path)
}

// newDraft makes an empty store in a folder, under a new name that starts with prefix.
func newDraft(folder, prefix string) (*Store, error) {
	file, err := os.CreateTemp(folder, prefix)
	if err != nil {
		return nil, err
	}
	_ = file.Close() // nothing was written
	draft, err := lock(file.Name(), false)
	if err == nil {
		err = draft.Update(func(tx *Tx) error {
			return tx.writable(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
		})
	}
	if err != nil {
		return nil, errors.Join(err, draft.Close(), os.Remove(file.Name()))
	}
	return draft, nil
}

// followLinks returns the file that a symbolic link stands for, which need not exist yet.
func followLinks(path string) string {
	const mostLinks = 40 // as Linux allows
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}
