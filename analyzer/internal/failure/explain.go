package failure

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// Explain says why a job or its attempts failed. It returns nil for a job in which nothing has failed.
func (c Catalogue) Explain(job *analyzer.Job) *analyzer.Failure {
	best, found := c.choose(job)
	if !found {
		return nil
	}
	return explainClue(job, best)
}

func explainClue(job *analyzer.Job, best clue) *analyzer.Failure {
	if best.endsInKill(job) {
		return explainKill(job, best)
	}
	r := cmp.Or(best.record, silenceRecord)
	f := &analyzer.Failure{
		Cause:     r.ID,
		Summary:   r.Summary,
		Detail:    best.detail,
		Where:     best.where,
		Log:       best.log,
		Action:    r.Action,
		Attempt:   best.attempt.ID,
		Host:      best.attempt.Host,
		Admin:     r.Admin,
		Signature: best.signature,
	}
	_, blamesTask := analyzer.FindTask(best.detail)
	if blamesTask && r == closingRecord && len(job.Failures) == 0 {
		f.Summary = "hjob does not have the failed task's error"
	}
	// Hadoop gives every job a submission time. A run without one, as from a CSV file, was not read from Hadoop.
	if r == silenceRecord && job.Submit.IsZero() {
		f.Summary = "hjob has no record of why"
	}
	a := advice{Failure: f, job: asRunBy(r.source, job), figures: best.figures}
	a.applyRemedy(r)
	if r.Fix != "" {
		fixes[r.Fix](a)
	}
	if f.Action == "" {
		f.Action = whereToLook(best)
	}
	// A request that was refused is cut to the limit that the error gives.
	if r.Fix != "too-large" && sizing.MayBeRefused(a.job, f.Settings) {
		f.Action += " (" + sizing.UnknownLimit + ")"
	}
	a.keepAdvisable()
	if sizing.NeedsNewSession(a.job, f.Settings) {
		f.Action += " (set this before the first query of a new session)"
	}
	f.Lines = sizing.Lines(a.job, f.Settings)

	restIsInLog := r.InLog || r.ID == Unknown || r.ID == userCode
	if restIsInLog {
		f.Logs = logsCommand(job.ID, best.attempt.Container)
	}
	return f
}

// logsCommand is empty for a job that YARN did not run. Without a container, it fetches the logs of them all.
func logsCommand(id analyzer.JobID, container string) string {
	if id.IsZero() || id.Local {
		return ""
	}
	command := "yarn logs -applicationId " + id.Application()
	if container != "" {
		command += " -containerId " + container
	}
	return command
}

// keepAdvisable leaves out the settings that the job has already, or cannot have, and says so if none is left.
func (a advice) keepAdvisable() {
	wanted := a.Settings
	a.Settings = sizing.Advisable(a.job, wanted)
	if len(a.Settings) > 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		if sizing.InForce(a.job, key, wanted[key]) {
			a.Action += " (it has " + key + "=" + wanted[key] + " already)"
		}
	}
}

// silenceRecord is for a job that failed without a word.
var silenceRecord = &record{ID: Unknown, Summary: "the cause is not in what Hadoop reported", InLog: true}

// whereToLook is the action for a cause that is not known.
func whereToLook(best clue) string {
	log := "the application's logs"
	if best.attempt.ID != "" {
		log = "the failed attempt's log"
	}
	switch {
	case best.record != unknownRecord:
		return "Read " + log
	case best.figures != "":
		return "Check " + best.figures + ", which the error names, and read what led to it in " + log
	}
	return "Start from the error message, and read what led to it in " + log
}

var killedBy = regexp.MustCompile(`(?:received from|killed by user) ([\w.@/-]*\w)`)

func explainKill(job *analyzer.Job, best clue) *analyzer.Failure {
	said := job.Diagnostics
	if best.record != nil && best.record.ID == Killed {
		said = best.detail + "\n" + said
	}
	firstLine, _, _ := strings.Cut(said, "\n")
	f := &analyzer.Failure{
		Cause:   Killed,
		Summary: "it was killed on request, and Hadoop does not say by whom",
		Detail:  fit(plaintext.OneLine(firstLine), "", maxDetailBytes),
		Action:  "Find out who killed it and why, and run the job again if it is still needed",
	}
	if by := killedBy.FindStringSubmatch(said); by != nil {
		f.Summary = "it was killed by user " + by[1]
		f.Action = "Ask " + by[1] + " why, and run the job again if it is still needed"
	} else if strings.Contains(said, "lifetime") {
		f.Summary = "it ran longer than its queue's maximum application lifetime"
		f.Action = "Shorten the job, or run it in a queue that allows a longer lifetime"
	}
	return f
}
