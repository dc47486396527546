package alert

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// followUp returns the headline of each note, by its key.
func (d *desk) followUp(o Observation) map[string]string {
	headlines := map[string]string{}
	for _, note := range d.FollowUp(o, &d.ledger, d.now) {
		headlines[note.Key] = note.Headline
	}
	return headlines
}

func TestAThreadSaysHowItsJobEnded(t *testing.T) {
	neverStarted := func(job *analyzer.Job) { job.Start = time.Time{} }
	cases := map[string][]jobChange{
		"orders succeeded after 2h.":  nil,
		"orders failed after 2h.":     {inState(analyzer.Failed)},
		"orders was killed after 2h.": {inState(analyzer.Killed)},
		"orders was killed.":          {inState(analyzer.Killed), neverStarted},

		"orders is gone from the ResourceManager, which does not say how it ended.": {inState("")},
	}
	for want, changes := range cases {
		d := newDesk(t)
		stall := theOne(t, Stalled, d.see(d.stalledJob(1)))
		d.wait(time.Hour)
		ended := Observation{Job: d.finished(1, 2*time.Hour, changes...)}
		notes := d.FollowUp(ended, &d.ledger, d.now)
		wantEqual(t, "notes", notes, []Alert{{
			Key:      stall.Key + "/ended",
			Kind:     Stalled,
			At:       d.now,
			Cluster:  "prod",
			Job:      stall.Job,
			JobID:    "job_1_0001",
			Name:     "orders",
			User:     "etl",
			Queue:    "root.etl",
			Headline: want,
			To:       []Recipient{"U1"},
			Follows:  stall.Key,
		}})
		wantEqual(t, "a second time", d.followUp(ended), nil)
	}
}

func TestOnlyWhatWasSentAboutALiveJobIsFollowedUp(t *testing.T) {
	d := newDesk(t)
	history := d.daily(20, 10*time.Minute)
	moreInput := d.running(1, time.Minute, withInput(9*gigabyte))
	twice := []*analyzer.Job{d.running(0, time.Hour), d.running(1, time.Minute)}
	cases := []struct {
		name  string
		found []Candidate
		want  int
	}{
		{name: "slow", found: d.detect(Observation{Job: d.running(1, time.Hour), History: history}), want: 1},
		{name: "long-running", found: d.detect(Observation{Job: d.running(1, day)}), want: 1},
		{name: "overlap", found: Overlapping(twice, noon), want: 1},
		{name: "slow, found at its end", found: d.detect(d.slowJob(1))},
		{name: "input", found: d.detect(Observation{Job: moreInput, History: history})},
		{name: "withheld", found: d.detect(d.stalledJob(1, ofUser("nobody")))},
		{name: "another job", found: d.detect(d.stalledJob(2))},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Audience.Subscriptions = []Subscription{{Selector: "*", To: "U1", Kinds: []Kind{Overlap}}}
		wantEqual(t, c.name+", decided", len(d.Decide(c.found, nil, &d.ledger, noon)), 1)
		wantEqual(t, c.name+", running", d.followUp(Observation{Job: d.running(1, day)}), nil)
		wantEqual(t, c.name+", ended", len(d.followUp(Observation{Job: d.finished(1, day)})), c.want)
	}
}

func TestWhenAStalledJobIsMovingAgain(t *testing.T) {
	d := newDesk(t)
	stalled := d.stalledJob(1)
	waiting := d.waitingJob(1)
	at := func(master int, high int64) Observation {
		return Observation{Job: stalled.Job, Progress: analyzer.Progress{AMAttempt: master, High: high}}
	}
	const moving = "orders is moving again."
	cases := []struct {
		name        string
		before, now Observation
		want        string
	}{
		{name: "no change", before: stalled, now: at(1, 100)},
		{name: "a new high", before: stalled, now: at(1, 1000), want: moving},
		{name: "a high that its key starts with", before: stalled, now: at(1, 10), want: moving},
		{name: "a new master", before: stalled, now: at(2, 100), want: moving},
		{name: "waiting for a new master", before: stalled, now: waiting},
		{name: "still waiting", before: waiting, now: waiting},
		{name: "started, and not sampled yet", before: waiting, now: at(0, 0), want: "orders has started."},
	}
	for _, c := range cases {
		d := newDesk(t)
		stall := theOne(t, Stalled, d.see(c.before))
		want := map[string]string{}
		if c.want != "" {
			want[stall.Key+"/moving"] = c.want
		}
		wantEqual(t, c.name, d.followUp(c.now), want)
		wantEqual(t, c.name+", a second time", d.followUp(c.now), nil)
	}
}

func TestTwoStallsShareOneThreadAndOneEnding(t *testing.T) {
	d := newDesk(t)
	o := d.stalledJob(1)
	first := theOne(t, Stalled, d.see(o))
	o.Progress.High = 200
	d.followUp(o)
	second := theOne(t, Stalled, d.see(o))
	o.Progress.High = 300

	moving := theOne(t, Stalled, d.FollowUp(o, &d.ledger, noon))
	wantEqual(t, "key", moving.Key, second.Key+"/moving")
	wantEqual(t, "thread", moving.Follows, first.Key)
	got := d.followUp(Observation{Job: d.finished(1, time.Hour)})
	wantEqual(t, "ending", got, map[string]string{first.Key + "/ended": "orders succeeded after 1h."})
}

func TestAMuteMadeSinceTheAlertSilencesItsThread(t *testing.T) {
	d := newDesk(t)
	d.see(d.stalledJob(1))
	d.Audience.Mutes = []Mute{{Selector: "orders", Until: noon.Add(time.Hour)}}
	notes := d.FollowUp(Observation{Job: d.finished(1, time.Hour)}, &d.ledger, noon)
	wantEqual(t, "note", fates(notes), "stalled withheld: orders is muted for everyone until 2 Mar 2026 13:00 UTC")
}
