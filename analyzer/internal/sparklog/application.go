package sparklog

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sparkplan"
)

// application is what the events so far say of one attempt at an application.
type application struct {
	id, name, user, version string
	attempt                 int
	started, ended          bool
	start, end              analyzer.Millis
	exitCode                int64
	stream                  bool
	environment             environment

	headway headway
	// lacksParts says that files of a rolling log are missing or compacted, so that its sums fall short.
	lacksParts bool
	duplicates int

	jobs      map[int64]*sparkJob // those that have not ended
	jobOf     map[int64]*sparkJob // by the id of a stage that the job needs
	queryName map[int64]string    // of those that have not ended
	queries   sparkplan.Queries
	outcome   outcome
	failures  failures
	executors executors

	stages  map[stageKey]*stage
	leftOut leftOut
	lineage lineage
	tasks   tasks
}

// headway is the latest time and the highest ids so far. It stands still while a log only repeats itself.
type headway struct {
	time                    analyzer.Millis
	job, query, stage, task int64
}

// sparkJob is what Spark calls a job: the stages behind one action.
type sparkJob struct {
	id, query int64
	name      string
	streaming bool
	stageIDs  []int64
	settings  map[string]string // the settings for queries that the program changed
	active    int               // its stages that have been submitted and not completed
	failure   string            // of its last stage to complete
}

func newApplication() *application {
	return &application{
		jobs:      map[int64]*sparkJob{},
		jobOf:     map[int64]*sparkJob{},
		queryName: map[int64]string{},
		outcome:   newOutcome(),
		executors: executors{byID: map[string]*executor{}},
		stages:    map[stageKey]*stage{},
		lineage:   lineage{cachedBy: map[int64]int64{}},
		tasks:     tasks{running: map[int64]runningAttempt{}},
	}
}

// successor is the next run in a stream of several. Its version and settings came before its start.
func (a *application) successor() *application {
	next := newApplication()
	next.version = a.version
	next.environment = a.environment
	return next
}

func (a *application) isBlank() bool {
	return !a.started && len(a.stages) == 0 && a.environment.spark["spark.app.id"] == ""
}

func (a *application) add(e *event) {
	if e.kind == otherEvent {
		return
	}
	a.headway = headway{
		time:  max(a.headway.time, e.time, e.task.launch, e.task.finish, e.stage.submitted, e.stage.completed),
		job:   max(a.headway.job, e.job),
		query: max(a.headway.query, e.query),
		stage: max(a.headway.stage, e.stage.id),
		task:  max(a.headway.task, e.task.id),
	}
	switch e.kind {
	case logStart:
		a.version = e.version
	case environmentUpdate:
		a.environment.update(e.environment)
	case applicationStart:
		a.startApplication(e)
	case applicationEnd:
		a.ended = true
		a.end = e.time
		a.exitCode = e.exitCode
	case executorAdded:
		a.executors.add(e)
	case executorRemoved:
		a.removeExecutor(e)
	case executorMetrics:
		a.executors.measure(e)
	case jobStart:
		a.startJob(e)
	case jobEnd:
		a.endJob(e)
	case stageSubmitted, stageCompleted:
		a.updateStage(e)
	case taskStart:
		a.startTask(e)
	case taskEnd:
		a.endTask(e)
	case unpersist:
		delete(a.lineage.cachedBy, e.rdd)
	case queryStart:
		put(a.queryName, e.query, sparkplan.Shape(e.description))
		a.queries.Planned(e.query, e.text)
	case queryReplanned:
		a.queries.Planned(e.query, e.text)
	case queryMeasured:
		a.queries.DriverMeasured(e.text)
	case queryEnd:
		a.queries.Ended(e.query)
		delete(a.queryName, e.query)
		a.outcome.endQuery(e, a.headway, a.ended)
	case streamStart:
		a.stream = true
	case streamEnd:
		a.outcome.endStream(e, a.headway)
	}
}

func (a *application) startApplication(e *event) {
	a.started = true
	a.id = e.appID
	a.attempt = attemptNumber(e.appAttempt)
	a.name = e.appName
	a.user = e.user
	a.start = e.time
}

// attemptNumber reads "2", or the "appattempt_…_000002" of Spark 1.4. It is 0 in client mode.
func attemptNumber(id string) int {
	number, _ := strconv.Atoi(id[strings.LastIndexByte(id, '_')+1:])
	return max(number, 0)
}

func (a *application) startJob(e *event) {
	// A log that has lost the ends of its jobs must not pile them up.
	const maxOpenJobs = 1000
	const maxStagesOfJob = 1000
	if e.job < 0 || a.jobs[e.job] != nil || a.outcome.endedJobs.has(e.job) {
		a.duplicates++
		return
	}
	properties := e.properties
	job := &sparkJob{
		id:        e.job,
		query:     none,
		streaming: isStreaming(properties),
		stageIDs:  slices.Clone(e.stageIDs[:min(len(e.stageIDs), maxStagesOfJob)]),
		settings:  a.environment.learnFromJob(properties),
	}
	description := properties["spark.job.description"]
	if query, err := strconv.ParseInt(properties["spark.sql.execution.id"], 10, 64); err == nil {
		job.query = query
		job.name = a.queryName[query]
	}
	if job.name == "" && description != "" {
		job.name = sparkplan.Shape(description)
	}
	if job.streaming {
		a.stream = true
		job.name = "" // a batch is described by its ids and number, which say less than its call site
	}
	if len(a.jobs) >= maxOpenJobs {
		clear(a.jobs)
		clear(a.jobOf)
	}
	a.jobs[job.id] = job
	for _, id := range job.stageIDs {
		put(a.jobOf, id, job)
	}
}

// isStreaming recognizes a batch of either of Spark's streaming engines, and the older one's receivers.
func isStreaming(properties map[string]string) bool {
	isBatch := properties["sql.streaming.queryId"] != "" || properties["spark.streaming.internal.batchTime"] != ""
	isReceiver := strings.HasPrefix(properties["spark.job.description"], "Streaming job")
	return isBatch || isReceiver
}

func (a *application) endJob(e *event) {
	if !a.outcome.endedJobs.add(e.job) {
		a.duplicates++
		return
	}
	job := cmp.Or(a.jobs[e.job], &sparkJob{id: e.job, query: none})
	delete(a.jobs, job.id)
	for _, id := range job.stageIDs {
		if a.jobOf[id] == job {
			delete(a.jobOf, id)
		}
	}
	a.outcome.endJob(job, e.failed, e.message)
}
