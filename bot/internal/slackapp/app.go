package slackapp

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/commands"
)

// App answers people in Slack. It acknowledges each delivery at once, and does the work in the background.
type App struct {
	workspace *Workspace
	env       *environment

	ctx     context.Context // ends the work in progress
	abandon context.CancelFunc
	working sync.WaitGroup
	seen    memo[struct{}] // deliveries and shares, so that a repeat does nothing

	noticeCtx   context.Context // outlasts ctx by a moment
	dropNotices context.CancelFunc
	notifying   sync.WaitGroup
	notified    memo[struct{}] // the notices that each person has had lately
	noticeRate  *rate.Limiter

	mu      sync.Mutex
	lines   map[alert.Recipient]*line
	closed  bool // it takes no more work
	drained bool // and has none left
}

// NewApp returns an app that runs commands in env.
func NewApp(workspace *Workspace, env *commands.Env) *App {
	a := &App{
		workspace:  workspace,
		env:        newEnvironment(env),
		lines:      map[alert.Recipient]*line{},
		seen:       memo[struct{}]{life: repeatWindow},
		notified:   memo[struct{}]{life: noticeWindow},
		noticeRate: rate.NewLimiter(noticesInSecond, noticesAtOnce),
	}
	a.ctx, a.abandon = context.WithCancel(context.Background())
	a.noticeCtx, a.dropNotices = context.WithCancel(context.Background())
	return a
}

// repeatWindow is how long a delivery is remembered. It outlasts a signature, and Slack's retries.
const repeatWindow = 10 * time.Minute

// Close takes no more work, and gives what is in progress some time to finish. Whoever is left waiting is told.
func (a *App) Close(patience time.Duration) {
	defer a.abandon()
	defer a.dropNotices()

	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	workDeadline := time.AfterFunc(patience, a.abandon)
	defer workDeadline.Stop()
	// A task that is abandoned sends a notice before it ends, and must not wait long on that either.
	overallDeadline := time.AfterFunc(patience+lastWords, a.dropNotices)
	defer overallDeadline.Stop()
	a.working.Wait()

	a.mu.Lock()
	a.drained = true
	a.mu.Unlock()
	noticeDeadline := time.AfterFunc(lastWords, a.dropNotices)
	defer noticeDeadline.Stop()
	a.notifying.Wait()
}
