package explain

import (
	"cmp"
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Usage is what runs reserved and used. Its amounts are whole numbers, so that totals are exact sums.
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
	OnlyCores       int // the measured runs whose use of memory is unknown
}

// Amount is a quantity of the cluster.
type Amount struct {
	CoreMillis, MiBSeconds int64
}

// CoreHours returns the CPU part.
func (a Amount) CoreHours() float64 { return float64(a.CoreMillis) / float64(time.Hour.Milliseconds()) }

// GiBHours returns the memory part.
func (a Amount) GiBHours() float64 { return float64(a.MiBSeconds) / 1024 / time.Hour.Seconds() }

// Plus adds two amounts.
func (a Amount) Plus(b Amount) Amount {
	return Amount{
		CoreMillis: a.CoreMillis + b.CoreMillis,
		MiBSeconds: a.MiBSeconds + b.MiBSeconds,
	}
}

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Runs:            u.Runs + v.Runs,
		Duration:        u.Duration + v.Duration,
		Reserved:        u.Reserved.Plus(v.Reserved),
		Measured:        u.Measured + v.Measured,
		Used:            u.Used.Plus(v.Used),
		ReservedByTasks: u.ReservedByTasks.Plus(v.ReservedByTasks),
		Sampled:         u.Sampled + v.Sampled,
		OnlyCores:       u.OnlyCores + v.OnlyCores,
	}
}

// Shares returns used over reserved, for CPU and for memory, among the measured runs.
func (u Usage) Shares() (cpu, memory float64, known bool) {
	reserved := u.ReservedByTasks
	if reserved.CoreMillis == 0 || reserved.MiBSeconds == 0 {
		return 0, 0, false
	}
	cpu = float64(u.Used.CoreMillis) / float64(reserved.CoreMillis)
	memory = float64(u.Used.MiBSeconds) / float64(reserved.MiBSeconds)
	return cpu, memory, true
}

// UsageOf returns one run's usage. What it reserved is the ResourceManager's
// figure, which includes the application master, or else its counters'.
func UsageOf(job *analyzer.Job) Usage {
	if job.Pool.Held > 0 {
		return usageOfExecutors(job)
	}
	u := Usage{Runs: 1, Duration: job.Run().Duration}
	var allStages Amount
	for _, stage := range job.Stages() {
		use, measured := job.StageUse(stage)
		reserved := reservedBy(job, stage, use)
		allStages = allStages.Plus(reserved)
		if measured {
			u.Measured = 1
			u.ReservedByTasks = u.ReservedByTasks.Plus(reserved)
			u.Used = u.Used.Plus(usedOver(job.StageTaskTime(stage), use))
		}
		if use.Sampled {
			u.Sampled = 1
		}
	}
	u.Reserved = Amount{
		CoreMillis: max(job.CoreSeconds*1000, allStages.CoreMillis),
		MiBSeconds: max(job.MemorySeconds, allStages.MiBSeconds),
	}
	return u
}

// usageOfExecutors counts a core as used while a task ran on it, since CPU time leaves out Python's.
// It counts each executor at the highest peak of memory that any of them reached.
func usageOfExecutors(job *analyzer.Job) Usage {
	pool := job.Pool
	coresATask := int64(job.CoresATask())
	containerMiB, _ := job.Container(analyzer.Map)
	reserved := Amount{
		CoreMillis: pool.Held.Milliseconds() * int64(pool.Cores) * coresATask,
		MiBSeconds: mibSeconds(containerMiB<<20, pool.Held),
	}
	u := Usage{
		Runs:     1,
		Duration: job.Run().Duration,
		Reserved: Amount{
			// YARN counts one core a container unless it schedules by cores.
			CoreMillis: max(job.CoreSeconds*1000, reserved.CoreMillis),
			MiBSeconds: max(job.MemorySeconds, reserved.MiBSeconds),
		},
		Measured:        1,
		ReservedByTasks: reserved,
		Used:            Amount{CoreMillis: min(pool.Busy.Milliseconds()*coresATask, reserved.CoreMillis)},
	}
	peak := max(pool.PeakMemory, pool.PeakHeap)
	if peak == 0 || reserved.MiBSeconds == 0 {
		u.OnlyCores = 1
		u.ReservedByTasks.MiBSeconds = 0
		return u
	}
	u.Used.MiBSeconds = min(mibSeconds(peak, pool.Held), reserved.MiBSeconds)
	return u
}

// reservedBy takes Hadoop's own sums where the job has them, and otherwise a container's size times the time held.
func reservedBy(job *analyzer.Job, stage analyzer.Stage, use analyzer.Use) Amount {
	counters := job.KindCounters(stage)
	held := job.StageTaskTime(stage)
	countedCoreMillis := counters[stage.Kind.Counter("VCORES_MILLIS")]
	countedMiBSeconds := counters[stage.Kind.Counter("MB_MILLIS")] / 1000
	return Amount{
		CoreMillis: cmp.Or(countedCoreMillis, int64(use.ReservedCores*float64(held.Milliseconds()))),
		MiBSeconds: cmp.Or(countedMiBSeconds, mibSeconds(use.ReservedMemory, held)),
	}
}

func usedOver(held time.Duration, use analyzer.Use) Amount {
	return Amount{
		CoreMillis: int64(math.Round(use.Cores * float64(held.Milliseconds()))),
		MiBSeconds: mibSeconds(use.Memory, held),
	}
}

func mibSeconds(bytes int64, held time.Duration) int64 {
	return int64(float64(bytes>>20) * held.Seconds())
}
