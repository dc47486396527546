package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/yarn/replay"
	"github.com/hjob-project/hjob/bot/e2e/rig"
	"github.com/hjob-project/hjob/bot/internal/fakeslack"
)

const recordings = "../../../analyzer/files/testdata/"

func serveHadoop(t *testing.T, hadoop *replay.Cluster) string {
	server := httptest.NewServer(hadoop)
	t.Cleanup(server.Close)
	return rig.Cluster(server.URL, server.URL)
}

// dailyCSV has a run a day up to yesterday, of ten minutes unless minutes says otherwise.
func dailyCSV(name string, days int, minutes map[int]int) string {
	text := "job_id,name,start,duration_seconds,input_bytes,user,queue\n"
	for i := range days {
		start := time.Now().UTC().Truncate(time.Hour).AddDate(0, 0, i-days)
		text += fmt.Sprintf("job_5_%d,%s_%s,%s,%d,1000000,ana,etl\n", i+1, name, start.Format("20060102"), start.Format(time.DateTime), 60*max(minutes[i], 10))
	}
	return text
}

func TestExitStatuses(t *testing.T) {
	s := rig.NewSite(t, "", serveHadoop(t, &replay.Cluster{}))
	s.Write("empty.txt", "")
	s.Write("paper.pdf", "%PDF-1.7\n\x00\x01")
	t.Chdir(s.Dir)
	for line, want := range map[string]string{
		"":                           "0 Start with hjob diagnose",
		"--help":                     "0 backtest",
		"import --help":              "0 --dates",
		"version":                    "0 commit",
		"completion zsh":             "0 compdef",
		"rules --json":               `0 "map-spill"`,
		"diagnos job_1_1 --details":  "2 Did you mean diagnose?",
		"diagnose":                   "2 say which job",
		"history a --limt 3":         "2 Did you mean --limit?",
		"top extra":                  "2 takes no argument",
		"usage --by colour":          "2 must be one of",
		"usage --since yesterday":    "2 --since",
		"import":                     "2 say what to import",
		"diagnose job_1_1 job_1_2":   "2 one job at a time",
		"jobs --json --csv":          "2 not both",
		"completion":                 "2 which shell",
		"diagnose job_1_1":           "1 not on prod",
		"diagnose job_1":             "1 no whole job id",
		"diagnose gone.jhist":        "1 no file gone.jhist",
		"diagnose empty.txt":         "1 empty",
		"diagnose paper.pdf":         "1 PDF",
		"jobs --config missing.toml": "1 does not exist",
		"import nowhere":             "1 nowhere",
		"import --cluster test":      "1 no [[cluster]] named",
		"backup copy.db":             "1 no store",
	} {
		output := s.Pipe("", strings.Fields(line)...)
		said, quiet := output.Err, output.Out
		if output.Status == 0 {
			said, quiet = quiet, said
		}
		if fmt.Sprint(output.Status) != want[:1] || !strings.Contains(said, want[2:]) || quiet != "" {
			t.Errorf("hjob %s: want %s, got %+v", line, want, output)
		}
	}
	if left, _ := filepath.Glob("*.db*"); len(left) > 0 {
		t.Errorf("these were made by verbs that read or failed: %v", left)
	}
	rig.Want(t, s.Pipe("", "subscribe", "a").Err+s.Pipe("", "mute", "a", "2fortnights").Err, "--channel C012ABCDE", "not a duration")
}

func TestTheJSONOfADiagnosis(t *testing.T) {
	hadoop := &replay.Cluster{}
	id := hadoop.Add(replay.Job{Name: "\x1b[2J orders_20260101", Submit: time.Now().Add(-time.Hour), Maps: 200, Reduces: 1, Input: 48e9})
	s := rig.NewSite(t, "", serveHadoop(t, hadoop))
	var d struct {
		Job        map[string]any
		Counters   map[string]int64
		Indicators []map[string]any
		Findings   []map[string]any
		Failure    any
	}
	s.JSON(&d, "diagnose", id.String())
	rig.Want(t, fmt.Sprint(d.Job),
		"id:"+id.String(),
		"normalized_name:[2J orders ",
		"user:etl",
		"queue:root.default",
		"state:SUCCEEDED",
		"duration_ms:600000",
		"maps:200",
		"reduces:1",
	)
	rig.Want(t, fmt.Sprint(d.Indicators[5]), "id:shuffle-per-reducer", "status:flagged", "value:1.2e+10", "limit:1e+10", "detail:12 GB")
	rig.Want(t, fmt.Sprint(d.Findings[0]),
		"rule:too-few-reducers",
		"severity:warning",
		"summary:one",
		"evidence:1 reducer",
		"gain_ms:225",
		"gain_container_ms:0",
		"settings:map[mapreduce.job.reduces:20]",
	)
	if d.Counters["HDFS_BYTES_READ"] != 48e9 || len(d.Indicators) != 7 || d.Indicators[0]["value"] != nil || d.Failure != nil {
		t.Errorf("%+v", d)
	}
	rig.Want(t, s.Run("diagnose", id.String(), "--details"), "!\x1b")
}

