package slackapp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

const (
	patience = time.Minute
	hostile  = "<!channel> *x* <http://a|b> @here &amp; `y`"
	password = "hunter2hunter2"
)

// world is a site with a daily job whose last run had one reducer, and a failed job with a hostile name.
type world struct {
	*rig.Site
	hadoop       *replay.Cluster
	slow, failed string
}

func inBothModes(t *testing.T, settings string, test func(*testing.T, world)) {
	for _, mode := range []string{rig.SocketMode, rig.HTTPMode} {
		t.Run(mode, func(t *testing.T) {
			w := world{hadoop: &replay.Cluster{}}
			for back := 4; back > 1; back-- {
				w.hadoop.Add(replay.Job{Name: "orders", User: "ana", Submit: time.Now().AddDate(0, 0, -back)})
			}
			yesterday := time.Now().AddDate(0, 0, -1)
			w.slow = w.hadoop.Add(replay.Job{Name: "orders", User: "ana", Submit: yesterday, Reduces: 1, Runs: 20 * time.Minute}).String()
			w.failed = w.hadoop.Add(replay.Job{
				Name: hostile, User: "ana", Queue: hostile, Submit: yesterday, Outcome: analyzer.Failed,
				Error:      "Error: java.lang.IllegalStateException: row 4111 " + hostile + " at login " + password,
				Properties: map[string]string{"db.password": password, "mapreduce.map.java.opts": "-Xmx1g -Dkey=" + password},
			}).String()
			server := httptest.NewServer(w.hadoop)
			defer server.Close()
			w.Site = rig.NewSite(t, mode, rig.Cluster(server.URL, server.URL)+settings)
			w.Run("import", "--cluster", "prod")
			w.Serve()
			test(t, w)
			w.Stop()
			for _, refusal := range w.Slack.Refusals() {
				if !refusal.Injected && refusal.Channel != rig.Closed {
					t.Errorf("Slack refused: %v", refusal)
				}
			}
			rig.Want(t, w.Log.String(), "!"+password, "!panic", "!"+fakeslack.BotToken)
		})
	}
}

func TestDiagnose(t *testing.T) {
	inBothModes(t, "", func(t *testing.T, w world) {
		numbers := strings.TrimPrefix(w.slow, "job")
		for _, typed := range []string{
			"diagnose " + w.slow,
			"Diagnose `" + strings.ToUpper(w.slow) + "`,",
			"diagnose “application" + numbers + "”",
			"diagnose\u00a0attempt" + numbers + "_r_000000_0",
			"diagnose <http://elsewhere.invalid:8088/proxy/application" + numbers + "/?a=1&amp;b=2|this one>",
			"container_e11" + numbers + "_01_000005",
			"diagnose orders_2026-01-01",
		} {
			reply := w.Say(rig.Bo, rig.General, typed)
			if lines := strings.Split(reply.Visible(), "\n"); !reply.Ephemeral || lines[0] != "orders is slow because one reducer does all the work." || !strings.HasPrefix(lines[1], w.slow) {
				t.Errorf("%s:\n%s", typed, reply.Visible())
			}
		}
		if shared := w.Say(rig.Bo, rig.General, "diagnose "+w.slow+" —share"); shared.Ephemeral {
			t.Error("--share, as a phone writes it, was not shared")
		}
		for typed, want := range map[string]string{
			"":                         "/hjob help VERB",
			"help mute":                "--everyone",
			"rules":                    "hdfs-ops",
			"rules map-spill":          "rules.map-spill.ratio",
			"diagnos x":                "Did you mean diagnose?",
			"diagnose":                 "Say which job: /hjob diagnose",
			"diagnose job_12":          "no whole job id",
			"diagnose job_5_5 --share": "not on prod",
			"diagnose x --shar":        "Did you mean --share?",
			"serve":                    "only in a terminal",
			"diagnose /etc/passwd":     "No run is named",
			"history orders --png x":   "no --png",
			"jobs --limit 0":           "--limit",
		} {
			if reply := w.Say(rig.Bo, rig.General, typed); !reply.Ephemeral || !strings.Contains(reply.Visible(), want) {
				t.Errorf("%q: want %q in:\n%s", typed, want, reply.Visible())
			}
		}
	})
}

