package baseline

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

const (
	daysPerWeek = 7
	// CreepLookback is how far back growth is looked for.
	CreepLookback = 26 * week

	// Creep is a rise of at least this much, and of LeastExcess.
	creepRatio = 1.5
	// It shows on at least so many days with a run. A weekly job needs as many weeks.
	fewestCreepDays = 8
	// mostCreepRuns bounds the reading for a job that runs every minute.
	mostCreepRuns = 100_000
	// A rise is news if it ends this far over the job's level before it. Less is a return to normal.
	leastOverEarlier = 1.35
)

// creepSpans are the weeks over which growth is tried. Growth that is fast and recent would be lost in a long span,
// and slow growth in a short one.
var creepSpans = []int{3, 4, 6, 9, 13, 18, 26}

// Creep is a job's growth over weeks.
type Creep struct {
	Before, After time.Duration // its usual duration at the start and at the end
	Over          time.Duration // the time from the first run that shows it to the last
	PerWeek       time.Duration // how much longer it gets
	// InputBefore and InputAfter are its usual input at those times. They are zero unless both are known.
	InputBefore, InputAfter analyzer.Input
}

// InputShare returns the share of the rise that the extra input would cost at the job's old speed, if that is known.
func (c Creep) InputShare() (share float64, known bool) {
	if c.InputBefore.Amount == 0 {
		return 0, false
	}
	inputGrowth := float64(c.InputAfter.Amount)/float64(c.InputBefore.Amount) - 1
	timeGrowth := float64(c.After)/float64(c.Before) - 1
	return clamp(inputGrowth/timeGrowth, 0, 1), true
}

// Creeping reports whether a job had become half as slow again, little by little over weeks, by one of its successful
// runs. Earlier yields the runs of its name before that one, newest first. Growth from before since does not count.
//
// A step, a spell, noise and a weekly or monthly pattern are no creep.
func Creeping(job *analyzer.Job, earlier iter.Seq[analyzer.Run], since time.Time) (Creep, bool) {
	days := daysOf(job, earlier)
	oldestAge := int(min(job.Run().Submit.Sub(since), CreepLookback) / units.Day)
	return largestCreep(days, oldestAge)
}

// CreepingLately is Creeping on any of the job's last seven days. Noise can hide growth on one day, which is no matter
// to a watcher that asks daily, but would drop the job from a weekly report.
func CreepingLately(job *analyzer.Job, earlier iter.Seq[analyzer.Run]) (Creep, bool) {
	days := daysOf(job, earlier)
	for len(days) > 0 && days[len(days)-1].age < daysPerWeek {
		if creep, found := largestCreep(days, days[0].age); found {
			return creep, true
		}
		days = days[:len(days)-1]
	}
	return Creep{}, false
}

// largestCreep tries each span that ends with the last of the days, and starts at no greater age than oldestAge.
func largestCreep(days []runDay, oldestAge int) (Creep, bool) {
	var best Creep
	tried := 0
	for _, weeks := range creepSpans {
		start := slices.IndexFunc(days, func(d runDay) bool { return d.age < weeks*daysPerWeek && d.age <= oldestAge })
		if start < 0 || len(days[start:]) == tried {
			continue
		}
		tried = len(days[start:])
		creep, found := creepOver(days[start:], days[:start])
		if found && creep.After-creep.Before > best.After-best.Before {
			best = creep
		}
	}
	return best, best.After > 0
}

// runDay is the usual run of 24 hours. It gives an hourly job and a daily one the same weight, and hides the hours'
// own pattern.
type runDay struct {
	age     int // in days before the latest run
	logTime float64
	input   analyzer.Input
}

// daysOf returns the days on which the job's step succeeded, oldest first.
func daysOf(job *analyzer.Job, earlier iter.Seq[analyzer.Run]) []runDay {
	samples := samplesOf(job, earlier)
	if len(samples) < fewestCreepDays {
		return nil
	}
	// Days part half way between two runs, so that one which starts a little early or late stays in its own.
	meanGap := samples[len(samples)-1].age / time.Duration(len(samples)-1)
	leeway := min(meanGap, units.Day) / 2
	ageInDays := func(s sample) int { return int(max(s.age+leeway, 0) / units.Day) }
	// They came in the order in which they ended, which runs that overlap did not start in.
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.age, b.age) })

	days := make([]runDay, 0, CreepLookback/units.Day+1)
	for len(samples) > 0 {
		age := ageInDays(samples[0])
		count := 1
		for count < len(samples) && ageInDays(samples[count]) == age {
			count++
		}
		days = append(days, usualOfDay(age, samples[:count]))
		samples = samples[count:]
	}
	slices.Reverse(days)
	return days
}

// sample is one successful run.
type sample struct {
	age     time.Duration // from its submission to the latest run's
	seconds float64
	input   analyzer.Input
}

