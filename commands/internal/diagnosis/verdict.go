package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// verdict is the one line that a person on a phone reads, and what it rests on.
type verdict struct {
	text    string
	basis   basis
	finding int // its place among the findings, for onFinding
}

// unknownCause is that of a failure which the catalogue cannot name.
const unknownCause = "unknown"

// noFinding stands for a place in Findings when there is none. It is what slices.IndexFunc returns then.
const noFinding = -1

type basis int

const (
	onNothing basis = iota
	onFailure
	onHold
	onFinding
)

// states reports whether the verdict already says what the finding in this place found.
func (v verdict) states(place int, finding analyzer.Finding) bool {
	switch v.basis {
	case onFailure:
		return finding.Rule == failureRule
	case onHold:
		return givesHold(finding)
	case onFinding:
		return place == v.finding
	}
	return false
}

// verdict names the worst that is known: a failure, what holds a live job up, a warning, a run that is unlike
// its earlier ones, and then a minor finding.
func (c *Case) verdict() verdict {
	name := analyzer.Subject(words.Title(c.Job)) + " "
	if said := c.ofSession(); said != "" {
		return verdict{text: name + said + "."}
	}
	if said := c.ofFailure(); said != "" {
		return verdict{text: name + said + ".", basis: onFailure}
	}
	if said := c.ofHold(); said != "" {
		return verdict{text: name + said + ".", basis: onHold}
	}
	if said := c.ofOtherQueries(); said != "" {
		return verdict{text: name + said + "."}
	}
	if said, place := c.ofWarnings(); said != "" {
		return verdict{text: name + said + ".", basis: onFinding, finding: place}
	}
	if said := cmp.Or(c.ofQuiet(), c.ofUsual()); said != "" {
		return verdict{text: name + said + "."}
	}
	if said, place := c.ofMinorFindings(); said != "" {
		return verdict{text: name + said + ".", basis: onFinding, finding: place}
	}
	return verdict{text: name + c.ofNothingFound() + "."}
}

// leadWithVerdict returns the verdict, and puts the finding that it states before the others, for this reply alone.
func (w *writer) leadWithVerdict() verdict {
	v := w.verdict()
	if v.basis != onFinding || v.finding <= 0 {
		return v
	}
	reordered := *w.Case
	all := w.Findings
	reordered.Findings = slices.Concat(all[v.finding:v.finding+1], all[:v.finding], all[v.finding+1:])
	w.Case = &reordered
	v.finding = 0
	return v
}

// Each of these returns what follows the job's name in the verdict, or nothing.

func (c *Case) ofFailure() string {
	failure := c.Failure
	if failure == nil {
		return ""
	}
	switch c.Job.State {
	case analyzer.Killed:
		return killedAs(failure)
	case analyzer.Failed:
		if failure.Cause == unknownCause {
			return "failed, and " + failure.Summary
		}
		return "failed because " + failure.Summary
	case "":
		return "has failing attempts: " + failure.Summary
	}
	return "" // it has got past its failed attempts, or they are its hold
}

// killedAs says who killed a job, or else why.
func killedAs(failure *analyzer.Failure) string {
	if predicate, isByHand := strings.CutPrefix(failure.Summary, "it was killed"); isByHand {
		return "was killed" + predicate
	}
	return "was killed because " + failure.Summary
}

func (c *Case) ofHold() string {
	if c.Hold != nil && c.Hold.Kind == analyzer.HoldStuckAgain {
		return "is stuck again: " + c.Hold.Summary
	}
	if len(c.Findings) > 0 && c.Findings[0].Rule == stalledRule {
		return "is stalled: " + c.Findings[0].Summary
	}
	if c.Hold == nil {
		return ""
	}
	// A job that only waits its turn is not called held up. Its name takes the place of the summary's subject.
	predicate, hasSubject := strings.CutPrefix(c.Hold.Summary, "it ")
	if c.Hold.Kind == analyzer.HoldWaiting && hasSubject {
		return predicate
	}
	return "is held up: " + c.Hold.Summary
}

// ofQuiet is for a running job that is well on its way to the stall limit.
func (c *Case) ofQuiet() string {
	clock, found := c.indicator(stalledRule)
	if !found || clock.Value == nil || clock.Limit == nil || c.Job.State != analyzer.Running {
		return ""
	}
	halfwayToStalled := *clock.Limit / 2
	if *clock.Value < halfwayToStalled {
		return ""
	}
	return "is running, but has made no progress for " + words.Millis(*clock.Value)
}

func (c *Case) ofNothingFound() string {
	if c.Job.State == analyzer.Running && c.Job.IsSession() {
		return "is an open session, and hjob sees no query in it"
	}
	if c.Job.State == analyzer.Running {
		return "is running, and nothing that hjob can see is wrong"
	}
	if stage, open := openStage(c.Job); open {
		return fmt.Sprintf("has no recorded end: its log stops in %s, with %d of %s done",
			stage.Label(), stage.Completed, units.Plural(stage.Total, "task"))
	}
	if len(c.Job.Graph) > 0 && c.Job.State == "" {
		return "has no recorded end: its log stops between stages"
	}
	counters, found := c.indicator(countersRule)
	stages := c.Job.Stages()
	hasStageTimes := len(c.Job.Graph) > 0 && slices.ContainsFunc(stages, func(stage analyzer.Stage) bool {
		return stage.Times.Count > 0
	})
	hasCounters := hasStageTimes || (found && counters.Status != analyzer.Skipped)
	hasEnd := c.Job.State != ""
	lacksStart := len(c.Job.Graph) > 0 && c.Job.Start.IsZero()
	// A stage that ended by its own account lacks nothing, though it may not have needed all its tasks.
	lacksTasks := slices.ContainsFunc(stages, func(stage analyzer.Stage) bool {
		return stage.Counted && stage.Completed < stage.Total && !stage.State.Ended()
	})
	if hasCounters && hasEnd && !lacksStart && !lacksTasks {
		return "looks healthy"
	}
	return "shows nothing wrong, in the little that hjob can see"
}

// openStage returns a stage that was still running where the record of a job stops.
func openStage(job *analyzer.Job) (analyzer.Stage, bool) {
	for _, stage := range job.Graph {
		if job.State == "" && stage.State == analyzer.Running {
			return stage, true
		}
	}
	return analyzer.Stage{}, false
}

func (c *Case) indicator(id string) (analyzer.Indicator, bool) {
	for _, indicator := range c.Indicators {
		if indicator.ID == id {
			return indicator, true
		}
	}
	return analyzer.Indicator{}, false
}
