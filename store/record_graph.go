package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

// The order of the fields in this file is the store's format, as in record.go.

// maxGraphRecordBytes lets five records share a page, which leaves room for a run's index entries within 4 KB.
const maxGraphRecordBytes = 3200

// graph is what an engine with any number of stages adds to a job.
func (c *coder) graph(j *analyzer.Job) {
	base := analyzer.MillisOf(j.Finish)
	text(c, &j.Version, &j.OwnID)
	text(c, &j.Recorded)
	c.flags(&j.Stream)
	number(c, &j.StagesLeftOut)
	c.pool(&j.Pool)
	slice(c, &j.Operators, c.operator)

	vertexPrefix := "vertex" + strings.TrimPrefix(j.ID.String(), "dag") + "_"
	var previous analyzer.Stage
	slice(c, &j.Graph, func(stage *analyzer.Stage) {
		c.stage(stage, previous, vertexPrefix, base)
		previous = *stage
	})
	for i := range j.Failures {
		text(c, &j.Failures[i].Task)
	}
}

// hasGraphPart reports whether a job has anything for coder.graph to keep.
func hasGraphPart(j *analyzer.Job) bool {
	hasPool := j.Pool.Most > 0 || j.Pool.Cores > 0
	return len(j.Graph) > 0 || hasPool || j.Version != "" || j.OwnID != "" || j.Recorded != ""
}

func (c *coder) pool(p *analyzer.Pool) {
	number(c, &p.Most, &p.Lost, &p.Cores)
	number(c, &p.DriverPeakHeap, &p.PeakHeap, &p.PeakMemory)
	c.durations(&p.Held, &p.Busy, &p.Startup, &p.Alone)
}

func (c *coder) operator(o *analyzer.Operator) {
	text(c, &o.Kind)
	text(c, &o.Name)
	c.texts(&o.Stages)
	number(c, &o.Files, &o.Bytes, &o.Rows, &o.Folders)
	c.durations(&o.DriverTime, &o.TaskTime)
	c.flags(&o.NoKeys)
	slice(c, &o.Sides, func(side *analyzer.JoinSide) {
		number(c, &side.Bytes, &side.Rows, &side.Source)
		text(c, &side.Shuffler)
		c.durations(&side.WriteTime)
		c.flags(&side.MayBroadcast)
	})
}

// stage leaves out a name that the stage before it has too, as all of a Spark query's stages do, and the part
// of a vertex's id that is its DAG's.
func (c *coder) stage(s *analyzer.Stage, previous analyzer.Stage, vertexPrefix string, base analyzer.Millis) {
	sameName := s.Name == previous.Name
	nounOfName := s.Noun == s.Name+" task"
	isVertex := allStartWith(vertexPrefix, s.ID) && allStartWith(vertexPrefix, s.Parents...)
	c.flags(&sameName, &s.SQL, &s.Fixed, &nounOfName, &isVertex)
	if !sameName {
		text(c, &s.Name)
	} else if c.reading {
		s.Name = previous.Name
	}
	if !isVertex {
		vertexPrefix = ""
	}
	c.textAfter(vertexPrefix, &s.ID)
	if !nounOfName {
		text(c, &s.Noun)
	} else if c.reading {
		s.Noun = s.Name + " task"
	}
	text(c, &s.State)
	number(c, &s.Kind)
	slice(c, &s.Parents, func(parent *string) { c.textAfter(vertexPrefix, parent) })
	c.times(base, &s.Ready)
	optional(c, &s.Phase, func(p *analyzer.Phase) {
		c.phase(p, base)
		number(c, &p.Running, &p.Pending)
		c.plainCounters(&p.Counters)
	})
}

func allStartWith(prefix string, texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(text, prefix) })
}

// textAfter leaves out the start of a text, which the reader knows.
func (c *coder) textAfter(start string, value *string) {
	rest := strings.TrimPrefix(*value, start)
	text(c, &rest)
	if c.reading {
		*value = start + rest
	}
}

// fitGraph keeps as many of a job's stages and operators as the record has room for. It changes no list that the
// job shares with its copies.
func fitGraph(j *analyzer.Job) {
	whole := *j
	if whole.ID.DAG > 0 {
		whole = withUsefulCounters(whole)
	}
	byWeight := slices.Clone(whole.Graph)
	slices.SortStableFunc(byWeight, func(a, b analyzer.Stage) int { return cmp.Compare(weight(b), weight(a)) })

	// No more fit, however little is known of each.
	const mostStages = 40
	for count := min(len(byWeight), mostStages); count > 0; count-- {
		*j = withOnly(whole, byWeight[:count])
		if len(encodeWhole(j)) <= maxGraphRecordBytes {
			return
		}
	}
}

// withUsefulCounters leaves a query the counters that are in the vocabulary, and each file system's totals. Tez also
// counts every kind of operation on each file system, for each vertex, and those names alone could fill a record.
func withUsefulCounters(job analyzer.Job) analyzer.Job {
	useful := func(counters analyzer.Counters) analyzer.Counters {
		kept := maps.Clone(counters)
		maps.DeleteFunc(kept, func(name string, _ int64) bool {
			_, isKnown := wordPlaces[name]
			_, statistic, _ := strings.Cut(name, "_")
			return !isKnown && !slices.Contains(fileSystemTotals, statistic)
		})
		return kept
	}
	job.Counters = useful(job.Counters)
	job.Graph = slices.Clone(job.Graph)
	for i, stage := range job.Graph {
		if stage.Phase != nil {
			phase := *stage.Phase
			phase.Counters = useful(phase.Counters)
			job.Graph[i].Phase = &phase
		}
	}
	return job
}

// fileSystemTotals follow a file system's scheme in a counter's name.
var fileSystemTotals = []string{"BYTES_READ", "BYTES_WRITTEN", "READ_OPS", "LARGE_READ_OPS", "WRITE_OPS"}

// weight is how much it matters to keep a stage: most if it has failed or still runs, and else by its time.
func weight(stage analyzer.Stage) time.Duration {
	if stage.Phase == nil {
		return 0
	}
	if stage.State == analyzer.Running {
		return math.MaxInt64
	}
	took := stage.Finish.Sub(stage.Ready)
	if stage.Ready.IsZero() || stage.Finish.IsZero() {
		took = 0
	}
	if stage.State == analyzer.Failed {
		const aboveAnySuccess = 10_000 * time.Hour
		return took + aboveAnySuccess
	}
	return took
}

// withOnly returns a job with some of its stages, in their order, and with the operators that ran in those.
func withOnly(job analyzer.Job, stages []analyzer.Stage) analyzer.Job {
	kept := map[string]bool{}
	for _, stage := range stages {
		kept[stage.ID] = true
	}
	isLeftOut := func(id string) bool { return !kept[id] }

	var graph []analyzer.Stage
	for _, stage := range job.Graph {
		if kept[stage.ID] {
			stage.Parents = slices.DeleteFunc(slices.Clone(stage.Parents), isLeftOut)
			graph = append(graph, stage)
		}
	}
	var operators []analyzer.Operator
	for _, operator := range job.Operators {
		const mostForAStage = 2
		operator.Stages = slices.DeleteFunc(slices.Clone(operator.Stages), isLeftOut)
		if len(operator.Stages) > 0 && len(operators) < mostForAStage*len(stages) {
			operators = append(operators, operator)
		}
	}
	job.StagesLeftOut += len(job.Graph) - len(graph)
	job.Graph = graph
	job.Operators = operators
	return job
}
