package deadline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/hjob-project/hjob/analyzer"
)

var monday = time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)

func timeOfDay(t *testing.T, text string) TimeOfDay {
	t.Helper()
	by, err := ParseTime(text)
	if err != nil {
		t.Fatal(err)
	}
	return by
}

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// jobsOf reads what ran on each of some days from first. A day is runs with commas between them, each as
// "NAME[/STEP] HH:MM DURATION [failed|waits|big]". One that waits does so for as long as it runs.
// A big one reads double.
func jobsOf(t *testing.T, first time.Time, days []string) []Job {
	t.Helper()
	var jobs []Job
	for day, runs := range days {
		for written := range strings.SplitSeq(runs, ",") {
			fields := append(strings.Fields(written), "")
			if len(fields) == 1 {
				continue
			}
			name, run := runOf(t, first.AddDate(0, 0, day), fields)
			i := slices.IndexFunc(jobs, func(job Job) bool { return job.Latest.Series.Name == name })
			if i < 0 {
				i = len(jobs)
				jobs = append(jobs, Job{Latest: &analyzer.Job{Engine: analyzer.MapReduce, Series: analyzer.Series{Name: name}}})
			}
			jobs[i].Runs = slices.Insert(jobs[i].Runs, 0, run)
		}
	}
	return jobs
}

func runOf(t *testing.T, day time.Time, fields []string) (name string, run analyzer.Run) {
	t.Helper()
	duration, err := time.ParseDuration(fields[2])
	if err != nil {
		t.Fatal(err)
	}
	run = analyzer.Run{
		State:    analyzer.Succeeded,
		Submit:   timeOfDay(t, fields[1]).on(dateOf(day), day.Location()),
		Duration: duration,
		Input:    analyzer.Input{Amount: 1e9, Unit: analyzer.InputBytes},
	}
	name, run.Step, _ = strings.Cut(fields[0], "/")
	run.Finish = run.Submit.Add(duration)
	switch fields[3] {
	case "failed":
		run.State = analyzer.Failed
	case "waits":
		run.Finish = run.Finish.Add(duration)
	case "big":
		run.Input.Amount *= 2
	}
	return name, run
}

func noLoad(analyzer.Run) *analyzer.Job { return nil }

var (
	stateNames  = []string{"not due", "on time", "at risk", "passed", "met", "ended late"}
	reasonNames = []string{"too long", "slow", "more input", "started late", "stalled", "waiting", "failed", "not started"}
)

// storyOf looks at a turn every five minutes. It returns the first warning, if there is one, and how the turn ended.
func storyOf(turn *Turn) string {
	const interval = 5 * time.Minute
	var warning string
	var o Outlook
	for now := turn.due.Add(-23 * time.Hour); now.Before(turn.due.Add(12 * time.Hour)); now = now.Add(interval) {
		o = turn.Outlook(now, now.Add(interval))
		if warning == "" && o.State == AtRisk {
			warning = fmt.Sprintf("%s %s %s; ", now.Format("15:04"), o.Holder.Latest.Series.Name, reasonNames[o.Holder.Reason])
		}
	}
	if o.State == Met || o.State == EndedLate {
		return warning + stateNames[o.State] + " " + o.End.Format("15:04")
	}
	return warning + stateNames[o.State]
}
