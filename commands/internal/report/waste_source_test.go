package report

import (
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
)

func TestEveryWasterIsToldWhereItsWasteLies(t *testing.T) {
	set := func(key, value string) func(*analyzer.Job) {
		return func(job *analyzer.Job) { job.Settings[key] = value }
	}
	ended := func(state analyzer.State) func(*analyzer.Job) {
		return func(job *analyzer.Job) { job.State = state }
	}
	isBrief := func(job *analyzer.Job) {
		job.Counters["MILLIS_MAPS"] = 30_000
		job.Maps.Counters["CPU_MILLISECONDS"] = 30_000
	}
	hasOneLargeMap := func(job *analyzer.Job) { job.Maps.PeakMemory = 7 << 30 }
	hasBriefReducer := func(job *analyzer.Job) {
		job.Settings["mapreduce.task.io.sort.mb"] = "3000" // no rule can then shrink the maps
		job.Settings["mapreduce.reduce.memory.mb"] = "8192"
		job.Counters["MILLIS_REDUCES"] = hourMillis / 6
		job.Reduces = analyzer.Phase{Counted: true, Total: 1, Completed: 1, Counters: analyzer.Counters{
			"CPU_MILLISECONDS":      hourMillis / 6,
			"PHYSICAL_MEMORY_BYTES": 1 << 30,
		}}
	}
	hasLargeBuffer := func(job *analyzer.Job) {
		job.Settings["mapreduce.task.io.sort.mb"] = "5000"
		job.Reduces.Total = 1
	}
	isShell := func(job *analyzer.Job) { job.Name = "Spark shell" }
	spills := func(job *analyzer.Job) {
		job.Pool.Busy = 38 * time.Hour
		job.Counters = analyzer.Counters{analyzer.CounterSpilledToDisk: 1 << 30}
	}
	byCores := explain.Costs{CoreHour: 1}
	tests := []struct {
		name  string
		job   *analyzer.Job
		runs  int
		costs explain.Costs
		want  string
	}{
		{
			name: "too little in one run for a rule", job: with(mapsOf("a", 1, 1), isBrief), runs: 1,
			want: "hours. Its maps reserve 8 GiB each, and were seen to use 1 GiB. Try smaller containers, a step at a time.",
		},
		{
			name: "it adds up over the runs", job: with(mapsOf("a", 1, 1), isBrief), runs: 6,
			want: "hours. Give maps containers of 1.5 GiB.",
		},
		{
			name: "the fix is for a small part", job: with(mapsOf("a", 1, 1), hasBriefReducer), runs: 1,
			want: "Give reducers containers of 1.5 GiB. Its maps reserve 8 GiB each, and were seen to use 1 GiB. " +
				"Try smaller containers, a step at a time.",
		},
		{
			name: "one task needs it all", job: with(mapsOf("a", 1, 1), hasOneLargeMap), runs: 1,
			want: "hours. Its maps use 1 GiB of 8 GiB on average, but the largest needs 7 GiB.",
		},
		{
			name: "the sort buffer needs it", job: with(mapsOf("a", 1, 1), hasLargeBuffer), runs: 1,
			want: "but their sort buffer or YARN's steps of size allow no less.",
		},
		{
			name: "cores to spare", job: with(mapsOf("a", 7, 0.5), set("mapreduce.map.cpu.vcores", "4")), runs: 1,
			want: "Its maps keep their 4 cores 12% busy. Try 1 core for each.",
		},
		{
			name: "one core", job: mapsOf("a", 7, 0.1), runs: 1, costs: byCores,
			want: "Its maps keep their one core 10% busy, and cannot reserve less.",
		},
		{
			name: "a shell", job: with(executorsOf("a", 0), isShell), runs: 1,
			want: "Its cores ran tasks 25% of the time. Try fewer executors, or dynamic allocation.",
		},
		{
			name: "a stream that was killed", job: with(executorsOf("a", 1), ended(analyzer.Killed)), runs: 1,
			want: "Its executors reserve 4 GiB each, and were seen to use 1 GiB. Try a smaller heap, a step at a time.",
		},
		{
			name: "it spills", job: with(executorsOf("a", 1), spills), runs: 1,
			want: "but spills, garbage collection or lost executors suggest that they need it.",
		},
		{
			name: "it only fails", job: with(executorsOf("a", 1), ended(analyzer.Failed)), runs: 2,
			want: "That comes from runs that did not succeed. Fix its failure first.",
		},
	}
	for _, test := range tests {
		b := newBench(t)
		b.record(test.job, daily(test.runs, 1)...)
		sections := b.usage(newReporter(t, test.costs), daysAgo(7), ByJob).WasteSections()
		if got := sections[0].Lines[0]; !strings.HasSuffix(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
		if owner := sections[1].Lines[0]; !strings.HasSuffix(owner, "most in a.") {
			t.Errorf("%s: the owner's line repeats the job's: %s", test.name, owner)
		}
	}
}

func TestAdviceThatHardlyTouchesTheWasteIsNoFixForIt(t *testing.T) {
	tests := []struct {
		job     *analyzer.Job
		finding analyzer.Finding
		isFix   bool
	}{
		{mapsOf("a", 1, 1), analyzer.Finding{Rule: "small-maps", ContainerGain: 5 * time.Hour}, true},
		{mapsOf("a", 1, 1), analyzer.Finding{Rule: "map-output-compression", ContainerGain: time.Minute}, false},
		{mapsOf("a", 1, 1), analyzer.Finding{Rule: "bad-node", ContainerGain: 5 * time.Hour, Admin: true}, false},
		{executorsOf("a", 1), analyzer.Finding{Rule: "data-skew", Gain: 30 * time.Minute}, true},
		{executorsOf("a", 1), analyzer.Finding{Rule: "data-skew", Gain: time.Minute}, false},
		{executorsOf("a", 1), analyzer.Finding{Rule: "time-skew", Gain: 30 * time.Minute}, false},
	}
	for _, test := range tests {
		test.job.Start = now.Add(-time.Hour)
		test.job.Finish = now
		if _, isFix := bestOnWaste(test.job, []analyzer.Finding{test.finding}); isFix != test.isFix {
			t.Errorf("%+v: taken is %t", test.finding, isFix)
		}
	}
}
