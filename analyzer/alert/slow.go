package alert

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
)

// CouldBeSlow reports whether a run this long could be slow at all, and so whether its history is worth reading.
func (d *Decider) CouldBeSlow(duration time.Duration) bool {
	return duration > baseline.LeastExcess || d.Settings.usesEagle()
}

// slowAlert says that a run has taken far longer than its earlier runs predict.
func (d *Decider) slowAlert(e *evidence) (Candidate, bool) {
	duration, started := e.Job.Duration(e.now)
	if !started {
		return Candidate{}, false
	}
	expected, predictable := d.expectation(e)
	if !predictable || duration <= expected.Limit {
		return Candidate{}, false
	}

	c := newCandidate(Slow, e.Job, e.now, slowNews(e.Job, duration, expected))
	c.allowStretch(e.History)
	c.hold = e.diagnosis.Hold
	if reason := d.whySlow(e); reason != "" {
		c.Details = append(c.Details, "Why: "+reason+".")
	}
	c.Details = append(c.Details, waitBeside(e)...)
	c.Details = append(c.Details, slowBasis(expected))
	if finding, ok := topTimeSaver(e.diagnosis); ok {
		c.Action = finding.Promise() + "."
		c.Lines = finding.Lines
	} else if c.hold != nil {
		c.Action = c.hold.Action + "."
	}
	return c, true
}

// expectation returns how long the job may run before it is slow, under the configured rule.
func (d *Decider) expectation(e *evidence) (baseline.Expectation, bool) {
	if !hasBaseline(e.Job) {
		return baseline.Expectation{}, false
	}
	if d.Settings.usesEagle() {
		band := baseline.Eagle(e.History)
		expected := baseline.Expectation{Runs: band.Runs, Usual: band.Centre, Predicted: band.Centre, Limit: band.Limit}
		return expected, band.Runs >= d.Rules.Indicators().HistoryRuns
	}
	if !d.Rules.Enabled(slowRunRule) {
		return baseline.Expectation{}, false
	}
	return baseline.ExpectOf(e.Job, e.History)
}

func slowNews(job *analyzer.Job, duration time.Duration, expected baseline.Expectation) string {
	news := "was slow: " + units.Duration(duration)
	if job.State.Live() {
		news = "is slow: " + units.Duration(duration) + " so far"
	}
	news += ", where " + units.Duration(expected.Predicted) + " is expected"
	if expected.Sized {
		news += " for this much input"
	}
	return news
}

func slowBasis(expected baseline.Expectation) string {
	basis := "Judged from " + units.Plural(expected.Runs, "earlier run")
	if expected.Provisional() {
		basis += ", so provisional"
	}
	return basis + "."
}

// topTimeSaver returns the best finding that is worth sending and would shorten the run.
func topTimeSaver(diagnosis analyzer.Diagnosis) (analyzer.Finding, bool) {
	for _, finding := range diagnosis.Findings {
		if isPushed(finding) && finding.Gain > 0 && !finding.IsAboutWait() {
			return finding, true
		}
	}
	return analyzer.Finding{}, false
}

// whySlow returns what is holding the job up, or else where it lost most against its usual run.
// It returns nothing when it cannot tell.
func (d *Decider) whySlow(e *evidence) string {
	if hold := e.diagnosis.Hold; hold != nil {
		return hold.Summary
	}
	run, ok := explain.UsualRun(e.History)
	if !ok {
		return ""
	}
	usual := d.Load(run)
	if usual == nil {
		return ""
	}
	// Runs that cannot be compared give no parts.
	comparison, _ := explain.Compare(withoutWait(e.Job), usual, e.now)
	aQuarter := comparison.Difference / 4
	for _, part := range comparison.Parts {
		costMuch := part.Time > 0 && part.Time >= aQuarter
		// The prediction has allowed for input already.
		isReason := part.Reason != "unexplained" && part.Reason != "input"
		if costMuch && isReason {
			return fmt.Sprintf("%s in its usual run, which cost %s", part.Detail, units.About(part.Time))
		}
	}
	return ""
}
