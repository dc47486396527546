package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files"
	"github.com/hjob-project/hjob/commands/internal/diagnosis"
	"github.com/hjob-project/hjob/commands/internal/lookup"
	"github.com/hjob-project/hjob/commands/internal/syntax"
)

// findSubject finds the job to diagnose: in the files that the terminal has read, in pasted output,
// or by its id or name.
func findSubject(c *call) (*diagnosis.Case, error) {
	if len(c.Jobs) > 0 {
		return subjectAmong(c, c.Jobs)
	}
	if len(strings.Fields(c.Text)) <= 1 {
		return subjectNamed(c)
	}
	jobs, readErr := files.ReadText(c.Text)
	_, hasQueryID := analyzer.FindQueryID(c.Text)
	switch {
	case readErr == nil && len(jobs) > 0:
		return subjectAmong(c, jobs)
	case readErr == nil, errors.Is(readErr, files.ErrNotHadoop) && hasQueryID:
		return subjectNamed(c)
	case !errors.Is(readErr, files.ErrNotHadoop), strings.Contains(c.Text, "\n"):
		return nil, readErr
	}
	// One line with nothing of Hadoop's in it is a name. It can be long, since Hive names a job after its query.
	subject, err := subjectNamed(c)
	if err != nil && syntax.IsPaste(c.Text) {
		return nil, readErr // that many words were more likely meant as output
	}
	return subject, err
}

func subjectNamed(c *call) (*diagnosis.Case, error) {
	if c.phrase() == "" {
		return nil, usagef("say which job: hjob diagnose job_1431213413583_517459. " +
			"A URL, a name or the job's output will do too")
	}
	return findRun(c, c.phrase())
}

// subjectAmong picks one of the jobs that a file or a paste tells of.
func subjectAmong(c *call, jobs []*analyzer.Job) (*diagnosis.Case, error) {
	jobs = withQueries(jobs)
	for _, job := range jobs {
		c.Settings.Names.Identify(job)
		leaveInThePast(job)
	}
	job, err := pickJob(c, jobs)
	if err != nil {
		return nil, err
	}
	subject := &diagnosis.Case{Job: job}
	if len(jobs) > 1 {
		subject.Siblings = jobs
	}
	if job.ID.IsZero() || c.fileSuffices(job) {
		return subject, nil
	}
	if err := preferWholeJob(c, subject); err != nil {
		return nil, err
	}
	return subject, nil
}

// fileSuffices reports whether a job came from a file, which is taken at its word. Pasted text is usually a part,
// and the cluster has the whole.
func (c *call) fileSuffices(job *analyzer.Job) bool { return len(c.Jobs) > 0 && !isOnlyNamed(job) }

// preferWholeJob puts the job as a cluster or the store has it in place of the caller's, unless that tells less.
// Failing to find it is an error only if the caller's own text says nothing.
func preferWholeJob(c *call, subject *diagnosis.Case) error {
	given := subject.Job
	found, err := c.finder.ByID(c.ctx, given.ID)
	err = lookup.AsKnown(err, given.ID, given.DisplayID())
	noCluster := errors.Is(err, lookup.ErrNoCluster)
	switch {
	case err != nil && isOnlyNamed(given) && noCluster:
		return fmt.Errorf("this names %s and says no more about it, and %w", given.ID, err)
	case err != nil && isOnlyNamed(given):
		return err
	case noCluster:
		return nil
	case err != nil:
		given.AddGap("This comes from the pasted text alone. %v", err)
		return nil
	case len(found.Queries) > 0:
		return preferItsQuery(c, subject, found)
	case len(found.Counters) == 0 && len(given.Counters) > 0:
		return nil
	case found.IsSession() && given.State == analyzer.Failed && found.State != analyzer.Failed:
		return nil // the text is about a query, and the session outlived its failure
	}
	replaceJob(subject, found)
	return nil
}

func replaceJob(subject *diagnosis.Case, found *analyzer.Job) {
	if found.State == analyzer.Failed && len(found.Failures) == 0 {
		found.Failures = subject.Job.Failures
	}
	subject.Job = found
	subject.Known = true
}

// preferItsQuery is for text that names only a session. Many people's queries can share one, so the text's own is
// replaced only by the one with its Hive query id.
func preferItsQuery(c *call, subject *diagnosis.Case, session *analyzer.Job) error {
	given := subject.Job
	own := slices.IndexFunc(session.Queries, func(query *analyzer.Job) bool {
		return given.QueryID != "" && query.QueryID == given.QueryID
	})
	switch {
	case own >= 0:
		replaceJob(subject, c.finder.InFull(c.ctx, session.Queries[own]))
	case isOnlyNamed(given) && given.QueryID == "":
		query, err := pickJob(c, session.Queries)
		if err != nil {
			return err
		}
		*subject = *caseOfQuery(c, session, query)
	default:
		given.AddGap("This comes from the pasted text alone. To list its session's queries, diagnose %s.",
			session.DisplayID())
	}
	return nil
}

// isOnlyNamed reports whether some text gave a job's id, and nothing to diagnose it by.
func isOnlyNamed(job *analyzer.Job) bool {
	hasErrors := len(job.Failures) > 0 || job.Diagnostics != ""
	hasRun := job.State != "" || !job.Start.IsZero() || len(job.Counters) > 0
	return !hasErrors && !hasRun
}

// leaveInThePast forgets that a job was live in a saved reply: that moment is long gone, so its age says nothing.
// That it was waiting is kept, since whoever brings such a text is asking why.
func leaveInThePast(job *analyzer.Job) {
	switch job.State {
	case analyzer.Waiting:
		job.AddGap("Only its cluster knows whether it still waits.")
		job.Submit = time.Time{}
	case analyzer.Running:
		job.AddGap("The job had not ended when this was saved.")
		job.State = ""
		job.Finish = time.Time{}
	}
}
