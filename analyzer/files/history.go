package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files/internal/jhist"
)

// manyTasks is the size of job above which the reader's memory is given back before the job is digested.
const manyTasks = 100_000

var errOnlySettings = errors.New("this holds only a job's settings, and its history file is not beside it; " +
	"put the job's .jhist file in the same folder, or name that file")

// settingsOf finds a job's settings. Its error is fs.ErrNotExist if they are nowhere.
type settingsOf func(analyzer.JobID) (analyzer.Properties, error)

// readHistory reads a history file, with the settings that lie beside it.
func readHistory(s *source) ([]*analyzer.Job, error) {
	return readHistoryWith(s, func(id analyzer.JobID) (analyzer.Properties, error) { return confBeside(s.path, id) })
}

func readHistoryWith(s *source, settings settingsOf) ([]*analyzer.Job, error) {
	job, complete, err := jhist.Read(s, filepath.Base(s.path))
	if err != nil {
		return nil, s.explain(err)
	}
	properties, err := settings(job.ID)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		job.AddGap("The job's settings are unknown. Put %s_conf.xml beside its history file to have them read.", job.ID)
	case err != nil:
		// Part of the settings would pass for all of them, with Hadoop's defaults for the rest.
		properties = nil
		job.AddGap("The job's settings are unknown, because its _conf.xml could not be read: %v.", err)
	}
	// Giving back the room that the tasks' counters took keeps Digest's own lists from adding to the peak.
	if len(job.Maps.Tasks)+len(job.Reduces.Tasks) > manyTasks {
		debug.FreeOSMemory()
	}
	job.Digest(properties)
	// A baseline would take what some of the maps read for the whole input.
	if !complete && job.Maps.Completed < job.Maps.Total {
		job.Input = analyzer.Input{}
	}
	return []*analyzer.Job{job}, nil
}

func confBeside(historyPath string, id analyzer.JobID) (analyzer.Properties, error) {
	if historyPath == "" {
		return nil, fs.ErrNotExist
	}
	// A running job's files have the master's attempt after the id, and people rename both alike.
	stem := strings.TrimSuffix(filepath.Base(historyPath), ".gz")
	stem = strings.TrimSuffix(stem, ".jhist")
	for _, front := range []string{id.String(), stem} {
		for _, suffix := range []string{"_conf.xml", "_conf.xml.gz", "_conf.XML"} {
			path := filepath.Join(filepath.Dir(historyPath), front+suffix)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return readConf(path)
			}
		}
	}
	return nil, fs.ErrNotExist
}

// readHistoryBeside reads the history file that a file of settings belongs to.
func readHistoryBeside(conf *source) ([]*analyzer.Job, error) {
	properties, confErr := readProperties(conf)
	id, isNamed := analyzer.ParseID(filepath.Base(conf.path))
	if !isNamed {
		id, _ = analyzer.ParseID(properties["mapreduce.job.dir"])
	}
	history := openHistoryBeside(conf, id)
	if history == nil {
		return nil, errOnlySettings
	}
	defer history.close()
	return readHistoryWith(history, func(analyzer.JobID) (analyzer.Properties, error) { return properties, confErr })
}

// openHistoryBeside returns nil if no history file in the same folder is named for the job, or like its settings.
func openHistoryBeside(conf *source, id analyzer.JobID) *source {
	if conf.path == "" {
		return nil
	}
	folder := filepath.Dir(conf.path)
	stem, _, _ := strings.Cut(filepath.Base(conf.path), "_conf.")
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		named, hasID := analyzer.ParseID(entry.Name())
		isSameJob := (hasID && named == id) || strings.HasPrefix(entry.Name(), stem+".jhist")
		if !isSameJob || isCompanion(entry.Name()) {
			continue
		}
		candidate, err := conf.open(filepath.Join(folder, entry.Name()))
		if err != nil {
			continue
		}
		if jhist.Is(candidate.stream.Head) {
			return candidate
		}
		candidate.close()
	}
	return nil
}
