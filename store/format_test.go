package store

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
)

var writeFixture = flag.Bool("write-fixture", false,
	"write the fixture of a new format; never rewrite that of a released one")

// contents is one of everything that a store holds.
type contents struct {
	Jobs     []*analyzer.Job
	Runs     []analyzer.Run
	Watched  []Watched
	Backlog  []Pending
	Cursor   time.Time
	Hours    []explain.Hour
	Queues   []string
	Audience alert.Audience
	Changes  []Change
	Votes    []Vote
	Alerts   []alert.Alert
	Outbox   []Message
	Receipts []Receipt
}

func format1() contents {
	live := thin(3, "running")
	live.Cluster = "prod"
	live.State = analyzer.Running
	live.Finish = time.Time{}
	ended := thin(4, "ended")
	ended.Cluster = "prod"
	return contents{
		Jobs: []*analyzer.Job{full(1), thin(2, "imported")},
		Runs: []analyzer.Run{full(1).Run()},
		Watched: []Watched{{Job: live, Described: true, SlowAt: day0, Progress: analyzer.Progress{
			Since:         day0,
			Sampled:       day0.Add(time.Minute),
			High:          1,
			AMAttempt:     2,
			Redoing:       true,
			Computing:     true,
			Rated:         true,
			CPU:           3,
			Written:       4,
			Operations:    5,
			WriteRate:     6,
			OperationRate: 7,
		}}},
		Backlog: []Pending{{Job: ended, Listed: true, Seen: day0, Tries: 2, Next: day0.Add(time.Hour)}},
		Cursor:  day0,
		Hours:   []explain.Hour{{Start: day0, Samples: 1, Load: 0.25, Waiting: 3, LimitMiB: 400}},
		Queues:  []string{"root.etl"},
		Audience: alert.Audience{
			Subscriptions: []alert.Subscription{{
				Selector: "queue:etl",
				To:       "C1",
				Kinds:    []alert.Kind{alert.Slow},
				By:       "U1",
				At:       day0,
			}},
			Mutes:  []alert.Mute{{Selector: "orders", For: "U1", Until: day0.Add(time.Hour), By: "U1", At: day0}},
			Claims: []alert.Claim{{Selector: "ord*", Owner: "S1", Vouched: true, By: "U1", At: day0}},
		},
		Changes: []Change{{At: day0, By: "U1", What: "claimed"}},
		Votes:   []Vote{{At: day0, By: "U1", Rule: "gc", About: "job_1_1"}},
		Alerts: []alert.Alert{{
			Key:           "prod/k",
			Kind:          alert.Suggestion,
			At:            day0,
			Cluster:       "prod",
			Job:           full(1).ID,
			JobID:         "id",
			Name:          "n",
			User:          "u",
			Queue:         "q",
			Rule:          "r",
			Live:          true,
			Headline:      "h",
			Details:       []string{"d"},
			Action:        "a",
			Lines:         []string{"l"},
			Gain:          1,
			ContainerGain: 2,
			To:            []alert.Recipient{"a@b"},
			Muted:         []alert.Recipient{"U2"},
			Owners:        []alert.Recipient{"U3"},
			QueueChannel:  "C2",
			Withheld:      "w",
			Follows:       "f",
			Topic:         "t",
			Incident:      "i",
			Scope:         &alert.Scope{Host: "h", Queue: "q", Crowded: true, Jobs: 5},
		}},
		Outbox: []Message{{
			Alert:     "prod/k",
			To:        "a@b",
			Due:       day0,
			NotBefore: day0,
			Gathered:  true,
			Tries:     1,
			Sending:   true,
			Error:     "e",
		}},
		Receipts: []Receipt{{To: "U1", At: day0, Channel: "D1", TS: "1.2", Error: "e"}},
	}
}

func (c contents) write(tx *Tx) error {
	tx.Record(c.Jobs[0])
	tx.Record(c.Jobs[1])
	tx.SaveWatched(c.Watched[0])
	tx.SavePending(c.Backlog[0])
	tx.SetMark(c.Cursor, "history-cursor", "prod")
	tx.AddLoad("prod", day0, []analyzer.QueueLoad{{Name: "root.etl", UsedMiB: 100, LimitMiB: 400, Waiting: 3}})
	tx.Subscribe(c.Audience.Subscriptions[0])
	tx.Mute(c.Audience.Mutes[0])
	tx.Claim(c.Audience.Claims[0])
	tx.LogChange(c.Changes[0])
	tx.Vote(c.Votes[0])
	tx.SaveAlert(c.Alerts[0])
	tx.SaveMessage(c.Outbox[0])
	tx.SaveReceipt("prod/k", c.Receipts[0])
	return nil
}

func contentsOf(tx *Tx) contents {
	return contents{
		Jobs:     slices.Collect(tx.Since(time.Time{})),
		Runs:     slices.Collect(tx.Runs("orders")),
		Watched:  tx.AllWatched("prod"),
		Backlog:  tx.Backlog("prod"),
		Cursor:   tx.Mark("history-cursor", "prod"),
		Hours:    tx.Hours("prod", "root.etl", day0),
		Queues:   tx.Queues("prod"),
		Audience: tx.Audience(),
		Changes:  tx.Changes(9),
		Votes:    tx.Votes(),
		Alerts:   slices.Collect(tx.NewestAlerts()),
		Outbox:   tx.Outbox(),
		Receipts: tx.Receipts("prod/k"),
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	s := fresh(t)
	must(t, s.Update(format1().write))
	if diff := cmp.Diff(format1(), read(t, s, contentsOf)); diff != "" {
		t.Error(diff)
	}
	if *writeFixture {
		file, err := os.OpenFile(fmt.Sprintf("testdata/format%d.db", format), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		must(t, err)
		must(t, s.Backup(file))
		must(t, file.Close())
	}
}

// fixture copies the store that a release wrote in a format.
func fixture(t *testing.T, format int) (path string, content []byte) {
	t.Helper()
	content, err := os.ReadFile(fmt.Sprintf("testdata/format%d.db", format))
	must(t, err)
	return saved(t, content), content
}

func TestAStoreOfEveryFormatOpensWhole(t *testing.T) {
	for version := 1; version <= format; version++ {
		path, _ := fixture(t, version)
		for range 2 {
			s, err := Open(path)
			must(t, err)
			if diff := cmp.Diff(format1(), read(t, s, contentsOf)); diff != "" {
				t.Errorf("format %d: %s", version, diff)
			}
			if record(t, s, full(1)) != 0 {
				t.Errorf("format %d: its run was not recognized", version)
			}
			if runs, err := s.Verify(); runs != 2 || err != nil {
				t.Errorf("format %d: %d runs, %v", version, runs, err)
			}
			must(t, s.Close())
		}
	}
}

func TestTheVocabularyOnlyGrows(t *testing.T) {
	const words, sum = 196, "0bea1181bb3552bd"
	got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(vocabulary[:words], "\n"))))
	if got != sum || len(wordPlaces) != len(vocabulary) {
		t.Errorf("format 1's words have changed (%s), or one is there twice", got)
	}
}