func TestFilesAndPastedOutputNeedNoConfiguration(t *testing.T) {
	s := rig.NewSite(t, "", "")
	clear(s.Env)
	healthy, _ := os.ReadFile(recordings + "healthy.txt")
	failed, _ := os.ReadFile(recordings + "failed.txt")
	first := analyzer.FindIDs(string(healthy))[0].String()
	rig.Want(t, s.Run("diagnose", recordings+"failed.jhist.gz"), "failed because its code threw an exception", "row 7 is not a number")
	rig.Want(t, s.Pipe(string(healthy)+string(failed), "diagnose", "-").Out, "failed because", "2 jobs in this output", first)
	rig.Want(t, s.Pipe(string(healthy)+string(failed), "diagnose", "-", "--job", first).Out, "\n"+first+" · succeeded")
	rig.Want(t, s.Run("diagnose", recordings+"killed.json"), "was killed")
	rig.Want(t, s.Run("compare", recordings+"healthy.jhist.gz", recordings+"uber.jhist.gz"), " than job_")
	rig.Want(t, s.Pipe("", "diagnose", "job_1_1").Err, "no cluster is configured", "hjob init")
}

func TestImportHistoryAndBacktestWithAndWithoutServe(t *testing.T) {
	for _, serving := range []bool{false, true} {
		s := rig.NewSite(t, rig.HTTPMode, serveHadoop(t, &replay.Cluster{}))
		if serving {
			s.Serve()
			if info, err := os.Stat(filepath.Join(s.Dir, "hjob.db.sock")); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("the socket: %v, %v", info, err)
			}
			rig.Want(t, s.Pipe("", "serve").Err, "in use by another hjob")
		}
		path := s.Write("runs.csv", dailyCSV("=orders", 30, map[int]int{5: 90, 20: 45})+"job_5_99,bad,soon,1\n")
		rig.Want(t, s.Run("import", path, recordings+"healthy.jhist.gz"), "31 added, 0 already known, 1 skipped", "runs.csv: line 32")
		rig.Want(t, s.Run("import", path, "--json"), `"added": 0`, `"already_known": 30`, `"line": 32`)

		var history struct {
			Name string
			Runs []struct {
				JobID    string `json:"job_id"`
				Duration int64  `json:"duration_ms"`
			}
		}
		s.JSON(&history, "history", "=orders", "--limit", "2")
		if fmt.Sprint(history) != "{=orders [{job_5_0030 600000} {job_5_0029 600000}]}" {
			t.Errorf("history: %v", history)
		}
		chart := filepath.Join(s.Dir, "runs.png")
		rig.Want(t, s.Run("history", "=orders", "--png", chart), "usually takes 10m", "▂█▂")
		if saved, _ := os.ReadFile(chart); !strings.HasPrefix(string(saved), "\x89PNG") {
			t.Error("no chart was saved")
		}
		rig.Want(t, s.Run("diagnose", "job_5_21"), "4.5x as long", "usually 10m")

		exported := s.Run("history", "=orders", "--csv")
		elsewhere := rig.NewSite(t, "", "")
		elsewhere.Run("import", elsewhere.Write("runs.csv", exported))
		rig.Want(t, exported, "!,=orders")
		if elsewhere.Run("jobs", "--csv") != exported {
			t.Errorf("the CSV did not come back the same:\n%s", exported)
		}

		// The sixth run is as slow, but has too little before it to be judged.
		var backtest struct {
			Runs   int
			Alerts []struct {
				JobID string `json:"job_id"`
				Kind  string
				To    []string
			}
		}
		s.JSON(&backtest, "backtest")
		if fmt.Sprint(backtest) != "{31 [{job_5_0021 slow [ana@example.com]}]}" {
			t.Errorf("backtest: %v", backtest)
		}
		rig.Want(t, s.Run("backtest", "--since", "15d"), "would have brought 1 alert", "By day", "=orders", "ana@example.com", "Stalls cannot be replayed")
		rig.Want(t, s.Run("backtest", "--config", s.Write("trial.toml", "[rules.slow-run]\nenabled = false\n[rules.small-maps]\nbytes = 50_000_000")), "brought 0 alerts")
		rig.Want(t, s.Run("alerts"), "no alerts")
		if len(s.Slack.Messages()) > 0 {
			t.Error("something was sent")
		}

		rig.Want(t, s.Run("subscribe", "=orders", "--channel", rig.General, "--kinds", "slow"), "CGENERAL now gets slow alerts")
		backup := filepath.Join(s.Dir, "copy.db")
		rig.Want(t, s.Run("backup", backup), "31 runs")
		rig.Want(t, s.Pipe("", "backup", path).Err, "not an earlier backup")
		s.Stop()
		if err := os.Rename(backup, filepath.Join(s.Dir, "hjob.db")); err != nil {
			t.Fatal(err)
		}
		s.Serve()
		rig.Want(t, s.Run("subscriptions")+s.Run("history", "=orders"), "CGENERAL", "job_5_0030")
	}
}

