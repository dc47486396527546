package sparklog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// eventField reads one key of an event of any kind: no two kinds mean different things by a key that is used here.
func (d *decoder) eventField(key []byte) error {
	e := &d.event
	switch string(key) {
	case "Event":
		name, err := d.bytes()
		d.name(name)
		return err
	case "Timestamp", "Submission Time", "Completion Time", "time":
		return d.millis(&e.time)

	case "Stage ID":
		return d.number(&e.stage.id)
	case "Stage Attempt ID":
		return d.number(&e.stage.attempt)
	case "Stage Info":
		return d.object(d.stageField)
	case "Task Type":
		name, err := d.bytes()
		e.task.isResult = string(name) == "ResultTask"
		return err
	case "Task Info":
		return d.object(d.taskField)
	case "Task End Reason":
		return d.object(d.reasonField)
	case "Task Metrics":
		return d.object(d.metricsField)

	case "Executor ID":
		return d.word(&e.executor)
	case "Executor Info":
		return d.object(d.executorField)
	case "Task Executor Metrics", "Executor Metrics":
		return d.peaks()
	case "Executor Metrics Updated":
		return d.list(func() error { return d.only("Executor Metrics", d.peaks) })
	case "Removed Reason", "exception":
		return d.text(&e.message, maxErrorBytes)

	case "Job ID":
		return d.number(&e.job)
	case "Stage IDs":
		return d.numbers(&e.stageIDs)
	case "Job Result":
		return d.object(d.resultField)
	case "Properties":
		if e.kind == stageSubmitted {
			return d.skip() // they are its job's
		}
		return d.settings(&e.properties)
	case "RDD ID":
		return d.number(&e.rdd)

	case "executionId":
		return d.number(&e.query)
	case "description":
		return d.text(&e.description, maxErrorBytes)
	case "errorMessage":
		e.statesResult = d.json.Next() == jx.String
		return d.text(&e.message, maxErrorBytes)
	}
	return d.applicationField(key)
}

func (d *decoder) applicationField(key []byte) error {
	e := &d.event
	switch string(key) {
	case "Spark Version":
		return d.word(&e.version)
	case "App ID":
		return d.word(&e.appID)
	case "App Attempt ID":
		return d.word(&e.appAttempt)
	case "App Name":
		return d.text(&e.appName, maxNameBytes)
	case "User":
		return d.word(&e.user)
	case "ExitCode":
		return d.number(&e.exitCode)
	case "Spark Properties":
		return d.settings(&e.environment.spark)
	case "Hadoop Properties":
		return d.settings(&e.environment.hadoop)
	case "System Properties":
		return d.settings(&e.environment.system)
	}
	return d.skip()
}

func (d *decoder) settings(into *map[string]string) error {
	settings := map[string]string{}
	*into = settings
	room := heldBytes
	return d.object(func(key []byte) error {
		if len(settings) >= maxListLength || room < 0 {
			return d.skip()
		}
		name := string(key)
		var value string
		err := d.text(&value, maxErrorBytes)
		settings[name] = value
		room -= len(name) + len(value)
		return err
	})
}

func (d *decoder) resultField(key []byte) error {
	switch string(key) {
	case "Result":
		result, err := d.bytes()
		d.event.failed = string(result) == "JobFailed"
		return err
	case "Exception":
		return d.only("Message", func() error { return d.text(&d.event.message, maxErrorBytes) })
	}
	return d.skip()
}

var containerID = regexp.MustCompile(`container_(?:e\d+_)?\d+_\d+_\d+_\d+`)

func (d *decoder) executorField(key []byte) error {
	e := &d.event
	switch string(key) {
	case "Host":
		return d.word(&e.host)
	case "Total Cores":
		return d.number(&e.cores)
	case "Log Urls", "Attributes":
		return d.object(func([]byte) error {
			value, err := d.bytes()
			if e.container == "" {
				e.container = string(containerID.Find(value[:min(len(value), maxNameBytes)]))
			}
			return err
		})
	}
	return d.skip()
}

func (d *decoder) peaks() error {
	var found peaks
	err := d.object(func(key []byte) error {
		switch string(key) {
		case "JVMHeapMemory":
			return d.sum(&found.heap)
		case "ProcessTreeJVMRSSMemory", "ProcessTreePythonRSSMemory", "ProcessTreeOtherRSSMemory":
			return d.sum(&found.resident)
		}
		return d.skip()
	})
	d.event.peaks.raise(found)
	return err
}

