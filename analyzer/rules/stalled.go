package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// stalledID is a constant because code that the rule calls needs it too.
const stalledID = "stalled"

const (
	// alwaysFresh is the age up to which a sample counts, however low the limit is set.
	alwaysFresh = 5 * time.Minute
	// longestQuiet is how long a job may show no new work, and still count as moving.
	longestQuiet = 2 * time.Minute
)

var stalled = Rule{
	ID: stalledID,
	Doc: "A live job has read and written nothing, on local and distributed file systems, for 15 minutes " +
		"(indicators.stalled). Only a new high in the byte count restarts the clock, since a retried task reads the " +
		"same bytes again. If the retry of a stalled task hangs too, the job is reported as stuck again. " +
		"In Spark and Tez, records and finished tasks count too. " +
		"An application with no active stage, or a session between queries, is idle and not stalled.",
	engines:  everyEngine,
	indicate: indicateStalled,
	run:      adviseStalled,
}

func (e *Engine) stallLimit() time.Duration { return e.settings.Indicators.Stalled.D() }

func indicateStalled(in input) analyzer.Indicator {
	clock := in.Progress
	limit := in.stallLimit()
	neverSampled := clock.Sampled.IsZero()
	sampleAge := in.Now.Sub(clock.Sampled)
	switch {
	case in.Job.State.Ended():
		return skipped("it has ended")
	case !in.Job.State.Live():
		return skipped("it is not known to be running")
	case in.Job.OnlyWaits():
		return skipped("it is a launcher, which only waits for its action")
	case in.Job.State == analyzer.Running && in.isSession():
		return skipped(sessionReason)
	case in.Job.Live.Activity.Idle():
		return skipped("it is idle: no stage is active")
	case (neverSampled || clock.Paused) && !in.Job.Readable():
		return unreadable()
	case neverSampled:
		return skipped("there are no samples of it yet; hjob serve takes them")
	case sampleAge > max(limit, alwaysFresh):
		return skipped("it was last sampled %s ago", units.Duration(sampleAge))
	case clock.Paused:
		return skipped("when last sampled it was idle, or its work could not be read")
	}

	quiet := clock.Quiet()
	detail := "nothing read or written for " + units.Duration(quiet)
	switch {
	case in.Job.State == analyzer.Waiting:
		detail = "waiting to start for " + units.Duration(quiet)
	case in.holdKind() == analyzer.HoldStuckAgain && clock.Setback.After > 0:
		detail = fmt.Sprintf("no new progress for %s; the retry has stood still for %s",
			units.Duration(quiet), units.Duration(clock.Still))
	case clock.Redoing && in.holdKind() != analyzer.HoldStuckAgain:
		detail = "no new bytes for " + units.Duration(quiet) + ": it is redoing lost work"
	case clock.Tally.Latest.Known && quiet == 0:
		return measured(false, 0, limit.Milliseconds(), "moving when last sampled")
	case clock.Tally.Latest.Known:
		detail = "no task finished and nothing read or written for " + units.Duration(quiet)
	case quiet == 0:
		return measured(false, 0, limit.Milliseconds(), "reading or writing when last sampled")
	}
	return measured(quiet >= limit, quiet.Milliseconds(), limit.Milliseconds(), detail)
}

func (in input) isStalled() bool {
	return in.Enabled(stalledID) && indicateStalled(in).Status == analyzer.Flagged
}

// isHalfStalled reports whether the job has made no progress for half of the stall limit, or more.
func (in input) isHalfStalled() bool {
	isWatched := in.Enabled(stalledID) && indicateStalled(in).Status != analyzer.Skipped
	return isWatched && in.Progress.Quiet() >= in.stallLimit()/2
}

func adviseStalled(in input) []advice {
	a := advice{
		summary:  "it is reading and writing nothing",
		action:   "Look at the logs of its running tasks",
		evidence: asEvidence(indicateStalled(in)),
		severity: analyzer.Critical,
	}
	if in.hold != nil {
		a.summary = in.hold.Summary
		a.action = in.hold.Action
		a.admin = in.hold.Kind == analyzer.HoldNoNode
		a.say(in.hold.TaskSentence())
	}
	return []advice{a}
}
