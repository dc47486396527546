package files

import (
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

// list returns a folder's regular files and its folders, without those that cannot be looked at.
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
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if filepath.Ext(path) == ".jhist" || sparklog.IsClutter(info.Name()) {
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
