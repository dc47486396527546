package diagnosis

import (
	"cmp"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// Among is what a job shares with its siblings.
type Among int

// The things that hold several runs.
const (
	InOutput  Among = iota // a file, or pasted text
	InSession              // a Tez session
	InQuery                // a Hive query, which on MapReduce has a job for each stage
)

// A session can run thousands of queries. The JSON has them all, and so does --details in a terminal.
const (
	siblingsInSlack    = 10
	siblingsInTerminal = 40
)

func (w *writer) addSiblings() {
	if len(w.Siblings) == 0 {
		return
	}
	hasQueries := w.Job.ID.DAG > 0
	w.out.Add(reply.Heading, w.siblingsHeading(hasQueries))
	columns := []reply.Column{
		{Title: "Job"},
		{Title: "Result", SelfEvident: true},
		{Title: "Name", SelfEvident: true},
	}
	if hasQueries {
		columns[0].Title = "Query"
		columns = append(columns, reply.Column{Title: "User", SelfEvident: true})
	}
	table := w.out.AddColumns(columns)
	shown := w.shownSiblings()
	rerun := RunAgain(w.Siblings)
	for _, sibling := range shown {
		result := w.clock.Standing(sibling) + words.Optional(rerun[sibling.ID], ", and run again")
		cells := []any{sibling.DisplayID(), result, words.ShortName(sibling.Name), sibling.User}
		table.Row(cells[:len(columns)]...)
	}
	if more := len(w.Siblings) - len(shown); more > 0 {
		w.out.Addf(reply.Note, "And %s more, which --details lists in a terminal.", units.Count(more))
	}
}

// RunAgain returns the failed DAGs that Hive tried again by itself, under the same query id.
func RunAgain(runs []*analyzer.Job) map[analyzer.JobID]bool {
	last := map[string]analyzer.JobID{}
	for _, run := range runs {
		if run.ID.DAG > 0 && run.ID.Compare(last[run.QueryID]) > 0 {
			last[run.QueryID] = run.ID
		}
	}
	again := map[analyzer.JobID]bool{}
	for _, run := range runs {
		isFailedQuery := run.ID.DAG > 0 && run.QueryID != "" && run.State == analyzer.Failed
		if isFailedQuery && run.ID != last[run.QueryID] {
			again[run.ID] = true
		}
	}
	return again
}

func (w *writer) siblingsHeading(hasQueries bool) string {
	count := units.Plural(len(w.Siblings), "job")
	if hasQueries {
		count = queries(len(w.Siblings))
	}
	place := "this output"
	switch w.Among {
	case InSession:
		place = w.Session.DisplayID() + words.Optional(w.Session.State.Live(), ", which is still open")
	case InQuery:
		count = units.Plural(len(w.Siblings), "run")
		place = "this Hive query"
	}
	return count + " in " + place + words.Optional(len(w.Siblings) > 1, "; --job ID picks another")
}

// runningSibling returns another run that is going on now, or nil.
func (c *Case) runningSibling() *analyzer.Job {
	for _, sibling := range c.Siblings {
		if sibling.State == analyzer.Running && sibling.ID != c.Job.ID {
			return sibling
		}
	}
	return nil
}

// shownSiblings keeps their order. If there are too many, it takes the job itself, the live and the failed ones,
// and then the latest.
func (w *writer) shownSiblings() []*analyzer.Job {
	most := siblingsInSlack
	if w.view.Terminal {
		most = siblingsInTerminal
	}
	if len(w.Siblings) <= most || (w.view.Terminal && w.view.Details) {
		return w.Siblings
	}
	rank := func(job *analyzer.Job) int {
		switch {
		case job.ID == w.Job.ID:
			return 0
		case job.State.Live():
			return 1
		case hasFailed(job):
			return 2
		}
		return 3
	}
	ranked := slices.Clone(w.Siblings)
	slices.Reverse(ranked)
	slices.SortStableFunc(ranked, func(a, b *analyzer.Job) int { return cmp.Compare(rank(a), rank(b)) })
	isLeftOut := func(job *analyzer.Job) bool { return !slices.Contains(ranked[:most], job) }
	return slices.DeleteFunc(slices.Clone(w.Siblings), isLeftOut)
}
