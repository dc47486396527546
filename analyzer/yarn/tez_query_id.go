package yarn

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// queryIDRequests is what FindQuery takes of a diagnosis's requests, for each cluster.
const queryIDRequests = 5

// FindQuery returns the DAG that ran a Hive query, from whichever cluster's timeline server has it. Of a query
// with several it returns the last: a failed one is either that, or was run again.
// It leaves enough requests to Find that DAG.
// The error is ErrNotFound only when no cluster has it, or has a timeline server to ask.
func (all Clusters) FindQuery(ctx context.Context, queryID string) (analyzer.JobID, error) {
	var errs []error
	for _, c := range all {
		id, err := c.FindQuery(ctx, queryID)
		if err == nil || ctx.Err() != nil {
			return id, err
		}
		errs = append(errs, err)
	}
	return analyzer.JobID{}, foundNowhere(errs)
}

// FindQuery is Clusters.FindQuery for one cluster.
func (c *Client) FindQuery(ctx context.Context, queryID string) (analyzer.JobID, error) {
	const longestID = 100
	shown := quoted(queryID, longestID)
	if c.timeline == nil {
		return analyzer.JobID{}, failure(ErrNotFound, "hjob cannot look %s up on %s, which has no timeline_server. "+
			"Give the application's or the DAG's id, which Hive prints as the query starts.", shown, c.Name())
	}
	e := c.errand(queryIDRequests)
	sawAll := true
	for _, filter := range placesOfQuery(queryID) {
		rows, isAll, err := e.listDAGs(ctx, filter, dagsPerPage)
		sawAll = isAll
		if errors.Is(err, errBudget) {
			break
		}
		if err != nil {
			return analyzer.JobID{}, err
		}
		rows = slices.DeleteFunc(rows, func(row dagRow) bool { return !row.isOf(queryID) })
		if len(rows) > 0 {
			id, _ := rows[0].id() // the newest
			return id, nil
		}
	}
	if !sawAll {
		return analyzer.JobID{}, failure(ErrNotFound, "%s's timeline server has too many queries of that day to search "+
			"for %s. Give the application's or the DAG's id, which Hive prints as the query starts.", c.Name(), shown)
	}
	return analyzer.JobID{}, failure(ErrNotFound, "%s is not on %s's timeline server. A query that Hive refuses, "+
		"answers by itself or runs on MapReduce never reaches Tez. Give the id of its job, application or DAG.",
		shown, c.Name())
}

// hiveQueryID captures the operating-system user who ran Hive, and Hive's local time.
var hiveQueryID = regexp.MustCompile(`^(.+)_(\d{14})_[\da-f-]{36}$`)

// placesOfQuery returns the lists in which a query may be, the cheapest first.
//
// Up to Hive 3 a DAG's caller is the bare id. Hive 4 adds "_User:" and a name, and the server matches only whole
// values. So the rest go by the time in the id, whose zone is not known.
func placesOfQuery(queryID string) []dagFilter {
	const (
		clockError  = time.Minute
		longestWait = 30 * time.Minute // to compile, and for a session
		// These are the zones furthest ahead of UTC, and behind it.
		furthestEast = 14 * time.Hour
		furthestWest = 12 * time.Hour
	)
	places := []dagFilter{{key: "callerId", value: queryID}}
	match := hiveQueryID.FindStringSubmatch(queryID)
	if match == nil {
		return places
	}
	places = append(places, dagFilter{key: "callerId", value: queryID + "_User:" + match[1]})
	inUTC, err := time.Parse("20060102150405", match[2])
	if err != nil {
		return places
	}
	_, offset := inUTC.Local().Zone()
	inOwnZone := inUTC.Add(-time.Duration(offset) * time.Second)
	for _, at := range slices.Compact([]time.Time{inOwnZone, inUTC}) {
		places = append(places, dagFilter{since: at.Add(-clockError), until: at.Add(longestWait)})
	}
	return append(places, dagFilter{since: inUTC.Add(-furthestEast), until: inUTC.Add(furthestWest + longestWait)})
}

// isOf reports whether the DAG ran a Hive query. Hive 1 names no caller, and calls the DAG "ID:1".
func (r *dagRow) isOf(queryID string) bool {
	caller := firstOf(r.PrimaryFilters.CallerID)
	isCaller := caller == queryID || strings.HasPrefix(caller, queryID+"_User:")
	return isCaller || strings.HasPrefix(firstOf(r.PrimaryFilters.DAGName), queryID+":")
}
