package alert

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
)

func TestWhichAlertsAJobCallsFor(t *testing.T) {
	d := newDesk(t)
	const usual = 10 * time.Minute
	history := d.daily(20, usual)
	cases := []struct {
		name string
		job  *analyzer.Job
		want []Kind
	}{
		{name: "a usual run", job: d.finished(1, usual)},
		{name: "a little slower", job: d.finished(1, 17*time.Minute)},
		{name: "twice as slow", job: d.finished(1, 2*usual), want: []Kind{Slow}},
		{name: "slow already, and running", job: d.running(1, 2*usual), want: []Kind{Slow}},
		{name: "slow, and killed", job: d.finished(1, 2*usual, inState(analyzer.Killed))},
		{name: "slow, and failed", job: d.finished(1, 2*usual, inState(analyzer.Failed)), want: []Kind{Failed}},
		{name: "slow, but its runs cannot be compared", job: d.finished(1, 2*usual, withoutBaseline)},
		{name: "as much slower as its input is larger", job: d.finished(1, 2*usual, withInput(3*gigabyte))},
		{name: "far more input", job: d.finished(1, 30*usual, withInput(5*gigabyte)), want: []Kind{InputChanged}},
		{name: "far more input already", job: d.running(1, usual, withInput(5*gigabyte)), want: []Kind{InputChanged}},
		{name: "next to no input", job: d.finished(1, time.Minute, withInput(10)), want: []Kind{InputChanged}},
		{name: "next to no input so far", job: d.running(1, time.Minute, withInput(10))},
		{name: "no input, and slow", job: d.finished(1, usual, withInput(10)), want: []Kind{InputChanged, Slow}},
		{name: "odd input, but no baseline", job: d.finished(1, usual, withInput(10), withoutBaseline)},
		{name: "over twelve hours", job: d.running(1, 13*time.Hour), want: []Kind{LongRunning, Slow}},
		{name: "meant to keep running", job: d.running(1, 13*time.Hour, withoutBaseline)},
		{name: "a finding that matters", job: d.finished(1, usual, queuedFor(time.Hour)), want: []Kind{Suggestion}},
		{name: "a finding that does not", job: d.finished(1, usual, queuedFor(90*time.Second))},
		{name: "a finding on a slow run", job: d.finished(1, 2*usual, queuedFor(time.Hour)), want: []Kind{Slow}},
		{name: "a finding, and no known end", job: d.finished(1, usual, queuedFor(time.Hour), inState(""))},
	}
	for _, c := range cases {
		found := d.detect(Observation{Job: c.job, History: history})
		wantEqual(t, c.name, kindsIn(found), c.want)
	}
}

func TestAnAlertSaysWhichJobItIsAbout(t *testing.T) {
	d := newDesk(t)
	got := theOne(t, Stalled, alertsIn(d.detect(d.stalledJob(7, withRunID("2026-03-02")))))
	wantEqual(t, "alert", got, Alert{
		Key:      "prod/job_1_0007/stalled/1-100",
		Kind:     Stalled,
		At:       noon,
		Cluster:  "prod",
		Job:      analyzer.JobID{Epoch: 1, Number: 7},
		JobID:    "job_1_0007",
		Name:     "orders",
		User:     "etl",
		Queue:    "root.etl",
		RunID:    "2026-03-02",
		Live:     true,
		Headline: "orders is stalled: it is reading and writing nothing.",
		Details:  []string{"Nothing read or written for 15m."},
		Action: "Look at the logs of its running tasks. " +
			"Kill the job, unless it is meant to go this long without reading or writing.",
		Lines: []string{"mapred job -kill job_1_0007"},
		Topic: "prod/stalled/orders/2026-03-02",
	})
}

func TestAHugeRunIDIsCutShort(t *testing.T) {
	d := newDesk(t)
	got := theOne(t, Stalled, alertsIn(d.detect(d.stalledJob(1, withRunID(strings.Repeat("x", 50_000))))))
	if len(got.RunID) > 200 || len(got.Topic) > 250 {
		t.Errorf("the run id has %d bytes and the topic %d", len(got.RunID), len(got.Topic))
	}
}

