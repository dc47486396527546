package alert

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// Streak is where a script's failures stand, and who has heard of them. Each decision on a failure carries it
// forward, whether or not it is sent, so the latest on the topic is all that has to be read.
// The store keeps it as JSON, so its tags are part of the store's format.
type Streak struct {
	Failures int          `json:"failures"` // in a row
	Runs     int          `json:"runs"`     // the scheduled runs among those
	Since    time.Time    `json:"since"`    // when the first of them ended
	Last     time.Time    `json:"last"`     // and the latest
	Failing  []FailedStep `json:"failing,omitempty"`
	// Relapses counts how often the job has succeeded, and soon failed again.
	Relapses  int  `json:"relapses,omitempty"`
	Recovered bool `json:"recovered,omitempty"` // is the thread's last word
	// ForOwners is set once a failure has been news. Until then only those hear who asked for every failure.
	ForOwners bool `json:"for_owners,omitempty"`
	// NotForOwners is why this decision went to no more than those. It is not carried forward.
	NotForOwners string `json:"not_for_owners,omitempty"`

	// Heads are the alert that began the thread, and then those that began it for someone who came later.
	Heads    []string    `json:"heads,omitempty"`
	ThreadAt time.Time   `json:"thread_at,omitzero"`
	Told     []Recipient `json:"told,omitempty"`

	// What the owners have heard in this thread: the ways of failing, and the latest failure.
	Faults   []string  `json:"faults,omitempty"`
	HeardAt  time.Time `json:"heard_at,omitzero"`
	HeardJob string    `json:"heard_job,omitempty"`
	HeardRun string    `json:"heard_run,omitempty"`
}

// FailedStep is one of a script's jobs, and when it last failed.
type FailedStep struct {
	Name string    `json:"name"`
	Step string    `json:"step,omitempty"`
	At   time.Time `json:"at"`
}

const (
	// steadySuccesses is how many successes in a row show that a trouble is over, and not only paused.
	steadySuccesses = 3
	// mostFailingSteps bounds what each decision stores.
	mostFailingSteps = 20
)

// Heads returns the keys of the alerts that this one may go under. A recipient's thread is the first that they got.
func (a Alert) Heads() []string {
	switch {
	case a.Follows == "":
		return nil
	case a.Streak != nil:
		return a.Streak.Heads
	}
	return []string{a.Follows}
}

// streakAfter returns the streak with a failure added, given the latest decision on its topic, if there is one.
func (r *round) streakAfter(c *Candidate, earlier Alert) Streak {
	job := c.job
	own := FailedStep{Name: job.Series.Name, Step: job.Labels.Step, At: job.Finish}
	s := streakOf(earlier, own)
	gap := job.Finish.Sub(s.Last)
	s.Failing = slices.DeleteFunc(s.Failing, func(f FailedStep) bool {
		isAbandoned := !f.is(own.Name, own.Step) && job.Finish.Sub(f.At) > reminderWindow
		return isAbandoned || r.hasSucceededSince(f, Observation{Job: job, History: c.record.history}, job.Finish)
	})
	isSameRun := c.RunID != "" && c.RunID == earlier.RunID && gap < runWindow
	goesOn := (len(s.Failing) > 0 || isSameRun) && !s.Recovered
	isSoon := gap.Abs() < sameTroubleWindow
	isOutOfOrder := gap < 0 && gap.Abs() < runWindow
	neverSteady := gap < reminderWindow && successesSince(c.record.history, s.Last) < steadySuccesses

	switch {
	case s.Failures == 0, !hasBaseline(job) && !isSoon:
		s = Streak{}
	case isOutOfOrder, earlier.Job == job.ID:
		// A backlog is recorded newest first, so this one may have been counted from history.
		s.ForOwners = s.ForOwners || c.record.isNews()
		return s
	case goesOn:
		// The count carries on.
	case isSoon || neverSteady:
		s.relapse(isSoon)
	default:
		s = Streak{}
	}
	s.add(own, c.record.inARow, isSameRun)
	s.ForOwners = s.ForOwners || c.record.isNews()
	return s
}

