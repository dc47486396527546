package report

import (
	"cmp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/store"
)

// Steps gathers the successful runs of a period, by what recurs: one step of one name on one cluster.
type Steps map[stepKey]*step

type stepKey struct{ cluster, name, step string }

func stepKeyOf(job *analyzer.Job) stepKey {
	return stepKey{cluster: job.Cluster, name: job.Series.Name, step: job.Labels.Step}
}

type step struct {
	latest *analyzer.Job
	runs   int
}

// Add counts a run, if it succeeded.
func (steps Steps) Add(job *analyzer.Job) {
	if job.State != analyzer.Succeeded {
		return
	}
	key := stepKeyOf(job)
	s := steps[key]
	if s == nil {
		s = &step{latest: job}
		steps[key] = s
	}
	s.runs++
	if job.Finish.After(s.latest.Finish) {
		s.latest = job
	}
}

// Fix is the top finding of a recurring job.
type Fix struct {
	Name  string `json:"name"`
	JobID string `json:"job_id"`
	Runs  int    `json:"runs"`
	jsonform.Finding

	promise string  // what to do, and what it should gain
	worth   float64 // in seconds, over all the runs
}

// BestFixes ranks each step's top finding by what it would have gained over all the step's runs.
func (r Reporter) BestFixes(steps Steps, most int) []Fix {
	fixes := []Fix{}
	for _, s := range steps {
		findings := r.findings(s.latest)
		if len(findings) == 0 {
			continue
		}
		top := findings[0]
		if !top.Severity.Pushed() || top.Worth() <= 0 {
			continue
		}
		fixes = append(fixes, Fix{
			Name:    s.latest.Series.Name,
			JobID:   s.latest.DisplayID(),
			Runs:    s.runs,
			Finding: jsonform.FindingOf(top),
			promise: top.Promise(),
			worth:   top.Worth().Seconds() * float64(s.runs),
		})
	}
	slices.SortFunc(fixes, func(a, b Fix) int {
		return cmp.Or(cmp.Compare(b.worth, a.worth), cmp.Compare(a.JobID, b.JobID))
	})
	return firstOf(fixes, most)
}

// Slowing is a job whose usual duration has risen.
type Slowing struct {
	Name   string `json:"name"`
	Before int64  `json:"before_ms"`
	After  int64  `json:"after_ms"`
}

func (s Slowing) rise() int64 { return s.After - s.Before }

// slowingSteps returns the steps that have slowed most since a time.
func slowingSteps(tx *store.Tx, steps Steps, since time.Time) []Slowing {
	const fewestRuns = 3 // fewer cannot show a trend, so their history is not read
	slowing := []Slowing{}
	for _, s := range steps {
		if s.runs < fewestRuns || s.latest.Series.NoBaseline != "" {
			continue
		}
		history := append([]analyzer.Run{s.latest.Run()}, tx.History(s.latest)...)
		split := since
		if since.IsZero() {
			// A period that holds every run has nothing before it, so it is compared with its own first half.
			split = history[len(history)/2].Finish
		}
		if before, after, slower := explain.Slowing(history, split); slower {
			slowing = append(slowing, Slowing{
				Name:   s.latest.Series.Name,
				Before: before.Milliseconds(),
				After:  after.Milliseconds(),
			})
		}
	}
	slices.SortFunc(slowing, func(a, b Slowing) int {
		return cmp.Or(cmp.Compare(b.rise(), a.rise()), cmp.Compare(a.Name, b.Name))
	})
	return firstOf(slowing, mostEntries)
}
