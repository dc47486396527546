package rules

import (
	"math"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// How a job gets another number of reducers.

const (
	hiveBytesKey = "hive.exec.reducers.bytes.per.reducer"
	hiveMostKey  = "hive.exec.reducers.max"

	hiveDefaultBytes = 256e6
	hiveDefaultMost  = 1009
)

// setReducers has advice ask for target reducers. It returns the number that the job would get, which for Hive can
// be higher.
func (in input) setReducers(a *advice, target int) int {
	if in.Job.Tool == analyzer.Hive {
		return in.setHiveReducers(a, target)
	}
	a.action = "Use " + plural(target, in.reducers())
	a.settings = settings{reducesKey: whole(target)}
	return target
}

// setHiveReducers sets the input for each reducer, which scales with each stage. A count would bind them all.
func (in input) setHiveReducers(a *advice, target int) int {
	reducers := in.reducers()
	estimate := in.hiveEstimate()
	if estimate.input == 0 || (estimate.overruled && in.othersWereEstimated()) {
		a.action = "Change the query so that this stage gets about " + plural(target, reducers)
		a.say(whyNoSetting(estimate))
		return target
	}

	each := bytesForCount(estimate.input, target)
	if ceiling := in.mostBytesPerReducer(); each > ceiling {
		// Less than the whole way is still worth going. If that is too little, the advice is weighed as it is.
		count := estimate.countWith(ceiling)
		halfWay := 2*(reducers.Total-count) >= reducers.Total-target
		if target > reducers.Total || halfWay {
			each = ceiling
			target = count
		}
	}
	a.action = "Use about " + plural(target, reducers)
	a.settings = settings{hiveBytesKey: whole(each)}
	if float64(target) > estimate.most {
		a.settings[hiveMostKey] = whole(target)
	}
	// One reducer may have been asked for, even where Hive would have chosen it too.
	if estimate.overruled || reducers.Total == 1 {
		a.settings[reducesKey] = "-1"
		a.say(`If Hive prints "determined at compile time" for this stage, the query fixes the number, ` +
			"and no setting helps.")
	}
	return target
}

func whyNoSetting(estimate hiveEstimate) string {
	if estimate.input == 0 {
		return "Hive counts reducers by " + hiveBytesKey + ", but the size of this stage's input is not known."
	}
	return "Hive chose the number for other stages but not for this one, so the query itself decides it, as with " +
		"buckets or a LIMIT."
}

// hiveEstimate is how Hive works out a stage's reducers: one for so many bytes of its input files, up to a limit.
type hiveEstimate struct {
	input     float64
	bytesEach float64
	most      float64
	// overruled is true if the stage had another number, which someone set or its plan fixed.
	overruled bool
}

func (e hiveEstimate) countWith(bytesEach float64) int {
	return max(min(ceilDiv(e.input, bytesEach), int(e.most)), 1)
}

func (in input) hiveEstimate() hiveEstimate {
	// The bytes that maps read include a little beside their files, and can be far less than columnar files hold.
	const doubt = 0.2
	current := in.Job.Settings
	e := hiveEstimate{
		input:     in.inputBytes(),
		bytesEach: max(current.Number(hiveBytesKey, hiveDefaultBytes), 1),
		most:      max(current.Number(hiveMostKey, hiveDefaultMost), 1),
	}
	if e.input == 0 {
		return e
	}
	count := float64(in.Job.Reduces.Total)
	atLeast := (count - 1) * e.bytesEach
	atMost := count * e.bytesEach
	if count >= e.most {
		atMost = math.Inf(1)
	}
	// Splits are cut by the files' size too, so the number of maps shows what the bytes read can hide.
	inSplits := float64(in.Job.Maps.Total) * in.currentSplit()
	explainsCount := atLeast <= (1+doubt)*e.input || (atLeast <= (1+doubt)*inSplits && inSplits <= 2*atMost)
	e.overruled = count > e.most || (1-doubt)*e.input > atMost || !explainsCount
	if !e.overruled && e.input <= atLeast {
		e.input = atLeast + e.bytesEach/2
	}
	return e
}

// othersWereEstimated reports whether the query's other jobs show that it sets no count.
func (in input) othersWereEstimated() bool {
	return slices.ContainsFunc(in.Others, func(job *analyzer.Job) bool {
		estimate := in.about(job).hiveEstimate()
		differs := job.Reduces.Total > 1 && job.Reduces.Total != in.Job.Reduces.Total
		sameQuery := job.QueryID == in.Job.QueryID
		return differs && sameQuery && estimate.input > 0 && !estimate.overruled
	})
}

// mostBytesPerReducer is the most that takes no needed reducers from another stage of the query. Where those are not
// known, it is what they have now, or Hive's default.
func (in input) mostBytesPerReducer() float64 {
	const mostGrowth = 4 // hjob may have only some of them
	if in.standsAlone() {
		return math.Inf(1)
	}
	most := max(in.hiveEstimate().bytesEach, hiveDefaultBytes)
	if in.lacksOthers() {
		return most
	}
	most *= mostGrowth
	for _, job := range in.Others {
		other := in.about(job)
		needed := other.tasksNeeded(other.reducers())
		if input := other.hiveEstimate().input; needed > 1 && input > 0 {
			most = min(most, bytesForCount(input, needed))
		}
	}
	return most
}

// bytesForCount returns a round number of bytes for each reducer that gives so many for some input.
func bytesForCount(input float64, count int) float64 {
	exact := max(input/(float64(count)-0.5), 1)
	for step := math.Pow(10, math.Floor(math.Log10(exact))-1); step >= 1; step /= 10 {
		if rounded := math.Round(exact/step) * step; ceilDiv(input, rounded) == count {
			return rounded
		}
	}
	return math.Ceil(exact)
}
