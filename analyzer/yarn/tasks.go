package yarn

import (
	"context"
	"errors"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/redact"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

var kinds = []analyzer.TaskKind{analyzer.Map, analyzer.Reduce}

// tasks reads the task list into the job, and returns the tasks that needed more than one attempt.
func (s source) tasks(ctx context.Context, job *analyzer.Job) ([]analyzer.TaskRef, error) {
	var list taskList
	readList := member("tasks", func(body *jsonstream.Reader) (err error) {
		list, err = readTasks(body)
		return err
	})
	decode := func(body *jsonstream.Reader) error {
		list = taskList{} // an earlier try may have filled it
		return readList(body)
	}
	isEmpty := func() bool { return list.isEmpty() && hasDoneTasks(job) }
	if err := s.read(ctx, "/tasks", notEmpty(decode, isEmpty)); err != nil {
		return nil, err
	}
	list.fill(job)
	return list.retried, nil
}

// sampleTasks spends what is left of the errand's requests on the tasks that tell most.
func (s source) sampleTasks(ctx context.Context, job *analyzer.Job, retried []analyzer.TaskRef) {
	sampled := map[*analyzer.Task]bool{}
	keptForLogs := s.keptForLogs(job)
	for i, request := range taskRequests(job, retried) {
		// The first is the task whose log is most likely to be wanted.
		if i > 0 && s.left <= keptForLogs {
			break
		}
		err := s.readTask(ctx, job.ID, request)
		if errors.Is(err, errBudget) {
			break
		}
		if err != nil && !errors.Is(err, ErrNotFound) {
			job.AddGap("Some tasks could not be read: %s", masterTrouble(err))
			break
		}
		sampled[request.task] = true
	}
	total := len(job.Maps.Tasks) + len(job.Reduces.Tasks)
	if len(sampled) < total && job.State == analyzer.Succeeded {
		job.AddGap("Times cover all %s. Counters and hosts were sampled from %d: the slowest, and some typical ones.",
			units.Plural(total, "task"), len(sampled))
	}
}

// readTask makes one request, and puts the answer into its task.
func (s source) readTask(ctx context.Context, id analyzer.JobID, request taskRequest) (err error) {
	path := "/tasks/" + id.Task(request.kind, int(request.task.Index))
	switch request.part {
	case taskAttempts:
		request.task.Attempts, err = s.attempts(ctx, path)
	case taskCounters:
		request.task.Work, err = s.work(ctx, path, request.kind)
	}
	return err
}

func (s source) work(ctx context.Context, taskPath string, kind analyzer.TaskKind) (*analyzer.Work, error) {
	var reply taskCountersReply
	if err := s.read(ctx, taskPath+"/counters", small(object("jobTaskCounters", &reply))); err != nil {
		return nil, err
	}
	return reply.work(kind), nil
}

// attempts returns a task's attempts, in order.
func (s source) attempts(ctx context.Context, taskPath string) ([]analyzer.Attempt, error) {
	var attempts []analyzer.Attempt
	err := s.read(ctx, taskPath+"/attempts", small(func(body *jsonstream.Reader) error {
		attempts = nil
		return listReply(body, "taskAttempts", "taskAttempt", func(row *attemptReply) error {
			attempt, ok := row.attempt()
			if !ok {
				return jsonstream.ErrBadRow
			}
			attempt.Status = s.statusOf(row)
			attempts = append(attempts, attempt)
			s.places.noteAttempt(row)
			return body.Keep(row.keptBytes())
		})
	}))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(attempts, func(a, b analyzer.Attempt) int { return a.Number - b.Number })
	return attempts, nil
}

// statusOf returns a running attempt's status text, short and without the job's secrets.
func (s source) statusOf(attempt *attemptReply) string {
	isRunning := analyzer.ParseState(string(attempt.State)) == analyzer.Running
	// Until a task sets one, Hadoop gives the name of a state.
	isSet := attempt.Status != "" && analyzer.ParseState(string(attempt.Status)) == ""
	if !isRunning || !isSet {
		return ""
	}
	return cleanStatus(string(attempt.Status), s.secrets)
}

// cleanStatus makes text fit for an attempt's Status, which Digest does not clean.
func cleanStatus(status string, properties analyzer.Properties) string {
	const longestStatus = 512 // Hadoop's own limit
	status = redact.Learn(properties).CleanLog(status)
	return plaintext.Shorten(plaintext.OneLine(status), longestStatus)
}
