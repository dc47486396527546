package timeline_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestOneErrorInSeveralPeoplesJobsIsSaidOnce(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		addHistory(r, replay.Job{Name: "clicks", User: "bo"}, 12)
		r.Start()
		r.Pass(10 * minute)
		failing := []replay.Job{
			{Name: "orders", User: "ana"}, // before there is a pattern
			{Name: "experiment", User: "cy"},
			{Name: "trial", User: "di"},
			{Name: "clicks", User: "bo"},
			{Name: "sample", User: "ed"},
		}
		for _, job := range failing {
			job.Outcome = analyzer.Failed
			job.Runs = minute
			job.Error = "Error: java.lang.IllegalStateException: the lease table is being rebuilt"
			r.Hadoop.Add(job)
			r.Pass(3 * minute)
		}
		r.Pass(30 * minute)

		const incident = "3 jobs of several users failed with the same error"
		r.WantHeard("CADMINS", incident)
		r.WantHeard("CQUEUE", "orders failed", incident)
		r.WantHeard(rig.Ana, "orders failed", incident)
		r.WantHeard(rig.Bo, incident)
		rig.Want(t, r.Heard("CADMINS")[0].Visible(), "nothing in these jobs needs changing", "lease table", "[Log]")
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose orders").Visible(), "4 jobs of 4 other users failed with the same")
		rig.Want(t, r.Say(rig.Bo, rig.General, "alerts clicks").Visible(), "part of an incident")
	})
}

func TestASecondFailureInAWeekIsAlertedAsItIsDiagnosed(t *testing.T) {
	t.Parallel()
	timeline(t, seldom, func(t *testing.T, r *rig.Rig) {
		withHeap := func(job replay.Job, heap int) replay.Job {
			job.Properties = map[string]string{
				"mapreduce.map.memory.mb": fmt.Sprint(heap * 5 / 4),
				"mapreduce.map.java.opts": fmt.Sprintf("-Xmx%dm", heap),
			}
			return job
		}
		addHistory(r, withHeap(orders, 1024), 12)
		r.Start()
		failing := replay.Job{Name: "orders", User: "ana", Outcome: analyzer.Failed, Error: "Error: Java heap space"}
		for _, heap := range []int{800, 1600} {
			failing.Submit = time.Now().Add(minute)
			r.Hadoop.Add(withHeap(failing, heap))
			r.Pass(6 * hour)
		}

		const cause = "a task ran out of heap"
		r.WantHeard(rig.Ana, "orders failed: "+cause, "> orders failed: "+cause)
		heard := r.Heard(rig.Ana)
		rig.Want(t, heard[0].Visible(), "Since it last succeeded", "from -Xmx1024m to -Xmx800m", "=-Xmx1600m")
		for _, said := range []string{heard[1].Visible(), r.Say(rig.Ana, rig.General, "diagnose orders").Visible()} {
			rig.Want(t, said, cause, "as hjob advised", "find what is using it up", "!3200")
		}
	})
}

func TestAFailureOfAnotherKindGoesInTheFirstOnesThread(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 20)
		r.Start()
		const heap, missing = "Error: Java heap space", "Error: java.lang.ClassNotFoundException: com.acme.Orders"
		for _, text := range []string{heap, heap, missing, missing} {
			r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Outcome: analyzer.Failed, Runs: minute, Error: text})
			r.Pass(10 * minute)
		}
		r.WantHeard(rig.Ana, "ran out of heap", "> not on its class path")
	})
}
