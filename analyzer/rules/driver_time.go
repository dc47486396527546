package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

var driverTime = Rule{
	ID: "driver-time",
	Doc: "For much of a Spark job's time no stage runs, and only the driver is working or waiting. " +
		"hjob cannot see what the driver does then, so the gain is only the executor time that dynamic allocation " +
		"would free. Shells, notebooks, servers and streams are not checked.",
	Limits: []Limit{
		{Name: "share", Value: 0.4, Doc: "minimum share of the run in which no stage runs"},
		{Name: "time", Value: units.Span(30 * time.Second), Doc: "minimum time in which no stage runs"},
	},
	engines: sparkOnly,
	run:     checkDriverTime,
}

// usualStartup is the time that a driver may take to start, and to wait for its first executors.
const usualStartup = time.Minute

// pause is a time in which no stage was active.
type pause struct {
	length   time.Duration
	after    *analyzer.Stage // nil before the first
	shuffled bool            // some stage had written a shuffle by then
}

func checkDriverTime(in input) []advice {
	duration, known := in.Job.Duration(in.Now)
	pool := in.Job.Pool
	alone := pool.Alone + max(pool.Startup-usualStartup, 0)
	least := max(in.timeLimit("time"), scale(duration, in.limit("share")))
	if !known || len(in.Job.Graph) == 0 || in.idleByNature() || alone < least {
		return nil
	}
	a := advice{
		summary:  "it spends much of its time in the driver, with no stage running",
		action:   "Find what the driver does between stages, and move that work into tasks",
		evidence: fmt.Sprintf("No stage ran for %s of its %s.", units.Duration(alone), units.Duration(duration)),
	}
	pauses := in.pauses()
	if len(pauses) == 0 {
		return []advice{a}
	}
	longest := slices.MaxFunc(pauses, func(a, b pause) int { return cmp.Compare(a.length, b.length) })
	standsOut := longest.length >= alone/4
	if standsOut {
		explainPause(&a, longest)
	} else {
		a.action = "Run fewer, larger queries, or several at once from threads"
		a.evidence += fmt.Sprintf(" That is %s, none over %s.",
			units.Plural(len(pauses), "pause"), units.Duration(longest.length))
	}
	in.releaseExecutors(&a, pauses, longest.length, duration)
	return []advice{a}
}

// pauses is empty unless all the job's stages are known.
func (in input) pauses() []pause {
	stages := slices.DeleteFunc(slices.Clone(in.Job.Graph), func(s analyzer.Stage) bool { return s.Ready.IsZero() })
	if in.Job.StagesLeftOut > 0 || len(stages) == 0 {
		return nil
	}
	slices.SortStableFunc(stages, func(a, b analyzer.Stage) int { return a.Ready.Compare(b.Ready) })
	var pauses []pause
	next := pause{}
	since := in.Job.Start.Add(usualStartup)
	endAt := func(moment time.Time) {
		next.length = moment.Sub(since)
		if next.length > 0 {
			pauses = append(pauses, next)
		}
	}
	for i, stage := range stages {
		endAt(stage.Ready)
		if next.after == nil || stage.Finish.After(since) {
			since = cmp.Or(stage.Finish, stage.Ready)
			next.after = &stages[i]
		}
		next.shuffled = next.shuffled || stage.Counters[shuffleWriteCounter] > 0
	}
	endAt(in.Job.Finish)
	return pauses
}

func explainPause(a *advice, longest pause) {
	const largeResult = 50e6
	if longest.after == nil {
		a.action = "Find what the driver does before its first stage, such as listing files or planning"
		a.evidence += " The longest pause came before the first stage."
		return
	}
	stage := *longest.after
	a.evidence += fmt.Sprintf(" The longest pause, %s, came after %s", units.Duration(longest.length), stageTitle(stage))
	switch result := stage.Counters[analyzer.CounterResultBytes]; {
	case result >= largeResult:
		a.action = "Work on that data in tasks, and do not collect it"
		a.evidence += ", which sent the driver " + units.Bytes(result)
	case stage.Counters[outputCounter] > 0:
		a.action = "See whether the driver is committing that output; if so, write fewer files"
		a.evidence += ", which wrote " + units.Bytes(stage.Counters[outputCounter])
	default:
		a.action = "Find what the driver does after stage " + stage.ID + ", and move that work into tasks"
	}
	a.evidence += "."
}
