package timeline_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/commands"
)

const (
	withTimelineServer = "timeline_server = \"http://ats\"\n"
	outOfHeap          = "java.lang.OutOfMemoryError: Java heap space"
)

// withEachHistory plays a test with Tez's history at the timeline server, and again with it in the masters' logs.
func withEachHistory(t *testing.T, settings string, play func(*testing.T, *rig.Rig)) {
	t.Helper()
	for name, source := range map[string]string{"timeline server": withTimelineServer, "logs": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeline(t, source+settings, func(t *testing.T, r *rig.Rig) {
				r.Hadoop.TezUsesTimeline = source != ""
				r.Hadoop.AggregatesLogs = true
				play(t, r)
			})
		})
	}
}

func hiveSession(queries ...replay.Job) replay.Job {
	return replay.Job{User: "hive", Queries: append([]replay.Job{}, queries...)}
}

func ordersOf(date string) replay.Job {
	sql := fmt.Sprintf("select country, sum(total) from orders where day = '%s' group by country", date)
	return replay.Job{Name: sql, User: "ana", Runs: 4 * minute, Maps: 8, Reduces: 2}
}

func queryID(session analyzer.JobID, dag int) string {
	session.DAG = dag
	return session.String()
}

type diagnosed struct {
	Job struct {
		Name  string `json:"normalized_name"`
		State string
	}
	Failure struct{ Cause string }
}

func diagnose(r *rig.Rig, id string) (d diagnosed) {
	r.Ask(commands.Request{Verb: "diagnose", Args: []string{id}}, &d)
	return d
}

func TestASessionsQueriesAreRunsOfTheirOwn(t *testing.T) {
	t.Parallel()
	withEachHistory(t, withChannels, func(t *testing.T, r *rig.Rig) {
		failing := replay.Job{Name: "select * from refunds where card = '4111'", User: "bo", Wait: minute, Runs: 3 * minute}
		failing.Outcome = analyzer.Failed
		failing.Error = outOfHeap
		hanging := hangs("select count(*) from visits", 40*minute)
		session := hiveSession(ordersOf("2000-01-01"), failing, hanging)
		session.Runs = 3 * hour
		id := r.Hadoop.Add(session)
		r.Start()

		r.Pass(12 * minute)
		rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(), "2 runs", "1 failed", "!4111", "!2000-01-01'")
		r.WantHeard(rig.Ana)
		r.Pass(20 * minute)
		r.WantHeard(rig.Ana, "is stalled")
		hung := analyzer.JobID{Epoch: id.Epoch, Number: id.Number, DAG: 3}
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "visits", "Map 1", "_3_00_000039",
			"KILL QUERY '"+r.Hadoop.QueryID(hung)+"';", "yarn application -kill "+id.Application(), "!Spark")

		r.Pass(4 * hour)
		r.WantHeard(rig.Ana, "is stalled", "> moving again", "> succeeded after 50m")
		r.WantHeard(rig.Bo)
		r.WantHeard(rig.AdminRoom)
		rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(), "3 runs", "1 failed")

		r.Hadoop.Forget(time.Now()) // so that only the store can answer
		failed := diagnose(r, queryID(id, 2))
		if failed.Job.State != "FAILED" || !strings.Contains(failed.Failure.Cause, "heap") {
			t.Errorf("the failed query: %+v", failed)
		}
	})
}

func TestAQueryOnSeveralDatesHasOneHistoryAndItsFailureIsTold(t *testing.T) {
	t.Parallel()
	withEachHistory(t, sometimes, func(t *testing.T, r *rig.Rig) {
		var first analyzer.JobID
		for back := 1; back <= 4; back++ {
			submit := time.Now().AddDate(0, 0, -back)
			session := hiveSession(ordersOf(submit.Format(time.DateOnly)))
			session.Submit = submit
			first = r.Hadoop.Add(session)
		}
		today := ordersOf("2000-01-01")
		today.Wait = 10 * minute
		today.Outcome = analyzer.Failed
		today.Error = outOfHeap
		session := hiveSession(today)
		session.Runs = hour
		r.Hadoop.Add(session)
		r.Start()
		r.Pass(25 * minute)
		r.WantHeard(rig.Ana, "4 of its last 4 runs succeeded")
		r.Pass(hour)
		r.WantHeard(rig.Ana, "hive.tez.container.size")
		if runs := storedRuns(r, diagnose(r, queryID(first, 1)).Job.Name); len(runs) != 5 {
			t.Errorf("its history: %+v", runs)
		}
	})
}

func TestAnIdleSessionAndAMovingQueryBringNothingAndCostOneRequestAPass(t *testing.T) {
	t.Parallel()
	withEachHistory(t, withChannels+"[watch]\nschedule = \"@every 10m\"\n", func(t *testing.T, r *rig.Rig) {
		idle := hiveSession(ordersOf("2000-01-01"))
		idle.Name = "ana's notebook"
		idle.User = "ana"
		idle.Runs = 14 * hour
		idleID := r.Hadoop.Add(idle)
		// No task of it ends for hours: only its records move.
		movingID := r.Hadoop.Add(hiveSession(replay.Job{User: "ana", Runs: 6 * hour, Maps: 1, Reduces: 1}))
		unused := hiveSession()
		unused.Runs = 14 * hour
		r.Hadoop.Add(unused)
		r.Start()
		r.Pass(hour)

		var requests atomic.Int32
		r.Break(func(req *http.Request) (*http.Response, error) {
			if id, _ := analyzer.ParseID(req.URL.String()); id.Session() == idleID || id.Session() == movingID {
				requests.Add(1)
			}
			return nil, nil
		})
		r.Pass(hour)
		if got := requests.Load(); got != 12 {
			t.Errorf("six passes over two sessions took %d requests", got)
		}
		r.Pass(13 * hour)
		for _, where := range []string{rig.Ana, rig.Queue, rig.AdminRoom} {
			r.WantHeard(where)
		}
	})
}

