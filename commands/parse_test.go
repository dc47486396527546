package commands

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		"  History  “daily orders”  --limit=3": `history ["daily orders"] map[limit:3]`,
		"history it's `a b` –limit 3":          `history ["it's" "a b"] map[limit:3]`,
		`subscribe "--me" --me`:                `subscribe ["--me"] map[me:true]`,
		"job_1_2 --details":                    `diagnose ["job_1_2"] map[details:true]`,
		"```\nError: x\n```":                   `diagnose ["\nError: x\n"]`,
		"jobs --all=false":                     "map[all:false]",
		"top --help":                           `help ["top"] map[]`,
		"diagnose --share\nran --job x\nError": `diagnose ["ran" "Error"] map[job:x share:true]`,
		"diagnose a\nb c d sqoop --cluster x --odd e f g h": `diagnose ["a" "b" "c" "d" "sqoop" "--cluster" "x" ` +
			`"--odd" "e" "f" "g" "h"] map[]`,
		"history a --limit":                   "--limit needs a value: --limit N",
		"histroy":                             `ask ["histroy"]`,
		"mute a --channel C1":                 "no --channel",
		"jobs --Limt=3":                       "jobs has no --limt. Did you mean --limit?",
		"jobs ---all=1":                       "jobs has no ---all.",
		"jobs --all=maybe":                    "--all takes no value",
		"*Jobs*: --ALL=1 --limit 1 --limit 2": "jobs [] map[all:true limit:2]",
		"mute orders -1d":                     `mute ["orders" "-1d"]`,
		"":                                    "help []",
	} {
		request, err := Parse(typed)
		got := fmt.Sprintf("%s %q %v", request.Verb, request.Args, request.Flags)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s", typed, got)
		}
	}
}

func TestMuteLength(t *testing.T) {
	for typed, want := range map[string]string{
		"orders":            "orders 24h",
		"orders 2d":         "orders 48h",
		"orders for 2 days": "orders 48h",
		"a b 1week":         "a b 168h",
		"orders 90 mins":    "orders 1h30m",
		"orders for a week": "orders 168h",
		"2d orders":         "orders 48h",
		"first day":         "first day 24h",
		"end of day":        "end of day 24h",
		"orders an HOUR":    "orders 1h",
		"for 2d":            "for 48h",
		"2 days":            "2 days 24h",
		"1d 2d":             "1d 48h",
		"orders 9999w":      "orders 613200h",
	} {
		rest, length, err := muteLength(strings.Fields(typed))
		got := fmt.Sprint(strings.Join(rest, " "), " ", length.Round(time.Minute))
		if err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, %v", typed, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("diagnose “job_1_2” —share --job=`x`\n'a")
	f.Fuzz(func(t *testing.T, typed string) {
		if request, err := Parse(typed); err == nil && request.Verb == "" {
			t.Error("no verb, and no error")
		}
	})
}
