package alert

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// saga plays a job's runs through a desk as the watcher would, and keeps them as the store would.
type saga struct {
	*desk
	jobs    []*analyzer.Job // newest first
	decided []Alert
}

func newSaga(t *testing.T) *saga {
	t.Helper()
	s := &saga{desk: newDesk(t)}
	s.RunsBefore = func(name string, end time.Time) iter.Seq[analyzer.Run] {
		return func(yield func(analyzer.Run) bool) {
			for _, job := range s.jobs {
				if job.Series.Name == name && job.Finish.Before(end) && !yield(job.Run()) {
					return
				}
			}
		}
	}
	return s
}

func (s *saga) record(job *analyzer.Job) {
	at, _ := slices.BinarySearchFunc(s.jobs, job, func(a, b *analyzer.Job) int { return b.Finish.Compare(a.Finish) })
	s.jobs = slices.Insert(s.jobs, at, job)
}

func (s *saga) judge(job *analyzer.Job) []Alert {
	const mostKept = 400 // as in a backtest
	o := Observation{Job: job}
	for run := range s.RunsBefore(job.Series.Name, job.Finish) {
		if len(o.History) == mostKept {
			break
		}
		if run.Precedes(job) {
			o.History = append(o.History, run)
		}
	}
	decided := append(s.see(o), s.Review(o, &s.ledger, s.now)...)
	s.decided = append(s.decided, decided...)
	return decided
}

var errorsByLetter = map[rune]string{
	'f': "Error: Java heap space",
	'g': "Error: java.lang.ClassNotFoundException: com.acme.Orders",
}

// next returns a run that has just ended: s succeeded, k was killed, and f and g failed, each in its own way.
func (s *saga) next(letter rune, changes ...jobChange) *analyzer.Job {
	job := s.finished(len(s.jobs)+1, time.Minute, changes...)
	if text, fails := errorsByLetter[letter]; fails {
		job.State = analyzer.Failed
		job.Diagnostics = text
	}
	if letter == 'k' {
		job.State = analyzer.Killed
		job.Diagnostics = "Application killed by user."
	}
	s.record(job)
	return job
}

// play returns, for each run, what one recipient got: A a message of its own, a the same in a thread, n a note with
// the count, r the note of a recovery, and a full stop nothing.
func (s *saga) play(to Recipient, runs string, every time.Duration, changes ...jobChange) string {
	var heard strings.Builder
	for _, letter := range runs {
		s.wait(every)
		heard.WriteString(heardBy(to, s.judge(s.next(letter, changes...))))
	}
	return heard.String()
}

func heardBy(to Recipient, decided []Alert) string {
	heard := ""
	for _, a := range decided {
		switch {
		case !slices.Contains(a.To, to):
		case a.Follows == "":
			heard += "A"
		case !a.IsNote():
			heard += "a"
		case strings.Contains(a.Headline, "has recovered"):
			heard += "r"
		default:
			heard += "n"
		}
	}
	if heard == "" {
		return "."
	}
	return heard
}

func (s *saga) latest() Alert { return s.decided[len(s.decided)-1] }

func (s *saga) askForFailures(to Recipient) {
	s.Audience.Subscriptions = append(s.Audience.Subscriptions, Subscription{Selector: "*", To: to, Kinds: []Kind{Failed}})
}

var healthy = strings.Repeat("s", 20)

func TestWhatAnOwnerHearsOfAStreak(t *testing.T) {
	cases := []struct {
		name       string
		every      time.Duration
		runs, want string
	}{
		{name: "one night", every: day, runs: "fss", want: "Ar."},
		{name: "three weeks", every: day, runs: "ffffffffffffffffffffss", want: "AnnnnnnAnnnnnnAnnnnnr."},
		{name: "hourly", every: time.Hour, runs: "ffffffffffffffffffs", want: "A...n...n.......n.r"},
		{name: "weekly", every: 7 * day, runs: "fffs", want: "AAAr"},
		{name: "another error", every: day, runs: "ffggfs", want: "Ananar"},
		{name: "errors by turns", every: time.Minute, runs: "fgfgfgfg", want: "Aa......"},
		{name: "a kill ends nothing", every: day, runs: "fkfs", want: "A.nr"},
		{name: "a second streak", every: day, runs: "ffffffssssffs", want: "Annnnnr...Anr"},
		{name: "nightly by turns", every: day, runs: "fsfsfsfsfsfssss", want: "ArArn.n.n.A..r."},
		{name: "hourly by turns", every: time.Hour, runs: "fsfsfsfsfsfsssss", want: "Arnrn...n.....r."},
		{name: "down for days after flapping", every: day, runs: "fsfsfffs", want: "ArArnnnr"},
	}
	for _, c := range cases {
		s := newSaga(t)
		s.play("U1", healthy, c.every)
		wantEqual(t, c.name, s.play("U1", c.runs, c.every), c.want)
	}
}

