package commands

import (
	"cmp"
	"errors"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/listing"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func jobsVerb() Verb {
	return Verb{
		Name:    "jobs",
		Usage:   "[STATE|user:U|queue:Q|GLOB]",
		Summary: "List running and recent jobs: yours in Slack, everyone's in a terminal",
		Group:   aboutJobs,
		Flags: []Flag{
			{Name: "user", Value: "USER", Help: "a Hadoop user's jobs"},
			queueFlag,
			{Name: "all", Help: "everyone's jobs"},
			{Name: "mine", Help: "only yours, also with a queue or a glob"},
			stateFlag,
			sinceFlag("all"),
			limitFlag,
			clusterFlag,
			csvFlag,
		},
		run: jobs,
	}
}

type listedData struct {
	jsonform.Run
	Health health `json:"health,omitempty"`
}

type jobsData struct {
	Jobs []listedData `json:"jobs"`
	Late []alertData  `json:"late,omitempty"`
	Gaps []string     `json:"gaps,omitempty"`
}

// jobList is the answer to jobs: the live ones first, and then those that have ended.
type jobList struct {
	filter  jobFilter
	state   jobState
	runs    listing.Runs
	live    int // how many are live, whether or not the limit lets them be listed
	healths map[*analyzer.Job]health
	late    []alertData
	gaps    []string
}

func jobs(c *call) (Result, error) {
	list, err := listJobs(c)
	if err != nil {
		return Result{}, err
	}
	data := jobsData{Jobs: []listedData{}, Late: list.late, Gaps: list.gaps}
	rowOf := func(job *analyzer.Job) listedData {
		return listedData{Run: jsonform.RunOf(job, c.now), Health: list.healths[job]}
	}
	if c.streams() {
		anyRowOf := func(job *analyzer.Job) any { return rowOf(job) }
		return c.stream(list.runs, listing.Document{Frame: data, Key: "jobs", Row: anyRowOf})
	}
	listed, err := listing.Collect(list.runs)
	if err != nil {
		return Result{}, err
	}
	for _, job := range listed {
		data.Jobs = append(data.Jobs, rowOf(job))
	}
	return Result{Data: data, Reply: jobsReply(c, list, listed)}, nil
}

func listJobs(c *call) (jobList, error) {
	limit, limitErr := c.limit(15)
	since, sinceErr := c.since("all")
	state, stateErr := readJobState(c)
	if err := errors.Join(limitErr, sinceErr, stateErr); err != nil {
		return jobList{}, err
	}
	filter, err := readJobFilter(c)
	if err != nil {
		return jobList{}, err
	}
	// Without a cluster the store can still answer, and the other way round.
	watched, gaps, liveErr := c.finder.Live(c.ctx)
	if liveErr != nil && c.Store == nil {
		return jobList{}, liveErr
	}
	live := troubledFirst(c, watched, filter.wants)
	unsampled := keep(live, func(job liveJob) bool { return job.State == analyzer.Running && job.health == healthUnknown })
	if state.isHealth() && len(unsampled) > 0 {
		gaps = append(gaps, "hjob cannot tell for "+units.Plural(len(unsampled), "running job")+
			", which hjob serve has not sampled lately.")
	}
	live = keep(live, func(job liveJob) bool { return state.fits(job.Job, job.health) })
	list := jobList{filter: filter, state: state, live: len(live), healths: map[*analyzer.Job]health{}, gaps: gaps}
	var liveJobs []*analyzer.Job
	for _, job := range live {
		liveJobs = append(liveJobs, job.Job)
		list.healths[job.Job] = job.health
	}

	if state == stateLate {
		if list.late, err = lateAlerts(c, filter, limit); err != nil {
			return jobList{}, err
		}
	}
	if state.isOnlyOfLiveJobs() {
		list.runs = listing.First(limit, listing.Of(liveJobs))
		return list, nil
	}
	isListed := func(job *analyzer.Job) bool {
		return c.finder.Sees(job.Cluster) && state.fits(job, healthUnknown) && filter.wants(job)
	}
	ended := c.Store.Search(c.ctx, store.Search{Since: since, Wanted: isListed})
	if liveErr == nil && isEmpty(c.Store) {
		// Someone new to hjob needs an id to try.
		lastDay, moreGaps := c.finder.EndedSince(c.ctx, c.now.Add(-units.Day))
		lastDay = keep(lastDay, func(job *analyzer.Job) bool { return !job.Finish.Before(since) && isListed(job) })
		ended = listing.Of(lastDay)
		list.gaps = append(list.gaps, moreGaps...)
	}
	list.runs = listing.First(limit, listing.Of(liveJobs), ended)
	return list, nil
}

// isEmpty is false for a store that cannot be read, so that the search says why.
func isEmpty(db *store.Store) bool {
	empty := true
	err := db.View(func(tx *store.Tx) error {
		for range tx.Newest() {
			empty = false
			break
		}
		return nil
	})
	return empty && err == nil
}

func jobsReply(c *call, list jobList, listed []*analyzer.Job) reply.Reply {
	var r reply.Reply
	switch {
	case len(list.late) > 0:
		r.Add(reply.Headline, lateHeadline(list))
	case len(listed) == 0 && list.state.isHealth():
		r.Addf(reply.Headline, "No running job%s is known to be %s.", list.filter.whose, list.state)
	case len(listed) == 0:
		r.Addf(reply.Headline, "There are no %s jobs%s.", cmp.Or(list.state, "running or recent"), list.filter.whose)
	case list.state.isOnlyOfLiveJobs():
		r.Addf(reply.Headline, "%s%s.", units.Plural(list.live, string(list.state)+" job"), list.filter.whose)
	case list.state != "":
		r.Addf(reply.Headline, "These are the latest %s jobs%s.", list.state, list.filter.whose)
	default:
		then := words.Optional(len(listed) > list.live, "; then the latest to finish")
		r.Addf(reply.Headline, "%s%s waiting or running%s.", units.Plural(list.live, "job"), list.filter.whose, then)
	}
	if len(listed) == 0 && len(list.late) == 0 && list.filter.onlyOwn {
		r.Add(reply.Text, c.hint("hjob claim NAME makes a job yours, and hjob jobs --all lists everyone's."))
		r.Buttons = []reply.Button{everyonesButton(c)}
	}
	table := r.AddColumns([]reply.Column{
		{Title: "Name"},
		{Title: "State", SelfEvident: true},
		{Title: "Health", SelfEvident: true},
		{Title: "User", SelfEvident: true},
		{Title: "Queue", SelfEvident: true},
		{Title: "Job", SelfEvident: true},
	})
	for _, job := range listed {
		table.Row(words.Title(job), c.clock.Standing(job), list.healths[job], job.User, job.Queue, job.DisplayID())
	}
	if list.state == stateLate {
		addLateAlerts(&r, list.late)
	}
	r.Add(reply.Note, strings.Join(list.gaps, " "))
	return r
}

// everyonesButton asks the same again, of everyone's jobs.
func everyonesButton(c *call) reply.Button {
	button := command{verb: jobsVerb(), flags: map[string]string{"all": "true"}}.button("Everyone's")
	for _, name := range []string{stateFlag.Name, "since", clusterFlag.Name} {
		if value, isGiven := c.Flags[name]; isGiven {
			button.Flags[name] = value
		}
	}
	return button
}
