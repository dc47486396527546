package slackapp

import (
	"context"
	"sync/atomic"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/commands"
)

// environment runs each command with the configuration that is in force when it starts.
type environment struct {
	Log     logrus.FieldLogger
	current atomic.Pointer[commands.Env]
}

func newEnvironment(env *commands.Env) *environment {
	e := &environment{Log: env.Log}
	e.current.Store(env)
	return e
}

func (e *environment) Run(ctx context.Context, request commands.Request) (commands.Result, error) {
	return e.current.Load().Run(ctx, request)
}

// Reconfigure runs commands in env from now on. Those in progress finish in the one that they began in.
func (a *App) Reconfigure(env *commands.Env) { a.env.current.Store(env) }
