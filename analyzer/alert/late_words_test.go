package alert

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/analyzer"
	"github.com/hjob-project/hjob/analyzer/deadline"
)

func TestADeadlinesEndAndMarginAddUp(t *testing.T) {
	const met, missed = "orders met its 12:00 UTC deadline", "orders missed its 12:00 UTC deadline"
	for after, want := range map[time.Duration]string{
		-10*time.Minute - 20*time.Second: met + ": it ended at 11:49, with 11m to spare.",
		-150 * time.Second:               met + ": it ended at 11:57, with 3m to spare.",
		-20 * time.Second:                met + ": it ended at 11:59:40, with 20s to spare.",
		0:                                "orders only just met its 12:00 UTC deadline: it ended at 12:00:00.",
		time.Millisecond:                 missed + " by 1s: it ended at 12:00:01.",
		30 * time.Second:                 missed + " by 30s: it ended at 12:00:30.",
		68*time.Minute + 40*time.Second:  missed + " by 1h 8m: it ended at 13:08.",
	} {
		o := deadline.Outlook{State: deadline.Met, Due: noon, End: noon.Add(after)}
		if after > 0 {
			o.State = deadline.EndedLate
		}
		o.Holder.Latest = &analyzer.Job{Series: analyzer.Series{Name: "orders"}}
		wantEqual(t, after.String(), lateWords{Outlook: o}.headline(), want)
	}
}
