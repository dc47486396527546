package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// The causes whose summary says little without the error's own words.
const (
	unknownCause  = "unknown"
	userCodeCause = "user-code"
)

// Cause is the runs that failed for one reason.
type Cause struct {
	Cause   string      `json:"cause"`
	Summary string      `json:"summary"`
	Runs    int         `json:"runs"`
	Jobs    []FailedJob `json:"jobs"` // those that failed most first
}

// FailedJob is the runs of one job that failed for one reason. All but their count is of the latest.
type FailedJob struct {
	Name   string   `json:"name"`
	Runs   int      `json:"runs"`
	JobID  string   `json:"job_id"`
	Action string   `json:"action,omitempty"`
	Lines  []string `json:"lines,omitempty"`
	// Detail is error text. It is empty until Report.Quote allows it.
	Detail string `json:"detail,omitempty"`

	latest *analyzer.Job
	detail string
}

// failures gathers a period's failed runs by cause.
type failures map[causeKey]failing

// causeKey has the summary too, since one cause can be worded for each of the ways in which it shows.
type causeKey struct{ cause, summary string }

// failing is the jobs of one cause, by name.
type failing map[string]FailedJob

// add counts a run, if it failed. The runs must come oldest first.
func (f failures) add(job *analyzer.Job, r Reporter) {
	if job.State != analyzer.Failed {
		return
	}
	failure := r.Rules.Diagnose(rules.Facts{Job: job, Now: r.Now}).Failure
	if failure == nil {
		failure = &analyzer.Failure{Cause: unknownCause, Summary: "hjob has no record of why"}
	}
	key := causeKey{cause: failure.Cause, summary: withoutParticulars(failure.Summary)}
	if f[key] == nil {
		f[key] = failing{}
	}
	name := cmp.Or(job.Series.Name, job.DisplayID())
	f[key][name] = FailedJob{
		Name:   name,
		Runs:   f[key][name].Runs + 1,
		JobID:  job.DisplayID(),
		Action: failure.Action,
		Lines:  failure.Lines,
		latest: job,
		detail: failure.Detail,
	}
}

// withoutParticulars cuts off what a summary adds about one run: the host, or what held its memory.
func withoutParticulars(summary string) string {
	summary, _, _ = strings.Cut(summary, ", as seen from ")
	if general, particular, found := strings.Cut(summary, ": "); found && strings.Contains(particular, " held ") {
		return general
	}
	return summary
}

// causes returns the causes, those with most runs first.
func (f failures) causes() []Cause {
	causes := []Cause{}
	for key, jobs := range f {
		cause := Cause{Cause: key.cause, Summary: key.summary}
		cause.Jobs = slices.SortedFunc(maps.Values(jobs), func(a, b FailedJob) int {
			return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Name, b.Name))
		})
		for _, job := range cause.Jobs {
			cause.Runs += job.Runs
		}
		causes = append(causes, cause)
	}
	slices.SortFunc(causes, func(a, b Cause) int {
		return cmp.Or(cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Summary, b.Summary))
	})
	return causes
}

// Quote adds the error text of the failed jobs whose errors the reader may see. It asks outside any transaction,
// since the answer may have to come from Slack.
func (r Report) Quote(mayRead func(*analyzer.Job) bool) {
	for _, cause := range r.Failures {
		for i, job := range cause.Jobs {
			if job.detail != "" && mayRead(job.latest) {
				cause.Jobs[i].Detail = job.detail
			}
		}
	}
}

// failuresSection names so many causes, and so many jobs for each. It counts the rest.
func failuresSection(causes []Cause, most int) Section {
	section := Section{Heading: "Failed jobs, by cause", Code: map[int][]string{}}
	shown := firstOf(causes, most)
	for i, cause := range shown {
		section.Lines = append(section.Lines, cause.line(most))
		if quote := cause.quote(most); quote != "" {
			section.Code[i] = []string{quote}
		}
	}
	if rest := causes[len(shown):]; len(rest) > 0 {
		runs := 0
		for _, cause := range rest {
			runs += cause.Runs
		}
		section.Lines = append(section.Lines, fmt.Sprintf("And %s with %s: see hjob report --limit %d.",
			units.Plural(runs, "run"), units.Plural(len(rest), "other cause"), len(causes)))
	}
	return section
}

func (c Cause) line(most int) string {
	var names []string
	for _, job := range firstOf(c.Jobs, most) {
		times := words.Optional(job.Runs > 1, " ("+units.Plural(job.Runs, "run")+")")
		names = append(names, words.InSentence(job.Name)+times)
	}
	if more := len(c.Jobs) - len(names); more > 0 {
		names = append(names, units.Plural(more, "other job"))
	}
	list := names[len(names)-1]
	if len(names) > 1 {
		list = strings.Join(names[:len(names)-1], ", ") + " and " + list + " each" // a cause is worded for one job
	}
	if c.Cause == unknownCause {
		return fmt.Sprintf("%s failed, and %s.", list, c.Summary)
	}
	return fmt.Sprintf("%s failed because %s.", list, c.Summary)
}

// quote returns one named job's error, where the summary says little without it.
func (c Cause) quote(most int) string {
	const longest = 160
	if c.Cause != unknownCause && c.Cause != userCodeCause {
		return ""
	}
	for _, job := range firstOf(c.Jobs, most) {
		if job.Detail != "" {
			whose := words.Optional(len(c.Jobs) > 1, words.ShortName(job.Name)+": ")
			return whose + plaintext.Shorten(plaintext.OneLine(job.Detail), longest)
		}
	}
	return ""
}
