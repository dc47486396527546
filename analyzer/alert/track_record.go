package alert

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// A job usually succeeds if it did so this often, and in this share of its recent runs.
	recentRuns          = 20
	fewestSuccesses     = 3
	usualSuccessPercent = 75
	// fewestForBroken is how many failures in a row can be news even for a job that often fails.
	fewestForBroken = 3
)

// quietReason is why a failure is no news to a job's owners. It is empty for one that is.
type quietReason string

const (
	notRecurring quietReason = "not-recurring"
	fewSuccesses quietReason = "few-successes"
	oftenFails   quietReason = "often-fails"
	noFinding    quietReason = "no-finding"
)

// trackRecord is what a failed job's earlier runs say of it.
type trackRecord struct {
	history           []analyzer.Run
	recent, succeeded int // its latest runs, and how many of those
	inARow            row // this failure, and those just before it
	quiet             quietReason
	// mayBeShared is false for a job that was failing anyway, which is no sign of an incident.
	mayBeShared bool
}

// row is failures with no success between them.
type row struct {
	failures int
	runs     int // the tries and jobs of one scheduled run are one
	since    time.Time
}

func trackRecordOf(job *analyzer.Job, history []analyzer.Run) trackRecord {
	if !hasBaseline(job) {
		history = nil
	}
	recent := history[:min(len(history), recentRuns)]
	t := trackRecord{
		history:   history,
		recent:    len(recent),
		succeeded: countSuccesses(recent),
		inARow:    rowEndingIn(job, history),
	}
	t.mayBeShared = t.inARow.failures == 1 || usuallySucceeds(t.succeeded, t.recent)

	spells := spellsOf(history)
	isLongRow := t.inARow.runs >= fewestForBroken && t.inARow.failures > spells.longestPastRow
	isWorstYet := isLongRow && spells.successes >= fewestSuccesses
	switch {
	case !hasBaseline(job):
		t.quiet = notRecurring
	case spells.successes < fewestSuccesses && spells.count < recentRuns:
		t.quiet = fewSuccesses
	case !usuallySucceeds(spells.successes, spells.count) && !isWorstYet:
		t.quiet = oftenFails
	}
	return t
}

func (t trackRecord) isNews() bool { return t.quiet == "" }

func (t *trackRecord) keepFromOwners(reason quietReason) {
	t.quiet = reason
	t.mayBeShared = false
}

func usuallySucceeds(successes, runs int) bool {
	return successes >= fewestSuccesses && reachesPercent(successes, runs, usualSuccessPercent)
}

// rowEndingIn passes over killed runs, which say nothing of whether the job works.
func rowEndingIn(job *analyzer.Job, history []analyzer.Run) row {
	r := row{failures: 1, runs: 1, since: job.Finish}
	runID := job.Labels.RunID
	for _, run := range history {
		if run.State == analyzer.Succeeded {
			break
		}
		if run.State != analyzer.Failed {
			continue
		}
		r.failures++
		if run.RunID == "" || run.RunID != runID {
			r.runs++
		}
		runID = run.RunID
		r.since = run.Finish
	}
	return r
}

// spells sums up a job's recent runs with each row of failures as one, so that one outage, however long, does not
// make it a job that often fails.
type spells struct {
	count, successes int
	longestPastRow   int // of the rows that a success ended
}

func spellsOf(history []analyzer.Run) spells {
	var s spells
	failures := 0 // in the row that is being read
	for _, run := range history {
		continuesRow := run.State == analyzer.Failed && failures > 0
		if !continuesRow {
			if s.count == recentRuns {
				break
			}
			s.count++
		}
		switch run.State {
		case analyzer.Succeeded:
			s.successes++
			failures = 0
		case analyzer.Failed:
			failures++
		}
		if s.successes > 0 {
			s.longestPastRow = max(s.longestPastRow, failures)
		}
	}
	return s
}

func countSuccesses(runs []analyzer.Run) int {
	count := 0
	for _, run := range runs {
		if run.State == analyzer.Succeeded {
			count++
		}
	}
	return count
}

// sentences gives the record as an alert's details.
func (t trackRecord) sentences() []string {
	if t.recent == 0 {
		return nil
	}
	return []string{t.share() + "."}
}

func (t trackRecord) share() string {
	if t.recent == 1 && t.succeeded == 1 {
		return "Its only earlier run succeeded"
	}
	if t.recent == 1 {
		return "Its only earlier run did not succeed"
	}
	return fmt.Sprintf("%d of its last %s succeeded", t.succeeded, units.Plural(t.recent, "run"))
}

// whyQuiet words the reason, for a failure that is no news.
func (t trackRecord) whyQuiet() string {
	var reason string
	switch t.quiet {
	case notRecurring:
		reason = "hjob cannot tell whether it usually succeeds, since its runs cannot be compared"
	case fewSuccesses:
		reason = fmt.Sprintf("its owners hear of failures once it has succeeded %d times", fewestSuccesses)
	case oftenFails:
		reason = fmt.Sprintf("only %d of its last %d runs succeeded, so a failure is no news", t.succeeded, t.recent)
	case noFinding:
		reason = "it was stopped on purpose, or the failure rule is off"
	}
	return reason + ". Subscribe with --kinds failed to hear of every failure"
}
