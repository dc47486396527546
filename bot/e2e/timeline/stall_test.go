package timeline_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestAStallIsToldOnceAndThenInItsThread(t *testing.T) {
	t.Parallel()
	timeline(t, withChannels, func(t *testing.T, r *rig.Rig) {
		id := r.Hadoop.Add(hangs("orders_2000-01-01", 40*minute))
		r.Hadoop.Add(replay.Job{Name: "healthy", User: "bo", Runs: hour})
		r.Start()
		// Ana is the owner and a subscriber, and the queue's channel a subscriber too: nobody hears twice.
		for _, where := range [][3]string{{rig.Bo, rig.General, "subscribe orders"}, {rig.Ana, rig.General, "subscribe ord* --me"}, {rig.Bo, rig.Queue, "subscribe user:ana"}} {
			rig.Want(t, r.Say(where[0], where[1], where[2]).Visible(), "now gets alerts")
		}
		r.Pass(20*minute - time.Second)
		r.WantHeard(rig.Ana)
		r.Pass(2 * minute)
		r.WantHeard(rig.Ana, "orders is stalled: it is waiting for map 39 on node")
		rig.Want(t, r.Say(rig.Bo, rig.General, "diagnose orders").Visible(), id.Task(analyzer.Map, 39))
		rig.Want(t, r.Say(rig.Bo, rig.General, "diagnose orders").Visible(), "orders is stalled", "stalled  flagged", "mapred job -kill-task", "Time left is unknown")
		rig.Want(t, r.Say(rig.Ana, rig.General, "jobs").Visible(), "orders  running for 2", "stalled", "!healthy")
		r.Pass(hour)
		for _, where := range []string{rig.Ana, rig.General, rig.Queue} {
			r.WantHeard(where, "is stalled", "> moving again", "> succeeded after 50m")
		}
		r.WantHeard(rig.Bo)
		r.WantHeard(rig.AdminRoom)
	})
}

func TestARetryThatReadsTheSameBytesIsNoProgress(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		// Every twelve minutes a task reads for two, hangs, and is killed; its counters fall, and its retry does the same.
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Runs: 2 * hour, Error: "AttemptID:x Timed out after 600 secs", Done: func(elapsed time.Duration) float64 {
			return 0.5 + 0.01*min((elapsed%(12*minute)).Minutes(), 2)
		}})
		r.Start()
		r.Pass(16 * minute)
		r.WantHeard(rig.Ana)
		r.Pass(hour)
		r.WantHeard(rig.Ana, "it is redoing lost work: a task timed out")
	})
}

func TestCountersThatFallAndThenPassTheirHighAreNoStall(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Runs: hour, Done: func(elapsed time.Duration) float64 {
			if elapsed > 20*minute {
				elapsed -= 10 * minute // a node is lost with ten minutes' work
			}
			return elapsed.Hours()
		}})
		r.Start()
		r.Pass(70 * minute)
		r.WantHeard(rig.Ana)
	})
}

func TestARestartedMasterResetsTheHigh(t *testing.T) {
	t.Parallel()
	for restarts, want := range map[bool][]string{true: nil, false: {"redoing lost work"}} {
		timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
			job := replay.Job{Name: "orders", User: "ana", Runs: 2 * hour, Done: func(elapsed time.Duration) float64 { return (elapsed % (40 * minute)).Hours() / 2 }}
			if restarts {
				job.Master = func(elapsed time.Duration) int { return 1 + int(elapsed/(40*minute)) }
			}
			r.Hadoop.Add(job)
			r.Start()
			r.Pass(70 * minute)
			r.WantHeard(rig.Ana, want...)
		})
	}
}

func TestComputingWithoutIOIsNamed(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		job := hangs("orders", hour)
		job.Computes = true
		r.Hadoop.Add(job)
		r.Start()
		r.Pass(25 * minute)
		r.WantHeard(rig.Ana, "computing without reading or writing")
	})
}

