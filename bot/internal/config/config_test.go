package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/hjob-project/hjob/analyzer/yarn"
)

const (
	examplePath = "../../../config.example.toml"
	oneCluster  = "[[cluster]]\nname = \"prod\"\nresource_managers = [\"http://rm:8088\"]\nhistory_server = \"http://jhs:19888\"\n"
)

func environment(pairs ...string) Getenv {
	return func(name string) string {
		for i := 0; i < len(pairs); i += 2 {
			if pairs[i] == name {
				return pairs[i+1]
			}
		}
		return ""
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	return Load(write(t, filepath.Join(t.TempDir(), "hjob.toml"), text), environment())
}

func TestTheExampleShowsTheDefaults(t *testing.T) {
	got, err := Load(examplePath, environment())
	if err != nil {
		t.Fatal(err)
	}
	want, cluster := Default(), yarn.DefaultSettings()
	cluster.Name, cluster.ResourceManagers, cluster.HistoryServer = "prod", got.Clusters[0].ResourceManagers, got.Clusters[0].HistoryServer
	want.Clusters, want.Path, want.Store.Path = []yarn.Settings{cluster}, examplePath, "../../../hjob.db"
	if zone := got.TimeZone.Location(); zone != want.TimeZone.Location() {
		t.Errorf("time_zone is %v", zone)
	}
	// Printed, an empty list and none are alike.
	got.TimeZone = want.TimeZone
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("the example has\n%+v\nand the defaults are\n%+v", got, want)
	}
}

