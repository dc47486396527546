package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// The fixes for failures, in each engine's own settings.

var (
	physicalUse  = says(`([\d.]+) ?([KMGT])B of ([\d.]+) ?([KMGT])B physical`)
	virtualUse   = says(`([\d.]+) ?([KMGT])B of ([\d.]+) ?([KMGT])B virtual`)
	largestGiven = says(`max(?:ContainerCapability:|imum allowed allocation=) ?<memory:(\d+)|maxMemory=(\d+)|max threshold \((\d+) MB`)
	coresNamed   = says(`(?:vCores:|VirtualCores=) ?(\d+)`) // those asked for, and then the most allowed
	timedOutSecs = says(`(?:after|for|task timeout set:) (\d+) ?s`)
)

// usage reads YARN's "517.7 MB of 512 MB", in MiB.
func usage(pattern *regexp.Regexp, line string) (used, limit float64) {
	match := pattern.FindStringSubmatch(line)
	if match == nil {
		return 0, 0
	}
	size := func(number, unit string) float64 {
		value, _ := strconv.ParseFloat(number, 64)
		return value * float64(int64(1)<<(10*strings.Index("KMGT", strings.ToUpper(unit)))) / 1024
	}
	return size(match[1], match[2]), size(match[3], match[4])
}

// failingKinds is the kind of task that failed, or every kind that the job has when the text does not say.
func (in input) failingKinds(c clue) []analyzer.TaskKind {
	for _, text := range []string{c.ID, in.Job.Diagnostics, c.Error} {
		if task, ok := analyzer.FindTask(text); ok {
			return []analyzer.TaskKind{task.Kind}
		}
	}
	switch said := in.Job.Diagnostics + c.Error; {
	case strings.Contains(said, "REDUCE capability"), strings.Contains(said, "failedMaps:0"):
		return []analyzer.TaskKind{analyzer.Reduce}
	case strings.Contains(said, "MAP capability"), strings.Contains(said, "failedReduces:0"), in.Job.Reduces.Counted && in.Job.Reduces.Total == 0:
		return []analyzer.TaskKind{analyzer.Map}
	}
	return []analyzer.TaskKind{analyzer.Map, analyzer.Reduce}
}

// resize sets the failing tasks' containers, and says so.
func (in input) resize(c clue, f *analyzer.Failure, size func(kind analyzer.TaskKind) (container, heap int64)) {
	if in.Job.Engine == analyzer.Tez {
		container, heap := size(analyzer.Map)
		f.Settings = settings{"hive.tez.container.size": whole(container), "hive.tez.java.opts": fmt.Sprintf("-Xmx%dm", heap)}
		f.Action = fmt.Sprintf("Give Tez tasks containers of %s with a heap of %s", memory(container), memory(heap))
		return
	}
	f.Settings = settings{}
	var parts []string
	for _, kind := range in.failingKinds(c) {
		container, heap := size(kind)
		maps.Copy(f.Settings, in.sized(kind, container, heap))
		parts = append(parts, fmt.Sprintf("%ss containers of %s with a heap of %s", kind.Noun(), memory(container), memory(heap)))
	}
	f.Action = "Give " + strings.Join(parts, ", and ")
}

func fixContainerMemory(in input, c clue, f *analyzer.Failure) {
	used, limit := usage(physicalUse, c.line)
	if in.Job.Engine == analyzer.Spark {
		overhead := in.granted(max(1024, limit/4))
		f.Action, f.Settings = "Give executors "+memory(overhead)+" beside their heap, or more if they have that already", settings{"spark.executor.memoryOverhead": whole(overhead)}
		return
	}
	atMost := false
	in.resize(c, f, func(kind analyzer.TaskKind) (int64, int64) {
		current, _ := in.Job.Container(kind)
		old := cmp.Or(limit, float64(current), 1024)
		// YARN kills a task as it crosses the line, so what it had then is only a floor.
		container := min(in.granted(max(2*old, 1.25*used)), in.largestContainer())
		atMost = float64(container) <= old
		heap, known := in.Job.Heap(kind)
		if !known {
			heap = int64(0.75 * float64(container))
		}
		return container, min(heap, int64(0.75*float64(container)))
	})
	if atMost {
		f.Action += ". YARN allows no larger ones, so also hold less in memory"
	}
}

