package sparklog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/unpack"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// File is a file in a folder or an archive.
type File struct {
	Path string // with slashes
	Size int64  // as it is stored
	Open func() (io.ReadCloser, error)
}

// Source is the files of one attempt's log: one, or the parts of a rolling log in their order.
type Source struct {
	Files []File
	gaps  []string
}

var (
	rollingPart = regexp.MustCompile(`^events_(\d{1,9})_([^.]+)`)
	// Databricks writes to "eventlog", and moves that to a name with the time.
	datedPart = regexp.MustCompile(`^eventlog(-\d{4}-\d\d-\d\d--\d\d-\d\d)?(?:\.gz)?$`)
)

// part is a file's place in a rolling log. Only its name tells that.
type part struct {
	File
	log     string // the same for all parts of a log; empty for a file that is no part
	number  int
	date    string
	compact bool
}

func partOf(file File) part {
	folder, name := path.Split(file.Path)
	if match := rollingPart.FindStringSubmatch(name); match != nil {
		number, _ := strconv.Atoi(match[1])
		return part{File: file, log: folder + match[2], number: number, compact: strings.Contains(name, ".compact")}
	}
	if match := datedPart.FindStringSubmatch(name); match != nil {
		return part{File: file, log: folder + "eventlog", date: cmp.Or(match[1], "latest")}
	}
	return part{File: file}
}

// IsPart reports whether a file has the name of a part of a rolling log.
func IsPart(name string) bool { return partOf(File{Path: name}).log != "" }

// SameLog reports whether two parts in one folder belong together.
func SameLog(name, other string) bool {
	return partOf(File{Path: name}).log == partOf(File{Path: other}).log
}

// IsClutter recognizes what Spark, Hadoop and macOS keep beside event logs.
func IsClutter(filePath string) bool {
	name := path.Base(filePath)
	isHidden := strings.HasPrefix(name, ".") || strings.Contains(filePath, "__MACOSX/")
	isUnfinished := strings.HasSuffix(name, "._COPYING_") || strings.HasSuffix(name, ".compact.inprogress")
	return isHidden || isUnfinished || strings.HasSuffix(name, ".crc") || strings.HasPrefix(name, "appstatus_")
}

// Group joins the parts of each rolling log, and drops clutter. Any other file is a source by itself.
func Group(files []File) []Source {
	var logs [][]part
	place := map[string]int{}
	for _, file := range files {
		if IsClutter(file.Path) {
			continue
		}
		p := partOf(file)
		at, known := place[p.log]
		if !known || p.log == "" {
			at = len(logs)
			place[p.log] = at
			logs = append(logs, nil)
		}
		logs[at] = append(logs[at], p)
	}
	sources := make([]Source, len(logs))
	for i, parts := range logs {
		sources[i] = inOrder(parts)
	}
	return sources
}

func inOrder(parts []part) Source {
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.date, b.date))
	})
	var source Source
	// A compacted file stands for all before it, and for the one with its own number.
	for i, p := range slices.Backward(parts) {
		if p.compact {
			parts = parts[i:]
			source.gaps = []string{"The history server has compacted this log, which drops the jobs that had ended."}
			break
		}
	}
	next := 1
	for i, p := range parts {
		isCopy := i > 0 && p.number == parts[i-1].number && p.date == parts[i-1].date
		if isCopy {
			continue
		}
		if p.number > next && !p.compact {
			source.gaps = append(source.gaps, missingParts(next, p.number-1))
		}
		next = p.number + 1
		source.Files = append(source.Files, p.File)
	}
	return source
}

func missingParts(first, last int) string {
	if first == last {
		return fmt.Sprintf("Part %d of the rolling event log is missing.", first)
	}
	return fmt.Sprintf("Parts %d to %d of the rolling event log are missing.", first, last)
}

// Size is that of the source's files, as they are stored.
func (s Source) Size() int64 {
	var size int64
	for _, file := range s.Files {
		size += min(max(file.Size, 0), MaxBytes+1)
	}
	return size
}

// Parse reads the source's log.
func (s Source) Parse() (*Log, error) {
	if s.Size() > MaxBytes {
		return nil, ErrTooLarge
	}
	p := newParser()
	p.partGaps = s.gaps
	for _, file := range s.Files {
		err := p.readFile(file)
		if err != nil && len(s.Files) > 1 {
			return nil, fmt.Errorf("%s: %w", plaintext.OneLine(path.Base(file.Path)), err)
		}
		if err != nil {
			return nil, err
		}
	}
	return p.finish()
}

var errOtherFile = errors.New("this is not a Spark event log")

func (p *parser) readFile(file File) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	stream, err := unpack.Open(content)
	// A part that Spark has only just begun has no whole block yet.
	if errors.Is(err, io.ErrUnexpectedEOF) && p.events > 0 {
		p.cut = true
		return nil
	}
	if err != nil {
		return err
	}
	if p.untilStart && !Is(stream.Head) {
		return errOtherFile
	}
	return p.read(stream, func() int64 { return min(stream.PackedBytes(), file.Size) })
}

// identity says whose log a source is. The application is empty if the log's start does not say.
type identity struct {
	application string
	attempt     int
}

func (s Source) identify() (identity, error) {
	p := newParser()
	p.untilStart = true
	err := p.readFile(s.Files[0])
	return identity{application: p.app.id, attempt: p.app.attempt}, err
}

// logName is how Spark names a log. If such a file cannot be read, the user is told why.
var logName = regexp.MustCompile(`^(?:events_\d+_)?(?:application_\d+_\d+|local-\d+|app-\d+-\d+|spark-[\da-f]{32})` +
	`(?:_\d+)?(?:\.(?:zstd|lz4|lzf|snappy))?(?:\.inprogress|\.compact)?$`)

// IsLogName reports whether Spark would give a log, or a part of one, this name.
func IsLogName(name string) bool { return logName.MatchString(name) }

// Latest sorts sources into event logs and other files. Of an application's logs it keeps the last attempt's.
func Latest(sources []Source) (logs, others []Source) {
	place := map[string]int{}
	var attempts []int
	for _, source := range sources {
		id, err := source.identify()
		if err != nil && !IsLogName(path.Base(source.Files[0].Path)) {
			others = append(others, source)
			continue
		}
		at, known := place[id.application]
		if !known || id.application == "" {
			place[id.application] = len(logs)
			logs = append(logs, source)
			attempts = append(attempts, id.attempt)
			continue
		}
		isFullerCopy := id.attempt == attempts[at] && logs[at].isInProgress()
		if id.attempt > attempts[at] || isFullerCopy {
			logs[at] = source
			attempts[at] = id.attempt
		}
	}
	return logs, others
}

func (s Source) isInProgress() bool { return strings.Contains(s.Files[0].Path, ".inprogress") }
