// Package diagnosis presents what the rules found in one job, as a reply and as JSON. Both have the same verdict,
// which never claims more than hjob could see. It takes its words for tasks from the job's stages, and never asks
// which engine ran the job.
package diagnosis

import (
	"slices"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/yarn"
)

// The rules that a reply treats apart.
const (
	failureRule       = "failure"
	stalledRule       = "stalled"
	retriesRule       = "retries"
	driverRule        = "driver-time"
	badNodeRule       = "bad-node"
	moreExecutorsRule = "too-few-executors"
	// countersRule is skipped only when a job has no counters, so it tells whether there was anything to check.
	countersRule = "bytes-per-cpu-second"
)

// Case is a job and all that is known about it.
type Case struct {
	Job *analyzer.Job
	analyzer.Diagnosis
	Now time.Time

	History    []analyzer.Run
	BetterHour string           // for a job that crowds others
	Link       string           // its page in Hadoop
	WhatIf     *analyzer.WhatIf // nil unless it was asked for
	// Known is true if the job came from a cluster or the store. Its id can be looked up again, so buttons work.
	Known bool
	// Siblings are all the runs that it was chosen from, itself included, and Among is what they share.
	Siblings []*analyzer.Job
	Among    Among
	// Session is set if the job is a query that was asked for by its session's id.
	Session *analyzer.Job

	sampled      bool   // its cluster can measure such a job while it runs
	readsLogs    bool   // its cluster allows that
	logsLink     string // the page of the task whose logs were read
	errorsHidden bool
}

// usual returns how long the job's earlier runs took, if it has any that succeeded.
func (c *Case) usual() (time.Duration, bool) {
	usual, runs := baseline.Usual(c.History)
	return usual, runs > 0
}

// AddLinks links the job, and the log that holds the rest of its failure, to their pages on its cluster.
func (c *Case) AddLinks(cluster *yarn.Client) {
	c.Link = cluster.Link(c.Job)
	c.sampled = cluster.Costs(c.Job).CanSample()
	c.readsLogs = cluster.Settings().ReadLogs
	if len(c.Job.Logs) > 0 {
		if task, ok := analyzer.FindTask(c.Job.Logs[0].Attempt); ok {
			c.logsLink = cluster.TaskLink(c.Job, task)
		}
	}
	if c.Failure == nil || c.Failure.Logs == "" {
		return
	}
	c.Failure.LogsURL = c.Link
	if task, ok := analyzer.FindTask(c.Failure.Attempt); ok {
		c.Failure.LogsURL = cluster.TaskLink(c.Job, task)
	}
}

// HideErrorText takes out all that quotes the job's errors, and says so if the reply would have shown any.
func (c *Case) HideErrorText() {
	c.errorsHidden = true
	c.Job.Logs = nil
	hadQuote := false
	for i := range c.Findings {
		if c.Findings[i].Quote != "" {
			hadQuote = true
			c.Findings[i].Quote = ""
		}
	}
	if c.Failure != nil {
		c.Failure.Detail = ""
		c.Failure.Where = ""
		c.Failure.Log = nil
	}
	if c.Hold != nil && c.Hold.Status+c.Hold.LastLines != "" {
		hadQuote = true
		c.Hold.Status = ""
		c.Hold.LastLines = ""
	}
	if hadQuote {
		c.Job.AddGap("The error text can hold the job's data, so only its owners and hjob's admins see it, in a private " +
			"reply.")
	}
}

// HideSharedLogs takes out a query's logs but those that Tez names after it. A session's queries take turns in its
// containers, so the other files can hold other people's errors. It must come before the rules, which quote logs.
func (c *Case) HideSharedLogs() {
	job := c.Job
	isShared := func(log analyzer.Log) bool {
		id, _ := analyzer.ParseID(log.File)
		return id != job.ID
	}
	if slices.ContainsFunc(job.Logs, isShared) {
		job.Logs = slices.DeleteFunc(slices.Clone(job.Logs), isShared)
		job.AddGap("The logs that it shares with its session's other queries are shown only to hjob's admins.")
	}
}

// ErrorTextIsHidden reports whether HideErrorText has been called.
func (c *Case) ErrorTextIsHidden() bool { return c.errorsHidden }

// hasLog reports whether a log can say more of what is wrong.
func (c *Case) hasLog() bool {
	failed := c.Failure != nil && c.Job.State != analyzer.Killed
	hasStuckTask := c.Hold != nil && c.Hold.Task != ""
	return c.readsLogs && (failed || hasStuckTask)
}

// givesHold reports whether a finding of a live job is about what holds that job up.
func givesHold(finding analyzer.Finding) bool {
	return finding.Rule == stalledRule || finding.Rule == failureRule
}