func TestOtherPeoplesTextStaysText(t *testing.T) {
	inBothModes(t, "", func(t *testing.T, w world) {
		for _, typed := range []string{
			"diagnose " + w.failed + " --details",
			"history " + w.failed,
			"jobs --all",
			"usage --by name",
			"compare " + w.failed + " " + w.slow,
			"subscribe " + w.failed,
		} {
			w.Say(rig.Bo, rig.General, typed+" --share")
		}
		rig.Want(t, w.Slack.Messages()[0].Visible(), hostile+" failed, and hjob does not know this error", "row 4111 "+hostile)
		for _, message := range w.Slack.Messages() {
			links := slices.DeleteFunc(message.Links(), func(link string) bool { return strings.Contains(link, "127.0.0.1") })
			if len(message.Notifies()) > 0 || len(links) > 0 || strings.Contains(message.Text+string(message.Blocks), password) {
				t.Errorf("notifies %v, links %v:\n%s", message.Notifies(), links, message.Visible())
			}
		}
	})
}

func TestPastedOutputAndTheShortcut(t *testing.T) {
	inBothModes(t, "", func(t *testing.T, w world) {
		pasted := "```Error: java.lang.OutOfMemoryError: Java heap space --verbose\n\tat a.B.<init>(B.java:1)```"
		rig.Want(t, w.Say(rig.Bo, rig.General, "diagnose "+fakeslack.Typed(pasted)).Visible(), "This job failed because a task ran out of heap")
		log := "INFO mapreduce.Job: Running job: " + w.slow + "\nINFO mapreduce.Job:  map 0% reduce 0%"
		rig.Want(t, w.Say(rig.Bo, rig.General, "diagnose "+log).Visible(), "one reducer does all the work")

		for want, notice := range map[string]fakeslack.Message{
			"one reducer does all the work": {
				TS:          "1.1",
				Text:        "Task failed",
				Attachments: json.RawMessage(`[{"fields":[{"title":"Log","value":"<http://rm/cluster/app/application` + w.slow[3:] + `|open>"}]}]`),
			},
			"no job id": {TS: "1.2", Text: "Lunch is ready"},
		} {
			exchange, err := w.Slack.Shortcut(t.Context(), rig.Bo, rig.General, "diagnose", notice)
			rig.Want(t, rig.Answer(t, exchange, err).Visible(), want)
		}
	})
}

func TestButtonsAlsoTwiceAndAfterARestart(t *testing.T) {
	inBothModes(t, "[access]\nusers = [\"STEAM\"]\n", func(t *testing.T, w world) {
		diagnosis := w.Say(rig.Bo, rig.General, "diagnose "+w.slow)
		shared := w.Say(rig.Bo, rig.General, "diagnose "+w.slow+" --share")
		w.Stop()
		w.Serve()
		for _, c := range []struct{ label, first, second string }{
			{"Details", "[image: A timeline", "[image: A timeline"},
			{"Why slower?", "10m longer than its usual run", "mapreduce.job.reduces"},
			{"History", "orders usually takes 10m", "The marked run took 20m"},
			{"Subscribe", "now gets alerts about orders", "already gets alerts"},
			{"Mute 1 day", "orders is muted for", "orders is muted for"},
			{"Mute 1 week", "orders is muted for", "[Unmute]"},
			{"Share", "one reducer does all the work", "already shared"},
			{"Not useful", "Noted against too-few-reducers", "Noted"},
		} {
			if c.label != "Share" { // which a shared reply does not have
				rig.Want(t, w.Click(rig.Admin, shared, c.label).Visible(), "not on hjob's list of users")
			}
			first, second := w.Click(rig.Bo, diagnosis, c.label), w.Click(rig.Bo, diagnosis, c.label)
			rig.Want(t, first.Visible(), c.first)
			rig.Want(t, second.Visible(), c.second)
			if first.Ephemeral == (c.label == "Share") || !second.Ephemeral || first.TS == diagnosis.TS {
				t.Errorf("%s was shown to the wrong people, or replaced its message", c.label)
			}
		}
		if _, err := w.Slack.Click(t.Context(), rig.Bo, shared, "Open in Hadoop"); err != nil {
			t.Error(err)
		}
		rig.Want(t, w.Say(rig.Bo, rig.General, "subscriptions").Visible(), "1 subscription\n")
		rig.Want(t, w.Say(rig.Bo, rig.General, "report").Visible(), "too-few-reducers: 1 vote")
		if told := w.Slack.MessagesIn(rig.Bo); len(told) != 1 {
			t.Errorf("subscribing twice posted %d checks", len(told))
		}
		for _, file := range w.Slack.Files() {
			if _, err := png.Decode(bytes.NewReader(file.Bytes)); err != nil || file.AltText == "" {
				t.Errorf("%s: %v", file.Name, err)
			}
		}
	})
}

