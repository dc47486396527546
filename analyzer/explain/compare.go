package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Part is one reason for the difference between two runs.
type Part struct {
	Reason string        // input, queue-wait, containers, straggler, retries, setting, splits, task-speed or unexplained
	Time   time.Duration // what it added to the first run; negative when it saved time
	Detail string        // a clause
}

// Change is a tuning setting that two runs have differently.
type Change struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Other string `json:"other"`
}

// Comparison explains a run against another.
type Comparison struct {
	Difference time.Duration // from submission to finish; positive when the run took longer than the other
	Parts      []Part        // the largest in the direction of the difference first
	Changes    []Change
}

// UsualRun picks the recent successful run whose duration is nearest the usual one.
func UsualRun(history []analyzer.Run) (analyzer.Run, bool) {
	usual, recent := baseline.Usual(history)
	var best analyzer.Run
	for _, run := range history {
		if run.State == analyzer.Succeeded && run.Duration > 0 && recent > 0 {
			if recent--; best.Duration == 0 || (run.Duration-usual).Abs() < (best.Duration-usual).Abs() {
				best = run
			}
		}
	}
	return best, best.Duration > 0
}

// Compare splits the difference in time between two runs into parts that add up to it.
// It reports false unless both durations are known.
func Compare(job, other *analyzer.Job, now time.Time) (Comparison, bool) {
	took, ok := job.Duration(now)
	otherTook, otherOK := other.Duration(now)
	if !ok || !otherOK {
		return Comparison{}, false
	}
	c := Comparison{Difference: took - otherTook, Changes: changes(job, other)}
	wait, ok := job.Wait(now)
	if otherWait, otherOK := other.Wait(now); ok && otherOK {
		c.Difference += wait - otherWait
		c.add("queue-wait", wait-otherWait, "it waited %s to start, against %s", units.Duration(wait), units.Duration(otherWait))
	}
	growth := inputGrowth(job, other)
	if job.Maps.Times.Count > 0 && other.Maps.Times.Count > 0 && !job.State.Live() && !other.State.Live() {
		c.comparePhase(analyzer.Map, job, other, growth)
		c.comparePhase(analyzer.Reduce, job, other, growth)
	} else {
		c.compareTotals(job, other, growth, took, otherTook)
	}
	rest := c.Difference
	for _, part := range c.Parts {
		rest -= part.Time
	}
	c.add("unexplained", rest, "nothing that was recorded accounts for this part")

	noise := max(c.Difference.Abs()/20, time.Second)
	c.Parts = slices.DeleteFunc(c.Parts, func(part Part) bool { return part.Time.Abs() < noise })
	slices.SortStableFunc(c.Parts, func(a, b Part) int {
		if c.Difference < 0 {
			return cmp.Compare(a.Time, b.Time)
		}
		return cmp.Compare(b.Time, a.Time)
	})
	return c, true
}

// add joins the maps' and the reducers' shares of the input into one part.
func (c *Comparison) add(reason string, d time.Duration, detail string, args ...any) {
	if i := slices.IndexFunc(c.Parts, func(p Part) bool { return p.Reason == reason }); i >= 0 && reason == "input" {
		c.Parts[i].Time += d
		return
	}
	c.Parts = append(c.Parts, Part{reason, d, fmt.Sprintf(detail, args...)})
}

func (c *Comparison) addInput(d time.Duration, job, other *analyzer.Job) {
	c.add("input", d, "it read %s, against %s", job.Input.Describe(), other.Input.Describe())
}

// inputGrowth is 1 when the two inputs cannot be compared.
func inputGrowth(job, other *analyzer.Job) float64 {
	if job.Input.Unit == "" || job.Input.Unit != other.Input.Unit || job.Input.Amount <= 0 || other.Input.Amount <= 0 {
		return 1
	}
	return float64(job.Input.Amount) / float64(other.Input.Amount)
}

// shape models a phase's wall time as work / width + straggler + retries + idle.
type shape struct {
	work, width              float64 // seconds of successful tasks, and how many ran at once
	straggler, retries, idle float64
}

func shapeOf(job *analyzer.Job, kind analyzer.TaskKind) shape {
	p, ready := job.Phase(kind), job.Start
	if kind == analyzer.Reduce {
		ready = job.Maps.Finish
	}
	if p.Times.Count == 0 || ready.IsZero() {
		return shape{width: 1}
	}
	s := shape{work: float64(p.Times.Mean) * float64(p.Times.Count) / 1000, width: float64(max(p.Width, 1))}
	if p.Start.After(ready) {
		s.idle = p.Start.Sub(ready).Seconds()
	}
	wall := p.Finish.Sub(ready).Seconds() - s.idle
	excess := float64(p.Times.Max-p.Times.Median) / 1000
	if p.Slowest != nil && p.FailedAttempts > 0 {
		if last := p.Slowest.Last(); last != nil && last.Start > p.Slowest.Start {
			s.retries = min(float64(last.Start-p.Slowest.Start)/1000, float64(p.Times.Max)/1000)
		}
	}
	// The slowest task's excess is its own part, not the phase's work.
	own := max(excess, s.retries)
	s.work = max(s.work-own, 0)
	tail := min(own, max(wall-s.work/s.width, 0))
	s.retries = min(s.retries, tail)
	s.straggler = tail - s.retries
	// What is left shows how many tasks really ran at once, on average.
	if busy := wall - tail; busy > 0 && s.work > 0 {
		s.width = s.work / busy
	}
	return s
}

