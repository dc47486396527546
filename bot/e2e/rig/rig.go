// Package rig runs the whole of hjob serve, with its real store, against a generated
// Hadoop and the fake Slack. It opens no socket, so inside a synctest bubble it runs on fake time.
package rig

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/commands"
)

// The workspace. The Hadoop users ana and bo are Ana and Bo, and hjob is in every channel but Closed.
const (
	Ana   = "UANA"
	Bo    = "UBO"
	Admin = "UADMIN"
	Team  = "STEAM" // Ana and Bo

	General   = "CGENERAL"
	Queue     = "CQUEUE"
	AdminRoom = "CADMINS"
	Closed    = "CCLOSED"
)

// Populate adds those people and channels to a fake Slack.
func Populate(slack *fakeslack.Server) {
	for user, name := range map[string]string{Ana: "ana", Bo: "bo", Admin: "admin"} {
		slack.AddUser(user, name+"@example.com")
	}
	slack.AddGroup(Team, Ana, Bo)
	for _, id := range []string{General, Queue, AdminRoom, Closed} {
		slack.AddChannel(fakeslack.Channel{ID: id, Name: strings.ToLower(id), Member: id != Closed})
	}
}

// Buffer is a log that can be read while it is written.
type Buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Fault answers a request to Hadoop in the cluster's place, or lets it through by returning nothing.
type Fault func(*http.Request) (*http.Response, error)

// Rig is one hjob and its surroundings.
type Rig struct {
	Hadoop *replay.Cluster
	Slack  *fakeslack.Server
	Config *config.Config
	Log    Buffer
	DryRun bool

	t            testing.TB
	fault        atomic.Pointer[Fault]
	jump         atomic.Int64
	web, control http.Handler
	stop         func()
}

const baseSettings = `owners.email_domain = "example.com"
[[cluster]]
name = "prod"
resource_managers = ["http://rm1", "http://rm2"]
history_server = "http://jhs"
`

// New prepares a rig, with more settings after those of its one cluster, "prod". Start starts it.
func New(t testing.TB, settings string) *Rig {
	t.Helper()
	r := &Rig{t: t, Slack: fakeslack.NewInProcess(), stop: func() {}}
	Populate(r.Slack)
	r.Hadoop = &replay.Cluster{Intercept: func(req *http.Request) (*http.Response, error) {
		if fault := r.fault.Load(); fault != nil && *fault != nil {
			return (*fault)(req)
		}
		return nil, nil
	}}
	path := filepath.Join(t.TempDir(), "hjob.toml")
	if err := os.WriteFile(path, []byte(baseSettings+settings), 0o600); err != nil {
		t.Fatal(err)
	}
	var err error
	if r.Config, err = config.Load(path, func(string) string { return "" }); err != nil {
		t.Fatal(err)
	}
	r.Config.Slack.BotToken = fakeslack.BotToken
	r.Config.Slack.SigningSecret = fakeslack.SigningSecret
	r.Config.Slack.APIURL = r.Slack.APIURL()
	t.Cleanup(func() {
		r.Stop()
		r.Slack.Close()
		if strings.Contains(r.Log.String(), "panic") {
			t.Errorf("hjob panicked:\n%s", r.Log.String())
		}
	})
	return r
}

// Start starts hjob serve, and returns when it is idle.
func (r *Rig) Start() {
	r.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		err := bot.Serve(ctx, r.Config, config.Process{
			Log:    r.Config.Logger(&r.Log),
			DryRun: r.DryRun,
			Hadoop: r.Hadoop,
			Slack:  r.Slack.Client().Transport,
			Now:    func() time.Time { return time.Now().Add(time.Duration(r.jump.Load())) },
			Mount: func(web, control http.Handler) {
				r.web = web
				r.control = control
				r.Slack.UseHandler(web)
			},
		})
		if err != nil {
			r.t.Error(err)
		}
	}()
	r.stop = func() {
		cancel()
		<-ended
	}
	synctest.Wait()
}

// Stop shuts hjob down.
func (r *Rig) Stop() { r.stop() }

// Pass lets time go by.
func (r *Rig) Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Break sets the fault that Hadoop has from now on; nil mends it.
func (r *Rig) Break(fault Fault) { r.fault.Store(&fault) }

// JumpClock moves hjob's clock, and nobody else's.
func (r *Rig) JumpClock(by time.Duration) { r.jump.Add(int64(by)) }

// Say types a slash command, and returns the reply.
func (r *Rig) Say(user, channel, text string) fakeslack.Message {
	r.t.Helper()
	exchange, err := r.Slack.Command(r.t.Context(), fakeslack.Command{User: user, Channel: channel, Text: text})
	return Answer(r.t, exchange, err)
}

// Answer waits for what hjob says to a command or a click.
func Answer(t testing.TB, exchange *fakeslack.Exchange, err error) fakeslack.Message {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	} else if exchange.AckReply != nil {
		return *exchange.AckReply
	}
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	message, err := exchange.Next(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// Ask runs a verb as the terminal does, and reads its JSON into data.
func (r *Rig) Ask(request commands.Request, data any) {
	r.t.Helper()
	request.Caller = commands.Caller{Terminal: true, Data: true}
	body, _ := json.Marshal(request)
	recorder := httptest.NewRecorder()
	r.control.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/run", bytes.NewReader(body)))
	answer := struct {
		Data  any
		Error string
	}{Data: data}
	if err := json.Unmarshal(recorder.Body.Bytes(), &answer); err != nil || answer.Error != "" {
		r.t.Fatalf("%s: %s %v", request.Verb, answer.Error, err)
	}
}

// Web serves a request as http.listen would.
func (r *Rig) Web(req *http.Request) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	r.web.ServeHTTP(recorder, req)
	return recorder
}

// Heard returns what has been posted in a channel or to a person, apart from private replies and the notices of
// subscribe and mute.
func (r *Rig) Heard(where string) []fakeslack.Message {
	return slices.DeleteFunc(r.Slack.MessagesIn(where), func(m fakeslack.Message) bool {
		return m.Ephemeral || strings.HasPrefix(m.Text, "hjob will post") || strings.Contains(m.Text, "is muted here")
	})
}

// WantHeard fails unless those messages are exactly so many, and hold these texts in order.
// A text that starts with "> " must be in a thread, and no other may be.
func (r *Rig) WantHeard(where string, texts ...string) {
	r.t.Helper()
	heard := r.Heard(where)
	matches := len(heard) == len(texts)
	var all []string
	for i, message := range heard {
		all = append(all, message.Visible())
		if matches {
			text, threaded := strings.CutPrefix(texts[i], "> ")
			matches = strings.Contains(message.Visible(), text) && threaded == (message.ThreadTS != "")
		}
	}
	if !matches {
		const mostShown = 8
		now := time.Now().UTC().Format("Mon 15:04")
		shown := strings.Join(all[:min(len(all), mostShown)], "\n---\n")
		r.t.Fatalf("at %s, %s should have heard %q, and heard %d:\n%s", now, where, texts, len(all), shown)
	}
}

// Want fails unless a text holds each of some others, and none of those that start with "!".
func Want(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == unwanted {
			t.Errorf("want %q of:\n%s", part, text)
		}
	}
}
