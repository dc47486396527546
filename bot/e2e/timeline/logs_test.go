package timeline_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

const (
	keyError  = "KeyError: 'country'"
	thrownAt  = "orders.py:17"
	traceback = "an earlier line\nTraceback (most recent call last):\n" +
		"  File \"/data/container/orders.py\", line 17, in <module>\n    print(row['country'])\n" + keyError + "\n"
)

// raises has its cause only in its task's log.
func raises() replay.Job {
	return replay.Job{
		Name:     "orders",
		User:     "ana",
		Outcome:  analyzer.Failed,
		Runs:     2 * minute,
		Error:    "Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 1",
		TaskLogs: replay.Logs{"stderr": traceback},
	}
}

// diesAtStart has its cause only in its master's log.
func diesAtStart(engine analyzer.Engine) replay.Job {
	return replay.Job{
		Name:        "orders",
		User:        "ana",
		Engine:      engine,
		Outcome:     analyzer.Failed,
		Runs:        10 * time.Second,
		NoHistory:   true,
		Diagnostics: "Application failed 1 times due to AM Container for appattempt_1_0001_000001 exited with  exitCode: 1",
		MasterLogs:  replay.Logs{"stdout": traceback},
	}
}

// fail starts hjob, and lets a job that usually succeeds fail.
func fail(r *rig.Rig, job replay.Job) analyzer.JobID {
	addHistory(r, replay.Job{Name: job.Name, User: job.User}, 4)
	r.Start()
	r.Pass(2 * minute)
	id := r.Hadoop.Add(job)
	r.Pass(8 * minute)
	return id
}

func TestAFailuresAlertHasWhatOnlyTheLogSays(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name                  string
		job                   replay.Job
		aggregates, onlyPages bool
	}{
		{name: "a task, on its node", job: raises()},
		{name: "a task, aggregated", job: raises(), aggregates: true},
		{name: "a task, on its node's page", job: raises(), onlyPages: true},
		{name: "a task, on the history server's page", job: raises(), aggregates: true, onlyPages: true},
		{name: "MapReduce's master", job: diesAtStart(analyzer.MapReduce)},
		{name: "Spark's master", job: diesAtStart("SPARK"), aggregates: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			timeline(t, "", func(t *testing.T, r *rig.Rig) {
				r.Hadoop.AggregatesLogs = test.aggregates
				r.Hadoop.OnlyLogPages = test.onlyPages
				id := fail(r, test.job)
				r.WantHeard(rig.Ana, "orders failed")
				alert := r.Heard(rig.Ana)[0]
				rig.Want(t, alert.Visible(), keyError, thrownAt)
				rig.Want(t, r.Say(rig.Bo, rig.General, "diagnose "+id.String()).Visible(), keyError, thrownAt, "[Log]")
				exchange, err := r.Slack.Click(t.Context(), rig.Ana, alert, "Log")
				rig.Want(t, rig.Answer(t, exchange, err).Visible(), "an earlier line", keyError, "yarn logs")
			})
		})
	}
}

func TestEachAlertedFailureIsReadAndItsCauseOutlivesItsLog(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		addHistory(r, replay.Job{Name: "orders", User: "ana"}, 8)
		job := raises()
		job.TaskLogs["syslog"] = "INFO only in the log"
		fail(r, job)
		r.Stop()
		r.Pass(2 * day)
		r.Start()
		id := r.Hadoop.Add(job)
		r.Pass(10 * minute)
		r.WantHeard(rig.Ana, keyError, "> failed again")

		r.Break(down("node"))
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+id.String()).Visible(), keyError, thrownAt, "cannot be reached")
		r.Stop()
		stored, err := os.ReadFile(r.Config.Store.Path)
		if err != nil || strings.Contains(string(stored), "only in the log") {
			t.Errorf("the log is in the store, or that cannot be read: %v", err)
		}
	})
}

func TestALogThatIsSlowDoesNotCostTheAlert(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		r.Break(onHost("node", hang))
		id := fail(r, raises())
		r.WantHeard(rig.Ana, "orders failed")
		rig.Want(t, r.Say(rig.Ana, rig.General, "logs "+id.String()).Visible(), "has no log", "did not answer within 8s")
	})
}

