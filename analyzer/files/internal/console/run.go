package console

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// run is a job while its lines are being read.
type run struct {
	analyzer.Job
	times         timeline
	startIsSubmit bool // the client does not say when the job left the queue
	accepted      bool // the cluster took it
	block         *counterBlock
	diagnostics   *errorText
	failures      []*errorText // of its attempts
	output        output       // all else that was printed of it
	isQueued      bool         // by the last report
	dag           int          // its number in a Tez session, if the client logged it
}

// timeline is a job's times by one clock. A scheduler may stamp lines in
// another zone than the client, or long after they were printed.
type timeline struct {
	clocks                          int // how many time stamps each of its lines had; the innermost is the client's own
	submit, start, progress, finish time.Time
}

// timelineFor returns where a line's time is to be noted. Only the clock nearest the client counts:
// a line with a nearer one starts the timeline afresh, and one with a farther one gets a timeline that nobody reads.
func (r *run) timelineFor(l line) *timeline {
	if l.Clocks < r.times.clocks {
		return &timeline{}
	}
	if l.Clocks > r.times.clocks {
		r.times = timeline{clocks: l.Clocks}
	}
	return &r.times
}

func setOnce(moment *time.Time, at time.Time) {
	if moment.IsZero() {
		*moment = at
	}
}

func (r *run) submitted(l line) {
	r.accepted = true
	setOnce(&r.timelineFor(l).submit, l.At)
}

func (r *run) started(l line) {
	r.accepted = true
	setOnce(&r.timelineFor(l).start, l.At)
}

func (r *run) progressed(l line, mapPercent, reducePercent string) {
	times := r.timelineFor(l)
	// Any later progress means that the start of the output is missing. A local job is too quick to show 0%.
	if mapPercent == "0" && times.progress.IsZero() {
		r.started(l)
	}
	r.accepted = true
	times.progress = l.At
	r.Maps.Progress = shareOf(mapPercent)
	r.Reduces.Progress = shareOf(reducePercent)
}

func shareOf(percent string) float64 { return min(float64(number(percent))/100, 1) }

func (r *run) ended(l line, state analyzer.State) {
	r.State = state
	setOnce(&r.timelineFor(l).finish, l.At)
}

// endedAtLastProgress is for Hive, which prints a job's end without a time, straight after its last progress.
func (r *run) endedAtLastProgress(state analyzer.State) {
	r.State = state
	lastProgressIsLost := state == analyzer.Succeeded && r.Maps.Progress != 1
	if !lastProgressIsLost {
		setOnce(&r.times.finish, r.times.progress)
	}
}

// over reports whether the job has ended. Counters are printed only then.
func (r *run) over() bool { return r.State.Ended() || r.block != nil }

func (r *run) setCounter(name string, value int64) {
	if r.Counters == nil {
		r.Counters = analyzer.Counters{}
	}
	r.Counters[name] = value
}

// repeats recognizes a second copy of a job's counters. Oozie logs everything twice.
func (r *run) repeats(before *run) bool {
	isOnlyCounters := r.block != nil && r.ID.IsZero() && r.State == ""
	if !isOnlyCounters || before.block == nil {
		return false
	}
	for name, value := range r.block.values {
		if earlier, ok := before.block.values[name]; !ok || earlier != value {
			return false
		}
	}
	return true
}
