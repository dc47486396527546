package commands

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func reportVerb() Verb {
	return Verb{
		Name: "report", Group: aboutClusters, run: report, Flags: []Flag{sinceFlag("7d"), queueFlag, clusterFlag},
		Summary: "Sum up a period: the best fixes, jobs getting slower, and what advice has saved",
	}
}

// reportRows is how many entries each part of a report has.
const reportRows = 5

type fixData struct {
	Name  string `json:"name"`
	JobID string `json:"job_id"`
	Runs  int    `json:"runs"`
	findingData

	finding analyzer.Finding
}

type slowingData struct {
	Name   string `json:"name"`
	Before int64  `json:"before_ms"`
	After  int64  `json:"after_ms"`
}

type savedData struct {
	Name          string `json:"name"`
	Rule          string `json:"rule"`
	Runs          int    `json:"runs"`
	Gain          int64  `json:"gain_ms"`
	ContainerGain int64  `json:"gain_container_ms"`
}

type voteData struct {
	Rule  string `json:"rule"`
	Votes int    `json:"votes"`
}

type reportData struct {
	Since     int64         `json:"since_ms,omitempty"`
	Runs      int           `json:"runs"`
	Failed    int           `json:"failed"`
	Fixes     []fixData     `json:"fixes"`
	Slower    []slowingData `json:"slower"`
	Outside   []outsideData `json:"outside"`
	Saved     []savedData   `json:"saved"`
	NotUseful []voteData    `json:"not_useful"`
}

// recurring is one step of one name, over a period.
type recurring struct {
	latest *analyzer.Job // that succeeded
	runs   int
}

type recurringSet map[[3]string]*recurring

func (set recurringSet) add(job *analyzer.Job) {
	if job.State != analyzer.Succeeded {
		return
	}
	key := [3]string{job.Cluster, job.Series.Name, job.Labels.Step}
	if set[key] == nil {
		set[key] = &recurring{latest: job}
	}
	if set[key].runs++; job.Finish.After(set[key].latest.Finish) {
		set[key].latest = job
	}
}

// bestFixes ranks each job's top finding by what it would have gained over all the job's runs.
func (c *call) bestFixes(set recurringSet, most int) []fixData {
	fixes := []fixData{}
	for _, r := range set {
		findings := c.Rules.Diagnose(rules.Facts{Job: r.latest, Now: c.now}).Findings
		if len(findings) > 0 && findings[0].Severity.Pushed() && findings[0].Worth() > 0 {
			fixes = append(fixes, fixData{r.latest.Series.Name, r.latest.DisplayID(), r.runs, findingDataOf(findings[0]), findings[0]})
		}
	}
	slices.SortFunc(fixes, func(a, b fixData) int {
		return cmp.Or(cmp.Compare(b.finding.Worth().Seconds()*float64(b.Runs), a.finding.Worth().Seconds()*float64(a.Runs)), cmp.Compare(a.JobID, b.JobID))
	})
	return fixes[:min(len(fixes), most)]
}

func (f fixData) words() string {
	return fmt.Sprintf("%s (%s): %s", shortName(f.Name), units.Plural(f.Runs, "run"), f.finding.Promise())
}

func (c *call) gatherReport(since time.Time, wanted func(*analyzer.Job) bool) (data reportData, err error) {
	data = reportData{Since: instant(since), Slower: []slowingData{}, Saved: []savedData{}, NotUseful: []voteData{}}
	err = c.Store.View(func(tx *store.Tx) error {
		set, categories := recurringSet{}, tally{}
		err := c.eachRun(tx, since, func(job *analyzer.Job) {
			if !wanted(job) {
				return
			}
			if data.Runs++; job.State == analyzer.Failed {
				data.Failed++
			}
			set.add(job)
			categories.add(explain.Categorize(job, c.Settings.Categories), job.Series.Name, explain.UsageOf(job))
		})
		data.Fixes, data.Outside = c.bestFixes(set, reportRows), categories.outside(c.Settings.Categories)
		for _, r := range set {
			if r.runs < 3 || r.latest.Series.NoBaseline != "" {
				continue
			}
			history := append([]analyzer.Run{r.latest.Run()}, tx.History(r.latest)...)
			// A period that holds every run has nothing before it, so it is compared with its own first half.
			split := cmp.Or(since, history[len(history)/2].Finish)
			if before, after, slower := explain.Slowing(history, split); slower {
				data.Slower = append(data.Slower, slowingData{r.latest.Series.Name, before.Milliseconds(), after.Milliseconds()})
			}
		}
		data.Saved, data.NotUseful = c.savings(tx, since, wanted), votes(tx, since)
		return err
	})
	slices.SortFunc(data.Slower, func(a, b slowingData) int {
		return cmp.Or(cmp.Compare(b.After-b.Before, a.After-a.Before), cmp.Compare(a.Name, b.Name))
	})
	data.Slower = data.Slower[:min(len(data.Slower), reportRows)]
	return data, err
}

