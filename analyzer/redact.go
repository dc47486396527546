package analyzer

import (
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/internal/redact"
)

const (
	maxErrorBytes = errtree.MinLimit
	maxLogBytes   = 256 << 10
)

// Redact takes labelled secrets out of a digested job's name, diagnostics, failures
// and gaps, and changes nothing else. It is for a job that an older release stored.
func (j *Job) Redact() {
	var noneKnown redact.Secrets
	j.Name = noneKnown.CleanName(j.Name)
	j.rewriteText(noneKnown.Clean, noneKnown.Clean)
}

// hideSecrets cleans every text in which a job, or a server that speaks of it, can say anything.
func (j *Job) hideSecrets(properties Properties) {
	secrets := redact.Learn(properties)
	j.Name = secrets.CleanName(j.Name)
	j.rewriteText(secrets.Clean, func(text string) string { return brief(secrets.CleanLog(text), maxErrorBytes) })
	j.cleanLogs(secrets)
	j.cleanStageNames(secrets)

	labels := &j.Labels
	texts := []*string{&labels.Name, &labels.SchedulerName, &labels.Step, &labels.RunID, &labels.Category}
	for _, label := range texts {
		*label = secrets.CleanName(*label)
	}
	if nodes := j.Live.Nodes; nodes != nil && nodes.Report != "" {
		own := *nodes // other jobs share it
		own.Report = secrets.Clean(own.Report)
		j.Live.Nodes = &own
	}
}

func (j *Job) rewriteText(plainText, errorText func(string) string) {
	j.Diagnostics = errorText(j.Diagnostics)
	// Copies of a job share these lists.
	j.Failures = slices.Clone(j.Failures)
	j.Gaps = slices.Clone(j.Gaps)
	for i := range j.Failures {
		j.Failures[i].Error = errorText(j.Failures[i].Error)
	}
	for i := range j.Gaps {
		j.Gaps[i] = plainText(j.Gaps[i])
	}
}

// brief drops command lines from text that has no secrets left.
// What it returns fits in limit, and has the same root error.
func brief(text string, limit int) string {
	return errtree.Shorten(strings.TrimSpace(errtree.WithoutCommands(text)), limit)
}

// cleanLogs gives the job its own list of logs, without secrets.
func (j *Job) cleanLogs(secrets redact.Secrets) {
	j.Logs = slices.Clone(j.Logs)
	for i := range j.Logs {
		log := &j.Logs[i]
		log.Cut = log.Cut || len(log.Text) > maxLogBytes
		log.Text = brief(secrets.CleanLog(log.Text), maxLogBytes)
	}
}

// cleanStageNames covers the words for a stage, which come from its query or from what its program calls it.
func (j *Job) cleanStageNames(secrets redact.Secrets) {
	cleaned := map[string]string{} // a stream's many stages share a few names
	for i := range j.Graph {
		stage := &j.Graph[i]
		if _, known := cleaned[stage.Name]; !known {
			cleaned[stage.Name] = secrets.CleanName(secrets.Clean(stage.Name))
		}
		stage.Name = cleaned[stage.Name]
		if !stage.GoesByID() {
			stage.Noun = secrets.CleanName(secrets.Clean(stage.Noun))
		}
	}
}
