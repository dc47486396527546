package watch

import (
	"cmp"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/store"
)

// leastJump is the smallest change of this machine's clock that is allowed for.
const leastJump = 10 * time.Second

// prepare reads the state that a restart left, and allows for a jump of this machine's clock.
func (p *pass) prepare() bool {
	var seen time.Time
	err := p.Site.Store.View(func(tx *store.Tx) error {
		seen = tx.Mark("seen", p.cluster.Name())
		if p.live == nil {
			p.restore(tx, seen)
		}
		if !p.hasCoverage {
			for _, s := range p.sources() {
				s.coverage = loadCoverage(tx, s.name, p.cluster.Name())
			}
		}
		return nil
	})
	if err != nil {
		p.noteStoreFailure(err)
		return false
	}
	p.hasCoverage = true
	const missedPasses = 3
	outage := max(p.stallLimit()/2, missedPasses*p.length())
	p.resumed = !seen.IsZero() && p.began.Sub(seen) > outage
	p.followClock()
	p.skew = p.manager.skew
	return true
}

// followClock compares the time since the last pass by this machine's clock and by the one that never jumps.
func (p *pass) followClock() {
	wall := p.began.Round(0) // without Go's monotonic reading, which would hide a jump
	jump := wall.Sub(p.lastWall) - (p.beganAt - p.lastElapsed)
	if !p.lastWall.IsZero() && jump.Abs() > leastJump {
		p.allowForJump(jump)
	}
	p.lastWall = wall
	p.lastElapsed = p.beganAt
}

// restore reads the live jobs as the last hjob left them. Seen is when that one last listed them.
func (p *pass) restore(tx *store.Tx, seen time.Time) {
	name := p.cluster.Name()
	// A first start that is later than the last sight of the cluster was noted by a clock that was ahead.
	lastSight := earlier(cmp.Or(seen, p.began), p.began)
	firstStart := cmp.Or(tx.Mark("first-start", name), lastSight)
	p.watchingSince = earlier(firstStart, lastSight).Round(0)

	live := map[analyzer.JobID]*tracked{}
	for _, watched := range tx.AllWatched(name) {
		p.reviewLongLived(watched.Job)
		live[watched.Job.ID] = &tracked{
			Watched:  watched,
			costs:    p.cluster.Costs(watched.Job),
			tried:    watched.Progress.Sampled,
			listed:   p.began,
			lastLive: seen,
		}
	}
	p.live = live
}

func (p *pass) allowForJump(jump time.Duration) {
	log := p.log.WithField("by", jump.Round(time.Second).String())
	log.Warn("the clock jumped; hjob has allowed for it, so no job will seem stalled because of that")
	for _, t := range p.live {
		t.allowForJump(jump)
	}
	for _, s := range p.sources() {
		s.allowForJump(jump)
	}
	// A machine that wakes from sleep looks like a jump ahead, and what ended meanwhile is news.
	p.watchingSince = p.watchingSince.Add(min(jump, 0))
}
