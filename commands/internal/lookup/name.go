package lookup

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/spelling"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// mostSuggestions is how many near names are offered.
const mostSuggestions = 5

// Find returns the job that an id, a URL or a name stands for. A name stands for its latest run.
func (f *Finder) Find(ctx context.Context, typed string) (*analyzer.Job, error) {
	if id, isID := analyzer.ParseID(typed); isID {
		job, err := f.ByID(ctx, id)
		return job, AsKnown(err, id, typed)
	}
	// The latest run may be one that is still going. Failing to ask is no reason to refuse a stored one.
	live, _, _ := f.Live(ctx)
	if latest := f.LatestLive(typed, live); latest != nil {
		return f.ByID(ctx, latest.ID)
	}
	var latest *analyzer.Job
	err := f.Store.View(func(tx *store.Tx) error {
		names, err := f.StoredNames(tx, typed, live)
		latest = f.LatestOfAny(tx, names)
		return err
	})
	if err != nil {
		return nil, err
	}
	if latest.Cluster == "" {
		return latest, nil // it was imported, so no cluster is known to have it
	}
	return f.ByID(ctx, latest.ID)
}

// LatestLive returns the newest of the live jobs that have a name, or nil.
func (f *Finder) LatestLive(typed string, live []store.Watched) *analyzer.Job {
	var latest *analyzer.Job
	for _, w := range live {
		if f.IsNameOf(typed, w.Job) && (latest == nil || w.Job.Submit.After(latest.Submit)) {
			latest = w.Job
		}
	}
	return latest
}

// IsNameOf reports whether what was typed is a job's normalized name, or its script's.
func (f *Finder) IsNameOf(typed string, job *analyzer.Job) bool {
	// A run's own name, date and all, will do too. But an hjob.name is not normalized.
	isNormalized := job.Labels.Name == ""
	for _, name := range []string{job.Series.Name, job.Series.Script()} {
		if strings.EqualFold(name, typed) || (isNormalized && name == f.Names.Normalize(typed)) {
			return true
		}
	}
	return false
}

// latest returns the newest stored run under a name, or nil.
func (f *Finder) latest(tx *store.Tx, name string) *analyzer.Job {
	for run := range tx.Runs(name) {
		if f.Sees(run.Cluster) {
			return tx.Load(run)
		}
	}
	return nil
}

func (f *Finder) hasRuns(tx *store.Tx, name string) bool {
	for run := range tx.Runs(name) {
		if f.Sees(run.Cluster) {
			return true
		}
	}
	return false
}

// LatestOfAny returns the newest run under the names that StoredNames gave.
func (f *Finder) LatestOfAny(tx *store.Tx, names []string) *analyzer.Job {
	var latest *analyzer.Job
	for _, name := range names {
		job := f.latest(tx, name)
		if latest == nil || job.Finish.After(latest.Finish) {
			latest = job
		}
	}
	return latest
}

// StoredNames returns the normalized name that was meant; for a Hive query, those of its stages.
// If no stored run has it, the error suggests near names, among which may be those of the live jobs.
func (f *Finder) StoredNames(tx *store.Tx, typed string, live []store.Watched) ([]string, error) {
	if meant := f.namesMeant(tx, typed); len(meant) > 0 {
		return meant, nil
	}
	stored := tx.Names()
	return nil, unknownName(typed, f.nearNames(tx, f.Names.Normalize(typed), stored, live), len(stored) == 0)
}

func (f *Finder) namesMeant(tx *store.Tx, typed string) []string {
	normalized := f.Names.Normalize(typed)
	for _, name := range []string{typed, normalized} {
		if f.hasRuns(tx, name) {
			return []string{name}
		}
	}
	var meant []string
	for _, name := range tx.Names() {
		script := analyzer.Series{Name: name}.Script()
		// The hash that ends a long query's name is easier to type than the rest.
		isItsHash := strings.HasPrefix(typed, "~") && strings.HasSuffix(script, " "+typed)
		fits := strings.EqualFold(name, typed) || strings.EqualFold(script, normalized) || isItsHash
		if fits && f.hasRuns(tx, name) {
			meant = append(meant, name)
		}
	}
	return meant
}

func (f *Finder) nearNames(tx *store.Tx, typed string, stored []string, live []store.Watched) []string {
	const candidates = 4 * mostSuggestions // some may be hidden
	var liveNames []string
	for _, w := range live {
		liveNames = append(liveNames, w.Job.Series.Name)
	}
	near := spelling.Nearest(typed, slices.Concat(stored, liveNames), candidates)
	near = slices.DeleteFunc(near, func(name string) bool {
		return !slices.Contains(liveNames, name) && !f.hasRuns(tx, name)
	})
	return near[:min(len(near), mostSuggestions)]
}

var looksLikeID = regexp.MustCompile(
	`(?i)(job|application|task|attempt|container)_\d|^(dag|vertex)_\d|^\d{10,}_\d+$|^https?://`)

func unknownName(typed string, near []string, storeIsEmpty bool) error {
	const exampleID = "job_1431213413583_517459"
	name := words.ShortName(typed)
	switch {
	case len(near) > 0:
		return fmt.Errorf("no run is named %q. The nearest names are: %s", name, strings.Join(near, ", "))
	case looksLikeID.MatchString(typed):
		return fmt.Errorf("%q holds no whole job id. One looks like %s; "+
			"an application, DAG, task, attempt or container id will do too", name, exampleID)
	case storeIsEmpty:
		return fmt.Errorf("%q is not a job id, and no runs are stored yet to look it up by name. "+
			"Give an id such as %s; hjob serve and hjob import fill the store", name, exampleID)
	}
	return fmt.Errorf("no run is named %q, or anything like it. hjob jobs lists recent ones", name)
}
