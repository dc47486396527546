package alert

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// What the Capacity scheduler says of a job that waits.
const (
	queueIsFull = "Queue's AM resource limit exceeded."
	userIsFull  = "User's AM resource limit exceeded."
)

func TestWhoHearsOfEachKind(t *testing.T) {
	d := newDesk(t)
	twice := []*analyzer.Job{d.running(1, time.Hour), d.running(2, time.Minute)}
	waited := Observation{Job: d.finished(1, time.Hour, queuedFor(time.Hour))}
	badNode := Observation{Job: d.finished(1, time.Hour, onABadNode)}
	noRoomOnDisk := func(job *analyzer.Job) { job.Diagnostics = "java.io.IOException: No space left on device" }
	cases := []struct {
		name       string
		candidates []Candidate
		noAdmins   bool
		want       string
	}{
		{name: "stalled", candidates: d.detect(d.stalledJob(1)), want: "stalled to U1 CETL UALL"},
		{name: "slow", candidates: d.detect(d.slowJob(1)), want: "slow to U1 CETL UALL USLOW"},
		{name: "failed", candidates: d.detect(d.failedJob(1)), want: "failed to U1 CETL UALL"},
		{
			name:       "a failure for admins",
			candidates: d.detect(d.failedJob(1, noRoomOnDisk)),
			want:       "failed to U1 CETL UALL CADMINS",
		},
		{name: "a suggestion", candidates: d.detect(waited), want: "suggestion to U1 CETL UALL"},
		{name: "a suggestion for admins", candidates: d.detect(badNode), want: "suggestion to CADMINS"},
		{name: "and no admins", candidates: d.detect(badNode), noAdmins: true, want: "suggestion to U1 CETL UALL"},
		{name: "an opt-in kind", candidates: Overlapping(twice, noon), want: "overlap to UOVERLAP"},
		{name: "one that nobody asked for", candidates: Overdue(twice[0], d.daily(10, time.Minute), noon.Add(day))},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.QueueChannels = map[string]Recipient{"etl": "CETL"}
		if !c.noAdmins {
			d.Settings.Alerts.AdminChannel = "CADMINS"
		}
		d.Audience.Subscriptions = []Subscription{
			{Selector: "orders", To: "U1"},
			{Selector: "orders", To: "UALL"},
			{Selector: "orders", To: "USLOW", Kinds: []Kind{Slow}},
			{Selector: "orders", To: "UOVERLAP", Kinds: []Kind{Overlap}},
			{Selector: "billing", To: "UOTHER"},
		}
		wantEqual(t, c.name, fates(d.Decide(c.candidates, nil, &d.ledger, noon)), c.want)
	}
}

func TestAnAlertKeepsItsOwnersAndItsQueueChannel(t *testing.T) {
	d := newDesk(t)
	d.Settings.QueueChannels = map[string]Recipient{"etl": "CETL"}
	got := theOne(t, Slow, d.see(d.slowJob(1)))
	wantEqual(t, "owners", got.Owners, []Recipient{"U1"})
	wantEqual(t, "channel", got.QueueChannel, "CETL")
}

func TestAnOptInAlertThatNobodyAskedForStaysUndecided(t *testing.T) {
	d := newDesk(t)
	found := Overlapping([]*analyzer.Job{d.running(1, time.Hour), d.running(2, time.Minute)}, noon)
	wantEqual(t, "unasked", fates(d.Decide(found, nil, &d.ledger, noon)), "")
	d.Unasked = true
	wantEqual(t, "in a backtest", fates(d.Decide(found, nil, &d.ledger, noon)), "overlap withheld: "+NoRecipient)
}

