package alert

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	aWeek = 7 * units.Day
	// creepWindow is the longest month.
	creepWindow = 31 * units.Day
)

// creepAlert says that the job of a successful run has become half as slow again, over weeks.
func (d *Decider) creepAlert(o Observation, ledger Ledger, now time.Time) (Candidate, bool) {
	if !isDueACreepCheck(o) {
		return Candidate{}, false
	}
	c := newCandidate(Creep, o.Job, now, "")
	c.Topic = scriptTopic(o.Job, Creep)
	d.route(&c)
	var since time.Time
	if earlier, found := ledger.LatestAlert(c.Topic); found && !c.reachesFirstListeners(earlier) {
		if c.apartFrom(earlier) < creepWindow {
			return Candidate{}, false
		}
		// The week that ended that growth is where any more of it starts.
		since = earlier.At.Add(-aWeek)
	}
	creep, isCreeping := baseline.Creeping(o.Job, d.runsUpTo(o), since)
	if !isCreeping {
		return Candidate{}, false
	}

	c.Headline = c.subject() + " has been getting slower: " + creep.Rise() + "."
	c.Details = append([]string{creep.InputSentence()}, d.creepOutlook(o, creep)...)
	c.Action = creepAction(creep)
	d.applySettingsAndMutes(&c.Alert, o.Job)
	return c, true
}

// isDueACreepCheck picks a step's first success of each day, since the check reads months of runs.
func isDueACreepCheck(o Observation) bool {
	previous := slices.IndexFunc(o.History, func(run analyzer.Run) bool { return run.State == analyzer.Succeeded })
	if previous < 0 || o.History[previous].Finish.Truncate(units.Day).Equal(o.Job.Finish.Truncate(units.Day)) {
		return false
	}
	// Creep must add at least LeastExcess, so the runs of a shorter job need not be read.
	isLongEnough := func(run analyzer.Run) bool { return run.Duration > baseline.LeastExcess }
	return slices.ContainsFunc(o.History[:min(len(o.History), recentRuns)], isLongEnough)
}

// runsUpTo yields the runs before an observed one. Its history is enough, unless the job runs so often that a
// baseline's worth of runs is only days.
func (d *Decider) runsUpTo(o Observation) iter.Seq[analyzer.Run] {
	reach := o.Job.Finish.Sub(o.History[len(o.History)-1].Finish)
	isAllThereIs := len(o.History) < baseline.Window
	if d.RunsBefore == nil || isAllThereIs || reach >= baseline.CreepLookback {
		return slices.Values(o.History)
	}
	return d.RunsBefore(o.Job.Series.Name, o.Job.Finish)
}

func creepAction(creep baseline.Creep) string {
	const most = 0.5
	if share, _ := creep.InputShare(); share > most {
		return "Check that it reads only what it needs. If it does, give it more tasks, or start it earlier."
	}
	return "Compare this run with an early one, and look for what has grown: small files, a joined table, or skew."
}

// creepOutlook gives the rate, and when that will make the job miss the nearest of its deadlines.
func (d *Decider) creepOutlook(o Observation, creep baseline.Creep) []string {
	rate := fmt.Sprintf("It takes %s longer each week.", units.About(creep.PerWeek))
	due, allowed, hasDeadline := d.tightestDeadline(o)
	if !hasDeadline {
		return []string{rate}
	}
	// The usual duration is that of the middle of the last week.
	spare := allowed - creep.After - creep.PerWeek/2
	weeksLeft := float64(spare) / float64(creep.PerWeek)
	const weeksPerYear = 52
	var outlook string
	switch {
	case allowed < creep.After:
		outlook = "It already ends after its %s deadline."
	case weeksLeft < 1:
		outlook = "At this rate it will miss its %s deadline within a week."
	case weeksLeft > weeksPerYear:
		outlook = "At this rate it will meet its %s deadline for over a year more."
	default:
		weeks := units.Plural(int(math.Round(weeksLeft)), "week")
		outlook = "At this rate it will miss its %s deadline in about " + weeks + "."
	}
	return []string{rate, fmt.Sprintf(outlook, due)}
}

// tightestDeadline returns the deadline that leaves the job least time from its usual start, and that time.
func (d *Decider) tightestDeadline(o Observation) (due deadline.TimeOfDay, allowed time.Duration, found bool) {
	starts := recentStarts(o)
	for _, s := range d.Audience.Subscriptions {
		if s.Deadline == "" || !s.Selector.Matches(o.Job) || len(starts) == 0 {
			continue
		}
		by, err := deadline.ParseTime(s.Deadline)
		if err != nil {
			continue // subscribe saves no such thing
		}
		var times []time.Duration
		for _, start := range starts {
			times = append(times, by.Next(start, cmp.Or(d.Zone, time.UTC)).Sub(start))
		}
		slices.Sort(times)
		if usual := times[len(times)/2]; !found || usual < allowed {
			due = by
			allowed = usual
			found = true
		}
	}
	return due, allowed, found
}

// recentStarts returns when the latest successful runs started. It returns nothing for a job that runs many times a
// day, since no one of its runs is the one that a daily deadline waits for.
func recentStarts(o Observation) []time.Time {
	const most = 7
	starts := []time.Time{o.Job.Start}
	for _, run := range o.History {
		if run.State == analyzer.Succeeded && run.Duration > 0 && len(starts) < most {
			starts = append(starts, run.Finish.Add(-run.Duration))
		}
	}
	const shortestDailyGap = 16 * time.Hour // on average
	gaps := time.Duration(len(starts) - 1)
	if starts[0].Sub(starts[len(starts)-1]) < gaps*shortestDailyGap {
		return nil
	}
	return starts
}
