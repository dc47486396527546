//go:build load

package load

import (
	"flag"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/bot/e2e/fleet"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the fleet's first seed")
	seeds     = flag.Uint64("seeds", 5, "how many seeds to score")
)

func TestSlowAlertsOnTheFleet(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		runs := fleet.Generate(seed)
		caught, wrong := fleet.Score(runs, fleet.SizeAware)
		t.Logf("seed %d: %.1f%% caught, %.2f false in 1,000", seed, 100*caught, wrong)
		if caught < 0.95 || wrong > 2 {
			t.Errorf("seed %d misses 95%% caught with at most 2 false", seed)
		}
	}
}

func TestRulesOnTheGeneratedFleet(t *testing.T) {
	runs := fleet.Generate(*firstSeed)
	compareRules(t, "generated", runs, runs)
}

// compareRules logs what each rule catches among planted runs, and how many healthy runs it flags.
// Eagle's rule is silent for 100 runs, so all are scored from the 101st too.
func compareRules(t *testing.T, name string, healthy, planted [][]fleet.Run) {
	rules := []struct {
		name string
		rule fleet.Rule
	}{
		{"hjob", fleet.SizeAware},
		{"Eagle", fleet.Eagle},
		{"Q3 + 3 IQR", fleet.FarOut},
		{"mean + 50%", fleet.MeanPlusHalf},
	}
	for _, from := range []int{11, 101} {
		healthy = fleet.From(healthy, from)
		planted = fleet.From(planted, from)
		for _, r := range rules {
			caught, _ := fleet.Score(planted, r.rule)
			_, flagged := fleet.Score(healthy, r.rule)
			if math.IsNaN(flagged) {
				return // no job has that many runs
			}
			t.Logf("%s from run %3d, %-10s: flags %5.1f in 1,000; catches %4.1f%% at 2x to 5x, %4.1f%% at 2x, %4.1f%% at 1.5x",
				name, from, r.name, flagged, 100*caught,
				100*fleet.CatchAt(healthy, r.rule, 2), 100*fleet.CatchAt(healthy, r.rule, 1.5))
		}
	}
}

// The same fleet, through the command: what the rule catches, the alerts must too.
func TestImportAndBacktestOfTheFleet(t *testing.T) {
	var jobs []*analyzer.Job
	truth := map[string]fleet.Run{}
	for _, runs := range fleet.Generate(*firstSeed) {
		for _, run := range runs {
			jobs, truth[run.Job.ID.String()] = append(jobs, run.Job), run
		}
	}
	var csv strings.Builder
	if err := files.WriteCSV(&csv, jobs); err != nil {
		t.Fatal(err)
	}
	s := rig.NewSite(t, "", "")
	path, began := s.Write("generated.csv", csv.String()), time.Now()
	rig.Want(t, s.Run("import", path), "120,000 added")
	imported := time.Now()
	var result struct {
		Runs   int
		Alerts []struct {
			JobID string `json:"job_id"`
			Kind  string
		}
	}
	s.JSON(&result, "backtest")
	importing, replaying := imported.Sub(began), time.Since(imported)

	kinds, total, alerted := map[string]int{}, map[bool]float64{}, map[bool]float64{}
	for _, run := range truth {
		if run.Scored {
			total[run.Slowed]++
		}
	}
	for _, a := range result.Alerts {
		if kinds[a.Kind]++; a.Kind == "slow" && truth[a.JobID].Scored {
			alerted[truth[a.JobID].Slowed]++
		}
	}
	caught, wrong := alerted[true]/total[true], 1000*alerted[false]/total[false]
	t.Logf("%d runs: import %.1f s, backtest %.1f s; caught %.1f%%, false %.2f in 1,000; alerts %v", result.Runs, importing.Seconds(), replaying.Seconds(), 100*caught, wrong, kinds)
	if result.Runs != len(jobs) || importing+replaying > time.Minute || caught < 0.95 || wrong > 2 {
		t.Error("a target is missed")
	}
}
