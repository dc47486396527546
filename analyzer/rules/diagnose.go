package rules

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Facts is all that a diagnosis is made from.
type Facts struct {
	Job      *analyzer.Job
	History  []analyzer.Run    // earlier runs, newest first
	Progress analyzer.Progress // zero when the job has not been sampled
	Past     analyzer.Past     // for a job that has failed
	Now      time.Time
	// Others are the rest of the jobs of its Hive query, Pig script or Cascading flow, if they are known.
	Others []*analyzer.Job
	// Elsewhere is a sentence on a quieter hour or an idler queue, for a job that waits.
	Elsewhere string
	// Previous is the run before a live job, if that was killed.
	Previous *analyzer.Job
	// Neighbours are the cluster's live jobs, for a job that may be queued behind one of them.
	Neighbours []Neighbour
	// Repeats is how many runs the job stands for. A reservation that is too large adds up over them.
	Repeats int
}

// Diagnose applies every rule that is on.
func (e *Engine) Diagnose(facts Facts) analyzer.Diagnosis {
	if facts.Progress.Sampled.IsZero() && facts.Job.NeverStarted() {
		facts.Progress = analyzer.WaitingSince(facts.Job.Submit, facts.Now)
	}
	in := input{Facts: facts, Engine: e}
	in.replay = replayOnce(facts.Job)
	in.failure = e.catalogue.Explain(facts.Job)
	in.addPast(in.failure)
	in.hold = e.Behind(in.afterKill(explainHold(in)), facts.Job, facts.Neighbours, facts.Now)

	diagnosis := analyzer.Diagnosis{Hold: in.hold, Outlook: outlook(in)}
	if facts.Job.State != analyzer.Succeeded {
		diagnosis.Failure = in.failure
	}

	var all []advice
	for _, rule := range e.rules {
		in.limits = e.limits[rule.ID]
		if rule.IsIndicator() {
			indicator := in.indicator(rule)
			diagnosis.Indicators = append(diagnosis.Indicators, indicator)
			if indicator.Status != analyzer.Flagged {
				continue
			}
		} else if !in.applies(rule) {
			continue
		}
		all = in.addAdvice(all, rule)
	}
	diagnosis.Findings = in.rank(in.fitToTool(all))
	return diagnosis
}

func (in input) indicator(rule Rule) analyzer.Indicator {
	var indicator analyzer.Indicator
	switch {
	case !in.Enabled(rule.ID):
		indicator = skipped("it is turned off in the configuration")
	case rule.isFor(in.Job):
		indicator = rule.indicate(in)
	case in.onExecutors():
		indicator = skipped("Spark has no reducers: see the rule %s", tooManyPartitions.ID)
	case in.Job.Readable():
		indicator = skipped("it does not apply to this engine")
	default:
		indicator = unreadable()
	}
	indicator.ID = rule.ID
	return indicator
}

// applies reports whether to run a rule that is not an indicator.
func (in input) applies(rule Rule) bool {
	return in.Enabled(rule.ID) && rule.isFor(in.Job) && (in.tunable() || rule.always)
}

func (in input) tunable() bool {
	seemsToHaveSucceeded := in.Job.State == "" && in.failure == nil
	return in.Job.State == analyzer.Succeeded || seemsToHaveSucceeded
}

// addAdvice runs a rule. What it finds takes the place of the advice that it refines.
func (in input) addAdvice(all []advice, rule Rule) []advice {
	found := rule.run(in)
	if len(found) == 0 {
		return all
	}
	all = slices.DeleteFunc(all, func(a advice) bool { return slices.Contains(rule.refines, a.rule) })
	for _, a := range found {
		a.rule = rule.ID
		all = append(all, a)
	}
	return all
}
