package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	exit143       = "\nContainer killed on request. Exit code is 143\nContainer exited with a non-zero exit code 143"
	overContainer = "Container [pid=1,containerID=container_1_0001_01_000002] is running beyond physical memory limits. Current usage: 1.1 GB of 1 GB physical memory used; 2.7 GB of 2.1 GB virtual memory used. Killing container."
	shuffleError  = "Error: org.apache.hadoop.mapreduce.task.reduce.Shuffle$ShuffleError: error in shuffle in fetcher#3\n\tat a.B.c(B.java:1)\nCaused by: "
	badNumber     = "Error: java.lang.RuntimeException: Hive Runtime Error\n" +
		`Caused by: java.lang.NumberFormatException: For input string: "x"`
	masterFailed = "Application application_1_0001 failed 2 times due to AM Container for appattempt_1_0001_000002 exited with  exitCode: -104\nDiagnostics: "
)

func failed(engine analyzer.Engine, diagnostics string, errors ...string) *analyzer.Job {
	job := &analyzer.Job{ID: analyzer.JobID{Epoch: 1, Number: 1}, Engine: engine, State: analyzer.Failed, Diagnostics: diagnostics}
	for i, text := range errors {
		job.Failures = append(job.Failures, analyzer.FailedAttempt{
			ID:        job.ID.Attempt(analyzer.Reduce, i, 0),
			Host:      "node1",
			Container: "container_1_0001_01_000002",
			Error:     text,
		})
	}
	job.Digest(nil)
	return job
}

