package commands

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/buttons"
	"github.com/hjob-project/hjob/commands/internal/charts"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/listing"
	"github.com/hjob-project/hjob/commands/internal/report"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func historyVerb() Verb {
	return Verb{
		Name:    "history",
		Usage:   "NAME|GLOB|ID",
		Summary: "List a recurring job's runs",
		Group:   aboutJobs,
		Flags:   []Flag{limitFlag, clusterFlag, csvFlag, pngFlag},
		run:     history,
	}
}

type historyData struct {
	Name      string               `json:"name"`
	Usual     *int64               `json:"usual_ms,omitempty"`
	Deadlines []report.Punctuality `json:"deadlines,omitempty"`
	Runs      []jsonform.Run       `json:"runs"`
}

// recurringJob is the job whose history was asked for.
type recurringJob struct {
	names  []string       // that its runs are stored under: one, or a Hive query's stages
	marked *analyzer.Job  // the run that was named by its id, or else the latest
	step   []analyzer.Run // the marked run and the earlier ones of its step, newest first

	deadlines []report.Punctuality
}

// name stands for all its runs.
func (j recurringJob) name() string {
	if len(j.names) > 1 {
		return j.marked.Series.Script()
	}
	return j.names[0]
}

func (j recurringJob) usual() (time.Duration, bool) {
	usual, runs := baseline.Usual(j.step)
	return usual, runs > 0 && j.marked.Series.NoBaseline == ""
}

