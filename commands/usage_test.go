package commands

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

// wasting is a run whose one map held 8 GiB for an hour, and used 1 GiB.
func wasting(number int, name, user string) *analyzer.Job {
	job := finished(number, name, user)
	job.Settings = analyzer.Settings{"mapreduce.map.memory.mb": "8192"}
	job.Counters = analyzer.Counters{"MILLIS_MAPS": time.Hour.Milliseconds()}
	job.Maps = analyzer.Phase{Counted: true, Total: 1, Completed: 1}
	job.Maps.Counters = analyzer.Counters{"CPU_MILLISECONDS": time.Hour.Milliseconds(), "PHYSICAL_MEMORY_BYTES": 1 << 30}
	return job
}

func resultInTerminal(t *testing.T, env *Env, typed string) Result {
	t.Helper()
	request, err := Parse(typed)
	must(t, err)
	request.Caller = terminal
	result, err := env.Run(t.Context(), request)
	must(t, err)
	return result
}

func TestTheSpreadsheetHasEveryRowAndLeavesTheUnknownEmpty(t *testing.T) {
	const others = 300 // more than a reply ever shows
	jobs := []*analyzer.Job{wasting(1, "=cmd()", "ana")}
	for i := range others {
		jobs = append(jobs, finished(2+i, fmt.Sprint("plain ", i), "bo"))
	}
	env := newEnv(t, jobs...)
	env.Settings.Costs = explain.Costs{GiBHour: 0.5}
	rows, err := csv.NewReader(strings.NewReader(resultInTerminal(t, env, "usage --by job --csv").CSV)).ReadAll()
	must(t, err)
	if len(rows) != others+2 {
		t.Fatalf("%d rows", len(rows))
	}
	titled := func(row []string) string {
		var cells []string
		for i, cell := range row {
			cells = append(cells, rows[0][i]+":"+cell)
		}
		return "|" + strings.Join(cells, "|") + "|"
	}
	want(t, titled(rows[1]), "|job:'=cmd()|", "|wasted_gib_hours:7|", "|wasted_core_hours:0|", "|wasted_cost:3.5|",
		"|cost:4|", "|owner:ana@example.com|", "mapreduce.map.memory.mb=")
	want(t, titled(rows[2]), "|runs:1|", "|reserved_gib_hours:|", "|used_gib_hours:|", "|wasted_gib_hours:|", "|cost:|")
}

func TestThereIsNoMoneyWithoutAPrice(t *testing.T) {
	env := newEnv(t, wasting(1, "orders", "ana"))
	env.Settings.Costs.Currency = "EUR"
	for _, typed := range []string{"usage", "usage --csv", "report"} {
		result := resultInTerminal(t, env, typed)
		data, err := json.Marshal(result.Data)
		must(t, err)
		want(t, wordsOf(result.Reply)+result.CSV+string(data), "wasted 7 GiB-hours", "!EUR", "!cost", "!money")
	}
}

func TestWasteOnAHiddenClusterIsInNoFigure(t *testing.T) {
	earlier := on("secret", wasting(3, "payroll", "carol"))
	earlier.Finish = noon.AddDate(0, 0, -10)
	env := newEnv(t, wasting(1, "orders", "ana"), on("secret", wasting(2, "payroll", "carol")), earlier)
	env.Settings.Access.Clusters = []string{"prod"}
	for _, typed := range []string{"usage", "usage --by owner", "report"} {
		want(t, say(t, env, bo, typed), "wasted 7 GiB-hours", "no run of the week before", "!payroll", "!carol")
		want(t, say(t, env, terminal, typed), "wasted 14 GiB-hours", "carol")
	}
}

func TestTheDigestHasTheReportsWasteWithItsSettingsAndOwners(t *testing.T) {
	job := wasting(1, "orders", "ana")
	job.Queue = "root.etl"
	env := newEnv(t, job)
	env.Settings.Costs = explain.Costs{GiBHour: 2, Currency: "$"}
	env.Alerts.QueueChannels = map[string]alert.Recipient{"root.etl": "CETL"}
	update(t, env, func(tx *store.Tx) { tx.Claim(alert.Claim{Selector: "orders", Owner: "UBO"}) })
	digest, _, err := env.Digest(t.Context(), "CETL", noon)
	must(t, err)
	message := env.AlertReply([]alert.Alert{digest}, "CETL", nil)

	var code, mentioned []string
	for _, block := range message.Blocks {
		if block.Kind == reply.Code {
			code = append(code, block.Lines...)
		}
		for _, span := range block.Spans {
			mentioned = append(mentioned, span.Mention)
		}
	}
	want(t, wordsOf(message), "Jobs wasted $14.00. orders wasted most.", "UBO, ana@example.com: $14.00")
	want(t, strings.Join(code, "\n"), "-D mapreduce.map.memory.mb=")
	if got := strings.Join(mentioned, ""); got != "UBO" {
		t.Errorf("it mentions %q", got)
	}
}

func TestUsageOfOneUserLeavesTheOthersOut(t *testing.T) {
	env := newEnv(t, wasting(1, "orders", "marco"), wasting(2, "refunds", "bo"))
	for _, typed := range []string{"usage --user marco --by name", "how much did marco use", "marco's usage"} {
		want(t, converse(t, env, ana, "", typed), "1 run of marco", "orders", "!refunds")
	}
}
