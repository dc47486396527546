package chart

import (
	"strings"
	"testing"
)

func TestAmountTicksAreRoundAndHaveNoExponent(t *testing.T) {
	for most, want := range map[float64]string{
		0.0023:    "0 0.0005 0.0010 0.0015 0.0020",
		0.42:      "0 0.1 0.2 0.3 0.4",
		5:         "0 1 2 3 4 5",
		7_300_000: "0 2,000,000 4,000,000 6,000,000",
	} {
		var labels []string
		for _, tick := range amountTicks(0, most) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("up to %v: got %s", most, got)
		}
	}
}
