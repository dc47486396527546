package rules

import (
	"cmp"
	"regexp"

	"github.com/hjob-project/hjob/analyzer"
)

// What the Capacity and Fair schedulers write in a waiting application's diagnostics.
var (
	saysNoNode = regexp.MustCompile(`(?i)cluster resource is empty`)

	saysQueueApplicationLimit = regexp.MustCompile(
		`(?i)the queue \S+ has reached the maximum limit of runnable app|` +
			`queue's max(imum)? (running|parallel) app|runnable app limit`)
	saysUserApplicationLimit = regexp.MustCompile(
		`(?i)the user \S+ has reached the maximum limit of runnable app|user's max(imum)? (running|parallel) app`)

	saysAMLimit   = regexp.MustCompile(`(?i)queue's AM resource limit|max.?AM.?Share|maximum AM resource`)
	saysUserLimit = regexp.MustCompile(`(?i)user's AM resource limit|user capacity has reached`)
	saysQueueFull = regexp.MustCompile(`(?i)queue or its parents maximum|queue.{0,40}(is|has) .{0,20}(reached|exceed)`)
)

func (in input) queueIsFull() bool {
	const fullLoad = 0.9
	queue := in.Job.Live.Queue
	return queue != nil && queue.Load() >= fullLoad
}

func (in input) noHealthyNode() bool {
	nodes := in.Job.Live.Nodes
	return nodes != nil && nodes.Active == 0
}

// roomHold says why the scheduler gives nothing to a job that is "waiting to start" or "waiting for containers".
func (in input) roomHold(waiting string) *analyzer.Hold {
	hold, found := in.schedulersReason()
	if !found {
		return &analyzer.Hold{
			Kind:    analyzer.HoldWaiting,
			Summary: "it is " + waiting,
			Action:  in.unexplainedWaitAction(),
		}
	}
	hold.Summary = "it is " + waiting + ", and " + hold.Summary
	return &hold
}

// schedulersReason looks for the limit that the job has met, the most particular first.
func (in input) schedulersReason() (hold analyzer.Hold, found bool) {
	said := in.Job.Diagnostics
	nodes := in.Job.Live.Nodes
	queue := cmp.Or(in.Job.Queue, "its queue")
	user := cmp.Or(in.Job.User, "its user")
	switch {
	case in.noHealthyNode(), nodes == nil && saysNoNode.MatchString(said):
		hold.Kind = analyzer.HoldNoNode
		hold.Summary = "the cluster has no healthy node"
		hold.Action = "Tell the cluster's admins"
		if nodes != nil && nodes.Report != "" {
			hold.Action += " (" + nodes.Report + ")"
		}
	case saysUserApplicationLimit.MatchString(said):
		// The Fair scheduler counts a user's applications over all queues, so another queue would not help.
		hold.Kind = analyzer.HoldUserLimit
		hold.Summary = user + " has reached the limit on one user's running applications"
		hold.Action = "Wait for that user's other jobs, or ask the admins to raise the user's maxRunningApps"
	case saysQueueApplicationLimit.MatchString(said):
		// The scheduler names the job's own queue even when the limit is that of a queue above it.
		hold.Kind = analyzer.HoldAMLimit
		hold.Summary = queue + " has reached its limit on running applications"
		hold.Action = "Wait for other jobs to end, " +
			"or ask the admins to raise maxRunningApps for that queue or one above it"
	case saysAMLimit.MatchString(said):
		hold.Kind = analyzer.HoldAMLimit
		hold.Summary = queue + " has reached its limit on application masters (the AM limit)"
		hold.Action = in.elsewhere()
	case saysUserLimit.MatchString(said):
		hold.Kind = analyzer.HoldUserLimit
		hold.Summary = user + " has reached the user limit in " + queue
		hold.Action = "Wait for that user's other jobs, or run fewer at once"
	case in.queueIsFull(), saysQueueFull.MatchString(said):
		hold.Kind = analyzer.HoldQueueFull
		hold.Summary = queue + " is full"
		hold.Action = in.elsewhere()
	default:
		return hold, false
	}
	return hold, true
}

func (in input) unexplainedWaitAction() string {
	queue := in.Job.Live.Queue
	queueHasBacklog := queue != nil && queue.Waiting > 0
	isSavedText := in.Job.Cluster == "" && in.Job.Submit.IsZero()
	if isSavedText {
		return "Check that its queue has room for another application master, and that the master's container fits a node"
	}
	if queueHasBacklog || in.isStalled() {
		return "Check that its containers fit a node and its user's share of the queue"
	}
	return "Wait: there is no sign that it is blocked"
}

// elsewhere is the advice for a job that only lacks room.
func (in input) elsewhere() string {
	return cmp.Or(in.Elsewhere, "Run it at a quieter hour or in an idler queue (see hjob queues)")
}
