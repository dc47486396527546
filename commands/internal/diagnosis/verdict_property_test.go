package diagnosis

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// dice generates runs of every engine and state, with the facts around them.
type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// between is log-uniform.
func (d dice) between(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), d.Float64())).Round(time.Millisecond)
}

// phase has one wave of tasks, of which the last may have far more to do.
func (d dice) phase(begin time.Time, counter string) (*analyzer.Phase, time.Time) {
	tasks := oneOf(d, 1, 2, 8, 30)
	each := d.between(time.Second, 40*time.Minute)
	phase := &analyzer.Phase{Counted: true, Total: tasks, Completed: tasks, Counters: analyzer.Counters{}}
	var end time.Time
	for i := range tasks {
		took := each
		if i == tasks-1 {
			took *= oneOf[time.Duration](d, 1, 1, 3, 20)
		}
		end = begin.Add(took)
		work := &analyzer.Work{Bytes: took.Milliseconds() * 2000, CPU: took.Milliseconds() / 2}
		attempt := analyzer.Attempt{Start: analyzer.MillisOf(begin), Finish: analyzer.MillisOf(end)}
		attempt.State = analyzer.Succeeded
		phase.Tasks = append(phase.Tasks, analyzer.Task{
			Index:    int32(i),
			State:    attempt.State,
			Start:    attempt.Start,
			Finish:   attempt.Finish,
			Work:     work,
			Attempts: []analyzer.Attempt{attempt},
		})
		phase.Counters[counter] += work.Bytes
		phase.Counters["CPU_MILLISECONDS"] += work.CPU
	}
	return phase, end
}

func (d dice) job() *analyzer.Job {
	job := &analyzer.Job{
		ID:      analyzer.JobID{Epoch: 1_700_000_000_000, Number: 500},
		Cluster: "prod",
		Engine:  oneOf(d, analyzer.MapReduce, analyzer.Spark, analyzer.Tez),
		Name:    "orders",
		User:    "ana",
		Queue:   "root.etl",
		State:   oneOf(d, analyzer.Succeeded, analyzer.Running, oneOf(d, analyzer.Waiting, analyzer.Killed, analyzer.Failed)),
		Start:   now,
	}
	job.Submit = job.Start.Add(-d.between(time.Second, 3*time.Hour))
	if job.State == analyzer.Waiting {
		job.Start = time.Time{}
		job.Diagnostics = oneOf(d, "", "Queue's AM resource limit exceeded", "User's AM resource limit exceeded")
		return job
	}
	first, between := d.phase(job.Start.Add(2*time.Second), "HDFS_BYTES_READ")
	second, end := d.phase(between, "REDUCE_SHUFFLE_BYTES")
	job.Finish = end.Add(time.Second)
	job.Counters = analyzer.Counters{"FILE_BYTES_READ": 0, "FILE_BYTES_WRITTEN": 0, "HDFS_BYTES_WRITTEN": 0}
	for _, phase := range []*analyzer.Phase{first, second} {
		for name, value := range phase.Counters {
			job.Counters[name] += value
		}
	}
	if job.State == analyzer.Running {
		last := &second.Tasks[len(second.Tasks)-1]
		last.State = analyzer.Running
		last.Finish = 0
		last.Attempts[0].State = analyzer.Running
		last.Attempts[0].Finish = 0
		second.Completed--
		second.Running = 1
	}
	switch job.Engine {
	case analyzer.MapReduce:
		job.Maps = *first
		job.Reduces = *second
		return job
	case analyzer.Tez:
		job.ID.DAG = 1
	}
	job.Graph = []analyzer.Stage{
		{ID: "0", Name: "scan", Kind: analyzer.Map, Phase: first},
		{ID: "1", Name: "join", Kind: analyzer.Reduce, Parents: []string{"0"}, Phase: second},
	}
	return job
}

func (d dice) history(job *analyzer.Job, took time.Duration) []analyzer.Run {
	usual := time.Duration(float64(took) / oneOf(d, 0.3, 1, 1, 1.6, 3, 8))
	input := job.Input
	input.Amount /= oneOf[int64](d, 1, 1, 3)
	runs := make([]analyzer.Run, oneOf(d, 0, 1, 4, 12, 110))
	for i := range runs {
		runs[i] = analyzer.Run{
			ID:       analyzer.JobID{Epoch: 1, Number: 400 - i},
			State:    analyzer.Succeeded,
			Finish:   now.AddDate(0, 0, -i-1),
			Duration: time.Duration(float64(usual) * (0.95 + d.Float64()/10)),
			Input:    input,
		}
	}
	return runs
}

// clockAt has stood still for a time, up to a moment. If killed, it then lost an attempt, whose retry has hung as long.
func clockAt(end time.Time, still time.Duration, killed bool) analyzer.Progress {
	reading := analyzer.Reading{Known: true, Active: true, AMAttempt: 1, Work: 1000}
	var clock analyzer.Progress
	begin := end.Add(-still)
	if killed {
		clock = clock.After(begin.Add(-20*time.Minute), reading).After(begin.Add(-time.Minute), reading)
		reading.Killed = 1
	}
	return clock.After(begin, reading).After(end, reading)
}

