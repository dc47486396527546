package alert

import (
	"cmp"
	"fmt"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// A bad stretch is one trouble that makes several runs slow or long, and it has one thread. It is over once the job
// has had recoveryRuns without an alert, and the thread is shortestStretch old. So a job that runs all day long
// starts at most one thread a day.
const (
	recoveryRuns    = 2
	shortestStretch = units.Day
)

// joinStretch puts a candidate into the thread of its job's bad stretch, if one is going on.
func joinStretch(c *Candidate, ledger Ledger) {
	if len(c.stretchRuns) == 0 {
		return
	}
	latest, found := ledger.LatestAlert(c.Topic)
	if !found || c.reachesFirstListeners(latest) {
		return
	}
	head, found := lookUp(ledger, latest.thread())
	if !found {
		return
	}
	hasRecovered := runsSince(latest, c.stretchRuns) >= recoveryRuns
	if hasRecovered && c.apartFrom(head) >= shortestStretch {
		return
	}
	c.Follows = head.Key
	apart := units.Duration(c.apartFrom(latest))
	c.Details = append(c.Details, fmt.Sprintf("It was also %s %s earlier, in %s.", c.Kind, apart, latest.JobID))
	// Without an action it would be a note, which reaches only those who got the thread's first alert.
	c.Action = cmp.Or(c.Action, "See why: hjob compare "+c.JobID)
}

// joinOwnRun puts the second of a run's slow and long-running alerts into the thread of the first, if all who
// would hear it have that thread.
func joinOwnRun(c *Candidate, ledger Ledger) {
	other, hasOther := map[Kind]Kind{Slow: LongRunning, LongRunning: Slow}[c.Kind]
	if !hasOther || c.Follows != "" || !c.isHeardOrUnaddressed() {
		return
	}
	first, found := lookUp(ledger, jobKey(c.job, other))
	if !found || !first.isHeardOrUnaddressed() || len(without(c.To, first.To)) > 0 {
		return
	}
	c.Follows = first.thread()
	c.Action = cmp.Or(c.Action, "See why: hjob compare "+c.JobID)
}

// allowStretch lets a candidate continue a bad stretch of the job that has this history.
func (c *Candidate) allowStretch(history []analyzer.Run) {
	c.stretchRuns = history
	c.Topic = scriptTopic(c.job, c.Kind)
	// Only the other jobs of its own run are held back.
	c.window = 0
}

// runsSince counts the runs that have ended since an alert, other than the one that it was about.
func runsSince(a Alert, history []analyzer.Run) int {
	count := 0
	for _, run := range history {
		if run.Finish.After(a.At) && run.ID != a.Job {
			count++
		}
	}
	return count
}

// isHeardOrUnaddressed takes in an alert that lacks only a recipient, since a backtest counts those.
func (a Alert) isHeardOrUnaddressed() bool { return a.isSent() || a.Withheld == NoRecipient }
