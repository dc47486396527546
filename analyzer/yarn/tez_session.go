package yarn

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	// sessionRequests is what Find spends on a session's queries. It leaves enough to Find one of them.
	sessionRequests = 6
	// searchRequests is the most that one sample spends to find a session's current DAG.
	searchRequests = 16
)

// tezSession reads a Tez application. That only holds runs, which are its DAGs: each call puts them in its Queries.
type tezSession struct{}

func (tezSession) costs(c *Client) Costs {
	costs := Costs{
		Sample:       1, // its current DAG; a few more when that has changed
		Find:         diagnosisRequests,
		HoldsQueries: true,
		RecordIsFull: true,
	}
	switch {
	case c.settings.ReadLogs:
		costs.Record = 4 // the timeline server's list; failing that, its row, its master's logs and the history there
	case c.timeline != nil:
		costs.Record = 1
	}
	return costs
}

func (tezSession) list(c *Client) *Archive {
	if c.timeline == nil {
		return nil
	}
	return &Archive{Name: "timeline", Role: roleATS, Between: c.queriesBetween}
}

// sample leaves the current DAG in Queries, whether that runs or has ended.
func (tezSession) sample(ctx context.Context, c *Client, job *analyzer.Job) error {
	current, err := c.briefErrand(job.ID, searchRequests).currentQuery(ctx, job, 0)
	if err != nil {
		return err
	}
	job.Queries = nil
	if current != nil {
		job.Queries = []*analyzer.Job{current}
	}
	job.Live.Activity = analyzer.Activity{Known: true} // any work is its query's
	return nil
}

func (tezSession) describe(_ context.Context, _ *Client, job *analyzer.Job) error {
	return nothingMore(job)
}

// record gives the queries in full if it had to read them to list them. Otherwise they have no stages.
func (tezSession) record(ctx context.Context, c *Client, listed *analyzer.Job) (*analyzer.Job, error) {
	job := *listed
	if stats, known := statsOf(listed); known && stats.Submitted == 0 {
		return &job, nil
	}
	e := c.errand(2 * sessionRequests)
	e.tries = 1 // the caller comes back to it
	err := e.addQueries(ctx, &job, recordedHistoryBytes)
	// For a while after its end its logs are on their way to the history server. Later, they will not come.
	const longestAggregation = 10 * time.Minute
	isRecent := e.serverClock.Sub(job.Finish).Abs() < longestAggregation
	isLasting := errors.Is(err, errNotConfigured) || errors.Is(err, ErrDenied) || errors.Is(err, ErrUnreachable)
	if ctx.Err() != nil || (isRecent && !isLasting) {
		return &job, err
	}
	return &job, nil
}

func (tezSession) readRunning(ctx context.Context, e *errand, job *analyzer.Job) (analyzer.Properties, error) {
	const forTheMaster = 1
	defer e.spendAtMost(sessionRequests)()
	release := e.reserve(forTheMaster)
	historyErr := e.findQueries(ctx, job)
	release()

	latest := 0
	if len(job.Queries) > 0 {
		latest = job.Queries[len(job.Queries)-1].ID.DAG
	}
	if e.tez.logs != nil {
		latest = max(latest, e.tez.logs.latestDAG())
	}
	current, err := e.currentQuery(ctx, job, latest)
	switch {
	case err != nil && len(job.Queries) == 0:
		return nil, err
	case err != nil:
		job.AddGap("Its current query could not be read: %v", err)
	case current == nil && historyErr != nil:
		job.Gaps = nil // it has run nothing, so nothing is missing
	case current != nil:
		job.Queries = withCurrent(job.Queries, current)
	}
	isBusy := slices.ContainsFunc(job.Queries, func(query *analyzer.Job) bool { return query.State.Live() })
	job.Live.Activity.Known = err == nil && !isBusy
	return nil, nil
}

// spendAtMost reserves all but so many requests, until release is called.
func (e *errand) spendAtMost(requests int) (release func()) {
	return e.reserve(max(e.left-requests, 0))
}

// withCurrent corrects a list from the history, which lags, by what the master says.
func withCurrent(queries []*analyzer.Job, current *analyzer.Job) []*analyzer.Job {
	isListed := false
	for _, query := range queries {
		switch {
		case query.ID == current.ID:
			isListed = true
			query.State = current.State
		case query.State.Live():
			query.State = ""
		}
	}
	if isListed {
		return queries
	}
	return append(queries, current)
}