func TestAStoreInADeepFolderCanStillBeReached(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere a socket's path is limited to about 100 bytes")
	}
	s := rig.NewSite(t, rig.HTTPMode, fmt.Sprintf("store.path = \"%s/hjob.db\"\n", strings.Repeat("deep", 40))+serveHadoop(t, &replay.Cluster{}))
	s.Serve()
	rig.Want(t, s.Run("mute", "orders", "2d"), "muted for everyone")
}

func TestUsageAddsUpAndNamesWhatIsOutside(t *testing.T) {
	hadoop := &replay.Cluster{}
	for i, name := range []string{"daily_a", "daily_a", "daily_b", "other"} {
		properties := map[string]string{"mapreduce.map.memory.mb": map[bool]string{true: "16384", false: "2048"}[name == "daily_a"]}
		hadoop.Add(replay.Job{Name: name, User: fmt.Sprint("user", i%2), Submit: time.Now().Add(-time.Duration(i+1) * time.Hour), Properties: properties})
	}
	hadoop.Add(replay.Job{Name: "model", Engine: analyzer.Spark, Tags: "hjob.category=ml", Submit: time.Now().Add(-time.Hour)})
	s := rig.NewSite(t, "", serveHadoop(t, hadoop)+"[[category]]\nname = \"etl\"\nnames = [\"daily_*\"]\nmemory = [0.4, 0.9]\n")
	rig.Want(t, s.Run("import", "--cluster", "prod"), "5 added")
	rig.Want(t, s.Run("import", "--cluster", "prod", "--since", "150m"), "0 added, 3 already known")
	s.Run("import", s.Write("runs.csv", dailyCSV("thin", 3, nil)))
	type usage struct {
		Runs     int
		Reserved float64 `json:"reserved_gib_hours"`
		Used     float64 `json:"used_core_hours"`
	}
	var each usage
	var listed struct{ Jobs []map[string]any }
	s.JSON(&listed, "jobs")
	for _, job := range listed.Jobs {
		var d struct{ Usage usage }
		s.JSON(&d, "diagnose", job["job_id"].(string))
		each = usage{each.Runs + 1, each.Reserved + d.Usage.Reserved, each.Used + d.Usage.Used}
	}
	for _, by := range []string{"category", "queue", "user", "name"} {
		var report struct {
			Total  usage
			Groups []usage
		}
		s.JSON(&report, "usage", "--by", by)
		var sum usage
		for _, g := range report.Groups {
			sum = usage{sum.Runs + g.Runs, sum.Reserved + g.Reserved, sum.Used + g.Used}
		}
		if want := fmt.Sprintf("%.6v", each); each.Used == 0 || fmt.Sprintf("%.6v", sum) != want || fmt.Sprintf("%.6v", report.Total) != want {
			t.Errorf("by %s: groups %v, total %v, runs %v", by, sum, report.Total, each)
		}
	}
	rig.Want(t, s.Run("usage"), "etl uses", "memory under 40%. Mostly daily_a.", "ml ", "uncategorized")
}

func TestTopRanksRunningJobs(t *testing.T) {
	hadoop := &replay.Cluster{}
	hadoop.Add(replay.Job{Name: "small"}) // so that the order of ids gives neither answer
	hadoop.Add(replay.Job{Name: "large", MemoryMiB: 100 << 10})
	hadoop.Add(replay.Job{Name: "writer", Input: 1e13})
	s := rig.NewSite(t, rig.HTTPMode, "watch.schedule = \"@every 1s\"\n"+serveHadoop(t, hadoop))
	first := func(by string) string {
		var top struct{ Jobs []struct{ Name string } }
		s.JSON(&top, "top", "--by", by)
		return top.Jobs[0].Name
	}
	if name := first("memory"); name != "large" {
		t.Errorf("by memory, %s comes first", name)
	}
	rig.Want(t, s.Run("top", "--by", "writes"), "sampled twice")
	s.Serve()
	rig.Eventually(t, time.Minute, "rates", func() bool { return first("writes") == "writer" })
}

