package sparkrest

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sparkplan"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

// Stage is one attempt at a stage. Its sums include failed attempts at tasks, and what running ones have moved.
type Stage struct {
	StageID, AttemptID         int64
	Status                     string
	Name, Description, Details string
	FailureReason              string
	RDDIDs                     []int64

	SubmissionTime, FirstTaskLaunchedTime, CompletionTime moment

	NumTasks, NumActiveTasks              int64
	NumCompleteTasks, NumCompletedIndices int64
	NumFailedTasks, NumKilledTasks        int64

	InputBytes, InputRecords               int64
	OutputBytes, OutputRecords             int64
	ShuffleReadBytes, ShuffleReadRecords   int64
	ShuffleWriteBytes, ShuffleWriteRecords int64
	MemoryBytesSpilled, DiskBytesSpilled   int64

	ExecutorRunTime, ExecutorDeserializeTime int64
	// Older versions lack these.
	ExecutorCPUTime, JVMGCTime, ShuffleFetchWaitTime, ResultSize *int64

	TaskMetricsDistributions *Summary
}

// Stages are the stage attempts that ran, in the order of their submission.
type Stages []Stage

// ReadStages reads /stages.
func ReadStages(body *jsonstream.Reader) (Stages, error) {
	stages, err := readList(body, func(s *Stage) bool { return s.Status != "" })
	stages = slices.DeleteFunc(stages, func(s Stage) bool { return s.state() == "" || s.isReceiver() })
	slices.SortFunc(stages, func(a, b Stage) int {
		return cmp.Or(
			cmp.Compare(a.SubmissionTime, b.SubmissionTime),
			cmp.Compare(a.StageID, b.StageID),
			cmp.Compare(a.AttemptID, b.AttemptID),
		)
	})
	return stages, err
}

// isReceiver is true of the stage that holds a streaming job's receiver. It stays active for ever, and reports
// nothing however much it receives.
func (s *Stage) isReceiver() bool {
	return s.Status == "ACTIVE" && strings.HasPrefix(s.Description, "Streaming job running receiver")
}

// state is empty for a stage that is pending or was skipped.
func (s *Stage) state() analyzer.State {
	switch s.Status {
	case "ACTIVE":
		if s.hasNothingLeft() {
			return analyzer.Succeeded
		}
		return analyzer.Running
	case "COMPLETE":
		return analyzer.Succeeded
	case "FAILED":
		return analyzer.Failed
	}
	return ""
}

// hasNothingLeft tells a stage that stays ACTIVE for ever, because Spark's listener dropped the event of its end.
// Tasks whose output is lost with an executor count as failed and run again, but go on counting as done.
func (s *Stage) hasNothingLeft() bool {
	allDone := s.NumTasks > 0 && s.done() >= count(s.NumTasks)
	mayBeRedoing := s.NumActiveTasks > 0 && s.NumFailedTasks > 0
	return allDone && !mayBeRedoing
}

// batchDescription is what Structured Streaming, and Spark Streaming before it, describe a batch's jobs with.
var batchDescription = regexp.MustCompile(`\bid = \S+(\s+|<br/>)runId = |^Streaming job from `)

func (s *Stage) isOfStream() bool { return batchDescription.MatchString(s.Description) }

// title is the job's description, or the call site. A batch is described by its ids and number, which say less.
func (s *Stage) title() string {
	if s.isOfStream() {
		return s.Name
	}
	return cmp.Or(s.Description, s.Name)
}

// ID is the stage's id in the job model.
func (s *Stage) ID() string {
	if s.AttemptID == 0 {
		return fmt.Sprint(s.StageID)
	}
	return fmt.Sprintf("%d.%d", s.StageID, s.AttemptID)
}

// Path is the stage's part of an address.
func (s *Stage) Path() string { return fmt.Sprintf("/stages/%d/%d", s.StageID, s.AttemptID) }

// done counts a task once, however many of its attempts succeeded, if the version tells.
func (s *Stage) done() int { return count(cmp.Or(s.NumCompletedIndices, s.NumCompleteTasks)) }

func (s *Stage) moved() int64 {
	bytes := s.InputBytes + s.OutputBytes + s.ShuffleReadBytes + s.ShuffleWriteBytes + s.DiskBytesSpilled
	records := s.InputRecords + s.OutputRecords + s.ShuffleReadRecords + s.ShuffleWriteRecords
	return bytes + records
}

// Activity sums up the stages that are active.
func (all Stages) Activity() analyzer.Activity {
	activity := analyzer.Activity{Known: true}
	var ids []string
	for i := range all {
		stage := &all[i]
		if stage.state() != analyzer.Running {
			continue
		}
		ids = append(ids, stage.ID())
		activity.Moved += stage.moved()
		activity.Done += stage.done()
		activity.Running += count(stage.NumActiveTasks)
		activity.Lost += count(stage.NumFailedTasks) + count(stage.NumKilledTasks)
	}
	if len(ids) > 0 {
		fingerprint := fnv.New32a()
		_, _ = fingerprint.Write([]byte(strings.Join(ids, " "))) // a hash never fails
		activity.Stages = uint64(fingerprint.Sum32()) + 1        // since 0 means that none is active
	}
	return activity
}

