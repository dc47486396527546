package rules

import (
	"regexp"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	causeUnknown = "unknown"
	causeKilled  = "killed"
)

// cause is one reason for which jobs fail.
type cause struct {
	id              string
	shows           *regexp.Regexp // the line that proves it
	also            *regexp.Regexp // which the same error must also hold
	summary, action string
	fix             func(in input, c clue, f *analyzer.Failure) // sharpens the words, and adds settings

	admin      bool // only an admin can fix it
	inLog      bool // the rest of the story is in the task's log
	secondHand bool // another task's failure often lies behind it
	deepest    bool // the last matching line is the root
	kills      bool // Hadoop reports it as a kill, not a failure
}

func says(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) }

const (
	overPhysical = `beyond (the ')?physical'? memory limit|exceeding (physical )?memory limits`
	overVirtual  = `beyond (the ')?virtual'? memory limit`
	outOfHeap    = `Java heap space|GC overhead limit exceeded|Requested array size exceeds|Halting due to Out Of Memory`
)

var (
	inMaster = says(`AM Container for appattempt|ApplicationMaster.{0,40}exit|MRAppMaster|DAGAppMaster`)
	killedBy = says(`received from ([\w.@/-]+)|killed by user ([\w.@/-]*\w)`)
)

// causes is in order of depth: where an error shows several, the first is the root.
// Exit code 143 is nowhere in it, since that only says that the container was told to stop.
var causes = []cause{
	{id: "container-too-large", shows: says(`capability (required )?is more than the supported max|Invalid resource request.{0,200}(greater than max|> max)|is above the max threshold`), kills: true,
		summary: "it asks for a larger container than YARN hands out", action: "Ask for a smaller container", fix: fixTooLarge},
	{id: "am-memory", shows: says(overPhysical + `|` + outOfHeap), also: inMaster,
		summary: "its application master ran out of memory", fix: fixMasterMemory},
	{id: "quota", shows: says(`QuotaExceededException|quota .{0,200}is exceeded|Disk quota exceeded|cluster storage capacity was exceeded`), deepest: true,
		summary: "it went over a quota", action: "Delete old files under that path, or ask the admins for a larger quota"},
	{id: "quota", shows: says(`too much (data in local scratch dir|write to local file system)|is logging beyond the container`),
		summary: "a task wrote more to its node's disk than it may", action: "Write less from each task: use more tasks, compress map output, or log less"},
	{id: "disk-full", shows: says(`No space left on device|Could not find any valid local directory|No space available in any of the local|(local|log)-dirs (are bad|usable space)|only be (replicated|written) to 0 .* (no|0) node\(s\) are excluded`), admin: true,
		summary: "a disk is full", action: "Tell the cluster's admins, and write less by compressing map output", fix: fixDiskFull},
	{id: "shuffle-memory", shows: says(`OutOfMemoryError|` + outOfHeap), also: says(`ShuffleError|error in shuffle|InMemoryMapOutput|BoundedByteArrayOutputStream`),
		summary: "reducers ran out of memory while fetching map output", action: "Give the shuffle a smaller share of the heap; a larger heap would only grow the buffer with it", fix: fixShuffleMemory},
	{id: "heap", shows: says(outOfHeap), also: says(`Exception in thread "main"(?s:.*)(JobSubmitter|getSplits|RunJar)`),
		summary: "the program that submits it ran out of heap", action: "Raise -Xmx in HADOOP_CLIENT_OPTS where it is submitted; the tasks' settings do not apply there"},
	{id: "jvm-memory", shows: says(`unable to create (new )?native thread`), deepest: true,
		summary: "a task could not start another thread", action: "Close what leaks threads, or ask the admins to raise the user's process limit (ulimit -u); more heap will not help"},
	{id: "jvm-memory", shows: says(`(OutOfMemory)?Error: (Metaspace|PermGen space|Compressed class space)`), deepest: true,
		summary: "a task ran out of room for classes", action: "Raise -XX:MaxMetaspaceSize (on Java 7, -XX:MaxPermSize) in its JVM options, and its container by as much; more heap will not help"},
	{id: "jvm-memory", shows: says(`Direct buffer memory`), deepest: true,
		summary: "a task ran out of direct memory", action: "Raise -XX:MaxDirectMemorySize in its JVM options, and its container by as much"},
	{id: "heap", shows: says(outOfHeap + `|MapJoinMemoryExhaustion`), deepest: true, summary: "a task ran out of heap", fix: fixHeap},
	{id: "container-memory", shows: says(overPhysical), summary: "a task outgrew its container, and YARN killed it", fix: fixContainerMemory},
	{id: "virtual-memory", shows: says(overVirtual), summary: "a task went over its container's virtual memory limit, and YARN killed it", fix: fixVirtualMemory},
	{id: "token-expired", shows: says(`token .{0,300}(is expired|has expired|can't be found in cache)|InvalidToken|Failed to renew token|Ticket expired|Failed to find any Kerberos tgt`), deepest: true,
		summary: "its Kerberos ticket or delegation token ran out", action: "Log in from a keytab before submitting; if one job launches others, keep its tokens alive", fix: fixToken},
	{id: "permission", shows: says(`Permission denied|AccessControlException|AccessDenied|cannot submit applications to queue|does not have (permission|privilege)`), deepest: true,
		summary: "it was denied access", action: "Give its user access to what that line names, or run it as a user who has it"},
	{id: "queue-refused", shows: says(`to unknown queue|to non-leaf queue|is not a leaf queue|Queue \S+ (is STOPPED|already has \d+ applications)`),
		summary: "its queue would not take it", action: "Submit it to a leaf queue that is open; hjob queues lists them"},
	{id: "output-exists", shows: says(`Output directory \S+ already exists`),
		summary: "its output folder already exists", action: "Delete the folder, or write to another"},
	{id: "too-many-splits", shows: says(`Split metadata size exceeded`),
		summary: "it has more splits than its master will read", action: "Read fewer, larger splits, or set mapreduce.job.split.metainfo.maxsize to -1"},
	{id: "class-not-found", shows: says(`Could not find or load main class \S*(MRAppMaster|YarnChild)`), admin: true,
		summary: "the nodes cannot find MapReduce's own classes", action: "Ask the admins to set HADOOP_MAPRED_HOME in yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env, or to mend mapreduce.application.classpath"},
	{id: "class-not-found", shows: says(`ClassNotFoundException|NoClassDefFoundError|Could not find or load main class|NoSuchMethodError|UnsupportedClassVersionError`), deepest: true,
		summary: "a class is missing from its tasks, or is the wrong version", fix: fixClasspath},
	{id: "counter-limit", shows: says(`Too many counter`), summary: "it has more counters than the cluster allows", action: "Use fewer counters: never make one for each key or file"},
	{id: "container-launch", shows: says(`auxService:\S+ does not exist`), admin: true,
		summary: "the NodeManagers have no shuffle service", action: "Ask the admins to add mapreduce_shuffle to yarn.nodemanager.aux-services, and restart the NodeManagers"},
	{id: "streaming-exit", shows: says(`Cannot run program`), also: says(`streaming|PipeMapRed|configuration exception|ScriptOperator`),
		summary: "its streaming program could not be started", action: "Check the program's name and first line, that it is on every node, and that -files ships it"},
	{id: "streaming-exit", shows: says(`subprocess (failed|exited) with code|trying to close the Operator running your custom script|Python worker exited`), inLog: true,
		summary: "its streaming program exited with an error", action: "Read the program's standard error in the attempt's log"},
	{id: "hdfs-write", shows: says(`could only be (replicated|written) to \d+|All datanodes .* are bad|Unable to create new block`), deepest: true, admin: true,
		summary: "no DataNode would take its output", action: "Ask the admins to check that the target's DataNodes are up, have space, and can be reached from the task's node"},
	{id: "missing-file", shows: says(`FileNotFoundException|Input path does not exist|Path does not exist|BlockMissingException`), deepest: true,
		summary: "a file that it needs is missing", action: "Check that the file exists, and that nothing replaces it while the job runs"},
	{id: "task-timeout", shows: says(`Timed out after \d+ secs|task(TimedOut|Stuck): true|failed to report status for \d+ seconds|appears to make no progress|heartbeat timed out`), secondHand: true,
		summary: "a task went silent for too long", fix: fixTimeout},
	{id: "shuffle-fetch", shows: says(`error in shuffle|Too many fetch.?failures|MAX_FAILED_UNIQUE_FETCHES|FetchFailedException`), secondHand: true, deepest: true, admin: true,
		summary: "reducers could not fetch map output", action: "Ask the admins to check the NodeManagers that ran the maps: their shuffle service, disks and host names"},
	{id: "container-launch", shows: says(`Container launch failed|Failed to download resource|changed on src filesystem`), admin: true,
		summary: "its containers could not be started", action: "Show that line to the cluster's admins"},
	{id: "node-lost", shows: says(`on a \*lost\* node|on unusable node`), admin: true, secondHand: true,
		summary: "a node was lost under it", action: "Run it again, and tell the admins if that repeats"},
	{id: "service-down", shows: says(`SafeModeException|Name node is in safe mode`), admin: true,
		summary: "HDFS is in safe mode", action: "Run it again when the NameNode has left safe mode, and tell the admins if it stays there"},
	{id: "service-down", shows: says(`Connection refused|NoRouteToHostException|UnknownHostException|ConnectTimeoutException|Communications link failure`),
		summary: "a server that it needs could not be reached", action: "Check that the server is up, and that its address is right and can be reached from the cluster's nodes"},
	{id: "user-code", shows: says(`^(Error: |Caused by: |FATAL |User class threw exception: ).*(Exception|Error)\b|^([a-z]\w*\.)+[\w$]*(Exception|Error)\b|^Error: \S`), deepest: true, inLog: true,
		summary: "its code threw an exception", action: "Fix the code, or the record that it could not handle"},
	{id: "container-memory", shows: says(`exit ?code( is|:)? 137`), secondHand: true,
		summary: "a task was killed outright, most likely by the kernel for using too much memory", fix: fixContainerMemory},
	{id: causeKilled, shows: says(`Kill job \S+ received|killed by user|Job received Kill`)},
}
