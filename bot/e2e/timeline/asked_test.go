package timeline_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/commands"
)

// twiceADay is for tests that take weeks.
const twiceADay = "[watch]\nschedule = \"@every 12h\"\n"

func failingOrders(submit time.Time) replay.Job {
	job := orders
	job.Submit = submit
	job.Runs = minute
	job.Outcome = analyzer.Failed
	job.Error = "Error: Java heap space"
	return job
}

// wantThreads fails unless each reply is under the latest message of its own that came before it.
func wantThreads(t *testing.T, r *rig.Rig, where string) {
	t.Helper()
	head := ""
	for _, message := range r.Heard(where) {
		if message.ThreadTS == "" {
			head = message.TS
		} else if message.ThreadTS != head {
			t.Errorf("in %s, this is under %s and not %s:\n%s", where, message.ThreadTS, head, message.Visible())
		}
	}
}

// replayed returns the alerts of a kind in a backtest, with "> " before those in a thread.
func replayed(r *rig.Rig, kind string) string {
	var backtest struct {
		Alerts []struct {
			Kind, Summary string
			Thread        bool
			To            []string
		}
	}
	r.Ask(commands.Request{Verb: "backtest"}, &backtest)
	lines := ""
	for _, a := range backtest.Alerts {
		if a.Kind != kind {
			continue
		}
		if a.Thread {
			lines += "> "
		}
		lines += fmt.Sprintln(a.Summary, a.To)
	}
	return lines
}

func TestNightlyFailuresAreOneThreadAWeekThroughARestartAndAShortRetention(t *testing.T) {
	t.Parallel()
	timeline(t, twiceADay+"[store]\nretention = \"2d\"\n", func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		for night := range 9 {
			r.Hadoop.Add(failingOrders(time.Now().AddDate(0, 0, night).Add(3 * hour)))
		}
		mended := orders
		mended.Submit = time.Now().AddDate(0, 0, 9).Add(3 * hour)
		r.Hadoop.Add(mended)
		r.Start()
		r.Pass(3 * day)
		r.Stop()
		r.Start()
		r.Pass(7*day + hour)

		r.WantHeard(rig.Ana, "orders failed: a task ran out of heap",
			"> failed 2 times in a row over 24h", "> 3 times", "> 4 times", "> 5 times", "> 6 times", "> 7 times",
			"orders is still failing: a task ran out of heap", "> 9 times",
			"> orders has recovered")
		wantThreads(t, r, rig.Ana)
	})
}

func TestASubscriberToFailuresHearsOfEachAndTheOwnerOfTheFirst(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders --kinds failed")
		for try := range 4 {
			if try == 2 {
				r.Say(rig.Bo, rig.Queue, "subscribe user:ana --kinds failed")
			}
			r.Hadoop.Add(failingOrders(time.Now()))
			r.Pass(6 * minute)
		}
		r.Hadoop.Add(orders)
		r.Pass(15 * minute)

		const first, recovered = "orders failed: a task ran out of heap", "> orders has recovered"
		r.WantHeard(rig.General, first, "> 2 times in a row", "> 3 times in a row", "> 4 times in a row", recovered)
		r.WantHeard(rig.Queue, "3 times in a row", "> 4 times in a row", recovered)
		r.WantHeard(rig.Ana, first, recovered)
		for _, where := range []string{rig.General, rig.Queue, rig.Ana} {
			wantThreads(t, r, where)
		}
		rig.Want(t, r.Say(rig.Ana, rig.General, "alerts orders").Visible(), "not sent to anyone else: it repeats the alert")
		rig.Want(t, replayed(r, "failed"), first, "> orders failed again", recovered)
	})
}

func TestASubscriberToFailuresHearsOfThoseInAnIncidentToo(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe load* --kinds failed")
		for _, user := range []string{"ana", "bo", "cy", "di"} {
			job := failingOrders(time.Now())
			job.Name = "load_of_" + user
			job.User = user
			job.Error = "Error: java.lang.IllegalStateException: the lease table is being rebuilt"
			r.Hadoop.Add(job)
			r.Pass(3 * minute)
		}
		r.Pass(6 * minute)
		const incident = "3 jobs of several users failed"
		r.WantHeard(rig.AdminRoom, incident)
		r.WantHeard(rig.General, "of_ana failed", "of_bo failed", incident, "of_cy failed", "of_di failed")
	})
}

func TestFailuresThatAreFoundAtOnceAllArrive(t *testing.T) {
	t.Parallel()
	timeline(t, seldom, func(t *testing.T, r *rig.Rig) {
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders --kinds failed")
		for try := range 4 {
			r.Hadoop.Add(failingOrders(time.Now().Add(time.Duration(1+try) * 5 * minute)))
		}
		r.Pass(2 * hour)
		r.WantHeard(rig.General, "orders failed", "> failed again", "> failed again", "> failed again")
	})
}

