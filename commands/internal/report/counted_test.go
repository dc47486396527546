package report

import (
	"slices"
	"testing"
)

func TestAReportSaysHowManyDeadlinesItLeavesOut(t *testing.T) {
	kept := Punctuality{Selector: "orders", By: "07:00", Met: 7}
	for count, want := range map[int]string{mostEntries: kept.String(), mostEntries + 2: "And 2 more."} {
		lines := countedLinesOf(slices.Repeat([]Punctuality{kept}, count))
		if got := lines[len(lines)-1]; got != want {
			t.Errorf("of %d, the last line is %q", count, got)
		}
	}
}
