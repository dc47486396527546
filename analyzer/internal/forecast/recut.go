package forecast

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Spark cuts some stages by the number of cores, so they have other tasks on another cluster.

// cut is how many tasks a stage would have: most likely, and if the signs of how it was cut mislead.
type cut struct {
	likely, other int
}

// cutFor reads from a stage's count of tasks how it was cut, and cuts it for so many slots.
func (r *Replay) cutFor(s *stage, slotsThen int) cut {
	if _, set := r.job.Settings["spark.default.parallelism"]; set {
		return r.cutBySetting(s, slotsThen) // Spark's own cuts follow it in place of the cores
	}
	switch {
	case s.cutByInput:
		return r.cutByInput(s, slotsThen)
	case r.wasCoalesced(s):
		return r.cutByAdaptiveExecution(s, slotsThen)
	case s.SQL && s.Kind == analyzer.Reduce:
		return r.cutBySetting(s, slotsThen)
	case s.SQL && s.Counters["HDFS_BYTES_READ"] > 0:
		return r.cutBySplits(s, slotsThen)
	}
	return r.cutByMultiple(s, slotsThen)
}

// isCutByInput reports whether an RDD's stage has a task for each of its input's blocks or files, or takes that
// number over from a parent. The stages before it must have been read.
func (r *Replay) isCutByInput(s *stage) bool {
	if s.SQL {
		return false
	}
	if len(s.Parents) == 0 {
		return s.Kind == analyzer.Map && s.Counters["HDFS_BYTES_READ"] > 0
	}
	return slices.ContainsFunc(s.Parents, func(id string) bool {
		parent, known := r.stages[id]
		return known && parent.cutByInput && len(parent.times) == len(s.times)
	})
}

// cutByInput keeps the count. It follows the cores only if the program asks for that many splits.
func (r *Replay) cutByInput(s *stage, slotsThen int) cut {
	return cut{likely: len(s.times), other: r.cutByMultiple(s, slotsThen).likely}
}

// cutBySetting is for a count that a setting fixes. Whoever set it by the cores may do so again.
func (r *Replay) cutBySetting(s *stage, slotsThen int) cut {
	tasks := len(s.times)
	if tasks == defaultShufflePartitions {
		return cut{likely: tasks, other: tasks}
	}
	return cut{likely: tasks, other: r.cutByMultiple(s, slotsThen).likely}
}

const defaultShufflePartitions = 200

// parallelism is Spark's default number of partitions.
func parallelism(slots int) int { return max(slots, 2) }

// cutByMultiple is for a count that is the default parallelism, or a small multiple of it.
func (r *Replay) cutByMultiple(s *stage, slotsThen int) cut {
	const largestMultiple = 4
	tasks := len(s.times)
	had := parallelism(r.supply.slots())
	if early := r.supply.slotsAt(s.submitted); tasks == early && early > had/2 {
		had = early // it was cut before the last executors came
	}
	multiple := tasks / had
	if tasks%had != 0 || multiple > largestMultiple {
		return cut{likely: tasks, other: tasks}
	}
	scaled := multiple * parallelism(slotsThen)
	// People choose small and round numbers themselves. Other ones match the cores for a reason.
	const fewestTelling = 8
	small := had < fewestTelling
	const roundStep = 50
	isPowerOfTwo := bits.OnesCount(uint(tasks)) == 1
	round := tasks%roundStep == 0 || (multiple > 1 && isPowerOfTwo)
	// Spark asks an input format for two splits, however many cores there are.
	twoSplits := tasks == 2 && s.Counters["HDFS_BYTES_READ"] > 0
	switch {
	case twoSplits, small && multiple > 1:
		return cut{likely: tasks, other: tasks}
	case round && multiple > 1:
		return cut{likely: tasks, other: scaled}
	case small, round, multiple > 1:
		return cut{likely: scaled, other: tasks}
	}
	return cut{likely: scaled, other: (scaled + tasks) / 2}
}

func (r *Replay) wasCoalesced(s *stage) bool {
	coalesces := r.job.SettingIsOn("spark.sql.adaptive.enabled") &&
		r.job.SettingIsOn("spark.sql.adaptive.coalescePartitions.enabled")
	return coalesces && s.SQL && s.Kind == analyzer.Reduce && len(s.times) < r.shufflePartitions()
}

func (r *Replay) shufflePartitions() int {
	planned := r.job.Settings.Number("spark.sql.shuffle.partitions", defaultShufflePartitions)
	planned = r.job.Settings.Number("spark.sql.adaptive.coalescePartitions.initialPartitionNum", planned)
	return int(min(planned, mostTasks))
}

