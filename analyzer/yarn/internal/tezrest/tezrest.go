// Package tezrest reads what a running Tez master says of its current DAG, and lays that over what the history has.
// It makes no request. The master gives counts and counters, but no name, and every number but a counter as a string.
package tezrest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/tezlog"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// CounterGroups are those that ReadVertices can use. Older masters take no wildcard.
const CounterGroups = "org.apache.tez.common.counters.TaskCounter;org.apache.tez.common.counters.FileSystemCounter;HIVE"

// entryBytes is about what is kept of a vertex, a task or a counter, without its text.
const entryBytes = 256

var (
	errNoDAG      = errors.New("it describes no DAG")
	errNoVertices = errors.New("it lists no vertex of that DAG")
)

// ReadState reads dagInfo. Whatever is not an end, such as committing or terminating, is Running.
func ReadState(body *jsonstream.Reader) (analyzer.State, error) {
	var reply struct{ DAG struct{ Status string } }
	if err := body.Decode(&reply); err != nil {
		return "", err
	}
	if reply.DAG.Status == "" {
		return "", errNoDAG
	}
	return stateOf(reply.DAG.Status), nil
}

func stateOf(status string) analyzer.State {
	if state := analyzer.ParseState(status); state.Ended() {
		return state
	}
	return analyzer.Running
}

// Vertex is one of the current DAG's. Tez gives -1 for a number that it does not know yet.
type Vertex struct {
	id, status           string
	number               int
	total, running, done int64
	failed, killed       int64           // attempts
	initTime, finishTime analyzer.Millis // from Tez 0.9
	counters             analyzer.Counters
}

// Vertices are in the order of their numbers, in which each comes after its parents.
type Vertices []Vertex

// ReadVertices reads verticesInfo.
func ReadVertices(body *jsonstream.Reader, dag analyzer.JobID) (Vertices, error) {
	var vertices Vertices
	prefix := strings.Replace(dag.String(), "dag", "vertex", 1) + "_"
	err := eachOf(body, "vertices", func() error {
		v := Vertex{total: -1, counters: analyzer.Counters{}}
		if err := body.Members(func(key string) error { return v.read(body, key) }); err != nil {
			return err
		}
		number, isOwn := numberAfter(prefix, v.id)
		if !isOwn {
			return nil
		}
		v.number = number
		vertices = append(vertices, v)
		return body.Keep(entryBytes + len(v.id) + len(v.status))
	})
	if err == nil && len(vertices) == 0 {
		return nil, errNoVertices
	}
	slices.SortStableFunc(vertices, func(a, b Vertex) int { return cmp.Compare(a.number, b.number) })
	return slices.CompactFunc(vertices, func(a, b Vertex) bool { return a.number == b.number }), err
}

// eachOf calls read at each item of {"key": [...]}.
func eachOf(body *jsonstream.Reader, key string, read func() error) error {
	return body.Members(func(name string) error {
		if name != key {
			return nil
		}
		return body.Items(read)
	})
}

func numberAfter(prefix, id string) (int, bool) {
	digits, hasPrefix := strings.CutPrefix(id, prefix)
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), hasPrefix && err == nil
}

func (v *Vertex) read(body *jsonstream.Reader, key string) error {
	switch key {
	case "id":
		return body.Decode(&v.id)
	case "status":
		return body.Decode(&v.status)
	case "totalTasks":
		return body.Decode(&v.total)
	case "runningTasks":
		return body.Decode(&v.running)
	case "succeededTasks":
		return body.Decode(&v.done)
	case "failedTaskAttempts":
		return body.Decode(&v.failed)
	case "killedTaskAttempts":
		return body.Decode(&v.killed)
	case "initTime":
		return body.Decode(&v.initTime)
	case "finishTime":
		return body.Decode(&v.finishTime)
	case "counters":
		return body.Members(func(group string) error {
			return body.Members(func(name string) error { return v.readCounter(body, group, name) })
		})
	}
	return nil
}

func (v *Vertex) readCounter(body *jsonstream.Reader, group, name string) error {
	value := int64(-1)
	if err := body.Decode(&value); err != nil {
		return err
	}
	known := len(v.counters)
	tezlog.AddCounter(v.counters, group, name, value)
	return body.Keep((len(v.counters) - known) * entryBytes)
}

// count takes Tez's -1 for 0, and keeps a number within what sums of ints can hold.
func count(number int64) int { return int(min(max(number, 0), math.MaxInt32)) }

// state is Waiting until a task runs: Tez starts every vertex at once, long before a reducer has anything to do.
func (v Vertex) state() analyzer.State {
	state := stateOf(v.status)
	if state == analyzer.Running && v.running <= 0 && v.done <= 0 {
		return analyzer.Waiting
	}
	return state
}

// AllEnded reports whether the DAG has only its output to commit, if it has not ended too.
func (vertices Vertices) AllEnded() bool {
	return !slices.ContainsFunc(vertices, func(v Vertex) bool { return v.state().Live() })
}

