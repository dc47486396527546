package tezlog

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sqlshape"
)

// layout is a plan's edges, by the names of their vertices.
type layout struct {
	plan    *plan
	in, out map[string][]edge
	query   sqlshape.Query
}

func newLayout(p *plan, query string) layout {
	l := layout{plan: p, in: map[string][]edge{}, out: map[string][]edge{}, query: sqlshape.Parse(query)}
	for _, e := range p.edges {
		l.in[e.to] = append(l.in[e.to], e)
		l.out[e.from] = append(l.out[e.from], e)
	}
	return l
}

// graph has a stage for each vertex that ran, parents first.
func (d *dag) graph(query string) []analyzer.Stage {
	l := newLayout(cmp.Or(d.plan, &plan{}), query)
	isHive := d.tool() == analyzer.Hive
	var graph []analyzer.Stage
	placed := map[string]int{} // by name
	for _, v := range l.parentsFirst(d.sortedVertices()) {
		if !d.ran(v) {
			continue
		}
		name := cmp.Or(v.name, fmt.Sprintf("vertex %d", v.number))
		stage := analyzer.Stage{
			ID:    vertexID(d.id, v.number),
			Name:  name,
			Noun:  name + " task",
			Kind:  l.kind(v),
			State: d.stateOf(v),
			SQL:   isHive,
		}
		ready := cmp.Or(d.start, d.submit)
		for _, e := range l.in[v.name] {
			at, ran := placed[e.from]
			if !ran || slices.Contains(stage.Parents, graph[at].ID) {
				continue
			}
			stage.Parents = append(stage.Parents, graph[at].ID)
			ready = max(ready, analyzer.MillisOf(graph[at].Finish))
		}
		stage.Phase = d.phase(v, stage, ready)
		stage.Fixed = l.fixed(v, stage, isHive)
		placed[v.name] = len(graph)
		graph = append(graph, stage)
	}
	return graph
}

// ran leaves out a vertex that was killed while it still waited for others. One that failed to start is kept.
func (d *dag) ran(v *vertex) bool {
	if !d.state.Ended() || v.state == analyzer.Succeeded || v.state == analyzer.Failed {
		return v.seen()
	}
	for _, a := range v.attempts {
		if a.start > 0 {
			return true
		}
	}
	return v.stats.firstStart > 0
}

func (d *dag) stateOf(v *vertex) analyzer.State {
	switch {
	case v.state != "":
		return v.state
	case d.state == analyzer.Succeeded:
		return analyzer.Succeeded
	case d.state.Ended():
		return analyzer.Killed
	case len(v.attempts) == 0:
		return analyzer.Waiting
	}
	return analyzer.Running
}

// parentsFirst keeps the order of the vertices as far as it can. A damaged plan may have a cycle.
func (l layout) parentsFirst(vertices []*vertex) []*vertex {
	byName := map[string]*vertex{}
	for _, v := range vertices {
		byName[v.name] = v
	}
	var ordered []*vertex
	visited := map[*vertex]bool{}
	var visit func(v *vertex)
	visit = func(v *vertex) {
		if v == nil || visited[v] {
			return
		}
		visited[v] = true
		for _, e := range l.in[v.name] {
			visit(byName[e.from])
		}
		ordered = append(ordered, v)
	}
	for _, v := range vertices {
		visit(v)
	}
	return ordered
}

// kind goes by the plan or, without one, by Hive's names and by what the vertex read.
func (l layout) kind(v *vertex) analyzer.TaskKind {
	if planned, known := l.plan.vertices[v.name]; known {
		if planned.readsInput || len(l.in[v.name]) == 0 {
			return analyzer.Map
		}
		return analyzer.Reduce
	}
	counters := v.totals()
	switch {
	case strings.HasPrefix(v.name, "Map "):
		return analyzer.Map
	case strings.HasPrefix(v.name, "Reducer "), counters["REDUCE_INPUT_RECORDS"] > 0:
		return analyzer.Reduce
	}
	return analyzer.Map
}

// fixed reports whether no setting changes a stage's number of tasks. The history does not say so outright.
func (l layout) fixed(v *vertex, stage analyzer.Stage, isHive bool) bool {
	in := l.in[v.name]
	out := l.out[v.name]
	if slices.ContainsFunc(in, func(e edge) bool { return e.movement == "ONE_TO_ONE" }) {
		return true
	}
	if !isHive || stage.Kind != analyzer.Reduce || stage.Total != 1 || len(in) == 0 {
		return false
	}
	isSorted := func(e edge) bool { return e.sorted }
	// Hive does not sort rows that have no key, and sends them all to one reducer. A hash join has two inputs.
	hasNoKey := len(in) == 1 && !in[0].sorted
	// What may follow the query's last step gathers the statistics of the table that it wrote.
	givesResult := l.plan.vertices[v.name].writesOutput || !slices.ContainsFunc(out, isSorted)
	sortsResult := l.query.SortsResult && givesResult
	aggregatesAll := l.query.AggregatesAll && len(out) == 0
	return hasNoKey || sortsResult || aggregatesAll
}
