package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands/internal/intent"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// What the verbs about alerts share: which jobs are meant, and the log of changes.

// longestSelector is in bytes.
const longestSelector = 500

// selector reads which jobs are meant. Example shows how to say that, to someone who has not.
func (c *call) selector(typed, example string) (alert.Selector, error) {
	typed = tidy(typed)
	selector, err := c.selectorAsTyped(typed, example)
	if err != nil {
		return "", err
	}
	if doubt := c.doubtAbout(typed, selector); doubt != intent.NoDoubt {
		return "", doubtedName{name: typed, doubt: doubt}
	}
	return selector, nil
}

func (c *call) selectorAsTyped(typed, example string) (alert.Selector, error) {
	prefix, value, _ := strings.Cut(typed, ":")
	prefix = strings.ToLower(prefix)
	value = strings.TrimSpace(value)
	hasPrefix := prefix == "queue" || prefix == "user" || prefix == "name"
	isPattern := strings.ContainsAny(typed, "*?")
	tooLong := len(typed) > longestSelector
	id, holdsID := analyzer.ParseID(typed)
	queryID, _ := analyzer.FindQueryID(typed)
	switch {
	case typed == "", hasPrefix && value == "":
		return "", usagef("say which jobs: %s. "+
			"A name, a glob such as daily_*, a job's id, queue:Q or user:U will do", example)
	case tooLong && isPattern:
		return "", usagef("that pattern is too long: keep it under %d characters", longestSelector)
	case tooLong:
		return c.finder.SelectorForName(typed) // which shortens it
	case hasPrefix:
		return alert.Selector(prefix + ":" + value), nil
	case holdsID && !strings.Contains(typed, " "):
		return c.finder.SelectorForID(id)
	case typed == queryID:
		return c.selectorForQuery(queryID)
	case isPattern:
		return alert.Selector(typed), nil
	}
	return c.finder.SelectorForName(typed)
}

// selectorForQuery takes a Hive query id for the id of its run. No other query will have it, so it is no name.
func (c *call) selectorForQuery(queryID string) (alert.Selector, error) {
	runs, err := c.finder.OfQuery(c.ctx, queryID)
	if err != nil {
		return "", err
	}
	return c.finder.SelectorForID(MostTelling(runs).ID)
}

// means reports whether a selector that was saved before is the one that was asked for now. That may have been read
// another way at the time, so the words as they were typed count too.
func (c *call) means(asked, saved alert.Selector) bool {
	return strings.EqualFold(string(asked), string(saved)) || strings.EqualFold(c.phrase(), string(saved))
}

// selection is what a selector picks today, and what people have asked for so far.
type selection struct {
	selector alert.Selector
	jobs     []*analyzer.Job // hidden ones too
	note     string          // says what it picks
	audience alert.Audience
}

func selectJobs(c *call, selector alert.Selector) (selection, error) {
	s := selection{selector: selector}
	err := c.Store.View(func(tx *store.Tx) error {
		s.jobs = slices.Collect(c.finder.Fitting(tx, selector))
		s.note = c.finder.FitNote(tx, selector)
		s.audience = tx.Audience()
		return nil
	})
	return s, err
}

// logChange records that the caller changed what others hear.
func (c *call) logChange(tx *store.Tx, about alert.Selector, format string, args ...any) {
	what := fmt.Sprintf(format, args...)
	tx.LogChange(store.Change{At: c.now, By: c.Caller.User, What: what, Selector: about})
	c.Log.WithField("by", c.Caller.User).WithField("change", what).Info("alerts changed")
}

// addHiddenNote says that a list leaves some entries out, if it does.
func addHiddenNote(r *reply.Reply, hidden int) {
	if hidden > 0 {
		r.Addf(reply.Note, "Not listed: %d that may be about jobs which cannot be shown in Slack.", hidden)
	}
}
