package timeline_test

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestADeadlinesThreadSaysAtOnceThatItsRunWasKilled(t *testing.T) {
	t.Parallel()
	for by, side := range map[string]string{"01:30": "before", "01:00": "after"} {
		timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
			tonight := addNights(r, "orders", 10*minute, 20*minute)
			tonight.Runs = 35 * minute
			tonight.Outcome = analyzer.Killed
			tonight.Done = func(elapsed time.Duration) float64 { return elapsed.Hours() / 3 }
			r.Hadoop.Add(tonight)
			r.Start()
			r.Say(rig.Bo, rig.General, "subscribe orders late by "+by)
			r.Pass(55 * minute)
			r.WantHeard(rig.General, "is likely to miss", "> orders was killed at 00:45. With a rerun now")
			rig.Want(t, r.Heard(rig.General)[1].Visible(), side+" its "+by+" UTC deadline")
			r.Pass(40 * minute)
			r.WantHeard(rig.General, "is likely to miss", "> was killed at", "> has missed")
		})
	}
}

func TestADeadlinesWarningGivesTheCauseOfAFailure(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		tonight := addNights(r, "orders", 10*minute, 30*minute)
		tonight.Runs = 5 * minute
		tonight.Outcome = analyzer.Failed
		tonight.Error = "Error: Java heap space"
		r.Hadoop.Add(tonight)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe orders late by 1")
		r.Pass(50 * minute)
		r.WantHeard(rig.General, "Why: a task ran out of heap.")
		rig.Want(t, r.Heard(rig.General)[0].Visible(), "Fix that and run it again", "!Java heap space")
	})
}

func TestADeadlinesWarningSaysHowOldOrRoughItsFactsAre(t *testing.T) {
	t.Parallel()
	timeline(t, withSparkHistory+sometimes, func(t *testing.T, r *rig.Rig) {
		stuck := hangs("load", hour)
		model := stuck
		model.Name = "model"
		model.Engine = analyzer.Spark
		model.Done = nil
		r.Hadoop.Add(stuck)
		r.Hadoop.Add(model)
		stuck.Done = nil
		stuck.Runs = 10 * minute
		model.Runs = 25 * minute
		addHistory(r, stuck, 12)
		addHistory(r, model, 12)
		r.Start()
		r.Say(rig.Bo, rig.General, "subscribe load late by 1")
		r.Say(rig.Bo, rig.Queue, "subscribe model late by 00:50")
		r.Pass(54 * minute)
		r.WantHeard(rig.General, "Why, when hjob last read its tasks: it is waiting for map ")
		r.WantHeard(rig.Queue, "the expected end is a rough guess")
	})
}
