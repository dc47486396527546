package commands

import (
	"fmt"
	"testing"
)

// termsOf writes the only subscription as "selector [kinds] limits".
func termsOf(t *testing.T, env *Env) string {
	t.Helper()
	all := audienceOf(t, env).Subscriptions
	if len(all) != 1 {
		return fmt.Sprintf("%d subscriptions", len(all))
	}
	return tidy(fmt.Sprintf("%s %v %s", all[0].Selector, all[0].Kinds, limitsOf(all[0])))
}

func TestDeadlinesAndLimitsAreReadAsPeopleTypeThem(t *testing.T) {
	env := newEnv(t, finished(1, "orders", "ana"), finished(2, "top by 7", "ana"), finished(3, "sales by region", "ana"))
	for typed, expected := range map[string]string{
		"orders --by 07:00":                     "orders [] by 07:00",
		"orders by 07:00":                       "orders [] by 07:00",
		"orders By 7AM":                         "orders [] by 07:00",
		"orders by 7":                           "orders [] by 07:00",
		"orders 7:00":                           "orders [] by 07:00",
		"orders, done by 7:30 pm":               "orders [] by 19:30",
		"orders --by 7 pm":                      "orders [] by 19:00",
		"orders by 07:00 UTC":                   "orders [] by 07:00",
		"ord* by midnight":                      "ord* [] by 00:00",
		"orders slower than 2h":                 "orders [] slower than 2h",
		"orders --slower-than 90 minutes":       "orders [] slower than 1h 30m",
		"orders slower than 1 hour 30 minutes":  "orders [] slower than 1h 30m",
		"orders by 7 and slower than 2h failed": "orders [failed late slow] by 07:00, slower than 2h",
		"orders failed slower than 2h, by 7":    "orders [failed late slow] by 07:00, slower than 2h",
		"orders --kinds stalled --by 7":         "orders [late stalled] by 07:00",
		"sales by region":                       "sales by region []",
		"sales by region by 7":                  "sales by region [] by 07:00",
		"top by 7":                              "top by 7 []",
		"top by 7 by 8":                         "top by 7 [] by 08:00",
	} {
		answer := say(t, env, ana, "subscribe "+typed)
		if got := termsOf(t, env); got != expected {
			t.Errorf("%s made %q, want %q. It said: %s", typed, got, expected, answer)
		}
		say(t, env, ana, "unsubscribe all")
	}
}

func TestABadDeadlineOrLimitSubscribesNothing(t *testing.T) {
	env := newEnv(t, finished(1, "orders", "ana"))
	for typed, complaint := range map[string]string{
		"orders by 25:00":          "hours go up to 23",
		"orders --by 7:60":         "minutes go up to 59",
		"orders by 13pm":           "hours go from 1 to 12",
		"orders --by soon":         "not a time of day",
		"orders by 7am PST":        "hjob's time zone, UTC",
		"orders by":                "say by when",
		"orders by 7 --by 8":       "given twice",
		"orders slower than 2":     "with its unit",
		"orders slower than usual": "with its unit",
		"orders --slower-than=-2h": "with its unit",
		"by 07:00":                 "say which jobs",
	} {
		want(t, say(t, env, ana, "subscribe "+typed), complaint)
		want(t, termsOf(t, env), "0 subscriptions")
	}
}

func TestSubscribingAgainKeepsWhatIsNotRestated(t *testing.T) {
	env := newEnv(t, finished(1, "orders", "ana"))
	for _, step := range []struct{ typed, says, leaves string }{
		{typed: "late", says: "It has no deadline", leaves: "orders [late]"},
		{typed: "failed by 7", says: "The deadline is 07:00 (UTC)", leaves: "orders [failed late] by 07:00"},
		{typed: "by 07:00", says: "already gets", leaves: "orders [failed late] by 07:00"},
		{typed: "slower than 2h", says: "has taken 2h", leaves: "orders [failed late slow] by 07:00, slower than 2h"},
		{typed: "stalled", says: "now gets", leaves: "orders [late slow stalled] by 07:00, slower than 2h"},
		{typed: "--by off", says: "07:00 is removed", leaves: "orders [slow stalled] slower than 2h"},
		{typed: "", says: "now gets alerts", leaves: "orders [] slower than 2h"},
		{typed: "no limit by 8", says: "2h is removed", leaves: "orders [] by 08:00"},
	} {
		want(t, say(t, env, ana, "subscribe orders "+step.typed), step.says)
		if got := termsOf(t, env); got != step.leaves {
			t.Fatalf("%q left %q, want %q", step.typed, got, step.leaves)
		}
	}
	want(t, say(t, env, ana, "subscriptions"), "by 08:00")
}
