package commands

import (
	"context"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/internal/diagnosis"
	"github.com/hjob-project/hjob/store"
)

func diagnoseVerb() Verb {
	return Verb{
		Name:    "diagnose",
		Usage:   "ID|URL|NAME|OUTPUT",
		Summary: "Say what is wrong with a job, and what to change",
		Group:   aboutJobs,
		Flags: []Flag{
			{Name: "details", Help: "show every finding, the main counters and the task timeline"},
			{Name: "job", Value: "ID", Help: "which run, when the output or the Tez session has several"},
			executorsFlag,
			failOnFlag,
			baselineFlag,
			toleranceFlag,
			clusterFlag,
			pngFlag,
		},
		run: diagnose,
	}
}

func diagnose(c *call) (Result, error) {
	executors, err := c.executors()
	if err != nil {
		return Result{}, err
	}
	check, err := newPipelineCheck(c)
	if err != nil {
		return Result{}, err
	}
	c.finder.Read = func(clusters yarn.Clusters, ctx context.Context, id analyzer.JobID) (*analyzer.Job, error) {
		return clusters.FindWithLogs(ctx, id, c.isStuck)
	}
	subject, err := findSubject(c)
	if err != nil {
		return Result{}, err
	}
	if err := examine(c, subject); err != nil {
		return Result{}, err
	}
	if err := check.run(subject); err != nil {
		return Result{}, err
	}
	if executors > 0 {
		subject.WhatIf = new(rules.WithExecutors(subject.Job, executors))
	}
	view := diagnosis.View{
		Details:     c.isSet("details"),
		Timeline:    c.isSet("details") || c.Flags["png"] != "",
		Terminal:    c.Caller.Terminal,
		Shareable:   !c.Caller.Public && !c.access.InDirectMessage(),
		NameCluster: len(c.Clusters) > 1,
		Zone:        c.clock.Zone,
	}
	return Result{Data: check.data(subject.Data()), Reply: subject.Reply(view)}, nil
}

// examine runs the rules, with the job's history and stall clock from the store.
// It then takes out what the caller may not read.
func examine(c *call, subject *diagnosis.Case) error {
	job := subject.Job
	subject.Now = c.Now() // reading the job from its cluster may have taken a while
	facts := rules.Facts{Job: job, Now: subject.Now}
	var claims []alert.Claim
	err := c.Store.View(func(tx *store.Tx) error {
		claims = tx.Audience().Claims
		if job.Series.NoBaseline == "" {
			facts.History = c.finder.History(tx, job)
		}
		if job.State == analyzer.Failed {
			facts.Past = tx.Past(job, facts.History, facts.Now)
		}
		facts.Others = othersOf(tx, subject)
		facts.Progress = stallClock(tx, job, facts.Now)
		addLiveFacts(tx, &facts)
		advisor := c.advisor()
		facts.Elsewhere = advisor.Elsewhere(tx, job)
		advice := advisor.Advise(tx, job)
		recurs := len(facts.History) > 0
		if advice.Found && advice.Crowds && recurs {
			subject.BetterHour = advice.Text
		}
		return nil
	})
	if err != nil {
		return err
	}
	if subject.Known && job.ID.DAG > 0 && !c.access.MayReadAllErrors(job.Cluster, c.Clusters) {
		subject.HideSharedLogs()
	}
	subject.History = facts.History
	subject.Diagnosis = c.Rules.Diagnose(facts)
	if !subject.Known {
		return nil // it is the caller's own text, and has no page
	}
	if cluster := c.Clusters.Named(job.Cluster); cluster != nil {
		subject.AddLinks(cluster)
	}
	if !c.access.MayReadErrors(job, claims, c.Clusters) {
		subject.HideErrorText()
	}
	return nil
}

// isStuck reports whether one task holds a job up. If the store cannot be read, examine says so.
func (c *call) isStuck(job *analyzer.Job) bool {
	facts := rules.Facts{Job: job, Now: c.Now()}
	_ = c.Store.View(func(tx *store.Tx) error {
		facts.Progress = stallClock(tx, job, facts.Now)
		return nil
	})
	return c.Rules.IsStuck(facts)
}

// stallClock returns the watcher's clock for a live job, brought up to date by the counters that were just read.
func stallClock(tx *store.Tx, job *analyzer.Job, now time.Time) analyzer.Progress {
	w, isWatched := tx.Watched(job.Cluster, job.ID)
	if !isWatched || !job.State.Live() {
		return analyzer.Progress{}
	}
	if len(job.Counters) == 0 || w.Progress.Sampled.IsZero() {
		return w.Progress
	}
	return w.Progress.Glance(now, job)
}
