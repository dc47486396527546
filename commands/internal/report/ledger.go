package report

import (
	"context"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/store"
)

// ledger totals a period's runs, and those of the period before it. Usage and the report both take their figures
// from one, so they agree. It keeps no job, only what finds one again.
type ledger struct {
	Reporter
	tx        *store.Tx
	scope     Scope
	ownership ownership

	total    account
	accounts map[Grouping]map[string]*account
	tally    Tally
	weeks    weeks
	held     held

	hasExecutors, hasQueries bool
}

// account is one group's figures.
type account struct {
	now, before Sum
	owner       string // of its latest run
	owners      []alert.Recipient
	steps       map[stepKey]*wastefulStep
}

// wastefulStep is what one step of a job wasted, and its latest run that advice can be made from.
type wastefulStep struct {
	sum       Sum
	latest    analyzer.JobID
	successes int

	latestCutShort analyzer.JobID
}

func (r Reporter) newLedger(tx *store.Tx, scope Scope, by Grouping) *ledger {
	l := &ledger{
		Reporter:  r,
		tx:        tx,
		scope:     scope,
		ownership: newOwnership(r.Alerts, tx.Audience().Claims),
		accounts:  map[Grouping]map[string]*account{ByJob: {}, ByOwner: {}},
		tally:     Tally{},
		weeks:     weeks{},
		held:      held{prunedBefore: tx.PrunedBefore()},
	}
	l.accounts[by] = map[string]*account{}
	return l
}

func (l *ledger) runOf(job *analyzer.Job) run {
	owners := l.ownership.of(job)
	return run{
		Job:      job,
		sum:      sumOf(job),
		category: explain.Categorize(job, l.Categories),
		owners:   owners,
		owner:    ownerName(owners, job.User),
	}
}

// add counts a run of the period. The runs must come oldest first.
func (l *ledger) add(job *analyzer.Job) {
	r := l.runOf(job)
	l.total.now.add(r.sum)
	l.hasExecutors = l.hasExecutors || job.Pool.Held > 0
	l.hasQueries = l.hasQueries || job.ID.DAG > 0
	l.tally.Add(r.category, job.Series.Name, r.sum.Usage)
	l.addToChart(job.Finish, r.sum)
	for by, accounts := range l.accounts {
		name := r.group(by)
		if accounts[name] == nil {
			accounts[name] = &account{}
		}
		accounts[name].add(r)
	}
}

func (a *account) add(r run) {
	a.now.add(r.sum)
	a.owner = r.group(ByOwner)
	a.owners = r.owners
	if !r.sum.IsKnown() {
		return
	}
	if a.steps == nil {
		a.steps = map[stepKey]*wastefulStep{}
	}
	key := stepKeyOf(r.Job)
	step := a.steps[key]
	if step == nil {
		step = &wastefulStep{}
		a.steps[key] = step
	}
	step.sum.add(r.sum)
	if r.State == analyzer.Succeeded {
		step.latest = r.ID
		step.successes++
	} else {
		step.latestCutShort = r.ID
	}
}

// readBefore reads the period before. It comes after the last add.
func (l *ledger) readBefore(ctx context.Context) (Before, error) {
	since := l.scope.Since
	length := l.Now.Sub(since)
	if since.IsZero() || length <= 0 || l.total.now.Runs == 0 {
		return Before{Held: NoPeriod}, nil
	}
	before := Before{Since: since.Add(-length), Length: length}
	quietStart := l.held.oldest.Sub(since)
	for job := range l.tx.Before(since) {
		if ctx.Err() != nil {
			return Before{}, errTooManyRuns
		}
		if job.Finish.Before(before.Since) {
			break
		}
		if l.scope.Wanted(job) {
			l.addBefore(l.runOf(job))
			before.First = job.Finish
		}
	}
	ranEarlier := l.readOlder(before)
	before.Held = before.judge(quietStart, ranEarlier, l.held.prunedBefore)
	return before, nil
}

// readOlder reads on, for the earlier weeks of the chart. It reports whether any run in scope came shortly
// ahead of the period before, which shows that the store was in use by then.
func (l *ledger) readOlder(before Before) (ranEarlier bool) {
	const mostRuns = 20_000 // a busy site gets a chart of fewer weeks, and not a slower answer
	chartStart := l.chartStart()
	horizon := before.Since.Add(-before.Length)
	read := 0
	for job := range l.tx.Before(before.Since) {
		read++
		isCharted := !job.Finish.Before(chartStart)
		knowsEnough := ranEarlier || job.Finish.Before(horizon)
		if !isCharted && knowsEnough {
			break
		}
		// The latest week is always read whole.
		if back := weeksBack(l.Now, job.Finish); read > mostRuns && back > 0 {
			if isCharted {
				delete(l.weeks, back)
			}
			break
		}
		if !l.scope.Wanted(job) {
			continue
		}
		if !job.Finish.Before(horizon) {
			ranEarlier = true
		}
		l.addToChart(job.Finish, sumOf(job))
	}
	return ranEarlier
}

// addToChart counts a run in its week, if the chart goes back that far.
func (l *ledger) addToChart(finish time.Time, sum Sum) {
	if finish.IsZero() {
		return
	}
	l.held.see(finish)
	if !finish.Before(l.chartStart()) {
		l.weeks.add(weeksBack(l.Now, finish), sum)
	}
}

// addBefore counts a run of the period before. A group that has not run since has no account, and needs none.
func (l *ledger) addBefore(r run) {
	l.total.before.add(r.sum)
	l.addToChart(r.Finish, r.sum)
	for by, accounts := range l.accounts {
		if a := accounts[r.group(by)]; a != nil {
			a.before.add(r.sum)
		}
	}
}
