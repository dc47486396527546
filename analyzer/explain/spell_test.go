package explain

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
)

func TestASpellThatIsOverIsNoSlowing(t *testing.T) {
	const slowDays = 7
	for normalSince, want := range []bool{true, true, false, false} {
		var history []analyzer.Run
		for back := range 20 {
			run := analyzer.Run{State: analyzer.Succeeded, Finish: monday.AddDate(0, 0, -back), Duration: time.Hour}
			if back >= normalSince && back < slowDays {
				run.Duration = 4 * time.Hour
			}
			history = append(history, run)
		}
		if _, _, slower := Slowing(history, monday.AddDate(0, 0, 1-slowDays)); slower != want {
			t.Errorf("after %d normal runs, slower is %v", normalSince, slower)
		}
	}
}
