package intent

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

var jobNames = []string{
	"daily_orders", "orders", "billing_export", "billing_import", "clickstream_sessions", "Nightly Sales Rollup",
	"etl.load_customers", "etl.load_products", "inventory_sync_v2", "refunds_eu", "ad_spend_hourly",
	"weekly_churn (Stage-1)", "weekly_churn (Stage-2)", "fraud-wf/score", "fraud-wf/score (launcher)",
	"secret_merger", "secret_orders",
}

var ordinaryNames = []string{"report", "slow", "history", "top", "usage", "status", "failed", "running", "it", "help"}

// siteWith hides the names that start with "secret".
func siteWith(names ...string) Site {
	among := func(all ...string) func(string) bool {
		return func(word string) bool { return slices.Contains(all, word) }
	}
	isShown := func(name string) bool { return !strings.HasPrefix(name, "secret") }
	return Site{
		Now:      time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC),
		Names:    NewNames(names, isShown, analyzer.Naming{}.Normalize),
		IsQueue:  among("etl", "adhoc", "default"),
		IsUser:   among("ana", "bo", "etl"),
		Clusters: []string{"prod"},
		Rules:    []string{"stalled", "too-many-reducers", "map-spill", "reduce-skew"},
	}
}

// describeJob marks a guess with "~", names that are only alike with "?", and an unknown name with "!".
func describeJob(job Subject, verb string) string {
	names := strings.Join(job.Names, ",")
	switch job.How {
	case ByName:
		return names
	case ByPart, BySlip:
		return "~" + names
	case BySelector:
		if verb == "diagnose" {
			return "~" + names
		}
	case ByLikeness:
		return "?" + names
	case ByUnknownName:
		return "!" + job.Typed
	case ByNumber:
		return fmt.Sprint("#", job.Number)
	case ByRecency:
		return "@last"
	}
	return job.Typed
}

func describe(in Intent) string {
	parts := []string{in.Verb}
	for _, job := range in.Jobs {
		parts = append(parts, describeJob(job, in.Verb))
	}
	parts = append(parts, in.Argument)
	for _, flag := range slices.Sorted(maps.Keys(in.Flags)) {
		parts = append(parts, strings.TrimSuffix("--"+flag+"="+in.Flags[flag], "=true"))
	}
	picksRun := slices.Contains([]string{"diagnose", "logs", "compare"}, in.Verb)
	if picksRun && in.Failure {
		parts = append(parts, "(failure)")
	}
	if picksRun && in.Span.PicksARun() {
		parts = append(parts, in.Span.From.Format("@01-02T15"))
	}
	if in.Span.Previous {
		parts = append(parts, "(previous)")
	}
	if in.Plain {
		parts = append(parts, "(plain)")
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

// questions returns what each question in the test data asks for.
func questions(t testing.TB) map[string]string {
	text, err := os.ReadFile("testdata/questions.txt")
	if err != nil {
		t.Fatal(err)
	}
	wants := map[string]string{}
	want := ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "="):
			want = strings.TrimSpace(line[1:])
		case line != "" && !strings.HasPrefix(line, "# "):
			wants[line] = want
		}
	}
	return wants
}

func checkAll(t *testing.T, site Site, wants map[string]string) {
	t.Helper()
	for _, typed := range slices.Sorted(maps.Keys(wants)) {
		if got := describe(Read(typed, site)); got != wants[typed] {
			t.Errorf("%q: got %q, want %q", typed, got, wants[typed])
		}
	}
}

func TestQuestions(t *testing.T) {
	checkAll(t, siteWith(jobNames...), questions(t))
}

func TestJobsWithOrdinaryNamesTakeOverNoQuestion(t *testing.T) {
	wants := questions(t)
	checkAll(t, siteWith(slices.Concat(jobNames, ordinaryNames)...), wants)
}

func TestJobsWithOrdinaryNames(t *testing.T) {
	checkAll(t, siteWith(slices.Concat(jobNames, ordinaryNames, []string{"last", "weekly_report"})...), map[string]string{
		"why is report slow":            "diagnose report",
		"is the report job stuck":       "diagnose report",
		"is the report job ok":          "diagnose report",
		"report is stuck":               "diagnose report",
		"report failed":                 "diagnose report (failure)",
		"what's wrong with report?":     "diagnose report",
		"history of report":             "history report",
		"logs for `history`":            "logs history",
		"why is slow slow":              "diagnose slow",
		"why is last slow":              "diagnose last",
		"why did last fail last night":  "diagnose last (failure) @03-03T18",
		"why did my last job fail":      "diagnose @last (failure)",
		"why is the weekly report late": "diagnose weekly_report",
		"show me the weekly report":     "report",
		"stop pinging me about report":  "mute report",
		"compare report and usage":      "compare report usage",
		"report on daily_orders":        "diagnose daily_orders",
	})
}

