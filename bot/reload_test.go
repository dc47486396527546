package bot_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/config"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

const (
	prod = "[[cluster]]\nname = 'prod'\nresource_managers = ['http://rm1']\nhistory_server = 'http://jhs'\n"
	lab  = "[[cluster]]\nname = 'lab'\nresource_managers = ['http://lab']\nhistory_server = 'http://lab'\n"
)

// reloading is a serve on fake time whose file can be changed. A goroutine that it leaves behind fails the test.
type reloading struct {
	*rig.Rig
	t       *testing.T
	lab     *replay.Cluster
	hangups chan os.Signal
	web     http.Handler
	stop    func()

	slackDelay atomic.Int64 // between Slack's taking a post and its answer
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func withReloading(t *testing.T, play func(*testing.T, *reloading)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		play(t, &reloading{Rig: rig.New(t, ""), t: t, lab: &replay.Cluster{}, hangups: make(chan os.Signal, 1)})
	})
}

func (r *reloading) write(settings string) {
	r.t.Helper()
	const common = "slack.bot_token = %q\nslack.signing_secret = %q\nslack.api_url = %q\n" +
		"owners.email_domain = 'example.com'\n"
	text := fmt.Sprintf(common, fakeslack.BotToken, fakeslack.SigningSecret, r.Slack.APIURL()) + settings
	if err := os.WriteFile(r.Config.Path, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reloading) start(settings string) {
	r.t.Helper()
	r.write(settings)
	noVariables := func(string) string { return "" }
	c, err := r.Config.Reread(noVariables)
	if err != nil {
		r.t.Fatal(err)
	}
	process := config.Process{
		Log:     c.Logger(&r.Log),
		DryRun:  r.DryRun,
		Hangups: r.hangups,
		Reread:  func() (*config.Config, error) { return c.Reread(noVariables) },
		Hadoop:  roundTripper(r.toHadoop),
		Slack:   roundTripper(r.toSlack),
		Mount: func(web, _ http.Handler) {
			r.web = web
			r.Slack.UseHandler(web)
		},
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := bot.Serve(ctx, c, process); err != nil {
			r.t.Error(err)
		}
	}()
	r.stop = func() {
		cancel()
		<-ended
	}
	r.t.Cleanup(r.stop)
	synctest.Wait()
}

func (r *reloading) toHadoop(req *http.Request) (*http.Response, error) {
	if req.URL.Host == "lab" {
		return r.lab.RoundTrip(req)
	}
	return r.Hadoop.RoundTrip(req)
}

func (r *reloading) toSlack(req *http.Request) (*http.Response, error) {
	resp, err := r.Slack.Client().Transport.RoundTrip(req)
	time.Sleep(time.Duration(r.slackDelay.Load()))
	return resp, err
}

// hangUp drops a signal when one is waiting already, as os/signal does.
func (r *reloading) hangUp() {
	select {
	case r.hangups <- syscall.SIGHUP:
	default:
	}
}

func (r *reloading) reload(settings string) {
	r.write(settings)
	r.hangUp()
	synctest.Wait()
}

func (r *reloading) get(path string) string {
	recorder := httptest.NewRecorder()
	r.web.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
	return recorder.Body.String()
}

// slowHadoop makes each of prod's replies take a while, so that a reload finds work in progress.
func (r *reloading) slowHadoop(delay time.Duration) {
	r.Break(func(req *http.Request) (*http.Response, error) {
		select {
		case <-req.Context().Done():
			return nil, req.Context().Err()
		case <-time.After(delay):
			return nil, nil
		}
	})
}

// stalls is a job of Ana's that works for two minutes, and then stands still.
func stalls(name string) replay.Job {
	done := func(elapsed time.Duration) float64 { return 0.25 * min(elapsed.Minutes(), 2) }
	return replay.Job{Name: name, User: "ana", Runs: 3 * time.Hour, Done: done}
}

// unimportant is a change that makes a new generation, and decides no alert.
func unimportant(version int) string { return fmt.Sprintf("queues.open = ['q%d']\n", version) }

func TestAStallClockRunsOnThroughReloads(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		r.Hadoop.Add(stalls("orders"))
		r.start(prod)
		for version := range 3 {
			r.Pass(5 * time.Minute)
			r.reload(unimportant(version) + prod)
		}
		r.WantHeard(rig.Ana)
		r.Pass(4 * time.Minute)
		r.WantHeard(rig.Ana, "orders is stalled")
		r.reload(strings.Replace(prod, "rm1", "rm2", 1))
		r.Pass(5 * time.Minute)
		r.WantHeard(rig.Ana, "orders is stalled")
	})
}

