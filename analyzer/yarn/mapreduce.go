package yarn

import (
	"context"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// maxRecordedTasks spares the history server, which needs about 7 KB of heap for each task of a job that it opens.
	maxRecordedTasks = 100_000
	// A sample is cheap and comes round again soon, so a hung master is not waited for.
	sampleTimeout = units.Span(5 * time.Second)
)

// mapReduce reads a running job from its application master, and a finished one from the history server.
type mapReduce struct{}

func (mapReduce) costs(*Client) Costs {
	return Costs{
		Sample:   1, // counters
		Describe: 2, // the job and its settings
		Record:   4, // the job, its counters, its settings and its task list
		Find:     diagnosisRequests,
		Archive:  "history",
	}
}

func (m mapReduce) list(c *Client) *Archive {
	return &Archive{Name: m.costs(c).Archive, Role: roleJHS, Between: c.HistoryBetween}
}

func (m mapReduce) sample(ctx context.Context, c *Client, job *analyzer.Job) error {
	// Setting up is the first 5% of a job's progress. Past that, its tasks have reported.
	const pastSetup = 0.06
	mustHaveCounters := job.Live.Progress > pastSetup
	master := c.briefErrand(job.ID, m.costs(c).Sample).atMaster(job.ID)
	if err := master.counters(ctx, job, mustHaveCounters); err != nil {
		return err
	}
	job.Digest(nil)
	return nil
}

// describe changes the job only if it could read everything.
func (m mapReduce) describe(ctx context.Context, c *Client, job *analyzer.Job) error {
	master := c.briefErrand(job.ID, m.costs(c).Describe).atMaster(job.ID)
	described := *job
	if _, err := master.document(ctx, &described); err != nil {
		return err
	}
	properties, err := master.properties(ctx)
	if err != nil {
		return err
	}
	described.Digest(properties)
	c.paths.apply(&described)
	*job = described
	return nil
}

// briefErrand is to a job's application master, for a caller that would rather come back than wait.
func (c *Client) briefErrand(id analyzer.JobID, requests int) *errand {
	e := c.errand(requests)
	e.tries = 1
	e.timeout = min(e.timeout, sampleTimeout)
	e.token = c.knox.token(id)
	return e
}

func (m mapReduce) record(ctx context.Context, c *Client, listed *analyzer.Job) (*analyzer.Job, error) {
	if tasks := listed.Maps.Total + listed.Reduces.Total; tasks > maxRecordedTasks {
		job := *listed
		job.AddGap("With %s it was too large for hjob serve to read in the background, so there are no counters or tasks.",
			units.Plural(tasks, "task"))
		return &job, nil
	}
	e := c.errand(m.costs(c).Record)
	e.tries = 1 // the caller comes back to it
	return e.fromHistory(ctx, listed, listedTasks)
}

func (mapReduce) readRunning(ctx context.Context, e *errand, job *analyzer.Job) (analyzer.Properties, error) {
	master := e.atMaster(job.ID)
	if _, err := master.document(ctx, job); err != nil {
		return nil, err
	}
	return master.details(ctx, job, sampledTasks)
}

func (mapReduce) readFinished(ctx context.Context, e *errand, app *analyzer.Job) (*analyzer.Job, error) {
	return e.fromHistory(ctx, app, sampledTasks)
}

// fromHistory reads a job from the history server, its requests back to back so that the server parses it once.
// It may return part of the job with an error.
func (e *errand) fromHistory(ctx context.Context, known *analyzer.Job, depth depth) (*analyzer.Job, error) {
	if err := e.slots.enter(ctx, e.background); err != nil {
		return nil, err
	}
	defer e.slots.leave()

	job := *known
	job.Live = analyzer.Live{}
	history := e.atHistory(job.ID)
	reply, err := history.document(ctx, &job)
	if err != nil {
		return nil, err
	}
	var properties analyzer.Properties
	if reply.unparsed() {
		properties, err = history.settingsAlone(ctx, &job)
	} else {
		properties, err = history.details(ctx, &job, depth)
	}
	job.Digest(properties)
	reply.fillAverages(&job.Reduces)
	return &job, err
}

func (mapReduce) link(c *Client, job *analyzer.Job) string {
	// A job that has no counters may never have reached the history server.
	if job.State.Ended() && len(job.Counters) > 0 {
		return c.history.base + "/jobhistory/job/" + job.ID.String()
	}
	return c.applicationPage(job.ID)
}

func (mapReduce) taskLink(c *Client, job *analyzer.Job, task analyzer.TaskRef) string {
	id := job.ID.Task(task.Kind, task.Index)
	if job.State.Live() {
		return c.activeProxy().server.base + "/proxy/" + job.ID.Application() + "/mapreduce/task/" + id
	}
	return c.history.base + "/jobhistory/task/" + id
}
