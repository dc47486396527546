package tezlog

import (
	"cmp"
	"maps"
	"net/url"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
)

// add takes an entity in. One of another type, or with an id that is not Tez's, is passed over.
func (h *History) add(e *entity) error {
	switch e.kind {
	case applicationType:
		if id, ok := parseApplication(e.id); ok {
			h.addSession(id.job, e)
		}
	case dagType, dagExtraType:
		if id, ok := parseDAG(e.id); ok {
			h.addDAG(h.dag(id), e)
		}
	case vertexType:
		if id, ok := parseVertex(e.id); ok {
			h.addVertex(h.vertex(id), e)
		}
	case attemptType:
		if id, ok := parseAttempt(e.id); ok {
			h.addAttempt(id, e)
		}
	case hiveQueryType:
		h.addHiveQuery(e)
	}
	tooMany := len(h.sessions) > maxSessions || len(h.dags) > maxDAGs || h.vertexCount > maxVertices
	if tooMany || h.textBytes > maxTextBytes {
		return errTooMany
	}
	return nil
}

// noteDamage blames a record that cannot be read on the DAG that was being written: a session runs one at a time.
func (h *History) noteDamage() {
	if h.latest != nil && !h.latest.state.Ended() {
		h.latest.damaged++
	}
}

func (h *History) intern(name string) string {
	const mostNames = 200_000
	if held, known := h.names[name]; known {
		return held
	}
	if len(h.names) < mostNames {
		h.names[name] = name
	}
	return name
}

func (h *History) dag(id ref) *dag {
	d := h.dags[id.job]
	if d == nil {
		d = &dag{id: id.job, vertices: map[int32]*vertex{}}
		h.dags[id.job] = d
	}
	h.latest = d
	return d
}

func (h *History) vertex(id ref) *vertex {
	d := h.dag(id)
	v := d.vertices[id.vertex]
	if v == nil {
		v = &vertex{number: id.vertex}
		d.vertices[id.vertex] = v
		h.vertexCount++
	}
	return v
}

func (h *History) addSession(id analyzer.JobID, e *entity) {
	s := h.sessions[id]
	if s == nil {
		s = &session{}
		h.sessions[id] = s
	}
	s.user = cmp.Or(e.user, s.user)
	s.version = cmp.Or(e.version, s.version)
	if len(e.properties) > 0 {
		s.openedBy = e.properties["hive.query.id"]
		maps.DeleteFunc(e.properties, func(key, _ string) bool { return describesOneQuery(key) })
		h.textBytes += sizeOf(e.properties) - sizeOf(s.properties)
		s.properties = e.properties
	}
}

// describesOneQuery recognizes what a session's settings have from the query that happened to open it.
func describesOneQuery(key string) bool {
	switch key {
	case "hive.query.string", "hive.query.id", "hive.query.name", "mapreduce.job.name", "mapred.job.name":
		return true
	}
	return strings.HasPrefix(key, "mapreduce.workflow.")
}

func (h *History) addHiveQuery(e *entity) {
	saysNothing := e.query == "" && len(e.properties) == 0
	if e.id == "" || saysNothing {
		return
	}
	const overhead = 200 // about the bytes that holding a query takes, beside its text
	h.textBytes += int64(len(e.query)+overhead) + sizeOf(e.properties)
	h.queries[e.id] = &hiveQuery{text: e.query, user: e.requestUser, properties: e.properties}
}

func (h *History) addCourse(c *course, e *entity) {
	c.name = cmp.Or(e.name, c.name)
	c.start = cmp.Or(e.start, c.start)
	c.finish = cmp.Or(e.finish, c.finish)
	if e.state.Ended() {
		c.state = e.state
	}
	if e.diagnostics != "" {
		h.textBytes += int64(len(e.diagnostics) - len(c.diagnostics))
		c.diagnostics = e.diagnostics
	}
	if len(e.counters) > 0 {
		c.counters = make(analyzer.Counters, len(e.counters))
		for name, value := range e.counters {
			c.counters[h.intern(name)] = value
		}
	}
}