func TestReadLogsOffContactsNoNode(t *testing.T) {
	t.Parallel()
	timeline(t, "read_logs = false\n", func(t *testing.T, r *rig.Rig) {
		r.Break(func(req *http.Request) (*http.Response, error) {
			if strings.Contains(req.URL.Path, "container_") || strings.HasPrefix(req.URL.Host, "node") {
				t.Errorf("%s was asked for", req.URL)
			}
			return nil, nil
		})
		id := fail(r, raises())
		r.WantHeard(rig.Ana, "orders failed")
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "![Log]")
		for _, verb := range []string{"diagnose ", "logs "} {
			rig.Want(t, r.Say(rig.Ana, rig.General, verb+id.String()).Visible(), "read_logs is off", "![Log]")
		}
	})
}

func TestLogsAreOnlyForThoseWhoMaySeeErrorText(t *testing.T) {
	t.Parallel()
	settings := "error_text = \"owners\"\n[access]\nadmins = [\"UADMIN\"]\n" + withChannels
	timeline(t, settings, func(t *testing.T, r *rig.Rig) {
		stuck := hangs("rates", hour)
		stuck.Status = "private status"
		stuck.TaskLogs = replay.Logs{"stderr": "private last line"}
		stuckID := r.Hadoop.Add(stuck).String()
		failedID := fail(r, raises()).String()
		r.Pass(15 * minute)
		r.WantHeard(rig.Ana, "orders failed", "rates is stalled")
		r.WantHeard(rig.Queue, "orders failed", "rates is stalled")

		ownWords := map[string][]string{
			failedID: {keyError, thrownAt},
			stuckID:  {"private status", "private last line"},
		}
		none := []string{"!country", "!orders.py", "!private status", "!private last", "!an earlier line"}
		for i, id := range []string{failedID, stuckID} {
			rig.Want(t, r.Heard(rig.Ana)[i].Visible(), ownWords[id]...)
			inChannel := r.Heard(rig.Queue)[i]
			rig.Want(t, string(inChannel.Blocks)+inChannel.Text, none...)
			for _, label := range []string{"Log", "Details"} {
				exchange, err := r.Slack.Click(t.Context(), rig.Bo, inChannel, label)
				rig.Want(t, rig.Answer(t, exchange, err).Visible(), append(none, "only its owners")...)
			}
			for _, verb := range []string{"diagnose ", "logs "} {
				rig.Want(t, r.Say(rig.Ana, rig.General, verb+id).Visible(), ownWords[id]...)
				rig.Want(t, r.Say(rig.Admin, rig.General, verb+id).Visible(), ownWords[id]...)
				rig.Want(t, r.Say(rig.Ana, rig.General, verb+id+" --share").Visible(), none...)
			}
		}
		for _, typed := range []string{"alerts", "jobs --all", "top", "history orders", "report"} {
			rig.Want(t, r.Say(rig.Bo, rig.General, typed).Visible(), none...)
		}
		rig.Want(t, r.Log.String(), none...)
	})
}

func TestALogIsInertInSlackAndFitsAMessage(t *testing.T) {
	t.Parallel()
	timeline(t, seldom, func(t *testing.T, r *rig.Rig) {
		const hostile = "<!channel> <@UBO> <http://a|b> ``` \x1b[2J"
		long := strings.Repeat(strings.Repeat(hostile, 30)+"\n", 300) + "the last line\n"
		job := raises()
		job.Submit = time.Now().Add(-hour)
		job.TaskLogs = replay.Logs{"stderr": long, "stdout": long, "syslog": long}
		job.MasterLogs = job.TaskLogs
		id := r.Hadoop.Add(job)
		r.Start()
		for _, verb := range []string{"diagnose ", "logs --lines 500 "} {
			answer := r.Say(rig.Ana, rig.General, verb+id.String())
			rig.Want(t, answer.Visible(), "<!channel>", "the last line", "!\x1b")
			if len(answer.Notifies()) > 0 || strings.Contains(strings.Join(answer.Links(), " "), "http://a") {
				t.Errorf("%snotifies %v, and links %v", verb, answer.Notifies(), answer.Links())
			}
		}
	})
}
