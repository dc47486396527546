package baseline

import (
	"fmt"
	"time"

	"github.com/hjob-project/hjob/analyzer/units"
)

// Rise words the growth, for an alert and a report alike: "from 30m to 48m in 4 weeks".
func (c Creep) Rise() string {
	weeks := int(c.Over.Round(week) / week)
	return fmt.Sprintf("from %s to %s in %s", roughly(c.Before), roughly(c.After), units.Plural(weeks, "week"))
}

// InputSentence says how much of the growth is more input.
func (c Creep) InputSentence() string {
	const (
		nextToNone = 0.1
		nearlyAll  = 0.9
	)
	share, known := c.InputShare()
	if !known {
		return "Its input is unknown, so hjob cannot tell how much of that is more input."
	}
	before := c.InputBefore.Describe()
	after := c.InputAfter.Describe()
	amounts := fmt.Sprintf("it read %s then, and reads %s now.", before, after)
	switch {
	case before == after:
		return "None of that is more input: it still reads " + after + "."
	case share == 0:
		return "None of that is more input: " + amounts
	case share < nextToNone:
		return "Next to none of that is more input: " + amounts
	case share > nearlyAll:
		return "More input explains all of that: " + amounts
	}
	return "More input explains about " + units.Percent(share) + " of that: " + amounts
}

// roughly writes a usual duration, whose seconds are noise once it is long.
func roughly(duration time.Duration) string {
	const long = 10 * time.Minute
	if duration >= long {
		duration = duration.Round(time.Minute)
	}
	return units.Duration(duration)
}