func TestWhyAnAlertIsWithheld(t *testing.T) {
	const sent = "slow to U1 C1"
	cases := []struct {
		name   string
		change func(*desk)
		want   string
	}{
		{name: "it is not", change: func(*desk) {}, want: sent},
		{
			name:   "alerts are off",
			change: func(d *desk) { d.Settings.Alerts.Enabled = false },
			want:   "slow withheld: alerts are off (alerts.enabled)",
		},
		{name: "its queue is listed", change: func(d *desk) { d.Settings.Alerts.Queues = []string{"x", "etl"} }, want: sent},
		{
			name:   "its queue is not",
			change: func(d *desk) { d.Settings.Alerts.Queues = []string{"x"} },
			want:   "slow withheld: its queue is not in alerts.queues",
		},
		{
			name:   "nobody would hear",
			change: func(d *desk) { d.Settings = DefaultSettings() },
			want:   "slow withheld: " + NoRecipient,
		},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.QueueChannels = map[string]Recipient{"etl": "C1"}
		c.change(d)
		wantEqual(t, c.name, fates(d.see(d.slowJob(1))), c.want)
	}
}

func TestWhomAMuteKeepsAnAlertFrom(t *testing.T) {
	const (
		sent   = "slow to U1 C1"
		forAll = "slow withheld: orders is muted for everyone until 2 Mar 2026 13:00 UTC"
	)
	later := noon.Add(time.Hour)
	cases := []struct {
		name   string
		mutes  []Mute
		claims []Claim
		want   string
		muted  []Recipient
	}{
		{name: "everyone", mutes: []Mute{{Selector: "orders", At: noon, Until: later}}, want: forAll},
		{name: "another job", mutes: []Mute{{Selector: "billing", Until: later}}, want: sent},
		{name: "just run out", mutes: []Mute{{Selector: "orders", Until: noon}}, want: sent},
		{name: "made afterwards", mutes: []Mute{{Selector: "orders", At: later, Until: later.Add(day)}}, want: sent},
		{
			name:  "one person",
			mutes: []Mute{{Selector: "orders", For: "U1", Until: later}},
			want:  "slow to C1",
			muted: []Recipient{"U1"},
		},
		{
			name:  "someone who may be behind another address",
			mutes: []Mute{{Selector: "orders", For: "U9", Until: later}},
			want:  sent,
			muted: []Recipient{"U9"},
		},
		{
			name:  "each of them",
			mutes: []Mute{{Selector: "orders", For: "U1", Until: later}, {Selector: "ord*", For: "C1", Until: later}},
			want:  "slow withheld: everyone who would hear it has muted it",
			muted: []Recipient{"U1", "C1"},
		},
		{name: "by its owner", mutes: []Mute{{Selector: "orders", OwnedBy: []Recipient{"U1"}, Until: later}}, want: forAll},
		{
			name:  "by another owner",
			mutes: []Mute{{Selector: "orders", OwnedBy: []Recipient{"U2"}, Until: later}},
			want:  sent,
		},
		{
			name:   "by someone whose claim gives no rights",
			mutes:  []Mute{{Selector: "orders", OwnedBy: []Recipient{"U2"}, Until: later}},
			claims: []Claim{{Selector: "orders", Owner: "U2"}},
			want:   "slow to U2 U1 C1",
		},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Settings.QueueChannels = map[string]Recipient{"etl": "C1"}
		d.Audience = Audience{Mutes: c.mutes, Claims: c.claims}
		got := d.see(d.slowJob(1))
		wantEqual(t, c.name, fates(got), c.want)
		wantEqual(t, c.name, got[0].Muted, c.muted)
	}
}

func TestAnEventIsDecidedOnce(t *testing.T) {
	d := newDesk(t)
	found := d.detect(d.slowJob(1))
	wantEqual(t, "undecided before", kindsIn(Undecided(found, &d.ledger)), []Kind{Slow})
	wantEqual(t, "found twice at once", fates(d.Decide(slices.Concat(found, found), nil, &d.ledger, noon)), "slow to U1")
	wantEqual(t, "undecided after", kindsIn(Undecided(found, &d.ledger)), nil)
	wantEqual(t, "found again", fates(d.see(d.slowJob(1))), "")
}