func (tezSession) readFinished(ctx context.Context, e *errand, app *analyzer.Job) (*analyzer.Job, error) {
	job := *app
	isForgotten := app.State == "" // by the ResourceManager, without which the logs cannot be found
	if isForgotten && e.timeline == nil {
		return nil, failure(ErrNotFound, "%s has no timeline_server.", e.Name())
	}
	if stats, known := statsOf(app); !known || stats.Submitted > 0 {
		defer e.spendAtMost(sessionRequests)()
		err := e.findQueries(ctx, &job)
		if isForgotten && len(job.Queries) == 0 {
			return nil, cmp.Or(err, e.timeline.fail(ErrNotFound, "does not have it."))
		}
	}
	if isForgotten {
		sumUpQueries(&job)
	}
	job.Digest(nil)
	return &job, nil
}

// findQueries is addQueries for a person, who is shown their names.
func (e *errand) findQueries(ctx context.Context, session *analyzer.Job) error {
	if session.State != "" {
		e.tez.session = new(*session)
	}
	err := e.addQueries(ctx, session, foundHistoryBytes)
	if len(session.Queries) > 0 && e.tez.logs == nil {
		e.nameQueries(ctx, session.Queries)
	}
	return err
}

// addQueries fills a session's Queries from the first source that has any. It notes what is missing in a gap.
func (e *errand) addQueries(ctx context.Context, session *analyzer.Job, historyBytes int64) (err error) {
	session.Queries = nil
	if e.timeline != nil {
		session.Queries, err = e.briefQueries(ctx, session.ID)
	}
	if len(session.Queries) == 0 && session.State != "" {
		var logsErr error
		session.Queries, logsErr = e.queriesInLogs(ctx, session, historyBytes)
		if len(session.Queries) > 0 || err == nil {
			err = logsErr
		}
	}
	for _, query := range session.Queries {
		endWithSession(query, session)
	}
	stats, _ := statsOf(session)
	switch {
	case err != nil:
		session.AddGap("%sIts queries could not be read: %v%s", stats.sentence(), err, e.timelineAdvice())
	case len(session.Queries) < stats.Submitted:
		session.AddGap("%sOnly %d of them could be read.", stats.sentence(), len(session.Queries))
	}
	return err
}

func (e *errand) queriesInLogs(ctx context.Context, session *analyzer.Job, mostBytes int64) ([]*analyzer.Job, error) {
	logs, err := e.masterLogs(ctx, session.ID)
	if err != nil {
		return nil, err
	}
	history, err := logs.history(ctx, mostBytes)
	if err != nil {
		return nil, err
	}
	var queries []*analyzer.Job
	for _, log := range history.logs(session.ID) {
		query := log.Job
		inherit(query, session)
		if query.State.Live() && session.State.Ended() {
			endWithSession(query, session)
			closeQuery(query, session)
		}
		queries = append(queries, log.Digest())
	}
	return queries, nil
}

func (e *errand) timelineAdvice() string {
	if e.timeline != nil {
		return ""
	}
	return " If Tez sends its history to a timeline server, set timeline_server. " +
		"If it writes files, run hjob diagnose FILE."
}

// sumUpQueries describes a session of which only the queries are known.
func sumUpQueries(session *analyzer.Job) {
	first := session.Queries[0]
	last := session.Queries[len(session.Queries)-1]
	session.Engine = analyzer.Tez
	session.User = first.User
	session.Queue = first.Queue
	session.Start = first.Start
	session.Finish = last.Finish
	session.State = last.State
	if slices.ContainsFunc(session.Queries, func(query *analyzer.Job) bool { return query.State == analyzer.Failed }) {
		session.State = analyzer.Failed
	}
}

// link is the ResourceManager's page, which leads on to the Tez UI where a site has one.
func (tezSession) link(c *Client, job *analyzer.Job) string { return c.applicationPage(job.ID) }

func (s tezSession) taskLink(c *Client, job *analyzer.Job, _ analyzer.TaskRef) string {
	return s.link(c, job)
}
