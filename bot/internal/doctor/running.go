package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// These checks find out whether hjob's user may see the jobs that are running.

const seeLists = "With yarn.webapp.filter-entity-list-by-user it lists only what the user may view, and hjob cannot " +
	"watch the rest. Add hjob's user to the jobs' view ACLs, such as mapreduce.job.acl-view-job, or to yarn.admin.acl"

// liveView compares what the ResourceManager counts with what it lists to hjob.
type liveView struct {
	counted int // running
	// The waiting ones are here too: the scheduler counts an application as running before its master has started.
	listed []*analyzer.Job
	// justEnded are listed as finished, and counted as running until their masters have exited.
	justEnded int
}

func (v liveView) missing() int { return v.counted - len(v.listed) - v.justEnded }

func (v liveView) clearlyLacksJobs() bool {
	const smallShare = 0.1
	severalMissing := v.missing() >= 2 && float64(v.missing()) >= smallShare*float64(v.counted)
	return severalMissing || (v.counted > 0 && len(v.listed) == 0)
}

// viewLiveJobs looks again while the list is short, since jobs start and end between any two requests.
func viewLiveJobs(ctx context.Context, cluster *yarn.Client) (liveView, error) {
	const looks = 3
	const pause = 500 * time.Millisecond
	const exitTime = 15 * time.Second
	for look := 1; ; look++ {
		// Without a count there is nothing to compare. The check of the queues reports why.
		before, _ := cluster.CountRunning(ctx)
		listed, listedAt, err := cluster.Live(ctx)
		if err != nil {
			return liveView{}, err
		}
		after, _ := cluster.CountRunning(ctx)
		view := liveView{counted: min(before, after), listed: listed}
		if view.missing() > 0 && !listedAt.IsZero() {
			ended, _, _ := cluster.EndedBetween(ctx, listedAt.Add(-exitTime), time.Time{})
			view.justEnded = len(ended)
		}
		if view.missing() <= 0 || look == looks {
			return view, nil
		}
		select {
		case <-ctx.Done():
			return liveView{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// checkRunning finds out whether hjob's user sees all the live jobs, their times and their counters.
func (r *Report) checkRunning(ctx context.Context, cluster *yarn.Client, name string) {
	view, err := viewLiveJobs(ctx, cluster)
	if err != nil {
		r.fail(name, err)
		return
	}
	if view.missing() > 0 {
		detail := fmt.Sprintf("the ResourceManager counts %s, and lists %d to this user. %s",
			units.Plural(view.counted, "running application"), len(view.listed), seeLists)
		if view.clearlyLacksJobs() {
			r.add(name, failed, "%s", detail)
			return
		}
		// The count itself can be off by a few.
		r.add(name+" listed", warned, "%s", detail)
	}
	for _, job := range view.listed {
		if job.Submit.IsZero() {
			r.add(name, failed, "the ResourceManager hides the times of %s's %s from this user. %s",
				job.User, job.DisplayID(), seeJobs)
			return
		}
	}
	r.checkSampling(ctx, cluster, name, view.listed)
}

func (r *Report) checkSampling(ctx context.Context, cluster *yarn.Client, name string, live []*analyzer.Job) {
	canSample := func(job *analyzer.Job) bool { return job.State == analyzer.Running && cluster.Costs(job).CanSample() }
	anyWasRead := false
	var lastErr error
	for _, job := range ofEachUser(live, canSample) {
		lastErr = cluster.Sample(ctx, job)
		if errors.Is(lastErr, yarn.ErrDenied) {
			r.add(name, failed, "the counters of %s's %s are hidden from this user. %s",
				job.User, job.DisplayID(), seeJobs)
			return
		}
		if lastErr == nil {
			anyWasRead = true
		}
	}
	switch {
	case anyWasRead:
		r.add(name, passed, "%d listed, and their counters can be read", len(live))
	case lastErr != nil:
		r.add(name, warned, "%d listed, but no counters could be read: %v "+
			"If the cluster runs a separate web proxy, set web_proxy", len(live), lastErr)
	default:
		r.add(name, passed, "%d listed; no MapReduce, Spark or Tez job is running, so reading one could not be tried",
			len(live))
	}
}
