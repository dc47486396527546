package rules

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/internal/forecast"
	"github.com/hjob-project/hjob/analyzer/units"
)

var containerReuse = Rule{
	ID: "container-reuse",
	Doc: "Tez started a container and a JVM for each task, although it could have reused the containers of earlier " +
		"tasks.",
	Limits: []Limit{
		{Name: "tasks", Value: 4.0, Doc: "minimum number of tasks that could have reused a container"},
	},
	engines: tezOnly,
	run:     checkContainerReuse,
}

const reuseKey = "tez.am.container.reuse.enabled"

func checkContainerReuse(in input) []advice {
	tasks := 0
	for _, vertex := range in.Job.Graph {
		tasks += vertex.Completed
	}
	atOnce := in.replay().Containers().Most
	if atOnce == 0 || float64(tasks-atOnce) < in.limit("tasks") {
		return nil
	}
	// The master reads this as it starts, so what was recorded is what held.
	isOff := in.Job.Settings.Is(reuseKey, false)
	seemsOff := len(in.Job.Settings) == 0 && in.noContainerWasReused(2*atOnce)
	if !isOff && !seemsOff {
		return nil
	}
	a := advice{
		summary: "it starts a new container for each task",
		action:  "Turn container reuse on",
		evidence: fmt.Sprintf("Its %s each had a container of their own, and at most %s ran at once.",
			taskCount(tasks), units.Count(atOnce)),
		settings: settings{reuseKey: "true"},
		gain:     in.withReuse(atOnce),
		onlyInfo: seemsOff,
	}
	if seemsOff {
		a.action += ", if it is off"
	}
	if !in.worthTelling(a.gain) {
		return nil
	}
	return []advice{a}
}

// noContainerWasReused goes by the attempts that were read, of which there must be so many.
func (in input) noContainerWasReused(fewest int) bool {
	seen := map[string]bool{}
	for _, vertex := range in.Job.Graph {
		if len(vertex.Tasks) < vertex.Completed {
			return false // a sample may hold no two tasks of one container
		}
		for _, task := range vertex.Tasks {
			for _, attempt := range task.Attempts {
				if attempt.Container == "" || seen[attempt.Container] {
					return false
				}
				seen[attempt.Container] = true
			}
		}
	}
	return len(seen) >= fewest
}

// withReuse is the gain if only the first so many tasks had to warm a JVM up, and none waited for one to start.
func (in input) withReuse(containers int) gain {
	const (
		longestWarmUp = 3 * time.Second
		mostShare     = 0.7
	)
	change := forecast.Change{Tasks: map[string][]time.Duration{}, Doubt: 0.4, ReuseContainers: true}
	var warmingUp time.Duration
	cold := containers
	for _, vertex := range in.Job.Graph {
		times := forecast.TaskTimes(in.Job, vertex)
		warmUp := min(longestWarmUp, scale(millis(vertex.Times.Min), mostShare))
		for i := min(cold, len(times)); i < len(times); i++ {
			times[i] = max(times[i]-warmUp, 0)
			warmingUp += warmUp
		}
		cold = max(cold-len(times), 0)
		change.Tasks[vertex.ID] = times
	}
	saved := in.replayed(change)
	saved.containers = warmingUp
	return saved
}