func fixVirtualMemory(in input, c clue, f *analyzer.Failure) {
	used, limit := usage(virtualUse, c.line)
	_, physical := usage(physicalUse, c.line)
	// The virtual limit is a fixed multiple of the container.
	container := min(in.granted(cmp.Or(physical, 1024)*max(1.25*used/cmp.Or(limit, 1), 1.5)), in.largestContainer())
	switch {
	case in.Job.Engine == analyzer.Spark:
		f.Action, f.Settings = "Give executors more memory beside their heap", settings{"spark.executor.memoryOverhead": whole(max(container-int64(physical), 512) + 512)}
	case inMaster.MatchString(c.Error):
		f.Action, f.Settings = "Give the application master a container of "+memory(container), settings{masterKeys(in.Job)[0]: whole(container)}
	default:
		in.resize(c, f, func(kind analyzer.TaskKind) (int64, int64) {
			heap, _ := in.Job.Heap(kind)
			return container, cmp.Or(heap, int64(heapShare*cmp.Or(physical, 1024))) // a larger heap would map more again
		})
	}
	f.Action += ", or ask the admins to turn yarn.nodemanager.vmem-check-enabled off"
}

func fixHeap(in input, c clue, f *analyzer.Failure) {
	if in.Job.Engine == analyzer.Spark {
		f.Action, f.Lines = "Double spark.executor.memory, or spark.driver.memory if the driver failed, or use more partitions", nil
		return
	}
	grew := true
	in.resize(c, f, func(kind analyzer.TaskKind) (container, heap int64) {
		container, heap, grew = in.doubledHeap(kind)
		// The sort buffer is one array, and has to fit with room to spare.
		if buffer := int64(in.Job.Settings.Number(sortMBKey, 0)); kind == analyzer.Map && heap < 2*buffer && in.forHeap(kind, 2*buffer) <= in.largestContainer() {
			container, heap = in.forHeap(kind, 2*buffer), 2*buffer
		}
		return container, heap
	})
	if !grew {
		f.Action, f.Settings = "Hold less in memory: the containers are as large as YARN allows", nil
	} else if _, known := in.Job.Container(analyzer.Map); !known && len(in.Job.Counters) == 0 {
		f.Action += ", or twice what they have if that is more"
	}
}

func fixShuffleMemory(in input, _ clue, f *analyzer.Failure) {
	const bufferKey, singleKey = "mapreduce.reduce.shuffle.input.buffer.percent", "mapreduce.reduce.shuffle.memory.limit.percent"
	half := func(key string, fallback float64) string {
		return strconv.FormatFloat(in.Job.Settings.Number(key, fallback)/2, 'g', 2, 64)
	}
	switch in.Job.Engine {
	case analyzer.Tez:
		f.Settings = settings{"tez.runtime.shuffle.fetch.buffer.percent": "0.45", "tez.runtime.shuffle.memory.limit.percent": "0.12"}
	case analyzer.Spark:
		f.Settings = settings{"spark.reducer.maxSizeInFlight": "24m"}
	default:
		f.Settings = settings{bufferKey: half(bufferKey, 0.7), singleKey: half(singleKey, 0.25)}
	}
}

// masterKeys returns the settings for the application master's container and JVM options.
func masterKeys(job *analyzer.Job) [2]string {
	if job.Engine == analyzer.Tez {
		return [2]string{"tez.am.resource.memory.mb", "tez.am.launch.cmd-opts"}
	}
	return [2]string{"yarn.app.mapreduce.am.resource.mb", "yarn.app.mapreduce.am.command-opts"}
}

func fixMasterMemory(in input, c clue, f *analyzer.Failure) {
	keys := masterKeys(in.Job)
	used, limit := usage(physicalUse, c.line)
	container := min(in.granted(max(2*cmp.Or(limit, in.Job.Settings.Number(keys[0], 1536)), 1.25*used, 1024)), in.largestContainer())
	heap := int64(0.75 * float64(container))
	f.Action = fmt.Sprintf("Give the application master a container of %s with a heap of %s", memory(container), memory(heap))
	f.Settings = settings{keys[0]: whole(container), keys[1]: withHeap(in.Job, keys[1], heap)}
	if in.Job.Engine == analyzer.Spark {
		f.Action = "Give the driver " + memory(container) + " in all"
		f.Settings = settings{"spark.driver.memory": whole(heap) + "m", "spark.driver.memoryOverhead": whole(container - heap)}
	}
}

