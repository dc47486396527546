package timeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// marketplace is a second generated site. Each job has a run on each of the days before its latest.
var marketplace = []replay.Job{
	{Name: "daily_orders", User: "etl", Queue: "root.etl", Runs: 50 * minute},
	{Name: "daily_orders_backfill", User: "priya", Queue: "root.adhoc", Outcome: analyzer.Failed, Runs: 20 * minute},
	{Name: "orders_dedup", User: "etl", Queue: "root.etl"},
	{Name: "clickstream_sessionize", User: "web", Queue: "root.prod", Runs: day, Done: hangs("", day).Done},
	{Name: "clickstream_ingest", User: "web", Queue: "root.prod", Runs: 3 * hour},
	{Name: "fraud_scoring", User: "mlops", Queue: "root.ml", Outcome: analyzer.Failed},
	{Name: "fraud_features", User: "mlops", Queue: "root.ml"},
	{Name: "revenue_rollup", User: "finance", Queue: "root.reporting"},
	{Name: "revenue_forecast", User: "finance", Queue: "root.reporting"},
	{Name: "customer_360", User: "priya", Queue: "root.etl"},
	{Name: "inventory_snapshot", User: "etl", Queue: "root.etl", Outcome: analyzer.Failed, Runs: 35 * minute},
	{Name: "ads_attribution", User: "marco", Queue: "root.prod"},
	{Name: "search_index_build", User: "web", Queue: "root.prod"},
	{Name: "gdpr_purge", User: "etl", Queue: "root.etl"},
	{Name: "churn_model_train", User: "marco", Queue: "root.ml"},
}

// webShop is a third generated site.
var webShop = []replay.Job{
	{Name: "orders_daily_load", User: "priya", Queue: "root.etl"},
	{Name: "orders_hourly_rollup", User: "priya", Queue: "root.etl"},
	{Name: "orders_export_s3", User: "marco", Queue: "root.etl", Outcome: analyzer.Failed},
	{Name: "clickstream_sessionize", User: "dana", Queue: "root.analytics", Runs: 3 * hour},
	{Name: "clickstream_dedupe", User: "dana", Queue: "root.analytics"},
	{Name: "billing_invoice_run", User: "tomasz", Queue: "root.finance", Outcome: analyzer.Failed, Runs: 20 * minute},
	{Name: "billing_reconcile", User: "tomasz", Queue: "root.finance"},
	{Name: "fraud_features", User: "wei", Queue: "root.ml", Runs: day, Done: hangs("", day).Done},
	{Name: "fraud_model_train", User: "wei", Queue: "root.ml"},
	{Name: "inventory_snapshot", User: "marco", Queue: "root.etl", Runs: 50 * minute},
	{Name: "customer_360_merge", User: "priya", Queue: "root.etl", Runs: 15 * minute},
	{Name: "email_campaign_stats", User: "dana", Queue: "root.analytics"},
	{Name: "search_index_build", User: "marco", Queue: "root.adhoc", Outcome: analyzer.Failed, Runs: 35 * minute},
	{Name: "ads_attribution", User: "dana", Queue: "root.analytics"},
	{Name: "warehouse_compaction", User: "tomasz", Queue: "root.adhoc"},
}

