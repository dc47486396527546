package watch

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

// tracked is a live job. Its methods take in what has been learned of it: they read no clock and make no request.
// Its Job is replaced and never changed, so others may go on holding the old one.
type tracked struct {
	store.Watched
	costs yarn.Costs

	// When it was last sampled and described. Failed tries count, so that a hung master takes no more than its turn.
	tried         time.Time
	describeTried time.Time

	listed      time.Time // by the ResourceManager, or when this process read it from the store
	lastLive    time.Time // when any hjob last saw it live
	describeDue bool      // its settings are to be read after its next sample
	changed     bool      // since it was last judged and saved
	wasPutOff   bool      // the alert on its present stall has waited a pass

	// These are a session's: the query that is sampled in its place, and the number of the latest that was seen.
	query     *tracked
	lastQuery int
	// This is a query's: its session, as that was listed in the pass before.
	sessionBefore *analyzer.Job

	// The cluster's skew when the job's times were stamped. They stay as they are when its clock is changed.
	skew    time.Duration
	hasSkew bool
}

func (t *tracked) isRunning() bool { return t.Job.State == analyzer.Running }

// canSample reports whether it can be sampled now.
func (t *tracked) canSample() bool { return t.costs.CanSample() && t.isRunning() && t.query == nil }

// awaitsDescription reports whether its name, run id and step may yet change, when its settings are read.
func (t *tracked) awaitsDescription() bool { return t.costs.CanDescribe() && !t.Described }

func (t *tracked) lastSampleFailed() bool { return t.tried.After(t.Progress.Sampled) }

func (t *tracked) member() alert.Member {
	return alert.Member{Job: t.Job, Progress: t.Progress, Hold: t.Hold, SlowAt: t.SlowAt}
}

// carryOver adds what the job's master told an earlier pass to its new row in the ResourceManager's list.
func (t *tracked) carryOver(row *analyzer.Job) {
	if t.Described {
		row.Labels = t.Job.Labels
		row.Start = t.Job.Start
	}
	diagnostics := row.Diagnostics // they say why it waits, so old ones must not come back
	row.Merge(t.Job)
	row.Diagnostics = diagnostics
	row.Series = t.Job.Series
	row.Live.WritesEventLog = t.Job.Live.WritesEventLog
	if t.costs.Archive == "" {
		// Its last sample may be all that is ever known of it.
		row.Graph = t.Job.Graph
		row.StagesLeftOut = t.Job.StagesLeftOut
		row.Failures = t.Job.Failures
	}
}

// noteListed takes the job's row in the ResourceManager's list.
func (t *tracked) noteListed(row *analyzer.Job, skew time.Duration, now time.Time) {
	isNew := t.Job == nil
	isWaiting := row.State == analyzer.Waiting
	// Any other job is judged again when it has been sampled.
	if isNew || isWaiting || !t.costs.CanSample() {
		t.changed = true
	}
	if !t.hasSkew || t.Job.Start.IsZero() {
		t.skew = skew
		t.hasSkew = true
	}
	t.Job = row
	t.listed = now
	t.lastLive = now

	switch {
	case row.NeverStarted() && t.Progress.Sampled.IsZero():
		t.Progress = analyzer.WaitingSince(row.Submit.Add(-t.skew), now)
	case isWaiting:
		t.Progress = t.Progress.Sample(now, row)
	case !t.costs.CanSample(), t.Progress.AMAttempt == 0:
		// Its wait is over, and nothing is known of its work unless its master answers.
		t.Progress = analyzer.Progress{}
		t.Hold = nil
	}
}

// noteSample takes a copy of the job that has fresh counters.
func (t *tracked) noteSample(job *analyzer.Job, now time.Time) {
	const longPause = 5 * time.Minute
	before := t.Progress
	t.Progress = t.Progress.Sample(now, job)
	if t.Progress.Quiet() == 0 {
		if before.AMAttempt > 0 && before.Quiet() >= longPause {
			t.Stood += before.Quiet()
		}
		t.Hold = nil
		t.wasPutOff = false
	}
	// Thousands of jobs' counters would be most of the heap, and only the input is needed again.
	job.Counters = nil
	for _, stage := range job.Stages() {
		stage.Counters = nil
	}
	t.Job = job
}

// noteDescription takes a copy of the job whose settings have been read.
func (t *tracked) noteDescription(job *analyzer.Job) {
	job.Settings = nil // what they say of its name and owners is in its labels
	t.Job = job
	t.Described = true
	t.changed = true
}

// noteFullReading keeps what a full reading says of the job's name and start, without its tasks and counters.
func (t *tracked) noteFullReading(full *analyzer.Job, now time.Time) {
	t.Progress = t.Progress.Glance(now, full)
	job := *t.Job
	job.Labels = full.Labels
	job.Series = full.Series
	job.Start = cmp.Or(full.Start, job.Start)
	job.User = cmp.Or(full.User, job.User)
	job.Merge(full)
	if full.Live.Activity.Known {
		job.Input = full.Input // a sample lacks the stages that have ended
	}
	t.Job = &job
	if len(full.Settings) > 0 {
		t.Described = true
	}
}

// progressAtLimit is its stall clock, put on to the limit if it is nearly there: what holds it up will be the same.
func (t *tracked) progressAtLimit(limit time.Duration) analyzer.Progress {
	progress := t.Progress
	if t.member().NearlyStalled(limit) && progress.Quiet() < limit {
		toGo := limit - progress.Quiet()
		progress.Since = progress.Since.Add(-toGo)
	}
	return progress
}

// allowForJump moves its times with a jump of this machine's clock.
func (t *tracked) allowForJump(jump time.Duration) {
	shift(jump, &t.Progress.Since, &t.Progress.Sampled, &t.SlowAt)
	shift(jump, &t.tried, &t.describeTried, &t.listed, &t.lastLive)
	t.hasSkew = false
}

// shift moves those of some times that are known.
func shift(by time.Duration, times ...*time.Time) {
	for _, at := range times {
		if !at.IsZero() {
			*at = at.Add(by)
		}
	}
}

// asObserved returns a reading of the job as the alerts should see it: on this machine's clock, and with the progress
// of its maps, from which its whole input is projected.
func (t *tracked) asObserved(job analyzer.Job) *analyzer.Job {
	shift(-t.skew, &job.Submit, &job.Start)
	if !job.Live.Activity.Known {
		job.Live.Activity = t.Progress.Tally.Latest // a row that has not been sampled in this pass
	}
	if len(job.Maps.Tasks) == 0 && job.Profile().Progress.FollowsWork {
		job.Maps.Progress = firstStageProgress(&job)
	}
	return &job
}

// firstStageProgress is estimated from the ResourceManager's figure for the whole job.
// Later stages that start early make it a little high.
func firstStageProgress(job *analyzer.Job) float64 {
	stages := 1
	for _, later := range job.Stages()[1:] {
		hasNoTasks := later.Counted && later.Total == 0
		if !hasNoTasks {
			stages++
		}
	}
	scale := job.Profile().Progress
	perStage := scale.Tasks / float64(stages)
	pastSetUp := max(job.Live.Progress-scale.SetUp, 0)
	return min(pastSetUp/perStage, 1)
}
