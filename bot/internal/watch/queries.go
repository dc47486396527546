package watch

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/store"
)

// Some applications are sessions, whose runs are the queries that they hold. The ResourceManager lists only the
// session. A sample of it finds its current query, which is then tracked and sampled in its place until it ends.

// mostMissed bounds the queries that are looked for when a session has run many between two samples.
// The rest are recorded when their archive lists them, or their session ends.
const mostMissed = 50

func isQuery(job *analyzer.Job) bool { return job.ID.DAG > 0 }

// listQueries does for each running query what the ResourceManager's list has done for its session.
func (p *pass) listQueries(now time.Time) {
	for id, t := range p.live {
		holder := p.live[id.Session()]
		if !isQuery(t.Job) || holder == nil {
			continue
		}
		holder.query = t
		holder.lastQuery = id.DAG
		if !holder.listed.Before(p.began) {
			t.noteListed(t.asPartOf(holder.Job), p.skew, now)
		}
	}
}

// asPartOf returns a query's job with what its session now holds. What the session has reserved meanwhile is the
// query's, which counts only if no history of it is ever read.
func (t *tracked) asPartOf(holder *analyzer.Job) *analyzer.Job {
	row := *t.Job
	row.Live = holder.Live
	row.Live.Activity = analyzer.Activity{}
	row.Queue = holder.Queue
	row.AMAttempt = holder.AMAttempt
	if before := t.sessionBefore; before != nil {
		row.MemorySeconds += max(holder.MemorySeconds-before.MemorySeconds, 0)
		row.CoreSeconds += max(holder.CoreSeconds-before.CoreSeconds, 0)
	}
	t.sessionBefore = holder
	return &row
}

// forget drops a job that is no longer live. It needs mu.
func (p *pass) forget(id analyzer.JobID) {
	if holder := p.live[id.Session()]; holder != nil && holder.query == p.live[id] {
		holder.query = nil
	}
	delete(p.live, id)
}

// followQueries takes a job that has answered its sample. When a query has ended it looks for the next at once,
// so that the next one's stall clock does not start a pass late.
func (p *pass) followQueries(t *tracked) {
	if isQuery(t.Job) {
		holder := p.checkQuery(t)
		if holder == nil || !holder.canSample() || !p.sample(holder) {
			return
		}
		t = holder
	}
	if query := p.takeCurrentQuery(t); query != nil && p.sample(query) {
		p.checkQuery(query)
	}
}

// checkQuery moves a query that its sample has found over into the backlog, and then returns its session.
func (p *pass) checkQuery(t *tracked) (holder *tracked) {
	id := t.Job.ID
	if t.Job.State.Live() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if t.Job.Start.IsZero() {
			t.Job = new(*t.Job)
			t.Job.Start = p.now().Add(t.skew) // older masters give no times
		}
		return nil
	}
	saved := p.write(func(s session) {
		p.enqueueQuery(s, t.Job, p.now().Add(p.skew))
		s.DeleteWatched(p.cluster.Name(), id)
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	if !saved {
		t.Job = new(*t.Job)
		t.Job.State = analyzer.Running // so that the next pass finds it over again
		return nil
	}
	p.forget(id)
	return p.live[id.Session()]
}

// takeCurrentQuery acts on a session's sample. It puts the queries that have come and gone in the backlog, and
// returns the one that has begun, if any has.
func (p *pass) takeCurrentQuery(holder *tracked) *tracked {
	if len(holder.Job.Queries) == 0 {
		return nil
	}
	current := holder.Job.Queries[0]
	if current.ID.DAG > holder.lastQuery {
		saved := p.write(func(s session) { p.enqueueMissed(s, holder, current) })
		if !saved {
			return nil
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	holder.lastQuery = current.ID.DAG
	if !current.State.Live() {
		return nil
	}
	p.Site.Names.Identify(current)
	t := &tracked{costs: p.cluster.Costs(current)}
	t.noteListed(current, p.skew, p.now())
	t.Job = t.asPartOf(holder.Job)
	p.live[current.ID] = t
	holder.query = t
	return t
}

// enqueueMissed takes those of a session's queries up to the current one that have ended unseen.
func (p *pass) enqueueMissed(s session, holder *tracked, current *analyzer.Job) {
	first := max(holder.lastQuery, current.ID.DAG-mostMissed) + 1
	hasHistory := p.cluster.Costs(current).CanDescribe()
	if !hasHistory {
		first = current.ID.DAG
	}
	for number := first; number <= current.ID.DAG; number++ {
		missed := *current
		if number < current.ID.DAG {
			missed.ID.DAG = number
			missed.State = ""
		}
		if !missed.State.Live() && !s.Has(missed.Cluster, missed.ID) {
			p.enqueueQuery(s, &missed, p.now().Add(p.skew))
		}
	}
}

// enqueueQuery puts a query in the backlog that was over by some time, unless there is no more to learn of it.
func (p *pass) enqueueQuery(s session, query *analyzer.Job, endedBy time.Time) {
	_, isWaiting := s.Pending(query.Cluster, query.ID)
	stored := s.Job(query.Cluster, query.ID)
	isComplete := stored != nil && isFromHistory(stored)
	if isWaiting || isComplete {
		return
	}
	row := *query
	row.Finish = cmp.Or(row.Finish, endedBy)
	p.noteNews(s, &row, row.Finish.Add(-p.skew))
	s.SavePending(store.Pending{Job: &row, Listed: true, Seen: p.now()})
}

// isFromHistory reports whether a query was read from a history that has its end. Only a history says when it
// was submitted.
func isFromHistory(query *analyzer.Job) bool {
	hasEnd := len(query.Counters) > 0 || query.Diagnostics != ""
	return !query.Submit.IsZero() && hasEnd
}

// recordQueries takes the queries of a session that has ended. Those that came with their tasks are stored at once.
func (p *pass) recordQueries(holder *analyzer.Job) {
	if len(holder.Queries) == 0 {
		return
	}
	var whole []*analyzer.Job
	p.write(func(s session) {
		for _, query := range holder.Queries {
			stored := s.Job(query.Cluster, query.ID)
			switch {
			case !hasTasks(query) || !query.State.Ended():
				p.enqueueQuery(s, query, holder.Finish)
			case stored == nil || !isFromHistory(stored):
				p.noteNews(s, query, query.Finish.Add(-p.skew))
				whole = append(whole, query)
			}
		}
	})
	for _, query := range whole {
		p.saveRun(query, nil)
	}
}

// asRun returns what to store of a job, or nil for a query of which nothing but the number was ever learned.
func asRun(job *analyzer.Job) *analyzer.Job {
	switch {
	case !isQuery(job) || job.State.Ended():
		return job
	case job.Start.IsZero():
		return nil
	}
	over := *job
	over.State = ""
	return &over
}