func seconds(s float64) time.Duration {
	return time.Duration(s * float64(time.Second)).Round(time.Millisecond)
}

// comparePhase changes one thing at a time, from the other run towards this one: input, speed, width, the tail.
func (c *Comparison) comparePhase(kind analyzer.TaskKind, job, other *analyzer.Job, growth float64) {
	a, b := shapeOf(job, kind), shapeOf(other, kind)
	p, o, noun := job.Phase(kind), other.Phase(kind), kind.Noun()
	// More input explains no more work than there was.
	grown := min(max(b.work*growth, min(a.work, b.work)), max(a.work, b.work))
	c.addInput(seconds((grown-b.work)/b.width), job, other)
	speed, width := seconds((a.work-grown)/b.width), seconds(a.work/a.width-a.work/b.width)
	var changed []string
	for _, change := range c.Changes {
		if affects(change.Key, kind) {
			changed = append(changed, fmt.Sprintf("%s is %s, against %s", change.Key, cmp.Or(change.Value, "unset"), cmp.Or(change.Other, "unset")))
		}
	}
	settings, otherSplits := strings.Join(changed[:min(len(changed), 3)], "; "), kind == analyzer.Map && resplit(job, other, growth)
	switch {
	case kind == analyzer.Reduce && p.Total != o.Total && (growth == 1 || p.Total > o.Total != (growth > 1) || speed+width > 0 == (p.Total < o.Total)):
		c.add("setting", speed+width, "it had %s, against %d (mapreduce.job.reduces)", units.Plural(p.Total, noun), o.Total)
	case otherSplits && len(changed) > 0:
		c.add("setting", speed+width, "it had %s, against %d, and %s", units.Plural(p.Total, noun), o.Total, settings)
	case otherSplits:
		c.add("splits", speed+width, "its input was split among %s, against %d", units.Plural(p.Total, noun), o.Total)
	default:
		// More tasks at a time on the same machines are each slower: only what is left over is news.
		if opposed := speed > 0 != (width > 0); opposed && speed.Abs() > width.Abs() {
			speed, width = speed+width, 0
		} else if opposed {
			speed, width = 0, speed+width
		}
		if len(changed) > 0 {
			c.add("setting", speed, "its %ss did the same work at another speed, and %s", noun, settings)
		} else {
			c.add("task-speed", speed, "its median %s took %s, against %s", noun, units.Duration(seconds(float64(p.Times.Median)/1000)), units.Duration(seconds(float64(o.Times.Median)/1000)))
		}
		c.add("containers", width, "it ran %s %ss at a time, against %s", units.Decimal(a.width), noun, units.Decimal(b.width))
	}
	c.add("queue-wait", seconds(a.idle-b.idle), "its first %s waited %s for a container, against %s", noun, units.Duration(seconds(a.idle)), units.Duration(seconds(b.idle)))
	c.add("retries", seconds(a.retries-b.retries), "%s failed, against %d", units.Plural(p.FailedAttempts, kind.String()+" attempt"), o.FailedAttempts)
	slowest := "its slowest " + noun
	if p.Slowest != nil && p.Slowest.Host() != "" {
		slowest += ", on " + p.Slowest.Host() + ","
	}
	c.add("straggler", seconds(a.straggler-b.straggler), "%s ran %s longer than its median one, against %s", slowest,
		units.Duration(seconds(float64(p.Times.Max-p.Times.Median)/1000)), units.Duration(seconds(float64(o.Times.Max-o.Times.Median)/1000)))
}

// resplit reports whether a map's share of the input has at least halved or doubled, so that the two runs' maps are not alike.
func resplit(job, other *analyzer.Job, growth float64) bool {
	share := growth * float64(other.Maps.Total) / float64(max(job.Maps.Total, 1))
	return job.Input.Unit != "" && job.Input.Unit == other.Input.Unit && job.Maps.Total != other.Maps.Total && (share <= 0.5 || share >= 2)
}

