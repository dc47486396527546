package watch

import (
	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// Successor returns the watcher that goes on with w's cluster under other settings. W's last pass must have ended.
//
// It takes the stall clocks and the backlog from the store, as after a restart, so a pass that was cut short leaves
// nothing half done. From w it takes what the store does not have.
func (w *Watcher) Successor(cluster *yarn.Client, options Options) *Watcher {
	options.Elapsed = w.Elapsed
	next := New(cluster, options)
	next.seenAt.Store(w.seenAt.Load())
	next.storeFailure.Store(w.storeFailure.Load())
	next.clockLead.Store(w.clockLead.Load())
	next.recentSlow = w.recentSlow
	next.notebook = w.notebook
	next.judgedEarly = w.judgedEarly
	next.lastWall = w.lastWall
	next.lastElapsed = w.lastElapsed
	return next
}

// reviewLongLived applies names.long_lived to a job that was stored under other settings: such an application may
// never end. It keeps its name, which is in the keys of the alerts that it has had.
func (w *Watcher) reviewLongLived(job *analyzer.Job) {
	fresh := *job
	w.Site.Names.Identify(&fresh)
	if fresh.Series.LongLived() != job.Series.LongLived() {
		job.Series.Reason = fresh.Series.Reason
		job.Series.NoBaseline = fresh.Series.NoBaseline
	}
}
