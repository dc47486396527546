package deadline

import (
	"cmp"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	// rhythmDays is how many of a job's latest days with runs say when it starts.
	rhythmDays = 14
	// mostEarly is how long before its usual time a run can start, and count for that day. Far more start late.
	mostEarly = 6 * time.Hour
	// A daily job whose starts are typically further than this from the middle one has no usual time.
	mostScatter = 3 * time.Hour
	// mostDrift is how far past its deadline a start can slip, and not be taken for a new schedule.
	mostDrift = 3 * time.Hour
	// Starts within sameStart of each other come from one schedule.
	sameStart = time.Hour
	// A step that starts within longestHandover of another's end is taken to be started by it.
	longestHandover = 30 * time.Minute
	// Of a job's several runs a day, one that has less than this share of its usual time before the deadline is not
	// meant for it.
	leastShareOfLength = 0.8
)

// rhythm says which deadline a job's runs are for. Each deadline has the runs of 24 hours: its window.
type rhythm struct {
	timed   bool          // the job has a usual time to start. Without one, a window runs from deadline to deadline.
	lead    time.Duration // from that time to the deadline; negative for a step that usually starts after it
	early   time.Duration // from the window's start to that time
	length  time.Duration // of a usual batch
	several bool          // it runs several times a day, and only one of those decides
	// single is set if each of those is one run, however soon the next one follows.
	single bool
}

func (r rhythm) opens(day date) time.Duration {
	if !r.timed {
		return (day - 1).wall()
	}
	return day.wall() - r.lead - r.early
}

// dayOf returns the date whose window has a time on the wall.
func (r rhythm) dayOf(wall time.Duration) date { return dateAt(wall - r.opens(0)) }

// rhythmOf learns from the runs that had ended by a time.
func rhythmOf(tries []try, endedBy time.Time) rhythm {
	recent := latestDays(tries, endedBy)
	batches := batchesOf(recent)
	var lengths []time.Duration
	successes := map[date]int{}
	for _, b := range batches {
		if b.succeeded() {
			lengths = append(lengths, b.length())
			successes[dateAt(b.wall())]++
		}
	}
	busyDays := 0
	for _, count := range successes {
		if count > 1 {
			busyDays++
		}
	}
	r := rhythm{length: median(lengths), several: 2*busyDays > len(successes)}
	if r.several {
		r.single = len(batches) == len(recent)
		r.timeByLastRuns(batches)
	} else {
		r.timeByAllRuns(batches)
		if r.timed && hasDriftedPast(tries, r.lead) {
			r.lead -= units.Day
		}
		r.followMove(batches)
	}
	// No window may close before its deadline.
	r.early = min(r.early, mostEarly, units.Day-r.lead)
	return r
}

// hasDriftedPast reports whether a job that now starts just after its deadline used to start before it.
// It is then late every day, and not a day early.
func hasDriftedPast(tries []try, lead time.Duration) bool {
	if units.Day-lead > mostDrift {
		return false
	}
	var firstLeads []time.Duration
	for i := range tries[:min(len(tries), rhythmDays)] {
		firstLeads = append(firstLeads, leadOf(tries[i:]))
	}
	return median(firstLeads) < units.Day/2
}

// followMove takes up a start that has been brought forward by more than mostEarly, once the job has kept it twice.
// Its runs would pass for late ones until they were the most. The move shows in a day with a run at each time.
func (r *rhythm) followMove(batches []batch) {
	const fewestAtNewTime = 2
	if !r.timed {
		return
	}
	newLead := leadOf(batches[len(batches)-1])
	moved := len(batches) - 1
	for moved > 0 && apartOnClock(leadOf(batches[moved-1]), newLead) <= sameStart {
		moved--
	}
	if moved == 0 || len(batches)-moved < fewestAtNewTime {
		return
	}
	before := batches[moved-1]
	wasUsual := before.succeeded() && apartOnClock(leadOf(before), r.lead) <= sameStart
	if wasUsual && batches[moved].wall()-before.wall() < units.Day-mostEarly {
		r.lead = newLead
	}
}

// apartOnClock returns the shorter way round the clock between two times of day.
func apartOnClock(a, b time.Duration) time.Duration {
	apart := (a - b).Abs() % units.Day
	return min(apart, units.Day-apart)
}

