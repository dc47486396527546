package yarn

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/internal/jsonstream"
)

func stream(body io.Reader) *jsonstream.Reader { return jsonstream.NewReader(body, replyAllowance) }

// allRows reads a list, and keeps its rows as they are.
func allRows[T any](body io.Reader, outer, inner string) ([]T, error) {
	var all []T
	err := listReply(stream(body), outer, inner, func(row *T) error {
		all = append(all, *row)
		return nil
	})
	return all, err
}

func TestEveryFormOfAList(t *testing.T) {
	const app = `{"id":"application_1_0001","name":20240101,"progress":NaN,"startedTime":"5",` +
		`"allocatedMB":-Infinity,"diagnostics":"say \"NaN\" \\"}`
	for body, want := range map[string]int{
		`{"apps":null}`: 0, `{"apps":{}}`: 0, `{"apps":""}`: 0, `{}`: 0, `{"apps":{"app":[]}}`: 0,
		`{"apps":{"app":` + app + `}}`: 1, "\ufeff" + `{"apps":{"app":[` + app + `,` + app + `]}}`: 2,
	} {
		apps, err := allRows[appReply](iotest.OneByteReader(strings.NewReader(body)), "apps", "app")
		if err != nil || len(apps) != want {
			t.Fatalf("%s: %d jobs, %v", body, len(apps), err)
		}
		for _, app := range apps {
			job, _ := app.job()
			if job.Name != "20240101" || job.Submit.UnixMilli() != 5 || job.Diagnostics != `say "NaN" \` {
				t.Errorf("%s: %+v", body, job)
			}
		}
	}
}

func TestAnOldFairSchedulersQueues(t *testing.T) {
	const leaf = `{"queueName":"root.a","usedResources":{"memory":30},"maxResources":{"memory":100},"numPendingApps":2}`
	for _, children := range []string{leaf, "[" + leaf + "]", `{"queue":[` + leaf + `]}`, `{"queue":` + leaf + `}`} {
		var reply schedulerReply
		body := `{"scheduler":{"schedulerInfo":{"rootQueue":{"queueName":"root","childQueues":` + children + `}}}}`
		err := object("scheduler", &reply)(stream(strings.NewReader(body)))
		// Other queues leave it only 10 more.
		want := analyzer.QueueLoad{Name: "root.a", UsedMiB: 30, LimitMiB: 40, Waiting: 2}
		if got := reply.loads(metricsReply{}, pool{free: 10}); err != nil || len(got) != 1 || got[0] != want {
			t.Errorf("%s: %+v, %v", children, got, err)
		}
	}
}

func TestEverySampleReplyDecodes(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/samples/rest/*/*.json")
	if len(paths) == 0 {
		t.Skip("the samples folder is absent")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name := filepath.Base(path)
		body := stream(bytes.NewReader(data))
		read := false
		switch {
		case strings.Contains(name, "scheduler"):
			var reply schedulerReply
			err = object("scheduler", &reply)(body)
			leaves := reply.loads(metricsReply{}, pool{total: 8192, free: 8192})
			if len(leaves) > 0 {
				isWellNamed := strings.HasPrefix(leaves[0].Name, "root.") || strings.Contains(name, "fifo")
				read = isWellNamed && leaves[0].LimitMiB > 0
			}
		case strings.Contains(name, "metrics"):
			var reply metricsReply
			err = object("clusterMetrics", &reply)(body)
			read = reply.TotalMB > 0 && reply.activeNodes() > 0
		case strings.Contains(name, "info"):
			var reply infoReply
			err = object(map[string]string{"rm-info.json": "clusterInfo", "jhs-info.json": "historyInfo"}[name], &reply)(body)
			read = reply.HadoopVersion != ""
		case name == "jhs-task-counters.json":
			var reply taskCountersReply
			err = object("jobTaskCounters", &reply)(body)
			read = reply.work(analyzer.Reduce).Memory > 0
		case name == "jhs-attempt-counters.json": // hjob never asks for this one or the next
			var reply struct {
				JobTaskAttemptCounters struct{ TaskAttemptCounterGroup []counterGroup }
			}
			err = body.Decode(&reply)
			read = len(reply.JobTaskAttemptCounters.TaskAttemptCounterGroup) > 0
		case name == "jhs-job-attempts.json":
			replies, listErr := allRows[attemptReply](bytes.NewReader(data), "jobAttempts", "jobAttempt")
			err = listErr
			read = len(replies) == 1 && replies[0].StartTime > 0
		case strings.Contains(name, "task-attempts"):
			var replies []attemptReply
			replies, err = allRows[attemptReply](bytes.NewReader(data), "taskAttempts", "taskAttempt")
			if len(replies) == 1 {
				attempt, _ := replies[0].attempt()
				read = attempt.Host == "host.domain.com" && attempt.Start > 0
			}
		default:
			var jobs []*analyzer.Job
			if jobs, err = ReadSaved(data); err == nil {
				job := jobs[0]
				isNamed := job.Name != "" && job.User != ""
				read = !job.ID.IsZero() && (isNamed || len(job.Counters) > 0 || len(job.Maps.Tasks) > 0)
			}
		}
		if err != nil || !read {
			t.Errorf("%s: read %v, %v", path, read, err)
		}
	}
}

func FuzzReadSaved(f *testing.F) {
	f.Add([]byte(`{"job":{"id":"job_1_2","name":"n","mapsTotal":1}}` +
		`{"jobCounters":{"id":"job_1_2",` +
		`"counterGroup":{"counterGroupName":"Shuffle Errors","counter":{"name":"A"}}}}`))
	f.Add([]byte(`{"apps":{"app":{"id":"application_1_2","state":"FINISHED","progress":NaN}}}` +
		`{"conf":{"property":[{"name":"hjob.name","value":"${hjob.name}"}]}}`))
	f.Add([]byte(`{"tasks":{"task":[{"id":"task_1_2_r_3","state":"SUCCEEDED","startTime":1,"finishTime":9}]}}` +
		`{"taskAttempt":{"id":"attempt_1_2_m_0_0","state":"FAILED"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if jobs, err := ReadSaved(data); (err == nil) == (len(jobs) == 0) {
			t.Errorf("%d jobs, and %v", len(jobs), err)
		}
	})
}
