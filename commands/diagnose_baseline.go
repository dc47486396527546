package commands

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/internal/diagnosis"
	"github.com/hjob-project/hjob/commands/internal/gate"
)

var (
	baselineFlag = Flag{
		Name:         "baseline",
		Value:        "FILE|ID",
		Help:         "a good run to compare with; --fail-on then stops on what is slower or new",
		TerminalOnly: true,
	}
	toleranceFlag = Flag{
		Name:         "tolerance",
		Value:        "MARGIN",
		Help:         "how much longer than the baseline passes: 20%, 2m, or the larger of both (default 50%,30s)",
		TerminalOnly: true,
	}
)

func (c *call) tolerance() (gate.Tolerance, error) {
	baseline, hasBaseline := c.Flags[baselineFlag.Name]
	typed, isGiven := c.Flags[toleranceFlag.Name]
	switch {
	case hasBaseline && len(c.Baseline) == 0 && !namesRun(baseline):
		// A name stands for its latest run, which is the one that is being checked.
		return gate.Tolerance{}, usagef("--baseline is %q; it must be a file that exists, or a run's id", baseline)
	case !isGiven:
		return gate.DefaultTolerance, nil
	case !hasBaseline:
		return gate.Tolerance{}, usagef("--tolerance needs --baseline, the run to compare with")
	}
	tolerance, ok := gate.ParseTolerance(typed)
	if !ok {
		return tolerance, usagef("--tolerance is %q; write a share such as 20%%, a time such as 2m, or 20%%,2m", typed)
	}
	return tolerance, nil
}

// compareWithBaseline adds a finding to each case that is slower than its baseline, and returns the baselines' own
// findings. It is an error if no case could be compared: a check that cannot fail must not pass.
func (p *pipelineCheck) compareWithBaseline(cases []*diagnosis.Case) (map[*diagnosis.Case][]analyzer.Finding, error) {
	if _, isGiven := p.Flags[baselineFlag.Name]; !isGiven {
		return nil, nil
	}
	baselines, err := p.baselines()
	if err != nil {
		return nil, err
	}
	var runs []*analyzer.Job
	for _, one := range cases {
		runs = append(runs, one.Job)
	}
	pairs := gate.Pair(runs, baselines)

	accepted := map[*diagnosis.Case][]analyzer.Finding{}
	var uncompared []error
	for _, one := range cases {
		baseline := pairs[one.Job]
		if err := whyNotComparable(one, baseline); err != nil {
			uncompared = append(uncompared, err)
			continue
		}
		p.noteOtherName(one.Job, baseline)
		accepted[one] = p.Rules.Diagnose(rules.Facts{Job: baseline, Now: one.Now}).Findings
		if finding, isSlower := p.tolerance.Regression(one.Job, baseline, one.Now); isSlower {
			one.Findings = withRegression(one.Findings, finding)
		}
	}
	if len(accepted) == 0 {
		return nil, errors.Join(uncompared...)
	}
	for _, err := range uncompared {
		p.verdict.Notef("%v", err) // only --fail-on has several cases
	}
	return accepted, nil
}

// noteOtherName warns of a baseline that may be the wrong file: a longer job's would let any run pass.
func (p *pipelineCheck) noteOtherName(run, baseline *analyzer.Job) {
	areNamed := run.Series.Name != "" && baseline.Series.Name != ""
	if p.verdict != nil && areNamed && run.Series.Name != baseline.Series.Name {
		p.verdict.Notef("%s is compared with a baseline of another name, %s", gate.Name(run), gate.Name(baseline))
	}
}

// baselines returns the good runs of the file that the terminal has read, or of the id.
func (p *pipelineCheck) baselines() ([]*analyzer.Job, error) {
	runs := withQueries(p.Baseline)
	for _, run := range runs {
		p.Settings.Names.Identify(run)
	}
	if len(runs) == 0 {
		var err error
		if runs, err = p.findBaselines(); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	good := keep(runs, gate.CanBeBaseline)
	if len(good) == 0 {
		return nil, fmt.Errorf("the baseline %s has no run that succeeded in a known time", p.Flags[baselineFlag.Name])
	}
	return good, nil
}

func (p *pipelineCheck) findBaselines() ([]*analyzer.Job, error) {
	typed := p.Flags[baselineFlag.Name]
	var listed []*analyzer.Job
	if queryID, isQuery := onlyQueryID(typed); isQuery {
		runs, err := p.finder.OfQuery(p.ctx, queryID)
		if err != nil {
			return nil, err
		}
		listed = runs
	} else {
		job, err := p.finder.Find(p.ctx, typed)
		if err != nil || len(job.Queries) == 0 {
			return []*analyzer.Job{job}, err
		}
		listed = job.Queries
	}
	var runs []*analyzer.Job
	for _, run := range listed {
		runs = append(runs, p.finder.InFull(p.ctx, run))
	}
	return runs, nil
}

func whyNotComparable(one *diagnosis.Case, baseline *analyzer.Job) error {
	name := gate.Name(one.Job)
	_, hasDuration := one.Job.Duration(one.Now)
	switch {
	case baseline == nil:
		return fmt.Errorf("%s cannot be compared: the baseline has no good run with its name and step", name)
	case !hasDuration:
		return fmt.Errorf("%s cannot be compared with its baseline: how long it took is not known", name)
	}
	return nil
}

// withRegression puts the finding before all but those that are critical.
func withRegression(findings []analyzer.Finding, regression analyzer.Finding) []analyzer.Finding {
	place := 0
	for place < len(findings) && findings[place].Severity == analyzer.Critical {
		place++
	}
	return slices.Insert(findings, place, regression)
}
