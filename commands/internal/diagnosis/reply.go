package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/charts"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

const (
	// mostFindings is how many findings a reply shows without its details.
	mostFindings = 2
	// mostAboveIndicators keeps the indicators near the top of the details, since a long message loses its end.
	mostAboveIndicators = 4
)

// View is who reads the reply, and how much they asked for.
type View struct {
	Details  bool
	Timeline bool
	Terminal bool
	// Shareable is true in a channel, for a reply that only the caller sees.
	Shareable bool
	// NameCluster is true where there are several.
	NameCluster bool
	Zone        *time.Location
}

// writer writes one reply, part by part.
type writer struct {
	*Case
	view  View
	clock words.Clock
	out   reply.Reply

	holdAction string // the heading of the latest finding, if that was about a hold
}

// Reply puts the verdict first, then what to do, then the evidence.
func (c *Case) Reply(view View) reply.Reply {
	w := &writer{Case: c, view: view, clock: words.Clock{Now: c.Now, Zone: view.Zone}}
	verdict := w.leadWithVerdict()
	shown := w.shownFindings()

	w.out.Add(reply.Headline, verdict.text)
	w.addStanding()
	w.addWhatIf()
	leading := min(len(shown), mostAboveIndicators)
	for place, finding := range shown[:leading] {
		inVerdict := verdict.states(place, finding)
		// A brief reply gives the evidence for its main point, and only sums up a second finding.
		isAside := place > 0 && !inVerdict && !givesHold(finding) && finding.Summary != ""
		if isAside && w.isBrief() {
			finding.Evidence = ""
			finding.Quote = ""
		}
		w.addFinding(finding, inVerdict)
	}
	w.addOutlook()
	w.addBetterHour(shown)
	w.addIndicators()
	for _, finding := range shown[leading:] {
		w.addFinding(finding, false)
	}
	if !w.isBrief() {
		w.addUse()
	}
	if view.Timeline {
		w.out.AddChart(charts.Timeline(c.Job, c.Now))
	}
	if view.Details {
		w.addParticulars()
	}
	w.addLeftOut(len(c.Findings) - len(shown))
	w.addSiblings()
	w.addGaps()
	if c.Known {
		w.out.Buttons = w.buttons()
	}
	return w.out
}

// isBrief reports whether the reply is for a phone, with a Details button that leads to the rest.
func (w *writer) isBrief() bool { return w.Known && !w.view.Terminal && !w.view.Details }

// advice writes the commands in it as the reader would type them.
func (w *writer) advice(text string) string {
	if w.view.Terminal {
		return text
	}
	return words.InSlack(text)
}

func (w *writer) addStanding() {
	job := w.Job
	wait, waitKnown := job.Wait(w.Now)
	// Until a job starts, its standing is its wait.
	waitIsOver := waitKnown && wait > 0 && !job.Start.IsZero()
	usual, usualKnown := w.usual()
	w.out.Add(reply.Note, words.Dots(
		job.DisplayID(),
		w.clock.Standing(job),
		words.Optional(waitIsOver, "waited "+units.Duration(wait)),
		words.Optional(usualKnown, "usually "+units.Duration(usual)),
		words.Optional(job.Queue != "", "queue "+job.Queue),
		words.Optional(w.view.NameCluster, job.Cluster),
	))
}

// shownFindings returns the first findings: all of them for the details, and else the one or two that matter.
func (w *writer) shownFindings() []analyzer.Finding {
	findings := w.Findings
	if w.view.Details {
		return findings
	}
	// Small things are shown only when there is nothing larger.
	firstSmall := slices.IndexFunc(findings, func(finding analyzer.Finding) bool { return !finding.Severity.Pushed() })
	if firstSmall > 0 {
		findings = findings[:firstSmall]
	}
	return findings[:min(len(findings), mostFindings)]
}

func (w *writer) addFinding(finding analyzer.Finding, inVerdict bool) {
	isFailure := finding.Rule == failureRule
	heading := w.advice(finding.Promise())
	if !finding.Severity.Pushed() && !isFailure {
		heading = "Minor: " + heading
	}
	// A stall that failing attempts cause has the same action as their failure.
	if heading != w.holdAction || !givesHold(finding) {
		w.out.Add(reply.Heading, heading)
	}
	w.holdAction = words.Optional(givesHold(finding), heading)
	w.out.AddCode(finding.Lines...)

	detail := finding.Evidence
	if !inVerdict && finding.Summary != "" {
		detail = words.Capital(finding.Summary) + ". " + detail
	}
	if w.view.Details {
		detail += fmt.Sprintf(" (%s, %s)", finding.Rule, finding.Severity)
	}
	detail = strings.TrimSpace(detail)
	if isFailure {
		w.addFailure(finding.Quote, detail)
		return
	}
	w.out.Add(reply.Detail, detail)
	if finding.Quote != "" {
		w.out.AddCode(finding.Quote)
	}
}

// addFailure puts the error's own words first, since people know their job's errors at a glance.
func (w *writer) addFailure(quote, evidence string) {
	words.AddError(&w.out, quote, w.Failure)
	w.out.Add(reply.Detail, evidence)
	hasLogButton := w.isBrief() && w.hasLog()
	if w.Failure.Logs != "" && !hasLogButton {
		w.addWayToLog()
	}
}

