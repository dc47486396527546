package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/sparklog"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// found is an input to import, or a place that could not be looked into.
type found struct {
	path string
	size int64
	err  error
	// eventLog is set for the log of a Spark application, which may be several files.
	eventLog *sparklog.Source
	// tez is set for files of Tez's history that are read together. The path is then their folder.
	tez *tezGroup
}

// survey lists the files under paths, so that a mistake shows before any work and progress has a total.
func survey(ctx context.Context, paths []string) ([]found, error) {
	var all []found
	for _, path := range paths {
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", plaintext.OneLine(path), withoutPath(err))
		case info.IsDir():
			inside, err := surveyFolder(ctx, path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", plaintext.OneLine(path), err)
			}
			all = append(all, inside...)
		case isCompanion(info.Name()): // a shell's * brings these along
		case sparklog.IsPart(info.Name()):
			all = append(all, partsBeside(path)...)
		default:
			all = append(all, found{path: path, size: info.Size()})
		}
	}
	all = withEventLogsJoined(withTezFilesJoined(all))
	if len(all) == 0 {
		return nil, errors.New("there is nothing to import; " +
			"name .jhist files, event logs, Tez's history, a folder of them, or a CSV file")
	}
	return all, nil
}

// walkFolder visits the files under root that may be history, and the places that cannot be looked into.
func walkFolder(ctx context.Context, root string, visit func(found) error) error {
	// WalkDir follows a link to a folder only if the path ends in a separator.
	root = strings.TrimSuffix(root, string(filepath.Separator)) + string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && path == root:
			return withoutPath(err)
		case err != nil:
			return visit(found{path: path, err: withoutPath(err)})
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case !entry.IsDir() && !isCompanion(entry.Name()):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return visit(found{path: path, size: info.Size()})
			}
		}
		return nil
	})
}

func surveyFolder(ctx context.Context, root string) ([]found, error) {
	var all []found
	err := walkFolder(ctx, root, func(f found) error {
		if f.err != nil || isImportable(f.path) {
			all = append(all, f)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	isInput := func(f found) bool { return f.err == nil }
	if !slices.ContainsFunc(all, isInput) {
		return nil, errNoHistory
	}
	return all, nil
}

var errNoHistory = errors.New("this folder holds no history files or event logs; copy Spark's spark.eventLog.dir, " +
	"Tez's tez.history.logging.proto-base-dir, " +
	"or the history server's done folder, as with: hdfs dfs -get /tmp/hadoop-yarn/staging/history/done")

var companionSuffixes = []string{".crc", ".summary", "_conf.xml", "_tmp", "._copying_"}

// isCompanion recognizes the files that Hadoop, Spark and macOS keep beside history files and event logs.
func isCompanion(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	endsIn := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, "appstatus_") ||
		slices.ContainsFunc(companionSuffixes, endsIn)
}

// tezName matches what Tez calls a session's simple history, and a DAG's protobuf history.
var tezName = regexp.MustCompile(`^history\.txt\.appattempt_|^dag_\d+_\d+_\d+_\d+$`)

// isImportable reports whether a file in a folder is history, or looks so much like it that the user should be
// told if it cannot be read. Any other file is passed over in silence.
func isImportable(path string) bool {
	name := filepath.Base(path)
	if strings.Contains(name, ".jhist") || sparklog.IsLogName(name) || tezName.MatchString(name) {
		return true
	}
	s, err := openSource(path, nil)
	if err != nil {
		return errors.Is(err, errHadoop1)
	}
	defer s.close()
	if isZip(s.stream.Head) {
		return holdsEventLogs(s)
	}
	return s.format.importable
}
