package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var badNode = Rule{
	ID: "bad-node",
	Doc: "Most of the job's slow or failed attempts ran on one host, and most attempts on that host were slow or " +
		"failed. Only an admin can fix a bad node.",
	Limits: []Limit{
		{Name: "attempts", Value: 3.0, Doc: "minimum number of slow or failed attempts on the host"},
	},
	engines: everyEngine,
	refines: []string{timeSkew.ID},
	run:     checkBadNode,
}

func checkBadNode(in input) []advice {
	if len(in.Job.Nodes) == 0 || in.Job.HostCount < 2 {
		return nil
	}
	worst := in.Job.Nodes[0]
	bad := worst.Failed + worst.Slow
	badElsewhere := 0
	for _, node := range in.Job.Nodes[1:] {
		badElsewhere += node.Failed + node.Slow
	}
	enough := float64(bad) >= in.limit("attempts")
	mostOfItsAttempts := 2*bad > worst.Attempts
	standsOut := bad > 2*badElsewhere
	if !enough || !mostOfItsAttempts || !standsOut {
		return nil
	}
	// An executor's first tasks are slow everywhere, so a host that ran only a few short ones looks bad.
	const leastLost = 30 * time.Second
	if in.sharesContainers() && float64(worst.Failed) < in.limit("attempts") && worst.Lost < leastLost {
		return nil
	}
	a := advice{
		summary: "the node " + worst.Host + " is slow or failing",
		action:  "Ask the cluster's admins to check " + worst.Host,
		evidence: fmt.Sprintf("Of the %s that hjob saw on that host, %d failed and %d took twice the median or more. "+
			"On all other hosts, %d failed or were that slow.",
			units.Plural(worst.Attempts, "attempt"), worst.Failed, worst.Slow, badElsewhere),
		gain:  in.lostToHost(worst.Host),
		admin: true,
	}
	a.gain.containers = in.containerTime(worst.Lost)
	if in.onExecutors() {
		in.steerAround(&a, worst)
	}
	return []advice{a}
}

// steerAround adds what Spark can do about a bad node until it is mended.
func (in input) steerAround(a *advice, node analyzer.Node) {
	key := exclusionKey
	meanwhile := "have Spark keep tasks off a node where they fail"
	if node.Slow > node.Failed {
		key = in.Job.Process(analyzer.Map).Speculation
		meanwhile = "turn speculation on, if a task can safely run twice"
	}
	if in.Job.SettingIsOn(key) {
		return
	}
	a.action += "; until then, " + meanwhile
	a.settings = settings{key: "true"}
}

// lostToHost is how long the job waited for stragglers that ran on a host, and had no more data than others.
func (in input) lostToHost(host string) gain {
	const doubt = 0.3
	var stages []analyzer.Stage
	for _, stage := range in.Job.Stages() {
		ranThere := stage.Slowest != nil && stage.Slowest.Host() == host
		if ranThere && !in.dataExplainsTail(stage) {
			stages = append(stages, stage)
		}
	}
	return in.replayedEach(stages, doubt, func(stage analyzer.Stage) []time.Duration {
		return in.stragglersCutTo(stage, usualSkewRatio, millis(stage.Times.Median))
	})
}
