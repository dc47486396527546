package replay

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// A generated Tez session is Hive 4's. Each of its queries has two vertices: "Map 1" of Maps tasks, and then
// "Reducer 2" of Reduces. This file has their course, and what the master says of the current one.

const (
	tezVersion   = "0.10.5"
	tezMasterAPI = "/ws/v2/tez/"
	tezTaskGroup = "org.apache.tez.common.counters.TaskCounter"
	tezFileGroup = "org.apache.tez.common.counters.FileSystemCounter"
	memoryShare  = 0.75 // of its container, that a task uses
	// tezTries is how often Tez tries a task.
	tezTries = 4
)

// asSession gives a job's queries their ids and times. Unless it says how long it runs, it ends a minute after them.
func (j *Job) asSession() {
	const closesAfter = time.Minute
	j.Engine = analyzer.Tez
	j.Name = cmp.Or(j.Name, fmt.Sprintf("HIVE-%08x-3ff7-4934-89f7-9a0ba1ae4120", j.id.Number))
	j.Queries = slices.Clone(j.Queries)
	free := j.start()
	for i := range j.Queries {
		query := &j.Queries[i]
		query.id = j.id
		query.id.DAG = i + 1
		query.Name = cmp.Or(query.Name, "select count(*) from generated")
		query.User = cmp.Or(query.User, j.User)
		query.Submit = free.Add(query.Wait)
		query.Wait = 0
		*query = *query.withDefaults(free)
		free = query.finish()
	}
	j.Runs = cmp.Or(j.Runs, free.Sub(j.start())+closesAfter)
}

// QueryID returns Hive's id for one of a session's queries.
func (c *Cluster) QueryID(id analyzer.JobID) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.jobs[id.Number].Queries[id.DAG-1].queryID()
}

func (j *Job) queryID() string {
	return fmt.Sprintf("hive_%s_%08x-317c-40a4-ab80-%012x", j.Submit.UTC().Format("20060102150405"), j.id.Number, j.id.DAG)
}

// lastMoment is now, or the session's end if that is past: a query that was running then is never heard of again.
func (j *Job) lastMoment(now time.Time) time.Time { return j.start().Add(j.elapsed(now)) }

// submitted returns the session's queries that have begun.
func (j *Job) submitted(now time.Time) []Job {
	last := j.lastMoment(now)
	return j.Queries[:sort.Search(len(j.Queries), func(i int) bool { return j.Queries[i].Submit.After(last) })]
}

// amendSession makes an application's row that of a Tez session.
func (j *Job) amendSession(app object, now time.Time) {
	queries := j.submitted(now)
	ended := map[analyzer.State]int{}
	for _, query := range queries {
		ended[query.state(j.lastMoment(now))]++
	}
	switch state := j.state(now); {
	case state == analyzer.Running && ended[analyzer.Running] == 0:
		app["progress"] = 0
		app["runningContainers"] = 1
	case state == analyzer.Running:
		scanned, joined := queries[len(queries)-1].progress(now)
		app["progress"] = 100 * (scanned + joined) / 2
	case state == analyzer.Succeeded:
		app["diagnostics"] = fmt.Sprintf("Session stats:submittedDAGs=%d, successfulDAGs=%d, failedDAGs=%d, killedDAGs=%d\n",
			len(queries), ended[analyzer.Succeeded], ended[analyzer.Failed], ended[analyzer.Killed]+ended[analyzer.Running])
	}
}

// vertex is one of a query's two, as far as it has got.
type vertex struct {
	query    *Job
	number   int
	name     string
	tasks    int
	progress float64
	state    analyzer.State
	// The shares of the query's work that are done when it starts, and when it ends.
	from, to float64
}

func (j *Job) vertices(now time.Time) []vertex {
	scanned, joined := j.progress(now)
	vertices := []vertex{
		{query: j, number: 0, name: "Map 1", tasks: j.Maps, progress: scanned, to: mapShare},
		{query: j, number: 1, name: "Reducer 2", tasks: j.Reduces, progress: joined, from: mapShare, to: 1},
	}
	for i := range vertices {
		v := &vertices[i]
		v.state = j.state(now)
		if v.progress >= 1 {
			v.state = analyzer.Succeeded
		} else if v.state == analyzer.Failed && v.number > 0 {
			v.state = analyzer.Killed
		}
	}
	return vertices
}

func (v vertex) id() string {
	return fmt.Sprintf("%s_%02d", strings.Replace(v.query.id.String(), "dag", "vertex", 1), v.number)
}

func (v vertex) taskID(index int) string {
	return fmt.Sprintf("%s_%06d", strings.Replace(v.id(), "vertex", "task", 1), index)
}

func (v vertex) attemptID(index, number int) string {
	return fmt.Sprintf("%s_%d", strings.Replace(v.taskID(index), "task", "attempt", 1), number)
}

func (v vertex) width() int { return max(int(v.query.MemoryMiB/containerMiB), 1) }

func (v vertex) done() int { return int(v.progress * float64(v.tasks)) }

// begun is how many of its tasks have been started.
func (v vertex) begun() int {
	if v.number > 0 && v.progress == 0 {
		return 0
	}
	return min(v.done()+v.width(), v.tasks)
}

// finishOf is when a task that is done was done. For an index before the first it is when the vertex could start.
func (v vertex) finishOf(index int) time.Time {
	const roundingError = 1e-9
	share := v.from + (v.to-v.from)*float64(max(index+1, 0))/float64(v.tasks)
	millis := sort.Search(int(v.query.Runs.Milliseconds()), func(millis int) bool {
		return v.query.Done(time.Duration(millis)*time.Millisecond) >= share-roundingError
	})
	return v.query.start().Add(time.Duration(millis) * time.Millisecond)
}

