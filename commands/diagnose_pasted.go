package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/syntax"
)

// isPasted tells a job's output or a scheduler's notice from a question.
func (c *call) isPasted() bool {
	const mostLinesInQuestion = 3
	if c.Typed == "" {
		return strings.Contains(c.Text, "\n")
	}
	size := len(strings.Fields(c.Text))
	if size > intent.MostWords || strings.Count(c.Text, "\n") >= mostLinesInQuestion {
		return true
	}
	if size <= 1 {
		return false
	}
	isOutput := tellsOfARun(c.Text)
	if isOutput && c.opensWithName() {
		return false
	}
	if !intent.LooksLikeQuestion(c.Text) {
		isLineOfLog := syntax.IsPaste(c.Text) && namesRun(c.Text)
		return isOutput || isLineOfLog || intent.LooksLikeNotice(c.Text)
	}
	if !isOutput || c.startsWithVerb() {
		return isOutput
	}
	// A question that quotes an error is about the error, unless it names its job.
	in, _ := c.read()
	return !slices.ContainsFunc(in.Jobs, func(job intent.Subject) bool { return job.How == intent.ByName })
}

// opensWithName is true of a line such as "daily_orders exit code 143", which a person wrote.
func (c *call) opensWithName() bool {
	if c.startsWithVerb() || strings.Contains(c.Text, "\n") || namesRun(c.Text) {
		return false
	}
	in, _ := c.read()
	return slices.ContainsFunc(in.Jobs, func(job intent.Subject) bool {
		isKnown := job.How == intent.ByName || job.How == intent.BySlip
		return isKnown && strings.HasPrefix(c.Text, job.Typed+" ")
	})
}

// tellsOfARun reports whether a text has something to diagnose in it, beyond an id.
func tellsOfARun(text string) bool {
	jobs, _ := files.ReadText(text)
	return slices.ContainsFunc(jobs, func(job *analyzer.Job) bool { return !isOnlyNamed(job) })
}

// diagnosePasted looks for a job's name in text that has no id.
func (c *call) diagnosePasted() (Result, error) {
	asItIs := func() (Result, error) { return c.carryOut(diagnoseVerb()) }
	isOutput := func() bool { return tellsOfARun(c.Text) }
	isFromShortcut := c.Typed == ""
	if namesRun(c.Text) || (c.startsWithVerb() && isOutput()) {
		return asItIs()
	}
	notice, err := c.readNotice(c.Text)
	// An error's own words can be a job's name by chance. A scheduler's quote of it says less than the job does.
	isSchedulers := notice.Labelled && (isFromShortcut || intent.LooksLikeNotice(c.Text))
	if err != nil || notice.Job.How == 0 || (!isSchedulers && isOutput()) {
		return asItIs()
	}
	return c.followNotice(notice)
}

// diagnosePiped is diagnosePasted for standard input, from which the terminal has already read any error.
func (c *call) diagnosePiped() (Result, error) {
	hasError := len(c.Jobs) > 0
	if hasError && !intent.LooksLikeNotice(c.Piped) {
		return c.carryOut(diagnoseVerb())
	}
	notice, err := c.readNotice(c.Piped)
	namesJob := err == nil && notice.Job.How != 0
	isSure := notice.Labelled && notice.Job.How == intent.ByName && len(notice.Job.Names) == 1
	switch {
	case namesJob && (isSure || !hasError):
		c.Jobs = nil
		return c.followNotice(notice)
	case hasError:
		return c.carryOut(diagnoseVerb())
	}
	_, err = files.ReadText(c.Piped)
	return Result{}, cmp.Or(err, files.ErrNotHadoop)
}

func (c *call) readNotice(text string) (notice intent.Notice, err error) {
	err = c.withSite(c.finder.LiveJobs(c.ctx), func(site intent.Site) { notice = intent.ReadNotice(text, site.Names) })
	return notice, err
}

func (c *call) followNotice(notice intent.Notice) (Result, error) {
	return c.follow(intent.Intent{
		Verb:     "diagnose",
		NeedsJob: true,
		Jobs:     []intent.Subject{notice.Job},
		Failure:  notice.Failure,
	})
}
