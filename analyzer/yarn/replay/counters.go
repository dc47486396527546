package replay

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

const (
	fileGroup = "org.apache.hadoop.mapreduce.FileSystemCounter"
	taskGroup = "org.apache.hadoop.mapreduce.TaskCounter"

	rowBytes          = 100
	rowsPerKey        = 2
	bytesPerCPUSecond = 20 << 20
	taskMemory        = 1400 << 20
	// shuffleDivisor is a job's input over what it shuffles.
	shuffleDivisor = 4
	// A hot reducer gets this many times the data of another.
	hotShare = 50
)

func group(name string, counters ...object) object {
	return object{"counterGroupName": name, "counter": counters}
}

func jobCounter(name string, ofMaps, ofReduces float64) object {
	return object{
		"name":               name,
		"mapCounterValue":    int64(ofMaps),
		"reduceCounterValue": int64(ofReduces),
		"totalCounterValue":  int64(ofMaps) + int64(ofReduces),
	}
}

// counters grow in step with the progress of the maps and of the reducers.
func (j *Job) counters(now time.Time) []object {
	mapped, reduced := j.progress(now)
	maps := float64(j.Maps)
	reducers := float64(j.Reduces)
	input := float64(j.Input)
	read := mapped * input
	sent := mapped * (input / shuffleDivisor)
	fetched := reduced * (input / shuffleDivisor)
	cpuMillis := input / bytesPerCPUSecond * 1000
	mapCPU := mapped * cpuMillis
	if j.Computes {
		mapCPU += float64(j.elapsed(now).Milliseconds())
	}
	return []object{
		group(fileGroup,
			jobCounter("FILE_BYTES_READ", 0, fetched),
			jobCounter("FILE_BYTES_WRITTEN", sent, fetched),
			jobCounter("HDFS_BYTES_READ", read, 0),
			jobCounter("HDFS_BYTES_WRITTEN", 0, fetched/rowsPerKey),
			jobCounter("HDFS_READ_OPS", mapped*4*maps, reduced*3*reducers),
			jobCounter("HDFS_WRITE_OPS", 0, reduced*2*reducers),
		),
		group(taskGroup,
			jobCounter("MAP_INPUT_RECORDS", read/rowBytes, 0),
			jobCounter("MAP_OUTPUT_RECORDS", sent/rowBytes, 0),
			jobCounter("MAP_OUTPUT_BYTES", sent*2, 0),
			jobCounter("MAP_OUTPUT_MATERIALIZED_BYTES", sent, 0),
			jobCounter("SPLIT_RAW_BYTES", 100*maps, 0),
			jobCounter("REDUCE_SHUFFLE_BYTES", 0, fetched),
			jobCounter("REDUCE_INPUT_RECORDS", 0, fetched/rowBytes),
			jobCounter("REDUCE_INPUT_GROUPS", 0, fetched/rowBytes/rowsPerKey),
			jobCounter("SPILLED_RECORDS", sent/rowBytes, fetched/rowBytes),
			jobCounter("CPU_MILLISECONDS", mapCPU, reduced*cpuMillis/4),
			jobCounter("GC_TIME_MILLIS", mapped*cpuMillis/100, reduced*cpuMillis/400),
			jobCounter("PHYSICAL_MEMORY_BYTES", mapped*taskMemory*maps, reduced*taskMemory*reducers),
		),
	}
}

func taskCounter(name string, value int64) object { return object{"name": name, "value": value} }

func (j *Job) taskCounters(ref analyzer.TaskRef) []object {
	if ref.Kind == analyzer.Map {
		bytes := j.Input / int64(j.Maps)
		return []object{
			group(fileGroup, taskCounter("HDFS_BYTES_READ", bytes)),
			group(taskGroup, taskCounter("MAP_INPUT_RECORDS", bytes/rowBytes)),
		}
	}
	bytes := int64(float64(j.Input) / shuffleDivisor / float64(j.Reduces))
	keys := bytes / rowBytes / rowsPerKey
	if ref.Index+1 == j.HotReducer {
		bytes *= hotShare
	}
	return []object{
		group(taskGroup,
			taskCounter("REDUCE_SHUFFLE_BYTES", bytes),
			taskCounter("REDUCE_INPUT_RECORDS", bytes/rowBytes),
			taskCounter("REDUCE_INPUT_GROUPS", keys),
		),
	}
}