func fixTooLarge(in input, c clue, f *analyzer.Failure) {
	largest := int64(in.Job.Settings.Number("yarn.scheduler.maximum-allocation-mb", 0))
	if match := largestGiven.FindStringSubmatch(c.Error); match != nil {
		largest, _ = strconv.ParseInt(cmp.Or(match[1:]...), 10, 64)
	}
	var cores []int
	for _, match := range coresNamed.FindAllStringSubmatch(c.Error, 2) {
		n, _ := strconv.Atoi(match[1])
		cores = append(cores, n)
	}
	// The ResourceManager itself refuses only the first container, which is the master's.
	master := in.Job.Engine != analyzer.Spark && c.ID == "" && in.Job.Start.IsZero() && strings.Contains(c.line, "Invalid resource request")
	switch {
	case len(cores) == 2 && cores[0] > cores[1]:
		f.Action, f.Settings = fmt.Sprintf("Ask for at most %d virtual cores in each container", cores[1]), settings{}
		for _, key := range in.coreKeys(c, master) {
			f.Settings[key] = whole(cores[1])
		}
	case largest == 0:
	case strings.Contains(strings.ToLower(c.line), "type=[vcores]") || strings.Contains(c.line, "virtual cores"):
		f.Action = "Ask for fewer virtual cores in each container" // the text is cut before the most allowed
	case master:
		keys := masterKeys(in.Job)
		f.Action = "Keep the application master's container within " + memory(largest)
		f.Settings = settings{keys[0]: whole(largest), keys[1]: withHeap(in.Job, keys[1], int64(heapShare*float64(largest)))}
	case in.Job.Engine == analyzer.Spark:
		f.Action, f.Settings = "Keep an executor, with its overhead, within "+memory(largest), settings{"spark.executor.memory": whole(largest-max(largest/10, 384)) + "m"}
	default:
		in.resize(c, f, func(analyzer.TaskKind) (int64, int64) { return largest, int64(heapShare * float64(largest)) })
	}
}

func (in input) coreKeys(c clue, master bool) (keys []string) {
	switch {
	case in.Job.Engine == analyzer.Spark:
		return []string{"spark.executor.cores"}
	case in.Job.Engine == analyzer.Tez && master:
		return []string{"tez.am.resource.cpu.vcores"}
	case in.Job.Engine == analyzer.Tez:
		return []string{"hive.tez.cpu.vcores"}
	case master:
		return []string{"yarn.app.mapreduce.am.resource.cpu-vcores"}
	}
	for _, kind := range in.failingKinds(c) {
		keys = append(keys, kind.CoresKey())
	}
	return keys
}

func fixTimeout(in input, c clue, f *analyzer.Failure) {
	current := int64(in.Job.Settings.Number("mapreduce.task.timeout", 600_000)) / 1000
	if match := timedOutSecs.FindStringSubmatch(c.line); match != nil {
		current, _ = strconv.ParseInt(match[1], 10, 32)
	}
	seconds := max(3*current, 600)
	f.Action = fmt.Sprintf("Allow %d minutes of silence, or report progress from the slow step; if a call hangs, give it a time-out", seconds/60)
	switch in.Job.Engine {
	case analyzer.Tez:
		f.Settings = settings{"tez.task.timeout-ms": whole(seconds * 1000), "tez.task.progress.stuck.interval-ms": whole(seconds * 1000)}
	case analyzer.Spark:
		f.Settings = settings{"spark.network.timeout": whole(seconds) + "s"}
	default:
		f.Settings = settings{"mapreduce.task.timeout": whole(seconds * 1000)}
	}
}

func fixDiskFull(in input, c clue, f *analyzer.Failure) {
	const compressKey = "mapreduce.map.output.compress"
	if c.Host != "" {
		f.Summary = "a disk is full, as seen from " + c.Host
	}
	if in.Job.Engine != analyzer.MapReduce || in.Job.Settings.Is(compressKey, true) || strings.Contains(c.line, "excluded") {
		f.Action = "Tell the cluster's admins"
		return
	}
	f.Settings = settings{compressKey: "true", compressKey + ".codec": snappy}
}

func fixToken(in input, _ clue, f *analyzer.Failure) {
	switch in.Job.Engine {
	case analyzer.Spark:
		f.Action = "Submit it with --principal and --keytab, so that Spark renews its tokens"
	case analyzer.MapReduce:
		f.Settings = settings{"mapreduce.job.complete.cancel.delegation.tokens": "false"}
	}
}

func fixClasspath(in input, _ clue, f *analyzer.Failure) {
	how := "-libjars"
	switch {
	case in.Job.Engine == analyzer.Spark:
		how = "--jars"
	case in.Job.Tool == analyzer.Hive, in.Job.Engine == analyzer.Tez:
		how = "ADD JAR"
	case in.Job.Tool == analyzer.Pig:
		how = "REGISTER"
	}
	f.Action = "Ship the jar that holds it with " + how + ", built for the cluster's versions"
}
