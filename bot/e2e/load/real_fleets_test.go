//go:build load

package load

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/bot/e2e/fleet"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

type realFleet struct {
	name string
	jobs [][]fleet.Run
}

// realFleets reads each table in $HJOB_FLEETS, or else in the samples.
func realFleets(t *testing.T) []realFleet {
	folder := os.Getenv("HJOB_FLEETS")
	if folder == "" {
		folder = "../../../../shared/samples/fleets"
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.csv*"))
	if len(paths) == 0 {
		t.Skipf("there is no CSV file in %s; HJOB_FLEETS names another folder", folder)
	}
	var fleets []realFleet
	for _, path := range paths {
		jobs, err := fleet.Read(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		fleets = append(fleets, realFleet{name: name, jobs: jobs})
	}
	return fleets
}

func TestRulesOnTheRealFleets(t *testing.T) {
	var all, allPlanted [][]fleet.Run
	for _, f := range realFleets(t) {
		var planted [][]fleet.Run
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			planted = append(planted, fleet.Plant(f.jobs, seed)...)
		}
		compareRules(t, f.name, f.jobs, planted)
		all = append(all, f.jobs...)
		allPlanted = append(allPlanted, planted...)
	}
	compareRules(t, "all", all, allPlanted)
}

type replayedAlert struct {
	JobID  string `json:"job_id"`
	Kind   alert.Kind
	Thread bool
}

// backtestOf imports a fleet into an empty store and replays it, with a binary or, for "", with this checkout.
func backtestOf(t *testing.T, binary string, jobs [][]fleet.Run) []replayedAlert {
	var rows []*analyzer.Job
	for _, run := range slices.Concat(jobs...) {
		rows = append(rows, run.Job)
	}
	var table strings.Builder
	if err := files.WriteCSV(&table, rows); err != nil {
		t.Fatal(err)
	}
	s := rig.NewSite(t, "", "")
	hjob := func(args ...string) string {
		if binary == "" {
			return s.Run(args...)
		}
		out, err := exec.Command(binary, append(args, "--config", s.Env["HJOB_CONFIG"])...).Output()
		if err != nil {
			t.Fatalf("%s %q: %v", binary, args, err)
		}
		return string(out)
	}
	hjob("import", s.Write("runs.csv", table.String()))
	var result struct{ Alerts []replayedAlert }
	if err := json.Unmarshal([]byte(hjob("backtest", "--json")), &result); err != nil {
		t.Fatal(err)
	}
	return result.Alerts
}

// alertTally is what one version of hjob sends about some fleets.
type alertTally struct {
	runs        int
	messages    map[alert.Kind]int // on the fleets as they are
	slowReplies int
	caught      fleet.Rate // of the planted runs, by any slow alert
	caughtAnew  fleet.Rate // by one that is a new message
}

func (a *alertTally) addAsItIs(jobs [][]fleet.Run, alerts []replayedAlert) {
	if a.messages == nil {
		a.messages = map[alert.Kind]int{}
	}
	for range fleet.Histories(jobs) {
		a.runs++
	}
	for _, sent := range alerts {
		if !sent.Thread {
			a.messages[sent.Kind]++
		} else if sent.Kind == alert.Slow {
			a.slowReplies++
		}
	}
}

func (a *alertTally) addPlanted(jobs [][]fleet.Run, alerts []replayedAlert) {
	isInThread := map[string]bool{}
	for _, sent := range alerts {
		if sent.Kind == alert.Slow {
			isInThread[sent.JobID] = sent.Thread
		}
	}
	for run := range fleet.Histories(jobs) {
		if run.Slowed {
			inThread, caught := isInThread[run.Job.DisplayID()]
			a.caught.Add(caught)
			a.caughtAnew.Add(caught && !inThread)
		}
	}
}

func (a *alertTally) log(t *testing.T, title string) {
	slow := a.messages[alert.Slow]
	t.Logf("%s: %d slow messages (%.1f in 1,000 of %d runs), %d replies, %d incidents, %d missing, %d long-running; "+
		"%.1f%% of %d caught, %.1f%% without replies",
		title, slow, 1000*float64(slow)/float64(a.runs), a.runs, a.slowReplies,
		a.messages[alert.Incident], a.messages[alert.Missing], a.messages[alert.LongRunning],
		100*a.caught.Share(), a.caught.Of, 100*a.caughtAnew.Share())
}

// tallyOf logs what a binary sends about each fleet, and returns the sum.
func tallyOf(t *testing.T, version, binary string, fleets []realFleet) alertTally {
	var all alertTally
	for _, f := range fleets {
		var own alertTally
		alerts := backtestOf(t, binary, f.jobs)
		own.addAsItIs(f.jobs, alerts)
		all.addAsItIs(f.jobs, alerts)
		for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
			planted := fleet.Plant(f.jobs, seed)
			alerts := backtestOf(t, binary, planted)
			own.addPlanted(planted, alerts)
			all.addPlanted(planted, alerts)
		}
		own.log(t, version+", "+f.name)
	}
	all.log(t, version+", all")
	return all
}

func TestAlertsOnTheRealFleetsAgainstTheFirstRelease(t *testing.T) {
	fleets := realFleets(t)
	then := tallyOf(t, rig.FirstRelease, rig.BuildRelease(t, rig.FirstRelease), fleets)
	now := tallyOf(t, "now", "", fleets)
	if 4*now.messages[alert.Slow] > 3*then.messages[alert.Slow] {
		t.Error("slow messages are not down by a quarter")
	}
	if now.caught.Share() < then.caught.Share()-0.01 {
		t.Error("the catch is down by more than a point")
	}
	if 2*now.messages[alert.Missing] > then.messages[alert.Missing] {
		t.Error("missing alerts are not halved")
	}
}

// Each regular job is taken to stop for good, after each of its runs in turn.
func TestHowSoonAStoppedJobIsMissedOnTheRealFleets(t *testing.T) {
	for _, f := range realFleets(t) {
		var hours, periods []float64
		for _, history := range fleet.Histories(f.jobs) {
			if schedule, isRegular := baseline.Regular(history); isRegular {
				wait := schedule.Late.Sub(schedule.Due)
				hours = append(hours, wait.Hours())
				periods = append(periods, float64(wait)/float64(schedule.Period))
			}
		}
		if len(hours) == 0 {
			continue
		}
		slices.Sort(hours)
		slices.Sort(periods)
		middle := len(hours) / 2
		ninthDecile := len(hours) * 9 / 10
		t.Logf("%s, %d stops: told after a median of %.2f periods (%.1f h), nine in ten within %.2f (%.1f h), all in %.1f h",
			f.name, len(hours), periods[middle], hours[middle], periods[ninthDecile], hours[ninthDecile], slices.Max(hours))
		if periods[middle] > 2.5 {
			t.Errorf("%s: the median wait is over two and a half periods", f.name)
		}
	}
}
