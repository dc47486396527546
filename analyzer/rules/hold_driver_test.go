package rules

import (
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// onItsLastTask samples, each minute for an hour, an application whose stage has one task left.
func onItsLastTask(stageID string, movedBy func(minute int) int64) Facts {
	phase := &analyzer.Phase{
		Counted:   true,
		Total:     40,
		Completed: 39,
		Running:   1,
		Times:     analyzer.Spread{Count: 39, Median: time.Minute.Milliseconds()},
		Slowest:   &analyzer.Task{Index: 39, State: analyzer.Running, Start: analyzer.MillisOf(start)},
	}
	facts := Facts{Job: &analyzer.Job{
		Engine: analyzer.Spark,
		State:  analyzer.Running,
		Start:  start,
		Graph:  []analyzer.Stage{{ID: stageID, Name: "save at orders.py:9", State: analyzer.Running, Phase: phase}},
	}}
	for minute := range 61 {
		facts.Now = start.Add(time.Duration(minute) * time.Minute)
		facts.Job.Live.Activity = analyzer.Activity{Known: true, Stages: 1, Moved: movedBy(minute), Done: 39, Running: 1}
		facts.Progress = facts.Progress.Sample(facts.Now, facts.Job)
	}
	return facts
}

func TestAnApplicationThatIsKnownToMoveIsNotHeldUp(t *testing.T) {
	tests := map[string]struct {
		change func(*Facts)
		isHeld bool
		advice string
	}{
		"moving": {change: func(*Facts) {}, advice: "it is making progress, though task 39 in stage 0 has run for 1h"},
		"between two tasks, in a full queue": {
			change: func(f *Facts) {
				f.Job.Graph[0].Phase = &analyzer.Phase{Counted: true, Total: 40, Completed: 20, Pending: 20}
				f.Job.Live.Queue = &analyzer.QueueLoad{UsedMiB: 100, LimitMiB: 100}
			},
		},
		"quiet for a while": {change: func(f *Facts) { f.Progress.Since = f.Now.Add(-5 * time.Minute) }, isHeld: true},
		"sampled long ago":  {change: func(f *Facts) { f.Now = f.Now.Add(time.Hour) }, isHeld: true},
		"sampled once":      {change: func(f *Facts) { f.Progress = analyzer.Progress{}.Sample(f.Now, f.Job) }, isHeld: true},
	}
	for name, test := range tests {
		facts := onItsLastTask("0", func(minute int) int64 { return int64(minute) })
		test.change(&facts)
		diagnosis := engine(t).Diagnose(facts)
		if (diagnosis.Hold != nil) != test.isHeld || !strings.Contains(diagnosis.Outlook.Advice, test.advice) {
			t.Errorf("%s: %+v, with %+v", name, diagnosis.Hold, diagnosis.Outlook)
		}
	}
}

func TestAStallSaysHowOftenItsStageWasRetried(t *testing.T) {
	tests := map[string]struct{ ending, action string }{
		"3":   {ending: "has run for 1h", action: "thread dump"},
		"3.1": {ending: "; stage 3 has been retried once", action: "thread dump"},
		"3.7": {ending: "; stage 3 has been retried 7 times", action: "earlier attempts"},
	}
	for id, want := range tests {
		stall := engine(t).Diagnose(onItsLastTask(id, func(int) int64 { return 0 })).Findings[0]
		if !strings.HasSuffix(stall.Summary, want.ending) || !strings.Contains(stall.Action, want.action) {
			t.Errorf("stage %s: %+v", id, stall)
		}
	}
}
