package alert

// Kind is what an alert is about.
type Kind string

// The kinds.
const (
	Stalled      Kind = "stalled"
	Slow         Kind = "slow"
	LongRunning  Kind = "long-running"
	InputChanged Kind = "input-changed"
	Failed       Kind = "failed"
	Missing      Kind = "missing"
	Overlap      Kind = "overlap"
	Suggestion   Kind = "suggestion"
	Incident     Kind = "incident"
	Late         Kind = "late"    // a deadline is at risk, or was missed
	Creep        Kind = "creep"   // slower over weeks
	Outcome      Kind = "outcome" // what following a suggestion gained
	// These two are about no job, so nobody subscribes to them.
	Blind  Kind = "blind" // hjob cannot see a cluster
	Digest Kind = "digest"
)

// Subscribable lists the kinds that a subscription can name.
func Subscribable() []Kind {
	// Decide settles candidates in this order. A stall explains a slow run, so it comes first.
	return []Kind{Stalled, Slow, LongRunning, InputChanged, Failed, Missing, Overlap, Late, Creep, Suggestion, Incident}
}

// OptIn reports whether a kind goes only to those who name it.
func (k Kind) OptIn() bool { return k == Missing || k == Overlap }

// joinsIncidents reports whether many alerts of this kind at once point to a cause outside the jobs.
func (k Kind) joinsIncidents() bool { return k == Stalled || k == Slow }

// isFollowedUp reports whether the thread of such an alert says how its job ended.
func (k Kind) isFollowedUp() bool {
	return k == Stalled || k == Slow || k == LongRunning || k == Overlap
}
