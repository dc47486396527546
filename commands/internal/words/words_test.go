package words

import "testing"

func TestOnlyAQueryIsQuotedInASentence(t *testing.T) {
	for name, want := range map[string]string{
		"daily_orders":                    "daily_orders",
		`The query "of the day"`:          `The query "of the day"`,
		"select a from t where a is null": `"select a from t where a is null"`,
	} {
		if got := InSentence(name); got != want {
			t.Errorf("%s is written %s, want %s", name, got, want)
		}
	}
}
