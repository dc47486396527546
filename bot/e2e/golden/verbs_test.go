package golden_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestTheDemosRecording(t *testing.T) {
	atSite(t, "recording", "The jobs of the demo's recording, and pasted output.", "", func(s *site) {
		time.Sleep(time.Until(afterTheRecordings))
		recording := replay.Parse([]byte(read(s.t, "../../internal/demo/recording.txt")))
		s.Break(func(req *http.Request) (*http.Response, error) {
			isList := strings.HasSuffix(req.URL.Path, "/apps") || strings.HasSuffix(req.URL.Path, "/jobs")
			if isList {
				return nil, nil // the recording has none, and the generated cluster's are empty
			}
			return recording.RoundTrip(req)
		})
		s.serve()
		const cluster = "job_1798187115735_"
		for _, number := range []string{"0028", "0029", "0030", "0031"} {
			s.diagnose(cluster + number)
		}
		s.slash(rig.Ana, "diagnose "+cluster+"0028 --details")
		s.everywhere("compare " + cluster + "0028 " + cluster + "0031")
		s.textAndJSON("compare "+cluster+"0029 "+cluster+"0031", "compare "+cluster+"0030 "+cluster+"0028")
		s.text("compare " + cluster + "0028")
		for _, name := range []string{"healthy.txt", "failed.txt"} {
			paste := read(s.t, recordedFiles+"/"+name)
			s.addMessage(rig.Ana+" pastes "+name, s.Say(rig.Ana, rig.General, "diagnose "+paste))
		}
	})
}

func TestLiveJobs(t *testing.T) {
	atSite(t, "live", "Generated MapReduce jobs that have not ended.", "", func(s *site) {
		s.Hadoop.QueueMiB = 100 << 10
		s.addHistory(replay.Job{Name: "slow", User: "ana"}, 12)
		s.Hadoop.Add(replay.Job{Name: "slow", User: "ana", Runs: 40 * minute, Reduces: 2})
		s.Hadoop.Add(replay.Job{Name: "running", User: "bo", Runs: hour, Queue: "root.etl", MemoryMiB: 100 << 10})
		s.Hadoop.Add(replay.Job{Name: "waiting", User: "ana", Wait: hour, Queue: "root.etl"})
		s.Hadoop.Add(replay.Job{
			Name: "limited", User: "ana", Wait: hour, Queue: "root.adhoc",
			Diagnostics: "Application is added to the scheduler and is not yet activated. " +
				"User's AM resource limit exceeded.",
		})
		s.Hadoop.Add(hangs("stalled", hour))
		computing := hangs("computing", hour)
		computing.Computes = true
		computing.Queue = "root.adhoc"
		s.Hadoop.Add(computing)
		failing := hangs("failing", hour)
		failing.Error = "Error: Java heap space"
		failing.Queue = "root.ml"
		s.Hadoop.Add(failing)
		s.serve()
		s.Pass(25*minute + 30*time.Second)

		for _, name := range []string{"running", "slow", "waiting", "limited", "stalled", "computing", "failing"} {
			s.diagnose(name)
		}
		s.everywhere("compare slow", "jobs --limit=8", "top", "queues")
		s.text("top --by=containers", "top --by=ops", "top --by=writes --limit=2", "top --queue=root.etl")
		s.home(rig.Ana)
		s.posts()
	})
}

func TestOtherEngines(t *testing.T) {
	const about = "Generated Spark, Tez and Flink applications, as the ResourceManager alone shows them."
	const overItsMemory = "Container [pid=1,containerID=container_1700000000000_0001_01_000001] is running beyond " +
		"physical memory limits. Current usage: 4.1 GB of 4 GB physical memory used; " +
		"5 GB of 8.4 GB virtual memory used. Killing container."
	atSite(t, "engines", about, "", func(s *site) {
		engines := map[string]analyzer.Engine{"spark": analyzer.Spark, "tez": analyzer.Tez, "flink": "Apache Flink"}
		names := []string{"spark", "tez", "flink"}
		for _, name := range names {
			add := func(suffix string, job replay.Job) {
				job.Name = name + suffix
				job.Engine = engines[name]
				job.User = "ana"
				job.Queue = "root." + name
				s.Hadoop.Add(job)
			}
			s.addHistory(replay.Job{Name: name + "_slow", User: "ana", Engine: engines[name]}, 10)
			add("_slow", replay.Job{Runs: 25 * minute})
			add("_running", replay.Job{Runs: hour, MemoryMiB: 16 << 10})
			add("_waiting", replay.Job{Wait: hour})
			add("_failed", replay.Job{Outcome: analyzer.Failed, Diagnostics: overItsMemory})
		}
		const session = "HIVE-8fd36661-8d34-4cb0-848b-3e6cc9ae8289"
		s.Hadoop.Add(replay.Job{Name: session, Engine: analyzer.Tez, Runs: 14 * hour, Submit: time.Now().Add(-13 * hour)})
		s.serve()
		s.Pass(30*minute + 30*time.Second)

		for _, name := range names {
			s.diagnose(name + "_slow")
			s.diagnose(name + "_failed")
			s.textAndJSON("diagnose "+name+"_running", "diagnose "+name+"_waiting", "compare "+name+"_slow")
			s.text("history " + name + "_slow --limit=3")
		}
		s.textAndJSON("diagnose HIVE")
		s.text("compare spark_slow tez_slow", "jobs --limit=15", "top", "top --by=ops", "usage --by=name")
		s.posts()
	})
}

