package alert

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
)

// nameBlocker rewords a candidate whose job is queued behind one that has stalled.
func (r *round) nameBlocker(c *Candidate) {
	if c.hold == nil || !c.hold.Kind.Crowded() {
		return
	}
	c.hold = r.Rules.Behind(c.hold, c.job, r.crowd.neighbours(), r.now)
	if c.hold.Blocker == "" {
		return
	}
	if c.Kind == Stalled {
		c.Headline = c.subject() + " " + stallNews(c.hold, c.hold.Summary) + "."
	}
	c.Action = c.hold.Action + "."
	c.Lines = nil
}

func (c Crowd) neighbours() []rules.Neighbour {
	all := make([]rules.Neighbour, len(c))
	for i, m := range c {
		all[i] = rules.Neighbour{Job: m.Job, Progress: m.Progress, Hold: m.Hold}
	}
	return all
}

// behind returns a job's hold, which may be nil, with the stalled job that it is queued behind, if there is one.
func (d *Decider) behind(hold *analyzer.Hold, job *analyzer.Job, now time.Time) *analyzer.Hold {
	if d.LiveJobs == nil || hold == nil || !hold.Kind.Crowded() {
		return hold
	}
	return d.Rules.Behind(hold, job, d.LiveJobs().neighbours(), now)
}

// blockerNote completes a note for a job whose wait to start was reported before the job ahead of it stalled.
func (d *Decider) blockerNote(note, told Alert, o Observation) (Alert, bool) {
	point, isStall := parseStallKey(o.Job, told.Key)
	if !isStall || !point.isWaitToStart() || !o.Job.NeverStarted() {
		return Alert{}, false
	}
	own := d.Rules.Diagnose(rules.Facts{Job: o.Job, Progress: o.Progress, Now: note.At}).Hold
	hold := d.behind(own, o.Job, note.At)
	if hold == nil || hold.Blocker == "" || strings.Contains(told.Action, hold.Blocker) {
		return Alert{}, false
	}
	note.Key = behindKey(told.Key)
	note.Headline = told.subject() + " is still waiting, and the job ahead of it has stopped. " + hold.Action + "."
	return note, true
}

// noteBlocker says, in the threads of a full queue's incident, that the job which fills it has since stalled.
func (r *round) noteBlocker(incident Alert) {
	isWaiting := func(t trouble) bool { return t.job.NeverStarted() && incident.Scope.includes(t, incident.At) }
	first := slices.IndexFunc(r.troubles, isWaiting)
	if first < 0 || !incident.Scope.Crowded || isDecided(r.ledger, behindKey(incident.Key)) {
		return
	}
	job := r.troubles[first].job
	own := r.Rules.Diagnose(rules.Facts{Job: job, Now: r.now}).Hold
	hold := r.Rules.Behind(own, job, r.crowd.neighbours(), r.now)
	if hold == nil || hold.Blocker == "" || strings.Contains(incident.Action, hold.Blocker) {
		return
	}
	for _, told := range r.tellingsOf(incident) {
		headline := "The job ahead of the waiting ones has stopped. " + hold.Action + "."
		r.save(r.incidentNote(told, behindKey(told.Key), headline))
	}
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
