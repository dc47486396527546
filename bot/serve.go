package bot

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/control"
	"github.com/hjob-project/hjob/bot/internal/deliver"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/bot/internal/slackapp"
	"github.com/hjob-project/hjob/bot/internal/watch"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/store"
)

// patience is how long work in progress gets to finish at shutdown.
const patience = 10 * time.Second

// Serve runs the Slack app, the watchers and the outbox until ctx ends, and reloads when process says so.
// It is for hjob's own command, which alone can make a configuration.
func Serve(ctx context.Context, c *config.Config, process config.Process) (err error) {
	s := &server{config: c, process: process, figures: metrics.New()}
	first, err := s.newGeneration(c)
	if err != nil {
		return err
	}
	s.store, err = store.Open(c.Store.Path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()

	if err := s.meetSlack(ctx); err != nil {
		return err
	}
	s.wire(first)
	return s.run(ctx)
}

// server is the parts of a running hjob.
type server struct {
	config  *config.Config // as at the start; it serves only for the settings that need a restart
	process config.Process
	figures *metrics.Metrics
	store   *store.Store

	workspace *slackapp.Workspace
	app       *slackapp.App
	outbox    *deliver.Deliverer
	health    *health

	// Only a reload replaces these.
	current atomic.Pointer[generation]
	status  atomic.Pointer[control.Status]
}

// Env implements control.Server.
func (s *server) Env() *commands.Env { return s.current.Load().env }

// Status implements control.Server.
func (s *server) Status() control.Status { return *s.status.Load() }

// usesSlackWith is false only for a dry run that has no token.
func (s *server) usesSlackWith(c *config.Config) bool {
	return !s.process.DryRun || c.Slack.BotToken != ""
}

func (s *server) usesSlack() bool { return s.usesSlackWith(s.config) }

func (s *server) usesSocketMode() bool { return s.usesSlack() && s.config.Slack.AppToken != "" }

// meetSlack makes the workspace, and fails only if Slack refuses the bot token.
func (s *server) meetSlack(ctx context.Context) error {
	s.workspace = slackapp.NewWorkspace(s.config.Slack, s.process.Slack, s.process.Log)
	if !s.usesSlack() {
		return nil
	}
	_, err := s.workspace.Identify(ctx)
	if errors.Is(err, slackapp.ErrToken) {
		return err
	}
	if err != nil {
		// An outage of Slack's is no reason to stop watching.
		s.process.Log.WithError(err).Warn("starting without having reached Slack")
	}
	return nil
}

// wire makes the app, the outbox, a watcher for each cluster and the health check. It starts none of them.
func (s *server) wire(first *generation) {
	s.connect(first)
	s.app = slackapp.NewApp(s.workspace, first.env)
	s.outbox = deliver.New(first.site, s.workspace, first.config.Watch.Suggestions, s.figures)
	s.addWatchers(first, nil)
	s.current.Store(first)
	s.noteTaken(0)
	s.health = &health{
		socketMode: s.usesSocketMode(),
		watchers:   func() map[string]*watch.Watcher { return s.current.Load().watchers },
		store:      s.store,
		outbox:     s.outbox,
	}
}

// routes returns what is served on http.listen.
func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", s.health)
	mux.Handle("GET /metrics", s.figures.Handler())
	if s.usesSlack() && !s.usesSocketMode() {
		s.app.Routes(mux)
	}
	return mux
}

// run runs the parts until ctx ends or one of them does, and waits for them all. It returns the first failure.
func (s *server) run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var parts errgroup.Group
	start := func(part func() error) {
		parts.Go(func() error {
			defer stop()
			return part()
		})
	}
	// Slack can reach hjob until the app has closed, so that people are told that it is stopping.
	untilAppCloses, appClosed := context.WithCancel(context.WithoutCancel(ctx))
	defer appClosed()

	if s.process.Mount != nil {
		s.process.Mount(s.routes(), control.Handler(s))
	} else {
		web, socket, err := s.listen()
		if err != nil {
			return err
		}
		start(func() error { return serveHTTP(untilAppCloses, web, s.routes(), webReadTimeout) })
		start(func() error { return serveHTTP(ctx, socket, control.Handler(s), noReadTimeout) })
		s.process.Log.WithFields(logrus.Fields{
			"listen":      web.Addr().String(),
			"socket_mode": s.usesSocketMode(),
			"dry_run":     s.process.DryRun,
		}).Info("hjob is serving")
	}
	start(func() error {
		s.workAndReload(ctx)
		return nil
	})
	start(func() error {
		<-ctx.Done()
		s.app.Close(patience)
		appClosed()
		return nil
	})
	if s.usesSocketMode() {
		start(func() error { return s.app.RunSocket(ctx, s.health.connected.Store) })
	}

	err := parts.Wait()
	s.process.Log.Info("hjob has stopped")
	return err
}
