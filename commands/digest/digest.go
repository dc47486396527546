// Package digest makes the weekly report for a queue channel. The same channel and due time
// always give the same key, so a digest that is made twice is sent once.
package digest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

const week = 7 * units.Day

// Maker holds what a digest is made from.
type Maker struct {
	Store      *store.Store
	Rules      *rules.Engine
	Alerts     alert.Settings
	Categories []explain.Category
	Costs      explain.Costs
	Zone       *time.Location // nil for UTC
	Now        time.Time
}

// Make returns, as an alert, the report on a channel's queues from a week before due.
// It reports false when there is nothing to say.
func (m Maker) Make(ctx context.Context, channel alert.Recipient, due time.Time) (alert.Alert, bool, error) {
	reporter := report.Reporter{
		Rules:      m.Rules,
		Alerts:     m.Alerts,
		Categories: m.Categories,
		Costs:      m.Costs,
		Zone:       m.Zone,
		Now:        m.Now,
	}
	summary, err := reporter.Gather(ctx, m.Store, report.Scope{
		Since: due.Add(-week),
		Wanted: func(job *analyzer.Job) bool {
			return m.Alerts.QueueChannel(job) == channel && m.Alerts.Covers(job)
		},
	})
	if err != nil {
		return alert.Alert{}, false, err
	}
	runs := units.Plural(summary.Runs, "run")
	digest := alert.Alert{
		Key:      alert.DigestKey(channel, due),
		Kind:     alert.Digest,
		At:       m.Now,
		To:       []alert.Recipient{channel},
		Headline: fmt.Sprintf("The week in this channel's queues: %s, of which %d failed.", runs, summary.Failed),
	}
	if verdict := summary.Usage.Verdict(); verdict != "" {
		digest.Details = append(digest.Details, verdict)
	}
	for _, section := range summary.Sections() {
		addSection(&digest, section)
	}
	if notes := summary.Usage.Notes(); len(notes) > 0 {
		addSection(&digest, report.Section{Heading: "About these figures", Lines: notes})
	}
	return digest, len(digest.Details) > 0, nil
}

func addSection(digest *alert.Alert, section report.Section) {
	digest.Headings = append(digest.Headings, len(digest.Details))
	digest.Details = append(digest.Details, section.Heading)
	for i, line := range section.Lines {
		if people := section.Mentions[i]; len(people) > 0 {
			if digest.Mentions == nil {
				digest.Mentions = map[int][]alert.Recipient{}
			}
			digest.Mentions[len(digest.Details)] = people
		}
		digest.Details = append(digest.Details, words.InSlack(line))
		if code := section.Code[i]; len(code) > 0 {
			digest.Code = append(digest.Code, len(digest.Details))
			digest.Details = append(digest.Details, strings.Join(code, "\n"))
		}
	}
}