func TestQueriesBetweenTwoSamplesAreNotLost(t *testing.T) {
	t.Parallel()
	withEachHistory(t, sometimes, func(t *testing.T, r *rig.Rig) {
		var queries []replay.Job
		for date := range 9 {
			query := ordersOf(fmt.Sprint("1999-12-1", date))
			query.Runs = 10 * time.Second
			queries = append(queries, query)
		}
		queries[0].Wait = 10 * time.Second
		queries[4].Outcome = analyzer.Failed
		queries[4].Error = outOfHeap
		session := hiveSession(queries...)
		session.Runs = 5 * hour
		id := r.Hadoop.Add(session)
		r.Start()
		r.Pass(10 * minute)
		rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(), "9 runs", "1 failed")
		if runs := storedRuns(r, diagnose(r, queryID(id, 1)).Job.Name); len(runs) != 9 {
			t.Errorf("its history: %+v", runs)
		}
	})
}

func TestAHangingQueryIsToldOnceAcrossARestartAndEndsWithItsSession(t *testing.T) {
	t.Parallel()
	withEachHistory(t, "", func(t *testing.T, r *rig.Rig) {
		session := hiveSession(ordersOf("2000-01-01"), hangs("select count(*) from visits", day))
		session.Runs = 40 * minute
		session.Outcome = analyzer.Killed
		r.Hadoop.Add(session)
		r.Start()
		r.Pass(15 * minute)
		r.Stop()
		r.Start()
		r.Pass(13 * minute)
		r.WantHeard(rig.Ana, "is stalled")
		r.Stop()
		r.Start()
		r.Pass(30 * minute)
		r.WantHeard(rig.Ana, "is stalled", "> was killed after 36m")
		rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(), "2 runs")
	})
}

func TestWithoutAnyHistoryTheWatcherKeepsWhatItSaw(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ settings, vertex string }{
		"Tez writes it elsewhere":         {vertex: "Map 1"},
		"the timeline server is not used": {settings: withTimelineServer, vertex: "Map 1"},
		"logs are not read":               {settings: "read_logs = false\n", vertex: "vertex 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			timeline(t, test.settings, func(t *testing.T, r *rig.Rig) {
				failing := replay.Job{Runs: 3 * minute, Outcome: analyzer.Failed, Error: outOfHeap}
				hanging := hangs("select count(*) from visits", 30*minute)
				hanging.Wait = 3 * minute
				session := hiveSession(failing, hanging)
				session.User = "ana"
				session.NoHistory = true
				session.Runs = 50 * minute
				id := r.Hadoop.Add(session)
				r.Start()
				r.Pass(hour)
				r.WantHeard(rig.Ana, test.vertex+" is waiting for task ", "> moving again", "> succeeded")
				rig.Want(t, r.Say(rig.Ana, rig.General, "report").Visible(), "2 runs", "1 failed")
				if got := diagnose(r, id.Application()); got.Job.State != "FAILED" {
					t.Errorf("the session: %+v", got)
				}
			})
		})
	}
}

func TestAQueryThatTheTimelineServerHasLateIsStillRecordedInFull(t *testing.T) {
	t.Parallel()
	timeline(t, withTimelineServer, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.TezUsesTimeline = true
		r.Hadoop.TimelineDelay = 150 * time.Second
		short := ordersOf("2000-01-02")
		short.Runs = 20 * time.Second
		session := hiveSession(ordersOf("2000-01-01"), short)
		session.Runs = hour
		id := r.Hadoop.Add(session)
		r.Start()
		r.Pass(15 * minute)
		runs := storedRuns(r, diagnose(r, queryID(id, 1)).Job.Name)
		if len(runs) != 2 || runs[0].Input == 0 || runs[1].Input == 0 {
			t.Errorf("its history: %+v", runs)
		}
	})
}

func TestAFailureThatOnlyYARNCountedIsNotHiddenByAQueryThatWasSeen(t *testing.T) {
	t.Parallel()
	timeline(t, "read_logs = false\n", func(t *testing.T, r *rig.Rig) {
		unseen := replay.Job{Wait: 10 * time.Second, Runs: 5 * time.Second, Outcome: analyzer.Failed}
		id := r.Hadoop.Add(hiveSession(unseen, ordersOf("2000-01-01")))
		r.Start()
		r.Pass(20 * minute)
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+id.Application()).Visible(), "1 failed")
	})
}

func TestAMasterThatFallsSilentLeavesTheStallClockAlone(t *testing.T) {
	t.Parallel()
	withEachHistory(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(hiveSession(hangs("select count(*) from visits", hour)))
		// It answers samples, and no look that follows one: those begin by asking for the application.
		var isLookedAt atomic.Bool
		r.Break(func(req *http.Request) (*http.Response, error) {
			if path := req.URL.Path; strings.HasPrefix(path, "/ws/v1/cluster/apps") {
				isLookedAt.Store(strings.Contains(path, "application_"))
			}
			if isLookedAt.Load() && strings.HasSuffix(req.URL.Path, "verticesInfo") {
				return respond(http.StatusBadGateway, http.NoBody)
			}
			return nil, nil
		})
		r.Start()
		r.Pass(25 * minute)
		r.WantHeard(rig.Ana, "is stalled")
	})
}