func (h *History) addDAG(d *dag, e *entity) {
	h.addCourse(&d.course, e)
	d.submit = cmp.Or(d.submit, e.submit)
	d.user = cmp.Or(e.user, d.user)
	d.queue = cmp.Or(e.queue, d.queue)
	d.callerID = cmp.Or(e.callerID, d.callerID)
	d.callerType = cmp.Or(e.callerType, d.callerType)
	d.amAttempt = max(e.amAttempt, d.amAttempt)
	if e.plan != nil && d.plan == nil {
		d.plan = e.plan
		d.name = cmp.Or(d.name, e.plan.name)
		d.callerID = cmp.Or(d.callerID, e.plan.callerID)
		d.callerType = cmp.Or(d.callerType, e.plan.callerType)
		h.textBytes += e.plan.size()
	}
	for name, text := range e.vertexIDs {
		if id, ok := parseVertex(text); ok && id.job == d.id {
			h.vertex(id).name = name
		}
	}
}

func (h *History) addVertex(v *vertex, e *entity) {
	h.addCourse(&v.course, e)
	v.processor = cmp.Or(h.intern(e.processor), v.processor)
	switch {
	case e.lastTasks.known:
		v.tasks = e.lastTasks
	case e.tasks.known && !v.tasks.known:
		// What a vertex was initialized with can be written after its parallelism has changed.
		v.tasks = e.tasks
	}
	if e.tally.succeeded.known {
		v.tally = e.tally
	}
	if e.stats.known {
		v.stats = e.stats
	}
	if v.state.Ended() && len(v.counters) > 0 {
		v.sums = nil
	}
}

func (h *History) addAttempt(id ref, e *entity) {
	v := h.vertex(id)
	key := attemptKey{task: id.task, number: id.attempt}
	a := v.attempts[key]
	if a == nil {
		if h.attemptCount >= 2*h.attemptLimit {
			return
		}
		if v.attempts == nil {
			v.attempts = map[attemptKey]*attempt{}
		}
		a = &attempt{state: analyzer.Running}
		v.attempts[key] = a
		h.attemptCount++
	}
	a.start = cmp.Or(a.start, e.start)
	a.host = cmp.Or(a.host, h.intern(hostOf(e.node)))
	a.container = cmp.Or(a.container, h.intern(e.container))

	// An attempt that succeeded ends a second time if its output is lost.
	lostItsOutput := a.state == analyzer.Succeeded && e.state != analyzer.Succeeded
	isNews := e.state.Ended() && (a.state == analyzer.Running || lostItsOutput)
	if !isNews {
		return
	}
	a.state = e.state
	a.finish = cmp.Or(a.finish, e.finish)
	switch a.state {
	case analyzer.Failed:
		h.addFailure(h.latest, failure{vertex: v, key: key, text: cmp.Or(e.diagnostics, e.endCause)})
	case analyzer.Succeeded:
		v.measure(a, e.counters)
		took := span(a.start, a.finish)
		if h.attemptCount > h.attemptLimit && took <= v.longest {
			delete(v.attempts, key)
			v.dropped++
			h.attemptCount--
		}
		v.longest = max(v.longest, took)
	}
}

func (v *vertex) measure(a *attempt, counters analyzer.Counters) {
	if len(counters) == 0 {
		return
	}
	a.measured = true
	a.asMap, a.asReducer = workOf(counters)
	a.shuffled = counters["SHUFFLE_PHASE_TIME"]
	a.merged = counters["MERGE_PHASE_TIME"]
	if len(v.counters) > 0 {
		return
	}
	if v.sums == nil {
		v.sums = analyzer.Counters{}
	}
	const mostSums = 1_000
	if len(v.sums) < mostSums {
		addAll(v.sums, counters)
	}
}

func hostOf(node string) string {
	return (&url.URL{Host: node}).Hostname()
}
