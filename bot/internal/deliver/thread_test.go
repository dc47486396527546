package deliver

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
)

func TestWhichThreadAReplyGoesIn(t *testing.T) {
	reply := func(key, action string, heads ...string) alert.Alert {
		a := to(key, "U1")
		a.Action = action
		a.Follows = heads[0]
		a.Streak = &alert.Streak{Heads: heads}
		return a
	}
	for name, c := range map[string]struct {
		alerts []alert.Alert
		want   []string
	}{
		"a note that sorts before its alert waits for it": {
			alerts: []alert.Alert{to("b", "U1"), reply("a", "", "b")},
			want:   []string{"0 U1 b", "0 U1 a (in thread)"},
		},
		"someone who came late has a thread of their own": {
			alerts: []alert.Alert{to("a"), reply("b", "Mend it.", "a", "b"), reply("c", "", "a", "b")},
			want:   []string{"0 U1 b", "0 U1 c (in thread)"},
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := &poster{began: time.Now()}
			newDeliverer(t, p, c.alerts).Drain(t.Context())
			if !slices.Equal(p.posts, c.want) {
				t.Errorf("%s: got %q, want %q", name, p.posts, c.want)
			}
		})
	}
}
