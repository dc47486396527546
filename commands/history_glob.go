package commands

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/listing"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// historyOfGlob lists the runs of all the names that a glob fits. If that is one, it gives that name's history.
func historyOfGlob(c *call) (Result, error) {
	// A search by name reads each name's index at every step, so with more it is quicker to read all runs.
	const mostSearchedByName = 50
	limit, err := c.limit(15)
	if err != nil {
		return Result{}, err
	}
	glob := c.phrase()
	names, err := c.finder.StoredFitting(alert.Selector(glob))
	switch {
	case err != nil:
		return Result{}, err
	case len(names) == 0:
		return Result{}, fmt.Errorf("no run is named anything that fits %q. hjob jobs lists recent ones",
			words.ShortName(glob))
	case len(names) == 1 && names[0] != glob:
		reason := fmt.Sprintf("%s is the only job that fits %q.", words.ShortName(names[0]), words.ShortName(glob))
		return c.runAs(command{verb: historyVerb(), jobs: names, flags: c.Flags}, reason)
	}
	search := store.Search{Wanted: func(run *analyzer.Job) bool {
		_, fits := slices.BinarySearch(names, run.Series.Name)
		return fits && c.finder.Sees(run.Cluster)
	}}
	if len(names) <= mostSearchedByName {
		search.Names = names
	}
	list := listing.First(limit, c.Store.Search(c.ctx, search))
	data := historyData{Name: glob, Runs: []jsonform.Run{}}
	err = c.Store.View(func(tx *store.Tx) error {
		data.Deadlines = punctualityOf(c, tx, names)
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	return historyResult(c, data, list, func(runs []*analyzer.Job) reply.Reply {
		r := globReply(c.clock, glob, names, runs)
		addPunctuality(&r, data.Deadlines)
		return r
	})
}

func globReply(clock words.Clock, glob string, names []string, runs []*analyzer.Job) reply.Reply {
	var r reply.Reply
	r.Addf(reply.Headline, "%s fits %s. These are their latest runs.",
		words.ShortName(glob), units.Plural(len(names), "job"))
	table := r.AddColumns([]reply.Column{
		{Title: "Name"},
		{Title: "Finished", SelfEvident: true},
		{Title: "Result", SelfEvident: true},
		{Title: "Input", SelfEvident: true},
		{Title: "Job", SelfEvident: true},
	})
	for _, run := range runs {
		table.Row(words.Title(run), clock.Time(run.Finish), clock.Standing(run), words.Input(run), run.DisplayID())
	}
	if len(names) <= intent.MostOffered {
		for _, name := range names {
			r.Buttons = append(r.Buttons, command{verb: historyVerb(), jobs: []string{name}}.button(words.ShortName(name)))
		}
	}
	return r
}
