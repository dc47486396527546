package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/store"
)

func TestWrongUsageIsNamed(t *testing.T) {
	env := newEnv(t, finished(1, "orders", "ana"))
	for typed, complaint := range map[string]string{
		"top xyz":                                `top takes no argument, and got "xyz"`,
		"serve":                                  "works only in a terminal",
		"jobs --limit 0":                         "a whole number from 1",
		"jobs --limit x --since y":               "--since is",
		"usage --by colour":                      "one of queue, category, user, name",
		"diagnose":                               "say which job",
		"history":                                "say which job",
		"compare a b c":                          "give one run or two",
		"subscribe queue:":                       "say which jobs",
		"subscribe " + strings.Repeat("a*", 300): "too long",
		"subscribe orders --kinds sloow":         "Did you mean slow?",
		"mute orders 2x":                         "Put a name that has spaces in quotes",
		"not-useful gc":                          "press Not useful",
	} {
		request, err := Parse(typed)
		must(t, err)
		request.Caller = ana
		_, err = env.Run(t.Context(), request)
		if !errors.As(err, new(UsageError)) || !strings.Contains(err.Error(), complaint) {
			t.Errorf("%.40s: %v", typed, err)
		}
	}
}

func TestWhatASelectorIsTakenFor(t *testing.T) {
	labelled := finished(2, "close_2026-01-31", "ana")
	labelled.Labels.Name = labelled.Name
	dated := finished(1, "orders_2026-03-01", "ana")
	DefaultSettings().Names.Identify(dated)
	star := finished(3, "*", "ana")
	env := newEnv(t, dated, labelled, star)
	for typed, selector := range map[string]string{
		"orders_2026-03-02":              dated.Series.Name,
		"close_2026-01-31":               "close_2026-01-31",
		"new_2026-03-02":                 "new_2026-03-02",
		"Queue: root.etl":                "queue:root.etl",
		"orders_2026-*":                  "orders_2026-*",
		dated.DisplayID():                dated.Series.Name,
		star.DisplayID():                 "name:*",
		"application_1700000000000_0099": "job_1700000000000_0099",
	} {
		want(t, say(t, env, ana, "mute "+typed), selector+" is muted for")
	}
}

func TestSubscribingAgainChangesTheKinds(t *testing.T) {
	const standard = "creep, failed, incident, input-changed, late, long-running"
	for _, c := range []struct{ first, second, answer string }{
		{first: "", second: "", answer: "already gets alerts"},
		{first: "slow", second: "slow", answer: "already gets slow alerts"},
		{first: "slow", second: "failed", answer: "now gets failed alerts"},
		{first: "slow", second: "", answer: "now gets alerts"},
		{first: "slow", second: "missing", answer: "now gets missing, slow alerts"},
		{first: "", second: "missing", answer: standard + ", missing"},
		{first: "missing", second: "", answer: standard + ", missing"},
		{first: "missing", second: "slow", answer: "now gets slow alerts"},
	} {
		env := newEnv(t)
		say(t, env, ana, "subscribe orders "+c.first)
		want(t, say(t, env, ana, "subscribe orders "+c.second), c.answer)
		if all := audienceOf(t, env).Subscriptions; len(all) != 1 {
			t.Errorf("%q and then %q left %v", c.first, c.second, all)
		}
	}
}

func TestWhichSubscriptionsEnd(t *testing.T) {
	for typed, left := range map[string][]string{
		"unsubscribe both":     {"CGENERAL room", "UANA both", "UANA hers", "UBO hers"},
		"unsubscribe hers":     {"CGENERAL both", "CGENERAL room", "UANA both", "UBO hers"},
		"unsubscribe all":      {"UANA both", "UANA hers", "UBO hers"},
		"unsubscribe all --me": {"CGENERAL both", "CGENERAL room", "UBO hers"},
	} {
		env := newEnv(t)
		for _, what := range []string{"both", "room", "both --me", "hers --me"} {
			say(t, env, ana, "subscribe "+what)
		}
		say(t, env, bo, "subscribe hers --me")
		want(t, say(t, env, ana, typed), "is unsubscribed")
		var got []string
		for _, s := range audienceOf(t, env).Subscriptions {
			got = append(got, fmt.Sprint(s.To, " ", s.Selector))
		}
		slices.Sort(got)
		if !slices.Equal(got, left) {
			t.Errorf("%s left %q", typed, got)
		}
	}
}

func TestUnsubscribingAChannelFromAllLeavesOnesOwn(t *testing.T) {
	env := newEnv(t)
	say(t, env, ana, "subscribe orders --me")
	want(t, say(t, env, ana, "unsubscribe all"), "no such subscription")
}

func TestANameStandsForItsLatestRunLiveOrStored(t *testing.T) {
	env := newEnv(t, finished(101, "orders", "ana"), finished(102, "orders", "ana"))
	want(t, say(t, env, ana, "diagnose ORDERS"), "_0102 · succeeded", "!hjob's store")
	hadoop := addCluster(t, env, "prod", "")
	want(t, say(t, env, ana, "diagnose orders"), "_0102 · succeeded", "This comes from hjob's store")
	hadoop.Add(replay.Job{Name: "orders", Submit: noon.Add(-3 * time.Minute), Runs: time.Hour})
	latest := hadoop.Add(replay.Job{Name: "orders", Submit: noon.Add(-2 * time.Minute), Runs: time.Hour})
	want(t, say(t, env, ana, "diagnose orders"), latest.String()+" · running")
	want(t, say(t, env, ana, "diagnose ordres"), "The nearest names are: orders")
	want(t, say(t, env, ana, "diagnose job_17"), "holds no whole job id")
}