// savings counts each followed advice's gain once for every run in the period that kept to it.
func (c *call) savings(tx *store.Tx, since time.Time, wanted func(*analyzer.Job) bool) []savedData {
	saved := []savedData{}
	for a := range tx.NewestAlerts() {
		if a.Kind != alert.Outcome || !c.sees(a.Cluster) || slices.ContainsFunc(saved, func(s savedData) bool { return s.Name == a.Name && s.Rule == a.Rule }) {
			continue
		}
		first := tx.Job(a.Cluster, a.Job)
		if first == nil || !wanted(first) || c.Flags["queue"] != "" && !first.InQueue(c.Flags["queue"]) {
			continue
		}
		runs := int64(0)
		for run := range tx.Runs(a.Name) {
			if run.Finish.Before(since) || run.Finish.Before(first.Finish) {
				break
			} else if run.State == analyzer.Succeeded && run.Step == first.Labels.Step && run.Cluster == first.Cluster && (run.ID == first.ID || !c.finds(a.Rule, tx.Load(run))) {
				runs++
			}
		}
		if runs > 0 {
			saved = append(saved, savedData{a.Name, a.Rule, int(runs), a.Gain.Milliseconds() * runs, a.ContainerGain.Milliseconds() * runs})
		}
	}
	slices.SortStableFunc(saved, func(a, b savedData) int { return cmp.Compare(b.Gain, a.Gain) })
	return saved
}

func (c *call) finds(rule string, job *analyzer.Job) bool {
	return slices.ContainsFunc(c.Rules.Diagnose(rules.Facts{Job: job, Now: c.now}).Findings, func(f analyzer.Finding) bool { return f.Rule == rule })
}

func votes(tx *store.Tx, since time.Time) []voteData {
	counts, listed := map[string]int{}, []voteData{}
	for _, vote := range tx.Votes() {
		if !vote.At.Before(since) {
			counts[vote.Rule]++
		}
	}
	for _, rule := range largestFirst(counts, func(n int) float64 { return float64(n) }) {
		listed = append(listed, voteData{rule, counts[rule]})
	}
	return listed
}

type section struct {
	heading string
	lines   []string
}

func linesOf[T any](items []T, words func(T) string) (lines []string) {
	for _, item := range items[:min(len(items), reportRows)] {
		lines = append(lines, words(item))
	}
	return lines
}

// sections returns the parts that have something to say, without the votes, which are for admins.
func (data reportData) sections() []section {
	signed := func(millis int64, what string) string {
		return units.Duration(ofMillis(millis).Abs()) + what + cmp.Or(when(millis < 0, " lost"), " saved")
	}
	return slices.DeleteFunc([]section{
		{"The fixes worth most", linesOf(data.Fixes, fixData.words)},
		{"Getting slower", linesOf(data.Slower, func(s slowingData) string {
			return fmt.Sprintf("%s: from %s to %s", shortName(s.Name), units.Duration(ofMillis(s.Before)), units.Duration(ofMillis(s.After)))
		})},
		{"Outside their expectation", linesOf(data.Outside, outsideData.words)},
		{"What followed advice has saved", linesOf(data.Saved, func(s savedData) string {
			return fmt.Sprintf("%s (%s): %s%s over %s", shortName(s.Name), s.Rule, signed(s.Gain, ""), when(s.ContainerGain != 0, ", "+signed(s.ContainerGain, " of container time")), units.Plural(s.Runs, "run"))
		})},
	}, func(s section) bool { return len(s.lines) == 0 })
}

func report(c *call) (Result, error) {
	since, err := c.since("7d")
	if err != nil {
		return Result{}, err
	}
	data, err := c.gatherReport(since, func(*analyzer.Job) bool { return true })
	var r reply.Reply
	r.Addf(reply.Headline, "%s%s %s; %d failed.", units.Plural(data.Runs, "run"), when(c.Flags["queue"] != "", " in "+c.Flags["queue"]), c.period(since), data.Failed)
	sections := data.sections()
	r.Add(reply.Text, when(len(sections) == 0 && data.Runs > 0, "Nothing stands out."))
	if len(data.NotUseful) > 0 {
		sections = append(sections, section{"Found not useful", linesOf(data.NotUseful, func(v voteData) string { return v.Rule + ": " + units.Plural(v.Votes, "vote") })})
	}
	for _, s := range sections {
		r.Add(reply.Heading, s.heading)
		for _, line := range s.lines {
			r.Add(reply.Detail, c.hint(line))
		}
	}
	return Result{Data: data, Reply: r}, err
}

// digestHeading marks the lines of a digest's Details that are headings. No other line can start so, since names hold no control characters.
const digestHeading = "\x01"

// Digest returns the week's report for a queue channel, as an alert. It reports false when there is nothing to say.
func (e *Env) Digest(ctx context.Context, channel alert.Recipient, due time.Time) (alert.Alert, bool, error) {
	c := &call{Env: e, Request: Request{Caller: Caller{Terminal: true}}, ctx: ctx, now: e.Now()}
	data, err := c.gatherReport(due.Add(-7*units.Day), func(job *analyzer.Job) bool { return e.Alerts.QueueChannel(job) == channel && e.Alerts.Covers(job) })
	// The key holds the time on the wall, so that the hour which autumn repeats sends no second one.
	digest := alert.Alert{
		Key: fmt.Sprintf("/digest/%s/%s", channel, due.Format("2006-01-02T15:04:05")), Kind: alert.Digest, At: c.now, To: []alert.Recipient{channel},
		Headline: fmt.Sprintf("The week in this channel's queues: %s, of which %d failed.", units.Plural(data.Runs, "run"), data.Failed),
	}
	for _, s := range data.sections() {
		digest.Details = append(append(digest.Details, digestHeading+s.heading), s.lines...)
	}
	return digest, err == nil && len(digest.Details) > 0, err
}
