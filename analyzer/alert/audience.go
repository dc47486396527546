package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Audience is what people have asked for.
type Audience struct {
	Subscriptions []Subscription
	Mutes         []Mute
	Claims        []Claim
}

// Selector picks jobs. It is a name, a glob, a job id, "queue:Q", "user:U", or "name:N" for a name that looks like
// one of those.
type Selector string

// Matches reports whether the selector picks the job.
func (s Selector) Matches(job *analyzer.Job) bool {
	if name, ok := strings.CutPrefix(string(s), "name:"); ok {
		return strings.EqualFold(name, job.Series.Name) || strings.EqualFold(name, job.Series.Script())
	}
	if queue, ok := strings.CutPrefix(string(s), "queue:"); ok {
		return job.InQueue(queue)
	}
	if user, ok := strings.CutPrefix(string(s), "user:"); ok {
		return analyzer.Glob(user, job.User)
	}
	return s.isIDOf(job) || job.Named(string(s))
}

// isIDOf reports whether the selector is the job's id. A session's id stands for its queries too.
func (s Selector) isIDOf(job *analyzer.Job) bool {
	if strings.HasPrefix(string(s), "dag_") {
		return string(s) == job.ID.String()
	}
	return strings.HasPrefix(string(s), "job_") && string(s) == job.ID.Session().String()
}

// Subscription sends some jobs' alerts to a channel or a person.
type Subscription struct {
	Selector Selector  `json:"selector"`
	To       Recipient `json:"to"`
	Kinds    []Kind    `json:"kinds,omitempty"` // none: every kind that is not opt-in
	By       Recipient `json:"by,omitempty"`
	At       time.Time `json:"at"`
	// Deadline is the time of day, as 07:00 in the site's time zone, by which the jobs should have succeeded.
	Deadline string `json:"deadline,omitempty"`
	// SlowerThan is the subscriber's own limit on a run's duration.
	SlowerThan time.Duration `json:"slower_than,omitempty"`
}

// Wants reports whether the subscription asks for this kind of alert about the job.
func (s Subscription) Wants(kind Kind, job *analyzer.Job) bool {
	byName := slices.Contains(s.Kinds, kind)
	byDefault := len(s.Kinds) == 0 && !kind.OptIn()
	return (byName || byDefault) && s.Selector.Matches(job)
}

// Asks reports whether any subscription names a kind.
func (a Audience) Asks(kind Kind) bool {
	return slices.ContainsFunc(a.Subscriptions, func(s Subscription) bool { return slices.Contains(s.Kinds, kind) })
}

// subscribers returns who wants any of these kinds of alert about the job.
func (a Audience) subscribers(job *analyzer.Job, kinds ...Kind) []Recipient {
	var to []Recipient
	for _, s := range a.Subscriptions {
		if slices.ContainsFunc(kinds, func(kind Kind) bool { return s.Wants(kind, job) }) {
			to = addOnce(to, s.To)
		}
	}
	return to
}
