package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestFreeWordsInATerminal(t *testing.T) {
	s := rig.NewSite(t, rig.HTTPMode, serveHadoop(t, &replay.Cluster{}))
	s.Env["USER"] = "ana"
	s.Run("import", s.Write("runs.csv", dailyCSV("daily_orders", 3, nil)))
	check := func(t *testing.T) {
		for _, c := range []struct {
			line   string
			status int
			want   string
		}{
			{"why is daily_orders slow", 0, "hjob took that as: hjob diagnose daily_orders"},
			{"job_5_2 --details", 0, "job_5_0002"},
			{"diagnose last", 0, "This is your latest run"},
			{"help me with orders", 0, "job_5_0003"},
			{"usage this week --by name", 0, "hjob usage --by name --since 7d"},
			{"history daily_* --csv", 0, "job_5_0001"},
			{"jobs failed", 0, "no failed jobs"},
			{"diagnose daily_ordres", 1, "The nearest names are: daily_orders"},
			{"why is payroll slow", 1, "no run is named"},
			{"histroy daily_orders", 2, "Did you mean history?"},
			{"serv --dry-run", 2, "Did you mean serve?"},
			{"frobnicate", 2, "is not a command"},
			{"job_5_2 --detaisl", 2, "unknown flag"},
			{"mute 2h", 2, "try: hjob mute daily_orders 2h"},
			{"mute daily_orders please", 2, "Nothing has changed"},
			{"silence daily_orders", 2, "try: hjob mute daily_orders 1d"},
		} {
			output := s.Pipe("", strings.Fields(c.line)...)
			if output.Status != c.status || !strings.Contains(output.Out+output.Err, c.want) {
				t.Errorf("hjob %s: want %d and %q, got %+v", c.line, c.status, c.want, output)
			}
		}
		rig.Want(t, s.Run("subscriptions"), "!daily_orders")
		rig.Want(t, s.Run("is daily orders stuck?"), "job_5_0003")

		output := s.Pipe("", "diagnose", "orders", "--json")
		if !json.Valid([]byte(output.Out)) || !strings.Contains(output.Err, "only job that fits") {
			t.Errorf("a guess must be told beside the JSON: %+v", output)
		}
	}
	t.Run("alone", check)
	s.Serve()
	t.Run("through serve", check)
}
