package alert

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func (d *desk) limit(to Recipient, selector Selector, limit time.Duration) {
	limited := Subscription{Selector: selector, To: to, SlowerThan: limit}
	d.Audience.Subscriptions = append(d.Audience.Subscriptions, limited)
}

func (d *desk) review(job *analyzer.Job) []Alert {
	return d.Review(Observation{Job: job}, &d.ledger, d.now)
}

func TestARunOverASubscribersOwnLimitNeedsNoHistory(t *testing.T) {
	d := newDesk(t)
	const over = 3 * time.Hour
	cases := []struct {
		name string
		job  *analyzer.Job
		want string
	}{
		{name: "at the limit", job: d.running(1, 2*time.Hour)},
		{name: "running", job: d.running(1, over), want: "orders is slow: 3h so far, over the limit of 2h."},
		{
			name: "by seconds",
			job:  d.running(1, 2*time.Hour+time.Second),
			want: "orders is slow: 2h so far, just over the limit of 2h.",
		},
		{name: "succeeded", job: d.finished(1, over), want: "orders was slow: 3h, over the limit of 2h."},
		{
			name: "killed",
			job:  d.finished(1, over, inState(analyzer.Killed)),
			want: "orders went over the limit of 2h, and was killed after 3h.",
		},
		{name: "a wait does not count", job: d.running(1, time.Hour, queuedFor(over))},
		{name: "another job", job: d.running(1, over, named("billing"))},
		{name: "meant to stay up", job: d.running(1, over, withoutBaseline)},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.limit("U2", "orders", 2*time.Hour)
		got := ""
		for _, a := range d.review(c.job) {
			got += a.Headline
			wantEqual(t, c.name, fates([]Alert{a}), "slow to U2")
		}
		wantEqual(t, c.name, got, c.want)
	}
}

func TestEachSubscriberHearsOfTheirLimitOnceARun(t *testing.T) {
	d := newDesk(t)
	d.limit("U2", "orders", 2*time.Hour)
	d.limit("U2", "*", time.Hour)
	d.limit("C3", "orders", 3*time.Hour)
	for _, step := range []struct {
		job  *analyzer.Job
		want string
	}{
		{job: d.running(1, 90*time.Minute, withRunID("a")), want: "slow to U2"},
		{job: d.running(1, 150*time.Minute, withRunID("a"))},
		{job: d.running(1, 4*time.Hour, withRunID("a")), want: "slow to C3"},
		{job: d.finished(1, 5*time.Hour, withRunID("a"))},
		{
			job:  d.running(2, 90*time.Minute, withRunID("a")),
			want: "slow withheld: it repeats the alert about job_1_0001, of the same run",
		},
		{job: d.running(3, 90*time.Minute, withRunID("b")), want: "slow to U2"},
	} {
		wantEqual(t, step.job.DisplayID(), fates(d.review(step.job)), step.want)
	}
}

func TestAnOwnLimitReplacesHjobsOnlyForItsSubscriber(t *testing.T) {
	d := newDesk(t)
	d.limit("U2", "orders", 2*time.Hour)
	d.limit("U3", "orders", 0)
	slow := d.see(d.slowJob(1))
	wantEqual(t, "slow", fates(slow), "slow to U1 U3")
	wantEqual(t, "nor by address", slow[0].Muted, []Recipient{"U2"})
	wantEqual(t, "other kinds", fates(d.see(d.failedJob(2))), "failed to U1 U2 U3")

	d = newDesk(t)
	d.limit("U1", "orders", 2*time.Hour)
	wantEqual(t, "an owner's", fates(d.see(d.slowJob(1))),
		"slow withheld: everyone who would hear it has a limit of their own (--slower-than)")
}

func TestAMuteSilencesAnOwnLimit(t *testing.T) {
	d := newDesk(t)
	d.limit("U2", "orders", time.Hour)
	d.Audience.Mutes = []Mute{{Selector: "orders", For: "U2", Until: noon.Add(day)}}
	wantEqual(t, "fate", fates(d.review(d.running(1, 2*time.Hour))),
		"slow withheld: everyone who would hear it has muted it")
}
