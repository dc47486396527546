package alert

import (
	"iter"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
)

// Decider holds what decisions are made with.
type Decider struct {
	Settings Settings
	Rules    *rules.Engine
	Audience Audience
	// Load returns an earlier run in full, or nil.
	Load func(analyzer.Run) *analyzer.Job
	// Past, if set, returns what other runs tell of a failed job with this history.
	Past func(job *analyzer.Job, history []analyzer.Run, now time.Time) analyzer.Past
	// RunsBefore, if set, yields all the runs under a name that ended before a time, newest first.
	RunsBefore func(name string, end time.Time) iter.Seq[analyzer.Run]
	// Elsewhere, if set, suggests a quieter hour or an idler queue for a job.
	Elsewhere func(*analyzer.Job) string
	// LiveJobs, if set, returns the cluster's live jobs, for a note or a warning on one that is queued behind another.
	LiveJobs func() Crowd
	// Zone is that of deadlines. Without it they are in UTC.
	Zone *time.Location
	// Unasked keeps the opt-in kinds that nobody has asked for, which a backtest shows.
	Unasked bool
}

// Undecided returns the candidates that the ledger has not settled yet.
func Undecided(candidates []Candidate, ledger Ledger) []Candidate {
	var open []Candidate
	for _, c := range candidates {
		earlier, decided := lookUp(ledger, c.Key)
		if decided && c.Kind == Stalled && hasOutlastedIncident(earlier, ledger, c.At) {
			c.Key = aloneKey(c.Key)
			c.alone = true
			decided = isDecided(ledger, c.Key)
		}
		if decided && hasBecomeNews(c, earlier) {
			c.Key = newsKey(c.Key)
			decided = isDecided(ledger, c.Key)
		}
		if !decided {
			open = append(open, c)
		}
	}
	return open
}

// Decide settles each candidate once, saves the decisions in the ledger and returns
// them. Crowd is the cluster's other jobs, by which an incident is known.
func (d *Decider) Decide(candidates []Candidate, crowd Crowd, ledger Ledger, now time.Time) []Alert {
	candidates = Undecided(candidates, ledger)
	order := Subscribable()
	slices.SortStableFunc(candidates, func(a, b Candidate) int {
		return slices.Index(order, a.Kind) - slices.Index(order, b.Kind)
	})
	r := d.newRound(candidates, crowd, ledger, now)
	for _, c := range candidates {
		// Two findings of one rule, for two stages, share a key.
		if !isDecided(ledger, c.Key) {
			r.settle(&c)
		}
	}
	return r.decided
}

// round is one cluster at one moment, and the decisions that have been made in it.
type round struct {
	*Decider
	crowd    Crowd
	troubles []trouble
	ledger   Ledger
	now      time.Time
	decided  []Alert
}

func (d *Decider) newRound(candidates []Candidate, crowd Crowd, ledger Ledger, now time.Time) *round {
	return &round{
		Decider:  d,
		crowd:    crowd,
		troubles: d.troubles(crowd, candidates, now),
		ledger:   ledger,
		now:      now,
	}
}

func (r *round) save(a Alert) {
	r.ledger.SaveAlert(a)
	r.decided = append(r.decided, a)
}

func (r *round) settle(c *Candidate) {
	r.route(c)
	if c.Kind == Failed {
		r.settleFailure(c)
		return
	}
	// Left undecided, it can still reach someone who subscribes later.
	unwanted := c.Kind.OptIn() && len(c.To) == 0
	if unwanted && !r.Unasked {
		return
	}
	r.nameBlocker(c)
	r.screen(c)
	r.addCulprit(c)
	r.save(c.Alert)
}

// screen withholds a candidate for the first reason that applies.
func (r *round) screen(c *Candidate) {
	if reason := r.Settings.whyOff(c.job); reason != "" {
		c.withhold(reason)
		return
	}
	if incident, ok := r.incidentFor(c); ok {
		c.Incident = incident.Key
		c.withhold(partOf(incident))
		return
	}
	if first, ok := firstStall(c, r.ledger); ok {
		// A further stall is news, and is told in the first one's thread.
		c.Follows = first.Key
	} else if reason := whyOldNews(c, r.ledger); reason != "" {
		c.withhold(reason)
		return
	}
	joinStretch(c, r.ledger)
	r.applyMutes(&c.Alert, c.job, r.now)
	r.leaveOutOwnLimits(c)
	joinOwnRun(c, r.ledger)
}

func partOf(incident Alert) string { return "it is part of an incident: " + incident.Headline }
