package config

import (
	"github.com/hjob-project/hjob/bot/internal/site"
	"github.com/hjob-project/hjob/commands"
)

// SiteOf returns what the watcher and the outbox share with the verbs. Env must have its store by then.
func SiteOf(env *commands.Env) *site.Site {
	return &site.Site{
		Store:      env.Store,
		Clusters:   env.Clusters,
		Rules:      env.Rules,
		Alerts:     env.Alerts,
		Admins:     env.Settings.Access.Admins,
		Names:      env.Settings.Names,
		Zone:       env.Settings.TimeZone.Location(),
		SlackSees:  env.Settings.Access.Shows,
		OpenQueues: env.Settings.Queues.Open,
		Categories: env.Settings.Categories,
		Costs:      env.Settings.Costs,
		Now:        env.Now,
		Log:        env.Log,
	}
}
