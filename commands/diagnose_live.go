package commands

import (
	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/store"
)

// addLiveFacts adds what other runs tell of a live job: the run before it, and the jobs that it may be queued behind.
// Those are all on the job's own cluster, so whoever may see the job may see them.
func addLiveFacts(tx *store.Tx, facts *rules.Facts) {
	job := facts.Job
	if !job.State.Live() || job.Cluster == "" {
		return
	}
	if len(facts.History) > 0 && facts.History[0].State == analyzer.Killed {
		facts.Previous = tx.Load(facts.History[0])
	}
	for _, w := range tx.AllWatched(job.Cluster) {
		facts.Neighbours = append(facts.Neighbours, rules.Neighbour{Job: w.Job, Progress: w.Progress, Hold: w.Hold})
	}
}