func TestFailureCauses(t *testing.T) {
	const fatal, mr = "Task failed task_1_0001_r_000000\nJob failed as tasks failed. failedMaps:0 failedReduces:1", analyzer.MapReduce
	attempt := func(errors ...string) *analyzer.Job { return failed(mr, fatal, errors...) }
	killed := func(diagnostics string, errors ...string) *analyzer.Job {
		job := failed(mr, diagnostics, errors...)
		job.State = analyzer.Killed
		return job
	}
	for _, c := range []struct {
		cause string
		job   *analyzer.Job
		says  []string
	}{
		{"container-memory", attempt(overContainer + exit143), []string{"1.1 GB of 1 GB", "reduce.memory.mb=2048", "reduce.java.opts=-Xmx1536m"}},
		{
			"container-memory",
			attempt("is running 364072960B beyond the 'PHYSICAL' memory limit. Current usage: 859.2 MB of 512 MB physical memory used"),
			[]string{"reduce.memory.mb=1536"},
		},
		{"container-memory", attempt("Container killed on request. Exit code is 137"), []string{"most likely"}},
		{
			"heap",
			failed(analyzer.Tez, strings.Repeat("Vertex failed, ", 90)+"Caused by: java.lang.OutOfMemoryError: Java heap space"+strings.Repeat(" at a.B.c(B.java:1)", 90)),
			[]string{"Java heap space"},
		},
		{"container-memory", failed(analyzer.Tez, "Vertex failed, "+overContainer), []string{"SET hive.tez.container.size=2048;"}},
		{
			"container-memory",
			failed(analyzer.Spark, "Container killed by YARN for exceeding memory limits. 8.1 GB of 8 GB physical memory used."),
			[]string{"--conf spark.executor.memoryOverhead=2048"},
		},
		{
			"virtual-memory",
			attempt(strings.Replace(overContainer, "beyond physical", "beyond virtual", 1) + exit143),
			[]string{"reduce.memory.mb=2048", "vmem-check-enabled"},
		},
		{"heap", attempt("Error: Java heap space" + exit143), []string{"Java heap space", "reduce.java.opts=-Xmx1638m"}},
		{"heap", attempt("Error: java.lang.RuntimeException: oops\nCaused by: java.lang.OutOfMemoryError: GC overhead limit exceeded"), []string{"GC overhead"}},
		{"shuffle-memory", attempt(shuffleError + "java.lang.OutOfMemoryError: Java heap space"), []string{"input.buffer.percent=0.35"}},
		{"am-memory", failed(mr, masterFailed+overContainer+exit143), []string{"am.resource.mb=2048", "am.command-opts=-Xmx1536m"}},
		{"am-memory", failed(analyzer.Spark, masterFailed+overContainer), []string{"--conf spark.driver.memory=1536m"}},
		{"task-timeout", attempt("AttemptID:attempt_1_0001_r_000000_0 Timed out after 600 secs" + exit143), []string{"mapreduce.task.timeout=1800000"}},
		{
			"task-timeout",
			attempt("AttemptID:attempt_1_0001_r_000000_0 task timeout set: 400s, taskTimedOut: true; task stuck timeout set: 600s, taskStuck: false"),
			[]string{"mapreduce.task.timeout=1200000"},
		},
		{"shuffle-fetch", attempt(shuffleError + "java.io.IOException: Exceeded MAX_FAILED_UNIQUE_FETCHES; bailing-out."), []string{"bailing-out"}},
		{
			"disk-full",
			attempt(shuffleError + "org.apache.hadoop.util.DiskChecker$DiskErrorException: Could not find any valid local directory for output/map_1.out"),
			[]string{"node1", "compress=true"},
		},
		{
			"disk-full",
			attempt(shuffleError+"java.io.IOException: Exceeded MAX_FAILED_UNIQUE_FETCHES", "FSError: java.io.IOException: No space left on device"),
			[]string{"No space left"},
		},
		{
			"container-too-large",
			killed("MAP capability required is more than the supported max container capability in the cluster. Killing the Job. mapResourceRequest: <memory:9000, vCores:1> maxContainerCapability:<memory:4096, vCores:4>\nJob received Kill while in RUNNING state."),
			[]string{"map.memory.mb=4096"},
		},
		{
			"container-too-large",
			killed("The required MAP capability is more than the supported max container capability in the cluster. Killing the Job. mapResourceRequest: <memory:9000, vCores:1> maxContainerCapability:<memory:4096, vCores:4>"),
			[]string{"map.memory.mb=4096"},
		},
		{
			"container-too-large",
			failed(mr, "Invalid resource request, requested memory < 0, or requested memory > max configured, requestedMemory=9216, maxMemory=8192"),
			[]string{"8192"},
		},
		{
			"container-too-large",
			killed("REDUCE capability required is more than the supported max container capability in the cluster. Killing the Job. reduceResourceRequest: <memory:1024, vCores:9> maxContainerCapability:<memory:4096, vCores:4>"),
			[]string{"reduce.cpu.vcores=4"},
		},
		{
			"container-too-large",
			failed(mr, "Invalid resource request! Cannot allocate containers as requested resource is greater than maximum allowed allocation. Requested resource type=[memory-mb], Requested resource=<memory:9000, vCores:1>, maximum allowed allocation=<memory:4096, vCores:4>"),
			[]string{"am.resource.mb=4096"},
		},
		{
			"container-too-large",
			failed(mr, "Invalid resource request, requested virtual cores < 0, or requested virtual cores > max configured, requestedVirtualCores=9, maxVirtualCores=4"),
			[]string{"am.resource.cpu-vcores=4"},
		},
		{
			"heap",
			failed(mr, "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat org.apache.hadoop.mapreduce.JobSubmitter.writeSplits(JobSubmitter.java:1)"),
			[]string{"HADOOP_CLIENT_OPTS"},
		},
		{
			"container-too-large",
			failed(mr, "Invalid resource request! Cannot allocate containers as requested resource is greater than maximum allowed allocation. Requested resource type=[vcores], Requested resource=<memory:512, vCores:99>, maximum allowed allocation=<memory:4096"),
			[]string{"fewer virtual cores"},
		},
		{"jvm-memory", attempt("Error: Metaspace"), []string{"MaxMetaspaceSize"}},
		{"jvm-memory", attempt("Error: java.lang.OutOfMemoryError: unable to create new native thread"), []string{"ulimit"}},
		{"jvm-memory", attempt("Error: java.lang.OutOfMemoryError: Direct buffer memory"), []string{"MaxDirectMemorySize"}},
		{"queue-refused", failed(mr, "Application application_1_0001 submitted by user etl to unknown queue: nightly"), []string{"nightly"}},
		{"output-exists", attempt("org.apache.hadoop.mapred.FileAlreadyExistsException: Output directory hdfs://nn/out already exists"), []string{"hdfs://nn/out"}},
		{
			"too-many-splits",
			failed(mr, "Job init failed : java.io.IOException: Split metadata size exceeded 10000000. Aborting job job_1_0001"),
			[]string{"metainfo.maxsize"},
		},
		{
			"service-down",
			attempt("Error: org.apache.hadoop.hdfs.server.namenode.SafeModeException: Cannot create file /a. Name node is in safe mode."),
			[]string{"safe mode"},
		},
		{
			"service-down",
			attempt("Error: java.net.ConnectException: Call From n1 to db:3306 failed on connection exception: java.net.ConnectException: Connection refused"),
			[]string{"db:3306"},
		},
		{
			"class-not-found",
			failed(mr, masterFailed+"Error: Could not find or load main class org.apache.hadoop.mapreduce.v2.app.MRAppMaster"),
			[]string{"HADOOP_MAPRED_HOME"},
		},
		{"unknown", failed(mr, "Invalid resource request, node label not enabled but request contains label expression"), []string{"node label"}},
		{
			"heap",
			attempt("Exception from container-launch.\nExit code: 255\nLast 4096 bytes of stderr :\nHalting due to Out Of Memory Error..."),
			[]string{"Halting", "reduce.java.opts=-Xmx1638m"},
		},
		{"quota", attempt("Task exceeded the limits: too much data in local scratch dir=/data/1. current size is 9 the limit is 8"), []string{"more tasks"}},
		{
			"streaming-exit",
			attempt("Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 1"),
			[]string{"yarn logs -applicationId application_1_0001 -containerId container_1_0001_01_000002"},
		},
		{"class-not-found", attempt("Error: java.lang.RuntimeException: java.lang.ClassNotFoundException: Class a.B not found"), []string{"-libjars"}},
		{"permission", attempt("Error: org.apache.hadoop.security.AccessControlException: Permission denied: user=etl, access=WRITE"), []string{"user=etl"}},
		{
			"token-expired",
			attempt("Error: org.apache.hadoop.security.token.SecretManager$InvalidToken: token (HDFS_DELEGATION_TOKEN token 9 for etl) can't be found in cache"),
			[]string{"cancel.delegation.tokens=false"},
		},
		{"quota", attempt("Error: org.apache.hadoop.hdfs.protocol.DSQuotaExceededException: The DiskSpace quota of /user/etl is exceeded"), []string{"/user/etl"}},
		{"missing-file", attempt("Error: java.io.FileNotFoundException: File does not exist: /in/a"), nil},
		// The task that ended the job speaks for itself, whatever befell another.
		{"bad-data", attempt(badNumber, overContainer), []string{"NumberFormatException"}},
		{"user-code", attempt(badNumber+"\n\tat com.acme.Sum.map(Sum.java:9)", overContainer), []string{"NumberFormatException"}},
		{"killed", killed("Kill job job_1_0001 received from ana (auth:SIMPLE) at 10.0.0.1", "Error: Java heap space"), []string{"killed by user ana"}},
		{"killed", killed("Application application_1_0001 was killed by user bo at 10.0.0.1"), []string{"killed by user bo |"}},
		{"unknown", attempt(exit143), []string{"yarn logs"}},
		{"unknown", failed(mr, ""), []string{"yarn logs"}},
	} {
		d := diagnose(t, c.job)
		if d.Failure == nil || d.Failure.Cause != c.cause || d.Findings[0].Rule != "failure" {
			t.Errorf("%s: got %+v", c.cause, d.Failure)
			continue
		}
		wantAll(t, c.cause, words(d.Findings[0])+d.Failure.Logs, c.says...)
		if c.cause == "shuffle-memory" && strings.Contains(words(d.Findings[0]), "Xmx") {
			t.Errorf("more heap was advised for the shuffle: %v", d.Failure.Lines)
		}
	}
}