func TestAWeeksRuns(t *testing.T) {
	const settings = seldom + channels + `
[queues]
open = ["root.adhoc"]
[[category]]
name = "sales"
names = ["orders", "refunds"]
cpu = [0.5, 1.5]
memory = [0.4, 0.9]
`
	const about = "Nine days of a generated cluster: the verbs that read the store, suggestions and digests."
	atSite(t, "week", about, settings, func(s *site) {
		s.Hadoop.QueueMiB = 100 << 10
		for days := range 10 {
			midnight := time.Now().AddDate(0, 0, days)
			s.Hadoop.Add(replay.Job{
				Name: "nightly", User: "bo", Engine: analyzer.Spark,
				Submit: midnight, Runs: 4*hour - minute, MemoryMiB: 100 << 10,
			})
			s.Hadoop.Add(replay.Job{Name: "crowded", User: "bo", Submit: midnight.Add(2 * hour), Wait: 14 * minute})
			s.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Submit: midnight.Add(5 * hour), Reduces: 1})
			refunds := replay.Job{Name: "refunds", User: "ana", Submit: midnight.Add(6 * hour), Reduces: 1}
			if days >= 4 { // it takes the advice on Wednesday
				refunds.Reduces = 4
				refunds.Runs = 7 * minute
			}
			s.Hadoop.Add(refunds)
			s.Hadoop.Add(replay.Job{
				Name: "skewed", User: "bo", Queue: "root.adhoc", Submit: midnight.Add(7 * hour),
				HotReducer: 3, Runs: time.Duration(10+2*days) * minute,
			})
		}
		s.serve()
		s.Pass(9*day + 11*hour + 30*minute)

		s.everywhere("history refunds", "jobs --limit=6", "usage", "report", "alerts", "queues default")
		s.textAndJSON("queues crowded", "backtest --since=5d", "compare skewed")
		s.diagnose("crowded")
		s.diagnose("skewed")
		s.text(
			"history orders --csv", "history order", "jobs user:bo --since=1d", "jobs --queue=root.adhoc --csv",
			"usage --by=queue", "usage --by=user --since=2d", "usage --by=name --limit=2", "report --queue=root.adhoc",
			"queues", "alerts orders", "backtest",
		)
		s.home(rig.Ana)
		s.posts()
		s.Hadoop.Forget(time.Now())
		s.diagnose("orders")
	})
}

func TestSubscriptions(t *testing.T) {
	atSite(t, "subscriptions", "Subscriptions, mutes, claims and help, on a generated cluster.", "", func(s *site) {
		s.addHistory(replay.Job{Name: "orders", User: "ana"}, 2)
		s.addHistory(replay.Job{Name: "billing", User: "bo"}, 2)
		s.serve()
		s.Pass(90 * time.Second)

		s.home(rig.Bo)
		s.slash(rig.Ana,
			"subscriptions", "subscribe orders", "subscribe queue:root.default --me --kinds failed,slow",
			"subscribe ordres", "subscribe orders --kinds sloow", "mute orders 2d", "mute billing --everyone",
			"claim ord*", "claim billing", "subscriptions", "alerts --changes",
		)
		s.textAndJSON("subscribe user:bo --channel=CQUEUE", "mute billing 1h --everyone", "subscriptions")
		s.textAndJSON("alerts --changes")
		s.home(rig.Ana)
		s.slash(rig.Ana, "unmute orders", "claim ord* --remove", "unsubscribe orders", "unsubscribe all --me")
		s.slash(rig.Ana, "help", "help mute", "rules", "rules stalled", "diagnos", "jobs --limt 3", "backtest")
		s.posts()
	})
}
