package alert

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Stores hold these very bytes. With any others, an upgrade would send every recent alert again.
func TestKeysAndTopicsAreThoseThatStoresHold(t *testing.T) {
	d := newDesk(t)
	stage := named("orders (Stage-2)")
	run := withRunID("night")
	twice := []*analyzer.Job{d.running(1, time.Hour), d.running(2, time.Minute)}
	alwaysLong := Observation{Job: d.running(1, day), History: d.daily(5, day)}
	noInput := Observation{Job: d.finished(1, time.Minute, withInput(1)), History: d.daily(20, time.Minute)}
	waited := Observation{Job: d.finished(1, time.Hour, stage, queuedFor(time.Hour))}
	cases := []struct {
		alerts     []Alert
		key, topic string
	}{
		{alerts: alertsIn(d.detect(d.stalledJob(1))), key: "prod/job_1_0001/stalled/1-100"},
		{alerts: alertsIn(d.detect(d.waitingJob(1))), key: "prod/job_1_0001/stalled/0-0"},
		{alerts: alertsIn(d.detect(d.slowJob(1, onCluster("")))), key: "/job_1_0001/slow", topic: "/slow/orders/"},
		{alerts: alertsIn(d.detect(d.slowJob(1, stage, run))), key: "prod/job_1_0001/slow", topic: "prod/slow/orders/"},
		{
			alerts: alertsIn(d.detect(d.stalledJob(1, run))),
			key:    "prod/job_1_0001/stalled/1-100",
			topic:  "prod/stalled/orders/night",
		},
		{alerts: alertsIn(d.detect(alwaysLong)), key: "prod/job_1_0001/long-running", topic: "prod/long-running/orders/"},
		{alerts: alertsIn(d.detect(noInput)), key: "prod/job_1_0001/input-changed"},
		{
			alerts: alertsIn(d.detect(d.failedJob(1, stage, run))),
			key:    "prod/job_1_0001/failed",
			topic:  "prod/failed/orders/",
		},
		{alerts: alertsIn(Overlapping(twice, noon)), key: "prod/job_1_0002/overlap"},
		{
			alerts: alertsIn(Overdue(twice[0], d.daily(10, time.Minute), noon.Add(day))),
			key:    "prod/job_1_0001/missing",
			topic:  "prod/missing/orders/",
		},
		{
			alerts: alertsIn(d.detect(waited)),
			key:    "prod/job_1_0001/suggestion/queue-wait",
			topic:  "prod/suggestion/orders (Stage-2)/queue-wait",
		},
		{
			alerts: alertsIn(followedAdvice(newDesk(t), 1)),
			key:    "prod/job_1_0001/outcome",
			topic:  "prod/outcome/orders/oversized-containers",
		},
		{
			alerts: newDesk(t).seeAmong(d.stalledJob(1), stalledPeers(4)),
			key:    "prod/incident/1772452800000-job_1_0001.",
			topic:  "prod/incident//root.etl",
		},
		{
			alerts: newDesk(t).seeAmong(d.stalledJob(1, stuckOn("node7")), peersStuckOn("node7", 2)),
			key:    "prod/incident/1772452800000-job_1_0001.",
			topic:  "prod/incident/node7/",
		},
	}
	for _, c := range cases {
		wantEqual(t, "key", c.alerts[0].Key, c.key)
		wantEqual(t, "topic of "+c.key, c.alerts[0].Topic, c.topic)
	}
}

func TestKeysAboutNoJobAreThoseThatStoresHold(t *testing.T) {
	at := noon.Add(5).In(time.FixedZone("CET", 3600))
	cases := map[string]string{
		"prod/blind/history server/1772452800":           BlindKey("prod", "history server", at),
		"prod/unlisted/ResourceManager/1772452800/ended": EndedKey(UnlistedKey("prod", "ResourceManager", at)),
		"/damage/1772452800000000005":                    DamageKey(at),
		"/digest/C1/2026-03-02T13:00:00":                 DigestKey("C1", at),
	}
	for want, got := range cases {
		wantEqual(t, "key", got, want)
	}
}

func TestOnlyTheJobsOwnStallKeysAreParsed(t *testing.T) {
	job := newDesk(t).running(1, time.Hour)
	cases := map[string]*stallPoint{
		"prod/job_1_0001/stalled/0-0":              {},
		"prod/job_1_0001/stalled/2-900":            {master: 2, high: 900},
		"prod/job_1_0001/stalled/10-9/alone/ended": {master: 10, high: 9},
		"prod/job_1_0001/stalled/":                 nil,
		"prod/job_1_0001/slow":                     nil,
		"prod/job_1_0002/stalled/2-900":            nil,
	}
	for key, want := range cases {
		got, ok := parseStallKey(job, key)
		if ok != (want != nil) || (ok && got != *want) {
			t.Errorf("%s: got %v and %v, want %v", key, got, ok, want)
		}
	}
}

func TestAClustersNameCannotMakeAStallLookLikeAWait(t *testing.T) {
	d := newDesk(t)
	o := d.stalledJob(1, onCluster("eu/stalled/0-1"))
	d.see(o)
	wantEqual(t, "notes while it stays stalled", d.followUp(o), nil)
}

func TestWhatAKeyIsAbout(t *testing.T) {
	cases := map[string]subject{
		"prod/job_1_0001/":                      {cluster: "prod", name: "job_1_0001"},
		"eu/prod/job_1_0001/stalled/1-9":        {cluster: "eu/prod", name: "job_1_0001"},
		"job_farm/job_1_0001/slow":              {cluster: "job_farm", name: "job_1_0001"},
		"/job_1_0001/slow":                      {name: "job_1_0001"},
		"prod/incident/5-job_1_0001./job_2_1/x": {cluster: "prod", name: "incident"},
		"prod/blind/ResourceManager/5":          {cluster: "prod", name: "blind"},
		"prod/job_1_000":                        {},
		"/damage/5":                             {},
	}
	for key, want := range cases {
		if got := parseSubject(key); got != want {
			t.Errorf("%s: got %+v, want %+v", key, got, want)
		}
	}
}
