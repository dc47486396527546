package commands

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/commands/internal/diagnosis"
	"github.com/hjob-project/hjob/commands/internal/gate"
)

var failOnFlag = Flag{
	Name:         "fail-on",
	Value:        "warning|critical",
	Help:         "exit 3 for a finding of that severity or above, or a job that failed or was killed",
	TerminalOnly: true,
}

// gatedData is a diagnosis with the answer to --fail-on, from which the terminal takes its exit status.
type gatedData struct {
	diagnosis.Data
	FailOn *gate.Verdict `json:"fail_on"`
}

// pipelineCheck is what --fail-on and --baseline ask for.
type pipelineCheck struct {
	*call
	verdict   *gate.Verdict // nil without --fail-on
	tolerance gate.Tolerance
}

func newPipelineCheck(c *call) (*pipelineCheck, error) {
	tolerance, err := c.tolerance()
	if err != nil {
		return nil, err
	}
	check := &pipelineCheck{call: c, tolerance: tolerance}
	if _, isGiven := c.Flags[failOnFlag.Name]; !isGiven {
		return check, nil
	}
	severity, err := c.choice(failOnFlag.Name, string(analyzer.Warning), string(analyzer.Critical))
	check.verdict = gate.New(analyzer.Severity(severity))
	return check, err
}

// run takes a subject that has been examined. It gains a finding if it is slower than its baseline.
func (p *pipelineCheck) run(subject *diagnosis.Case) error {
	cases := []*diagnosis.Case{subject}
	_, picksOne := p.Flags["job"]
	if p.verdict != nil && !picksOne {
		others, err := p.examineSiblings(subject)
		if err != nil {
			return err
		}
		cases = append(cases, others...)
		for _, session := range p.sessionsOf(subject) {
			p.verdict.JudgeSession(session)
		}
	}
	accepted, baselineErr := p.compareWithBaseline(cases)
	if p.verdict == nil {
		return baselineErr
	}
	for _, one := range cases {
		p.verdict.Judge(gate.Run{Job: one.Job, Diagnosis: one.Diagnosis, Accepted: accepted[one]})
	}
	// A failure is the answer whatever the baseline is, and its diagnosis is wanted more than that error.
	hasFailure := slices.ContainsFunc(cases, func(one *diagnosis.Case) bool { return gate.EndedBadly(one.Job) })
	if baselineErr != nil && hasFailure {
		p.verdict.Notef("%v", baselineErr)
		return nil
	}
	return baselineErr
}

// data adds the verdict to a diagnosis, if one was asked for.
func (p *pipelineCheck) data(diagnosed diagnosis.Data) any {
	if p.verdict == nil {
		return diagnosed
	}
	return gatedData{Data: diagnosed, FailOn: p.verdict}
}

// examineSiblings diagnoses the other runs of the subject's output, session or query. The reply shows one run,
// but any of them can stop a pipeline.
func (p *pipelineCheck) examineSiblings(subject *diagnosis.Case) ([]*diagnosis.Case, error) {
	rerun := diagnosis.RunAgain(subject.Siblings)
	var cases []*diagnosis.Case
	for _, sibling := range subject.Siblings {
		isSubject := sibling == subject.Job || (!sibling.ID.IsZero() && sibling.ID == subject.Job.ID)
		if isSubject || rerun[sibling.ID] {
			continue
		}
		other, err := p.readSibling(subject, sibling)
		if err != nil {
			p.verdict.Notef("%s is not judged: %v", gate.Name(sibling), err)
			continue
		}
		if err := examine(p.call, other); err != nil {
			return nil, err
		}
		cases = append(cases, other)
	}
	return cases, p.ctx.Err()
}

// readSibling reads a run as diagnose would if --job named it.
func (p *pipelineCheck) readSibling(subject *diagnosis.Case, sibling *analyzer.Job) (*diagnosis.Case, error) {
	other := &diagnosis.Case{Job: sibling, Siblings: subject.Siblings}
	isFromCluster := subject.Among == diagnosis.InSession || subject.Among == diagnosis.InQuery
	switch {
	case isFromCluster:
		other.Job = p.finder.InFull(p.ctx, sibling)
		other.Known = true
	case !sibling.ID.IsZero() && !p.fileSuffices(sibling):
		return other, preferWholeJob(p.call, other)
	}
	return other, nil
}

// sessionsOf returns the Tez sessions that were asked about as a whole.
func (p *pipelineCheck) sessionsOf(subject *diagnosis.Case) []*analyzer.Job {
	sessions := keep(p.Jobs, func(job *analyzer.Job) bool { return len(job.Queries) > 0 })
	switch {
	case subject.Session != nil:
		sessions = append(sessions, subject.Session)
	case subject.Job.IsSession():
		sessions = append(sessions, subject.Job)
	}
	return sessions
}
