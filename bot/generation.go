package bot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/site"
	"github.com/hjob-project/hjob/bot/internal/watch"
	"github.com/hjob-project/hjob/commands"
)

// generation is all that is made from one reading of the configuration. It does not change once it is current.
type generation struct {
	config      *config.Config
	fingerprint config.Fingerprint
	env         *commands.Env

	site         *site.Site
	watchOptions watch.Options
	watchers     map[string]*watch.Watcher // by cluster
}

// newGeneration fails for a configuration that cannot serve. It changes nothing, and contacts nobody.
func (s *server) newGeneration(c *config.Config) (*generation, error) {
	if len(c.Clusters) == 0 {
		return nil, errors.New("there is no [[cluster]] in the configuration. " +
			"Write one with hjob init, or name a file with --config")
	}
	if s.usesSlackWith(c) {
		if err := c.Slack.Check(); err != nil {
			return nil, err
		}
	}
	env, err := c.Env(s.process, s.figures)
	if err != nil {
		return nil, err
	}
	return &generation{config: c, fingerprint: c.Fingerprint(), env: env}, nil
}

// keepClients reuses the clients of the clusters that have not changed, with their logins and request budgets.
func (g *generation) keepClients(previous *generation) {
	for i, cluster := range g.env.Clusters {
		if g.fingerprint.SameCluster(previous.fingerprint, cluster.Name()) {
			g.env.Clusters[i] = previous.env.Clusters.Named(cluster.Name())
		}
	}
}

// connect gives a generation the store and Slack, which all of them share.
func (s *server) connect(g *generation) {
	g.env.Store = s.store
	if s.usesSlack() {
		g.env.Workspace = s.workspace
	}
	g.site = config.SiteOf(g.env)
}

// addWatchers gives each cluster a watcher. The previous generation's must have stopped.
func (s *server) addWatchers(g *generation, previous map[string]*watch.Watcher) {
	g.watchOptions = watch.Options{
		Site:     g.site,
		Settings: g.config.Watch,
		Metrics:  s.figures,
		Decided:  s.outbox.Wake,
		DryRun:   s.process.DryRun,
	}
	g.watchers = map[string]*watch.Watcher{}
	for _, cluster := range g.env.Clusters {
		if earlier := previous[cluster.Name()]; earlier != nil {
			g.watchers[cluster.Name()] = earlier.Successor(cluster, g.watchOptions)
		} else {
			g.watchers[cluster.Name()] = watch.New(cluster, g.watchOptions)
		}
	}
	for name := range previous {
		if g.watchers[name] == nil {
			s.figures.ForgetCluster(name)
		}
	}
}

// work starts a generation's watchers and the outbox. Stop cuts the passes short, and waits for the posts in progress.
func (s *server) work(ctx context.Context, g *generation) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	working.Go(func() {
		watch.Run(ctx, slices.Collect(maps.Values(g.watchers)), g.watchOptions, g.config.Store.Retention.D())
	})
	if !s.process.DryRun {
		working.Go(func() { s.outbox.Run(ctx) })
	}
	return func() {
		cancel()
		working.Wait()
	}
}