// Activity measures a DAG that is running. Progress is the ResourceManager's figure for its session.
//
// A running task reports its records, but its bytes only when it ends. Times and memory grow during a hang too,
// so they do not count. The progress is all that moves where a master gives no counters.
func (vertices Vertices) Activity(dag analyzer.JobID, progress float64) analyzer.Activity {
	const progressSteps = 1e6
	activity := analyzer.Activity{Known: true, Stages: uint64(dag.DAG), Moved: int64(progress * progressSteps)}
	for _, v := range vertices {
		activity.Done += count(v.done)
		activity.Running += count(v.running)
		activity.Lost += count(v.failed) + count(v.killed)
		for name, value := range v.counters {
			isWork := strings.Contains(name, "RECORDS") || strings.Contains(name, "BYTES")
			isMemory := strings.Contains(name, "MEMORY") || strings.Contains(name, "HEAP")
			if isWork && !isMemory {
				activity.Moved += value
			}
		}
	}
	return activity
}

// Fill brings a job's stages and counters up to date, and adds the stages that it lacks. It makes new stages,
// so that another copy of a sampled job stays as it was.
func (vertices Vertices) Fill(job *analyzer.Job) {
	known := map[string]analyzer.Stage{}
	for _, stage := range job.Graph {
		known[stage.ID] = stage
	}
	job.Graph = nil
	job.Counters = analyzer.Counters{}
	var start analyzer.Millis
	for _, v := range vertices {
		stage := known[v.id]
		neverRan := v.state() == analyzer.Killed && v.done+v.failed+v.killed == 0 && stage.State != analyzer.Running
		if neverRan {
			continue
		}
		// The history knows more of a vertex whose end it has.
		isFinal := stage.State.Ended() && stage.State == v.state() && len(stage.Tasks) > 0
		if !isFinal {
			stage = v.update(stage)
		}
		job.Graph = append(job.Graph, stage)
		for name, value := range stage.Counters {
			job.Counters[name] += value
		}
		if v.initTime > 0 && (start == 0 || v.initTime < start) {
			start = v.initTime
		}
	}
	job.Start = cmp.Or(job.Start, start.Time())
}

func (v Vertex) update(stage analyzer.Stage) analyzer.Stage {
	if stage.Phase == nil {
		stage = analyzer.Stage{ID: v.id, Phase: &analyzer.Phase{}}
		rename(&stage, fmt.Sprintf("vertex %d", v.number))
	}
	phase := *stage.Phase
	stage.Phase = &phase
	stage.State = v.state()
	readsOnlyOthers := v.counters["REDUCE_INPUT_RECORDS"] > 0 && v.counters["INPUT_RECORDS_PROCESSED"] == 0
	if readsOnlyOthers {
		stage.Kind = analyzer.Reduce
	}
	phase.Counted = v.total >= 0
	phase.Total = count(v.total)
	phase.Completed = count(v.done)
	phase.FailedAttempts = count(v.failed)
	phase.KilledAttempts = count(v.killed)
	phase.Running = 0
	phase.Pending = 0
	if stage.State.Live() {
		phase.Running = count(v.running)
		phase.Pending = max(phase.Total-phase.Completed-phase.Running, 0)
		phase.Progress = float64(phase.Completed) / float64(max(phase.Total, 1))
	} else {
		phase.Finish = cmp.Or(phase.Finish, v.finishTime.Time())
	}
	phase.Counters = analyzer.Counters{}
	maps.Copy(phase.Counters, v.counters)
	tezlog.Translate(phase.Counters, stage.Kind)
	return stage
}

func rename(stage *analyzer.Stage, name string) {
	stage.Name = name
	stage.Noun = name + " task"
}

// ReadRunning reads tasksInfo, and returns the indexes of a vertex's tasks that are running.
func ReadRunning(body *jsonstream.Reader, vertexID string) ([]int32, error) {
	var running []int32
	prefix := strings.Replace(vertexID, "vertex", "task", 1) + "_"
	err := eachOf(body, "tasks", func() error {
		var task struct{ ID, Status string }
		if err := body.Decode(&task); err != nil {
			return err
		}
		if index, isOwn := numberAfter(prefix, task.ID); isOwn && task.Status == "RUNNING" {
			running = append(running, int32(index))
		}
		return nil
	})
	slices.Sort(running)
	return running, err
}

var (
	loggedVertex = regexp.MustCompile(`(vertex_\d+_\d+_\d+_\d+) \[([\w -]{1,60})\]`)
	loggedCaller = regexp.MustCompile(`callerType=HIVE_QUERY_ID, callerId=(\S+)`)
)

// NameFromLog names a job's stages, and finds its query id, in the start of the master's log of its DAG.
func NameFromLog(job *analyzer.Job, log string) {
	names := map[string]string{}
	for _, match := range loggedVertex.FindAllStringSubmatch(log, -1) {
		names[match[1]] = strings.Clone(match[2])
	}
	for i := range job.Graph {
		stage := &job.Graph[i]
		if name, isNamed := names[stage.ID]; isNamed {
			rename(stage, name)
		}
		if strings.HasPrefix(stage.Name, "Reducer ") {
			stage.Kind = analyzer.Reduce
		}
	}
	if match := loggedCaller.FindStringSubmatch(log); match != nil && job.QueryID == "" {
		queryID, _ := analyzer.FindQueryID(match[1])
		job.QueryID = strings.Clone(queryID)
	}
}
