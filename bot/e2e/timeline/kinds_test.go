package timeline_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/commands"
)

var orders = replay.Job{Name: "orders", User: "ana"}

func TestASlowJobIsToldWhileItRunsAndNotAgain(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		slow := orders
		slow.Runs, slow.Reduces = 40*minute, 2
		r.Hadoop.Add(slow)
		r.Start()
		r.Pass(18 * minute)
		r.WantHeard(rig.Ana)
		r.Pass(2 * minute)
		r.WantHeard(rig.Ana, "so far, where 10m is expected for this much input")
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "Why: its median map took 19m, against 6m", "provisional", "[Why slower?]")
		r.Pass(hour)
		r.WantHeard(rig.Ana, "is slow", "> succeeded after 40m")
	})
}

func TestMoreInputIsNotSlowAndFarMoreIsItsOwnAlert(t *testing.T) {
	t.Parallel()
	for times, want := range map[float64][]string{3: nil, 9: {"far more input than usual"}, 0.001: {"next to no input"}} {
		timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
			addHistory(r, orders, 12)
			job := orders
			job.Maps, job.Input, job.Runs = int(max(40*times, 1)), int64(times*40*(128<<20)), time.Duration(max(times, 0.1)*float64(10*minute))
			r.Hadoop.Add(job)
			r.Start()
			r.Pass(2 * hour)
			r.WantHeard(rig.Ana, want...)
		})
	}
}

func TestEaglesRuleAloneCanSend(t *testing.T) {
	t.Parallel()
	byRule := map[string][]string{
		"eagle":      {"orders is slow: 10m 1s so far, where 10m is expected.", "> orders succeeded after 10m 10s"},
		"size-aware": nil,
	}
	for rule, want := range byRule {
		settings := fmt.Sprintf("[alerts]\nslow_rule = %q\n[indicators]\nhistory_runs = 20\n", rule)
		timeline(t, settings, func(t *testing.T, r *rig.Rig) {
			addHistory(r, orders, 20)
			job := orders
			job.Runs = 10*minute + 10*time.Second
			r.Hadoop.Add(job)
			r.Start()
			r.Pass(15 * minute)
			r.WantHeard(rig.Ana, want...)
		})
	}
}

func TestLongRunning(t *testing.T) {
	t.Parallel()
	timeline(t, seldom+"[names]\nlong_lived = [\"stream*\"]\n", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(replay.Job{Name: "train", User: "ana", Engine: analyzer.Spark, Runs: 20 * hour})
		r.Hadoop.Add(replay.Job{Name: "stream clicks", User: "bo", Engine: analyzer.Spark, Runs: 20 * hour})
		r.Start()
		r.Pass(12*hour - minute)
		r.WantHeard(rig.Ana)
		r.Pass(12 * hour)
		r.WantHeard(rig.Ana, "train has run for over 12h", "> succeeded after 20h")
		r.WantHeard(rig.Bo)
	})
}

func TestAFailureIsToldOnlyForAJobThatUsuallySucceeds(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		failing := replay.Job{Name: "orders", User: "ana", Outcome: analyzer.Failed, Runs: 2 * minute, Error: "Error: Java heap space: row 4111111111111111"}
		for try := range 3 {
			failing.Submit = time.Now().Add(time.Duration(try) * 10 * minute)
			r.Hadoop.Add(failing)
		}
		failing.Name, failing.User = "experiment", "bo"
		r.Hadoop.Add(failing)
		r.Start()
		r.Pass(hour)
		r.WantHeard(rig.Ana, "orders failed: a task ran out of heap")
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "12 of its last 12 runs succeeded", "mapreduce.map.java.opts", "row 4111")
		r.WantHeard(rig.Bo)
		rig.Want(t, r.Say(rig.Ana, rig.General, "alerts orders").Visible(), "not sent: it repeats the alert about job_", "sent to")
	})
}

func TestAScriptsJobsAlertOnce(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		for stage := 1; stage <= 2; stage++ {
			job := hangs(fmt.Sprintf("q(Stage-%d)", stage), 20*minute)
			job.Submit = time.Now().Add(time.Duration(stage-1) * 31 * minute)
			job.Properties = map[string]string{"ebay.job.name": "script", "ebay.job.runid": "7", "ebay.alert.email": "bo@example.com"}
			r.Hadoop.Add(job)
		}
		r.Start()
		r.Pass(70 * minute)
		r.WantHeard(rig.Bo, "script is stalled", "> moving again", "> succeeded")
		r.WantHeard(rig.Ana)
	})
}

