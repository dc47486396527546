package baseline

import (
	"math"
	"slices"
)

const (
	// shiftRuns odd runs in a row, on one side, are the new normal.
	shiftRuns = 3
	// Until its runs say otherwise, a job has a spread of usualSpread. That counts for as much as priorRuns runs.
	usualSpread = 0.2
	priorRuns   = 2
	// The level starts at the median of the firstRuns, which counts for as much as firstWeight runs.
	firstRuns   = 5
	firstWeight = 3
	// A run that is this many times off the level is odd, however noisy the job.
	surelyOdd = 1.45
)

// surprise is how far an earlier run was from the level of its day, as a logarithm.
type surprise struct {
	miss    float64
	shifted bool // it was one of the runs that made a new normal
}

// followLevel walks the runs' levels, oldest first, with a running mean that no single odd run can drag.
// It returns where that ends, how far the next run should fall from it, and how far each run did.
func followLevel(values []float64, roughSpread float64) (level, spread float64, surprises []surprise) {
	reach := 3 * roughSpread // a run further off counts as only so far
	// An odd run is two spreads off. But it is at least 1.25 times off, and well short of what makes a slow run.
	oddness := clamp(2*roughSpread, math.Log(1.25), math.Log(surelyOdd))

	level = median(slices.Clone(values[:firstRuns]))
	weight := float64(firstWeight) // how many runs the level stands on
	squares := priorRuns * usualSpread * usualSpread
	count := float64(priorRuns) // of the misses in squares
	var odd streak
	surprises = make([]surprise, len(values))
	for i, value := range values {
		surprises[i].miss = value - level
		miss := clamp(value-level, -reach, reach)
		odd.see(value, level, oddness, miss*miss)
		squares += miss * miss
		count++
		weight = min(weight+1, recentRuns)
		level += miss / weight

		if odd.isShift() {
			// Those runs were not noise, so start again from them, and take them out of the spread.
			level = median(slices.Clone(values[i+1-shiftRuns : i+1]))
			weight = shiftRuns - 1
			squares -= odd.squares
			count -= shiftRuns
			odd = streak{}
			for back := range shiftRuns {
				surprises[i-back].shifted = true
			}
		}
	}
	// The next run's miss holds the level's own error too.
	return level, math.Sqrt(squares / count * (1 + 1/weight)), surprises
}

// streak follows odd runs in a row on one side of the level.
type streak struct {
	length  int     // negative for runs below the level
	from    float64 // the level before its first run
	squares float64 // of its runs' misses
}

// see takes in the next run. Any run that does not lengthen the streak ends it.
func (s *streak) see(value, level, oddness, squaredMiss float64) {
	if s.length == 0 {
		*s = streak{from: level}
	}
	s.squares += squaredMiss
	switch away := value - s.from; {
	case away > oddness && s.length >= 0:
		s.length++
	case away < -oddness && s.length <= 0:
		s.length--
	default:
		s.length = 0
	}
}

func (s *streak) isShift() bool { return s.length == shiftRuns || s.length == -shiftRuns }
