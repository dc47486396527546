package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/store"
)

// mostJudgedEarly bounds the work of judging again, on a large cluster whose history takes hours to fill in.
const mostJudgedEarly = 1000

// judgeFinished decides the alerts for a finished run.
func (p *pass) judgeFinished(s session, job *analyzer.Job, now time.Time) {
	o := alert.Observation{Job: job, History: s.History(job)}
	s.FollowUp(o, s.ledger, now)
	if len(job.Queries) > 0 {
		return // it is a session, and they are judged in its place
	}
	candidates := alert.Undecided(s.Detect(o, now), s.ledger)
	var crowd alert.Crowd
	if slices.ContainsFunc(candidates, isSlow) {
		p.recentSlow = append(p.recentSlow, alert.Member{Job: identityOf(job), SlowAt: now})
		crowd = p.crowd(now)
	}
	s.Decide(candidates, crowd, s.ledger, now)
	s.Review(o, s.ledger, now)

	delete(p.judgedEarly, job.ID)
	historyMayGrow := p.fillingIn && len(o.History) < baseline.FewestRuns
	if historyMayGrow && len(p.judgedEarly) < mostJudgedEarly {
		p.judgedEarly[job.ID] = len(o.History)
	}
}

// identityOf returns what says whose job it is, without the bulk.
func identityOf(job *analyzer.Job) *analyzer.Job {
	return &analyzer.Job{
		ID:     job.ID,
		Name:   job.Name,
		Series: job.Series,
		Labels: job.Labels,
		User:   job.User,
		Queue:  job.Queue,
	}
}

// isFillingIn reports whether runs from before the first start have yet to be listed or recorded.
func (p *pass) isFillingIn(backlog []store.Pending) bool {
	hasGaps := func(s *source) bool { return len(s.gaps) > 0 }
	isPast := func(pending store.Pending) bool { return pending.Job.Finish.Before(p.firstStart) }
	return slices.ContainsFunc(p.sources(), hasGaps) || slices.ContainsFunc(backlog, isPast)
}

// judgeAgain takes the runs whose history has grown. New runs are recorded before old ones, so at a first start
// a failure would otherwise pass for that of a job which has never succeeded. No alert is decided twice.
func (p *pass) judgeAgain() {
	var grown []*analyzer.Job
	p.read(func(s session) {
		for _, id := range slices.SortedFunc(maps.Keys(p.judgedEarly), analyzer.JobID.Compare) {
			job := s.Job(p.cluster.Name(), id)
			if job == nil || p.now().Add(p.skew).Sub(job.Finish) >= newsFor {
				delete(p.judgedEarly, id)
			} else if len(s.History(job)) > p.judgedEarly[id] {
				grown = append(grown, job)
			}
		}
		if !p.fillingIn {
			clear(p.judgedEarly)
		}
	})
	if len(grown) == 0 {
		return
	}
	p.write(func(s session) {
		for _, job := range grown {
			p.judgeFinished(s, job, p.now())
		}
	})
}
