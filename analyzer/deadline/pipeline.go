package deadline

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Memory is how far back a turn looks. It holds three runs of a monthly job.
const Memory = 100 * units.Day

// Job is the runs under one normalized name.
type Job struct {
	Latest *analyzer.Job  // any recent run, which says what the job is called and whose it is
	Runs   []analyzer.Run // those that have ended, newest first
	Live   []Live
}

// Live is a run that waits or runs, as the watcher last saw it.
type Live struct {
	Job      *analyzer.Job
	Progress analyzer.Progress
	Stalled  bool
	Stood    time.Duration  // in earlier stalls
	Hold     *analyzer.Hold // if it has been looked into
}

// Pipeline is the jobs that one deadline covers on one cluster. It may be a single job.
type Pipeline struct {
	by     TimeOfDay
	zone   *time.Location
	load   func(analyzer.Run) *analyzer.Job
	series []*series
}

// series is a Job, with its runs in the order in which they were submitted.
type series struct {
	latest *analyzer.Job
	tries  []try
}

// try is one run.
type try struct {
	*analyzer.Run
	// wall is its submission by the clock on the wall, counted from the deadline of date 0.
	// On this scale every day is 24 hours long, and a date's deadline is at date.wall.
	wall time.Duration
	live *Live
}

func (t try) succeeded() bool { return t.State == analyzer.Succeeded }

func (d date) wall() time.Duration { return time.Duration(d) * units.Day }

// dateAt returns the date of the latest deadline that is not after a time on the wall.
func dateAt(wall time.Duration) date { return date(wall / units.Day) }

// New returns the pipeline of some jobs. Load returns an earlier run in full, or nil.
func New(by TimeOfDay, zone *time.Location, jobs []Job, load func(analyzer.Run) *analyzer.Job) *Pipeline {
	p := &Pipeline{by: by, zone: zone, load: load}
	for _, job := range jobs {
		if job.Latest.Series.LongLived() {
			continue // it is not meant to end
		}
		p.series = append(p.series, p.newSeries(job))
	}
	slices.SortFunc(p.series, func(a, b *series) int { return cmp.Compare(a.latest.Series.Name, b.latest.Series.Name) })
	return p
}

func (p *Pipeline) newSeries(job Job) *series {
	s := &series{latest: job.Latest, tries: make([]try, 0, len(job.Runs)+len(job.Live))}
	// The job's very latest run may be another cluster's.
	if len(job.Runs) == 0 && len(job.Live) > 0 {
		s.latest = job.Live[0].Job
	} else if len(job.Runs) > 0 && job.Runs[0].ID != job.Latest.ID {
		s.latest = cmp.Or(p.load(job.Runs[0]), job.Latest)
	}
	for _, run := range slices.Backward(job.Runs) {
		if run.Finish.IsZero() {
			continue
		}
		run.Submit = cmp.Or(run.Submit, run.Finish.Add(-run.Duration))
		s.tries = append(s.tries, try{Run: &run, wall: p.wallOf(run.Submit)})
	}
	for _, live := range job.Live {
		run := live.Job.Run()
		if !run.Submit.IsZero() {
			s.tries = append(s.tries, try{Run: &run, wall: p.wallOf(run.Submit), live: &live})
		}
	}
	slices.SortStableFunc(s.tries, func(a, b try) int { return cmp.Compare(a.wall, b.wall) })
	return s
}

func (p *Pipeline) wallOf(t time.Time) time.Duration {
	_, offset := t.In(p.zone).Zone()
	return time.Duration(t.UnixNano()) + time.Duration(offset)*time.Second - time.Duration(p.by)*time.Minute
}

// between returns the tries that were submitted from one time on the wall, and before another.
func (s *series) between(from, to time.Duration) []try {
	compare := func(t try, wall time.Duration) int { return cmp.Compare(t.wall, wall) }
	first, _ := slices.BinarySearchFunc(s.tries, from, compare)
	end, _ := slices.BinarySearchFunc(s.tries, to, compare)
	return s.tries[first:end:end]
}

// Dues returns the deadlines after one time and up to another, from the first that has a run before it.
func (p *Pipeline) Dues(after, until time.Time) []time.Time {
	firstRun := until
	for _, s := range p.series {
		if len(s.tries) > 0 && s.tries[0].Submit.Before(firstRun) {
			firstRun = s.tries[0].Submit
		}
	}
	var dues []time.Time
	for due := p.by.Next(later(after, firstRun), p.zone); !due.After(until); due = p.by.Next(due, p.zone) {
		dues = append(dues, due)
	}
	return dues
}

// ByCluster splits jobs into those of each cluster. An imported run may name none. It counts for the clusters that
// its job has run on since, or else for home. Without a home, that is the first cluster of any of the jobs.
func ByCluster(jobs []Job, home string) map[string][]Job {
	clustersOf := make([][]string, len(jobs))
	for i, job := range jobs {
		clustersOf[i] = job.clusters()
	}
	if all := slices.Concat(clustersOf...); home == "" && len(all) > 0 {
		home = slices.Min(all)
	}
	split := map[string][]Job{}
	for i, job := range jobs {
		if len(clustersOf[i]) == 0 {
			split[home] = append(split[home], job)
		}
		for _, cluster := range clustersOf[i] {
			split[cluster] = append(split[cluster], job.on(cluster))
		}
	}
	return split
}

func (j Job) clusters() []string {
	named := map[string]bool{}
	for _, run := range j.Runs {
		named[run.Cluster] = true
	}
	for _, live := range j.Live {
		named[live.Job.Cluster] = true
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}

func (j Job) on(cluster string) Job {
	isElsewhere := func(run analyzer.Run) bool { return !analyzer.SameCluster(run.Cluster, cluster) }
	j.Runs = slices.DeleteFunc(slices.Clone(j.Runs), isElsewhere)
	j.Live = slices.DeleteFunc(slices.Clone(j.Live), func(live Live) bool { return live.Job.Cluster != cluster })
	return j
}
