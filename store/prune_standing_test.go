package store

import (
	"slices"
	"testing"

	"github.com/hjob-project/hjob/analyzer/alert"
)

func TestPruneRemembersThatAJobsOwnerKnowsItRunsLong(t *testing.T) {
	s := fresh(t)
	record(t, s, thin(1, "gone"), thin(101, "orders"))
	update(t, s, func(tx *Tx) {
		for _, a := range []alert.Alert{
			{Key: "replaced", Kind: alert.LongRunning, Name: "orders", Topic: "long orders"},
			{Key: "latest", Kind: alert.LongRunning, Name: "orders", Topic: "long orders"},
			{Key: "withheld", Kind: alert.LongRunning, Name: "orders"},
			{Key: "of another kind", Kind: alert.Slow, Name: "orders", Topic: "slow orders"},
			{Key: "of a job that has gone", Kind: alert.LongRunning, Name: "gone", Topic: "long gone"},
		} {
			a.At = day0
			tx.SaveAlert(a)
		}
	})
	_, err := s.Prune(t.Context(), day0.AddDate(0, 0, 100))
	must(t, err)
	update(t, s, func(tx *Tx) {
		var left []string
		for a := range tx.NewestAlerts() {
			left = append(left, a.Key)
		}
		if _, found := tx.LatestAlert("long orders"); !found || !slices.Equal(left, []string{"latest"}) {
			t.Errorf("found on its topic: %v; left: %q", found, left)
		}
	})
}
