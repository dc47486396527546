package doctor

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

const (
	withoutTezHistory = "hjob still finds stalled queries, and sessions in which one failed. But a query has no name, " +
		"owner, history or advice, and one that runs between two samples is missed"
	findTezHistory = "If Tez sends its history to a timeline server, set timeline_server. " +
		"If it writes protobuf files, as for Hive 3, run hjob import on them"
)

var timelinePorts = ports{plain: "8188", secure: "8190"}

// timelineIn returns nothing unless YARN runs a timeline server with the API that Tez uses, which is that of 1.x.
func timelineIn(site analyzer.Properties, fallbackHost string) string {
	const prefix = "yarn.timeline-service."
	versions := strings.Split(cmp.Or(site.Get(prefix+"versions"), site.Get(prefix+"version"), "1.0"), ",")
	isFirstVersion := func(version string) bool { return strings.HasPrefix(strings.TrimSpace(version), "1") }
	if !strings.EqualFold(site.Get(prefix+"enabled"), "true") || !slices.ContainsFunc(versions, isFirstVersion) {
		return ""
	}
	rpcHost, _, _ := net.SplitHostPort(site.Get(prefix + "address"))
	hosts := []string{site.Get(prefix + "hostname"), rpcHost}
	if place := slices.IndexFunc(hosts, isHost); place >= 0 {
		fallbackHost = hosts[place]
	}
	web := webOf(site, yarnPolicy, timelinePorts)
	return web.address(site.Get(prefix+web.key), fallbackHost)
}

// checkTez says nothing of a cluster that neither runs Tez nor has a timeline server set.
func (r *Report) checkTez(ctx context.Context, cluster *yarn.Client, prefix string, now time.Time) {
	name := prefix + "Tez queries"
	address := cluster.Settings().TimelineServer
	var newest *analyzer.Job
	if address != "" {
		var err error
		newest, err = cluster.CheckTimeline(ctx)
		r.result(prefix+"timeline server", err, "%s", address)
		if err != nil {
			return
		}
	}
	// The other checks report a list that fails.
	ended, _, _ := cluster.EndedBetween(ctx, now.Add(-units.Day), time.Time{})
	live, _, _ := cluster.Live(ctx)
	isSession := func(job *analyzer.Job) bool { return cluster.Costs(job).HoldsQueries && job.State != analyzer.Waiting }
	sessions := slices.DeleteFunc(slices.Concat(ended, live), func(job *analyzer.Job) bool { return !isSession(job) })
	switch {
	case len(sessions) > 0:
		r.checkTezSource(ctx, cluster, name, sessions)
	case newest != nil:
		r.add(name, passed, "they are read from the timeline server, whose newest query is %s", newest.DisplayID())
	case address != "":
		r.add(name, passed, "none has run in the last day, so reading one could not be tried")
	}
}

// checkTezSource tries a few sessions, the newest first, since some will have run no query.
func (r *Report) checkTezSource(ctx context.Context, cluster *yarn.Client, name string, sessions []*analyzer.Job) {
	const sessionsToTry = 5
	slices.SortFunc(sessions, func(a, b *analyzer.Job) int { return b.ID.Compare(a.ID) })
	hasTimeline := cluster.Settings().TimelineServer != ""
	var lacks error
	for _, session := range sessions[:min(len(sessions), sessionsToTry)] {
		source, err := cluster.QuerySource(ctx, session.ID)
		switch {
		case source == yarn.TimelineServer:
			r.add(name, passed, "they are read from the timeline server; hjob tried those of %s", session.DisplayID())
			return
		case source == yarn.MasterLogs && hasTimeline:
			r.add(name, warned, "the timeline server does not show those of %s, so they are read from its master's logs. "+
				"Check tez.history.logging.service.class, and that hjob's user is in yarn.admin.acl", session.DisplayID())
			return
		case source == yarn.MasterLogs:
			r.add(name, passed, "they are read from the history among their masters' logs; hjob tried those of %s. "+
				"Without timeline_server, a query cannot be looked up by Hive's id until it is recorded, "+
				"nor read once those logs have gone", session.DisplayID())
			return
		}
		lacks = cmp.Or(lacks, err)
	}
	if lacks == nil {
		r.add(name, passed, "the latest sessions have run no query, so reading one could not be tried")
		return
	}
	r.add(name, warned, "hjob finds no history of them: %v %s. %s", lacks, withoutTezHistory, findTezHistory)
}