func TestAOneOffFailureReachesOnlyWhoAskedAndAlertsSaysWhy(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe user:ana --kinds failed")
		failed := failingOrders(time.Now())
		failed.Name = "trial"
		r.Hadoop.Add(failed)
		failed.Name = "experiment"
		failed.User = "bo"
		r.Hadoop.Add(failed)
		r.Pass(40 * minute)

		r.WantHeard(rig.General, "trial failed: a task ran out of heap")
		r.WantHeard(rig.Ana)
		r.WantHeard(rig.Bo)
		rig.Want(t, r.Say(rig.Bo, rig.General, "alerts experiment").Visible(),
			"experiment failed", "not sent: its owners hear of failures once it has succeeded 3 times", "--kinds failed")
	})
}

func TestASubscriberHearsOfAOneOffHiveQueryAndNotOfItsSession(t *testing.T) {
	t.Parallel()
	withEachHistory(t, sometimes, func(t *testing.T, r *rig.Rig) {
		failed := ordersOf("2000-01-01")
		failed.Outcome = analyzer.Failed
		failed.Error = outOfHeap
		long := replay.Job{Name: "select count(*) from clicks", User: "ana", Runs: 20 * minute, Maps: 8}
		session := hiveSession(failed, long)
		session.Runs = 40 * minute
		r.Hadoop.Add(session)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe * --kinds failed")
		r.Say(rig.Bo, rig.Queue, "subscribe * --kinds slow --slower-than 10m")
		r.Pass(hour)
		r.WantHeard(rig.General, "failed: a task ran out of heap")
		r.WantHeard(rig.Queue, "so far, over the limit of 10m", "> succeeded after 20m")
		r.WantHeard(rig.Ana)
	})
}

func TestAnOwnLimitIsToldWhileTheJobRunsAndReplacesHjobs(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		slow := orders
		slow.Runs = 50 * minute
		r.Hadoop.Add(slow)
		r.Hadoop.Add(replay.Job{Name: "first_ever", User: "bo", Runs: 50 * minute})
		r.Start()
		r.Say(rig.Ana, rig.General, "subscribe orders --me --slower-than 30m")
		r.Say(rig.Bo, rig.General, "subscribe first_ever --slower-than 30m")
		r.Pass(29 * minute)
		r.WantHeard(rig.Queue, "orders is slow")
		r.WantHeard(rig.Ana)
		r.Pass(6 * minute)
		r.WantHeard(rig.General, "30m so far, just over the limit of 30m")
		r.Pass(30 * minute)

		r.WantHeard(rig.Ana, "30m so far, just over the limit of 30m", "> orders succeeded after 50m")
		r.WantHeard(rig.General, "first_ever is slow", "> first_ever succeeded after 50m")
		r.WantHeard(rig.Queue, "orders is slow", "> orders succeeded")
		r.WantHeard(rig.Bo)
		rig.Want(t, r.Log.String(), "!cannot be delivered")
		rig.Want(t, replayed(r, "slow"), "first_ever was slow: 50m, over the limit of 30m. [CGENERAL]")
	})
}

func TestAnAirflowOwnerHearsInPlaceOfTheHadoopUser(t *testing.T) {
	t.Parallel()
	for owner, hears := range map[string]string{"Bo": rig.Bo, "airflow": rig.Ana} {
		timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
			job := hangs("load", 30*minute)
			job.Properties = map[string]string{"airflow.ctx.dag_id": "sales", "airflow.ctx.dag_owner": owner}
			r.Hadoop.Add(job)
			r.Start()
			r.Pass(30 * minute)
			r.WantHeard(hears, "sales is stalled")
			if heard := slices.Concat(r.Heard(rig.Ana), r.Heard(rig.Bo)); len(heard) != 1 {
				t.Errorf("with the owner %s, %d people heard", owner, len(heard))
			}
		})
	}
}

func TestCreepIsToldOnceAndListedInTheDigest(t *testing.T) {
	t.Parallel()
	const noSuggestions = "[findings]\nwarning_gain = \"10h\"\nwarning_container_gain = \"1000h\"\n"
	timeline(t, twiceADay+withChannels+noSuggestions+"[store]\nretention = \"1d\"\n", func(t *testing.T, r *rig.Rig) {
		for days := -40; days < 5; days++ {
			job := orders
			job.Submit = time.Now().AddDate(0, 0, days).Add(3 * hour)
			job.Runs = time.Duration(70+days) * minute
			r.Hadoop.Add(job)
		}
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders --by 05:00 --kinds late")
		r.Pass(5 * day)

		r.WantHeard(rig.Ana, "orders has been getting slower: from 33m to 1h 7m in 6 weeks")
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "None of that is more input", "miss its 05:00 deadline in about 7 weeks")
		r.WantHeard(rig.Queue, "orders has been getting slower", "Creeping up over weeks")
		rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(),
			"orders: from 33m to 1h 11m in 6 weeks", "!Nothing stands out")
		rig.Want(t, replayed(r, "creep"), "orders has been getting slower: from 33m to 50m in 3 weeks")
	})
}
