package watch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// shortestPass lets some work be done even with a very short schedule. Then passes run back to back.
	shortestPass = 10 * time.Second
	// dryRunMemory is how long a dry run keeps its decisions. No alert is a repeat of one that is older.
	dryRunMemory = 31 * units.Day
)

// pass is one round of work.
type pass struct {
	*Watcher
	ctx      context.Context
	began    time.Time
	beganAt  time.Duration // by Elapsed
	interval time.Duration // to the next pass
	endsAt   time.Duration // by Elapsed: no new work starts after it

	skew       time.Duration // how far the ResourceManager's clock is ahead, when that is much
	firstStart time.Time     // watchingSince, by the ResourceManager's clock
	fillingIn  bool          // runs from before the first start are still to come
	resumed    bool          // the cluster has not been seen for some time
	managerErr error         // why the live jobs could not be listed
	queues     []analyzer.QueueLoad
	nodes      *analyzer.NodeHealth // nil if the queues could not be read

	samples       sampleCount      // guarded by mu
	recordServers map[string]error // guarded by mu: whether each that has no list was reached, by its name
	looksLeft     int              // at live jobs that are about to bring an alert
	spareRequests atomic.Int64     // left for reading finished jobs in full
}

// Pass does one round of work, within the cluster's budget for one turn of the schedule.
func (w *Watcher) Pass(ctx context.Context) {
	defer w.survive()
	p := w.newPass(ctx)
	w.passAt.Store(&p.beganAt)
	defer w.passAt.Store(nil)
	if !p.prepare() {
		return
	}
	w.notebook.Forget(p.began.Add(-dryRunMemory))

	p.listLive()
	p.firstStart = p.watchingSince.Add(p.skew)
	p.listFinished()
	if ctx.Err() != nil {
		return
	}
	p.makeUpForSlowLists()

	backlog := p.backlog()
	p.fillingIn = p.isFillingIn(backlog)
	p.carryOut(p.planner().plan(p.listedJobs(), backlog))
	if ctx.Err() != nil {
		return
	}
	p.findMissing()
	p.judgeDeadlines()
	p.reportBlindness()
}

func (w *Watcher) newPass(ctx context.Context) *pass {
	p := &pass{Watcher: w, ctx: ctx, began: w.Site.Now(), beganAt: w.Elapsed(), looksLeft: looksPerPass}
	p.recordServers = map[string]error{}
	p.interval = w.interval(p.began)
	p.endsAt = p.beganAt + p.length()
	return p
}

// makeUpForSlowLists starts the pass's time afresh if the lists took more than a quarter of it.
func (p *pass) makeUpForSlowLists() {
	left := p.endsAt - p.Elapsed()
	if left < p.length()*3/4 {
		p.endsAt = p.Elapsed() + p.length()
	}
}

func (p *pass) planner() planner {
	down := map[string]bool{}
	for _, archive := range p.archives {
		down[archive.name] = archive.isDown()
	}
	return planner{
		now:        p.now(),
		interval:   p.interval,
		stallLimit: p.stallLimit(),
		wasResumed: p.wasResumed,
		allowance:  int(p.cluster.Settings().RequestsPerSecond * p.length().Seconds()),
		costsOf:    p.cluster.Costs,
		isDown:     down,
	}
}

// carryOut works on the finished jobs and on the live ones at the same time, since they are on different servers.
func (p *pass) carryOut(plan plan) {
	for _, t := range plan.describe {
		t.describeDue = true
	}
	p.spareRequests.Store(int64(plan.spare))

	var recording sync.WaitGroup
	defer recording.Wait()
	recording.Go(func() {
		defer p.survive()
		p.record(plan)
	})
	if p.managerErr == nil {
		p.watchLive(plan)
	}
}

// length is how long a pass may go on starting work.
func (p *pass) length() time.Duration { return max(p.interval, shortestPass) }

// now does not jump during a pass. The next one allows for a jump, for all jobs alike.
func (p *pass) now() time.Time { return p.began.Add(p.Elapsed() - p.beganAt) }

func (p *pass) hasTime() bool { return p.ctx.Err() == nil && p.Elapsed() < p.endsAt }

// together does work on items in order, a few at a time, for as long as the pass has time.
func together[T any](p *pass, workers int, items []T, work func(T)) {
	workAndSurvive := func(item T) {
		defer p.survive()
		work(item)
	}
	queue := make(chan T)
	var working sync.WaitGroup
	for range min(workers, len(items)) {
		working.Go(func() {
			for item := range queue {
				workAndSurvive(item)
			}
		})
	}
	for _, item := range items {
		if !p.hasTime() {
			break
		}
		queue <- item
	}
	close(queue)
	working.Wait()
}
