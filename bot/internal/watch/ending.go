package watch

import (
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

// The ResourceManager times a run from its master's launch to its master's exit. The engine's own record starts
// later and ends sooner, and is what every command shows. So a thread takes the duration from the stored run, and
// gives none when it has to say how a job ended before that is known.

// tellOfEnd says in its threads how a job ended that was live until this pass, unless recording it soon will.
func (p *pass) tellOfEnd(s session, row *analyzer.Job, now time.Time) {
	pending, awaitsRecord := s.Pending(row.Cluster, row.ID)
	stored := s.Job(row.Cluster, row.ID)
	isRecordedSoon := awaitsRecord && p.isNews(s, pending.Job) && !p.planner().isDown[p.cluster.Costs(row).Archive]
	switch {
	case isRecordedSoon:
	case stored != nil && !awaitsRecord:
		s.FollowUp(alert.Observation{Job: stored}, s.ledger, now)
	default:
		p.tellOfEndUntimed(s, row, now)
	}
}

// tellOfEndUntimed is for a job whose record is still to be read.
func (p *pass) tellOfEndUntimed(s session, row *analyzer.Job, now time.Time) {
	// A success that its record may overturn is told of once it is recorded.
	if row.State == analyzer.Succeeded && p.cluster.Costs(row).RecordHasResult {
		return
	}
	s.FollowUp(untimed(row), s.ledger, now)
}

func untimed(job *analyzer.Job) alert.Observation {
	known := *job
	known.Start = time.Time{}
	return alert.Observation{Job: &known}
}