func (d dice) facts() rules.Facts {
	job := d.job()
	facts := rules.Facts{Job: job, Now: now}
	if !job.Finish.IsZero() {
		facts.Now = job.Finish
	}
	if job.State == analyzer.Running {
		job.Finish = time.Time{}
		facts.Progress = clockAt(facts.Now, oneOf(d, 0, 10*time.Minute, time.Hour), d.IntN(4) == 0)
	}
	job.Digest(nil)
	job.Series = analyzer.Series{Name: "orders"}
	if took, known := job.Duration(facts.Now); known {
		facts.History = d.history(job, took)
	}
	ahead := &analyzer.Job{
		ID:     analyzer.JobID{Epoch: 1, Number: 499},
		Engine: analyzer.MapReduce,
		Series: analyzer.Series{Name: "backfill"},
		User:   "ana",
		Queue:  job.Queue,
		State:  analyzer.Running,
	}
	facts.Neighbours = []rules.Neighbour{{Job: ahead, Progress: clockAt(facts.Now, oneOf(d, 0, time.Hour), false)}}
	return facts
}

// promise is something that a verdict owes to the facts whenever it applies.
type promise struct {
	name          string
	applies, kept bool
}

func promises(facts rules.Facts, c *Case, text string) []promise {
	job := c.Job
	verdict, _, _ := strings.Cut(text, "\n")
	says := func(anyOf ...string) bool {
		return slices.ContainsFunc(anyOf, func(words string) bool { return strings.Contains(verdict, words) })
	}
	allIsWell := says("healthy", "nothing wrong", "nothing that hjob can see is wrong")
	duration, isTimed := job.Duration(c.Now)
	wait, _ := job.Wait(c.Now)
	usual, runs := baseline.Usual(c.History)
	var gain time.Duration
	for _, finding := range c.Findings {
		gain += finding.Gain
	}
	hasWarning := slices.ContainsFunc(c.Findings, func(f analyzer.Finding) bool { return f.Severity.Pushed() })
	isFlagged := slices.ContainsFunc(c.Indicators, func(i analyzer.Indicator) bool { return i.Status == analyzer.Flagged })
	var stated string
	if v := c.verdict(); v.basis == onFinding && v.finding != noFinding {
		stated = c.Findings[v.finding].Action
	}
	hasFailed := job.State == analyzer.Failed || job.State == analyzer.Killed
	isBlocked := job.State == analyzer.Waiting && wait > time.Minute && facts.Neighbours[0].Progress.Quiet() > 0
	hangsAgain := facts.Progress.Setback.After > 0 && facts.Progress.Still > 0 && c.Hold != nil
	isPlayedDown := allIsWell || says("nothing urgent")
	return []promise{
		{"a failure comes first", hasFailed, says(" failed", "was killed")},
		{"a run far over its usual time is not played down", runs > 0 && duration > 2*usual+time.Minute, !isPlayedDown},
		{"a run far under it is not slow", job.State == analyzer.Succeeded && duration < usual/2, !says("is slow")},
		{"advice does not halve a healthy run", isTimed && gain > duration/2, !allIsWell},
		{"a warning is not played down", hasWarning, !isPlayedDown},
		{"a flagged indicator is not healthy", isFlagged, !allIsWell},
		{"a job that stands still is not well", facts.Progress.Quiet() >= 10*time.Minute && job.Readable(), !allIsWell},
		{"a wait to start explains no duration", wait > 10*time.Minute, !says("because it wait")},
		{"a stalled job ahead is named", isBlocked, says("backfill") && !strings.Contains(text, "Wait:")},
		{"a moving job ahead is not", facts.Neighbours[0].Progress.Quiet() == 0, !strings.Contains(text, "backfill")},
		{"a hung retry is not killed again", hangsAgain, says("stuck again") && !strings.Contains(text, "-kill-task")},
		{"the finding that it states is shown", stated != "", strings.Contains(text, stated)},
		{"it is one sentence, with no part missing", true, strings.HasSuffix(verdict, ".") && !says(" .", "  ", "%!")},
	}
}

func TestAVerdictNeverContradictsItsEvidence(t *testing.T) {
	engine, err := rules.New(rules.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	applied := map[string][]bool{}
	for seed := range uint64(1200) {
		facts := dice{rand.New(rand.NewPCG(seed, 1))}.facts()
		c := &Case{Job: facts.Job, Now: facts.Now, History: facts.History, Diagnosis: engine.Diagnose(facts)}
		text := textOf(c.Reply(View{Zone: time.UTC, Terminal: true}))
		for _, p := range promises(facts, c, text) {
			applied[p.name] = append(applied[p.name], p.applies)
			if p.applies && !p.kept {
				t.Fatalf("seed %d, on %s: %s, and yet:\n%s", seed, facts.Job.Engine, p.name, text)
			}
		}
	}
	for name, toEachRun := range applied {
		if !slices.Contains(toEachRun, true) {
			t.Errorf("no generated run tests that %s", name)
		}
	}
}
