package rules

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var stalled = Rule{
	ID: "stalled",
	Doc: "A live job has read and written nothing, on local and distributed file systems, for 15 minutes (indicators.stalled). " +
		"Only a new high restarts the clock, since a retried task reads the same bytes again.",
	indicate: indicateStalled,
	run: func(in input) []advice {
		f := analyzer.Finding{Severity: analyzer.Critical, Evidence: sentence(indicateStalled(in).Detail)}
		f.Summary, f.Action = "it is reading and writing nothing", "Look at the logs of its running tasks"
		if in.hold != nil {
			f.Summary, f.Action, f.Admin = in.hold.Summary, in.hold.Action, in.hold.Kind == analyzer.HoldNoNode
		}
		return []advice{{Finding: f}}
	},
}

func (in input) isStalled() bool {
	return !in.off["stalled"] && indicateStalled(in).Status == analyzer.Flagged
}

func indicateStalled(in input) analyzer.Indicator {
	p, limit := in.Progress, in.settings.Indicators.Stalled.D()
	switch {
	case in.Job.State.Ended():
		return skipped("it has ended")
	case !in.Job.State.Live():
		return skipped("it is not known to be running")
	case in.Job.OnlyWaits():
		return skipped("it is a launcher, which only waits for its action")
	case p.Sampled.IsZero() && in.Job.Engine != analyzer.MapReduce:
		return in.missing("")
	case p.Sampled.IsZero():
		return skipped("there are no samples of it yet; hjob serve takes them")
	case in.Now.Sub(p.Sampled) > max(limit, 5*time.Minute):
		return skipped("it was last sampled %s ago", units.Duration(in.Now.Sub(p.Sampled)))
	}
	quiet := p.Quiet()
	detail := "nothing read or written for %s"
	switch {
	case in.Job.State == analyzer.Waiting:
		detail = "waiting to start for %s"
	case p.Redoing:
		detail = "no new bytes for %s: it is redoing lost work"
	case quiet == 0:
		return measured(false, 0, limit.Milliseconds(), "reading or writing when last sampled")
	}
	return measured(quiet >= limit, quiet.Milliseconds(), limit.Milliseconds(), detail, units.Duration(quiet))
}
