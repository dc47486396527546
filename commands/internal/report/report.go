// Package report sums up the stored runs of a period, for the report verb, the weekly digest and the Home tab.
// It only reads the store, and the same runs always give the same report, in the same order.
//
// To add a section, write its entry, with a String method, in a file of its own. Then give it a field in Report,
// a line in Gather, and a line in Sections.
package report

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/store"
)

// How many entries a part of a report shows.
const (
	mostEntries  = 5
	WasteEntries = 3 // each comes with its settings
)

var errTooManyRuns = errors.New("that period has too many runs to read in time. Try a shorter --since")

// Scope is the runs that a question is about.
type Scope struct {
	Since  time.Time // zero for all stored runs
	Wanted func(*analyzer.Job) bool
}

// EachRun visits the runs in scope, oldest first.
func (s Scope) EachRun(ctx context.Context, tx *store.Tx, visit func(*analyzer.Job)) error {
	for job := range tx.Since(s.Since) {
		if s.Wanted(job) {
			visit(job)
		}
		if ctx.Err() != nil {
			return errTooManyRuns
		}
	}
	return nil
}

// Report is a period summed up. Its JSON is a promise to programs.
type Report struct {
	Since     int64      `json:"since_ms,omitempty"`
	Runs      int        `json:"runs"`
	Failed    int        `json:"failed"`
	Fixes     []Fix      `json:"fixes"`
	Slower    []Slowing  `json:"slower"`
	Creeping  []Creeping `json:"creeping"`
	Outside   []Outside  `json:"outside"`
	Saved     []Saving   `json:"saved"`
	NotUseful []Votes    `json:"not_useful"`
	Failures  []Cause    `json:"failures"`
	WasteData

	Deadlines []Punctuality `json:"deadlines,omitempty"`

	Usage Usage `json:"-"`
	limit int
}

// Reporter holds what a report is made with.
type Reporter struct {
	Rules      *rules.Engine
	Alerts     alert.Settings // which say who owns a job
	Categories []explain.Category
	Costs      explain.Costs
	Zone       *time.Location // nil for UTC
	Now        time.Time
	// Limit is how many wasteful jobs, owners and causes of failure a report names. Without it, a phone's worth.
	Limit int
}

// Gather reads the runs in scope, and sums them up.
func (r Reporter) Gather(ctx context.Context, db *store.Store, scope Scope) (Report, error) {
	report := Report{Since: jsonform.Instant(scope.Since), limit: r.Limit}
	err := db.View(func(tx *store.Tx) error {
		steps := Steps{}
		ledger := r.newLedger(tx, scope, ByJob)
		failed := failures{}
		err := scope.EachRun(ctx, tx, func(job *analyzer.Job) {
			report.Runs++
			if job.State == analyzer.Failed {
				report.Failed++
			}
			steps.Add(job)
			ledger.add(job)
			failed.add(job, r)
		})
		if err != nil {
			return err
		}
		report.Usage, err = ledger.close(ctx, Breakdown{By: ByJob, Ranking: cmp.Or(r.Limit, WasteEntries)})
		if err != nil {
			return err
		}
		report.WasteData = report.Usage.Data()
		report.Failures = failed.causes()
		report.Fixes = r.BestFixes(steps, mostEntries)
		report.Slower = slowingSteps(tx, steps, scope.Since)
		report.Creeping = creepingSteps(tx, steps)
		report.Outside = report.Usage.Outside
		report.Saved = r.savings(tx, scope)
		report.Deadlines = r.Deadlines(tx, tx.Audience().Deadlines(), scope)
		report.NotUseful = countVotes(tx, scope.Since)
		return nil
	})
	return report, err
}

func (r Reporter) findings(job *analyzer.Job) []analyzer.Finding {
	return r.Rules.Diagnose(rules.Facts{Job: job, Now: r.Now}).Findings
}

// Votes is how often people pressed Not useful for one rule.
type Votes struct {
	Rule  string `json:"rule"`
	Votes int    `json:"votes"`
}

func countVotes(tx *store.Tx, since time.Time) []Votes {
	byRule := map[string]int{}
	for _, vote := range tx.Votes() {
		if !vote.At.Before(since) {
			byRule[vote.Rule]++
		}
	}
	counted := []Votes{}
	for _, rule := range LargestFirst(byRule) {
		counted = append(counted, Votes{Rule: rule, Votes: byRule[rule]})
	}
	return counted
}

// LargestFirst returns a map's keys by falling size, and those of one size in alphabetical order.
func LargestFirst[Size cmp.Ordered](sizes map[string]Size) []string {
	return slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})
}
