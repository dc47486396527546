package deadline

import (
	"slices"
	"time"
)

const (
	daysPerWeek = 7
	// patternWeeks is how far back a weekly pattern is looked for.
	patternWeeks = 4
	// After so many missed turns in a row a job is taken to be retired, until it runs again.
	retiredAfter = 3
)

// calendar is the dates on which a step was started, in order.
type calendar []date

func (c calendar) has(day date) bool {
	_, found := slices.BinarySearch(c, day)
	return found
}

// expects reports whether the step is due on a date after all of its own. Without a pattern it never is.
func (c calendar) expects(day date) bool {
	if len(c) < 2 {
		return false
	}
	isDue := c.pattern()
	missed := 0
	for between := c[len(c)-1] + 1; between < day && missed < retiredAfter; between++ {
		if isDue(between) {
			missed++
		}
	}
	return missed < retiredAfter && isDue(day)
}

// pattern returns the test for the dates that the step keeps to.
func (c calendar) pattern() func(date) bool {
	for _, find := range []func() (func(date) bool, bool){c.everyFewDays, c.firstWeek, c.weekly, c.monthly} {
		if isDue, found := find(); found {
			return isDue
		}
	}
	return func(date) bool { return false }
}

// everyFewDays finds a step that runs every second day, say, or every fortnight.
func (c calendar) everyFewDays() (func(date) bool, bool) {
	const evenStarts = 4
	const shortestMonth = 28
	if len(c) < evenStarts {
		return nil, false
	}
	starts := last(evenStarts, c)
	gap := starts[1] - starts[0]
	for i := 2; i < len(starts); i++ {
		if starts[i]-starts[i-1] != gap {
			return nil, false
		}
	}
	isDue := func(day date) bool { return (day-starts[0])%gap == 0 }
	// Monday, Wednesday, Friday and Sunday are evenly spaced too, but the start before them is not.
	isUnbroken := !slices.ContainsFunc(last(2*evenStarts, c), func(day date) bool { return !isDue(day) })
	return isDue, gap > 1 && gap < shortestMonth && isUnbroken
}

// firstWeek takes a new step that has run every day so far for one that goes on doing so, but not on a day that
// may turn out to be its weekend. For a step that starts after midnight, that is Sunday and Monday.
func (c calendar) firstWeek() (func(date) bool, bool) {
	first := c[0]
	latest := c[len(c)-1]
	if latest-first >= daysPerWeek {
		return nil, false
	}
	var ranOn [daysPerWeek]bool
	for _, day := range c {
		ranOn[day.weekday()] = true
	}
	isDue := func(day date) bool {
		switch day.weekday() {
		case time.Saturday, time.Sunday:
			return ranOn[day.weekday()]
		case time.Monday:
			return ranOn[time.Sunday] || !ranOn[time.Saturday]
		}
		return true
	}
	for day := first; day < latest; day++ {
		if isDue(day) && !c.has(day) {
			return nil, false
		}
	}
	return isDue, true
}

// weekly finds a step whose latest weeks are alike: it runs daily, on working days, or on some days of the week.
func (c calendar) weekly() (func(date) bool, bool) {
	// A holiday or two leave a pattern standing. Days at random do not make one.
	const leastPercentOnPattern = 80
	latest := c[len(c)-1]
	var seen, ran [daysPerWeek]int
	for day := max(c[0], latest+1-patternWeeks*daysPerWeek); day <= latest; day++ {
		seen[day%daysPerWeek]++
		if c.has(day) {
			ran[day%daysPerWeek]++
		}
	}
	isDue := func(day date) bool {
		weekday := day % daysPerWeek
		return ran[weekday] > 0 && 2*ran[weekday] >= seen[weekday]
	}
	var kept, broken, repeats int
	for weekday := range date(daysPerWeek) {
		if isDue(weekday) {
			kept += ran[weekday]
			broken += seen[weekday] - ran[weekday]
			repeats += ran[weekday] - 1
		} else {
			broken += ran[weekday]
		}
	}
	isRegular := repeats > 0 && 100*kept >= leastPercentOnPattern*(kept+broken)
	hasOneStray := repeats > 1 && broken == 1
	return isDue, isRegular || hasOneStray
}

// placesInMonth are the ways in which schedules count the days of a month. A place of 0 is none.
var placesInMonth = []func(time.Time) int{
	time.Time.Day,
	daysToMonthsEnd,
	workingDayOfMonth,
	weekdayOfMonth,
}

func daysToMonthsEnd(t time.Time) int { return t.AddDate(0, 1, -t.Day()).Day() - t.Day() + 1 }

func workingDayOfMonth(t time.Time) (place int) {
	today := dateOf(t)
	if today.isWeekend() {
		return 0
	}
	for day := today - date(t.Day()) + 1; day <= today; day++ {
		if !day.isWeekend() {
			place++
		}
	}
	return place
}

// weekdayOfMonth is the same for every first Monday, say.
func weekdayOfMonth(t time.Time) int {
	return (t.Day()-1)/daysPerWeek*daysPerWeek + int(t.Weekday()) + 1
}

// monthly finds a step that runs on one or two days of each month. It counts them in the way that fits most starts.
func (c calendar) monthly() (isDue func(date) bool, found bool) {
	const mostDaysAMonth = 2
	var bestFit, bestPlaces int
	for _, placeOf := range placesInMonth {
		starts := map[int]int{}
		for _, day := range c {
			starts[placeOf(day.midnight())]++
		}
		delete(starts, 0)
		var places, fit int
		for _, count := range starts {
			if count > 1 {
				places++
				fit += count
			}
		}
		fitsMost := isMostOf(fit, len(c))
		isBetter := fit > bestFit || (fit == bestFit && places < bestPlaces)
		if fitsMost && places <= mostDaysAMonth && isBetter {
			bestFit = fit
			bestPlaces = places
			isDue = func(day date) bool { return starts[placeOf(day.midnight())] > 1 }
		}
	}
	return isDue, bestFit > 0
}

func (d date) weekday() time.Weekday { return d.midnight().Weekday() }

func (d date) isWeekend() bool { return d.weekday() == time.Saturday || d.weekday() == time.Sunday }
