package failure

import (
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	streamingExit = "Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 1" +
		"\n\tat org.apache.hadoop.streaming.PipeMapRed.waitOutputThreads(PipeMapRed.java:326)"
	masterExit = "Application application_1_0001 failed 2 times due to AM Container for appattempt_1_0001_000002 " +
		"exited with  exitCode: 1\nException from container-launch.\nContainer exited with a non-zero exit code 1"
	executorExit = lostTask + "ExecutorLostFailure (executor 2 exited caused by one of the running tasks) Reason: " +
		"Container from a bad node: container_1_0001_01_000003 on host: wk1. Exit status: 143."
	timedOut  = "AttemptID:attempt_1_0001_m_000000_0 Timed out after 600 secs"
	diskFull  = "Error: java.io.IOException: No space left on device"
	outOfHeap = "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space"
	userBug   = "Error: java.lang.IllegalStateException: no rate" + userFrame
	oddError  = "Error: java.lang.IllegalStateException: no rate" + libraryFrame
)

// withTasks is a job that its first task ended. Each error is another task's.
func withTasks(errors ...string) *analyzer.Job {
	job := failedWith(analyzer.MapReduce, "Task failed task_1_0001_m_000000\nJob failed as tasks failed.")
	for i, text := range errors {
		job.Failures = append(job.Failures, analyzer.FailedAttempt{ID: job.ID.Attempt(analyzer.Map, i, 0), Error: text})
	}
	return job
}

func inState(state analyzer.State, job *analyzer.Job) *analyzer.Job {
	job.State = state
	return job
}

func TestWhichTaskSpeaks(t *testing.T) {
	tests := map[string]struct {
		job   *analyzer.Job
		cause string
	}{
		"the fatal task, for its own bug":         {job: withTasks(userBug, diskFull), cause: userCode},
		"the fatal task, for an unknown error":    {job: withTasks(oddError, diskFull), cause: Unknown},
		"another, when the fatal one suffered":    {job: withTasks(timedOut, diskFull), cause: "disk-full"},
		"not another's bug, for one that is hung": {job: withTasks(timedOut, userBug), cause: "task-timeout"},
		"another, when the fatal one is silent":   {job: withTasks("", userBug), cause: userCode},
		"nobody, when the job was killed":         {job: inState(analyzer.Killed, withTasks(diskFull)), cause: Killed},
	}
	for name, test := range tests {
		if got := (Catalogue{}).Explain(test.job); got.Cause != test.cause {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALogIsWantedOnlyWhenTheCauseIsNotReported(t *testing.T) {
	tests := map[string]struct {
		job  *analyzer.Job
		want bool
	}{
		"a script's exit":     {job: withTasks(streamingExit), want: true},
		"a master's exit":     {job: failedWith(analyzer.Tez, masterExit), want: true},
		"an executor's exit":  {job: failedWith(analyzer.Spark, executorExit), want: true},
		"no word at all":      {job: failedWith(flink, ""), want: true},
		"a live job's script": {job: inState(analyzer.Running, withTasks(streamingExit)), want: true},
		"a named cause":       {job: withTasks(diskFull)},
		"a whole stack":       {job: withTasks(oddError)},
		"a kill":              {job: inState(analyzer.Killed, withTasks(streamingExit))},
		"a healthy job":       {job: inState(analyzer.Running, failedWith(flink, "waiting for a container"))},
	}
	for name, test := range tests {
		if got := WantsLog(test.job); got != test.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestWhatALogAdds(t *testing.T) {
	const outlived = "2024-03-11 02:00:01,000 WARN [main] org.apache.hadoop.ipc.Client: Retrying\n" +
		"java.net.ConnectException: Connection refused" + libraryFrame
	tests := map[string]struct {
		job    *analyzer.Job
		log    string
		master bool

		cause, where, shows string // shows is in Log, which is otherwise empty
	}{
		"a script's traceback": {
			job:   withTasks(streamingExit),
			log:   "starting\n" + traceback + "KeyError: 'country'\n",
			cause: userCode,
			where: "orders.py:17",
			shows: "KeyError: 'country'",
		},
		"a script's last words": {
			job:   withTasks(streamingExit),
			log:   "no rates for today\n",
			cause: "streaming-exit",
			shows: "no rates for today",
		},
		"a warning that was outlived": {
			job:   withTasks(streamingExit),
			log:   outlived + "\nno rates for today\n",
			cause: "streaming-exit",
			shows: "no rates for today",
		},
		"a master's heap": {
			job:    failedWith(analyzer.MapReduce, masterExit),
			log:    outOfHeap,
			master: true,
			cause:  "am-memory",
			shows:  "Java heap space",
		},
		"an executor's heap": {
			job:   failedWith(analyzer.Spark, executorExit),
			log:   outOfHeap,
			cause: "heap",
			shows: "Java heap space",
		},
		"an error that hjob does not know": {
			job:    failedWith(flink, masterExit),
			log:    oddError,
			master: true,
			cause:  Unknown,
			shows:  "no rate",
		},
		"nothing, to a cause that was reported": {
			job:   withTasks(timedOut),
			log:   userBug,
			cause: "task-timeout",
		},
	}
	for name, test := range tests {
		test.job.Logs = []analyzer.Log{{Master: test.master, Host: "wk9", File: "stderr", Text: test.log}}
		got := Catalogue{}.Explain(test.job)
		shown := strings.Join(got.Log, "\n")
		showsIt := strings.Contains(shown, test.shows) && (shown == "") == (test.shows == "")
		if got.Cause != test.cause || got.Where != test.where || !showsIt {
			t.Errorf("%s: %+v", name, got)
		}
		if stored := (Catalogue{}).Explain(fromNote(t, Catalogue{}, test.job)); lasting(stored) != lasting(got) {
			t.Errorf("%s, from the store:\n got %+v\nwant %+v", name, stored, got)
		}
	}
}

func TestAStuckTasksLogIsNoFailure(t *testing.T) {
	job := inState(analyzer.Running, failedWith(analyzer.MapReduce, ""))
	job.Logs = []analyzer.Log{{File: "stderr", Text: userBug}}
	if got := (Catalogue{}).Explain(job); got != nil {
		t.Errorf("%+v", got)
	}
}

func TestACondensedJobHandsItsCauseOnInAMerge(t *testing.T) {
	diagnostics := strings.Repeat("a remark\n", 100) + diskFull + strings.Repeat(libraryFrame, 9)
	merged := &analyzer.Job{}
	merged.Merge(fromNote(t, Catalogue{}, failedWith(analyzer.Spark, diagnostics)))
	if got := (Catalogue{}).Explain(merged); got.Cause != "disk-full" {
		t.Errorf("%+v", got)
	}
}

func TestACondensedJobWasKilledForTheSameReason(t *testing.T) {
	tests := map[string]string{
		"Application application_1_0001 was killed by user bo at 192.0.2.1":                "killed by user bo",
		"Application is killed by ResourceManager as it has exceeded the lifetime period.": "maximum application lifetime",
	}
	for diagnostics, says := range tests {
		job := inState(analyzer.Killed, withTasks(timedOut))
		job.Diagnostics = diagnostics
		got := Catalogue{}.Explain(fromNote(t, Catalogue{}, job))
		if !strings.Contains(got.Summary, says) || got.Detail != diagnostics {
			t.Errorf("%+v", got)
		}
	}
}
