package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/lookup"
)

// These find the two runs that compare is asked about.

// resolvePair finds the two runs of "compare a with b" and "compare a with yesterday", or the one of "compare a".
func (c *call) resolvePair(in intent.Intent) (resolution, error) {
	span := in.Span
	in.Span = intent.Span{}
	in.Failure = false
	found, err := c.resolveFirst(in)
	if err == nil && len(in.Jobs) > 1 {
		other, err := c.resolveJob(in, in.Jobs[1])
		return paired(found, other), err
	}
	namesOtherRun := span.PicksARun() || span.Previous
	if err != nil || found.question != "" || !namesOtherRun {
		return found, err
	}
	one := found.choices[0]
	earlier, err := c.runBefore(one.args[0], span)
	if earlier == nil {
		found.reason += " hjob has no other run of it from then, so this is against its usual run."
		found.reason = strings.TrimSpace(found.reason)
		return found, err
	}
	found.choices[0].args = append(one.args, earlier.DisplayID())
	return found, nil
}

// paired offers each of one side's jobs with each of the other's.
func paired(one, other resolution) resolution {
	both := resolution{
		reason:   strings.TrimSpace(one.reason + " " + other.reason),
		question: cmp.Or(one.question, other.question),
		isOfName: true,
	}
	for _, a := range one.choices {
		for _, b := range other.choices {
			if a.args[0] != b.args[0] || both.question == "" {
				pair := choice{label: a.label + " with " + b.label, args: slices.Concat(a.args, b.args)}
				both.choices = append(both.choices, pair)
			}
		}
	}
	both.choices = first(intent.MostOffered, both.choices)
	return both
}

// runBefore returns the newest run in a span that came before the one that a name or an id stands for, or nil.
func (c *call) runBefore(typed string, span intent.Span) (*analyzer.Job, error) {
	var later *analyzer.Job
	var err error
	if namesRun(typed) {
		later, err = runToMark(c, typed)
	} else {
		later, err = c.newestRun(lookup.Recent{Name: typed, Wanted: anyRun})
	}
	if later == nil {
		return nil, err
	}
	isEarlier := func(run *analyzer.Job) bool {
		isSameStep := run.Labels.Step == later.Labels.Step
		return run.ID != later.ID && isSameStep && (later.State.Live() || run.Finish.Before(later.Finish))
	}
	return c.newestRun(lookup.Recent{Name: later.Series.Name, From: span.From, To: span.To, Wanted: isEarlier})
}
