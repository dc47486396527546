package timeline_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/commands"
)

// retailer is the generated site that the questions are about. Its latest runs are numbered from 101, in this order.
var retailer = []replay.Job{
	{Name: "daily_orders", User: "etl", Queue: "root.prod"},
	{Name: "daily_orders_backfill", User: "priya", Queue: "root.adhoc", Outcome: analyzer.Failed},
	{Name: "orders_export_s3", User: "etl", Queue: "root.prod"},
	{Name: "hourly_clickstream", User: "etl", Queue: "root.prod", Runs: 3 * hour},
	{Name: "clickstream_sessionize", User: "marco", Queue: "root.analytics", Runs: day, Done: hangs("", day).Done},
	{Name: "revenue_rollup", User: "finance", Queue: "root.finance", Outcome: analyzer.Failed},
	{Name: "revenue_forecast", User: "finance", Queue: "root.finance", Runs: 30 * minute},
	{Name: "user_dedup", User: "priya", Queue: "root.analytics"},
	{Name: "user_profile_merge", User: "priya", Queue: "root.analytics", Outcome: analyzer.Failed, Runs: 12 * minute},
	{Name: "inventory_sync", User: "etl", Queue: "root.prod"},
	{Name: "fraud_scoring", User: "wei", Queue: "root.ml"},
	{Name: "ads_attribution", User: "marco", Queue: "root.analytics", Runs: 30 * minute},
	{Name: "search_index_build", User: "wei", Queue: "root.prod"},
	{Name: "churn_model_train", User: "wei", Queue: "root.ml"},
	{Name: "gdpr_purge", User: "etl", Queue: "root.prod"},
}

const priya = "UPRIYA"

// openRetailer plays the site's morning, with every alert going to rig.Queue.
func openRetailer(r *rig.Rig) {
	const earlierRuns = 100
	r.Slack.AddUser(priya, "priya@example.com")
	r.Pass(8 * hour)
	for i := range earlierRuns {
		job := retailer[i%len(retailer)]
		submit := time.Now().AddDate(0, 0, i/len(retailer)-7)
		r.Hadoop.Add(replay.Job{Name: job.Name, User: job.User, Queue: job.Queue, Submit: submit, Maps: 4})
	}
	for _, job := range retailer {
		job.Maps = 4
		if job.Outcome == analyzer.Failed {
			job.Error = "Error: Java heap space"
		}
		r.Hadoop.Add(job)
	}
	r.Start()
	r.Say(rig.Bo, rig.Queue, "subscribe * --kinds failed,stalled")
	r.Say(priya, rig.General, "subscribe fraud_scoring --me")
	r.Pass(hour)
}

// askAsPriya types in a direct message, in a channel, or in the thread of a job's alert.
func askAsPriya(t *testing.T, r *rig.Rig, where, text string) fakeslack.Message {
	t.Helper()
	text = strings.ReplaceAll(text, "1790000000000", fmt.Sprint(replay.Epoch))
	before := len(r.Slack.Messages())
	var err error
	switch where {
	case "dm":
		_, err = r.Slack.DirectMessage(t.Context(), priya, text)
	case "channel":
		_, err = r.Slack.Mention(t.Context(), priya, rig.General, "", text)
	default:
		_, err = r.Slack.Mention(t.Context(), priya, rig.Queue, alertAbout(t, r, where).TS, text)
	}
	r.Pass(5 * time.Second)
	replies := r.Slack.Messages()[before:]
	if err != nil || len(replies) == 0 {
		t.Fatalf("%q got no reply: %v", text, err)
	}
	return replies[len(replies)-1]
}

func alertAbout(t *testing.T, r *rig.Rig, name string) fakeslack.Message {
	t.Helper()
	alerts := r.Heard(rig.Queue)
	i := slices.IndexFunc(alerts, func(m fakeslack.Message) bool { return strings.Contains(m.Text, name+" ") })
	if i < 0 {
		t.Fatalf("there is no alert about %s", name)
	}
	return alerts[i]
}

// everythingSaved returns all subscriptions, mutes and claims.
func everythingSaved(r *rig.Rig) string {
	var saved json.RawMessage
	r.Ask(commands.Request{Verb: "subscriptions"}, &saved)
	return string(saved)
}

// shownCommand fits the command that a reply says it ran, or offers.
var shownCommand = regexp.MustCompile(`(?m)(?:took that as: |^)/hjob (\w+).*`)

// verbOf returns the verb that a reply comes from, or offers.
func verbOf(said string) string {
	headline, _, _ := strings.Cut(said, "\n")
	command := shownCommand.FindStringSubmatch(said)
	switch {
	case strings.HasPrefix(headline, "hjob says what is wrong"), strings.HasPrefix(headline, "/hjob "):
		return "help"
	case strings.Contains(headline, "?") && !strings.Contains(headline, "Is this what you want?"):
		return "ask"
	case strings.HasPrefix(headline, "No run is named"):
		return "unknown"
	case command != nil:
		return command[1]
	}
	return "diagnose" // of an id, which needs no explaining
}

func TestModelWrittenQuestionsReachTheirJobAndVerb(t *testing.T) {
	t.Parallel()
	questions, err := os.ReadFile("testdata/questions.txt")
	if err != nil {
		t.Fatal(err)
	}
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		openRetailer(r)
		for line := range strings.Lines(string(questions)) {
			fields := strings.SplitN(strings.TrimSpace(line), " | ", 4)
			if len(fields) < 4 || strings.HasPrefix(line, "#") {
				continue
			}
			where, job, typed := fields[0], fields[2], fields[3]
			verbs, mayChange := strings.CutSuffix(fields[1], "!")
			before := everythingSaved(r)
			said := askAsPriya(t, r, where, typed).Visible()

			verb := verbOf(said)
			isOffer := strings.Contains(said, "Is this what you want?")
			hasVerb := slices.Contains(strings.Split(verbs, "/"), verb) || (verbs == "ask" && isOffer)
			hasJob := job == "-" || regexp.MustCompile(`\b`+job+`\b`).MatchString(said)
			if !hasVerb || !hasJob {
				t.Errorf("%q should be %s %s, and got:\n%s", typed, verbs, job, said)
			}
			if !mayChange && everythingSaved(r) != before {
				t.Errorf("%q changed something:\n%s", typed, said)
			}
		}
	})
}

func TestAWishBesideAQuestionChangesNothingUntilItsButtonIsPressed(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		openRetailer(r)
		before := everythingSaved(r)
		answer := askAsPriya(t, r, "dm", "job_1790000000000_0106 failed again, stop paging us")
		rig.Want(t, answer.Visible(), "revenue_rollup failed because", "Nothing has changed yet")
		if everythingSaved(r) != before {
			t.Error("the sentence changed something")
		}
		exchange, err := r.Slack.ClickButton(t.Context(), priya, answer, answer.Buttons()[0])
		rig.Want(t, rig.Answer(t, exchange, err).Visible(), "revenue_rollup is muted for")
	})
}
