package yarn

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/logreply"
)

// The limits on the logs of one diagnosis.
const (
	mostContainers = 3
	mostFiles      = 4 // of each container
	tailBytes      = 256 << 10

	logsTimeout = units.Span(12 * time.Second)
	// logTimeout is for one reply. It leaves time to ask the other server.
	logTimeout = units.Span(8 * time.Second)

	// requestsForALog covers the list of nodes, one try in vain, and a container's list and files.
	requestsForALog = 3 + mostFiles
)

// FindWithLogs is Find, and also reads the logs that a diagnosis needs into the job's Logs: those of its failed
// attempts or its master if its errors do not hold the cause, and that of its oldest running task if isStuck says
// so. A log that cannot be read is a gap, and never an error.
func (all Clusters) FindWithLogs(
	ctx context.Context, id analyzer.JobID, isStuck func(*analyzer.Job) bool,
) (*analyzer.Job, error) {
	return all.find(ctx, id, &logWish{isStuck: isStuck})
}

// FindLogs is FindWithLogs for someone who asks for the log itself: it reads one however the job stands.
func (all Clusters) FindLogs(ctx context.Context, id analyzer.JobID) (*analyzer.Job, error) {
	return all.find(ctx, id, &logWish{always: true})
}

// CheckLogs reads the logs of a job's master, and returns only why that failed.
func (c *Client) CheckLogs(ctx context.Context, id analyzer.JobID) error {
	if !c.settings.ReadLogs {
		return failure(errRefused, "read_logs is off for %s.", c.Name())
	}
	e := c.errand(diagnosisRequests)
	job, err := e.application(ctx, id)
	if err != nil {
		return err
	}
	if !e.places.lastMaster.belongsTo(id) {
		return errNoContainer
	}
	_, err = e.readLogsOf(job).fetch(ctx, e.places.lastMaster)
	return err
}

// logWish says which logs an errand is to read.
type logWish struct {
	always  bool
	isStuck func(*analyzer.Job) bool // may be nil
}

func (w *logWish) wantsRunning(job *analyzer.Job) bool {
	if job.State != analyzer.Running {
		return false
	}
	return w.always || (w.isStuck != nil && w.isStuck(job))
}

// keptForLogs is how many requests the sampling of a job's tasks must leave.
func (e *errand) keptForLogs(job *analyzer.Job) int {
	hasFailures := job.State == analyzer.Failed || job.Maps.FailedAttempts+job.Reduces.FailedAttempts > 0
	switch {
	case e.wish == nil || !e.settings.ReadLogs:
		return 0
	case job.State == analyzer.Succeeded && !e.wish.always:
		return 0
	case hasFailures:
		return 2 * requestsForALog
	}
	return requestsForALog
}

// logReading is the reading of one job's logs.
type logReading struct {
	*errand
	job *analyzer.Job

	tried       []string // the ids of containers
	listedNodes bool
	closed      map[string]error // by address: the servers that are not asked again, and why

	// The first log that could not be read, and why.
	missed    string
	missedErr error
}

// readLogsOf makes the rest of the errand brief.
func (e *errand) readLogsOf(job *analyzer.Job) *logReading {
	e.tries = 1
	e.timeout = min(e.timeout, logTimeout)
	return &logReading{errand: e, job: job, closed: map[string]error{}}
}

// addLogs takes a digested job.
func (e *errand) addLogs(ctx context.Context, job *analyzer.Job) {
	// A session's logs are read for the query that is diagnosed.
	if e.wish == nil || job.State == analyzer.Waiting || len(job.Queries) > 0 {
		return
	}
	running, hasRunning := e.oldestRunning(job)
	readsRunning := hasRunning && e.wish.wantsRunning(job)
	// Someone who asks is shown a failed attempt's log if there is one, and else at least the master's.
	isAskedForFailed := e.wish.always && (len(job.Failures) > 0 || !readsRunning)
	readsFailed := rules.LacksCause(job) || isAskedForFailed
	if !readsRunning && !readsFailed {
		return
	}
	if !e.settings.ReadLogs {
		job.AddGap("No log was read, because read_logs is off for %s.", e.Name())
		return
	}

	ctx, cancel := context.WithTimeout(ctx, logsTimeout.D())
	defer cancel()
	r := e.readLogsOf(job)
	var ofRunning []analyzer.Log
	if readsRunning {
		ofRunning = r.read(ctx, running)
	}
	if readsFailed {
		r.readUntilCauseShows(ctx)
	}
	job.Logs = append(job.Logs, ofRunning...)
	r.noteMissed()
}

func (r *logReading) readUntilCauseShows(ctx context.Context) {
	for suspect := range r.suspects(ctx) {
		r.job.Logs = append(r.job.Logs, r.read(ctx, suspect)...)
		hasCause := len(r.job.Logs) > 0 && !rules.LacksCause(r.job)
		isSpent := len(r.tried) >= mostContainers || r.left <= 0 || ctx.Err() != nil
		if hasCause || isSpent {
			return
		}
	}
	if len(r.tried) == 0 {
		r.miss("Its log", errNoContainer)
	}
}

// read returns a container's logs, without their secrets.
func (r *logReading) read(ctx context.Context, c container) []analyzer.Log {
	if slices.Contains(r.tried, c.id) {
		return nil
	}
	r.tried = append(r.tried, c.id)
	logs, err := r.fetch(ctx, c)
	if err != nil {
		r.miss(c.whose(), err)
	}
	logs = slices.DeleteFunc(logs, func(log analyzer.Log) bool {
		isText := logreply.IsText(log.Text)
		if !isText {
			r.miss(c.whose(), failure(errGarbled, "its %s is not text.", log.File))
		}
		return !isText
	})
	// The job has had its one Digest, so a job of their own cleans the logs.
	carrier := analyzer.Job{Logs: logs}
	carrier.Digest(r.secrets)
	return carrier.Logs
}

func (r *logReading) miss(whose string, err error) {
	// With one log in hand, running out of requests is the limit at work, and no fault.
	reachedLimit := errors.Is(err, errBudget) && len(r.job.Logs) > 0
	if r.missedErr == nil && !reachedLimit {
		r.missed = whose
		r.missedErr = err
	}
}

// noteMissed adds one gap, however many logs could not be read.
func (r *logReading) noteMissed() {
	switch {
	case r.missedErr == nil:
		if slices.ContainsFunc(r.job.Logs, func(log analyzer.Log) bool { return log.Cut }) {
			r.job.AddGap("A log is long, so only its last %s were read.", units.Memory(tailBytes))
		}
	case errors.Is(r.missedErr, context.DeadlineExceeded):
		r.job.AddGap("%s could not be read in the %s that hjob waits for logs.", r.missed, logsTimeout)
	case errors.Is(r.missedErr, errBudget):
		r.job.AddGap("%s was not read: %v.", r.missed, errBudget)
	default:
		r.job.AddGap("%s could not be read: %v", r.missed, r.missedErr)
	}
}
