package alert

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// Every failure is a candidate, so that a subscriber can have each, and the others have a reason on record.
// track_record.go says whether one is news to the job's owners, streak.go counts them, and streak_tell.go says who
// hears of each, and where.

// failedAlert says that a job has failed.
func failedAlert(e *evidence) (Candidate, bool) {
	finding, isFound := failureFinding(e.diagnosis)
	// The rule also fires while attempts are failing, and the job may yet recover from that.
	hasFailed := e.Job.State == analyzer.Failed || (isFound && e.Job.State.Ended())
	if !hasFailed {
		return Candidate{}, false
	}

	c := newCandidate(Failed, e.Job, e.now, "failed")
	// Retries are the same news, whatever their run ids.
	c.Topic = scriptTopic(e.Job, Failed)
	c.record = trackRecordOf(e.Job, e.History)
	c.Details = c.record.sentences()
	if !isFound {
		c.Action = "Read its log."
		c.record.keepFromOwners(noFinding)
		return c, true
	}

	cause := e.diagnosis.Failure
	c.Headline = c.subject() + " failed: " + finding.Summary + "."
	if e.Job.Recorded != "" {
		part := "Its last job"
		if e.Job.Engine == analyzer.Tez {
			part = "One of its queries"
		}
		c.Details = append(c.Details, fmt.Sprintf("%s failed, though YARN says %s.", part, e.Job.Recorded))
	}
	c.Details = append(c.Details, cause.Context...)
	if rules.LacksCause(e.Job) {
		c.Details = append(c.Details, e.Job.Gaps...) // which say why
	}
	c.Fault = faultOf(cause)
	c.failure = cause
	c.Action = finding.Action + "."
	c.Lines = finding.Lines
	c.needsAdmin = finding.Admin
	return c, true
}

func failureFinding(diagnosis analyzer.Diagnosis) (analyzer.Finding, bool) {
	for _, finding := range diagnosis.Findings {
		if finding.Rule == failureRule && isPushed(finding) {
			return finding, true
		}
	}
	return analyzer.Finding{}, false
}

// faultOf is empty when no root error is known. It also changes when advice is taken back, since that is news.
func faultOf(failure *analyzer.Failure) string {
	if failure.Signature == "" {
		return ""
	}
	return fmt.Sprintf("%s/%d", failure.Signature, len(failure.Settings))
}

// TellsOfFailure reports whether someone may hear of a failed job, and so whether its cause is worth reading.
func (d *Decider) TellsOfFailure(o Observation) bool {
	return trackRecordOf(o.Job, o.History).isNews() || len(d.Audience.askingForFailures(o.Job)) > 0
}

// askingForFailures returns those who named the kind. They hear of every failure of the job.
func (a Audience) askingForFailures(job *analyzer.Job) []Recipient {
	var asking []Recipient
	for _, s := range a.Subscriptions {
		if slices.Contains(s.Kinds, Failed) && s.Selector.Matches(job) {
			asking = addOnce(asking, s.To)
		}
	}
	return asking
}

// hasBecomeNews reports whether a failure was kept from its owners for want of history that has since been filled in.
func hasBecomeNews(c Candidate, decided Alert) bool {
	return c.Kind == Failed && c.record.isNews() && decided.Streak != nil && !decided.Streak.ForOwners
}
