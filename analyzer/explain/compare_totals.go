package explain

import (
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// largestRatio keeps a product with a duration from overflowing.
const largestRatio = 1e3

// totalsComparer works without two finished task lists: for a live job, an imported run, or an engine whose tasks
// hjob cannot read. Its estimates overlap, so each in turn claims what it can of the difference that is left.
type totalsComparer struct {
	*comparer
	unclaimed time.Duration
}

func (c *comparer) compareTotals() {
	if c.job.State.Live() {
		c.growth = max(c.growth, 1) // it has not read everything yet
	}
	t := totalsComparer{comparer: c, unclaimed: c.took - c.otherTook}
	pairs := pairUp(c.job.Stages(), c.other.Stages())

	t.claimInput()
	t.claimRetries()
	if !slices.ContainsFunc(pairs, stagePair.parallelismDiffers) {
		t.claimContainers()
	}
	for _, stage := range slices.Backward(c.job.Stages()) {
		t.claimStraggler(stage)
	}
	for _, pair := range pairs {
		if waitsForParents(c.job, pair.stage) {
			continue // it has cost the job nothing yet
		}
		t.claimParallelism(pair)
		t.claimSlowerTasks(pair)
	}
}

// claim returns as much of an estimate as the unclaimed difference has room for, and takes that out of it.
func (t *totalsComparer) claim(estimate time.Duration) time.Duration {
	claimed := between(estimate, 0, t.unclaimed)
	t.unclaimed -= claimed
	return claimed
}

// end is the job's finish, or the present while it is live.
func (t *totalsComparer) end() time.Time { return t.job.Start.Add(t.took) }

// claimInput supposes that time follows input.
func (t *totalsComparer) claimInput() {
	estimate := time.Duration(float64(t.otherTook) * min(t.growth-1, largestRatio))
	t.addInput(t.claim(estimate))
}

func (t *totalsComparer) claimRetries() {
	failed := failedAttempts(t.job)
	otherFailed := failedAttempts(t.other)
	if failed <= otherFailed {
		return
	}
	var mostRedone time.Duration
	for _, stage := range t.job.Stages() {
		mostRedone = max(mostRedone, stage.Redone)
	}
	t.add(reasonRetries, t.claim(mostRedone), "%s failed, against %d", units.Plural(failed, "attempt"), otherFailed)
}

func failedAttempts(job *analyzer.Job) int {
	failed := 0
	for _, stage := range job.Stages() {
		failed += stage.FailedAttempts
	}
	return failed
}

// claimContainers supposes that a job with twice the memory at a time would have taken half as long.
func (t *totalsComparer) claimContainers() {
	if t.job.MemorySeconds <= 0 || t.other.MemorySeconds <= 0 || t.took <= 0 || t.otherTook <= 0 {
		return
	}
	heldMiB := float64(t.job.MemorySeconds) / t.took.Seconds()
	otherHeldMiB := float64(t.other.MemorySeconds) / t.otherTook.Seconds()
	share := min(heldMiB/otherHeldMiB, largestRatio)
	estimate := time.Duration(float64(t.took) * (1 - share))
	t.add(reasonContainers, t.claim(estimate), "it held %s on average, against %s",
		units.Memory(int64(heldMiB)<<20), units.Memory(int64(otherHeldMiB)<<20))
}

// claimStraggler is for a stage that is down to its last tasks: the oldest is late by what it has run beyond
// any that finished.
func (t *totalsComparer) claimStraggler(stage analyzer.Stage) {
	oldest := oldestRunning(stage)
	if oldest == nil || stage.Times.Count == 0 || !stage.FewTasksLeft() {
		return
	}
	late := t.end().Sub(oldest.Start.Time()) - millis(stage.Times.Max)
	name := t.job.TaskID(stage, int(oldest.Index))
	if host := oldest.Host(); host != "" {
		name += " on " + host
	}
	t.add(reasonStraggler, t.claim(late), "it is waiting for %s", name)
}

func oldestRunning(stage analyzer.Stage) *analyzer.Task {
	if stage.Slowest != nil && stage.Slowest.State == analyzer.Running {
		return stage.Slowest
	}
	return nil
}

func waitsForParents(job *analyzer.Job, stage analyzer.Stage) bool {
	isUnfinishedParent := func(other analyzer.Stage) bool {
		return other.Completed < other.Total && slices.Contains(stage.Parents, other.ID)
	}
	return job.State.Live() && slices.ContainsFunc(job.Stages(), isUnfinishedParent)
}

// parallelismDiffers is about stages whose number of tasks is chosen. That of the others follows the input.
func (p stagePair) parallelismDiffers() bool {
	return p.stage.Kind == analyzer.Reduce && p.stage.Total != p.other.Total
}

// claimParallelism gives a changed number of tasks all that is left, if that points the right way.
func (t *totalsComparer) claimParallelism(pair stagePair) {
	counted := pair.stage.Counted && pair.other.Counted
	if counted && pair.parallelismDiffers() && pair.countExplains(t.unclaimed) {
		t.addParallelism(pair, t.claim(t.unclaimed))
	}
}

// claimSlowerTasks is for tasks that take longer than the other run's, beyond what their extra input explains.
func (t *totalsComparer) claimSlowerTasks(pair stagePair) {
	const longest = 1e18 // nanoseconds, which a duration can still hold
	stage := pair.stage
	usual := millis(pair.other.Times.Median)
	if usual <= 0 || stage.Total == 0 {
		return
	}
	took := millis(stage.Times.Median)
	detail := pair.medians()
	if oldest := oldestRunning(stage); oldest != nil && stage.Times.Count == 0 {
		took = t.end().Sub(oldest.Start.Time())
		if stage.Kind == analyzer.Reduce {
			took = min(took, t.end().Sub(stage.Ready))
		}
		detail = fmt.Sprintf("no %s has finished after %s, against a median of %s",
			stage.Noun, units.Duration(took), units.Duration(usual))
	}
	due := min(float64(usual)*max(t.growthEach(pair), 1), longest)
	wavesSoFar := max(1, float64(stage.Completed)/float64(max(stage.Width, 1)))
	if lost := time.Duration(wavesSoFar * (float64(took) - due)); lost > 0 {
		t.add(reasonTaskSpeed, t.claim(lost), "%s", detail)
	}
}
