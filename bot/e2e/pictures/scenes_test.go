package pictures

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

// scene is hjob serve on fake time, and the messages that are kept from it.
type scene struct {
	*rig.Rig
	t    *testing.T
	kept album
}

func play(t *testing.T, settings string, script func(*scene)) album {
	var kept album
	synctest.Test(t, func(t *testing.T) {
		s := &scene{Rig: rig.New(t, settings), t: t}
		s.Slack.SetImageDelay(fakeslack.ImageReadyAtOnce)
		script(s)
		kept = s.kept
	})
	return kept
}

// keep adds a message to the album, if it says what its picture is meant to show.
func (s *scene) keep(caption string, message fakeslack.Message, says ...string) {
	s.t.Helper()
	rig.Want(s.t, message.Visible(), says...)
	screen := Screen{Caption: caption, Blocks: message.Blocks, Files: map[string][]byte{}}
	for _, file := range s.Slack.Files() {
		screen.Files[file.ID] = file.Bytes
	}
	page, err := Page([]Screen{screen})
	if err != nil {
		s.t.Fatal(err)
	}
	rig.Want(s.t, string(page), "!This page cannot show")
	s.kept = append(s.kept, screen)
}

func (s *scene) press(message fakeslack.Message, label string) fakeslack.Message {
	s.t.Helper()
	exchange, err := s.Slack.Click(s.t.Context(), rig.Ana, message, label)
	return rig.Answer(s.t, exchange, err)
}

// alertAbout returns the first alert to Ana that starts with a job's name.
func (s *scene) alertAbout(name string) fakeslack.Message {
	s.t.Helper()
	for _, message := range s.Heard(rig.Ana) {
		if strings.HasPrefix(message.Text, name) {
			return message
		}
	}
	s.t.Fatalf("Ana has no alert about %s", name)
	return fakeslack.Message{}
}

// addRuns gives a daily job its earlier runs, the last a day ago. They differ a little, as real runs do.
func (s *scene) addRuns(name string, days int) {
	for back := days; back > 0; back-- {
		s.Hadoop.Add(replay.Job{
			Name:   name,
			User:   "ana",
			Submit: time.Now().AddDate(0, 0, -back),
			Runs:   10*time.Minute + time.Duration(back*back%7-2)*20*time.Second,
		})
	}
}

// The captions of the manual's pictures.
const (
	failure = "A failure"
	stall   = "A stall"
	history = "History"
)

const traceback = `Traceback (most recent call last):
  File "/data/container/orders.py", line 17, in <module>
    print(row['country'])
KeyError: 'country'
`

// playANight has a generated cluster on which one job fails, one stalls and one is slow.
func playANight(t *testing.T) album {
	return play(t, "", func(s *scene) {
		time.Sleep(time.Until(time.Date(2026, time.March, 3, 3, 0, 0, 0, time.UTC)))
		s.addRuns("load_orders", 5)
		s.addRuns("daily_sessions", 21)
		s.Start()
		s.Pass(2 * time.Minute)
		s.Hadoop.Add(replay.Job{
			Name:     "load_orders",
			User:     "ana",
			Outcome:  analyzer.Failed,
			Runs:     2 * time.Minute,
			Error:    "Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 1",
			TaskLogs: replay.Logs{"stderr": traceback},
		})
		s.Hadoop.Add(replay.Job{
			Name: "hourly_clicks",
			User: "ana",
			Runs: 2 * time.Hour,
			Done: func(elapsed time.Duration) float64 { return 0.59 * min(elapsed.Minutes()/5, 1) },
		})
		s.Hadoop.Add(replay.Job{Name: "daily_sessions", User: "ana", Runs: 26 * time.Minute, Reduces: 1})
		s.Pass(30 * time.Minute)

		failed := s.alertAbout("load_orders")
		s.keep("A failure's alert", failed, "KeyError")
		s.keep(failure, s.Say(rig.Ana, rig.General, "diagnose load_orders"), "KeyError")
		s.keep("Log", s.press(failed, "Log"), "KeyError")
		s.keep("A failure: Details", s.press(failed, "Details"), "hdfs-ops")
		stalled := s.alertAbout("hourly_clicks")
		s.keep(stall, stalled, "stalled")
		s.keep("A stall: Details", s.press(stalled, "Details"), "hdfs-ops")
		slow := s.alertAbout("daily_sessions")
		s.keep("A slow run", slow)
		s.keep("Why slower?", s.press(slow, "Why slower?"), "longer")
		s.keep(history, s.press(slow, "History"), "[image:")
		for _, typed := range []string{"queues", "what's wrong with sessions?", "diagnose ly_", "mute 2h", "hello there"} {
			s.keep("/hjob "+typed, s.Say(rig.Ana, rig.General, typed))
		}
	})
}