func TestTheExampleHasEverySettingWithHelp(t *testing.T) {
	example, err := os.ReadFile(examplePath)
	if err != nil {
		t.Fatal(err)
	}
	var check func(table reflect.Type, path string)
	check = func(table reflect.Type, path string) {
		_, section, _ := strings.Cut(string(example), "["+strings.TrimSuffix(path, ".")+"]")
		if path == "" {
			section = string(example)
		}
		section = section[:regexp.MustCompile(`\n(# )?\[|$`).FindStringIndex(section)[0]]
		for key, kind := range fields(table) {
			if kind.Kind() == reflect.Slice {
				kind = kind.Elem()
			}
			if kind.Kind() == reflect.Struct && len(fields(kind)) > 0 {
				check(kind, path+key+".")
			} else if !regexp.MustCompile(`(?m)^(# )?`+key+` = .* # \S`).MatchString(section) && !strings.Contains(string(example), "["+key) {
				t.Errorf("%s%s is not in the example, with a line of help", path, key)
			}
		}
	}
	check(reflect.TypeFor[Config](), "")
	// The commented examples are real settings too.
	uncommented := regexp.MustCompile(`(?m)^# (\[|[\w."]+ = )`).ReplaceAllString(string(example), "$1")
	if err := Default().decode(uncommented); err != nil {
		t.Error(err)
	}
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[indicators]\nstaled = \"15m\"":                        "indicators.staled is not a setting. Did you mean stalled?",
		"stalled = \"15m\"":                                     "It belongs under [indicators]",
		"[indicators]\nstalled = 15":                            `indicators.stalled: "15" is not a duration`,
		"[indicators]\nstalled = \"-5m\"":                       "not a positive duration",
		"[indicators]\n\nstalled = 15m":                         "line 3 is not valid TOML",
		"[indicators]\nhdfs_ops = \"many\"":                     "indicators.hdfs_ops must be a whole number",
		"[indicators]\nhistory_runs = 201":                      "from 1 to 200",
		"[indicators]\nshuffle_per_reducer = \"10 gigs\"":       "not a positive size",
		"[rules.map-spil]\nenabled = false":                     "Did you mean map-spill?",
		"[rules.map-spill]\nenabled = \"no\"":                   "true or false",
		"[rules.map-spill]\nratoi = 2":                          "that rule has enabled, ratio",
		"[rules.gc]\ntime = 5":                                  "rules.gc.time",
		"[watch]\nschedule = \"@every -5m\"":                    "watch.schedule",
		"[watch]\nschedule = \"CRON_TZ=UTC\"":                   "only a time zone",
		"[watch]\ndigest = \"0 9 30 2 *\"":                      "never comes",
		"[watch]\ndigest = \"0 9 * * 7\"":                       "Sunday is 0",
		"time_zone = \"Mars/Olympus\"":                          "not a time zone",
		"[alerts]\nslow_rule = \"fast\"":                        `"size-aware" or "eagle"`,
		"[queue_channels]\nroot.etl = \"C1\"":                   "needs quotes",
		"[queue_channels]\netl = \"#etl\"":                      "channel id",
		"[http]\nlisten = \"8480\"":                             "http.listen",
		"[[names.pattern]]\nmatch = \"(\"":                      "names.pattern.match",
		"[[category]]\nname = \"a\"\ncpu = [50, 90]":            "such as [0.3, 0.9]",
		"[cluster]\nname = \"a\"":                               "two brackets",
		oneCluster + oneCluster:                                 "two clusters are named prod",
		oneCluster + "requests_per_second = 0":                  "requests_per_second is 0",
		oneCluster + "web_proxy = \"proxy:9099\"":               "with its scheme",
		oneCluster + "web_proxy = \"http://u:hunter2@proxy\"":   "must not hold a user or password",
		oneCluster + "[access]\nclusters = [\"prd\"]":           "Did you mean prod?",
		"[slack]\nbot_token = xoxb-hunter2":                     "line 2",
		oneCluster + "[cluster.kerberos]\nkeytab = \"hjob.kt\"": "go together",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "hjob.toml") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	text := "# café\n" + oneCluster + "[indicators]\nstalled = \"2d\"\n[[category]]\nname = \"a\"\ncpu = [0, 1]\n"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(text)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, saved := range map[string]string{
		"plain": text, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": wide, "Windows-1252": strings.Replace(text, "é", "\xe9", 1),
		"from a web page": strings.NewReplacer(`"2d"`, "“2d”", " = ", "\u00a0= ").Replace(text),
	} {
		if c, err := load(t, saved); err != nil || c.Indicators.Stalled.D().Hours() != 48 || c.Clusters[0].RequestsPerSecond != 50 {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhereTheFileAndItsPathsAre(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	stored := func(flag string, pairs ...string) string {
		c, err := Load(flag, environment(append(pairs, "HOME", dir)...))
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimPrefix(c.Store.Path, dir) + c.Slack.BotToken
	}
	got := []string{stored("")}
	write(t, ".config/hjob/hjob.toml", "")
	got = append(got, stored(""))
	write(t, "hjob.toml", "store.path = \"~/here.db\"")
	got = append(got, stored(""), stored("", "HJOB_CONFIG", write(t, "a/x.toml", "")))
	got = append(got, stored(write(t, "b/x.toml", "slack.bot_token = \" file\""), "HJOB_CONFIG", "a/x.toml", "SLACK_BOT_TOKEN", "+environment\n"))
	if want := "[hjob.db /.config/hjob/hjob.db /here.db a/hjob.db b/hjob.db+environment]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestTheLogHidesSecretsAndKeepsALineWhole(t *testing.T) {
	for _, format := range []string{"text", "json"} {
		c := Default()
		c.Log.Format, c.Slack.BotToken = format, "xoxb-very-secret"
		var out strings.Builder
		c.Logger(&out).WithField("job", "a\nlevel=error \x1b[31m").Warn("refused xoxb-very-secret")
		if line := out.String(); strings.Count(line, "\n") != 1 || strings.ContainsAny(line, "\x1b") || !strings.Contains(line, "refused [hidden]") || (line[0] == '{') != (format == "json") {
			t.Errorf("%s: %q", format, line)
		}
	}
}
