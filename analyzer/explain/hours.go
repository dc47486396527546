package explain

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// Slot is when and where a recurring job runs.
type Slot struct {
	Queue     string
	Submit    time.Time
	Duration  time.Duration
	MemoryMiB float64 // that it holds on average, if known
}

// SlotOf returns when and where a job ran.
func SlotOf(job *analyzer.Job, now time.Time) Slot {
	duration, _ := job.Duration(now)
	slot := Slot{Queue: job.Queue, Submit: job.Run().Submit, Duration: duration}
	if duration > 0 {
		slot.MemoryMiB = float64(UsageOf(job).Reserved.MiBSeconds) / duration.Seconds()
	}
	return slot
}

// share is the part of a queue that the job holds while it runs.
func (s Slot) share(w *Week) float64 { return s.MemoryMiB / float64(max(w.LimitMiB, 1)) }

// hours is how many hours of the day the job's run covers.
func (s Slot) hours() int { return min(max(int(math.Ceil(s.Duration.Hours())), 1), 24) }

// Crowds reports whether the job takes a large part of a queue that is nearly full at that hour, with others in it.
func (s Slot) Crowds(own *Week) bool {
	const (
		nearlyFull = 0.8
		largePart  = 0.3
		othersPart = 0.2
	)
	load, known := own.Daily(s.Submit.In(own.zone).Hour(), 1)
	ownLoad := s.share(own) * min(s.Duration.Hours(), 1)
	return known && load >= nearlyFull && s.share(own) >= largePart && load-ownLoad >= othersPart
}

// Loads are shares of a queue.
const (
	// worthMoving is how much lower the load must be for a job to move at all.
	worthMoving = 0.25
	// clearlyLower is how much lower it must be for a less convenient move to win.
	clearlyLower = 0.1
)

// BetterHour suggests a quieter hour in the job's queue, or another queue at the
// same hour, as an order with its evidence. Others are the queues that it may use.
// When it has none to suggest, it says why and reports false.
func BetterHour(slot Slot, own *Week, others map[string]*Week) (string, bool) {
	at := slot.Submit.In(own.zone)
	load, known := own.Daily(at.Hour(), slot.hours())
	if !known {
		return fmt.Sprintf("hjob has sampled %s for %s, too little to suggest a better hour: that takes %d days",
			slot.Queue, units.Plural(own.Covered, "hour"), fewestDays), false
	}
	search := moveSearch{slot: slot, hour: at.Hour(), load: load}
	hour, hourLoad, hasHour := search.quieterHour(own)
	queue, queueLoad, hasQueue := search.idlerQueue(others)

	clock := func(hour int) string { return fmt.Sprintf("%02d:00 %s", hour, at.Format("MST")) }
	evidence := fmt.Sprintf("against %s in %s at %s, over %s",
		units.Percent(load), slot.Queue, clock(at.Hour()), units.Plural(own.days(), "day"))
	// Another queue keeps the job's schedule, so it wins unless another hour is clearly better.
	hourIsBetter := hasHour && queueLoad > hourLoad+clearlyLower
	switch {
	case hasQueue && !hourIsBetter:
		return fmt.Sprintf("Run it in %s, which is %s full at that hour, %s",
			queue, units.Percent(queueLoad), evidence), true
	case hasHour:
		return fmt.Sprintf("Start it at %s, when its queue is %s full, %s",
			clock(hour), units.Percent(hourLoad), evidence), true
	}
	return fmt.Sprintf("No other hour, and no queue that it may use, has clearly more room than %s at %s (%s full)",
		slot.Queue, clock(at.Hour()), units.Percent(load)), false
}

// moveSearch looks for a better place for a job that starts at an hour of the day, and meets a load there.
type moveSearch struct {
	slot Slot
	hour int
	load float64
}

// loadIfBetter returns a queue's load from an hour, and whether that is worth moving to and has room for the job.
func (m moveSearch) loadIfBetter(week *Week, hour int) (float64, bool) {
	const mostRoomNeeded = 0.5 // a larger job would fill any queue
	load, known := week.Daily(hour, m.slot.hours())
	hasRoom := load+min(m.slot.share(week), mostRoomNeeded) <= 1
	return load, known && hasRoom && load <= m.load-worthMoving
}

// quieterHour tries later hours first, since the job's input may not be ready earlier.
func (m moveSearch) quieterHour(own *Week) (best int, bestLoad float64, found bool) {
	for later := 1; later < 24; later++ {
		hour := (m.hour + later) % 24
		load, better := m.loadIfBetter(own, hour)
		if better && (!found || load < bestLoad-clearlyLower) {
			best = hour
			bestLoad = load
			found = true
		}
	}
	return best, bestLoad, found
}

func (m moveSearch) idlerQueue(others map[string]*Week) (best string, bestLoad float64, found bool) {
	for _, name := range slices.Sorted(maps.Keys(others)) {
		load, better := m.loadIfBetter(others[name], m.hour)
		if better && (!found || load < bestLoad) {
			best = name
			bestLoad = load
			found = true
		}
	}
	return best, bestLoad, found
}
