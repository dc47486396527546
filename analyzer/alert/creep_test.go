package alert

import (
	"slices"
	"testing"
	"time"
)

// grow plays runs that start at regular times, and returns the creep alerts. Took is by the days since the first.
func (s *saga) grow(days int, every time.Duration, took func(day float64) time.Duration) []Alert {
	first := s.now
	for since := time.Duration(0); since < time.Duration(days)*day; since += every {
		duration := took(float64(since) / float64(day))
		s.now = first.Add(since + duration)
		job := s.finished(len(s.jobs)+1, duration, withInput(gigabyte))
		s.record(job)
		s.judge(job)
	}
	return slices.DeleteFunc(slices.Clone(s.decided), func(a Alert) bool { return a.Kind != Creep })
}

// aMinuteADay starts at half an hour, and stops growing on a day.
func aMinuteADay(lastDay float64) func(float64) time.Duration {
	return func(day float64) time.Duration { return time.Duration((30 + min(day, lastDay)) * float64(time.Minute)) }
}

func headlinesOf(alerts []Alert) []string {
	var headlines []string
	for _, a := range alerts {
		headlines = append(headlines, a.At.Format("2 Jan: ")+a.Headline)
	}
	return headlines
}

func TestCreepIsToldAtMostMonthlyAndOnlyForNewGrowth(t *testing.T) {
	const first = "25 Mar: orders has been getting slower: from 33m to 50m in 3 weeks."
	cases := map[float64][]string{
		35: {first},
		120: {
			first,
			"25 Apr: orders has been getting slower: from 50m to 1h 21m in 5 weeks.",
			"5 Jun: orders has been getting slower: from 1h 21m to 2h 2m in 7 weeks.",
		},
	}
	for lastDay, want := range cases {
		creeps := newSaga(t).grow(130, day, aMinuteADay(lastDay))
		wantEqual(t, "headlines", headlinesOf(creeps), want)
		wantEqual(t, "fate", fates(creeps[:1]), "creep to U1")
		wantEqual(t, "details", creeps[0].Details,
			[]string{"None of that is more input: it still reads 1 GB.", "It takes about 7 minutes longer each week."})
	}
}

func TestAnHourlyJobsCreepIsReadFromBeyondItsHistory(t *testing.T) {
	s := newSaga(t)
	s.Audience.Subscriptions = []Subscription{{Selector: "orders", To: "U2", Deadline: "07:00"}}
	creeps := s.grow(28, time.Hour, aMinuteADay(28))
	wantEqual(t, "fates", fates(creeps), "creep to U1 U2")
	wantEqual(t, "no deadline is its own", len(creeps[0].Details), 2)
}

func TestCreepSaysWhenItWillMissItsDeadline(t *testing.T) {
	// It starts at noon UTC, and is told of on the day that it takes 53 minutes.
	cases := []struct {
		deadlines []string
		zone      *time.Location
		want      string
	}{
		{deadlines: []string{"13:35"}, want: "At this rate it will miss its 13:35 deadline in about 6 weeks."},
		{deadlines: []string{"18:00", "12:55"}, want: "At this rate it will miss its 12:55 deadline within a week."},
		{deadlines: []string{"12:30"}, want: "It already ends after its 12:30 deadline."},
		{deadlines: []string{"07:00"}, want: "At this rate it will meet its 07:00 deadline for over a year more."},
		{
			deadlines: []string{"08:35"},
			zone:      time.FixedZone("EST", -5*3600),
			want:      "At this rate it will miss its 08:35 deadline in about 6 weeks.",
		},
	}
	for _, c := range cases {
		s := newSaga(t)
		s.Zone = c.zone
		s.Audience.Subscriptions = []Subscription{{Selector: "billing", To: "U2", Deadline: "12:01"}}
		for _, due := range c.deadlines {
			s.Audience.Subscriptions = append(s.Audience.Subscriptions, Subscription{Selector: "ord*", To: "U2", Deadline: due})
		}
		wantEqual(t, "outlook", theOne(t, Creep, s.grow(25, day, aMinuteADay(25))).Details[2], c.want)
	}
}

func TestWhatOutlivesTheRetention(t *testing.T) {
	old := noon.Add(-10 * day)
	head := Alert{Key: "head", Kind: Failed, At: old}
	creep := Alert{Key: "creep", Kind: Creep, At: old}
	ancient := Alert{Key: "creep", Kind: Creep, At: noon.AddDate(-1, 0, 0)}
	streak := &Streak{Heads: []string{"head"}}
	cases := []struct {
		name          string
		alert, latest Alert
		want          bool
	}{
		{name: "the head of a live thread", alert: head, latest: Alert{At: noon, Streak: streak}, want: true},
		{name: "of a dead one", alert: head, latest: Alert{At: old, Streak: streak}},
		{name: "a reply", alert: Alert{Key: "reply", Kind: Failed}, latest: Alert{At: noon, Streak: streak}},
		{name: "the latest creep", alert: creep, latest: creep, want: true},
		{name: "an earlier creep", alert: creep, latest: Alert{Key: "later"}},
		{name: "growth that is out of sight", alert: ancient, latest: ancient},
	}
	for _, c := range cases {
		wantEqual(t, c.name, c.alert.IsStillNeeded(c.latest, noon), c.want)
	}
}
