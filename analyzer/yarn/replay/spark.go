package replay

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// A generated Spark job runs in client mode. It has two stages: one of Maps tasks, and then one of Reduces.

const (
	sparkVersion  = "3.5.0"
	sparkAPI      = "/api/v1/applications/"
	executorCores = 4
)

// sparkStage is one of those, as far as it has got.
type sparkStage struct {
	number        int
	tasks         int
	progress      float64
	start, finish time.Time // as they are when the job keeps its pace
}

func (s sparkStage) done() int { return int(s.progress * float64(s.tasks)) }

// sparkStages returns the stages that have begun.
func (j *Job) sparkStages(now time.Time) []sparkStage {
	scanned, joined := j.progress(now)
	between := j.start().Add(time.Duration(mapShare * float64(j.Runs)))
	stages := []sparkStage{{number: 0, tasks: j.Maps, progress: scanned, start: j.start(), finish: between}}
	if scanned == 1 {
		stages = append(stages, sparkStage{number: 1, tasks: j.Reduces, progress: joined, start: between, finish: j.finish()})
	}
	return stages
}

func (j *Job) executors() int { return max(int(j.MemoryMiB/containerMiB), 1) }

func (j *Job) sparkSettings() map[string]string {
	settings := map[string]string{
		"spark.master":                  "yarn",
		"spark.executor.instances":      strconv.Itoa(j.executors()),
		"spark.executor.cores":          strconv.Itoa(executorCores),
		"spark.executor.memory":         "1664m",
		"spark.executor.memoryOverhead": "384m",
	}
	maps.Copy(settings, j.Properties)
	return settings
}

// answerAboutSpark serves a running job's driver through the proxy, and a finished job as the history server.
func (c *Cluster) answerAboutSpark(job *Job, address *url.URL, now time.Time) answer {
	_, detail, _ := strings.Cut(address.Path, sparkAPI+job.id.Application())
	if strings.HasPrefix(address.Path, "/proxy/") {
		return c.asMaster(job, now, func() any { return job.driverReply(detail, address.Query(), now) })
	}
	if job.NoHistory || !job.state(now).Ended() {
		return answer{}
	}
	switch detail {
	case "":
		attempt := object{
			"startTime":       sparkTime(job.start()),
			"endTime":         sparkTime(job.finish()),
			"sparkUser":       job.User,
			"appSparkVersion": sparkVersion,
			"completed":       true,
		}
		return answer{reply: object{"id": job.id.Application(), "name": job.Name, "attempts": []object{attempt}}}
	case "/logs":
		return answer{status: http.StatusOK, text: zipped(job.id.Application(), job.eventLog(now))}
	}
	return answer{}
}

// driverReply is nil for what a driver does not serve.
func (j *Job) driverReply(detail string, query url.Values, now time.Time) any {
	list := []object{}
	switch {
	case detail == "/environment":
		var pairs [][]string
		for key, value := range j.sparkSettings() {
			pairs = append(pairs, []string{key, value})
		}
		return object{"sparkProperties": pairs}
	case detail == "/stages":
		for _, stage := range j.sparkStages(now) {
			if stage.progress < 1 || query.Get("status") != "active" {
				list = append(list, j.stageRow(stage))
			}
		}
	case detail == "/allexecutors":
		for i := range j.executors() {
			list = append(list, object{
				"id":         strconv.Itoa(i + 1),
				"hostPort":   j.executorHost(i) + ":40000",
				"totalCores": executorCores,
				"addTime":    sparkTime(j.start()),
			})
		}
	case strings.HasSuffix(detail, "/taskList"):
		stages := j.sparkStages(now)
		if last := stages[len(stages)-1]; last.progress < 1 {
			list = append(list, object{
				"taskId":     last.done(),
				"index":      last.done(),
				"status":     "RUNNING",
				"launchTime": sparkTime(last.start),
				"executorId": "1",
				"host":       j.executorHost(0),
			})
		}
	case !strings.HasSuffix(detail, "/threads"):
		return nil
	}
	return list
}

func (j *Job) executorHost(executor int) string {
	if j.Host != "" {
		return j.Host
	}
	return fmt.Sprint("node", 1+(j.id.Number+executor)%hosts)
}

func (j *Job) stageRow(stage sparkStage) object {
	row := object{
		"stageId":               stage.number,
		"name":                  stageName(stage),
		"status":                "ACTIVE",
		"submissionTime":        sparkTime(stage.start),
		"firstTaskLaunchedTime": sparkTime(stage.start),
		"numTasks":              stage.tasks,
		"numCompleteTasks":      stage.done(),
		"numActiveTasks":        min(stage.tasks-stage.done(), j.executors()*executorCores),
	}
	read := int64(stage.progress * float64(j.Input))
	if stage.number == 0 {
		row["inputBytes"] = read
	} else {
		row["shuffleReadBytes"] = read / shuffleDivisor
	}
	if stage.progress >= 1 {
		row["status"] = "COMPLETE"
		row["completionTime"] = sparkTime(stage.finish)
	}
	return row
}

func stageName(stage sparkStage) string {
	return fmt.Sprintf("save at generated.py:%d", 10+stage.number)
}

func sparkTime(at time.Time) string { return at.UTC().Format("2006-01-02T15:04:05.000GMT") }

// recordedState is the job's state as YARN has it, which never learns that a driver outside it has failed.
func (j *Job) recordedState(state analyzer.State) analyzer.State {
	if j.FailsInClient && state == analyzer.Failed {
		return analyzer.Succeeded
	}
	return state
}