func TestNewLimitsOwnersChannelsAndSchedulesApplyToAJobThatIsWatched(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		r.Hadoop.Add(stalls("orders"))
		r.start("watch.schedule = '@every 1h'\n" + prod)
		r.Pass(3 * time.Minute)
		r.reload("indicators.stalled = '4m'\nowners.users.ana = 'UBO'\nqueue_channels.'root.default' = 'CQUEUE'\n" + prod)
		r.Pass(7 * time.Minute)
		r.WantHeard(rig.Bo, "orders is stalled")
		r.WantHeard(rig.Queue, "orders is stalled")
		r.WantHeard(rig.Ana)
		rig.Want(t, r.Log.String(), "indicators.stalled, owners.users.ana, queue_channels.root.default, watch.schedule")
	})
}

func TestARunningApplicationCanBeDeclaredLongLived(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		const limit = "indicators.long_running = '10m'\n"
		r.Hadoop.Add(replay.Job{Name: "clicks", User: "ana", Runs: time.Hour})
		r.Hadoop.Add(replay.Job{Name: "orders", User: "bo", Runs: time.Hour})
		r.start(limit + prod)
		r.Pass(3 * time.Minute)
		r.reload(limit + "names.long_lived = ['click*']\n" + prod)
		r.Pass(12 * time.Minute)
		r.WantHeard(rig.Ana)
		r.WantHeard(rig.Bo, "orders")
	})
}

func TestClustersComeAndGo(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		const soon = "indicators.stalled = '3m'\n"
		r.start(soon + prod)
		r.lab.Add(stalls("trial"))
		r.reload(soon + prod + lab)
		r.Pass(8 * time.Minute)
		r.WantHeard(rig.Ana, "trial is stalled")
		rig.Want(t, r.Say(rig.Ana, rig.General, "jobs --cluster lab").Visible(), "trial")
		rig.Want(t, r.get("/metrics"), `lag_seconds{cluster="lab"}`, `lag_seconds{cluster="prod"}`)

		r.reload(soon + prod)
		rig.Want(t, r.Say(rig.Ana, rig.General, "jobs --cluster lab").Visible(), "no cluster named")
		rig.Want(t, r.get("/metrics"), `!lag_seconds{cluster="lab"}`, `!live_jobs{cluster="lab"}`)
		rig.Want(t, r.get("/healthz"), "prod", "!lab")

		r.reload(soon + prod + lab)
		r.Pass(5 * time.Minute)
		r.WantHeard(rig.Ana, "trial is stalled")
	})
}

func TestABadFileIsRefusedWhole(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		const onlyBo = "access.users = ['UBO']\n"
		r.start(prod)
		for reason, settings := range map[string]string{
			"is not valid TOML":           onlyBo + "stalled = \n" + prod,
			"is not a setting":            onlyBo + "indicators.staled = '1m'\n" + prod,
			"there is no [[cluster]]":     onlyBo,
			"slack.app_token holds a bot": onlyBo + "slack.app_token = 'xoxb-in-the-wrong-place'\n" + prod,
		} {
			r.reload(settings)
			rig.Want(t, r.Log.String(), reason, "the old one stays", "!reloaded the configuration", "!wrong-place")
		}
		if err := os.Remove(r.Config.Path); err != nil {
			t.Fatal(err)
		}
		r.hangUp()
		synctest.Wait()
		rig.Want(t, r.Log.String(), "does not exist")
		rig.Want(t, r.get("/metrics"), "hjob_config_last_reload_successful 0")
		rig.Want(t, r.Say(rig.Ana, rig.General, "rules").Visible(), "map-spill")

		r.reload(onlyBo + prod)
		rig.Want(t, r.get("/metrics"), "hjob_config_last_reload_successful 1")
		rig.Want(t, r.Say(rig.Ana, rig.General, "rules").Visible(), "!map-spill")
	})
}

