package forecast

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// supply is when the run had its executors. It is zero for an engine with a container for each task.
type supply struct {
	most, cores int
	// steps is each change in the number of executors. It is empty if only their most is known.
	steps []step
	// arrivals is when there first was one executor, when there first were two, and so on.
	arrivals []time.Duration
	// varies is true if executors were asked for as work came, or left before the end.
	varies bool
	lost   int
	// oneHost is true if all executors would share one host.
	oneHost bool
}

type step struct {
	at        time.Duration
	executors int           // from then on
	rose      time.Duration // when their number last rose
}

func (s supply) slots() int { return s.most * s.cores }

func (r *Replay) readSupply() supply {
	pool := r.job.Pool
	if pool.Most <= 0 {
		return supply{}
	}
	s := supply{
		most:    pool.Most,
		cores:   max(r.job.TasksAtOnce(), 1),
		varies:  r.job.SettingIsOn("spark.dynamicAllocation.enabled"),
		lost:    pool.Lost,
		oneHost: ranOnOneHost(r.job),
	}
	changes := r.comingsAndGoings(pool.Executors)
	var now step
	for _, change := range changes {
		now.at = change.at
		now.executors += change.executors
		if change.executors > 0 {
			now.rose = change.at
		}
		s.steps = append(s.steps, now)
		if now.executors > len(s.arrivals) {
			s.arrivals = append(s.arrivals, change.at)
		}
	}
	if len(s.arrivals) == 0 {
		s.steps = nil
		return s
	}
	s.most = len(s.arrivals)
	s.varies = s.varies || pool.Lost > 0
	return s
}

func ranOnOneHost(job *analyzer.Job) bool {
	named := map[string]bool{}
	for _, executor := range job.Pool.Executors {
		if executor.Host == "localhost" || strings.HasPrefix(executor.Host, "127.") {
			return true
		}
		named[executor.Host] = true
	}
	count := cmp.Or(len(named), job.HostCount)
	// A lone executor is on one host in any cluster.
	return count == 1 && !named[""] && job.Pool.Most > 1
}

// comingsAndGoings returns steps of 1 and -1, in order.
func (r *Replay) comingsAndGoings(executors []analyzer.Executor) []step {
	var changes []step
	for _, executor := range executors {
		// One whose arrival went unrecorded is taken to have been there from the start.
		var came time.Duration
		if executor.Start > 0 {
			came = executor.Start.Time().Sub(r.origin)
		}
		changes = append(changes, step{at: came, executors: 1})
		if executor.Finish > 0 {
			changes = append(changes, step{at: max(executor.Finish.Time().Sub(r.origin), came+1), executors: -1})
		}
	}
	slices.SortFunc(changes, func(a, b step) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.executors, b.executors))
	})
	return changes
}

// pace is the time from one further executor to the next. It is the median of those that came, so that one that
// waited long for room does not set it.
func (s supply) pace(view assumptions) time.Duration {
	const unseen = time.Second
	usual := unseen
	if len(s.arrivals) > 1 {
		// Executors come in batches, so the middle half is measured as a whole.
		first := len(s.arrivals) / 4
		last := len(s.arrivals) - 1 - first
		usual = (s.arrivals[last] - s.arrivals[first]) / time.Duration(last-first)
	}
	// Dynamic allocation doubles what it asks for every second, whatever the gaps between the run's demands.
	if s.varies {
		usual = min(usual, unseen)
	}
	return scale(usual, between(view.arrival, 0, 1, 2))
}

// arrival is when the executor with that index would come, in a run that asks for so many at its start.
func (s supply) arrival(index, executors int, view assumptions) time.Duration {
	if len(s.arrivals) == 0 {
		return 0
	}
	if s.oneHost {
		// JVMs that start together take turns on the host's cores, so each one more delays them all. Before them
		// the driver and the application master had about as long as three of them.
		const turnsBefore = 3
		const longestTurn = 10 * time.Second
		turn := min(s.arrivals[s.most/2]/time.Duration(s.most+turnsBefore), longestTurn)
		turn = scale(turn, between(view.arrival, 0, 1, 2))
		const mostFurther = 32 // no more would fit
		further := min(executors-s.most, mostFurther)
		return max(s.arrivals[min(index, s.most-1)]+time.Duration(further)*turn, 0)
	}
	if index < s.most {
		return s.arrivals[index]
	}
	return s.arrivals[s.most-1] + time.Duration(index+1-s.most)*s.pace(view)
}

