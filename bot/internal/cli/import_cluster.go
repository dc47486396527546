package cli

import (
	"errors"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands"
)

// Importing from a cluster's own servers.

func (im *importer) fromCluster() error {
	if err := im.open(); err != nil {
		return err
	}
	cluster := im.backend.env.Clusters.Named(im.cluster)
	rows, err := im.listArchives(cluster)
	if err != nil {
		return err
	}
	// Only the ResourceManager knows memory-seconds, and the runs that no archive has.
	apps, err := cluster.Ended(im.ctx, im.since)
	if err != nil {
		im.say("going on with the history server alone: %v", err)
	}
	archived := map[analyzer.JobID]*analyzer.Job{}
	for _, row := range rows {
		archived[row.ID] = row
	}
	var unlisted []*analyzer.Job
	for _, app := range apps {
		row, isArchived := archived[app.ID]
		costs := cluster.Costs(app)
		switch {
		case isArchived:
			row.Merge(app)
		case isRecordedUnlisted(costs):
			unlisted = append(unlisted, app)
		case isAllThereIs(app, costs):
			if err := im.add(app); err != nil {
				return err
			}
		}
	}
	// These come last, so that their server being down costs none of the others.
	slices.SortFunc(unlisted, latestFirst)
	return im.recordAll(cluster, append(rows, unlisted...))
}

func latestFirst(a, b *analyzer.Job) int { return b.Finish.Compare(a.Finish) }

// isRecordedUnlisted is true of a job that is read from a server whose list hjob does not read, as Spark's is.
func isRecordedUnlisted(costs yarn.Costs) bool { return costs.CanRecord() && costs.Archive == "" }

// listArchives returns the rows of the cluster's archives, the latest to finish first.
func (im *importer) listArchives(cluster *yarn.Client) ([]*analyzer.Job, error) {
	var rows []*analyzer.Job
	for _, archive := range cluster.Archives() {
		listed, _, err := archive.Between(im.ctx, im.since, time.Time{})
		if err != nil {
			return nil, err
		}
		rows = append(rows, listed...)
	}
	slices.SortFunc(rows, latestFirst)
	return rows, nil
}

// isAllThereIs reports whether an application that no archive lists should be stored as it is.
// A job whose master died never reaches its archive. If it does after all, the fuller record replaces this one.
func isAllThereIs(app *analyzer.Job, costs yarn.Costs) bool {
	willBeArchived := costs.CanRecord() && app.State == analyzer.Succeeded
	timesAreHidden := app.Finish.IsZero()
	return !willBeArchived && !timesAreHidden
}

// recordAll reads the jobs that the store does not have in full.
func (im *importer) recordAll(cluster *yarn.Client, rows []*analyzer.Job) error {
	bar := im.progressBar(int64(len(rows)), false)
	for some := range slices.Chunk(rows, runsPerQuestion) {
		question := commands.Request{Verb: "import", Jobs: some, Flags: map[string]string{"check": "true"}}
		stored, err := fetch[commands.Batch](im.ctx, im.backend, question)
		if err != nil {
			return err
		}
		for i, row := range some {
			_ = bar.Add(1)
			if stored.Complete[i] {
				im.result.Known++
			} else if err := im.record(cluster, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// record skips a job that cannot be read. It fails only if the rest could not be read either.
func (im *importer) record(cluster *yarn.Client, row *analyzer.Job) error {
	job, err := cluster.Record(im.ctx, row)
	hasOnlyYARNsAccount := err != nil && job != nil && isRecordedUnlisted(cluster.Costs(row))
	switch {
	case im.ctx.Err() != nil:
		return im.ctx.Err()
	case errors.Is(err, yarn.ErrUnreachable):
		return err
	case hasOnlyYARNsAccount && yarnsAccountWillDo(row, err):
		// Its gap says what it lacks.
	case err != nil:
		im.result.skip(row.DisplayID(), 0, err)
		return nil
	}
	return im.add(im.withCause(cluster, job))
}

// yarnsAccountWillDo reports whether to store an application as the ResourceManager has it, when its own server
// gave an error. YARN's success can hide a failure, so it will do only if there is no record to be had.
func yarnsAccountWillDo(app *analyzer.Job, err error) bool {
	const longestListingDelay = 10 * time.Minute
	timesAreHidden := app.Finish.IsZero()
	mayYetBeListed := time.Since(app.Finish) < longestListingDelay
	hasNoRecord := errors.Is(err, yarn.ErrNotFound) && !mayYetBeListed
	return !timesAreHidden && (hasNoRecord || app.State != analyzer.Succeeded)
}

// addQueries stores a session's queries in its place. Those without stages are only summaries of what an archive lists.
func (im *importer) addQueries(queries []*analyzer.Job) error {
	for _, query := range queries {
		if len(query.Graph) == 0 {
			continue
		}
		if err := im.add(query); err != nil {
			return err
		}
	}
	return nil
}
