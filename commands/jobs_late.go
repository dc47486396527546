package commands

import (
	"cmp"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// A job can be late with no run to list: it has failed or has not started. The alerts know of those.

// lateAlerts returns the last word on each deadline and missing run that there was an alert about in the last day.
func lateAlerts(c *call, filter jobFilter, most int) ([]alertData, error) {
	var listed []alertData
	seen := map[string]bool{}
	err := c.Store.View(func(tx *store.Tx) error {
		for a := range tx.NewestAlerts() {
			if len(listed) == most || a.At.Before(c.now.Add(-units.Day)) {
				break
			}
			thread := cmp.Or(a.Follows, a.Key)
			isLate := a.Kind == alert.Late || a.Kind == alert.Missing
			if isLate && !seen[thread] && c.finder.Sees(a.Cluster) && filter.wants(jobOfAlert(a)) {
				listed = append(listed, alertDataOf(a))
			}
			seen[thread] = true
		}
		return nil
	})
	return listed, err
}

// lateHeadline is for a list that has alerts, which say more than whether a run is slow at this moment.
func lateHeadline(list jobList) string {
	names := map[string]bool{}
	for _, a := range list.late {
		names[a.Name] = true
	}
	headline := units.Plural(len(names), "job") + list.filter.whose +
		" had an alert about a deadline or a missing run in the last day."
	if list.live > 0 {
		headline += " Stalled or slow now: " + units.Plural(list.live, "running job") + "."
	}
	return headline
}

func addLateAlerts(r *reply.Reply, late []alertData) {
	if len(late) == 0 {
		r.Add(reply.Text, "There has been no alert of a deadline or a missing run in the last day.")
		return
	}
	r.Add(reply.Heading, "Deadlines and missing runs of the last day")
	for _, a := range late {
		r.Add(reply.Text, a.Summary)
	}
}
