package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// Punctuality is how often one deadline was met on one cluster. Days on which nothing was due do not count.
type Punctuality struct {
	Selector   alert.Selector `json:"selector"`
	By         string         `json:"by"`
	Cluster    string         `json:"cluster,omitempty"`
	Met        int            `json:"met"`
	Missed     int            `json:"missed"`
	LastMissed int64          `json:"last_missed_ms,omitempty"` // the latest deadline that was missed

	lastMiss     deadline.Outlook
	namesCluster bool // the deadline is kept on several
}

// Deadlines returns how some deadlines were kept by the pipelines that have a job in scope, the most missed first.
func (r Reporter) Deadlines(tx *store.Tx, deadlines []alert.Deadline, scope Scope) []Punctuality {
	zone := cmp.Or(r.Zone, time.UTC)
	all := []Punctuality{}
	for _, of := range deadlines {
		byCluster := deadline.ByCluster(tx.DeadlineJobs(of.Selector, scope.Since, math.MaxInt), "")
		maps.DeleteFunc(byCluster, func(_ string, jobs []deadline.Job) bool { return !scope.hasAny(tx, jobs) })
		for _, cluster := range slices.Sorted(maps.Keys(byCluster)) {
			pipeline := deadline.New(of.By, zone, byCluster[cluster], tx.Load)
			tally := pipeline.Tally(scope.Since, tx.Horizon(cluster, r.Now))
			if tally.Met+tally.Missed == 0 {
				continue
			}
			all = append(all, Punctuality{
				Selector:     of.Selector,
				By:           of.By.String(),
				Cluster:      cluster,
				Met:          tally.Met,
				Missed:       tally.Missed,
				LastMissed:   jsonform.Instant(tally.LastMiss.Due),
				lastMiss:     tally.LastMiss,
				namesCluster: len(byCluster) > 1,
			})
		}
	}
	slices.SortStableFunc(all, func(a, b Punctuality) int { return cmp.Compare(b.Missed, a.Missed) })
	return all
}

// hasAny reports whether the latest run of any of one cluster's jobs is wanted.
func (s Scope) hasAny(tx *store.Tx, jobs []deadline.Job) bool {
	return slices.ContainsFunc(jobs, func(job deadline.Job) bool {
		// An imported run without a cluster must not open a hidden cluster's figures to view.
		newest := job.Runs[0]
		for _, run := range job.Runs {
			if run.Cluster != "" {
				newest = run
				break
			}
		}
		latest := tx.Load(newest)
		return latest != nil && s.Wanted(latest)
	})
}

func (p Punctuality) String() string {
	name := words.ShortName(strings.TrimPrefix(string(p.Selector), "name:"))
	name += words.Optional(p.namesCluster, " on "+p.Cluster)
	text := fmt.Sprintf("%s met its %s deadline on %d of %s.", name, p.By, p.Met, units.Plural(p.Met+p.Missed, "day"))
	if p.Missed == 0 {
		return text
	}
	return fmt.Sprintf("%s It last missed it on %s%s.", text, p.lastMiss.Due.Format("2 Jan"), howMissed(p.lastMiss))
}

func howMissed(o deadline.Outlook) string {
	switch over := o.End.Sub(o.Due); {
	case o.State == deadline.EndedLate && over >= 2*time.Minute:
		return ", by " + units.Duration(over.Truncate(time.Minute)) // as its alert and the list of runs have it
	case o.State == deadline.EndedLate:
		return ", by " + units.Duration(over)
	case o.Holder.Reason == deadline.Failed:
		return ", when a run failed"
	}
	return ", when a run that was due did not finish"
}
