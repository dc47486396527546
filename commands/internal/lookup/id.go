package lookup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

// ByID reads a job from its cluster, and falls back on the store when the cluster has dropped it or is down.
// A session has its queries from both.
func (f *Finder) ByID(ctx context.Context, id analyzer.JobID) (*analyzer.Job, error) {
	job, err := f.alone(ctx, id)
	if id.DAG > 0 || (err == nil && job.Engine != analyzer.Tez) {
		return job, err
	}
	if err != nil {
		// The store can have a session's queries without the session, as it does after an import.
		job = f.sessionOfKept(id)
		if job == nil {
			return nil, err
		}
		noteFallback(job, err)
	}
	f.addKeptQueries(job)
	return job, nil
}

// alone is ByID without the queries that only the store has.
func (f *Finder) alone(ctx context.Context, id analyzer.JobID) (*analyzer.Job, error) {
	stored, err := f.stored(id)
	if err != nil {
		f.Log.WithError(err).Warn("could not read the store")
	}
	job, err := f.fromCluster(ctx, id, stored)
	return f.reconcile(job, err, stored)
}

// reconcile chooses between a cluster's answer and the stored run, which may be nil.
func (f *Finder) reconcile(job *analyzer.Job, err error, stored *analyzer.Job) (*analyzer.Job, error) {
	switch {
	case err != nil && stored == nil:
		return nil, err
	case err != nil:
		noteFallback(stored, err)
		return stored, nil
	case stored != nil && len(stored.Counters) > 0 && len(job.Counters) == 0:
		// The ResourceManager still lists it, but the history server has dropped it.
		noteFallback(stored, yarn.ErrNotFound)
		stored.Logs = job.Logs
		return stored, nil
	case stored != nil && len(stored.Graph) > 0 && len(job.Graph) == 0 && job.State.Ended():
		// There is no history server, and the watcher kept what it last saw. Its gap says so.
		stored.Logs = job.Logs
		return stored, nil
	case stored != nil:
		job.Merge(stored)
		recallOwner(job, stored)
		recallCause(job, stored)
		recallTimes(job, stored)
	}
	f.Names.Identify(job)
	return job, nil
}

// recallOwner keeps a query its owner's. Where the cluster no longer has its history, it gives the session's user.
func recallOwner(job, stored *analyzer.Job) {
	storedFromHistory := stored.QueryID != "" && stored.User != ""
	if job.ID.DAG > 0 && storedFromHistory {
		job.User = stored.User
	}
}

// recallCause gives a job the error that the watcher found in a log which has since gone.
func recallCause(job, stored *analyzer.Job) {
	if job.State == analyzer.Failed && rules.LacksCause(job) && !rules.LacksCause(stored) {
		job.Failures = stored.Failures
		job.Diagnostics = stored.Diagnostics
	}
}

// recallTimes keeps a run's duration the one that its history and its thread have. Where a run has no end of its
// own, the cluster's answer changes as its servers forget it.
func recallTimes(job, stored *analyzer.Job) {
	_, isTimed := stored.Duration(stored.Finish)
	isFromEngine := len(stored.Counters) > 0 || len(stored.Graph) > 0
	if job.State.Ended() && job.State == stored.State && isTimed && isFromEngine {
		job.Start = stored.Start
		job.Finish = stored.Finish
	}
}

// StoredOrByID spares the cluster when only a job's name is needed.
func (f *Finder) StoredOrByID(ctx context.Context, id analyzer.JobID) (*analyzer.Job, error) {
	stored, err := f.stored(id)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return f.ByID(ctx, id)
	}
	if stored.IsSession() {
		f.addKeptQueries(stored)
	}
	return stored, nil
}

// stored returns nil for a job that is not stored, or that the caller may not see.
func (f *Finder) stored(id analyzer.JobID) (*analyzer.Job, error) {
	var job *analyzer.Job
	err := f.Store.View(func(tx *store.Tx) error {
		job = tx.Job(f.Only, id)
		return nil
	})
	if err != nil || job == nil || !f.Sees(job.Cluster) {
		return nil, err
	}
	return job, nil
}

// fromCluster asks every cluster, unless the stored run says which one it is on.
func (f *Finder) fromCluster(ctx context.Context, id analyzer.JobID, stored *analyzer.Job) (*analyzer.Job, error) {
	if id.Local {
		return nil, fmt.Errorf("%s was run by Hadoop's local runner, so no cluster has it. Give its output instead", id)
	}
	clusters, err := f.Clusters()
	if err != nil {
		return nil, err
	}
	if stored != nil {
		if own := clusters.Named(stored.Cluster); own != nil {
			clusters = yarn.Clusters{own}
		}
	}
	if f.Read != nil {
		return f.Read(clusters, ctx, id)
	}
	return clusters.Find(ctx, id)
}

// noteFallback says why a job comes from the store. With no cluster to ask, that needs no saying.
func noteFallback(stored *analyzer.Job, cause error) {
	switch {
	case errors.Is(cause, yarn.ErrNotFound):
		stored.AddGap("This comes from hjob's store: the history server does not give it now.")
	case !errors.Is(cause, ErrNoCluster):
		stored.AddGap("This comes from hjob's store. %v", cause)
	}
}

// AsKnown makes an error call a job by its application's id, if some text of the caller's does. A cluster that
// lacks the job cannot tell its engine, and only MapReduce has job ids.
func AsKnown(err error, id analyzer.JobID, text string) error {
	if err == nil || !strings.Contains(strings.ToLower(text), "application_") {
		return err
	}
	return reworded{cause: err, message: strings.ReplaceAll(err.Error(), id.String(), id.Application())}
}

type reworded struct {
	cause   error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.cause }
