package sizing

import (
	"math"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
)

// The ResourceManager decides how large a container may be. A job has only its client's copy of that setting, which
// is often Hadoop's default, whatever the cluster allows.
const (
	largestKey     = "yarn.scheduler.maximum-allocation-mb"
	defaultLargest = 8192
	noLimit        = math.MaxInt32
)

// Largest is the most that YARN hands out, as far as the job shows.
func Largest(job *analyzer.Job) int64 { return LargestAfter(job, 0) }

// LargestAfter is Largest for a job that is known to have been granted a container of some size.
// The job's copy of the limit does not count if a container was larger, or if it is the default and leaves no room.
func LargestAfter(job *analyzer.Job, granted int64) int64 {
	maps, _ := job.Container(analyzer.Map)
	granted = max(granted, maps, int64(job.Settings.Number(job.Profile().Master.Container, 0)))
	// A size that no task asked for shows nothing.
	mayHaveReducers := !job.Reduces.Counted || job.Reduces.Total != 0
	if mayHaveReducers {
		reducers, _ := job.Container(analyzer.Reduce)
		granted = max(granted, reducers)
	}
	copied := int64(job.Settings.Number(largestKey, noLimit))
	isFullDefault := granted == copied && copied == defaultLargest
	if granted > copied || isFullDefault {
		return noLimit
	}
	return copied
}

// MayBeRefused reports whether settings ask for a larger container than the job had, and than YARN is known to allow.
func MayBeRefused(job *analyzer.Job, advised map[string]string) bool {
	allowed := int64(job.Settings.Number(largestKey, defaultLargest))
	engine := job.Profile()
	for _, key := range []string{engine.InputTasks.Container, engine.ShuffleTasks.Container, engine.Master.Container} {
		asked, _ := strconv.ParseInt(advised[key], 10, 64)
		if asked > max(allowed, int64(job.Settings.Number(key, 0))) {
			return true
		}
	}
	return false
}

// UnknownLimit goes with advice that MayBeRefused.
const UnknownLimit = "hjob does not know how large a container the cluster allows"
