package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Neighbour is another live job on the same cluster, as the watcher last saw it.
type Neighbour struct {
	Job      *analyzer.Job
	Progress analyzer.Progress
	Hold     *analyzer.Hold // nil unless it has been looked into
}

// Behind returns the hold of a job that lacks room, reworded to name the stalled job that has that room. Without one
// it returns the hold as it is. It shows of that job only what any list of jobs does, and none of its error text.
func (e *Engine) Behind(hold *analyzer.Hold, job *analyzer.Job, neighbours []Neighbour, now time.Time) *analyzer.Hold {
	if hold == nil || hold.Blocker != "" || !canBeBlocked(hold.Kind, job, now) {
		return hold
	}
	rivals := rivalsOf(job, hold.Kind, neighbours)
	stopped := slices.DeleteFunc(slices.Clone(rivals), func(n Neighbour) bool { return !e.hasStopped(n, now) })
	// A small job that hangs in a large queue keeps nobody waiting.
	const leastShare = 0.25
	if len(stopped) == 0 || shareOfRoom(hold.Kind, stopped, rivals) < leastShare {
		return hold
	}
	blocker := slices.MaxFunc(stopped, func(a, b Neighbour) int {
		return cmp.Or(cmp.Compare(a.Job.Live.MemoryMiB, b.Job.Live.MemoryMiB), b.Job.ID.Compare(a.Job.ID))
	})

	state := "is stalled"
	if blocker.Progress.Quiet() < e.stallLimit() {
		state = "has stopped making progress"
	}
	behind := *hold
	behind.Blocker = blocker.Job.DisplayID()
	behind.Summary += fmt.Sprintf("; the job ahead of it, %s, %s", nameOf(blocker.Job), state)
	behind.Action = unblockAction(job, blocker, len(stopped)-1)
	return &behind
}

// canBeBlocked is false for a cluster without nodes, and for the first moments of a wait that nothing explains.
func canBeBlocked(kind analyzer.HoldKind, job *analyzer.Job, now time.Time) bool {
	const usualWait = time.Minute
	wait, _ := job.Wait(now)
	justSubmitted := kind == analyzer.HoldWaiting && job.State == analyzer.Waiting && wait < usualWait
	return kind.Crowded() && kind != analyzer.HoldNoNode && !justSubmitted
}

// rivalsOf returns the running jobs that count against the limit which the job has met.
func rivalsOf(job *analyzer.Job, kind analyzer.HoldKind, neighbours []Neighbour) []Neighbour {
	// A Tez query has its session's containers, which must not count twice.
	busySessions := map[analyzer.JobID]bool{}
	for _, n := range neighbours {
		if n.Job.ID.DAG > 0 {
			busySessions[n.Job.ID.Session()] = true
		}
	}
	var inQueue, inCluster []Neighbour
	for _, n := range neighbours {
		isItself := n.Job.ID.Session() == job.ID.Session()
		isOtherUsers := kind == analyzer.HoldUserLimit && n.Job.User != job.User
		if isItself || isOtherUsers || busySessions[n.Job.ID] || n.Job.State != analyzer.Running {
			continue
		}
		inCluster = append(inCluster, n)
		if analyzer.SameQueue(n.Job.Queue, job.Queue) {
			inQueue = append(inQueue, n)
		}
	}
	// A queue that runs nothing, and still has no room, is crowded out by other queues.
	if len(inQueue) == 0 && kind != analyzer.HoldWaiting {
		return inCluster
	}
	return inQueue
}

// hasStopped is true from half of the stall limit: a job mostly starts to wait before its blocker is reported.
// A job that only lacks room itself is no blocker.
func (e *Engine) hasStopped(n Neighbour, now time.Time) bool {
	if n.Hold != nil && n.Hold.Kind.Crowded() {
		return false
	}
	in := input{Facts: Facts{Job: n.Job, Progress: n.Progress, Now: now}, Engine: e}
	return in.isHalfStalled()
}

// shareOfRoom is what some of the rivals hold of all their memory. A limit on applications counts those too.
func shareOfRoom(kind analyzer.HoldKind, some, all []Neighbour) float64 {
	ofJobs := float64(len(some)) / float64(len(all))
	if memoryOf(all) == 0 {
		return ofJobs
	}
	ofMemory := float64(memoryOf(some)) / float64(memoryOf(all))
	if kind == analyzer.HoldAMLimit || kind == analyzer.HoldUserLimit {
		return max(ofJobs, ofMemory)
	}
	return ofMemory
}

func memoryOf(jobs []Neighbour) (mebibytes int64) {
	for _, n := range jobs {
		mebibytes += n.Job.Live.MemoryMiB
	}
	return mebibytes
}

func nameOf(job *analyzer.Job) string {
	const longestName = 120
	return cmp.Or(plaintext.Shorten(plaintext.OneLine(job.Series.Name), longestName), job.DisplayID())
}

// ownerOf prefers the owner whom the job or its scheduler names, since its Hadoop user may be the scheduler's own.
func ownerOf(job *analyzer.Job) string {
	const longestOwner = 80
	if named := slices.Concat(job.Labels.Emails, job.Labels.Contacts); len(named) > 0 {
		return plaintext.Shorten(plaintext.OneLine(named[0]), longestOwner)
	}
	return job.User
}

func unblockAction(job *analyzer.Job, blocker Neighbour, moreStopped int) string {
	ahead := blocker.Job
	action := "Fix or kill "
	if owner := ownerOf(ahead); !strings.EqualFold(owner, ownerOf(job)) {
		action = "Ask " + cmp.Or(owner, "its owner") + " or an admin to fix or kill "
	}
	action += nameOf(ahead) + ", which "
	if mebibytes := ahead.Live.MemoryMiB; mebibytes > 0 {
		action += "holds " + units.Memory(mebibytes<<20) + " and "
	}
	action += "has made no progress for " + units.Duration(blocker.Progress.Quiet())
	if moreStopped > 0 {
		action += " (nor " + haveMore(moreStopped) + ")"
	}
	return action + ": hjob diagnose " + ahead.DisplayID() + " says why"
}

func haveMore(jobs int) string {
	if jobs == 1 {
		return "has 1 more job"
	}
	return "have " + units.Count(jobs) + " more jobs"
}
