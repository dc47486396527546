package commands

import (
	"slices"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
)

// nightlyRuns start at 03:00 and take two hours, apart from the last, which is today's.
func nightlyRuns(name string, lastTakes time.Duration) []*analyzer.Job {
	const days = 20
	var runs []*analyzer.Job
	for day := 1; day <= days; day++ {
		run := finished(day, name, "ana")
		run.Start = noon.AddDate(0, 0, day-days).Add(-9 * time.Hour)
		run.Finish = run.Start.Add(2 * time.Hour)
		runs = append(runs, run)
	}
	runs[days-1].Finish = runs[days-1].Start.Add(lastTakes)
	return runs
}

func replayedLateAlerts(t *testing.T, env *Env) []replayedAlert {
	t.Helper()
	result, err := env.Run(t.Context(), Request{Verb: "backtest", Caller: terminal})
	must(t, err)
	return keep(result.Data.(backtestData).Alerts, func(a replayedAlert) bool { return a.Kind == alert.Late })
}

func TestABacktestWarnsOfADeadlineWithoutKnowingTheEnd(t *testing.T) {
	var warnings []replayedAlert
	for takes, ending := range map[time.Duration]string{
		230 * time.Minute: "met its 07:00 UTC deadline: it ended at 06:50",
		8 * time.Hour:     "missed its 07:00 UTC deadline by 4h",
	} {
		env := newEnv(t, nightlyRuns("orders", takes)...)
		say(t, env, ana, "subscribe orders by 7")
		late := replayedLateAlerts(t, env)
		if len(late) != 2 || late[0].Thread || !late[1].Thread || !slices.Equal(late[0].To, []alert.Recipient{"CGENERAL"}) {
			t.Fatalf("a run of %s brought %+v", takes, late)
		}
		want(t, late[1].Summary, ending)
		warnings = append(warnings, late[0])
	}
	if warnings[0].At != warnings[1].At || warnings[0].Summary != warnings[1].Summary {
		t.Errorf("the warning depends on what came after it: %+v", warnings)
	}
}

func TestDaysBeyondTheStoredRunsAreNoMisses(t *testing.T) {
	env := newEnv(t, nightlyRuns("orders", 2*time.Hour)...)
	env.Now = func() time.Time { return noon.AddDate(0, 0, 5) }
	say(t, env, ana, "subscribe orders by 7")
	if late := replayedLateAlerts(t, env); len(late) > 0 {
		t.Errorf("it brought %+v", late)
	}
	want(t, say(t, env, ana, "history orders"), "met its 07:00 deadline on 20 of 20 days", "!missed")
}

func TestTheDeadlinesOfAHiddenClusterAreNotShown(t *testing.T) {
	runs := nightlyRuns("merger", 8*time.Hour)
	for _, run := range runs {
		run.Cluster = "finance"
	}
	env := newEnv(t, append(runs, finished(99, "orders", "ana"))...)
	say(t, env, ana, "subscribe * by 7")
	want(t, say(t, env, ana, "report"), "* on finance met its 07:00 deadline on 6 of 7 days", "on 2 Mar, by 4h")
	env.Settings.Access.Clusters = []string{"prod"}
	want(t, say(t, env, bo, "report"), "!finance", "!of 7 days")
	want(t, say(t, env, bo, "history orders"), "!finance", "!by 4h")
}