func (d *decoder) stageField(key []byte) error {
	stage := &d.event.stage
	switch string(key) {
	case "Stage ID":
		return d.number(&stage.id)
	case "Stage Attempt ID":
		return d.number(&stage.attempt)
	case "Stage Name":
		return d.text(&stage.name, maxNameBytes)
	case "Number of Tasks":
		return d.number(&stage.tasks)
	case "Parent IDs":
		return d.numbers(&stage.parents)
	case "RDD Info":
		return d.list(d.rdd)
	case "Submission Time":
		return d.millis(&stage.submitted)
	case "Completion Time":
		return d.millis(&stage.completed)
	case "Failure Reason":
		stage.failed = d.json.Next() == jx.String
		return d.text(&stage.failure, maxErrorBytes)
	}
	return d.skip()
}

func (d *decoder) rdd() error {
	const mostParents = 100
	var rdd rddInfo
	err := d.object(func(key []byte) error {
		switch string(key) {
		case "RDD ID":
			return d.number(&rdd.id)
		case "Name":
			name, err := d.bytes()
			rdd.inDriver = string(name) == "ParallelCollectionRDD"
			return err
		case "Parent IDs":
			return d.numbers(&rdd.parents)
		case "Number of Partitions":
			return d.number(&rdd.partitions)
		case "Storage Level":
			return d.object(func(key []byte) error {
				if string(key) == "Use Disk" || string(key) == "Use Memory" {
					return d.flag(&rdd.cached)
				}
				return d.skip()
			})
		}
		return d.skip()
	})
	if len(rdd.parents) > mostParents {
		rdd.parents = slices.Clone(rdd.parents[:mostParents])
	}
	d.event.stage.rdds = append(d.event.stage.rdds, rdd)
	return err
}

func (d *decoder) taskField(key []byte) error {
	task := &d.event.task
	switch string(key) {
	case "Task ID":
		return d.number(&task.id)
	case "Index":
		return d.number(&task.index)
	case "Attempt":
		return d.number(&task.number)
	case "Partition ID":
		return d.number(&task.partition)
	case "Launch Time":
		return d.millis(&task.launch)
	case "Finish Time":
		return d.millis(&task.finish)
	case "Executor ID":
		return d.word(&d.event.executor)
	case "Host":
		return d.word(&d.event.host)
	}
	return d.skip()
}

func (d *decoder) reasonField(key []byte) error {
	reason := &d.event.reason
	switch string(key) {
	case "Reason":
		return d.word(&reason.name)
	case "Class Name":
		return d.word(&reason.class)
	case "Description":
		return d.text(&reason.description, maxErrorBytes)
	case "Full Stack Trace":
		return d.text(&reason.trace, maxErrorBytes)
	case "Message", "Loss Reason":
		return d.text(&reason.message, maxErrorBytes)
	case "Exit Caused By App":
		ownFault := false
		err := d.flag(&ownFault)
		reason.notOwnFault = !ownFault
		return err
	}
	return d.skip()
}

func (d *decoder) metricsField(key []byte) error {
	m := &d.event.metrics
	switch string(key) {
	case "Executor Run Time":
		return d.sum(&m.runMillis)
	case "Executor CPU Time":
		m.hasCPU = true
		return d.sum(&m.cpuNanos)
	case "Peak Execution Memory":
		return d.sum(&m.peakMemory)
	case "Result Size":
		return d.sum(&m.resultBytes)
	case "JVM GC Time":
		return d.sum(&m.gcMillis)
	case "Memory Bytes Spilled":
		return d.sum(&m.spilledInMemory)
	case "Disk Bytes Spilled":
		return d.sum(&m.spilledToDisk)
	case "Shuffle Read Metrics":
		return d.flow(&m.shuffleRead)
	case "Shuffle Write Metrics":
		return d.flow(&m.shuffleWrite)
	case "Input Metrics":
		return d.flow(&m.input)
	case "Output Metrics":
		return d.flow(&m.output)
	}
	return d.skip()
}

func (d *decoder) flow(into *flow) error {
	m := &d.event.metrics
	return d.object(func(key []byte) error {
		switch string(key) {
		case "Bytes Read", "Bytes Written", "Shuffle Bytes Written", "Remote Bytes Read", "Local Bytes Read":
			return d.sum(&into.bytes)
		case "Records Read", "Records Written", "Shuffle Records Written", "Total Records Read":
			return d.sum(&into.records)
		case "Fetch Wait Time":
			return d.sum(&m.fetchWaitMillis)
		case "Data Read Method": // only Spark 1 says where input came from
			method, err := d.bytes()
			m.fromCache = !strings.EqualFold(string(method), "Hadoop")
			return err
		}
		return d.skip()
	})
}
