package cli_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

// Each command goes to a shell as it is written, apart from the addresses and tokens.
func TestTheREADMEsCommandsWork(t *testing.T) {
	hadoop := &replay.Cluster{}
	hadoop.Add(replay.Job{Name: "orders", Submit: time.Now().Add(-time.Hour)})
	server := httptest.NewServer(hadoop)
	defer server.Close()
	s, home, bin := rig.NewSite(t, "", ""), t.TempDir(), t.TempDir()
	ours := strings.NewReplacer("http://rm:8088", server.URL, "xoxb-...", fakeslack.BotToken, "xapp-...", fakeslack.AppToken)
	env := append(os.Environ(), "CGO_ENABLED=0", "HJOB_CONFIG=", "SLACK_BOT_TOKEN=", "SLACK_APP_TOKEN=", "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"))

	readme := page(t, "README.md")
	var printed string
	for line := range strings.Lines(ours.Replace(strings.Join(matches("(?s)```sh\n(.*?)```", readme), ""))) {
		shell := exec.Command("sh", "-c", "exec "+line)
		if shell.Env, shell.Dir = env, root; strings.HasPrefix(line, "hjob ") {
			shell.Dir = home
		}
		switch words := strings.Fields(line); words[0] + " " + words[1] {
		case "make test": // which is running now
		case "export SLACK_BOT_TOKEN=" + fakeslack.BotToken:
			env = append(env, words[1:]...)
		case "hjob serve":
			printed += serveAndAsk(t, s, shell, "help")
		default:
			out, err := shell.CombinedOutput()
			if err != nil {
				t.Fatalf("%s%v\n%s", line, err, out)
			}
			if printed += string(out); words[1] == "init" {
				pointAtFakes(t, filepath.Join(home, "hjob.toml"), server.URL, s.Slack)
			}
		}
	}
	rig.Want(t, printed, "Wrote hjob.toml", "orders", `"socket_mode_enabled": true`, "Start with /hjob diagnose")
	quotedFromPicture := matches(`“(.*?)”`, matches(`alt="(.*?)"`, readme)[0])
	if len(quotedFromPicture) == 0 {
		t.Error("the picture's description quotes no reply")
	}
	rig.Want(t, printed, quotedFromPicture...)
}

// pointAtFakes changes the addresses that init could not know.
func pointAtFakes(t *testing.T, path, hadoop string, slack *fakeslack.Server) {
	text, err := os.ReadFile(path)
	edited := strings.NewReplacer("http://127.0.0.1:19888", hadoop, "[slack]", "[http]\nlisten = '127.0.0.1:0'\n[slack]\napi_url = '"+slack.APIURL()+"'").Replace(string(text))
	if err != nil || !strings.Contains(edited, slack.APIURL()) || os.WriteFile(path, []byte(edited), 0o600) != nil {
		t.Fatalf("%v\n%s", err, edited)
	}
}

func serveAndAsk(t *testing.T, s *rig.Site, serve *exec.Cmd, command string) string {
	serve.Stderr = &s.Log
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = serve.Process.Signal(syscall.SIGTERM)
		if err := serve.Wait(); err != nil {
			t.Errorf("hjob serve: %v\n%s", err, s.Log.String())
		}
	}()
	rig.Eventually(t, time.Minute, "hjob to connect", func() bool { return strings.Contains(s.Log.String(), "connected to Slack") })
	return s.Say(rig.Ana, rig.General, command).Visible()
}
