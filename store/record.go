package store

import (
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
)

// The order of the fields in this file is the store's format. Add only at the end of job or run.

// maxRecordBytes leaves room for a run's index entries within 2 KB.
const maxRecordBytes = 1700

func (c *coder) id(id *analyzer.JobID) {
	number(c, &id.Epoch)
	number(c, &id.Number)
}

// dag follows a record's flags, since format 1 left no room for it beside the rest of the id.
func (c *coder) dag(id *analyzer.JobID, isQuery bool) {
	if isQuery {
		number(c, &id.DAG)
	}
}

// brief is the front of a job's record: what it is called, whose it is, and when and how it ended.
func (c *coder) brief(j *analyzer.Job) {
	c.id(&j.ID)
	c.times(0, &j.Finish)
	c.times(analyzer.MillisOf(j.Finish), &j.Submit, &j.Start)
	isQuery := j.ID.DAG > 0
	c.flags(&j.ID.Local, &j.NameCut, &j.Uber, &j.TotalOrder, &isQuery)
	c.dag(&j.ID, isQuery)
	text(c, &j.Cluster, &j.Name, &j.User, &j.Queue, &j.Series.Name, &j.Series.NoBaseline, &j.Diagnostics)
	text(c, &j.Engine)
	text(c, &j.Tool)
	text(c, &j.State)
	text(c, &j.Labels.Name, &j.Labels.SchedulerName, &j.Labels.Step, &j.Labels.RunID, &j.Labels.Category)
	c.texts(&j.Labels.Emails)
	c.texts(&j.Labels.Contacts)
}

func (c *coder) job(j *analyzer.Job) {
	c.brief(j)
	base := analyzer.MillisOf(j.Finish)
	number(c, &j.Hadoop, &j.AMAttempt, &j.HostCount)
	number(c, &j.MemorySeconds, &j.CoreSeconds, &j.Input.Amount)
	text(c, &j.Input.Unit)
	c.counters(&j.Counters, &j.Maps.Counters, &j.Reduces.Counters)
	c.settings(&j.Settings)
	c.phase(&j.Maps, base)
	c.phase(&j.Reduces, base)
	slice(c, &j.Failures, func(f *analyzer.FailedAttempt) { text(c, &f.ID, &f.Host, &f.Container, &f.Error) })
	slice(c, &j.Nodes, func(n *analyzer.Node) {
		text(c, &n.Host)
		number(c, &n.Attempts, &n.Failed, &n.Slow)
		c.durations(&n.Lost)
	})
	c.texts(&j.Gaps)
	text(c, &j.Series.Reason)

	hasGraph := hasGraphPart(j)
	hasQueryID := j.QueryID != ""
	c.flags(&hasGraph, &hasQueryID)
	if hasQueryID {
		text(c, &j.QueryID)
	}
	if hasGraph {
		c.graph(j)
	}
}

func (c *coder) phase(p *analyzer.Phase, base analyzer.Millis) {
	c.flags(&p.Counted)
	number(c, &p.Total, &p.Completed, &p.FailedAttempts, &p.KilledAttempts, &p.Width)
	c.times(base, &p.Start, &p.Finish)
	c.durations(&p.Overlap, &p.Shuffle, &p.Merge, &p.Redone)
	number(c, &p.PeakMemory)
	for _, s := range []*analyzer.Spread{&p.Times, &p.Bytes} {
		number(c, &s.Count)
		if s.Count > 0 {
			number(c, &s.Min, &s.P25, &s.Median, &s.P75, &s.P95, &s.Max, &s.Mean)
		}
	}
	for _, task := range []**analyzer.Task{&p.Slowest, &p.Typical} {
		optional(c, task, func(t *analyzer.Task) { c.task(t, base) })
	}
}