func TestAStallIsNotTakenForOneWhoseKeyIsLonger(t *testing.T) {
	d := newDesk(t)
	o := d.stalledJob(1)
	d.see(o)
	o.Progress.High /= 10
	wantEqual(t, "at 10 bytes, after one at 100", fates(d.see(o)), "stalled to U1")
}

func TestHowLongTheSameNewsIsARepeat(t *testing.T) {
	failure := func(d *desk, number int) []Candidate { return d.detect(d.failedJob(number)) }
	suggestion := func(d *desk, number int) []Candidate {
		return d.detect(Observation{Job: d.finished(number, time.Hour, queuedFor(time.Hour))})
	}
	cases := []struct {
		name   string
		find   func(d *desk, number int) []Candidate
		window time.Duration
	}{
		{name: "failures", find: failure, window: 4 * time.Hour},
		{
			name: "failures with different run ids",
			find: func(d *desk, number int) []Candidate {
				return d.detect(d.failedJob(number, withRunID(d.now.String())))
			},
			window: 4 * time.Hour,
		},
		{
			name:   "failures of one scheduled run",
			find:   func(d *desk, number int) []Candidate { return d.detect(d.failedJob(number, withRunID("a"))) },
			window: day,
		},
		{
			name: "slow stages of one script's run",
			find: func(d *desk, number int) []Candidate {
				stage := named(fmt.Sprintf("orders (Stage-%d)", number))
				return d.detect(d.slowJob(number, withRunID("a"), stage))
			},
			window: day,
		},
		{name: "suggestions", find: suggestion, window: 7 * day},
		{
			name: "missing steps of one script",
			find: func(d *desk, number int) []Candidate {
				return Overdue(d.finished(number, time.Minute), d.daily(10, time.Minute), d.now.Add(day))
			},
			window: day / 2,
		},
		{name: "outcomes", find: followedAdvice, window: 30 * day},
	}
	for _, c := range cases {
		d := newDesk(t)
		d.Audience.Subscriptions = []Subscription{{Selector: "*", To: "U1", Kinds: []Kind{Missing}}}
		isSent := func(number int) bool {
			decided := d.Decide(c.find(d, number), nil, &d.ledger, d.now)
			return len(decided) == 1 && len(decided[0].To) > 0
		}
		wantEqual(t, c.name+", the first", isSent(1), true)
		d.wait(c.window - time.Second)
		wantEqual(t, c.name+", within the window", isSent(2), false)
		wantEqual(t, c.name+", after that repeat", isSent(3), false)
		d.wait(time.Second)
		wantEqual(t, c.name+", after it", isSent(4), true)
	}
}

func TestWhatIsNoRepeat(t *testing.T) {
	d := newDesk(t)
	longRun := func(number int) Observation {
		return Observation{Job: d.running(number, 13*time.Hour), History: d.daily(5, time.Hour)}
	}
	waited := func(number int, changes ...jobChange) Observation {
		return Observation{Job: d.finished(number, time.Hour, append(changes, queuedFor(time.Hour))...)}
	}
	cases := map[string][]Observation{
		"slow runs without run ids":    {d.slowJob(1), d.slowJob(2)},
		"slow runs with different ids": {d.slowJob(1, withRunID("a")), d.slowJob(2, withRunID("b"))},
		"another kind in one run":      {d.slowJob(1, withRunID("a")), d.stalledJob(2, withRunID("a"))},
		"another job's failure":        {d.failedJob(1), d.failedJob(2, named("billing"))},
		"a failure on another cluster": {d.failedJob(1), d.failedJob(2, onCluster("test"))},
		"long runs of a short job":     {longRun(1), longRun(2)},
		"another rule's suggestion":    {waited(1), {Job: d.finished(2, time.Hour, onABadNode)}},
		"another stage's suggestion":   {waited(1, named("orders (Stage-1)")), waited(2, named("orders (Stage-2)"))},
	}
	for name, observations := range cases {
		d := newDesk(t)
		for _, o := range observations {
			if got := d.see(o); len(got) != 1 || got[0].Withheld != "" {
				t.Errorf("%s: %s", name, fates(got))
			}
		}
	}
}

