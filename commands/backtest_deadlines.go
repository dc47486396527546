package commands

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/store"
)

// replayDeadlines returns the late alerts that the subscriptions' deadlines after a time would have brought.
func replayDeadlines(c *call, tx *store.Tx, decider *alert.Decider, since time.Time) ([]alert.Alert, error) {
	var alerts []alert.Alert
	for _, of := range decider.Audience.Deadlines() {
		byCluster := deadline.ByCluster(tx.DeadlineJobs(of.Selector, since, unlimited), "")
		for _, cluster := range slices.Sorted(maps.Keys(byCluster)) {
			if !c.finder.Sees(cluster) {
				continue
			}
			pipeline := deadline.New(of.By, c.clock.Zone, byCluster[cluster], tx.Load)
			alerts = append(alerts, decider.ReplayDeadline(of, cluster, pipeline, since, tx.Horizon(cluster, c.now))...)
		}
		if c.ctx.Err() != nil {
			return nil, errors.New("that period has too many deadlines to replay in time. Try a shorter --since")
		}
	}
	return alerts, nil
}
