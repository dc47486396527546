package tezlog

import (
	"cmp"
	"maps"
	"regexp"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/sqlshape"
	"github.com/hjob-project/hjob/analyzer/units"
)

func (h *History) log(d *dag) *Log {
	s := cmp.Or(h.sessions[d.id.Session()], &session{})
	planned := cmp.Or(d.plan, &plan{})
	job := &analyzer.Job{
		ID:          d.id,
		Engine:      analyzer.Tez,
		Tool:        d.tool(),
		Version:     s.version,
		User:        cmp.Or(d.user, s.user),
		State:       cmp.Or(d.state, analyzer.Running),
		Submit:      d.submit.Time(),
		Start:       cmp.Or(d.start, d.submit).Time(),
		Finish:      d.finish.Time(),
		Diagnostics: d.whyItEnded(),
	}
	job.AMAttempt, _ = strconv.Atoi(d.amAttempt[strings.LastIndexByte(d.amAttempt, '_')+1:])

	properties := h.Properties(d.id)
	maps.Copy(properties, planned.properties)
	if job.Tool == analyzer.Hive {
		h.describeQuery(d, job, properties)
	} else {
		job.Name = d.name
	}
	job.Queue = cmp.Or(d.queue, properties.Get("tez.queue.name"))
	job.Tag(properties.Get("tez.application.tags"))

	job.Graph = d.graph(properties["hive.query.string"])
	job.Counters = d.totals(job.Graph)
	job.Failures = d.mostTelling(job.Diagnostics)
	d.addGaps(job)
	return &Log{Job: job, Properties: properties}
}

// whyItEnded falls back on a failed vertex, which a history that was cut can still have.
func (d *dag) whyItEnded() string {
	if d.diagnostics != "" || d.state == analyzer.Succeeded {
		return d.diagnostics
	}
	for _, v := range d.sortedVertices() {
		if v.state == analyzer.Failed {
			return v.diagnostics
		}
	}
	return ""
}

var (
	// queryName is what Hive 1 and 2 call a DAG unless the job has a name: the query's id, and perhaps a number.
	queryName = regexp.MustCompile(`^(\S+_\d{14}_[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?::\d+)?$`)
	hiveStage = regexp.MustCompile(`\((Stage-\d+)\)$`)
	// schedulersName is a name that Airflow or Oozie gave the job, which Hive hands on to the DAG.
	schedulersName = regexp.MustCompile(`^(?:Airflow HiveOperator task for |oozie:action:)`)
)

func (d *dag) tool() analyzer.Tool {
	planned := cmp.Or(d.plan, &plan{})
	marks := []string{d.callerType, planned.context}
	for _, v := range d.vertices {
		marks = append(marks, v.processor)
	}
	for _, v := range planned.vertices {
		marks = append(marks, v.processor)
	}
	said := strings.ToLower(" " + strings.Join(marks, " "))
	has := func(mark string) bool { return strings.Contains(said, mark) }
	switch {
	case has(" hive"), has(" org.apache.hadoop.hive."), hiveStage.MatchString(d.name), queryName.MatchString(d.name):
		return analyzer.Hive
	case has(" pig"), has(" org.apache.pig."), strings.HasPrefix(d.name, "PigLatin:"):
		return analyzer.Pig
	}
	return ""
}

// describeQuery adds a Hive query's id and owner to its job, and its text and own settings to its properties.
func (h *History) describeQuery(d *dag, job *analyzer.Job, properties analyzer.Properties) {
	queryID, caller := d.hiveCaller()
	hooked := cmp.Or(h.queries[queryID], &hiveQuery{})
	maps.Copy(properties, hooked.properties)
	delete(properties, "mapreduce.job.name")

	planned := cmp.Or(d.plan, &plan{})
	s := cmp.Or(h.sessions[d.id.Session()], &session{})
	openedSession := queryID != "" && queryID == s.openedBy
	hasOwnSettings := openedSession || len(hooked.properties) > 0 || len(planned.properties) > 0
	if len(s.properties) > 0 && !hasOwnSettings {
		job.AddGap("The settings are those that the session opened with; Tez does not record a later SET.")
	}

	job.QueryID = queryID
	job.RunFor(hooked.user)
	job.RunFor(caller)
	job.Name, job.NameCut = d.hiveName()
	properties["hive.query.id"] = queryID
	properties["hive.query.string"] = cmp.Or(planned.description, hooked.text, properties["hive.query.string"])
	properties["mapreduce.workflow.node.name"] = d.hiveStage()
}

