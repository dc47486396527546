package watch

import (
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

const (
	recorders = 4
	// runsPerWrite keeps a transaction short, since sampling waits for it.
	runsPerWrite = 200

	// A job that cannot be read while its archive is otherwise well is stored with what there is after a few tries.
	// It is tried for about a day more, for a fuller record.
	triesBeforeStoring = 4
	mostTries          = 50
	longestRetry       = 30 * time.Minute
)

// record works through the backlog, the latest to finish first.
func (p *pass) record(plan plan) {
	var complete, unexplained []*analyzer.Job
	for _, pending := range plan.asListed {
		if p.isFreshFailure(pending.Job) {
			unexplained = append(unexplained, pending.Job)
		} else {
			complete = append(complete, pending.Job)
		}
	}
	for some := range slices.Chunk(complete, runsPerWrite) {
		p.saveRuns(some, nil)
	}
	together(p, recorders, unexplained, func(job *analyzer.Job) { p.saveRunKnowing(job, nil, true) })

	var unreachable sync.Map // the engines whose servers are not asked again in this pass
	together(p, recorders, plan.record, func(pending store.Pending) {
		if _, skip := unreachable.Load(pending.Job.Engine); skip {
			return
		}
		job, err := p.cluster.Record(p.ctx, pending.Job)
		p.noteRecordServer(pending.Job, err)
		if errors.Is(err, yarn.ErrUnreachable) {
			unreachable.Store(pending.Job.Engine, true)
		}
		switch {
		case p.ctx.Err() != nil:
			// It stays in the backlog for the next start.
		case err != nil:
			p.recordFailed(pending, job, err)
		default:
			p.recordQueries(job)
			p.saveRun(job, nil)
		}
	})
	p.judgeAgain()
}

// recordFailed takes a job of which only a part, or nothing, could be read.
func (p *pass) recordFailed(pending store.Pending, part *analyzer.Job, err error) {
	retry := nextTry(pending, err, p.interval, p.now())
	mayBeLate := p.cluster.Costs(pending.Job).Archive == "" && errors.Is(err, yarn.ErrNotFound)
	if mayBeLate {
		retry = nextLook(pending, p.interval, p.now())
	}
	if retry != nil && !mayBeLate {
		log := p.log.WithField("job", pending.Job.ID.String()).WithError(err)
		log.Warn("could not read a finished job; it will be tried again")
	}
	if retry != nil && retry.Tries < triesBeforeStoring {
		p.write(func(s session) {
			s.SavePending(*retry)
			if !mayBeLate {
				p.tellOfEndUntimed(s, pending.Job, p.now())
			}
		})
		return
	}
	if part == nil {
		part = new(*pending.Job)
		part.AddGap("There are no counters or tasks: %v", err)
	}
	p.saveRun(part, retry)
}

// saveRun is saveRuns for one run, which it first reads in full if that is called for.
func (p *pass) saveRun(job *analyzer.Job, retry *store.Pending) {
	// One that is tried again and again is read for its cause only when it is first stored.
	isStoredAlready := retry != nil && retry.Tries > triesBeforeStoring
	p.saveRunKnowing(job, retry, !isStoredAlready && p.isFreshFailure(job))
}

// saveRunKnowing is saveRun for a caller that has already asked whether the run is a fresh failure.
func (p *pass) saveRunKnowing(job *analyzer.Job, retry *store.Pending, isFreshFailure bool) {
	switch {
	case isFreshFailure && p.mayAlert(job):
		job = p.readAndMark(p.withCause, job, fullReadingMark(job, true))
	case retry == nil:
		job = p.inFullIfWorthIt(job, isFreshFailure)
	}
	// A run whose reading was cut short stays in the backlog for the next start.
	if p.ctx.Err() == nil {
		p.saveRuns([]*analyzer.Job{job}, retry)
	}
}

// nextTry returns a job as it goes back into the backlog after a failure, or nil if another try is no use.
// A server that could not be reached counts as a try, for it may be this job that makes it drop the line.
func nextTry(pending store.Pending, err error, interval time.Duration, now time.Time) *store.Pending {
	failedBefore := pending.Tries > 0
	// One denial may be a login that lapsed in the middle of the pass. A second is the job's own ACL.
	denied := errors.Is(err, yarn.ErrDenied) && failedBefore
	unknown := errors.Is(err, yarn.ErrNotFound) && (failedBefore || !pending.Listed)
	if denied || unknown || pending.Tries+1 >= mostTries {
		return nil
	}
	const mostDoublings = 12 // more could overflow
	pause := min(interval, longestRetry) << min(pending.Tries, mostDoublings)
	pending.Next = now.Add(min(pause, longestRetry))
	pending.Tries++
	return &pending
}

// nextLook is nextTry for a job that has not reached a server whose list hjob does not read. It is asked for in
// each of the next passes, since that mostly takes seconds, and after it is stored a few more times.
func nextLook(pending store.Pending, interval time.Duration, now time.Time) *store.Pending {
	const shortestPause = 5 * time.Second
	laterPauses := []time.Duration{2 * time.Minute, 8 * time.Minute, longestRetry}
	const longestDelay = 2 * time.Hour
	pending.Tries++
	later := pending.Tries - triesBeforeStoring
	switch {
	case now.Sub(pending.Job.Finish) > longestDelay:
		return nil
	case later < 0:
		pending.Next = now.Add(max(min(interval, longestRetry)/2, shortestPause))
	case later < len(laterPauses):
		pending.Next = now.Add(laterPauses[later])
	default:
		return nil
	}
	return &pending
}

// saveRuns stores runs, takes them out of the backlog and decides their alerts, all in one transaction.
// With retry, the one run given stays in the backlog as that, for a fuller record.
func (p *pass) saveRuns(jobs []*analyzer.Job, retry *store.Pending) {
	for _, job := range jobs {
		p.Site.Names.Identify(job)
	}
	saved := p.write(func(s session) {
		now := p.now()
		// All are recorded before any is judged, since one may be part of another's history.
		for _, job := range jobs {
			if run := asRun(job); run != nil {
				s.Record(run)
			}
		}
		for _, job := range jobs {
			run := asRun(job)
			isNews := run != nil && p.isNews(s, job)
			if retry != nil {
				s.SavePending(*retry)
			} else {
				s.DeletePending(job.Cluster, job.ID)
				s.SetMark(time.Time{}, newsMark(job)...)
			}
			if isNews && retry != nil {
				s.FollowUp(untimed(run), s.ledger, now) // a fuller record may have other times
			}
			if isNews {
				p.judgeFinished(s, run, now)
			}
		}
	})
	if saved {
		p.Metrics.Recorded.WithLabelValues(p.cluster.Name()).Add(float64(len(jobs)))
	}
}
