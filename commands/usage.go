package commands

import (
	"errors"
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

func usageVerb() Verb {
	byFlag := Flag{
		Name:  "by",
		Value: "WHAT",
		Help: "category, queue, user or name, largest first; or job or owner, most wasteful first " +
			"(default category, if any are configured, else queue)",
	}
	userFlag := Flag{Name: "user", Value: "USER", Help: "only this Hadoop user's jobs"}
	sheetFlag := Flag{Name: "csv", Help: "write every row for a spreadsheet; in Slack, send it to you as a file"}
	return Verb{
		Name:    "usage",
		Summary: "Total the memory and cores that jobs reserved, used and wasted, and what that cost",
		Group:   aboutClusters,
		Flags:   []Flag{byFlag, sinceFlag("7d"), queueFlag, userFlag, limitFlag, clusterFlag, sheetFlag, pngFlag},
		run:     usage,
	}
}

type usageData struct {
	By      report.Grouping    `json:"by"`
	Since   int64              `json:"since_ms,omitempty"`
	Groups  []report.GroupData `json:"groups"`
	Outside []report.Outside   `json:"outside"`
	report.WasteData
}

func usage(c *call) (Result, error) {
	wanted, wantedErr := c.breakdown()
	since, sinceErr := c.since("7d")
	if err := errors.Join(wantedErr, sinceErr); err != nil {
		return Result{}, err
	}
	used, err := c.reporter.Usage(c.ctx, c.Store, usageScope(c, since), wanted)
	if err != nil {
		return Result{}, err
	}
	if c.isSet("csv") {
		return usageAsCSV(c, used, wanted.By, since)
	}
	data := usageData{
		By:        wanted.By,
		Since:     jsonform.Instant(since),
		Groups:    used.GroupsData(wanted.By, used.Groups),
		Outside:   used.Outside,
		WasteData: used.Data(),
	}
	return Result{Data: data, Reply: usageReply(c, used, wanted.By, since)}, nil
}

// usageScope narrows the runs by --user too.
func usageScope(c *call, since time.Time) report.Scope {
	scope := c.scope(since)
	if user := c.Flags["user"]; user != "" {
		ofUser := alert.Selector("user:" + user)
		scope.Wanted = func(job *analyzer.Job) bool { return c.asksAbout(job) && ofUser.Matches(job) }
	}
	return scope
}

// whoseUsage words --user and --queue for a headline.
func whoseUsage(c *call) string {
	user := c.Flags["user"]
	return words.Optional(user != "", " of "+words.ShortName(user)) + c.inQueue()
}

// breakdown reads --by and --limit.
func (c *call) breakdown() (report.Breakdown, error) {
	const rowsOnScreen = 15
	groupings := []string{"queue", "category", "user", "name", "job", "owner"}
	if len(c.Settings.Categories) > 0 {
		groupings = []string{"category", "queue", "user", "name", "job", "owner"}
	}
	by, byErr := c.choice("by", groupings...)
	rows, limitErr := c.limit(rowsOnScreen)
	wanted := report.Breakdown{By: report.Grouping(by), Groups: rows, Ranking: min(rows, report.WasteEntries)}
	_, isLimited := c.Flags["limit"]
	switch {
	case c.isSet("csv") && !isLimited:
		wanted.Groups = unlimited
	case c.Caller.Data:
		wanted.Ranking = rows
	}
	return wanted, errors.Join(byErr, limitErr)
}

func usageReply(c *call, used report.Usage, by report.Grouping, since time.Time) reply.Reply {
	var r reply.Reply
	period := c.clock.Period(since)
	if used.Total.Runs == 0 {
		r.Addf(reply.Headline, "No stored run%s finished %s.", whoseUsage(c), period)
		if !since.IsZero() {
			r.Add(reply.Text, "--since all takes in older ones.")
		}
		return r
	}
	runs := units.Plural(used.Total.Runs, "run") + whoseUsage(c)
	r.Addf(reply.Headline, "%s %s %s.", runs, describeTotal(used), period)
	r.Add(reply.Text, used.Verdict())
	for _, outside := range used.Outside {
		r.Addf(reply.Text, "Outside its expectation: %s", outside)
	}
	if by.RanksWaste() {
		addSections(c, &r, used.Ranking(by, used.Groups))
	} else {
		addUsageTable(&r, used, by)
	}
	if more := used.GroupCount - len(used.Groups); more > 0 {
		r.Addf(reply.Note, "And %d more: see --limit.", more)
	}
	if !by.RanksWaste() {
		addSections(c, &r, used.WasteSections()...)
	}
	r.AddChart(used.Chart())
	for _, note := range used.Notes() {
		r.Add(reply.Note, note)
	}
	r.Add(reply.Note, basisOf(used))
	if used.HasQueries {
		r.Add(reply.Note, "Tez counts by query, so what its sessions hold between queries is left out.")
	}
	return r
}

func addUsageTable(r *reply.Reply, used report.Usage, by report.Grouping) {
	table := r.AddColumns([]reply.Column{
		{Title: words.Capital(string(by))},
		{Title: "Runs", SelfEvident: true},
		{Title: "GiB-hours"},
		{Title: "core-hours"},
		{Title: "cost"},
		{Title: "wasted"},
	})
	for _, group := range used.Groups {
		waste := used.Waste(group.Sum)
		if change := used.Change(group); change != "" {
			waste += ", " + change
		}
		table.Row(
			words.ShortName(group.Name),
			units.Plural(group.Runs, "run")+", "+units.Duration(group.Duration),
			reservedAndUsed(group.Usage, group.Measured-group.OnlyCores, explain.Amount.GiBHours),
			reservedAndUsed(group.Usage, group.Measured, explain.Amount.CoreHours),
			used.Cost(group.Sum),
			waste,
		)
	}
}

// basisOf says where the figures for use come from.
func basisOf(used report.Usage) string {
	total := used.Total
	if total.Measured == 0 {
		return "Use is not known: no run has counters. " +
			"Runs count only as reserved, and those from CSV only by their duration."
	}
	how := fmt.Sprintf("sampled by the collector in %d, and estimated from counters in the rest", total.Sampled)
	switch total.Sampled {
	case 0:
		how = "it is estimated from counters"
	case total.Measured:
		how = "it was sampled by the collector"
	}
	basis := fmt.Sprintf("Use is known for %s: %s. ", units.Plural(total.Measured, "run"), how)
	if lacking := total.Measured - total.KnownRuns; lacking > 0 {
		basis += fmt.Sprintf("For %s of them, what the tasks reserved is not known. ", units.Count(lacking))
	}
	if used.HasExecutors {
		basis += "For Spark, used is the time that tasks held cores, and the executors' peak memory. "
	}
	return basis + "Other engines' runs count only as reserved, and runs from CSV only by their duration."
}

func describeTotal(used report.Usage) string {
	reserved := used.Total.Reserved
	if reserved.MiBSeconds <= 0 {
		return "took " + units.Duration(used.Total.Duration)
	}
	text := fmt.Sprintf("reserved %s GiB-hours and %s core-hours",
		words.Hours(reserved.GiBHours()), words.Hours(reserved.CoreHours()))
	if cost := used.Cost(used.Total.Sum); cost != "" {
		text += ", worth " + cost + ","
	}
	return text
}

// reservedAndUsed words a group's memory or its CPU, whichever hoursOf gives.
func reservedAndUsed(group explain.Usage, measured int, hoursOf func(explain.Amount) float64) string {
	reserved := hoursOf(group.Reserved)
	if reserved <= 0 {
		return ""
	}
	text := words.Hours(reserved) + " reserved"
	if measured == 0 {
		return text
	}
	text += ", " + words.Hours(hoursOf(group.Used)) + " used"
	if measured < group.Runs {
		text += " by the " + units.Count(measured) + " measured"
	}
	return text
}
