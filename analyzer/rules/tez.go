package rules

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/internal/sizing"
	"github.com/hjob-project/hjob/analyzer/units"
)

// What the rules share for Tez. A setting binds all vertices of a query, so advice on one is replayed with its effect
// on the others. Tez records the settings that a session began with, and a query may have set others since, so advice
// is worked out from what the tasks did, and sets all that decides the outcome.

var (
	tezOnly         = []analyzer.Engine{analyzer.Tez}
	mapReduceAndTez = slices.Concat(mapReduceOnly, tezOnly)
)

// onTez reports whether the job's tasks take turns in containers that its stages share.
func (in input) onTez() bool { return in.Job.Profile().ReusesContainers }

// orOnTez makes a rule's run from MapReduce's check and Tez's.
func orOnTez(ofMapReduce, ofTez func(input) []advice) func(input) []advice {
	return func(in input) []advice {
		if in.onTez() {
			return ofTez(in)
		}
		return ofMapReduce(in)
	}
}

// bestVertex makes a check of a query from one of a vertex. All vertices would be given the same settings, so it
// keeps only the advice that gains most, and prefers advice that has settings.
func bestVertex(check func(input, analyzer.Stage) (advice, bool)) func(input) []advice {
	// Each candidate costs replays of the whole query.
	const mostCandidates = 8
	return func(in input) []advice {
		longestFirst := slices.Clone(in.Job.Graph)
		slices.SortStableFunc(longestFirst, func(a, b analyzer.Stage) int { return cmp.Compare(in.wall(b), in.wall(a)) })
		var found []advice
		for _, vertex := range longestFirst {
			if vertex.Total == 0 || len(found) == mostCandidates {
				continue
			}
			if a, isFault := check(in, vertex); isFault {
				a.say(in.placeOnPath(vertex))
				found = append(found, a)
			}
		}
		slices.SortStableFunc(found, func(a, b advice) int {
			return cmp.Or(
				cmp.Compare(min(len(b.settings), 1), min(len(a.settings), 1)),
				cmp.Compare(b.gain.wall, a.gain.wall),
				cmp.Compare(b.gain.containers, a.gain.containers),
			)
		})
		return found[:min(len(found), 1)]
	}
}

// placeOnPath is a sentence on whether the query waited for a vertex, or nothing if it had no other.
func (in input) placeOnPath(vertex analyzer.Stage) string {
	if !in.onTez() || len(in.Job.Graph) < 2 || vertex.Finish.IsZero() {
		return ""
	}
	isIt := func(other analyzer.Stage) bool { return other.ID == vertex.ID }
	if slices.ContainsFunc(in.Job.CriticalPath(), isIt) {
		return vertex.Name + " is on the critical path."
	}
	return vertex.Name + " is not on the critical path."
}

// ofVertex follows the id of a Tez attempt with its vertex's name. It is empty for any other id.
func (in input) ofVertex(attempt string) string {
	for _, vertex := range in.Job.Graph {
		numbers, isVertex := strings.CutPrefix(vertex.ID, "vertex_")
		if isVertex && strings.HasPrefix(attempt, "attempt_"+numbers+"_") {
			return " of " + vertex.Name
		}
	}
	return ""
}

// sayReach adds how far a Tez job's settings hold.
func (in input) sayReach(a *advice) {
	switch {
	case !in.onTez() || len(a.settings) == 0 || a.rule == failureRule.ID:
	case sizing.NeedsNewSession(in.Job, a.settings):
		a.say("Tez reads this only as a session starts, and it then applies to all of the session's queries.")
	case in.Job.Tool == analyzer.Hive:
		a.say("This setting applies to every vertex, and for the session's later queries.")
	case in.Job.Tool == analyzer.Pig:
		a.say("This setting applies to every vertex of the script.")
	default:
		a.say("This setting applies to every vertex, unless the program sets its own.")
	}
}

// worthTelling reports whether a gain would show in the query's time, or in what it costs.
func (in input) worthTelling(saved gain) bool {
	const (
		leastWall       = 3 * time.Second
		leastContainers = time.Minute
	)
	sooner := saved.wall >= leastWall && in.isNoticeable(saved)
	noLater := !in.isNoticeable(gain{wall: -saved.wall})
	return sooner || (noLater && saved.containers >= leastContainers)
}

func (in input) parentsOf(vertex analyzer.Stage) []analyzer.Stage {
	var parents []analyzer.Stage
	for _, other := range in.Job.Graph {
		if slices.Contains(vertex.Parents, other.ID) {
			parents = append(parents, other)
		}
	}
	return parents
}

// taskCount writes "3 tasks".
func taskCount(count int) string { return units.Plural(count, "task") }

// dataOf is the bytes by which a vertex's number of tasks is decided: its splits, or its shuffle uncompressed.
func dataOf(vertex analyzer.Stage) float64 {
	counters := vertex.Counters
	if vertex.Kind == analyzer.Reduce {
		return float64(max(counters["SHUFFLE_BYTES_DECOMPRESSED"], counters[shuffleReadCounter]))
	}
	read, _ := counters.Distributed("BYTES_READ")
	return float64(cmp.Or(counters["INPUT_SPLIT_LENGTH_BYTES"], read))
}

// loadOf says what a vertex's average task did.
func (in input) loadOf(vertex analyzer.Stage) string {
	subject := "Its one task"
	if vertex.Total > 1 {
		subject = "The average task"
	}
	took := units.Duration(in.mean(vertex))
	if len(vertex.Parents) > 0 {
		took += " once its input was ready"
	}
	if data := dataOf(vertex); data > 0 {
		return subject + " had " + bytes(data/float64(vertex.Total)) + " and ran for " + took + "."
	}
	return subject + " ran for " + took + "."
}

