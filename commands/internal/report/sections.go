package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// Section is one part of a report, in words.
type Section struct {
	Heading string
	Lines   []string
	// By a line's place: the settings or error text that go under it, and the people whom it names by their ids.
	Code     map[int][]string
	Mentions map[int][]alert.Recipient
}

// Sections returns the parts that have something to say. The votes are not among them: they are for admins.
func (r Report) Sections() []Section {
	all := []Section{
		failuresSection(r.Failures, cmp.Or(r.limit, mostEntries)),
		{Heading: "Deadlines", Lines: countedLinesOf(r.Deadlines)},
		{Heading: "The fixes worth most", Lines: linesOf(r.otherFixes())},
		{Heading: "Getting slower", Lines: linesOf(r.otherSlower())},
		{Heading: "Creeping up over weeks", Lines: countedLinesOf(r.Creeping)},
		{Heading: "Outside their expectation", Lines: linesOf(r.Outside)},
		{Heading: "What followed advice has saved", Lines: linesOf(r.Saved)},
	}
	all = append(r.Usage.WasteSections(), all...)
	return slices.DeleteFunc(all, func(section Section) bool { return len(section.Lines) == 0 })
}

// otherFixes leaves out the advice on a reservation that the ranking of waste has given.
func (r Report) otherFixes() []Fix {
	return slices.DeleteFunc(slices.Clone(r.Fixes), func(fix Fix) bool {
		isGiven := slices.ContainsFunc(r.Usage.Jobs, func(job Group) bool { return sameFix(job.Fix, &fix) })
		return isGiven && slices.Contains(rulesOnWaste, fix.Rule)
	})
}

// VotesSection returns the rules that people found not useful.
func (r Report) VotesSection() Section {
	return Section{Heading: "Found not useful", Lines: linesOf(r.NotUseful)}
}

func linesOf[Entry fmt.Stringer](entries []Entry) []string {
	var lines []string
	for _, entry := range firstOf(entries, mostEntries) {
		lines = append(lines, entry.String())
	}
	return lines
}

// countedLinesOf says how many entries it leaves out, for a list that people take to be whole.
func countedLinesOf[Entry fmt.Stringer](entries []Entry) []string {
	lines := linesOf(entries)
	if more := len(entries) - len(lines); more > 0 {
		lines = append(lines, "And "+units.Count(more)+" more.")
	}
	return lines
}

func (f Fix) String() string {
	return fmt.Sprintf("%s (%s): %s", words.ShortName(f.Name), units.Plural(f.Runs, "run"), f.promise)
}

func (s Slowing) String() string {
	return fmt.Sprintf("%s: from %s to %s", words.ShortName(s.Name), words.Millis(s.Before), words.Millis(s.After))
}

func (o Outside) String() string {
	return fmt.Sprintf("%s uses %s of its CPU and %s of its memory: %s. Mostly %s.",
		o.Category, units.Percent(o.CPUShare), units.Percent(o.MemoryShare),
		strings.Join(o.Ways, " and "), strings.Join(o.Responsible, ", "))
}

func (s Saving) String() string {
	gains := savedOrLost(s.Gain, "")
	if s.ContainerGain != 0 {
		gains += ", " + savedOrLost(s.ContainerGain, " of container time")
	}
	return fmt.Sprintf("%s (%s): %s over %s", words.ShortName(s.Name), s.Rule, gains, units.Plural(s.Runs, "run"))
}

func savedOrLost(millis int64, ofWhat string) string {
	if millis < 0 {
		return words.Millis(-millis) + ofWhat + " lost"
	}
	return words.Millis(millis) + ofWhat + " saved"
}

func (v Votes) String() string { return v.Rule + ": " + units.Plural(v.Votes, "vote") }
