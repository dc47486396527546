package replay

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Job is a made-up job. What is left zero gets the value of a small, healthy one.
type Job struct {
	Name, User, Queue, Tags string
	Engine                  analyzer.Engine
	Submit                  time.Time
	Wait, Runs              time.Duration // before its start, and from then to its end
	Outcome                 analyzer.State
	Maps, Reduces           int
	Input, MemoryMiB        int64
	Properties              map[string]string
	Diagnostics             string // while it waits, and when it has ended

	// Done is the share of its work that its counters show, by the time since its start. It may stand still or fall.
	Done func(time.Duration) float64
	// Master is which application master it has by then, from 1.
	Master func(time.Duration) int
	// Error fails the first attempt of its first unfinished map; in a failed job, every attempt.
	Error string
	// HotReducer, counted from 1, gets fifty times the data and takes the last third of the run alone.
	HotReducer int
	// Host runs all its tasks, in place of a spread.
	Host string

	// Queries makes it a Tez session that runs them in turn. Each has its SQL as its Name, and begins Wait after
	// the one before has ended. Its Error is only for one that fails.
	Queries []Job

	// Status is its tasks' status text.
	Status string
	// TaskLogs is what each of its tasks has written, and MasterLogs each of its masters.
	TaskLogs, MasterLogs Logs

	LogsGone  bool // no server has its logs
	Computes  bool // it uses CPU even when Done stands still
	Hangs     bool // its master never answers
	NoHistory bool // it never reaches the history server
	// FailsInClient makes YARN record a failed job as a success, as it does for Spark in client mode.
	FailsInClient bool

	id              analyzer.JobID
	shortQueueName  bool
	aggregates      bool
	postsToTimeline bool
}

const (
	hosts = 40
	// mapShare is the part of a job's work and time that its maps do.
	mapShare = 0.6
	// width is how many tasks run at once.
	width = 500

	splitBytes   = 128 << 20
	containerMiB = 2048 // and each has one core
)

func (j Job) withDefaults(now time.Time) *Job {
	j.Name = cmp.Or(j.Name, "generated")
	j.User = cmp.Or(j.User, "etl")
	j.Queue = cmp.Or(j.Queue, "root.default")
	j.Engine = cmp.Or(j.Engine, analyzer.MapReduce)
	j.Outcome = cmp.Or(j.Outcome, analyzer.Succeeded)
	j.Submit = cmp.Or(j.Submit, now)
	j.Runs = cmp.Or(j.Runs, 10*time.Minute)
	j.Maps = cmp.Or(j.Maps, 40)
	j.Reduces = cmp.Or(j.Reduces, 8)
	j.MemoryMiB = cmp.Or(j.MemoryMiB, 8192)
	j.Input = cmp.Or(j.Input, int64(j.Maps)*splitBytes)
	if j.Done == nil {
		j.Done = func(elapsed time.Duration) float64 { return float64(elapsed) / float64(j.Runs) }
	}
	if j.Master == nil {
		j.Master = func(time.Duration) int { return 1 }
	}
	return &j
}

func (j *Job) queueName() string {
	if j.shortQueueName {
		return j.Queue[strings.LastIndexByte(j.Queue, '.')+1:]
	}
	return j.Queue
}

func (j *Job) start() time.Time  { return j.Submit.Add(j.Wait) }
func (j *Job) finish() time.Time { return j.start().Add(j.Runs) }

func (j *Job) state(now time.Time) analyzer.State {
	switch {
	case now.Before(j.start()):
		return analyzer.Waiting
	case now.Before(j.finish()):
		return analyzer.Running
	}
	return j.Outcome
}

func (j *Job) inHistory(now time.Time) bool {
	return j.Engine == analyzer.MapReduce && !j.NoHistory && j.state(now).Ended()
}

func (j *Job) elapsed(now time.Time) time.Duration { return min(max(now.Sub(j.start()), 0), j.Runs) }

// progress returns how far the maps and the reducers have got.
func (j *Job) progress(now time.Time) (maps, reduces float64) {
	done := min(j.Done(j.elapsed(now)), 1)
	switch j.state(now) {
	case analyzer.Succeeded:
		done = 1
	case analyzer.Failed, analyzer.Killed:
		done = min(done, mapShare/2)
	}
	maps = min(done/mapShare, 1)
	reduces = max(done-mapShare, 0) / (1 - mapShare)
	return maps, reduces
}

