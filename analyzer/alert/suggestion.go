package alert

import "github.com/hjob-project/hjob/analyzer"

// suggestionAlert passes on a finding about a run that succeeded.
func suggestionAlert(e *evidence, finding analyzer.Finding) Candidate {
	c := newCandidate(Suggestion, e.Job, e.now, "")
	c.Key = suggestionKey(e.Job, finding.Rule)
	c.Rule = finding.Rule
	// A finding's summary is a clause with a subject of its own.
	c.Headline = c.subject() + ": " + finding.Summary + "."
	c.Details = []string{finding.Evidence}
	c.Action = finding.Promise() + "."
	c.Lines = finding.Lines
	c.Gain = finding.Gain
	c.ContainerGain = finding.ContainerGain
	c.needsAdmin = finding.Admin
	c.Topic = suggestionTopic(e.Job, finding.Rule)
	c.window = reminderWindow
	return c
}
