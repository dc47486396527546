package lookup

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands/internal/access"
	"github.com/hjob-project/hjob/commands/internal/syntax"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// SelectorForName takes a run's own name, date and all, for its normalized name, if hjob knows a job by that.
func (f *Finder) SelectorForName(typed string) (alert.Selector, error) {
	const longestKeptName = 200 // a longer one is shortened when it is normalized, so only that form can fit a job
	normalized := f.Names.Normalize(typed)
	selector := typed
	err := f.Store.View(func(tx *store.Tx) error {
		// An hjob.name is kept as it is, so it may hold what looks like a date.
		if f.hasRuns(tx, typed) {
			return nil
		}
		if len(typed) > longestKeptName || f.hasRuns(tx, normalized) || f.isWatched(tx, normalized) {
			selector = normalized
		}
		return nil
	})
	return alert.Selector(selector), err
}

func (f *Finder) isWatched(tx *store.Tx, name string) bool {
	return slices.ContainsFunc(f.watched(tx), func(job *analyzer.Job) bool {
		return job.Series.Name == name && f.Sees(job.Cluster)
	})
}

// watched returns the live jobs that the watcher knows, on every cluster.
func (f *Finder) watched(tx *store.Tx) []*analyzer.Job {
	var jobs []*analyzer.Job
	for _, cluster := range f.Configured.Names() {
		for _, w := range tx.AllWatched(cluster) {
			jobs = append(jobs, w.Job)
		}
	}
	return jobs
}

// SelectorForID takes a finished run for its name, since nothing more will happen to the run itself.
func (f *Finder) SelectorForID(id analyzer.JobID) (alert.Selector, error) {
	selector := id.String()
	err := f.Store.View(func(tx *store.Tx) error {
		job := tx.Job("", id)
		if job != nil && job.IsSession() {
			job = cmp.Or(soleName(tx.Queries(job.Cluster, id)), job)
		}
		if job != nil && f.Sees(job.Cluster) && job.Series.NoBaseline == "" {
			selector = syntax.Exactly(job.Series.Name)
		}
		return nil
	})
	return alert.Selector(selector), err
}

// soleName returns one of some runs if they all have one name, and else nil.
func soleName(runs []*analyzer.Job) *analyzer.Job {
	hasAnother := func(run *analyzer.Job) bool { return run.Series.Name != runs[0].Series.Name }
	if len(runs) == 0 || slices.ContainsFunc(runs, hasAnother) {
		return nil
	}
	return runs[0]
}

// Fitting yields the live jobs, and the latest run under each name, that a selector picks.
// Unlike all else here, it includes hidden clusters: their owners' rights count too. It is not for showing.
func (f *Finder) Fitting(tx *store.Tx, selector alert.Selector) iter.Seq[*analyzer.Job] {
	return func(yield func(*analyzer.Job) bool) {
		candidates := f.watched(tx)
		id, isID := analyzer.ParseID(string(selector))
		if isID && tx.Has("", id) {
			candidates = append(candidates, tx.Job("", id))
		}
		if isID && id.DAG == 0 {
			// A session's id picks its queries, and each of those can have another owner.
			candidates = append(candidates, tx.Queries("", id)...)
		}
		for _, jobs := range []iter.Seq[*analyzer.Job]{slices.Values(candidates), tx.Fitting(selector)} {
			for job := range jobs {
				if selector.Matches(job) && !yield(job) {
					return
				}
			}
		}
	}
}

// FittingNames returns, in order, the titles of the jobs that a selector picks.
func (f *Finder) FittingNames(tx *store.Tx, selector alert.Selector) []string {
	var names []string
	for job := range f.Fitting(tx, selector) {
		if f.Sees(job.Cluster) {
			names = append(names, words.Title(job))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// StoredFitting returns, in order, the normalized names that a selector picks and that have a stored run.
func (f *Finder) StoredFitting(selector alert.Selector) (names []string, err error) {
	err = f.Store.View(func(tx *store.Tx) error {
		for job := range tx.Fitting(selector) {
			// A hidden run's own name is not to be matched against.
			if !f.Sees(job.Cluster) {
				job = f.latest(tx, job.Series.Name)
			}
			if job != nil && selector.Matches(job) {
				names = append(names, job.Series.Name)
			}
		}
		return nil
	})
	slices.Sort(names)
	return names, err
}

// FitNote says what a selector picks today, since a slip would otherwise be silent for ever.
// It is empty for one job's exact name.
func (f *Finder) FitNote(tx *store.Tx, selector alert.Selector) string {
	const mostNames = 5
	names := f.FittingNames(tx, selector)
	switch {
	case len(names) == 0:
		return f.noFitNote(tx, selector)
	case len(names) == 1 && strings.EqualFold(syntax.Exactly(names[0]), string(selector)):
		return ""
	case len(names) > mostNames:
		return fmt.Sprintf("It fits %s and %d more.", strings.Join(names[:mostNames], ", "), len(names)-mostNames)
	}
	return "It fits " + strings.Join(names, ", ") + "."
}

func (f *Finder) noFitNote(tx *store.Tx, selector alert.Selector) string {
	note := "No job that hjob has seen fits it yet."
	near := spelling.Nearest(string(selector), tx.Names(), mostSuggestions)
	near = slices.DeleteFunc(near, func(name string) bool { return !f.hasRuns(tx, name) })
	if len(near) > 0 {
		note += " The nearest names are: " + strings.Join(near, ", ") + "."
	}
	return note
}

// MayName reports whether a reply may show a selector that someone saved.
func (f *Finder) MayName(tx *store.Tx, selector alert.Selector, savedBy alert.Recipient) bool {
	return f.Access.MayName(selector, savedBy, func() access.Fit {
		fit := access.FitsNothing
		for job := range f.Fitting(tx, selector) {
			// A name whose latest run is hidden is no secret if an earlier run is shown.
			if f.Access.Sees(job.Cluster) || f.hasRuns(tx, job.Series.Name) {
				return access.FitsShown
			}
			fit = access.FitsOnlyHidden
		}
		return fit
	})
}
