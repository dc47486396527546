package analyzer

import (
	"testing"
	"time"
)

func TestWhenARetryIsStuckAgain(t *testing.T) {
	const limit = 15 * time.Minute
	// A spell is so many minutes with one reading.
	type spell struct {
		minutes      int
		work, killed int64
	}
	stall := spell{minutes: 20, work: 1000}
	tests := map[string]struct {
		spells          []spell
		retrying, again bool
	}{
		"a first stall":             {spells: []spell{stall}},
		"catching up":               {spells: []spell{stall, {1, 500, 1}, {1, 700, 1}}, retrying: true},
		"just back":                 {spells: []spell{stall, {1, 500, 1}, {2, 1000, 1}}, retrying: true},
		"at the same place":         {spells: []spell{stall, {1, 500, 1}, {4, 1000, 1}}, retrying: true, again: true},
		"a buffer short of it":      {spells: []spell{stall, {1, 500, 1}, {4, 990, 1}}, retrying: true, again: true},
		"a buffer past it":          {spells: []spell{stall, {1, 500, 1}, {4, 1010, 1}}, retrying: true, again: true},
		"back between two samples":  {spells: []spell{stall, {4, 1000, 1}}, retrying: true, again: true},
		"two falls":                 {spells: []spell{stall, {1, 800, 1}, {1, 500, 2}}, retrying: true},
		"a pause on the way":        {spells: []spell{stall, {5, 500, 1}}, retrying: true},
		"stopped on the way":        {spells: []spell{stall, {11, 500, 1}}, retrying: true, again: true},
		"well past it":              {spells: []spell{stall, {1, 500, 1}, {20, 1200, 1}}},
		"Hadoop's own time-out":     {spells: []spell{{10, 1000, 0}, {1, 500, 0}, {9, 1000, 0}}},
		"a node lost from a moving": {spells: []spell{{1, 900, 0}, {1, 1000, 0}, {1, 500, 3}, {20, 1000, 3}}},
	}
	for name, test := range tests {
		var clock Progress
		at := time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)
		for _, s := range test.spells {
			for range s.minutes {
				at = at.Add(time.Minute)
				clock = clock.After(at, Reading{Work: s.work, Killed: s.killed, Known: true, Active: true, AMAttempt: 1})
			}
		}
		if clock.IsRetrying(limit) != test.retrying || clock.IsStuckAgain(limit) != test.again {
			t.Errorf("%s: %+v", name, clock)
		}
	}
}

func TestADriversRetryIsStuckAgainUntilATaskFinishes(t *testing.T) {
	const limit = 15 * time.Minute
	var clock Progress
	at := time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)
	see := func(minutes int, activity Activity) {
		activity.Known = true
		activity.Stages = 1
		activity.Running = 1
		for range minutes {
			at = at.Add(time.Minute)
			clock = clock.After(at, Reading{Known: true, Active: true, AMAttempt: 1, Activity: activity})
		}
	}
	see(1, Activity{Done: 9, Moved: 900})
	see(20, Activity{Done: 9, Moved: 1000})
	see(1, Activity{Done: 9, Moved: 1000, Lost: 1})
	see(4, Activity{Done: 9, Moved: 1100, Lost: 1})
	if !clock.IsStuckAgain(limit) {
		t.Errorf("with the retry back at the same record: %+v", clock)
	}
	see(20, Activity{Done: 10, Moved: 1100, Lost: 1})
	if clock.IsRetrying(limit) {
		t.Errorf("once it has finished: %+v", clock)
	}
}