func affects(key string, kind analyzer.TaskKind) bool {
	mapsOnly := strings.Contains(key, ".map.") && !strings.Contains(key, "compress") || strings.Contains(key, "input.fileinputformat") || strings.HasSuffix(key, "sort.mb")
	reducersOnly := strings.Contains(key, ".reduce")
	return !strings.HasPrefix(key, "yarn.") && (kind == analyzer.Map && !reducersOnly || kind == analyzer.Reduce && !mapsOnly)
}

// compareTotals does what it can without two finished task lists: for a live job, another engine, or an imported run.
func (c *Comparison) compareTotals(job, other *analyzer.Job, growth float64, took, otherTook time.Duration) {
	if job.State.Live() {
		growth = max(growth, 1) // it has not read everything yet
	}
	left := took - otherTook
	claim := func(d time.Duration) time.Duration {
		d = min(max(d, min(left, 0)), max(left, 0))
		left -= d
		return d
	}
	c.addInput(claim(time.Duration(float64(otherTook)*min(growth-1, 1e3))), job, other)
	if failed, before := job.Maps.FailedAttempts+job.Reduces.FailedAttempts, other.Maps.FailedAttempts+other.Reduces.FailedAttempts; failed > before {
		c.add("retries", claim(max(job.Maps.Redone, job.Reduces.Redone)), "%s failed, against %d", units.Plural(failed, "attempt"), before)
	}
	if job.MemorySeconds > 0 && other.MemorySeconds > 0 && took > 0 && otherTook > 0 {
		held, otherHeld := float64(job.MemorySeconds)/took.Seconds(), float64(other.MemorySeconds)/otherTook.Seconds()
		if job.Reduces.Total == other.Reduces.Total {
			c.add("containers", claim(time.Duration(float64(took)*(1-min(held/otherHeld, 1e3)))), "it held %s on average, against %s",
				units.Memory(int64(held)<<20), units.Memory(int64(otherHeld)<<20))
		}
	}
	for _, kind := range []analyzer.TaskKind{analyzer.Reduce, analyzer.Map} {
		p := job.Phase(kind)
		if s := p.Slowest; s != nil && s.State == analyzer.Running && p.Times.Count > 0 && p.Pending == 0 && p.Running <= max(1, p.Total/20) {
			c.add("straggler", claim(job.Start.Add(took).Sub(s.Start.Time())-seconds(float64(p.Times.Max)/1000)), "it is waiting for %s",
				strings.TrimSuffix(job.ID.Task(kind, int(s.Index))+" on "+s.Host(), " on "))
		}
	}
	slower := func(kind analyzer.TaskKind) {
		if lost, detail := slowerTasks(kind, job, other, growth, job.Start.Add(took)); lost > 0 {
			c.add("task-speed", claim(lost), "%s", detail)
		}
	}
	if slower(analyzer.Map); job.State.Live() && job.Maps.Completed < job.Maps.Total {
		return // its reducers have cost it nothing yet
	}
	if job.Reduces.Counted && other.Reduces.Counted && job.Reduces.Total != other.Reduces.Total && left > 0 == (job.Reduces.Total < other.Reduces.Total) {
		c.add("setting", claim(left), "it had %s, against %d (mapreduce.job.reduces)", units.Plural(job.Reduces.Total, "reducer"), other.Reduces.Total)
	}
	slower(analyzer.Reduce)
}

// slowerTasks returns what a live job has lost to tasks that take longer than the other run's, beyond their extra input.
func slowerTasks(kind analyzer.TaskKind, job, other *analyzer.Job, growth float64, now time.Time) (time.Duration, string) {
	p, o := job.Phase(kind), other.Phase(kind)
	if o.Times.Median <= 0 || p.Total == 0 {
		return 0, ""
	}
	usual, median := seconds(float64(o.Times.Median)/1000), seconds(float64(p.Times.Median)/1000)
	detail, waves := "its median %s took %s, against %s", max(1, float64(p.Completed)/float64(max(p.Width, 1)))
	if s := p.Slowest; p.Times.Count == 0 && s != nil && s.State == analyzer.Running {
		detail, median = "no %s has finished after %s, against a median of %s", now.Sub(s.Start.Time())
		if kind == analyzer.Reduce {
			median = min(median, now.Sub(job.Maps.Finish))
		}
	}
	due := float64(usual) * max(growth*float64(o.Total)/float64(p.Total), 1)
	return time.Duration(waves * (float64(median) - min(due, 1e18))), fmt.Sprintf(detail, kind.Noun(), units.Duration(median), units.Duration(usual))
}

func changes(job, other *analyzer.Job) []Change {
	if len(job.Settings) == 0 || len(other.Settings) == 0 {
		return nil
	}
	keys := maps.Clone(job.Settings)
	maps.Copy(keys, other.Settings)
	var found []Change
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if job.Settings[key] != other.Settings[key] && !strings.HasPrefix(key, "hjob.") {
			found = append(found, Change{key, job.Settings[key], other.Settings[key]})
		}
	}
	return found
}
