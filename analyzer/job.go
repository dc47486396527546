// Package analyzer is the model that the rest of hjob shares: a job, its
// counters and settings, and what a diagnosis says of it. It does no I/O and
// reads no clock.
//
// A reader fills in a Job and calls Digest. Rules read only what Digest leaves,
// never the full task list, so that a job gets the same verdicts from a
// cluster, from a file and from the store. Digest also keeps only known settings
// and takes secrets out of all text, so a digested job is safe to store.
//
// One Job serves every engine. Code that is not about one engine walks
// Job.Stages, and takes words and keys from the stage and from Job.Profile.
package analyzer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/redact"
)

// State is where a job, task or attempt stands. It is empty when unknown.
type State string

// The states. Hadoop's finer ones map onto these.
const (
	Waiting   State = "WAITING"
	Running   State = "RUNNING"
	Succeeded State = "SUCCEEDED"
	Failed    State = "FAILED"
	Killed    State = "KILLED"
)

// ParseState reads any of Hadoop's names for a state, in any case.
func ParseState(name string) State {
	switch strings.ToUpper(strings.TrimSpace(name)) {
	case "WAITING", "NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "SCHEDULED", "STARTING", "PREP", "INITED":
		return Waiting
	case "RUNNING", "SETUP", "COMMITTING", "COMMIT_PENDING", "KILL_WAIT":
		return Running
	case "SUCCEEDED", "SUCCESS":
		return Succeeded
	case "FAILED", "ERROR":
		return Failed
	case "KILLED":
		return Killed
	}
	return ""
}

// Live reports whether the state is waiting or running.
func (s State) Live() bool { return s == Waiting || s == Running }

// Ended reports whether the state is final.
func (s State) Ended() bool { return s == Succeeded || s == Failed || s == Killed }

// Job is one run on a cluster. A zero time, an empty text or an absent counter
// is unknown; none of them stands for zero.
type Job struct {
	ID      JobID
	Cluster string
	Engine  Engine
	Tool    Tool
	Hadoop  int    // major version
	Version string `json:",omitempty"` // the engine's own, such as "3.5.1-amzn-1"
	// OwnID is the engine's id of a run outside YARN, such as "local-1422981780767". ID then only tells runs apart.
	OwnID string `json:",omitempty"`
	// QueryID is Hive's id of the query, such as "hive_20260302120000_…".
	QueryID string `json:",omitempty"`
	// Queries are the DAGs of a Tez application, as far as they are known, in order. They are not stored with it.
	Queries []*Job `json:",omitempty"`

	Name    string
	NameCut bool // the history server's list shortened it
	User    string
	Queue   string
	Labels  Labels
	Series  Series
	// Account is whom YARN ran it as, if that is not User, as with Hive's own account. It is not stored.
	Account string `json:",omitempty"`

	State                 State
	Recorded              State `json:",omitempty"` // what YARN recorded, if the engine's own result differs
	Submit, Start, Finish time.Time
	Uber                  bool // the tasks ran inside the application master
	AMAttempt             int  // counts from 1
	TotalOrder            bool // the query needs exactly one reducer, as for Hive's ORDER BY
	Stream                bool `json:",omitempty"` // it works on data as that arrives, until it is stopped

	// A job's tasks are in Maps and Reduces or, for an engine with any number of stages, in Graph: each stage
	// after its parents. A reader may leave a stage's Name, Noun and Ready to Digest. Stages serves both.
	Maps, Reduces Phase
	Graph         []Stage `json:",omitempty"`
	// StagesLeftOut counts the stages that ran and are not in Graph. The job's Counters and Pool still cover them.
	StagesLeftOut int        `json:",omitempty"`
	Pool          Pool       `json:",omitzero"`
	Operators     []Operator `json:",omitempty"`

	Counters Counters
	Settings Settings
	Input    Input

	// MemorySeconds (MiB) and CoreSeconds are what YARN reserved, the application master included.
	MemorySeconds, CoreSeconds int64

	Diagnostics string
	Failures    []FailedAttempt // the most telling first
	Logs        []Log           `json:",omitempty"` // of the telling containers; never stored
	Nodes       []Node          // hosts with failed or slow attempts, worst first
	HostCount   int             // hosts of the attempts that were read

	Live Live     `json:",omitzero"`
	Gaps []string // what could not be read or was only sampled, a sentence each
}

// Live is what only a waiting or running job has.
type Live struct {
	Progress   float64 // 0 to 1, as the ResourceManager has it
	MemoryMiB  int64
	Containers int
	Queue      *QueueLoad  `json:",omitempty"`
	Nodes      *NodeHealth `json:",omitempty"`

	Activity Activity `json:",omitzero"`
	// Thread is a word of hjob's own for what the thread of the oldest running task is doing, such as "sleeping".
	Thread string `json:",omitempty"`
	// WritesEventLog is true if its settings have been read, and say that it does.
	WritesEventLog bool `json:",omitempty"`
}

// Duration runs from the job's start to its finish, or to now while it is live.
func (j *Job) Duration(now time.Time) (time.Duration, bool) {
	end := j.Finish
	if j.State.Live() {
		end = now
	}
	if j.Start.IsZero() || end.IsZero() {
		return 0, false
	}
	return max(end.Sub(j.Start), 0), true
}

// Wait runs from submission to the start, or to now while the job has not started.
func (j *Job) Wait(now time.Time) (time.Duration, bool) {
	end := j.Start
	if end.IsZero() && j.State == Waiting {
		end = now
	}
	if j.Submit.IsZero() || end.IsZero() {
		return 0, false
	}
	return max(end.Sub(j.Submit), 0), true
}

// LongWait returns the wait to start, and whether it is worth mentioning beside the job's duration.
func (j *Job) LongWait(now time.Time) (time.Duration, bool) {
	wait, _ := j.Wait(now)
	duration, _ := j.Duration(now)
	return wait, wait >= max(time.Minute, duration/10)
}

// AddGap notes, once, something that could not be read.
func (j *Job) AddGap(format string, args ...any) {
	// A gap can quote a server, and can be added after Digest.
	gap := redact.Secrets{}.Clean(fmt.Sprintf(format, args...))
	if !slices.Contains(j.Gaps, gap) {
		j.Gaps = append(j.Gaps, gap)
	}
}

// Millis is a time as Hadoop writes it: milliseconds since 1970, unknown unless
// positive. It is a third the size of a time.Time, which matters in a task list.
type Millis int64

// Time returns the time in UTC, or the zero time when it is unknown.
func (m Millis) Time() time.Time {
	const year9000 = 221_845_392_000_000 // later times are damage, and JSON cannot hold them
	if m <= 0 || m > year9000 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// MillisOf is the inverse of Millis.Time.
func MillisOf(t time.Time) Millis {
	if t.IsZero() {
		return 0
	}
	return Millis(t.UnixMilli())
}
