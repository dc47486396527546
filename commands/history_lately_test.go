package commands

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestHistorySaysWhenTheLatestRunsAreUnlikeTheUsual(t *testing.T) {
	for _, test := range []struct {
		minutes []int // newest first
		want    string
	}{
		{[]int{180, 170, 190, 60}, ", but about 3h in its last 3 successful runs"},
		{[]int{20, 20, 20, 20, 60}, ", but about 20m in its last 4 successful runs"},
		{[]int{180, 180, 60, 180}, ""},
		{[]int{180, 20, 180, 20}, ""},
		{[]int{75, 75, 75}, ""},
	} {
		var runs []analyzer.Run
		for _, minutes := range test.minutes {
			runs = append(runs, analyzer.Run{State: analyzer.Succeeded, Duration: time.Duration(minutes) * time.Minute})
		}
		if got := butLately(runs, time.Hour); got != test.want {
			t.Errorf("after %d minutes: %q, want %q", test.minutes, got, test.want)
		}
	}
}
