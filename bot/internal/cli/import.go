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
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
)

type skip struct {
	File   string `json:"file"` // or a job's id, for a cluster
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// importer reads here and writes in batches, so that stopping it loses nothing and running it again adds only the rest.
type importer struct {
	*invocation `json:"-"`
	Added       int    `json:"added"`
	Known       int    `json:"already_known"`
	Skipped     int    `json:"skipped"`
	Skips       []skip `json:"skips"`

	connect func() error
	backend *backend
	batch   []*analyzer.Job
	sent    time.Time
}

func (in *invocation) importRuns() error {
	var dates files.DateOrder
	if err := dates.UnmarshalText([]byte(in.flags["dates"])); err != nil {
		return usagef("--dates: %v", err)
	}
	name := in.flags["cluster"]
	if len(in.args) == 0 && name == "" {
		return usagef("say what to import: history folders or CSV files, or --cluster NAME --since 7d")
	}
	c, err := in.config()
	if err != nil {
		return err
	}
	fallback := map[bool]string{true: "7d", false: "all"}[len(in.args) == 0]
	since, err := commands.ParseSince(cmp.Or(in.flags["since"], fallback), time.Now().In(c.TimeZone.Location()))
	if err != nil {
		return err
	}
	if name != "" && !slices.ContainsFunc(c.Clusters, func(s yarn.Settings) bool { return s.Name == name }) {
		return fmt.Errorf("there is no [[cluster]] named %q in the configuration", name)
	}
	im := &importer{invocation: in, Skips: []skip{}, sent: time.Now()}
	// The store is opened at the first run to add, so that a wrong path creates none.
	im.connect = func() (err error) { im.backend, err = in.connect(c, true); return err }
	defer func() {
		if im.backend != nil {
			im.backend.close()
		}
	}()
	if len(in.args) == 0 {
		err = im.fromCluster(name, since)
	} else {
		err = im.fromFiles(name, since, dates)
	}
	// What was read before an interruption is kept.
	if err = cmp.Or(im.flush(), err); err != nil && im.Added+im.Known == 0 {
		return err
	}
	if printErr := in.print(commands.Result{Data: im, Reply: im.summary()}); printErr != nil || err != nil {
		return cmp.Or(printErr, fmt.Errorf("the import stopped early; run it again for the rest: %s", err.Error())) // not wrapped, or it would read only "interrupted"
	}
	if im.Added+im.Known == 0 && im.Skipped > 0 {
		return errors.New("nothing could be imported")
	}
	return nil
}

func (im *importer) bar(total int64, bytes bool) *progressbar.ProgressBar {
	return progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(im.Stderr), progressbar.OptionSetVisibility(isTerminal(im.Stderr)),
		progressbar.OptionSetDescription("importing"), progressbar.OptionShowBytes(bytes), progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
}

func (im *importer) fromFiles(cluster string, since time.Time, dates files.DateOrder) error {
	var bar *progressbar.ProgressBar
	progress := func(done, total int64) {
		if bar == nil {
			bar = im.bar(total, true)
		}
		_ = bar.Set64(done)
	}
	return files.Walk(im.ctx, im.args, files.WalkOptions{Progress: progress, Dates: dates}, func(item files.Item) error {
		if item.Err != nil {
			im.skip(item.Path, item.Line, item.Err)
		} else if item.Job.Cluster = cluster; !item.Job.Finish.Before(since) {
			return im.add(item.Job)
		}
		return nil
	})
}

func (im *importer) fromCluster(name string, since time.Time) error {
	if err := im.connect(); err != nil {
		return err
	}
	cluster := im.backend.env.Clusters.Named(name)
	rows, err := cluster.History(im.ctx, since)
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b *analyzer.Job) int { return b.Finish.Compare(a.Finish) })
	// Only the ResourceManager knows memory-seconds, and the runs of other engines.
	ended, err := cluster.Ended(im.ctx, since)
	if err != nil {
		im.say("going on with the history server alone: %v", err)
	}
	apps := map[analyzer.JobID]*analyzer.Job{}
	inHistory := map[analyzer.JobID]bool{}
	for _, row := range rows {
		inHistory[row.ID] = true
	}
	for _, app := range ended {
		// A job whose master died never reaches the history server. A later, fuller record replaces this one.
		if apps[app.ID] = app; !inHistory[app.ID] && !app.Finish.IsZero() && (app.Engine != analyzer.MapReduce || app.State != analyzer.Succeeded) {
			if err := im.add(app); err != nil {
				return err
			}
		}
	}
	bar := im.bar(int64(len(rows)), false)
	for chunk := range slices.Chunk(rows, 500) {
		stored, err := fetch[commands.Batch](im.ctx, im.backend, commands.Request{Verb: "import", Jobs: chunk, Flags: map[string]string{"check": "true"}})
		if err != nil {
			return err
		}
		for i, row := range chunk {
			if _ = bar.Add(1); stored.Complete[i] {
				im.Known++
				continue
			}
			if app := apps[row.ID]; app != nil {
				row.Merge(app)
			}
			job, err := cluster.Record(im.ctx, row)
			switch {
			case im.ctx.Err() != nil, errors.Is(err, yarn.ErrUnreachable):
				return cmp.Or(im.ctx.Err(), err)
			case err != nil:
				im.skip(row.ID.String(), 0, err)
			default:
				if err := im.add(job); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (im *importer) skip(file string, line int, reason error) {
	im.Skipped++
	im.Skips = append(im.Skips, skip{file, line, reason.Error()})
}

func (im *importer) add(job *analyzer.Job) error {
	job.Maps.Tasks, job.Reduces.Tasks = nil, nil
	if im.batch = append(im.batch, job); len(im.batch) < 4000 && time.Since(im.sent) < 2*time.Second {
		return nil
	}
	return im.flush()
}

func (im *importer) flush() error {
	jobs := im.batch
	if im.batch, im.sent = nil, time.Now(); len(jobs) == 0 {
		return nil
	}
	if im.backend == nil {
		if err := im.connect(); err != nil {
			return err
		}
	}
	batch, err := fetch[commands.Batch](context.WithoutCancel(im.ctx), im.backend, commands.Request{Verb: "import", Jobs: jobs})
	if err == nil {
		im.Added, im.Known = im.Added+batch.Added, im.Known+len(jobs)-batch.Added
	}
	return err
}

func (im *importer) summary() (r reply.Reply) {
	const shown = 50
	r.Addf(reply.Headline, "%s added, %s already known, %s skipped.", units.Count(im.Added), units.Count(im.Known), units.Count(im.Skipped))
	for _, s := range im.Skips[:min(len(im.Skips), shown)] {
		r.Addf(reply.Detail, "%s: %s", s.File, s.Reason) // the reason names the line
	}
	if im.Skipped > shown {
		r.Addf(reply.Note, "And %s more; --json lists them all.", units.Count(im.Skipped-shown))
	}
	return r
}
