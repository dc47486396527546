package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/lookup"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// These pick a run by its number, its time or how it ended.

// recentFailure is how far back "why did it fail?" looks, when the latest run did not.
const recentFailure = 7 * units.Day

func anyRun(*analyzer.Job) bool { return true }

func (c *call) newestRun(recent lookup.Recent) (*analyzer.Job, error) {
	runs, err := c.finder.Newest(c.ctx, recent, 1)
	if len(runs) == 0 {
		return nil, err
	}
	return runs[0], err
}

// runAskedAbout returns the newest of some runs that is of the time, and ended in the way, that the words say.
// It is nil if the time has none. Which describes it: "latest failed run".
func (c *call) runAskedAbout(in intent.Intent, of lookup.Recent) (run *analyzer.Job, which string, err error) {
	when := ""
	if in.Span.PicksARun() {
		of.From = in.Span.From
		of.To = in.Span.To
		when = fmt.Sprintf(" for %q", in.Span.Typed)
	}
	if in.Failure {
		failed := of
		failed.Wanted = func(run *analyzer.Job) bool { return run.State == analyzer.Failed && of.Wanted(run) }
		if failed.From.IsZero() {
			failed.From = c.now.Add(-recentFailure)
		}
		if run, err := c.newestRun(failed); run != nil || err != nil {
			return run, "latest failed run" + when, err
		}
	}
	run, err = c.newestRun(of)
	return run, "latest run" + when, err
}

// resolveRun leaves a name as it is, unless the words ask about another run than its latest.
func (c *call) resolveRun(in intent.Intent, name, reason string) (resolution, error) {
	takesRun := in.Verb == "diagnose" || in.Verb == "logs" || in.Verb == "compare"
	if !takesRun || (!in.Failure && !in.Span.PicksARun()) {
		return taken(choiceOfName(in.Verb, name), reason), nil
	}
	ofName := lookup.Recent{Name: name, Wanted: anyRun}
	run, which, err := c.runAskedAbout(in, ofName)
	if err != nil {
		return resolution{}, err
	}
	latest, err := c.newestRun(ofName)
	switch {
	case err != nil:
		return resolution{}, err
	case run == nil && in.Span.PicksARun():
		reason += fmt.Sprintf(" It has no run for %q, so this is its latest.", in.Span.Typed)
	case run != nil && latest != nil && run.ID != latest.ID:
		reason += fmt.Sprintf(" This is its %s. It has run again since.", which)
		return taken(choiceOfRun(in.Verb, run), strings.TrimSpace(reason)), nil
	}
	return taken(choiceOfName(in.Verb, name), strings.TrimSpace(reason)), nil
}

func (c *call) resolveNumber(in intent.Intent, job intent.Subject) (resolution, error) {
	runs, err := c.finder.Numbered(c.ctx, job.Number)
	if err != nil {
		return resolution{}, err
	}
	var choices []choice
	for _, run := range runs {
		each := choiceOfRun(in.Verb, run)
		if run.ID.DAG > 0 && !takesSelector(in.Verb) {
			each.args = []string{run.ID.Session().Application()} // the number is the session's
		}
		if len(runs) > 1 {
			each.label = words.Dots(each.label, c.clock.Time(run.Start))
		}
		choices = append(choices, each)
	}
	switch len(runs) {
	case 0:
		return resolution{}, fmt.Errorf("%q holds no whole job id, and no run that hjob knows has that number. "+
			"An id looks like job_1431213413583_517459", job.Typed)
	case 1:
		return taken(choices[0], fmt.Sprintf("Only one run has the number %d.", job.Number)), nil
	}
	found := among(choices, fmt.Sprintf("More than one run has the number %d. Which do you mean?", job.Number))
	found.isOfName = true
	return found, nil
}

func (c *call) resolveLatest(in intent.Intent, job intent.Subject) (resolution, error) {
	isOwn, err := ownJobs(c)
	if err != nil {
		return resolution{}, err
	}
	run, which, err := c.runAskedAbout(in, lookup.Recent{Wanted: isOwn})
	reason := "This is your " + which + "."
	lacksFailure := in.Failure && !job.Own && (run == nil || run.State != analyzer.Failed)
	// Whoever runs hjob in a terminal is often not the Hadoop user of any job.
	lacksRun := run == nil && c.Caller.Terminal
	if err == nil && (lacksFailure || lacksRun) {
		run, which, err = c.runAskedAbout(in, lookup.Recent{Wanted: anyRun})
		reason = "hjob knows no such run of yours, so this is anyone's " + which + "."
	}
	switch {
	case err != nil:
		return resolution{}, err
	case run != nil:
		reason += words.Optional(in.Failure && run.State != analyzer.Failed, " None has failed lately.")
		return taken(choiceOfRun(in.Verb, run), reason), nil
	}
	found, err := c.askForAJob(in)
	found.question = "hjob knows no run of yours" + words.Optional(in.Span.PicksARun(), " from then") +
		". Which job do you mean?"
	found.note = "hjob claim NAME makes a job yours."
	found.isOfName = true
	return found, err
}

// likelyRuns returns the latest runs of the caller's jobs or, if they have none, of anyone's. Troubled ones come first.
func (c *call) likelyRuns(most int) ([]*analyzer.Job, error) {
	const mostWeighed = 20
	isOwn, err := ownJobs(c)
	if err != nil {
		return nil, err
	}
	recent := lookup.Recent{From: c.now.Add(-recentFailure), Wanted: isOwn}
	runs, err := c.finder.Newest(c.ctx, recent, mostWeighed)
	if len(runs) == 0 && err == nil {
		recent.Wanted = anyRun
		runs, err = c.finder.Newest(c.ctx, recent, mostWeighed)
	}
	slices.SortStableFunc(runs, func(a, b *analyzer.Job) int { return trouble(b) - trouble(a) })
	return first(most, runs), err
}

func (c *call) askForAJob(in intent.Intent) (resolution, error) {
	runs, err := c.likelyRuns(intent.MostOffered)
	found := resolution{question: "Which job do you mean? Give its name or id.", isOpen: true}
	for _, run := range runs {
		found.question = "Which job do you mean? Give its name or id, or choose a recent one."
		job := choiceOfRun(in.Verb, run)
		if c.Caller.Terminal && run.Series.Name != "" {
			job = choiceOfName(in.Verb, run.Series.Script()) // there is no label to say whose id it is
		}
		found.choices = append(found.choices, job)
	}
	return found, err
}
