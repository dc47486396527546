package console

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// group is a group of counters, as far as the reader tells them apart.
type group int

const (
	otherGroup group = iota // the job's own, or unknown
	fileSystemGroup
	jobGroup
	taskGroup
	shuffleGroup
	inputGroup
	outputGroup
	collectorGroup

	groupCount
)

var headings = []struct {
	text  string
	group group
}{
	{text: "File System Counters", group: fileSystemGroup},
	{text: "FileSystemCounters", group: fileSystemGroup},
	{text: "Job Counters", group: jobGroup},
	{text: "Map-Reduce Framework", group: taskGroup},
	{text: "Shuffle Errors", group: shuffleGroup},
	{text: "File Input Format Counters", group: inputGroup},
	{text: "File Output Format Counters", group: outputGroup},
	{text: analyzer.CollectorGroup, group: collectorGroup},
}

type counterName struct {
	name  string
	group group
}

// These map what the console prints to a counter's name.
var (
	taskLabels = map[string]string{
		"Map input records":                   "MAP_INPUT_RECORDS",
		"Map input bytes":                     "MAP_INPUT_BYTES",
		"Map output records":                  "MAP_OUTPUT_RECORDS",
		"Map output bytes":                    "MAP_OUTPUT_BYTES",
		"Map output materialized bytes":       "MAP_OUTPUT_MATERIALIZED_BYTES",
		"Map skipped records":                 "MAP_SKIPPED_RECORDS",
		"Input split bytes":                   "SPLIT_RAW_BYTES",
		"Combine input records":               "COMBINE_INPUT_RECORDS",
		"Combine output records":              "COMBINE_OUTPUT_RECORDS",
		"Reduce input groups":                 "REDUCE_INPUT_GROUPS",
		"Reduce shuffle bytes":                "REDUCE_SHUFFLE_BYTES",
		"Reduce input records":                "REDUCE_INPUT_RECORDS",
		"Reduce output records":               "REDUCE_OUTPUT_RECORDS",
		"Reduce skipped records":              "REDUCE_SKIPPED_RECORDS",
		"Reduce skipped groups":               "REDUCE_SKIPPED_GROUPS",
		"Spilled Records":                     "SPILLED_RECORDS",
		"Shuffled Maps":                       "SHUFFLED_MAPS",
		"Failed Shuffles":                     "FAILED_SHUFFLE",
		"Merged Map outputs":                  "MERGED_MAP_OUTPUTS",
		"GC time elapsed (ms)":                "GC_TIME_MILLIS",
		"CPU time spent (ms)":                 "CPU_MILLISECONDS",
		"Physical memory (bytes) snapshot":    "PHYSICAL_MEMORY_BYTES",
		"Virtual memory (bytes) snapshot":     "VIRTUAL_MEMORY_BYTES",
		"Total committed heap usage (bytes)":  "COMMITTED_HEAP_BYTES",
		"Peak Map Physical memory (bytes)":    "MAP_PHYSICAL_MEMORY_BYTES_MAX",
		"Peak Map Virtual memory (bytes)":     "MAP_VIRTUAL_MEMORY_BYTES_MAX",
		"Peak Reduce Physical memory (bytes)": "REDUCE_PHYSICAL_MEMORY_BYTES_MAX",
		"Peak Reduce Virtual memory (bytes)":  "REDUCE_VIRTUAL_MEMORY_BYTES_MAX",
	}

	jobLabels = map[string]string{
		"Data-local map tasks":                  "DATA_LOCAL_MAPS",
		"Rack-local map tasks":                  "RACK_LOCAL_MAPS",
		"Other local map tasks":                 "OTHER_LOCAL_MAPS",
		"Tasks that have been asked to preempt": "TASKS_REQ_PREEMPT",
		"Number of checkpoints reported":        "CHECKPOINTS",
		"Total amount of bytes in checkpoints":  "CHECKPOINT_BYTES",
		"Total time spent checkpointing (ms)":   "CHECKPOINT_TIME",
	}

	// Each of these comes for maps and for reducers. %s is "map" or "reduce", and the name gets an ending to match.
	phaseLabels = map[string]string{
		"Launched %s tasks":                                              "TOTAL_LAUNCHED",
		"Failed %s tasks":                                                "NUM_FAILED",
		"Killed %s tasks":                                                "NUM_KILLED",
		"Total time spent by all %s tasks (ms)":                          "MILLIS",
		"Total time spent by all %ss in occupied slots (ms)":             "SLOTS_MILLIS",
		"Total time spent by all %ss waiting after reserving slots (ms)": "FALLOW_SLOTS_MILLIS",
		"Total vcore-milliseconds taken by all %s tasks":                 "VCORES_MILLIS",
		"Total megabyte-milliseconds taken by all %s tasks":              "MB_MILLIS",
		// Older versions print "seconds" for the same milliseconds.
		"Total vcore-seconds taken by all %s tasks":    "VCORES_MILLIS",
		"Total megabyte-seconds taken by all %s tasks": "MB_MILLIS",
	}

	// These follow "HDFS: Number of", or the like for another file system.
	fileSystemLabels = map[string]string{
		"bytes read":               "BYTES_READ",
		"bytes written":            "BYTES_WRITTEN",
		"bytes read erasure-coded": "BYTES_READ_EC",
		"read operations":          "READ_OPS",
		"large read operations":    "LARGE_READ_OPS",
		"write operations":         "WRITE_OPS",
	}
)

