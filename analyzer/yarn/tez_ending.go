package yarn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// This file says how and when a query ended, where its history does not.

// settleQuery says how a query stands whose end is neither in its history nor at its master.
func (e *errand) settleQuery(ctx context.Context, job, known *analyzer.Job) {
	if known.State.Ended() {
		job.State = known.State
		job.Diagnostics = cmp.Or(job.Diagnostics, known.Diagnostics)
		return
	}
	if session, err := e.session(ctx, job.ID); err == nil {
		endWithSession(job, session)
	}
	isForgotten := errors.Is(e.tez.sessionErr, ErrNotFound)
	if job.State == "" || (job.State.Live() && isForgotten) {
		job.State = ""
		job.AddGap("Neither Tez nor YARN recorded how it ended.")
	}
}

// endWithSession settles a query that has no end of its own, if its session has ended.
func endWithSession(query, session *analyzer.Job) {
	if query.State.Ended() || !session.State.Ended() {
		return
	}
	// A session runs one query at a time, so one that is known to have been running was its last.
	wasLast := query.State.Live()
	stats, hasStats := statsOf(session)
	switch {
	case hasStats:
		query.State = stats.sharedEnd()
	case wasLast:
		query.State = session.State
		query.Diagnostics = cmp.Or(query.Diagnostics, session.Diagnostics)
	default:
		query.State = ""
	}
	if wasLast {
		query.Finish = session.Finish
	}
}

// closeQuery ends a query that the history has no end of: with its last stage, or else when it was found over.
func closeQuery(job, known *analyzer.Job) {
	job.Live = analyzer.Live{}
	var lastFinish time.Time
	for _, stage := range job.Graph {
		if stage.Finish.After(lastFinish) {
			lastFinish = stage.Finish
		}
	}
	hasOpenStage := slices.ContainsFunc(job.Graph, func(stage analyzer.Stage) bool { return stage.Finish.IsZero() })
	if hasOpenStage || !job.State.Ended() {
		job.Finish = cmp.Or(job.Finish, known.Finish, lastFinish)
	} else {
		job.Finish = cmp.Or(lastFinish, job.Finish, known.Finish)
	}
	if job.State == analyzer.Killed || job.State == analyzer.Failed {
		endOpenStages(job)
	}
	for i := range job.Graph {
		if job.Graph[i].State.Live() {
			job.Graph[i] = asLastSeen(job.Graph[i])
		}
	}
}