func TestWhatNeedsARestartIsNamedUntilItIsPutBack(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		const fixed = "store.path = 'other.db'\nhttp.listen = '127.0.0.1:0'\n"
		r.start(prod)
		for version := range 2 {
			r.reload(fixed + unimportant(version) + prod)
			if named := strings.Count(r.Log.String(), `settings="http.listen, store.path"`); named != version+1 {
				t.Errorf("reload %d: they were named %d times:\n%s", version, named, r.Log.String())
			}
		}
		rig.Want(t, r.get("/metrics"), "hjob_config_settings_awaiting_restart 2")
		r.reload("log.format = 'json'\n" + prod)
		rig.Want(t, r.get("/metrics"), "hjob_config_settings_awaiting_restart 0")
		rig.Want(t, r.Log.String(), `"changed":"log.format, queues.open"`)
	})
}

func TestACommandInProgressIsAnswered(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		id := r.Hadoop.Add(replay.Job{Name: "orders", Submit: time.Now().Add(-time.Hour), Runs: time.Minute})
		r.start(prod)
		r.slowHadoop(5 * time.Second)
		command := fakeslack.Command{User: rig.Ana, Channel: rig.General, Text: "diagnose " + id.String()}
		exchange, err := r.Slack.Command(t.Context(), command)
		r.Pass(time.Second)
		r.reload(lab)
		rig.Want(t, rig.Answer(t, exchange, err).Visible(), "orders", "succeeded")
	})
}

func TestAnAlertThatWaitsForSlackIsSentOnce(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		r.Hadoop.Add(stalls("orders"))
		r.start("indicators.stalled = '3m'\n" + prod)
		r.Slack.Fail(fakeslack.Fault{Method: "chat.postMessage", RetryAfter: time.Minute})
		r.Pass(8 * time.Minute)
		r.reload(lab)
		r.WantHeard(rig.Ana)
		r.Slack.ClearFaults()
		r.Pass(2 * time.Minute)
		r.WantHeard(rig.Ana, "orders is stalled")
	})
}

func TestADryRunLogsAnAlertOnceAndSendsNone(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		r.DryRun = true
		r.Hadoop.Add(stalls("orders"))
		r.start("indicators.stalled = '3m'\n" + prod)
		r.Pass(8 * time.Minute)
		r.reload("indicators.stalled = '2m'\n" + prod)
		r.Pass(5 * time.Minute)
		if logged := strings.Count(r.Log.String(), "dry run: alert not sent"); logged != 1 {
			t.Errorf("it was logged %d times:\n%s", logged, r.Log.String())
		}
		r.WantHeard(rig.Ana)
	})
}

func TestReloadsAtAnyMomentLoseNoAlertAndRepeatNone(t *testing.T) {
	withReloading(t, func(t *testing.T, r *reloading) {
		const settings = "indicators.stalled = '3m'\nalerts.incident_jobs = 100\nalerts.admin_channel = 'CADMINS'\n"
		const jobs = 6
		r.slowHadoop(700 * time.Millisecond)
		r.slackDelay.Store(int64(2 * time.Second))
		var names []string
		for i := range jobs {
			later := time.Now().Add(time.Duration(i+1) * 70 * time.Second)
			stalled := stalls(fmt.Sprintf("stuck_%c", 'a'+i))
			stalled.Submit = later
			r.Hadoop.Add(stalled)
			failing := replay.Job{Name: fmt.Sprintf("broken_%c", 'a'+i), User: "ana", Runs: time.Minute}
			for daysAgo := range 3 {
				failing.Submit = time.Now().AddDate(0, 0, -daysAgo-1)
				r.Hadoop.Add(failing)
			}
			failing.Submit = later
			failing.Outcome = analyzer.Failed
			failing.Error = "Error: Java heap space"
			r.Hadoop.Add(failing)
			names = append(names, stalled.Name, failing.Name)
		}
		r.hangUp() // during the start
		r.start(settings + prod)
		random := rand.New(rand.NewPCG(1, 2))
		for version := range 90 {
			r.Pass(time.Duration(random.Int64N(int64(20 * time.Second))))
			r.reload(settings + unimportant(version) + prod)
		}
		r.Pass(5 * time.Minute)
		r.write(settings + prod)
		r.hangUp() // during the shutdown
		r.stop()

		for _, name := range names {
			heard := 0
			for _, message := range r.Heard(rig.Ana) {
				if strings.HasPrefix(message.Visible(), name) {
					heard++
				}
			}
			if heard != 1 {
				t.Errorf("Ana heard of %s %d times", name, heard)
			}
		}
		r.WantHeard(rig.AdminRoom)
		rig.Want(t, r.Log.String(), "!level=error", "!level=warning")
	})
}
