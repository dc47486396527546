package console

import "github.com/hjob-project/hjob/analyzer"

// mapReducePhrases are printed by Hadoop's own client, under hadoop jar, streaming and Sqoop, and in part under Pig.
var mapReducePhrases = []phrase{
	{
		cue:     "number of splits",
		pattern: loose(`number of splits:\s*(\d{1,9})$`),
		read:    (*transcript).readSplits,
	},
	{
		cue:     "Submitting tokens",
		pattern: loose(`Submitting tokens for job: ` + idPattern),
		read:    (*transcript).readJobID,
	},
	{
		cue:     "Submitted application",
		pattern: loose(`Submitted application ` + idPattern),
		read:    (*transcript).readSubmission,
	},
	{
		cue:     "Running job",
		pattern: loose(`Running job: ` + idPattern),
		read:    (*transcript).readSubmission,
	},
	{
		cue:     "uber mode",
		pattern: loose(`Job ` + idPattern + ` running in uber mode\s*:\s*(\w*)`),
		read:    (*transcript).readUberMode,
	},
	{
		cue:     "% reduce",
		pattern: loose(`\bmap (\d{1,3})% reduce (\d{1,3})%`),
		read:    (*transcript).readProgress,
	},
	{
		cue:     "Task Id",
		pattern: loose(`Task Id\s*: (attempt_\w+_[mr]_\d+_\d+), Status\s*: (\w+)\s*(.*)`),
		read:    (*transcript).readAttemptEnd,
	},
	{
		cue:     "completed successfully",
		pattern: loose(`Job ` + idPattern + ` completed successfully`),
		read:    (*transcript).readSuccess,
	},
	{
		cue:     "failed with state",
		pattern: loose(`Job ` + idPattern + ` failed with state (\w+)(?: due to:\s*(.*))?`),
		read:    (*transcript).readFailure,
	},
	// Hadoop 1 prints this however the job ended. A failure shows later.
	{
		cue:     "Job complete",
		pattern: loose(`Job complete: ` + idPattern),
		read:    (*transcript).readSuccess,
	},
	{
		cue:     "Job Failed",
		pattern: loose(`^Job Failed: (.*)`),
		read:    (*transcript).readLateFailure,
	},
	{
		cue:     "Job not successful",
		pattern: loose(`Job not successful[.!](?: Error: (.*))?`),
		read:    (*transcript).readLateFailure,
	},
	{
		cue:     "Final Counters",
		pattern: loose(`Final Counters for attempt_`),
		read:    (*transcript).readTaskCountersStart,
	},
	{
		cue:     "Counters:",
		pattern: loose(`(?:^| )Counters: (\d{1,6})$`),
		read:    (*transcript).readCountersStart,
	},
}

func (t *transcript) readSplits(_ line, match []string) {
	t.next.maps = number(match[1])
	t.next.counted = true
}

func (t *transcript) readJobID(l line, match []string) {
	t.namedAtLineEnd(l, match[1])
}

func (t *transcript) readSubmission(l line, match []string) {
	t.namedAtLineEnd(l, match[1]).submitted(l)
}

// readUberMode reads the first line that is printed once a job runs.
func (t *transcript) readUberMode(l line, match []string) {
	r := t.named(match[1])
	r.Uber = match[2] == "true"
	r.started(l)
}

func (t *transcript) readProgress(l line, match []string) {
	mapPercent := match[1]
	reducePercent := match[2]
	// Some logs hold every line twice, so the last progress may come after the end.
	isRepeat := t.current != nil && t.current.over() && mapPercent == "100"
	if !isRepeat {
		t.ongoing().progressed(l, mapPercent, reducePercent)
	}
}

func (t *transcript) readAttemptEnd(l line, match []string) {
	attempt := match[1]
	status := match[2]
	message := match[3]
	r := t.named(attempt)
	if status == "FAILED" {
		e := t.startLoggedError(l, message)
		e.attempt = attempt
		r.failures = append(r.failures, e)
	}
}

func (t *transcript) readSuccess(l line, match []string) {
	t.named(match[1]).ended(l, analyzer.Succeeded)
}

func (t *transcript) readFailure(l line, match []string) {
	id := match[1]
	state := match[2]
	reason := match[3]
	r := t.named(id)
	if state == "KILLED" {
		r.ended(l, analyzer.Killed)
	} else {
		r.ended(l, analyzer.Failed)
	}
	r.diagnostics = t.startLoggedError(l, reason)
}

// readLateFailure reads a line without an id, which says that the last job failed.
func (t *transcript) readLateFailure(l line, match []string) {
	r := t.current
	if r == nil {
		r = t.ongoing()
	}
	if r.State != analyzer.Killed {
		r.ended(l, analyzer.Failed)
	}
	if r.diagnostics == nil {
		r.diagnostics = t.startLoggedError(l, match[1])
	}
}

// readTaskCountersStart opens a block that is no job's. The local job runner prints each task's counters too.
func (t *transcript) readTaskCountersStart(_ line, _ []string) {
	t.block = &counterBlock{values: analyzer.Counters{}}
}

func (t *transcript) readCountersStart(_ line, match []string) {
	t.startCounters(number(match[1]))
}
