package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hjob-project/hjob/analyzer/alert"
	"github.com/hjob-project/hjob/analyzer/explain"
	"github.com/hjob-project/hjob/analyzer/units"
	"github.com/hjob-project/hjob/commands/internal/words"
)

// Verdict says how much was wasted, how that has changed, and by which job most. It is empty if waste is unknown.
func (u Usage) Verdict() string {
	if !u.Total.IsKnown() {
		return ""
	}
	if len(u.Jobs) == 0 {
		return "Jobs used all that they reserved."
	}
	verdict := "Jobs wasted " + u.Waste(u.Total.Sum)
	if change, known := u.Total.change(u.costs); known {
		verdict += ", " + changeOn(change, u.Before.name())
	}
	return fmt.Sprintf("%s. %s wasted most.", verdict, words.InSentence(u.Jobs[0].Name))
}

// Waste words a waste as one figure, or in full if that would be money with no currency. It is empty if unknown.
func (u Usage) Waste(s Sum) string {
	switch size, in := s.size(u.costs); in {
	case inMoney:
		if !u.hasCurrency() {
			return u.wasteInFull(s)
		}
		return money(size, u.costs.Currency)
	case inMemory:
		return gibHours(s.Wasted)
	case inCores:
		return coreHours(s.Wasted)
	}
	return ""
}

// Cost words the price of what was reserved. It is empty if none of that has a price.
func (u Usage) Cost(s Sum) string {
	cost := u.costs.Of(s.Reserved)
	return words.Optional(cost > 0, money(cost, u.costs.Currency))
}

// wasteInFull words a waste with all its figures: "$12.40 (800 GiB-hours and 90 core-hours)".
func (u Usage) wasteInFull(s Sum) string {
	hours := joined(" and ",
		words.Optional(s.knowsMemory(), gibHours(s.Wasted)),
		words.Optional(s.knowsCores(), coreHours(s.Wasted)))
	size, in := s.size(u.costs)
	if in != inMoney {
		return hours
	}
	price := money(size, u.costs.Currency)
	if !u.hasCurrency() {
		// A bare number cannot lead: nothing would say that it is money.
		return fmt.Sprintf("%s (worth %s)", hours, price)
	}
	return fmt.Sprintf("%s (%s)", price, hours)
}

func (u Usage) hasCurrency() bool { return strings.TrimSpace(u.costs.Currency) != "" }

func gibHours(amount explain.Amount) string  { return words.Hours(amount.GiBHours()) + " GiB-hours" }
func coreHours(amount explain.Amount) string { return words.Hours(amount.CoreHours()) + " core-hours" }

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// money puts a sign before the amount, and a code after it.
func money(amount float64, currency string) string {
	const (
		cent            = 0.01
		needsNoCents    = 99.995
		roundsToNoCents = cent / 2
	)
	if amount > 0 && amount < roundsToNoCents {
		return "under " + money(cent, currency)
	}
	figure := fmt.Sprintf("%.2f", amount)
	if amount >= needsNoCents {
		figure = units.Decimal(amount)
	}
	currency = strings.TrimSpace(currency)
	last, _ := utf8.DecodeLastRuneInString(currency)
	switch {
	case currency == "":
		return figure
	case unicode.Is(unicode.Sc, last):
		return currency + figure
	}
	return figure + " " + currency
}

func (g Group) change(costs explain.Costs) (float64, bool) {
	if g.Before == nil {
		return 0, false
	}
	return g.changeFrom(*g.Before, costs)
}

// Change words how a group's waste differs from the period before. It is empty if hjob cannot tell.
func (u Usage) Change(g Group) string {
	if change, known := g.change(u.costs); known {
		return changeOn(change, "")
	}
	isNew := g.Before != nil && g.Before.Runs == 0
	return words.Optional(isNew && g.IsKnown(), "new")
}

// changeOn words a change, and names the earlier period if one is given.
func changeOn(change float64, period string) string {
	const (
		noticeable = 0.005
		tripled    = 2 // from here a multiple reads better than a percentage
	)
	text := "up " + units.Percent(change)
	link := " on "
	switch {
	case math.Abs(change) < noticeable:
		text = "unchanged"
		link = " from "
	case change < 0:
		text = "down " + units.Percent(-change)
	case change >= tripled:
		text = units.Decimal(1+change) + " times as much"
		link = " as in "
	}
	return text + words.Optional(period != "", link+period)
}

// name words the period before: "the week before".
func (b Before) name() string {
	days := b.Length.Round(units.Day)
	isWholeDays := days > 0 && (b.Length-days).Abs() <= time.Hour
	switch {
	case !isWholeDays:
		return "the period before"
	case days == units.Day:
		return "the day before"
	case days == week:
		return "the week before"
	}
	return "the " + units.Plural(int(days/units.Day), "day") + " before"
}