func TestAJobThatWaitsIsPointedElsewhereAndNotToldToDie(t *testing.T) {
	d := newDesk(t)
	asked := 0
	d.Elsewhere = func(*analyzer.Job) string {
		asked++
		return "Try root.idle"
	}
	d.detect(d.stalledJob(1))
	d.detect(Observation{Job: d.finished(2, time.Hour, queuedFor(90*time.Second))})
	wantEqual(t, "searches for jobs that need no other place", asked, 0)

	waiting := theOne(t, Stalled, alertsIn(d.detect(d.waitingJob(3, schedulerSays(queueIsFull)))))
	wantEqual(t, "action", waiting.Action, "Try root.idle.")
	wantEqual(t, "commands", waiting.Lines, nil)

	waited := theOne(t, Suggestion, alertsIn(d.detect(Observation{Job: d.finished(4, time.Hour, queuedFor(time.Hour))})))
	wantEqual(t, "action", waited.Action, "Try root.idle: about 60 minutes sooner (30 to 90).")
	wantEqual(t, "headline", waited.Headline, "orders: it waited 1h for room in its queue.")
	wantEqual(t, "rule", waited.Rule, "queue-wait")
	wantEqual(t, "gain", waited.Gain, time.Hour-10*time.Second)
}

func TestAFailureIsNewsOnlyForAJobThatUsuallySucceeds(t *testing.T) {
	cases := []struct {
		name    string
		history string // newest first: s succeeded, f failed, k was killed
		want    []string
	}{
		{name: "no history"},
		{name: "too few successes", history: "ss"},
		{name: "just enough successes", history: "sss", want: []string{"3 of its last 3 runs succeeded."}},
		{name: "three in four", history: "fsss", want: []string{"3 of its last 4 runs succeeded."}},
		{name: "three in five", history: "fsfss"},
		{name: "kills are no successes", history: "kksss"},
		{name: "15 in 20", history: "fffffsssssssssssssss", want: []string{"15 of its last 20 runs succeeded."}},
		{name: "14 in 20", history: "fsfsfsfsfsfsssssssss"},
		{name: "old successes do not count", history: "fsfsfsfsfsf" + strings.Repeat("s", 50)},
		{
			name:    "nor do old failures",
			history: strings.Repeat("s", 20) + strings.Repeat("f", 20),
			want:    []string{"20 of its last 20 runs succeeded."},
		},
	}
	states := map[rune]analyzer.State{'s': analyzer.Succeeded, 'f': analyzer.Failed, 'k': analyzer.Killed}
	for _, c := range cases {
		d := newDesk(t)
		o := d.failedJob(1)
		o.History = d.daily(len(c.history), time.Minute)
		for i, letter := range c.history {
			o.History[i].State = states[letter]
		}
		var got []string
		for _, found := range d.detect(o) {
			if found.record.isNews() {
				got = append(got, found.Details...)
			}
		}
		wantEqual(t, c.name, got, c.want)
	}
}

func TestFailingAttemptsAreNoFailureWhileTheJobRuns(t *testing.T) {
	d := newDesk(t)
	job := d.running(1, time.Minute)
	job.Maps = analyzer.Phase{Counted: true, Total: 4, Running: 4, FailedAttempts: 8}
	job.Failures = []analyzer.FailedAttempt{{ID: "attempt_1_0001_m_000000_0", Error: "Error: Java heap space"}}
	o := Observation{Job: job, History: d.daily(20, 10*time.Minute)}
	wantEqual(t, "while it runs", kindsIn(d.detect(o)), nil)

	job.State = analyzer.Failed
	job.Finish = d.now
	if failed := theOne(t, Failed, alertsIn(d.detect(o))); failed.Live || len(failed.Lines) == 0 {
		t.Errorf("want an ended job and the settings that fix it, got %+v", failed)
	}
}

func TestASlowAlertGivesItsFiguresAndItsBasis(t *testing.T) {
	d := newDesk(t)
	const provisional = "Judged from 20 earlier runs, so provisional."
	cases := []struct {
		name     string
		job      *analyzer.Job
		runs     int
		headline string
		details  []string
		action   string
	}{
		{
			name:     "ended",
			job:      d.finished(1, time.Hour),
			runs:     20,
			headline: "orders was slow: 1h, where 10m is expected.",
			details:  []string{provisional},
		},
		{
			name:     "running, with a long history",
			job:      d.running(1, time.Hour),
			runs:     100,
			headline: "orders is slow: 1h so far, where 10m is expected.",
			details:  []string{"Judged from 100 earlier runs."},
		},
		{
			name:     "with known input, and a wait that is no part of it",
			job:      d.finished(1, time.Hour, withInput(gigabyte), queuedFor(time.Hour)),
			runs:     20,
			headline: "orders was slow: 1h, where 10m is expected for this much input.",
			details:  []string{"Before that, it also waited 1h to start.", provisional},
		},
		{
			name:     "with a finding too small to matter",
			job:      d.finished(1, time.Hour, queuedFor(90*time.Second)),
			runs:     20,
			headline: "orders was slow: 1h, where 10m is expected.",
			details:  []string{provisional},
		},
		{
			name:     "with a finding that gains no time",
			job:      d.running(1, 13*time.Hour),
			runs:     20,
			headline: "orders is slow: 13h so far, where 10m is expected.",
			details:  []string{provisional},
		},
		{
			name:     "held up",
			job:      d.running(1, time.Hour, withActiveNodes(0), withPendingMaps),
			runs:     20,
			headline: "orders is slow: 1h so far, where 10m is expected.",
			details:  []string{"Why: it is waiting for containers, and the cluster has no healthy node.", provisional},
			action:   "Tell the cluster's admins.",
		},
	}
	for _, c := range cases {
		got := theOne(t, Slow, alertsIn(d.detect(Observation{Job: c.job, History: d.daily(c.runs, 10*time.Minute)})))
		wantEqual(t, c.name, got.Headline, c.headline)
		wantEqual(t, c.name, got.Details, c.details)
		wantEqual(t, c.name, got.Action, c.action)
	}
}

