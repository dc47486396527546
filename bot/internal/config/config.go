// Package config reads hjob.toml. Each package owns its settings and their defaults; this one puts them
// together. A Config that Load returns has been checked, and an error names the file and the key or line at fault.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/bot/internal/slackapp"
	"github.com/hjob-project/hjob/bot/internal/watch"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/store"
)

// These hold several top-level tables each, so they are embedded, and need names of their own for that.
type (
	RuleSettings    = rules.Settings
	AlertSettings   = alert.Settings
	CommandSettings = commands.Settings
)

// Config is every setting.
type Config struct {
	Slack    slackapp.Settings `toml:"slack"`
	HTTP     HTTP              `toml:"http"`
	Log      Log               `toml:"log"`
	Clusters []yarn.Settings   `toml:"cluster"`
	Store    store.Settings    `toml:"store"`
	Watch    watch.Settings    `toml:"watch"`
	RuleSettings
	AlertSettings
	CommandSettings

	Path string // not a setting; empty when there is no file

	fromEnvironment []string // the keys whose values are variables'
}

// HTTP is the [http] table.
type HTTP struct {
	Listen string `toml:"listen"`
}

// Log is the [log] table.
type Log struct {
	Level  string `toml:"level"`
	Format string `toml:"format"`
}

// Default returns the settings of an empty file.
func Default() *Config {
	return &Config{
		Slack:           slackapp.DefaultSettings(),
		HTTP:            HTTP{Listen: "127.0.0.1:8480"},
		Log:             Log{Level: "info", Format: "text"},
		Store:           store.DefaultSettings(),
		Watch:           watch.DefaultSettings(),
		RuleSettings:    rules.DefaultSettings(),
		AlertSettings:   alert.DefaultSettings(),
		CommandSettings: commands.DefaultSettings(),
	}
}

// Getenv reads the environment. Tests give their own.
type Getenv func(string) string

// Load reads the file that flag names, or else HJOB_CONFIG, ./hjob.toml or the one in
// the user's configuration folder. With none of those it returns the defaults.
func Load(flag string, getenv Getenv) (*Config, error) {
	c := Default()
	c.Path = findFile(flag, getenv)
	if c.Path != "" {
		if err := c.readFile(); err != nil {
			return nil, err
		}
	}
	c.readSecrets(getenv)
	c.resolvePaths(getenv("HOME"))
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	return c, nil
}

// Reread loads the same file again. It never falls back on another.
func (c *Config) Reread(getenv Getenv) (*Config, error) {
	// Opening a pipe for a second time would wait for ever.
	if info, err := os.Stat(c.Path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the configuration %s is not a plain file, so it cannot be read again", c.Path)
	}
	return Load(c.Path, getenv)
}

// findFile returns the path of the configuration, or nothing if there is none.
func findFile(flag string, getenv Getenv) string {
	if named := cmp.Or(flag, getenv("HJOB_CONFIG")); named != "" {
		return named
	}
	for _, path := range usualPaths(getenv) {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

func usualPaths(getenv Getenv) []string {
	paths := []string{"hjob.toml"}
	folders := []string{getenv("XDG_CONFIG_HOME")}
	if home := getenv("HOME"); home != "" {
		folders = append(folders, filepath.Join(home, ".config"))
		folders = append(folders, filepath.Join(home, "Library", "Application Support"))
	}
	for _, folder := range folders {
		if folder != "" {
			paths = append(paths, filepath.Join(folder, "hjob", "hjob.toml"))
		}
	}
	return paths
}

func (c *Config) readFile() error {
	text, err := readText(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(
			"the configuration %s does not exist. Check --config and HJOB_CONFIG, or write one with hjob init", c.Path)
	}
	if err != nil {
		return fmt.Errorf("reading the configuration: %w", err)
	}
	if err := c.decode(text); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

// readSecrets lets the environment win over the file.
func (c *Config) readSecrets(getenv Getenv) {
	override := func(key string, setting *string, variable string) {
		if getenv(variable) != "" {
			c.fromEnvironment = append(c.fromEnvironment, key)
		}
		*setting = strings.TrimSpace(cmp.Or(getenv(variable), *setting))
	}
	override("slack.bot_token", &c.Slack.BotToken, "SLACK_BOT_TOKEN")
	override("slack.app_token", &c.Slack.AppToken, "SLACK_APP_TOKEN")
	override("slack.signing_secret", &c.Slack.SigningSecret, "SLACK_SIGNING_SECRET")
}

// paths returns the settings that name a file.
func (c *Config) paths() []*string {
	paths := []*string{&c.Store.Path}
	for i := range c.Clusters {
		cluster := &c.Clusters[i]
		kerberos := &cluster.Kerberos
		paths = append(paths, &cluster.CAFile, &cluster.CertFile, &cluster.KeyFile)
		paths = append(paths, &kerberos.Keytab, &kerberos.TicketCache, &kerberos.Config)
	}
	return paths
}

// resolvePaths expands "~/", and takes a relative path to start at the configuration's own folder.
func (c *Config) resolvePaths(home string) {
	for i := range c.Clusters {
		kerberos := &c.Clusters[i].Kerberos
		kerberos.TicketCache = strings.TrimPrefix(kerberos.TicketCache, "FILE:")
	}
	for _, path := range c.paths() {
		if inHome, ok := strings.CutPrefix(*path, "~/"); ok && home != "" {
			*path = filepath.Join(home, inHome)
		} else if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(filepath.Dir(c.Path), *path)
		}
	}
}
