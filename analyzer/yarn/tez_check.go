package yarn

import (
	"context"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// CheckTimeline asks the timeline server for the newest Tez query that it shows to hjob's user, which may be nil.
func (c *Client) CheckTimeline(ctx context.Context) (*analyzer.Job, error) {
	if c.timeline == nil {
		return nil, failure(errNotConfigured, "timeline_server is not set for %s.", c.Name())
	}
	e := c.errand(2) // the server's own page, and one list
	e.tries = 1
	var about struct{ About text }
	read := func(body *jsonstream.Reader) error { return body.Decode(&about) }
	if err := e.get(ctx, c.timeline, "", read); err != nil {
		return nil, e.inTimelinesWords(err)
	}
	rows, _, err := e.listDAGs(ctx, dagFilter{}, 1)
	if len(rows) == 0 {
		return nil, e.inTimelinesWords(err)
	}
	return rows[0].job(c.Name()), nil
}

// QuerySource is where a session's queries are read from.
type QuerySource string

// The sources.
const (
	TimelineServer QuerySource = "timeline server"
	MasterLogs     QuerySource = "master's logs"
)

// QuerySource says which has a session's history. It returns neither a source nor an error if it ran no query.
func (c *Client) QuerySource(ctx context.Context, id analyzer.JobID) (QuerySource, error) {
	e := c.errand(diagnosisRequests)
	if c.timeline != nil {
		rows, _, err := e.listDAGs(ctx, dagsOfSession(id), 1)
		if err != nil {
			return "", e.inTimelinesWords(err)
		}
		if len(rows) > 0 {
			return TimelineServer, nil
		}
	}
	logs, err := e.masterLogs(ctx, id)
	switch {
	case err != nil && e.seemsUnused(ctx, id):
		return "", nil
	case err != nil:
		return "", err
	case slices.ContainsFunc(logs.files, isHistoryFile):
		return MasterLogs, nil
	case logs.latestDAG() == 0:
		return "", nil
	}
	return "", errNoHistoryFile
}

// seemsUnused reports whether a session is not known to have run a query.
func (e *errand) seemsUnused(ctx context.Context, id analyzer.JobID) bool {
	session, err := e.session(ctx, id)
	if err != nil {
		return false
	}
	if stats, known := statsOf(session); known {
		return stats.Submitted == 0
	}
	if session.State != analyzer.Running {
		return false
	}
	current, err := e.currentQuery(ctx, session, 0)
	return err == nil && current == nil
}
