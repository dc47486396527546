package baseline

import "github.com/hjob-project/hjob/analyzer"

// Projected returns how much the job will have read by its end. While maps run
// it is the larger of two guesses, from their progress and from earlier runs'
// input a map, since too small a guess would call a big run slow.
func Projected(job *analyzer.Job, history []analyzer.Run) analyzer.Input {
	// A job too large to open has no counters, and is judged by its number of maps.
	if job.Input.Unit != "" && (!job.State.Live() || job.Maps.Progress >= 1) {
		return job.Input
	}
	projected := analyzer.Input{Unit: job.Input.Unit}
	if job.Maps.Progress >= 0.05 {
		projected.Amount = int64(float64(job.Input.Amount) / job.Maps.Progress)
	}
	var perMap []float64
	for _, run := range successes(history, levelMemory) {
		if job.Input.Amount == 0 && len(perMap) == 0 {
			projected.Unit = run.Input.Unit
		}
		if run.Input.Unit == projected.Unit && run.Input.Amount > 0 && run.Maps > 0 {
			perMap = append(perMap, float64(run.Input.Amount)/float64(run.Maps))
		}
	}
	// Past half way, progress is the better guide.
	if len(perMap) > 0 && (job.Maps.Progress < 0.5 || job.Input.Unit == "") {
		projected.Amount = max(projected.Amount, int64(median(perMap)*float64(job.Maps.Total)))
	}
	if projected.Amount == 0 {
		return analyzer.Input{}
	}
	return projected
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
	runs := successes(history, Window)
	if len(runs) < FewestRuns || input.Unit == "" {
		return InputChange{}, false
	}
	// A job that counts records, and read none, reports the few bytes of its splits.
	if unit := runs[0].Input.Unit; unit == analyzer.InputRecords && input.Unit != unit && input.Amount < 1<<16 {
		input = analyzer.Input{Unit: unit}
	}
	amounts := make([]float64, 0, len(runs))
	least, most := input.Amount, int64(0)
	for _, run := range runs {
		if run.Input.Unit == input.Unit {
			if len(amounts) == 0 {
				least = run.Input.Amount
			}
			amounts, least, most = append(amounts, float64(run.Input.Amount)), min(least, run.Input.Amount), max(most, run.Input.Amount)
		}
	}
	grew, shrank := input.Amount/4 > most, input.Amount < least/10
	if len(amounts) < FewestRuns || !grew && !shrank {
		return InputChange{}, false
	}
	change := InputChange{Grew: grew, Unit: input.Unit, Usual: int64(median(amounts)), Extreme: least}
	if grew {
		change.Extreme = most
	}
	return change, grew || input.Amount < change.Usual/50
}
