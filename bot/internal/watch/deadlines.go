package watch

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/deadline"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// mostDeadlineRuns bounds what each pass reads of one name. It is a week of a job that runs every five minutes.
	mostDeadlineRuns = 2500
	// A deadline that was missed while hjob could not see is still told of, if it passed less than so long ago.
	missIsNewsFor = 12 * time.Hour
	// followedFor is how long after its deadline a warning's thread can still be told how it ended.
	followedFor = 2 * units.Day
)

// judgeDeadlines warns of the deadlines that are at risk, and says how those have ended. It goes by the cluster's
// clock, which stamped the runs.
func (p *pass) judgeDeadlines() {
	if p.managerErr != nil {
		return
	}
	var news []alert.Alert
	p.read(func(s session) {
		deadlines := s.Decider.Audience.Deadlines()
		if len(deadlines) == 0 {
			return
		}
		s.LiveJobs = func() alert.Crowd { return p.crowd(p.now()) }
		seen := p.sighting(s)
		for _, of := range deadlines {
			news = append(news, p.judgeDeadline(s, of, seen)...)
		}
	})
	if len(news) == 0 {
		return
	}
	p.write(func(s session) {
		for _, a := range news {
			s.ledger.SaveAlert(a)
		}
	})
}

func (p *pass) judgeDeadline(s session, of alert.Deadline, seen sighting) []alert.Alert {
	stored := s.DeadlineJobs(of.Selector, seen.now.Add(-followedFor), mostDeadlineRuns)
	jobs := seen.addTo(stored, of.Selector)
	here := deadline.ByCluster(jobs, p.Site.Clusters[0].Name())[p.cluster.Name()]
	pipeline := deadline.New(of.By, p.Site.Zone, here, s.Tx.Load)

	var news []alert.Alert
	for _, due := range pipeline.Dues(seen.now.Add(-followedFor), of.By.Next(seen.now, p.Site.Zone)) {
		turn := alert.Turn{Deadline: of, Cluster: p.cluster.Name(), Due: due}
		if !turn.WasWarned(s.ledger) && !p.isNewsOf(turn, seen.now) {
			continue
		}
		outlook := pipeline.Turn(due).Outlook(seen.now, seen.now.Add(p.interval))
		if !seen.confirms(outlook) {
			continue
		}
		if a, isNew := s.Late(turn, outlook, s.ledger, p.now()); isNew {
			news = append(news, a)
		}
	}
	return news
}

// isNewsOf reports whether a turn may bring a new alert. One that had passed before anyone asked, or before hjob
// first started, is history.
func (p *pass) isNewsOf(turn alert.Turn, now time.Time) bool {
	askedInTime := func(s alert.Subscription) bool { return s.At.Add(p.skew).Before(turn.Due) }
	isRecent := now.Sub(turn.Due) < missIsNewsFor && turn.Due.After(p.firstStart)
	return isRecent && slices.ContainsFunc(turn.Subscriptions, askedInTime)
}
