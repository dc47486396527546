package pictures

import (
	"fmt"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

// playWeeks has the messages that need weeks of generated runs: deadlines, creep, a streak of failures and the report.
func playWeeks(t *testing.T) album {
	const settings = `requests_per_second = 100_000
[watch]
schedule = "@every 20m"
[costs]
gib_hour = 0.01
core_hour = 0.04
currency = "USD"
[queue_channels]
"root.default" = "CQUEUE"
`
	return play(t, settings, func(s *scene) {
		time.Sleep(time.Until(time.Date(2026, time.March, 6, 0, 0, 0, 0, time.UTC))) // a Friday
		addWeeks(s)
		s.Start()
		for _, name := range []string{"load_orders", "daily_sessions", "export_*"} {
			s.Say(rig.Bo, rig.General, "subscribe "+name+" late by 04:00")
		}
		s.Pass(3*24*time.Hour + 10*time.Hour)

		for _, place := range []string{rig.Ana, rig.General} {
			for i, message := range s.Heard(place) {
				caption := fmt.Sprintf("Post %d to %s", i+1, place)
				if message.ThreadTS != "" {
					caption += ", in a thread"
				}
				s.keep(caption, message)
			}
		}
		inQueue := s.Heard(rig.Queue)
		s.keep("The digest", inQueue[len(inQueue)-1], "week")
		for _, typed := range []string{"report", "usage", "history daily_sessions", "history *s", "jobs failed"} {
			s.keep("/hjob "+typed, s.Say(rig.Ana, rig.General, typed))
		}
		s.keep("/hjob subscriptions", s.Say(rig.Bo, rig.General, "subscriptions"))
	})
}

// addWeeks adds three nightly jobs. One grows all the time, one fails for three nights, and one misses a night.
func addWeeks(s *scene) {
	const weeks = 7
	for day := -7 * weeks; day <= 3; day++ {
		night := replay.Job{User: "ana", Submit: time.Now().AddDate(0, 0, day).Add(2 * time.Hour)}

		grows := night
		grows.Name = "daily_sessions"
		grows.Runs = 116*time.Minute + time.Duration(day)*90*time.Second
		s.Hadoop.Add(grows)

		fails := night
		fails.Name = "load_orders"
		if day >= 0 && day < 3 {
			fails.Outcome = analyzer.Failed
			fails.Error = "Error: Java heap space"
		}
		s.Hadoop.Add(fails)

		skips := night
		skips.Name = "export_billing"
		if day != 0 {
			s.Hadoop.Add(skips)
		}
	}
}
