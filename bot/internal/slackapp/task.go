package slackapp

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
)

// task is what a delivery asks for.
type task struct {
	user    alert.Recipient
	from    origin
	way     string // in which they asked: a click, a mention and so on
	private sender // reaches them alone, where they asked; nil if they await nothing
	do      func(ctx context.Context) error
}

// Each person has a line of their own, so one person's flood delays only their own commands.
const (
	runningEach = 2
	inLineEach  = 30
)

// line is one person's tasks.
type line struct {
	turns chan struct{} // holds a token for each that is running
	tasks int           // running or waiting; guarded by App.mu
}

// startOrTell starts a task whose acknowledgement cannot carry a refusal.
func (a *App) startOrTell(t task) {
	if refusal := a.start(t); refusal != "" {
		a.turnDown(t, refusal)
	}
}

// start runs a task in its person's line. If it cannot, it returns what to tell them.
func (a *App) start(t task) (refusal string) {
	if t.from.standing(a.workspace.identity.Load()) == outsider {
		return outsiderNotice
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return stoppingNotice
	}
	own := a.lines[t.user]
	if own == nil {
		own = &line{turns: make(chan struct{}, runningEach)}
		a.lines[t.user] = own
	}
	if own.tasks >= inLineEach {
		return busyNotice
	}
	own.tasks++
	a.working.Go(func() {
		a.performInTurn(t, own)
		a.leaveLine(t.user, own)
	})
	return ""
}

func (a *App) performInTurn(t task, own *line) {
	own.turns <- struct{}{}
	err := a.perform(t)
	<-own.turns
	if err == nil {
		return
	}
	a.env.Log.WithField("user", t.user).WithError(err).Warn("could not answer in Slack")
	abandoned := a.ctx.Err() != nil
	if abandoned {
		a.notify(a.noticeCtx, t, stoppingNotice)
	}
}

func (a *App) leaveLine(user alert.Recipient, own *line) {
	a.mu.Lock()
	defer a.mu.Unlock()
	own.tasks--
	if own.tasks == 0 {
		delete(a.lines, user)
	}
}

// taskTimeout leaves time to send the reply of a command that took all of its own.
const taskTimeout = commandTimeout + time.Minute

// perform does a task, if hjob serves its person.
func (a *App) perform(t task) error {
	defer a.survive()
	ctx, cancel := context.WithTimeout(a.ctx, taskTimeout)
	defer cancel()
	served, err := a.workspace.serves(ctx, t.user, t.from)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		a.turnDown(t, unplacedNotice)
		return err
	case !served:
		a.turnDown(t, outsiderNotice)
		return nil
	}
	return t.do(ctx)
}

// survive, when deferred, keeps a panic in one answer from ending hjob.
func (a *App) survive() {
	if cause := recover(); cause != nil {
		a.env.Log.WithField("stack", string(debug.Stack())).Errorf("panic while answering in Slack: %v", cause)
	}
}