func history(c *call) (Result, error) {
	limit, err := c.limit(10)
	if err != nil {
		return Result{}, err
	}
	name := c.phrase()
	if name == "" {
		return Result{}, usagef("say which job: hjob history NAME. A job's id will do too")
	}
	var job recurringJob
	if namesRun(name) {
		job.marked, err = runToMark(c, name)
		if err != nil {
			return Result{}, err
		}
		name = job.marked.Series.Name
	}
	var unknownName error
	err = c.Store.View(func(tx *store.Tx) error {
		job.names, unknownName = c.finder.StoredNames(tx, name, nil)
		if unknownName != nil {
			return nil
		}
		if job.marked == nil {
			job.marked = c.finder.LatestOfAny(tx, job.names)
		}
		job.step = append([]analyzer.Run{runSoFar(job.marked, c.now)}, c.finder.History(tx, job.marked)...)
		job.deadlines = punctualityOf(c, tx, job.names)
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	if unknownName == nil {
		return listHistory(c, job, limit)
	}
	// Nothing is stored under the name, but this may be the job's first run.
	if job.marked == nil {
		job.marked = liveJobNamed(c, name)
	}
	if job.marked == nil {
		return Result{}, unknownName
	}
	return noHistory(c, job.marked)
}

// runToMark returns the run that an id stands for. It spares the cluster, since little more than a name is needed.
func runToMark(c *call, typed string) (*analyzer.Job, error) {
	if queryID, isQuery := onlyQueryID(typed); isQuery {
		runs, err := c.finder.OfQuery(c.ctx, queryID)
		if err != nil {
			return nil, err
		}
		return MostTelling(runs), nil
	}
	id, _ := analyzer.ParseID(typed)
	job, err := c.finder.StoredOrByID(c.ctx, id)
	if err != nil {
		return nil, err
	}
	return MostTelling([]*analyzer.Job{job}), nil
}

// runSoFar takes a live job as if it ended now.
func runSoFar(job *analyzer.Job, now time.Time) analyzer.Run {
	run := job.Run()
	run.Duration, _ = job.Duration(now)
	run.Finish = cmp.Or(run.Finish, now)
	return run
}

// liveJobNamed returns nil if there is none, or if no cluster can be asked.
func liveJobNamed(c *call, name string) *analyzer.Job {
	live, _, _ := c.finder.Live(c.ctx)
	for _, w := range live {
		if c.finder.IsNameOf(name, w.Job) {
			return w.Job
		}
	}
	return nil
}

func listHistory(c *call, job recurringJob, limit int) (Result, error) {
	data := historyData{Name: job.name(), Usual: jsonform.Millis(job.usual()), Runs: []jsonform.Run{}}
	data.Deadlines = job.deadlines
	search := store.Search{Names: job.names, Wanted: func(run *analyzer.Job) bool { return c.finder.Sees(run.Cluster) }}
	list := listing.First(limit, c.Store.Search(c.ctx, search))
	return historyResult(c, data, list, func(runs []*analyzer.Job) reply.Reply { return job.reply(c.clock, runs) })
}

// historyResult writes a list of runs out as it is read, if that was asked for. Otherwise it adds them to the data,
// and has them worded.
func historyResult(
	c *call, data historyData, list listing.Runs, word func([]*analyzer.Job) reply.Reply,
) (Result, error) {
	if c.streams() {
		return c.stream(list, data.document(c.now))
	}
	runs, err := listing.Collect(list)
	if err != nil {
		return Result{}, err
	}
	for _, run := range runs {
		data.Runs = append(data.Runs, jsonform.RunOf(run, c.now))
	}
	return Result{Data: data, Reply: word(runs)}, nil
}

func (d historyData) document(now time.Time) listing.Document {
	return listing.Document{Frame: d, Key: "runs", Row: func(run *analyzer.Job) any { return jsonform.RunOf(run, now) }}
}

func (j recurringJob) reply(clock words.Clock, runs []*analyzer.Job) reply.Reply {
	const mostCharted = 60
	marked := j.marked
	hasOtherSteps := slices.ContainsFunc(runs, func(run *analyzer.Job) bool {
		return run.Labels.Step != "" && run.Labels.Step != marked.Labels.Step
	})
	var r reply.Reply
	r.Add(reply.Headline, j.headline(hasOtherSteps))
	addPunctuality(&r, j.deadlines)
	r.AddChart(charts.Durations(words.Title(marked), first(mostCharted, j.step), marked.ID))
	table := r.AddColumns([]reply.Column{
		{Title: "Finished"},
		{Title: "Result", SelfEvident: true},
		{Title: "Input", SelfEvident: true},
		{Title: "Job", SelfEvident: true},
		{Title: "Step", SelfEvident: true},
	})
	for _, run := range runs {
		step := words.Optional(hasOtherSteps, run.Labels.Step)
		table.Row(clock.Time(run.Finish), clock.Standing(run), words.Input(run), run.DisplayID(), step)
	}
	if marked.Series.NoBaseline == "" {
		r.Buttons = []reply.Button{buttons.Details(marked.DisplayID()), buttons.Subscribe(j.name())}
	}
	return r
}

func (j recurringJob) headline(hasOtherSteps bool) string {
	title := words.Title(j.marked)
	if reason := j.marked.Series.NoBaseline; reason != "" {
		return fmt.Sprintf("%s has no usual time: %s.", title, reason)
	}
	if hasOtherSteps && j.marked.Labels.Step != "" {
		title += ", step " + j.marked.Labels.Step + ","
	}
	usual, known := j.usual()
	if !known {
		return title + " has not succeeded yet."
	}
	return fmt.Sprintf("%s usually takes %s%s.", title, units.Duration(usual), butLately(j.step, usual))
}

// noHistory answers for a job that hjob knows, and has no finished run of.
func noHistory(c *call, job *analyzer.Job) (Result, error) {
	data := historyData{Name: job.Series.Name, Runs: []jsonform.Run{}}
	if c.streams() {
		return c.stream(listing.Of(nil), data.document(c.now))
	}
	r := reply.Reply{Buttons: []reply.Button{buttons.Details(job.DisplayID())}}
	r.Addf(reply.Headline, "hjob has no finished run of %s yet.", words.Title(job))
	r.Add(reply.Note, words.Dots(job.DisplayID(), c.clock.Standing(job)))
	return Result{Data: data, Reply: r}, nil
}
