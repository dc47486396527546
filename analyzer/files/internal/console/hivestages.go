package console

import (
	"math"
	"regexp"
	"strconv"

	"github.com/hjob-project/hjob/analyzer"
)

// hiveJob makes a run one of the query's, if it is not yet.
func (t *transcript) hiveJob(r *run) *run {
	if r.Tool != analyzer.Hive {
		r.Engine = analyzer.MapReduce
		r.Tool = analyzer.Hive
		r.Labels.RunID = t.hive.id
		r.QueryID, _ = analyzer.FindQueryID(t.hive.id)
		t.hive.launched = append(t.hive.launched, r)
	}
	return r
}

// startingStage returns the job of a stage that is under way. Stages may run side by side, and
// the next query uses their names again, so a stage whose job is over goes to the next job that has none.
func (t *transcript) startingStage(name string) *run {
	t.hive.dropEnded()
	if r := t.hive.byStage[name]; r != nil && !r.over() {
		return r
	}
	var r *run
	if len(t.hive.awaiting) > 0 {
		r = t.hive.awaiting[0]
		t.hive.awaiting = t.hive.awaiting[1:]
	} else {
		r = t.hiveJob(t.newRun())
	}
	if t.hive.byStage == nil {
		t.hive.byStage = map[string]*run{}
	}
	t.hive.byStage[name] = r
	r.Labels.Step = name
	return r
}

// stage is startingStage for a line that may also come late.
// A job that is over keeps its stage if no other awaits one.
func (t *transcript) stage(name string) *run {
	t.hive.dropEnded()
	if r := t.hive.byStage[name]; r != nil && len(t.hive.awaiting) == 0 {
		return r
	}
	return t.startingStage(name)
}

// dropEnded gives up on the oldest jobs that ended before their stage was printed.
func (q *hiveQuery) dropEnded() {
	for len(q.awaiting) > 0 && q.awaiting[0].over() {
		q.awaiting = q.awaiting[1:]
	}
}

// setCPU takes seconds, as Hive prints them.
func (r *run) setCPU(text string) {
	const mostSeconds = 1e12 // far more could overflow
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds < mostSeconds {
		r.setCounter("CPU_MILLISECONDS", int64(math.Round(seconds*1000)))
	}
}

var (
	// Each figure must be followed by a space, or it may have been cut.
	summaryFigure = regexp.MustCompile(`(Map|Reduce|Cumulative CPU|HDFS Read|HDFS Write):\s+([\d.]{1,18})\s`)
	summaryResult = regexp.MustCompile(`\b(SUCCESS|FAIL)\b`)
)

// readSummary reads a job's line of the summary at the end of a query.
func (r *run) readSummary(text string) {
	for _, match := range summaryFigure.FindAllStringSubmatch(text, -1) {
		label := match[1]
		figure := match[2]
		value, _ := strconv.ParseInt(figure, 10, 64)
		switch label {
		case "Map":
			setTotal(&r.Maps, int(value))
		case "Reduce":
			setTotal(&r.Reduces, int(value))
		case "Cumulative CPU":
			r.setCPU(figure)
		case "HDFS Read":
			r.setCounter("HDFS_BYTES_READ", value)
		case "HDFS Write":
			r.setCounter("HDFS_BYTES_WRITTEN", value)
		}
	}
	switch summaryResult.FindString(text) {
	case "SUCCESS":
		r.endedAtLastProgress(analyzer.Succeeded)
		r.Reduces.Counted = r.Maps.Counted // the summary leaves out a count of zero
	case "FAIL":
		r.endedAtLastProgress(analyzer.Failed)
	}
}