// latestDays returns the ended tries of the latest rhythmDays that have any.
func latestDays(tries []try, endedBy time.Time) []try {
	var recent []try
	days := 0
	for _, t := range slices.Backward(tries) {
		if t.live != nil || t.Finish.After(endedBy) {
			continue
		}
		if len(recent) == 0 || dateAt(t.wall) != dateAt(recent[len(recent)-1].wall) {
			days++
		}
		if days > rhythmDays {
			break
		}
		recent = append(recent, t)
	}
	slices.Reverse(recent)
	return recent
}

// leadOf returns the time from a batch's start to the next deadline.
func leadOf(b batch) time.Duration { return units.Day - b.wall()%units.Day }

// timeByAllRuns takes the start that is nearest to all the others, round the clock.
func (r *rhythm) timeByAllRuns(batches []batch) {
	distances := make([]time.Duration, len(batches))
	var least time.Duration
	for i, candidate := range batches {
		var sum time.Duration
		for j, other := range batches {
			distances[j] = apartOnClock(leadOf(candidate), leadOf(other))
			sum += distances[j]
		}
		if i == 0 || sum < least {
			least = sum
			r.lead = leadOf(candidate)
			r.timed = median(distances) <= mostScatter
		}
	}
	r.early = mostEarly
}

// timeByLastRuns takes each day's last start that leaves time to end by the deadline.
func (r *rhythm) timeByLastRuns(batches []batch) {
	needed := time.Duration(leastShareOfLength * float64(r.length))
	var leads, gaps []time.Duration
	for i, b := range batches {
		nextWouldDo := i+1 < len(batches) && dateAt(batches[i+1].wall()) == dateAt(b.wall()) &&
			leadOf(batches[i+1]) >= needed
		if nextWouldDo || leadOf(b) < needed || i == 0 {
			continue
		}
		before := batches[i-1]
		leads = append(leads, leadOf(b))
		gaps = append(gaps, b.wall()-before[len(before)-1].wall)
	}
	r.lead = median(leads)
	r.early = median(gaps) / 2
	r.timed = len(leads) > 0 && scatter(leads) <= r.early/2
}

// scatter is the median distance from the median.
func scatter(values []time.Duration) time.Duration {
	middle := median(values)
	distances := make([]time.Duration, len(values))
	for i, value := range values {
		distances[i] = (value - middle).Abs()
	}
	return median(distances)
}

// keepChainsTogether gives a deadline the steps that start after it only because they wait for one that starts before.
// By themselves they would pass for the first steps of the next day.
func keepChainsTogether(rhythms []rhythm) {
	var daily []*rhythm
	for i := range rhythms {
		if rhythms[i].timed && !rhythms[i].several {
			daily = append(daily, &rhythms[i])
		}
	}
	// Those that start soonest after a deadline come first, since each can bring in the next.
	slices.SortStableFunc(daily, func(a, b *rhythm) int { return cmp.Compare(b.lead, a.lead) })
	for _, r := range daily {
		startsAt := units.Day - r.lead
		handsOver := func(other *rhythm) bool {
			endsAt := other.length - other.lead
			return other != r && other.lead < units.Day/2 && (startsAt-endsAt).Abs() <= longestHandover
		}
		if r.lead > units.Day/2 && slices.ContainsFunc(daily, handsOver) {
			r.lead = -startsAt
			r.early = mostEarly
		}
	}
}

// deciding returns the batches of one window that say whether its deadline is met.
func (r rhythm) deciding(day date, tries []try) []batch {
	var batches []batch
	if r.single {
		for one := range slices.Chunk(tries, 1) {
			batches = append(batches, one)
		}
	} else {
		batches = batchesOf(tries)
	}
	// A run by hand on the evening before does not stand for the scheduled one.
	offTime := func(b batch) time.Duration { return (day.wall() - r.lead - b.wall()).Abs() }
	isLikelier := func(next, b batch) bool { return next.wall() < day.wall() && offTime(next) < offTime(b) }
	for r.timed && len(batches) > 1 && isLikelier(batches[1], batches[0]) {
		batches = batches[1:]
	}
	if firstSuccess := slices.IndexFunc(batches, batch.succeeded); r.several && firstSuccess >= 0 {
		return batches[:firstSuccess+1]
	}
	return batches
}
