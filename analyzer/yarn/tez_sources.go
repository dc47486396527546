package yarn

import (
	"cmp"
	"context"
	"errors"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
)

// This file puts a query together from its history, its master and what the watcher saw.

// historyDepth is how much is read of a query's history.
type historyDepth struct {
	attempts     int // from the timeline server; 0 for no vertices either
	historyBytes int64
}

// queryHistory tries the timeline server, and then the master's logs: a site can have the first without Tez using it.
// It may return a part with an error. That is errNotConfigured only if there is no history to wait for.
func (e *errand) queryHistory(ctx context.Context, id analyzer.JobID, depth historyDepth) (*tezlog.Log, error) {
	var timelineErr error
	if e.timeline != nil {
		t := e.readTimeline()
		timelineErr = t.addIdentity(ctx, id)
		if timelineErr == nil && depth.attempts > 0 {
			timelineErr = t.addTasks(ctx, id, depth.attempts)
		}
		if log := t.history.Log(id); log != nil {
			return log, timelineErr
		}
	}
	log, logsErr := e.queryInLogs(ctx, id, depth.historyBytes)
	if log != nil {
		return log, nil
	}
	return nil, cmp.Or(timelineErr, logsErr)
}

func (e *errand) queryInLogs(ctx context.Context, id analyzer.JobID, mostBytes int64) (*tezlog.Log, error) {
	logs, err := e.masterLogs(ctx, id)
	if err != nil {
		return nil, err
	}
	history, err := logs.history(ctx, min(mostBytes, recentHistoryBytes))
	if err == nil && history.isCut() && history.log(id) == nil {
		history, err = logs.history(ctx, mostBytes)
	}
	if err != nil {
		return nil, err
	}
	log := history.log(id)
	switch {
	case log != nil:
		return log, nil
	case history.isCut():
		return nil, failure(errUnlisted, "the history in its application master's logs is long, and the query is not in "+
			"the last part, which hjob reads.")
	}
	return nil, failure(errUnlisted, "the history in its application master's logs does not have the query yet. "+
		"Tez writes its history in batches.")
}

// readQuery returns a digested query from all that its sources have, or nil if none has it. Known is what a list
// or the watcher has seen of it. With a job, the error says that the history was not read in full.
func (e *errand) readQuery(ctx context.Context, known *analyzer.Job, depth historyDepth) (*analyzer.Job, error) {
	const forTheMaster = 3
	release := e.reserve(forTheMaster)
	log, historyErr := e.queryHistory(ctx, known.ID, depth)
	release()
	hasHistory := log != nil
	if !hasHistory {
		log = &tezlog.Log{Job: lastSeen(known)}
	}
	job := log.Job
	e.secrets = log.Properties
	inherit(job, known)

	isWhole := hasHistory && job.State.Ended()
	masterHasIt := !isWhole && e.askMaster(ctx, job)
	if !isWhole && !masterHasIt {
		e.settleQuery(ctx, job, known)
	}
	isUnheardOf := !hasHistory && !masterHasIt && known.Start.IsZero() && !known.State.Ended()
	// The query is over, and no history says how it ended.
	lacksEnd := !isWhole && !job.State.Live()
	isFromTimeline := e.timeline != nil && e.tez.logs == nil
	switch {
	case isUnheardOf:
		return nil, historyErr
	case !hasHistory:
		e.withoutHistory(ctx, job, historyErr)
	case historyErr != nil:
		job.AddGap("Part of its history could not be read: %v", historyErr)
	case lacksEnd && isFromTimeline && e.mayStillPost():
		historyErr = e.timeline.fail(errUnlisted, "does not have its end yet.")
	}
	if lacksEnd {
		closeQuery(job, known)
	}
	sawItsEnd := !hasHistory && known.State.Ended() && len(known.Counters) > 0
	isPartial := !isWhole && !masterHasIt && !sawItsEnd
	job = log.Digest()
	if isPartial && !job.State.Live() {
		// A part would pass for the whole, in a baseline and against a later, fuller record.
		job.Input = analyzer.Input{}
		job.Counters = nil
	}
	return job, historyErr
}

// mayStillPost is false for a session whose master was killed or died.
func (e *errand) mayStillPost() bool {
	session := e.tez.session
	return session != nil && (session.State.Live() || cmp.Or(session.Recorded, session.State) == analyzer.Succeeded)
}

// lastSeen copies what the watcher knew, and does not say how a stage ended that was still active.
func lastSeen(known *analyzer.Job) *analyzer.Job {
	job := *known
	job.Graph = nil
	for _, stage := range known.Graph {
		job.Graph = append(job.Graph, asLastSeen(stage))
	}
	return &job
}

// askMaster reports whether the query is the current one of a running session, and then brings it up to date.
func (e *errand) askMaster(ctx context.Context, job *analyzer.Job) bool {
	session, err := e.session(ctx, job.ID)
	if err != nil || session.State != analyzer.Running {
		return false
	}
	e.tries = 1 // a master that fails is most often gone
	job.Live = session.Live
	job.AMAttempt = session.AMAttempt
	master := e.atTezMaster(job.ID)
	err = master.update(ctx, job)
	switch {
	case errors.Is(err, ErrNotFound):
		job.State = "" // the session has gone on to another
	case err != nil:
		job.AddGap("Its application master could not be read: %v", err)
	case job.State.Live():
		master.checkRunningTasks(ctx, job)
	}
	return err == nil
}

func (e *errand) withoutHistory(ctx context.Context, job *analyzer.Job, historyErr error) {
	if e.tez.logs != nil && len(job.Graph) > 0 {
		e.tez.logs.nameStages(ctx, job)
	}
	job.AddGap("Its text, settings and tasks are unknown: %v%s", historyErr, e.timelineAdvice())
}
