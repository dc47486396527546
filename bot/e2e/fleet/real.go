package fleet

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/files"
)

// Read returns the runs of each name in a table that hjob can import, in the order in which they ended.
// A run is scored if it succeeded, and ten had before it.
func Read(ctx context.Context, path string) ([][]Run, error) {
	byName := map[string][]Run{}
	err := files.Walk(ctx, []string{path}, files.WalkOptions{}, func(item files.Item) error {
		if item.Err != nil {
			return fmt.Errorf("%s: %w", path, item.Err)
		}
		byName[item.Job.Name] = append(byName[item.Job.Name], Run{Job: item.Job})
		return nil
	})
	if err != nil {
		return nil, err
	}
	var fleet [][]Run
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		runs := byName[name]
		slices.SortStableFunc(runs, byFinish)
		for i := range runs {
			runs[i].Scored = runs[i].Job.State == analyzer.Succeeded
		}
		fleet = append(fleet, runs)
	}
	return From(fleet, baseline.FewestRuns+1), nil
}

func byFinish(a, b Run) int { return a.Job.Finish.Compare(b.Job.Finish) }

// From returns a copy of a fleet in which each job is scored only from its nth successful run.
func From(fleet [][]Run, nth int) [][]Run {
	later := make([][]Run, len(fleet))
	for j, runs := range fleet {
		successes := 0
		for _, run := range runs {
			if run.Job.State == analyzer.Succeeded {
				successes++
			}
			run.Scored = run.Scored && successes >= nth
			later[j] = append(later[j], run)
		}
	}
	return later
}

// Plant returns a copy of a fleet in which 2% of the successful runs are slowed 2x to 5x (log-uniform).
func Plant(fleet [][]Run, seed uint64) [][]Run {
	const (
		share = 0.02
		least = 2.0
		most  = 5.0
	)
	random := rand.New(rand.NewPCG(seed, 0))
	planted := make([][]Run, len(fleet))
	for j, runs := range fleet {
		for _, run := range runs {
			if run.Job.State == analyzer.Succeeded && random.Float64() < share {
				run.Job = slowed(run.Job, least*math.Pow(most/least, random.Float64()))
				run.Slowed = true
			}
			planted[j] = append(planted[j], run)
		}
		slices.SortStableFunc(planted[j], byFinish)
	}
	return planted
}

// slowed returns a copy of a job that takes so many times as long.
func slowed(job *analyzer.Job, times float64) *analyzer.Job {
	longer := *job
	duration := time.Duration(times * float64(job.Finish.Sub(job.Start)))
	longer.Finish = job.Start.Add(duration.Round(time.Second))
	return &longer
}
