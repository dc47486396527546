package watch

import (
	"errors"
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// One master that hangs is that job's trouble. When this many are silent and none answers, the proxy or network is.
const fewestSilentMasters = 3

// sight is whether a server answered in this pass.
type sight struct {
	server string // in messages, and in the store's marks
	loss   string // what people lack while it does not
	err    error
}

// sampleCount is how the application masters answered in this pass.
type sampleCount struct {
	answered int
	failed   int
	lastErr  error
}

func (c *sampleCount) add(err error) {
	switch {
	case err == nil:
		c.answered++
	case errors.Is(err, yarn.ErrNoUI):
		// A job without a UI says nothing about whether the other masters can be reached.
	default:
		c.failed++
		c.lastErr = err
	}
}

// sight reports false if there were too few samples to tell.
func (c *sampleCount) sight() (sight, bool) {
	masters := sight{server: "application masters", loss: "Until it is back, hjob cannot detect stalled jobs."}
	if c.answered > 0 {
		return masters, true
	}
	masters.err = c.lastErr
	return masters, c.failed >= fewestSilentMasters
}

// noteRecordServer takes the outcome of recording a job. It is the only sight of a server whose list is not read.
func (p *pass) noteRecordServer(job *analyzer.Job, err error) {
	server := p.cluster.Costs(job).RecordServer
	if server == "" {
		return
	}
	if !errors.Is(err, yarn.ErrUnreachable) {
		err = nil // it answered, if only to refuse this job
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recordServers[server] = err
}

// reportBlindness tells the admins when a server has not answered for some time, and again when it does.
func (p *pass) reportBlindness() {
	sights := []sight{
		{server: p.manager.role, loss: "No alerts about its running jobs can be sent.", err: p.managerErr},
	}
	const loss = "Its finished jobs will be recorded when it is back."
	for server, err := range p.recordServers {
		sights = append(sights, sight{server: server, loss: loss, err: err})
	}
	for _, archive := range p.archives {
		sights = append(sights, sight{server: archive.role, loss: loss, err: archive.fault})
	}
	if masters, canTell := p.samples.sight(); canTell {
		sights = append(sights, masters)
	}
	for _, seen := range sights {
		p.reportSight(seen)
	}
}

// reportSight keeps a mark of when a server stopped answering, until it answers again.
func (p *pass) reportSight(seen sight) {
	mark := []string{"blind", p.cluster.Name(), seen.server}
	var since time.Time
	p.read(func(s session) { since = s.Mark(mark...) })
	wasDown := !since.IsZero()
	isDown := seen.err != nil
	if !wasDown && !isDown {
		return
	}
	a := p.adminAlert()
	a.Key = alert.BlindKey(a.Cluster, seen.server, since)
	downFor := a.At.Sub(since)
	p.write(func(s session) {
		wasReported := len(s.ledger.Alerts(a.Key)) > 0
		switch {
		case !wasDown:
			s.SetMark(a.At, mark...)
			p.log.WithError(seen.err).Error("cannot see the cluster")
		case !isDown:
			s.SetMark(time.Time{}, mark...)
			p.log.WithField("server", seen.server).Info("the cluster answers again")
			if wasReported {
				s.ledger.SaveAlert(seen.regained(a, downFor))
			}
		case !wasReported && downFor >= p.Site.Alerts.Alerts.BlindAfter.D():
			s.ledger.SaveAlert(seen.lost(a, downFor))
		}
	})
}

// lost words an alert about a server that is down.
func (s sight) lost(a alert.Alert, downFor time.Duration) alert.Alert {
	a.Headline = fmt.Sprintf("hjob has not been able to see %s's %s for %s.",
		a.Cluster, s.server, units.Duration(downFor))
	a.Details = []string{s.err.Error(), s.loss}
	a.Action = "Run hjob doctor where hjob runs."
	return a
}

// regained words the note in that alert's thread.
func (s sight) regained(a alert.Alert, downFor time.Duration) alert.Alert {
	a.Follows = a.Key
	a.Key = alert.EndedKey(a.Follows)
	a.Headline = fmt.Sprintf("hjob can see %s's %s again, after %s.", a.Cluster, s.server, units.Duration(downFor))
	return a
}
