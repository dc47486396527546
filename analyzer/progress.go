package analyzer

import "time"

// Reading is what one look at a live job shows of its work. The zero value shows nothing.
type Reading struct {
	Work   int64 // bytes read and written so far
	Known  bool  // Work could be measured
	Active bool  // it has something to do: a stage with tasks left, or its start to wait for

	// AMAttempt is 0 while the job waits for its application master. Each master counts its work afresh.
	AMAttempt int

	CPU        int64 // milliseconds
	Written    int64 // bytes
	Operations int64 // on distributed file systems
	Killed     int64 // attempts

	// Activity, where it is known, takes the place of Work.
	Activity Activity
}

// Reading measures the work that a live job has done so far.
func (j *Job) Reading() Reading {
	if activity := j.Live.Activity; activity.Known && j.State == Running {
		return Reading{Known: true, Active: !activity.Idle(), AMAttempt: max(j.AMAttempt, 1), Activity: activity}
	}
	if j.ID.DAG > 0 {
		return Reading{} // a query's counters may be its history's, which cannot be compared with its master's
	}
	moved, counted := j.Counters.Moved()
	written, _ := j.Counters.Distributed("BYTES_WRITTEN")
	reads, _ := j.Counters.Distributed("READ_OPS")
	writes, _ := j.Counters.Distributed("WRITE_OPS")
	reading := Reading{
		Work: moved,
		// An engine that has these counters lacks them only until its first task reports.
		Known:      counted || j.Profile().Readable,
		Active:     j.hasActiveStage(),
		AMAttempt:  max(j.AMAttempt, 1), // an old ResourceManager gives no number
		CPU:        j.Counters["CPU_MILLISECONDS"],
		Written:    written + j.Counters["FILE_BYTES_WRITTEN"],
		Operations: reads + writes,
		Killed:     j.Counters[Map.Counter("NUM_KILLED")] + j.Counters[Reduce.Counter("NUM_KILLED")],
	}
	if j.State == Waiting {
		// Whatever its engine, a job without a master is known to be getting nowhere.
		reading.Known = true
		reading.Active = true
		reading.AMAttempt = 0
	}
	return reading
}

// hasActiveStage is false only for a job with a graph, which can sit idle between stages as a notebook does.
func (j *Job) hasActiveStage() bool {
	for _, stage := range j.Graph {
		if stage.Running > 0 || stage.Pending > 0 {
			return true
		}
	}
	return !j.hasGraph()
}

// Progress is a live job's stall clock, built up from readings. The zero value has seen none.
type Progress struct {
	Since     time.Time `json:"since"`   // when the work was first seen at its high, moved on by any pause
	Sampled   time.Time `json:"sampled"` // the latest sample
	High      int64     `json:"high"`
	AMAttempt int       `json:"am_attempt"`
	Redoing   bool      `json:"redoing,omitempty"`   // the work has fallen since the high: what was lost is done again
	Computing bool      `json:"computing,omitempty"` // the job used CPU between the last two samples
	Paused    bool      `json:"paused,omitempty"`    // at the latest sample it was idle, or its work was unknown

	// The latest readings, and their rates a second since the sample before.
	Rated         bool    `json:"rated,omitempty"` // there was one
	CPU           int64   `json:"cpu"`
	Written       int64   `json:"written"`
	Operations    int64   `json:"operations"`
	WriteRate     float64 `json:"write_rate"`
	OperationRate float64 `json:"operation_rate"`

	Tally Tally `json:"tally,omitzero"`

	Work         int64         `json:"work,omitempty"`          // at the latest sample; it can be under High
	Still        time.Duration `json:"still,omitempty"`         // for how long it has been just that
	LostAttempts int64         `json:"lost_attempts,omitempty"` // as the latest sample counted them
	Setback      Setback       `json:"setback,omitzero"`
}

// After returns the clock after one more reading.
//
// Only a new high restarts the clock: a retried task reads the same bytes again, and that is no progress. A new
// application master restarts it and resets the high. A reading that is unknown or idle pauses it.
func (p Progress) After(at time.Time, reading Reading) Progress {
	next := p.rated(at, reading)
	next.Sampled = at
	next.Paused = !reading.Known || !reading.Active

	first := p.Sampled.IsZero()
	var gap time.Duration
	if !first {
		gap = max(at.Sub(p.Sampled), 0)
	}
	if reading.Activity.Known {
		next.Tally = p.Tally.after(reading.Activity, gap, p.High)
		reading.Work = next.Tally.Work
	}
	masterKnown := reading.Known || reading.AMAttempt > 0
	newMaster := masterKnown && reading.AMAttempt != p.AMAttempt
	newHigh := reading.Known && reading.Work > p.High
	if !next.Paused {
		next = next.followSetback(reading, gap)
	}
	finishedATask := next.Tally.Secured != p.Tally.Secured
	if newMaster || finishedATask {
		next.Setback = Setback{}
	}
	switch {
	case first || newMaster || newHigh:
		next.Since = at
		next.High = reading.Work
		next.AMAttempt = reading.AMAttempt
		next.Redoing = false
	case next.Paused:
		next.Since = at.Add(-p.Quiet())
	case reading.Work < p.High:
		next.Redoing = true
	}
	return next
}

// rated returns the clock with a reading's figures, and their rates since the reading before.
func (p Progress) rated(at time.Time, reading Reading) Progress {
	const busyCores = 0.25 // a job that uses less is waiting, and not computing
	if !reading.Known || reading.Activity.Known {
		return p
	}
	next := p
	next.CPU = reading.CPU
	next.Written = reading.Written
	next.Operations = reading.Operations

	seconds := at.Sub(p.Sampled).Seconds()
	if p.Sampled.IsZero() || p.Paused || seconds <= 0 {
		return next
	}
	cpuSeconds := float64(next.CPU-p.CPU) / 1000
	next.Rated = true
	next.Computing = cpuSeconds >= busyCores*seconds
	next.WriteRate = max(float64(next.Written-p.Written), 0) / seconds
	next.OperationRate = max(float64(next.Operations-p.Operations), 0) / seconds
	return next
}

// Sample is After, for the job's own Reading.
func (p Progress) Sample(at time.Time, job *Job) Progress {
	return p.After(at, job.Reading())
}

// Glance is Sample for a look between the regular ones. It keeps their rates: two readings seconds apart say little.
func (p Progress) Glance(at time.Time, job *Job) Progress {
	next := p.Sample(at, job)
	next.Rated = p.Rated
	next.Computing = p.Computing
	next.WriteRate = p.WriteRate
	next.OperationRate = p.OperationRate
	return next
}

// Quiet is how long the job is known to have read and written nothing. It
// stops at the latest sample: while hjob cannot see a job, nothing is known.
func (p Progress) Quiet() time.Duration {
	return max(p.Sampled.Sub(p.Since), 0)
}

// NeverStarted reports whether the job is still waiting for its first container.
func (j *Job) NeverStarted() bool {
	neverRan := j.Start.IsZero() && j.MemorySeconds == 0
	return j.State == Waiting && neverRan && !j.Submit.IsZero()
}

// WaitingSince returns the clock of a job that has done nothing since it was submitted.
func WaitingSince(submit, now time.Time) Progress {
	return Progress{Since: submit, Sampled: now}
}