func TestDuringAnOutageAJobIsUnknownNotStalled(t *testing.T) {
	t.Parallel()
	timeline(t, withChannels, func(t *testing.T, r *rig.Rig) {
		// It stands still for as long as the ResourceManager is down, and a little more.
		r.Hadoop.Add(hangs("orders", 41*minute+30*time.Second))
		r.Start()
		r.Pass(5*minute + 30*time.Second)
		r.Break(down("rm"))
		r.Pass(40 * minute)
		r.WantHeard(rig.AdminRoom, "not been able to see prod's ResourceManager for 1")
		r.Break(nil)
		r.Pass(hour)
		r.WantHeard(rig.AdminRoom, "not been able", "> can see prod's ResourceManager again")
		// Retries wait for a random time.
		if text := r.Heard(rig.AdminRoom)[1].Visible(); !strings.Contains(text, "after 40m") && !strings.Contains(text, "after 39m 5") {
			t.Error(text)
		}
		r.WantHeard(rig.Ana)
	})
}

func TestRestartingHjobKeepsTheStallClockAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		job := hangs("job_name_that_changes", 40*minute)
		job.Properties = map[string]string{"hjob.name": "orders"}
		r.Hadoop.Add(job)
		for minutes := 3; minutes <= 60; minutes += 3 {
			r.Start()
			r.Pass(3*minute - time.Second)
			r.Stop()
			r.Pass(time.Second)
			switch minutes {
			case 18:
				r.WantHeard(rig.Ana)
			case 21:
				r.WantHeard(rig.Ana, "orders is stalled")
			}
		}
		r.WantHeard(rig.Ana, "orders is stalled", "> moving again", "> succeeded")
	})
}

func TestASecondStallGoesInTheFirstOnesThread(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Runs: 55 * minute, Outcome: analyzer.Killed, Done: func(elapsed time.Duration) float64 {
			return 0.1 + 0.1*float64(elapsed/(30*minute))
		}})
		r.Start()
		r.Pass(hour)
		r.WantHeard(rig.Ana, "is stalled", "> moving again", "> is stalled", "> was killed after 55m")
	})
}

func TestTwoHundredStallsAtOnceAreOneIncident(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		for i := range 200 {
			// They stop over three minutes, and one stays stuck when the rest go on.
			job := hangs(fmt.Sprint("load_", i), 20*minute)
			if i == 7 {
				job = hangs("stuck", 5*hour)
			}
			job.Wait, job.Maps, job.Reduces = time.Duration(i)*time.Second, 2, 1
			r.Hadoop.Add(job)
		}
		r.Start()
		r.Pass(25 * minute)
		r.WantHeard(rig.Queue, "200 jobs are stalled at once in root.default")
		r.WantHeard(rig.Ana)
		rig.Want(t, r.Say(rig.Bo, rig.General, "alerts load_3").Visible(), "not sent: it is part of an incident")
		r.Pass(15 * minute)
		r.WantHeard(rig.Queue, "Nothing in these jobs needs tuning", "> is over", "stuck is stalled")
		r.WantHeard(rig.Ana, "stuck is stalled")
	})
}

func TestWhatOnlyAnAdminCanFixGoesToTheAdmins(t *testing.T) {
	t.Parallel()
	for want, place := range map[string]func(*replay.Job, int){
		"jobs are stalled on one node, sick": func(job *replay.Job, _ int) { job.Host = "sick" },
		"6 jobs are stalled at once in prod": func(job *replay.Job, i int) { job.Queue = fmt.Sprint("root.q", i) },
	} {
		timeline(t, "[alerts]\nadmin_channel = \"CADMINS\"\n", func(t *testing.T, r *rig.Rig) {
			for i := range 6 {
				job := hangs(fmt.Sprint("load_", i), hour)
				job.Wait = time.Duration(i) * 40 * time.Second // so that the first is found alone
				place(&job, i)
				r.Hadoop.Add(job)
			}
			r.Start()
			r.Pass(30 * minute)
			r.WantHeard(rig.AdminRoom, want)
			r.WantHeard(rig.Ana, want) // once, since her queue has no channel
		})
	}
}

func TestTheJobThatFillsAQueueIsNamed(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		r.Hadoop.Add(replay.Job{Name: "backfill", User: "bo", Runs: hour, MemoryMiB: 100 << 10})
		for _, engine := range []analyzer.Engine{analyzer.MapReduce, analyzer.Spark, analyzer.Tez} {
			r.Hadoop.Add(replay.Job{Name: "small " + string(engine), User: "ana", Engine: engine, Wait: hour, Runs: 30 * time.Second})
		}
		r.Start()
		r.Pass(2 * hour)
		r.WantHeard(rig.Queue, "root.default has no room: 3 jobs are waiting", "> is over")
		message := r.Heard(rig.Queue)[0]
		rig.Want(t, message.Visible(), "Likely cause: backfill", "user bo", "holds 100 GiB, 100%", "quieter hour", "!-D ")
		r.WantHeard(rig.Ana)
	})
}

