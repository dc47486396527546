package commands

import "testing"

func TestAChoiceIsTakenInThePlural(t *testing.T) {
	env := newEnv(t, wasting(1, "orders", "ana"))
	for typed, plain := range map[string]string{
		"jobs": "job", "Owners": "owner", "queues": "queue", "users": "user", "categories": "category",
	} {
		got := say(t, env, terminal, "usage --by "+typed)
		if wanted := say(t, env, terminal, "usage --by "+plain); got != wanted {
			t.Errorf("--by %s: got %s, want %s", typed, got, wanted)
		}
	}
	want(t, say(t, env, terminal, "usage --by jobss"), "it must be one of")
}

func TestSinceIsTakenAsPeopleTypeIt(t *testing.T) {
	env := newEnv(t, wasting(1, "orders", "ana"))
	for typed, plain := range map[string]string{"4w": "28d", `"2 weeks"`: "14d", "36hours": "36h"} {
		got := say(t, env, terminal, "usage --since "+typed)
		if wanted := say(t, env, terminal, "usage --since "+plain); got != wanted {
			t.Errorf("--since %s: got %s, want %s", typed, got, wanted)
		}
	}
}
