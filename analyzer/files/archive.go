package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
)

const zipMagic = "PK\x03\x04"

var errOtherZip = errors.New("this is a zip archive or a spreadsheet, with no Spark event log; " +
	"unpack it, or save the sheet as CSV")

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte(zipMagic)) }

// readArchive reads the event logs in a zip archive.
func readArchive(s *source) ([]*analyzer.Job, error) {
	archive := s.file
	// An archive's index is at its end, so one that comes as a stream has to be saved first.
	if !startsAsZip(archive) {
		saved, err := os.CreateTemp("", "hjob-*.zip")
		if err != nil {
			return nil, err
		}
		defer func() { _ = saved.Close() }()
		// Removing the open file means that none is left behind, however the process ends. Windows refuses that.
		if err := os.Remove(saved.Name()); err != nil {
			defer func() { _ = os.Remove(saved.Name()) }()
		}
		if err := saveStream(saved, s); err != nil {
			return nil, err
		}
		archive = saved
	}
	logs, err := logsInArchive(archive)
	switch {
	case errors.Is(err, sparklog.ErrNoLogs):
		return nil, errOtherZip
	case errors.Is(err, sparklog.ErrBadArchive):
		return nil, fmt.Errorf("%w or, if it is a spreadsheet, save the sheet as CSV", err)
	case err != nil:
		return nil, err
	}
	if archive == s.file && s.watch != nil {
		for i, log := range logs {
			logs[i] = watchedLog(log, s.watch)
		}
	}
	return readEventLogs(logs...)
}

func saveStream(to io.Writer, s *source) error {
	streamedZip := limit{bytes: 2 << 30, of: "a zip archive that is piped or packed again", fix: "name the .zip file"}
	size, err := io.Copy(to, io.LimitReader(s, streamedZip.bytes+1))
	if size > streamedZip.bytes {
		return streamedZip.exceeded()
	}
	return err
}

// startsAsZip is false for no file, for a pipe, and for an archive that is packed again.
func startsAsZip(file *os.File) bool {
	head := make([]byte, len(zipMagic))
	_, err := file.ReadAt(head, 0)
	return err == nil && isZip(head)
}

func logsInArchive(file *os.File) ([]sparklog.Source, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return sparklog.InArchive(file, info.Size())
}

// holdsEventLogs is also true for a damaged archive, so that the user is told of the damage.
func holdsEventLogs(archive *source) bool {
	_, err := logsInArchive(archive.file)
	return !errors.Is(err, sparklog.ErrNoLogs)
}
