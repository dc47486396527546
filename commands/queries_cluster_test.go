package commands

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
)

// tezSite is a generated cluster with private error text, which counts the requests that it gets.
type tezSite struct {
	*replay.Cluster
	env      *Env
	requests atomic.Int32
}

func newTezSite(t *testing.T, hasTimeline bool) *tezSite {
	t.Helper()
	site := &tezSite{env: newEnv(t)}
	site.Cluster = &replay.Cluster{Now: site.env.Now, TezUsesTimeline: hasTimeline, AggregatesLogs: true}
	site.Intercept = func(*http.Request) (*http.Response, error) {
		site.requests.Add(1)
		return nil, nil
	}
	settings := yarn.DefaultSettings()
	settings.Name = "prod"
	settings.ResourceManagers = []string{"http://rm.invalid"}
	settings.HistoryServer = "http://jhs.invalid"
	settings.RequestsPerSecond = 1000
	settings.ErrorText = "owners"
	if hasTimeline {
		settings.TimelineServer = "http://ats.invalid"
	}
	client, err := yarn.New(settings, yarn.Options{Transport: site.Cluster})
	must(t, err)
	site.env.Clusters = yarn.Clusters{client}
	return site
}

// say fails the test if the command takes more requests than a diagnosis may.
func (s *tezSite) say(t *testing.T, caller Caller, text string) string {
	t.Helper()
	const mostRequests = 30
	s.requests.Store(0)
	answer := say(t, s.env, caller, text)
	if took := s.requests.Load(); took > mostRequests {
		t.Errorf("%s took %d requests", text, took)
	}
	return answer
}

// addSession starts one of bo's an hour ago.
func (s *tezSite) addSession(runs time.Duration, queries ...replay.Job) analyzer.JobID {
	notNil := append([]replay.Job{}, queries...) // which makes it a session
	return s.Add(replay.Job{User: "bo", Submit: noon.Add(-time.Hour), Runs: runs, Queries: notNil})
}

func dagOf(session analyzer.JobID, dag int) analyzer.JobID {
	session.DAG = dag
	return session
}

func TestASessionOnACluster(t *testing.T) {
	good := replay.Job{Name: "select * from orders", User: "bo", Runs: 5 * time.Minute, Maps: 9000, Reduces: 1000}
	endless := replay.Job{Name: "select * from stock", User: "ana", Runs: 5 * time.Hour}
	failing := replay.Job{
		Name:    "select * from refunds",
		User:    "ana",
		Runs:    time.Minute,
		Outcome: analyzer.Failed,
		Error:   failedOnARow("").Diagnostics,
	}
	small := good
	small.Maps = 4
	small.Reduces = 2
	for name, hasTimeline := range map[string]bool{"with a timeline server": true, "from its master's logs": false} {
		t.Run(name, func(t *testing.T) {
			site := newTezSite(t, hasTimeline)
			ended := site.addSession(0, small, failing)
			want(t, site.say(t, ana, ended.Application()), `from refunds" failed`, privateRow, "2 queries in", "from orders")
			want(t, site.say(t, bo, ended.Application()), `from refunds" failed`, "!"+privateRow)
			want(t, site.say(t, bo, "logs "+ended.Application()), "only its owners")
			picked := site.say(t, bo, "diagnose --job 1 "+ended.Application())
			want(t, picked, dagOf(ended, 1).String()+" · succeeded", "!only what YARN")

			busy := site.addSession(0, small, endless)
			want(t, site.say(t, ana, busy.Application()), dagOf(busy, 2).String()+" · running", "2 queries in", "still open")

			want(t, site.say(t, ana, site.addSession(time.Minute).Application()), "ran no query")
			want(t, site.say(t, ana, site.addSession(9*time.Hour).Application()), "sees no query", "!Wait", "!Time left")

			large := site.addSession(0, good)
			want(t, site.say(t, bo, large.Application()), dagOf(large, 1).String()+" · succeeded")

			byHiveID := site.say(t, ana, site.QueryID(dagOf(ended, 2)))
			if hasTimeline {
				want(t, byHiveID, `from refunds" failed`)
			} else {
				want(t, byHiveID, "has no timeline_server")
			}
		})
	}
}
