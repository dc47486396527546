package forecast

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Tez hands a container from one task to the next, whatever their vertices, and starts a vertex when its own parents
// are done. So its DAG is replayed as a whole, along its edges, on one set of containers.

// dag is a query as it ran.
type dag struct {
	vertices []*vertex // in the order in which they got containers, each after its parents
	room     Containers
	oneHost  bool
	observed time.Duration // the last finish
}

// vertex is a stage, with what its replay must add to come out as the run did.
type vertex struct {
	*stage
	parents []*vertex
	pause   time.Duration // from its parents' finish to its first work: splits, or the wait for a container
	gap     time.Duration // how long a container is empty between two of its tasks
	rest    time.Duration // what is left unexplained, which may be negative
	finish  time.Duration // in the latest replay
}

// Containers is what a run shows of the room that it had.
type Containers struct {
	// Most is how many it had at once.
	Most int
	// AtLimit is true if tasks waited for more, so that further tasks would wait too.
	AtLimit bool
}

// Containers is zero unless the job's engine reuses containers, and its stages' times are known.
func (r *Replay) Containers() Containers {
	if r.dag == nil {
		return Containers{}
	}
	return r.dag.room
}

// readDAG returns nil if the times of a stage that ran are unknown.
func (r *Replay) readDAG() *dag {
	d := &dag{oneHost: r.job.HostCount == 1}
	byID := map[string]*vertex{}
	for _, source := range r.job.Graph {
		s, ran := r.stages[source.ID]
		if !ran {
			continue
		}
		if !s.timed {
			return nil
		}
		v := &vertex{stage: s}
		var ready time.Duration
		for _, id := range source.Parents {
			if parent := byID[id]; parent != nil && parent.finished <= s.submitted {
				v.parents = append(v.parents, parent)
				ready = max(ready, parent.finished)
			}
		}
		v.pause = s.submitted - ready
		byID[s.ID] = v
		d.vertices = append(d.vertices, v)
		d.observed = max(d.observed, s.finished)
	}
	if len(d.vertices) == 0 {
		return nil
	}
	d.room = containersOf(d.vertices)
	d.explainPauses()
	// Of vertices that ran side by side, the one that finished first had the containers first.
	slices.SortStableFunc(d.vertices, func(a, b *vertex) int { return cmp.Compare(a.finished, b.finished) })
	d.calibrate()
	return d
}

// launchWait is the longest that a task waits for a container when the queue has room.
const launchWait = 10 * time.Second

func containersOf(vertices []*vertex) Containers {
	var room Containers
	var starts, finishes []analyzer.Millis
	for _, v := range vertices {
		wall := max(v.finished-v.submitted, time.Millisecond)
		needed := int(math.Ceil(float64(sum(v.times)) / float64(wall)))
		width := min(max(v.Width, needed, 1), len(v.times))
		room.Most = max(room.Most, width)
		// Short tasks take turns in the first containers without having met any limit.
		waited := wall - slices.Max(v.times)
		room.AtLimit = room.AtLimit || (width < len(v.times) && waited > launchWait)
		for _, task := range endedTasks(v.Stage) {
			starts = append(starts, task.Start)
			finishes = append(finishes, task.Finish)
		}
	}
	slices.Sort(starts)
	slices.Sort(finishes)
	ended := 0
	for i, start := range starts {
		for ended < len(finishes) && finishes[ended] <= start {
			ended++
		}
		room.Most = max(room.Most, i+1-ended)
	}
	return room
}

// explainPauses drops the pause of a vertex that waited for the containers of another, since the replay repeats that.
func (d *dag) explainPauses() {
	if !d.room.AtLimit {
		return
	}
	for _, v := range d.vertices {
		ready := v.submitted - v.pause
		for _, other := range d.vertices {
			heldAll := other.Width >= d.room.Most && other.submitted < v.submitted
			if heldAll && other.finished > ready && other.finished <= v.finished {
				v.pause = min(v.pause, max(other.submitted-ready, 0))
			}
		}
	}
}

