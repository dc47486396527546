package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

const withoutSparkHistory = "hjob still watches running Spark jobs, but has no tasks, advice or cause of failure " +
	"for finished ones, and can take a client-mode job that failed for a success"

// checkSpark says nothing of a cluster that neither runs Spark nor has its history server set.
func (r *Report) checkSpark(ctx context.Context, cluster *yarn.Client, prefix string, now time.Time) {
	name := prefix + "Spark history server"
	// The other checks report a list that fails.
	ended, _, _ := cluster.EndedBetween(ctx, now.Add(-units.Day), time.Time{})
	address := cluster.Settings().SparkHistoryServer
	if address == "" {
		live, _, _ := cluster.Live(ctx)
		if slices.ContainsFunc(ended, isSpark) || slices.ContainsFunc(live, isSpark) {
			r.add(name, warned, "spark_history_server is not set. %s. %s", withoutSparkHistory, howToSet(ctx, cluster))
		}
		return
	}
	version, err := cluster.SparkVersion(ctx)
	r.result(name, err, "%s, Spark %s", address, cmp.Or(version, "of an unknown version"))
	if err == nil {
		r.checkFinishedSpark(ctx, cluster, prefix+"finished Spark jobs", ended, now)
	}
}

func isSpark(job *analyzer.Job) bool { return job.Engine == analyzer.Spark }

func howToSet(ctx context.Context, cluster *yarn.Client) string {
	if suggestion := cluster.SuggestSparkHistory(ctx); suggestion != "" {
		return "A finished job names " + suggestion + ": set that, if it is your server"
	}
	return "Set it to spark.yarn.historyServer.address from spark-defaults.conf, with its scheme"
}

// checkFinishedSpark finds out whether the server has this cluster's applications, and shows them to hjob's user.
func (r *Report) checkFinishedSpark(
	ctx context.Context, cluster *yarn.Client, name string, ended []*analyzer.Job, now time.Time,
) {
	const timeToBeListed = 30 * time.Second
	picked := sparkJobsToTry(ended, func(job *analyzer.Job) bool {
		return isSpark(job) && job.State == analyzer.Succeeded && now.Sub(job.Finish) > timeToBeListed
	})
	if len(picked) == 0 {
		r.add(name, passed, "none has succeeded in the last day, so reading one could not be tried")
		return
	}
	var missing, withoutLog []string // a clause for each
	for _, row := range picked {
		logErr := cluster.TryEventLog(ctx, row.ID)
		if logErr == nil {
			continue
		}
		job := row.User + "'s " + row.DisplayID()
		_, err := cluster.Record(ctx, row)
		switch {
		case errors.Is(err, yarn.ErrNotFound):
			missing = append(missing, job)
		case err != nil:
			r.add(name, failed, "%s could not be read: %v", job, err)
			return
		default:
			withoutLog = append(withoutLog, fmt.Sprintf("%s: %v", job, logErr))
		}
	}

	var faults []string
	if len(withoutLog) > 0 {
		faults = append(faults, fmt.Sprintf("hjob gets no event log for %d, so it sees few tasks and no query plans. "+
			"For example, %s", len(withoutLog), withoutLog[0]))
	}
	if len(missing) > 0 {
		faults = append(faults, "The server does not have "+strings.Join(missing, ", ")+". "+
			"Check that jobs run with spark.eventLog.enabled=true, "+
			"and that their spark.eventLog.dir is the server's spark.history.fs.logDirectory")
	}
	tally := fmt.Sprintf("%d of %d that were tried can be read", len(picked)-len(missing), len(picked))
	if len(faults) > 0 {
		r.add(name, warned, "%s. %s", tally, strings.Join(faults, " "))
		return
	}
	r.add(name, passed, "%s, such as %s", tally, picked[0].DisplayID())
}

// sparkJobsToTry picks the newest of a few users, for their ACLs, and then the newest others: each application
// decides for itself whether it writes an event log.
func sparkJobsToTry(ended []*analyzer.Job, usable func(*analyzer.Job) bool) []*analyzer.Job {
	const mostTried = 5
	picked := ofEachUser(ended, usable) // which leaves the newest first
	for _, job := range ended {
		if len(picked) < mostTried && usable(job) && !slices.Contains(picked, job) {
			picked = append(picked, job)
		}
	}
	return picked
}
