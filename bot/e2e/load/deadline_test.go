//go:build load

package load

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/bot/e2e/fleet"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// The targets, in percent.
const (
	leastWarned  = 90
	mostNeedless = 20
)

const unscoredRuns = 10

// allowance is a way to choose how long a job may take, from all its durations, oldest first.
type allowance struct {
	name string
	of   func([]time.Duration) time.Duration
}

// The multiples are what an owner might set after ten runs. Jobs that grow or double later come to miss those on most
// days, which is easy to foresee. The percentiles are chosen with hindsight, so that misses stay rare and narrow.
var allowances = []allowance{timesUsual(1.25), timesUsual(2), percentile(90), percentile(98)}

func timesUsual(times float64) allowance {
	return allowance{name: fmt.Sprintf("%gx usual", times), of: func(durations []time.Duration) time.Duration {
		return time.Duration(times * float64(medianOf(durations[:unscoredRuns])))
	}}
}

func percentile(percent int) allowance {
	return allowance{name: fmt.Sprintf("percentile %d", percent), of: func(durations []time.Duration) time.Duration {
		slices.Sort(durations)
		return durations[len(durations)*percent/100]
	}}
}

// deadlineFor returns the time from each run's start to its deadline, which is rounded up to five minutes.
func deadlineFor(runs []fleet.Run, allowed allowance) time.Duration {
	const round = 5 * time.Minute
	var durations []time.Duration
	for _, run := range runs {
		durations = append(durations, run.Job.Finish.Sub(run.Job.Start))
	}
	start := runs[0].Job.Start
	return start.Add(min(allowed.of(durations), 23*time.Hour) + round - 1).Truncate(round).Sub(start)
}

func medianOf(durations []time.Duration) time.Duration {
	if len(durations) == 0 {
		return 0
	}
	slices.Sort(durations)
	return durations[len(durations)/2]
}

// deadlineScore counts runs by whether they missed their deadline, and whether that was warned of before it.
type deadlineScore struct {
	runs, misses, needless int
	notices                []time.Duration // of the misses that were warned of
}

// add takes the zero time for a run that brought no warning.
func (s *deadlineScore) add(job *analyzer.Job, due, warned time.Time) {
	s.runs++
	inTime := !warned.IsZero() && warned.Before(due)
	missed := job.Finish.After(due)
	if missed {
		s.misses++
	}
	switch {
	case inTime && missed:
		s.notices = append(s.notices, due.Sub(warned))
	case inTime:
		s.needless++
	}
}

func (s *deadlineScore) check(t *testing.T, how string) {
	t.Helper()
	warned := 100 * float64(len(s.notices)) / float64(s.misses)
	needless := 100 * float64(s.needless) / float64(s.needless+len(s.notices))
	notice := medianOf(s.notices)
	short, _ := slices.BinarySearch(s.notices, 10*time.Minute)
	t.Logf("%s: %d of %d missed; %.1f%% warned of, %.1f%% of all 10 minutes ahead; %.1f%% needless; median notice %s",
		how, s.misses, s.runs, warned, 100*float64(len(s.notices)-short)/float64(s.misses), needless,
		units.Duration(notice))
	if warned < leastWarned || needless > mostNeedless {
		t.Errorf("%s misses a target", how)
	}
}

// From history alone, as a person would try it: import, subscribe --by, backtest.
func TestDeadlinesInABacktestOfTheFleet(t *testing.T) {
	generated := fleet.Generate(*firstSeed)
	var jobs []*analyzer.Job
	for _, run := range slices.Concat(generated...) {
		jobs = append(jobs, run.Job)
	}
	var csv strings.Builder
	if err := files.WriteCSV(&csv, jobs); err != nil {
		t.Fatal(err)
	}
	s := rig.NewSite(t, "", "")
	s.Run("import", s.Write("generated.csv", csv.String()))

	for _, allowance := range allowances {
		for _, runs := range generated {
			by := runs[0].Job.Start.Add(deadlineFor(runs, allowance)).Format("15:04")
			s.Run("subscribe", runs[0].Job.Name, "--by", by, "--channel", rig.General)
		}
		began := time.Now()
		warnings := backtestWarnings(s)
		took := time.Since(began)

		var score deadlineScore
		for _, runs := range generated {
			allowed := deadlineFor(runs, allowance)
			for _, run := range runs[unscoredRuns:] {
				due := run.Job.Start.Add(allowed)
				score.add(run.Job, due, warnings[run.Job.ID.String()])
			}
		}
		if at, found := warnings[""]; found {
			t.Errorf("at %s a job that starts every day was said not to have started", at)
		}
		score.check(t, fmt.Sprintf("history alone, %s, in %s", allowance.name, took.Round(time.Second)))
	}
}

