package config

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func loadIn(t *testing.T, folder, text string, variables ...string) *Config {
	t.Helper()
	c, err := Load(write(t, filepath.Join(folder, "hjob.toml"), text), environment(variables...))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestChangesAreNamed(t *testing.T) {
	lab := strings.Replace(oneCluster, "prod", "lab", 1)
	const pattern = "[[names.pattern]]\nmatch = 'a+'\n"
	const cause = "[[cause]]\nid = 'seat'\nmatch = 'x'\nsummary = 'no seat was free'\naction = 'Wait'\n"
	cases := []struct{ name, before, after, reloadable, needRestart string }{
		{name: "comments and line ends", after: "# ours\r\n\r\n"},
		{name: "a default written out", after: "time_zone = 'utc'\nindicators.stalled = '900s'\naccess.users = []\n"},
		{name: "the same zone", before: "time_zone = 'Asia/Tokyo'\n", after: "time_zone = \"Asia/Tokyo\"\n"},
		{name: "the same pattern", before: pattern, after: pattern},
		{name: "another zone", after: "time_zone = 'Asia/Tokyo'\n", reloadable: "time_zone"},
		{name: "another pattern", before: pattern, after: pattern + "replace = 'a'\n", reloadable: "names.pattern"},
		{name: "a cause", before: cause, after: strings.Replace(cause, "'x'", "'y'", 1), reloadable: "cause"},
		{name: "a schedule", after: "watch.digest = '0 8 * * 1'\n", reloadable: "watch.digest"},
		{name: "a rule", after: "rules.gc.enabled = false\n", reloadable: "rules.gc.enabled"},
		{name: "a price", after: "costs.gib_hour = 0.01\n", reloadable: "costs.gib_hour"},
		{name: "an owner gone", before: "owners.users.etl = 'U012ABCDE'\n", reloadable: "owners.users.etl"},
		{
			name:       "one byte more",
			after:      "indicators.shuffle_per_reducer = 10_000_000_001\n",
			reloadable: "indicators.shuffle_per_reducer",
		},
		{name: "a new cluster", after: lab, reloadable: "cluster lab (added)"},
		{name: "a cluster gone", before: lab, reloadable: "cluster lab (removed)"},
		{name: "a cluster's limit", before: lab, after: lab + "timeout = '5s'\n", reloadable: "timeout of cluster lab"},
		{
			name:        "both kinds",
			after:       "store = {path = 'b.db', retention = '9d'}\nhttp.listen = ':1'\nslack.bot_token = 'xoxb-2'\n",
			reloadable:  "store.retention",
			needRestart: "http.listen, slack.bot_token, store.path",
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			folder := t.TempDir()
			before := loadIn(t, folder, c.before+oneCluster)
			after := loadIn(t, folder, c.after+oneCluster)
			changes := after.Fingerprint().ChangesSince(before.Fingerprint())
			reloadable := strings.Join(changes.Reloadable, ", ")
			needRestart := strings.Join(changes.NeedRestart, ", ")
			if reloadable != c.reloadable || needRestart != c.needRestart {
				t.Errorf("got %+v", changes)
			}
			inForce := after.KeepFixed(before).Fingerprint().ChangesSince(before.Fingerprint())
			if len(inForce.NeedRestart) > 0 || !slices.Equal(inForce.Reloadable, changes.Reloadable) {
				t.Errorf("a reload would bring %+v into force", inForce)
			}
		})
	}
}

func TestWhereAndHowHjobIsStartedIsNoChange(t *testing.T) {
	folder := t.TempDir()
	serve := loadIn(t, folder, oneCluster, "SLACK_BOT_TOKEN", "xoxb-1")
	t.Chdir(folder)
	doctor := loadIn(t, ".", oneCluster)
	if changes := doctor.Fingerprint().ChangesSince(serve.Fingerprint()); !changes.None() {
		t.Errorf("got %+v", changes)
	}
}

func TestARenewedCAIsAChange(t *testing.T) {
	folder := t.TempDir()
	c := loadIn(t, folder, oneCluster+"ca_file = 'ca.pem'\n")
	write(t, filepath.Join(folder, "ca.pem"), "old")
	before := c.Fingerprint()
	write(t, filepath.Join(folder, "ca.pem"), "new")
	if c.Fingerprint().SameCluster(before, "prod") {
		t.Error("the cluster would keep its client")
	}
}

func TestSecretsOldAndNewStayHidden(t *testing.T) {
	const login = oneCluster + "user = 'hjob'\npassword = "
	before := loadIn(t, t.TempDir(), login+"'swordfish'\n")
	after := loadIn(t, t.TempDir(), "slack.bot_token = 'xoxb-marlin'\n"+login+"'swordfish-tuna'\n")
	var out bytes.Buffer
	log := before.Logger(&out)
	after.SetUpLog(log)
	log.Info("swordfish swordfish-tuna xoxb-marlin")
	if err := json.NewEncoder(&out).Encode(after.Fingerprint()); err != nil {
		t.Fatal(err)
	}
	for _, secret := range []string{"swordfish", "tuna", "marlin"} {
		if strings.Contains(out.String(), secret) {
			t.Errorf("%s shows in %s", secret, out.String())
		}
	}
}

func TestOnlyAPlainFileIsReadAgain(t *testing.T) {
	c := &Config{Path: os.DevNull}
	if _, err := c.Reread(environment()); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("got %v", err)
	}
}