// samplesOf returns the job and its step's earlier successes, newest first.
func samplesOf(job *analyzer.Job, earlier iter.Seq[analyzer.Run]) []sample {
	latest := job.Run()
	samples := make([]sample, 0, Window)
	add := func(run analyzer.Run) {
		if run.State == analyzer.Succeeded && run.Duration > 0 {
			age := latest.Submit.Sub(run.Submit)
			samples = append(samples, sample{age: age, seconds: run.Duration.Seconds(), input: run.Input})
		}
	}
	add(latest)
	read := 0
	for run := range earlier {
		read++
		if read > mostCreepRuns || latest.Finish.Sub(run.Finish) > CreepLookback {
			break
		}
		if run.Precedes(job) {
			add(run)
		}
	}
	return samples
}

func usualOfDay(age int, samples []sample) runDay {
	if len(samples) == 1 {
		return runDay{age: age, logTime: math.Log(samples[0].seconds), input: samples[0].input}
	}
	seconds := make([]float64, len(samples))
	inputs := make([]analyzer.Input, len(samples))
	for i, s := range samples {
		seconds[i] = s.seconds
		inputs[i] = s.input
	}
	return runDay{age: age, logTime: math.Log(median(seconds)), input: usualInput(inputs)}
}

// usualInput is the median, if at least half of the figures are known in one unit.
func usualInput(inputs []analyzer.Input) analyzer.Input {
	var unit analyzer.InputUnit
	var amounts []int64
	for _, input := range inputs {
		if input.Amount > 0 && (unit == "" || input.Unit == unit) {
			unit = input.Unit
			amounts = append(amounts, input.Amount)
		}
	}
	if 2*len(amounts) < len(inputs) {
		return analyzer.Input{}
	}
	return analyzer.Input{Amount: medianAmount(amounts), Unit: unit}
}

// creepOver tests one span of days. Before it came the earlier ones.
func creepOver(days, earlier []runDay) (Creep, bool) {
	if len(days) < fewestCreepDays {
		return Creep{}, false
	}
	first, last := endsOf(days)
	creep := Creep{
		Before: usualTime(first),
		After:  usualTime(last),
		Over:   time.Duration(days[0].age-days[len(days)-1].age+1) * units.Day,
	}
	rise := creep.After - creep.Before
	ratio := float64(creep.After) / float64(max(creep.Before, time.Millisecond))
	isMuch := ratio >= creepRatio && rise >= LeastExcess
	takesWeeks := creep.Over.Round(week) >= time.Duration(creepSpans[0])*week
	if !isMuch || !takesWeeks {
		return Creep{}, false
	}
	isBackToNormal := len(earlier) >= len(first) && float64(creep.After) < leastOverEarlier*float64(usualTime(earlier))
	if isBackToNormal || wasAsSlowLastMonth(creep.After, last, earlier) || !isGradual(days, math.Log(ratio)) {
		return Creep{}, false
	}

	daysApart := middleAge(first) - middleAge(last)
	creep.PerWeek = time.Duration(float64(rise) * daysPerWeek / daysApart)
	before := usualInputOf(first)
	after := usualInputOf(last)
	if before.Amount > 0 && after.Amount > 0 && before.Unit == after.Unit {
		creep.InputBefore = before
		creep.InputAfter = after
	}
	return creep, true
}

// wasAsSlowLastMonth finds a job that grows through each month and then starts afresh, as a month's total does.
// Earlier is the days before the rise, and last those at its end.
func wasAsSlowLastMonth(after time.Duration, last, earlier []runDay) bool {
	const shortestMonth, longestMonth = 28, 31
	for month := shortestMonth; month <= longestMonth; month++ {
		isOtherDay := func(d runDay) bool { return d.age-month < last[len(last)-1].age || d.age-month > last[0].age }
		sameDays := slices.DeleteFunc(slices.Clone(earlier), isOtherDay)
		isSeen := 2*len(sameDays) >= len(last)
		if isSeen && float64(after) < leastOverEarlier*float64(usualTime(sameDays)) {
			return true
		}
	}
	return false
}

// endsOf returns the first and the last days of a span: whole weeks, so that both have the same weekdays, and more
// of them for a long span or a job that runs seldom.
func endsOf(days []runDay) (first, last []runDay) {
	const fewestDays = 3
	const shareOfSpan = 8
	oldest := days[0].age
	newest := days[len(days)-1].age
	length := max((oldest-newest)/shareOfSpan/daysPerWeek, 1) * daysPerWeek
	firstEnd := fewestDays
	lastStart := len(days) - fewestDays
	for firstEnd < len(days)/2 && days[firstEnd].age > oldest-length {
		firstEnd++
	}
	for lastStart > len(days)/2 && days[lastStart-1].age < newest+length {
		lastStart--
	}
	return days[:firstEnd], days[lastStart:]
}

func middleAge(days []runDay) float64 { return float64(days[0].age+days[len(days)-1].age) / 2 }

func logTimesOf(days []runDay) []float64 {
	logTimes := make([]float64, len(days))
	for i, d := range days {
		logTimes[i] = d.logTime
	}
	return logTimes
}

func usualTime(days []runDay) time.Duration {
	seconds := min(math.Exp(median(logTimesOf(days))), longest.Seconds())
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}

func usualInputOf(days []runDay) analyzer.Input {
	inputs := make([]analyzer.Input, len(days))
	for i, d := range days {
		inputs[i] = d.input
	}
	return usualInput(inputs)
}
