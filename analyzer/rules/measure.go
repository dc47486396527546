package rules

import (
	"math"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
)

// The figures that several rules need. Each falls back on counters when there is no task list, as in pasted output.

const (
	mib = 1 << 20
	// startup is the least that a task costs: its container and JVM.
	startup = 3 * time.Second
)

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// scale multiplies a duration, and stops short of overflow.
func scale(d time.Duration, factor float64) time.Duration {
	const longest = 1e18
	return time.Duration(min(float64(d)*factor, longest))
}

// scaleEach multiplies some durations in place, and returns them.
func scaleEach(times []time.Duration, factor float64) []time.Duration {
	for i := range times {
		times[i] = scale(times[i], factor)
	}
	return times
}

// atRate is how long bytes take at so many MiB a second.
func atRate(bytes float64, mibPerSecond float64) time.Duration {
	return scale(time.Second, bytes/mib/mibPerSecond)
}

// ceilDiv is how many b it takes to hold a.
func ceilDiv[N int | float64 | time.Duration](a, b N) int {
	return int(min(math.Ceil(float64(a)/float64(b)), math.MaxInt32))
}

// roundUp returns the next multiple of step.
func roundUp(n, step float64) float64 { return math.Ceil(n/step) * step }

// mean is the average task's own time, or 0.
func (in input) mean(stage analyzer.Stage) time.Duration { return forecast.MeanTime(in.Job, stage) }

// work is the tasks' own time, summed.
func (in input) work(stage analyzer.Stage) time.Duration {
	return scale(in.mean(stage), float64(stage.Total))
}

// wall is how long the stage kept the job waiting. Without a task list it is the least that can be: one wave.
func (in input) wall(stage analyzer.Stage) time.Duration {
	if stage.Start.IsZero() || stage.Finish.IsZero() {
		return in.mean(stage)
	}
	return max(stage.Finish.Sub(ownStart(stage, stage.Start)), 0)
}

// ownStart is when a task that started at some time could begin its own work: not before its parents had finished.
func ownStart(stage analyzer.Stage, start time.Time) time.Time {
	waits := stage.Kind == analyzer.Reduce || len(stage.Parents) > 0
	if waits && stage.Ready.After(start) {
		return stage.Ready
	}
	return start
}

// waves is how many rounds the stage's tasks needed for lack of room.
func waves(stage analyzer.Stage) int {
	if stage.Width > 0 {
		return ceilDiv(stage.Total, stage.Width)
	}
	return 1
}

// wallIfEach is how long the stage would run if each of its tasks took so long.
func wallIfEach(stage analyzer.Stage, each time.Duration) time.Duration {
	return scale(each, float64(waves(stage)))
}

// peak is the most memory that a task held, in MiB, and whether that is a true peak rather than an estimate.
func (in input) peak(stage analyzer.Stage) (mebibytes float64, exact bool) {
	name := strings.ToUpper(stage.Kind.String()) + "_PHYSICAL_MEMORY_BYTES_MAX"
	counted := in.Job.KindCounters(stage)[name]
	seen := max(counted, stage.PeakMemory)
	// Hadoop 2 keeps only each task's last reading. The collector sees memory that was given back before that.
	if use, ok := in.Job.StageUse(stage); ok {
		seen = max(seen, use.Memory)
	}
	return float64(seen) / mib, counted > 0
}

// stageCounter returns a stage's counter, or 0. It falls back on the job's total, which is all that pasted output has:
// that speaks for a stage which did nearly all the work.
func (in input) stageCounter(stage analyzer.Stage, name string) int64 {
	value, known := in.Job.StageCounter(stage, name)
	if !known && in.didMostWork(stage) {
		return in.Job.Counters[name]
	}
	return value
}

func (in input) didMostWork(stage analyzer.Stage) bool {
	const timesTheRest = 4
	var rest time.Duration
	for _, other := range in.Job.Stages() {
		if other.ID != stage.ID {
			rest += in.work(other)
		}
	}
	return in.work(stage) >= timesTheRest*rest
}