func TestHadoopsFaultsLoseNoRunAndRaiseNoFalseStall(t *testing.T) {
	t.Parallel()
	always := func(status int, body string) rig.Fault {
		return func(*http.Request) (*http.Response, error) { return respond(status, strings.NewReader(body)) }
	}
	standby := func(status int, header, value string) rig.Fault {
		return func(req *http.Request) (*http.Response, error) {
			if req.URL.Host == "rm1" {
				return respond(status, strings.NewReader("This is standby RM."), header, value)
			}
			return nil, nil
		}
	}
	forJobs := func(fault rig.Fault) rig.Fault {
		return func(req *http.Request) (*http.Response, error) {
			if strings.Contains(req.URL.Path, "/jobs/") {
				return fault(req)
			}
			return nil, nil
		}
	}
	for name, fault := range map[string]rig.Fault{
		"old failover": standby(200, "Refresh", "3; url=http://rm2/"), "new failover": standby(307, "Location", "http://rm2/"),
		"history server down": down("jhs"), "all hang": hang, "jobs hang": forJobs(hang),
		"cut short": always(200, `{"apps":{"app":[{"id":"application_`), "jobs cut short": forJobs(always(200, `{"job":{"id":`)),
		"HTML": always(200, "<html>Maintenance</html>"), "jobs are HTML": forJobs(always(200, "<html>")),
		"endless": func(req *http.Request) (*http.Response, error) { return respond(200, trickle{req}) },
	} {
		t.Run(name, func(t *testing.T) {
			timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
				r.Hadoop.Add(replay.Job{Name: "long", User: "bo", Runs: 100 * minute})
				r.Hadoop.Add(hangs("stuck", 5*hour))
				for i := range 6 {
					r.Hadoop.Add(replay.Job{Name: "often", User: "bo", Submit: time.Now().Add(time.Duration(i) * 10 * minute), Runs: 5 * minute})
				}
				r.Start()
				r.Pass(3 * minute)
				r.Break(fault)
				r.Pass(hour)
				r.Break(nil)
				r.Pass(45 * minute)
				r.WantHeard(rig.Bo)
				r.WantHeard(rig.Ana, "stuck is stalled")
				runs := append(storedRuns(r, "often"), storedRuns(r, "long")...)
				lacksCounters := func(stored run) bool { return stored.Input == 0 }
				if len(runs) != 7 || slices.ContainsFunc(runs, lacksCounters) {
					t.Errorf("stored: %+v", runs)
				}
			})
		})
	}
}

// trickle is a reply that never ends.
type trickle struct{ req *http.Request }

func (e trickle) Read(p []byte) (int, error) {
	time.Sleep(time.Second)
	return copy(p, strings.Repeat(" ", 100)), e.req.Context().Err()
}

func TestAClockThatJumpsRaisesNothingAndDelaysNothing(t *testing.T) {
	t.Parallel()
	for _, jump := range []time.Duration{2 * day, -2 * day} {
		timeline(t, "", func(t *testing.T, r *rig.Rig) {
			addHistory(r, replay.Job{Name: "pauses", User: "bo", Runs: 22 * minute}, 12)
			pauses := hangs("pauses", 12*minute)
			pauses.User = "bo"
			r.Hadoop.Add(pauses)
			r.Hadoop.Add(hangs("stuck", hour))
			r.Start()
			r.Pass(10*minute + 30*time.Second)
			r.JumpClock(jump)
			r.Pass(9 * minute)
			r.WantHeard(rig.Ana)
			r.Pass(3 * minute)
			r.WantHeard(rig.Ana, "stuck is stalled")
			r.Pass(10 * minute)
			r.WantHeard(rig.Bo)
			if runs := storedRuns(r, "pauses"); len(runs) != 13 {
				t.Errorf("%d runs are stored", len(runs))
			}
		})
	}
}
