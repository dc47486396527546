package alert

import (
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
)

// nameBlocker rewords a candidate whose job is queued behind one that has stalled.
func (r *round) nameBlocker(c *Candidate) {
	if c.hold == nil || !c.hold.Kind.Crowded() {
		return
	}
	neighbours := make([]rules.Neighbour, len(r.crowd))
	for i, m := range r.crowd {
		neighbours[i] = rules.Neighbour{Job: m.Job, Progress: m.Progress, Hold: m.Hold}
	}
	c.hold = r.Rules.Behind(c.hold, c.job, neighbours, r.now)
	if c.hold.Blocker == "" {
		return
	}
	if c.Kind == Stalled {
		c.Headline = c.Name + " " + stallNews(c.hold, c.hold.Summary) + "."
	}
	c.Action = c.hold.Action + "."
	c.Lines = nil
}

// addCulprit says who has the room that a candidate's job lacks, unless its advice has named that job.
func (r *round) addCulprit(c *Candidate) {
	if c.hold == nil || !c.hold.Kind.Crowded() || c.hold.Blocker != "" {
		return
	}
	if blamed, ok := r.findCulprit(Scope{Queue: c.Queue, Crowded: true}); ok {
		c.Details = append(c.Details, blamed.sentence)
	}
}

// culpritOf returns an incident's culprit: the job that its first one is queued behind, or else the heaviest.
func (r *round) culpritOf(scope Scope, first *Candidate) (culprit, bool) {
	isBlocker := func(m Member) bool { return first.hold != nil && m.Job.DisplayID() == first.hold.Blocker }
	place := slices.IndexFunc(r.crowd, isBlocker)
	if place < 0 {
		return r.findCulprit(scope)
	}
	blocker := r.crowd[place]
	quiet := units.Duration(blocker.Progress.Quiet())
	if heaviest, found := r.findCulprit(scope); found && heaviest.job.ID == blocker.Job.ID {
		heaviest.sentence += " It has made no progress for " + quiet + "."
		return heaviest, true
	}
	sentence := fmt.Sprintf("Likely cause: %s (%s, user %s) has made no progress for %s, and keeps its containers.",
		blocker.Job.Series.Name, blocker.Job.DisplayID(), blocker.Job.User, quiet)
	return culprit{job: blocker.Job, sentence: sentence}, true
}