func TestInAThread(t *testing.T) {
	site := siteWith(jobNames...)
	site.InThread = true
	checkAll(t, site, map[string]string{
		"why":                            "diagnose",
		"why is my job slow":             "diagnose",
		"is it still running?":           "diagnose",
		"why is it behaving so horribly": "diagnose",
		"did it lose any sessions, why":  "diagnose",
		"details":                        "diagnose --details",
		"how long does it usually take":  "history",
		"logs please":                    "logs",
		"what changed?":                  "compare",
		"what about billing_export":      "diagnose billing_export",
		"mute this for a week":           "mute 7d (plain)",
		"mute until tomorrow":            "mute 21h",
		"mute forever":                   "mute",
		"don't mute it":                  "leave",
		"unmute":                         "unmute (plain)",
		"subscribe by 07:00":             "subscribe --by=07:00 (plain)",
		"this is mine":                   "claim",
		"who is hogging the queue":       "top",
	})
}

func TestHiddenNamesPlayNoPart(t *testing.T) {
	withHidden := siteWith(jobNames...)
	without := siteWith(slices.DeleteFunc(slices.Clone(jobNames), func(name string) bool {
		return strings.HasPrefix(name, "secret")
	})...)
	for _, name := range []string{"secret_merger", "secret", "merger", "secret_mergre", "secret*", "secret orders"} {
		for _, form := range []string{"%s", "why is %s slow", "mute %s please", "Task: %s failed"} {
			typed := fmt.Sprintf(form, name)
			answer := func(site Site) string {
				return fmt.Sprint(Read(typed, site), JudgeName(typed, site), ReadNotice(typed, site.Names))
			}
			if got, want := answer(withHidden), answer(without); got != want {
				t.Errorf("%q: got %s, want %s", typed, got, want)
			}
		}
	}
}

func TestJudgeName(t *testing.T) {
	site := siteWith(jobNames...)
	for want, names := range map[Doubt][]string{
		NoDoubt: {
			"brand_new", "brand new job", "Monthly Revenue Report", "end of day", "orders_v2", "ordres", "future_*",
			"select * from x*", "report", "load_2026-01-01", "my-job", "my new job", "top 10 sellers",
			"7 day retention", "not yet seen", "a future job",
		},
		Resembles: {"billing", "daily", "daily orders", "daily_orders?", "orders xyzzy", "42", "2x",
			"brand_new xyzzy", "billing_* xyzzy"},
		StrayWords: {
			"2h", "90 mins", "for", "it", "everything", "to daily_orders", "daily_orders please", "brand_new thanks",
			"me to brand_new", "brand_new when it breaks", "brand_new alerts", "brand_new.", "queue etl", "user bo",
			"queue:etl xyzzy", "job_1_2 xyzzy", "brand_new tomorrow", "forever", "last", "my jobs",
			"bo's stuff", "spark jobs", "brand_new failures",
		},
	} {
		for _, name := range names {
			if got := JudgeName(name, site); got != want {
				t.Errorf("%q: got %d, want %d", name, got, want)
			}
		}
	}
}

func TestIsMistypedVerb(t *testing.T) {
	names := siteWith("tops", "server_logs").Names
	verbs := []string{"diagnose", "serve", "top", "jobs", "rules", "help", "subscribe"}
	for typed, want := range map[string]bool{
		"diagnos": true, "daignoes": false, "serv": true, "jbos": true, "subscrieb": true, "subsc": true,
		"tops": false, "sales": false, "why": false, "etl": false,
	} {
		if got := IsMistypedVerb(typed, verbs, names); got != want {
			t.Errorf("%q: got %t", typed, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("tell me if “daily orders”’s 2 runs aren't done by 7:30pm last night *")
	f.Add("compare 41 \"\" `a b` half an K's")
	site := siteWith(slices.Concat(jobNames, ordinaryNames)...)
	f.Fuzz(func(t *testing.T, typed string) {
		JudgeName(typed, site)
		ReadNotice(typed, site.Names)
		if in := Read(typed, site); in.Plain && len(in.Jobs) > 0 && in.Jobs[0].How != BySelector {
			t.Errorf("plain, and names a job: %+v", in)
		}
	})
}

func BenchmarkReadAmong50000Names(b *testing.B) {
	names := slices.Clone(jobNames)
	for i := range 50_000 {
		names = append(names, fmt.Sprintf("team%d_table_%d_rollup", i%97, i))
	}
	for _, typed := range []string{"why is daily_orders slow", "is clikstream stuck", "why is nonesuch_job slow"} {
		b.Run(typed, func(b *testing.B) {
			for b.Loop() {
				Read(typed, siteWith(names...))
			}
		})
	}
}
