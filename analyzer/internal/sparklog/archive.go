package sparklog

import (
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zip"

	"github.com/hjob-project/hjob/analyzer"
)

var (
	// ErrNoLogs is the error for a sound archive of other things.
	ErrNoLogs = errors.New("this zip archive holds no Spark event log")
	// ErrBadArchive is the error for one that cannot be read.
	ErrBadArchive = errors.New("this zip archive is cut or damaged; download it again")

	errEncrypted = errors.New("this zip archive needs a password; unpack it first")
)

// ReadArchive returns the digested job in the zip archive that Spark's history server hands out.
// Of several attempts, it reads the last.
func ReadArchive(r io.ReaderAt, size int64) (*analyzer.Job, error) {
	return digested(ParseArchive(r, size))
}

// ParseArchive is ReadArchive for a caller that adds to the job before it is digested.
func ParseArchive(r io.ReaderAt, size int64) (*Log, error) {
	sources, err := InArchive(r, size)
	if err != nil {
		return nil, err
	}
	if len(sources) > 1 {
		return nil, fmt.Errorf("this zip archive holds the event logs of %d applications", len(sources))
	}
	return sources[0].Parse()
}

// InArchive finds the log of each application in a zip archive. There is at least one.
func InArchive(r io.ReaderAt, size int64) ([]Source, error) {
	const maxEntries = 10_000
	archive, err := zip.NewReader(r, size)
	// Nothing is written under an entry's name, so none is insecure.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, ErrBadArchive
	}
	if len(archive.File) > maxEntries {
		return nil, fmt.Errorf("this zip archive has over %d files; unpack it first", maxEntries)
	}
	var files []File
	var unpacked uint64
	for _, entry := range archive.File {
		const encrypted = 0x1
		if entry.Flags&encrypted != 0 {
			return nil, errEncrypted
		}
		// The reader holds each entry to the size that it declares.
		unpacked += min(entry.UncompressedSize64, MaxBytes+1)
		if unpacked > MaxBytes {
			return nil, ErrTooLarge
		}
		if !entry.FileInfo().IsDir() {
			files = append(files, fileOf(entry))
		}
	}
	logs, _ := Latest(Group(files))
	if len(logs) == 0 {
		return nil, ErrNoLogs
	}
	return logs, nil
}

func fileOf(entry *zip.File) File {
	open := func() (io.ReadCloser, error) {
		content, err := entry.Open()
		if err != nil {
			return nil, ErrBadArchive
		}
		return archived{ReadCloser: content}, nil
	}
	return File{Path: entry.Name, Size: int64(min(entry.CompressedSize64, MaxBytes)), Open: open}
}

// archived words the errors of an entry.
type archived struct{ io.ReadCloser }

func (a archived) Read(p []byte) (int, error) {
	n, err := a.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = ErrBadArchive
	}
	return n, err
}
