package console

import (
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// hiveQuery is the query that is running.
type hiveQuery struct {
	id       string
	launched []*run
	awaiting []*run // those whose stage has not been printed yet, the oldest first
	byStage  map[string]*run
	blamed   string         // the task whose error comes next
	dag      analyzer.JobID // on Tez, if Hive logged it
}

var hivePhrases = []phrase{
	{
		cue:     "Query ID",
		pattern: loose(`Query ID = (\S+)`),
		read:    (*transcript).readQueryID,
	},
	{
		cue:     "at compile time",
		pattern: loose(`Number of reduce tasks determined at compile time: (\d+)`),
		read:    (*transcript).readFixedReducers,
	},
	{
		cue:     "Starting Job",
		pattern: loose(`Starting Job = ` + idPattern + `,`),
		read:    (*transcript).readHiveStart,
	},
	{
		cue: "job information",
		pattern: loose(`Hadoop job information for (Stage-\d+): ` +
			`number of mappers: (\d{1,9}); number of reducers: (\d{1,9})`),
		read: (*transcript).readStageSize,
	},
	{
		cue:     "map =",
		pattern: loose(`(Stage-\d+) map = (\d{1,3})%, reduce = (\d{1,3})%(?:, Cumulative CPU ([\d.]+) sec)?`),
		read:    (*transcript).readStageProgress,
	},
	{
		cue:     "Ended Job",
		pattern: loose(`Ended Job = ` + idPattern + `( with (?:errors|exception\s*(.*)))?`),
		read:    (*transcript).readHiveEnd,
	},
	{
		cue:     "task_",
		pattern: loose(`^(?:Task ID:\s*)?(task_\w+_[mr]_\d{6,})(?:$| URL:)`),
		read:    (*transcript).readBlamedTask,
	},
	{
		cue:     "Diagnostic Messages",
		pattern: loose(`Diagnostic Messages for this Task:\s*(.*)`),
		read:    (*transcript).readTaskDiagnostics,
	},
	{
		cue:     "Jobs Launched",
		pattern: loose(`MapReduce Jobs Launched:`),
	},
	{
		cue:     "Total MapReduce",
		pattern: loose(`Total MapReduce CPU Time Spent:`),
		read:    (*transcript).readQueryEnd,
	},
	{
		cue:     "Stage-Stage-",
		pattern: loose(`Stage-(Stage-\d+):(.*)`),
		read:    (*transcript).readStageSummary,
	},
	// Before version 0.14, Hive numbers the jobs in its summary.
	{
		cue:     ": Map",
		pattern: loose(`^Job (\d{1,6}):( Map: .*)`),
		read:    (*transcript).readNumberedSummary,
	},
	{
		cue:     "App id",
		pattern: loose(`Executing on YARN cluster with App id ` + idPattern + `\)`),
		read:    (*transcript).readTezStart,
	},
	{
		cue:     "Dag ID: [",
		pattern: loose(`Dag ID: \[(dag_\d+_\d+_\d+)\]`),
		read:    (*transcript).readDAGID,
	},
	{
		cue:     "DAG finished",
		pattern: loose(`Status: DAG finished successfully`),
		read:    (*transcript).readTezSuccess,
	},
	{
		cue:     " seconds)",
		pattern: loose(`^(?:No|[\d,]+) rows? (?:affected|selected) \(`),
		read:    (*transcript).readBeelineSuccess,
	},
}

func (t *transcript) readQueryID(_ line, match []string) {
	if id := match[1]; id != t.hive.id {
		t.hive = hiveQuery{id: id}
	}
}

// readFixedReducers notes a query that needs a single reducer, as ORDER BY does.
func (t *transcript) readFixedReducers(_ line, match []string) {
	t.next.totalOrder = match[1] == "1"
}

func (t *transcript) readHiveStart(l line, match []string) {
	r := t.hiveJob(t.named(match[1]))
	r.submitted(l)
	awaiting := t.hive.awaiting
	isRepeat := len(awaiting) > 0 && awaiting[len(awaiting)-1] == r
	if r.Labels.Step == "" && !isRepeat {
		t.hive.awaiting = append(awaiting, r)
	}
}

func (t *transcript) readStageSize(l line, match []string) {
	stage := match[1]
	mappers := match[2]
	reducers := match[3]
	r := t.startingStage(stage)
	setTotal(&r.Maps, number(mappers))
	r.Reduces.Total = number(reducers)
	r.Reduces.Counted = !l.mayBeCut
}

func (t *transcript) readStageProgress(l line, match []string) {
	stage := match[1]
	mapPercent := match[2]
	reducePercent := match[3]
	cpuSeconds := match[4]
	r := t.stage(stage)
	r.progressed(l, mapPercent, reducePercent)
	r.setCPU(cpuSeconds)
}

func (t *transcript) readHiveEnd(l line, match []string) {
	id := match[1]
	withErrors := match[2]
	exception := match[3]
	r := t.namedAtLineEnd(l, id)
	mayHaveLostErrors := l.mayBeCut && r.Maps.Progress != 1
	if withErrors != "" {
		t.hiveJob(r).endedAtLastProgress(analyzer.Failed)
	} else if !mayHaveLostErrors {
		t.hiveJob(r).endedAtLastProgress(analyzer.Succeeded)
	}
	if exception != "" {
		r.failures = append(r.failures, t.startPrintedError(l, exception))
	}
}

func (t *transcript) readBlamedTask(_ line, match []string) {
	t.hive.blamed = match[1]
}

func (t *transcript) readTaskDiagnostics(l line, match []string) {
	r := t.current
	if t.hive.blamed != "" {
		r = t.named(t.hive.blamed)
		// Hive does not print Hadoop's own words, which say as much.
		r.Diagnostics = "Task failed " + t.hive.blamed
		t.hive.blamed = ""
	} else if r == nil || r.State == analyzer.Succeeded {
		r = t.ongoing()
	}
	t.hiveJob(r).State = analyzer.Failed
	r.failures = append(r.failures, t.startPrintedError(l, match[1]))
}

func (t *transcript) readQueryEnd(_ line, _ []string) {
	t.hive.launched = nil
	t.hive.awaiting = nil
}

func (t *transcript) readStageSummary(_ line, match []string) {
	stage := match[1]
	summary := match[2]
	if r := t.hive.byStage[stage]; r != nil {
		r.readSummary(summary)
		return
	}
	// If only the end of a failed job was seen, this is the first line to name its stage.
	if r := t.lastFailed(); r != nil && r.Labels.Step == "" && strings.Contains(summary, "FAIL") {
		r.Labels.Step = stage
		r.readSummary(summary)
		return
	}
	t.stage(stage).readSummary(summary)
}

func (t *transcript) readNumberedSummary(_ line, match []string) {
	place := number(match[1])
	summary := match[2]
	if place < len(t.hive.launched) {
		t.hive.launched[place].readSummary(summary)
	} else {
		t.hiveJob(t.newRun()).readSummary(summary)
	}
}
