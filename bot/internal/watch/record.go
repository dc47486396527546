package watch

import (
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

const (
	recorders    = 4
	longestRetry = 30 * time.Minute
	// A job that cannot be read while the history server is otherwise well is stored with what
	// there is after a few tries. It is tried for about a day more, for a fuller record.
	triesBeforeStoring, mostTries = 4, 50
	// A run that ended longer ago than this is history, not news.
	newsFor = 24 * time.Hour
)

// record works through the backlog, the latest to finish first.
func (p *pass) record(plan plan) {
	for batch := range slices.Chunk(plan.asListed, 200) {
		jobs := make([]*analyzer.Job, len(batch))
		for i, pending := range batch {
			jobs[i] = pending.Job
		}
		p.store(jobs...)
	}
	var diagnoses atomic.Int64
	var down atomic.Bool
	diagnoses.Store(int64(plan.diagnoses))
	together(p, recorders, plan.record, func(pending store.Pending) {
		if down.Load() {
			return
		}
		job, err := p.cluster.Record(p.ctx, pending.Job)
		switch {
		case p.ctx.Err() != nil:
		case err == nil:
			p.store(p.inFull(job, &diagnoses))
		default:
			// It counts as a try all the same, for it may be this job that makes the server drop the line.
			down.CompareAndSwap(false, errors.Is(err, yarn.ErrUnreachable))
			p.retryOrSettle(pending, job, err)
		}
	})
}

// retryOrSettle takes a job of which little or nothing could be read.
func (p *pass) retryOrSettle(pending store.Pending, part *analyzer.Job, err error) {
	// One denial may be a login that lapsed in the middle of the pass. A second is the job's own ACL.
	final := errors.Is(err, yarn.ErrDenied) && pending.Tries > 0 || errors.Is(err, yarn.ErrNotFound) && (!pending.Listed || pending.Tries > 0)
	if pending.Tries++; final || pending.Tries >= triesBeforeStoring {
		if part == nil {
			part = new(*pending.Job)
			part.AddGap("There are no counters or tasks: %v", err)
		}
		p.store(part)
	}
	if !final && pending.Tries < mostTries {
		pending.Next = p.now().Add(min(p.interval<<min(pending.Tries-1, 12), longestRetry))
		p.log.WithField("job", pending.Job.ID.String()).WithError(err).Warn("could not read a finished job; it will be tried again")
		p.write(func(s session) { s.SavePending(pending) })
	}
}

// inFull reads a job again, with a sample of its tasks, when what was recorded points
// to skew, a bad node or a failure. That is once a week for each name, from spare budget.
func (p *pass) inFull(job *analyzer.Job, allowed *atomic.Int64) *analyzer.Job {
	uneven := func(phase analyzer.Phase) bool {
		return phase.FailedAttempts > 0 || phase.Times.Max > 2*phase.Times.Median+10_000 && phase.Times.Count > 1
	}
	if len(job.Maps.Tasks)+len(job.Reduces.Tasks) == 0 || job.State != analyzer.Failed && !uneven(job.Maps) && !uneven(job.Reduces) {
		return job
	}
	p.Env.Settings.Names.Identify(job)
	// Neither a run that succeeded nor one from the past uses up the turn of a failure that people will hear of.
	now := p.now()
	mark := []string{"once", "diagnosis", job.Cluster, job.Series.Name, string(job.State), strconv.FormatBool(p.isNews(job, now))}
	var last time.Time
	p.read(func(s session) { last = s.Mark(mark...) })
	if now.Sub(last) < 7*units.Day || allowed.Add(-1) < 0 {
		return job
	}
	full, err := yarn.Clusters{p.cluster}.Find(p.ctx, job.ID)
	if err != nil || len(full.Maps.Tasks)+len(full.Reduces.Tasks) == 0 || len(full.Counters) < len(job.Counters) || len(full.Settings) < len(job.Settings) {
		return job
	}
	p.write(func(s session) { s.SetMark(now, mark...) })
	full.Merge(job)
	return full
}

// isNews keeps the filling in of history from sending anything about the past.
func (p *pass) isNews(job *analyzer.Job, now time.Time) bool {
	return !job.Finish.Before(p.firstStart) && now.Add(p.skew).Sub(job.Finish) < newsFor
}

// store saves runs, takes them out of the backlog and decides their alerts, all in one transaction.
func (p *pass) store(jobs ...*analyzer.Job) {
	for _, job := range jobs {
		p.Env.Settings.Names.Identify(job)
	}
	saved := p.write(func(s session) {
		now := p.now()
		for _, job := range jobs {
			s.Record(job)
			s.DeletePending(job.Cluster, job.ID)
			if !p.isNews(job, now) {
				continue
			}
			o := alert.Observation{Job: job, History: s.History(job)}
			s.FollowUp(o, s.ledger, now)
			candidates := alert.Undecided(s.Detect(o, now), s.ledger)
			var crowd alert.Crowd
			if slices.ContainsFunc(candidates, func(c alert.Candidate) bool { return c.Kind == alert.Slow }) {
				brief := analyzer.Job{ID: job.ID, Name: job.Name, Series: job.Series, Labels: job.Labels, User: job.User, Queue: job.Queue}
				p.recentSlow = append(p.recentSlow, alert.Member{Job: &brief, SlowAt: now})
				crowd = p.crowd(now)
			}
			s.Decide(candidates, crowd, s.ledger, now)
		}
	})
	if saved {
		p.Metrics.Recorded.WithLabelValues(p.cluster.Name()).Add(float64(len(jobs)))
	}
}
