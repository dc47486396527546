package commands

import (
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/reply"
)

func reportVerb() Verb {
	return Verb{
		Name:    "report",
		Summary: "Sum up a period: the best fixes, jobs getting slower, and what advice has saved",
		Group:   aboutClusters,
		Flags:   []Flag{sinceFlag("7d"), queueFlag, clusterFlag},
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
	since, err := c.since("7d")
	if err != nil {
		return Result{}, err
	}
	summary, err := c.reporter.Gather(c.ctx, c.Store, c.scope(since))
	if err != nil {
		return Result{}, err
	}

	var r reply.Reply
	runs := units.Plural(summary.Runs, "run")
	r.Addf(reply.Headline, "%s%s %s; %d failed.", runs, c.inQueue(), c.clock.Period(since), summary.Failed)
	sections := summary.Sections()
	if len(sections) == 0 && summary.Runs > 0 {
		r.Add(reply.Text, "Nothing stands out.")
	}
	if len(summary.NotUseful) > 0 {
		sections = append(sections, summary.VotesSection())
	}
	for _, section := range sections {
		r.Add(reply.Heading, section.Heading)
		for _, line := range section.Lines {
			r.Add(reply.Detail, c.hint(line))
		}
	}
	return Result{Data: summary, Reply: r}, nil
}
