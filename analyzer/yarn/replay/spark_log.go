package replay

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// eventLog writes Spark's events, one a line.
type eventLog struct {
	bytes.Buffer
	job   *Job
	tasks int
}

func (l *eventLog) add(event string, fields object) {
	rest, _ := json.Marshal(fields)
	// Spark writes the event's name first.
	_, _ = fmt.Fprintf(l, `{"Event":"SparkListener%s",%s`+"\n", event, rest[1:])
}

// eventLog is that of a job which has ended.
func (j *Job) eventLog(now time.Time) []byte {
	log := &eventLog{job: j}
	began := j.start().UnixMilli()
	log.add("LogStart", object{"Spark Version": sparkVersion})
	log.add("EnvironmentUpdate", object{"Spark Properties": j.sparkSettings()})
	log.add("ApplicationStart", object{
		"App Name":  j.Name,
		"App ID":    j.id.Application(),
		"User":      j.User,
		"Timestamp": began,
	})
	for i := range j.executors() {
		log.add("ExecutorAdded", object{
			"Timestamp":     began,
			"Executor ID":   strconv.Itoa(i + 1),
			"Executor Info": object{"Host": j.executorHost(i), "Total Cores": executorCores},
		})
	}
	log.add("JobStart", object{"Job ID": 0, "Submission Time": began, "Stage IDs": []int{0, 1}})
	for _, stage := range j.sparkStages(now) {
		log.addStage(stage)
	}
	if j.Outcome == analyzer.Killed {
		return log.Bytes()
	}
	result := object{"Result": "JobSucceeded"}
	if j.Outcome == analyzer.Failed {
		result = object{"Result": "JobFailed", "Exception": object{"Message": j.abortion()}}
	}
	log.add("JobEnd", object{"Job ID": 0, "Completion Time": j.finish().UnixMilli(), "Job Result": result})
	log.add("ApplicationEnd", object{"Timestamp": j.finish().UnixMilli()})
	return log.Bytes()
}

func (j *Job) abortion() string {
	return "Job aborted due to stage failure: Task 0 in stage 0.0 failed 4 times, most recent failure: " +
		"Lost task 0.3 in stage 0.0 (TID 3) (" + j.executorHost(0) + " executor 1): " + j.Error
}

func (l *eventLog) addStage(stage sparkStage) {
	parents := []int{}
	if stage.number > 0 {
		parents = []int{stage.number - 1}
	}
	info := object{
		"Stage ID":         stage.number,
		"Stage Attempt ID": 0,
		"Stage Name":       stageName(stage),
		"Number of Tasks":  stage.tasks,
		"Parent IDs":       parents,
		"Submission Time":  stage.start.UnixMilli(),
	}
	l.add("StageSubmitted", object{"Stage Info": info})
	for index := range stage.done() {
		l.addTask(stage, index)
	}
	info["Completion Time"] = stage.finish.UnixMilli()
	if stage.progress < 1 {
		info["Failure Reason"] = l.job.abortion()
	}
	if l.job.Outcome != analyzer.Killed {
		l.add("StageCompleted", object{"Stage Info": info})
	}
}

// addTask lays a stage's tasks out in even waves. It writes them by hand, as a benchmark has millions.
func (l *eventLog) addTask(stage sparkStage, index int) {
	const event = `{"Event":"SparkListenerTaskEnd","Stage ID":%d,"Stage Attempt ID":0,` +
		`"Task End Reason":{"Reason":"Success"},"Task Info":{"Task ID":%d,"Index":%d,"Attempt":0,"Launch Time":%d,` +
		`"Executor ID":"%d","Host":%q,"Finish Time":%d},"Task Metrics":{"Executor Run Time":%d,` +
		`"Executor CPU Time":%d,"JVM GC Time":0,%s}}` + "\n"
	job := l.job
	slots := job.executors() * executorCores
	waves := (stage.tasks + slots - 1) / slots
	each := stage.finish.Sub(stage.start) / time.Duration(waves)
	start := stage.start.Add(each * time.Duration(index/slots))
	executor := index % slots / executorCores

	share := job.Input / int64(stage.tasks)
	records := share / rowBytes
	moved := fmt.Sprintf(`"Input Metrics":{"Bytes Read":%d,"Records Read":%d},`+
		`"Shuffle Write Metrics":{"Shuffle Bytes Written":%d}`, share, records, share/shuffleDivisor)
	if stage.number > 0 {
		moved = fmt.Sprintf(`"Shuffle Read Metrics":{"Remote Bytes Read":%d,"Total Records Read":%d}`,
			share/shuffleDivisor, records)
	}
	_, _ = fmt.Fprintf(l, event, stage.number, l.tasks, index, start.UnixMilli(), executor+1, job.executorHost(executor),
		start.Add(each).UnixMilli(), each.Milliseconds(), each.Nanoseconds()/2, moved)
	l.tasks++
}

// zipped packs one file as Spark's history server does. Writing to memory cannot fail.
func zipped(name string, content []byte) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	file, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
	_, _ = file.Write(content)
	_ = archive.Close()
	return packed.String()
}
