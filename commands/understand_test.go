package commands

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/store"
)

func ranAgo(ago time.Duration, state analyzer.State, job *analyzer.Job) *analyzer.Job {
	job.State = state
	job.Queue = "root.etl"
	job.Finish = noon.Add(-ago)
	job.Start = job.Finish.Add(-10 * time.Minute)
	return job
}

// shop has a few days of jobs, and one on a cluster that Slack may not see.
func shop(t *testing.T) *Env {
	afterRestart := ranAgo(time.Hour, analyzer.Succeeded, finished(5, "refunds", "bo"))
	afterRestart.ID.Epoch++
	env := newEnv(t,
		ranAgo(50*time.Hour, analyzer.Succeeded, finished(1, "daily_orders", "ana")),
		ranAgo(26*time.Hour, analyzer.Failed, finished(2, "daily_orders", "ana")),
		ranAgo(2*time.Hour, analyzer.Succeeded, finished(3, "daily_orders", "ana")),
		ranAgo(3*time.Hour, analyzer.Failed, finished(4, "billing_export", "bo")),
		ranAgo(4*time.Hour, analyzer.Succeeded, finished(5, "billing_import", "bo")),
		ranAgo(5*time.Hour, analyzer.Succeeded, finished(6, "Nightly Sales Rollup", "ana")),
		ranAgo(time.Minute, analyzer.Failed, on("vault", finished(7, "daily_merger", "ana"))),
		afterRestart,
	)
	env.Settings.Access.Clusters = []string{"prod"}
	return env
}

// converse is say in a thread, if one is given, and with the reply's buttons as "[label: command]".
func converse(t *testing.T, env *Env, caller Caller, thread, text string) string {
	t.Helper()
	request, err := Parse(text)
	if err != nil {
		return err.Error()
	}
	request.Caller = caller
	request.Thread = thread
	result, err := env.Run(t.Context(), request)
	if err != nil {
		return err.Error()
	}
	said := wordsOf(result.Reply)
	for _, button := range result.Reply.Buttons {
		said += fmt.Sprintf("\n[%s: %s %s]", button.Label, button.Verb, strings.Join(button.Args, " "))
	}
	return said
}

func wantReplies(t *testing.T, env *Env, caller Caller, thread string, wants map[string][]string) {
	t.Helper()
	for typed, parts := range wants {
		t.Run(typed, func(t *testing.T) { want(t, converse(t, env, caller, thread, typed), parts...) })
	}
}

func wantNoChange(t *testing.T, env *Env) {
	t.Helper()
	if audience := audienceOf(t, env); !reflect.DeepEqual(audience, audienceOf(t, newEnv(t))) {
		t.Errorf("something was changed: %+v", audience)
	}
}

