package rules

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var longRunning = Rule{
	ID: "long-running",
	Doc: "The job has run for more than 12 hours (indicators.long_running), finished or not. " +
		"The wait before its start does not count.",
	engines:  everyEngine,
	indicate: indicateLongRunning,
	run:      adviseLongRunning,
}

func indicateLongRunning(in input) analyzer.Indicator {
	duration, known := in.Job.Duration(in.Now)
	limit := in.settings.Indicators.LongRunning.D()
	switch {
	case !known && in.Job.State == analyzer.Waiting:
		return skipped("it is waiting to start")
	case !known:
		return skipped("its duration is not known")
	case in.isSession():
		return skipped(sessionReason)
	case duration > limit && in.isMostlyIdle():
		return skipped("it is mostly idle, as a notebook or server is")
	}
	detail := "ran for " + units.Duration(duration)
	if in.Job.State.Live() {
		detail = "running for " + units.Duration(duration)
	}
	return measured(duration > limit, duration.Milliseconds(), limit.Milliseconds(), detail)
}

func adviseLongRunning(in input) []advice {
	a := advice{
		summary:  "it runs for too long",
		action:   "Split it into shorter jobs, or have it read only what is new, so that one failure costs less",
		evidence: asEvidence(indicateLongRunning(in)),
		severity: analyzer.Warning,
	}
	if in.Job.Series.LongLived() {
		a.action = "No action is needed, if it is meant to keep running"
		a.severity = analyzer.Info
	}
	return []advice{a}
}

const sessionReason = "it is a Tez session, whose queries are judged one by one"

// isSession is false for a Tez application of which too little is known to tell it from one long query.
func (in input) isSession() bool {
	job := in.Job
	holdsQueries := len(job.Queries) > 0 || job.Live.Activity.Known || strings.Contains(job.Diagnostics, "Session stats:")
	return job.Engine == analyzer.Tez && job.ID.DAG == 0 && (holdsQueries || job.Series.Reason == analyzer.ReasonSession)
}

// isMostlyIdle reports whether an application is, or was, mostly waiting to be given work, as a notebook does.
func (in input) isMostlyIdle() bool {
	if in.Job.State.Live() {
		return in.Job.Live.Activity.Idle() || in.Progress.Tally.MostlyIdle()
	}
	duration, _ := in.Job.Duration(in.Now)
	return in.Job.Pool.Startup+in.Job.Pool.Alone > duration/2
}
