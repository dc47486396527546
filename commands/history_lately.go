package commands

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/baseline"
	"github.com/hjob-project/hjob/analyzer/units"
)

// butLately continues "usually takes 1h" for a job whose latest successes all lie far to one side of that.
// The median takes weeks to follow a step, where alerts and deadlines follow it after three runs.
func butLately(runs []analyzer.Run, usual time.Duration) string {
	const fewestRuns = 3
	var unlike []analyzer.Run
	for _, run := range runs {
		if run.State != analyzer.Succeeded || run.Duration == 0 {
			continue
		}
		changesSide := len(unlike) > 0 && (run.Duration > usual) != (unlike[0].Duration > usual)
		if changesSide || !isFarFrom(usual, run.Duration) {
			break
		}
		unlike = append(unlike, run)
	}
	if len(unlike) < fewestRuns {
		return ""
	}
	lately, _ := baseline.Usual(unlike)
	return fmt.Sprintf(", but about %s in its last %d successful runs", units.Duration(lately), len(unlike))
}

// isFarFrom reports whether one time is half as long again as the other, and a minute longer.
func isFarFrom(a, b time.Duration) bool {
	shorter := min(a, b)
	return (a - b).Abs() >= max(shorter/2, time.Minute)
}