// These have no label, and are printed by name.
var (
	uberCounters = []string{
		"TOTAL_LAUNCHED_UBERTASKS", "NUM_UBER_SUBMAPS", "NUM_UBER_SUBREDUCES", "NUM_FAILED_UBERTASKS",
	}
	shuffleCounters = []string{"BAD_ID", "CONNECTION", "IO_ERROR", "WRONG_LENGTH", "WRONG_MAP", "WRONG_REDUCE"}
)

// byLabel finds one of Hadoop's counters by its label or by its name, since any may be printed by name.
var byLabel = indexLabels()

func indexLabels() map[string]counterName {
	index := map[string]counterName{}
	add := func(g group, label, name string) {
		index[label] = counterName{name: name, group: g}
		index[name] = counterName{name: name, group: g}
	}
	for label, name := range taskLabels {
		add(taskGroup, label, name)
	}
	for label, name := range jobLabels {
		add(jobGroup, label, name)
	}
	for label, name := range phaseLabels {
		for _, kind := range taskKinds {
			add(jobGroup, fmt.Sprintf(label, kind), kind.Counter(name))
		}
	}
	for _, name := range uberCounters {
		add(jobGroup, name, name)
	}
	for _, name := range shuffleCounters {
		add(shuffleGroup, name, name)
	}
	add(inputGroup, "Bytes Read", "BYTES_READ")
	add(outputGroup, "Bytes Written", "BYTES_WRITTEN")
	return index
}

var (
	fileSystemLabel = regexp.MustCompile(`^([A-Z][A-Z\d]*): Number of (.+)$`)
	fileSystemName  = regexp.MustCompile(`^[A-Z][A-Z\d]*_(?:BYTES_READ|BYTES_WRITTEN|(?:LARGE_)?READ_OPS|WRITE_OPS)$`)
	collectorName   = regexp.MustCompile(`^HJOB_\S+$`)
)

func counterLabelled(label string) (counterName, bool) {
	if known, ok := byLabel[label]; ok {
		return known, true
	}
	if match := fileSystemLabel.FindStringSubmatch(label); match != nil {
		scheme := match[1]
		statistic := match[2]
		if name, ok := fileSystemLabels[statistic]; ok {
			return counterName{name: scheme + "_" + name, group: fileSystemGroup}, true
		}
	}
	if collectorName.MatchString(label) {
		return counterName{name: label, group: collectorGroup}, true
	}
	return counterName{name: label, group: fileSystemGroup}, fileSystemName.MatchString(label)
}

// findCounter looks for the longest label that ends text, since a prefix that was not recognized may come before it.
func findCounter(text string) (c counterName, label string, ok bool) {
	const (
		mostLabelBytes = 200
		mostLabelWords = 12
	)
	words := strings.Fields(scan.LastBytes(text, mostLabelBytes))
	for i := max(len(words)-mostLabelWords, 0); i < len(words); i++ {
		label = strings.Join(words[i:], " ")
		if known, isKnown := counterLabelled(label); isKnown {
			return known, label, true
		}
	}
	return counterName{}, "", false
}