func withPendingMaps(job *analyzer.Job) {
	job.Maps = analyzer.Phase{Counted: true, Total: 4, Pending: 4}
}

func TestASlowAlertGivesOnlyAReasonThatExplainsMuch(t *testing.T) {
	redoing := func(lost time.Duration) jobChange {
		return func(job *analyzer.Job) { job.Maps = analyzer.Phase{FailedAttempts: 2, Redone: lost} }
	}
	cases := []struct {
		name   string
		change jobChange
		want   []string
	}{
		{
			name:   "retries cost a third of the difference",
			change: redoing(17 * time.Minute),
			want:   []string{"Why: 2 attempts failed, against 0 in its usual run, which cost about 17 minutes."},
		},
		{name: "retries cost a fifth of it", change: redoing(10 * time.Minute)},
		{name: "the prediction has allowed for input", change: withInput(3 * gigabyte)},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Load = func(run analyzer.Run) *analyzer.Job { return d.finished(2, run.Duration, withInput(gigabyte)) }
		details := theOne(t, Slow, alertsIn(d.detect(d.slowJob(1, c.change)))).Details
		wantEqual(t, c.name, details[:len(details)-1], c.want)
	}
}

func TestWhatSavedTimeIsNoReasonForBeingSlow(t *testing.T) {
	d := newDesk(t)
	d.Load = func(run analyzer.Run) *analyzer.Job {
		return d.finished(2, run.Duration, withInput(gigabyte), queuedFor(20*time.Second))
	}
	// It is slow for so little input, though it took less time than its usual run, and waited less.
	o := Observation{Job: d.finished(1, 8*time.Minute, withInput(gigabyte/10)), History: d.daily(20, 10*time.Minute)}
	got := theOne(t, Slow, alertsIn(d.detect(o)))
	wantEqual(t, "details", got.Details, []string{"Judged from 20 earlier runs, so provisional."})
}

func TestTheConfiguredRuleDecidesWhatIsSlow(t *testing.T) {
	cases := []struct {
		name       string
		rule       string
		slowRunOff bool
		runs       int
		took       time.Duration
		input      int64
		want       bool
	}{
		{name: "too few runs", rule: "size-aware", runs: 9, took: time.Hour, input: gigabyte},
		{name: "just enough runs", rule: "size-aware", runs: 10, took: time.Hour, input: gigabyte, want: true},
		{name: "its rule is off", rule: "size-aware", slowRunOff: true, runs: 10, took: time.Hour, input: gigabyte},
		{name: "a small margin", rule: "size-aware", runs: 100, took: 11 * time.Minute, input: gigabyte},
		{name: "Eagle, a small margin", rule: "eagle", runs: 100, took: 11 * time.Minute, input: gigabyte, want: true},
		{name: "Eagle, at the limit", rule: "eagle", runs: 100, took: 10 * time.Minute, input: gigabyte},
		{name: "Eagle, too few runs", rule: "eagle", runs: 99, took: time.Hour, input: gigabyte},
		{name: "Eagle ignores input", rule: "eagle", runs: 100, took: time.Hour, input: 9 * gigabyte, want: true},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.Alerts.SlowRule = c.rule
		settings := rules.DefaultSettings()
		settings.Rules = map[string]map[string]any{"slow-run": {"enabled": !c.slowRunOff}}
		d.Rules = newRules(t, settings)
		o := Observation{Job: d.finished(1, c.took, withInput(c.input)), History: d.daily(c.runs, 10*time.Minute)}
		wantEqual(t, c.name, slices.Contains(kindsIn(d.detect(o)), Slow), c.want)
	}
}

func TestOnlyEaglesRuleCanCallAShortRunSlow(t *testing.T) {
	d := newDesk(t)
	wantEqual(t, "5 minutes", d.CouldBeSlow(5*time.Minute), false)
	wantEqual(t, "6 minutes", d.CouldBeSlow(6*time.Minute), true)
	d.Settings.Alerts.SlowRule = "eagle"
	wantEqual(t, "a second, for Eagle", d.CouldBeSlow(time.Second), true)
}

