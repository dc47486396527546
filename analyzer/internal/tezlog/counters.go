package tezlog

import (
	"strings"

	"github.com/go-faster/jx"

	"github.com/hjob-project/hjob/analyzer"
)

// hiveCounters are those of Hive's that are kept. Hive ends all but the last with a vertex's name, which is dropped.
var hiveCounters = []string{"RECORDS_IN", "INPUT_FILES", "RAW_INPUT_SPLITS", "GROUPED_INPUT_SPLITS", "CREATED_FILES"}

// AddCounter adds one of Tez's or Hive's counters to counters, under its own name. It leaves out a program's own
// groups, and those that repeat a task's counters for each of its inputs and outputs.
func AddCounter(counters analyzer.Counters, group, name string, value int64) {
	const mostCounters = 500
	if value < 0 || len(counters) >= mostCounters {
		return
	}
	switch strings.TrimPrefix(group, "org.apache.tez.common.counters.") {
	case "DAGCounter", "TaskCounter", "FileSystemCounter", analyzer.CollectorGroup:
		counters[name] += value
	case "HIVE", "org.apache.hadoop.hive.ql.exec.tez.HiveInputCounters":
		for _, kept := range hiveCounters {
			rest, hasPrefix := strings.CutPrefix(name, kept)
			if hasPrefix && (rest == "" || rest[0] == '_') {
				counters[kept] += value
			}
		}
	}
}

// hadoopNames has Hadoop's or hjob's name for each of Tez's counters that has another there.
var hadoopNames = map[string]string{
	"SHUFFLE_BYTES":                   "REDUCE_SHUFFLE_BYTES",
	"OUTPUT_RECORDS":                  "MAP_OUTPUT_RECORDS",
	"OUTPUT_BYTES":                    "MAP_OUTPUT_BYTES",
	"OUTPUT_BYTES_PHYSICAL":           "MAP_OUTPUT_MATERIALIZED_BYTES",
	"ADDITIONAL_SPILLS_BYTES_WRITTEN": analyzer.CounterSpilledToDisk,
	"NUM_FAILED_SHUFFLE_INPUTS":       "FAILED_SHUFFLE",
	"WALL_CLOCK_MILLISECONDS":         analyzer.CounterRunMillis,
}

// Translate adds Hadoop's names to the counters of a task, a vertex or, as a Map, a whole DAG.
func Translate(counters analyzer.Counters, kind analyzer.TaskKind) {
	for own, hadoops := range hadoopNames {
		if value, known := counters[own]; known {
			counters[hadoops] = value
		}
	}
	// Tez counts a vectorized batch as one record. Hive counts its rows, but only once the task ends.
	records := max(counters["INPUT_RECORDS_PROCESSED"], counters["RECORDS_IN"])
	switch {
	case records == 0:
	case kind == analyzer.Map:
		counters["MAP_INPUT_RECORDS"] = records
	case counters["REDUCE_INPUT_RECORDS"] == 0:
		counters["REDUCE_INPUT_RECORDS"] = records // it read an edge that is not sorted
	}
}

// fillZeros puts back what Tez leaves out of its history for being zero, if the tasks reported at all.
func fillZeros(counters analyzer.Counters) {
	_, hasCPU := counters["CPU_MILLISECONDS"]
	_, hasHeap := counters["COMMITTED_HEAP_BYTES"]
	if !hasCPU && !hasHeap {
		return
	}
	// Adding nothing creates a counter that is missing, and leaves any other as it is.
	for _, name := range []string{
		"GC_TIME_MILLIS", "SPILLED_RECORDS", "OUTPUT_BYTES", "OUTPUT_BYTES_PHYSICAL", "ADDITIONAL_SPILLS_BYTES_WRITTEN",
	} {
		counters[name] += 0
	}
	// Tez may count no bytes of an edge that is not sorted.
	if counters["SHUFFLE_PHASE_TIME"] == 0 {
		counters["SHUFFLE_BYTES"] += 0
	}
}

// workOf takes an attempt's counters. What a map gets by broadcast is the same for all maps, and is not its input.
func workOf(counters analyzer.Counters) (asMap, asReducer analyzer.Work) {
	asMap = analyzer.Work{
		Records: max(counters["INPUT_RECORDS_PROCESSED"], counters["RECORDS_IN"]),
		CPU:     counters["CPU_MILLISECONDS"],
		Memory:  counters["PHYSICAL_MEMORY_BYTES"],
	}
	asReducer = asMap
	asMap.Bytes, _ = counters.Distributed("BYTES_READ")
	if asMap.Bytes == 0 {
		asMap.Bytes = counters["INPUT_SPLIT_LENGTH_BYTES"]
	}
	asReducer.Bytes = counters["SHUFFLE_BYTES"]
	asReducer.Groups = counters["REDUCE_INPUT_GROUPS"]
	if sorted := counters["REDUCE_INPUT_RECORDS"]; sorted > 0 {
		asReducer.Records = sorted
	}
	return asMap, asReducer
}

func addAll(sum, counters analyzer.Counters) {
	for name, value := range counters {
		sum[name] += value
	}
}

type counter struct {
	name  string
	value int64
}

func (e *entity) readCounters(d *jx.Decoder) error {
	const usualCount = 32
	e.counters = make(analyzer.Counters, usualCount)
	return fields(d, func(key string) error {
		if key != "counterGroups" {
			return d.Skip()
		}
		return items(d, func() error { return e.readGroup(d) })
	})
}

func (e *entity) readGroup(d *jx.Decoder) error {
	const mostInGroup = 10_000
	var group string
	var list []counter // the group's name may come after them
	err := fields(d, func(key string) error {
		switch key {
		case "counterGroupName":
			return readName(d, &group)
		case "counters":
			return items(d, func() error {
				read, err := readCounter(d)
				if len(list) < mostInGroup {
					list = append(list, read)
				}
				return err
			})
		}
		return d.Skip()
	})
	for _, c := range list {
		AddCounter(e.counters, group, c.name, c.value)
	}
	return err
}

func readCounter(d *jx.Decoder) (counter, error) {
	read := counter{value: -1}
	err := fields(d, func(key string) error {
		switch key {
		case "counterName":
			return readName(d, &read.name)
		case "counterValue":
			text, err := scalar(d)
			read.value = number(text)
			return err
		}
		return d.Skip()
	})
	return read, err
}
