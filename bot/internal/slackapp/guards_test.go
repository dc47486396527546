package slackapp_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
	"github.com/hjob-project/hjob/commands"
	"github.com/hjob-project/hjob/store"
)

func onFakeTime(t *testing.T, settings string, test func(*testing.T, *rig.Rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, settings)
		r.Start()
		test(t, r)
	})
}

func signed(path, body, secret string, age time.Duration) *http.Request {
	req := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	stamp := fmt.Sprint(time.Now().Add(-age).Unix())
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	req.Header = http.Header{
		"Content-Type":              {"application/x-www-form-urlencoded"},
		"X-Slack-Request-Timestamp": {stamp},
		"X-Slack-Signature":         {fmt.Sprintf("v0=%x", mac.Sum(nil))},
	}
	return req
}

func TestOnlyWhatSlackSignedIsTakenAndOnlyOnce(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		command := url.Values{"team_id": {fakeslack.TeamID}, "user_id": {rig.Ana}, "text": {"help"}, "response_url": {"http://not-slack.invalid/secret"}}.Encode()
		for _, c := range []struct {
			req  *http.Request
			want int
		}{
			{signed("/slack/commands", command, "wrong", 0), 401},
			{signed("/slack/commands", command, fakeslack.SigningSecret, 6*time.Minute), 401},
			{httptest.NewRequest(http.MethodPost, "/slack/interactions", strings.NewReader("payload={}")), 401},
			{signed("/slack/commands", strings.Repeat("x", 1<<20+1), fakeslack.SigningSecret, 0), 413},
			{signed("/slack/interactions", "payload=nonsense", fakeslack.SigningSecret, 0), 400},
			{httptest.NewRequest(http.MethodPost, "/slack/commands", strings.NewReader("ssl_check=1&"+command)), 200},
			{signed("/slack/commands", command, fakeslack.SigningSecret, 0), 200},
			{signed("/slack/commands", command, fakeslack.SigningSecret, 0), 200},
			{httptest.NewRequest(http.MethodGet, "/healthz", nil), 200},
		} {
			if got := r.Web(c.req).Code; got != c.want {
				t.Errorf("%s: got %d, want %d", c.req.URL, got, c.want)
			}
		}
		challenge := r.Web(signed("/slack/events", `{"type":"url_verification","challenge":"abc"}`, fakeslack.SigningSecret, 0))
		rig.Want(t, challenge.Body.String(), `"challenge":"abc"`)
		r.Pass(time.Minute)
		rig.Want(t, r.Log.String(), "the response URL is not Slack's", "!/secret")
		if strings.Count(r.Log.String(), "msg=command") != 1 {
			t.Errorf("the command did not run exactly once:\n%s", r.Log.String())
		}
	})
}

func TestAFloodStarvesNobodyAndIsAcknowledgedAtOnce(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		r.Hadoop.MasterDelay = time.Second
		id := r.Hadoop.Add(replay.Job{Runs: time.Hour}).String()
		refused := 0
		for range 200 {
			exchange, err := r.Slack.Command(t.Context(), fakeslack.Command{User: rig.Bo, Channel: rig.General, Text: "diagnose " + id})
			if err != nil || exchange.AckTook > 0 {
				t.Fatalf("acknowledged after %v: %v", exchange.AckTook, err)
			} else if exchange.AckReply != nil {
				refused++
			}
		}
		began := time.Now()
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose "+id).Visible(), "is running")
		if took := time.Since(began); took > 15*time.Second || refused != 170 {
			t.Errorf("Ana waited %v, and %d of Bo's were refused", took, refused)
		}
	})
}

func TestAReplyArrivesWhateverBefallsItsChart(t *testing.T) {
	for name, c := range map[string]struct {
		befall func(*fakeslack.Server)
		images int
	}{
		"not ready at once": {func(*fakeslack.Server) {}, 1},
		"never ready":       {func(s *fakeslack.Server) { s.SetImageDelay(fakeslack.ImageNeverReady) }, 0},
		"upload fails":      {func(s *fakeslack.Server) { s.Fail(fakeslack.Fault{Method: fakeslack.MethodUpload, Status: 500}) }, 0},
		"reply is limited": {func(s *fakeslack.Server) {
			s.Fail(fakeslack.Fault{Method: fakeslack.MethodResponseURL, RetryAfter: 5 * time.Second, Times: 1})
		}, 1},
	} {
		onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
			id := r.Hadoop.Add(replay.Job{Submit: time.Now().Add(-time.Hour)})
			c.befall(r.Slack)
			reply := r.Say(rig.Ana, rig.General, "diagnose --details "+id.String())
			rig.Want(t, reply.Visible(), "A timeline of the job's tasks")
			if len(reply.Images()) != c.images {
				t.Errorf("%s: %d images", name, len(reply.Images()))
			}
		})
	}
}

func TestAPanicInOneCommandEndsNothing(t *testing.T) {
	onFakeTime(t, "", func(t *testing.T, r *rig.Rig) {
		r.Break(func(*http.Request) (*http.Response, error) { panic("a bug") })
		rig.Want(t, r.Say(rig.Ana, rig.General, "diagnose job_1_1").Visible(), "inside hjob")
		rig.Want(t, r.Say(rig.Ana, rig.General, "queues").Visible(), "inside hjob")
		rig.Want(t, r.Say(rig.Ana, rig.General, "top").Visible(), "inside hjob")
		r.Pass(time.Minute)
		r.Break(nil)
		r.Pass(time.Minute)
		rig.Want(t, r.Say(rig.Ana, rig.General, "top").Visible(), "0 jobs running")
		r.Stop()
		r.Log = rig.Buffer{} // the rig fails a test whose log speaks of a panic
	})
}

