package watch

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/store"
)

// A ResourceManager that has just taken over can leave jobs out for a moment. Their stall clocks are kept this long.
const absence = 10 * time.Minute

// listFinished moves newly finished jobs into the backlog, in the same transaction as the servers' coverage.
func (p *pass) listFinished() {
	isFirstList := !p.hasEverListed()
	batches := p.listAllSources()
	name := p.cluster.Name()
	now := p.now()
	gone := map[analyzer.JobID]bool{} // from the live jobs
	saved := p.write(func(s session) {
		s.SetMark(p.watchingSince, "first-start", name)
		if isFirstList {
			p.noteOldBacklog(s)
		}
		if p.managerErr == nil {
			s.SetMark(now, "seen", name)
			s.AddLoad(name, now, p.queues)
		}
		for _, b := range batches {
			p.takeBatch(s, b, gone, now)
		}
		p.dropForgotten(s, gone, now)
		for id := range gone {
			s.DeleteWatched(name, id)
		}
		for _, from := range p.sources() {
			from.save(s.Tx, from.name, name)
			p.reportGaps(s, from)
		}
	})
	if !saved {
		p.hasCoverage = false // these jobs must be listed again, so the next pass goes by what the store has
		return
	}
	for id := range gone {
		p.forget(id)
	}
}

func (p *pass) hasEverListed() bool {
	for _, from := range p.sources() {
		if !from.listedAt.IsZero() {
			return true
		}
	}
	return false
}

// listAllSources returns the ResourceManager's batches, and then each archive's.
func (p *pass) listAllSources() []batch {
	var batches []batch
	if p.managerErr == nil {
		batches = p.listSource(p.manager)
		if p.manager.isDown() && p.ctx.Err() == nil {
			p.log.WithError(p.manager.fault).Warn("could not list the applications that have ended")
		}
	}
	for _, archive := range p.archives {
		if !archive.hasClock {
			archive.skew = p.manager.skew // the best guess, until it has answered
		}
		batches = append(batches, p.listSource(archive)...)
	}
	return batches
}

// takeBatch puts a batch's jobs in the backlog, and adds to gone those that were live until now.
func (p *pass) takeBatch(s session, b batch, gone map[analyzer.JobID]bool, now time.Time) {
	for _, job := range b.jobs {
		t, wasLive := p.live[job.ID]
		if wasLive {
			// Its name and labels hold. What it had read and finished by its last sample does not.
			job.Merge(&analyzer.Job{Name: t.Job.Name, NameCut: t.Job.NameCut, Labels: t.Job.Labels, Tool: t.Job.Tool})
			p.cluster.KeepLastSample(job, t.Job, t.Progress.Sampled.Add(t.skew))
			gone[job.ID] = true
			if t.query != nil {
				p.enqueueQuery(s, t.query.Job, cmp.Or(job.Finish, now.Add(p.skew)))
				gone[t.query.Job.ID] = true
			}
		}
		p.enqueue(s, job, b, now)
		if wasLive {
			p.tellOfEnd(s, job, now)
		}
	}
}

// dropForgotten adds to gone the live jobs that the ResourceManager lost, as in a restart without recovery.
func (p *pass) dropForgotten(s session, gone map[analyzer.JobID]bool, now time.Time) {
	if p.managerErr != nil {
		return
	}
	for id, t := range p.live {
		mayComeBack := now.Sub(t.listed) <= absence
		mayYetBeListed := p.manager.isCatchingUp() && p.manager.lacks(t.lastLive.Add(p.skew))
		if gone[id] || mayComeBack || mayYetBeListed {
			continue
		}
		lost := &analyzer.Job{
			ID:      id,
			Cluster: p.cluster.Name(),
			Series:  t.Job.Series,
			User:    t.Job.User,
			Queue:   t.Job.Queue,
		}
		s.FollowUp(alert.Observation{Job: lost}, s.ledger, now)
		gone[id] = true
	}
}

// enqueue puts a finished job in the backlog, unless the store has all that its row could lead to.
func (p *pass) enqueue(s session, row *analyzer.Job, in batch, now time.Time) {
	fromArchive := in.source != p.manager
	stored := s.Job(row.Cluster, row.ID)
	if stored != nil && (!fromArchive || isFromArchive(stored)) {
		if addsUsage(row, stored) {
			stored.Merge(row)
			s.Record(stored)
		}
		return
	}
	ended := p.endOf(row, in)
	pending, isWaiting := s.Pending(row.Cluster, row.ID)
	if !isWaiting {
		pending = store.Pending{Job: row, Listed: fromArchive, Seen: now}
	} else if !addRow(&pending, row, fromArchive) {
		return
	}
	if pending.Job.Finish.IsZero() {
		pending.Job.Finish = now.Add(p.skew) // the ResourceManager hides times from those who may not view the job
	}
	p.noteNews(s, row, ended)
	s.SavePending(pending)
}

// isFromArchive is false for a job that was stored from the ResourceManager's row, or its samples, alone.
func isFromArchive(job *analyzer.Job) bool {
	if isQuery(job) {
		return isFromHistory(job)
	}
	return job.Stages()[0].Counted
}

// addsUsage reports whether a row has the memory-seconds that a job lacks. Only the ResourceManager knows them.
func addsUsage(row, job *analyzer.Job) bool { return job.MemorySeconds == 0 && row.MemorySeconds > 0 }

// addRow adds another server's row to a job in the backlog, and reports whether the row had anything new.
func addRow(pending *store.Pending, row *analyzer.Job, fromArchive bool) bool {
	switch {
	case fromArchive && !pending.Listed:
		row.Merge(pending.Job)
		pending.Job = row
		pending.Listed = true
		pending.Next = time.Time{} // it can be read at once
		return true
	case !fromArchive && addsUsage(row, pending.Job):
		pending.Job.Merge(row)
		return true
	}
	return false
}

// backlog returns the jobs that wait to be recorded, the latest to finish first.
func (p *pass) backlog() []store.Pending {
	var backlog []store.Pending
	p.read(func(s session) { backlog = s.Backlog(p.cluster.Name()) })
	p.Metrics.Backlog.WithLabelValues(p.cluster.Name()).Set(float64(len(backlog)))
	return backlog
}
