package errtree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// certain is what is an error at whatever level it is logged.
var certain = []string{
	"beyond physical memory", "beyond virtual memory", "beyond the 'physical'", "beyond the 'virtual'",
	"exceeding memory limits", "exceeding physical memory", "exceeding virtual memory", "java heap space",
	"gc overhead limit", "insufficient memory for the java", "no space left on device",
	"too large frame", "capability required is more than", "is bigger than spark.driver.maxresultsize",
}

var certainties = newPhrases(certain...)

// statements make a line an error although it names no exception.
var statements = gradedPhrases(map[Standing][]string{
	Thrown: slices.Concat(certain, []string{
		// The JVM, at its start or its death.
		"could not find or load main class", "could not reserve enough space", "invalid maximum heap size",
		"invalid initial heap size", "unrecognized vm option", "unrecognized option: ", "initial heap size set to a larger",
		"error occurred during initialization of vm", "a fatal error has been detected by the java",
		"unable to access jarfile", "error opening zip file", "halting due to out of memory", "java_home is not set",
		"os::commit_memory", "outofmemoryerror: ", "java.lang.outofmemory", "unsupported major.minor",

		// Shells and interpreters.
		": no such file or directory", ": command not found", ": permission denied", ": bad interpreter",
		": bad substitution", "syntax error near unexpected", "cannot execute binary file", "argument list too long",
		"error while loading shared libraries", "segmentation fault", "no module named", "can't open file",
		"error from python worker", "fatal python error", "exec format error",

		// YARN.
		"container launch failed", "invalid resource request", "above the max threshold", "is banned",
		"is not whitelisted", "no space available in any", "any valid local directory", "to unknown queue",
		"to non-leaf queue", "cannot submit applications to", "failed to download resource", "changed on src filesystem",
		"application is killed by resourcemanager", "is logging beyond the container", "killed by user",
		"kill job job_", "application killed by", "cannot initialize cluster",

		// HDFS and logins.
		"could only be replicated", "could only be written to", "permission denied: user=", "quota is exceeded",
		"diskspace quota of", "namespace quota (", "disk quota exceeded", "can't be found in cache", "token is expired",
		"token has expired", "no valid credentials provided", "name node is in safe mode", "input path does not exist",
		"failed on connection exception",

		// MapReduce, Hive and Spark.
		"timed out after", "failed to report status", "[fatal error]", "job commit failed", "job setup failed",
		"failed: semanticexception", "failed: parseexception",
		"too many counters", "split metadata size exceeded", "initial job has not accepted any resources",
	}),
	Symptom: {
		"executorlostfailure", "lost executor", "executor heartbeat timed out", "too many fetch",
		"fetch failure", "error in shuffle",
		"max_failed_unique_fetches", "container released on", "container preempted", "on unusable node",
		"exit code is 137", "exit code 137", "exit status: 137", "exitcode: 137", "max number of executor failures",
		"could not create the java virtual machine", "hive runtime error", "fetchfailed(",
		"container marked as failed", "container from a bad node", "applicationmaster for attempt",
	},
	Exit: {
		failedStart,
		"am container for", "exception from container-launch", "subprocess failed with code",
		"subprocess exited with error code", "failing oozie launcher", "launcher error, reason",
		"exitcodeexception exitcode",
		"user application exited with", "final app status: failed", "finished with diagnostics set to [container failed",
	},
	Consequence: {
		"container killed on request", "container killed by the applicationmaster", "container exited with a non-zero",
		"other_vertex_failure", "received signal term", "received kill signal", "driver commanded a shutdown",
		"yarn application has already", "yarn application has exited unexpectedly",
	},
	Closing: {
		"job failed as tasks failed", "task failed task_", "vertex failed, ", "vertex did not succeed",
		"dag did not succeed", "dag failed due to", "times; aborting job", "execution failed with exit status",
		"streaming command failed", "streaming job failed", "job not successful", "intercepting system.exit",
		"status : failed", "failed with state failed",
	},
})