// completed returns how many maps and reducers have finished.
func (j *Job) completed(now time.Time) (maps, reduces int) {
	ofMaps, ofReduces := j.progress(now)
	return int(ofMaps * float64(j.Maps)), int(ofReduces * float64(j.Reduces))
}

// application is the job as the ResourceManager has it.
func (j *Job) application(now time.Time) object {
	state := j.state(now)
	seconds := int64(j.elapsed(now).Seconds())
	containers := j.MemoryMiB / containerMiB
	app := object{
		"id":              j.id.Application(),
		"name":            j.Name,
		"user":            j.User,
		"queue":           j.queueName(),
		"applicationType": j.Engine,
		"applicationTags": j.Tags,
		"state":           "ACCEPTED",
		"finalStatus":     "UNDEFINED",
		"startedTime":     j.Submit.UnixMilli(),
		"launchTime":      0,
		"diagnostics":     j.Diagnostics,
		"memorySeconds":   j.MemoryMiB * seconds,
		"vcoreSeconds":    containers * seconds,
	}
	if state != analyzer.Waiting {
		const setUpPercent = 5
		const phasePercent = 45
		maps, reduces := j.progress(now)
		app["launchTime"] = j.start().UnixMilli()
		app["progress"] = setUpPercent + phasePercent*maps + phasePercent*reduces
		master := j.container(j.Master(j.elapsed(now)), 1)
		app["amContainerLogs"] = fmt.Sprintf("http://node1:8042/node/containerlogs/%s/%s", master, j.User)
		app["logAggregationStatus"] = j.aggregation(now)
	}
	switch {
	case state == analyzer.Running:
		app["state"] = "RUNNING"
		app["diagnostics"] = ""
		app["allocatedMB"] = j.MemoryMiB
		app["runningContainers"] = containers
	case state.Ended():
		app["state"] = "FINISHED"
		app["finalStatus"] = j.recordedState(state)
		app["finishedTime"] = j.finish().UnixMilli()
	}
	if j.Queries != nil {
		j.amendSession(app, now)
	}
	return app
}

// row is the job in the history server's list, which cuts names.
func (j *Job) row(now time.Time) object {
	const longestName = 50
	mapsDone, reducesDone := j.completed(now)
	return object{
		"id":               j.id.String(),
		"name":             j.Name[:min(len(j.Name), longestName)],
		"user":             j.User,
		"queue":            j.queueName(),
		"state":            j.state(now),
		"submitTime":       j.Submit.UnixMilli(),
		"startTime":        j.start().UnixMilli(),
		"finishTime":       j.finish().UnixMilli(),
		"mapsTotal":        j.Maps,
		"mapsCompleted":    mapsDone,
		"reducesTotal":     j.Reduces,
		"reducesCompleted": reducesDone,
	}
}

// document is the job as its master or the history server has it.
func (j *Job) document(now time.Time) object {
	mapsDone, reducesDone := j.completed(now)
	doc := j.row(now)
	doc["name"] = j.Name
	doc["successfulMapAttempts"] = mapsDone
	doc["successfulReduceAttempts"] = reducesDone
	if j.Error != "" {
		doc["failedMapAttempts"] = j.failures(now)
	}
	switch j.state(now) {
	case analyzer.Running:
		maps, reduces := j.progress(now)
		doc["finishTime"] = 0
		doc["mapProgress"] = 100 * maps
		doc["reduceProgress"] = 100 * reduces
		doc["mapsRunning"] = j.Maps - mapsDone
		doc["reducesPending"] = j.Reduces
		if maps == 1 {
			doc["reducesRunning"] = j.Reduces - reducesDone
			doc["reducesPending"] = 0
		}
	case analyzer.Failed:
		doc["diagnostics"] = cmp.Or(j.Diagnostics, "Task failed "+j.id.Task(analyzer.Map, mapsDone))
	}
	return doc
}

// failures is how many attempts of a task have the job's Error.
func (j *Job) failures(now time.Time) int {
	const mostAttempts = 4 // Hadoop's default
	if j.state(now) == analyzer.Failed {
		return mostAttempts
	}
	return 1
}