// taskCost is the part of a vertex's usual task that is spent on setting it up, in a JVM that is running already.
func (in input) taskCost(vertex analyzer.Stage) time.Duration {
	const (
		slowMiBPerSecond = 5
		least            = 50 * time.Millisecond
		most             = time.Second
	)
	usual := cmp.Or(millis(vertex.Times.Median), in.mean(vertex))
	unexplained := usual - atRate(dataOf(vertex)/float64(vertex.Total), slowMiBPerSecond)
	return min(max(unexplained, least), most, usual)
}

// recounted is the gain if each vertex had as many tasks as count gives it.
func (in input) recounted(count func(analyzer.Stage) int) gain {
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: 0.2}
	var containers time.Duration
	for _, vertex := range in.Job.Graph {
		if vertex.Total == 0 {
			continue
		}
		tasks := max(count(vertex), 1)
		times := forecast.TaskTimes(in.Job, vertex)
		if tasks == vertex.Total || len(times) == 0 {
			continue
		}
		cost := in.taskCost(vertex)
		containers += scale(cost, float64(vertex.Total-tasks))
		// Tasks beyond the keys get nothing, and a hot key stays in one task.
		if keys := int(vertex.Counters["REDUCE_INPUT_GROUPS"]); keys > 0 && tasks > vertex.Total {
			tasks = max(min(tasks, keys), vertex.Total)
		}
		warmUps := in.takeWarmUps(vertex, times)
		recut := forecast.Recut(times, tasks, cost)
		for i := range min(len(warmUps), len(recut)) {
			recut[i] += warmUps[i]
		}
		if vertex.Kind == analyzer.Reduce && hasLongTail(vertex) && lopsided(vertex) {
			recut[0] = max(recut[0], slices.Max(times))
		}
		change.Tasks[vertex.ID] = recut
	}
	saved := in.replayed(change)
	saved.containers = containers
	return saved
}

// takeWarmUps takes out of a vertex's times what each container's first task took longer than the usual one, and
// returns that. It shows only where most tasks had a warm container.
func (in input) takeWarmUps(vertex analyzer.Stage, times []time.Duration) []time.Duration {
	containers := in.replay().Containers().Most
	if len(times) <= 2*containers || lopsided(vertex) {
		return nil
	}
	usual := millis(vertex.Times.Median)
	var warmUps []time.Duration
	for i, task := range times {
		if len(warmUps) < containers && task > scale(usual, usualSkewRatio) {
			warmUps = append(warmUps, task-usual)
			times[i] = usual
		}
	}
	return warmUps
}

// loneVertexShare of a rule's lone_time is enough on Tez, where a further task costs far less than a MapReduce one.
const loneVertexShare = 1.0 / 3

// isHeavy reports whether a vertex's tasks are over the limits of the rule, and none of them is the trouble.
func (in input) isHeavy(vertex analyzer.Stage) bool {
	if in.mean(vertex) < scale(in.timeLimit("lone_time"), loneVertexShare) || hasLongTail(vertex) {
		return false
	}
	return in.isOverLimits(vertex, dataOf(vertex))
}

// tezTaskBytes is what Hive means a reducer to get, and a good size for a split too.
const tezTaskBytes = 256e6

// moreTezTasks is a better count for a heavy vertex, within the room that the query had or may hope for.
func (in input) moreTezTasks(vertex analyzer.Stage) int {
	const (
		fewest   = 4
		goodTask = time.Minute
	)
	wanted := max(ceilDiv(dataOf(vertex), tezTaskBytes), ceilDiv(in.work(vertex), goodTask), fewest)
	room := in.replay().Containers()
	if !room.AtLimit {
		room.Most = max(room.Most, boundedGrowth(vertex.Total))
	}
	return min(wanted, room.Most)
}

// fewerTezTasks is a better count for a vertex of small tasks. What looks like the cost of a task may be work, so it
// keeps the containers that the query had busy, unless the whole vertex is a matter of seconds.
func (in input) fewerTezTasks(vertex analyzer.Stage) int {
	const (
		goodTask  = 30 * time.Second
		briefTask = 5 * time.Second
	)
	usual := cmp.Or(millis(vertex.Times.Median), in.mean(vertex))
	held := scale(usual, float64(vertex.Total))
	work := held - scale(in.taskCost(vertex), float64(vertex.Total))
	busy := min(in.replay().Containers().Most, ceilDiv(held, briefTask))
	return max(ceilDiv(dataOf(vertex), tezTaskBytes), ceilDiv(work, goodTask), busy, 1)
}

func heavySummary(vertex analyzer.Stage) string {
	if vertex.Total == 1 {
		return "one task does all the work of " + vertex.Name
	}
	return "the " + taskCount(vertex.Total) + " of " + vertex.Name + " have too much to do"
}

func smallSummary(vertex analyzer.Stage) string {
	return "the " + taskCount(vertex.Total) + " of " + vertex.Name + " are too small to be worth starting"
}

// toTwoDigits rounds a size, with math.Floor or math.Ceil, to one that a person would write.
func toTwoDigits(size float64, round func(float64) float64) float64 {
	step := math.Pow(10, max(math.Floor(math.Log10(max(size, 1)))-1, 0))
	return max(round(size/step)*step, 1)
}

// queryHas looks for words in the shape of a Hive query, which is its name unless someone gave it another.
func (in input) queryHas(words string) bool {
	return in.Job.Tool == analyzer.Hive && strings.Contains(strings.ToLower(in.Job.Name), words)
}
