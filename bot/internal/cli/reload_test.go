package cli_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/control"
	"github.com/hjob-project/hjob/commands"
)

// hangUp sends a real SIGHUP, and waits for one more line of the log that has a text.
func hangUp(t *testing.T, s *rig.Site, logged string) {
	t.Helper()
	before := strings.Count(s.Log.String(), logged)
	if err := syscall.Kill(os.Getpid(), syscall.SIGHUP); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, time.Minute, logged, func() bool { return strings.Count(s.Log.String(), logged) > before })
}

// aboutServe returns doctor's checks of serve, a line each.
func aboutServe(t *testing.T, s *rig.Site, args ...string) string {
	t.Helper()
	var report struct {
		Checks []struct{ Name, Status, Detail string }
	}
	output := s.Pipe("", append([]string{"doctor", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(output.Out), &report); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, check := range report.Checks {
		if check.Name == "serve" || strings.HasSuffix(check.Name, ": watched") {
			lines = append(lines, check.Status+" "+check.Name+": "+check.Detail)
		}
	}
	return strings.Join(lines, "\n")
}

func TestDoctorFollowsServeThroughReloads(t *testing.T) {
	const reloaded = "reloaded the configuration"
	prod := serveHadoop(t, &replay.Cluster{})
	lab := strings.Replace(prod, "prod", "lab", 1) + "user = 'hjob'\npassword = 'swordfish'\n"
	s := rig.NewSite(t, rig.SocketMode, prod)
	original, err := os.ReadFile(s.Env["HJOB_CONFIG"])
	if err != nil {
		t.Fatal(err)
	}
	file := string(original)
	rig.Want(t, aboutServe(t, s), "ok serve: none is running")
	s.Serve()

	s.Write("hjob.toml", "# a comment\n"+file)
	rig.Want(t, aboutServe(t, s), "ok serve: it is running with these settings", "!warning")

	other := s.Write("other.toml", "time_zone = 'Asia/Tokyo'\n"+file)
	rig.Want(t, aboutServe(t, s, "--config", other), "warning serve: it is running on another file", "time_zone")

	s.Write("hjob.toml", file+lab)
	rig.Want(t, aboutServe(t, s), "older version", "cluster lab (added)", "kill -HUP", "failed lab: watched")
	rig.Want(t, s.Pipe("", "usage").Err, "comes from hjob serve", "cluster lab (added)", "kill -HUP")
	rig.Want(t, s.Pipe("", "backtest").Err, "!older version")
	hangUp(t, s, reloaded)
	rig.Want(t, s.Pipe("", "usage").Err, "!older version")
	rig.Want(t, aboutServe(t, s), "ok serve", "!warning", "!failed")
	s.Run("jobs", "--cluster", "lab")

	s.Write("hjob.toml", file+"ca_file = 'gone.pem'\n")
	hangUp(t, s, "the old one stays")
	s.Write("hjob.toml", file+strings.Replace(lab, "swordfish", "barracuda", 1))
	said := aboutServe(t, s)
	rig.Want(t, said, "refused its last reload: cluster prod: ca_file", "password of cluster lab")

	s.Write("hjob.toml", "store.path = 'next.db'\n"+file)
	hangUp(t, s, reloaded)
	rig.Want(t, aboutServe(t, s), "older value of store.path", "Restart it", "!refused", "!lab")

	rig.Want(t, s.Say(rig.Ana, rig.General, "rules").Visible(), "map-spill")
	rig.Want(t, said+s.Log.String(), "!swordfish", "!barracuda")
	if connections := strings.Count(s.Log.String(), "connected to Slack"); connections != 1 {
		t.Errorf("it connected to Slack %d times", connections)
	}
	s.Stop()
	if left, _ := filepath.Glob(filepath.Join(s.Dir, "next.db*")); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

// serveAsTheFirstRelease knows only the cluster prod, has no status, and passes over flags that it does not know.
func serveAsTheFirstRelease(t *testing.T, s *rig.Site) {
	socket, err := control.Listen(filepath.Join(s.Dir, "hjob.db"))
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /run", func(w http.ResponseWriter, r *http.Request) {
		var request commands.Request
		_ = json.NewDecoder(r.Body).Decode(&request)
		answer := map[string]any{"Data": struct{}{}}
		if cluster := request.Flags["cluster"]; cluster != "" && cluster != "prod" {
			answer["Error"] = "there is no cluster named " + cluster
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
	server := &http.Server{Handler: mux}
	go func() { _ = server.Serve(socket) }()
	t.Cleanup(func() { _ = server.Close() })
}

func TestAnOlderServePassesNothingThatItCannotCheck(t *testing.T) {
	prod := serveHadoop(t, &replay.Cluster{})
	s := rig.NewSite(t, "", prod+strings.Replace(prod, "prod", "lab", 1))
	serveAsTheFirstRelease(t, s)
	rig.Want(t, aboutServe(t, s), "warning serve: it is an older hjob", "failed lab: watched", "!prod: watched", "!HUP")
	checkGates(t, s, []gateCase{{words: recordings + "failed.txt --fail-on warning", status: 1, says: "too old"}})
}