func TestWhatHoldsALiveJobUp(t *testing.T) {
	now := start.Add(time.Hour)
	full, idle := &analyzer.QueueLoad{UsedMiB: 100, LimitMiB: 100}, &analyzer.QueueLoad{LimitMiB: 100}
	waiting := func(diagnostics string, queue *analyzer.QueueLoad, nodes int) *analyzer.Job {
		return &analyzer.Job{Engine: analyzer.Spark, State: analyzer.Waiting, Submit: now.Add(-time.Minute), User: "etl", Queue: "root.etl", Diagnostics: diagnostics,
			Live: analyzer.Live{Queue: queue, Nodes: &analyzer.NodeHealth{Active: nodes, Report: "node1: 1/1 local-dirs are bad"}}}
	}
	running := func(change func(last *analyzer.Task, j *analyzer.Job)) *analyzer.Job {
		return spec{maps: someMaps, change: func(j *analyzer.Job) {
			last := &j.Maps.Tasks[39]
			j.State, j.Finish, j.Maps.Completed, j.Maps.Running = analyzer.Running, time.Time{}, 39, 1
			last.State, last.Finish, last.Attempts = analyzer.Running, 0, []analyzer.Attempt{{Number: 2, State: analyzer.Running, Host: "node7"}}
			change(last, j)
		}}.job()
	}
	stuck := analyzer.Progress{Since: now.Add(-20 * time.Minute), Sampled: now}
	computing := stuck
	computing.Computing = true
	asIs := func(*analyzer.Task, *analyzer.Job) {}
	for _, c := range []struct {
		kind     analyzer.HoldKind
		job      *analyzer.Job
		progress analyzer.Progress
		kill     bool
		says     string
	}{
		{
			analyzer.HoldAMLimit,
			waiting("not yet activated. Queue's AM resource limit exceeded. Details : User AM Resource Limit of the queue = 1", idle, 3),
			analyzer.Progress{},
			false,
			"AM limit",
		},
		{
			analyzer.HoldUserLimit,
			waiting("not yet activated. User's AM resource limit exceeded.", idle, 3),
			analyzer.Progress{},
			false,
			"etl has reached the user limit",
		},
		{
			analyzer.HoldQueueFull,
			waiting("Application is Activated, waiting for resources to be assigned for AM.", full, 3),
			analyzer.Progress{},
			false,
			"root.etl is full",
		},
		{analyzer.HoldNoNode, waiting("Queue's AM resource limit exceeded", full, 0), analyzer.Progress{}, false, "local-dirs are bad"},
		{analyzer.HoldOneTask, running(asIs), analyzer.Progress{}, false, "map 39 on node7"},
		{analyzer.HoldOneTask, running(asIs), stuck, true, "mapred job -kill-task attempt_1_0001_m_000039_2"},
		{analyzer.HoldComputing, running(asIs), computing, true, "computing without reading or writing"},
		{analyzer.HoldFailing, running(func(last *analyzer.Task, _ *analyzer.Job) {
			last.Attempts = append([]analyzer.Attempt{
				{State: analyzer.Failed, Error: overContainer},
				{Number: 1, State: analyzer.Failed, Error: overContainer},
			}, last.Attempts...)
		}), analyzer.Progress{}, true, "outgrew its container"},
		{analyzer.HoldQueueFull, running(func(last *analyzer.Task, j *analyzer.Job) {
			last.State, j.Maps.Running, j.Maps.Pending, j.Live.Queue = analyzer.Waiting, 0, 1, full
		}), stuck, false, "waiting for containers"},
	} {
		d := engine(t).Diagnose(Facts{Job: c.job, Progress: c.progress, Now: now})
		if d.Hold == nil || d.Hold.Kind != c.kind || d.Outlook.Kill != c.kill || d.Outlook.Left != 0 {
			t.Errorf("%s: %+v, %+v", c.kind, d.Hold, d.Outlook)
			continue
		}
		wantAll(t, string(c.kind), d.Hold.Summary+d.Hold.Action+strings.Join(d.Outlook.Lines, " "), c.says)
	}
}

func TestTimeLeft(t *testing.T) {
	job := &analyzer.Job{Engine: analyzer.MapReduce, State: analyzer.Running, Start: start, Live: analyzer.Live{Progress: 0.55}}
	facts := Facts{Job: job, Now: start.Add(10 * time.Minute)}
	if o := engine(t).Diagnose(facts).Outlook; o.Left.Round(time.Second) != 9*time.Minute || !strings.Contains(o.Basis, "55% done") {
		t.Errorf("from progress: %+v", o)
	}
	facts.History = []analyzer.Run{{State: analyzer.Succeeded, Duration: 30 * time.Minute}}
	if o := engine(t).Diagnose(facts).Outlook; o.Left != 20*time.Minute {
		t.Errorf("from history: %+v", o)
	}
	job.Engine, facts.History = analyzer.Spark, nil
	if o := engine(t).Diagnose(facts).Outlook; o.Left != 0 {
		t.Errorf("Spark's progress says nothing: %+v", o)
	}
}
