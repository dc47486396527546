package watch

import (
	"cmp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

// Sampling has the first claim on a pass's requests. Describing and recording each keep a part of the allowance,
// so that sampling cannot starve them. Each constant is a divisor: 20 means a twentieth.
const (
	describingKeeps = 20 // of the allowance
	describingTakes = 3  // of what sampling leaves, if that is more
	recordingKeeps  = 8  // of the allowance; it takes all that the others leave, if that is more
)

// A job that its archive has not listed after this long will most likely never be there.
const longestWaitToBeListed = 3 * time.Minute

// plan is how a pass spends its requests. Each list is in the order in which it is worked through.
type plan struct {
	urgent   []*tracked // to sample first: they have reached their stall limit
	routine  []*tracked // to sample for as long as the pass has time
	describe []*tracked // whose settings are to be read after a sample

	record   []store.Pending // to read from their archives
	asListed []store.Pending // to store as they are: there is no more to read

	spare int // requests left for reading finished jobs in full
}

// planner holds all that a plan depends on. It changes nothing, reads no clock and makes no request.
type planner struct {
	now        time.Time
	interval   time.Duration // between two passes
	stallLimit time.Duration
	wasResumed bool // the last pass held its stalls back
	allowance  int  // the requests that the cluster allows in one pass

	costsOf func(*analyzer.Job) yarn.Costs
	isDown  map[string]bool // by an archive's name
}

// plan divides the allowance among the live jobs and the backlog, which has the latest to finish first.
func (p planner) plan(live []*tracked, backlog []store.Pending) plan {
	urgent, routine := p.toSample(live)
	spare := p.allowance - sampleCost(urgent) - p.routineCost(routine)

	forDescribing := max(spare/describingTakes, p.allowance/describingKeeps)
	describe, cost := within(forDescribing, toDescribe(live), func(t *tracked) int { return t.costs.Describe })
	spare -= cost

	ready, asListed := p.toRecord(backlog)
	forRecording := max(spare, p.allowance/recordingKeeps)
	record, cost := within(forRecording, ready, func(job store.Pending) int { return p.costsOf(job.Job).Record })
	spare -= cost

	return plan{
		urgent:   urgent,
		routine:  routine,
		describe: describe,
		record:   record,
		asListed: asListed,
		spare:    max(spare, 0),
	}
}

// within returns the first items that so many requests pay for, and what they cost.
// It always takes one, so that the work goes on under the smallest budget.
func within[T any](requests int, items []T, costOf func(T) int) (taken []T, cost int) {
	for i, item := range items {
		if i > 0 && cost+costOf(item) > requests {
			return items[:i], cost
		}
		cost += costOf(item)
	}
	return items, cost
}

// toSample puts the longest quiet first among the urgent jobs, and the longest untried first among the others.
func (p planner) toSample(live []*tracked) (urgent, routine []*tracked) {
	for _, t := range live {
		switch {
		case !t.canSample():
		case p.isUrgent(t):
			urgent = append(urgent, t)
		default:
			routine = append(routine, t)
		}
	}
	slices.SortFunc(urgent, func(a, b *tracked) int {
		return cmp.Or(a.Progress.Since.Compare(b.Progress.Since), byID(a, b))
	})
	slices.SortFunc(routine, func(a, b *tracked) int {
		return cmp.Or(a.tried.Compare(b.tried), byID(a, b))
	})
	return urgent, routine
}

func byID(a, b *tracked) int { return a.Job.ID.Compare(b.Job.ID) }

// isUrgent reports whether one more sample would settle that a job has stalled.
func (p planner) isUrgent(t *tracked) bool {
	if t.Progress.Since.IsZero() {
		return false
	}
	due := t.Progress.Since.Add(p.stallLimit)
	atLimit := !p.now.Before(due)
	unsettled := t.tried.Before(due) || p.wasResumed
	return atLimit && unsettled
}

func sampleCost(jobs []*tracked) int {
	cost := 0
	for _, t := range jobs {
		cost += t.costs.Sample
	}
	return cost
}

// routineCost is what one pass must spend so that no job waits longer than longestGap for its next sample.
func (p planner) routineCost(routine []*tracked) int {
	return int(float64(sampleCost(routine)) * float64(p.interval) / float64(p.longestGap()))
}

// longestGap is the most time between two samples of a job that lets a stall be told within 1.25 times its limit.
// Past the limit come one such gap, the wait for the next pass, and up to half of that pass.
func (p planner) longestGap() time.Duration {
	lateness := p.stallLimit / 4
	return max(lateness-p.interval-p.interval/2, p.interval)
}

// toDescribe puts the oldest jobs first: only they can be slow, and short ones end before their turn, at no cost.
// It leaves out a job whose master did not answer its last sample, which would only waste a turn.
func toDescribe(live []*tracked) []*tracked {
	var waiting []*tracked
	for _, t := range live {
		needsTurn := t.awaitsDescription() && !t.describeDue
		if needsTurn && t.canSample() && !t.lastSampleFailed() {
			waiting = append(waiting, t)
		}
	}
	slices.SortFunc(waiting, func(a, b *tracked) int {
		return cmp.Or(a.describeTried.Compare(b.describeTried), byID(a, b))
	})
	return waiting
}

// toRecord returns the jobs that are ready to be read, and those of which there is no more to read. The rest wait.
func (p planner) toRecord(backlog []store.Pending) (ready, asListed []store.Pending) {
	for _, pending := range backlog {
		costs := p.costsOf(pending.Job)
		neverRan := !pending.Listed && pending.Job.Start.IsZero()
		switch {
		case !costs.CanRecord() || neverRan:
			asListed = append(asListed, pending)
		case !p.isDown[costs.Archive] && p.isDue(pending):
			ready = append(ready, pending)
		}
	}
	return ready, asListed
}

// isDue reports whether it is time to ask for a finished job. It holds when the clock has been put back, too.
func (p planner) isDue(pending store.Pending) bool {
	untilRetry := pending.Next.Sub(p.now)
	awaitsRetry := untilRetry > 0 && untilRetry <= longestRetry

	// A short schedule is a wish for quick news, so then a few passes are waited and no more.
	const fewPasses = 5
	patience := min(longestWaitToBeListed, fewPasses*p.interval+shortestPass)
	canBeListed := p.costsOf(pending.Job).Archive != ""
	awaitsList := canBeListed && !pending.Listed && p.now.Sub(pending.Seen).Abs() < patience
	return !awaitsRetry && !awaitsList
}
