package commands

import (
	"errors"
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

func reportVerb() Verb {
	return Verb{
		Name:    "report",
		Summary: "Sum up a period: waste and its fixes, failures by cause, and jobs getting slower",
		Group:   aboutClusters,
		Flags:   []Flag{sinceFlag("7d"), queueFlag, limitFlag, clusterFlag, pngFlag},
		run:     sumUp,
	}
}

func (e *Env) reporterAt(now time.Time) report.Reporter {
	return report.Reporter{
		Rules:      e.Rules,
		Alerts:     e.Alerts,
		Categories: e.Settings.Categories,
		Costs:      e.Settings.Costs,
		Zone:       e.Settings.TimeZone.Location(),
		Now:        now,
	}
}

func sumUp(c *call) (Result, error) {
	const usualLimit = 0 // each part then has its own
	since, sinceErr := c.since("7d")
	limit, limitErr := c.limit(usualLimit)
	if err := errors.Join(sinceErr, limitErr); err != nil {
		return Result{}, err
	}
	c.reporter.Limit = limit
	summary, err := c.reporter.Gather(c.ctx, c.Store, c.scope(since))
	if err != nil {
		return Result{}, err
	}
	if err := quoteErrors(c, summary); err != nil {
		return Result{}, err
	}
	return Result{Data: summary, Reply: reportReply(c, summary, since)}, nil
}

// quoteErrors adds the error text that the caller may read here.
func quoteErrors(c *call, summary report.Report) error {
	audience, err := readAudience(c.Store)
	if err != nil {
		return err
	}
	summary.Quote(func(job *analyzer.Job) bool { return c.access.MayReadErrors(job, audience.Claims, c.Clusters) })
	return nil
}

func reportReply(c *call, summary report.Report, since time.Time) reply.Reply {
	var r reply.Reply
	runs := units.Plural(summary.Runs, "run")
	count := fmt.Sprintf("%s%s %s", runs, c.inQueue(), c.clock.Period(since))
	if cost := summary.Usage.Cost(summary.Usage.Total.Sum); cost != "" {
		count += " cost " + cost
	}
	count += fmt.Sprintf("; %s failed.", units.Count(summary.Failed))
	if verdict := summary.Usage.Verdict(); verdict != "" {
		r.Add(reply.Headline, verdict)
		r.Add(reply.Text, count)
	} else {
		r.Add(reply.Headline, count)
	}
	sections := summary.Sections()
	if len(sections) == 0 && summary.Runs > 0 {
		r.Add(reply.Text, "Nothing stands out.")
	}
	if len(summary.NotUseful) > 0 {
		sections = append(sections, summary.VotesSection())
	}
	addSections(c, &r, sections...)
	r.AddChart(summary.Usage.Chart())
	for _, note := range summary.Usage.Notes() {
		r.Add(reply.Note, note)
	}
	if summary.Runs > 0 && !summary.Usage.Total.IsKnown() {
		r.Add(reply.Note, "Waste is not known, because none of these runs says both what it reserved and what it used.")
	}
	return r
}

func addSections(c *call, r *reply.Reply, sections ...report.Section) {
	for _, section := range sections {
		r.Add(reply.Heading, section.Heading)
		for i, line := range section.Lines {
			r.AddSpans(reply.Item, words.WithMentions(c.hint(line), section.Mentions[i])...)
			r.AddCode(section.Code[i]...)
		}
	}
}
