package console

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/internal/errtree"
	"github.com/hjob-project/hjob/analyzer/internal/scan"
)

// output is what a client printed that is no phrase, counter or report. The lines keep their prefixes,
// since a level helps to tell a failure from a warning.
type output []string

func (o *output) add(raw string) {
	raw = strings.TrimRight(raw, " \t\n")
	isSecondBlank := raw == "" && (len(*o) == 0 || (*o)[len(*o)-1] == "")
	if !isSecondBlank {
		*o = append(*o, raw)
	}
}

// passedOver stands for a line that was read as something else. Like that line, it ends the error before it.
const passedOver = "INFO client: passed over"

// addRecord notes a line that was read as something else. Where a line break was lost, its rest may be an error.
func (o *output) addRecord(rest string) {
	if len(*o) == 0 || (*o)[len(*o)-1] != passedOver {
		o.add(passedOver)
	}
	rest = strings.TrimLeft(rest, "). ")
	if rest != "" {
		o.add(rest)
	}
}

func (o output) String() string { return strings.Join(o, "\n") }

// ownErrors returns the errors in a run's output that count. Clients print harmless exceptions
// all the time, so they count only for a job that went wrong, or may have.
func (r *run) ownErrors(printed string) []*errorText {
	noteSparksFailure(&r.Job, printed)
	if r.State == analyzer.Succeeded {
		return nil
	}
	passages, standing := errtree.Passages(printed)
	isOutlived := slices.Contains([]errtree.Standing{errtree.Harmless, errtree.Retried, errtree.Warning}, standing)
	if until, hasFailedJob := untilFailedJob(printed); hasFailedJob && isOutlived {
		passages, _ := errtree.Passages(until)
		switch {
		case lastSparkJobFailed(printed):
			return errorTexts(passages)
		case r.State == "":
			r.AddGap(failedThenFinished)
			return errorTexts(passages)
		}
	}
	if isOutlived && r.State == "" {
		noteCleanStop(&r.Job, printed)
	}
	// An error that programs outlive counts only in a job that went wrong and has no better one.
	if isOutlived && (r.State == "" || standing == errtree.Harmless || r.hasErrorAbove(standing)) {
		return nil
	}
	if r.Tool == "" && len(passages) > 0 {
		r.Tool = toolOf(strings.Join(passages, "\n"), r.Engine)
	}
	// The diagnostics say that too, and name the task.
	saysOnlyThatItFailed := standing == errtree.Closing && len(r.failures) == 0
	if saysOnlyThatItFailed && r.Diagnostics != "" {
		return nil
	}
	clientDied := standing == errtree.Fatal || strings.Contains(printed, mainThreadDied) || badExit.MatchString(printed)
	driverDied := clientDied && r.Engine == analyzer.Spark && scan.ContainsAny(printed, driverSigns)
	if r.State == "" && driverDied {
		r.State = analyzer.Failed
	}
	return errorTexts(passages)
}

func errorTexts(passages []string) []*errorText {
	var errs []*errorText
	for _, passage := range passages {
		errs = append(errs, &errorText{lines: []string{passage}})
	}
	return errs
}

// driverSigns show that Spark's driver runs in the client, so that the application ends when the client does.
var driverSigns = []string{"SparkContext", "DAGScheduler", "TaskSetManager", "YarnClientSchedulerBackend", "py4j"}

const mainThreadDied = `Exception in thread "main"`

var badExit = regexp.MustCompile(`(?:exited with return code|stopping with exitCode) -?[1-9]`)

// hasErrorAbove reports whether the diagnostics or an attempt's error say more than a standing.
func (r *run) hasErrorAbove(standing errtree.Standing) bool {
	return len(r.failures) > 0 || errtree.Parse(r.Diagnostics).Standing > standing
}
