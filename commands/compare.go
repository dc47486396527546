package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/buttons"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

func compareVerb() Verb {
	return Verb{
		Name:    "compare",
		Usage:   "A [B]",
		Summary: "Explain why run A took longer than B, or than its usual run",
		Group:   aboutJobs,
		Flags:   []Flag{clusterFlag},
		run:     compare,
	}
}

type partData struct {
	Reason string `json:"reason"`
	Time   int64  `json:"ms"`
	Detail string `json:"detail"`
}

type comparisonData struct {
	Job        jsonform.Job     `json:"job"`
	Other      jsonform.Job     `json:"other"`
	Difference int64            `json:"difference_ms"`
	Parts      []partData       `json:"parts"`
	Changes    []explain.Change `json:"changed_settings,omitempty"`
}

// comparison is one run explained against another.
type comparison struct {
	explain.Comparison
	job, other *analyzer.Job
	otherName  string // what the headline calls it
	now        time.Time
}

func compare(c *call) (Result, error) {
	runs, err := runsToCompare(c)
	if err != nil {
		return Result{}, err
	}
	compared := comparison{job: runs[0], now: c.now}
	if len(runs) == 2 {
		compared.other = runs[1]
		compared.otherName = cmp.Or(compared.other.DisplayID(), "the second")
	} else {
		compared.other, err = usualRun(c, compared.job)
		if err != nil {
			return Result{}, err
		}
		compared.otherName = "its usual run"
	}
	explained, ok := explain.Compare(compared.job, compared.other, c.now)
	if !ok {
		return Result{}, fmt.Errorf("the durations of %s and %s are not both known, so they cannot be compared",
			words.Title(compared.job), words.Title(compared.other))
	}
	compared.Comparison = explained
	r := compared.reply(c.clock)
	if len(c.Jobs) == 0 { // a run from a file cannot be looked up again
		id := compared.job.DisplayID()
		r.Buttons = []reply.Button{buttons.Details(id), buttons.History(id)}
	}
	return Result{Data: compared.data(c.now), Reply: r}, nil
}

// runsToCompare returns one run or two. An empty argument stands for the next job that the terminal has read.
func runsToCompare(c *call) ([]*analyzer.Job, error) {
	args := c.Args
	if len(args) == 3 && slices.Contains([]string{"and", "vs", "with"}, args[1]) {
		args = []string{args[0], args[2]}
	}
	if len(args) == 0 || len(args) > 2 {
		return nil, usagef("give one run or two: hjob compare ID, or hjob compare ID OTHER. " +
			"Put a name that has spaces in quotes")
	}
	fromFiles := c.Jobs
	var runs []*analyzer.Job
	for _, arg := range args {
		if arg == "" && len(fromFiles) > 0 {
			c.Settings.Names.Identify(fromFiles[0])
			runs = append(runs, fromFiles[0])
			fromFiles = fromFiles[1:]
			continue
		}
		found, err := findRun(c, tidy(arg))
		if err != nil {
			return nil, err
		}
		runs = append(runs, found.Job)
	}
	return runs, nil
}

func usualRun(c *call, job *analyzer.Job) (*analyzer.Job, error) {
	const remedy = "Give a second run to compare it with"
	if job.Series.NoBaseline != "" {
		return nil, fmt.Errorf("%s has no usual run: %s. %s", words.Title(job), job.Series.NoBaseline, remedy)
	}
	var usual *analyzer.Job
	err := c.Store.View(func(tx *store.Tx) error {
		run, found := explain.UsualRun(c.finder.History(tx, job))
		if !found {
			return fmt.Errorf("no earlier successful run of %s is stored. %s", words.Title(job), remedy)
		}
		usual = tx.Load(run)
		return nil
	})
	return usual, err
}

func (c comparison) data(now time.Time) comparisonData {
	data := comparisonData{
		Job:        jsonform.JobOf(c.job, now),
		Other:      jsonform.JobOf(c.other, now),
		Difference: c.Difference.Milliseconds(),
		Parts:      []partData{},
		Changes:    c.Changes,
	}
	for _, part := range c.Parts {
		data.Parts = append(data.Parts, partData{Reason: part.Reason, Time: part.Time.Milliseconds(), Detail: part.Detail})
	}
	return data
}

func (c comparison) reply(clock words.Clock) reply.Reply {
	var r reply.Reply
	r.Add(reply.Headline, c.headline())
	for _, run := range []*analyzer.Job{c.job, c.other} {
		name := words.Optional(run.Name != "", words.Title(run))
		wait, isLong := run.LongWait(clock.Now)
		waited := words.Optional(isLong, "waited "+units.Duration(wait))
		r.Add(reply.Note, words.Dots(run.DisplayID(), name, clock.Standing(run), waited, clock.Time(run.Start)))
	}
	if len(c.Parts) > 0 {
		r.Add(reply.Heading, "Where the difference went")
		table := r.AddTable()
		for _, part := range c.Parts {
			signed := words.Optional(part.Time > 0, "+") + units.Duration(part.Time)
			table.Row(signed, strings.ReplaceAll(part.Reason, "-", " "), part.Detail)
		}
	}
	if len(c.Changes) > 0 {
		r.Add(reply.Heading, "Settings that differ")
		table := r.AddTable()
		for _, change := range c.Changes {
			table.Row(change.Key, cmp.Or(change.Value, "unset")+", against "+cmp.Or(change.Other, "unset"))
		}
	}
	return r
}

// Two of the reasons that a Part can have.
const (
	unexplainedReason = "unexplained"
	queueWaitReason   = "queue-wait"
)

func (c comparison) headline() string {
	subject := cmp.Or(c.job.DisplayID(), "The first run")
	// Times say little of a run that did not do all its work.
	if c.job.State == analyzer.Failed && c.other.State == analyzer.Succeeded {
		return fmt.Sprintf("%s failed after %s, and %s succeeded in %s.",
			subject, units.Duration(c.job.Run().Duration), c.otherName, units.Duration(c.other.Run().Duration))
	}
	if c.job.State == analyzer.Succeeded && c.other.State == analyzer.Failed {
		return fmt.Sprintf("%s succeeded in %s, and %s failed after %s.",
			subject, units.Duration(c.job.Run().Duration), c.otherName, units.Duration(c.other.Run().Duration))
	}
	return subject + " " + c.durations() + "." + c.waits()
}

// noise is the 5% by which runs differ for no reason.
func (c comparison) noise() time.Duration { return c.other.Run().Duration / 20 }

// durations explains the two durations that the reply shows, so it leaves out the waits to start.
func (c comparison) durations() string {
	job := *c.job
	job.Submit = time.Time{}
	run, _ := explain.Compare(&job, c.other, c.now)
	if run.Difference.Abs() <= c.noise() {
		return "took about as long as " + c.otherName
	}
	direction := "longer"
	if run.Difference < 0 {
		direction = "less"
	}
	took := fmt.Sprintf("took %s %s than %s", units.Duration(run.Difference.Abs()), direction, c.otherName)
	if len(run.Parts) == 0 || run.Parts[0].Reason == unexplainedReason {
		return took + ", and what was recorded does not say why"
	}
	return took + ", mainly because " + run.Parts[0].Detail
}

// waits is a sentence, with a space before it, if the runs' waits to start differ by much.
func (c comparison) waits() string {
	least := max(time.Minute, c.noise())
	for _, part := range c.Parts {
		if part.Reason == queueWaitReason && part.Time.Abs() >= least {
			return " Before that, " + part.Detail + "."
		}
	}
	return ""
}