// Notes say what waste is, and what hjob could not see.
func (u Usage) Notes() []string {
	if !u.Total.IsKnown() {
		return nil
	}
	notes := []string{u.definition(), u.whyNoChange()}
	if !u.LastRun.IsZero() {
		notes = append(notes, fmt.Sprintf("The newest stored run finished on %s.", u.clock.Time(u.LastRun)))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func (u Usage) definition() string {
	total := u.Total.Sum
	var shares []string
	if total.knowsMemory() {
		shares = append(shares, units.Percent(total.Wasted.GiBHours()/total.Known.GiBHours())+" of their memory")
	}
	if total.knowsCores() {
		shares = append(shares, units.Percent(total.Wasted.CoreHours()/total.Known.CoreHours())+" of their cores")
	}
	definition := "Waste is what tasks reserved and did not use: " + strings.Join(shares, " and ") + "."
	if total.KnownRuns < total.Runs {
		definition += fmt.Sprintf(" It is known for %s.", total.knownOfAll())
	}
	return definition
}

// whyNoChange is empty if the total has a change.
func (u Usage) whyNoChange() string {
	const noChange = "No change is given, because "
	before := u.Before.name()
	switch u.Before.Held {
	case NoPeriod:
		return noChange + "--since all has no period before it."
	case HeldNone:
		return noChange + "no run of " + before + " is stored."
	case HeldPart:
		return fmt.Sprintf("%sonly part of %s is stored, from %s.", noChange, before, u.clock.Time(u.Before.First))
	case HeldPruned:
		return noChange + "store.retention has removed runs of " + before + "."
	}
	if _, known := u.Total.change(u.costs); known {
		return ""
	}
	earlier := u.Total.Before
	if earlier.IsKnown() && earlier.Wasted == (explain.Amount{}) {
		return words.Capital(before) + " had no waste."
	}
	return fmt.Sprintf("No total change is given, because the periods were not measured alike: "+
		"waste is known for %s in %s.", earlier.knownOfAll(), before)
}

func (s Sum) knownOfAll() string {
	return units.Count(s.KnownRuns) + " of " + units.Plural(s.Runs, "run")
}

// WasteSections ranks the jobs and the owners. An owner's fix is left out where a job above has shown it.
func (u Usage) WasteSections() []Section {
	if len(u.Jobs) == 0 {
		return nil
	}
	owners := slices.Clone(u.Owners)
	for i, owner := range owners {
		isShown := func(job Group) bool {
			return job.Name == owner.Mostly && slices.Equal(job.advice(), owner.advice())
		}
		if slices.ContainsFunc(u.Jobs, isShown) {
			owners[i].Fix = nil
			owners[i].Source = nil
		}
	}
	return []Section{u.Ranking(ByJob, u.Jobs), u.Ranking(ByOwner, owners)}
}

func sameFix(a, b *Fix) bool {
	return a != nil && b != nil && a.Name == b.Name && a.Action == b.Action && slices.Equal(a.Lines, b.Lines)
}

// Ranking words the waste of some jobs or owners, each with its fix.
func (u Usage) Ranking(by Grouping, groups []Group) Section {
	section := Section{
		Heading:  "Waste by " + string(by),
		Code:     map[int][]string{},
		Mentions: map[int][]alert.Recipient{},
	}
	for i, group := range groups {
		section.Lines = append(section.Lines, u.line(by, group))
		if group.Fix != nil && len(group.Fix.Lines) > 0 {
			section.Code[i] = group.Fix.Lines
		}
		if by == ByOwner && len(group.Owners) > 0 {
			section.Mentions[i] = group.Owners
		}
	}
	return section
}

func (u Usage) line(by Grouping, g Group) string {
	name := words.ShortName(g.Name)
	if by == ByOwner && len(g.Owners) == 0 && g.Name != unknownGroup {
		name = "user " + name
	}
	if !g.IsKnown() {
		return fmt.Sprintf("%s: not known, for %s in %s.", name, units.Plural(g.Runs, "run"), units.Duration(g.Duration))
	}
	line := name + ": " + joined(", ", u.wasteInFull(g.Sum), joined(" ", u.Change(g), u.changeInRuns(g)))
	if by == ByOwner && g.Mostly != "" {
		line += ", most in " + words.InSentence(g.Mostly)
	}
	return joined(". ", append([]string{line}, g.advice()...)...) + "."
}

// advice is what to do about a group's waste, in sentences without their full stops.
func (g Group) advice() []string {
	var sentences []string
	if g.Fix != nil {
		sentences = append(sentences, g.Fix.Action)
	}
	if g.Source != nil {
		sentences = append(sentences, g.Source.Summary, g.Source.Action)
	}
	return sentences
}

// changeInRuns gives the counts of runs where they differ enough to explain much of a change in waste.
func (u Usage) changeInRuns(g Group) string {
	const noticeable = 1.25
	change, known := g.change(u.costs)
	if !known {
		return ""
	}
	ratio := float64(g.Runs) / float64(g.Before.Runs)
	roseWithRuns := change > 0 && ratio >= noticeable
	fellWithRuns := change < 0 && ratio <= 1/noticeable
	counts := fmt.Sprintf("with %s against %s", units.Plural(g.Runs, "run"), units.Count(g.Before.Runs))
	return words.Optional(roseWithRuns || fellWithRuns, counts)
}