// storeSubscriptions gives Ana subscriptions in the store of an hjob that is not running.
func storeSubscriptions(t *testing.T, r *rig.Rig, count int) {
	db, err := store.Open(r.Config.Store.Path)
	if err != nil {
		t.Fatal(err)
	}
	err = db.Update(func(tx *store.Tx) error {
		for i := range count {
			tx.Subscribe(alert.Subscription{Selector: alert.Selector(fmt.Sprint("name_", i, "*")), To: rig.Ana})
		}
		return nil
	})
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestAThousandSubscriptionsFitInAMessageAndOnTheHomeTab(t *testing.T) {
	beforeTheStart(t, func(r *rig.Rig) {
		storeSubscriptions(t, r, 999)
	}, func(t *testing.T, r *rig.Rig) {
		r.Ask(commands.Request{Verb: "subscribe", Args: []string{"last*"}, Flags: map[string]string{"user": rig.Ana}}, nil)
		rig.Want(t, r.Say(rig.Ana, rig.General, "subscriptions").Visible(), "1,000 subscriptions", " more")
		if _, err := r.Slack.OpenHome(t.Context(), rig.Ana); err != nil {
			t.Fatal(err)
		}
		r.Pass(time.Second)
		home, _ := r.Slack.Home(rig.Ana)
		rig.Want(t, home.Visible(), "1,000 subscriptions")
	})
}

func TestAHiddenClusterStaysHidden(t *testing.T) {
	other := "[[cluster]]\nname = \"open\"\nresource_managers = [\"http://open\"]\nhistory_server = \"http://open\"\n[access]\nclusters = [\"open\"]\n"
	onFakeTime(t, other, func(t *testing.T, r *rig.Rig) {
		idle := &replay.Cluster{}
		r.Break(func(req *http.Request) (*http.Response, error) {
			if req.URL.Host == "open" {
				return idle.RoundTrip(req)
			}
			return nil, nil
		})
		rig.Want(t, r.Say(rig.Bo, rig.General, "subscribe *").Visible(), "now gets alerts")
		id := r.Hadoop.Add(replay.Job{Name: "payroll", User: "ana", Runs: 30 * time.Minute, Done: func(time.Duration) float64 { return 0.1 }}).String()
		for range 2 {
			r.Pass(20 * time.Minute)
			for _, typed := range []string{
				"diagnose " + id,
				"diagnose payrol",
				"history payrol",
				"jobs --all",
				"top",
				"usage --by name",
				"alerts",
				"report",
				"mute pay*",
				"jobs --cluster prod",
			} {
				rig.Want(t, r.Say(rig.Bo, rig.General, typed).Visible(), "!payroll")
			}
		}
		r.WantHeard(rig.General)
		r.WantHeard(rig.Ana, "payroll is stalled", "> succeeded")
	})
}

func TestTheManifestAsksForJustTheScopesUsed(t *testing.T) {
	s := rig.NewSite(t, rig.SocketMode, idleCluster(t)+"[access]\nusers = [\"STEAM\"]\nadmins = [\"admin@example.com\"]\n[queue_channels]\na = \"CQUEUE\"\nb = \"GPRIVATE\"\n")
	var manifest struct {
		OAuth struct{ Scopes struct{ Bot []string } } `json:"oauth_config"`
	}
	if err := json.Unmarshal([]byte(s.Run("manifest")), &manifest); err != nil {
		t.Fatal(err)
	}
	s.Slack.SetScopes(manifest.OAuth.Scopes.Bot...)
	s.Slack.AddChannel(fakeslack.Channel{ID: "GPRIVATE", Private: true, Member: true})
	s.Run("import", s.Write("runs.csv", "job_id,name,start,duration_seconds,user\njob_1_1,a,2026-01-01,60,bo\njob_1_2,a,2026-01-02,60,bo\n"))
	s.Run("doctor")
	s.Serve()
	s.Say(rig.Ana, rig.General, "history a")
	s.Say(rig.Ana, rig.General, "claim a")
	_, mentionErr := s.Slack.Mention(t.Context(), rig.Ana, rig.General, "", "help")
	if _, err := s.Slack.DirectMessage(t.Context(), rig.Ana, "help"); err != nil || mentionErr != nil {
		t.Fatal(err, mentionErr)
	}
	s.Stop()
	if used, asked := slices.Sorted(slices.Values(s.Slack.ScopesUsed())), slices.Sorted(slices.Values(manifest.OAuth.Scopes.Bot)); !slices.Equal(used, asked) || len(s.Slack.Refusals()) > 0 {
		t.Errorf("used %v, asked for %v, refused %v", used, asked, s.Slack.Refusals())
	}
	rig.Want(t, s.Run("manifest", "--url", "https://h.example/"),
		`"https://h.example/slack/events"`,
		`"socket_mode_enabled": false`,
		`"messages_tab_read_only_enabled": false`,
	)
}
