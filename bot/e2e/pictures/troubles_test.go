package pictures

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// playHungEngines has a Spark application and a Hive query that stall.
func playHungEngines(t *testing.T) album {
	return play(t, "timeline_server = \"http://ats\"\n", func(s *scene) {
		s.Hadoop.TezUsesTimeline = true
		hung := replay.Job{
			Name: "select country, count(*) from visits group by country",
			User: "ana",
			Runs: 2 * time.Hour,
			Done: func(elapsed time.Duration) float64 { return 0.59 * min(elapsed.Minutes()/5, 1) },
		}
		quick := replay.Job{Name: "select max(day) from visits", User: "ana", Runs: 2 * time.Minute}
		session := s.Hadoop.Add(replay.Job{User: "hive", Runs: 3 * time.Hour, Queries: []replay.Job{quick, hung}})
		hung.Name = "enrich_orders"
		hung.Engine = analyzer.Spark
		s.Hadoop.Add(hung)
		s.Start()
		s.Pass(30 * time.Minute)

		s.keep("A stall in Spark", s.alertAbout("enrich_orders"), "stalled")
		s.keep("A stall in Tez", s.alertAbout("The query"), "KILL QUERY")
		s.keep("A Tez session", s.Say(rig.Ana, rig.General, "diagnose "+session.Application()), "max(day)")
	})
}

// playASharedError has jobs of three users that fail alike.
func playASharedError(t *testing.T) album {
	return play(t, "[alerts]\nadmin_channel = \"CADMINS\"\n", func(s *scene) {
		s.Start()
		s.Pass(2 * time.Minute)
		for _, user := range []string{"ana", "bo", "cy"} {
			s.Hadoop.Add(replay.Job{
				Name:    "export_" + user,
				User:    user,
				Outcome: analyzer.Failed,
				Runs:    time.Minute,
				Error:   "Error: java.lang.IllegalStateException: the lease table is being rebuilt",
			})
			s.Pass(3 * time.Minute)
		}
		s.WantHeard(rig.AdminRoom, "the same error")
		s.keep("A shared error", s.Heard(rig.AdminRoom)[0])
	})
}

// playAWeekOfFailures has a nightly job that fails until its owner is reminded.
func playAWeekOfFailures(t *testing.T) album {
	return play(t, "[watch]\nschedule = \"@every 1h\"\n", func(s *scene) {
		const nights = 9
		s.addRuns("load_orders", 5)
		s.Start()
		s.Pass(time.Hour)
		for range nights {
			s.Hadoop.Add(replay.Job{
				Name:    "load_orders",
				User:    "ana",
				Outcome: analyzer.Failed,
				Runs:    2 * time.Minute,
				Error:   "Error: Java heap space",
			})
			s.Pass(24 * time.Hour)
		}
		for _, message := range s.Heard(rig.Ana)[1:] {
			if message.ThreadTS == "" {
				s.keep("A weekly reminder", message, "load_orders")
			}
		}
	})
}