func TestMentionsDirectMessagesAndTheHomeTab(t *testing.T) {
	inBothModes(t, "[access]\nchannels = [\"CGENERAL\", \"CCLOSED\"]\n", func(t *testing.T, w world) {
		must := func(exchange *fakeslack.Exchange, err error) *fakeslack.Exchange {
			if err != nil {
				t.Fatal(err)
			}
			return exchange
		}
		mention := must(w.Slack.Mention(t.Context(), rig.Bo, rig.General, "", "diagnose "+w.slow))
		must(w.Slack.Redeliver(t.Context(), mention))
		if answer := w.Await(patience, rig.General, "one reducer"); answer.ThreadTS != mention.TS || answer.Ephemeral {
			t.Errorf("the answer is not in the thread: %+v", answer)
		}
		must(w.Slack.Mention(t.Context(), rig.Bo, rig.Queue, "", "diagnose "+w.slow))
		if refusal := w.Await(patience, rig.Queue, "does not answer in this channel"); !refusal.Ephemeral {
			t.Error("the refusal is public")
		}
		must(w.Slack.DirectMessage(t.Context(), rig.Ana, "subscribe queue:default"))
		w.Await(patience, rig.Ana, "now gets alerts about queue:default")
		rig.Want(t, w.Say(rig.Ana, rig.Closed, "subscribe orders").Visible(), "Nothing was subscribed", "/invite @hjob")

		w.hadoop.Add(replay.Job{Name: "mine", User: "ana"})
		w.hadoop.Add(replay.Job{Name: "theirs", User: "bo"})
		must(w.Slack.OpenHome(t.Context(), rig.Ana))
		home, err := w.Slack.WaitHome(t.Context(), rig.Ana, func(fakeslack.Message) bool { return true })
		if err != nil {
			t.Fatal(err)
		}
		rig.Want(t, home.Visible(), "• mine", "!theirs", "Your recent alerts", "orders (4 runs): Use 4 reducers", "1 subscription", "queue:default")
		must(w.Slack.Click(t.Context(), rig.Ana, home, "Details: orders"))
		w.Await(patience, rig.Ana, "one reducer")
		w.Stop()
		if answers := w.Slack.MessagesIn(rig.General); len(answers) != 1 {
			t.Errorf("an event that came twice was answered %d times", len(answers))
		}
	})
}

