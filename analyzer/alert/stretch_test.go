package alert

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// toldOf takes a job through a run for each letter, after twenty of the usual length. An x takes the odd length, and
// a k too but is killed. It returns a letter for each run's alert of a kind: N if the run begins a thread, t for one
// in the thread of the last N, - for one withheld, and a full stop for none.
func (d *desk) toldOf(kind Kind, runs string, every, usual, odd time.Duration) string {
	var history []analyzer.Run
	var told strings.Builder
	var thread string
	for i, letter := range strings.Repeat(".", 20) + runs {
		d.wait(every)
		job := d.finished(i+1, odd)
		switch letter {
		case '.':
			job = d.finished(i+1, usual)
		case 'k':
			job.State = analyzer.Killed
		}
		fate := "."
		for _, a := range d.see(Observation{Job: job, History: history}) {
			switch {
			case a.Kind != kind:
			case !a.isSent():
				fate = "-"
			case strings.HasPrefix(a.thread(), jobPrefix(job)):
				fate = "N"
				thread = a.thread()
			case a.Follows == thread && !a.IsNote():
				fate = "t"
			default:
				fate = "?"
			}
		}
		told.WriteString(fate)
		history = slices.Insert(history, 0, job.Run())
	}
	return told.String()
}

func TestABadStretchHasOneThread(t *testing.T) {
	quiet := strings.Repeat(".", 20)
	tests := map[string]struct {
		every      time.Duration
		runs, want string
	}{
		"a step up":                     {every: day, runs: "xxxxxx", want: "Ntt..."},
		"a step up of a monthly job":    {every: 30 * day, runs: "xxxx", want: "Ntt."},
		"one good run is no recovery":   {every: day, runs: "x.x", want: "N.t"},
		"two good runs are":             {every: day, runs: "x..xx", want: "N..Nt"},
		"twice in a day":                {every: 2 * time.Hour, runs: "x......x", want: "N......t"},
		"the next day is news again":    {every: 2 * time.Hour, runs: "x......x.....x", want: "N......t.....N"},
		"a stretch that outlasts a day": {every: 10 * time.Hour, runs: "x.xx", want: "N.tt"},
	}
	for name, test := range tests {
		got := newDesk(t).toldOf(Slow, test.runs, test.every, 10*time.Minute, time.Hour)
		wantEqual(t, name, got, quiet+test.want)
	}
}

func TestAJobThatOftenRunsLongIsToldOnce(t *testing.T) {
	quiet := strings.Repeat(".", 20)
	cured := strings.Repeat(".", latestRunsForLength)
	tests := map[string]struct {
		usual      time.Duration
		runs, want string
	}{
		"from its first run":  {usual: 14 * time.Hour, runs: "..", want: "N" + strings.Repeat("-", 21)},
		"after a step up":     {usual: time.Hour, runs: "xxxxxx", want: quiet + "Ntt---"},
		"now and then":        {usual: 11 * time.Hour, runs: "x..x..x..x..x", want: quiet + "N..N..N..-..-"},
		"hanging is no habit": {usual: time.Hour, runs: "k..k..k..kk", want: quiet + "N..N..N..Nt"},
		"weekly, with a near miss": {
			usual: time.Hour,
			runs:  "x......x......x.............x......x",
			want:  quiet + "N......N......N.............-......-",
		},
		"again, after a cure": {usual: time.Hour, runs: "xxxx" + cured + "x", want: quiet + "Ntt-" + cured + "N"},
	}
	for name, test := range tests {
		got := newDesk(t).toldOf(LongRunning, test.runs, 20*day, test.usual, 14*time.Hour)
		wantEqual(t, name, got, test.want)
	}
}

func TestWhatJoinsNoStretch(t *testing.T) {
	tests := map[string]struct {
		first, second []jobChange
	}{
		"another job":                 {second: []jobChange{named("refunds")}},
		"the job on another cluster":  {second: []jobChange{onCluster("test")}},
		"after one that nobody heard": {first: []jobChange{ofUser("nobody")}},
	}
	for name, test := range tests {
		d := newDesk(t)
		d.see(d.slowJob(1, test.first...))
		d.wait(time.Hour)
		second := theOne(t, Slow, d.see(d.slowJob(2, test.second...)))
		wantEqual(t, name, second.Follows, "")
		wantEqual(t, name, second.To, []Recipient{"U1"})
	}
}

func TestJobsWithoutABaselineEachRunLongByThemselves(t *testing.T) {
	d := newDesk(t)
	unrelated := func(job *analyzer.Job) { job.Series.NoBaseline = "unrelated jobs share its name" }
	for number := 1; number <= 2; number++ {
		o := Observation{Job: d.running(number, day, unrelated), History: d.daily(5, day)}
		a := theOne(t, LongRunning, d.see(o))
		wantEqual(t, "a new message", a.isSent() && a.Follows == "", true)
	}
}

func TestAStretchsThreadSaysHowEachRunEnded(t *testing.T) {
	d := newDesk(t)
	for number := 1; number <= 2; number++ {
		history := d.daily(20, 10*time.Minute)
		d.see(Observation{Job: d.running(number, time.Hour), History: history})
		ended := Observation{Job: d.finished(number, time.Hour), History: history}
		note := theOne(t, Slow, d.FollowUp(ended, &d.ledger, d.now))
		wantEqual(t, "the note's thread", note.Follows, "prod/job_1_0001/slow")
		wantEqual(t, "a second note", fates(d.FollowUp(ended, &d.ledger, d.now)), "")
		d.wait(2 * time.Hour)
	}
}
