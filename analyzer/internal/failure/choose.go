package failure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/errtree"
)

// WantsLog reports whether something in a job has failed, and its error text does not hold the cause.
func WantsLog(job *analyzer.Job) bool {
	reported, found := Catalogue{}.reported(withoutOutlived(job))
	if !found {
		return job.State == analyzer.Failed
	}
	return !reported.endsInKill(job) && reported.wantsLog()
}

func (c clue) wantsLog() bool {
	return c.weight <= symptom || (c.record == unknownRecord && !c.traced)
}

// endsInKill reports whether the job was told to stop, so that its errors are beside the point.
func (c clue) endsInKill(job *analyzer.Job) bool {
	if c.record == nil {
		return job.State == analyzer.Killed
	}
	return c.record.ID == Killed || (job.State == analyzer.Killed && !c.record.Kills)
}

// choose returns the clue that explains most. It reports false for a job in which nothing has failed.
func (c Catalogue) choose(job *analyzer.Job) (clue, bool) {
	job = withoutOutlived(job)
	best, found := c.reported(job)
	if !found && job.State != analyzer.Failed && job.State != analyzer.Killed {
		return clue{}, false // the logs of a stuck task are no failure
	}
	if best.wantsLog() && !best.endsInKill(job) {
		best = c.withLogs(best, job)
	}
	return best, true
}

// reported chooses among the texts that Hadoop gave. The task that ended the job speaks first, unless all that it
// says is that it suffered from something else.
func (c Catalogue) reported(job *analyzer.Job) (clue, bool) {
	if hasSparkStages(job) {
		return c.reportedByStages(job)
	}
	own, others := sourcesOf(job)
	if len(own) == 0 {
		return c.weightiest(others), len(others) > 0
	}
	best := c.weightiest(own)
	switch {
	case best.weight <= vague:
		if other := c.weightiest(others); other.weight > best.weight {
			return other, true
		}
	case best.record.SecondHand:
		// A bug in another task's code does not lose a node or silence this task, but a full disk may.
		if other := c.weightiest(others); other.weight == explained && other.record != userCodeRecord {
			return other, true
		}
	}
	return best, true
}

// sourcesOf sets the texts of the task that ended the job, and the job's own, apart from those of other tasks.
func sourcesOf(job *analyzer.Job) (own, others []source) {
	fatal, hasFatal := analyzer.FindTask(job.Diagnostics)
	condensed := false
	for _, attempt := range job.Failures {
		task, hasTask := analyzer.FindTask(attempt.ID)
		isAnotherTask := hasFatal && hasTask && (task.Kind != fatal.Kind || task.Index != fatal.Index)
		if isAnotherTask && !isNote(attempt.Error) {
			others = append(others, sourceOf(job, attempt))
		} else {
			own = append(own, sourceOf(job, attempt))
		}
		condensed = condensed || isNote(attempt.Error)
	}
	// A live or successful job's diagnostics are the scheduler's remarks. A condensed job's were weighed when whole.
	mayExplain := !job.State.Live() && job.State != analyzer.Succeeded && !condensed
	if job.Diagnostics != "" && mayExplain {
		from := sourceOf(job, analyzer.FailedAttempt{Error: job.Diagnostics})
		from.isDiagnostics = true
		own = append(own, from)
	}
	return own, others
}

func sourceOf(job *analyzer.Job, attempt analyzer.FailedAttempt) source {
	return source{
		FailedAttempt: attempt,
		engine:        job.Engine,
		hasStages:     hasSparkStages(job),
		diagnostics:   job.Diagnostics,
	}
}

// weightiest returns the first of the clues that weigh most.
func (c Catalogue) weightiest(sources []source) clue {
	var best clue
	for i, from := range sources {
		isRepeat := slices.ContainsFunc(sources[:i], func(earlier source) bool { return earlier.Error == from.Error })
		if isRepeat {
			continue
		}
		if found := c.read(from); i == 0 || found.outweighs(best) {
			best = found
		}
		// A site's own cause may yet be in a later text, and so may a lack of memory.
		isFinal := best.weight == explained && !best.mayFollowMemory
		if isFinal && (len(c.site) == 0 || best.record.site) {
			break
		}
	}
	return best
}

func (c clue) outweighs(other clue) bool {
	if c.outOfMemory && other.mayFollowMemory {
		return true
	}
	if c.weight != other.weight || c.weight == nothing {
		return c.weight > other.weight
	}
	if c.record.site != other.record.site {
		return c.record.site
	}
	// When neither says why, the job's diagnostics at least name the task, which a client's last word does not.
	otherIsClientsLastWord := other.record == closingRecord && other.attempt.ID == ""
	if c.weight == vague && c.inDiagnostics && otherIsClientsLastWord {
		return true
	}
	// A sentence that hjob does not know may be anything. An exception, or a record, is at least an error.
	return other.isBareSentence() && !c.isBareSentence()
}

func (c clue) isBareSentence() bool { return c.record == unknownRecord && !c.typed }

// withLogs returns what the containers' logs say, if that is more than Hadoop reported.
func (c Catalogue) withLogs(reported clue, job *analyzer.Job) clue {
	best := reported
	for _, log := range job.Logs {
		from := sourceOf(job, analyzer.FailedAttempt{
			ID:        log.Attempt,
			Host:      log.Host,
			Container: log.Container,
			Error:     log.Text,
		})
		from.log = true
		from.master = log.Master
		found := c.read(from)
		if !found.improvesOn(best) {
			continue
		}
		if log.Container == reported.attempt.Container {
			found.attempt.ID = cmp.Or(found.attempt.ID, reported.attempt.ID)
			found.attempt.Host = cmp.Or(found.attempt.Host, reported.attempt.Host)
		}
		found.log = errtree.Excerpt(log.Text, logLines)
		best = found
	}
	if best.log == nil && best.weight <= symptom {
		best.log = lastWords(job.Logs)
	}
	return best
}

// improvesOn is for a clue from a log, which is full of errors that did no harm.
func (c clue) improvesOn(best clue) bool {
	if c.weight <= symptom || c.isBareSentence() {
		return c.weight > best.weight && best.weight <= vague
	}
	addsStack := c.weight == best.weight && best.record == unknownRecord && c.traced && !best.traced
	return c.outweighs(best) || addsStack
}

// lastWords returns the end of the first standard error that is not empty. A script's complaint is there, in no
// form that could be known for an error.
func lastWords(logs []analyzer.Log) []string {
	for _, log := range logs {
		if log.File == "stderr" && strings.TrimSpace(log.Text) != "" {
			return errtree.Excerpt(log.Text, logLines)
		}
	}
	return nil
}
