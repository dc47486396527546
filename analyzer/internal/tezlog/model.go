package tezlog

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

type session struct {
	user       string
	version    string
	openedBy   string // the id of the query that was about to run when its settings were recorded
	properties analyzer.Properties
}

// hiveQuery is what Hive's own hooks wrote of a query.
type hiveQuery struct {
	text       string
	user       string
	properties analyzer.Properties
}

// course is how a DAG or a vertex went.
type course struct {
	name          string
	start, finish analyzer.Millis
	state         analyzer.State
	diagnostics   string
	counters      analyzer.Counters
}

type dag struct {
	course
	id         analyzer.JobID
	submit     analyzer.Millis
	user       string
	queue      string
	callerID   string
	callerType string
	amAttempt  string
	plan       *plan
	vertices   map[int32]*vertex
	failures   []failure
	damaged    int // records that could not be read
}

type vertex struct {
	course
	number    int32
	processor string
	tasks     count
	tally     tally
	stats     stats

	attempts map[attemptKey]*attempt
	sums     analyzer.Counters // of successful attempts, for a vertex that has no end
	longest  int64             // of successful attempts, in milliseconds
	dropped  int               // successful attempts that there was no room for
}

type attemptKey struct{ task, number int32 }

type attempt struct {
	state            analyzer.State
	start, finish    analyzer.Millis
	host, container  string
	asMap, asReducer analyzer.Work // its vertex's kind may not be known yet
	measured         bool
	// The ends of its shuffle and its merge, in milliseconds from its start.
	shuffled, merged int64
}

func (d *dag) sortedVertices() []*vertex {
	return slices.SortedFunc(maps.Values(d.vertices), func(a, b *vertex) int { return cmp.Compare(a.number, b.number) })
}

func (v *vertex) slowestTask() (index int32, known bool) {
	task, known := parseTask(v.stats.longestTask)
	return task.task, known
}

// span is the milliseconds between two moments, or 0 unless both are known and in order.
func span(from, to analyzer.Millis) int64 {
	if from <= 0 || to < from {
		return 0
	}
	return int64(to - from)
}

// tally is how a finished vertex's tasks and attempts ended.
type tally struct {
	succeeded      count
	failedAttempts count
	killedAttempts count
}

// stats are a finished vertex's figures. The durations are those of its successful tasks, in milliseconds.
type stats struct {
	firstStart, lastFinish  analyzer.Millis
	shortest, mean, longest int64
	longestTask             string
	known                   bool
}
