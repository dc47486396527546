package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/internal/failure"
	"github.com/hjob-project/hjob/analyzer/internal/uptake"
	"github.com/hjob-project/hjob/analyzer/units"
)

// addPast adds to a failure what other runs tell of it.
func (in input) addPast(f *analyzer.Failure) {
	if f == nil || in.Job.State != analyzer.Failed {
		return
	}
	if alike := in.sharedWith(f); len(alike) > 0 {
		in.blameTheCluster(f, alike)
		return
	}
	if earlier, ok := in.adviceThatFailed(f); ok {
		withdrawAdvice(f, in.Job, earlier)
	}
	if before := in.Past.LastSuccess; before != nil {
		if sentence := sinceSuccess(in.Job, before); sentence != "" {
			f.Context = append(f.Context, sentence)
		}
	}
}

// adviceThatFailed returns an earlier run that failed in the same way, and whose advice this run has followed.
func (in input) adviceThatFailed(f *analyzer.Failure) (*analyzer.Job, bool) {
	if len(f.Settings) == 0 {
		return nil, false
	}
	for _, earlier := range in.Past.Failures {
		before := in.catalogue.Explain(earlier)
		if before == nil || before.Cause != f.Cause {
			continue
		}
		followed := uptake.Of(before.Settings, earlier.Settings, in.Job.Settings) != uptake.NotTaken
		// Without the job's settings, advice is worked out from the limit in the error. It grows when that was raised.
		followedUnseen := len(in.Job.Settings) == 0 && hasGrown(before.Settings, f.Settings)
		// Another kind of task may be failing now, and then the first advice did work.
		if (followed || followedUnseen) && sharesKey(before.Settings, f.Settings) {
			return earlier, true
		}
	}
	return nil, false
}

func hasGrown(before, after analyzer.Settings) bool {
	// A job that took the advice has at least 1.5 times its old limit. Rounding to containers can take a little off.
	const clearly = 1.4
	for key := range after {
		if uptake.Number(after, key) >= clearly*uptake.Number(before, key) {
			return true
		}
	}
	return false
}

func sharesKey(a, b map[string]string) bool {
	for key := range a {
		if _, shared := b[key]; shared {
			return true
		}
	}
	return false
}

// withdrawAdvice takes back settings that would only be more of what has been tried.
func withdrawAdvice(f *analyzer.Failure, job, earlier *analyzer.Job) {
	tried := "the setting was raised"
	if changed := changedAmong(f.Settings, job, earlier); len(changed) > 0 {
		tried = strings.Join(changed, ", and ")
	}
	f.Context = append(f.Context,
		fmt.Sprintf("It failed in the same way as %s, although %s, as hjob advised.", earlier.DisplayID(), tried))
	f.Action = failure.NextStep(f.Cause)
	f.Settings = nil
	f.Lines = nil
}

// changedAmong words the changes from an earlier run to the advised keys.
func changedAmong(advised map[string]string, job, earlier *analyzer.Job) []string {
	var clauses []string
	keys := slices.Collect(maps.Keys(advised))
	for _, change := range explain.Changes(job, earlier) {
		if slices.Contains(keys, change.Key) {
			clauses = append(clauses, changeClause(change))
		}
	}
	return clauses
}

func changeClause(change explain.Change) string {
	return fmt.Sprintf("%s went from %s to %s", change.Key, cmp.Or(change.Other, "unset"), cmp.Or(change.Value, "unset"))
}

// sinceSuccess says what differs from a run that succeeded. It says nothing where it could compare too little.
func sinceSuccess(job, before *analyzer.Job) string {
	const mostSettings = 3
	var clauses []string
	changes := explain.Changes(job, before)
	for _, change := range changes[:min(len(changes), mostSettings)] {
		clauses = append(clauses, changeClause(change))
	}
	if more := len(changes) - mostSettings; more > 0 {
		clauses = append(clauses, units.Plural(more, "more setting")+" changed")
	}
	if clause := inputSince(job, before); clause != "" {
		clauses = append(clauses, clause)
	}
	if job.Queue != "" && before.Queue != "" && !analyzer.SameQueue(job.Queue, before.Queue) {
		clauses = append(clauses, fmt.Sprintf("its queue went from %s to %s", before.Queue, job.Queue))
	}
	if job.User != "" && before.User != "" && job.User != before.User {
		clauses = append(clauses, fmt.Sprintf("its user went from %s to %s", before.User, job.User))
	}

	since := fmt.Sprintf("Since it last succeeded (%s)", before.DisplayID())
	settingsKnown := len(job.Settings) > 0 && len(before.Settings) > 0
	switch {
	case len(clauses) > 0:
		return since + ", " + strings.Join(clauses, "; ") + "."
	case settingsKnown:
		return since + ", its tuning settings have not changed. hjob does not see its code or its data."
	}
	return ""
}

// inputSince compares inputs. A failed run stopped reading early, so its bytes can show only growth. Its number of
// input tasks was fixed at the start, and shows either.
func inputSince(job, before *analyzer.Job) string {
	const clearly = 1.5
	read := job.Input
	readBefore := before.Input
	sameUnit := read.Unit == readBefore.Unit && readBefore.Amount > 0
	if sameUnit && float64(read.Amount) >= clearly*float64(readBefore.Amount) {
		return fmt.Sprintf("its input went from %s to at least %s", readBefore.Describe(), read.Describe())
	}
	splits := job.Run().Maps
	splitsBefore := before.Run().Maps
	fewer := min(splits, splitsBefore)
	more := max(splits, splitsBefore)
	if fewer > 0 && float64(more) >= clearly*float64(fewer) {
		return fmt.Sprintf("its input went from %s to %d", units.Plural(splitsBefore, "split"), splits)
	}
	return ""
}
