package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/bot/internal/cli"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

// The two ways in which Slack reaches hjob.
const (
	SocketMode = "socket"
	HTTPMode   = "http"
)

// Site is hjob as a person installs it: a configuration file and the hjob command, with real
// sockets on loopback and the real clock. Slack is the fake, and Hadoop whatever the settings say.
type Site struct {
	Dir   string
	Slack *fakeslack.Server
	Env   map[string]string
	Log   Buffer
	URL   string // of http.listen, once serving

	t    testing.TB
	stop func()
}

// Cluster returns the settings for a cluster named "prod".
func Cluster(resourceManager, historyServer string) string {
	return fmt.Sprintf(`[[cluster]]
name = "prod"
resource_managers = [%q]
history_server = %q
requests_per_second = 2000
`, resourceManager, historyServer)
}

// NewSite writes a configuration with these settings. Mode may be empty, for a site without Slack.
func NewSite(t testing.TB, mode, settings string) *Site {
	t.Helper()
	s := &Site{t: t, Dir: t.TempDir(), Slack: fakeslack.New(fakeslack.WithoutRateLimits()), stop: func() {}}
	Populate(s.Slack)
	s.Slack.SetImageDelay(fakeslack.ImageReadyAtOnce)
	s.Env = map[string]string{"HJOB_CONFIG": filepath.Join(s.Dir, "hjob.toml")}
	switch mode {
	case SocketMode:
		s.Env["SLACK_BOT_TOKEN"] = fakeslack.BotToken
		s.Env["SLACK_APP_TOKEN"] = fakeslack.AppToken
	case HTTPMode:
		s.Env["SLACK_BOT_TOKEN"] = fakeslack.BotToken
		s.Env["SLACK_SIGNING_SECRET"] = fakeslack.SigningSecret
	}
	s.Write("hjob.toml", fmt.Sprintf(`slack.api_url = %q
http.listen = "127.0.0.1:0"
owners.email_domain = "example.com"
%s`, s.Slack.APIURL(), settings))
	t.Cleanup(func() {
		s.Stop()
		s.Slack.Close()
	})
	return s
}

// Write makes a file in the site's folder, and returns its path.
func (s *Site) Write(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.Dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}

func (s *Site) getenv(name string) string { return s.Env[name] }

// Output is what a command printed.
type Output struct {
	Out, Err string
	Status   int
}

// Pipe runs hjob with some standard input.
func (s *Site) Pipe(input string, args ...string) Output {
	var out, errs Buffer
	hjob := cli.Main{Stdin: strings.NewReader(input), Stdout: &out, Stderr: &errs, Getenv: s.getenv}
	status := hjob.Run(s.t.Context(), args)
	return Output{Out: out.String(), Err: errs.String(), Status: status}
}

// Run runs hjob, and returns what it printed. It must succeed.
func (s *Site) Run(args ...string) string {
	s.t.Helper()
	output := s.Pipe("", args...)
	if output.Status != 0 {
		s.t.Fatalf("hjob %q: status %d\n%s%s", args, output.Status, output.Out, output.Err)
	}
	return output.Out
}

// JSON runs hjob with --json, and reads the result into data.
func (s *Site) JSON(data any, args ...string) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.Run(append(args, "--json")...)), data); err != nil {
		s.t.Fatal(err)
	}
}

// Eventually waits for what another process or a socket brings about, where fake time cannot be used.
func Eventually(t testing.TB, within time.Duration, what string, happened func() bool) {
	t.Helper()
	deadline := time.Now().Add(within)
	for pause := 5 * time.Millisecond; !happened(); pause = min(2*pause, time.Second) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v in vain for %s", within, what)
		}
		time.Sleep(pause)
	}
}

var listening = regexp.MustCompile(`listen"?[=:]"([\d.:]+)"`)

// Serve starts hjob serve, and returns when Slack can reach it.
func (s *Site) Serve() {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	before := len(s.Log.String())
	go func() {
		defer close(ended)
		hjob := cli.Main{Stdout: &s.Log, Stderr: &s.Log, Getenv: s.getenv}
		if status := hjob.Run(ctx, []string{"serve"}); status != 0 {
			s.t.Errorf("hjob serve ended with status %d:\n%s", status, s.Log.String())
		}
	}()
	s.stop = func() {
		cancel()
		<-ended
	}
	Eventually(s.t, time.Minute, "hjob to serve", func() bool {
		log := s.Log.String()[before:]
		return listening.MatchString(log) && (s.Env["SLACK_APP_TOKEN"] == "" || strings.Contains(log, "connected to Slack"))
	})
	s.URL = "http://" + listening.FindStringSubmatch(s.Log.String()[before:])[1]
	if s.Env["SLACK_APP_TOKEN"] == "" {
		s.Slack.UseHTTP(s.URL)
	} else if err := s.Slack.WaitConnected(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
}

// Stop ends hjob serve.
func (s *Site) Stop() { s.stop() }

// Say types a slash command, and returns the reply.
func (s *Site) Say(user, channel, text string) fakeslack.Message {
	s.t.Helper()
	exchange, err := s.Slack.Command(s.t.Context(), fakeslack.Command{User: user, Channel: channel, Text: text})
	return Answer(s.t, exchange, err)
}

// Click presses a button, and returns the reply.
func (s *Site) Click(user string, message fakeslack.Message, label string) fakeslack.Message {
	s.t.Helper()
	exchange, err := s.Slack.Click(s.t.Context(), user, message, label)
	return Answer(s.t, exchange, err)
}

// Await returns the first message in a channel, or to a person, that holds a text.
func (s *Site) Await(within time.Duration, where, text string) (found fakeslack.Message) {
	s.t.Helper()
	Eventually(s.t, within, fmt.Sprintf("%q in %s", text, where), func() bool {
		for _, found = range s.Slack.MessagesIn(where) {
			if strings.Contains(found.Visible(), text) {
				return true
			}
		}
		return false
	})
	return found
}
