package yarn

import (
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// sessionStats is what a session's master tells the ResourceManager as it ends.
type sessionStats analyzer.QueryCounts

// statsOf reports false for an application that was killed or died, or that is not in session mode.
func statsOf(session *analyzer.Job) (sessionStats, bool) {
	counts, known := session.QueryCounts()
	return sessionStats(counts), known
}

// sentence ends in a space, unless it is empty.
func (s sessionStats) sentence() string {
	if s.Submitted == 0 {
		return ""
	}
	return fmt.Sprintf("The session ran %s, of which %d failed. ", units.Plural(s.Submitted, "DAG"), s.Failed)
}

// sharedEnd returns how every one of the session's queries ended, or nothing if they differ.
func (s sessionStats) sharedEnd() analyzer.State {
	switch s.Submitted {
	case 0:
	case s.Succeeded:
		return analyzer.Succeeded
	case s.Failed:
		return analyzer.Failed
	case s.Killed:
		return analyzer.Killed
	}
	return ""
}

// heedFailedQueries corrects YARN, which records a session as a success whatever became of its queries.
func heedFailedQueries(app *analyzer.Job) {
	if app.Engine != analyzer.Tez || app.State != analyzer.Succeeded {
		return
	}
	if stats, _ := statsOf(app); stats.Failed > 0 {
		app.SettleResult(analyzer.Failed, app.State)
	}
}
