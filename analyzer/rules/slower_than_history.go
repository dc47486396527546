package rules

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

var slowerThanHistory = Rule{
	ID: "slower-than-history",
	Doc: "The run is longer than the centre of its last 200 successful runs (their median, without the longest " +
		"tenth), and further from that centre than 95% of them were. " +
		"The indicator needs 100 runs (indicators.history_runs). " +
		"It can flag one healthy run in twenty, so on its own it is never a warning: see slow-run.",
	engines:  everyEngine,
	indicate: indicateSlowerThanHistory,
	run:      adviseSlowerThanHistory,
}

func indicateSlowerThanHistory(in input) analyzer.Indicator {
	duration, known := in.Job.Duration(in.Now)
	band := baseline.Eagle(in.History)
	needed := in.settings.Indicators.HistoryRuns
	switch {
	case in.Job.Series.NoBaseline != "":
		return skipped("%s", in.Job.Series.NoBaseline)
	case band.Runs == 0:
		return skipped("it has no history; %s are needed", units.Plural(needed, "earlier run"))
	case band.Runs < needed:
		return skipped("it has %s; %d are needed", units.Plural(band.Runs, "earlier run"), needed)
	case !known:
		return skipped("its duration is not known")
	}
	detail := fmt.Sprintf("%s, where %s centre on %s and reach %s", units.Duration(duration),
		units.Plural(band.Runs, "run"), units.Duration(band.Centre), units.Duration(band.Limit))
	return measured(duration > band.Limit, duration.Milliseconds(), band.Limit.Milliseconds(), detail)
}

func adviseSlowerThanHistory(in input) []advice {
	return []advice{{
		summary:  "it took longer than nearly all its earlier runs",
		action:   "Compare it with its usual run: hjob compare " + in.Job.DisplayID(),
		evidence: asEvidence(indicateSlowerThanHistory(in)),
		severity: analyzer.Info,
	}}
}
