// Package fleet scores slow alerts, on daily jobs that it generates and on real ones that it reads.
package fleet

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// The fleet's size.
const (
	Jobs = 400
	Runs = 300
)

// Run is one run, and the truth about it.
type Run struct {
	Job    *analyzer.Job
	Slowed bool
	Scored bool // false for the first ten runs, and the first three after a lasting doubling
}

// Generate returns each job's runs, oldest first.
//
// A job usually takes 10 to 240 minutes (log-uniform). Its log noise has a scale
// of 0.05 to 0.20. Log input varies with sigma 0.3, and duration follows input to
// a power of 0.5 to 1. Independently, a quarter of jobs each have Student-t(4)
// noise, grow 0.3% a run, have double input weekly, and double in duration for
// good. 2% of runs are slowed 2x to 5x (log-uniform).
func Generate(seed uint64) [][]Run {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	logUniform := func(low, high float64) float64 { return math.Exp(between(math.Log(low), math.Log(high))) }
	quarter := func() bool { return random.IntN(4) == 0 }
	first := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

	fleet := make([][]Run, Jobs)
	for j := range fleet {
		// The order of the draws fixes the fleet of each seed, and so the figures in the docs.
		usual := logUniform(10, 240)
		scale := between(0.05, 0.20)
		power := between(0.5, 1)
		heavyTails := quarter()
		grows := quarter()
		weekly := quarter()
		doublesAt := Runs
		if quarter() {
			doublesAt = 20 + random.IntN(Runs-40)
		}
		for i := range Runs {
			input := math.Exp(0.3 * random.NormFloat64())
			if grows {
				input *= math.Pow(1.003, float64(i))
			}
			if weekly && i%7 == j%7 {
				input *= 2
			}
			noise := random.NormFloat64()
			if heavyTails {
				noise /= math.Sqrt((random.ExpFloat64() + random.ExpFloat64()) / 2) // chi-squared(4) / 4
			}
			minutes := usual * math.Pow(input, power) * math.Exp(scale*noise)
			if i >= doublesAt {
				minutes *= 2
			}
			hasJustDoubled := i >= doublesAt && i < doublesAt+3
			run := Run{Slowed: random.Float64() < 0.02, Scored: i >= 10 && !hasJustDoubled}
			if run.Slowed {
				minutes *= logUniform(2, 5)
			}
			start := first.AddDate(0, 0, i).Add(time.Duration(j) * 3 * time.Minute)
			run.Job = &analyzer.Job{
				ID:     analyzer.JobID{Epoch: first.UnixMilli(), Number: i*Jobs + j + 1},
				Engine: analyzer.MapReduce,
				State:  analyzer.Succeeded,
				Name:   fmt.Sprintf("generated_job_%03d", j),
				Start:  start,
				Finish: start.Add(time.Duration(minutes * float64(time.Minute))).Truncate(time.Millisecond),
				Input:  analyzer.Input{Amount: int64(input * 1e10), Unit: analyzer.InputBytes},
			}
			fleet[j] = append(fleet[j], run)
		}
	}
	return fleet
}
