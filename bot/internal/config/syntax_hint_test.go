package config

import (
	"strings"
	"testing"
)

func TestASyntaxErrorHasTheHintThatFitsIt(t *testing.T) {
	for text, want := range map[string]string{
		"[costs]\ngib_hour = 0,05":            "Write a number",
		"[costs]\r\ngib_hour = .05\r\n":       "Write a number",
		"[costs]\ngib_hour = $0.05 # a price": "Write a number",
		"[costs]\ngib_hour = 0,05 €":          "Write a number",
		"hdfs_ops = 10,000,000":               "Write a number",
		"[costs]\n[costs]":                    "Change the earlier one",
		"gib_hour = 1\ngib_hour = 2":          "Change the earlier one",
		"```toml\n[costs]":                    "A line is a [table]",
		"[costs":                              "A line is a [table]",
		"currency = USD":                      "Text needs quotes",
		"currency = $":                        "Text needs quotes",
		"listen = 127.0.0.1":                  "Text needs quotes",
		"stalled = 15m":                       "Text needs quotes",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