func TestFreeWordsReachTheRunThatIsMeant(t *testing.T) {
	wantReplies(t, shop(t), ana, "", map[string][]string{
		"why is daily_orders slow?":           {"_0003", "hjob took that as: /hjob diagnose daily_orders"},
		"why did daily orders fail":           {"_0002", "latest failed run. It has run again since"},
		"how was daily_orders yesterday":      {"_0002"},
		"how was daily_orders on 2026-01-01":  {"_0003", `no run for "2026-01-01"`},
		"diagnose DAILY_ORDERS":               {"_0003", "!took that"},
		"diagnose daily":                      {"_0003", `daily_orders is the only job that fits "daily"`},
		"diagnose last":                       {"_0003", "your latest run"},
		"why did my job fail":                 {"_0002"},
		"diagnose 4":                          {"billing_export failed", "Only one run has the number 4"},
		"diagnose 5":                          {"More than one run", "job_1700000000001_0005]", "job_1700000000000_0005]"},
		"is billing ok":                       {"[billing_export: diagnose billing_export]", "[billing_import: "},
		"logs for billing":                    {"[billing_export: logs billing_export]"},
		"diagnose daily_ordres":               {"The nearest names are: daily_orders", "[daily_orders: diagnose"},
		"why is daily_ordres slow":            {"_0003", `nearest to "daily_ordres"`},
		"why is payroll slow":                 {`No run is named "payroll"`, "Which job", "[daily_orders: "},
		"why":                                 {"Which job", "[daily_orders: diagnose job_1700000000000_0003]", "!billing"},
		"compare daily_orders with yesterday": {"compare daily_orders job_1700000000000_0002"},
		"compare billing with refunds":        {"[billing_export with refunds: compare billing_export refunds]"},
		"history billing_*":                   {"billing_* fits 2 jobs", "_0004", "_0005"},
		"history daily*":                      {"daily_orders usually takes", "only job that fits"},
		"history zz*":                         {`no run is named anything that fits "zz*"`},
		"history of daily_orders please":      {"daily_orders usually takes"},
		"jobs failed":                         {"failed jobs of yours", "_0002", "!_0003", "!_0004"},
		"jobs --state killed":                 {"no killed jobs of yours", "[Everyone's: jobs ]"},
		"jobs --state odd":                    {"must be one of failed"},
		"what failed today?":                  {"_0004", "!_0002"},
		"bo's jobs":                           {"_0004", "!daily_orders"},
		"my jobs in etl":                      {"daily_orders", "!billing"},
		"usage for marketing this week":       {`no job, queue or user named "marketing"`},
		"why is daily_orders slow --limit 3":  {"diagnose has no --limit"},
		"why is daily_orders slow --detaisl":  {"Did you mean --details?"},
		"histroy daily_orders":                {"daily_orders usually takes"},
		"histroy":                             {"Did you mean history?"},
		"banana":                              {"Which job do you mean?", "[Help: help ]"},
		"kill daily_orders":                   {"only reads from Hadoop", "_0003"},
		"what is in /etc/passwd":              {`No run is named "etc/passwd"`},
		"why? Error: java.lang.OutOfMemoryError: Java heap space":                                    {"ran out of heap"},
		"why did refunds hit java.lang.OutOfMemoryError: Java heap space?":                           {"diagnose refunds"},
		"INFO Client: see the logs and history of job_1700000000000_0002 at its page for more on it": {"daily_orders failed"},
		"help": {"or just ask", "/hjob why is daily_orders slow"},
	})
}

func TestTheLastFailureIsAnyonesUnlessItIsCalledMine(t *testing.T) {
	wantReplies(t, shop(t), admin, "", map[string][]string{
		"why did the last job fail": {"_0004", "anyone's latest failed run"},
		"why did my last job fail":  {"no run of yours", "Which job"},
	})
}

func TestGuessesShowNothingOfAHiddenCluster(t *testing.T) {
	env := shop(t)
	for _, typed := range []string{
		"diagnose merg", "why is daily_mergre slow", "diagnose 7", "diagnose last", "why did my job fail", "why",
		"history daily*", "history *erge*", "what failed", "mute merg", "mute 2h", "daily jobs", "Task: daily\n.",
	} {
		want(t, converse(t, env, ana, "", typed), "!merger", "!_0007")
	}
	want(t, converse(t, env, terminal, "", "diagnose merg"), "daily_merger failed")
}

func TestWishesAreOfferedAndNeverRun(t *testing.T) {
	env := shop(t)
	wantReplies(t, env, ana, "", map[string][]string{
		"stop pinging me about daily_orders":       {"[Mute daily_orders for 1d: mute daily_orders 1d]"},
		"tell me if daily_orders isn't done by 7":  {"/hjob subscribe daily_orders --by 07:00 --me"},
		"don't mute daily_orders":                  {"[Unmute daily_orders: unmute daily_orders]"},
		"mute 2h":                                  {"Which job", "[Mute daily_orders for 2h: mute daily_orders 2h]"},
		"mute for 90 mins":                         {"Which job", "mute daily_orders 90m"},
		"mute daily_orders until 9am":              {"mute daily_orders 21h"},
		"mute daily_orders.":                       {"mute daily_orders 1d"},
		"mute 4":                                   {": mute billing_export]"},
		"mute last":                                {"mute daily_orders 1d"},
		"subscribe to daily_orders please":         {": subscribe daily_orders]"},
		"subscribe daily orders":                   {": subscribe daily_orders]"},
		"subscribe daily_orders xyzzy":             {": subscribe daily_orders]"},
		"subscribe brand_new thanks":               {": subscribe brand_new]", "has that name yet"},
		"subscribe queue:etl please":               {": subscribe queue:etl]"},
		"subscribe to nightly sales rollup":        {`/hjob subscribe "Nightly Sales Rollup"`},
		"claim daily_orders for @UBO":              {": claim daily_orders @UBO]"},
		"unsubscribe from daily_orders":            {": unsubscribe daily_orders]"},
		"unmute daily":                             {": unmute daily_orders]", "!name:daily"},
		"silence daily_orders and refunds for 2 h": {": mute daily_orders 2h]", ": mute refunds 2h]"},
	})
	wantNoChange(t, env)
}

