package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/store"
)

// Usage is what a period's runs reserved, used and wasted.
type Usage struct {
	Total Group
	// Groups are the first of the GroupCount that were asked for.
	Groups     []Group
	GroupCount int
	// Jobs and Owners are those that wasted most.
	Jobs, Owners []Group
	Outside      []Outside
	Weeks        []Week
	Before       Before
	// LastRun is set if the stored runs end well before now.
	LastRun time.Time

	HasExecutors bool // some run's use is that of its executors
	HasQueries   bool // some run is a Tez query

	costs explain.Costs
	clock words.Clock
}

// Group is the figures of one job, owner, queue, category or user.
type Group struct {
	Name string
	Sum
	// Before is nil unless the store holds the whole period before.
	Before *Sum
	// Owner names the Owners of its latest run, or that run's Hadoop user if it has none.
	Owner  string
	Owners []alert.Recipient
	// Mostly is its job that wasted most, and Fix is what would free some of that. Either may be missing.
	Mostly string
	Fix    *Fix
	// Source is where that job's waste lies, if no fix frees much of it.
	Source *rules.Spare
}

// Breakdown says which groups are wanted.
type Breakdown struct {
	By      Grouping
	Groups  int // at most
	Ranking int // how many of the most wasteful jobs, and owners
}

// Usage reads the runs in scope, and totals them.
func (r Reporter) Usage(ctx context.Context, db *store.Store, scope Scope, wanted Breakdown) (usage Usage, err error) {
	err = db.View(func(tx *store.Tx) error {
		l := r.newLedger(tx, scope, wanted.By)
		if err := scope.EachRun(ctx, tx, l.add); err != nil {
			return err
		}
		usage, err = l.close(ctx, wanted)
		return err
	})
	return usage, err
}

// close ranks what has been added, and compares it with the period before.
func (l *ledger) close(ctx context.Context, wanted Breakdown) (Usage, error) {
	before, err := l.readBefore(ctx)
	if err != nil {
		return Usage{}, err
	}
	usage := Usage{
		Total:        l.total.group("", before),
		GroupCount:   len(l.accounts[wanted.By]),
		Outside:      l.tally.Outside(l.Categories),
		Weeks:        l.listWeeks(before),
		Before:       before,
		HasExecutors: l.hasExecutors,
		HasQueries:   l.hasQueries,
		costs:        l.Costs,
		clock:        words.Clock{Now: l.Now, Zone: cmp.Or(l.Zone, time.UTC)},
	}
	if l.held.endsBefore(l.Now) {
		usage.LastRun = l.held.newest
	}
	usage.Jobs = l.groups(ByJob, l.mostWasteful(ByJob, wanted.Ranking), before)
	usage.Owners = l.groups(ByOwner, l.mostWasteful(ByOwner, wanted.Ranking), before)
	if wanted.Groups > 0 {
		usage.Groups = l.groups(wanted.By, firstOf(l.ranked(wanted.By), wanted.Groups), before)
	}
	return usage, nil
}

// ranked returns the names of all groups, in their grouping's order.
func (l *ledger) ranked(by Grouping) []string {
	accounts := l.accounts[by]
	return slices.SortedFunc(maps.Keys(accounts), func(a, b string) int {
		order := 0
		if by.RanksWaste() {
			order = moreWasteful(accounts[a].now, accounts[b].now, l.Costs)
		}
		return cmp.Or(order, larger(accounts[a].now, accounts[b].now), cmp.Compare(a, b))
	})
}

// mostWasteful returns the first groups that wasted anything. Where cores have no price, a group whose use of
// memory is unknown comes last. So it is added, if it wasted more cores than any other.
func (l *ledger) mostWasteful(by Grouping, most int) []string {
	wasted := func(name string) explain.Amount { return l.accounts[by][name].now.Wasted }
	names := slices.DeleteFunc(l.ranked(by), func(name string) bool { return wasted(name) == explain.Amount{} })
	first := firstOf(names, most)
	if len(names) == 0 || l.Costs.CoreHour > 0 {
		return first
	}
	mostCores := slices.MaxFunc(names, func(a, b string) int {
		return cmp.Compare(wasted(a).CoreMillis, wasted(b).CoreMillis)
	})
	if slices.Contains(first, mostCores) || l.accounts[by][mostCores].now.knowsMemory() {
		return first
	}
	return append(slices.Clip(first), mostCores)
}

func (l *ledger) groups(by Grouping, names []string, before Before) []Group {
	const mostFixes = 1000 // each takes a diagnosis, and a store can hold a name for every run
	groups := make([]Group, len(names))
	for i, name := range names {
		account := l.accounts[by][name]
		groups[i] = account.group(name, before)
		groups[i].Mostly = l.mostWastefulJob(account)
		if i < mostFixes && groups[i].Mostly != "" {
			l.advise(&groups[i], account)
		}
	}
	return groups
}

func (a *account) group(name string, before Before) Group {
	group := Group{Name: name, Sum: a.now, Owner: a.owner, Owners: a.owners}
	if before.Held == HeldWhole {
		group.Before = &a.before
	}
	return group
}

func firstOf[T any](list []T, most int) []T { return list[:min(len(list), most)] }
