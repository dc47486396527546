package baseline

import (
	"math"
	"slices"
)

const (
	// Each quarter of a span is over the one before by this share of the whole rise. Even growth gives a third.
	leastQuarterShare = 0.15
	// A line through the days accounts for this share of the rise.
	leastLineShare = 0.8
	// A line fits better than the best single step, by this many times the variance of a day.
	leastLeadOverStep = 8.0
	// The line's slope is this many of its standard errors.
	leastSlopeErrors = 6.0
	// leastDayNoise keeps runs that hardly differ from making any difference look sure.
	leastDayNoise = 0.02
)

// isGradual reports whether the days' rise, in log time, came little by little, rather than at once or by chance.
func isGradual(days []runDay, rise float64) bool {
	times := withoutSpikes(logTimesOf(days))
	if !risesThroughout(times) {
		return false
	}
	// Each weekday is measured from its own mean, which takes a weekly pattern out of both fits.
	weekdays := centre(times, days)
	trend := make([]float64, len(days))
	for i, d := range days {
		trend[i] = -float64(d.age)
	}
	centre(trend, days)
	byLine := explainedBy(trend, times)
	// A step in the last days has been taken for a spike, and a slight drift before it must not speak for it.
	lineRise := dot(trend, times) / dot(trend, trend) * float64(days[0].age-days[len(days)-1].age)
	if lineRise < leastLineShare*rise {
		return false
	}

	byStep := 0.0
	step := make([]float64, len(days))
	for at := 1; at < len(days); at++ {
		clear(step[:at])
		for i := at; i < len(step); i++ {
			step[i] = 1
		}
		centre(step, days)
		byStep = max(byStep, explainedBy(step, times))
	}

	freedom := len(days) - weekdays - 1
	if freedom < fewestCreepDays/2 {
		return false
	}
	variance := max((dot(times, times)-byLine)/float64(freedom), leastDayNoise*leastDayNoise)
	isSure := byLine >= leastSlopeErrors*leastSlopeErrors*variance
	return isSure && byLine-byStep >= leastLeadOverStep*variance
}

// withoutSpikes pulls odd days in towards the median of their neighbours. That leaves a step as sharp as it was.
func withoutSpikes(times []float64) []float64 {
	const neighbours = daysPerWeek
	const widestChanges = 3
	changes := differences(times)
	for i, change := range changes {
		changes[i] = math.Abs(change)
	}
	leeway := widestChanges * max(median(changes), leastDayNoise)

	calm := make([]float64, len(times))
	for i := range times {
		from := min(max(i-neighbours/2, 0), len(times)-neighbours)
		level := median(slices.Clone(times[from : from+neighbours]))
		calm[i] = clamp(times[i], level-leeway, level+leeway)
	}
	return calm
}

// risesThroughout is false for a step, even one that takes some days: that leaves two neighbouring quarters level.
func risesThroughout(times []float64) bool {
	const parts = 4
	levels := make([]float64, parts)
	for i := range levels {
		levels[i] = median(slices.Clone(times[i*len(times)/parts : (i+1)*len(times)/parts]))
	}
	rise := levels[parts-1] - levels[0]
	return rise > 0 && slices.Min(differences(levels)) >= leastQuarterShare*rise
}

// centre takes from each value the mean of its weekday, and returns how many weekdays there are.
func centre(values []float64, days []runDay) (weekdays int) {
	var sums, counts [daysPerWeek]float64
	for i, d := range days {
		if counts[d.age%daysPerWeek] == 0 {
			weekdays++
		}
		sums[d.age%daysPerWeek] += values[i]
		counts[d.age%daysPerWeek]++
	}
	for i, d := range days {
		values[i] -= sums[d.age%daysPerWeek] / counts[d.age%daysPerWeek]
	}
	return weekdays
}

// explainedBy returns how much of the times' sum of squares a rise of this shape accounts for.
func explainedBy(shape, times []float64) float64 {
	along := dot(shape, times)
	if along <= 0 {
		return 0
	}
	return along * along / dot(shape, shape)
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}