func TestMissingAndOverlapGoOnlyToThoseWhoAsk(t *testing.T) {
	t.Parallel()
	timeline(t, seldom, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 15)
		addHistory(r, replay.Job{Name: "punctual", User: "ana"}, 15)
		r.Hadoop.Add(replay.Job{Name: "punctual_2000-01-01", User: "ana"})
		for _, name := range []string{"load_2000-01-01", "load_2000-01-01", "load_1999-12-31"} {
			r.Hadoop.Add(replay.Job{Name: name, User: "ana", Runs: hour + minute})
		}
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe user:ana missing,overlap")
		rig.Want(t, r.Say(rig.Bo, rig.Queue, "subscribe user:ana").Visible(), "now gets alerts")
		r.Pass(20 * hour)
		r.WantHeard(rig.General, "load is running twice", "> succeeded", "orders has not started")
		r.WantHeard(rig.Queue)
		r.WantHeard(rig.Ana)
	})
}

func TestSuggestionsComeTogetherInWorkingHoursAndOnceAWeek(t *testing.T) {
	t.Parallel()
	timeline(t, "[watch]\nschedule = \"@every 3h\"\n"+withChannels, func(t *testing.T, r *rig.Rig) {
		for days := range 10 {
			for _, name := range []string{"orders", "refunds"} {
				job := replay.Job{Name: name, User: "ana", Reduces: 1, Submit: time.Now().AddDate(0, 0, days)}
				if name == "refunds" && days >= 4 {
					job.Reduces, job.Runs = 4, 7*minute // it takes the advice on Wednesday
				}
				r.Hadoop.Add(job)
			}
		}
		r.Start()
		r.Pass(2*day + 10*hour - minute)
		r.WantHeard(rig.Ana)
		r.Pass(2 * minute)
		r.WantHeard(rig.Ana, "2 suggestions for your jobs")
		r.Pass(7*day + hour)
		r.WantHeard(rig.Ana, "-D mapreduce.job.reduces=4", "refunds took hjob's advice and finished 3m sooner", "1 suggestion for your jobs")
		r.WantHeard(rig.Queue, "The week in this channel's queues", "2 suggestions", "The week in", "1 suggestion")
		rig.Want(t, r.Heard(rig.Queue)[2].Visible(), "The fixes worth most\n• orders (7 runs): Use 4 reducers", "refunds (too-few-reducers): 18m saved")
	})
}

func TestFillingInHistorySendsNothing(t *testing.T) {
	t.Parallel()
	timeline(t, seldom+withChannels, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 30)
		for i, job := range []replay.Job{{Runs: 13 * hour}, {Outcome: analyzer.Failed}, {Reduces: 1}} {
			job.Name, job.User, job.Submit = "orders", "ana", time.Now().Add(-14*hour+time.Duration(i)*minute)
			r.Hadoop.Add(job)
		}
		r.Start()
		r.Pass(day)
		var sent struct{ Alerts []any }
		if r.Ask(commands.Request{Verb: "alerts"}, &sent); len(sent.Alerts) > 0 || len(storedRuns(r, "orders")) != 33 {
			t.Errorf("alerts: %v", sent.Alerts)
		}
		// The same runs, replayed, would have brought these.
		var replayed struct{ Alerts []struct{ Kind string } }
		r.Ask(commands.Request{Verb: "backtest"}, &replayed)
		rig.Want(t, fmt.Sprint(replayed.Alerts), "failed", "suggestion", "slow", "long-running")
		r.WantHeard(rig.Ana)
	})
}

func TestADryRunLogsAlertsAndSendsNone(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(hangs("orders", 2*hour))
		r.DryRun = true
		r.Start()
		r.Pass(hour)
		rig.Want(t, r.Log.String(), `msg="dry run: alert not sent" alert="orders is stalled`, "ana@example.com")
		rig.Want(t, r.Web(httptest.NewRequest(http.MethodGet, "/metrics", nil)).Body.String(), `hjob_alerts_total{kind="stalled",outcome="queued"} 1`+"\n")
		r.WantHeard(rig.Ana)
		r.Stop()
		r.DryRun = false
		r.Start()
		r.Pass(2 * minute)
		r.WantHeard(rig.Ana, "orders is stalled")
	})
}
