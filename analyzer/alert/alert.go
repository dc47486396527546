package alert

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Alert is a decision, as data. The store keeps it as JSON, so its tags are part of the store's format.
type Alert struct {
	// Key names the event, so that deciding it again changes nothing. keys.go has its grammar.
	Key     string         `json:"key"`
	Kind    Kind           `json:"kind"`
	At      time.Time      `json:"at"`
	Cluster string         `json:"cluster,omitempty"`
	Job     analyzer.JobID `json:"job,omitzero"`
	JobID   string         `json:"job_id,omitempty"` // as its owner knows it
	Name    string         `json:"name,omitempty"`
	User    string         `json:"user,omitempty"`
	Queue   string         `json:"queue,omitempty"`
	RunID   string         `json:"run_id,omitempty"`
	Rule    string         `json:"rule,omitempty"`
	// Fault tells one way of failing from another. It is opaque, and holds no error text.
	Fault string `json:"fault,omitempty"`
	Live  bool   `json:"live,omitempty"` // the job had not ended

	Headline string   `json:"headline"`
	Details  []string `json:"details,omitempty"`
	Action   string   `json:"action,omitempty"`
	Lines    []string `json:"lines,omitempty"` // settings or commands
	// Headings are the places in Details of a digest's headings.
	Headings []int `json:"headings,omitempty"`
	// Code are the places there of lines to copy, and Mentions has the people whom the line at a place names.
	Code     []int               `json:"code,omitempty"`
	Mentions map[int][]Recipient `json:"mentions,omitempty"`
	// What a suggestion should gain, or an outcome did.
	Gain          time.Duration `json:"gain,omitempty"`
	ContainerGain time.Duration `json:"container_gain,omitempty"`

	To           []Recipient `json:"to,omitempty"`
	Muted        []Recipient `json:"muted,omitempty"`  // who must not hear it, under whatever address
	Owners       []Recipient `json:"owners,omitempty"` // of the job, or of an incident's culprit
	QueueChannel Recipient   `json:"queue_channel,omitempty"`
	Withheld     string      `json:"withheld,omitempty"` // why it goes to nobody

	Follows  string `json:"follows,omitempty"`  // the alert in whose thread it belongs
	Topic    string `json:"topic,omitempty"`    // what a later alert would repeat
	Incident string `json:"incident,omitempty"` // the incident that took its place
	Scope    *Scope `json:"scope,omitempty"`    // of an incident

	Streak *Streak `json:"streak,omitempty"` // of a failure, or of the recovery from one
}

// IsNote reports whether the alert is only a word in another's thread, which means nothing without it.
func (a Alert) IsNote() bool { return a.Follows != "" && a.Action == "" }

// NoRecipient is the Withheld of an alert that was due, but had nobody to go to.
// Stores hold these words and programs compare with them, so they never change.
const NoRecipient = "it has no owner, queue channel or subscriber"

// withhold keeps the alert from everyone. It loses its topic: nobody heard it, so the next one repeats nothing.
func (a *Alert) withhold(reason string) {
	a.Withheld = reason
	a.To = nil
	a.Topic = ""
}

// markUnaddressed says that the alert has nobody to go to. It keeps its topic, so that a backtest, which shows
// such alerts, does not show their repeats.
func (a *Alert) markUnaddressed() { a.Withheld = NoRecipient }

// subject is its job's name, as a headline starts with it.
func (a Alert) subject() string { return analyzer.Subject(a.Name) }

func (a Alert) isSent() bool { return a.Withheld == "" }

// thread returns the key of the alert that heads the thread which this one is in, or begins.
func (a Alert) thread() string { return cmp.Or(a.Follows, a.Key) }

// IsOfFailure reports whether the alert's Job has failed, by itself or as others did.
func (a Alert) IsOfFailure() bool { return a.Kind == Failed || (a.Kind == Incident && a.Fault != "") }
