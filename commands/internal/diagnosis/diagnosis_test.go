package diagnosis

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/commands/reply"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func caseOf(state analyzer.State, found analyzer.Diagnosis) *Case {
	job := &analyzer.Job{Engine: analyzer.MapReduce, Name: "orders", Series: analyzer.Series{Name: "orders"}, State: state}
	return &Case{Job: job, Diagnosis: found, Now: now}
}

func textOf(r reply.Reply) string {
	var lines []string
	for _, block := range r.Blocks {
		lines = append(lines, reply.Plain(block.Spans...))
		lines = append(lines, block.Lines...)
		if block.Table != nil {
			for _, row := range block.Table.Rows {
				lines = append(lines, row[0].Text+": "+reply.Plain(row[1:]...))
			}
		}
	}
	return strings.Join(lines, "\n")
}

func TestTheVerdictNamesTheWorstAndTheReplyDoesNotRepeatIt(t *testing.T) {
	const cause = "the main cause"
	finding := func(rule string, severity analyzer.Severity, summary string) analyzer.Finding {
		return analyzer.Finding{Rule: rule, Severity: severity, Summary: summary, Action: "Mend " + summary}
	}
	aside := finding("gc", analyzer.Warning, "an aside")
	failed := func(id string) analyzer.Diagnosis {
		return analyzer.Diagnosis{
			Failure:  &analyzer.Failure{Cause: id, Summary: cause},
			Findings: []analyzer.Finding{finding(failureRule, analyzer.Critical, cause), aside},
		}
	}
	held := func(kind analyzer.HoldKind, summary string, findings ...analyzer.Finding) analyzer.Diagnosis {
		return analyzer.Diagnosis{Hold: &analyzer.Hold{Kind: kind, Summary: summary}, Findings: findings}
	}
	found := func(findings ...analyzer.Finding) analyzer.Diagnosis {
		indicators := []analyzer.Indicator{{ID: countersRule, Status: analyzer.OK}}
		return analyzer.Diagnosis{Indicators: indicators, Findings: findings}
	}
	saving := finding("data-skew", analyzer.Warning, cause)
	saving.Gain = time.Hour
	minor := finding("gc", analyzer.Info, "an aside")
	uncounted := analyzer.Diagnosis{Indicators: []analyzer.Indicator{{ID: countersRule, Status: analyzer.Skipped}}}
	failing := failed("heap")
	failing.Hold = &analyzer.Hold{Kind: analyzer.HoldFailing, Summary: "attempts fail: " + cause}
	recovered := found()
	recovered.Failure = &analyzer.Failure{Summary: cause}

	const littleSeen = "shows nothing wrong, in the little that hjob can see"
	for _, c := range []struct {
		state analyzer.State
		found analyzer.Diagnosis
		want  string
	}{
		{state: analyzer.Failed, found: failed("heap"), want: "failed because " + cause},
		{state: analyzer.Failed, found: failed("unknown"), want: "failed, and " + cause},
		{state: analyzer.Killed, found: failed("killed"), want: "was killed because " + cause},
		{found: failed("heap"), want: "has failing attempts: " + cause},
		{
			state: analyzer.Running,
			found: held(analyzer.HoldOneTask, cause, finding(stalledRule, analyzer.Critical, cause), aside),
			want:  "is stalled: " + cause,
		},
		{state: analyzer.Running, found: failing, want: "is held up: attempts fail: " + cause},
		{state: analyzer.Waiting, found: held(analyzer.HoldWaiting, "it is waiting", aside), want: "is waiting"},
		{state: analyzer.Waiting, found: held(analyzer.HoldWaiting, cause), want: "is held up: " + cause},
		{state: analyzer.Waiting, found: held(analyzer.HoldQueueFull, "it waits"), want: "is held up: it waits"},
		{state: analyzer.Succeeded, found: found(saving, aside), want: "is slow because " + cause},
		{state: analyzer.Succeeded, found: found(finding("x", analyzer.Warning, cause)), want: "needs a look: " + cause},
		{
			state: analyzer.Succeeded,
			found: found(minor, finding(countersRule, analyzer.Info, cause)),
			want:  "has nothing urgent, though " + cause,
		},
		{state: analyzer.Succeeded, found: found(minor), want: "looks healthy"},
		{state: analyzer.Succeeded, found: recovered, want: "looks healthy"},
		{state: analyzer.Running, found: found(), want: "is running, and nothing that hjob can see is wrong"},
		{state: analyzer.Succeeded, found: uncounted, want: littleSeen},
		{found: found(), want: littleSeen},
	} {
		diagnosed := caseOf(c.state, c.found)
		text := textOf(diagnosed.Reply(View{Details: true}))
		want := "orders " + c.want + "."
		if !strings.HasPrefix(text, want+"\n") || diagnosed.Data().Verdict != want {
			t.Errorf("want %q of:\n%s", want, text)
		}
		hasAside := slices.ContainsFunc(c.found.Findings, func(f analyzer.Finding) bool { return f.Rule == aside.Rule })
		if strings.Contains(text, "The main cause.") || strings.Contains(text, "An aside.") != hasAside {
			t.Errorf("a finding is stated twice, or not at all, in:\n%s", text)
		}
	}
}

