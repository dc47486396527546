package lookup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/store"
)

const listTimeout = 20 * time.Second

// LiveLists lets people who ask at the same time share one list of a cluster's live jobs, which can be many megabytes.
// Its zero value is ready.
type LiveLists struct{ flights singleflight.Group }

// list returns jobs that other requests may hold too, so they must not be changed.
func (l *LiveLists) list(ctx context.Context, cluster *yarn.Client) ([]*analyzer.Job, error) {
	ask := func() (jobs any, err error) {
		defer func() {
			// This runs on a goroutine of its own, where a panic would end the bot.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("listing %s's jobs failed inside hjob: %v", cluster.Name(), cause)
			}
		}()
		// Whoever asked first may give up while others still wait.
		jobs, _, err = cluster.Live(context.WithoutCancel(ctx))
		return jobs, err
	}
	select {
	case result := <-l.flights.DoChan(cluster.Name(), ask):
		jobs, _ := result.Val.([]*analyzer.Job)
		return jobs, result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Live returns the waiting and running jobs, with what the watcher knows of them. A Tez session that it has
// seen running a query is listed as that query.
// Gaps say which clusters could not be asked; it is an error if none could.
func (f *Finder) Live(ctx context.Context) (live []store.Watched, gaps []string, err error) {
	if f.lastList == nil || f.lastList.only != f.Only {
		return f.listLive(ctx)
	}
	return slices.Clone(f.lastList.jobs), slices.Clone(f.lastList.gaps), f.lastList.err
}

// liveList is an answer of Live.
type liveList struct {
	only string // the cluster that was asked, if not all were
	jobs []store.Watched
	gaps []string
	err  error
}

func (f *Finder) listLive(ctx context.Context) (live []store.Watched, gaps []string, err error) {
	clusters, err := f.Clusters()
	if err != nil {
		return nil, nil, err
	}
	listed, failures := f.listAtOnce(ctx, clusters)
	for _, failure := range failures {
		gaps = append(gaps, failure.Error())
	}
	if len(failures) == len(clusters) {
		return nil, gaps, errors.Join(failures...)
	}
	err = f.Store.View(func(tx *store.Tx) error {
		for _, shared := range listed {
			w := f.asWatched(tx, *shared)
			if query, isRunning := f.runningQuery(tx, w.Job); isRunning {
				w = query
			}
			live = append(live, w)
		}
		return nil
	})
	return live, gaps, err
}

// listAtOnce returns the clusters' live jobs, and an error for each cluster that gave none.
func (f *Finder) listAtOnce(ctx context.Context, clusters yarn.Clusters) ([]*analyzer.Job, []error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	lists := make([][]*analyzer.Job, len(clusters))
	errs := make([]error, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() {
			lists[i], errs[i] = f.LiveLists.list(ctx, cluster)
			if errors.Is(errs[i], context.DeadlineExceeded) {
				errs[i] = errors.New(cluster.Name() + "'s ResourceManager did not list its jobs in time")
			}
		})
	}
	asking.Wait()
	return slices.Concat(lists...), slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

// asWatched adds what the watcher knows to a copy of a listed job.
func (f *Finder) asWatched(tx *store.Tx, job analyzer.Job) store.Watched {
	w, isWatched := tx.Watched(job.Cluster, job.ID)
	if isWatched {
		job.Merge(w.Job)
		job.Series = w.Job.Series
		if w.Described {
			job.Start = w.Job.Start // its master's, as a diagnosis has it
		}
	} else {
		f.Names.Identify(&job)
	}
	w.Job = &job
	return w
}

// runningQuery returns the query that a session is running, as the watcher last saw it. A session runs one at a
// time, so that one takes the session's place in a list, and has its containers.
func (f *Finder) runningQuery(tx *store.Tx, session *analyzer.Job) (store.Watched, bool) {
	// If the watcher has stopped, the session may long since have gone on to other queries.
	const staleAfter = 30 * time.Minute
	if !session.IsSession() {
		return store.Watched{}, false
	}
	for _, w := range slices.Backward(tx.WatchedQueries(session.Cluster, session.ID)) {
		isStale := !w.Progress.Sampled.IsZero() && f.Now.Sub(w.Progress.Sampled) > staleAfter
		if w.Job.State.Live() && !isStale {
			w.Job.Live = session.Live
			return w, true
		}
	}
	return store.Watched{}, false
}

// EndedSince lists what the history servers have from a time on, newest first. Gaps say which could not be asked.
func (f *Finder) EndedSince(ctx context.Context, since time.Time) (ended []*analyzer.Job, gaps []string) {
	clusters, _ := f.Clusters() // with none to ask, the list is empty
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	for _, cluster := range clusters {
		jobs, err := cluster.History(ctx, since)
		if err != nil {
			gaps = append(gaps, err.Error())
		}
		ended = append(ended, jobs...)
	}
	for _, job := range ended {
		f.Names.Identify(job)
	}
	slices.SortFunc(ended, func(a, b *analyzer.Job) int { return b.Finish.Compare(a.Finish) })
	return ended, gaps
}
