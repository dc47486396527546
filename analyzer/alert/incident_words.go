package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// wordIncident writes an incident's headline and action, and adds its details. First is the job that began it.
func wordIncident(incident *Alert, first *Candidate, members []trouble) {
	scope := incident.Scope
	jobs := units.Plural(len(members), "job")
	state := "slow"
	if slices.ContainsFunc(members, func(t trouble) bool { return t.stalled }) {
		state = "stalled"
	}

	incident.Action = "Nothing in these jobs needs tuning."
	switch {
	case scope.lacksNodes():
		cluster := cmp.Or(incident.Cluster, "The cluster")
		incident.Headline = fmt.Sprintf("%s has no healthy node, with %s waiting.", cluster, jobs)
		incident.Action += " " + first.hold.Action + "."
	case scope.Crowded:
		incident.Headline = fmt.Sprintf("%s has no room: %s are waiting.", scope.Queue, jobs)
		if first.hold != nil {
			example := fmt.Sprintf("For example %s: %s.", first.Name, first.hold.Summary)
			incident.Details = append(incident.Details, example)
			incident.Action += fmt.Sprintf(" For %s: %s.", first.Name, first.hold.Action)
		}
	case scope.Host != "":
		incident.Headline = fmt.Sprintf("%s are %s on one node, %s.", jobs, state, scope.Host)
		incident.Action += " An admin should check that node."
	default:
		place := cmp.Or(scope.Queue, incident.Cluster, "the cluster")
		incident.Headline = fmt.Sprintf("%s are %s at once in %s.", jobs, state, place)
		incident.Action += " Look at what they share: the queue, HDFS, or a service that they call."
	}
	var affected []*analyzer.Job
	for _, t := range members {
		affected = append(affected, t.job)
	}
	incident.Details = append(incident.Details, affectedJobs(affected))
}

func affectedJobs(jobs []*analyzer.Job) string {
	const mostNamed = 5
	var names []string
	for _, job := range jobs[:min(len(jobs), mostNamed)] {
		names = append(names, job.Series.Name)
	}
	if unnamed := len(jobs) - mostNamed; unnamed > 0 {
		names = append(names, fmt.Sprintf("and %d more", unnamed))
	}
	return "Affected: " + strings.Join(names, ", ") + "."
}

func incidentOverHeadline(incident Alert, now time.Time) string {
	place := cmp.Or(incident.Scope.Host, incident.Queue, incident.Cluster)
	lasted := max(now.Sub(incident.At), 0)
	return fmt.Sprintf("The incident in %s is over, after %s.", place, units.Duration(lasted))
}