// Input is what the stages have read, with each source counted once. Spark counts a read of its cache as input,
// and the API does not tell those apart; but such a stage descends from the same first RDD as an earlier one.
func (all Stages) Input() analyzer.Input {
	var bytes, records int64
	counted := map[int64]bool{}
	for i := range all {
		stage := &all[i]
		readSome := stage.InputBytes > 0 || stage.InputRecords > 0
		if readSome && len(stage.RDDIDs) > 0 {
			source := slices.Min(stage.RDDIDs)
			if counted[source] {
				continue
			}
			counted[source] = true
		}
		bytes += stage.InputBytes
		records += stage.InputRecords
	}
	if bytes == 0 && records > 0 {
		return analyzer.Input{Amount: records, Unit: analyzer.InputRecords}
	}
	return analyzer.Input{Amount: bytes, Unit: analyzer.InputBytes}
}

// Aborted returns the stage whose failure ended the application's last job, or nil if that job did not fail.
// A stage that Spark runs again, or that was cancelled, has another reason.
func (all Stages) Aborted() *Stage {
	if len(all) == 0 {
		return nil
	}
	lastSubmission := all[len(all)-1].SubmissionTime
	for i := range slices.Backward(all) {
		stage := &all[i]
		wasAborted := stage.state() == analyzer.Failed && SaysAborted(stage.FailureReason)
		nothingBeganSince := stage.CompletionTime >= lastSubmission
		if wasAborted && nothingBeganSince {
			return stage
		}
	}
	return nil
}

// SaysAborted reports whether a reason is that of a job which Spark gave up.
func SaysAborted(reason string) bool { return strings.Contains(reason, "Job aborted") }

// Fill replaces a job's Graph and Counters. The graph is in the same order as the stages. The API does not tell
// a stage's parents.
func (all Stages) Fill(job *analyzer.Job) {
	job.Graph = make([]analyzer.Stage, len(all))
	job.Counters = analyzer.Counters{"HDFS_BYTES_READ": 0} // which is known even of a job that has run nothing
	for i := range all {
		job.Graph[i] = all[i].stage()
		job.Stream = job.Stream || all[i].isOfStream()
		for name, value := range job.Graph[i].Counters {
			job.Counters[name] += value
		}
	}
}

func (s *Stage) kind() analyzer.TaskKind {
	if s.ShuffleReadBytes > 0 || s.ShuffleReadRecords > 0 {
		return analyzer.Reduce
	}
	return analyzer.Map
}

func (s *Stage) stage() analyzer.Stage {
	phase := &analyzer.Phase{
		Counted:        true,
		Total:          count(s.NumTasks),
		Completed:      s.done(),
		FailedAttempts: count(s.NumFailedTasks),
		KilledAttempts: count(s.NumKilledTasks),
		Counters:       s.counters(),
		Start:          s.FirstTaskLaunchedTime.time(),
		Finish:         s.CompletionTime.time(),
	}
	if s.state() == analyzer.Running {
		phase.Running = count(s.NumActiveTasks)
		phase.Pending = max(phase.Total-phase.Completed-phase.Running, 0)
	}
	// Spark 2.2 and older do not give the number of tasks.
	phase.Total = max(phase.Total, phase.Completed)
	phase.Progress = float64(phase.Completed) / float64(max(phase.Total, 1))
	s.TaskMetricsDistributions.Fill(phase)
	return analyzer.Stage{
		ID:    s.ID(),
		Name:  sparkplan.Shape(s.title()),
		Noun:  "stage " + s.ID() + " task",
		Kind:  s.kind(),
		Ready: s.SubmissionTime.time(),
		State: s.state(),
		SQL:   strings.Contains(s.Details, "org.apache.spark.sql."),
		Phase: phase,
	}
}

func (s *Stage) counters() analyzer.Counters {
	taskMillis := s.ExecutorRunTime + s.ExecutorDeserializeTime
	counters := analyzer.Counters{
		"HDFS_BYTES_READ":               s.InputBytes,
		"MAP_INPUT_RECORDS":             s.InputRecords,
		"HDFS_BYTES_WRITTEN":            s.OutputBytes,
		"REDUCE_SHUFFLE_BYTES":          s.ShuffleReadBytes,
		"REDUCE_INPUT_RECORDS":          s.ShuffleReadRecords,
		"MAP_OUTPUT_MATERIALIZED_BYTES": s.ShuffleWriteBytes,
		"MAP_OUTPUT_RECORDS":            s.ShuffleWriteRecords,
		"FILE_BYTES_READ":               s.ShuffleReadBytes,
		"FILE_BYTES_WRITTEN":            s.ShuffleWriteBytes + s.DiskBytesSpilled,
		analyzer.CounterOutputRecords:   s.OutputRecords,
		analyzer.CounterSpilledToDisk:   s.DiskBytesSpilled,
		analyzer.CounterSpilledInMemory: s.MemoryBytesSpilled,
		analyzer.CounterRunMillis:       s.ExecutorRunTime,
		analyzer.CounterTaskMillis:      taskMillis,
	}
	if s.kind() == analyzer.Map {
		counters["MILLIS_MAPS"] = taskMillis
	} else {
		counters["MILLIS_REDUCES"] = taskMillis
	}
	// A newer server gives 0 for the CPU time of a log that is too old to have it.
	if s.ExecutorCPUTime != nil && *s.ExecutorCPUTime > 0 {
		counters["CPU_MILLISECONDS"] = *s.ExecutorCPUTime / nanosPerMilli
	}
	optional := map[string]*int64{
		"GC_TIME_MILLIS":                s.JVMGCTime,
		analyzer.CounterFetchWaitMillis: s.ShuffleFetchWaitTime,
		analyzer.CounterResultBytes:     s.ResultSize,
	}
	for name, value := range optional {
		if value != nil {
			counters[name] = *value
		}
	}
	return counters
}