func TestAJobThatLacksSomeOfItsTasksIsNotCalledHealthy(t *testing.T) {
	c := caseOf(analyzer.Succeeded, analyzer.Diagnosis{
		Indicators: []analyzer.Indicator{{ID: countersRule, Status: analyzer.OK}},
	})
	c.Job.Reduces = analyzer.Phase{Counted: true, Total: 2, Completed: 1}
	if verdict := c.verdict().text; !strings.Contains(verdict, "the little that hjob can see") {
		t.Error(verdict)
	}
}

func TestWhichFindingsAreShownWithoutTheDetails(t *testing.T) {
	const big, small = analyzer.Warning, analyzer.Info
	for _, c := range []struct {
		severities []analyzer.Severity
		shown      int
	}{
		{severities: []analyzer.Severity{big, big, big}, shown: 2},
		{severities: []analyzer.Severity{big, small}, shown: 1},
		{severities: []analyzer.Severity{small, small, small}, shown: 2},
	} {
		var found analyzer.Diagnosis
		for _, severity := range c.severities {
			found.Findings = append(found.Findings, analyzer.Finding{Severity: severity, Action: "Mend it"})
		}
		text := textOf(caseOf(analyzer.Succeeded, found).Reply(View{}))
		if strings.Count(text, "Mend it") != c.shown || !strings.Contains(text, "1 smaller finding: see --details") {
			t.Errorf("%v:\n%s", c.severities, text)
		}
	}
}

func TestAHoldsActionIsGivenOnce(t *testing.T) {
	const action = "Start it at 05:00"
	for name, findings := range map[string][]analyzer.Finding{
		"with no finding":       nil,
		"beside another":        {{Rule: "queue-wait", Action: "Wait"}},
		"by the stall":          {{Rule: stalledRule, Action: action}},
		"by a long wait before": {{Rule: "queue-wait", Action: action}},
	} {
		found := analyzer.Diagnosis{Hold: &analyzer.Hold{Action: action}, Outlook: &analyzer.Outlook{}, Findings: findings}
		if text := textOf(caseOf(analyzer.Running, found).Reply(View{})); strings.Count(text, action) != 1 {
			t.Errorf("%s:\n%s", name, text)
		}
	}
}

// threeStages is a job of a made-up engine: two scans, and a join that has one very slow task.
func threeStages() *analyzer.Job {
	start := now.Add(-time.Hour)
	stage := func(name string, kind analyzer.TaskKind, from time.Duration, minutes ...time.Duration) analyzer.Stage {
		phase := &analyzer.Phase{Counted: true, Total: len(minutes), Completed: len(minutes)}
		for i, took := range minutes {
			attempt := analyzer.Attempt{
				State:  analyzer.Succeeded,
				Start:  analyzer.MillisOf(start.Add(from)),
				Finish: analyzer.MillisOf(start.Add(from + took*time.Minute)),
			}
			phase.Tasks = append(phase.Tasks, analyzer.Task{
				Index:    int32(i),
				State:    attempt.State,
				Start:    attempt.Start,
				Finish:   attempt.Finish,
				Attempts: []analyzer.Attempt{attempt},
			})
		}
		return analyzer.Stage{ID: name, Name: name, Kind: kind, Phase: phase}
	}
	join := stage("join", analyzer.Reduce, 3*time.Minute, 1, 1, 1, 1, 1, 1, 1, 1, 1, 40)
	join.Parents = []string{"orders", "users"}
	job := &analyzer.Job{
		ID:     analyzer.JobID{Epoch: 1_700_000_000_000, Number: 7},
		Engine: "LOOM",
		Name:   "weave",
		Series: analyzer.Series{Name: "weave"},
		State:  analyzer.Succeeded,
		Start:  start,
		Finish: start.Add(43 * time.Minute),
		Graph:  []analyzer.Stage{stage("orders", analyzer.Map, 0, 2, 3), stage("users", analyzer.Map, 0, 1), join},
	}
	job.Digest(nil)
	return job
}

