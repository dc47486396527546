package console

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

var (
	cutID     = regexp.MustCompile(`\d_\d{1,3}$`)
	attemptID = regexp.MustCompile(`attempt_\w+_[mr]_\d+_\d+`)

	applicationNumbers = regexp.MustCompile(`(?:application|appattempt|container(?:_e\d+)?|vertex|dag)_(\d+_\d{4,})`)
)

// jobsWithoutRuns reads text that follows no job's course: an error, or else a mention of jobs.
func (t *transcript) jobsWithoutRuns(text string) []*analyzer.Job {
	text = withoutCutID(text)
	// A single word may be a job's name, unless it has a package.
	isName := !strings.ContainsAny(strings.TrimSpace(text), " \n.")
	report := errtree.Parse(text)
	hasError := report.Root() != nil || len(report.Others) > 0
	if hasError && !isName {
		return []*analyzer.Job{t.bareError(text, report)}
	}
	// Only a MapReduce job is known by a job id.
	var engine analyzer.Engine
	if strings.Contains(strings.ToLower(text), "job_") {
		engine = analyzer.MapReduce
	}
	var jobs []*analyzer.Job
	sessions := map[analyzer.JobID]bool{}
	for _, id := range mentions(text) {
		job := &analyzer.Job{ID: id, Engine: engine}
		if id.DAG > 0 {
			job.Engine = analyzer.Tez
			sessions[id.Session()] = true
		}
		jobs = append(jobs, job)
	}
	// Text that names a session and one of its DAGs is about that DAG.
	return slices.DeleteFunc(jobs, func(job *analyzer.Job) bool { return sessions[job.ID] })
}

// withoutCutID drops a short job number from the end of a log.
// People type one like that, but in a log it has been cut.
func withoutCutID(text string) string {
	isLog := strings.Contains(text, "\n")
	if !isLog {
		return text
	}
	return strings.TrimSuffix(text, cutID.FindString(scan.LastBytes(text, len("0_000"))))
}

// bareError makes a job of text that holds errors but follows no job. The text is its one failure, whole.
func (t *transcript) bareError(text string, report errtree.Report) *analyzer.Job {
	j := &analyzer.Job{
		State:  analyzer.Failed,
		Hadoop: t.hadoop,
		Engine: engineOf(text),
	}
	j.Tool = cmp.Or(t.next.tool, t.tool, toolOf(text, j.Engine))

	messages := messagesOf(report)
	j.ID = cmp.Or(idIn(messages, j.Engine), idIn(text, j.Engine))
	if j.Engine == analyzer.Tez {
		if dag, found := dagIn(text, j.ID); found {
			j.ID = dag
		}
		j.QueryID, _ = analyzer.FindQueryID(t.hive.id)
	}
	if failure, counts := settleBareState(j, text, report); counts {
		j.Failures = []analyzer.FailedAttempt{bareFailure(j, failure, messages)}
	}
	return j
}

// messagesOf joins the messages of a report's chain. An id in those is a better clue than one elsewhere in the text.
func messagesOf(report errtree.Report) string {
	var messages strings.Builder
	for _, e := range report.Chain {
		messages.WriteString(e.Message + "\n")
	}
	return messages.String()
}

// settleBareState takes Failed back where the text does not bear it out.
// It returns the part of the text that is the job's failure, and whether there is one that counts.
func settleBareState(j *analyzer.Job, text string, report errtree.Report) (failure string, counts bool) {
	const oftenOutlived = "The text has only an error that programs often outlive, and does not say how the job ended."

	hasRoot := report.Root() != nil
	masterSucceeded := strings.Contains(text, "Final app status: SUCCEEDED")
	until, hasFailedJob := untilFailedJob(text)
	// A later job's end makes the error of Spark's failed job look harmless, so the text is cut before it.
	hidesFailedJob := hasFailedJob && !hasRoot
	failure = text
	if hidesFailedJob {
		failure = until
	}

	switch {
	case lastSparkJobFailed(text):
		// The job stays failed, whatever its master recorded.
	case hidesFailedJob && !masterSucceeded:
		j.State = ""
		j.AddGap(failedThenFinished)
	case report.Standing < errtree.Fatal && masterSucceeded:
		j.State = analyzer.Succeeded
		return "", false
	case !hasRoot && report.WentOn:
		j.State = ""
		if !noteCleanStop(j, text) {
			j.AddGap("The program went on after the errors in the text, which does not say how it ended.")
		}
		return "", false
	case !hasRoot:
		passages, _ := errtree.Passages(text)
		failure = passages[0]
		j.State = ""
		j.AddGap(oftenOutlived)
	case report.Standing == errtree.Retried, report.Standing == errtree.Warning:
		j.State = ""
		j.AddGap(oftenOutlived)
	}
	return failure, true
}

// bareFailure finds the container and the attempt that an error is about.
func bareFailure(j *analyzer.Job, text, messages string) analyzer.FailedAttempt {
	failure := analyzer.FailedAttempt{
		Container: cmp.Or(containerID.FindString(messages), soleContainer(text)),
		Error:     text,
	}
	attempt := cmp.Or(attemptID.FindString(messages), firstMatch(text, "attempt_", attemptID))
	if task, ok := analyzer.FindTask(attempt); ok && j.Engine == analyzer.MapReduce {
		failure.ID = j.ID.Attempt(task.Kind, task.Index, task.Attempt)
	}
	return failure
}

// soleContainer returns the container that text names, unless it names several.
func soleContainer(text string) string {
	first := firstMatch(text, "container_", containerID)
	if first == "" {
		return ""
	}
	// The ids of one cluster's containers all start alike, so counting that start counts them all.
	sharedStart := first[:len("container_1")]
	if strings.Count(text, first) < strings.Count(text, sharedStart) {
		return ""
	}
	return first
}

// firstMatch saves a pattern from searching text that lacks its first word.
func firstMatch(text, word string, pattern *regexp.Regexp) string {
	at := strings.Index(text, word)
	if at < 0 {
		return ""
	}
	return pattern.FindString(text[at:])
}

// idIn returns the first application that text names. Spark and Tez make up ids of MapReduce's
// form for the libraries that they borrow from it, so for them only YARN's own count, and Tez's.
func idIn(text string, engine analyzer.Engine) analyzer.JobID {
	if engine == analyzer.Spark || engine == analyzer.Tez {
		if numbers := applicationNumbers.FindStringSubmatch(text); numbers != nil {
			id, _ := analyzer.ParseID("application_" + numbers[1])
			return id
		}
		return analyzer.JobID{}
	}
	if ids := mentions(text); len(ids) > 0 {
		return ids[0]
	}
	return analyzer.JobID{}
}

// mentions returns the first jobs that text names.
func mentions(text string) []analyzer.JobID {
	const maxMentions = 1000
	var ids []analyzer.JobID
	for word := range strings.FieldsSeq(text) {
		// Searching only likely words keeps a large file quick to refuse.
		mayHoldID := strings.Count(word, "_") >= 2 && strings.ContainsAny(word, "0123456789")
		if !mayHoldID {
			continue
		}
		for _, id := range analyzer.FindIDs(word) {
			if len(ids) == maxMentions {
				return ids
			}
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}
