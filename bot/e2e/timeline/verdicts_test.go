package timeline_test

import (
	"bytes"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// onEachEngine plays a test for MapReduce, Spark and Tez. Add submits a job to that engine, and returns the run's id.
func onEachEngine(t *testing.T, play func(t *testing.T, r *rig.Rig, add func(replay.Job) string)) {
	t.Helper()
	for _, engine := range []analyzer.Engine{analyzer.MapReduce, analyzer.Spark, analyzer.Tez} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			timeline(t, withSparkHistory+withTimelineServer+sometimes, func(t *testing.T, r *rig.Rig) {
				r.Hadoop.TezUsesTimeline = true
				play(t, r, func(job replay.Job) string {
					if engine != analyzer.Tez {
						job.Engine = engine
						return r.Hadoop.Add(job).Application()
					}
					session := hiveSession(job)
					session.Submit = job.Submit
					session.MemoryMiB = job.MemoryMiB
					return queryID(r.Hadoop.Add(session), 1)
				})
			})
		})
	}
}

func headline(r *rig.Rig, command string) string {
	first, _, _ := strings.Cut(r.Say(rig.Ana, rig.General, command).Visible(), "\n")
	return first
}

func TestARunOfThreeTimesItsUsualIsNotCalledHealthy(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, r *rig.Rig, add func(replay.Job) string) {
		r.Start()
		job := replay.Job{Name: "select 1 from orders", User: "ana", Runs: 4 * minute, Maps: 8, Reduces: 2}
		for range 3 {
			add(job)
			r.Pass(6 * minute)
		}
		job.Runs = 12 * minute
		id := add(job)
		r.Pass(10 * minute)
		rig.Want(t, headline(r, "diagnose "+id), "has already run 2.5x as long as usual, going by only 3 earlier runs")
		r.Pass(6 * minute)
		rig.Want(t, headline(r, "diagnose "+id), "!healthy", "!nothing")
	})
}

func TestAWaitToStartIsToldBesideASlowRunAndNotAsItsCause(t *testing.T) {
	t.Parallel()
	timeline(t, seldom, func(t *testing.T, r *rig.Rig) {
		job := replay.Job{Name: "orders", User: "ana", Runs: 10 * minute}
		addHistory(r, job, 12)
		r.Start()
		r.Pass(minute)
		job.Wait = 28 * minute
		job.Runs = 30 * minute
		id := r.Hadoop.Add(job).String()
		r.Pass(hour)
		r.WantHeard(rig.Ana, "orders was slow: 30m, where 10m is expected")
		rig.Want(t, r.Heard(rig.Ana)[0].Visible(), "Why: its median map", "also waited 28m to start", "!quieter hour")
		rig.Want(t, headline(r, "diagnose "+id), "before that, it waited 28m to start", "!because it wait")
		rig.Want(t, headline(r, "compare "+id), "took 20m longer", "Before that, it waited 28m", "!because it wait")
	})
}

func TestAJobBehindAStalledOneIsToldWhichAndNotToWait(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, r *rig.Rig, add func(replay.Job) string) {
		r.Hadoop.QueueMiB = 100 << 10
		stuck := hangs("select 1 from backfill", 2*hour)
		stuck.User = "bo"
		stuck.MemoryMiB = 100 << 10
		blocker := add(stuck)
		r.Start()
		r.Pass(9 * minute)
		id := r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Wait: 2 * hour}).String()
		r.Pass(2 * minute)
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+id).Visible(), "Wait: ", "!backfill")
		r.Pass(17 * minute)
		r.WantHeard(rig.Ana, "orders is stalled: it is waiting to start, and root.default is full; the job ahead of it")
		number := strings.SplitN(blocker, "_", 2)[1]
		for _, text := range []string{r.Heard(rig.Ana)[0].Visible(), r.Say(rig.Ana, rig.General, "diagnose "+id).Visible()} {
			rig.Want(t, text, "backfill", "is stalled.", "Ask bo or an admin", "holds 100 GiB", number, "!Wait: ", "!quieter")
		}
	})
}

func TestAJobThatWasToldOfItsWaitHearsWhenTheJobAheadStalls(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		ahead := replay.Job{Name: "backfill", User: "bo", Runs: 2 * hour, MemoryMiB: 100 << 10}
		ahead.Done = func(elapsed time.Duration) float64 { return min(elapsed.Hours(), 0.4) }
		r.Hadoop.Add(ahead)
		r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Wait: 2 * hour})
		r.Start()
		r.Pass(hour)
		r.WantHeard(rig.Ana, "root.default is full.", "> the job ahead of it has stopped. Ask bo or an admin to fix or kill")
	})
}

func TestAnIncidentsThreadSaysWhenTheJobThatFillsTheQueueStalls(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		ahead := replay.Job{Name: "backfill", User: "bo", Runs: hour, MemoryMiB: 100 << 10}
		ahead.Done = func(elapsed time.Duration) float64 { return min(elapsed.Hours(), 0.4) }
		r.Hadoop.Add(ahead)
		for _, name := range []string{"orders", "refunds"} {
			r.Hadoop.Add(replay.Job{Name: name, User: "ana", Wait: hour, Runs: minute})
		}
		r.Start()
		r.Pass(70 * minute)
		r.WantHeard(rig.Queue, "has no room", "> has stopped. Ask bo", "backfill is stalled", "> is over", "> succeeded")
	})
}