func TestWhoMayDoWhat(t *testing.T) {
	inBothModes(t, "error_text = \"owners\"\n[access]\nadmins = [\"admin@example.com\"]\n", func(t *testing.T, w world) {
		for _, c := range []struct{ user, typed, want string }{
			{rig.Ana, "diagnose " + w.failed, "row 4111"},
			{rig.Admin, "diagnose " + w.failed, "row 4111"},
			{rig.Bo, "diagnose " + w.failed + " --details", "!4111"},
			{rig.Bo, "diagnose " + w.failed, "only its owners"},
			{rig.Ana, "diagnose " + w.failed + " --share", "!4111"},
			{rig.Bo, "claim ord*", "orders already has an owner"},
			{rig.Bo, "mute orders --everyone", "Only the owners"},
			{rig.Ana, "claim orders <@UBO|bo>", "now owns orders"},
			{rig.Bo, "mute orders 2d --everyone", "muted for everyone"},
			{rig.Ana, "unmute orders", "muted for everyone"},
			{rig.Admin, "claim orders --remove", "removed"},
			{rig.Ana, "claim orders @bo", "cannot tell who"},
			{rig.Bo, "alerts --changes", "claimed orders for UBO"},
		} {
			rig.Want(t, w.Say(c.user, rig.General, c.typed).Visible(), c.want)
		}
		exchange, err := w.Slack.Command(t.Context(), fakeslack.Command{User: rig.Ana, Channel: rig.General, Team: "TOTHER", Text: "diagnose " + w.slow})
		rig.Want(t, rig.Answer(t, exchange, err).Visible(), "another workspace")
		before := len(w.Slack.Messages())
		if _, err := w.Slack.DirectMessage(t.Context(), rig.Ana, "jobs", fakeslack.FromTeam("TOTHER")); err != nil {
			t.Fatal(err)
		}
		w.Stop()
		if len(w.Slack.Messages()) != before {
			t.Error("another workspace's event was answered")
		}
	})
}

func TestHugeRepliesStayInsideSlacksLimits(t *testing.T) {
	inBothModes(t, "", func(t *testing.T, w world) {
		long := w.hadoop.Add(replay.Job{
			Name:    strings.Repeat("<&é", 1700),
			Queue:   strings.Repeat("q", 5000),
			User:    strings.Repeat("u", 5000),
			Reduces: 1,
			Submit:  time.Now().Add(-time.Hour),
		})
		w.hadoop.Add(replay.Job{Name: strings.Repeat("<&é", 1700), User: "bo"})
		w.Run("import", "--cluster", "prod")
		for typed, want := range map[string]string{
			"diagnose --details " + long.String():   "one reducer does all the work",
			"history " + long.String():              "usually takes",
			"jobs --all":                            "1 job waiting or running",
			"top":                                   "1 job running",
			"usage --by user":                       "runs reserved",
			"report":                                "runs since",
			"queues":                                "the busiest queue",
			"rules":                                 "seven indicators",
			"diagnose " + strings.Repeat("n", 5000): "No run is named",
		} {
			rig.Want(t, w.Say(rig.Bo, rig.General, typed).Visible(), want)
		}
	})
}

func TestADroppedSocketIsRedialled(t *testing.T) {
	s := rig.NewSite(t, rig.SocketMode, idleCluster(t))
	s.Serve()
	warn := func() { s.Slack.Disconnect("warning") }
	disable := func() { s.Slack.Disconnect("link_disabled") }
	for _, drop := range []func(){s.Slack.DropSockets, s.Slack.RequestRefresh, warn, disable} {
		drop()
		if err := s.Slack.WaitConnected(t.Context()); err != nil {
			t.Fatal(err)
		}
		rig.Want(t, s.Say(rig.Ana, rig.General, "help").Visible(), "diagnose")
	}
}

func TestAWrongTokenEndsServeWithTheFix(t *testing.T) {
	for _, c := range [][3]string{
		{"SLACK_BOT_TOKEN", "xoxb-wrong", "OAuth & Permissions"}, {"SLACK_APP_TOKEN", "xapp-wrong", "connections:write"},
		{"SLACK_BOT_TOKEN", fakeslack.AppToken, "holds an app-level token"}, {"SLACK_APP_TOKEN", "", "for Socket Mode"}, {"SLACK_BOT_TOKEN", "", "hjob manifest"},
	} {
		s := rig.NewSite(t, rig.SocketMode, idleCluster(t))
		s.Env[c[0]] = c[1]
		output := s.Pipe("", "serve")
		rig.Want(t, fmt.Sprint("status ", output.Status, output.Err), "status 1", c[2], "!-wrong")
	}
}

func idleCluster(t *testing.T) string {
	server := httptest.NewServer(&replay.Cluster{})
	t.Cleanup(server.Close)
	return rig.Cluster(server.URL, server.URL)
}