// backtestWarnings returns when each run's late alert would have been sent. One about no run is under "".
func backtestWarnings(s *rig.Site) map[string]time.Time {
	var result struct {
		Alerts []struct {
			JobID  string `json:"job_id"`
			At     int64  `json:"at_ms"`
			Kind   alert.Kind
			Thread bool
		}
	}
	s.JSON(&result, "backtest")
	warnings := map[string]time.Time{}
	for _, a := range result.Alerts {
		if a.Kind == alert.Late && !a.Thread {
			warnings[a.JobID] = time.UnixMilli(a.At)
		}
	}
	return warnings
}

// course is a generated account of how a run's progress goes, which the fleet itself does not have.
//
// A job's maps take 30% to 90% of its time, and a run's share is off that by 10% (log-normal). Progress within each
// phase is the share of the phase's time raised to a power, which is 1 give or take 20%. A slowed run goes at its
// normal pace until a moment that is uniform over that normal time, and loses all of its extra time from there on.
type course struct {
	job            *analyzer.Job
	mapShare, bend float64
	slowedBy       float64 // 1 for a healthy run
	slowsAt        float64 // a share of its normal time
}

func newCourse(run fleet.Run, jobsMapShare float64, random *rand.Rand) course {
	c := course{
		job:      run.Job,
		mapShare: min(jobsMapShare*math.Exp(0.1*random.NormFloat64()), 0.98),
		bend:     math.Exp(0.2 * random.NormFloat64()),
		slowedBy: 1,
		slowsAt:  random.Float64(),
	}
	if run.Slowed {
		c.slowedBy = 2 * math.Pow(2.5, random.Float64()) // drawn again: the fleet does not keep it
	}
	c.job.Maps.Finish = c.job.Start.Add(time.Duration(c.mapShare * float64(c.job.Run().Duration)))
	return c
}

// at returns the run as the watcher would see it.
func (c course) at(now time.Time) *analyzer.Job {
	done := c.slowedBy * float64(now.Sub(c.job.Start)) / float64(c.job.Run().Duration)
	if done > c.slowsAt {
		done = c.slowsAt + (done-c.slowsAt)*(1-c.slowsAt)/(c.slowedBy-c.slowsAt)
	}
	maps := math.Pow(min(done/c.mapShare, 1), c.bend)
	reduces := math.Pow(max(done-c.mapShare, 0)/(1-c.mapShare), c.bend)
	live := *c.job
	live.State = analyzer.Running
	live.Finish = time.Time{}
	live.Maps = analyzer.Phase{Progress: maps}
	live.Input.Amount = int64(maps * float64(c.job.Input.Amount))
	live.Live.Progress = 0.05 + 0.45*maps + 0.45*reduces
	return &live
}

// With progress, by the calls that the watcher makes at each pass. That is costly, so a tenth of the runs are scored.
func TestDeadlinesOnTheFleetWithProgress(t *testing.T) {
	const oneIn = 10
	random := rand.New(rand.NewPCG(*firstSeed, 1))
	scores := make([]deadlineScore, len(allowances))
	for _, runs := range fleet.Generate(*firstSeed) {
		jobsMapShare := 0.3 + 0.6*random.Float64()
		stored := map[analyzer.JobID]*analyzer.Job{}
		var history []analyzer.Run
		for i, run := range runs {
			run.Job.Series.Name = run.Job.Name
			c := newCourse(run, jobsMapShare, random)
			if i >= unscoredRuns && random.IntN(oneIn) == 0 {
				for a, allowance := range allowances {
					due := run.Job.Start.Add(deadlineFor(runs, allowance))
					phase := time.Duration(random.Int64N(int64(time.Minute)))
					scores[a].add(run.Job, due, firstWarning(t, c, due, phase, history, stored))
				}
			}
			stored[run.Job.ID] = run.Job
			history = slices.Insert(history, 0, run.Job.Run())
		}
	}
	for a, allowance := range allowances {
		scores[a].check(t, fmt.Sprintf("with progress, %s", allowance.name))
	}
}

// firstWarning passes every minute over a run, and returns when its deadline was first at risk, or the zero time.
func firstWarning(
	t *testing.T, c course, due time.Time, phase time.Duration,
	history []analyzer.Run, stored map[analyzer.JobID]*analyzer.Job,
) time.Time {
	by, err := deadline.ParseTime(due.Format("15:04"))
	if err != nil {
		t.Fatal(err)
	}
	// The turn keeps the live job by reference, so what it learned from history serves for every pass.
	live := c.at(c.job.Start)
	jobs := []deadline.Job{{Latest: c.job, Runs: history, Live: []deadline.Live{{Job: live}}}}
	turn := deadline.New(by, time.UTC, jobs, func(run analyzer.Run) *analyzer.Job { return stored[run.ID] }).Turn(due)
	for now := c.job.Start.Add(phase); now.Before(c.job.Finish) && now.Before(due); now = now.Add(time.Minute) {
		*live = *c.at(now)
		if turn.Outlook(now, now.Add(time.Minute)).State == deadline.AtRisk {
			return now
		}
	}
	return time.Time{}
}
