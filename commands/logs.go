package commands

import (
	"errors"
	"strconv"

	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/commands/internal/diagnosis"
	"github.com/hjob-project/hjob/commands/internal/words"
)

func logsVerb() Verb {
	return Verb{
		Name:    "logs",
		Usage:   "ID|URL|NAME",
		Summary: "Show the relevant part of a failed or stuck task's log",
		Group:   aboutJobs,
		Flags: []Flag{
			{Name: "lines", Value: "N", Help: "how many of each file's last lines; 40 by default"},
			{Name: "job", Value: "ID", Help: "which query, when the Tez session has several"},
			clusterFlag,
		},
		run: logs,
	}
}

var errLogIsPrivate = errors.New(
	"the log can hold the job's data, so only its owners and hjob's admins see it, in a private reply")

func logs(c *call) (Result, error) {
	lines, err := linesAskedFor(c)
	if err != nil {
		return Result{}, err
	}
	if c.phrase() == "" {
		return Result{}, usagef("say which job: hjob logs job_1431213413583_517459. A URL or a name will do too")
	}
	c.finder.Read = yarn.Clusters.FindLogs
	subject, err := subjectNamed(c)
	if err != nil {
		return Result{}, err
	}
	if err := examine(c, subject); err != nil {
		return Result{}, err
	}
	if subject.ErrorTextIsHidden() {
		return Result{}, errLogIsPrivate
	}
	view := diagnosis.View{Terminal: c.Caller.Terminal, NameCluster: len(c.Clusters) > 1, Zone: c.clock.Zone}
	return Result{Data: subject.LogData(lines), Reply: subject.LogReply(view, lines)}, nil
}

func linesAskedFor(c *call) (int, error) {
	const usualLines = 40
	typed, isGiven := c.Flags["lines"]
	if !isGiven {
		return usualLines, nil
	}
	lines, err := strconv.Atoi(typed)
	if err != nil || lines < 1 {
		return 0, usagef("--lines is %q; it must be a whole number from 1", words.ShortName(typed))
	}
	return lines, nil
}
