package commands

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

// listings lets people who ask at the same time share one list of live jobs, which can be many megabytes.
type listings struct{ flights singleflight.Group }

func (l *listings) live(ctx context.Context, cluster *yarn.Client) ([]*analyzer.Job, error) {
	ask := func() (jobs any, err error) {
		defer func() {
			// It runs on a goroutine of its own, which Run's recovery does not cover.
			if cause := recover(); cause != nil {
				err = fmt.Errorf("listing %s's jobs failed inside hjob: %v", cluster.Name(), cause)
			}
		}()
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

// live returns the waiting and running jobs, with what the watcher knows of them.
// Notes say which clusters could not be asked; it is an error if none could.
func (c *call) live() (all []store.Watched, notes []string, err error) {
	clusters, err := c.clusters()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, listTimeout)
	defer cancel()
	lists, errs := make([][]*analyzer.Job, len(clusters)), make([]error, len(clusters))
	var asking sync.WaitGroup
	for i, cluster := range clusters {
		asking.Go(func() {
			if lists[i], errs[i] = c.listings.live(ctx, cluster); errors.Is(errs[i], context.DeadlineExceeded) {
				errs[i] = errors.New(cluster.Name() + "'s ResourceManager did not list its jobs in time")
			}
		})
	}
	asking.Wait()
	for _, err := range errs {
		if err != nil {
			notes = append(notes, err.Error())
		}
	}
	if len(notes) == len(clusters) {
		return nil, notes, errors.Join(errs...)
	}
	err = c.Store.View(func(tx *store.Tx) error {
		for _, shared := range slices.Concat(lists...) {
			job := *shared
			w, watched := tx.Watched(job.Cluster, job.ID)
			if watched {
				job.Merge(w.Job)
				job.Series = w.Job.Series
			} else {
				c.Settings.Names.Identify(&job)
			}
			w.Job = &job
			all = append(all, w)
		}
		return nil
	})
	return all, notes, err
}
