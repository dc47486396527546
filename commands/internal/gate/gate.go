// Package gate decides whether a run should stop a pipeline. It reads no clock and does no I/O.
//
// A run that failed or was killed always stops it, and so does one that is slower than its baseline. A finding
// stops it if it is severe enough, unless the baseline has it too.
package gate

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// Kind is why a run stops a pipeline.
type Kind string

// The kinds. They are in the JSON.
const (
	Failed  Kind = "failed"
	Killed  Kind = "killed"
	Slower  Kind = "slower"
	Finding Kind = "finding"
)

// failureRule's finding repeats the state of a run that failed or was killed.
const failureRule = "failure"

// Reason is one cause to stop.
type Reason struct {
	Kind     Kind              `json:"kind"`
	Job      string            `json:"job,omitempty"`
	Rule     string            `json:"rule,omitempty"`
	Severity analyzer.Severity `json:"severity,omitempty"`
	Message  string            `json:"message"`
}

// Verdict is the answer to --fail-on. It is a promise to programs: add fields, but never rename or remove one.
type Verdict struct {
	Severity analyzer.Severity `json:"severity"`
	Met      bool              `json:"met"`
	Reasons  []Reason          `json:"reasons"`
	// Notes say what was let through without a full check, and why.
	Notes []string `json:"notes,omitempty"`
}

// New returns a verdict that has yet to meet a run.
func New(severity analyzer.Severity) *Verdict {
	return &Verdict{Severity: severity, Reasons: []Reason{}}
}

// Run is a diagnosed run.
type Run struct {
	Job *analyzer.Job
	analyzer.Diagnosis
	// Accepted are its baseline's findings.
	Accepted []analyzer.Finding
}

// Judge adds what a run gives cause for.
func (v *Verdict) Judge(run Run) {
	name := Name(run.Job)
	switch state := run.Job.State; {
	case state == analyzer.Failed && run.Failure != nil:
		v.stop(run.Job, Reason{Kind: Failed, Message: fmt.Sprintf("%s failed: %s", name, run.Failure.Summary)})
	case state == analyzer.Failed:
		v.stop(run.Job, Reason{Kind: Failed, Message: name + " failed"})
	case state == analyzer.Killed:
		v.stop(run.Job, Reason{Kind: Killed, Message: name + " was killed"})
	case state.Live():
		v.Notef("%s has not ended, so it is judged by what it has done so far", name)
	case state != analyzer.Succeeded:
		v.Notef("%s is judged without its result, which is not known", name)
	}
	for _, finding := range run.Findings {
		v.judgeFinding(run, finding)
	}
}

func (v *Verdict) judgeFinding(run Run, finding analyzer.Finding) {
	name := Name(run.Job)
	reason := Reason{Kind: Finding, Rule: finding.Rule, Severity: finding.Severity}
	isInBaseline := slices.ContainsFunc(run.Accepted, func(accepted analyzer.Finding) bool {
		return accepted.Rule == finding.Rule && reaches(accepted.Severity, finding.Severity)
	})
	repeatsState := finding.Rule == failureRule && EndedBadly(run.Job)
	switch {
	case finding.Rule == regressionRule:
		reason.Kind = Slower
		reason.Message = fmt.Sprintf("%s is slower than its baseline: %s", name, finding.Evidence)
		v.stop(run.Job, reason)
	case !reaches(finding.Severity, v.Severity), repeatsState:
		// It stops nothing, and needs no note.
	case isInBaseline:
		v.Notef("%s passes with %s, which its baseline has too", name, finding.Rule)
	default:
		reason.Message = fmt.Sprintf("%s: %s (%s, %s)", name, finding.Summary, finding.Severity, finding.Rule)
		v.stop(run.Job, reason)
	}
}

// JudgeSession adds the failures of a Tez session that none of its known queries shows.
// YARN records a session as succeeded whatever became of its queries.
func (v *Verdict) JudgeSession(session *analyzer.Job) {
	seenToFail := 0
	for _, query := range session.Queries {
		if query.State == analyzer.Failed {
			seenToFail++
		}
	}
	counts, _ := session.QueryCounts()
	name := "the session " + session.DisplayID()
	switch unseen := counts.Failed - seenToFail; {
	case unseen > 0:
		message := fmt.Sprintf("%s counts %s that hjob cannot see", name, units.Plural(unseen, "failure"))
		v.stop(session, Reason{Kind: Failed, Message: message})
	case session.State == analyzer.Failed && len(session.Queries) > 0:
		v.stop(session, Reason{Kind: Failed, Message: name + " failed"})
	}
}

// Notef adds a note.
func (v *Verdict) Notef(format string, args ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, args...))
}

func (v *Verdict) stop(job *analyzer.Job, reason Reason) {
	reason.Job = job.DisplayID()
	v.Reasons = append(v.Reasons, reason)
	v.Met = true
}

func reaches(severity, least analyzer.Severity) bool {
	rising := []analyzer.Severity{analyzer.Info, analyzer.Warning, analyzer.Critical}
	return slices.Index(rising, severity) >= slices.Index(rising, least)
}

// EndedBadly reports whether a run failed or was killed. Either way its work was not done.
func EndedBadly(job *analyzer.Job) bool {
	return job.State == analyzer.Failed || job.State == analyzer.Killed
}

// Name tells a run from the others of its script, which may all have its name.
func Name(job *analyzer.Job) string {
	title := words.Title(job)
	if job.ID.IsZero() || title == job.DisplayID() {
		return title
	}
	return fmt.Sprintf("%s (%s)", title, job.DisplayID())
}
