package lookup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/store"
)

// These find jobs that the caller has not named exactly.

// Knows reports whether Find would take a text for a name.
func (f *Finder) Knows(ctx context.Context, typed string) bool {
	isStored := false
	// A store that cannot be read fails the verb a moment later.
	_ = f.Store.View(func(tx *store.Tx) error {
		isStored = len(f.namesMeant(tx, typed)) > 0
		return nil
	})
	return isStored || slices.ContainsFunc(f.LiveJobs(ctx), func(job *analyzer.Job) bool {
		return f.IsNameOf(typed, job)
	})
}

// LiveJobs returns the waiting and running jobs, newest first. A cluster that cannot be asked has none.
// The list is kept for the rest of the request, so that guessing adds nothing to what a verb asks of a cluster.
func (f *Finder) LiveJobs(ctx context.Context) []*analyzer.Job {
	list := liveList{only: f.Only}
	list.jobs, list.gaps, list.err = f.Live(ctx)
	f.lastList = &list
	var jobs []*analyzer.Job
	for _, w := range list.jobs {
		jobs = append(jobs, w.Job)
	}
	slices.SortStableFunc(jobs, func(a, b *analyzer.Job) int { return b.Submit.Compare(a.Submit) })
	return jobs
}

// Site returns the names, queues and users of the stored and watched jobs, and of some more that are live.
// It is good until the transaction ends.
func (f *Finder) Site(tx *store.Tx, live []*analyzer.Job) intent.Site {
	isHidden := func(job *analyzer.Job) bool { return !f.Sees(job.Cluster) }
	live = slices.DeleteFunc(slices.Concat(live, f.watched(tx)), isHidden)
	var names []string
	isLive := map[string]bool{}
	for _, job := range live {
		names = append(names, job.Series.Name)
		isLive[job.Series.Name] = true
	}
	isShown := func(name string) bool { return isLive[name] || f.hasRuns(tx, name) }
	fitsAJob := func(selector alert.Selector) bool {
		for job := range tx.Fitting(selector) {
			if !isHidden(job) && selector.Matches(job) {
				return true
			}
		}
		return slices.ContainsFunc(live, selector.Matches)
	}
	clusters, _ := f.Clusters() // with none, no word is a cluster's name
	isSampled := func(queue string) bool {
		isIt := func(sampled string) bool { return (&analyzer.Job{Queue: sampled}).InQueue(queue) }
		return slices.ContainsFunc(clusters.Names(), func(cluster string) bool {
			return slices.ContainsFunc(tx.Queues(cluster), isIt)
		})
	}
	return intent.Site{
		Names:    intent.NewNames(append(names, tx.Names()...), isShown, f.Names.Normalize),
		IsUser:   func(word string) bool { return fitsAJob(alert.Selector("user:" + word)) },
		IsQueue:  func(word string) bool { return isSampled(word) || fitsAJob(alert.Selector("queue:"+word)) },
		Clusters: clusters.Names(),
	}
}

// Numbered returns the runs whose ids end in a number, the live ones first.
func (f *Finder) Numbered(ctx context.Context, number int) ([]*analyzer.Job, error) {
	runs := f.unstored(ctx)
	err := f.Store.View(func(tx *store.Tx) error {
		stored := tx.Numbered(number)
		slices.Reverse(stored)
		runs = append(runs, stored...)
		return nil
	})
	seen := map[analyzer.JobID]bool{}
	return slices.DeleteFunc(runs, func(run *analyzer.Job) bool {
		if run.ID.Number != number || !f.Sees(run.Cluster) || seen[run.ID.Session()] {
			return true
		}
		seen[run.ID.Session()] = true
		return false
	}), err
}

// unstored returns the live jobs and, while the store is empty, those that have ended in the last day.
func (f *Finder) unstored(ctx context.Context) []*analyzer.Job {
	jobs := f.LiveJobs(ctx)
	isShown := func(run *analyzer.Job) bool { return f.Sees(run.Cluster) }
	for range f.Store.Search(ctx, store.Search{Wanted: isShown}) {
		return jobs // one run shows that the store is not empty
	}
	if f.lastDay == nil {
		ended, _ := f.EndedSince(ctx, f.Now.Add(-units.Day))
		f.lastDay = &ended
	}
	return append(jobs, *f.lastDay...)
}

// Recent says which runs Newest looks for.
type Recent struct {
	Name     string // none for any
	From, To time.Time
	// Wanted is given only a run's id, names, labels, user, queue, state and times.
	Wanted func(*analyzer.Job) bool
}

func (r Recent) covers(run *analyzer.Job) bool {
	began := cmp.Or(run.Submit, run.Start)
	endedBefore := !run.State.Live() && run.Finish.Before(r.From)
	beganAfter := !r.To.IsZero() && began.After(r.To)
	return !endedBefore && !beganAfter && r.Wanted(run)
}

// Newest returns the newest run of each of the first few names that have one which is wanted.
func (f *Finder) Newest(ctx context.Context, recent Recent, most int) ([]*analyzer.Job, error) {
	var runs []*analyzer.Job
	isWanted := func(run *analyzer.Job) bool {
		isRepeat := slices.ContainsFunc(runs, func(newer *analyzer.Job) bool {
			return strings.EqualFold(newer.Series.Script(), run.Series.Script())
		})
		return !isRepeat && f.Sees(run.Cluster) && recent.covers(run)
	}
	for _, job := range f.unstored(ctx) {
		hasName := recent.Name == "" || f.IsNameOf(recent.Name, job)
		if len(runs) < most && hasName && isWanted(job) {
			runs = append(runs, job)
		}
	}
	search := store.Search{Since: recent.From, Wanted: isWanted}
	if recent.Name != "" {
		err := f.Store.View(func(tx *store.Tx) error {
			search.Names = f.namesMeant(tx, recent.Name)
			return nil
		})
		if err != nil || len(search.Names) == 0 {
			return runs, err
		}
	}
	if len(runs) == most {
		return runs, nil
	}
	for run, err := range f.Store.Search(ctx, search) {
		if err != nil {
			return nil, err
		}
		if isWanted(run) { // again, since a search tests many runs before it yields the first
			runs = append(runs, run)
		}
		if len(runs) == most {
			break
		}
	}
	return runs, nil
}
