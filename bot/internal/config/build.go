package config

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/hjob-project/hjob/analyzer/rules"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/bot/internal/metrics"
	"github.com/hjob-project/hjob/commands"
)

// Process is what a run of hjob has beside its settings. Only Log is needed. Those from Hadoop on
// stand in for the outside, so that the whole of it can run on fake time with no sockets.
type Process struct {
	Log    logrus.FieldLogger
	DryRun bool // log alerts, and send none

	// At each of Hangups, serve takes the configuration that Reread returns. Without them it never reloads.
	Hangups <-chan os.Signal
	Reread  func() (*Config, error)

	Hadoop, Slack http.RoundTripper
	Now           func() time.Time
	// Mount is given what would have been served on http.listen and on the control socket.
	Mount func(web, control http.Handler)
}

// Env returns what the verbs need, apart from the store and Slack. If m is set, it counts the requests to Hadoop.
func (c *Config) Env(p Process, m *metrics.Metrics) (*commands.Env, error) {
	engine, err := rules.New(c.RuleSettings)
	if err != nil {
		return nil, err
	}
	env := &commands.Env{
		Settings: c.CommandSettings,
		Rules:    engine,
		Alerts:   c.AlertSettings,
		Now:      p.Now,
		Log:      p.Log,
	}
	if env.Now == nil {
		env.Now = time.Now
	}
	for _, settings := range c.Clusters {
		options := yarn.Options{Transport: p.Hadoop}
		if m != nil {
			options.Observe = func(server, outcome string) {
				m.Requests.WithLabelValues(settings.Name, server, outcome).Inc()
			}
		}
		cluster, err := yarn.New(settings, options)
		if err != nil {
			return nil, err
		}
		env.Clusters = append(env.Clusters, cluster)
	}
	return env, nil
}

// Logger returns a logger that writes as configured, and never writes a configured secret.
func (c *Config) Logger(out io.Writer) *logrus.Logger {
	log := logrus.New()
	log.Out = out
	c.SetUpLog(log)
	return log
}

// SetUpLog gives a logger the configured level and format. It may be in use.
// It goes on hiding the secrets that it hid before, which work in progress may still have.
func (c *Config) SetUpLog(log *logrus.Logger) {
	level, _ := logrus.ParseLevel(c.Log.Level)
	// Without colours, logrus quotes every value, so other people's text cannot forge a line.
	format := discreet{Formatter: &logrus.TextFormatter{DisableColors: true, FullTimestamp: true}}
	if c.Log.Format == "json" {
		format.Formatter = &logrus.JSONFormatter{}
	}
	secrets := []string{c.Slack.BotToken, c.Slack.AppToken, c.Slack.SigningSecret}
	for _, cluster := range c.Clusters {
		secrets = append(secrets, cluster.Password)
	}
	if earlier, ok := log.Formatter.(discreet); ok {
		secrets = append(secrets, earlier.secrets...)
	}
	// One that starts with another comes first, or its end would be left showing.
	slices.Sort(secrets)
	slices.Reverse(secrets)
	format.secrets = slices.Compact(secrets)
	log.SetFormatter(format)
	log.SetLevel(level)
}

// discreet is a last defence, against a library's error that quotes what it was given.
type discreet struct {
	logrus.Formatter
	secrets []string
}

func (d discreet) Format(entry *logrus.Entry) ([]byte, error) {
	const shortestSecret = 8 // a shorter one would also match ordinary words
	line, err := d.Formatter.Format(entry)
	for _, secret := range d.secrets {
		if len(secret) >= shortestSecret {
			line = bytes.ReplaceAll(line, []byte(secret), []byte("[hidden]"))
		}
	}
	return line, err
}
