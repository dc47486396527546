package watch

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

const (
	// A job can reach the history server some time after others that ended later, so each list overlaps the one before.
	overlap = 10 * time.Minute
	// Once in a while a much wider list catches one that was later still.
	sweepEvery, sweepDepth = time.Hour, 24 * time.Hour
	// A ResourceManager that has just taken over can leave jobs out for a moment. Their stall clocks are kept this long.
	absence = 10 * time.Minute
)

// listLive brings the live jobs up to date. While the ResourceManager is down nothing changes: the jobs are unknown, not stalled.
func (p *pass) listLive() {
	jobs, clock, err := p.cluster.Live(p.ctx)
	if p.managerErr = err; err != nil {
		return
	}
	now := p.now()
	p.seenAt.Store(int64(p.Elapsed()))
	// The header is only to the second, and dates from the start of a reply that may take a minute.
	if skew := clock.Sub(now); !clock.IsZero() && skew.Abs() > 2*time.Minute {
		p.skew = skew
	}
	if queues, nodes, err := p.cluster.Queues(p.ctx); err == nil {
		p.queues, p.nodes = queues, &nodes
	} else if p.ctx.Err() == nil {
		p.log.WithError(err).Warn("could not read the queues")
	}
	for _, job := range jobs {
		t := p.live[job.ID]
		if t == nil {
			t = &tracked{}
			p.live[job.ID] = t
		} else {
			carryOver(job, t)
		}
		if t.Job == nil || job.Labels.Name != t.Job.Labels.Name {
			p.Env.Settings.Names.Identify(job)
		}
		if p.nodes != nil {
			job.Place(p.queues, *p.nodes)
		}
		// A running MapReduce job is judged again when it has been sampled.
		t.Job, t.listed, t.changed = job, now, t.changed || t.Job == nil || job.State == analyzer.Waiting || job.Engine != analyzer.MapReduce
		switch {
		case job.State == analyzer.Waiting && t.Progress.Sampled.IsZero() && job.NeverStarted():
			t.Progress = analyzer.WaitingSince(job.Submit.Add(-p.skew), now)
		case job.State == analyzer.Waiting:
			t.Progress = t.Progress.Sample(now, job)
		case job.Engine != analyzer.MapReduce:
			t.Progress, t.Hold = analyzer.Progress{}, nil
		}
	}
	p.Metrics.Live.WithLabelValues(p.cluster.Name()).Set(float64(len(jobs)))
}

// carryOver keeps what the job's master told an earlier pass.
func carryOver(job *analyzer.Job, t *tracked) {
	diagnostics := job.Diagnostics
	if t.Described {
		job.Labels, job.Start = t.Job.Labels, t.Job.Start
	}
	job.Merge(t.Job)
	job.Series, job.Diagnostics = t.Job.Series, diagnostics
}

// listFinished moves newly finished jobs into the backlog, in the same transaction as the cursors.
func (p *pass) listFinished() {
	name := p.cluster.Name()
	var managerCursor, historyCursor time.Time
	p.read(func(s session) {
		managerCursor, historyCursor = s.Mark("manager-cursor", name), s.Mark("history-cursor", name)
	})
	back := overlap
	if p.began.Sub(p.lastSweep).Abs() >= sweepEvery {
		back = sweepDepth
	}
	var ended []*analyzer.Job
	if p.managerErr == nil {
		var err error
		if ended, err = p.cluster.Ended(p.ctx, managerCursor.Add(-overlap)); err != nil && p.ctx.Err() == nil {
			p.log.WithError(err).Warn("could not list the applications that have ended")
		}
	}
	rows, err := p.listHistory(historyCursor.Add(-back))
	p.historyErr = err

	now := p.now()
	var gone []analyzer.JobID
	saved := p.write(func(s session) {
		if p.firstStart.IsZero() {
			p.firstStart = p.began.Add(p.skew)
			s.SetMark(p.firstStart, "first-start", name)
		}
		if p.managerErr == nil {
			s.SetMark(now, "seen", name)
			s.AddLoad(name, now, p.queues)
		}
		for i, list := range [][]*analyzer.Job{ended, rows} {
			for _, job := range list {
				if t := p.live[job.ID]; t != nil {
					// Its name and labels hold. What it had read and finished by its last sample does not.
					job.Merge(&analyzer.Job{Name: t.Job.Name, Labels: t.Job.Labels, Tool: t.Job.Tool})
					s.FollowUp(alert.Observation{Job: job}, s.ledger, now)
					gone = append(gone, job.ID)
				}
				p.enqueue(s, job, i == 1, now)
			}
		}
		for id, t := range p.live {
			if p.managerErr == nil && now.Sub(t.listed) > absence {
				// After a restart without recovery, the ResourceManager has forgotten it.
				s.FollowUp(alert.Observation{Job: &analyzer.Job{ID: id, Cluster: name, Series: t.Job.Series, User: t.Job.User, Queue: t.Job.Queue}}, s.ledger, now)
				gone = append(gone, id)
			}
		}
		for _, id := range gone {
			s.DeleteWatched(name, id)
		}
		// The cursors follow Hadoop's times, not this machine's. A wrong time in the future must not carry them away.
		s.SetMark(latestFinish(ended, managerCursor, now.Add(p.skew)), "manager-cursor", name)
		s.SetMark(latestFinish(rows, historyCursor, now.Add(p.skew)), "history-cursor", name)
	})
	if !saved {
		return
	}
	for _, id := range gone {
		delete(p.live, id)
	}
	if back == sweepDepth && err == nil {
		p.lastSweep = p.began
	}
}

// listHistory lets a history server that hangs take at most a fifth of the watcher's time.
func (p *pass) listHistory(since time.Time) ([]*analyzer.Job, error) {
	asked := p.Elapsed()
	if asked < p.historyRests {
		return nil, p.historyFault
	}
	rows, err := p.cluster.History(p.ctx, since)
	if err != nil {
		p.historyRests, p.historyFault = asked+5*(p.Elapsed()-asked), err
	}
	return rows, err
}

func latestFinish(jobs []*analyzer.Job, cursor, now time.Time) time.Time {
	for _, job := range jobs {
		if job.Finish.After(cursor) && !job.Finish.After(now.Add(overlap/2)) {
			cursor = job.Finish
		}
	}
	return cursor
}

// enqueue notes a finished job from the ResourceManager's list, or if listed is set from the history server's.
func (p *pass) enqueue(s session, job *analyzer.Job, listed bool, now time.Time) {
	if stored := s.Job(job.Cluster, job.ID); stored != nil && (!listed || stored.Maps.Counted) {
		if stored.MemorySeconds == 0 && job.MemorySeconds > 0 {
			stored.Merge(job)
			s.Record(stored)
		}
		return
	}
	pending, waiting := s.Pending(job.Cluster, job.ID)
	switch {
	case !waiting:
		pending = store.Pending{Job: job, Listed: listed, Seen: now}
	case listed && !pending.Listed:
		job.Merge(pending.Job)
		pending.Job, pending.Listed, pending.Next = job, true, time.Time{}
	case !listed && pending.Job.MemorySeconds == 0 && job.MemorySeconds > 0:
		pending.Job.Merge(job)
	default:
		return
	}
	if pending.Job.Finish.IsZero() {
		pending.Job.Finish = now.Add(p.skew) // the ResourceManager hides times from those who may not view the job
	}
	s.SavePending(pending)
}
