package watch

import (
	"slices"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// Recording a job reads little of it. This file decides which runs are worth the requests of a full reading.

// fullReadingEvery is how often a name's troubled runs are read in full.
const fullReadingEvery = 7 * units.Day

// inFullIfWorthIt reads a troubled job again, with a sample of its tasks. That is once a week for each name,
// and only with spare requests. Otherwise it returns the job as it was recorded.
func (p *pass) inFullIfWorthIt(recorded *analyzer.Job, isFreshFailure bool) *analyzer.Job {
	hasMoreToTell := looksTroubled(recorded) && !p.cluster.Costs(recorded).RecordIsFull
	if !hasMoreToTell && !isFreshFailure {
		return recorded
	}
	p.Site.Names.Identify(recorded)
	now := p.now()
	var mark []string
	isDue := false
	p.read(func(s session) {
		mark = fullReadingMark(recorded, p.isNews(s, recorded))
		isDue = now.Sub(s.Mark(mark...)).Abs() >= fullReadingEvery
	})
	const forLogsAlone = 20 // of an engine that has no reader
	if !isDue || !p.spend(max(p.cluster.Costs(recorded).Find, forLogsAlone)) {
		return recorded
	}
	if isFreshFailure {
		return p.readAndMark(p.withCause, recorded, mark)
	}
	return p.readAndMark(p.withSampledTasks, recorded, mark)
}

// fullReader returns a fuller record of a run, and whether it could read the run in full.
type fullReader func(*analyzer.Job) (*analyzer.Job, bool)

// readAndMark uses up a name's weekly turn, unless the reading fails.
func (p *pass) readAndMark(read fullReader, recorded *analyzer.Job, mark []string) *analyzer.Job {
	full, isWhole := read(recorded)
	if isWhole {
		p.write(func(s session) { s.SetMark(p.now(), mark...) })
	}
	return full
}

// withSampledTasks returns a run as it was, and false, if it cannot be read in full.
func (p *pass) withSampledTasks(recorded *analyzer.Job) (*analyzer.Job, bool) {
	full, err := yarn.Clusters{p.cluster}.Find(p.ctx, recorded.ID)
	if err != nil || !hasAllOf(full, recorded) {
		return recorded, false
	}
	full.Merge(recorded)
	return full, true
}

// spend takes some of the spare requests, and reports whether there were so many.
func (p *pass) spend(requests int) bool { return p.spareRequests.Add(-int64(requests)) >= 0 }

// fullReadingMark names the mark of when such a run was last read in full. Its state and whether it is news are in
// the name, so that no success and no run from the past uses up the turn of a failure that people will hear of.
func fullReadingMark(job *analyzer.Job, isNews bool) []string {
	return []string{"once", "diagnosis", job.Cluster, job.Series.Name, string(job.State), strconv.FormatBool(isNews)}
}

// looksTroubled reports whether a record points to skew, a bad node or a failure, of which its tasks can tell more.
func looksTroubled(job *analyzer.Job) bool {
	if !hasTasks(job) {
		return false
	}
	return job.State == analyzer.Failed || slices.ContainsFunc(job.Stages(), isUneven)
}

func isUneven(stage analyzer.Stage) bool {
	const marginMillis = 10_000 // short tasks differ by more than twofold for no reason
	times := stage.Times
	hasStraggler := times.Count > 1 && times.Max > 2*times.Median+marginMillis
	return hasStraggler || stage.FailedAttempts > 0
}

func hasTasks(job *analyzer.Job) bool {
	return slices.ContainsFunc(job.Stages(), func(stage analyzer.Stage) bool { return len(stage.Tasks) > 0 })
}

// hasAllOf reports whether a full reading lost nothing that the record had. Find gives no error for a missing part.
func hasAllOf(full, recorded *analyzer.Job) bool {
	hasCounters := len(full.Counters) >= len(recorded.Counters)
	hasSettings := len(full.Settings) >= len(recorded.Settings)
	return hasTasks(full) && hasCounters && hasSettings
}
