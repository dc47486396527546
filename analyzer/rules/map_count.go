package rules

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
)

// How a job gets another number of maps.

// smallestSplit is the least input, in bytes, that is worth a task of its own.
const smallestSplit = 8 * mib

// smallerSplits caps a split at so many bytes, and lowers the minimums that would overrule that.
// It returns nil for an engine without those keys.
func (in input) smallerSplits(size float64) settings {
	keys := in.Job.Profile()
	if keys.MaxSplit == "" {
		return nil
	}
	size = roundUp(size, mib)
	advised := settings{keys.MaxSplit: whole(size)}
	if in.Job.Settings.Number(keys.MinSplit, 0) > size {
		advised[keys.MinSplit] = "1"
	}
	if keys.MaxSplit != maxSplitKey {
		return advised
	}
	// A combining format fails the job if one of these is over the maximum. Hive sites often raise them.
	for _, key := range []string{nodeSplitKey, rackSplitKey} {
		least, known := numberIn(in.Job.Settings, key)
		if least > size || (!known && in.Job.Tool == analyzer.Hive) {
			advised[key] = whole(size)
		}
	}
	if in.Job.Tool == analyzer.Pig {
		advised[pigSplitKey] = whole(size)
	}
	if in.mayTakeCountOfMaps() {
		advised[mapsKey] = whole(ceilDiv(in.inputBytes(), size))
	}
	if in.ignoresMaxSplit() {
		delete(advised, maxSplitKey)
	}
	return advised
}

func (in input) inputFormat() string { return in.Job.Settings["mapreduce.job.inputformat.class"] }

// formatCombines reports whether the job's input format packs several files, or parts of them, into one split.
func (in input) formatCombines() bool { return strings.Contains(in.inputFormat(), "Combine") }

// ignoresMaxSplit is true for Hadoop's old input API, which takes the number of maps as a hint instead.
func (in input) ignoresMaxSplit() bool {
	isOld := in.tool().OldInput || strings.HasPrefix(in.inputFormat(), "org.apache.hadoop.mapred.")
	return isOld && !in.formatCombines()
}

// mayTakeCountOfMaps is also true where the API is not known, or depends on the table.
func (in input) mayTakeCountOfMaps() bool {
	if in.inputFormat() == "" {
		return in.ignoresMaxSplit() || sizing.InWorkflow(in.Job)
	}
	return in.ignoresMaxSplit() || (in.Job.Tool == analyzer.Hive && !in.formatCombines())
}

// usesDatabase reports whether each map holds a connection. Sqoop's merge, which has reducers, reads only files.
func (in input) usesDatabase() bool {
	return in.Job.Tool == analyzer.Sqoop && in.Job.Reduces.Total == 0
}

// readsDatabase tells Sqoop's import from its export.
func (in input) readsDatabase() bool {
	return in.usesDatabase() && !strings.Contains(in.inputFormat(), "Export") && !in.readsFiles()
}

// readsFiles is false for maps that read no more than a schema or the description of their split.
func (in input) readsFiles() bool { return in.inputBytes() >= float64(in.Job.Maps.Total)*mib }

// mapsByOption reports whether the tool takes the number of maps on its command line, and cuts its own splits.
func (in input) mapsByOption() bool { return in.usesDatabase() || in.Job.Tool == analyzer.DistCp }

// remedyToolSkew gives the advice for an uneven map of a tool that cuts its own splits.
func (in input) remedyToolSkew(a *advice) {
	switch {
	case in.readsDatabase():
		a.action = "Split on a column whose values are evenly spread"
		a.lines = []string{"--split-by COLUMN"}
	case in.usesDatabase():
		a.action = "Even out the exported files, and do not gzip them: Sqoop cuts its splits by their size"
	default:
		a.action = "Let idle maps take over files; if one large file is the cause, " + copyInChunks
		a.lines = []string{"-strategy dynamic"}
	}
}

const copyInChunks = "copy it in pieces with -blocksperchunk, which needs HDFS as the target"