// openSite plays a site's morning, on which one job is slow, and returns what fills in the ids of a question.
func openSite(r *rig.Rig, jobs []replay.Job, slowJob string) *strings.Replacer {
	const earlierDays = 7
	r.Slack.AddUser(priya, "priya@example.com")
	r.Pass(8 * hour)
	for back := earlierDays; back > 0; back-- {
		for _, job := range jobs {
			submit := time.Now().AddDate(0, 0, -back)
			r.Hadoop.Add(replay.Job{Name: job.Name, User: job.User, Queue: job.Queue, Submit: submit, Maps: 4})
		}
	}
	var ids []string
	for i, job := range jobs {
		job.Maps = 4
		if job.Outcome == analyzer.Failed {
			job.Error = "Error: Java heap space"
		}
		r.Hadoop.Add(job)
		number := earlierDays*len(jobs) + i + 1
		ids = append(ids,
			"{n:"+job.Name+"}", fmt.Sprint(number),
			"{job:"+job.Name+"}", fmt.Sprintf("job_%d_%04d", replay.Epoch, number),
			"{app:"+job.Name+"}", fmt.Sprintf("application_%d_%04d", replay.Epoch, number),
			"{prev:"+job.Name+"}", fmt.Sprintf("job_%d_%04d", replay.Epoch, number-len(jobs)))
	}
	r.Start()
	r.Say(rig.Bo, rig.Queue, "subscribe * --kinds failed,stalled")
	r.Say(rig.Bo, rig.Queue, "subscribe "+slowJob+" --kinds slow --slower-than 30m")
	r.Pass(hour)
	return strings.NewReplacer(ids...)
}

// signsOf are what a reply must have, for a label that is no verb or no job.
var signsOf = map[string]string{
	"owner": `belongs to|has no owner`,
	"reads": `only reads from Hadoop`,
	"leave": `Nothing has changed\.`,

	"-":       ``,
	"failed":  `--state failed`,
	"running": `--state running`,
	"stalled": `--state stalled`,
	"late":    `--state late`,
	"mine":    `of yours`,
	"marco":   `--user marco`,
}

// isAnswerTo reports whether a reply has one of some verbs, and is about a job or has a list's filter.
func isAnswerTo(verbs, about, said string) bool {
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(said) }
	verbs, isWish := strings.CutPrefix(verbs, "wish:")
	verb := verbOf(said)
	hasVerb := slices.Contains(strings.Split(verbs, "/"), verb) && isWish == has(`Nothing has changed yet`)
	if sign, isSpecial := signsOf[verbs]; isSpecial {
		hasVerb = has(sign) && verb != "ask"
	}
	sign, isSpecial := signsOf[about]
	if !isSpecial {
		sign = `\b` + about + `\b`
	}
	isAbout := has(sign) || verbs == "leave" // which does nothing to any job
	return (hasVerb && isAbout) || (verbs == "ask" && verb == "unknown")
}

// The sets are model-written and model-labelled. The parser has been mended for them, so they measure no accuracy.
// A line is "verb | job, or a list's filter | what is typed". "wish:" marks a command that must only be offered, and
// "T> " what is typed in the thread of the job's alert.
func TestModelWrittenSetsReachTheirJobAndVerb(t *testing.T) {
	t.Parallel()
	t.Run("marketplace", func(t *testing.T) { askSets(t, "marketplace", marketplace, "daily_orders") })
	t.Run("webshop", func(t *testing.T) { askSets(t, "webshop", webShop, "inventory_snapshot") })
}

// askSets asks the questions in a folder of testdata, at the site that they are about.
func askSets(t *testing.T, folder string, jobs []replay.Job, slowJob string) {
	t.Helper()
	t.Parallel()
	sets, err := filepath.Glob(filepath.Join("testdata", folder, "set*.txt"))
	if err != nil || len(sets) == 0 {
		t.Fatal("there are no sets", err)
	}
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		ids := openSite(r, jobs, slowJob)
		before := everythingSaved(r)
		for _, set := range sets {
			questions, err := os.ReadFile(set)
			if err != nil {
				t.Fatal(err)
			}
			for line := range strings.Lines(ids.Replace(string(questions))) {
				fields := strings.SplitN(strings.TrimSpace(line), " | ", 3)
				verbs, about, where := fields[0], fields[1], "dm"
				typed, isInThread := strings.CutPrefix(fields[2], "T> ")
				if isInThread {
					where = about
				}
				said := askAsPriya(t, r, where, typed).Visible()
				if !isAnswerTo(verbs, about, said) {
					t.Errorf("%q should be %s %s, and got:\n%s", typed, verbs, about, said)
				}
				if everythingSaved(r) != before {
					t.Fatalf("%q changed something:\n%s", typed, said)
				}
			}
		}
	})
}
