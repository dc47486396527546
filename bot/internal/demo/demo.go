// Package demo runs the real commands, watcher and outbox with no cluster and no
// Slack: on replies recorded from a real Hadoop, and on a generated cluster with its own clock.
package demo

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/term"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/commands/reply"
	"github.com/hjob-project/hjob/store"
)

//go:embed recording.txt
var recording []byte

// The person and the channel that the demo speaks for.
const (
	you     alert.Recipient = "UYOU"
	channel alert.Recipient = "CDATA"
)

var names = strings.NewReplacer(string(you), "@you", string(channel), "#data")

// Screen is where the demo plays.
type Screen struct {
	In          io.Reader
	Out         io.Writer
	Colour      bool
	Interactive bool
}

// stage is a whole hjob, with a store that is thrown away.
type stage struct {
	Screen
	env       *commands.Env
	config    *config.Config
	generated *replay.Cluster
	clock     atomic.Int64 // Unix milliseconds
	recorded  []analyzer.JobID
	folder    string
}

// byHost sends each cluster's requests to its replay. Nothing reaches a network.
type byHost map[string]http.RoundTripper

func (b byHost) RoundTrip(req *http.Request) (*http.Response, error) {
	return b[req.URL.Host].RoundTrip(req)
}

// idle gives a recording empty lists: it holds only the replies about its own jobs.
func idle(recording *replay.Recording) http.RoundTripper {
	return &replay.Cluster{Intercept: func(req *http.Request) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, "/apps") || strings.HasSuffix(req.URL.Path, "/jobs") {
			return nil, nil
		}
		return recording.RoundTrip(req)
	}}
}

// remember stores the recorded jobs, so that they can be asked for by name.
func (s *stage) remember(ctx context.Context) error {
	request := commands.Request{Verb: "import", Caller: commands.Caller{Terminal: true}}
	for _, id := range s.recorded {
		job, err := s.env.Clusters.Find(ctx, id)
		if err != nil {
			return err
		}
		request.Jobs = append(request.Jobs, job)
	}
	_, err := s.env.Run(ctx, request)
	return err
}

func newStage(screen Screen) (*stage, error) {
	s := &stage{Screen: screen, config: config.Default()}
	s.clock.Store(time.Now().Truncate(24 * time.Hour).Add(-11 * time.Hour).UnixMilli()) // yesterday at 13:00, after the day's suggestions
	s.generated = &replay.Cluster{Now: s.now, QueueMiB: 64 << 10}
	s.recorded = analyzer.FindIDs(strings.Join(regexp.MustCompile(`(?m)^-- /ws/v1/cluster/apps/\S+`).FindAllString(string(recording), -1), " "))
	hadoop := byHost{"recorded.invalid": idle(replay.Parse(recording)), "generated.invalid": s.generated}
	for _, name := range []string{"recorded", "generated"} {
		cluster := yarn.DefaultSettings()
		address := "http://" + name + ".invalid"
		cluster.Name, cluster.ResourceManagers, cluster.HistoryServer, cluster.RequestsPerSecond = name, []string{address}, address, 100_000
		s.config.Clusters = append(s.config.Clusters, cluster)
	}
	s.config.Owners.Users = map[string]alert.Recipient{"etl": you}
	var err error
	if s.env, err = s.config.Env(config.Process{Log: s.config.Logger(io.Discard), Hadoop: hadoop, Now: s.now}, nil); err != nil {
		return nil, err
	}
	s.env.Workspace = s
	if s.folder, err = os.MkdirTemp("", "hjob-demo"); err != nil {
		return nil, err
	}
	if s.env.Store, err = store.Open(filepath.Join(s.folder, "demo.db")); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) now() time.Time { return time.UnixMilli(s.clock.Load()).UTC() }

func (s *stage) close() {
	_ = s.env.Store.Close()
	_ = os.RemoveAll(s.folder)
}

// Diagnosis returns the demo's first reply alone.
func Diagnosis(ctx context.Context) (commands.Result, error) {
	s, err := newStage(Screen{Out: io.Discard})
	if err != nil {
		return commands.Result{}, err
	}
	defer s.close()
	return s.run(ctx, "diagnose "+s.recorded[0].String())
}

// Run plays the demo, and on a terminal then takes commands.
func Run(ctx context.Context, screen Screen) error {
	s, err := newStage(screen)
	if err != nil {
		return err
	}
	defer s.close()
	s.narrate("A job that ran on a real Hadoop. Its replies were recorded; the diagnosis is made now.")
	if err := errors.Join(s.show(ctx, "diagnose "+s.recorded[0].String()), s.remember(ctx), s.watch(ctx)); err != nil {
		return err
	}
	var others []string
	for _, id := range s.recorded[1:] {
		others = append(others, "diagnose "+id.String())
	}
	if !s.Interactive {
		s.narrate("In a terminal, hjob demo goes on to take your own commands.")
		return nil
	}
	s.narrate("Your turn. Try: " + strings.Join(append(others, "history "+slowName, "compare "+slowName, "alerts", "help"), ", ") + ". Ctrl-D or quit ends the demo.")
	s.converse(ctx)
	return nil
}

func (s *stage) converse(ctx context.Context) {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for scanner := bufio.NewScanner(s.In); scanner.Scan(); {
			select {
			case lines <- scanner.Text():
			case <-ctx.Done():
				return
			}
		}
	}()
	for {
		s.printf("\n/hjob ")
		var line string
		open := false
		select {
		case <-ctx.Done():
		case line, open = <-lines:
		}
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "/"), "hjob ")
		if !open || line == "quit" || line == "exit" {
			s.printf("\n")
			return
		} else if line == "" {
			continue
		}
		result, err := s.run(ctx, line)
		if err != nil {
			result.Reply = reply.Message(err.Error())
		}
		s.write(result.Reply, "")
	}
}

func (s *stage) run(ctx context.Context, line string) (commands.Result, error) {
	request, err := commands.Parse(line)
	if err != nil {
		return commands.Result{}, err
	}
	request.Caller = commands.Caller{User: you, Channel: channel}
	return s.env.Run(ctx, request)
}

// show types a command, and prints its reply.
func (s *stage) show(ctx context.Context, line string) error {
	s.printf("\n/hjob %s\n\n", line)
	result, err := s.run(ctx, line)
	s.write(result.Reply, "  ")
	return err
}

func (s *stage) printf(format string, args ...any) { _, _ = fmt.Fprintf(s.Out, format, args...) }

func (s *stage) narrate(text string) { s.printf("\n# %s\n", text) }

func (s *stage) write(r reply.Reply, margin string) {
	var text strings.Builder
	_ = term.Write(&text, r, s.Colour)
	for line := range strings.Lines(names.Replace(text.String())) {
		s.printf("%s\n", strings.TrimRight(margin+line, " \n"))
	}
}
