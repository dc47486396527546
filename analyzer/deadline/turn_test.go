package deadline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// hourly is a day's runs of the job "a", apart from those of some hours.
func hourly(minute int, duration string, skipped ...int) string {
	var runs []string
	for hour := range hoursPerDay {
		if !slices.Contains(skipped, hour) {
			runs = append(runs, fmt.Sprintf("a %02d:%02d %s", hour, minute, duration))
		}
	}
	return strings.Join(runs, ",")
}

func TestWhenADeadlineIsWarnedOfAndHowItEnds(t *testing.T) {
	const (
		nightly  = "a 03:00 2h"
		pipeline = "a 01:00 1h, b 02:05 2h, c 04:10 1h"
		script   = "s/x 03:00 1h, s/y 04:01 1h, s/z 05:02 1h"
		imported = "s 03:00 1h, s 04:01 1h, s 05:02 1h"
	)
	// Three weeks of usual days come before the last days. The deadline is that of the very last.
	for _, c := range []struct{ name, by, usual, last, want string }{
		{"a usual day", "07:00", nightly, nightly, "met 05:00"},
		{"slower, and in time", "07:00", nightly, "a 03:00 2h20m", "met 05:20"},
		{"far slower", "07:00", nightly, "a 03:00 6h", "06:40 a slow; ended late 09:00"},
		{"late, and in time", "07:00", nightly, "a 04:45 2h", "met 06:45"},
		{"too late", "07:00", nightly, "a 07:30 2h", "05:05 a not started; ended late 09:30"},
		{"never", "07:00", nightly, "", "05:05 a not started; passed"},
		{"in the queue", "07:00", nightly, "a 03:00 3h waits", "05:05 a waiting; ended late 09:00"},
		{"a retry fits", "07:00", nightly, "a 03:00 1h failed, a 04:30 2h", "met 06:30"},
		{"no retry comes", "07:00", nightly, "a 03:00 1h failed", "05:05 a failed; passed"},
		{"a rerun after success", "07:00", nightly, nightly + ", a 06:00 2h failed", "met 05:00"},
		{"by hand the night before", "07:00", nightly, nightly + ", a 22:00 2h|a 03:00 6h", "06:40 a slow; ended late 09:00"},
		{"never in time", "07:00", "a 03:00 5h", "a 03:00 5h", "03:00 a too long; ended late 08:00"},
		{"from the night before", "07:00", "a 23:00 6h", "a 23:00 6h|", "met 05:00"},
		{"missing since then", "07:00", "a 23:00 6h", "|", "01:05 a not started; passed"},
		{"just after midnight", "00:30", "a 22:00 2h", "a 23:00 2h|", "22:35 a not started; ended late 01:00"},
		{"for the next morning", "07:00", "a 09:00 2h", "a 09:00 2h|", "met 11:00"},

		{"hourly", "07:00", hourly(0, "20m"), hourly(0, "20m", 3), "met 06:20"},
		{"hourly, the last missing", "07:00", hourly(0, "20m"), hourly(0, "20m", 6), "06:45 a not started; ended late 07:20"},
		{"hourly, across the deadline", "07:00", hourly(50, "20m"), hourly(50, "20m"), "met 06:10"},
		{"back to back", "07:00", hourly(0, "55m"), hourly(0, "55m", 2), "met 06:55"},
		{"twice a day", "07:00", nightly + ", a 15:00 2h", "a 15:00 2h", "05:05 a not started; ended late 17:00"},

		{"a usual pipeline", "07:00", pipeline, pipeline, "met 05:10"},
		{"its first step is slow", "07:00", pipeline, "a 01:00 4h, b 05:05 2h, c 07:10 1h", "03:45 a slow; ended late 08:10"},
		{"its first is missing", "07:00", pipeline, "", "02:55 a not started; passed"},
		{"its second fails", "07:00", pipeline, "a 01:00 1h, b 02:05 1h failed", "04:00 b failed; passed"},
		{"its last is missing", "07:00", pipeline, "a 01:00 1h, b 02:05 2h", "06:05 c not started; passed"},
		{"it always ends late", "04:00", pipeline, pipeline, "01:00 a too long; ended late 05:10"},
		{"an experiment fails", "07:00", pipeline, pipeline + ", new 02:00 1m failed", "met 05:10"},
		{"side by side", "07:00", "a 03:00 2h, b 03:00 3h", "a 03:00 2h30m, b 03:00 3h", "met 06:00"},
		{"at set hours", "07:00", "a 01:00 1h, b 03:00 3h", "a 01:00 4h, b 03:00 3h", "met 06:00"},

		{"a script", "07:00", script, "s/x 03:00 3h, s/y 06:01 1h, s/z 07:02 1h", "04:50 s slow; ended late 08:02"},
		{"it stops half way", "07:00", script, "s/x 03:00 1h, s/y 04:01 1h", "06:05 s not started; passed"},
		{"it skips a step", "07:00", script, "s/x 03:00 1h, s/z 04:02 1h", "met 05:02"},
		{"a query has changed", "07:00", script, "s/x 03:00 1h, s/new 04:01 1h, s/z 05:02 1h", "met 06:02"},
		{"it was imported", "07:00", imported, script, "met 06:02"},
		{"it has no labels", "07:00", imported, "s 03:00 1h, s 04:01 1h", "06:05 s not started; passed"},
	} {
		days := append(slices.Repeat([]string{c.usual}, 21), strings.Split(c.last, "|")...)
		by := timeOfDay(t, c.by)
		due := by.Next(monday.AddDate(0, 0, len(days)-1), time.UTC)
		if got := storyOf(New(by, time.UTC, jobsOf(t, monday, days), noLoad).Turn(due)); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestShortHistoriesAndDaysOff(t *testing.T) {
	const (
		nightly = "a 03:00 2h"
		twice   = nightly + ", a 05:01 1h"
		big     = "a 03:00 5h big"
	)
	drifted := strings.Repeat("a 07:30 20m|", 20) + "a 07:30 20m"
	week := strings.Repeat(nightly+"|", 5) + "||"
	nights := strings.Repeat("a 23:00 2h|", 5) + "||"
	for _, c := range []struct{ name, days, want string }{
		{"the first run", nightly, "met 05:00"},
		{"a long first run", "a 03:00 5h", "06:50 a too long; ended late 08:00"},
		{"one run makes no habit", nightly + "|", "not due"},
		{"two do", nightly + "|" + nightly + "|", "05:05 a not started; passed"},
		{"Saturday", week + strings.Repeat(nightly+"|", 5), "not due"},
		{"Monday", week + week, "05:05 a not started; passed"},
		{"Monday, for a job of working nights", nights + nights, "not due"},
		{"Tuesday, for that job", nights + nights + "|", "05:05 a not started; passed"},
		{"more input", strings.Repeat("a 03:00 3h|"+big+"|", 10) + big, "03:00 a more input; ended late 08:00"},
		{"a start that has drifted", strings.Repeat("a 06:00 20m|", 10) + drifted, "06:50 a not started; ended late 07:50"},
		{"moved to the evening before", week + week + nightly + ", a 20:00 2h|a 20:00 2h|a 20:00 2h|", "met 22:00"},
		{"late twice is no move", week + week + "a 20:00 2h|a 20:00 2h|a 20:00 2h|", "05:05 a not started; passed"},
		{"nor is one rerun", week + week + nightly + ", a 20:00 2h|" + nightly + "|", "05:05 a not started; passed"},
		{"two in a row, by chance", week + twice + "|" + twice + "|" + nightly, "met 05:00"},
	} {
		days := strings.Split(c.days, "|")
		by := timeOfDay(t, "07:00")
		due := by.Next(monday.AddDate(0, 0, len(days)-1), time.UTC)
		if got := storyOf(New(by, time.UTC, jobsOf(t, monday, days), noLoad).Turn(due)); got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestTheTallyAcrossDaylightSaving(t *testing.T) {
	berlin := zoneNamed(t, "Europe/Berlin")
	for _, c := range []struct {
		name, by, run string
		first         time.Time
		missed        int
	}{
		{"a short night", "07:00", "a 01:00 5h30m", time.Date(2026, 3, 15, 0, 0, 0, 0, berlin), 1},
		{"a skipped deadline", "02:30", "a 00:30 1h", time.Date(2026, 3, 15, 0, 0, 0, 0, berlin), 0},
		{"a repeated deadline", "02:30", "a 00:30 1h", time.Date(2026, 10, 11, 0, 0, 0, 0, berlin), 0},
		{"a scheduler on UTC", "07:00", "a 03:00 2h30m", time.Date(2026, 3, 15, 0, 0, 0, 0, time.UTC), 7},
	} {
		const days = 21
		jobs := jobsOf(t, c.first, slices.Repeat([]string{c.run}, days))
		known := Horizon{Starts: jobs[0].Runs[0].Submit, Ends: jobs[0].Runs[0].Finish}
		tally := New(timeOfDay(t, c.by), berlin, jobs, noLoad).Tally(time.Time{}, known)
		if tally.Missed != c.missed || tally.Met != days-c.missed {
			t.Errorf("%s: met %d and missed %d, want %d missed", c.name, tally.Met, tally.Missed, c.missed)
		}
	}
}

func TestProgressAndStallsOfALiveRun(t *testing.T) {
	const days = 21
	start := monday.AddDate(0, 0, days).Add(3 * time.Hour)
	// It usually runs from 03:00 to 05:00, and its maps take three quarters of that.
	usual := &analyzer.Job{Start: start, Finish: start.Add(2 * time.Hour)}
	usual.Maps.Finish = start.Add(90 * time.Minute)
	for _, c := range []struct {
		name         string
		engine       analyzer.Engine
		isNew        bool
		ran, stalled time.Duration
		progress     float64
		want         string
	}{
		{name: "maps done on time", ran: 90 * time.Minute, progress: 0.5, want: "on time"},
		{name: "a third of the pace", ran: 90 * time.Minute, progress: 0.2, want: "at risk: slow, 08:46"},
		{name: "slow, and nearly done", ran: 225 * time.Minute, progress: 0.93, want: "on time"},
		{name: "Spark's figure is fixed", engine: analyzer.Spark, ran: time.Hour, progress: 0.1, want: "on time"},
		{name: "a short stall", ran: 80 * time.Minute, stalled: 20 * time.Minute, progress: 0.35, want: "on time"},
		{
			name: "a long one", ran: 135 * time.Minute, stalled: 75 * time.Minute, progress: 0.35,
			want: "at risk: stalled, 07:30",
		},
		{name: "a first run, at speed", isNew: true, ran: time.Hour, progress: 0.3, want: "on time"},
		{name: "a first run that crawls", isNew: true, ran: time.Hour, progress: 0.1, want: "at risk: too long, 20:19"},
	} {
		now := start.Add(c.ran)
		job := &analyzer.Job{Engine: analyzer.MapReduce, State: analyzer.Running, Start: start}
		if c.engine != "" {
			job.Engine = c.engine
		}
		job.Live.Progress = c.progress
		jobs := jobsOf(t, monday, slices.Repeat([]string{"a 03:00 2h"}, days))
		if c.isNew {
			jobs[0].Runs = nil
		}
		clock := analyzer.Progress{Since: now.Add(-c.stalled), Sampled: now}
		jobs[0].Live = []Live{{Job: job, Progress: clock, Stalled: c.stalled > 0}}
		pipeline := New(timeOfDay(t, "07:00"), time.UTC, jobs, func(analyzer.Run) *analyzer.Job { return usual })
		o := pipeline.Turn(start.Add(4*time.Hour)).Outlook(now, now.Add(time.Minute))
		got := stateNames[o.State]
		if o.State == AtRisk {
			got += ": " + reasonNames[o.Holder.Reason] + ", " + o.End.Round(time.Minute).Format("15:04")
		}
		if got != c.want {
			t.Errorf("%s: %q, want %q", c.name, got, c.want)
		}
	}
}

func TestImportedRunsCountForTheClusterThatTheirJobRunsOn(t *testing.T) {
	jobs := jobsOf(t, monday, []string{"a 03:00 1h, b 03:00 1h", "a 03:00 1h"})
	jobs[0].Runs[0].Cluster = "second"
	split := ByCluster(jobs, "first")
	if len(split["first"]) != 1 || len(split["second"]) != 1 || len(split["second"][0].Runs) != 2 {
		t.Errorf("split into %v", split)
	}
}