// addBetterHour says nothing if a finding has given the same advice.
func (w *writer) addBetterHour(shown []analyzer.Finding) {
	isSaid := slices.ContainsFunc(shown, func(finding analyzer.Finding) bool {
		return strings.Contains(finding.Action, w.BetterHour)
	})
	if w.BetterHour != "" && !isSaid {
		w.out.Add(reply.Heading, "It takes much of a busy queue")
		w.out.Add(reply.Detail, w.BetterHour+".")
	}
}

// addWayToLog has no link for a job that came from a file, or whose cluster is unknown.
func (w *writer) addWayToLog() {
	if w.Failure.LogsURL == "" {
		w.out.Add(reply.Detail, "The rest is in its log, which this command fetches:")
	} else {
		link := reply.Span{Text: w.Failure.LogsURL, Link: true}
		w.out.AddSpans(reply.Detail, reply.Span{Text: "The rest is in its log: "}, link)
	}
	w.out.AddCode(w.Failure.Logs)
}

// addOutlook says how a live job is likely to go on.
func (w *writer) addOutlook() {
	outlook := w.Outlook
	if outlook == nil {
		return
	}
	if w.Hold != nil && !w.findingsActOnHold() {
		w.out.Add(reply.Heading, w.advice(w.Hold.Action))
		w.out.Add(reply.Detail, w.Hold.TaskSentence())
	}
	if w.Hold != nil {
		words.AddLastWords(&w.out, w.Hold)
	}
	w.out.Add(reply.Heading, outlook.Advice)
	w.out.AddCode(outlook.Lines...)
	if w.Job.IsSession() && w.Job.State == analyzer.Running {
		return // it has no end to expect
	}
	left := "Time left is unknown: " + outlook.Basis + "."
	if outlook.Left > 0 {
		left = fmt.Sprintf("It has %s left (%s).", units.About(outlook.Left), outlook.Basis)
	}
	if done := tasksDone(w.Job); done != "" {
		left += " Done: " + done + "."
	}
	w.out.Add(reply.Detail, left)
}

// findingsActOnHold reports whether the hold's action would repeat a finding's.
func (w *writer) findingsActOnHold() bool {
	return slices.ContainsFunc(w.Findings, func(finding analyzer.Finding) bool {
		// A long wait and a full queue both pass on the advice about a better hour.
		return givesHold(finding) || finding.Action == w.Hold.Action
	})
}

// tasksDone counts each stage's finished tasks: "3 of 10 maps, 0 of 2 reducers".
func tasksDone(job *analyzer.Job) string {
	const mostStages = 3
	stages := job.Stages()
	if len(job.Graph) > 0 {
		// A graph may have any number of finished stages.
		stages = slices.DeleteFunc(slices.Clone(stages), func(stage analyzer.Stage) bool { return stage.State.Ended() })
		stages = stages[:min(len(stages), mostStages)]
	}
	if len(stages) == 0 || !stages[0].Counted {
		return ""
	}
	var counts []string
	for i, stage := range stages {
		if i == 0 || stage.Total > 0 {
			counts = append(counts, fmt.Sprintf("%d of %s", stage.Completed, allTasksOf(stage)))
		}
	}
	return strings.Join(counts, ", ")
}

// allTasksOf writes "10 maps", or for a stage that goes by its number "4 tasks in stage 3 (retry 2)".
func allTasksOf(stage analyzer.Stage) string {
	if !stage.GoesByID() {
		return units.Plural(stage.Total, stage.Noun)
	}
	id, retry := stage.Retry()
	tasks := units.Plural(stage.Total, "task") + " in stage " + id
	if retry > 0 {
		tasks += fmt.Sprintf(" (retry %d)", retry)
	}
	return tasks
}

// addLeftOut says where the rest is. A Details button needs no words, unless it holds more findings.
func (w *writer) addLeftOut(findings int) {
	smaller := units.Plural(findings, "smaller finding")
	switch {
	case w.view.Details:
	case w.isBrief() && findings > 0:
		w.out.Addf(reply.Note, "%s: see Details.", smaller)
	case findings > 0:
		w.out.Addf(reply.Note, "%s: see --details, which also lists every indicator.", smaller)
	case !w.isBrief():
		w.out.Add(reply.Note, "--details lists every indicator.")
	}
}

// addGaps says what hjob could not see.
func (w *writer) addGaps() {
	// The readers of Tez say in a gap which of its sources they lacked.
	hasOwnReader := w.Job.Readable() || w.sampled || w.Job.IsSession() || w.Job.ID.DAG > 0
	if w.Known && !hasOwnReader {
		w.out.Addf(reply.Note, "Its engine is %s, so hjob sees only what YARN has: "+
			"its state, times, memory, last error and logs. It cannot see counters, tasks or settings, "+
			"so it gives no tuning advice and cannot tell a stall once the job runs.", w.Job.Engine)
	}
	w.out.Add(reply.Note, strings.Join(w.gaps(), " "))
}