func TestDoctor(t *testing.T) {
	hadoop := &replay.Cluster{}
	hadoop.Add(replay.Job{Name: "done", Submit: time.Now().Add(-time.Hour)})
	hadoop.Add(replay.Job{Submit: time.Now().Add(-time.Minute), Runs: time.Hour})
	cluster := serveHadoop(t, hadoop)
	rig.Want(t, rig.NewSite(t, rig.SocketMode, cluster+"[alerts]\nadmin_channel = \"CADMINS\"").Run("doctor"),
		"0 failed, 0 warnings",
		"counters can be read",
		"does not exist yet",
	)

	deny := func(req *http.Request) (*http.Response, error) {
		if strings.HasSuffix(req.URL.Path, "/counters") {
			return &http.Response{StatusCode: http.StatusForbidden, Body: http.NoBody}, nil
		}
		return nil, nil
	}
	troubled := &replay.Cluster{Intercept: deny, Now: func() time.Time { return time.Now().Add(10 * time.Minute) }}
	troubled.Add(replay.Job{Submit: time.Now().Add(-time.Hour)})
	troubled.Add(replay.Job{Runs: time.Hour})
	s := rig.NewSite(t, rig.SocketMode, serveHadoop(t, troubled)+"[queue_channels]\na = \"CCLOSED\"\nb = \"CNOWHERE\"")
	s.Slack.SetScopes("chat:write", "channels:read", "groups:read")
	s.Env["SLACK_APP_TOKEN"] = fakeslack.AppToken + "x"
	s.Write("hjob.db", "not a store")
	output := s.Pipe("", "doctor")
	rig.Want(t, fmt.Sprint("status ", output.Status, output.Out),
		"status 1",
		"8 failed",
		"Run NTP",
		"acl-view-job",
		"lacks commands",
		"connections:write",
		"/invite @hjob",
		"no such channel",
		"damaged",
	)

	s = rig.NewSite(t, "", cluster)
	s.Run("import", s.Write("runs.csv", "job_id,name,start,duration_seconds\njob_1_1,orphan,2026-01-01,60\n"))
	rig.Want(t, s.Run("doctor"), "1 name has no owner, such as orphan")
	s.Write("hjob.toml", "[stor]")
	rig.Want(t, s.Pipe("", "doctor", "--json").Out, `"ok": false`, "Did you mean store?")
}

func TestInit(t *testing.T) {
	s := rig.NewSite(t, "", "")
	site := func(name string, pairs ...string) {
		text := "<?xml version=\"1.0\"?>\n<!-- a licence -->\n<configuration>"
		for pair := range slices.Chunk(pairs, 2) {
			text += fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", pair[0], pair[1])
		}
		s.Write(name, text+"</configuration>")
	}
	site("core-site.xml", "hadoop.http.authentication.type", "kerberos")
	site("mapred-site.xml", "mapreduce.jobhistory.address", "jhs:10020", "mapreduce.jobhistory.webapp.address", "0.0.0.0:1234")
	site("yarn-site.xml", "yarn.http.policy", "HTTPS_ONLY", "yarn.resourcemanager.ha.enabled", "true", "yarn.resourcemanager.ha.rm-ids", "a, b",
		"yarn.resourcemanager.hostname.a", "one", "other", "two", "yarn.resourcemanager.webapp.https.address.b", "${other}:9")
	rig.Want(t, s.Pipe("", "init").Err+s.Pipe("", "init", s.Dir).Err, "exists, and was left as it is")
	s.Env["HADOOP_CONF_DIR"], s.Env["HJOB_CONFIG"] = s.Dir, filepath.Join(s.Dir, "new.toml")
	rig.Want(t, s.Run("init"), "wants Kerberos")
	written, _ := os.ReadFile(s.Env["HJOB_CONFIG"])
	rig.Want(t, string(written), `["https://one:8090", "https://two:9"]`, `"http://jhs:1234"`, "[cluster.kerberos]")
	s.Run("rules")

	server := httptest.NewServer(&replay.Cluster{})
	defer server.Close()
	rig.Want(t, s.Run("init", server.URL+"/cluster/apps/RUNNING", "--config", filepath.Join(s.Dir, "third.toml")),
		server.URL+"\n",
		"http://127.0.0.1:19888",
		"a guess",
	)
}

func TestDemo(t *testing.T) {
	s := rig.NewSite(t, "", "")
	t.Chdir(t.TempDir())
	rig.Want(t, s.Run("demo"), "daily_orders is slow because one reducer does all the work", "generated, not real", "#data now gets alerts",
		"Direct message to @you\n  | generated_sessions is stalled", "Direct message to @you\n  | generated_billing is slow")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
