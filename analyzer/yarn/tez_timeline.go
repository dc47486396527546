package yarn

import (
	"context"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
)

const (
	// So many of a DAG's attempts are read unasked, and for a person. Each is some 5 KB.
	recordedAttempts = 4_000
	foundAttempts    = 12_000
	// mostListedDAGs is a busy month, for an import. The watcher asks for less when a list fails.
	mostListedDAGs = 200_000
)

// timelineReading gathers entities from the timeline server.
type timelineReading struct {
	*errand
	history *tezlog.History
}

func (e *errand) readTimeline() timelineReading {
	return timelineReading{errand: e, history: tezlog.New()}
}

// add returns how many entities a request brought.
func (t timelineReading) add(ctx context.Context, path string) (entities int, err error) {
	err = t.stream(ctx, t.timeline, path, func(body io.Reader) (err error) {
		entities, err = t.history.AddEntities(body)
		return err
	})
	return entities, t.inTimelinesWords(err)
}

func (e *errand) inTimelinesWords(err error) error {
	if errors.Is(err, errNotOnACL) {
		return e.timeline.fail(ErrDenied, "denied access. Check this cluster's user or credentials, "+
			"and that they are in yarn.admin.acl or tez.am.view-acls.")
	}
	return err
}

// addIfThere is for an entity that only some versions write.
func (t timelineReading) addIfThere(ctx context.Context, entityType, id string) error {
	_, err := t.add(ctx, "/"+entityType+"/"+url.PathEscape(id))
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// listPath asks for the newest entities that are filed under a value.
func listPath(entityType, key, value string, limit int) string {
	query := url.Values{"primaryFilter": {key + ":" + value}, "limit": {strconv.Itoa(limit)}}
	return "/" + entityType + "?" + query.Encode()
}

// addIdentity reads what says whose query a DAG is, and which.
func (t timelineReading) addIdentity(ctx context.Context, id analyzer.JobID) error {
	_, err := t.add(ctx, "/TEZ_DAG_ID/"+id.String())
	if errors.Is(err, ErrNotFound) || (err == nil && t.history.Log(id) == nil) {
		return t.timeline.fail(errUnlisted, "does not have it.")
	}
	if err != nil {
		return err
	}
	if err := t.addIfThere(ctx, "TEZ_DAG_EXTRA_INFO", id.String()); err != nil {
		return err
	}
	if err := t.addIfThere(ctx, "TEZ_APPLICATION", "tez_"+id.Application()); err != nil {
		return err
	}
	// A query's id begins with the user who runs Hive. Before Hive 4, only its hook says who asked that one.
	if job := t.history.Log(id).Job; strings.HasPrefix(job.QueryID, job.User+"_") {
		_ = t.addIfThere(ctx, "HIVE_QUERY_ID", job.QueryID) // which may be hidden from hjob's user
	}
	return nil
}

// addTasks reads a DAG's vertices, and at most so many attempts. The server gives the newest, so of a larger DAG
// it also asks for those that tell most.
func (t timelineReading) addTasks(ctx context.Context, id analyzer.JobID, mostAttempts int) error {
	const (
		attempts        = "TEZ_TASK_ATTEMPT_ID"
		mostVertices    = 10_000
		tellingAttempts = 100
		slowestTasks    = 3
	)
	if _, err := t.add(ctx, listPath("TEZ_VERTEX_ID", "TEZ_DAG_ID", id.String(), mostVertices)); err != nil {
		return err
	}
	read, err := t.add(ctx, listPath(attempts, "TEZ_DAG_ID", id.String(), mostAttempts))
	if err != nil || read < mostAttempts {
		return err
	}
	status := "FAILED"
	if t.history.Log(id).Job.State.Live() {
		status = "RUNNING"
	}
	inThatStatus := "&secondaryFilter=" + url.QueryEscape("status:"+status)
	paths := []string{listPath(attempts, "TEZ_DAG_ID", id.String(), tellingAttempts) + inThatStatus}
	slowest := t.history.SlowestTasks(id)
	for _, task := range slowest[:min(len(slowest), slowestTasks)] {
		paths = append(paths, listPath(attempts, "TEZ_TASK_ID", task, tellingAttempts))
	}
	for _, path := range paths {
		if _, err := t.add(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

func dagsOfSession(id analyzer.JobID) dagFilter {
	return dagFilter{key: "applicationId", value: id.Application()}
}

// briefQueries returns a session's queries in order, without their names.
func (e *errand) briefQueries(ctx context.Context, id analyzer.JobID) ([]*analyzer.Job, error) {
	rows, _, err := e.listDAGs(ctx, dagsOfSession(id), dagsPerPage)
	var queries []*analyzer.Job
	for _, row := range rows {
		if query := row.job(e.Name()); query.ID.Session() == id {
			queries = append(queries, query)
		}
	}
	slices.SortFunc(queries, func(a, b *analyzer.Job) int { return a.ID.Compare(b.ID) })
	return queries, e.inTimelinesWords(err)
}

// nameQueries gives a session's latest queries their names, as far as three requests can.
// A DAG's text is in an entity that can be listed only by time, together with those of other sessions.
func (e *errand) nameQueries(ctx context.Context, queries []*analyzer.Job) {
	const mostNamed = 50
	const mostPlans = 200
	queries = queries[max(len(queries)-mostNamed, 0):]
	application := queries[0].ID.Application()
	window := dagFilter{since: queries[0].Submit, until: queries[len(queries)-1].Submit}.query()
	window.Del("fields")
	window.Set("limit", strconv.Itoa(mostPlans))
	t := e.readTimeline()
	for _, path := range []string{
		listPath("TEZ_DAG_ID", "applicationId", application, mostNamed),
		"/TEZ_DAG_EXTRA_INFO?" + window.Encode(),
		"/TEZ_APPLICATION/tez_" + application,
	} {
		if _, err := t.add(ctx, path); err != nil && !errors.Is(err, ErrNotFound) {
			return
		}
	}
	for _, query := range queries {
		if log := t.history.Log(query.ID); log != nil {
			takeIdentity(query, log.Digest())
		}
	}
}

// queriesBetween lists the queries that were submitted in a span and have ended. The server cannot list by the end,
// so one that outlasts the watcher's lists is left to its samples, and to its second looks at the past.
func (c *Client) queriesBetween(ctx context.Context, since, until time.Time) ([]*analyzer.Job, time.Time, error) {
	e := c.errand(listRequests + mostListedDAGs/dagsPerPage)
	rows, isAll, err := e.listDAGs(ctx, dagFilter{since: since, until: until}, mostListedDAGs)
	if err == nil && !isAll {
		err = c.timeline.fail(errTooLarge, "has more queries in that span than hjob lists at once.")
	}
	if err != nil {
		return nil, e.serverClock, e.inTimelinesWords(err)
	}
	clock := e.serverClock
	var queries []*analyzer.Job
	for _, row := range rows {
		if row.state().Ended() {
			queries = append(queries, row.job(c.Name()))
		}
	}
	e.completeQueues(ctx, queries...)
	return queries, clock, nil
}
