package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

const (
	// Runs are sent to the store when there are so many, or after so long.
	runsPerBatch = 4000
	batchEvery   = 2 * time.Second
	// runsPerQuestion is how many runs the store is asked about at once.
	runsPerQuestion = 500
	skipsShown      = 50
)

// imported is what came of an import.
type imported struct {
	Added   int    `json:"added"`
	Known   int    `json:"already_known"`
	Skipped int    `json:"skipped"`
	Skips   []skip `json:"skips"`
}

type skip struct {
	File   string `json:"file"` // or a job's id, for a cluster
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

func (result *imported) skip(file string, line int, reason error) {
	result.Skipped++
	result.Skips = append(result.Skips, skip{File: file, Line: line, Reason: reason.Error()})
}

func (result *imported) summary() reply.Reply {
	var r reply.Reply
	r.Addf(reply.Headline, "%s added, %s already known, %s skipped.",
		units.Count(result.Added), units.Count(result.Known), units.Count(result.Skipped))
	for _, s := range result.Skips[:min(len(result.Skips), skipsShown)] {
		r.Addf(reply.Detail, "%s: %s", s.File, s.Reason) // the reason names the line
	}
	if result.Skipped > skipsShown {
		r.Addf(reply.Note, "And %s more; --json lists them all.", units.Count(result.Skipped-skipsShown))
	}
	return r
}

// importer reads runs in this process and stores them in batches, so that stopping it loses nothing and running it
// again adds only the rest.
type importer struct {
	*invocation
	settings *config.Config
	cluster  string // to read from, or that the files' runs ran on
	since    time.Time
	dates    files.DateOrder

	backend *backend // nil until it is needed, so that a wrong path creates no store
	batch   []*analyzer.Job
	sent    time.Time // the last batch
	result  imported

	causesRead int // failed jobs that were read in full
}

func (in *invocation) importRuns() error {
	im, err := newImporter(in)
	if err != nil {
		return err
	}
	defer im.close()
	if len(in.args) == 0 {
		err = im.fromCluster()
	} else {
		err = im.fromFiles()
	}
	// What was read before an interruption is kept.
	return im.report(cmp.Or(im.flush(), err))
}

func newImporter(in *invocation) (*importer, error) {
	im := &importer{invocation: in, cluster: in.flags["cluster"], sent: time.Now(), result: imported{Skips: []skip{}}}
	if err := im.dates.UnmarshalText([]byte(in.flags["dates"])); err != nil {
		return nil, usagef("--dates: %v", err)
	}
	hasFiles := len(in.args) > 0
	if !hasFiles && im.cluster == "" {
		return nil, usagef("say what to import: history folders or CSV files, or --cluster NAME --since 7d")
	}
	var err error
	im.settings, err = in.config()
	if err != nil {
		return nil, err
	}
	defaultSince := "7d"
	if hasFiles {
		defaultSince = "all"
	}
	now := time.Now().In(im.settings.TimeZone.Location())
	im.since, err = commands.ParseSince(cmp.Or(in.flags["since"], defaultSince), now)
	if err != nil {
		return nil, err
	}
	isNamed := func(s yarn.Settings) bool { return s.Name == im.cluster }
	if im.cluster != "" && !slices.ContainsFunc(im.settings.Clusters, isNamed) {
		return nil, fmt.Errorf("there is no [[cluster]] named %q in the configuration", im.cluster)
	}
	return im, nil
}

// report prints the result, unless the import was stopped before it had any.
func (im *importer) report(stopped error) error {
	hasRuns := im.result.Added+im.result.Known > 0
	if stopped != nil && !hasRuns {
		return stopped
	}
	if err := im.print(commands.Result{Data: im.result, Reply: im.result.summary()}); err != nil {
		return err
	}
	switch {
	case stopped != nil:
		// It is not wrapped, or an interruption would read only "interrupted".
		return fmt.Errorf("the import stopped early; run it again for the rest: %s", stopped.Error())
	case !hasRuns && im.result.Skipped > 0:
		return errors.New("nothing could be imported")
	}
	return nil
}

func (im *importer) progressBar(total int64, inBytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, 1),
		progressbar.OptionSetWriter(im.Stderr),
		progressbar.OptionSetVisibility(isTerminal(im.Stderr)),
		progressbar.OptionSetDescription("importing"),
		progressbar.OptionShowBytes(inBytes),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}

func (im *importer) fromFiles() error {
	var bar *progressbar.ProgressBar
	progress := func(done, total int64) {
		if bar == nil {
			bar = im.progressBar(total, true)
		}
		_ = bar.Set64(done)
	}
	options := files.WalkOptions{Progress: progress, Dates: im.dates}
	return files.Walk(im.ctx, im.args, options, func(item files.Item) error {
		if item.Err != nil {
			im.result.skip(item.Path, item.Line, item.Err)
			return nil
		}
		if item.Job.Finish.Before(im.since) {
			return nil
		}
		item.Job.Cluster = im.cluster
		return im.add(item.Job)
	})
}

func (im *importer) add(job *analyzer.Job) error {
	if len(job.Queries) > 0 {
		return im.addQueries(job.Queries)
	}
	// The store keeps no task lists, and they would be most of a batch.
	for _, stage := range job.Stages() {
		stage.Tasks = nil
	}
	job.Pool.Executors = nil
	im.batch = append(im.batch, job)
	if len(im.batch) < runsPerBatch && time.Since(im.sent) < batchEvery {
		return nil
	}
	return im.flush()
}

// flush stores the batch, even when the import has been interrupted.
func (im *importer) flush() error {
	jobs := im.batch
	im.batch = nil
	im.sent = time.Now()
	if len(jobs) == 0 {
		return nil
	}
	if err := im.open(); err != nil {
		return err
	}
	request := commands.Request{Verb: "import", Jobs: jobs}
	stored, err := fetch[commands.Batch](context.WithoutCancel(im.ctx), im.backend, request)
	if err != nil {
		return err
	}
	im.result.Added += stored.Added
	im.result.Known += len(jobs) - stored.Added
	return nil
}

// open connects to the store, if that has not been done.
func (im *importer) open() (err error) {
	if im.backend == nil {
		im.backend, err = im.connect(im.settings, true)
	}
	return err
}

func (im *importer) close() {
	if im.backend != nil {
		im.backend.close()
	}
}