func TestAStreaksMessagesKeepTheCount(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"fff", day)
	wantEqual(t, "note", s.latest().Headline,
		"orders failed again (job_1_0023). It has now failed 3 times in a row over 2d.")
	wantEqual(t, "its thread", s.latest().Follows, "prod/job_1_0021/failed")
	s.play("U1", "fffff", day)
	wantEqual(t, "reminder", s.latest().Headline, "orders is still failing: a task ran out of heap.")
	wantEqual(t, "its count", s.latest().Details[0], "It has failed 8 times in a row over 7d.")
	s.play("U1", "fs", day)
	wantEqual(t, "recovery", s.latest().Headline,
		"orders has recovered: job_1_0030 succeeded, after it had failed 9 times in a row over 8d.")
	wantEqual(t, "its thread", s.latest().Follows, "prod/job_1_0028/failed")
}

func TestAJobThatFailsEveryFiveMinutesDoesNotFloodItsThread(t *testing.T) {
	const threeDays = 3 * 24 * 12
	for pattern, most := range map[string]int{"f": 6, "fg": 7, "fs": 11, "fsssssssss": 11} {
		s := newSaga(t)
		s.play("U1", healthy, 5*time.Minute)
		heard := s.play("U1", strings.Repeat(pattern, threeDays/len(pattern)), 5*time.Minute)
		heard = strings.ReplaceAll(heard, ".", "")
		if strings.Count(heard, "A") != 1 || len(heard) > most {
			t.Errorf("%s: heard %s", pattern, heard)
		}
		if pattern == "f" {
			wantEqual(t, "the count outlasts the history", s.latest().Streak.Failures, threeDays)
		}
	}
}

func TestASchedulersRetriesAreOneRun(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy, day)
	heard := ""
	for night := range 3 {
		s.wait(day - 30*time.Minute)
		heard += s.play("U1", "fff", 10*time.Minute, withRunID(fmt.Sprint(night)))
	}
	wantEqual(t, "heard", heard, "A..n..n..")
	s.play("U1", "s", day)
	wantEqual(t, "recovery", s.latest().Headline,
		"orders has recovered: job_1_0030 succeeded, after it had failed 9 times in a row, in 3 runs over 2d.")
}

func TestAScriptRecoversOnlyWhenItsFailingJobsSucceed(t *testing.T) {
	byName := func(i int) jobChange { return named(fmt.Sprintf("orders (Stage-%d)", i)) }
	byStep := func(i int) jobChange { return asStep(fmt.Sprint("step ", i)) }
	for name, stage := range map[string]func(int) jobChange{"stages": byName, "steps": byStep} {
		s := newSaga(t)
		var heard []string
		for _, night := range []string{"ss", "ss", "ss", "ss", "sf", "sf", "f", "sf", "ss", "ss"} {
			s.wait(day)
			ofNight := ""
			for i, letter := range night {
				ofNight += s.play("U1", string(letter), 10*time.Minute, stage(i), withRunID(fmt.Sprint(len(heard))))
			}
			heard = append(heard, ofNight)
		}
		wantEqual(t, name, strings.Join(heard[4:], " "), ".A .n n .n .r ..")
	}
}

func TestAStepThatWasRewrittenRecovers(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"ff", day, asStep("before"))
	wantEqual(t, "heard", s.play("U1", "ss", day, asStep("after")), "r.")
}

func TestAStreakFromBeforeHjobWatchedIsToldWithItsCount(t *testing.T) {
	s := newSaga(t)
	for _, letter := range healthy + strings.Repeat("f", 30) {
		s.wait(day)
		s.next(letter)
	}
	wantEqual(t, "heard", s.play("U1", "f", day), "A")
	wantEqual(t, "count", s.latest().Details[0], "It has failed 31 times in a row over 30d.")
}

func TestAJobThatOftenFailsIsNewsOnceItFailsWorseThanEver(t *testing.T) {
	s := newSaga(t)
	s.Settings.Alerts.Enabled = false
	s.play("U1", strings.Repeat("fffss", 5)+"sss", 2*day)
	s.Settings.Alerts.Enabled = true
	wantEqual(t, "heard", s.play("U1", "fffffs", day), "...Anr")
}

func TestAStreakGoesOnInTheThreadOfAnEarlierReleasesAlert(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"f", day)
	old := s.latest()
	old.Streak = nil
	s.ledger = Notebook{}
	s.ledger.SaveAlert(old)
	wantEqual(t, "heard", s.play("U1", "fs", day), "nr")
	wantEqual(t, "thread", s.latest().Follows, old.Key)
}

