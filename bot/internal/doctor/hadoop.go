package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

const seeJobs = "Add hjob's user to yarn.admin.acl and mapreduce.cluster.administrators, " +
	"or to the jobs' mapreduce.job.acl-view-job, spark.ui.view.acls or tez.am.view-acls"

const (
	// mostSkew is how far a server's clock may be from this machine's.
	mostSkew = time.Minute
	// jobsToTry is how many running jobs are read, and how many finished ones.
	jobsToTry = 3
	// A job with this many tasks would be slow to open, and a load on the history server.
	manyTasks = 10_000
)

func (r *Report) checkCluster(ctx context.Context, cluster *yarn.Client, now func() time.Time) {
	prefix := cluster.Name() + ": "
	asked := now()
	servers := cluster.Servers(ctx)
	skew := largestSkew(servers, asked, now())
	managers := servers[:len(servers)-1]
	history := servers[len(servers)-1]
	hasActiveManager := slices.ContainsFunc(managers, func(s yarn.Server) bool { return s.Err == nil && !s.Standby })

	for _, manager := range managers {
		r.checkManager(prefix+manager.Role, manager, hasActiveManager)
	}
	r.result(prefix+history.Role, history.Err, "%s", describeServer(history))
	if skew > mostSkew {
		r.add(prefix+"clock", failed, "it is %s from this machine's, which makes running times wrong "+
			"and can break Kerberos. Run NTP on both", units.Duration(skew))
	} else if hasActiveManager {
		r.add(prefix+"clock", passed, "it agrees with this machine's")
	}
	if hasActiveManager {
		r.checkQueues(ctx, cluster, prefix+"queues")
		r.checkRunning(ctx, cluster, prefix+"running jobs")
		r.checkLogs(ctx, cluster, prefix+"logs", now())
	}
	if history.Err == nil {
		r.checkFinished(ctx, cluster, prefix+"finished jobs", now())
		r.checkHistoryFilter(ctx, cluster, prefix+"history list")
	}
	r.checkSpark(ctx, cluster, prefix, now())
	r.checkTez(ctx, cluster, prefix, now())
}

func (r *Report) checkManager(name string, manager yarn.Server, oneIsActive bool) {
	switch {
	case manager.Err != nil && oneIsActive:
		r.add(name, warned, "%v Another is active.", manager.Err)
	case manager.Standby && !oneIsActive:
		r.add(name, failed, "%s is on standby, and none is active. List every ResourceManager in resource_managers",
			manager.Address)
	default:
		r.result(name, manager.Err, "%s", describeServer(manager))
	}
}

func describeServer(s yarn.Server) string {
	words := s.Address + ", Hadoop " + s.Version
	if s.Standby {
		words += ", on standby"
	}
	return words
}

// largestSkew returns how far any server's clock is outside the span in which they all answered.
func largestSkew(servers []yarn.Server, asked, answered time.Time) time.Duration {
	var skew time.Duration
	for _, s := range servers {
		if s.Clock.IsZero() {
			continue
		}
		ahead := s.Clock.Sub(answered)
		behind := asked.Sub(s.Clock)
		skew = max(skew, ahead, behind)
	}
	return skew
}

func (r *Report) checkQueues(ctx context.Context, cluster *yarn.Client, name string) {
	queues, nodes, err := cluster.Queues(ctx)
	r.result(name, err, "%s, %s", units.Plural(len(queues), "queue"), units.Plural(nodes.Active, "active node"))
}

// ofEachUser picks a few jobs, the newest first and no two of one user: access is granted user by user.
func ofEachUser(jobs []*analyzer.Job, usable func(*analyzer.Job) bool) []*analyzer.Job {
	slices.SortFunc(jobs, func(a, b *analyzer.Job) int { return b.ID.Compare(a.ID) })
	var picked []*analyzer.Job
	users := map[string]bool{}
	for _, job := range jobs {
		if len(picked) < jobsToTry && usable(job) && !users[job.User] {
			picked = append(picked, job)
			users[job.User] = true
		}
	}
	return picked
}

// checkFinished finds out whether the history server has jobs, and shows them to hjob's user.
func (r *Report) checkFinished(ctx context.Context, cluster *yarn.Client, name string, now time.Time) {
	rows, err := cluster.History(ctx, now.Add(-units.Day))
	if err == nil && len(rows) == 0 {
		rows, err = cluster.History(ctx, time.Time{})
	}
	if err != nil {
		r.fail(name, err)
		return
	}
	if len(rows) == 0 {
		r.add(name, warned, "the history server lists none. If jobs have run, check that it and they use the same "+
			"mapreduce.jobhistory.intermediate-done-dir. Tez and Spark jobs never appear there")
		return
	}
	picked := ofEachUser(rows, isSmallSuccess)
	if len(picked) == 0 {
		r.add(name, passed, "%d listed", len(rows))
		return
	}
	for _, row := range picked {
		if err := tryRecording(ctx, cluster, row); err != nil {
			r.fail(name, err)
			return
		}
	}
	r.add(name, passed, "%d listed, and their counters can be read", len(rows))
}

// isSmallSuccess is true of a job that is cheap to read, and sure to have counters.
func isSmallSuccess(job *analyzer.Job) bool {
	tasks := 0
	for _, stage := range job.Stages() {
		tasks += stage.Total
	}
	return tasks < manyTasks && job.State == analyzer.Succeeded
}

func tryRecording(ctx context.Context, cluster *yarn.Client, row *analyzer.Job) error {
	job, err := cluster.Record(ctx, row)
	switch {
	case errors.Is(err, yarn.ErrDenied):
		return fmt.Errorf("%s's %s is hidden from this user. %s", row.User, row.ID, seeJobs)
	case err != nil:
		return err
	case len(job.Counters) == 0:
		return fmt.Errorf("%s has no counters. Raise mapreduce.jobhistory.loadedjob.tasks.max on the history server",
			row.ID)
	}
	return nil
}

// checkHistoryFilter adds a check only when there is something to say. checkFinished reports a list that fails.
func (r *Report) checkHistoryFilter(ctx context.Context, cluster *yarn.Client, name string) {
	if ignores, _ := cluster.HistoryIgnoresTimes(ctx); ignores {
		r.add(name, warned, "the history server sends all its jobs whenever hjob asks for the latest, because "+
			"a gateway drops the query, as Knox's JOBHISTORYUI service does. hjob filters them itself, which is slower. "+
			"Give history_server the server's own address, or fix Knox's rule as docs/clusters.md shows")
	}
}
