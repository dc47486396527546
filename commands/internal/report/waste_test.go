package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/store"
)

const hourMillis = 3_600_000

// mapsOf is a job whose maps held 8 GiB and one core for ten hours in all, and used so much of each.
func mapsOf(name string, usedGiB int64, usedCores float64) *analyzer.Job {
	const maps = 10
	return &analyzer.Job{
		Engine:   analyzer.MapReduce,
		State:    analyzer.Succeeded,
		Series:   analyzer.Series{Name: name},
		User:     "etl",
		Settings: analyzer.Settings{"mapreduce.map.memory.mb": "8192"},
		Counters: analyzer.Counters{"MILLIS_MAPS": maps * hourMillis},
		Maps: analyzer.Phase{Counted: true, Total: maps, Completed: maps, Counters: analyzer.Counters{
			"CPU_MILLISECONDS":      int64(usedCores * maps * hourMillis),
			"PHYSICAL_MEMORY_BYTES": maps * usedGiB << 30,
		}},
	}
}

// executorsOf is a job whose executors of 4 GiB and 4 cores were held for ten hours in all, and a quarter busy.
func executorsOf(name string, peakGiB int64) *analyzer.Job {
	return &analyzer.Job{
		Engine:   analyzer.Spark,
		State:    analyzer.Succeeded,
		Series:   analyzer.Series{Name: name},
		Settings: analyzer.Settings{"spark.executor.memory": "3g", "spark.executor.memoryOverhead": "1g"},
		Pool:     analyzer.Pool{Most: 10, Cores: 4, Held: 10 * time.Hour, Busy: 10 * time.Hour, PeakHeap: peakGiB << 30},
	}
}

func fromCSV(name string) *analyzer.Job {
	return &analyzer.Job{State: analyzer.Succeeded, Series: analyzer.Series{Name: name}}
}

func with(job *analyzer.Job, change func(*analyzer.Job)) *analyzer.Job {
	change(job)
	return job
}

// record stores copies of a job that finished an hour after each of these days ago.
func (b *bench) record(job *analyzer.Job, days ...int) {
	b.update(func(tx *store.Tx) {
		for _, back := range days {
			b.runs++
			run := *job
			run.ID = analyzer.JobID{Epoch: 1, Number: b.runs}
			run.Finish = daysAgo(back).Add(time.Hour)
			run.Start = run.Finish.Add(-time.Hour)
			tx.Record(&run)
		}
	})
}

// daily returns the days from one to another.
func daily(from, to int) []int {
	var days []int
	for day := from; day >= to; day-- {
		days = append(days, day)
	}
	return days
}

func newReporter(t testing.TB, costs explain.Costs) Reporter {
	engine, err := rules.New(rules.DefaultSettings())
	if err != nil {
		t.Fatal(err)
	}
	return Reporter{Rules: engine, Costs: costs, Now: now}
}

func everything(*analyzer.Job) bool { return true }

func (b *bench) usage(r Reporter, since time.Time, by Grouping) Usage {
	wanted := Breakdown{By: by, Groups: math.MaxInt, Ranking: WasteEntries}
	usage, err := r.Usage(b.t.Context(), b.db, Scope{Since: since, Wanted: everything}, wanted)
	if err != nil {
		b.t.Fatal(err)
	}
	return usage
}

