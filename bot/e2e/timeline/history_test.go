package timeline_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestARunOutlivesTheHistoryServer(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		long := strings.Repeat("a_long_name_", 5)
		addHistory(r, replay.Job{Name: long + "east"}, 3)
		addHistory(r, replay.Job{Name: long + "west"}, 2)
		id := r.Hadoop.Add(replay.Job{Name: long + "east_2000-01-01", Reduces: 1, Runs: 15 * minute})
		r.Start()
		r.Pass(2 * minute)
		r.Stop()
		r.Pass(3 * day)
		r.Start()
		r.Pass(minute)
		before := r.Say(rig.Ana, rig.General, "diagnose "+id.String()).Visible()
		r.Hadoop.Forget(time.Now())
		after := r.Say(rig.Ana, rig.General, "diagnose "+long+"east").Visible()
		for _, reply := range []string{before, after} {
			rig.Want(t, reply, "one reducer does all the work", id.String(), "usually 10m", "mapreduce.job.reduces=4")
		}
		rig.Want(t, after, "comes from hjob's store")
		if east, west := storedRuns(r, long+"east"), storedRuns(r, long+"west"); len(east) != 4 || len(west) != 2 || east[0].JobID != id.String() {
			t.Errorf("east %v, west %v", east, west)
		}
		rig.Want(t, r.Say(rig.Ana, rig.General, "history "+long+"eats").Visible(), "The nearest names are: "+long+"east")
	})
}

func TestCatchingUpTakesNewJobsFirstAndKeepsToTheBudget(t *testing.T) {
	t.Parallel()
	timeline(t, "requests_per_second = 2\n", func(t *testing.T, r *rig.Rig) {
		addHistory(r, replay.Job{Name: "orders", Maps: 1, Reduces: 1}, 90)
		for i := range 150 {
			r.Hadoop.Add(replay.Job{Name: fmt.Sprint("running_", i), Runs: 5 * hour, Maps: 1, Reduces: 1})
		}
		r.Hadoop.Add(hangs("stuck", hour))
		var mu sync.Mutex
		requests := 0
		r.Break(func(*http.Request) (*http.Response, error) { mu.Lock(); requests++; mu.Unlock(); return nil, nil })
		r.Start()
		r.Pass(minute)
		if runs := storedRuns(r, "orders"); len(runs) > 30 || runs[0].JobID != "job_1700000000000_0090" {
			t.Errorf("after one pass: %v", runs)
		}
		// Not every job can be sampled in each pass, so the stall may be found up to a quarter of the limit late.
		r.Pass(4*minute + 15*minute*5/4)
		r.WantHeard(rig.Ana, "stuck is stalled")
		r.Pass(15 * minute)
		r.Stop()
		if allowed := 2 * time.Since(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).Seconds(); float64(requests) > allowed+1 {
			t.Errorf("%d requests, where %v are allowed", requests, allowed)
		}
		r.Start()
		if runs := storedRuns(r, "orders"); len(runs) != 90 {
			t.Errorf("%d runs are stored", len(runs))
		}
	})
}

func TestJobsThatTheHistoryServerNeverHasAreRecordedToo(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		addHistory(r, replay.Job{Name: "model", Engine: analyzer.Spark, User: "ana"}, 12)
		spark := r.Hadoop.Add(replay.Job{Name: "any name", Tags: "hjob.name=model", Engine: analyzer.Spark, User: "ana", Runs: 30 * minute})
		r.Hadoop.Add(replay.Job{Name: "HIVE-8fd36661-8d34-4cb0-848b-3e6cc9ae8289", Engine: analyzer.Tez, User: "bo", Runs: 13 * hour, Submit: time.Now().Add(-12 * hour)})
		r.Hadoop.Add(replay.Job{Name: "crashed", Outcome: analyzer.Killed, NoHistory: true, Properties: map[string]string{"hjob.name": "own name"}})
		r.Start()
		r.Pass(70 * minute)
		r.WantHeard(rig.Ana, "model is slow", "> succeeded after 30m")
		r.WantHeard(rig.Bo)
		rig.Want(t, r.Say(rig.Ana, rig.General, spark.Application()).Visible(), "last saw", "set spark_history_server", "usually 10m", "3x as long")
		rig.Want(t, r.Say(rig.Ana, rig.General, "history HIVE").Visible(), "no usual time: it is a Tez session")
		if runs := storedRuns(r, "own name"); len(runs) != 1 || runs[0].State != "KILLED" {
			t.Errorf("%+v", runs)
		}
	})
}

func TestOldRunsAreDeletedButBaselinesKept(t *testing.T) {
	t.Parallel()
	timeline(t, seldom+"[store]\nretention = \"5d\"\n", func(t *testing.T, r *rig.Rig) {
		addHistory(r, replay.Job{Name: "orders"}, 20)
		r.Hadoop.Add(replay.Job{Name: "once", Submit: time.Now().Add(-20 * day)})
		r.Start()
		r.Pass(minute)
		r.Hadoop.Forget(time.Now())
		rig.Want(t, r.Say(rig.Ana, rig.General, "history once").Visible(), "usually takes")
		r.Pass(day + hour)
		rig.Want(t, r.Say(rig.Ana, rig.General, "history once").Visible(), "No run is named")
		if runs := storedRuns(r, "orders"); len(runs) != 20 {
			t.Errorf("%d runs are left", len(runs))
		}
	})
}

func TestABetterHourNeedsEvidence(t *testing.T) {
	t.Parallel()
	timeline(t, seldom+"[queues]\nopen = [\"root.adhoc\"]\n", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		for days := range 4 {
			midnight := time.Now().AddDate(0, 0, days)
			// Both of the queues that Ana may use are full until six. The idle one is not hers to use.
			for _, queue := range []string{"root.default", "root.adhoc"} {
				r.Hadoop.Add(replay.Job{Name: "nightly " + queue, Engine: analyzer.Spark, Queue: queue, Submit: midnight, Runs: 6*hour - minute, MemoryMiB: 100 << 10})
			}
			r.Hadoop.Add(replay.Job{Name: "theirs", Queue: "root.private", Submit: midnight.Add(12 * hour)})
			r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Submit: midnight.Add(2 * hour), Wait: 14 * minute})
		}
		r.Start()
		r.Pass(day)
		rig.Want(t, r.Say(rig.Ana, rig.General, "queues orders").Visible(), "too little to suggest a better hour")
		r.Pass(3 * day)
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose orders").Visible(), "waited 14m for room", "Start it at 06:00 UTC, when its queue is 0% full, against 100% in root.default at 02:00 UTC")
		week := r.Say(rig.Ana, rig.General, "queues default")
		if rig.Want(t, week.Visible(), "(100%) · quietest 06:00 (0%)"); len(week.Images()) != 1 {
			t.Errorf("no chart in:\n%s", week.Visible())
		}
	})
}

func TestAJobThatEndsBetweenTheListAndItsSampleIsRecorded(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Runs: 2*minute + 3*time.Second})
		r.Break(func(req *http.Request) (*http.Response, error) {
			if strings.HasPrefix(req.URL.Path, "/proxy/") {
				time.Sleep(5 * time.Second)
			}
			return nil, nil
		})
		r.Start()
		r.Pass(6 * minute)
		rig.Want(t, get(r, "/metrics").Body.String(), `outcome="redirected",server="application master"`)
		wantStored(t, r, "orders", 1)
		r.WantHeard(rig.Ana)
	})
}