func TestAReplyTakesItsWordsFromTheStagesOfAnyEngine(t *testing.T) {
	engine, err := rules.New(rules.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	job := threeStages()
	c := &Case{Job: job, Now: now, Known: true, Diagnosis: engine.Diagnose(rules.Facts{Job: job, Now: now})}
	c.Outlook = &analyzer.Outlook{}
	r := c.Reply(View{Details: true, Timeline: true})
	chart := r.Chart()
	text := strings.Join([]string{textOf(r), chart.Alt, chart.InputTasks, chart.ShuffleTasks}, "\n")
	for _, part := range []string{
		"weave is slow because",
		"Done: 2 of 2 orders tasks, 1 of 1 users task, 10 of 10 join tasks.",
		"Stage users: users · 1m · 1 task",
		"Stage join: join · 40m · 10 tasks · median 1m, slowest 40m",
		"10 join tasks: median 1m, slowest 40m.\ninput tasks\njoin tasks",
	} {
		if !strings.Contains(text, part) {
			t.Errorf("want %q of:\n%s", part, text)
		}
	}
	// Two indicators are MapReduce's own, and are listed for every job.
	ownIndicators := regexp.MustCompile(`(?m)^(too-many-reducers|shuffle-per-reducer): .*`)
	foreign := regexp.MustCompile(`(?i)\bmaps?\b|reduce|only what YARN has`)
	if word := foreign.FindString(ownIndicators.ReplaceAllString(text, "")); word != "" {
		t.Errorf("%q is in:\n%s", word, text)
	}
	if last := chart.Tasks[len(chart.Tasks)-1]; len(chart.Tasks) != 13 || !last.Marked || !last.Reduce {
		t.Errorf("the bars are %+v", chart.Tasks)
	}
}

func TestAShortRunIsNotCalledHealthyAboveAFaultThatTookMuchOfIt(t *testing.T) {
	tests := map[time.Duration]string{
		5 * time.Minute:  "weave looks healthy.",
		15 * time.Minute: "weave has nothing urgent, though one task gets most of the data.",
	}
	for gain, want := range tests {
		job := threeStages()
		job.Pool.Most = 2
		finding := analyzer.Finding{Severity: analyzer.Info, Summary: "one task gets most of the data", Gain: gain}
		c := &Case{Job: job, Now: now, Diagnosis: analyzer.Diagnosis{Findings: []analyzer.Finding{finding}}}
		if got := c.verdict().text; got != want {
			t.Errorf("with a gain of %v: %s", gain, got)
		}
	}
}

func TestARunWithNoEndIsSaidToStopInItsOpenStage(t *testing.T) {
	job := threeStages()
	job.State = ""
	job.Graph[2].State = analyzer.Running
	job.Graph[2].Completed = 9
	const want = "weave has no recorded end: its log stops in stage join, with 9 of 10 tasks done."
	if got := (&Case{Job: job, Now: now}).verdict().text; got != want {
		t.Error(got)
	}
}

func TestWhichSmallFindingsKeepARunFromBeingCalledHealthy(t *testing.T) {
	tests := map[string]struct {
		rule    string
		change  func(*analyzer.Job)
		healthy bool
	}{
		"the driver's time":   {rule: driverRule},
		"more executors":      {rule: moreExecutorsRule, healthy: true},
		"one failed attempt":  {rule: retriesRule, change: func(j *analyzer.Job) { j.Graph[0].FailedAttempts = 1 }, healthy: true},
		"many of them":        {rule: retriesRule, change: func(j *analyzer.Job) { j.Graph[0].FailedAttempts = 72 }},
		"a failed stage":      {rule: retriesRule, change: func(j *analyzer.Job) { j.Graph[0].State = analyzer.Failed }},
		"a lost executor":     {rule: retriesRule, change: func(j *analyzer.Job) { j.Pool.Lost = 1 }},
		"a log with no start": {rule: retriesRule, change: func(j *analyzer.Job) { j.Start = time.Time{} }},
	}
	for name, test := range tests {
		job := threeStages()
		if test.change != nil {
			test.change(job)
		}
		finding := analyzer.Finding{Rule: test.rule, Severity: analyzer.Info, Gain: 15 * time.Minute}
		c := &Case{Job: job, Now: now, Diagnosis: analyzer.Diagnosis{Findings: []analyzer.Finding{finding}}}
		if got := c.verdict().text; strings.Contains(got, "looks healthy") != test.healthy {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestAShortMapReduceJobIsNotCalledHealthyAboveMostOfItsTime(t *testing.T) {
	for gain, isNamed := range map[time.Duration]bool{52 * time.Second: true, 25 * time.Second: false} {
		finding := analyzer.Finding{Severity: analyzer.Info, Summary: "one map does all the work", Gain: gain}
		c := caseOf(analyzer.Succeeded, analyzer.Diagnosis{Findings: []analyzer.Finding{finding}})
		c.Job.Start = now.Add(-80 * time.Second)
		c.Job.Maps.Finish = now
		if got := c.verdict().text; strings.Contains(got, finding.Summary) != isNamed {
			t.Errorf("with a gain of %v: %s", gain, got)
		}
	}
}