func TestNoQuestionChangesAnything(t *testing.T) {
	questions, err := os.ReadFile("internal/intent/testdata/questions.txt")
	must(t, err)
	env := shop(t)
	for typed := range strings.Lines(string(questions)) {
		if !strings.HasPrefix(typed, "=") && !strings.HasPrefix(typed, "# ") {
			want(t, converse(t, env, ana, "", typed), "!That is a bug", "!is not a command", "!cannot tell what")
		}
	}
	wantNoChange(t, env)
}

func TestNoJumbleOfWordsChangesAnythingOrPanics(t *testing.T) {
	pool := strings.Fields(`mute unmute subscribe claim don't stop tell me if why is it my last job jobs of for by 7 2h
		4 daily_orders billing daily orders * "" ' ? queue:etl etl bo's yesterday week ago compare with logs help top
		job_1700000000000_0002 executors 20 half an hour until --share @UBO report rules the`)
	random := rand.New(rand.NewPCG(1, 2))
	env := shop(t)
	for range 1000 {
		var typed []string
		for range 1 + random.IntN(7) {
			typed = append(typed, pool[random.IntN(len(pool))])
		}
		if !intent.Changes(typed[0]) {
			want(t, converse(t, env, ana, "", strings.Join(typed, " "))+fmt.Sprint(typed), "!That is a bug")
		}
	}
	wantNoChange(t, env)
}

func TestExactNamesAreStillSaved(t *testing.T) {
	for typed, selector := range map[string]alert.Selector{
		"subscribe daily_orders":           "daily_orders",
		"subscribe nightly sales rollup":   "nightly sales rollup",
		"subscribe daily_orders_20260301":  "daily_orders",
		"subscribe “to be or not”":         "to be or not",
		`subscribe "daily"`:                "daily",
		"subscribe name:daily":             "name:daily",
		"subscribe billing_*":              "billing_*",
		"subscribe future_* slow":          "future_*",
		"subscribe daily_orders_v2":        "daily_orders_v2",
		"subscribe Monthly Revenue Report": "Monthly Revenue Report",
		"subscribe queue: new":             "queue:new",
		"subscribe job_9_9":                "job_9_0009",
	} {
		env := shop(t)
		said := say(t, env, ana, typed)
		if saved := audienceOf(t, env).Subscriptions; len(saved) != 1 || saved[0].Selector != selector {
			t.Errorf("%s saved %v, and said: %s", typed, saved, said)
		}
		want(t, say(t, env, ana, "unsubscribe "+string(selector)), "is unsubscribed")
	}
}

func TestJobsNamedLikeOtherThingsKeepTheirCommands(t *testing.T) {
	env := newEnv(t,
		finished(1, "last", "bo"), finished(2, "failed", "bo"), finished(3, "1", "bo"), finished(4, "a*", "bo"),
		finished(5, "ab", "ana"), finished(6, "why is it", "bo"),
	)
	wantReplies(t, env, ana, "", map[string][]string{
		"diagnose last":      {"_0001"},
		"jobs failed":        {"_0002"},
		"diagnose 1":         {"_0003"},
		"history a*":         {"_0004", "!_0005"},
		"diagnose why is it": {"_0006"},
		"mute why is it 2h":  {"why is it is muted"},
	})
}