// hiveCaller returns the query's id and, from Hive 4, who ran it.
func (d *dag) hiveCaller() (queryID, user string) {
	queryID, user, _ = strings.Cut(d.callerID, "_User:")
	if queryID != "" {
		return queryID, user
	}
	if match := queryName.FindStringSubmatch(d.name); match != nil {
		return match[1], ""
	}
	if d.plan != nil {
		return d.plan.properties["hive.query.id"], ""
	}
	return "", ""
}

// hiveName is the scheduler's name for the query, or else what can be told of its shape without its text.
// The DAG's own name is the query's start and end, literals and all.
func (d *dag) hiveName() (name string, isCut bool) {
	if schedulersName.MatchString(d.name) {
		return d.name, false
	}
	// What follows the dots may start inside a literal.
	start, _, _ := strings.Cut(hiveStage.ReplaceAllString(d.name, ""), "...")
	shape := sqlshape.Parse(start).Shape
	if shape == "" || queryName.MatchString(d.name) {
		return "Hive query", true
	}
	return shape + "…", true
}

// hiveStage tells apart the DAGs of one query. Hive 1 and 2 do not name the stage, but a second DAG of
// theirs nearly always merges the first one's files.
func (d *dag) hiveStage() string {
	if match := hiveStage.FindStringSubmatch(d.name); match != nil {
		return match[1]
	}
	if _, merges := cmp.Or(d.plan, &plan{}).vertices["File Merge"]; merges {
		return "merge"
	}
	return ""
}

// totals are the DAG's own counters, with Hadoop's names summed from the stages where those are all known.
func (d *dag) totals(graph []analyzer.Stage) analyzer.Counters {
	sums := analyzer.Counters{}
	for _, stage := range graph {
		addAll(sums, stage.Counters)
	}
	if len(d.counters) == 0 {
		if d.lacksVertices() && d.state.Ended() {
			return analyzer.Counters{} // a part would pass for the whole
		}
		return sums
	}
	totals := maps.Clone(d.counters)
	fillZeros(totals)
	if d.lacksVertices() {
		Translate(totals, analyzer.Map)
		return totals
	}
	maps.Copy(sums, totals)
	return sums
}

// seen reports whether more is known of a vertex than its name.
func (v *vertex) seen() bool {
	return v.start > 0 || v.state != "" || v.tasks.known || len(v.attempts) > 0
}

func (d *dag) unseenVertices() int {
	seen := 0
	for _, v := range d.vertices {
		if v.seen() {
			seen++
		}
	}
	return max(len(d.vertices), len(cmp.Or(d.plan, &plan{}).vertices)) - seen
}

func (d *dag) lacksVertices() bool { return len(d.vertices) == 0 || d.unseenVertices() > 0 }

func (d *dag) addGaps(job *analyzer.Job) {
	if d.damaged > 0 {
		job.AddGap("%s of the history could not be read, so figures may be too low.",
			units.Plural(int64(d.damaged), "damaged record"))
	}
	if d.plan == nil {
		job.AddGap("The DAG's plan was not read, so its query and the order of its vertices are unknown.")
	}
	if d.state.Ended() && d.start > 0 && d.lacksVertices() {
		job.AddGap("Not all of the DAG's vertices were read.")
	}
	if d.state == analyzer.Succeeded {
		job.StagesLeftOut = d.unseenVertices()
	}
	var read, all int
	for _, stage := range job.Graph {
		read += successes(stage.Tasks)
		all += stage.Completed
	}
	switch {
	case read >= all:
	case read == 0:
		job.AddGap("No task was read: task times come from each vertex's shortest, mean and longest.")
	default:
		job.AddGap("Only %d of %d finished tasks were read; counts and totals cover all of them.", read, all)
	}
}
