package commands

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func topVerb() Verb {
	byFlag := Flag{
		Name:  "by",
		Value: "WHAT",
		Help:  "memory (default), containers, ops (HDFS operations a second) or writes (bytes a second)",
	}
	return Verb{
		Name:    "top",
		Summary: "Rank the running jobs by the resources that they use",
		Group:   aboutClusters,
		Flags:   []Flag{byFlag, queueFlag, limitFlag, clusterFlag},
		run:     top,
	}
}

type topData struct {
	By   string       `json:"by"`
	Jobs []rankedData `json:"jobs"`
	Gaps []string     `json:"gaps,omitempty"`
}

type rankedData struct {
	jsonform.Run
	Memory     int64    `json:"memory_bytes"`
	Containers int      `json:"containers"`
	Cores      *int     `json:"cores,omitempty"`      // of its executors
	BusyCores  *int     `json:"busy_cores,omitempty"` // those that run a task
	Operations *float64 `json:"hdfs_ops_per_second,omitempty"`
	Writes     *float64 `json:"bytes_written_per_second,omitempty"`
}

// measure is what top can rank by.
type measure struct {
	described string
	isRate    bool // so it is known only for a job that has been sampled twice, and lately
	of        func(store.Watched) float64
}

var measures = map[string]measure{
	"memory": {
		described: "memory",
		of:        func(w store.Watched) float64 { return float64(w.Job.Live.MemoryMiB) },
	},
	"containers": {
		described: "containers",
		of:        func(w store.Watched) float64 { return float64(w.Job.Live.Containers) },
	},
	"ops": {
		described: "HDFS operations a second",
		isRate:    true,
		of:        func(w store.Watched) float64 { return w.Progress.OperationRate },
	},
	"writes": {
		described: "bytes written a second",
		isRate:    true,
		of:        func(w store.Watched) float64 { return w.Progress.WriteRate },
	},
}

// rankedJob is a running job with its place by one measure.
type rankedJob struct {
	store.Watched
	hasRates bool
	hasCores bool
	amount   float64 // negative when it is not known, so that the job comes last
}

func top(c *call) (Result, error) {
	limit, limitErr := c.limit(10)
	by, byErr := c.choice("by", "memory", "containers", "ops", "writes")
	if err := errors.Join(limitErr, byErr); err != nil {
		return Result{}, err
	}
	live, gaps, err := c.finder.Live(c.ctx)
	if err != nil {
		return Result{}, err
	}
	measure := measures[by]
	ranked := rank(c, live, measure)
	if measure.isRate && slices.ContainsFunc(ranked, func(job rankedJob) bool { return !job.hasRates }) {
		gaps = append(gaps, "Rates are known only for MapReduce, Spark and Tez jobs that hjob serve has sampled twice. "+
			"Spark does not count HDFS operations.")
	}

	data := topData{By: by, Jobs: []rankedData{}, Gaps: gaps}
	var r reply.Reply
	order := words.Optional(len(ranked) > 1, ", by "+measure.described)
	r.Addf(reply.Headline, "%s running%s%s", units.Plural(len(ranked), "job"), c.inQueue(), order)
	table := r.AddColumns([]reply.Column{
		{Title: "Name"},
		{Title: "Memory", SelfEvident: true},
		{Title: "Containers", SelfEvident: true},
		{Title: "Use", SelfEvident: true},
		{Title: "HDFS", SelfEvident: true},
		{Title: "Writes", SelfEvident: true},
		{Title: "User", SelfEvident: true},
		{Title: "Queue", SelfEvident: true},
		{Title: "Job", SelfEvident: true},
	})
	for _, job := range first(limit, ranked) {
		data.Jobs = append(data.Jobs, job.data(c.now))
		job.addRow(table)
	}
	r.Add(reply.Note, strings.Join(gaps, " "))
	return Result{Data: data, Reply: r}, nil
}

// rank returns the running jobs that the caller asks about, those that take most first.
func rank(c *call, live []store.Watched, by measure) []rankedJob {
	var ranked []rankedJob
	for _, w := range live {
		if w.Job.State != analyzer.Running || !c.asksAbout(w.Job) {
			continue
		}
		job := rankedJob{Watched: w, hasRates: w.Progress.Rated && sampledLately(c, w), amount: by.of(w)}
		job.hasCores = w.Progress.Tally.Latest.Known && w.Job.Pool.Cores > 0 && sampledLately(c, w)
		if by.isRate && !job.hasRates {
			job.amount = -1
		}
		ranked = append(ranked, job)
	}
	slices.SortFunc(ranked, func(a, b rankedJob) int {
		return cmp.Or(
			cmp.Compare(b.amount, a.amount),
			cmp.Compare(b.Job.Live.MemoryMiB, a.Job.Live.MemoryMiB),
			a.Job.ID.Compare(b.Job.ID),
		)
	})
	return ranked
}

func (r rankedJob) data(now time.Time) rankedData {
	data := rankedData{
		Run:        jsonform.RunOf(r.Job, now),
		Memory:     r.Job.Live.MemoryMiB * mebibyte,
		Containers: r.Job.Live.Containers,
	}
	if r.hasCores {
		busy, cores := r.cores()
		data.BusyCores = &busy
		data.Cores = &cores
	}
	if r.hasRates {
		data.Writes = new(r.Progress.WriteRate)
	}
	if r.hasOperations() {
		data.Operations = new(r.Progress.OperationRate)
	}
	return data
}

// hasOperations is false for a job whose driver is sampled: that does not count them.
func (r rankedJob) hasOperations() bool { return r.hasRates && !r.Progress.Tally.Latest.Known }

// cores counts those of a job's executors, which have all its containers but the master's.
// Where a task takes several cores, they count as one.
func (r rankedJob) cores() (busy, all int) {
	busy = r.Progress.Tally.Latest.Running
	executors := max(r.Job.Live.Containers-1, 0)
	// The sample can be older than the count of containers.
	return busy, max(executors*r.Job.Pool.Cores, busy)
}

func (r rankedJob) addRow(table *reply.Table) {
	job := r.Job
	busy, cores := r.cores()
	table.Row(
		words.Title(job),
		units.Memory(job.Live.MemoryMiB*mebibyte),
		units.Plural(job.Live.Containers, "container"),
		words.Optional(r.hasCores, units.Count(busy)+" of "+units.Plural(cores, "core")+" busy"),
		words.Optional(r.hasOperations(), units.Decimal(r.Progress.OperationRate)+" ops/s"),
		words.Optional(r.hasRates, units.Bytes(int64(r.Progress.WriteRate))+"/s"),
		job.User,
		job.Queue,
		job.DisplayID(),
	)
}
