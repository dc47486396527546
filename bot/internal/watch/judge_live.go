package watch

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

// slowRunsCountFor is how long a run that ended slow counts towards an incident.
const slowRunsCountFor = 15 * time.Minute

// moment is when in a pass the live jobs are judged.
type moment int

const (
	midPass   moment = iota
	endOfPass        // only then is the whole cluster up to date
)

// suspects are the jobs that may bring an alert, each with the fullest reading of it.
type suspects map[*tracked]*analyzer.Job

// judgeLive decides the alerts for the jobs that have changed, and saves those jobs in the same transaction.
// A job that is about to bring an alert is read in full first, and judged again by that.
func (p *pass) judgeLive(when moment) {
	changed, suspects := p.findSuspects()
	p.lookInto(changed, suspects)
	if p.ctx.Err() != nil {
		clear(suspects) // they were not looked into, so the next start decides them
	}
	saved := p.write(func(s session) {
		now := p.now()
		s.LiveJobs = func() alert.Crowd { return p.crowd(now) }
		var candidates []alert.Candidate
		for _, t := range changed {
			candidates = append(candidates, p.confirm(s, t, suspects[t], now)...)
			s.FollowUp(alert.Observation{Job: t.Job, Progress: t.Progress}, s.ledger, now)
			if t.isRunning() {
				s.Review(alert.Observation{Job: t.asObserved(*t.Job)}, s.ledger, now)
			}
			s.SaveWatched(t.Watched)
		}
		crowd := p.crowd(now)
		if when == endOfPass {
			s.CloseIncidents(p.cluster.Name(), crowd, s.ledger, now)
			candidates = append(candidates, p.overlaps(s, now)...)
		}
		s.Decide(candidates, crowd, s.ledger, now)
	})
	if saved {
		for _, t := range changed {
			t.changed = false
		}
	}
}

// findSuspects returns the jobs that have changed, in order of id, and those of them that call for an alert.
func (p *pass) findSuspects() ([]*tracked, suspects) {
	var changed []*tracked
	found := suspects{}
	p.read(func(s session) {
		now := p.now()
		for _, t := range p.listedJobs() {
			if !t.changed {
				continue
			}
			changed = append(changed, t)
			if len(p.detect(s, t, t.Job, now)) > 0 {
				found[t] = t.Job
			}
		}
	})
	slices.SortFunc(changed, byID)
	return changed, found
}

// confirm returns the alerts that a suspect still calls for, by its latest reading. That is nil for any other job.
func (p *pass) confirm(s session, t *tracked, reading *analyzer.Job, now time.Time) []alert.Candidate {
	if reading == nil || !reading.State.Live() {
		return nil
	}
	candidates := p.detect(s, t, reading, now)
	if slices.ContainsFunc(candidates, isSlow) {
		t.SlowAt = now
	}
	return candidates
}

// detect returns the alerts that a reading of a live job calls for, and that it has not had.
func (p *pass) detect(s session, t *tracked, reading *analyzer.Job, now time.Time) []alert.Candidate {
	o := alert.Observation{Job: t.asObserved(*reading), Progress: t.Progress}
	duration, _ := o.Job.Duration(now)
	if s.CouldBeSlow(duration) {
		o.History = s.History(o.Job)
	}
	candidates := s.Detect(o, now)
	if p.resumed {
		// After an outage every job that needed the cluster has stood still. It gets one pass in which to move.
		candidates = slices.DeleteFunc(candidates, isStall)
	}
	return alert.Undecided(candidates, s.ledger)
}

func isSlow(c alert.Candidate) bool { return c.Kind == alert.Slow }

func isStall(c alert.Candidate) bool { return c.Kind == alert.Stalled }

// crowd returns the jobs by which an incident is known. It needs mu.
func (p *pass) crowd(now time.Time) alert.Crowd {
	isOld := func(m alert.Member) bool { return now.Sub(m.SlowAt).Abs() > slowRunsCountFor }
	p.recentSlow = slices.DeleteFunc(p.recentSlow, isOld)
	crowd := make(alert.Crowd, 0, len(p.recentSlow)+len(p.live))
	crowd = append(crowd, p.recentSlow...)
	for _, t := range p.live {
		if t.query == nil { // or one job would count as two
			crowd = append(crowd, t.member())
		}
	}
	return crowd
}

// overlaps returns the alerts for runs that started while the one before was still running.
func (p *pass) overlaps(s session, now time.Time) []alert.Candidate {
	if !s.Decider.Audience.Asks(alert.Overlap) {
		return nil
	}
	var known []*analyzer.Job
	for _, t := range p.listedJobs() {
		if t.isRunning() && !t.awaitsDescription() {
			known = append(known, t.Job)
		}
	}
	return alert.Overlapping(known, now)
}