func TestAThreadMeansItsAlertsJob(t *testing.T) {
	env := shop(t)
	post := func(ts string, alerts ...alert.Alert) {
		update(t, env, func(tx *store.Tx) {
			for _, a := range alerts {
				tx.SaveAlert(a)
				if a.Incident == "" {
					tx.SaveReceipt(a.Key, store.Receipt{To: ana.Channel, Channel: string(ana.Channel), TS: ts})
				}
			}
		})
	}
	about := func(key string, kind alert.Kind, job *analyzer.Job) alert.Alert {
		return alert.Alert{Key: key, Kind: kind, Cluster: job.Cluster, JobID: job.DisplayID(), Name: job.Name, At: noon}
	}
	orders := finished(2, "daily_orders", "ana")
	billing := finished(4, "billing_export", "bo")
	post("1.1", about("a", alert.Failed, orders))
	post("2.2", about("b", alert.Suggestion, orders), about("c", alert.Suggestion, billing))
	member := about("e", alert.Stalled, billing)
	member.Incident = "d<1>"
	post("3.3", about("d<1>", alert.Incident, orders), member)
	post("4.4", about("f", alert.Failed, on("vault", finished(7, "daily_merger", "ana"))))

	wantReplies(t, env, ana, "1.1", map[string][]string{
		"why":                    {"daily_orders failed", "_0002"},
		"diagnose":               {"_0002"},
		"logs":                   {"logs job_1700000000000_0002"},
		"history":                {"daily_orders usually takes"},
		"what about refunds?":    {"diagnose refunds"},
		"shut up":                {"[Mute daily_orders for 1d: "},
		"mute until tomorrow":    {"Nothing has changed"},
		"mute forever":           {"Nothing has changed"},
		"mute slow ones":         {"Nothing has changed"},
		"mute 0h":                {"nothing has changed"},
		"mute 1 hour 30 minutes": {"Nothing has changed"},
		"don't mute it":          {"Nothing has changed"},
		"banana":                 {"daily_orders failed", "took that as"},
	})
	several := map[string][]string{
		"why":     {"several jobs", "_0002]", "_0004]"},
		"mute 2h": {"several jobs", ": mute billing_export 2h]"},
	}
	wantReplies(t, env, ana, "2.2", several)
	wantReplies(t, env, ana, "3.3", several)
	unknown := map[string][]string{"why": {"Which job", "!merger", "!_0007"}, "mute 2h": {"Which job", "!merger"}}
	wantReplies(t, env, ana, "4.4", unknown)
	wantReplies(t, env, Caller{User: ana.User, Channel: "COTHER"}, "1.1", unknown)
	wantNoChange(t, env)

	want(t, converse(t, env, ana, "1.1", "mute 2h"), "daily_orders is muted for UANA until 2 Mar 14:00")
	want(t, converse(t, env, ana, "1.1", "unmute"), "daily_orders is no longer muted")
	want(t, converse(t, env, ana, "1.1", "subscribe by 07:00"), "now gets", "daily_orders", "07:00")
	want(t, converse(t, env, ana, "1.1", "mute refunds 2h"), "refunds is muted")
}

func TestGuessingListsAClustersJobsOnce(t *testing.T) {
	env := newEnv(t, ranAgo(units.Day, analyzer.Succeeded, finished(900, "refunds", "bo")))
	hadoop := addCluster(t, env, "prod", "")
	id := hadoop.Add(replay.Job{Name: "first_run", User: "ana", Submit: noon.Add(-time.Minute), Runs: time.Hour})
	lists := 0
	hadoop.Intercept = func(request *http.Request) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "/apps") {
			lists++
		}
		return nil, nil
	}
	for typed, most := range map[string]int{
		"why is first_run slow": 1, "diagnose firs": 1, "diagnose last": 1, fmt.Sprint("job ", id.Number): 1,
		"what is wrong with " + id.String(): 0,
	} {
		lists = 0
		want(t, converse(t, env, ana, "", typed), id.String())
		if lists > most {
			t.Errorf("%s listed the jobs %d times", typed, lists)
		}
	}
}