// calibrate sets each vertex's gap and rest, so that a replay with no change ends each when it really ended.
func (d *dag) calibrate() {
	containers := make(slots, d.room.Most)
	for _, v := range d.vertices {
		handovers := (len(v.times) - 1) / d.room.Most
		if handovers > 0 {
			unexplained := v.finished - v.run(v.times, 0, slices.Clone(containers), 0)
			v.gap = min(max(unexplained, 0)/time.Duration(handovers), launchWait)
		}
		v.rest = v.finished - v.run(v.times, v.gap, containers, 0)
		v.finish = v.finished
	}
}

func (v *vertex) ready() time.Duration {
	var ready time.Duration
	for _, parent := range v.parents {
		ready = max(ready, parent.finish)
	}
	return ready + v.pause
}

// unlaunched marks, in slot.warmFor, a container that the run did not have.
const unlaunched = -1

// run gives tasks to the containers that are free soonest, and returns the last finish.
func (v *vertex) run(times []time.Duration, gap time.Duration, containers slots, launch time.Duration) time.Duration {
	ready := v.ready()
	finish := ready
	for _, task := range times {
		first := containers[0]
		end := max(first.free, ready) + task
		if first.warmFor == unlaunched {
			end += launch
		}
		containers.replaceFirst(slot{free: end + gap})
		finish = max(finish, end)
	}
	return finish
}

// saves is how much sooner the DAG ends with a change.
func (d *dag) saves(change Change, view assumptions) time.Duration {
	count := d.containersFor(change, view)
	containers := make(slots, count)
	for i := d.room.Most; i < count; i++ {
		containers[i] = slot{free: 1, warmFor: unlaunched}
	}
	launch := d.launchTime(count-d.room.Most, view)

	var end time.Duration
	for _, v := range d.vertices {
		times, changed := change.Tasks[v.ID]
		if !changed {
			times = v.times
		}
		gap := v.gap
		if change.ReuseContainers {
			const handover = 50 * time.Millisecond
			gap = min(gap, handover)
		}
		v.finish = v.run(times, gap, containers, launch) + v.rest
		// However well the real tasks were packed, none can end before it has run.
		longest := load{times: times, stretch: 1}.longest()
		v.finish = max(v.finish, v.ready()+min(longest, v.finished-v.submitted))
		end = max(end, v.finish)
	}
	return d.observed - end
}

// containersFor is how many containers the DAG would have with a change.
func (d *dag) containersFor(change Change, view assumptions) int {
	had := float64(d.room.Most)
	if d.room.AtLimit {
		const mostPacking = 16.0 // beyond which cores run out, whatever the memory
		packing := 1.0
		for _, more := range change.Room {
			packing = min(max(packing, more), mostPacking)
		}
		return int(between(view.room, had, had*packing, had*packing))
	}
	further := 0
	for _, v := range d.vertices {
		times := change.Tasks[v.ID]
		// Quick tasks take turns in a few containers. Longer ones are still waiting when more containers come.
		lengthened := len(times) > 0 && slices.Min(times) > max(slices.Min(v.times), launchWait)
		if len(times) > len(v.times) || lengthened {
			further = max(further, len(times)-d.room.Most)
		}
	}
	// Nothing shows how much room there is. At worst, take it that the new tasks need two waves.
	inOneWave := had + float64(further)
	return int(between(view.room, max(had, math.Ceil(inOneWave/2)), inOneWave, inOneWave))
}

// launchTime is how long each of so many further containers takes to start and to warm its JVM up.
func (d *dag) launchTime(further int, view assumptions) time.Duration {
	const (
		usual     = 3 * time.Second
		turn      = time.Second // that each further one adds on a single host
		mostTurns = 30
	)
	launch := usual
	if d.oneHost {
		launch += time.Duration(min(further, mostTurns)) * turn // they share its cores
	}
	return scale(launch, between(view.arrival, 0.3, 1, 2))
}

var vertexDoubts = []doubt{
	{views: []assumptions{{room: -1}}},
	{views: []assumptions{{arrival: -1}, {arrival: 1}}},
}