func (v vertex) startOf(index int) time.Time { return v.finishOf(index - v.width()) }

// counters are those of so many tasks' worth of finished work.
func (v vertex) counters(tasks float64) map[string]map[string]int64 {
	share := tasks / float64(v.tasks)
	bytes := int64(share * float64(v.query.Input))
	atOnce := min(v.width(), v.tasks)
	busy := time.Duration((v.to - v.from) * float64(v.query.Runs) * float64(atOnce))
	ofTasks := map[string]int64{
		"CPU_MILLISECONDS":      int64(share * float64(busy.Milliseconds()) / 2),
		"PHYSICAL_MEMORY_BYTES": int64(tasks * (containerMiB << 20) * memoryShare),
	}
	ofFiles := map[string]int64{}
	if v.number == 0 {
		ofFiles["HDFS_BYTES_READ"] = bytes
		ofTasks["INPUT_RECORDS_PROCESSED"] = bytes / rowBytes
		ofTasks["OUTPUT_BYTES"] = bytes / shuffleDivisor
	} else {
		ofFiles["HDFS_BYTES_WRITTEN"] = bytes / shuffleDivisor
		ofTasks["SHUFFLE_BYTES"] = bytes / shuffleDivisor
		ofTasks["REDUCE_INPUT_RECORDS"] = bytes / shuffleDivisor / rowBytes
	}
	return map[string]map[string]int64{tezTaskGroup: ofTasks, tezFileGroup: ofFiles}
}

// liveCounters has the running tasks' records, and nothing else of them: they report bytes only at their end.
func (v vertex) liveCounters() map[string]map[string]int64 {
	counters := v.counters(float64(v.done()))
	for name, value := range v.counters(v.progress * float64(v.tasks))[tezTaskGroup] {
		if strings.Contains(name, "RECORDS") {
			counters[tezTaskGroup][name] = value
		}
	}
	return counters
}

// answerAsTezMaster answers through the proxy, and only about the current DAG.
func (c *Cluster) answerAsTezMaster(session *Job, address *url.URL, now time.Time) answer {
	call, isAPI := strings.CutPrefix(address.Path, "/proxy/"+session.id.Application()+tezMasterAPI)
	queries := session.submitted(now)
	asked, err := strconv.Atoi(address.Query().Get("dagID"))
	switch {
	case session.state(now) != analyzer.Running || session.Hangs:
		return c.asMaster(session, now, nil)
	case strings.Contains(address.RawQuery, ";"):
		return answer{status: http.StatusInternalServerError, text: "<html>Illegal character in query</html>"}
	case !isAPI:
		return answer{status: http.StatusOK, text: "<html><h1>Tez UI Url is not defined.</h1></html>"}
	case err != nil:
		return answer{status: http.StatusBadRequest, text: "<html>Invalid dag id</html>"}
	case asked == 0 || asked != len(queries):
		return answer{status: http.StatusNotFound, text: fmt.Sprintf("<html>Not current Dag: %d</html>", asked)}
	}
	return answer{reply: anyOrNil(queries[asked-1].masterReply(call, address.Query(), now)), delay: c.MasterDelay}
}

// masterReply has every number as a string, but for counters.
func (j *Job) masterReply(call string, asked url.Values, now time.Time) object {
	list := []object{}
	switch call {
	case "dagInfo":
		return object{"dag": object{"id": j.id.String(), "status": j.state(now), "progress": "0.0"}}
	case "verticesInfo":
		for _, v := range j.vertices(now) {
			list = append(list, v.info(strings.Split(asked.Get("counters"), ";")))
		}
		return object{"vertices": list}
	case "tasksInfo":
		for _, v := range j.vertices(now) {
			if wanted := asked.Get("vertexID"); wanted == "" || wanted == strconv.Itoa(v.number) {
				list = append(list, v.tasksInfo()...)
			}
		}
		return object{"tasks": list[:min(len(list), limitIn(asked))]}
	}
	return nil
}

// limitIn has the default of both the master and the timeline server.
func limitIn(asked url.Values) int {
	const byDefault = 100
	limit, err := strconv.Atoi(asked.Get("limit"))
	if err != nil {
		return byDefault
	}
	return max(limit, 0)
}

func (v vertex) info(groups []string) object {
	running := 0
	if v.state == analyzer.Running {
		running = v.begun() - v.done()
	}
	failures := 0
	if v.state == analyzer.Failed {
		failures = tezTries
	}
	info := object{
		"id":                 v.id(),
		"status":             v.state,
		"progress":           fmt.Sprint(float32(v.done()) / float32(v.tasks)),
		"totalTasks":         strconv.Itoa(v.tasks),
		"runningTasks":       strconv.Itoa(running),
		"succeededTasks":     strconv.Itoa(v.done()),
		"failedTaskAttempts": strconv.Itoa(failures),
		"killedTaskAttempts": "0",
	}
	counters := v.liveCounters()
	maps.DeleteFunc(counters, func(group string, _ map[string]int64) bool { return !slices.Contains(groups, group) })
	if len(counters) > 0 {
		info["counters"] = counters
	}
	return info
}

func (v vertex) tasksInfo() []object {
	var list []object
	for index := range v.tasks {
		status := "SCHEDULED"
		if index < v.done() {
			status = "SUCCEEDED"
		} else if index < v.begun() {
			status = string(v.state)
		}
		list = append(list, object{"id": v.taskID(index), "status": status, "progress": "0.0"})
	}
	return list
}
