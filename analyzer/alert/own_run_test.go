package alert

import (
	"testing"
	"time"
)

func TestARunThatIsSlowAndLongHasOneThreadAndOneEnding(t *testing.T) {
	for name, test := range map[string]struct {
		usual, firstLook time.Duration
		first, second    Kind
		afterASlowRun    bool
	}{
		"slow first": {usual: 4 * time.Hour, firstLook: 9 * time.Hour, first: Slow, second: LongRunning},
		"long first": {usual: 9 * time.Hour, firstLook: 13 * time.Hour, first: LongRunning, second: Slow},
		"in an earlier stretch": {
			usual: 4 * time.Hour, firstLook: 9 * time.Hour, first: Slow, second: LongRunning, afterASlowRun: true,
		},
	} {
		const whole = 20 * time.Hour
		d := newDesk(t)
		history := d.daily(20, test.usual)
		if test.afterASlowRun {
			d.see(Observation{Job: d.finished(1, test.firstLook), History: history})
		}
		d.wait(test.firstLook)
		first := theOne(t, test.first, d.see(Observation{Job: d.running(2, test.firstLook), History: history}))
		d.wait(whole - test.firstLook)
		second := theOne(t, test.second, d.see(Observation{Job: d.running(2, whole), History: history}))
		wantEqual(t, name, second.Follows, first.thread())

		endings := 0
		for _, note := range d.FollowUp(Observation{Job: d.finished(2, whole)}, &d.ledger, d.now) {
			if note.isSent() {
				endings++
			}
		}
		wantEqual(t, name+": endings", endings, 1)
	}
}

func TestWhoHeardOfNoSlowRunGetsItsLongRunningAlertAnew(t *testing.T) {
	d := newDesk(t)
	d.Audience.Subscriptions = []Subscription{{Selector: "orders", To: "C1", Kinds: []Kind{LongRunning}}}
	alerts := d.see(Observation{Job: d.running(1, 13*time.Hour), History: d.daily(20, time.Hour)})
	wantEqual(t, "its thread", theOne(t, LongRunning, alerts).Follows, "")
}
