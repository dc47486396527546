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

// How a Spark application ended. Its driver stops in the same orderly way after a failure as after success, and in
// client mode YARN then records success too.

const (
	sparkStopped = "Successfully stopped SparkContext"
	// The program may have got over the failure, or only have tidied up after it.
	failedThenFinished = "One of Spark's jobs failed and a later one finished, " +
		"and the output does not show the program's own exit code."
)

// Its groups are the number of a job that starts, the number of one that ends, and how that ended.
var sparkJobNews = regexp.MustCompile(`DAGScheduler: (?:Got job (\d{1,9})|Job (\d{1,9}) (finished|failed):)`)

// lastSparkJobFailed reports whether the job that started last failed.
func lastSparkJobFailed(printed string) bool {
	last := -1
	failed := false
	for _, news := range sparkJobNews.FindAllStringSubmatch(printed, -1) {
		job := number(cmp.Or(news[1], news[2]))
		if job >= last {
			last = job
			failed = news[3] == "failed"
		}
	}
	return failed
}

// untilFailedJob cuts output after the last job that failed, where a later job's end does not hide its error.
// It reports false if none failed.
func untilFailedJob(printed string) (string, bool) {
	for _, news := range slices.Backward(sparkJobNews.FindAllStringIndex(printed, -1)) {
		if until := printed[:news[1]]; strings.HasSuffix(until, "failed:") {
			return until, true
		}
	}
	return printed, false
}

// noteSparksFailure fails an application that has ended, if its last job failed or its driver died.
func noteSparksFailure(j *analyzer.Job, printed string) {
	recordedSuccess := j.State == analyzer.Succeeded
	stopped := j.State == "" && strings.Contains(printed, sparkStopped)
	if j.Engine != analyzer.Spark || (!recordedSuccess && !stopped) {
		return
	}
	mayHideDriversDeath := recordedSuccess && scan.ContainsAny(printed, driverSigns)
	driverDied := mayHideDriversDeath && errtree.Parse(printed).Standing == errtree.Fatal
	if lastSparkJobFailed(printed) || driverDied {
		j.Recorded = j.State
		j.State = analyzer.Failed
	}
}

// noteCleanStop takes Spark's orderly stop after a finished job for success, in output that has no error that counts.
// It reports whether that gave the job a state.
func noteCleanStop(j *analyzer.Job, printed string) bool {
	lastJob := strings.LastIndex(printed, "DAGScheduler: Job ")
	if lastJob < 0 {
		return false
	}
	outcome, after, _ := strings.Cut(printed[lastJob:], "\n")
	hasStopped := strings.Contains(after, sparkStopped)
	// A driver that is told to end stops in the same way, with work under way.
	wasBusy := strings.Contains(after, "Starting job")
	if !strings.Contains(outcome, " finished: ") || !hasStopped || wasBusy {
		return false
	}
	if badExit.MatchString(after) {
		j.State = analyzer.Failed
		return true
	}
	if scan.ContainsAny(after, []string{"Exception", "Error", "ERROR", "SIGTERM", "Killed"}) {
		return false
	}
	j.State = analyzer.Succeeded
	j.AddGap("Spark finished its last job and stopped; the output does not show the program's own exit code.")
	return true
}