// exitHints make a line an error, but take nothing from an exception whose message has them.
var exitHints = newPhrases(
	"exit code 1", "exit code: 1", "exit code is 1", "exitcode: 1", "exitcode: -", "exit status 1", "exit status: 1",
	"exit status: -",
)

// messages lower the standing of an error, but do not make a line one.
var messages = gradedPhrases(map[Standing][]string{
	Symptom: {
		"missing an output location for shuffle", "python worker exited unexpectedly", "broken pipe", "stream closed",
		"connection reset", "futures timed out after [100000 milli", "cannot receive any reply", "error sending message",
		"java gateway process exited", "answer from java side is empty", "trying to connect to the java server",
		"session has already shutdown", "tezsession has already shutdown", "could not initialize class",
		"error while sending", "error while receiving", "unable to instantiate org.apache.hadoop.hive",
		"no columns to generate for classwriter", "spark job failed because of out of memory",
	},
	Exit: {"returned non-zero exit status", "user did not initialize spark context"},
	Consequence: {
		"sparkcontext was shut down", "sparkcontext has been shutdown", "stopped sparkcontext", "filesystem closed",
		"sparkcontext already stopped", "rpcenv already stopped", "could not find coarsegrainedscheduler",
		"sparklistenerbus has already stopped", "livelistenerbus is stopped", "shutdown in progress", "stage cancelled",
		"cancelled as part of cancellation", "cancelled because", "can only call getservlethandlers",
		"spark context stopped while waiting", "failed to send rpc", "requests outstanding when connection",
		"before the am has registered", "sending requestexecutors", "executor self-exiting", "driver disassociated",
		"taskkilled (", "sleep interrupted", "exception while deleting", "sparkenv has been stopped",
	},
	Closing: {
		"finished with failed status", "intercepted system.exit", "bash command failed", "cannot execute: spark-submit",
		"please check failed map task logs", "unable to open iterator for alias", "map reduce job(s) failed",
		"distcp failure: job", "an error occurred while calling", "exception thrown in awaitresult",
		"task failed while writing rows", "a fatal exception has occurred", "a jni error has occurred",
		"an exception was thrown from", "exception in task ", "error initializing sparkcontext",
		"error in configuring object", "spark job failed during runtime",
		"error during job, obtaining", "task failed with exception", "aborting task", "aborting job",
	},
})

// onlyFailure is a whole message that says no more than that something failed.
var onlyFailure = regexp.MustCompile(`(?i)^(?:` + strings.Join([]string{
	`(?:error during \w+:\s*)?(?:\w+ )?(?:job |task |import |export )?(?:has )?(?:failed|aborted)`,
	`(?:error during \w+|(?:uncaught )?exception(?: encountered)?|unexpected error)`,
	`(?:failed: )?execution error, return code -?\d+ from [\w.]+(?: \(state=\w+,code=-?\d+\))?`,
	`error while \w+ statement`,
	`ended job = \w+ with errors`,
	`job aborted due to stage failure:(?: task \S+ in stage \S+ failed \d+ times,?(?: most recent failure)?)?`,
	`lost task \S+ in stage \S+ \(tid[^)]*\)(?: \([^)]*\))?`,
	`taskattempt \d+ (?:failed|killed)(?:, info=\[)?`,
}, "|") + `)[\s.!:,]*$`)

func saysOnlyThatItFailed(message string) bool {
	const longest = 200
	return len(message) <= longest && onlyFailure.MatchString(message)
}

var (
	// errorStarts are how programs start a line that says what went wrong, in words of their own.
	errorStarts = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:Error|FAILED|Fatal error|Error in query|Error in SQL statement): \S`,
		`Error in .* : `,                // R
		`ERROR \d{3,4}: `,               // Pig
		`(?:JA\d{3}|E\d{4}|EL_ERROR): `, // Oozie
		`Job aborted due to stage failure`,
		`Lost task \d`,
		`TaskAttempt \d+ failed`,
		`Exception in thread "`,
		`Failed with exception `,
		`\[[A-Z]+(?:[_.][A-Z]+)+\] \S`, // Spark's error conditions
		`(?:/usr)?/bin/(?:ba)?sh: \S`,
		`[./]\S*: line \d+: \S`, // a shell script
		`错误: \S`,                // the JVM's "Error:" in Chinese
		`<console>:\d+: error: `,
		`kinit: \S`,
	}, "|") + `)`)
	// errorStartBytes are those that a match of errorStarts can start with. Testing them first saves running it.
	errorStartBytes = "EFJLTk[</.错"
)

