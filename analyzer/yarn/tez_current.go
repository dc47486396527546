package yarn

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/hjob-project/hjob/analyzer"
)

// A master does not say which DAG is its current one, but only whether a number is right. This file finds it.

// A session that seems never to have run a query is searched at each of its first samples, and then seldom.
const (
	firstSearches = 3
	searchEvery   = 10
)

// dagSearch is how far the search has got in one session.
type dagSearch struct {
	master  int // the application's attempt: another master may count afresh
	current int // when last asked; 0 if none has been found
	passed  int // every DAG up to this one is known to be over
	misses  int // samples in a row that found none
}

// dagSearches has a search for each live session.
type dagSearches struct {
	mu        sync.Mutex
	bySession map[analyzer.JobID]dagSearch
}

func (s *dagSearches) get(session *analyzer.Job) dagSearch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if search := s.bySession[session.ID]; search.master == session.AMAttempt {
		return search
	}
	return dagSearch{master: session.AMAttempt}
}

func (s *dagSearches) put(id analyzer.JobID, search dagSearch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bySession == nil {
		s.bySession = map[analyzer.JobID]dagSearch{}
	}
	s.bySession[id] = search
}

// keepOnly forgets the sessions that are not among some live jobs.
func (s *dagSearches) keepOnly(live []*analyzer.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.bySession) == 0 {
		return
	}
	isLive := make(map[analyzer.JobID]bool, len(live))
	for _, job := range live {
		isLive[job.ID] = true
	}
	maps.DeleteFunc(s.bySession, func(id analyzer.JobID, _ dagSearch) bool { return !isLive[id] })
}

func dagOf(session analyzer.JobID, number int) analyzer.JobID {
	session.DAG = number
	return session
}

// currentQuery returns a running session's current DAG, as newQuery makes it, or nil if it has run none.
// Latest is a number that the session is known to have reached, or 0. It takes one request unless the DAG is new.
func (e *errand) currentQuery(ctx context.Context, session *analyzer.Job, latest int) (*analyzer.Job, error) {
	f := dagFinder{errand: e, session: session, search: e.searches.get(session)}
	f.search.current = max(f.search.current, latest)
	f.find(ctx)
	e.searches.put(session.ID, f.search)
	if errors.Is(f.err, errBudget) && f.hasRunOne() {
		return nil, failure(ErrNoUI, "hjob has not yet found the session's current query. "+
			"Set timeline_server or read_logs for %s, so that hjob does not have to try the queries one by one.", e.Name())
	}
	if errors.Is(f.err, errBudget) {
		return nil, nil
	}
	return f.found, f.err
}

// dagFinder is one turn of a search. It stops at the first DAG or error.
type dagFinder struct {
	*errand
	session *analyzer.Job
	search  dagSearch

	found *analyzer.Job
	err   error
}

// hasRunOne reports whether the session is sure to have a current DAG.
func (f *dagFinder) hasRunOne() bool { return f.search.current > 0 || f.session.Live.Progress > 0 }

func (f *dagFinder) find(ctx context.Context) {
	if f.try(ctx, max(f.search.current, 1)) {
		return
	}
	if !f.hasRunOne() {
		// HiveServer2 keeps sessions ready, and asking each of them for more at every sample would add up.
		holdsTasks := f.session.Live.Containers > 1
		isDue := holdsTasks || f.search.misses < firstSearches || f.search.misses%searchEvery == 0
		f.search.misses++
		if !isDue {
			return
		}
	}
	next := max(f.search.current, f.search.passed, 1) + 1
	if f.search.current > 0 && f.try(ctx, next) {
		return
	}
	latest, isSure := f.latestDAG(ctx, f.session)
	if isSure && latest == 0 {
		return
	}
	for number := max(latest, next, f.search.passed+1); !f.try(ctx, number); {
		number++
	}
}

// try reports whether the search is over for now.
func (f *dagFinder) try(ctx context.Context, number int) bool {
	id := dagOf(f.session.ID, number)
	state, err := f.atTezMaster(id).state(ctx)
	switch {
	case errors.Is(err, ErrNotFound):
		// The search goes upwards from below the current DAG, if there is one, so it cannot pass that.
		if f.hasRunOne() {
			f.search.passed = max(f.search.passed, number)
		}
		return false
	case err != nil:
		f.err = err
		return true
	}
	f.search = dagSearch{master: f.search.master, current: number}
	f.found = newQuery(id, f.session)
	f.found.State = state
	return true
}

// latestDAG asks the timeline server, and else the names of the master's logs. Only those are never behind.
func (e *errand) latestDAG(ctx context.Context, session *analyzer.Job) (number int, isSure bool) {
	if e.timeline != nil {
		// If it fails, there are the other ways.
		rows, _, _ := e.listDAGs(ctx, dagsOfSession(session.ID), 1)
		if len(rows) > 0 {
			id, _ := rows[0].id()
			return id.DAG, false
		}
	}
	logs, err := e.masterLogs(ctx, session.ID)
	if err != nil {
		return 0, false
	}
	number = logs.latestDAG()
	return number, number > 0 || session.Live.Progress == 0
}