// streakOf returns a copy that may be changed. An alert from before there were streaks is taken to be about a step.
func streakOf(a Alert, step FailedStep) Streak {
	if a.Key == "" {
		return Streak{}
	}
	if a.Streak == nil {
		step.At = a.At
		s := Streak{ForOwners: true}
		s.add(step, row{since: a.At}, false)
		s.beginThread(a.thread(), a.At)
		s.Told = slices.Clone(a.To)
		s.noteOwnersHeard(a)
		return s
	}
	return a.Streak.next()
}

// next returns a copy for the next decision to change.
func (s *Streak) next() Streak {
	next := *s
	next.NotForOwners = ""
	next.Failing = slices.Clone(s.Failing)
	next.Heads = slices.Clone(s.Heads)
	next.Told = slices.Clone(s.Told)
	next.Faults = slices.Clone(s.Faults)
	return next
}

// add counts a failure. History may know of more, which ended before hjob was watching; and it may know of fewer,
// since it is of one step, and does not reach back for ever.
func (s *Streak) add(step FailedStep, fromHistory row, isSameRun bool) {
	if s.Failures == 0 || fromHistory.since.Before(s.Since) {
		s.Since = fromHistory.since
	}
	if s.Failures == 0 || !isSameRun {
		s.Runs++
	}
	s.Failures = max(s.Failures+1, fromHistory.failures)
	s.Runs = max(s.Runs, fromHistory.runs)
	s.Last = step.At
	s.Failing = slices.DeleteFunc(s.Failing, func(f FailedStep) bool { return f.is(step.Name, step.Step) })
	s.Failing = append(s.Failing, step)
	s.Failing = s.Failing[max(len(s.Failing)-mostFailingSteps, 0):]
}

// relapse starts the count again. Those who were told hours ago that all is well need a new message, but only once.
func (s *Streak) relapse(isSoon bool) {
	s.Failures = 0
	s.Runs = 0
	s.Failing = nil
	s.Relapses++
	if s.Relapses == 1 && !isSoon {
		s.Heads = nil
	}
	if s.Recovered {
		s.Recovered = false
		s.HeardAt = time.Time{} // so that the thread does not end in a recovery that is no longer true
	}
}

// isFlapping reports whether a single success has stopped meaning much.
func (s *Streak) isFlapping() bool { return s.Relapses > 1 }

func (s *Streak) beginThread(key string, at time.Time) {
	s.Heads = []string{key}
	s.ThreadAt = at
	s.Told = nil
	s.Faults = nil
	s.HeardAt = time.Time{}
}

func (s *Streak) noteOwnersHeard(a Alert) {
	s.HeardAt = a.At
	s.HeardJob = a.JobID
	s.HeardRun = a.RunID
	if s.isNewFault(a.Fault) {
		s.Faults = append(s.Faults, a.Fault)
	}
}

// isNewFault is false after a few, since a job whose error is new each time would otherwise flood its thread.
func (s *Streak) isNewFault(fault string) bool {
	const mostFaults = 4
	return fault != "" && len(s.Faults) < mostFaults && !slices.Contains(s.Faults, fault)
}

// is reports whether this is that step of that name. A step that is not known matches any.
func (f FailedStep) is(name, step string) bool {
	return f.Name == name && (f.Step == step || f.Step == "" || step == "")
}

// hasSucceededSince reports whether a step had succeeded again by a time. The observation is of its script.
func (d *Decider) hasSucceededSince(f FailedStep, o Observation, by time.Time) bool {
	if !hasBaseline(o.Job) {
		return false // the next job of its name is another job
	}
	if f.is(o.Job.Series.Name, o.Job.Labels.Step) && successesSince(o.History, f.At) > 0 {
		return true
	}
	if d.RunsBefore == nil {
		return false
	}
	for run := range d.RunsBefore(f.Name, by) {
		if !run.Finish.After(f.At) {
			break
		}
		isItsRun := f.is(f.Name, run.Step) && analyzer.SameCluster(run.Cluster, o.Job.Cluster)
		if isItsRun && run.State == analyzer.Succeeded {
			return true
		}
	}
	return false
}

func successesSince(history []analyzer.Run, since time.Time) int {
	end := slices.IndexFunc(history, func(run analyzer.Run) bool { return !run.Finish.After(since) })
	if end < 0 {
		end = len(history)
	}
	return countSuccesses(history[:end])
}