// during returns when a block had its first executor, its second, and so on, and when their number last rose.
func (s supply) during(b *block) (arrivals []time.Duration, rose time.Duration) {
	next := s.stepAfter(b.start)
	if next > 0 {
		arrivals = slices.Repeat([]time.Duration{b.start}, s.steps[next-1].executors)
		rose = s.steps[next-1].rose
	}
	for ; next < len(s.steps) && s.steps[next].at < b.end; next++ {
		if s.steps[next].executors > len(arrivals) {
			rose = s.steps[next].at
			arrivals = append(arrivals, rose)
		}
	}
	if len(arrivals) == 0 {
		return []time.Duration{b.start}, b.start // its executor went unrecorded
	}
	return arrivals, rose
}

// plan says how many executors a block would have at most, and when in the block each would be there, if the run
// had so many and the block started later by shift.
func (s supply) plan(b *block, executors int, shift time.Duration, view assumptions) (int, func(int) time.Duration) {
	if len(s.steps) == 0 {
		return executors, func(int) time.Duration { return 0 }
	}
	if !s.varies {
		start := b.start + shift
		return executors, func(index int) time.Duration { return s.arrival(index, executors, view) - start }
	}
	// Executors come when work calls for them, so they keep their times within the block.
	arrivals, rose := s.during(b)
	further := 0
	atLimit := len(arrivals) >= s.most-s.lost
	if atLimit {
		further = max(executors-s.most, 0)
	}
	return min(executors, len(arrivals)+further), func(index int) time.Duration {
		if index < len(arrivals) {
			return arrivals[index] - b.start
		}
		return rose + time.Duration(index+1-len(arrivals))*s.pace(view) - b.start
	}
}

// slotsIn is how many slots would have come by the time that a block ended.
func (s supply) slotsIn(b *block, executors int) int {
	most, comes := s.plan(b, executors, 0, assumptions{})
	come := sort.Search(most, func(index int) bool { return comes(index) > b.observed() })
	return max(come, 1) * s.cores
}

// slotsAt is how many slots the run had at a moment.
func (s supply) slotsAt(moment time.Duration) int {
	next := s.stepAfter(moment)
	if next == 0 {
		return s.slots()
	}
	return s.steps[next-1].executors * s.cores
}

func (s supply) stepAfter(moment time.Duration) int {
	return sort.Search(len(s.steps), func(i int) bool { return s.steps[i].at > moment })
}

// slotsFor returns the slots of a block's plan, without those that tasks could not fill.
func (s supply) slotsFor(b *block, loads []load, executors int, shift time.Duration, view assumptions) slots {
	executors, comes := s.plan(b, executors, shift, view)
	tasks := 0
	for _, load := range loads {
		tasks += len(load.times)
	}
	heap := make(slots, min(executors*s.cores, tasks))
	for i := range heap {
		heap[i].free = max(comes(i/s.cores), 0)
	}
	return heap
}

func (r *Replay) slotsAsRun(b *block, loads []load) slots {
	return r.supply.slotsFor(b, loads, r.supply.most, 0, assumptions{})
}

// startShift is how much later the first stage would be submitted. On YARN a driver holds its work back until four
// fifths of its executors have come, for half a minute at most.
func (s supply) startShift(firstStage time.Duration, executors int, view assumptions) time.Duration {
	const longestHold = 30 * time.Second
	enough := func(executors int) time.Duration {
		fourFifths := (4*executors + 4) / 5 // rounded up
		return s.arrival(fourFifths-1, executors, view)
	}
	held := len(s.arrivals) > 0 && !s.varies && enough(s.most) <= firstStage
	if !held {
		return 0
	}
	return max(min(enough(executors)-enough(s.most), longestHold/2), -longestHold)
}