func startsAsError(text string) bool {
	mayStart := text != "" && strings.IndexByte(errorStartBytes, text[0]) >= 0
	return mayStart && errorStarts.MatchString(scan.FirstBytes(text, 2*shortLookahead))
}

// typeStandings holds the types that say little, whatever their message.
var typeStandings = map[string]Standing{
	"InterruptedException":       Consequence,
	"InterruptedIOException":     Consequence,
	"ClosedByInterruptException": Consequence,
	"ClosedChannelException":     Consequence,
	"TaskKilledException":        Consequence,
	"RejectedExecutionException": Consequence,
	"RpcEnvStoppedException":     Consequence,
	"CancellationException":      Consequence,
	"KeyboardInterrupt":          Consequence,
	"BrokenPipeError":            Consequence,
	"SparkUserAppException":      Exit,
	"StepFailedException":        Exit,
	"SystemExit":                 Exit,
}

var (
	// bareWrappers only carry another error. Without a message, they have lost it.
	bareWrappers = []string{
		"InvocationTargetException", "UndeclaredThrowableException", "ExecutionException", "ExceptionInInitializerError",
		"PythonException", "Py4JJavaError", "SparkException", "HiveException", "RemoteException",
	}

	brokenConnections = []string{
		"IOException", "EOFException", "ConnectException", "AnnotatedConnectException", "SocketException",
		"FetchFailedException", "ConnectionRefusedError", "ExecutorDeadException", "IndexError",
	}
	lostPeers = newPhrases(
		"FetchFailedException", "python worker exited", "Py4JNetworkError", "error in shuffle", "block fetch",
		"outstanding blocks", "failed to get block",
	)

	// lastWords come before the error that ended a job or a process.
	lastWords = newPhrases(
		`exception in thread "main`, "user class threw exception", "job aborted", "failed: execution error",
		"error while processing statement", "error while compiling statement", "failed: semanticexception",
		"failed: parseexception", "vertex failed, ", "am container for", "failed with state", "exception running child",
		"error running child", "error starting mrappmaster", "error initializing sparkcontext", "final app status: failed",
		"application diagnostics message", "job submission failed", "error launching job", "import failed", "export failed",
		"got exception running sqoop", "encountered ioexception running", "[fatal error]", "error in query",
		"an error occurred while calling", "an exception was thrown from",
	)

	// taskFailures come before an error that ended a task, which engines log at a low level.
	taskFailures = newPhrases(
		"lost task ", "diagnostics report from", "status : failed", "taskattempt ", "task: attempt_", "job_local",
		"container marked as failed", "container from a bad node", "encountered an error while executing task",
	)

	retries = newPhrases(
		"retrying", "will retry", "trying to fail over", "trying to failover", "failing over to", "will try again",
		"add to deadnodes and continue", "attempting reconnect", "attempting to reconnect", "abandoning bp-",
		"exception in createblockoutputstream", "is not supported in state standby", "attempting port", "ignoring",
		"ignored", "falling back", "will be retried",
	)

	harmless = newPhrases(
		"winutils", "hadoop_home and hadoop.home.dir are unset", "hadoop_home or hadoop.home.dir are not set",
		"native-hadoop library", "no hadoop in java.library.path", "statuslogger", "no log4j2 configuration",
		"failed to get database global_temp", "failed to get database default", "illegal reflective access",
		"short-circuit local reads", "setfile(null,true)", "terminal initialization failed",
		"could not load native gpl", "failed to load implementation from", "jersey/api/client/config/clientconfig is",
		"failed to load class \"org.slf4j", "libtinfo", "failed to access metastore. this class should",
		"hbase.util.getjavaproperty",
	)
	harmlessCalls = []string{"DataStreamer.closeResponder", "FileAppender.setFile", "Shell.checkHadoopHome"}
)