func TestAnInputAlertGivesTheExtremeThatWasPassed(t *testing.T) {
	d := newDesk(t)
	history := d.daily(20, 10*time.Minute)
	history[3].Input.Amount = 2 * gigabyte
	history[4].Input.Amount = gigabyte / 2
	cases := map[int64][]string{
		9 * gigabyte: {
			"orders has read far more input than usual.",
			"It read 9 GB. It usually reads 1 GB, and the most in its recent runs was 2 GB.",
			"Check its input path and filters, and what wrote that input.",
		},
		1000: {
			"orders read next to no input.",
			"It read 1 kB. It usually reads 1 GB, and the least in its recent runs was 500 MB.",
			"Check that the upstream job wrote its output.",
		},
	}
	for input, want := range cases {
		o := Observation{Job: d.finished(1, time.Minute, withInput(input)), History: history}
		got := theOne(t, InputChanged, alertsIn(d.detect(o)))
		wantEqual(t, "words", []string{got.Headline, got.Details[0], got.Action}, want)
	}
}

func TestOnlyASecondTryAtTheSameRunOverlaps(t *testing.T) {
	otherDate := func(job *analyzer.Job) { job.Name = "orders 2026-03-01" }
	cases := []struct {
		name          string
		first, second []jobChange
		want          bool
	}{
		{name: "the very same name", want: true},
		{name: "another date in its name", second: []jobChange{otherDate}},
		{name: "another job", second: []jobChange{named("billing")}},
		{name: "another cluster", second: []jobChange{onCluster("test")}},
		{name: "another step", second: []jobChange{asStep("Stage-2")}},
		{name: "no baseline", first: []jobChange{withoutBaseline}, second: []jobChange{withoutBaseline}},
		{name: "another run id", first: []jobChange{withRunID("a")}, second: []jobChange{withRunID("b")}},
		{name: "one run id", first: []jobChange{withRunID("a")}, second: []jobChange{withRunID("a"), otherDate}, want: true},
		{
			name:   "ids that a retry does not keep",
			first:  []jobChange{withRunID("script:a")},
			second: []jobChange{withRunID("script:b")},
			want:   true,
		},
	}
	d := newDesk(t)
	for _, c := range cases {
		live := []*analyzer.Job{d.running(1, time.Hour, c.first...), d.running(2, time.Minute, c.second...)}
		wantEqual(t, c.name, len(Overlapping(live, noon)) > 0, c.want)
	}
}

func TestEachLaterTryIsToldOfTheFirst(t *testing.T) {
	d := newDesk(t)
	live := []*analyzer.Job{d.running(3, time.Minute), d.running(1, time.Hour), d.running(2, time.Minute)}
	var got []string
	for _, c := range Overlapping(live, noon) {
		got = slices.Concat(got, c.Details, c.Lines)
	}
	wantEqual(t, "words", got, []string{
		"job_1_0002 started while job_1_0001 was still running.",
		"yarn application -kill application_1_0001",
		"job_1_0003 started while job_1_0001 was still running.",
		"yarn application -kill application_1_0001",
	})
}

func TestAJobIsMissingOnceItIsWellPastItsTurn(t *testing.T) {
	d := newDesk(t)
	const grace = 3 * time.Hour // an eighth of its period
	irregular := d.daily(12, time.Minute)
	for i := range irregular {
		irregular[i].Submit = noon.Add(-day - time.Duration(i*i)*7*time.Hour)
	}
	latest := d.finished(1, time.Minute)
	cases := []struct {
		name    string
		latest  *analyzer.Job
		history []analyzer.Run
		late    time.Duration
		want    []Kind
	}{
		{name: "within its grace", latest: latest, history: d.daily(10, time.Minute), late: grace - time.Second},
		{name: "past it", latest: latest, history: d.daily(10, time.Minute), late: grace, want: []Kind{Missing}},
		{name: "too few runs", latest: latest, history: d.daily(9, time.Minute), late: day},
		{name: "no schedule", latest: latest, history: irregular, late: 30 * day},
		{name: "no baseline", latest: d.finished(1, time.Minute, withoutBaseline), history: d.daily(10, 1), late: day},
	}
	for _, c := range cases {
		wantEqual(t, c.name, kindsIn(Overdue(c.latest, c.history, noon.Add(c.late))), c.want)
	}

	got := theOne(t, Missing, alertsIn(Overdue(latest, d.daily(10, time.Minute), noon.Add(20*time.Hour))))
	wantEqual(t, "dated when it became late", got.At, noon.Add(grace))
	wantEqual(t, "details", got.Details, []string{"It starts about every 24h, and was due at 2 Mar 2026 12:00 UTC."})
}