func TestAStreakWhoseThreadIsGoneBeginsAnother(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"fff", day)
	s.ledger.Forget(s.now)
	wantEqual(t, "heard", s.play("U1", "ff", day), "An")
}

func TestABacklogThatIsJudgedNewestFirstEndsInNoFalseAlarm(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy, time.Hour)
	var backlog []*analyzer.Job
	for _, letter := range "fffs" {
		s.wait(time.Hour)
		backlog = append(backlog, s.next(letter))
	}
	s.wait(time.Minute)
	heard := ""
	for _, job := range slices.Backward(backlog) {
		heard += heardBy("U1", s.judge(job))
	}
	wantEqual(t, "heard", heard+s.play("U1", "s", time.Hour), ".A...")
	wantEqual(t, "details", s.decided[0].Details[:2], []string{laterSuccess, "It has failed 3 times in a row over 2h."})
}

func TestAMuteHoldsBackAStreakOnlyWhileItLasts(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"f", day)
	s.Audience.Mutes = []Mute{{Selector: "orders", For: "U1", At: s.now, Until: s.now.Add(60 * time.Hour)}}
	wantEqual(t, "heard", s.play("U1", "fff", day), "..n")
	wantEqual(t, "count", s.latest().Streak.Failures, 4)
}

func TestWhoeverNamesTheKindHearsOfEveryFailure(t *testing.T) {
	cases := []struct {
		name, before, runs string
		every              time.Duration
		change             jobChange
		want, wantOwner    string
	}{
		{name: "a one-off", runs: "f", every: day, want: "A", wantOwner: "."},
		{name: "no successes", runs: "ffgfs", every: day, want: "Anaar", wantOwner: "....."},
		{name: "repeats", before: healthy, runs: "ffffs", every: time.Minute, want: "Annnr", wantOwner: "A...r"},
		{name: "no baseline", runs: "ffsf", every: time.Hour, change: withoutBaseline, want: "Aa.a", wantOwner: "...."},
		{name: "no baseline, a day apart", runs: "ff", every: day, change: withoutBaseline, want: "AA", wantOwner: ".."},
		{name: "a kill is no failure", before: healthy, runs: "k", every: day, want: ".", wantOwner: "."},
	}
	for _, c := range cases {
		if c.change == nil {
			c.change = named("orders")
		}
		for to, want := range map[Recipient]string{"UASKS": c.want, "U1": c.wantOwner, "UPLAIN": c.wantOwner} {
			s := newSaga(t)
			s.Audience.Subscriptions = []Subscription{{Selector: "*", To: "UPLAIN"}}
			s.askForFailures("UASKS")
			s.play(to, c.before, c.every)
			wantEqual(t, c.name+", "+string(to), s.play(to, c.runs, c.every, c.change), want)
		}
	}
}

func TestWhoeverSubscribesInMidStreakGetsAWholeAlertAndAThread(t *testing.T) {
	s := newSaga(t)
	s.play("U1", healthy+"ff", day)
	s.askForFailures("ULATE")
	wantEqual(t, "heard", s.play("ULATE", "ffs", day), "anr")
	wantEqual(t, "heads", s.latest().Heads(), []string{"prod/job_1_0021/failed", "prod/job_1_0023/failed"})
}

func TestEveryFailureThatIsNotSentHasAReason(t *testing.T) {
	cases := []struct {
		before string
		change jobChange
		want   string
	}{
		{want: "once it has succeeded 3 times"},
		{before: "sfsfsfsfs", want: "only 5 of its last 9 runs succeeded"},
		{before: healthy, change: withoutBaseline, want: "its runs cannot be compared"},
		{before: healthy, change: ofUser("nobody"), want: NoRecipient},
	}
	for _, c := range cases {
		s := newSaga(t)
		s.play("U1", c.before, 8*day)
		if c.change == nil {
			c.change = named("orders")
		}
		s.play("U1", "f", 8*day, c.change)
		if got := s.latest().Withheld; !strings.Contains(got, c.want) {
			t.Errorf("withheld because %q, want %q", got, c.want)
		}
	}
}

func TestAFailureBecomesNewsWhenItsHistoryIsFilledIn(t *testing.T) {
	s := newSaga(t)
	s.askForFailures("UASKS")
	failed := s.next('f')
	wantEqual(t, "at first", fates(s.judge(failed)), "failed to UASKS")
	for age := range 5 {
		earlier := s.finished(100+age, time.Minute)
		earlier.Finish = s.now.AddDate(0, 0, -1-age)
		s.record(earlier)
	}
	wantEqual(t, "with history", fates(s.judge(failed)), "failed to U1")
	wantEqual(t, "its count", s.latest().Streak.Failures, 1)
	wantEqual(t, "once more", fates(s.judge(failed)), "")
}
