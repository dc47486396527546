package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Usage is what runs reserved and used, in core-milliseconds and byte-seconds
// brought to whole MiB-seconds, so that totals are exact sums.
type Usage struct {
	Runs     int
	Duration time.Duration
	// Reserved covers every run that has the figure.
	Reserved Amount
	// Used covers only the runs with counters, and ReservedByTasks is what those same runs' tasks reserved.
	Measured        int
	Used            Amount
	ReservedByTasks Amount
	Sampled         int // the measured runs that had the collector
}

// Amount is a quantity of the cluster.
type Amount struct {
	CoreMillis, MiBSeconds int64
}

// CoreHours returns the CPU part.
func (a Amount) CoreHours() float64 { return float64(a.CoreMillis) / 3.6e6 }

// GiBHours returns the memory part.
func (a Amount) GiBHours() float64 { return float64(a.MiBSeconds) / 1024 / 3600 }

func (a Amount) plus(b Amount) Amount {
	return Amount{a.CoreMillis + b.CoreMillis, a.MiBSeconds + b.MiBSeconds}
}

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Runs + v.Runs, u.Duration + v.Duration, u.Reserved.plus(v.Reserved), u.Measured + v.Measured,
		u.Used.plus(v.Used), u.ReservedByTasks.plus(v.ReservedByTasks), u.Sampled + v.Sampled}
}

// Shares returns used over reserved, for CPU and for memory, among the measured runs.
func (u Usage) Shares() (cpu, memory float64, known bool) {
	if u.ReservedByTasks.CoreMillis == 0 || u.ReservedByTasks.MiBSeconds == 0 {
		return 0, 0, false
	}
	return float64(u.Used.CoreMillis) / float64(u.ReservedByTasks.CoreMillis), float64(u.Used.MiBSeconds) / float64(u.ReservedByTasks.MiBSeconds), true
}

// UsageOf returns one run's usage. What it reserved is the ResourceManager's
// figure, which includes the application master, or else its counters'.
func UsageOf(job *analyzer.Job) Usage {
	u := Usage{Runs: 1, Duration: job.Run().Duration}
	var tasks Amount
	for _, kind := range []analyzer.TaskKind{analyzer.Map, analyzer.Reduce} {
		held := job.TaskTime(kind)
		use, measured := job.Use(kind)
		reserved := Amount{
			cmp.Or(job.Counters[kind.Counter("VCORES_MILLIS")], int64(use.ReservedCores*float64(held.Milliseconds()))),
			cmp.Or(job.Counters[kind.Counter("MB_MILLIS")]/1000, int64(float64(use.ReservedMemory>>20)*held.Seconds())),
		}
		tasks = tasks.plus(reserved)
		if measured {
			u.Measured, u.ReservedByTasks = 1, u.ReservedByTasks.plus(reserved)
			u.Used = u.Used.plus(Amount{int64(use.Cores*float64(held.Milliseconds()) + 0.5), int64(float64(use.Memory>>20) * held.Seconds())})
		}
		if use.Sampled {
			u.Sampled = 1
		}
	}
	u.Reserved = Amount{max(job.CoreSeconds*1000, tasks.CoreMillis), max(job.MemorySeconds, tasks.MiBSeconds)}
	return u
}

// Category is a kind of job, and what it is expected to use: a [[category]] table.
type Category struct {
	Name   string   `toml:"name"`
	Names  []string `toml:"names"`
	Queues []string `toml:"queues"`
	Users  []string `toml:"users"`
	// The lowest and highest share of what it reserves that it should use.
	CPU    []float64 `toml:"cpu"`
	Memory []float64 `toml:"memory"`
}

// Check reports what is wrong with a category.
func (c Category) Check() error {
	if c.Name == "" {
		return errors.New("a category needs a name")
	}
	for key, bounds := range map[string][]float64{"cpu": c.CPU, "memory": c.Memory} {
		if bounds != nil && (len(bounds) != 2 || !(bounds[0] >= 0 && bounds[0] <= bounds[1] && bounds[0] <= 1)) {
			return fmt.Errorf("category %s: %s must be the lowest and highest share of what is reserved, such as [0.3, 0.9]", c.Name, key)
		}
	}
	return nil
}

// Categorize returns the job's hjob.category, or else the first category with a name, queue or user that fits.
func Categorize(job *analyzer.Job, categories []Category) string {
	if job.Labels.Category != "" {
		return job.Labels.Category
	}
	for _, c := range categories {
		if slices.ContainsFunc(c.Names, job.Named) || slices.ContainsFunc(c.Queues, job.InQueue) ||
			slices.ContainsFunc(c.Users, func(glob string) bool { return analyzer.Glob(glob, job.User) }) {
			return c.Name
		}
	}
	return "uncategorized"
}

// Outside returns how a usage misses the category's expectation, such as "memory under 40%".
// Its second result is by how much, in hours, which ranks the jobs that are responsible.
func (c Category) Outside(u Usage) (ways []string, hours float64) {
	cpu, memory, known := u.Shares()
	for _, resource := range []struct {
		name            string
		share, reserved float64
		bounds          []float64
	}{{"CPU", cpu, u.ReservedByTasks.CoreHours(), c.CPU}, {"memory", memory, u.ReservedByTasks.GiBHours(), c.Memory}} {
		switch {
		case !known || resource.bounds == nil:
		case resource.share < resource.bounds[0]:
			ways = append(ways, fmt.Sprintf("%s under %.0f%%", resource.name, 100*resource.bounds[0]))
			hours += (resource.bounds[0] - resource.share) * resource.reserved
		case resource.share > resource.bounds[1]:
			ways = append(ways, fmt.Sprintf("%s over %.0f%%", resource.name, 100*resource.bounds[1]))
			hours += (resource.share - resource.bounds[1]) * resource.reserved
		}
	}
	return ways, hours
}
