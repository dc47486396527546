package analyzer

import (
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Diagnosis is all that the rules say of one job.
type Diagnosis struct {
	Indicators []Indicator
	Findings   []Finding // most worth acting on first
	Failure    *Failure  // for a job that failed or was killed, or whose attempts are failing
	Hold       *Hold     // for a live job that something is holding up
	Outlook    *Outlook  // for a live job
}

// Outlook says how a live job is likely to go on.
type Outlook struct {
	Left   time.Duration // 0 when unknown
	Basis  string        // where Left comes from, or why it is unknown
	Kill   bool          // killing it is better than waiting
	Advice string
	Lines  []string // the commands that Advice speaks of
}

// Status is an indicator's result.
type Status string

// The statuses.
const (
	Flagged Status = "flagged"
	OK      Status = "ok"
	Skipped Status = "skipped"
)

// Indicator states a fact about a job. Value and Limit are bytes, milliseconds or a count.
type Indicator struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Value  *int64 `json:"value,omitempty"`
	Limit  *int64 `json:"limit,omitempty"`
	Detail string `json:"detail"`
}

// Severity follows what is at stake, in wall time or container hours.
type Severity string

// The severities. Only the first two are sent to people unasked.
const (
	Critical Severity = "critical"
	Warning  Severity = "warning"
	Info     Severity = "info"
)

// Pushed reports whether the severity is worth interrupting someone for.
func (s Severity) Pushed() bool { return s == Critical || s == Warning }

// Finding asks someone to act.
type Finding struct {
	Rule     string
	Severity Severity
	Summary  string // what is wrong, as a clause: "one reducer does all the work"
	Action   string // what to do, as an order: "Use 8 reducers"
	Evidence string
	Quote    string // a line of Hadoop's or the job's own, which may hold the job's data
	// Gain is the wall time that following it should save, and ContainerGain the container time.
	Gain, ContainerGain time.Duration
	GainLow, GainHigh   time.Duration     // the range that Gain should lie in; both are 0 where there is none
	WaitGain            time.Duration     // the part of Gain that comes before the job's start
	Settings            map[string]string // Hadoop's keys, and the values to set
	Lines               []string          // the same, written for the job's tool
	Admin               bool              // only the cluster's admins can act on it
}

// Failure names why a job or its attempts failed.
type Failure struct {
	Cause    string            `json:"cause"`
	Summary  string            `json:"summary"`         // a clause, as in a Finding
	Detail   string            `json:"detail"`          // the line that shows it; it may quote the job's data
	Where    string            `json:"where,omitempty"` // the file and line in the user's own code
	Log      []string          `json:"log,omitempty"`   // the lines of a log that matter; error text, like Detail
	Action   string            `json:"action"`
	Settings map[string]string `json:"settings,omitempty"`
	Lines    []string          `json:"lines,omitempty"`
	Attempt  string            `json:"attempt,omitempty"`
	Host     string            `json:"host,omitempty"`
	Logs     string            `json:"logs_command,omitempty"` // set when the rest is in a task's log
	LogsURL  string            `json:"logs_url,omitempty"`
	Admin    bool              `json:"-"`
	// Context is what other runs tell of it, in whole sentences. It holds no error text.
	Context []string `json:"context,omitempty"`
	// Alike are other people's jobs that have just met the same error, when they are too many for chance.
	Alike []*Job `json:"-"`
	// Signature is the same for jobs that met the same root error. It is empty when no error tells them apart.
	Signature string `json:"-"`
}

// Hold says what is holding a live job up.
type Hold struct {
	Kind    HoldKind `json:"kind"`
	Summary string   `json:"summary"` // a clause, as in a Finding
	Action  string   `json:"action"`
	Task    string   `json:"task,omitempty"`
	Host    string   `json:"host,omitempty"`
	// Blocker is the id of a stalled job that has the room which this one lacks.
	Blocker string `json:"blocker,omitempty"`
	// Thread is what the task's thread is doing, in hjob's words. Status then has its telling frames.
	Thread string `json:"thread,omitempty"`
	// These two are the task's own words, and so error text.
	Status    string `json:"status,omitempty"`
	LastLines string `json:"last_lines,omitempty"` // of its logs, each after its file's name
}

// TaskSentence gives the id of the task, for the lines below a summary that has only its number. It is empty if no
// task is known, or the summary has its id.
func (h *Hold) TaskSentence() string {
	if strings.Contains(h.Summary, h.Task) {
		return ""
	}
	task := h.Task
	if h.Host != "" {
		task += " on " + h.Host
	}
	return "The task to look at is " + task + "."
}

// HoldKind is one of the things that hold a job up.
type HoldKind string

// The kinds of hold.
const (
	HoldAMLimit   HoldKind = "am-limit"
	HoldUserLimit HoldKind = "user-limit"
	HoldQueueFull HoldKind = "queue-full"
	HoldNoNode    HoldKind = "no-healthy-node"
	HoldWaiting   HoldKind = "waiting"
	HoldFailing   HoldKind = "failing-attempts"
	HoldRedoing   HoldKind = "redoing-work"
	HoldComputing HoldKind = "computing"
	HoldOneTask   HoldKind = "one-task"
	HoldCommit    HoldKind = "committing"
	// HoldStuckAgain is a stall that a kill has not ended: the retry, or the next run, has stopped too.
	HoldStuckAgain HoldKind = "stuck-again"
)

// Crowded reports whether the job only lacks room, so that tuning it would not help.
func (k HoldKind) Crowded() bool {
	return k == HoldAMLimit || k == HoldUserLimit || k == HoldQueueFull || k == HoldNoNode || k == HoldWaiting
}

// containersPerWait is how much container time is worth as much as someone's waiting:
// ten hours to two minutes, as in a warning.
const containersPerWait = 300

// Worth puts the two gains on one scale, as wall time.
func (f Finding) Worth() time.Duration { return f.Gain + f.ContainerGain/containersPerWait }

// SavesTime reports whether the finding is more about wall time than about containers.
func (f Finding) SavesTime() bool { return f.Gain > f.ContainerGain/containersPerWait }

// IsAboutWait reports whether the finding is mostly about the wait to start, which is no part of a run's duration.
func (f Finding) IsAboutWait() bool { return f.WaitGain > f.Gain/2 }

// Promise returns the action with what it should gain: "Use 8 reducers: about 4 minutes sooner (3 to 5)".
func (f Finding) Promise() string {
	const worthSaying = 5 * time.Second
	switch {
	case f.Gain >= worthSaying && f.SavesTime():
		promise := f.Action + ": " + units.About(f.Gain) + " sooner"
		if bounds := units.Bounds(f.Gain, f.GainLow, f.GainHigh); bounds != "" {
			promise += " (" + bounds + ")"
		}
		return promise
	case f.ContainerGain >= worthSaying:
		return f.Action + ": saves " + units.About(f.ContainerGain) + " of container time"
	}
	return f.Action
}
