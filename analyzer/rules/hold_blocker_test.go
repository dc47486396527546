package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestWhichStalledJobAWaitingOneIsBehind(t *testing.T) {
	now := start.Add(time.Hour)
	running := func(number int, gibibytes int64, quiet time.Duration, changes ...func(*Neighbour)) Neighbour {
		n := Neighbour{
			Job: &analyzer.Job{
				ID:     analyzer.JobID{Epoch: 1, Number: number},
				Engine: analyzer.MapReduce,
				Series: analyzer.Series{Name: "backfill"},
				User:   "bo",
				Queue:  "root.etl",
				State:  analyzer.Running,
				Live:   analyzer.Live{MemoryMiB: gibibytes << 10},
			},
			Progress: analyzer.Progress{Since: now.Add(-quiet), Sampled: now, AMAttempt: 1},
		}
		for _, change := range changes {
			change(&n)
		}
		return n
	}
	const long = 30 * time.Minute
	elsewhere := func(n *Neighbour) { n.Job.Queue = "root.adhoc" }
	anas := func(n *Neighbour) { n.Job.User = "ana" }
	cys := func(n *Neighbour) { n.Job.Labels.Contacts = []string{"cy"} }
	starved := func(n *Neighbour) { n.Hold = &analyzer.Hold{Kind: analyzer.HoldQueueFull} }
	unseen := func(n *Neighbour) { n.Progress = analyzer.Progress{Since: start.Add(-long), Sampled: start} }
	idle := func(n *Neighbour) { n.Progress.Paused = true }

	const full, masters, user = analyzer.HoldQueueFull, analyzer.HoldAMLimit, analyzer.HoldUserLimit
	tests := []struct {
		name   string
		kind   analyzer.HoldKind
		others []Neighbour
		want   string // of the summary and the action; empty if no job is named
	}{
		{"stalled", full, []Neighbour{running(2, 9, long)}, "is stalled | Ask bo or an admin to fix or kill backfill"},
		{"one's own", full, []Neighbour{running(2, 9, long, anas)}, "| Fix or kill backfill, which holds 9 GiB"},
		{"a scheduler's", full, []Neighbour{running(2, 9, long, anas, cys)}, "| Ask cy or an admin"},
		{"nearly stalled", full, []Neighbour{running(2, 9, 11*time.Minute)}, "has stopped making progress"},
		{"pausing", full, []Neighbour{running(2, 9, 5*time.Minute)}, ""},
		{"the larger", full, []Neighbour{running(2, 3, long), running(3, 9, long)}, "1 more job): hjob diagnose job_1_0003"},
		{"a small part of the memory", full, []Neighbour{running(2, 1, long), running(3, 90, 0)}, ""},
		{"but half of the masters", masters, []Neighbour{running(2, 1, long), running(3, 90, 0)}, "job_1_0002"},
		{"another user's", user, []Neighbour{running(2, 9, long)}, ""},
		{"the same user's", user, []Neighbour{running(2, 9, long, anas), running(3, 90, 0)}, "job_1_0002"},
		{"in another queue", full, []Neighbour{running(2, 90, long, elsewhere), running(3, 9, 0)}, ""},
		{"crowding out an empty queue", full, []Neighbour{running(2, 90, long, elsewhere)}, "job_1_0002"},
		{"with nothing to link them", analyzer.HoldWaiting, []Neighbour{running(2, 90, long, elsewhere)}, ""},
		{"short of room itself", full, []Neighbour{running(2, 9, long, starved)}, ""},
		{"not sampled for an hour", full, []Neighbour{running(2, 9, long, unseen)}, ""},
		{"idle", full, []Neighbour{running(2, 9, long, idle)}, ""},
		{"the job itself", full, []Neighbour{running(1, 9, long)}, ""},
		{"on a cluster with no node", analyzer.HoldNoNode, []Neighbour{running(2, 9, long)}, ""},
	}
	job := &analyzer.Job{ID: analyzer.JobID{Epoch: 1, Number: 1}, User: "ana", Queue: "etl", Submit: start}
	job.State = analyzer.Waiting
	for _, test := range tests {
		hold := engine(t).Behind(&analyzer.Hold{Kind: test.kind}, job, test.others, now)
		if (hold.Blocker != "") != (test.want != "") || !strings.Contains(hold.Summary+" | "+hold.Action, test.want) {
			t.Errorf("%s: %+v", test.name, hold)
		}
	}
}