func TestAnIncidentAndADeadlineNameTheStalledJobThatFillsTheQueue(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes+withChannels, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.QueueMiB = 100 << 10
		addHistory(r, replay.Job{Name: "orders", User: "ana", Runs: 20 * minute}, 12)
		ahead := hangs("backfill", 2*hour)
		ahead.User = "bo"
		ahead.MemoryMiB = 100 << 10
		r.Hadoop.Add(ahead)
		for _, name := range []string{"orders", "refunds"} {
			r.Hadoop.Add(replay.Job{Name: name, User: "ana", Wait: 2 * hour})
		}
		r.Start()
		r.Say(rig.Ana, rig.General, "subscribe orders --by 01:00 --kinds late")
		r.Pass(50 * minute)
		r.WantHeard(rig.Queue, "root.default has no room", "backfill is stalled")
		rig.Want(t, r.Heard(rig.Queue)[0].Visible(), "Likely cause: backfill", "no progress for", "Ask bo", "!quieter")
		r.WantHeard(rig.General, "the job ahead of it, backfill, is stalled")
	})
}

func TestARetryThatHangsAtTheSamePlaceIsStuckAgain(t *testing.T) {
	t.Parallel()
	timeline(t, "", func(t *testing.T, r *rig.Rig) {
		// The last map hangs, is killed after 25 minutes, and takes three more to get back to the same record.
		id := r.Hadoop.Add(replay.Job{Name: "orders", User: "ana", Runs: 2 * hour, Done: func(elapsed time.Duration) float64 {
			if retried := elapsed - 25*minute; retried > 0 {
				return 0.586 + 0.004*min(retried.Minutes()/3, 1)
			}
			return 0.59 * min(elapsed.Minutes()/5, 1)
		}}).String()
		r.Start()
		r.Pass(27*minute + 10*time.Second)
		r.WantHeard(rig.Ana, "Kill that attempt")
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+id).Visible(), "redoing lost work", "Wait a few", "!-kill")
		r.Pass(30 * minute)
		r.WantHeard(rig.Ana, "orders is stalled", "> orders is stuck again")
		for _, text := range []string{r.Heard(rig.Ana)[1].Visible(), r.Say(rig.Ana, rig.General, "diagnose "+id).Visible()} {
			rig.Want(t, text, "is stuck again", "at the same place", "thread dump", "!redoing", "!-kill-task")
		}
	})
}

func TestARerunThatHangsWhereTheKilledRunDidIsStuckAgain(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, r *rig.Rig, add func(replay.Job) string) {
		job := replay.Job{Name: "select 1 from orders", User: "ana", Runs: 25 * minute, Outcome: analyzer.Killed}
		job.Done = func(elapsed time.Duration) float64 { return 0.3 * min(elapsed.Minutes()/2, 1) }
		add(job)
		r.Start()
		r.Pass(31 * minute)
		job.Runs = hour
		id := add(job)
		r.Pass(24 * minute)
		r.WantHeard(rig.Ana, "is stalled", "> was killed after 25m", "is stuck again")
		for _, text := range []string{r.Heard(rig.Ana)[2].Visible(), r.Say(rig.Ana, rig.General, "diagnose "+id).Visible()} {
			rig.Want(t, text, "is stuck again", "killed at the same place, with 20 of 40", "Fix the cause", "!-kill")
		}
	})
}

// managerTimesMore makes the ResourceManager's times what real ones are: they include the master's start-up and exit.
func managerTimesMore(r *rig.Rig) rig.Fault {
	stamp := regexp.MustCompile(`"(launchTime|finishedTime)":([1-9]\d*)`)
	shifts := map[string]int64{"launchTime": -8000, "finishedTime": 11_000}
	const mark = "X-Unshifted"
	return onHost("rm", func(req *http.Request) (*http.Response, error) {
		if req.Header.Get(mark) != "" {
			return nil, nil
		}
		req = req.Clone(req.Context())
		req.Header.Set(mark, "yes")
		resp, err := r.Hadoop.RoundTrip(req)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(resp.Body)
		body = stamp.ReplaceAllFunc(body, func(field []byte) []byte {
			parts := stamp.FindStringSubmatch(string(field))
			millis, _ := strconv.ParseInt(parts[2], 10, 64)
			return []byte(`"` + parts[1] + `":` + strconv.FormatInt(millis+shifts[parts[1]], 10))
		})
		resp.Body = io.NopCloser(bytes.NewReader(body))
		resp.ContentLength = int64(len(body))
		return resp, err
	})
}

func TestARunHasOneDurationEverywhere(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, r *rig.Rig, add func(replay.Job) string) {
		r.Break(managerTimesMore(r))
		job := hangs("select 1 from orders", hour)
		job.Runs = 25*minute + 20*time.Second
		job.Wait = 10 * time.Second
		job.Outcome = analyzer.Killed
		id := add(job)
		r.Start()
		r.Pass(23 * minute)
		live := r.Say(rig.Ana, rig.General, "diagnose "+id).Visible()
		soFar := regexp.MustCompile(`running for [\dms ]+[ms]`).FindString(live)
		rig.Want(t, r.Say(rig.Ana, rig.General, "jobs").Visible(), "running for 22m", soFar)
		r.Pass(10 * minute)
		r.WantHeard(rig.Ana, "is stalled", "> was killed after 25m")
		ending := regexp.MustCompile(`killed after [\dms ]+s`).FindString(r.Heard(rig.Ana)[1].Visible())
		for _, command := range []string{"diagnose " + id, "history " + id, "jobs"} {
			rig.Want(t, r.Say(rig.Ana, rig.General, command).Visible(), "killed after 25m", ending)
		}
	})
}

func TestAThreadGivesNoDurationThatTheHistoryServerCouldContradict(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		r.Hadoop.Add(hangs("orders", 20*minute))
		r.Start()
		r.Pass(25 * minute)
		r.Break(down("jhs"))
		r.Pass(9 * minute)
		r.WantHeard(rig.Ana, "is stalled", "> moving again", "> orders succeeded.")
	})
}
