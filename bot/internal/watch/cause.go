package watch

import (
	"cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// isFreshFailure reports whether a run has just failed, and there is more to be read of why.
func (p *pass) isFreshFailure(job *analyzer.Job) bool {
	if job.State != analyzer.Failed || len(job.Queries) > 0 {
		return false
	}
	isNews := false
	p.read(func(s session) { isNews = p.isNews(s, job) })
	// A record has no attempts' errors, and what the job says of itself may be an after-effect of those.
	lacksErrors := hasTasks(job) && !p.cluster.Costs(job).RecordIsFull
	return isNews && (lacksErrors || rules.LacksCause(job))
}

// mayAlert reports whether a failure may bring an alert, once its cause is known.
func (p *pass) mayAlert(job *analyzer.Job) bool {
	p.Site.Names.Identify(job)
	var latest *analyzer.Job
	alerts := false
	p.read(func(s session) {
		latest = s.Latest(job.Series.Name)
		alerts = s.TellsOfFailure(alert.Observation{Job: job, History: s.History(job)})
	})
	// A job's first failure may turn out to be one that other people's jobs share.
	isFirstFailure := latest == nil || latest.State != analyzer.Failed
	// History that is still to come may show that the job usually succeeds.
	return alerts || isFirstFailure || p.fillingIn
}

// withCause reads a failed run as a diagnosis does, logs and all, so that its alert and its stored run name the
// same cause. If that fails it returns the run as it was, and false.
func (p *pass) withCause(job *analyzer.Job) (*analyzer.Job, bool) {
	full, err := yarn.Clusters{p.cluster}.FindWithLogs(p.ctx, job.ID, nil)
	if err != nil || full.State != job.State {
		return job, false
	}
	if hasAllOf(full, job) {
		full.Merge(job)
		return full, true
	}
	known := *job
	known.Diagnostics = cmp.Or(full.Diagnostics, job.Diagnostics)
	known.Logs = full.Logs
	isAsLastSeen := len(job.Graph) > 0 && len(full.Graph) == 0
	if isAsLastSeen {
		return &known, true // only the logs add to the stages, failure and gaps that it has
	}
	known.Failures = full.Failures
	if hasTasks(job) {
		return &known, false // the reading lost a part, so its gaps are not the record's
	}
	known.Gaps = full.Gaps
	return &known, true
}
