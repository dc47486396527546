package timeline_test

import (
	"testing"
	"time"

	"github.com/hjob-project/hjob/bot/e2e/rig"
)

func TestASecondSlowRunIsToldInTheFirstOnesThread(t *testing.T) {
	t.Parallel()
	timeline(t, sometimes, func(t *testing.T, r *rig.Rig) {
		addHistory(r, orders, 12)
		slow := orders
		slow.Runs = 40 * minute
		r.Start()
		for range 2 {
			slow.Submit = time.Now()
			r.Hadoop.Add(slow)
			r.Pass(hour)
		}
		r.WantHeard(rig.Ana, "is slow", "> succeeded after 40m", "> It was also slow 1h earlier", "> succeeded after 40m")
	})
}
