package sparklog

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/units"
)

// log makes the job. The application is spent after it.
func (a *application) log() *Log {
	properties := a.environment.properties(a.tasks.settings)
	a.settleRunning()
	ran := a.stagesThatRan()

	job := &analyzer.Job{
		Engine:    analyzer.Spark,
		Version:   a.version,
		Name:      cmp.Or(a.name, properties["spark.app.name"], a.environment.late["spark.app.name"]),
		User:      cmp.Or(a.user, properties["user.name"]),
		Queue:     properties.Get("spark.yarn.queue"),
		AMAttempt: a.attempt,
		Stream:    a.stream,
		Submit:    a.submission(properties).Time(),
		Start:     a.start.Time(),
		Finish:    a.end.Time(),
		Pool:      a.executors.pool(properties),
		Counters:  a.counters(ran),
	}
	// A log that has lost its start may still have the id among a job's properties.
	appID := cmp.Or(a.id, properties["spark.app.id"], a.environment.late["spark.app.id"])
	job.ID, job.OwnID = identify(appID, job.Name, a.start)
	job.State, job.Diagnostics = a.result()
	job.Failures = a.failures.mostTelling(job.Diagnostics)
	job.Tag(properties.Get("spark.yarn.tags"))
	a.addGaps(job, ran)
	isWhole := a.started && a.ended && !a.lacksParts && !slices.ContainsFunc(ran, (*stage).lacksTasks)
	if isWhole {
		job.Input = a.input()
	}
	job.Graph = a.graph(ran)
	job.Operators = a.queries.Operators()
	a.accountForLeftOut(job)
	return &Log{Job: job, Properties: properties}
}

// identify gives a run outside YARN an id that is the same whenever its log is read, and that sorts by time.
func identify(appID, name string, start analyzer.Millis) (id analyzer.JobID, ownID string) {
	if id, ok := analyzer.ParseID(appID); ok && strings.HasPrefix(appID, "application_") {
		return id, ""
	}
	if appID == "" && start == 0 {
		return analyzer.JobID{}, ""
	}
	hash := crc32.ChecksumIEEE([]byte(cmp.Or(appID, name)))
	return analyzer.JobID{Epoch: max(int64(start), 1), Number: int(hash & math.MaxInt32), Local: true}, appID
}

// submission is known only where the driver waited in YARN's queue, and had not run before.
func (a *application) submission(properties analyzer.Properties) analyzer.Millis {
	submitted, _ := strconv.ParseInt(properties.Get("spark.app.submitTime"), 10, 64)
	if properties.Get(deployModeKey) != "cluster" || a.attempt > 1 || analyzer.Millis(submitted) > a.start {
		return 0
	}
	return analyzer.Millis(submitted)
}

// input counts records where the source tells no bytes, as a database does.
func (a *application) input() analyzer.Input {
	read := a.tasks.input
	if read.bytes == 0 && read.records > 0 {
		return analyzer.Input{Amount: read.records, Unit: analyzer.InputRecords}
	}
	return analyzer.Input{Amount: read.bytes, Unit: analyzer.InputBytes}
}

func (a *application) counters(ran []*stage) analyzer.Counters {
	sums := a.leftOut.sums
	millis := a.leftOut.millis
	for _, s := range ran {
		sums.add(&s.sums)
		millis[s.kind()] += s.allMillis
	}
	counters := sums.counters()
	for _, kind := range []analyzer.TaskKind{analyzer.Map, analyzer.Reduce} {
		counters[kind.Counter("MILLIS")] = millis[kind]
	}
	return counters
}

// accountForLeftOut gives the pool what Digest cannot find in the graph.
func (a *application) accountForLeftOut(job *analyzer.Job) {
	left := &a.leftOut
	if left.count == 0 {
		return
	}
	job.StagesLeftOut = left.count
	job.Pool.Busy = milliseconds(left.millis[analyzer.Map] + left.millis[analyzer.Reduce])
	job.Pool.Startup = milliseconds(span(a.start, left.idle.first))
	job.Pool.Alone = left.idle.until(cmp.Or(a.end, a.headway.time))
}

func (a *application) addGaps(job *analyzer.Job, ran []*stage) {
	if !a.started {
		job.AddGap("The event log lacks the application's start.")
	}
	if !a.ended {
		job.AddGap("The event log has no end, so the result is unknown: "+
			"the application still runs, or was killed, or its driver died.%s", a.whereItStops(ran))
	}
	if len(a.environment.spark) == 0 {
		job.AddGap("The event log lacks the application's settings.")
	}
	if a.duplicates > 0 {
		job.AddGap("The event log repeats %s; each was counted once.", units.Plural(int64(a.duplicates), "event"))
	}
	if a.executors.tooMany {
		job.AddGap("Only the first %d executors were counted.", maxExecutors)
	}
	if a.leftOut.count > 0 {
		job.AddGap("The smallest %d of %d stages are "+
			"counted only in the totals.", a.leftOut.count, a.leftOut.count+len(ran))
	}

	incomplete := 0
	sampled := false
	for _, s := range ran {
		lacksOwnEvents := !s.described || (s.completed && !s.submitted)
		if s.lacksTasks() || lacksOwnEvents {
			incomplete++
		}
		sampled = sampled || s.thinned > 0
	}
	if incomplete > 0 {
		job.AddGap("Events of %s are missing from the log, so figures may be too low. "+
			"Spark drops events when its driver is too busy.", units.Plural(int64(incomplete), "stage"))
	}
	if sampled {
		job.AddGap("Task times come from an even sample and the slowest tasks; counts and totals cover all tasks.")
	}
}

// whereItStops says what a log with no end was last doing, in a sentence with a space before it.
func (a *application) whereItStops(ran []*stage) string {
	if !a.started {
		return ""
	}
	elapsed := units.Duration(milliseconds(span(a.start, a.headway.time)))
	for _, s := range ran {
		// Attempts that are running were listed last, in the order of their launch.
		at := slices.IndexFunc(s.attempts, func(held attempt) bool { return held.state == analyzer.Running })
		if at < 0 {
			continue
		}
		oldest := s.attempts[at]
		return fmt.Sprintf(" It stops %s after the start, with %d of stage %s's %d tasks done "+
			"and task %d running on %s.", elapsed, s.done, s.stageKey, s.total, oldest.index, oldest.executor.Host)
	}
	return fmt.Sprintf(" It stops %s after the start, with no task running.", elapsed)
}