func TestARepeatIsKnownWhicheverWayTheClockHasMoved(t *testing.T) {
	cases := map[time.Duration]string{
		time.Hour:  "failed withheld: it repeats the alert about job_1_0001, 1h earlier",
		-time.Hour: "failed withheld: it repeats the alert about job_1_0001, 1h earlier",
		-day:       "failed to U1",
	}
	for moved, want := range cases {
		d := newDesk(t)
		d.see(d.failedJob(1))
		d.wait(moved)
		wantEqual(t, moved.String(), fates(d.see(d.failedJob(2))), want)
	}
}

func TestAnAlertThatNobodyHeardHoldsNoOtherBack(t *testing.T) {
	cases := map[string]func(*desk){
		"alerts were off": func(d *desk) { d.Settings.Alerts.Enabled = false },
		"it had no owner": func(d *desk) { d.Settings.Owners = Owners{} },
		"it was muted":    func(d *desk) { d.Audience.Mutes = []Mute{{Selector: "*", Until: noon.Add(day)}} },
	}
	for name, silence := range cases {
		d := newDesk(t)
		heard := d.Decider
		silence(d)
		d.see(d.failedJob(1))
		d.see(d.stalledJob(3))
		d.Decider = heard
		wantEqual(t, name, fates(d.see(d.failedJob(2))), "failed to U1")
		wantEqual(t, name, fates(d.see(d.slowJob(3))), "slow to U1")
	}
}

func TestAlertsWithNobodyToGoToRepeatEachOther(t *testing.T) {
	d := newDesk(t)
	d.see(d.failedJob(1, ofUser("nobody")))
	got := fates(d.see(d.failedJob(2, ofUser("nobody"))))
	wantEqual(t, "the second", got, "failed withheld: it repeats the alert about job_1_0001, 0s earlier")
}

func TestAStallExplainsASlowRunButAWaitToStartDoesNot(t *testing.T) {
	const explained = "slow withheld: its owners were already told that it stalled"
	d := newDesk(t)
	d.see(d.stalledJob(1))
	wantEqual(t, "after a stall", fates(d.see(d.slowJob(1))), explained)
	wantEqual(t, "a failure after a stall", fates(d.see(d.failedJob(1))), "failed to U1")

	d.see(d.waitingJob(2))
	wantEqual(t, "after a wait", fates(d.see(d.slowJob(2))), "slow to U1")

	both := d.stalledJob(3)
	both.History = d.daily(20, 10*time.Minute)
	slowFirst := d.detect(both)
	slices.Reverse(slowFirst)
	wantEqual(t, "found together", fates(d.Decide(slowFirst, nil, &d.ledger, noon)), "stalled to U1; "+explained)
}

func TestLaterStallsGoInTheFirstOnesThread(t *testing.T) {
	d := newDesk(t)
	o := d.stalledJob(1, withRunID("a"))
	o.Progress.High = 900
	first := theOne(t, Stalled, d.see(o))
	// The key of the second sorts before that of the first.
	for _, high := range []int64{1000, 2000} {
		o.Progress.High = high
		later := d.see(o)
		wantEqual(t, "fate", fates(later), "stalled to U1")
		wantEqual(t, "thread", later[0].Follows, first.Key)
		wantEqual(t, "only a note", later[0].IsNote(), false)
	}
}

func TestAnAlertAboutHjobItselfGoesToTheAdmins(t *testing.T) {
	cases := map[string]Alerts{
		"blind to C1": {Enabled: true, AdminChannel: "C1", Queues: []string{"etl"}},
		"blind withheld: alerts.admin_channel is not set": {Enabled: true},
		"blind withheld: alerts are off (alerts.enabled)": {AdminChannel: "C1"},
	}
	for want, alerts := range cases {
		got := Settings{Alerts: alerts}.ForAdmins(Alert{Kind: Blind})
		wantEqual(t, "fate", fates([]Alert{got}), want)
	}
}
