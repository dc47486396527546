package files

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

func readEventLog(s *source) ([]*analyzer.Job, error) {
	log, err := sparklog.ParseUnpacked(s.stream)
	if err != nil {
		return nil, err
	}
	return []*analyzer.Job{log.Digest()}, nil
}

func readEventLogs(sources ...sparklog.Source) ([]*analyzer.Job, error) {
	var jobs []*analyzer.Job
	for _, source := range sources {
		log, err := source.Parse()
		if err != nil && len(sources) > 1 {
			return nil, fmt.Errorf("%s: %w", plaintext.OneLine(source.Files[0].Path), err)
		}
		if err != nil {
			return nil, withoutPath(err)
		}
		jobs = append(jobs, log.Digest())
	}
	return jobs, nil
}

// eventLogAt finds the log that is more than the file at a path: the rolling log that the file is a part of,
// or the last attempt in a folder that holds one application's logs.
func eventLogAt(path string) (log sparklog.Source, ok bool) {
	info, err := os.Stat(path)
	if err != nil {
		return sparklog.Source{}, false
	}
	var candidates []found
	switch {
	case info.IsDir():
		candidates = filesOfOneLog(path)
	case strings.HasPrefix(info.Name(), "appstatus_"):
		candidates = filesOfOneLog(filepath.Dir(path))
	case sparklog.IsPart(info.Name()):
		candidates = partsBeside(path)
	}
	logs, _ := sparklog.Latest(sparklog.Group(asFiles(candidates)))
	if len(logs) != 1 {
		return sparklog.Source{}, false
	}
	return logs[0], true
}

// filesOfOneLog lists the files in a folder and in its folders. It lists none if they are too many for one log.
func filesOfOneLog(folder string) []found {
	const mostOthers = 50
	files, folders := list(folder)
	if len(folders) > mostOthers {
		return nil
	}
	for _, inner := range folders {
		more, _ := list(inner)
		files = append(files, more...)
	}
	if len(sparklog.Group(asFiles(files))) > mostOthers {
		return nil
	}
	return files
}

// partsBeside lists the parts of the rolling log that a file belongs to.
func partsBeside(path string) []found {
	files, _ := list(filepath.Dir(path))
	name := filepath.Base(path)
	return slices.DeleteFunc(files, func(f found) bool { return !sparklog.SameLog(name, filepath.Base(f.path)) })
}

func list(folder string) (files []found, folders []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			folders = append(folders, path)
		case info.Mode().IsRegular():
			files = append(files, found{path: path, size: info.Size()})
		}
	}
	return files, folders
}

func asFiles(all []found) []sparklog.File {
	files := make([]sparklog.File, len(all))
	for i, f := range all {
		open := func() (io.ReadCloser, error) { return os.Open(f.path) }
		files[i] = sparklog.File{Path: filepath.ToSlash(f.path), Size: f.size, Open: open}
	}
	return files
}

// withEventLogsJoined makes one input of each application's event logs: the parts of its last attempt.
// Those come after the other inputs.
func withEventLogsJoined(all []found) []found {
	var inputs, eventLogs []found
	for _, f := range all {
		if f.err == nil && mayBeEventLog(f.path) {
			eventLogs = append(eventLogs, f)
		} else {
			inputs = append(inputs, f)
		}
	}
	logs, others := sparklog.Latest(sparklog.Group(asFiles(eventLogs)))
	for _, log := range slices.Concat(logs, others) {
		path := filepath.FromSlash(log.Files[0].Path)
		if len(log.Files) > 1 {
			path = filepath.Dir(path)
		}
		inputs = append(inputs, found{path: path, size: log.Size(), eventLog: &log})
	}
	return inputs
}

func mayBeEventLog(path string) bool {
	// Looking into a pipe would take its first bytes away.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".jhist" || sparklog.IsClutter(info.Name()) {
		return false
	}
	s, err := openSource(path, nil)
	if err != nil {
		return sparklog.IsPart(info.Name())
	}
	defer s.close()
	return sparklog.Is(s.stream.Head) && !isZip(s.stream.Head)
}

// watchedLog returns a log whose files are read through watch.
func watchedLog(log sparklog.Source, watch watcher) sparklog.Source {
	type watchedFile struct {
		io.Reader
		io.Closer
	}
	log.Files = slices.Clone(log.Files)
	for i, file := range log.Files {
		log.Files[i].Open = func() (io.ReadCloser, error) {
			content, err := file.Open()
			if err != nil {
				return nil, err
			}
			return watchedFile{Reader: watch(content), Closer: content}, nil
		}
	}
	return log
}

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
		// Without a name it goes with the process, however that ends.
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

// holdsEventLogs is also true for a damaged archive, which is worth a reason.
func holdsEventLogs(archive *source) bool {
	_, err := logsInArchive(archive.file)
	return !errors.Is(err, sparklog.ErrNoLogs)
}