// cutByAdaptiveExecution follows the size that coalescing aims at: an even share for each core, within limits.
func (r *Replay) cutByAdaptiveExecution(s *stage, slotsThen int) cut {
	const prefix = "spark.sql.adaptive."
	tasks := len(s.times)
	_, ownMinimum := r.job.Settings[prefix+"coalescePartitions.minPartitionNum"]
	ignoresCores := ownMinimum || r.job.Settings.Is(prefix+"coalescePartitions.parallelismFirst", false)
	bytes := float64(s.Counters["REDUCE_SHUFFLE_BYTES"])
	if ignoresCores || bytes <= 0 {
		return cut{likely: tasks, other: tasks}
	}
	largest, _ := r.job.SettingAmount(prefix + "advisoryPartitionSizeInBytes")
	smallest, _ := r.job.SettingAmount(prefix + "coalescePartitions.minPartitionSize")
	aim := func(slots int) float64 { return max(min(bytes/float64(parallelism(slots)), largest), smallest, 1) }
	growth := aim(r.supply.slots()) / aim(slotsThen)

	// Far fewer tasks than that aim gives were asked for, as by repartition(4), or there are few keys.
	aimedTasks := bytes / aim(r.supply.slots())
	if float64(tasks) < aimedTasks/2 {
		return cut{likely: tasks, other: tasks}
	}
	count := min(grown(tasks, growth), r.shufflePartitions())
	return cut{likely: count, other: count}
}

// cutBySplits follows the size of a file scan's splits: an even share for each core, within limits.
func (r *Replay) cutBySplits(s *stage, slotsThen int) cut {
	tasks := len(s.times)
	had := parallelism(r.supply.slots())
	_, ownMinimum := r.job.Settings["spark.sql.files.minPartitionNum"]
	// With fewer tasks than cores, its files are tiny or cannot be split.
	leeway := had / 4
	unsplit := tasks < had-leeway
	if ownMinimum || unsplit {
		return cut{likely: tasks, other: tasks}
	}
	// Packing files into splits leaves a few over.
	if tasks > had+leeway {
		// Its splits are as large as they may be. Smaller ones help only if the files can be read in parts.
		finer := max(tasks, parallelism(slotsThen))
		return cut{likely: finer, other: tasks}
	}
	largest, _ := r.job.SettingAmount("spark.sql.files.maxPartitionBytes")
	smallest, _ := r.job.SettingAmount("spark.sql.files.openCostInBytes")
	bytes := float64(s.Counters["HDFS_BYTES_READ"])
	fewest := min(int(math.Ceil(bytes/max(largest, 1))), tasks)
	count := max(grown(tasks, ratio(parallelism(slotsThen), had)), fewest)
	if count <= tasks {
		return cut{likely: count, other: count}
	}
	// A scan of few columns reads less than its files hold, so small tasks may still be cut finer.
	tooSmall := bytes/float64(count) < smallest/4
	if tooSmall {
		return cut{likely: tasks, other: count}
	}
	return cut{likely: count, other: (count + tasks) / 2}
}

func grown(tasks int, growth float64) int {
	return int(min(max(math.Round(float64(tasks)*growth), 1), mostTasks))
}

// Recut shares the work of some tasks out among count tasks, which are as uneven as those were. Each task also pays
// overhead, whatever its size.
func Recut(times []time.Duration, count int, overhead time.Duration) []time.Duration {
	count = min(count, mostTasks)
	if len(times) == 0 || count <= 0 {
		return nil
	}
	// work[i] is the work of the first i tasks.
	work := make([]time.Duration, len(times)+1)
	for i, task := range times {
		work[i+1] = work[i] + max(task-overhead, 0)
	}
	upTo := func(piece int) time.Duration {
		whole := piece * len(times) / count
		if whole == len(times) {
			return work[whole]
		}
		part := ratio(piece*len(times)%count, count)
		return work[whole] + scale(work[whole+1]-work[whole], part)
	}
	overhead = min(overhead, slices.Max(times))
	recut := make([]time.Duration, count)
	for i := range recut {
		recut[i] = overhead + upTo(i+1) - upTo(i)
	}
	return recut
}

// recut is Recut for a Spark stage. A hot key stays in one task however the others are cut.
func (s *stage) recut(times []time.Duration, count int) []time.Duration {
	const overhead = 10 * time.Millisecond
	const hotRatio = 2
	// Finer than this, the tasks would be all overhead, and a replay of them slow.
	const mostPieces = 32
	count = min(count, mostPieces*len(times))
	if count == len(times) {
		return times
	}
	slowest := slices.Index(times, slices.Max(times))
	usual := median(times)
	if s.Kind != analyzer.Reduce || times[slowest] <= hotRatio*usual {
		return Recut(times, count, overhead)
	}
	even := slices.Clone(times)
	even[slowest] = usual
	recut := Recut(even, count, overhead)
	recut[slowest*len(recut)/len(times)] += times[slowest] - usual
	return recut
}
