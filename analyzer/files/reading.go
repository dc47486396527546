package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync/atomic"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/files/internal/csv"
)

var (
	errNotImportable = errors.New(
		"this is neither a history file nor a table with the columns job_id, name, start and duration_seconds, nor a " +
			"Spark event log or Tez history file")
	errUnfinished = errors.New("this history file ends before its job does; copy it again once the job has finished")
	errNoEnd      = errors.New("this event log has no end: its application still runs, or was killed")
	errNoStart    = errors.New("this event log lacks its application's start; copy all of it, or all of its parts")
)

// reading is one file on its way to Walk's visitor.
type reading struct {
	found
	bytesRead atomic.Int64

	// Once finished is closed, one of items, rows and err is set.
	finished chan struct{}
	items    []Item
	rows     iter.Seq[csv.Row]
}

func (r *reading) run(ctx context.Context, dates DateOrder) {
	defer close(r.finished)
	if r.err == nil {
		r.err = r.read(ctx, dates)
	}
}

func (r *reading) read(ctx context.Context, dates DateOrder) error {
	watch := func(file io.Reader) io.Reader {
		return &watched{ctx: ctx, file: file, bytesRead: &r.bytesRead}
	}
	if r.eventLog != nil {
		return r.keepFinished(readEventLogs(watchedLog(*r.eventLog, watch)))
	}
	if r.tez != nil {
		r.keep(r.tez.read(watch))
		return nil
	}
	s, err := openSource(r.path, watch)
	if err != nil {
		return err
	}
	defer s.close()
	switch {
	case !s.format.importable:
		return errNotImportable
	case s.format.rows != nil:
		// A table's progress is counted by its rows. Starting below zero keeps the loading of its bytes out of that.
		r.bytesRead.Store(-r.size)
		r.rows, err = s.format.rows(s, dates)
	default:
		err = r.keepFinished(s.jobs())
	}
	return err
}

// keepFinished takes what a reader returned.
func (r *reading) keepFinished(jobs []*analyzer.Job, err error) error {
	if err != nil {
		return err
	}
	r.keep(itemsOf(r.path, jobs))
	return nil
}

// keep turns each job whose file does not hold its start and its end into a reason to skip it.
func (r *reading) keep(items []Item) {
	for i, item := range items {
		if item.Job == nil {
			continue
		}
		for _, stage := range item.Job.Stages() {
			dropTasks(stage.Phase)
		}
		if err := whyIncomplete(item.Job); err != nil {
			items[i] = Item{Path: item.Path, Err: err}
		}
	}
	r.items = items
}

func whyIncomplete(job *analyzer.Job) error {
	switch {
	case job.Engine == analyzer.Spark && job.Start.IsZero():
		return errNoStart
	case job.Engine == analyzer.Tez && !job.State.Ended():
		return fmt.Errorf("%s has no recorded end: it is still running, or its application master died, or the file is "+
			"truncated", job.ID)
	case job.Engine == analyzer.Tez && (job.Start.IsZero() || job.Finish.IsZero()):
		return fmt.Errorf("the times of %s are missing; copy all of its history", job.ID)
	case job.State.Ended():
		return nil
	case job.Engine == analyzer.Spark:
		return errNoEnd
	}
	return errUnfinished
}

// dropTasks frees a phase's list of tasks.
func dropTasks(phase *analyzer.Phase) {
	phase.Tasks = nil
	// The work of the two tasks that stay points into one block, which holds every task's.
	for _, task := range []*analyzer.Task{phase.Slowest, phase.Typical} {
		if task != nil && task.Work != nil {
			task.Work = new(*task.Work)
		}
	}
}

// watched counts what is read, and stops when its context ends.
type watched struct {
	ctx       context.Context
	file      io.Reader
	bytesRead *atomic.Int64
}

func (w *watched) Read(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := w.file.Read(p)
	w.bytesRead.Add(int64(n))
	return n, err
}
