package commands

import (
	"fmt"
	"strings"
	"time"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
)

// limitsOf words a subscription's deadline and limit for a list: "by 07:00, slower than 2h".
func limitsOf(s alert.Subscription) string {
	var parts []string
	if s.Deadline != "" {
		parts = append(parts, "by "+s.Deadline)
	}
	if s.SlowerThan > 0 {
		parts = append(parts, "slower than "+units.Duration(s.SlowerThan))
	}
	return strings.Join(parts, ", ")
}

// limitSentences says what the deadline and the limit now are, or that they are gone. Each starts with a space.
func limitSentences(s, earlier alert.Subscription, zone *time.Location) string {
	var text string
	switch {
	case s.Deadline != "":
		text = fmt.Sprintf(" The deadline is %s (%s), and hjob warns as soon as it is at risk.", s.Deadline, zone)
	case earlier.Deadline != "":
		text = " The deadline of " + earlier.Deadline + " is removed."
	}
	switch {
	case s.SlowerThan > 0:
		text += " A run is slow once it has taken " + units.Duration(s.SlowerThan) + "."
	case earlier.SlowerThan > 0:
		text += " The limit of " + units.Duration(earlier.SlowerThan) + " is removed."
	}
	return text
}
