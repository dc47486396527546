package yarn

import (
	"cmp"
	"context"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// A diagnosis reads the logs of only a few containers. This file chooses them.

var errNoContainer = &serverError{kind: ErrNotFound, message: "Hadoop lists no container for this job."}

// container is one whose logs may tell.
type container struct {
	id      string
	attempt string // of the task that ran there
	master  bool
	node    string // its web address, as a server gave it; empty if unknown
}

func (c container) whose() string {
	if c.master {
		return "Its master's log"
	}
	return "The log of " + cmp.Or(c.attempt, c.id)
}

var containerID = regexp.MustCompile(`container_(?:e\d+_)?\d+_\d+_\d+_\d+`)

// A master's log names every container that it starts. These words name one that failed.
var saysContainerFailed = regexp.MustCompile(`(?:marked as failed|from a bad node): \w+`)

// These are a Spark driver's words for a job that its tasks or executors have ended, and a Tez master's.
var blamesOwnTask = regexp.MustCompile(
	`Job aborted due to stage failure|Max number of executor failures|Task failed, taskId=`)

// belongsTo is false for anything but the id of one of a job's own containers. A job chooses what its master and
// its errors say, and must not get hjob to show it another's log.
func (c container) belongsTo(job analyzer.JobID) bool {
	owner, _ := analyzer.ParseID(c.id)
	return owner == job.Session() && containerID.FindString(c.id) == c.id
}

// logPlaces is what an errand has learned of where a job's logs are.
type logPlaces struct {
	aggregation text // the ResourceManager's logAggregationStatus
	nodeScheme  string
	lastMaster  container
	nodeOf      map[string]string // by container, for the attempts that were read
}

func (p *logPlaces) noteApplication(app appReply) {
	p.aggregation = app.LogAggregationStatus
	p.lastMaster = container{id: containerID.FindString(string(app.AMContainerLogs)), master: true}
	link, err := url.Parse(string(app.AMContainerLogs))
	if err != nil {
		return
	}
	p.lastMaster.node = cmp.Or(string(app.AMHostHTTPAddress), link.Host)
	// A gateway rewrites the link, and then its scheme says nothing of the nodes.
	isDirect := link.Host == p.lastMaster.node
	if isDirect && (link.Scheme == "http" || link.Scheme == "https") {
		p.nodeScheme = link.Scheme
	}
}

func (p *logPlaces) noteAttempt(attempt *attemptReply) {
	if p.nodeOf == nil {
		p.nodeOf = map[string]string{}
	}
	p.nodeOf[string(attempt.AssignedContainerID)] = string(attempt.NodeHTTPAddress)
}

// oldestRunning returns the container of the task that a hold would name: the oldest that runs, in the first
// stage that has one.
func (e *errand) oldestRunning(job *analyzer.Job) (container, bool) {
	for _, stage := range job.Stages() {
		if stage.Slowest == nil || stage.Slowest.State != analyzer.Running {
			continue
		}
		// Where there is a task list, Slowest is a copy without containers.
		task := stage.Slowest
		place := slices.IndexFunc(stage.Tasks, func(other analyzer.Task) bool { return other.Index == task.Index })
		if place >= 0 {
			task = &stage.Tasks[place]
		}
		attempt := task.Running()
		if attempt == nil {
			break
		}
		running := container{
			id:      attempt.Container,
			attempt: job.AttemptID(stage, int(stage.Slowest.Index), attempt.Number),
			node:    cmp.Or(e.places.nodeOf[attempt.Container], attempt.Host),
		}
		return running, running.belongsTo(job.ID)
	}
	return container{}, false
}

// suspects yields the containers that may show why a job failed, the likeliest first.
func (r *logReading) suspects(ctx context.Context) iter.Seq[container] {
	masters := func() []container { return r.masters(ctx) }
	lastMaster := func() []container { return []container{r.places.lastMaster} }
	// Each is asked only when those before it have not told, since the list of masters costs a request.
	groups := []func() []container{r.failedAttempts, lastMaster, r.blamed, masters}
	_, blamesTask := analyzer.FindTask(r.job.Diagnostics)
	blamesTask = blamesTask || blamesOwnTask.MatchString(r.job.Diagnostics)
	switch {
	case r.job.State == analyzer.Failed && !blamesTask:
		groups = []func() []container{lastMaster, r.blamed, masters, r.failedAttempts}
	case r.job.State != analyzer.Failed && len(r.job.Failures) > 0:
		groups = []func() []container{r.failedAttempts} // its master has done nothing wrong
	}
	return func(yield func(container) bool) {
		for _, group := range groups {
			for _, suspect := range group() {
				if suspect.belongsTo(r.job.ID) && !yield(suspect) {
					return
				}
			}
		}
	}
}

// failedAttempts leaves room for the master.
func (r *logReading) failedAttempts() []container {
	var failed []container
	for _, attempt := range r.job.Failures {
		// An executor runs many attempts.
		isNew := !slices.ContainsFunc(failed, func(known container) bool { return known.id == attempt.Container })
		if attempt.Container != "" && isNew && len(failed) < mostContainers-1 {
			node := cmp.Or(r.places.nodeOf[attempt.Container], attempt.Host)
			failed = append(failed, container{id: attempt.Container, attempt: attempt.ID, node: node})
		}
	}
	return failed
}

// blamed returns containers such as the executors that Spark blames, in the diagnostics or its master's log.
// The hosts beside them are the job's own text, so they have no node, and only the history server is asked.
func (r *logReading) blamed() []container {
	if r.places.aggregation != aggregated {
		return nil
	}
	var named []container
	said := []string{r.job.Diagnostics}
	for _, log := range r.job.Logs {
		if log.Master {
			said = append(said, saysContainerFailed.FindAllString(log.Text, mostContainers)...)
		}
	}
	for _, id := range containerID.FindAllString(strings.Join(said, "\n"), -1) {
		named = append(named, container{id: id})
	}
	return named
}

type masterReply struct{ ContainerID, NodeHTTPAddress text }

// masters returns the containers of all the job's masters, if there are any beside the one that is known.
// A second master often fails only on what the first one left behind.
func (r *logReading) masters(ctx context.Context) []container {
	var masters []container
	list := func(outer, inner string) decoder {
		return small(func(body *jsonstream.Reader) error {
			masters = nil
			return listReply(body, outer, inner, func(row *masterReply) error {
				const entryBytes = 128
				master := container{id: string(row.ContainerID), master: true, node: string(row.NodeHTTPAddress)}
				masters = append(masters, master)
				return body.Keep(entryBytes + len(master.id) + len(master.node))
			})
		})
	}
	// Without the list there are only fewer logs to try.
	switch {
	case r.job.AMAttempt > 1:
		_ = r.fromManager(ctx, "/apps/"+r.job.ID.Application()+"/appattempts", list("appAttempts", "appAttempt"))
	case r.places.lastMaster.id == "" && r.job.State.Ended() && r.job.Maps.Counted:
		_ = r.atHistory(r.job.ID).read(ctx, "/jobattempts", list("jobAttempts", "jobAttempt"))
	}
	return masters
}