func TestWhatCountsAsWaste(t *testing.T) {
	vertex := func(id string, kind analyzer.TaskKind) analyzer.Stage {
		return analyzer.Stage{ID: id, Kind: kind, Phase: &analyzer.Phase{Total: 1, Counters: analyzer.Counters{
			kind.Counter("MILLIS"):        hourMillis,
			kind.Counter("MB_MILLIS"):     hourMillis * 4096,
			kind.Counter("VCORES_MILLIS"): hourMillis,
			"CPU_MILLISECONDS":            hourMillis / 2,
			"PHYSICAL_MEMORY_BYTES":       1 << 30,
		}}}
	}
	query := &analyzer.Job{
		Engine: analyzer.Tez,
		State:  analyzer.Succeeded,
		Graph:  []analyzer.Stage{vertex("0", analyzer.Map), vertex("1", analyzer.Reduce)},
	}
	hasMaster := func(job *analyzer.Job) { job.MemorySeconds = 100 * 1024 * 3600 }
	tests := []struct {
		name string
		job  *analyzer.Job
		want string
	}{
		{"MapReduce", mapsOf("a", 2, 0.25), "60 GiB-hours and 7.5 core-hours"},
		{"its master", with(mapsOf("a", 2, 0.25), hasMaster), "60 GiB-hours and 7.5 core-hours"},
		{"more cores than reserved", mapsOf("a", 2, 3), "60 GiB-hours and 0 core-hours"},
		{"Spark", executorsOf("a", 1), "30 GiB-hours and 30 core-hours"},
		{"Spark with no peak", executorsOf("a", 0), "30 core-hours"},
		{"Tez", query, "6 GiB-hours and 1 core-hours"},
		{"failed", with(mapsOf("a", 2, 0.25), func(job *analyzer.Job) { job.State = analyzer.Failed }), ""},
		{"uber", with(mapsOf("a", 2, 0.25), func(job *analyzer.Job) { job.Uber = true }), ""},
		{"no container size", with(mapsOf("a", 2, 0.25), func(job *analyzer.Job) { job.Settings = nil }), ""},
		{"from the ResourceManager alone", with(fromCSV("a"), hasMaster), ""},
		{"from CSV", fromCSV("a"), ""},
	}
	for _, test := range tests {
		if got := (Usage{}).wasteInFull(sumOf(test.job)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestAChangeNeedsAWholePeriodBeforeThatWasMeasuredAlike(t *testing.T) {
	lean := mapsOf("orders", 4, 1)
	tests := []struct {
		name   string
		before *analyzer.Job
		days   []int
		since  time.Time
		want   string
	}{
		{"whole", lean, daily(14, 8), daysAgo(7), "420 GiB-hours, up 50% on the week before."},
		{"older too", lean, daily(30, 8), daysAgo(7), "up 50% on the week before."},
		{"a day short", lean, daily(13, 8), daysAgo(7), "only part of the week before is stored, from 17 Feb"},
		{"a stray old run", lean, []int{400, 9, 8}, daysAgo(7), "only part of the week before"},
		{"a pause", lean, []int{16, 15, 9, 8}, daysAgo(7), "5.2 times as much as in the week before."},
		{"none", lean, nil, daysAgo(7), "no run of the week before is stored"},
		{"from CSV", fromCSV("orders"), daily(14, 8), daysAgo(7), "waste is known for 0 of 7 runs in the week before"},
		{"no waste then", mapsOf("orders", 8, 1), daily(14, 8), daysAgo(7), "The week before had no waste"},
		{"all", lean, daily(14, 8), time.Time{}, "no period before it"},
		{"three days", lean, nil, daysAgo(3), "180 GiB-hours, unchanged from the 3 days before."},
	}
	for _, test := range tests {
		b := newBench(t)
		b.record(test.before, test.days...)
		b.record(mapsOf("orders", 2, 1), daily(7, 1)...)
		usage := b.usage(newReporter(t, explain.Costs{}), test.since, ByJob)
		got := usage.Verdict() + strings.Join(usage.Notes(), " ")
		givesChange := strings.HasSuffix(test.want, " before.")
		data := usage.Data()
		isConsistent := givesChange == (data.Total.WasteChange != nil) && givesChange == (data.ByJob[0].WasteChange != nil)
		if !strings.Contains(got, test.want) || !isConsistent {
			t.Errorf("%s: want %q of %q, with a change of %v", test.name, test.want, got, data.Total.WasteChange)
		}
	}
}

func TestAJobThatFailsMoreIsNotSaidToWasteLess(t *testing.T) {
	for failures, want := range map[int]string{1: "down 14%", 3: ""} {
		b := newBench(t)
		b.record(mapsOf("orders", 2, 1), daily(14, failures+1)...)
		failed := with(mapsOf("orders", 2, 1), func(job *analyzer.Job) { job.State = analyzer.Failed })
		b.record(failed, daily(failures, 1)...)
		usage := b.usage(newReporter(t, explain.Costs{}), daysAgo(7), ByJob)
		if got := usage.Change(usage.Jobs[0]); got != want {
			t.Errorf("with %d failures: %q", failures, got)
		}
	}
}

func TestAPeriodThatHasBeenPrunedIsNotComparedWith(t *testing.T) {
	b := newBench(t)
	b.record(mapsOf("orders", 2, 1), daily(20, 1)...)
	b.record(mapsOf("once", 2, 1), 12)
	if deleted, err := b.db.Prune(t.Context(), daysAgo(10)); deleted != 1 || err != nil {
		t.Fatal(deleted, err)
	}
	usage := b.usage(newReporter(t, explain.Costs{}), daysAgo(7), ByJob)
	var partial []bool
	for _, week := range usage.Weeks {
		partial = append(partial, week.Partial)
	}
	if usage.Before.Held != HeldPruned || usage.Total.Before != nil || !slices.Equal(partial, []bool{true, true, false}) {
		t.Errorf("%s, with partial weeks %v", usage.Before.Held, partial)
	}
}

func TestJobsAndOwnersAreRankedWithTheirFixes(t *testing.T) {
	b := newBench(t)
	shared := func(job *analyzer.Job) { job.Labels.Emails = []string{"bo@example.com", "ana@example.com"} }
	b.record(mapsOf("orders", 1, 1), daily(14, 1)...)
	b.record(with(mapsOf("refunds", 1, 1), shared), 2)
	b.record(with(mapsOf("refunds", 8, 1), shared), 1)
	b.record(mapsOf("tight", 8, 1), 1)
	b.record(mapsOf("snug", 7, 1), 9, 8, 1)
	b.update(func(tx *store.Tx) { tx.Claim(alert.Claim{Selector: "orders", Owner: "STEAM"}) })

	sections := b.usage(newReporter(t, explain.Costs{GiBHour: 0.01, Currency: "EUR"}), daysAgo(7), ByJob).WasteSections()
	wantJobs := []string{
		"orders: 4.90 EUR (490 GiB-hours and 0 core-hours), unchanged. Give maps containers of 1.5 GiB.",
		"refunds: 0.70 EUR (70 GiB-hours and 0 core-hours), new. Its latest run wasted far less.",
		"snug: 0.10 EUR (10 GiB-hours and 0 core-hours), down 50% with 1 run against 2. " +
			"Its maps reserve 8 GiB each, and were seen to use 7 GiB, which leaves little to free.",
	}
	wantOwners := []string{
		"STEAM: 4.90 EUR (490 GiB-hours and 0 core-hours), unchanged, most in orders.",
		"ana@example.com, bo@example.com: 0.70 EUR (70 GiB-hours and 0 core-hours), new, most in refunds.",
		"user etl: 0.10 EUR (10 GiB-hours and 0 core-hours), down 50%, most in snug.",
	}
	if diff := cmp.Diff(wantJobs, sections[0].Lines) + cmp.Diff(wantOwners, sections[1].Lines); diff != "" {
		t.Error(diff)
	}
	if settings := sections[0].Code[0]; !slices.Contains(settings, "-D mapreduce.map.memory.mb=1536") {
		t.Error(settings)
	}
}

func TestAClaimOnOneRunTakesNoOtherOfItsName(t *testing.T) {
	first := with(fromCSV("orders"), func(job *analyzer.Job) { job.ID = analyzer.JobID{Epoch: 1, Number: 1} })
	second := with(fromCSV("orders"), func(job *analyzer.Job) { job.ID = analyzer.JobID{Epoch: 1, Number: 2} })
	owners := newOwnership(alert.Settings{}, []alert.Claim{
		{Selector: alert.Selector(second.ID.String()), Owner: "UBO"},
		{Selector: "ord*", Owner: "UANA"},
		{Selector: "*_EU_*", Owner: "STEAM"},
	})
	third := with(fromCSV("orders"), func(job *analyzer.Job) { job.Name = "Orders_eu_2026" })
	got := fmt.Sprint(owners.of(first), owners.of(second), owners.of(third), owners.of(first))
	if got != "[UANA] [UANA UBO] [STEAM UANA] [UANA]" {
		t.Error(got)
	}
}

func TestPricesDecideTheOrder(t *testing.T) {
	b := newBench(t)
	b.record(mapsOf("memory", 1, 1), 1)
	b.record(mapsOf("cores", 7, 0.1), 1)
	b.record(mapsOf("both", 4, 0.5), 1)
	b.record(mapsOf("neither", 7, 1), 1)
	b.record(executorsOf("no peak", 0), 1)
	tests := []struct {
		costs explain.Costs
		want  string
	}{
		{explain.Costs{}, "Jobs wasted 130 GiB-hours. memory wasted most. [memory both cores no peak]"},
		{explain.Costs{Currency: "$"}, "Jobs wasted 130 GiB-hours. memory wasted most. [memory both cores no peak]"},
		{explain.Costs{GiBHour: 2, Currency: "$"}, "Jobs wasted $260. memory wasted most. [memory both cores no peak]"},
		{
			explain.Costs{CoreHour: 1},
			"Jobs wasted 130 GiB-hours and 44 core-hours (worth 44.00). no peak wasted most. [no peak cores both]",
		},
		{
			explain.Costs{GiBHour: 1, CoreHour: 2, Currency: "€"},
			"Jobs wasted €218. memory wasted most. [memory no peak both]",
		},
	}
	for _, test := range tests {
		usage := b.usage(newReporter(t, test.costs), daysAgo(7), ByQueue)
		var names []string
		for _, job := range usage.Jobs {
			names = append(names, job.Name)
		}
		if got := fmt.Sprint(usage.Verdict(), " ", names); got != test.want {
			t.Errorf("%+v: %s", test.costs, got)
		}
	}
}

func TestMoneyReadsAsPeopleWriteIt(t *testing.T) {
	for want, got := range map[string]string{
		"$0.00":        money(0, "$"),
		"under $0.01":  money(0.004, "$"),
		"R$99.99":      money(99.99, "R$"),
		"£100":         money(99.996, "£"),
		"12,346 USD":   money(12345.6, " USD "),
		"3.50 credits": money(3.5, "credits"),
		"2.55":         money(2.55, ""),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEveryGroupingAndTheWeeksAddUpToTheTotal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	b := newBench(t)
	for range 40 {
		name := fmt.Sprint("job", random.IntN(9))
		kinds := []*analyzer.Job{
			mapsOf(name, 1+random.Int64N(9), 2*random.Float64()),
			executorsOf(name, random.Int64N(4)),
			fromCSV(name),
		}
		job := kinds[random.IntN(len(kinds))]
		job.Queue = fmt.Sprint("queue", random.IntN(3))
		job.Labels.Emails = []string{"ana@example.com", "bo@example.com"}[:random.IntN(3)]
		b.record(job, 1+random.IntN(70), 1+random.IntN(70))
	}
	reporter := newReporter(t, explain.Costs{})
	for _, since := range []time.Time{daysAgo(30), daysAgo(14), {}} {
		want := b.report(since).Usage.Total.Sum
		for _, by := range []Grouping{ByQueue, ByCategory, ByUser, ByName, ByJob, ByOwner} {
			usage := b.usage(reporter, since, by)
			var ofGroups, ofWeeks Sum
			for _, group := range usage.Groups {
				ofGroups.add(group.Sum)
			}
			for _, week := range usage.Weeks {
				ofWeeks.add(week.Sum)
			}
			if ofGroups != want || ofWeeks != want || !want.IsKnown() {
				t.Errorf("by %s since %v:\n%+v\n%+v\n%+v", by, since, want, ofGroups, ofWeeks)
			}
		}
	}
}

func TestTheChartMarksTheWeeksThatAreNotWhole(t *testing.T) {
	tests := []struct {
		name  string
		days  []int
		since time.Time
		want  string // each week's runs
	}{
		{"the store begins", daily(17, 1), daysAgo(7), "3* 7 7"},
		{"eight weeks for context", daily(70, 1), daysAgo(2), "7 7 7 7 7 7 7 7"},
		{"the period begins", daily(40, 1), daysAgo(16), "2* 7 7"},
		{"the store ends", daily(28, 12), time.Time{}, "7 7 3*"},
		{"a week with no runs", append(daily(21, 15), daily(7, 1)...), time.Time{}, "7 0 7"},
		{"years apart", []int{900, 8, 1}, time.Time{}, "1 1"},
	}
	for _, test := range tests {
		b := newBench(t)
		b.record(mapsOf("orders", 2, 1), test.days...)
		var got []string
		for _, bar := range b.usage(newReporter(t, explain.Costs{}), test.since, ByJob).Chart().Weeks {
			runs := bar.Reserved / 80
			if bar.Used != 20*runs || bar.Wasted != 60*runs {
				t.Errorf("%s: %+v", test.name, bar)
			}
			got = append(got, units.Decimal(runs))
			if bar.Partial {
				got[len(got)-1] += "*"
			}
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s: got %v, want %s", test.name, got, test.want)
		}
	}
}

func TestFailedJobsAreGroupedByCause(t *testing.T) {
	b := newBench(t)
	fail := func(name, text string, days ...int) {
		job := fromCSV(name)
		job.Engine = analyzer.MapReduce
		job.State = analyzer.Failed
		job.Diagnostics = text
		b.record(job, days...)
	}
	const outOfHeap = "Error: java.lang.OutOfMemoryError: Java heap space"
	fail("orders", outOfHeap, 9, 3, 2)
	fail("refunds", outOfHeap, 1)
	fail("hidden", outOfHeap, 1)
	fail("cards", "Error: com.example.OddException: card 4111", 1)
	b.add("killed", 1, analyzer.Killed, 0)

	report := b.report(daysAgo(7))
	section := failuresSection(report.Failures, mostEntries)
	if len(section.Lines) != 2 || report.Failed != 4 || len(section.Code) > 0 {
		t.Fatalf("%d failed: %+v", report.Failed, section)
	}
	if !strings.HasPrefix(section.Lines[0], "orders (2 runs) and refunds each failed because ") {
		t.Error(section.Lines[0])
	}
	report.Quote(everything)
	if quote := failuresSection(report.Failures, mostEntries).Code[1]; !strings.Contains(fmt.Sprint(quote), "4111") {
		t.Error(quote)
	}
	short := strings.Join(failuresSection(report.Failures, 1).Lines, " ")
	if !strings.Contains(short, "and 1 other job each failed") || !strings.Contains(short, "And 1 run with 1 other cause") {
		t.Error(short)
	}
}

// BenchmarkAWeekOfABusySite has 50,000 generated runs a week for three weeks: 2,000 jobs, 100 claims, 2% failed.
// Each run has a name of its own, as one with a date in it has.
func BenchmarkAWeekOfABusySite(b *testing.B) {
	const runs, batch = 150_000, 10_000
	db, err := store.Open(b.TempDir() + "/hjob.db")
	if err != nil {
		b.Fatal(err)
	}
	defer db.Close() //nolint:errcheck // the folder is deleted
	for first := 0; first < runs; first += batch {
		err := db.Update(func(tx *store.Tx) error {
			for i := first; i < first+batch; i++ {
				job := mapsOf(fmt.Sprint("job", i%2000), int64(1+i%7), 0.5)
				job.ID = analyzer.JobID{Epoch: 1, Number: i + 1}
				job.Name = fmt.Sprint(job.Series.Name, "_", i)
				job.Finish = now.Add(-3 * week / runs * time.Duration(runs-i))
				job.Start = job.Finish.Add(-time.Hour)
				if i%50 == 0 {
					job.State = analyzer.Failed
					job.Diagnostics = fmt.Sprintf("Error: java.lang.IllegalStateException: row %d", i)
				}
				tx.Record(job)
				if i < 100 {
					tx.Claim(alert.Claim{Selector: alert.Selector(fmt.Sprint("job", i, "*")), Owner: "STEAM"})
				}
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	}
	reporter := newReporter(b, explain.Costs{GiBHour: 1})
	scope := Scope{Since: daysAgo(7), Wanted: everything}
	b.Run("usage", func(b *testing.B) {
		for b.Loop() {
			if _, err := reporter.Usage(b.Context(), db, scope, Breakdown{By: ByQueue, Groups: 15, Ranking: 3}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("report", func(b *testing.B) {
		for b.Loop() {
			if _, err := reporter.Gather(b.Context(), db, scope); err != nil {
				b.Fatal(err)
			}
		}
	})
}
