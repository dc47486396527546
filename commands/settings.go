package commands

import (
	"fmt"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a static binary may run where there is no zone database

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/commands/internal/access"
)

// Settings are the [names], [access], [queues], [costs] and [[category]] tables, and time_zone.
type Settings struct {
	TimeZone   Zone               `toml:"time_zone"`
	Names      analyzer.Naming    `toml:"names"`
	Access     Access             `toml:"access"`
	Queues     Queues             `toml:"queues"`
	Categories []explain.Category `toml:"category"`
	Costs      explain.Costs      `toml:"costs"`
}

// Access limits who may use hjob from Slack. An empty list allows all.
type Access struct {
	Users          []alert.Recipient `toml:"users"`
	Channels       []alert.Recipient `toml:"channels"`
	DirectMessages bool              `toml:"direct_messages"`
	Clusters       []string          `toml:"clusters"`
	Admins         []alert.Recipient `toml:"admins"`
}

// Shows reports whether people in Slack may see a cluster's jobs.
// An imported run has no cluster, and could be any one's.
func (a Access) Shows(cluster string) bool { return access.Lists(a).Shows(cluster) }

// Queues lists the queues that anyone may be advised to move to.
type Queues struct {
	Open []string `toml:"open"`
}

// Zone is a time zone by its name, such as "Europe/Berlin". The zero value is UTC.
type Zone struct{ location *time.Location }

// Location returns the zone.
func (z Zone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	if strings.EqualFold(string(text), "utc") {
		text = []byte("UTC")
	}
	if z.location, err = time.LoadLocation(string(text)); err != nil {
		return fmt.Errorf(`%q is not a time zone: write a name such as "Europe/Berlin" or "UTC"`, text)
	}
	return nil
}

// DefaultSettings allows everyone in the workspace.
func DefaultSettings() Settings { return Settings{Access: Access{DirectMessages: true}} }

// Check reports the first setting that cannot work.
func (s Settings) Check() error {
	for _, who := range slices.Concat(s.Access.Users, s.Access.Admins) {
		if !isPeople(who) {
			return fmt.Errorf(`access has %q among its users or admins; `+
				`write a Slack user or group id, such as "U012ABCDE", or an e-mail address`, who)
		}
	}
	for _, channel := range s.Access.Channels {
		if !channel.IsChannel() {
			return fmt.Errorf(`access.channels has %q; write a channel id, such as "C012ABCDE"`, channel)
		}
	}
	named := map[string]bool{}
	for _, category := range s.Categories {
		if err := category.Check(); err != nil {
			return err
		}
		if named[category.Name] {
			return fmt.Errorf("two categories are named %s", category.Name)
		}
		named[category.Name] = true
	}
	if err := s.Costs.Check(); err != nil {
		return err
	}
	return s.Names.Check()
}

// isPeople reports whether a recipient is a person or a group, and not a channel.
func isPeople(who alert.Recipient) bool { return who.IsUser() || who.IsGroup() || who.IsEmail() }
