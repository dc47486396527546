package diagnosis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/plaintext"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/buttons"
	"github.com/hjob-project/hjob/commands/internal/jsonform"
	"github.com/hjob-project/hjob/commands/internal/words"
	"github.com/hjob-project/hjob/commands/reply"
)

// What a message in Slack has room for, so that the renderer need not cut the middle out.
const (
	slackBytes     = 6000 // of all the files
	slackFileBytes = 2400
	slackLineBytes = 400
)

// LogData is a job's logs as JSON. It is a promise to programs: add fields, but never rename or remove one.
type LogData struct {
	Job     jsonform.Job      `json:"job"`
	Failure *analyzer.Failure `json:"failure,omitempty"`
	Status  string            `json:"status,omitempty"` // of its oldest running task
	Logs    []logEnd          `json:"logs"`
	Gaps    []string          `json:"gaps,omitempty"`
	URL     string            `json:"url,omitempty"` // the page that links to the whole logs
	Command string            `json:"logs_command,omitempty"`
}

// logEnd is the last lines of one file.
type logEnd struct {
	Container string   `json:"container"`
	Attempt   string   `json:"attempt,omitempty"`
	Master    bool     `json:"master,omitempty"`
	Host      string   `json:"host,omitempty"`
	File      string   `json:"file"`
	Lines     []string `json:"lines"`
	Cut       bool     `json:"cut"` // the file has earlier lines
}

// LogData returns the last lines of each log, for programs.
func (c *Case) LogData(lines int) LogData {
	data := LogData{
		Job:     jsonform.JobOf(c.Job, c.Now),
		Failure: c.Failure,
		Status:  runningStatus(c.Job),
		Logs:    []logEnd{},
		Gaps:    c.Job.Gaps,
		URL:     cmp.Or(c.logsLink, c.Link),
	}
	if !c.Job.ID.IsZero() && !c.Job.ID.Local {
		data.Command = "yarn logs -applicationId " + c.Job.ID.Application()
	}
	for _, log := range c.Job.Logs {
		if end := endOf(log, lines); len(end.Lines) > 0 {
			data.Logs = append(data.Logs, end)
		}
	}
	return data
}

func runningStatus(job *analyzer.Job) string {
	for _, stage := range job.Stages() {
		if stage.Slowest != nil && stage.Slowest.Running() != nil {
			return stage.Slowest.Running().Status
		}
	}
	return ""
}

// endOf keeps each line's indentation, and nothing else that could steer a terminal.
func endOf(log analyzer.Log, most int) logEnd {
	var lines []string
	for line := range strings.Lines(log.Text) {
		if text := plaintext.Indented(line); text != "" {
			lines = append(lines, text)
		}
	}
	return logEnd{
		Container: log.Container,
		Attempt:   log.Attempt,
		Master:    log.Master,
		Host:      log.Host,
		File:      log.File,
		Lines:     lines[max(len(lines)-most, 0):],
		Cut:       log.Cut || len(lines) > most,
	}
}

// within returns as many of the last lines as fit in so many bytes, and at least one.
func (e logEnd) within(room int) logEnd {
	var kept []string
	for _, line := range slices.Backward(e.Lines) {
		line = plaintext.Shorten(line, slackLineBytes)
		room -= len(line) + 1
		if room < 0 && len(kept) > 0 {
			e.Cut = true
			break
		}
		kept = append(kept, line)
	}
	slices.Reverse(kept)
	e.Lines = kept
	return e
}

func (e logEnd) title() string {
	owner := cmp.Or(e.Attempt, e.Container)
	if e.Master {
		owner = "its master, " + e.Container
	}
	title := e.File + " of " + owner
	if e.Host != "" {
		title += " on " + e.Host
	}
	if e.Cut {
		title += ": the last " + units.Plural(len(e.Lines), "line")
	}
	return title
}

// LogReply shows the error if there is one, and then the last lines of each log.
func (c *Case) LogReply(view View, lines int) reply.Reply {
	w := &writer{Case: c, view: view, clock: words.Clock{Now: c.Now, Zone: view.Zone}}
	data := c.LogData(lines)
	w.out.Add(reply.Headline, c.logHeadline(data))
	w.addStanding()
	// These come before the files, since a message that is too long loses its end.
	w.out.Add(reply.Note, strings.Join(data.Gaps, " "))
	if c.Failure != nil && c.Failure.Detail != "" {
		w.out.Add(reply.Heading, "The error")
		words.AddError(&w.out, c.Failure.Detail, c.Failure)
	}
	if data.Status != "" {
		w.out.Add(reply.Heading, "Its oldest running task's status")
		w.out.AddCode(data.Status)
	}
	w.out.Add(reply.Heading, "The whole logs")
	if data.URL != "" {
		w.out.AddSpans(reply.Detail, reply.Span{Text: data.URL, Link: true})
	}
	if data.Command != "" {
		w.out.AddCode(data.Command)
	}
	for _, end := range data.Logs {
		if !view.Terminal {
			end = end.within(min(slackBytes/len(data.Logs), slackFileBytes))
		}
		w.out.Add(reply.Heading, end.title())
		w.out.AddCode(end.Lines...)
	}
	w.out.Buttons = []reply.Button{buttons.Details(c.Job.DisplayID())}
	return w.out
}

func (c *Case) logHeadline(data LogData) string {
	name := words.Title(c.Job)
	switch {
	case len(data.Logs) > 0:
		return "The logs of " + name
	case c.Job.State == analyzer.Waiting:
		return analyzer.Subject(name) + " is waiting to start, so it has no log to show."
	case len(data.Gaps) == 0 && c.readsLogs:
		return "The logs of " + name + " are empty."
	}
	return "hjob has no log of " + name + " to show."
}
