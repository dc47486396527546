package baseline

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer"
)

// Projected returns how much the job will have read by its end. While maps run
// it is the larger of two guesses, from their progress and from earlier runs'
// input a map, since too small a guess would call a big run slow.
func Projected(job *analyzer.Job, history []analyzer.Run) analyzer.Input {
	const leastProgress = 0.05 // to project from
	const trustedProgress = 0.5
	if job.State.Live() && job.Live.Activity.Known {
		return atLeastUsual(job.Input, history)
	}
	tasks, progress := inputTasks(job)
	// A job too large to open has no counters, and is judged by its number of maps.
	counted := job.Input.Unit != ""
	hasReadAll := !job.State.Live() || progress >= 1
	if counted && hasReadAll {
		return job.Input
	}

	recent := successes(history, recentRuns)
	projected := analyzer.Input{Unit: job.Input.Unit}
	if job.Input.Amount == 0 {
		projected.Unit = latestUnit(recent, projected.Unit)
	}
	if progress >= leastProgress {
		projected.Amount = int64(float64(job.Input.Amount) / progress)
	}
	if !counted || progress < trustedProgress {
		byHistory := usualInputEach(recent, projected.Unit) * float64(tasks)
		projected.Amount = max(projected.Amount, int64(byHistory))
	}
	if projected.Amount == 0 {
		return analyzer.Input{}
	}
	return projected
}

// atLeastUsual is for a job whose driver may yet start any number of stages that read input. It is taken to read
// as much as usual, until it has read more.
func atLeastUsual(soFar analyzer.Input, history []analyzer.Run) analyzer.Input {
	recent := successes(history, recentRuns)
	unit := latestUnit(recent, soFar.Unit)
	amounts := amountsIn(recent, unit)
	if unit == "" || len(amounts) == 0 {
		return analyzer.Input{}
	}
	usual := analyzer.Input{Amount: medianAmount(amounts), Unit: unit}
	if soFar.Unit == unit && soFar.Amount > usual.Amount {
		return soFar
	}
	return usual
}

// inputTasks counts the tasks that read the job's input, and returns the progress of the stage that is furthest behind.
func inputTasks(job *analyzer.Job) (tasks int, progress float64) {
	progress = 1
	for _, stage := range job.Stages() {
		if stage.Kind == analyzer.Map {
			tasks += stage.Total
			progress = min(progress, stage.Progress)
		}
	}
	return tasks, progress
}

func showsInputEach(run *analyzer.Run) bool { return run.Input.Amount > 0 && run.Maps > 0 }

// latestUnit is the unit of the newest run that shows its input a map, or else fallback.
func latestUnit(runs []*analyzer.Run, fallback analyzer.InputUnit) analyzer.InputUnit {
	if i := slices.IndexFunc(runs, showsInputEach); i >= 0 {
		return runs[i].Input.Unit
	}
	return fallback
}

// usualInputEach is the median input of a map, or 0 if no run shows it in this unit.
func usualInputEach(runs []*analyzer.Run, unit analyzer.InputUnit) float64 {
	var each []float64
	for _, run := range runs {
		if run.Input.Unit == unit && showsInputEach(run) {
			each = append(each, float64(run.Input.Amount)/float64(run.Maps))
		}
	}
	if len(each) == 0 {
		return 0
	}
	return median(each)
}

// InputChange is input far outside all that a job has read before.
type InputChange struct {
	Grew           bool
	Unit           analyzer.InputUnit
	Usual, Extreme int64 // the median, and the most or least of the earlier runs
}

// InputChanged reports input of over four times the most ever, or next to none:
// under a fiftieth of the usual and a tenth of the least ever.
func InputChanged(history []analyzer.Run, input analyzer.Input) (InputChange, bool) {
	const (
		splitBytes     = 1 << 16
		timesTheMost   = 4
		partOfTheLeast = 10
		partOfTheUsual = 50
	)
	runs := successes(history, Window)
	if len(runs) < FewestRuns || input.Unit == "" {
		return InputChange{}, false
	}
	// A job that counts records, and read none, reports the few bytes of its splits.
	countsRecords := runs[0].Input.Unit == analyzer.InputRecords
	if countsRecords && input.Unit != analyzer.InputRecords && input.Amount < splitBytes {
		input = analyzer.Input{Unit: analyzer.InputRecords}
	}
	amounts := amountsIn(runs, input.Unit)
	if len(amounts) < FewestRuns {
		return InputChange{}, false
	}
	if most := slices.Max(amounts); input.Amount/timesTheMost > most {
		return InputChange{Grew: true, Unit: input.Unit, Usual: medianAmount(amounts), Extreme: most}, true
	}
	if least := slices.Min(amounts); input.Amount < least/partOfTheLeast {
		change := InputChange{Unit: input.Unit, Usual: medianAmount(amounts), Extreme: least}
		return change, input.Amount < change.Usual/partOfTheUsual
	}
	return InputChange{}, false
}

func amountsIn(runs []*analyzer.Run, unit analyzer.InputUnit) []int64 {
	amounts := make([]int64, 0, len(runs))
	for _, run := range runs {
		if run.Input.Unit == unit {
			amounts = append(amounts, run.Input.Amount)
		}
	}
	return amounts
}

func medianAmount(amounts []int64) int64 {
	values := make([]float64, len(amounts))
	for i, amount := range amounts {
		values[i] = float64(amount)
	}
	return int64(median(values))
}
