package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var missedBroadcast = Rule{
	ID: "missed-broadcast",
	Doc: "A join shuffled a large table, although the other table was small enough to broadcast. " +
		"The advice is a broadcast threshold if that would make the planner broadcast it, and otherwise a hint.",
	Limits: []Limit{
		{Name: "bytes", Value: units.Size(200e6), Doc: "maximum size of the join's small side, before compression"},
		{Name: "ratio", Value: 5.0, Doc: "minimum ratio of the large side's size to the small side's"},
	},
	engines: sparkOnly,
	run:     bestOperator(analyzer.JoinOperator, checkMissedBroadcast),
}

// What a shuffle and a sort cost for each row. Spark times the writing to disk and the last step of a sort,
// which is little of it.
const (
	writeEachRow = 100 * time.Nanosecond
	readEachRow  = 1000 * time.Nanosecond
)

// heapPerBroadcast is the heap needed for each byte of rows: a hash table is several times their size, and the
// driver holds both.
const heapPerBroadcast = 12

func checkMissedBroadcast(in input, join analyzer.Operator, stage analyzer.Stage) []advice {
	if len(join.Sides) != 2 || join.NoKeys {
		return nil
	}
	small := join.Sides[0]
	large := join.Sides[1]
	if small.Bytes > large.Bytes {
		small, large = large, small
	}
	size := float64(small.Bytes)
	fits := size > 0 && size <= min(in.limit("bytes"), in.smallestHeap()/heapPerBroadcast)
	lopsided := float64(large.Bytes) >= in.limit("ratio")*size
	shuffler, shuffledForIt := in.longestOf(large.Shuffler)
	if !small.MayBroadcast || !fits || !lopsided || !shuffledForIt {
		return nil
	}
	a := advice{
		summary: fmt.Sprintf("a join %s shuffles %s to join it with only %s",
			inStage(stage), bytes(float64(large.Bytes)), bytes(size)),
		evidence: fmt.Sprintf("%s joined %s to %s. Sizes are before compression.",
			join.Name, rowCount(large.Rows), rowCount(small.Rows)),
		gain: in.broadcastGain(join, small, large, stage, shuffler),
	}
	if !in.isNoticeable(a.gain) {
		return nil
	}
	// Then most of the gain is from spreading that task's rows, which any cure for skew would bring too.
	const skewedFrom = 5
	if stage.Bytes.Median > 0 && stage.Bytes.Max >= skewedFrom*stage.Bytes.Median {
		a.summary = fmt.Sprintf("a skewed join %s gives one task far more data than the others", inStage(stage))
		a.evidence += " A broadcast needs no shuffle, so it also removes the skew; " +
			"other advice on the skew would gain nothing more."
	}
	in.addBroadcast(&a, small)
	return []advice{a}
}

// addBroadcast says how to have a side broadcast. The planner goes by its estimate. Adaptive execution goes by the
// true size, but knows that only when both sides are being shuffled, which is most of the cost.
func (in input) addBroadcast(a *advice, small analyzer.JoinSide) {
	const (
		margin = 2 // for growth, and for columns that widen the estimate
		// The threshold holds for every join, and files can be a fifth of their rows' size.
		heapPerThreshold = 8
		largestThreshold = 512 * mib
	)
	estimate := float64(max(small.Source, small.Bytes))
	threshold := max(roundUp(margin*estimate, mib), usualThreshold)
	current, known := in.Job.SettingAmount(broadcastKey)
	isSafe := threshold <= min(in.smallestHeap()/heapPerThreshold, largestThreshold)
	// Where the threshold is high enough already, a hint or a setting in the code overrules it.
	heldItBack := !known || current < estimate
	if small.Source > 0 && isSafe && heldItBack {
		a.action = "Let Spark broadcast tables of up to " + units.Memory(int64(threshold))
		a.settings = settings{broadcastKey: sizeSetting(threshold)}
		return
	}
	a.action = "Mark the small side with broadcast(), or with /*+ BROADCAST(table) */ in SQL"
	if heldItBack {
		a.evidence += " No safe threshold would do it: the planner goes by its estimate of the small side, not by its size."
	}
}

// broadcastGain moves the join's work into the stage that shuffled the large side, less the shuffle and the sort.
func (in input) broadcastGain(
	join analyzer.Operator, small, large analyzer.JoinSide, stage, shuffler analyzer.Stage,
) gain {
	const (
		buildRate = 50 // MiB a second, to collect and build the table
		mostShare = 0.85
		doubt     = 0.5
	)
	rows := float64(large.Rows)
	writing := min(large.WriteTime+scale(writeEachRow, rows*slowdown(shuffler)), scale(in.work(shuffler), mostShare))
	reading := min(join.TaskTime+scale(readEachRow, rows*slowdown(stage)), scale(in.work(stage), mostShare))
	work := in.work(shuffler) - writing + in.work(stage) - reading

	times := forecast.TaskTimes(in.Job, shuffler)
	if len(times) == 0 || in.work(shuffler) <= 0 {
		return gain{}
	}
	times = scaleEach(times, float64(work)/float64(in.work(shuffler)))
	saved := in.replayed(forecast.Change{
		Tasks: map[string][]time.Duration{shuffler.ID: times, stage.ID: {0}},
		Doubt: doubt,
	})
	building := atRate(float64(small.Bytes), buildRate)
	saved.wall -= building
	saved.low -= building
	return saved
}

// slowdown is how much longer a stage's work took than it would on cores of its own.
func slowdown(stage analyzer.Stage) float64 {
	// Beyond this, the stage waited for something else than a core.
	const most = 2.5
	cpu := stage.Counters["CPU_MILLISECONDS"]
	if cpu <= 0 {
		return 1
	}
	return min(max(float64(stage.Counters[analyzer.CounterRunMillis])/float64(cpu), 1), most)
}