func TestTheTellingJobOfALog(t *testing.T) {
	job := func(name string, state analyzer.State, took time.Duration) *analyzer.Job {
		return &analyzer.Job{Name: name, State: state, Start: noon, Finish: noon.Add(took)}
	}
	failing := job("failing", "", time.Minute)
	failing.Failures = []analyzer.FailedAttempt{{Error: "x"}}
	worstFirst := []*analyzer.Job{
		job("failed", analyzer.Failed, time.Second),
		job("killed", analyzer.Killed, 2*time.Minute),
		failing,
		job("long", analyzer.Succeeded, 2*time.Hour),
		job("short", analyzer.Succeeded, time.Hour),
	}
	for i, worst := range worstFirst {
		jobs := slices.Clone(worstFirst[i:])
		slices.Reverse(jobs)
		if got := MostTelling(jobs); got != worst {
			t.Errorf("%s was picked before %s", got.Name, worst.Name)
		}
	}
}

func TestLiveJobsAreListedTroubledFirst(t *testing.T) {
	env := newEnv(t)
	hadoop := addCluster(t, env, "prod", "")
	watch := func(name string, age time.Duration, w store.Watched) {
		id := hadoop.Add(replay.Job{Name: name, Submit: noon.Add(-age), Runs: 24 * time.Hour})
		w.Job = &analyzer.Job{ID: id, Cluster: "prod", Name: name, Series: analyzer.Series{Name: name}}
		update(t, env, func(tx *store.Tx) { tx.SaveWatched(w) })
	}
	moving := analyzer.Progress{Since: noon, Sampled: noon}
	watch("stuck", time.Hour, store.Watched{Progress: analyzer.Progress{Since: noon.Add(-time.Hour), Sampled: noon}})
	watch("late", 13*time.Hour, store.Watched{Progress: moving, SlowAt: noon})
	watch("old", 13*time.Hour, store.Watched{Progress: moving})
	watch("fine", time.Hour, store.Watched{Progress: moving})
	watch("unseen", time.Hour, store.Watched{})

	result, err := env.Run(t.Context(), Request{Verb: "jobs", Caller: terminal})
	must(t, err)
	var got []string
	for _, row := range result.Reply.Blocks[1].Table.Rows {
		got = append(got, row[0].Text+" "+row[2].Text)
	}
	if !slices.Equal(got, []string{"stuck stalled", "late slow", "old long-running", "unseen ", "fine ok"}) {
		t.Errorf("%q", got)
	}
}

func TestAlertsSayHowEachDeliveryWent(t *testing.T) {
	env := newEnv(t)
	update(t, env, func(tx *store.Tx) {
		tx.SaveAlert(alert.Alert{Key: "old", At: noon.Add(-48 * time.Hour), Name: "billing", Withheld: "it is muted"})
		tx.SaveAlert(alert.Alert{Key: "new", At: noon, Name: "orders", To: []alert.Recipient{"CQUEUE"}})
		tx.SaveReceipt("new", store.Receipt{To: "UANA"})
		tx.SaveReceipt("new", store.Receipt{To: "UBO", Error: "they left"})
	})
	const deliveries = "sent to UANA; not sent to UBO (they left); waiting for CQUEUE"
	want(t, say(t, env, ana, "alerts"), "The latest 2 alerts", deliveries, "not sent: it is muted")
	want(t, say(t, env, ana, "alerts --since 1d"), deliveries, "!muted")
	want(t, say(t, env, ana, "alerts --limit 1"), deliveries, "!muted")
	want(t, say(t, env, ana, "alerts billing"), "!UANA", "muted")
	want(t, say(t, env, ana, "alerts other"), "There have been no alerts about other.")
}

func TestHomeShowsOnlyTheAlertsThatReachedThatPerson(t *testing.T) {
	env := newEnv(t)
	update(t, env, func(tx *store.Tx) {
		save := func(a alert.Alert, receipt store.Receipt) {
			a.Headline = "<" + a.Key + ">"
			tx.SaveAlert(a)
			tx.SaveReceipt(a.Key, receipt)
		}
		save(alert.Alert{Key: "hers", At: noon}, store.Receipt{To: "UANA"})
		save(alert.Alert{Key: "his", At: noon}, store.Receipt{To: "UBO"})
		save(alert.Alert{Key: "lost", At: noon}, store.Receipt{To: "UANA", Error: "refused"})
		save(alert.Alert{Key: "note", At: noon, Follows: "hers"}, store.Receipt{To: "UANA"})
		save(alert.Alert{Key: "old", At: noon.AddDate(0, 0, -8)}, store.Receipt{To: "UANA"})
	})
	want(t, say(t, env, Caller{User: "UANA"}, "home"), "<hers>", "!<his>", "!<lost>", "!<note>", "!<old>")
}

func TestAPanicInAVerbBecomesAnError(t *testing.T) {
	env := newEnv(t)
	env.Rules = nil
	want(t, say(t, env, ana, "rules"), "rules failed inside hjob")
}
