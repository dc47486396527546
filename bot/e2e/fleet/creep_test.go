package fleet

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
)

// courseOf names what the generator did to a job over its runs.
func courseOf(runs []Run) string {
	// Growth raises log input by 0.45 from the first half to the second, and noise by about 0.04.
	const leastGrowth = 0.22
	growth := 0.0
	for i := range Runs / 2 {
		growth += math.Log(float64(runs[i+Runs/2].Job.Input.Amount)/float64(runs[i].Job.Input.Amount)) / (Runs / 2)
	}
	doubles := slices.ContainsFunc(runs[baseline.FewestRuns:], func(run Run) bool { return !run.Scored })
	switch {
	case growth > leastGrowth && doubles:
		return "grows-and-doubles"
	case growth > leastGrowth:
		return "grows"
	case doubles:
		return "doubles"
	}
	return "level"
}

func isEverCalledCreep(runs []Run) bool {
	var history []analyzer.Run
	for _, run := range runs {
		if _, found := baseline.Creeping(run.Job, slices.Values(history), time.Time{}); found {
			return true
		}
		history = slices.Insert(history, 0, run.Job.Run())
	}
	return false
}

// BenchmarkCreep gives the share of the generated fleet's jobs that are ever called creep, by what they really do.
func BenchmarkCreep(b *testing.B) {
	const seeds = 3
	jobs := map[string]float64{}
	told := map[string]float64{}
	for b.Loop() {
		for seed := range uint64(seeds) {
			for _, runs := range Generate(seed + 1) {
				jobs[courseOf(runs)]++
				if isEverCalledCreep(runs) {
					told[courseOf(runs)]++
				}
			}
		}
	}
	for course, count := range jobs {
		b.ReportMetric(100*told[course]/count, "%told-"+course)
		b.ReportMetric(count/float64(b.N), "jobs-"+course)
	}
}
