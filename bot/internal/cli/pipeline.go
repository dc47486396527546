package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/commands"
)

// The terminal's part of diagnose --fail-on and --baseline: their files, and the exit status.

// errFailOnMet is not a failure of hjob's. Its reasons have been written.
var errFailOnMet = errors.New("--fail-on is met")

func (in *invocation) has(flag string) bool {
	_, isGiven := in.flags[flag]
	return isGiven
}

// isForPipeline reports whether a program acts on the answer, and nobody will notice a guess.
func (in *invocation) isForPipeline() bool { return in.has("fail-on") || in.has("baseline") }

// readForPipeline is readForDiagnose with the baseline's file, and with --fail-on any number of files.
func (in *invocation) readForPipeline(c *config.Config, request *commands.Request) error {
	// Part of a name, or a sentence, could pass a pipeline on another job's run.
	if in.isForPipeline() && !slices.Equal(in.args, []string{"last"}) {
		request.Typed = ""
	}
	baseline := in.flags["baseline"]
	if baseline == standardInput {
		return usagef("--baseline cannot be standard input. Give a file or an id")
	}
	if baseline != "" {
		jobs, err := in.readFile(c, baseline)
		if err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
		request.Baseline = jobs
	}
	hasSeveralFiles := len(request.Args) > 1 && slices.ContainsFunc(request.Args, exists)
	if !in.has("fail-on") || !hasSeveralFiles {
		return in.readForDiagnose(c, request)
	}
	for _, path := range request.Args {
		jobs, err := files.Read(path)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			request.Jobs = withRun(request.Jobs, job)
		}
	}
	return nil
}

// withRun adds a run to a list. Two files about one run, such as its history and its output, make one entry.
func withRun(jobs []*analyzer.Job, job *analyzer.Job) []*analyzer.Job {
	place := slices.IndexFunc(jobs, func(other *analyzer.Job) bool { return !job.ID.IsZero() && other.ID == job.ID })
	// Each file of a session can hold other queries.
	if place < 0 || len(job.Queries) > 0 {
		return append(jobs, job)
	}
	if compareDetail(job, jobs[place]) > 0 {
		job.Merge(jobs[place])
		jobs[place] = job
	} else {
		jobs[place].Merge(job)
	}
	return jobs
}

// compareDetail orders two readings of a run by the parts that Merge does not carry over.
func compareDetail(a, b *analyzer.Job) int {
	return cmp.Or(
		cmp.Compare(tasksOf(a), tasksOf(b)),
		cmp.Compare(len(a.Counters), len(b.Counters)),
		cmp.Compare(len(a.Failures), len(b.Failures)),
	)
}

// failOn is what the terminal needs of a diagnosis's "fail_on".
type failOn struct {
	Severity string
	Met      bool
	Reasons  []struct{ Message string }
	Notes    []string
}

// printAndJudge prints a diagnosis, and then says why it stops a pipeline, if it does.
func (in *invocation) printAndJudge(result commands.Result) error {
	// The data is JSON already when it comes from serve.
	encoded, err := json.Marshal(result.Data)
	if err != nil {
		return err
	}
	var data struct {
		FailOn *failOn `json:"fail_on"`
	}
	if err := json.Unmarshal(encoded, &data); err != nil {
		return err
	}
	if data.FailOn == nil {
		return errors.New("the hjob serve that holds the store is too old to know --fail-on. Restart it with this hjob")
	}
	if err := in.print(result); err != nil {
		return err
	}
	for _, note := range data.FailOn.Notes {
		in.say("hjob: %s", note)
	}
	for _, reason := range data.FailOn.Reasons {
		in.say("hjob: --fail-on %s: %s", data.FailOn.Severity, reason.Message)
	}
	if data.FailOn.Met {
		return errFailOnMet
	}
	return nil
}
