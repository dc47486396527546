package forecast

import (
	"math"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Tasks that run at once slow each other: they share a host's cores, and the cluster's disks and network.

const (
	// nearlyAll is the share of its slots, or of a host's cores, from which a stage counts as filling them.
	nearlyAll = 0.7
	// A host that keeps serverCores busy is a server. YARN there is set up to hand out the cores that it has, so more
	// executors than fit mean more hosts.
	serverCores = 8
)

// hosts is what the run shows of the machines under its executors.
type hosts struct {
	// single is true if all executors would share one host.
	single bool
	// busyCores is the most cores that a stage's tasks kept busy.
	busyCores float64
	// saturated is true if tasks seem to have waited for a core.
	saturated bool
}

func (r *Replay) learnHosts() {
	r.hosts.single = r.supply.oneHost
	var all time.Duration
	for _, s := range r.stages {
		all += sum(s.times)
	}
	for _, s := range r.stages {
		// A brief stage's figures are mostly warm-up.
		const weighty = 0.1
		if ratio(sum(s.times), all) < weighty {
			continue
		}
		use := s.use()
		slots := float64(r.supply.slots())
		atOnce := min(parallelWork(load{times: s.times, stretch: 1}), slots)
		busy := use.computing * atOnce
		r.hosts.busyCores = max(r.hosts.busyCores, busy)
		const muchWaiting = 0.3
		if busy >= 1 && atOnce >= nearlyAll*slots && use.unexplained() >= muchWaiting {
			r.hosts.saturated = true
		}
	}
}

// parallelWork is how many slots a load could keep busy until its longest task ends. A straggler runs alone.
func parallelWork(l load) float64 {
	work := sum(l.times) + l.warmUp*time.Duration(len(l.times))
	return max(ratio(work, l.longest()+l.warmUp), 1)
}

// use is how a stage's tasks spent their time, in shares.
type use struct {
	computing float64 // on a core, in the JVM
	moving    float64 // waiting for data
}

// unexplained is time in a Python worker, in a call to another service, or in the queue for a core.
func (u use) unexplained() float64 { return 1 - u.computing - u.moving }

func (s *stage) use() use {
	total := s.Counters[analyzer.CounterTaskMillis]
	cpu, timed := s.Counters["CPU_MILLISECONDS"]
	if total <= 0 || !timed {
		return use{}
	}
	const bytesAMilli = 50_000 // 50 MB a second, for each task
	var bytes int64
	for _, name := range []string{"HDFS_BYTES_READ", "HDFS_BYTES_WRITTEN", "FILE_BYTES_READ", "FILE_BYTES_WRITTEN"} {
		bytes += s.Counters[name]
	}
	computing := min(max(ratio(cpu, total), 0), 1)
	moving := ratio(bytes/bytesAMilli+s.Counters[analyzer.CounterFetchWaitMillis], total)
	return use{computing: computing, moving: min(max(moving, 0), 1-computing)}
}

// stretch is how many times as long a stage's tasks take when atOnceThen of them run together, and not atOnce.
func (h hosts) stretch(s *stage, atOnce, atOnceThen float64, view assumptions) float64 {
	if atOnce == atOnceThen {
		return 1
	}
	if h.single {
		return h.stretchOnOneHost(s.use(), atOnce, atOnceThen, view)
	}
	// More executors usually bring more hosts. What they share all the same is storage, the network and memory's
	// bandwidth, so waits for data grow faster than computing does.
	// Each grows as a power of the tasks that run at once: at the least, most likely and at the most.
	use := s.use()
	growth := atOnceThen / atOnce
	moving := math.Pow(growth, between(view.contention, 0, 0.15, 0.6))
	computing := math.Pow(growth, between(view.contention, 0, 0.02, 0.08))
	return use.moving*moving + use.computing*computing + use.unexplained()
}

// warmUpStretch is how many times as long warm-up takes when growth times as many slots go through it together.
// It is all computing, even for tasks that later only wait, so on one small host they slow each other.
func (h hosts) warmUpStretch(growth float64, view assumptions) float64 {
	if !h.single || h.busyCores >= serverCores {
		return 1
	}
	return math.Pow(growth, between(view.contention, 0, 0.5, 1))
}

// stretchOnOneHost has tasks queue for the host's cores. No log says how many those are: at least as many as were
// kept busy, and no more than that if tasks already waited.
func (h hosts) stretchOnOneHost(use use, atOnce, atOnceThen float64, view assumptions) float64 {
	const plenty = 1e9
	fewest := max(h.busyCores, 1)
	cores := between(view.contention, plenty, 2*fewest, fewest)
	switch {
	case h.saturated:
		cores = between(view.contention, plenty, fewest, fewest)
	case fewest >= serverCores:
		cores = between(view.contention, plenty, plenty, 2*fewest)
	}
	queued := h.saturated && use.computing*atOnce >= nearlyAll*cores
	// Where tasks queued, their unexplained time was that wait, and a task that runs alone is spared it.
	alone := 1.0
	if queued {
		alone = use.computing + use.moving
	}
	with := func(tasks float64) float64 { return max(alone, use.computing*tasks/cores) }
	return with(atOnceThen) / with(atOnce)
}