func (c *coder) task(t *analyzer.Task, base analyzer.Millis) {
	number(c, &t.Index)
	text(c, &t.State)
	c.millis(base, &t.Start, &t.Finish)
	optional(c, &t.Work, func(w *analyzer.Work) { number(c, &w.Bytes, &w.Records, &w.Groups, &w.CPU, &w.Memory) })
	slice(c, &t.Attempts, func(a *analyzer.Attempt) {
		number(c, &a.Number)
		text(c, &a.State)
		text(c, &a.Host)
		c.millis(t.Start, &a.Start, &a.Finish)
	})
}

func (c *coder) run(r *analyzer.Run) {
	c.id(&r.ID)
	isQuery := r.ID.DAG > 0
	c.flags(&r.ID.Local, &isQuery)
	c.dag(&r.ID, isQuery)
	c.times(0, &r.Finish)
	c.times(analyzer.MillisOf(r.Finish), &r.Submit)
	c.durations(&r.Duration)
	text(c, &r.Cluster, &r.Step, &r.RunID)
	text(c, &r.State)
	text(c, &r.Input.Unit)
	number(c, &r.Input.Amount)
	number(c, &r.Maps)
}

// encodeJob keeps a run within maxRecordBytes by shortening its text, the least useful first; and one with a graph
// within maxGraphRecordBytes, by leaving out its shortest stages. It does not know which part of an error matters:
// a caller that wants the cause kept cuts the job down with rules.Condense first.
func encodeJob(job *analyzer.Job) []byte {
	const mostFailures = 3
	j := *job
	j.Failures = j.Failures[:min(len(j.Failures), mostFailures)]
	j.QueryID = keptQueryID(job)
	if len(j.Graph) > 0 {
		shortenTo(roomy/2, &j)
		fitGraph(&j)
		return encodeWhole(&j)
	}
	var encoded []byte
	for _, room := range []int{roomy, roomy / 2, tight, tight / 2} {
		shortenTo(room, &j)
		encoded = encodeWhole(&j)
		if len(encoded) <= maxRecordBytes {
			break
		}
	}
	return encoded
}

// keptQueryID is empty for an id that is too long to be Hive's. A part of one would find nothing.
func keptQueryID(job *analyzer.Job) string {
	if len(job.QueryID) > tight {
		return ""
	}
	return job.QueryID
}

// How many bytes each text of a run may take.
const (
	roomy = 600
	tight = 160
	// longestError leaves a condensed error whole.
	longestError = 2 * roomy
)

// shortenTo gives each of a job's texts so much room. It changes no list that the job shares with its copies.
func shortenTo(room int, j *analyzer.Job) {
	const roomForAGap = 150
	for _, name := range []*string{&j.Name, &j.Labels.Name, &j.Labels.SchedulerName} {
		*name = plaintext.Shorten(*name, room)
	}
	j.Gaps = slices.Clone(j.Gaps[:min(len(j.Gaps), room/roomForAGap)])
	for i, gap := range j.Gaps {
		j.Gaps[i] = plaintext.Shorten(gap, room)
	}
	if room <= tight {
		j.Nodes = j.Nodes[:min(len(j.Nodes), 1)]
		j.Failures = j.Failures[:min(len(j.Failures), 1)]
	}
	j.Failures = slices.Clone(j.Failures)
	for i, failure := range j.Failures {
		j.Failures[i].Error = plaintext.Shorten(failure.Error, longestError)
	}
	if len(j.Failures) == 0 {
		room = roomy // the diagnostics are all that there is to name a cause
	}
	j.Diagnostics = plaintext.Shorten(j.Diagnostics, room)
}

func encodeWhole(job *analyzer.Job) []byte {
	c := coder{data: make([]byte, 0, 256)}
	c.job(job)
	return c.data
}

func encodeRun(run analyzer.Run) []byte {
	var c coder
	c.run(&run)
	return c.data
}

func decoder(encoded []byte) *coder { return &coder{data: encoded, reading: true} }

func decodeJob(encoded []byte) *analyzer.Job {
	job := new(analyzer.Job)
	decoder(encoded).job(job)
	return job
}

func decodeRun(encoded []byte) (run analyzer.Run) {
	decoder(encoded).run(&run)
	return run
}
