package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// Creeping is a job that has become half as slow again over weeks, however little of that fell in the period.
type Creeping struct {
	Name   string `json:"name"`
	JobID  string `json:"job_id"`
	Before int64  `json:"before_ms"`
	After  int64  `json:"after_ms"`
	Over   int64  `json:"over_ms"`
	// InputShare is how much of the rise is more input, from 0 to 1. It is absent if the input is unknown.
	InputShare *float64 `json:"input_share,omitempty"`

	creep baseline.Creep
}

// creepingSteps returns the steps that have crept, by their latest runs, with the largest rise first.
func creepingSteps(tx *store.Tx, steps Steps) []Creeping {
	creeping := []Creeping{}
	for _, s := range steps {
		job := s.latest
		// Creep must add at least LeastExcess, so the runs of a shorter job need not be read.
		if job.Series.NoBaseline != "" || job.Run().Duration <= baseline.LeastExcess {
			continue
		}
		creep, isCreeping := baseline.CreepingLately(job, tx.RunsBefore(job.Series.Name, job.Finish))
		if !isCreeping {
			continue
		}
		entry := Creeping{
			Name:   job.Series.Name,
			JobID:  job.DisplayID(),
			Before: creep.Before.Milliseconds(),
			After:  creep.After.Milliseconds(),
			Over:   creep.Over.Milliseconds(),
			creep:  creep,
		}
		if share, known := creep.InputShare(); known {
			entry.InputShare = &share
		}
		creeping = append(creeping, entry)
	}
	slices.SortFunc(creeping, func(a, b Creeping) int {
		return cmp.Or(cmp.Compare(b.After-b.Before, a.After-a.Before), cmp.Compare(a.JobID, b.JobID))
	})
	return creeping
}

// otherSlower leaves out the jobs that are listed as creeping, so that none is given two sets of figures.
func (r Report) otherSlower() []Slowing {
	listed := firstOf(r.Creeping, mostEntries)
	return slices.DeleteFunc(slices.Clone(r.Slower), func(s Slowing) bool {
		return slices.ContainsFunc(listed, func(c Creeping) bool { return c.Name == s.Name })
	})
}

func (c Creeping) String() string {
	return fmt.Sprintf("%s: %s. %s", words.ShortName(c.Name), c.creep.Rise(), c.creep.InputSentence())
}
