package alert

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// Observation is one job as it was seen.
type Observation struct {
	Job      *analyzer.Job
	History  []analyzer.Run // newest first
	Progress analyzer.Progress
}

// Candidate is an alert that the facts call for, before Decide has looked at it.
type Candidate struct {
	Alert
	job         *analyzer.Job
	hold        *analyzer.Hold    // what is holding the job up, if that is known
	failure     *analyzer.Failure // why it failed
	record      trackRecord       // of a job that failed
	needsAdmin  bool              // only an admin can act on it
	alone       bool              // it has outlasted its incident, and joins no other
	window      time.Duration     // within which another alert on its topic repeats it
	stretchRuns []analyzer.Run    // its job's history, if it can continue a bad stretch
}

// newCandidate returns a candidate with the key and topic that most kinds have.
// News is the headline after the job's name: "is running twice".
func newCandidate(kind Kind, job *analyzer.Job, now time.Time, news string) Candidate {
	return Candidate{
		Alert: Alert{
			Key:      jobKey(job, kind),
			Kind:     kind,
			At:       now,
			Cluster:  job.Cluster,
			Job:      job.ID,
			JobID:    job.DisplayID(),
			Name:     job.Series.Name,
			User:     job.User,
			Queue:    job.Queue,
			RunID:    plaintext.Shorten(job.Labels.RunID, maxRunIDBytes),
			Live:     job.State.Live(),
			Headline: analyzer.Subject(job.Series.Name) + " " + news + ".",
			Topic:    runTopic(job, kind),
		},
		job:    job,
		window: runWindow,
	}
}

// The ids of the rules that alerts treat specially.
const (
	stalledRule     = "stalled"
	longRunningRule = "long-running"
	failureRule     = "failure"
	queueWaitRule   = "queue-wait"
	slowRunRule     = "slow-run"
)

// evidence is all that is known of one job, from which each kind of alert is made.
type evidence struct {
	Observation
	diagnosis analyzer.Diagnosis
	now       time.Time
}

// Detect returns the alerts that one job calls for.
func (d *Decider) Detect(o Observation, now time.Time) []Candidate {
	if !hasBaseline(o.Job) {
		o.History = nil
	}
	e := &evidence{Observation: o, diagnosis: d.diagnose(o, now), now: now}
	found := d.alertsFromFindings(e)
	if failed, ok := failedAlert(e); ok {
		found = append(found, failed)
	}
	// The figures of a run that was cut short, or has not begun, cannot be compared with those of other runs.
	if o.Job.State != analyzer.Succeeded && o.Job.State != analyzer.Running {
		return found
	}

	change, inputChanged := inputChange(e)
	if inputChanged {
		found = append(found, inputChangedAlert(e, change))
	}
	// No earlier run says how long far more input should take. Eagle's rule takes no account of input.
	canBeJudged := !change.Grew || d.Settings.usesEagle()
	if canBeJudged {
		if slow, ok := d.slowAlert(e); ok {
			// An odd run is no guide to tuning the usual ones, and the slow alert carries its top finding.
			found = slices.DeleteFunc(found, func(c Candidate) bool { return c.Kind == Suggestion })
			found = append(found, slow)
		}
	}
	if outcome, ok := d.outcomeAlert(e); ok {
		found = append(found, outcome)
	}
	return found
}

// hasBaseline reports whether the job can be compared with other runs of its name.
func hasBaseline(job *analyzer.Job) bool { return job.Series.NoBaseline == "" }

// diagnose runs the rules without the job's history: the alerts that need it use it themselves.
func (d *Decider) diagnose(o Observation, now time.Time) analyzer.Diagnosis {
	facts := rules.Facts{Job: o.Job, Progress: o.Progress, Now: now}
	if d.Past != nil && o.Job.State == analyzer.Failed {
		facts.Past = d.Past(o.Job, o.History, now)
	}
	if o.Job.State.Live() && len(o.History) > 0 && o.History[0].State == analyzer.Killed {
		facts.Previous = d.Load(o.History[0])
	}
	diagnosis := d.Rules.Diagnose(facts)

	// Looking for another place is costly, so it is done only for a job that waits and may be alerted on.
	isWaiting := diagnosis.Hold != nil && diagnosis.Hold.Kind.Crowded()
	waits := isWaiting || hasFinding(diagnosis, queueWaitRule)
	if d.Elsewhere == nil || !waits || !slices.ContainsFunc(diagnosis.Findings, isPushed) {
		return diagnosis
	}
	facts.Elsewhere = d.Elsewhere(o.Job)
	return d.Rules.Diagnose(facts)
}

func hasFinding(diagnosis analyzer.Diagnosis, rule string) bool {
	return slices.ContainsFunc(diagnosis.Findings, func(f analyzer.Finding) bool { return f.Rule == rule })
}

func isPushed(f analyzer.Finding) bool { return f.Severity.Pushed() }

func (d *Decider) alertsFromFindings(e *evidence) []Candidate {
	var found []Candidate
	for _, finding := range e.diagnosis.Findings {
		if !isPushed(finding) {
			continue
		}
		switch finding.Rule {
		case stalledRule:
			found = append(found, d.stalledAlert(e, finding))
		case longRunningRule:
			found = append(found, d.longRunningAlert(e, finding))
		case failureRule:
			// failedAlert takes it, and also the failures that have no finding.
		default:
			if e.Job.State == analyzer.Succeeded {
				found = append(found, suggestionAlert(e, finding))
			}
		}
	}
	return found
}
