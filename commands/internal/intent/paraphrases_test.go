package intent

import (
	"os"
	"strings"
	"testing"
)

func TestParaphrasesReachTheirVerb(t *testing.T) {
	text, err := os.ReadFile("testdata/paraphrases.txt")
	if err != nil {
		t.Fatal(err)
	}
	site := siteWith(jobNames...)
	verb := ""
	for line := range strings.Lines(string(text)) {
		typed := strings.TrimSpace(line)
		if next, isVerb := strings.CutPrefix(typed, "= "); isVerb {
			verb = next
			continue
		}
		if typed == "" || strings.HasPrefix(typed, "# ") {
			continue
		}
		in := Read(typed, site)
		hasJob := len(in.Jobs) > 0
		if in.Verb != verb || hasJob != strings.Contains(typed, "daily_orders") || in.Plain {
			t.Errorf("%q: got %q, want %s", typed, describe(in), verb)
		}
	}
}
